//! A whole Godot project: which scenes are listed, uids, reloading and doors.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tilescroll::load::{Disk, Entry, Loader, Memo, Reader};

use crate::revisions::{shell, told};
use crate::support::Folder;
use crate::support::emulator::Kind;
use crate::support::pty::Screen;

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n";

/// The tile set has two tiles of 8 pixels. `more` holds settings of the tile set itself.
fn tile_set(more: &str) -> String {
    format!(
        r#"[gd_resource type="TileSet" format=3 uid="uid://tiles"]
[ext_resource type="Texture2D" path="res://sheet.png" id="1"]
[sub_resource type="TileSetAtlasSource" id="a"]
texture = ExtResource("1")
texture_region_size = Vector2i(8, 8)
0:0/0 = 0
1:0/0 = 0
[resource]
tile_size = Vector2i(8, 8)
sources/0 = SubResource("a")
{more}
"#
    )
}

/// The setting for a square of cells that all have one tile.
fn cells(side: u8, tile: u8) -> String {
    let places = (0..side).flat_map(|y| (0..side).map(move |x| (x, y)));
    let records = String::from_iter(places.map(|(x, y)| format!(", {x}, 0, {y}, 0, 0, 0, {tile}, 0, 0, 0, 0, 0")));
    format!("tile_map_data = PackedByteArray(0, 0{records})\n")
}

fn ground(side: u8, tile: u8) -> String {
    let header = r#"[node name="Ground" type="TileMapLayer" parent="."]"#;
    format!("{header}\ntile_set = ExtResource(\"tiles\")\n{}", cells(side, tile))
}

/// A scene whose root has `nodes` under it. The id of each scene that it uses is that scene's path.
fn scene(uid: &str, uses: &[&str], nodes: &str) -> String {
    let resource = |path| format!("[ext_resource type=\"PackedScene\" path=\"res://{path}\" id=\"{path}\"]\n");
    format!(
        r#"[gd_scene format=3 uid="uid://{uid}"]
[ext_resource type="TileSet" uid="uid://tiles" path="res://tiles.tres" id="tiles"]
[ext_resource type="Script" path="res://door.gd" id="script"]
{}[node name="Root" type="Node2D"]
{nodes}"#,
        String::from_iter(uses.iter().map(resource))
    )
}

fn with_instance(path: &str, more: &str) -> String {
    scene("other", &[path], &format!("[node name=\"Part\" parent=\".\" instance=ExtResource(\"{path}\")]\n{more}"))
}

fn marker(name: &str, parent: &str, x: u32) -> String {
    format!("[node name=\"{name}\" type=\"Marker2D\" parent=\"{parent}\"]\nposition = Vector2({x}, 4)\n")
}

fn door(name: &str, settings: &str) -> String {
    format!("{}script = ExtResource(\"script\")\n{settings}\n", marker(name, ".", 4))
}

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("project.godot", "config_version=5\n").write("tiles.tres", tile_set(""));
    folder.image("sheet.png", &"RRRRRRRRGGGGGGGG ".repeat(8));
    folder.write("levels/cave.tscn", scene("cave", &[], &ground(4, 0)));
    folder.write("menu.tscn", scene("menu", &[], "")).write("bat.tscn", scene("bat", &[], ""));
    folder
}

fn listed(folder: &Folder, path: &str) -> Vec<String> {
    let out = folder.run(&["info", path]).out;
    let names = out.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| line.split(':').next());
    names.map(|name| name.trim_start_matches("./").to_owned()).collect()
}

fn open(folder: &Folder, path: &str) -> Screen {
    Screen::viewer(Kind::Basic, (100, 24), &[folder.path(path).to_str().unwrap(), "--colors", "true"])
}

#[test]
fn a_project_lists_the_scenes_that_have_cells_and_no_others() {
    let (folder, cave) = (project(), "levels/cave.tscn");
    let heir = "[gd_scene format=3]\n[ext_resource type=\"PackedScene\" path=\"outer.tscn\" id=\"1\"]\n";
    folder.write("outer.tscn", with_instance(cave, ""));
    folder.write("heir.tscn", format!("{heir}[node name=\"Heir\" instance=ExtResource(\"1\")]\n"));
    folder.write("blank.tscn", scene("blank", &[], &ground(0, 0)));
    let over_ground = |side| format!("[node name=\"Ground\" parent=\"Part\"]\n{}", cells(side, 0));
    folder.write("painted.tscn", with_instance("blank.tscn", &over_ground(1)));
    folder.write("erased.tscn", with_instance(cave, &over_ground(0)));
    folder.write("names_one.tscn", scene("names", &[cave], &door("Go", &format!("level = ExtResource(\"{cave}\")"))));
    folder.write("swarm.tscn", with_instance("bat.tscn", ""));
    for copy in [".godot/a.tscn", "old/deep/a.tscn"] {
        folder.write(copy, scene("copy", &[], &ground(1, 0))).write("old/.gdignore", "");
    }
    assert_eq!(listed(&folder, "."), ["heir.tscn", cave, "outer.tscn", "painted.tscn"]);
    assert_eq!(folder.run(&["check", "."]).err, "");
    assert_eq!(listed(&folder, "old"), ["old/deep/a.tscn"], "a folder that is named is taken");
}

