//! Reading, building and changing maps, as a game does.

mod extremes;

use std::io::Write;
use std::time::Duration;

use proptest::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::widgets::Widget;
use serde_json::json;
use tilescroll::diff::{Change, Diff};
use tilescroll::geometry::{Area, AreaExt, ExactPoint, Point, Size};
use tilescroll::map::{Flips, Value};
use tilescroll::search::Location;
use tilescroll::{ErrorKind, Glyph, LoadOptions, Look, Map, MapView, Picture, Problem, Rgb, TilePos, Tileset};

use crate::ldtk::project;
use crate::support::{COLORS, check};

/// Four tiles of 2x2: one of four colours, one with a clear half, a yellow one and a green one.
const SHEET: &str = "RGW.YYGG BYW.YYGG";

fn at(x: i64, y: i64) -> TilePos {
    TilePos::new(x, y)
}

/// `rows` are words of colour letters.
fn rgba(rows: &str) -> (usize, Vec<u8>) {
    let color = |letter| COLORS.iter().find(|(own, _)| *own == letter).unwrap().1;
    (rows.find(' ').unwrap_or(rows.len()), rows.replace(' ', "").chars().flat_map(color).collect())
}

fn picture(rows: &str) -> Picture {
    let (width, bytes) = rgba(rows);
    Picture::from_rgba(width, &bytes).unwrap()
}

