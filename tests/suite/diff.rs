//! These tests run `diff` on two files and with git. Tiles are 2x2 pixels.

mod causes;
mod identity;
mod settings;

use std::io::Write;
use std::path::Path;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::write::ZlibEncoder;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::ldtk::{int_grid, project, with_layers};
use crate::support::{Folder, Output, PROGRAM, check, csv_layer, tmx};

const SIZE: &str = r#"width="3" height="2" tilewidth="2" tileheight="2""#;
const LAND: &str = r#"<tileset name="land" tilewidth="2" tileheight="2"><image source="land.png"/></tileset>"#;
const SEA: &str = r#"<tileset name="sea" tilewidth="2" tileheight="2"><image source="sea.png"/></tileset>"#;
const TILESETS: &str = r#"<tileset firstgid="1" source="land.tsx"/><tileset firstgid="3" source="sea.tsx"/>"#;
const FLIPPED: u32 = 1 << 31;
const SAME: [&str; 0] = [];

/// The maps go beside their tilesets, in `maps`.
fn game() -> Folder {
    let folder = Folder::new();
    folder.image("maps/land.png", "RRGG RRGG").image("maps/sea.png", "BBWW BBWW");
    folder.write("maps/land.tsx", LAND).write("maps/sea.tsx", SEA);
    folder
}