#[test]
fn a_scene_that_may_hide_cells_is_reported() {
    let folder = project();
    folder.write("bad/cut.tscn", "[gd_scene format=3]\n[node name=\"Ro").write("bad/empty.tscn", "");
    folder.write("bad/lfs.tscn", LFS_POINTER).write("bad/loop.tscn", with_instance("bad/loop.tscn", ""));
    folder.write("levels/user.tscn", with_instance("bad/lfs.tscn", ""));
    folder.write("levels/lacking.tscn", with_instance("gone.tscn", ""));
    let of_bad = folder.run(&["check", "bad"]).out;
    assert!(of_bad.ends_with("4 maps, 0 doors, 4 problems\n") && of_bad.contains("git lfs pull"), "{of_bad}");
    let of_levels = folder.run(&["check", "levels"]);
    assert!(of_levels.out.contains("user.tscn:4: broken file: bad/lfs.tscn"), "{}", of_levels.out);
    assert!(of_levels.err.contains("passed over 1 file"), "{}", of_levels.err);
}

#[test]
fn each_revision_has_its_own_scenes_and_uids() {
    let folder = project();
    folder.write("hall.tscn", scene("hall", &[], &(ground(1, 0) + &door("Go", "next = \"uid://menu\""))));
    folder.write("outer.tscn", with_instance("levels/cave.tscn", ""));
    shell(&folder, "git init -q; commit; mv menu.tscn title.tscn; rm outer.tscn; commit");
    for range in ["HEAD~", "HEAD~..HEAD"] {
        let lines = told(&folder, &format!("tilescroll diff --rev {range} .")).join("\n");
        assert!(lines.contains("res://menu.tscn") && lines.contains("res://title.tscn"), "{lines}");
        assert!(lines.contains("outer.tscn") && !lines.contains("cave.tscn:"), "{lines}");
    }
}

struct Counting {
    disk: Disk,
    memo: Option<Memo>,
    read: RefCell<Vec<PathBuf>>,
}

impl Reader for Counting {
    fn entry(&self, path: &Path) -> Option<Entry> {
        self.disk.entry(path)
    }

    fn read(&self, path: &Path) -> tilescroll::Result<Vec<u8>> {
        self.read.borrow_mut().push(path.to_owned());
        self.disk.read(path)
    }

    fn list(&self, folder: &Path) -> std::io::Result<Vec<String>> {
        self.disk.list(folder)
    }

    fn memo(&self) -> Option<&Memo> {
        self.memo.as_ref()
    }
}

#[test]
fn loads_that_share_a_memo_search_the_project_once() {
    let (folder, loader) = (project(), Loader::default());
    folder.write("hall.tscn", scene("hall", &[], &(ground(1, 0) + &door("Go", "next = \"uid://none\""))));
    for (memo, searches) in [(Some(Memo::default()), 1), (None, 3)] {
        let reader = Counting { disk: Disk { base: folder.path("") }, memo, read: RefCell::default() };
        (0..3).for_each(|_| drop(loader.open(&reader, "hall.tscn".as_ref()).unwrap()));
        assert_eq!(reader.read.borrow().iter().filter(|path| path.ends_with("bat.tscn")).count(), searches);
    }
}

