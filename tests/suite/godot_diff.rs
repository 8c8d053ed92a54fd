//! These tests run `diff`, `find`, `tiles` and `dump` on Godot scenes. Tiles are 2x2.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use proptest::prelude::*;

use crate::revisions::{shell, told};
use crate::support::{Folder, check};

const SAME: [&str; 0] = [];
/// A cell is its x and y, and its column in the atlas.
type Cell = (i16, i16, u16);
const ROW: [Cell; 3] = [(-1, -2, 1), (0, -2, 2), (1, -2, 1)];

const TILES: &str = r#"[gd_resource type="TileSet" format=3]
[ext_resource type="Texture2D" path="res://grass.png" id="1"]
[sub_resource type="TileSetAtlasSource" id="a"]
texture = ExtResource("1")
texture_region_size = Vector2i(2, 2)
1:0/0 = 0
2:0/0 = 0
3:0/0 = 0
[resource]
tile_size = Vector2i(2, 2)
sources/0 = SubResource("a")
"#;
const COIN: &str = r#"[gd_scene format=3]
[ext_resource type="Texture2D" path="res://coin.png" id="1"]
[sub_resource type="CircleShape2D" id="c"]
radius = 1.0
[node name="Coin" type="Area2D"]
[node name="Sprite" type="Sprite2D" parent="."]
texture = ExtResource("1")
[node name="Reach" type="CollisionShape2D" parent="."]
shape = SubResource("c")
[node name="Top" type="Marker2D" parent="."]
"#;

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("project.godot", "").write("tiles.tres", TILES).write("coin.tscn", COIN);
    folder.image("grass.png", "RRGRRGGG RRGGRRRG").image("coin.png", "GR RR");
    folder
}

fn scene(nodes: &str) -> String {
    let external = |kind, path, id| format!("[ext_resource type=\"{kind}\" path=\"res://{path}\" id=\"{id}\"]\n");
    let externals = [
        external("TileSet", "tiles.tres", "tiles"),
        external("PackedScene", "coin.tscn", "coin"),
        external("PackedScene", "room.tscn", "room"),
        external("Texture2D", "coin.png", "art"),
    ];
    format!("[gd_scene format=4]\n{}[node name=\"Level\" type=\"Node2D\"]\n{nodes}", externals.concat())
}

fn node(name: &str, class: &str, parent: &str, settings: &str) -> String {
    format!("[node name=\"{name}\" type=\"{class}\" parent=\"{parent}\"]\n{settings}\n")
}

fn instance(name: &str, scene: &str, x: usize) -> String {
    format!("[node name=\"{name}\" parent=\".\" instance=ExtResource(\"{scene}\")]\nposition = Vector2({x}, 1)\n")
}

fn coins() -> String {
    (0..100).map(|index| instance(&format!("Coin{index}"), "coin", 4 * index + 1)).collect()
}

fn records(cells: &[Cell]) -> Vec<u8> {
    cells.iter().flat_map(|&(x, y, column)| [x as u16, y as u16, 0, column, 0, 0]).flat_map(u16::to_le_bytes).collect()
}

fn base64(cells: &[Cell]) -> String {
    format!("\"{}\"", STANDARD.encode([vec![0, 0], records(cells)].concat()))
}

fn layer(name: &str, parent: &str, cells: &[Cell], settings: &str) -> String {
    let data = format!("tile_map_data = PackedByteArray({})\ntile_set = ExtResource(\"tiles\")", base64(cells));
    node(name, "TileMapLayer", parent, &format!("{data}\n{settings}"))
}

fn tile_data(cells: &[Cell]) -> String {
    let words = Vec::from_iter(records(cells).as_chunks().0.iter().map(|&word| i32::from_le_bytes(word).to_string()));
    format!("layer_0/tile_data = PackedInt32Array({})\n", words.join(", "))
}

fn tile_map(cells: &[Cell]) -> String {
    node("TileMap", "TileMap", ".", &format!("tile_set = ExtResource(\"tiles\")\nformat = 2\n{}", tile_data(cells)))
}

#[track_caller]
fn diff(old: &str, new: &str) -> Vec<String> {
    let folder = project();
    folder.write("old.tscn", scene(old)).write("new.tscn", scene(new));
    told(&folder, "tilescroll diff old.tscn new.tscn")
}

/// Commits a project whose two levels have these nodes.
fn game(nodes: &str) -> Folder {
    let folder = project();
    folder.write("room.tscn", scene(&layer("Floor", ".", &ROW, "")));
    folder.write("a.tscn", scene(nodes)).write("b.tscn", scene(nodes));
    shell(&folder, "git init -q -b main; commit");
    folder
}

