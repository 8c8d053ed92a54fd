//! Godot's scenes, through the program and the library. Tiles are 2x2 pixels.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::widgets::Widget;
use serde_json::json;
use tilescroll::geometry::ExactPoint;
use tilescroll::map::Shape;
use tilescroll::{Look, Map, MapView, Picture, Sorting, Sprite, TilePos};

use crate::support::Folder;

/// A tile's source, its atlas coordinates and its alternative.
pub type Tile = [u16; 4];

pub const CORNERS: Tile = [0, 0, 0, 0];
pub const RED: Tile = [0, 1, 0, 0];
const GREEN: Tile = [0, 2, 0, 0];
/// This tile is blue above and white below, and stands on its cell.
const TREE: Tile = [0, 3, 0, 0];
/// This tile is yellow for half a second, and then white.
const BLINKING: Tile = [0, 0, 1, 0];
/// This tile is the scene `thing.tscn`.
pub const THING: Tile = [1, 0, 0, 1];
const FLIP_H: u16 = 0x1000;
const FLIP_V: u16 = 0x2000;
const TRANSPOSE: u16 = 0x4000;

const SHEET: &str = "RGRRGGBB BYRRGGBB YYWWKKWW YYWWKKWW";
pub const TILE_SET: &str = r#"[gd_resource type="TileSet" format=3]
[ext_resource type="Texture2D" path="res://sheet.png" id="sheet"]
[ext_resource type="PackedScene" path="res://thing.tscn" id="thing"]
[sub_resource type="TileSetAtlasSource" id="atlas"]
texture = ExtResource("sheet")
texture_region_size = Vector2i(2, 2)
0:0/0 = 0
0:0/0/physics_layer_0/polygon_0/points = PackedVector2Array(-1, -1, 0, -1, 0, 1, -1, 1)
0:0/1 = 1
0:0/1/flip_h = true
0:0/1/modulate = Color(1, 0, 1, 1)
1:0/0 = 0
1:0/0/custom_data_0 = 3
1:0/1 = 1
1:0/1/z_index = 1
2:0/0 = 0
3:0/size_in_atlas = Vector2i(1, 2)
3:0/0 = 0
3:0/0/texture_origin = Vector2i(0, 1)
0:1/animation_frame_0/duration = 0.5
0:1/animation_frame_1/duration = 0.5
0:1/0 = 0
[sub_resource type="TileSetScenesCollectionSource" id="scenes"]
scenes/1/scene = ExtResource("thing")
[resource]
tile_size = Vector2i(2, 2)
custom_data_layer_0/name = "heat"
sources/0 = SubResource("atlas")
sources/1 = SubResource("scenes")
"#;

/// A project with the tile set, in which `thing.tscn` is a yellow square.
pub fn project() -> Folder {
    let folder = Folder::new();
    folder.write("project.godot", "config_version=5\n").write("tiles.tres", TILE_SET).image("sheet.png", SHEET);
    folder.write("thing.tscn", scene(&[&sprite("Art", ".", (0, 2), "")]));
    folder
}

/// A scene with a plain root, whose header is on line 6. It can use each file of the project by that file's stem.
pub fn scene(nodes: &[&str]) -> String {
    let header = r#"[gd_scene format=4]
[ext_resource type="TileSet" path="res://tiles.tres" id="tiles"]
[ext_resource type="Texture2D" path="res://sheet.png" id="sheet"]
[ext_resource type="PackedScene" path="res://thing.tscn" id="thing"]
[ext_resource type="PackedScene" path="res://room.tscn" id="room"]
[node name="Root" type="Node2D"]
"#;
    header.to_owned() + &nodes.concat()
}

pub fn node(name: &str, class: &str, parent: &str, settings: &str) -> String {
    format!("[node name=\"{name}\" type=\"{class}\" parent=\"{parent}\"]\n{settings}\n")
}

pub fn instance(name: &str, scene: &str, settings: &str) -> String {
    format!("[node name=\"{name}\" parent=\".\" instance=ExtResource(\"{scene}\")]\n{settings}\n")
}

/// A sprite that shows 2x2 pixels of the sheet.
fn sprite(name: &str, parent: &str, (x, y): (u32, u32), settings: &str) -> String {
    let region = format!("region_enabled = true\nregion_rect = Rect2({x}, {y}, 2, 2)");
    node(name, "Sprite2D", parent, &format!("texture = ExtResource(\"sheet\")\n{region}\n{settings}"))
}