#[test]
fn a_save_of_any_of_a_scenes_files_shows() {
    let folder = project();
    folder.write("hall.tscn", with_instance("levels/cave.tscn", ""));
    let hall = folder.path("hall.tscn");
    let look = [hall.to_str().unwrap(), "--colors", "true"];
    let mut screen = Screen::viewer(Kind::Basic, (80, 24), &[&look[..], &["--at", "0,0"]].concat());
    let mut shows_anew = |save: &dyn Fn(&Folder) -> &Folder| {
        let before = folder.picture("hall.tscn");
        assert_ne!(save(&folder).picture("hall.tscn"), before);
        screen.matches_at(&look, (0, 0), (80, 23));
    };
    shows_anew(&|folder| folder.write("levels/cave.tscn", scene("cave", &[], &ground(12, 0))));
    shows_anew(&|folder| folder.write("levels/cave.tscn", scene("cave", &[], &ground(12, 1))));
    shows_anew(&|folder| folder.image("sheet.png", &"BBBBBBBBYYYYYYYY ".repeat(8)));
    shows_anew(&|folder| {
        folder.write("tiles.tres", tile_set("").replace("1:0/0 = 0", "1:0/0 = 0\n1:0/0/modulate = Color(1, 0, 0, 1)"))
    });
    shows_anew(&|folder| folder.write("hall.tscn", with_instance("levels/cave.tscn", &ground(12, 0))));
}

#[test]
fn the_viewer_follows_a_uid_to_wherever_its_file_goes() {
    let folder = project();
    let doors = door("Up", "next_scene = \"uid://attic\"") + &door("Down", "next_scene = \"uid://cave\"");
    folder.write("hall.tscn", scene("hall", &[], &(ground(2, 0) + &doors)));
    let mut screen = open(&folder, "");
    screen.send("hall\re").shows("1 broken").shows("no file has the uid uid://attic");
    folder.write("levels/attic.tscn", scene("attic", &[], ""));
    screen.shows("to res://levels/attic.tscn").hides("broken");
    std::fs::rename(folder.path("levels/attic.tscn"), folder.path("loft.tscn")).unwrap();
    screen.shows("to res://loft.tscn").send("\r").shows("res://loft.tscn is no map");
}

#[test]
fn a_large_project_fills_the_list_and_a_name_that_is_typed_ahead_opens() {
    let (folder, nodes) = (project(), ground(12, 0));
    for index in 0..600 {
        folder.write(&format!("levels/{index:03}.tscn"), scene(&index.to_string(), &[], &nodes));
    }
    open(&folder, "").send("599\r").shows("599.tscn  tile ").send("f").shows("601 maps ─");
}

/// Checks a project whose hall has these doors, and returns the report.
fn checked(folder: &Folder, doors: &[&str]) -> Value {
    let doors = String::from_iter(doors.iter().enumerate().map(|(index, it)| door(&format!("Door{index}"), it)));
    folder.write("hall.tscn", scene("hall", &["levels/cave.tscn", "bat.tscn"], &(ground(2, 0) + &doors)));
    serde_json::from_str(&folder.run(&["check", "--json", "."]).out).unwrap()
}

fn messages(report: &Value) -> Vec<&str> {
    report["problems"].as_array().unwrap().iter().map(|problem| problem["message"].as_str().unwrap()).collect()
}

#[test]
fn a_door_names_its_scene_by_path_uid_or_resource_and_its_node_by_name_or_path() {
    let folder = project();
    let markers = [marker("Start", ".", 12), marker("Well", ".", 8), marker("Start", "Well", 20)].concat();
    folder.write("levels/cave.tscn", scene("cave", &[], &(ground(4, 0) + &markers)));
    let report = checked(
        &folder,
        &[
            "level = \"res://levels/cave.tscn\"\nentry = \"Start\"",
            "level = \"uid://cave\"\nentry = NodePath(\"Well/Start\")",
            "level = ExtResource(\"levels/cave.tscn\")\nentry = \"Wel\"",
            "level = \"uid://gone\"",
            "level = \"res://cave.tscn\"",
        ],
    );
    assert_eq!([0, 1].map(|door| &report["doors"][door]["to"]["x"]), [1, 3]);
    let expected = [
        "Door2 at 0,0: levels/cave.tscn has no place called Wel: did you mean Well?",
        "Door3 at 0,0: no file has the uid uid://gone",
        "Door4 at 0,0: res://cave.tscn is not among the maps: did you mean levels/cave.tscn?",
    ];
    assert_eq!(messages(&report), expected);
}

#[test]
fn a_lone_dead_door_is_found_and_scenes_that_are_no_levels_raise_no_alarm() {
    let folder = project();
    for dead in ["next_scene = \"uid://gone\"", "scene_path = \"res://gone.tscn\""] {
        assert_eq!(messages(&checked(&folder, &[dead])).len(), 1, "{dead}");
    }
    for other in ["enemy_scene = ExtResource(\"bat.tscn\")", "scene = \"uid://bat\"", "level_music = \"uid://gone\""] {
        assert_eq!(checked(&folder, &[other]), json!({"doors": [], "problems": []}), "{other}");
    }
    let to_menu = "next_scene = \"uid://menu\"";
    let report = checked(&folder, &["next_scene = \"uid://cave\"", to_menu, to_menu]);
    assert_eq!((report["doors"].as_array().unwrap().len(), messages(&report).len()), (3, 0));
}