#[track_caller]
fn since_head(folder: &Folder, maps: &str) -> Vec<String> {
    told(folder, &format!("tilescroll diff --rev HEAD {maps}"))
}

#[test]
fn a_tile_is_told_by_its_cell_its_source_and_its_atlas_coordinates() {
    assert_eq!(
        diff(&layer("Ground", ".", &ROW, ""), &layer("Ground", ".", &[ROW[2], ROW[1], (-1, -2, 3)], "")),
        ["Ground: 1 tile changed at -1,-2: grass (source 0)/1,0 became grass (source 0)/3,0"]
    );
}

#[test]
fn a_tile_map_that_is_turned_into_layers_changes_no_tile() {
    let old = tile_map(&ROW);
    let in_place = node("TileMap", "Node2D", ".", "") + &layer("Layer0", "TileMap", &ROW, "use_parent_material = true");
    assert_eq!(diff(&old, &in_place), SAME);
    for name in ["Layer0", "Ground", "TileMap"] {
        let renamed = format!("{name}: the name changed from TileMap/Layer0 to {name}");
        assert_eq!(diff(&old, &layer(name, ".", &ROW, "")), [renamed]);
    }
    let lines = diff(&old, &layer("Ground", ".", &[ROW[0], ROW[1]], ""));
    assert_eq!(lines[0], "Ground: 1 tile changed at 1,-2: grass (source 0)/1,0 became empty");
}

#[test]
fn the_levels_own_tiles_are_kept_when_an_instanced_tile_map_becomes_a_layer() {
    let folder = project();
    let as_root = |class| scene("tile_set = ExtResource(\"tiles\")\n").replace("Node2D", class);
    folder.write("room.tscn", as_root("TileMap") + "layer_0/name = \"Floor\"\n");
    folder.write("old.tscn", scene(&(instance("Room", "room", 0) + &tile_data(&ROW))));
    folder.write("new.tscn", scene(&layer("Ground", ".", &ROW, "position = Vector2(0, 1)")));
    assert!(!told(&folder, "tilescroll diff old.tscn new.tscn").concat().contains("tiles changed"));
    folder.write("old.tscn", as_root("TileMap") + &tile_data(&ROW));
    folder.write("new.tscn", as_root("TileMapLayer") + &format!("tile_map_data = PackedByteArray({})\n", base64(&ROW)));
    assert!(!told(&folder, "tilescroll diff old.tscn new.tscn").concat().contains("tiles changed"));
}

#[test]
fn only_the_tiles_in_use_count_in_a_tile_set() {
    let folder = game(&layer("Ground", ".", &ROW, ""));
    let with = |lines: &str| {
        folder.write("tiles.tres", TILES.replace("1:0/0 = 0", &format!("0:0/0 = 0\n1:0/0 = 0\n{lines}")));
        since_head(&folder, "a.tscn")
    };
    assert_eq!(with("3:0/0/flip_h = true"), SAME);
    assert_eq!(with("2:0/0/flip_h = true"), ["tileset grass (source 0): the picture changed for 1 tile: 2,0"]);
    assert_eq!(with("2:0/0/terrain = 1"), ["tileset grass (source 0): other settings changed for 1 tile: 2,0"]);
    folder.write("tiles.tres", format!("{TILES}physics_layer_0/collision_mask = 4\n"));
    assert_eq!(
        since_head(&folder, "a.tscn b.tscn"),
        ["tileset grass (source 0): physics_layer_0/collision_mask was set to 4 (in 2 maps)"]
    );
}

#[test]
fn another_largest_layer_moves_and_resizes_nothing() {
    let level = |cells: &[Cell], x: u8| {
        let big = layer("Big", ".", cells, &format!("position = Vector2({x}, 3)\nscale = Vector2(2, 2)"));
        layer("Ground", ".", &ROW, "") + &big + &instance("Coin", "coin", 9)
    };
    let many = [(0, 0, 1), (1, 0, 1), (2, 0, 1), (3, 0, 1)];
    assert_eq!(diff(&level(&many[..1], 5), &level(&many, 5)), ["Big: 3 tiles changed from 1,0 to 3,0"]);
    assert_eq!(diff(&level(&many, 5), &level(&many, 8)), ["Big: the offset changed from 5,3 to 8,3"]);
}