fn records(cells: &[(i16, i16, Tile)]) -> Vec<u8> {
    let numbers = cells.iter().flat_map(|&(x, y, tile)| [x as u16, y as u16].into_iter().chain(tile));
    numbers.flat_map(u16::to_le_bytes).collect()
}

fn tile_map_data(cells: &[(i16, i16, Tile)]) -> String {
    format!("tile_map_data = PackedByteArray(\"{}\")", STANDARD.encode([vec![0, 0], records(cells)].concat()))
}

/// The cells as a `TileMap` has them.
fn words(cells: &[(i16, i16, Tile)]) -> String {
    Vec::from_iter(records(cells).as_chunks().0.iter().map(|&word| i32::from_le_bytes(word).to_string())).join(", ")
}

pub fn layer(name: &str, parent: &str, cells: &[(i16, i16, Tile)], settings: &str) -> String {
    let settings = format!("{}\ntile_set = ExtResource(\"tiles\")\n{settings}", tile_map_data(cells));
    node(name, "TileMapLayer", parent, &settings)
}

fn with_alternative([source, column, row, _]: Tile, alternative: u16) -> Tile {
    [source, column, row, alternative]
}

#[track_caller]
fn picture(nodes: &[&str]) -> String {
    project().write("a.tscn", scene(nodes)).picture("a.tscn --zoom 2")
}

#[track_caller]
fn open(folder: &Folder, text: &str) -> Map {
    Map::open(folder.write("a.tscn", text).path("a.tscn")).unwrap()
}

/// The first pixel of each row of tiles, where a tile is 2x1 cells.
fn first_column(view: &mut MapView, rows: u16) -> Vec<Color> {
    let mut buffer = Buffer::empty(Rect::new(0, 0, 2, rows));
    view.render(buffer.area, &mut buffer);
    Vec::from_iter((0..rows).map(|y| buffer[(0, y)].bg))
}

fn view_of(nodes: &[&str]) -> MapView {
    MapView::new(open(&project(), &scene(nodes)), Look { zoom: 2.0, ..Look::default() })
}

#[test]
fn cells_keep_their_coordinates_and_the_last_of_a_place_counts() {
    let cells = [(0, -1, GREEN), (-2, -1, GREEN), (1, -1, RED), (-2, -1, RED), (1, -1, [u16::MAX; 4])];
    let folder = project();
    folder.write("a.tscn", scene(&[&layer("Ground", ".", &cells, "")]));
    assert_eq!(folder.picture("a.tscn --zoom 2"), "RR..GG RR..GG");
    let info = folder.info("a.tscn");
    assert_eq!(
        [&info["pixel_x"], &info["pixel_y"], &info["layers"][0]["name"]],
        [&json!(-4), &json!(-2), &json!("Ground")]
    );
}

#[test]
fn a_tile_is_flipped_by_its_cell_and_by_its_alternative() {
    let flipped = |alternative| picture(&[&layer("A", ".", &[(0, 0, with_alternative(CORNERS, alternative))], "")]);
    let pictures = [0, FLIP_H, FLIP_V, TRANSPOSE, TRANSPOSE | FLIP_H, 1, 1 | FLIP_H].map(flipped);
    assert_eq!(pictures, ["RG BY", "GR YB", "BY RG", "RB GY", "BR YG", "KR RB", "RK BR"]);
}

#[test]
fn a_large_tile_is_moved_by_its_origin_and_an_unknown_one_draws_nothing() {
    let cells = [(0, 0, TREE), (1, 0, [0, 9, 9, 0]), (2, 0, RED)];
    assert_eq!(picture(&[&layer("A", ".", &cells, "")]), "BB.... BB.... WW..RR WW..RR");
}

#[test]
fn tiles_are_animated() {
    let mut view = view_of(&[&layer("A", ".", &[(0, 0, BLINKING)], "")]);
    assert_eq!(first_column(&mut view, 1), [Color::Rgb(255, 255, 0)]);
    view.set_time(std::time::Duration::from_millis(600));
    assert_eq!(first_column(&mut view, 1), [Color::Rgb(255, 255, 255)]);
}

