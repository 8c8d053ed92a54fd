//! Painting works at every size, and in every look.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::widgets::Widget;
use tilescroll::{Background, Camera, Colors, Glyphs, Look, Map, MapView, Rgb};

use crate::support::emulator::cells_of_text;
use crate::support::{BRICKS, Folder, check, csv_layer, tmx};

const SKY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/maps/bricks-sky.png");

#[derive(Clone, Copy, Debug)]
enum Sample {
    Island,
    Bricks,
    /// Smaller than most views, with holes, translucent pixels and a parallax layer.
    Small,
}

#[derive(Clone, Copy, Debug)]
enum Backdrop {
    None,
    Color,
    Image,
}

fn small_map() -> Map {
    let tileset = r#"<tileset firstgid="1" tilewidth="2" tileheight="2"><image source="sheet.png"/></tileset>"#;
    let layers = csv_layer(r#"parallaxx="0.5""#, "1,0,2,2,1,0") + &csv_layer("", "0,2,0,1,0,0");
    let text = tmx(r#"width="3" height="2" tilewidth="2" tileheight="2""#, &format!("{tileset}{layers}"));
    Map::open(Folder::new().image("sheet.png", "RGW. BYr.").write("a.tmx", text).path("a.tmx")).unwrap()
}

#[test]
fn any_view_fills_each_of_its_cells_and_no_other() {
    let maps = [Map::island(), Map::open(BRICKS).unwrap(), small_map()].map(Arc::new);
    let backgrounds = [None, Some(Rgb(90, 140, 230).into()), Some(Background::open(SKY).unwrap())];
    // No map has this symbol, and no look this colour.
    let mut untouched = Cell::new("☃");
    untouched.set_fg(Color::Indexed(1)).set_bg(Color::Indexed(1));

    let cases = (
        select(&[Sample::Island, Sample::Bricks, Sample::Small][..]),
        prop_oneof![(0..20_u16, 0..10_u16), (0..260_u16, 0..110_u16)],
        (-9..1100_i64, -9..600_i64),
        prop_oneof![2 => Just(8.0), 4 => (-4.0..7.0).prop_map(f64::exp2), 1 => select(&[Look::MIN_ZOOM, Look::MAX_ZOOM][..])],
        select(&[Glyphs::Half, Glyphs::Quad, Glyphs::Sextant, Glyphs::Octant, Glyphs::Ascii][..]),
        select(&[Colors::True, Colors::Ansi256, Colors::Ansi16, Colors::None][..]),
        select(&[Backdrop::None, Backdrop::Color, Backdrop::Image][..]),
        any::<bool>(),
    );
    check(400, cases, |(sample, (columns, rows), (x, y), zoom, glyphs, colors, backdrop, grid)| {
        let background = backgrounds[backdrop as usize].clone();
        let look = Look { zoom, glyphs, colors, background, grid, ..Look::default() };
        let mut view = MapView::new(maps[sample as usize].clone(), look);
        view.set_camera(Camera::new(x, y));
        let area = Rect::new(1, 1, columns, rows);
        let mut buffer = Buffer::filled(Rect::new(0, 0, columns + 2, rows + 2), untouched.clone());
        view.render(area, &mut buffer);
        for position in buffer.area.positions() {
            let cell = &buffer[position];
            let is_painted = cell.symbol() != untouched.symbol() && cell.fg != untouched.fg && cell.bg != untouched.bg;
            assert!(if area.contains(position) { is_painted } else { *cell == untouched }, "{position} is {cell:?}");
        }
    });
}

#[test]
fn quadrants_render_over_an_image_at_an_odd_size() {
    for background in [&[][..], &["--background", SKY]] {
        let arguments = ["render", BRICKS, "--size", "201x100", "--glyphs", "quad", "--colors", "true"];
        let output = Folder::new().run(&[&arguments[..], background].concat());
        assert_eq!((output.status, output.err.as_str()), (0, ""));
        let cells = cells_of_text(&output.out, 201);
        assert_eq!(cells.len(), 60, "the map has no more rows than this");
        assert!(cells.concat().iter().all(|cell| cell.bg.is_some()));
    }
}

#[test]
fn an_animation_whose_frames_differ_in_size_never_leaves_a_stale_block() {
    let folder = Folder::new();
    folder.image("small.png", "R").image("wide.png", "BBB");
    let tileset = r#"<tileset firstgid="1" name="a" tilewidth="3" tileheight="1" columns="0">
        <tile id="0"><image source="small.png"/>
          <animation><frame tileid="0" duration="100"/><frame tileid="1" duration="100"/></animation></tile>
        <tile id="1"><image source="wide.png"/></tile></tileset>"#;
    let attributes = r#"orientation="orthogonal" width="3" height="1" tilewidth="1" tileheight="1""#;
    let layer = csv_layer(r#"name="a""#, "1,0,0");
    folder.write("a.tmx", tmx(attributes, &format!("{tileset}{layer}")));
    let mut view = MapView::new(Map::open(folder.path("a.tmx")).unwrap(), Look::default());
    let mut buffer = Buffer::empty(Rect::new(0, 0, 24, 4));
    for (time, blue) in [(0, 0), (100, 255), (200, 0), (300, 255)] {
        view.set_time(std::time::Duration::from_millis(time));
        view.render(buffer.area, &mut buffer);
        assert_eq!(buffer[(20, 0)].bg, Color::Rgb(0, 0, blue), "at {time} ms");
    }
}