#[test]
fn settings_that_are_not_drawn_are_told() {
    let light = |settings| node("Lamp", "PointLight2D", ".", settings);
    assert_eq!(diff(&light("energy = 1.5"), &light("energy = 2")), ["Lamp: energy changed from 1.5 to 2"]);
    assert_eq!(diff("", &light("")), ["Lamp: the node was added"]);
    assert_eq!(diff(&light("energy = 0.133333"), &light("energy = 0.13333334\nmetadata/_edit_lock_ = true")), SAME);
    let coin = instance("Coin", "coin", 1);
    assert_eq!(
        diff(&coin, &format!("{coin}collision_mask = 3\n")),
        ["(objects): Coin at 0,0: collision_mask was set to 3"]
    );
    assert_eq!(
        diff(&coin, &format!("{coin}[connection signal=\"hit\" from=\"Coin\" to=\".\" method=\"score\"]\n")),
        ["(objects): Coin at 0,0: connection of hit to score was set to the root"]
    );
    let [a, b] = ["A", "B"].map(|name| node(name, "Timer", ".", ""));
    assert_eq!(diff(&format!("{a}{b}"), &format!("{b}{a}")), ["the nodes in the level are in another order"]);
}

#[test]
fn what_follows_from_one_edit_is_one_line() {
    assert_eq!(
        diff(&instance("Coin", "coin", 1), &instance("Coin", "coin", 33)),
        ["(objects): Coin at 2,0: moved from 0,0"]
    );
    assert_eq!(diff("", &instance("Coin", "coin", 1)), ["(objects): Coin at 0,0: added"]);
    let group = |settings| node("Coins", "Node2D", ".", settings) + &coins().replace("\".\"", "\"Coins\"");
    assert_eq!(diff(&group(""), &group("position = Vector2(3, 4)")), ["Coins: position was set to 3,4"]);
}

#[test]
fn a_change_in_an_instanced_scene_is_told_once_beside_the_levels_own() {
    let folder = game(&(layer("Ground", ".", &ROW, "") + &coins()));
    folder.write("coin.tscn", COIN.replace("radius = 1.0", "radius = 3.0"));
    let wider = "scene coin.tscn: Reach: shape/radius changed from 1 to 3";
    assert_eq!(since_head(&folder, "a.tscn"), [wider]);
    folder.write("a.tscn", scene(&(layer("Ground", ".", &ROW, "") + &coins().replace("(5, 1)", "(7, 1)"))));
    assert_eq!(
        since_head(&folder, "a.tscn b.tscn"),
        [&format!("{wider} (in 2 maps)"), "a.tscn: (objects): Coin1 at 3,0: moved from 2,0"]
    );
    folder.write("coin.tscn", COIN).image("coin.png", "GG GG");
    assert_eq!(since_head(&folder, "b.tscn"), ["scene coin.tscn: Sprite: its picture changed"]);
}

#[test]
fn the_tiles_of_an_instanced_scene_are_told_once() {
    let folder = game(&(instance("East", "room", 0) + &instance("West", "room", 20)));
    folder.write("room.tscn", scene(&layer("Floor", ".", &ROW[..1], "")));
    let edit = "Floor: 2 tiles changed from 0,-2 to 1,-2";
    assert_eq!(since_head(&folder, "a.tscn b.tscn"), [format!("scene room.tscn: {edit} (in 2 maps)")]);
    assert_eq!(since_head(&folder, "a.tscn b.tscn room.tscn"), [format!("room.tscn: {edit}")]);
    told(&folder, "tilescroll diff --rev HEAD a.tscn -o out.png || [ $? = 1 ]");
    let has_mark = |pixel: &image::Rgba<u8>| pixel[0] > 200 && pixel[1] > 150;
    assert!(image::open(folder.path("out.png")).unwrap().into_rgba8().pixels().any(has_mark));
}