#[test]
fn a_position_is_in_the_scenes_own_coordinates() {
    let folder = project();
    let moved = ground(20, 0) + "position = Vector2(-16, -8)\n";
    folder.write("levels/cave.tscn", scene("cave", &[], &moved));
    let landing = |setting: &str| {
        let report = checked(&folder, &[&format!("level = \"uid://cave\"\n{setting}")]);
        ["x", "y"].map(|axis| report["doors"][0]["to"][axis].clone())
    };
    assert_eq!(landing("target_position = Vector2(12, 4)"), [3, 1]);
    assert_eq!(landing("target_cell = Vector2i(12, 4)"), [12, 4]);
    // The centre of a diamond is at (x - y + 1, x + y + 1) half tiles.
    folder.write("tiles.tres", tile_set("tile_shape = 1\ntile_layout = 5"));
    assert_eq!(landing("target_position = Vector2(0, 24)"), [5, 2]);
}

#[test]
fn a_door_lands_on_a_node_that_is_no_object() {
    let folder = project();
    let bare = |name, class, parent, x| marker(name, parent, x).replace("Marker2D", class);
    folder.write("bat.tscn", scene("bat", &[], &bare("Perch", "Node2D", ".", 28)));
    let nodes = [
        ground(4, 0),
        bare("Spawns", "Node2D", ".", 8),
        bare("West", "Node2D", "Spawns", 8),
        bare("Lookout", "Camera2D", ".", 4),
        bare("Well", "Node2D", "Spawns", 16),
        marker("Well", "Spawns/West", 0),
    ];
    folder.write("levels/cave.tscn", with_instance("bat.tscn", &nodes.concat()));
    let entries = ["Spawns", "West", "Spawns/West", "Lookout", "Perch", "Well", "Wes"];
    let doors = entries.map(|entry| format!("level = \"res://levels/cave.tscn\"\nentry = \"{entry}\""));
    let report = checked(&folder, &doors.each_ref().map(String::as_str));
    assert_eq!([0, 1, 2, 3, 4, 5].map(|door| &report["doors"][door]["to"]["x"]), [1, 2, 2, 0, 3, 2]);
    assert_eq!(messages(&report), ["Door6 at 0,0: levels/cave.tscn has no place called Wes: did you mean West?"]);
}

#[test]
fn a_tile_that_the_tile_set_lacks_is_told_by_its_source_and_atlas_coordinates() {
    let folder = project();
    // Each layer gives its own unknown tile the same number.
    folder.write("odd.tscn", scene("odd", &[], &(ground(4, 7) + &ground(4, 9).replace("Ground", "Top"))));
    let fault = "2 tiles that no tileset has: source 0 at 7,0, source 0 at 9,0";
    for (command, expected) in [("check", fault), ("info", fault), ("info --json", "source 0 at 9,0")] {
        let out = folder.run(&Vec::from_iter(command.split(' ').chain(["."]))).out;
        assert!(out.contains(expected), "{out}");
    }
    assert!(folder.ok("info odd.tscn").contains("tiles that no tileset has:\n  source 0 at 7,0\n  source 0 at 9,0\n"));
    open(&folder, "odd.tscn").shows("q quit").send("i").shows("source 0 at 9,0");
}

#[test]
fn a_file_that_many_maps_need_is_told_once() {
    let folder = project();
    folder.write("sheet.png", LFS_POINTER).write("torn.tscn", "[gd_scene format=3]\n[node name=\"Ro");
    folder.write("a.tscn", with_instance("gone.tscn", &ground(1, 0)));
    folder.write("levels/b.tscn", with_instance("gone.tscn", &ground(1, 0)));
    folder.write("levels/c.tscn", with_instance("torn.tscn", &ground(1, 0)));
    let report: Value = serde_json::from_str(&folder.run(&["check", "--json", "."]).out).unwrap();
    let problems = report["problems"].as_array().unwrap();
    assert_eq!(problems.len(), 3, "{report}");
    for (file, ending) in [("a.tscn", "4 maps)"), ("a.tscn", "gone.tscn (needed by 2 maps)"), ("torn.tscn", "1 map)")] {
        let ends_with = |text: &Value, ending| text.as_str().unwrap().ends_with(ending);
        let is_told =
            |it: &Value| it["kind"] == "file" && ends_with(&it["file"], file) && ends_with(&it["message"], ending);
        assert!(problems.iter().any(is_told), "{ending}: {report}");
    }
}
