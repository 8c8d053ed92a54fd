//! Sprites, tints and following, through the widget.

use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Color;
use ratatui::widgets::Widget;
use tilescroll::geometry::{Area, ExactPoint, Point, Size};
use tilescroll::map::Flips;
use tilescroll::{Camera, Glyphs, Look, Map, MapView, Picture, Rgb, Sorting, Sprite, SpriteId, TilePos, Tileset, Tint};

use crate::support::{Folder, VILLAGE, check, csv_layer, tmx};

const SCREEN: Rect = Rect::new(0, 0, 40, 16);
const RED: Color = Color::Rgb(255, 0, 0);
const GREEN: Color = Color::Rgb(0, 255, 0);
const BLUE: Color = Color::Rgb(0, 0, 255);
const WHITE: Color = Color::Rgb(255, 255, 255);
const YELLOW: Rgb = Rgb(255, 255, 0);

/// 12x12 tiles of green ground. At 2,1 is a red roof, whose right half is clear.
fn yard(tile: usize, map: &str, roofs: &str) -> Arc<Map> {
    let folder = Folder::new();
    folder.image(
        "a.png",
        &format!("{}{}{} ", "G".repeat(tile), "R".repeat(tile / 2), ".".repeat(tile.div_ceil(2))).repeat(tile),
    );
    let size = format!(r#"tilewidth="{tile}" tileheight="{tile}""#);
    let gids = Vec::from_iter((0..144).map(|index| if index == 14 { "2" } else { "0" })).join(",");
    let body = [
        format!(r#"<tileset firstgid="1" name="a" {size}><image source="a.png"/></tileset>"#),
        csv_layer(r#"name="ground""#, &["1"; 144].join(",")),
        csv_layer(&format!(r#"name="roofs" {roofs}"#), &gids),
    ];
    folder.write("a.tmx", tmx(&format!(r#"{map} width="12" height="12" {size}"#), &body.concat()));
    Map::open(folder.path("a.tmx")).unwrap().into()
}

/// Two levels of 2x1 tiles, a tile apart. Only the second has walls, under its roofs, and those roofs are red.
fn world() -> Map {
    let folder = Folder::new();
    folder.image("a.png", &"GGGGGGGGRRRRRRRR ".repeat(8));
    let level = |layers: &[(&str, &str)]| {
        let layers = String::from_iter(layers.iter().map(|(name, gids)| csv_layer(&format!(r#"name="{name}""#), gids)));
        let tileset =
            r#"<tileset firstgid="1" name="a" tilewidth="8" tileheight="8"><image source="a.png"/></tileset>"#;
        tmx(r#"width="2" height="1" tilewidth="8" tileheight="8""#, &(tileset.to_owned() + &layers))
    };
    folder.write("a.tmx", level(&[("ground", "1,1"), ("roofs", "0,0")]));
    folder.write("b.tmx", level(&[("ground", "1,1"), ("walls", "0,0"), ("roofs", "2,2")]));
    let maps = r#"[{"fileName": "a.tmx", "x": 0, "y": 0}, {"fileName": "b.tmx", "x": 24, "y": 0}]"#;
    Map::open(folder.write("w.world", format!(r#"{{"type": "world", "maps": {maps}}}"#)).path("w.world")).unwrap()
}

fn view_of_yard(tile: usize) -> MapView {
    MapView::new(yard(tile, "", ""), Look::default())
}

fn draw(view: &mut MapView) -> Buffer {
    let mut buffer = Buffer::empty(SCREEN);
    view.render(SCREEN, &mut buffer);
    buffer
}

fn text_at(buffer: &Buffer, x: u16, y: u16, length: u16) -> String {
    (x..x + length).map(|x| buffer[(x, y)].symbol()).collect()
}

fn square(side: usize, [r, g, b]: [u8; 3]) -> Sprite {
    Sprite::new(Picture::from_rgba(side, &[r, g, b, 255].repeat(side * side)).unwrap())
}

fn typed(lines: &[&str]) -> Sprite {
    Sprite::new(Picture::from_text(lines, YELLOW, None).unwrap())
}

fn pixel(x: usize, y: usize) -> ExactPoint<tilescroll::geometry::MapPixel> {
    ExactPoint::new(x as f64, y as f64)
}

#[test]
fn a_sprite_lies_between_its_layers_and_leaves_nothing_behind() {
    let mut view = view_of_yard(16);
    let bare = draw(&mut view);
    let id = view.add_sprite(square(16, [0, 0, 255]).at(pixel(32, 16)).over_layer(0));
    let colors = |view: &mut MapView| [15, 16, 20, 24].map(|x| draw(view)[(x, 4)].bg);
    assert_eq!(colors(&mut view), [GREEN, RED, BLUE, GREEN]);
    view.sprite_mut(id).unwrap().layer = None;
    assert_eq!(colors(&mut view), [GREEN, BLUE, BLUE, GREEN]);
    view.sprite_mut(id).unwrap().position.x += 2.0;
    assert_eq!(colors(&mut view), [GREEN, RED, BLUE, BLUE]);
    assert!(view.remove_sprite(id).is_some() && view.sprite(id).is_none());
    assert_eq!(draw(&mut view), bare);
}

#[test]
fn typed_glyphs_stay_as_typed_on_any_tile_size_and_zoom() {
    for (tile, zoom) in [(8, 8.0), (16, 8.0), (32, 8.0), (24, 5.5), (8, 32.0)] {
        let mut view = MapView::new(yard(tile, "", ""), Look { zoom, ..Look::default() });
        view.set_area(SCREEN);
        let corner = view.pixel_at(Position::new(5, 10));
        let id = view.add_sprite(typed(&["(o>/ x"]).at(corner));
        let buffer = draw(&mut view);
        assert_eq!(text_at(&buffer, 4, 10, 8), " (o>/ x ", "{tile} at {zoom}");
        assert_eq!((buffer[(6, 10)].fg, buffer[(6, 10)].bg), (Color::Rgb(255, 255, 0), GREEN));
        view.sprite_mut(id).unwrap().flips = Flips::ACROSS;
        assert_eq!(text_at(&draw(&mut view), 4, 10, 8), " x \\<o) ");
    }
}

#[test]
fn a_roof_hides_typed_glyphs_only_where_it_is_solid() {
    for tile in [8, 32] {
        let mut view = view_of_yard(tile);
        view.add_sprite(typed(&["abcdefghij"]).at(pixel(2 * tile - tile / 4, tile)).over_layer(0));
        let buffer = draw(&mut view);
        assert_eq!((text_at(&buffer, 14, 4, 10).as_str(), buffer[(16, 4)].bg), ("ab    ghij", RED));
    }
}

#[test]
fn a_layer_of_glyph_tiles_stays_as_typed_on_large_tiles() {
    let mut figures = Tileset::new("figures");
    figures.add_glyphs(0, ["  (oo)  ", " /|##|\\ ", "  |  |  ", "  d  b  "], YELLOW, None).unwrap();
    let mut view = view_of_yard(32);
    let layer = view.map_mut().add_layer("figures", figures).unwrap();
    view.map_mut().set_tile(layer, TilePos::new(1, 2), Some(0)).unwrap();
    assert_eq!(text_at(&draw(&mut view), 8, 9, 8), " /|##|\\ ");
}

#[test]
fn sorted_sprites_stand_in_front_of_those_further_up() {
    for (sorting, front) in [(Sorting::AsAdded, WHITE), (Sorting::ByY, BLUE)] {
        let mut view = view_of_yard(8);
        for (y, color) in [(20, [0, 0, 255]), (16, [255, 255, 255])] {
            let id = view.add_sprite(square(8, color).at(pixel(0, y)));
            view.sprite_mut(id).unwrap().sorting = sorting;
        }
        assert_eq!(draw(&mut view)[(0, 10)].bg, front);
    }
    // The roof's bottom edge is at 16.
    let mut view = view_of_yard(8);
    let id = view.add_sprite(square(8, [0, 0, 255]).at(pixel(16, 6)).over_layer(1));
    view.sprite_mut(id).unwrap().sorting = Sorting::ByYWithTiles;
    assert_eq!(draw(&mut view)[(16, 5)].bg, RED);
    view.sprite_mut(id).unwrap().position.y = 10.0;
    assert_eq!(draw(&mut view)[(16, 5)].bg, BLUE);
}

#[test]
fn a_layer_with_parallax_covers_the_sprites_below_it_only() {
    let mut view = MapView::new(yard(8, "", r#"parallaxx="1.0001""#), Look::default());
    let id = view.add_sprite(square(8, [0, 0, 255]).at(pixel(16, 8)).over_layer(0));
    assert_eq!([16, 20].map(|x| draw(&mut view)[(x, 4)].bg), [RED, BLUE]);
    view.sprite_mut(id).unwrap().layer = Some(1);
    assert_eq!(draw(&mut view)[(16, 4)].bg, BLUE);
}

#[test]
fn in_a_world_a_sprite_keeps_to_each_levels_order_and_shows_between_them() {
    let mut view = MapView::new(world(), Look::default());
    assert_eq!(view.map().layer_names(), ["ground", "walls", "roofs"]);
    let id = view.add_sprite(square(16, [0, 0, 255]).at(pixel(12, 0)).over_layer(1));
    assert_eq!([11, 12, 20, 24].map(|x| draw(&mut view)[(x, 0)].bg), [GREEN, BLUE, BLUE, RED]);
    view.sprite_mut(id).unwrap().layer = Some(2);
    assert_eq!(draw(&mut view)[(24, 0)].bg, BLUE);
}

#[test]
fn darkness_and_thick_fog_hide_characters_too() {
    for tint in [Tint::light(Rgb(0, 0, 0)), Tint::fog(Rgb(0, 0, 0), 255)] {
        let mut view = MapView::new(Map::island(), Look::default());
        view.add_sprite(typed(&["@"]));
        view.set_ambient_tint(tint);
        assert!(draw(&mut view).content.iter().all(|cell| cell.symbol() == " "));
    }
}

#[test]
fn tints_colour_tiles_sprites_and_typed_glyphs() {
    let mut view = view_of_yard(16);
    view.add_sprite(square(16, [255, 255, 255]).at(pixel(16, 0)));
    view.add_sprite(typed(&["@"]));
    view.set_ambient_tint(Tint::light(Rgb(0, 51, 0)));
    view.set_tint(TilePos::new(1, 0), Some(Tint::light(Rgb(255, 0, 0))));
    view.set_tint(TilePos::new(3, 0), Some(Tint::fog(Rgb(255, 255, 255), 51)));
    let buffer = draw(&mut view);
    assert_eq!(
        [7, 8, 16, 24].map(|x| buffer[(x, 0)].bg),
        [Color::Rgb(0, 51, 0), RED, Color::Rgb(0, 51, 0), Color::Rgb(51, 255, 51)]
    );
    assert_eq!(buffer[(0, 0)].fg, Color::Rgb(0, 51, 0));
    view.clear_tints();
    view.set_ambient_tint(Tint::NONE);
    assert_eq!([7, 8].map(|x| draw(&mut view)[(x, 0)].bg), [GREEN, WHITE]);
}

#[test]
fn the_camera_follows_only_when_the_target_leaves_the_dead_zone() {
    let mut view = MapView::new(Map::island(), Look::default());
    let camera_after = |view: &mut MapView, x, y| {
        view.follow(pixel(x, y), Size::new(10, 4));
        draw(view);
        view.camera()
    };
    assert_eq!(camera_after(&mut view, 500, 400), Camera::new(480, 192));
    assert_eq!(camera_after(&mut view, 505, 396), Camera::new(480, 192));
    assert_eq!(camera_after(&mut view, 508, 394), Camera::new(483, 191));
    view.set_look(Look { zoom: 32.0, ..Look::default() });
    assert_eq!(view.cell_of_pixel(pixel(508, 394)), Some(Position::new(20, 8)));
    view.set_look(Look::default());
    assert_eq!(camera_after(&mut view, 0, 0), Camera::new(0, 0));
    assert_eq!(view.visible_tiles(), Area::new(Point::new(0, 0), Point::new(5, 4)));
}

#[test]
fn centring_and_scrolling_before_the_first_draw_is_the_same_as_after_it() {
    for tile in [TilePos::new(64, 64), TilePos::new(0, 0)] {
        let [before, after] = [false, true].map(|draws_first| {
            let mut view = MapView::new(Map::island(), Look::default());
            if draws_first {
                draw(&mut view);
            }
            view.center_on(tile);
            view.scroll(3, 0);
            view.scroll(2, 1);
            draw(&mut view);
            view.camera()
        });
        assert_eq!(before, after);
    }
}

#[derive(Clone, Debug)]
enum Edit {
    Add { kind: usize, layer: Option<usize>, sorting: Sorting },
    Move(Index, f64, f64),
    Remove(Index),
    Tint(TilePos, Option<u8>),
    Ambient(u8),
    Scroll(i64, i64),
    Follow(f64, f64),
    Zoom(f64, Glyphs),
    Time(u64),
}

fn edit() -> impl Strategy<Value = Edit> {
    let wild = select(&[f64::NAN, f64::INFINITY, -1e300, 9e18][..]);
    let place = || prop_oneof![20 => -20.0..200.0, 1 => wild.clone()];
    let tile = || prop_oneof![20 => -1..12_i64, 1 => select(&[i64::MIN, i64::MAX][..])];
    let layer = proptest::option::of(prop_oneof![0..3_usize, Just(usize::MAX)]);
    let sorting = select(&[Sorting::AsAdded, Sorting::ByY, Sorting::ByYWithTiles][..]);
    prop_oneof![
        3 => (0..4_usize, layer, sorting).prop_map(|(kind, layer, sorting)| Edit::Add { kind, layer, sorting }),
        8 => (any::<Index>(), place(), place()).prop_map(|(which, x, y)| Edit::Move(which, x, y)),
        1 => any::<Index>().prop_map(Edit::Remove),
        4 => (tile(), tile(), any::<Option<u8>>()).prop_map(|(x, y, light)| Edit::Tint(TilePos::new(x, y), light)),
        1 => any::<u8>().prop_map(Edit::Ambient),
        3 => (tile(), tile()).prop_map(|(x, y)| Edit::Scroll(x, y)),
        1 => (place(), place()).prop_map(|(x, y)| Edit::Follow(x, y)),
        1 => (select(&[0.3, 2.0, 5.5, 8.0, 40.0][..]), select(&[Glyphs::Half, Glyphs::Sextant][..])).prop_map(|(zoom, glyphs)| Edit::Zoom(zoom, glyphs)),
        1 => prop_oneof![0..2000_u64, Just(u64::MAX)].prop_map(Edit::Time),
    ]
}

impl Edit {
    fn apply(&self, view: &mut MapView, sprites: &mut Vec<SpriteId>, animated: &Sprite) {
        match *self {
            Self::Add { kind, layer, sorting } => {
                let kinds = [
                    square(11, [0, 0, 255]),
                    typed(&["ab▀", " c█"]),
                    animated.clone(),
                    Sprite::of_tile(Tileset::new(""), 9),
                ];
                let mut sprite = kinds[kind].clone().standing().at(pixel(30, 20));
                (sprite.layer, sprite.sorting) = (layer, sorting);
                sprites.push(view.add_sprite(sprite));
            }
            Self::Move(..) | Self::Remove(_) if sprites.is_empty() => {}
            Self::Move(which, x, y) => view.sprite_mut(*which.get(sprites)).unwrap().position = ExactPoint::new(x, y),
            Self::Remove(which) => drop(view.remove_sprite(sprites.remove(which.index(sprites.len())))),
            Self::Tint(tile, light) => view.set_tint(tile, light.map(|light| Tint::fog(Rgb(light, 9, 200), light))),
            Self::Ambient(light) => view.set_ambient_tint(Tint::light(Rgb(light, light, 255))),
            Self::Scroll(x, y) => view.scroll(x, y),
            Self::Follow(x, y) => view.follow(ExactPoint::new(x, y), Size::new(i64::MAX, i64::MIN)),
            Self::Zoom(zoom, glyphs) => view.set_look(Look { zoom, glyphs, ..Look::default() }),
            Self::Time(millis) => view.set_time(Duration::from_millis(millis)),
        }
    }
}

#[test]
fn after_any_edits_a_view_shows_what_a_new_one_does() {
    let glade = Arc::new(Map::open(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/glade/glade.tmx")).unwrap());
    let animated = Sprite::of_tile(glade.tilesets()[0].clone(), 0);
    let maps = [
        glade,
        Map::island().into(),
        Map::open(VILLAGE).unwrap().into(),
        yard(16, r#"orientation="isometric""#, ""),
        yard(16, r#"orientation="oblique" skewx="9" skewy="-5""#, ""),
        yard(15, r#"orientation="staggered""#, ""),
        world().into(),
        yard(8, "", r#"parallaxx="0.5""#),
    ];
    check(300, (0..maps.len(), prop::collection::vec(edit(), 1..30)), |(map, edits)| {
        let [kept, fresh] = [true, false].map(|draws_each_time| {
            let (mut view, mut sprites) = (MapView::new(maps[map].clone(), Look::default()), Vec::new());
            view.set_area(SCREEN);
            for edit in &edits {
                edit.apply(&mut view, &mut sprites, &animated);
                if draws_each_time {
                    draw(&mut view);
                }
            }
            draw(&mut view)
        });
        assert!(kept == fresh);
    });
}