#[test]
fn find_tiles_dump_and_textconv_use_the_editors_names() {
    let folder = project();
    let animated = "2:0/animation_frame_0/duration = 1.0\n2:0/animation_frame_1/duration = 1.0\n0:0/0 = 0";
    folder.write("tiles.tres", TILES.replace("3:0/0 = 0", animated));
    folder.write("a.tscn", scene(&tile_map(&ROW))).write("b.tscn", scene(&layer("Ground", ".", &[ROW[2], ROW[0]], "")));
    assert_eq!(folder.ok("find tile:grass/2,0 a.tscn"), "a.tscn: TileMap/Layer0 0,-2: tile grass (source 0)/2,0\n");
    assert_eq!(
        folder.ok("tiles --unused a.tscn b.tscn"),
        "grass (source 0) (tiles.tres): 3 tiles in use, 1 unused\n  0,0\n"
    );
    assert!(folder.ok("tiles --json a.tscn b.tscn").contains(r#""tile":"1,0","count":4,"maps":2"#));
    assert_eq!(folder.ok("dump --layer TileMap a.tscn"), "1,2,1\n");
    let text = folder.ok("diff --textconv b.tscn");
    assert!(text.contains("\"]\nGround -1,-2: source 0 at 1,0\nGround 1,-2: source 0 at 1,0\ntile_set = "), "{text}");
}

/// Each of these may be set on any node of a generated scene.
const SETTINGS: [&str; 12] = [
    "position = Vector2(1, 2)",
    "rotation = 1.5708",
    "scale = Vector2(2, 1)",
    "visible = false",
    "modulate = Color(0.5, 1, 1, 1)",
    "self_modulate = Color(1, 0.5, 1, 0.5)",
    "z_index = 1",
    "z_as_relative = false",
    "y_sort_enabled = true",
    "show_behind_parent = true",
    "top_level = true",
    "flip_h = true",
];

/// A generated node is its kind, a choice of parent, the settings that it has, and a layer's cells.
type Plan = (u8, usize, Vec<bool>, Vec<Cell>);

fn plan() -> impl Strategy<Value = Plan> {
    let cells = prop::collection::btree_map((-2..2_i16, -2..2_i16), 1..4_u16, 1..6);
    let cells = cells.prop_map(|cells| Vec::from_iter(cells.into_iter().map(|((x, y), column)| (x, y, column))));
    (0..4_u8, 0..8_usize, prop::collection::vec(prop::bool::weighted(0.12), SETTINGS.len()), cells)
}

/// Writes a scene. Saving it again changes all that Godot may change without an edit.
fn written(plans: &[Plan], is_saved_again: bool) -> String {
    let (mut paths, mut nodes) = (vec![".".to_owned()], layer("Ground", ".", &ROW, ""));
    for (index, (kind, parent, chosen, cells)) in plans.iter().enumerate() {
        let (name, parent) = (format!("N{index}"), paths[parent % paths.len()].clone());
        let mut settings = Vec::from_iter(SETTINGS.into_iter().zip(chosen).filter(|it| *it.1).map(|it| it.0));
        let mut spelling = base64(cells);
        if is_saved_again {
            settings.reverse();
            let bytes = records(&Vec::from_iter(cells.iter().copied().rev()));
            spelling = bytes.iter().fold("0, 0".to_owned(), |all, byte| format!("{all}, {byte}"));
        }
        let settings = settings.join("\n");
        nodes += &match kind {
            0 => node(&name, "Node2D", &parent, &settings),
            1 => node(&name, "Sprite2D", &parent, &format!("texture = ExtResource(\"art\")\n{settings}")),
            2 => layer(&name, &parent, cells, &settings).replace(&base64(cells), &spelling),
            _ => format!("[node name=\"{name}\" parent=\"{parent}\" instance=ExtResource(\"coin\")]\n{settings}\n"),
        };
        paths.push(format!("{parent}/{name}").trim_start_matches("./").to_owned());
    }
    if !is_saved_again {
        return scene(&nodes);
    }
    let text = scene(&nodes).replace("format=4", "load_steps=5 format=4").replace(" parent=", " unique_id=7 parent=");
    ["tiles", "coin", "art"].iter().fold(text, |text, id| text.replace(&format!("\"{id}\""), &format!("\"9_{id}\"")))
}

#[test]
fn an_edit_that_shows_is_told_and_saving_again_is_not() {
    let folder = project();
    let shown = std::cell::Cell::new(0);
    let edits = (prop::collection::vec(plan(), 1..6), 0..60_usize, plan(), 0..SETTINGS.len() + 4);
    check(80, edits, |(old, index, other, choice)| {
        let mut new = old.clone();
        let edited = &mut new[index % old.len()];
        match choice.checked_sub(SETTINGS.len()) {
            None => edited.2[choice] ^= true,
            Some(0) => edited.0 = other.0,
            Some(1) => edited.1 = other.1,
            Some(2) => edited.3 = other.3,
            _ => new.swap(0, index % old.len()),
        }
        folder.write("old.tscn", written(&old, false)).write("again.tscn", written(&old, true));
        folder.write("new.tscn", written(&new, true));
        assert_eq!(told(&folder, "tilescroll diff old.tscn again.tscn"), SAME);
        if folder.pixels("old.tscn") != folder.pixels("new.tscn") {
            shown.set(shown.get() + 1);
            assert_ne!(told(&folder, "tilescroll diff old.tscn new.tscn"), SAME);
        }
    });
    assert!(shown.get() > 5, "only {} edits showed", shown.get());
}