fn png(rows: &str) -> Vec<u8> {
    let ((width, bytes), mut file) = (rgba(rows), std::io::Cursor::new(Vec::new()));
    let image = image::RgbaImage::from_raw(width as u32, (bytes.len() / 4 / width) as u32, bytes).unwrap();
    image.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

fn sheet() -> Tileset {
    Tileset::from_sheet("sheet", &picture(SHEET), (2, 2)).unwrap()
}

fn full_size(map: Map) -> MapView {
    let look = Look { zoom: map.full_size_zoom(), ..Look::default() };
    MapView::new(map, look)
}

fn frame(view: &mut MapView, columns: u16, rows: u16) -> Buffer {
    let mut buffer = Buffer::empty(Rect::new(0, 0, columns, rows));
    view.render(buffer.area, &mut buffer);
    buffer
}

/// The pixels of a view in half blocks, as words of colour letters.
fn letters(view: &mut MapView, columns: u16, rows: u16) -> String {
    let letter = |color| COLORS.iter().find(|(_, [r, g, b, _])| color == Color::Rgb(*r, *g, *b)).map_or('?', |it| it.0);
    let buffer = frame(view, columns, rows);
    let halves = buffer.content.chunks(columns.into()).flat_map(|row| {
        ["▀", "▄"].map(|half| {
            String::from_iter(row.iter().map(|cell| letter(if cell.symbol() == half { cell.fg } else { cell.bg })))
        })
    });
    Vec::from_iter(halves).join(" ")
}

fn shown(map: &Map) -> String {
    let size = map.bounds().size();
    letters(&mut full_size(map.clone()), size.width as u16, size.height as u16 / 2)
}

fn tmx(attributes: &str, content: &str) -> String {
    format!(
        r#"<map {attributes} width="2" height="1" tilewidth="2" tileheight="2">
        <tileset firstgid="1" name="sheet" tilewidth="2" tileheight="2"><image source="sheet.png"/>
        <tile id="2" type="gold"><properties><property name="worth" type="int" value="5"/></properties></tile>
        </tileset>{content}</map>"#
    )
}

fn load(name: &str, text: &str) -> Map {
    let room = tmx(ORTHOGONAL, GROUND);
    let files: [(&str, &[u8]); 3] =
        [(name, text.as_bytes()), ("sheet.png", &png(SHEET)), ("room.tmx", room.as_bytes())];
    let map = Map::from_memory(name, &files).unwrap();
    assert_eq!(map.problems(), []);
    map
}

const ORTHOGONAL: &str = r#"orientation="orthogonal""#;
/// The first tile is flipped across.
const GROUND: &str = r#"<layer name="ground" width="2" height="1"><data encoding="csv">2147483649,3</data></layer>"#;

fn infinite() -> Map {
    let chunk = r#"<chunk x="0" y="0" width="2" height="1">1,3</chunk>"#;
    let layer = format!(r#"<layer name="ground"><data encoding="csv">{chunk}</data></layer>"#);
    load("endless.tmx", &tmx(r#"orientation="orthogonal" infinite="1""#, &layer))
}

/// The second map lies half a tile off the grid of the first.
fn tiled_world() -> Map {
    load("a.world", r#"{"maps": [{"fileName": "room.tmx"}, {"fileName": "room.tmx", "x": 5, "y": 2}]}"#)
}

fn ldtk_layer(kind: &str, mut more: serde_json::Value) -> serde_json::Value {
    let base = json!({"__identifier": kind, "__type": kind, "__cWid": 3, "__cHei": 1, "__gridSize": 2,
        "layerDefUid": 1, "__tilesetDefUid": 2});
    base.as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| _ = more.as_object_mut().unwrap().entry(key).or_insert(value.clone()));
    more
}

/// A level for each layer, side by side.
fn ldtk(layers: &[serde_json::Value]) -> Map {
    let level = |(index, layer)| {
        json!({"identifier": format!("L{index}"), "pxWid": 6, "pxHei": 2, "worldX": 6 * index, "worldY": 0,
            "layerInstances": [layer]})
    };
    load("game.ldtk", &project(json!({"levels": Vec::from_iter(layers.iter().enumerate().map(level))})))
}

/// A stack of two, an empty place, and a flipped tile.
fn stacked() -> serde_json::Value {
    let tiles =
        json!([{"px": [0, 0], "src": [4, 0]}, {"px": [0, 0], "src": [2, 0]}, {"px": [4, 0], "src": [0, 0], "f": 1}]);
    ldtk_layer("Tiles", json!({"gridTiles": tiles}))
}

/// Rules have put the yellow tile on value 1. Value 5 is green, and has no tile.
fn ruled() -> serde_json::Value {
    ldtk_layer("IntGrid", json!({"intGridCsv": [1, 0, 0], "autoLayerTiles": [{"px": [0, 0], "src": [4, 0]}]}))
}

/// A red `a` on blue, and a clear cell.
fn rexpaint() -> Map {
    let mut file = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    file.write_all(&[-1, 1, 2, 1].map(i32::to_le_bytes).concat()).unwrap();
    file.write_all(&[b'a', 0, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0, 0, 0, 0, 0, 0, 255, 0, 255]).unwrap();
    Map::from_memory("art.xp", &[("art.xp", &file.finish().unwrap())]).unwrap()
}

fn huge() -> Map {
    Map::with_area(Area::new(Point::splat(-1 << 30), Point::splat(1 << 30)), sheet()).unwrap()
}

fn one_of_each_format() -> Vec<Map> {
    let wide_places =
        ldtk_layer("Tiles", json!({"__gridSize": 1, "__cWid": 6, "gridTiles": [{"px": [1, 0], "src": [0, 0]}]}));
    vec![
        Map::new(3, 2, sheet()),
        load("map.tmx", &tmx(ORTHOGONAL, GROUND)),
        infinite(),
        tiled_world(),
        ldtk(&[stacked()]),
        ldtk(&[wide_places]),
        ldtk(&[ruled(), stacked(), ruled()]),
        rexpaint(),
    ]
}

#[test]
fn files_in_memory_find_each_other_through_folders() {
    let map = tmx(ORTHOGONAL, GROUND).replace("sheet.png", "../art/./Sheet.png");
    let files: [(&str, &[u8]); 2] = [("./maps/a.tmx", map.as_bytes()), ("art/sheet.png", &png(SHEET))];
    assert_eq!(shown(&Map::from_memory("maps/a.tmx", &files).unwrap()), "GRYY YBYY");
    let alone = Map::from_memory("maps/a.tmx", &files[..1]).unwrap();
    assert_eq!(alone.problems(), [Problem::MissingFile("art/Sheet.png".into())]);
    assert_eq!(Map::from_memory("b.tmx", &files).unwrap_err().kind(), ErrorKind::Unreadable);

    let options = LoadOptions { tileset: Some("art/sheet.png".into()), tile_size: Some((2, 2)) };
    let grid = Map::from_memory_with("a.csv", &[("a.csv", b"3,2\n"), files[1]], &options).unwrap();
    assert_eq!(shown(&grid), "GGYY GGYY");
}

#[test]
fn tiles_objects_and_properties_are_read_by_name() {
    let objects = r#"<objectgroup name="things" opacity="0.2">
        <object id="7" name="coin" gid="1073741827" x="0" y="2" width="2" height="2"/>
        <object id="8" name="sign" x="3" y="1"><point/><properties><property name="n" value=" 3"/>
        <property name="to" type="object" value="7"/><property name="f" type="float" value="2.5"/></properties></object>
        </objectgroup>"#;
    let mut map = load("map.tmx", &tmx(ORTHOGONAL, &format!("{GROUND}{objects}")));
    assert_eq!((map.layer_index("things"), map.layer("things").unwrap().opacity()), (Some(1), 0.2));
    let gold = map.tile_info(0, at(1, 0)).unwrap();
    assert_eq!((gold.name(), gold.property("worth").unwrap().as_float()), (Some("gold"), Some(5.0)));
    assert_eq!((map.tile_number(0, "gold"), map.tile_number(0, "lead")), (Some(2), None));
    let tiles = Vec::from_iter(map.tiles(0).map(|(at, tile)| (at, tile.number, tile.flips)));
    assert_eq!(tiles, [(at(0, 0), 0, Flips::ACROSS), (at(1, 0), 2, Flips::NONE)]);

    let sign = map.object("sign").unwrap();
    let numbers = ["n", "f"].map(|name| sign.property(name).map(|it| (it.as_int(), it.as_float(), it.as_bool())));
    assert_eq!(numbers, [Some((Some(3), Some(3.0), None)), Some((None, Some(2.5), None))]);
    let Value::Object(id) = sign.property("to").unwrap().value() else { panic!("not a reference") };
    let coin = map.object_with_id(id).unwrap().tile().unwrap();
    assert_eq!((coin.number, coin.flips, coin.name()), (2, Flips::DOWN, Some("gold")));
    assert_eq!(map.objects_at(ExactPoint::new(0.5, 0.5))[0].name, "coin");
    assert_eq!(map.tile_at_pixel(sign.center()), at(1, 0));

    assert_ne!(shown(&map), "GRYY YBYY");
    assert_eq!(map.remove_objects(|object| object.name == "coin"), 1);
    assert_eq!((shown(&map).as_str(), map.objects().count()), ("GRYY YBYY", 1));
}

#[test]
fn an_entity_gives_its_picture_and_takes_it_along() {
    let entity = |name: &str, x: i64| {
        json!({"__identifier": name, "defUid": 3, "px": [x, 0], "width": 2, "height": 2, "__pivot": [0, 0],
            "__tile": {"tilesetUid": 2, "x": 4, "y": 0, "w": 2, "h": 2}})
    };
    let mut map = ldtk(&[ldtk_layer("Entities", json!({"entityInstances": [entity("Key", 0), entity("Chest", 4)]}))]);
    assert_eq!(map.level("L0").unwrap().object("Key").unwrap().picture().unwrap().size(), Size::splat(2));
    map.remove_objects(|object| object.name == "Key");
    assert_eq!(shown(&map), "....YY ....YY");
    map.remove_objects(|_| true);
    assert_eq!(shown(&map), "...... ......");
}

#[test]
fn the_places_that_a_world_lists_lead_back_to_their_tiles() {
    let mut world = tiled_world();
    let listed = Vec::from_iter(world.tiles(0).map(|(at, tile)| (at, tile.number)));
    assert_eq!(listed, [(at(0, 0), 0), (at(1, 0), 2), (at(2, 1), 0), (at(3, 1), 2)]);
    assert!(listed.iter().all(|&(at, number)| world.tile(0, at) == Some(number)));
    assert_eq!(world.tile_under(0, ExactPoint::new(8.5, 2.5)).map(|tile| tile.number), Some(2));
    world.set_tile_in_level(1, 0, at(1, 0), Some(3)).unwrap();
    assert_eq!([0, 1].map(|level| world.tile_in_level(level, 0, at(1, 0)).unwrap().number), [2, 3]);
    assert_eq!(world.set_tile(0, at(0, 1), Some(1)).unwrap_err().cause(), "layer 0 has no tile 0,1");
}

#[test]
fn a_tile_keeps_its_flips_until_it_is_emptied() {
    let mut map = load("map.tmx", &tmx(ORTHOGONAL, GROUND));
    map.set_tile(0, at(0, 0), Some(1)).unwrap();
    assert_eq!(shown(&map), ".WYY .WYY");
    map.set_tile(0, at(0, 0), None).unwrap();
    assert!(map.set_flips(0, at(0, 0), Flips::DOWN).is_err());
    map.fill(0, Area::new(Point::splat(-5), Point::splat(5)), Some(0)).unwrap();
    map.set_flips(0, at(1, 0), Flips::ACROSS | Flips::DOWN).unwrap();
    assert_eq!(shown(&map), "RGYB BYGR");
    map.clear_layer(0).unwrap();
    assert_eq!(shown(&map), ".... ....");
}

#[test]
fn the_top_of_an_ldtk_stack_is_replaced_and_the_whole_is_emptied() {
    let mut map = ldtk(&[stacked()]);
    let (before, layer) = (map.clone(), map.layer_index("Tiles").unwrap());
    assert_eq!(shown(&map), "WY..GR WY..YB");
    map.set_flips(layer, at(0, 0), Flips::ACROSS).unwrap();
    map.set_tile(layer, at(1, 0), Some(3)).unwrap();
    map.set_tile(layer, at(2, 0), Some(1)).unwrap();
    assert_eq!(shown(&map), "YWGG.W YWGG.W");
    assert_eq!(Diff::new(&before, &map).tiles[0].tiles().count(), 3);
    map.set_tile(layer, at(0, 0), None).unwrap();
    map.set_tile(layer, at(1, 0), None).unwrap();
    assert_eq!((shown(&map).as_str(), map.layer("Tiles").unwrap().count()), (".....W .....W", 1));
}

#[test]
fn an_int_grid_value_gets_its_usual_tile_or_else_its_colour() {
    let mut map = ldtk(&[ruled()]);
    for (x, value) in [(0, 0), (1, 1), (2, 5)] {
        map.set_tile(1, at(x, 0), Some(value)).unwrap();
    }
    assert_eq!([0, 1, 2].map(|x| map.tile(1, at(x, 0))), [None, Some(1), Some(5)]);
    assert_eq!(shown(&map), "..YYGG ..YYGG");
    map.set_tile(1, at(2, 0), None).unwrap();
    assert_eq!(shown(&map), "..YY.. ..YY..");
}

#[test]
fn a_rexpaint_cell_keeps_its_colours_and_a_clone_keeps_its_cells() {
    let mut map = rexpaint();
    let before = map.clone();
    map.set_tile(0, at(0, 0), Some(1)).unwrap();
    map.set_glyph(0, at(1, 0), Glyph { symbol: '░', fg: Rgb(1, 2, 3), bg: Some(Rgb(4, 5, 6)) }).unwrap();
    assert_eq!(map.tile(0, at(1, 0)), Some(176));
    assert!(map.set_tile(0, at(0, 0), Some(256)).is_err());
    let cells = frame(&mut full_size(map), 2, 1).content;
    assert_eq!((cells[0].symbol(), cells[0].fg, cells[0].bg), ("☺", Color::Rgb(255, 0, 0), Color::Rgb(0, 0, 255)));
    assert_eq!((cells[1].symbol(), cells[1].bg), ("░", Color::Rgb(4, 5, 6)));
    assert_eq!(before.glyph(0, at(0, 0)).map(|glyph| glyph.symbol), Some('a'));
}

#[test]
fn an_infinite_map_grows_on_every_layer_and_the_view_stays_put() {
    let mut view = full_size(infinite());
    assert_eq!(letters(&mut view, 4, 1), "RGYY BYYY");
    let top = view.map_mut().add_layer("top", sheet()).unwrap();
    view.map_mut().set_tile(0, at(-100, -3), Some(3)).unwrap();
    view.map_mut().set_tile(top, at(40, 0), Some(2)).unwrap();
    view.map_mut().set_tile(top, at(500, 500), None).unwrap();
    assert_eq!(view.map().tile_area(), Area::new(Point::new(-112, -16), Point::new(48, 16)));
    assert_eq!(letters(&mut view, 4, 1), "RGYY BYYY");
    view.scroll(2, 0);
    assert_eq!(letters(&mut view, 4, 1), "YY.. YY..");
    view.center_on(at(-100, -3));
    assert_eq!(letters(&mut view, 4, 1), ".GG. .GG.");
}

#[test]
fn a_layer_added_to_a_world_leaves_the_other_indexes_alone() {
    let mut world = ldtk(&[ruled(), stacked()]);
    assert_eq!(world.add_layer("Tiles", sheet()).unwrap(), 3);
    assert_eq!(world.layer_names(), ["(level)", "IntGrid", "Tiles", "Tiles (2)"]);
    world.fill(3, Area::new(Point::new(2, 0), Point::new(4, 1)), Some(3)).unwrap();
    assert_eq!(shown(&world), "YY..GGGG..GR YY..GGGG..YB");
}

#[test]
fn after_any_changes_the_next_frame_is_that_of_a_fresh_view() {
    let changes = prop::collection::vec((0..3_usize, -1..9_i64, -1..2_i64, -1..6_i32, any::<bool>()), 1..25);
    let maps = one_of_each_format();
    check(150, (0..maps.len(), prop::sample::select(vec![0.5, 2.0, 8.0]), changes), |(index, zoom, changes)| {
        let look = Look { zoom, ..Look::default() };
        let mut view = MapView::new(maps[index].clone(), look.clone());
        for (layer, x, y, number, flips) in changes {
            frame(&mut view, 24, 8);
            if flips {
                _ = view.map_mut().set_flips(layer, at(x, y), Flips::ACROSS);
            } else if view.map_mut().set_tile(layer, at(x, y), Some(number)).is_ok() && number != 0 {
                assert_eq!(view.map().tile(layer, at(x, y)).unwrap_or(-1), number);
            }
            let mut fresh = MapView::new(Map::clone(view.map()), look.clone());
            fresh.set_camera(view.camera());
            assert_eq!(frame(&mut view, 24, 8), frame(&mut fresh, 24, 8));
        }
    });
}

#[test]
fn a_look_hides_layers_and_raises_a_level_as_an_edit_of_the_map_does_but_leaves_the_map_alone() {
    let map = load("a.world", r#"{"maps": [{"fileName": "room.tmx"}, {"fileName": "room.tmx", "x": 2}]}"#);
    let (mut raised, mut hidden) = (map.clone(), map.clone());
    raised.bring_to_front(0);
    hidden.set_visible(0, false);
    let mut view = full_size(map.clone());
    let (plain, before) = (view.look().clone(), letters(&mut view, 6, 1));

    view.set_look(Look { front_level: Some(0), ..plain.clone() });
    assert_eq!(letters(&mut view, 6, 1), shown(&raised));
    view.set_look(Look { layers: [("ground".to_owned(), false)].into(), ..plain.clone() });
    assert_eq!(letters(&mut view, 6, 1), shown(&hidden));
    assert!(shown(&raised) != before && shown(&hidden) != before);
    assert_eq!([view.map().tile(0, at(1, 0)), raised.tile(0, at(1, 0))], [Some(0), Some(2)]);
    view.set_look(plain);
    assert_eq!(letters(&mut view, 6, 1), before);
}

#[test]
fn an_object_is_found_again_by_what_diff_pairs_it_by() {
    let with = |objects: &[&str]| {
        let objects = String::from_iter(objects.iter().map(|it| format!(r#"<object {it} width="2" height="2"/>"#)));
        load("a.tmx", &tmx(ORTHOGONAL, &format!("<objectgroup>{objects}</objectgroup>")))
    };
    let (north, south) = (r#"id="1" name="north""#, r#"id="2" name="south""#);
    // The first object of the old map is looked for, and is at this index in the new one.
    let cases: [(&[&str], &[&str], Option<usize>); 6] = [
        (&[north, south], &[south, north], Some(1)),
        (&[north], &[south, r#"id="1" name="moved" x="2""#], Some(1)),
        (&[north], &[south, r#"id="3" name="north""#], Some(1)),
        (&[north, south], &[south], None),
        (&[r#"name="old""#], &[r#"name="new""#], Some(0)),
        (&[r#"name="coin""#, r#"name="coin" x="2""#], &[r#"name="coin" x="2""#], None),
    ];
    for (before, after, index) in cases {
        let (old, new) = (with(before), with(after));
        assert_eq!(Location::of_object(&old, 0, 0, 0).unwrap().found_again_in(&new).object, index, "{after:?}");
        let is_removed = Diff::new(&old, &new).objects.iter().any(|it| it.change == Change::Removed);
        assert_eq!(is_removed, index.is_none(), "{after:?}");
    }
}

#[test]
fn a_collision_shape_lies_on_the_same_pixel_of_its_tile_however_that_is_placed() {
    // The tile is twice as high as the grid. Its shape covers its one red pixel, which no flip leaves in place.
    let image = png("BB RB BB BB");
    let flips = [0, 8, 4, 2, 8 | 4, 8 | 2, 4 | 2, 8 | 4 | 2].map(|bits: u32| bits << 28);
    for (offset, layer_offset) in [("", ""), (r#"<tileoffset x="1" y="-2"/>"#, r#"offsetx="3" offsety="1""#)] {
        let mut places = Vec::new();
        for gid in flips.map(|flips| flips | 1) {
            let gids =
                Vec::from_iter((0..36).map(|index| if index == 3 * 6 + 1 { gid } else { 0 }.to_string())).join(",");
            let text = format!(
                r#"<map orientation="orthogonal" width="6" height="6" tilewidth="2" tileheight="2">
                <tileset firstgid="1" name="tall" tilewidth="2" tileheight="4">{offset}<image source="tall.png"/>
                <tile id="0"><objectgroup><object y="1" width="1" height="1"/></objectgroup></tile></tileset>
                <layer {layer_offset} width="6" height="6"><data encoding="csv">{gids}</data></layer></map>"#
            );
            let map = Map::from_memory("a.tmx", &[("a.tmx", text.as_bytes()), ("tall.png", &image)]).unwrap();
            let red = shown(&map).replace(' ', "").find('R').unwrap() as i64;
            let red = map.bounds().min + Size::new(red % map.bounds().width(), red / map.bounds().width());
            let [shape] = &map.collision_shapes(0, at(1, 3))[..] else { panic!("the tile has one shape") };
            assert_eq!(shape.bounds(), Area::at(red, Size::splat(1)), "{gid:x} {offset}");
            assert!(shape.contains(shape.center()) && shape.outline.contains(&shape.position));
            assert!(map.collision_shapes(0, at(1, 2)).is_empty());
            places.push(red);
        }
        assert!(!places[1..].contains(&places[0]));
    }
}

#[test]
fn a_huge_map_is_filled_and_drawn_anywhere() {
    assert_eq!(Map::new(u16::MAX, u16::MAX, sheet()).size(), (65_535, 65_535));
    let mut view = full_size(huge());
    let far = at(-1_000_000_000, 1_000_000_000);
    view.map_mut().fill(0, Area::at(far.point(), Size::new(1, 1)), Some(0)).unwrap();
    view.center_on(far);
    assert_eq!(letters(&mut view, 4, 1), ".RG. .BY.");
    assert_eq!(Vec::from_iter(view.map().tiles(0).map(|(at, _)| at)), [far]);
    view.set_look(Look { zoom: view.fitting_zoom(), ..Look::default() });
    assert_eq!(letters(&mut view, 2, 1), ".. ..");

    // From far out, a few chunks among empty ones show as they do on a map that is kept whole.
    let far_out = |mut map: Map| {
        map.fill(0, Area::at(Point::new(100, 150), Size::new(70, 30)), Some(3)).unwrap();
        map.fill(0, Area::at(Point::new(900, 900), Size::new(40, 40)), Some(2)).unwrap();
        [0.1, 0.01].map(|zoom| {
            frame(&mut MapView::new(map.clone(), Look { zoom, ..Look::default() }), (1000.0 * zoom) as u16, 20)
        })
    };
    let in_chunks = far_out(Map::new(2000, 1000, sheet()));
    assert_eq!(in_chunks, far_out(Map::new(1000, 1000, sheet())));
    assert!(in_chunks[1].content.iter().any(|cell| *cell != in_chunks[1].content[0]));
    assert!(view.map_mut().fill(0, Area::EVERYWHERE, Some(0)).is_err());
}

#[test]
fn a_sheet_is_cut_inside_its_margin_and_between_its_gaps() {
    let tileset = Tileset::from_spaced_sheet("gaps", &picture("WWWWW WRWGW WRWGW WWWWW"), (1, 2), 1, 1).unwrap();
    let mut map = Map::new(2, 1, tileset);
    map.set_tile(0, at(0, 0), Some(1)).unwrap();
    map.set_tile(0, at(1, 0), Some(0)).unwrap();
    assert_eq!((map.tile_size(), shown(&map).as_str()), ((1, 2), "GR GR"));
    let too_large = Tileset::from_sheet("s", &picture("RG"), (2, 2)).unwrap_err();
    assert_eq!(too_large.cause(), "a sheet of 2x1 pixels has 0 tiles of 2x2");
}

#[test]
fn a_tall_tile_stands_on_its_place_and_reaches_over_the_one_above() {
    let mut tileset = Tileset::new("trees");
    tileset.add_picture(4, picture("GG GG R. R.")).unwrap();
    let mut map = Map::with_grid(Area::from_size(Size::new(2, 2)), (2, 2), tileset).unwrap();
    map.set_tile(0, at(1, 1), Some(4)).unwrap();
    assert_eq!(shown(&map), "..GG ..GG ..R. ..R.");
}

#[test]
fn built_tiles_are_animated_and_have_typed_properties() {
    let mut tileset = sheet();
    tileset.set_animation(9, &[(2, Duration::from_millis(100)), (3, Duration::from_millis(50))]).unwrap();
    assert!(tileset.set_animation(9, &[(4, Duration::from_secs(1))]).is_err());
    tileset.set_property(9, "hurts", 1);
    tileset.set_property(9, "hurts", 2.5);
    tileset.set_property(9, "glow", Value::Color(Rgb(1, 2, 3), 4));
    tileset.set_property(9, "class", "lava");
    let lava = tileset.tile(tileset.find("lava").unwrap());
    let values = Vec::from_iter(lava.properties().iter().map(|property| property.value()));
    assert_eq!(values, [Value::Text("lava"), Value::Float(2.5), Value::Color(Rgb(1, 2, 3), 4)]);

    let mut view = full_size(Map::new(1, 1, tileset));
    view.map_mut().set_tile(0, at(0, 0), Some(9)).unwrap();
    assert_eq!((letters(&mut view, 2, 1).as_str(), view.next_change()), ("YY YY", Some(Duration::from_millis(100))));
    view.set_time(Duration::from_millis(120));
    assert_eq!(letters(&mut view, 2, 1), "GG GG");
}