#[test]
fn each_shape_and_layout_puts_a_cell_where_godot_does() {
    // These are a shape, a layout and an axis, and the centre of cell 2,1 in tiles of 16x16.
    let cases = [
        ((0, 0, 0), (40.0, 24.0)),
        ((1, 0, 0), (48.0, 16.0)),
        ((1, 4, 0), (32.0, 0.0)),
        ((1, 5, 0), (16.0, 32.0)),
        ((2, 1, 0), (40.0, 24.0)),
        ((2, 2, 1), (88.0, 16.0)),
        ((3, 0, 1), (32.0, 24.0)),
        ((3, 3, 0), (24.0, 56.0)),
    ];
    for ((shape, layout, axis), (x, y)) in cases {
        let grid = format!("tile_shape = {shape}\ntile_layout = {layout}\ntile_offset_axis = {axis}");
        let folder = project();
        folder.write("tiles.tres", TILE_SET.replace("tile_size = Vector2i(2, 2)", &grid));
        let map = open(&folder, &scene(&[&layer("A", ".", &[(2, 1, RED)], "")]));
        assert_eq!(map.tile_center(TilePos::new(2, 1)), ExactPoint::new(x, y), "{grid}");
        assert_eq!(map.tile_at_pixel(ExactPoint::new(x, y)), TilePos::new(2, 1), "{grid}");
    }
}

#[test]
fn a_tile_map_has_a_layer_for_each_of_its_own() {
    let settings = format!(
        "tile_set = ExtResource(\"tiles\")\nformat = 2\nlayer_0/name = \"Top\"\nlayer_0/z_index = 1\n\
         layer_0/tile_data = PackedInt32Array({})\nlayer_1/tile_data = PackedInt32Array({})\n\
         layer_2/enabled = false\nlayer_2/tile_data = PackedInt32Array({})",
        words(&[(0, 0, RED)]),
        words(&[(0, 0, GREEN), (1, 0, GREEN)]),
        words(&[(1, 0, RED)]),
    );
    let folder = project();
    let map = open(&folder, &scene(&[&node("Map", "TileMap", ".", &settings)]));
    assert_eq!(map.layer_names(), ["Map/Layer1", "Map/Layer2", "Map/Top"]);
    assert_eq!(folder.picture("a.tscn --zoom 2"), "RRGG RRGG");
}

pub fn godot_3_scene(nodes: &str) -> String {
    let cells = words(&[(0, 0, [0, 0x2000, 0, 0]), (1, 0, [7, 0, 1, 0])]);
    format!(
        r#"[gd_scene format=2]
[ext_resource path="res://sheet.png" type="Texture" id=1]
[sub_resource type="TileSet" id=1]
0/texture = ExtResource( 1 )
0/region = Rect2( 0, 0, 2, 2 )
7/texture = ExtResource( 1 )
7/region = Rect2( 2, 0, 4, 2 )
7/tile_mode = 1
7/autotile/tile_size = Vector2( 2, 2 )
[node name="Map" type="TileMap"]
tile_set = SubResource( 1 )
cell_size = Vector2( 2, 2 )
format = 1
tile_data = PoolIntArray( {cells} )
{nodes}"#
    )
}

#[test]
fn godot_3_has_single_tiles_and_autotiles() {
    assert_eq!(project().write("a.tscn", godot_3_scene("")).picture("a.tscn --zoom 2"), "GRGG YBGG");
}

#[test]
fn a_region_repeats_its_texture_only_where_godot_is_told_to() {
    let settings = "centered = false\nregion_enabled = true\nregion_rect = Rect2(6, 0, 4, 2)";
    let folder = project();
    let old = node("Sea", "Sprite", ".", &format!("texture = ExtResource( 1 )\n{settings}"));
    assert_eq!(folder.write("a.tscn", godot_3_scene(&old)).picture("a.tscn --zoom 2"), "BBGG BBGG");
    assert_eq!(folder.write("sheet.png.import", "flags/repeat=1\n").picture("a.tscn --zoom 2"), "BBRG BBBY");

    let ground = layer("A", ".", &[(0, 0, GREEN), (1, 0, GREEN)], "");
    let new = node("Sea", "Sprite2D", ".", &format!("texture = ExtResource(\"sheet\")\n{settings}"));
    assert_eq!(picture(&[&ground, &new]), "BBGG BBGG");
    assert_eq!(picture(&["texture_repeat = 2\n", &ground, &new]), "BBRG BBBY");
    let endless = new.replace("4, 2)", "400000, 200000)");
    folder.write("a.tscn", scene(&["texture_repeat = 2\n", &ground, &endless]));
    assert!(folder.ok("info a.tscn").contains("Sea, which repeats its texture too often"));
}