fn ground(gids: &str) -> String {
    csv_layer(r#"id="1" name="Ground""#, gids)
}

fn map(layers: &str) -> String {
    tmx(SIZE, &format!("{TILESETS}{layers}"))
}

fn with_objects(objects: &str) -> String {
    map(&format!(r#"<objectgroup name="Events">{objects}</objectgroup>"#))
}

#[track_caller]
fn lines(Output { status, out, err }: Output) -> Vec<String> {
    assert_eq!((status, err.as_str()), (i32::from(!out.is_empty()), ""), "{out}");
    out.lines().map(str::to_owned).collect()
}

/// The files have no extension, so their content tells their format.
fn compare(old: &str, new: &str, flags: &[&str]) -> Output {
    let folder = game();
    folder.image("maps/sheet.png", "RR RR").write("maps/old", old).write("maps/new", new);
    folder.run(&[&["diff", "maps/old", "maps/new"], flags].concat())
}

#[track_caller]
fn changes(old: &str, new: &str) -> Vec<String> {
    lines(compare(old, new, &[]))
}

fn as_json(old: &str, new: &str) -> Value {
    serde_json::from_str(&compare(old, new, &["--json"]).out).unwrap()
}

#[test]
fn another_encoding_or_other_numbers_for_the_same_tiles_are_no_change() {
    let old = map(&ground("1,2,3,4,0,1"));
    let mut packed = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    packed.write_all([1, 2, 3, 4, 0, 1].map(u32::to_le_bytes).as_flattened()).unwrap();
    let packed = BASE64_STANDARD.encode(packed.finish().unwrap());
    let zlib =
        map(&format!(r#"<layer name="Ground"><data encoding="base64" compression="zlib">{packed}</data></layer>"#));
    let json = json!({
        "width": 3, "height": 2, "tilewidth": 2, "tileheight": 2,
        "tilesets": [{"firstgid": 1, "source": "sea.tsx"}, {"firstgid": 11, "source": "land.tsx"}],
        "layers": [{"type": "tilelayer", "name": "Ground", "data": [11, 12, 1, 2, 0, 11]}],
    });
    let embedded = old.replace(r#"source="land.tsx"/>"#, &LAND.replace("<tileset ", ""));
    let listed_twice = map(&format!(r#"<tileset firstgid="5" source="land.tsx"/>{}"#, ground("5,2,3,4,0,1")));
    for new in [zlib, json.to_string(), embedded, listed_twice] {
        assert_eq!(changes(&old, &new), SAME, "{new}");
        assert_eq!(changes(&new, &old), SAME, "{new}");
    }
    assert_eq!(as_json(&old, &old), json!({"tiles": [], "objects": [], "other": []}));
}

#[test]
fn json_lists_exactly_the_tiles_that_differ_however_they_are_numbered() {
    let gid = prop::sample::select(vec![0, 1, 2, 3, 4, 1 | FLIPPED]);
    check(20, prop::collection::vec((gid.clone(), gid), 6), |pairs| {
        // The new map lists the sea before the land.
        let swapped = |gid: u32| if gid == 0 { 0 } else { gid & FLIPPED | [3, 4, 1, 2][(gid & !FLIPPED) as usize - 1] };
        let number = |gid: u32| i64::from(gid & !FLIPPED) - 1;
        let old = Vec::from_iter(pairs.iter().map(|pair| pair.0.to_string())).join(",");
        let new = Vec::from_iter(pairs.iter().map(|pair| swapped(pair.1).to_string())).join(",");
        let tilesets = r#"<tileset firstgid="1" source="sea.tsx"/><tileset firstgid="3" source="land.tsx"/>"#;
        let tiles = Vec::from_iter((0..).zip(&pairs).filter(|(_, (old, new))| old != new).map(|(at, &(old, new))| {
            json!({"level": null, "layer": "Ground", "x": at % 3, "y": at / 3, "old": number(old), "new": number(swapped(new))})
        }));
        let diff = as_json(&map(&ground(&old)), &tmx(SIZE, &format!("{tilesets}{}", ground(&new))));
        assert_eq!(diff, json!({"tiles": tiles, "objects": [], "other": []}));
    });
}

#[test]
fn tiles_are_told_by_region_and_an_infinite_map_has_no_size() {
    let infinite = |chunks: &[(i32, &str)]| {
        let chunk = |&(x, gids): &(i32, &str)| format!(r#"<chunk x="{x}" y="0" width="2" height="2">{gids}</chunk>"#);
        map(&ground(&String::from_iter(chunks.iter().map(chunk)))).replace("<map ", r#"<map infinite="1" "#)
    };
    assert_eq!(
        changes(&infinite(&[(0, "1,1,1,1")]), &infinite(&[(-40, "0,0,0,4"), (0, "2,1,2,2")])),
        ["Ground: 1 tile changed at -39,1: empty became sea/1", "Ground: 3 tiles changed from 0,0 to 1,1"]
    );
}

#[test]
fn a_new_character_in_a_text_map_is_one_change() {
    assert_eq!(changes("###\n#.#\n", "###\n#@#\n"), ["tiles: 1 tile changed at 1,1: 46 (.) became 64 (@)"]);
}

#[test]
fn objects_are_added_removed_moved_and_edited() {
    let old = with_objects(
        r#"<object id="1" name="Door" x="0" y="0" width="2" height="2"/>
        <object id="2" name="Sign"><properties><property name="says" value="Hello"/></properties></object>
        <object id="3" name="Gate" x="2" y="0" width="2" height="1"/>
        <object id="4" name="Tree" gid="1" x="0" y="4"/>
        <object id="5" name="Rock" x="4" y="0"/>"#,
    );
    let new = with_objects(
        r#"<object id="1" name="Door" x="4" y="2" width="2" height="2"/>
        <object id="2" name="Post"><properties><property name="says" value="Bye"/></properties></object>
        <object id="3" name="Gate" x="2" y="0" width="2" height="1" rotation="90"/>
        <object id="4" name="Tree" gid="2" x="0" y="4"/>
        <object id="6" name="Chest" type="loot" x="2" y="2"/>"#,
    );
    assert_eq!(
        changes(&old, &new),
        [
            "Events: Door (id 1) at 2,1: moved from 0,0",
            r#"Events: Post (id 2) at 0,0: renamed from "Sign"; property says changed from "Hello" to "Bye""#,
            "Events: Gate (id 3) at 0,0: rotated by 90 degrees",
            "Events: Tree (id 4) at 0,1: its tile changed",
            "Events: Chest (id 6) at 1,1: added",
            "Events: Rock (id 5) at 2,0: removed",
        ]
    );
    let objects = &as_json(&old, &new)["objects"];
    assert_eq!([0, 5].map(|index| &objects[index]["change"]), ["changed", "removed"]);
    assert_eq!(
        objects[4],
        json!({"change": "added", "id": 6, "name": "Chest", "class": "loot", "level": null, "layer": "Events", "x": 1, "y": 1, "edits": []})
    );
}

#[test]
fn objects_and_layers_without_ids_are_known_by_their_names_and_content() {
    let old = with_objects(r#"<object name="Bat" x="0"/><object name="Bat" x="2"/><object name="Imp" y="2"/>"#);
    let new = with_objects(r#"<object name="Elf" y="2"/><object name="Bat" x="2"/><object name="Bat" x="4"/>"#);
    assert_eq!(
        changes(&old, &new),
        [r#"Events: Elf at 0,1: renamed from "Imp""#, "Events: Bat at 2,0: moved from 0,0"]
    );
    let old = map(&csv_layer(r#"name="Floor""#, "1,1,1,2,2,2"));
    assert_eq!(changes(&old, &old.replace("Floor", "Soil")), ["Soil: the name changed from Floor to Soil"]);
}

#[test]
fn layers_properties_and_size_are_told() {
    let music = |value: &str| format!(r#"<properties><property name="music" value="{value}"/></properties>"#);
    let old = map(&(music("rain") + &ground("1,1,1,1,1,1") + r#"<objectgroup id="2" name="Events"/>"#));
    let soil = csv_layer(r#"id="1" name="Soil" opacity="0.5""#, "1,1,1");
    let new = map(&(music("sun") + &soil)).replace(r#" height="2""#, r#" height="1""#);
    assert_eq!(
        changes(&old, &new),
        [
            "the size changed from 3x2 tiles to 3x1 tiles",
            "Soil: 3 tiles changed from 0,1 to 2,1",
            r#"property music changed from "rain" to "sun""#,
            "Soil: the name changed from Ground to Soil",
            "Soil: the opacity changed from 100% to 50%",
            "Events: the layer was removed",
        ]
    );
    let [old, new] = ["rain", "sun"].map(|end| map(&music(&("la ".repeat(200) + end))));
    let told = &changes(&old, &new)[0];
    assert!(told.contains(r#"la rain" to ..."#) && told.ends_with(r#"la sun""#), "{told}");
}

#[test]
fn an_ldtk_level_that_moves_takes_its_entities_along() {
    let entities = json!({
        "__identifier": "Things", "__type": "Entities", "__gridSize": 2, "layerDefUid": 1,
        "entityInstances": [{"__identifier": "Key", "iid": "k", "px": [0, 0], "width": 2, "height": 2}],
    });
    let old = with_layers(json!([entities, int_grid()]));
    let mut new = old.clone();
    new["levels"][0]["worldX"] = json!(40);
    assert_eq!(
        changes(&project(old.clone()), &project(new.clone())),
        ["A: its place in the world changed from 0,0 to 40,0"]
    );

    let layers = &mut new["levels"][0]["layerInstances"];
    layers[0]["entityInstances"][0]["px"] = json!([2, 0]);
    layers[1]["intGridCsv"] = json!([1, 0]);
    let diff = as_json(&project(old), &project(new));
    assert_eq!(diff["tiles"], json!([{"level": "A", "layer": "IntGrid", "x": 1, "y": 0, "old": 5, "new": -1}]));
    let key = &diff["objects"][0];
    assert_eq!(json!([key["id"], key["x"], key["edits"]]), json!(["k", 1, ["moved from 0,0"]]));
}

#[test]
fn the_picture_has_the_old_map_beside_the_new_with_the_change_marked() {
    let folder = game();
    // A mark's frame would fill a tile of 2x2.
    let large =
        |gids| map(&ground(gids)).replace(r#"tilewidth="2" tileheight="2""#, r#"tilewidth="16" tileheight="16""#);
    for (name, tileset, color) in [("land", LAND, "R"), ("sea", SEA, "B")] {
        folder.image(&format!("maps/{name}.png"), &format!("{} ", color.repeat(16)).repeat(16));
        folder.write(&format!("maps/{name}.tsx"), tileset.replace(r#""2""#, r#""16""#));
    }
    folder.write("maps/old.tmx", large("1,1,1,1,1,1")).write("maps/new.tmx", large("1,1,1,1,3,3"));
    assert_eq!(folder.run(&["diff", "maps/old.tmx", "maps/new.tmx", "-o", "out.png"]).status, 1);
    let picture = image::open(folder.path("out.png")).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (48 + 8 + 48, 32));
    let [old, new] = [0, 56].map(|left| {
        assert_eq!(picture[(left + 8, 8)].0, [255, 0, 0]);
        for on_outline in [(left + 16, 24), (left + 47, 24), (left + 32, 16), (left + 32, 31)] {
            assert_eq!(picture[on_outline].0, [255, 225, 0]);
        }
        [31, 32].map(|x| picture[(left + x, 24)].0)
    });
    assert_eq!([old, new], [[[255, 0, 0]; 2], [[0, 0, 255]; 2]], "nothing is drawn between two tiles of a region");
}

/// Saves the picture of two maps of one row, and returns the columns at which each side has a yellow mark. The maps'
/// tiles are 16x16.
fn marked_columns(old: (usize, &str), new: (usize, &str)) -> [Vec<u32>; 2] {
    let folder = Folder::new();
    let sheet = image::RgbImage::from_fn(16 * 200, 16, |x, _| image::Rgb([0, 0, (x / 16) as u8]));
    sheet.save(folder.path("land.png")).unwrap();
    let tileset = LAND.replace(r#""2""#, r#""16""#).replace("<tileset", r#"<tileset firstgid="1""#);
    for (name, (width, layers)) in [("old.tmx", old), ("new.tmx", new)] {
        let size = format!(r#"width="{width}" height="1" tilewidth="16" tileheight="16""#);
        folder.write(name, tmx(&size, &format!("{tileset}{layers}")));
    }
    assert_eq!(folder.run(&["diff", "old.tmx", "new.tmx", "-o", "out.png"]).status, 1);
    let picture = image::open(folder.path("out.png")).unwrap().into_rgb8();
    let width = (picture.width() - 8) / 2;
    let is_marked = |x: u32| (0..picture.height()).any(|y| picture[(x, y)].0 == [255, 225, 0]);
    [0, width + 8].map(|left| (0..width).filter(|x| is_marked(left + x)).collect())
}

#[test]
fn both_sides_of_a_picture_show_the_change_after_a_resize_with_an_offset() {
    let row = |gids: &[u32]| ground(&Vec::from_iter(gids.iter().map(u32::to_string)).join(","));
    let old = Vec::from_iter(1..=40);
    let mut new = [vec![0; 50], old.clone()].concat();
    new[50 + 20] = 99;
    let after_margin = Vec::from_iter(8 * 16..9 * 16);
    let (old, new) = ((40, &*row(&old)), (90, &*row(&new)));
    for [old, new] in [[old, new], [new, old]] {
        assert_eq!(marked_columns(old, new), [after_margin.clone(), after_margin.clone()]);
    }
}

#[test]
fn a_picture_shows_both_places_of_an_object_that_moved_far_or_off_the_map() {
    let at = |x: i32| {
        format!(r#"<objectgroup name="Things"><object id="1" x="{x}" y="0" width="16" height="16"/></objectgroup>"#)
    };
    for (from, to) in [(16, 800), (800, 16), (16, 1200), (16, -400), (-400, 16)] {
        for columns in marked_columns((60, &at(from)), (60, &at(to))) {
            let span = columns[columns.len() - 1] - columns[0];
            assert!(span.abs_diff(from.abs_diff(to) + 16) <= 2, "{from} to {to}: {columns:?}");
        }
    }
    let first_place = Vec::from_iter(16..32);
    let far_away = marked_columns((10, &at(16)), (10, &at(9_000_000)));
    assert_eq!(far_away, [first_place.clone(), first_place], "the map is still at full size");
}

#[test]
fn a_copy_finds_its_tilesets_beside_the_other_map_even_if_one_is_missing() {
    let folder = game();
    let gone = r#"<tileset firstgid="9" source="gone.tsx"/>"#;
    folder.write("copy.tmx", map(&(gone.to_owned() + &ground("1,1,1,1,1,1"))));
    folder.write("maps/town.tmx", map(&(gone.to_owned() + &ground("1,1,1,1,1,3"))));
    let Output { out, err, .. } = folder.run(&["diff", "copy.tmx", "maps/town.tmx"]);
    assert_eq!(out, "Ground: 1 tile changed at 2,1: land/0 became sea/0\n");
    assert!(err.contains("gone.tsx") && !err.contains("land.tsx"), "{err}");
}

#[test]
fn maps_still_differ_when_nobody_reads_the_answer() {
    let folder = Folder::new();
    folder.write("old.csv", "1,2\n").write("new.csv", "1,3\n");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut diff = Command::new(PROGRAM);
    diff.args(["diff", "old.csv", "new.csv"]).current_dir(folder.path("")).stdout(writer);
    assert_eq!(diff.status().unwrap().code(), Some(1));
}

/// Runs commands that must succeed, with the program on the path and none of the user's settings for git.
#[track_caller]
fn shell(folder: &Folder, script: &str) -> String {
    let path = format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    let output =
        shell.args(["-ec", script]).current_dir(folder.path("")).env_clear().env("PATH", path).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn commit(folder: &Folder) {
    shell(folder, "git add . && git -c user.name=Test -c user.email=test@example.com commit --quiet --message Edit");
}

fn repository() -> Folder {
    let folder = game();
    folder.write("maps/town.tmx", map(&ground("1,1,1,1,1,1"))).write("maps/old cave.tmx", map(&ground("3,3,3,3,3,3")));
    shell(&folder, "git init --quiet --initial-branch main");
    commit(&folder);
    folder
}

#[test]
fn a_revision_has_its_own_tilesets_and_is_found_from_any_folder() {
    let folder = repository();
    let since = |revision| lines(folder.run(&["diff", "--rev", revision, "maps/town.tmx"]));
    shell(&folder, "mkdir art && mv maps/land.* art");
    folder.write("maps/town.tmx", map(&ground("1,1,1,1,1,1")).replace("land.tsx", "../art/land.tsx"));
    assert_eq!(since("HEAD"), SAME);

    commit(folder.image("art/land.png", "YYGG YYGG"));
    let repainted = ["tileset land: the picture changed for 1 tile: 0"];
    assert_eq!(since("HEAD"), SAME);
    assert_eq!(since("HEAD~1"), repainted);
    assert_eq!(lines(Folder::at(&folder.path("art")).run(&["diff", "--rev", "HEAD~1", "../maps/town.tmx"])), repainted);
}

#[test]
fn a_folder_tells_each_change_once_and_which_maps_came_and_went() {
    let folder = repository();
    commit(folder.write("maps/all.world", r#"{"maps": [{"fileName": "town.tmx"}]}"#));
    assert_eq!(lines(folder.run(&["diff", "--rev", "HEAD", "maps"])), SAME);
    shell(&folder, "mv 'maps/old cave.tmx' maps/mine.tmx");
    folder.write("maps/town.tmx", map(&ground("2,1,1,1,1,1")));
    assert_eq!(
        lines(folder.run(&["diff", "--rev", "HEAD", "maps"])),
        [
            "maps/mine.tmx: renamed from maps/old cave.tmx",
            "maps/town.tmx: Ground: 1 tile changed at 0,0: land/0 became land/1",
        ]
    );
}

#[test]
fn trouble_exits_with_2() {
    let folder = repository();
    let outside = game();
    outside.write("maps/town.tmx", map(""));
    folder.write("bad.tmx", "<map");
    for (folder, arguments, message) in [
        (&folder, "diff --rev nope maps/town.tmx", "no revision called nope"),
        (&folder, "diff --rev HEAD maps/nope.tmx", "maps/nope.tmx"),
        (&folder, "diff --rev HEAD maps -o out.png", "takes one map"),
        (&folder, "diff maps/town.tmx", "an old map and a new one"),
        (&folder, "diff maps/town.tmx bad.tmx", "bad.tmx"),
        (&outside, "diff --rev HEAD maps/town.tmx", "not a git repository"),
    ] {
        let Output { status, out, err } = folder.run(&Vec::from_iter(arguments.split(' ')));
        assert_eq!((status, out.as_str()), (2, ""), "{arguments}");
        assert!(err.contains(message), "{arguments}: {err}");
    }
}

#[test]
fn the_recipes_in_the_manual_work() {
    let recipe = |word: &str| {
        let mut blocks = include_str!("../../docs/diff.md").split("```").filter_map(|part| part.strip_prefix("sh\n"));
        blocks.find(|block| block.contains(word)).unwrap()
    };
    let folder = repository();
    folder.write("maps/town.tmx", map(&ground("1,1,1,1,1,3"))).write("maps/old cave.tmx", map(&ground("4,3,3,3,3,3")));
    commit(folder.write("maps/well.tmx", map("")).write("README", "A game"));
    let town = "Ground: 1 tile changed at 2,1: land/0 became sea/0";
    assert_eq!(shell(&folder, &format!("{} || [ $? = 1 ]", recipe("git show").trim())).trim(), town);
}

#[test]
fn the_properties_of_groups_and_tilesets_are_compared_and_found() {
    let version = |value: &str| {
        let mood = format!(r#"<properties><property name="mood" value="{value}"/></properties>"#);
        let tileset =
            LAND.replace("<tileset ", r#"<tileset firstgid="1" "#).replace("<image", &format!("{mood}<image"));
        tmx(SIZE, &format!(r#"{tileset}<group name="Town">{mood}{}</group>"#, ground("1,1,1,1,1,1")))
    };
    let edit = r#"property mood changed from "calm" to "grim""#;
    assert_eq!(changes(&version("calm"), &version("grim")), [format!("Town: {edit}"), format!("tileset land: {edit}")]);
    let found = game().write("maps/a.tmx", version("grim")).run(&["find", "mood=grim", "maps"]).out;
    assert_eq!(found, "maps/a.tmx: map a.tmx: mood = grim\nmaps/a.tmx: layer Town: mood = grim\n");
}