#[test]
fn instances_and_inherited_scenes_take_their_overrides() {
    let folder = project();
    folder.write("room.tscn", scene(&[&layer("Floor", ".", &[(0, 0, RED)], "")]));
    let other_cells = format!("[node name=\"Floor\" parent=\"East\"]\n{}\n", tile_map_data(&[(0, 0, GREEN)]));
    let rooms = [&instance("West", "room", ""), &instance("East", "room", "position = Vector2(2, 0)"), &other_cells];
    let map = open(&folder, &scene(&rooms.map(String::as_str)));
    assert_eq!(map.layer_names()[..2], ["West/Floor", "East/Floor"]);
    assert_eq!(folder.picture("a.tscn --zoom 2"), "RRGG RRGG");

    let heir = r#"[gd_scene format=3]
[ext_resource type="PackedScene" path="a.tscn" id="1"]
[node name="Heir" instance=ExtResource("1")]
[node name="West" parent="."]
modulate = Color(0, 1, 1, 1)
"#;
    assert_eq!(folder.write("heir.tscn", heir).picture("heir.tscn --zoom 2"), "KKGG KKGG");
}

#[test]
fn a_scene_that_is_a_tile_stands_in_the_middle_of_its_cell() {
    assert_eq!(picture(&[&layer("A", ".", &[(0, 0, RED), (1, 0, THING)], "")]), "RRYY RRYY");
}

#[test]
fn children_take_their_parents_transform_and_visibility_unless_a_plain_node_is_between() {
    let under = |class: &str, settings: &str| {
        let ground = layer("Ground", ".", &[(0, 0, GREEN), (1, 0, GREEN)], "");
        let (outer, inner) = (node("Outer", "Node2D", ".", settings), node("Inner", class, "Outer", ""));
        picture(&[&ground, &outer, &inner, &layer("A", "Outer/Inner", &[(0, 0, CORNERS)], "")])
    };
    assert_eq!(under("Node2D", "position = Vector2(1, 0)"), "GRGG GBYG");
    assert_eq!(under("Node2D", "scale = Vector2(2, 1)"), "RRGG BBYY");
    assert_eq!(under("Node2D", "position = Vector2(2, 0)\nrotation = 1.5708"), "BRGG YGGG");
    assert_eq!(under("Node2D", "visible = false"), "GGGG GGGG");
    assert_eq!(under("Node2D", "z_index = -1"), "GGGG GGGG");
    assert_eq!(under("Node", "visible = false\nposition = Vector2(2, 0)"), "RGGG BYGG");
    assert_eq!(under("CanvasLayer", ""), "GGGG GGGG");
}

#[test]
fn a_tiles_own_z_index_lifts_it_over_later_layers() {
    let below = layer("A", ".", &[(0, 0, RED), (1, 0, with_alternative(RED, 1))], "");
    assert_eq!(picture(&[&below, &layer("B", ".", &[(0, 0, GREEN), (1, 0, GREEN)], "")]), "GGRR GGRR");
}

#[test]
fn y_sorting_interleaves_layers_and_sprites() {
    let sorted = "y_sort_enabled = true\n";
    let trees = layer("Trees", ".", &[(0, 1, TREE), (1, 1, TREE)], sorted);
    let bushes = layer("Bushes", ".", &[(0, 0, RED), (0, 1, GREEN)], sorted);
    let walker = |y: u32| {
        sprite("Walker", ".", (0, 2), &format!("position = Vector2(3, {y})\noffset = Vector2(0, {})", 1 - y as i32))
    };
    let colors = |root: &str, walker: &str| picture(&[root, &trees, &bushes, walker]);
    assert_eq!(colors(sorted, &walker(2)), "BBBB BBBB GGWW GGWW");
    assert_eq!(colors(sorted, &walker(4)), "BBYY BBYY GGWW GGWW");
    assert_eq!(colors("", &walker(2)), "RRYY RRYY GGWW GGWW");
}

#[test]
fn sprites_show_their_frame() {
    let ground = layer("A", ".", &[(0, 0, GREEN)], "");
    let at_corner = "texture = ExtResource(\"sheet\")\ncentered = false\nhframes = 4\nvframes = 2";
    let framed = |more: &str| picture(&[&ground, &node("S", "Sprite2D", ".", &format!("{at_corner}\n{more}"))]);
    assert_eq!([framed("frame = 5"), framed("flip_h = true")], ["WW WW", "GR YB"]);

    let resources = r#"[sub_resource type="AtlasTexture" id="red"]
atlas = ExtResource("sheet")
region = Rect2(2, 0, 2, 2)
[sub_resource type="SpriteFrames" id="frames"]
animations = [{"frames": [], "name": &"default"}, {"frames": [{}, {"texture": SubResource("red")}], "name": &"run"}]
[node name="Root""#;
    let settings = "sprite_frames = SubResource(\"frames\")\nanimation = &\"run\"\nframe = 1\ncentered = false";
    let text =
        scene(&[&ground, &node("S", "AnimatedSprite2D", ".", settings)]).replace("[node name=\"Root\"", resources);
    assert_eq!(project().write("a.tscn", text).picture("a.tscn --zoom 2"), "RR RR");
}

#[test]
fn a_parallax_layer_lags_and_repeats() {
    let folder = project();
    let sky = node("Sky", "Parallax2D", ".", "scroll_scale = Vector2(0.5, 1)\nrepeat_size = Vector2(2, 0)");
    let cloud = sprite("Cloud", "Sky", (0, 0), "centered = false");
    let map = open(&folder, &scene(&[&sky, &cloud, &layer("A", ".", &[(0, 1, RED), (2, 1, RED)], "")]));
    assert_eq!(map.layer("Sky/(objects)").unwrap().parallax.unwrap().factor.to_tuple(), (0.5, 1.0));
    folder.write("a.tscn", scene(&[&sky, &cloud, &layer("A", ".", &[(0, 0, RED), (3, 0, RED)], "")]));
    assert_eq!(folder.picture("a.tscn --zoom 2"), "RRRGRGRR RRBYBYRR");
}

#[test]
fn markers_areas_and_instances_are_objects_with_properties() {
    let nodes = r#"metadata/season = "spring"
[node name="Spawn" type="Marker2D" parent="." groups=["start"]]
position = Vector2(5, 6)
metadata/_edit_lock_ = true
[node name="Exit" type="Area2D" parent="."]
position = Vector2(10, 0)
collision_mask = 2
script = ExtResource("script")
leads_to = "uid://cave"
layer_name = "upper"
[node name="CollisionShape2D" type="CollisionShape2D" parent="Exit"]
shape = SubResource("box")
"#;
    let resources = r#"[ext_resource type="Script" path="res://absent.gd" id="script"]
[sub_resource type="RectangleShape2D" id="box"]
size = Vector2(4, 2)
[node name="Root""#;
    let folder = project();
    folder.write("deep/cave.tscn", "[gd_scene format=3 uid=\"uid://cave\"]\n");
    let text = scene(&[nodes, &instance("Coin", "thing", "metadata/worth = 5")]);
    let map = open(&folder, &text.replace("[node name=\"Root\"", resources));
    assert!(map.problems().iter().all(|problem| problem.file().is_none()), "{:?}", map.problems());
    assert_eq!(map.own_property("season").unwrap().text, "spring");
    let [spawn, exit, coin] = Vec::from_iter(map.objects())[..] else { panic!("there are not three objects") };
    let properties = |object: &tilescroll::map::Object| {
        Vec::from_iter(object.properties.iter().map(|it| format!("{}={}", it.name, it.text))).join(" ")
    };
    assert_eq!((spawn.shape, spawn.position.to_tuple()), (Shape::Point, (5.0, 6.0)));
    assert_eq!(properties(spawn), "groups=[start]");
    assert_eq!([7.5, 8.5, 11.5, 12.5].map(|x| exit.contains(ExactPoint::new(x, 0.0))), [false, true, true, false]);
    assert_eq!(properties(exit), "leads_to=res://deep/cave.tscn layer_name=upper script=res://absent.gd");
    assert_eq!((coin.class.as_str(), properties(coin).as_str()), ("thing", "worth=5"));
}

#[test]
fn a_uid_finds_a_file_that_has_moved() {
    let folder = project();
    folder.image("art/new.png", "WWWWWWWW WWWWWWWW").write("art/new.png.import", "[remap]\nuid=\"uid://new\"\n");
    folder
        .write("tiles.tres", TILE_SET.replace("path=\"res://sheet.png\"", "uid=\"uid://new\" path=\"res://old.png\""));
    folder.write("levels/a.tscn", scene(&[&layer("A", ".", &[(0, 0, RED)], "")]));
    assert_eq!(folder.picture("levels/a.tscn --zoom 2"), "WW WW");
}

#[test]
fn what_is_not_drawn_is_named_where_it_would_show() {
    let nodes = [
        &layer("A", ".", &[(0, 0, RED)], "material = ExtResource(\"tiles\")"),
        &node("Lamp", "PointLight2D", ".", ""),
        &node("Smoke", "GPUParticles2D", ".", "visible = false"),
        &instance("Room", "room", ""),
    ];
    let folder = project();
    folder.write("room.tscn", "RSRC\0\0\0\0").write("a.tscn", scene(&nodes.map(String::as_str)));
    let not_drawn = folder.info("a.tscn")["not_drawn"].to_string();
    let is_named = ["lights, in Lamp", "materials, in A", "binary", "particles"].map(|it| not_drawn.contains(it));
    assert_eq!(is_named, [true, true, true, false], "{not_drawn}");
}

#[test]
fn render_draws_a_scene_that_only_lacks_a_sprite_and_then_fails() {
    let folder = project();
    let text = scene(&[&layer("A", ".", &[(0, 0, RED)], ""), &sprite("S", ".", (0, 0), "")]);
    folder.write("a.tscn", text.replace("sheet.png", "absent.png"));
    folder.refuses("render a.tscn --zoom 2 -o drawn.png", &["absent.png"]);
    assert_eq!(image::open(folder.path("drawn.png")).unwrap().into_rgba8().into_raw(), [255, 0, 0, 255].repeat(4));

    folder.write("tiles.tres", TILE_SET.replace("sheet.png", "gone.png"));
    folder.refuses("render a.tscn --zoom 2 -o refused.png", &["gone.png"]);
    assert!(!folder.path("refused.png").exists());
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    let folder = project();
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let text = scene(&[&layer("A", ".", &[(0, 0, RED), (1, 0, THING)], ""), &node("Spawn", "Marker2D", ".", "")]);
    let line_of_marker = |map: Map| map.object("Spawn").unwrap().line;
    assert_eq!(line_of_marker(open(&folder, &text)), Some(11));
    let before = folder.picture("a.tscn --zoom 2");
    folder.write("tiles.tres", as_on_windows(TILE_SET));
    assert_eq!(line_of_marker(open(&folder, &as_on_windows(&text))), Some(11));
    assert_eq!(folder.picture("a.tscn --zoom 2"), before);
}

#[test]
fn a_program_reads_tiles_with_their_data_and_shapes() {
    let cells = [(-1, 0, RED), (3, 1, CORNERS), (4, 1, with_alternative(CORNERS, FLIP_H))];
    let map = open(&project(), &scene(&[&layer("A", ".", &cells, "")]));
    let red = map.tile_info(0, TilePos::new(-1, 0)).unwrap();
    assert_eq!(map.tile(0, TilePos::new(-1, 0)), Some(red.number));
    assert_eq!(red.tileset.unwrap().label_of(red.id), "1,0");
    assert_eq!(red.property("heat").unwrap().as_int(), Some(3));
    let is_solid = |x: f64| {
        let pixel = ExactPoint::new(x, 3.0);
        map.collision_shapes(0, map.tile_at_pixel(pixel)).iter().any(|shape| shape.contains(pixel))
    };
    assert_eq!([6.5, 7.5, 8.5, 9.5].map(is_solid), [true, false, false, true]);
}

#[test]
fn a_tile_that_a_program_sets_is_drawn() {
    let [red, green] = [Color::Rgb(255, 0, 0), Color::Rgb(0, 255, 0)];
    let mut view = view_of(&[&layer("A", ".", &[(0, 0, RED), (0, 1, GREEN)], "")]);
    assert_eq!(first_column(&mut view, 2), [red, green]);
    let number = view.map().tile(0, TilePos::new(0, 0));
    for y in [1, 2] {
        view.map_mut().set_tile(0, TilePos::new(0, y), number).unwrap();
    }
    assert_eq!(first_column(&mut view, 3), [red; 3]);
}

#[test]
fn a_programs_sprite_lies_on_its_layer_and_walks_among_sorted_things() {
    let [red, yellow, magenta] = [Color::Rgb(255, 0, 0), Color::Rgb(255, 255, 0), Color::Rgb(255, 0, 255)];
    let sorted = "y_sort_enabled = true";
    let nodes = [
        &sprite("Backdrop", ".", (4, 2), "centered = false"),
        &layer("Ground", ".", &[(0, 0, GREEN), (0, 1, GREEN), (0, 2, GREEN), (0, 3, GREEN)], ""),
        &node("Standing", "Node2D", ".", sorted),
        &layer("Things", "Standing", &[(0, 1, RED), (0, 3, RED)], sorted),
        &sprite("Behind", "Standing", (0, 2), "position = Vector2(1, 1)"),
    ];
    // The program's sprite covers the first three rows, and reaches into the fourth.
    let with_sprite = |layer: &str, sorting: Sorting| {
        let mut view = view_of(&nodes.map(String::as_str));
        let mut sprite = Sprite::new(Picture::from_rgba(2, &[255, 0, 255, 255].repeat(2 * 7)).unwrap());
        (sprite.layer, sprite.sorting) = (Some(view.map().layer_index(layer).unwrap()), sorting);
        view.add_sprite(sprite);
        first_column(&mut view, 4)
    };
    assert_eq!(with_sprite("Ground", Sorting::AsAdded)[..3], [yellow, red, magenta]);
    assert_eq!(with_sprite("Standing/Things", Sorting::ByYWithTiles), [magenta, magenta, magenta, red]);
}

#[test]
fn the_bundled_level_loads_from_memory() {
    let files: &[(&str, &[u8])] = &[
        ("project.godot", include_bytes!("../../maps/orchard/project.godot")),
        ("orchard.tscn", include_bytes!("../../maps/orchard/orchard.tscn")),
        ("fox.tscn", include_bytes!("../../maps/orchard/fox.tscn")),
        ("tiles.tres", include_bytes!("../../maps/orchard/tiles.tres")),
        ("tiles.png", include_bytes!("../../maps/orchard/tiles.png")),
    ];
    let map = Map::from_memory("orchard.tscn", files).unwrap();
    assert!(map.problems().is_empty(), "{:?}", map.problems());
    assert_eq!(map.layer_names(), ["Ground", "Standing/Things", "Standing/(objects)", "(objects)"]);
    assert_eq!(map.tile_info(1, TilePos::new(-7, -3)).unwrap().property("kind").unwrap().text, "hut");
    assert_eq!(map.object("Vixen").unwrap().class, "fox");
}

#[test]
fn only_what_was_placed_has_a_label_and_an_instances_parts_are_still_found() {
    let at = |x: u32, y: u32| format!("position = Vector2({x}, {y})");
    let (folder, corners) = (project(), [(0, 0, RED), (9, 9, RED)]);
    let parts = [node("HurtBox", "Area2D", ".", &at(0, 4)), node("Muzzle", "Marker2D", "HurtBox", &at(0, 4))];
    folder.write("thing.tscn", scene(&[&parts.concat()]));
    let in_room = [layer("Floor", ".", &corners, ""), instance("Guard", "thing", &at(15, 3))];
    folder.write("room.tscn", scene(&[&in_room.concat()]));
    let own = [
        instance("Hall", "room", ""),
        instance("Slime", "thing", &at(7, 3)),
        node("Goal", "Marker2D", "Slime", &at(0, 12)),
    ];
    folder.write("a.tscn", scene(&[&own.concat()]));
    let shown = folder.ok("render a.tscn --objects");
    let labels = ["Guard", "Slime", "Goal", "HurtBox", "Muzzle"].map(|name| shown.contains(name));
    assert_eq!(labels, [true, true, true, false, false], "{shown}");
    assert_eq!(folder.ok("find HurtBox a.tscn").lines().count(), 2);
}
