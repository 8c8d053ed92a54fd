//! `tiles`. Tiles are 2x2.

use serde_json::{Value, json};

use crate::support::{Folder, Output, csv_layer, tmx};

/// This image holds one row of six tiles.
const SHEET: &str = "RRBBGGYYWWKK RRBBGGYYWWKK";
/// Tile 1 is animated, and shows tile 2 twice. The size that the tileset states is out of date.
const LAND: &str = r#"<tileset name="Land" tilewidth="2" tileheight="2" tilecount="2">
    <image source="land.png" width="4" height="2"/>
    <tile id="1"><animation><frame tileid="2" duration="9"/><frame tileid="1" duration="9"/>
        <frame tileid="2" duration="9"/></animation></tile>
</tileset>"#;
const LISTS_LAND: &str = r#"<tileset firstgid="1" source="../art/land.tsx"/>"#;

/// A map of one row of tiles, and whatever else `body` holds.
fn row(body: &str, gids: &str) -> String {
    let size = format!(r#"width="{}" height="1" tilewidth="2" tileheight="2""#, gids.split(',').count());
    tmx(&size, &format!("{body}{}", csv_layer("", gids)))
}

fn embedded(name: &str, image: &str, side: u32) -> String {
    format!(
        r#"<tileset firstgid="1" name="{name}" tilewidth="{side}" tileheight="2"><image source="{image}"/></tileset>"#
    )
}

/// The town has a flipped tile and a tile object. The house has a template's tile, and is also in a world.
fn game() -> Folder {
    let well = r#"<objectgroup><object gid="2"/></objectgroup>"#;
    let chest = r#"<objectgroup><object template="chest.tx"/></objectgroup>"#;
    let folder = Folder::new();
    folder.image("art/land.png", SHEET).write("art/land.tsx", LAND);
    folder.write("maps/chest.tx", format!(r#"<template>{LISTS_LAND}<object gid="6"/></template>"#));
    folder.write("maps/town.tmx", row(&format!("{LISTS_LAND}{well}"), "1,1,0,2147483650"));
    folder.write("maps/house.tmx", row(&format!("{}{chest}", LISTS_LAND.replace('1', "11")), "11"));
    folder.write("maps/all.world", r#"{"maps": [{"fileName": "house.tmx"}]}"#);
    folder
}

/// A project whose sheet has two rows of three tiles.
fn ldtk() -> Folder {
    let tile = |x: u32, column: u32| json!({"px": [x, 0], "src": [2 * column, 0]});
    let layer = |kind: &str, key: &str, content: Value| {
        json!({"__identifier": kind, "__type": kind, "__cWid": 2, "__cHei": 1, "__gridSize": 2, "layerDefUid": 1,
            "__tilesetDefUid": 2, "intGridCsv": [1, 0], key: content})
    };
    let layers = [
        layer("Tiles", "gridTiles", json!([tile(0, 0), tile(0, 1), tile(2, 1), tile(9, 1)])),
        layer("IntGrid", "autoLayerTiles", json!([tile(0, 1)])),
        layer("Entities", "entityInstances", json!([{"__tile": {"tilesetUid": 2, "x": 2, "y": 2, "w": 4, "h": 2}}])),
    ];
    let level = |name: &str| json!({"identifier": name, "pxWid": 4, "pxHei": 2, "layerInstances": layers});
    let sheet = json!({"uid": 2, "identifier": "Land", "relPath": "a.png", "tileGridSize": 2, "pxWid": 6, "pxHei": 4});
    let walls = json!({"uid": 1, "identifier": "Walls", "intGridValues": [{"value": 1, "color": "#0000ff"}]});
    let project = json!({"defs": {"layers": [walls], "tilesets": [sheet]}, "levels": [level("A"), level("B")]});
    let folder = Folder::new();
    folder.image("maps/a.png", &"RRBBGG ".repeat(4)).write("maps/a.ldtk", project.to_string());
    folder
}

/// Each entry of `--json`, as `TILESET/ID COUNT MAPS`.
#[track_caller]
fn entries(folder: &Folder, arguments: &str) -> Vec<String> {
    let entries: Vec<Value> = serde_json::from_str(&folder.ok(&format!("tiles --json {arguments}"))).unwrap();
    let line = |it: &Value| format!("{}/{} {} {}", it["tileset"].as_str().unwrap(), it["id"], it["count"], it["maps"]);
    entries.iter().map(line).collect()
}

#[track_caller]
fn trouble(folder: &Folder, arguments: &str, message: &str) -> String {
    let Output { status, out, err } = folder.run(&Vec::from_iter(arguments.split(' ')));
    assert!(status == 2 && err.contains(message), "{arguments}: {status}: {err}");
    out
}

#[test]
fn frames_objects_and_templates_count_and_a_worlds_level_counts_once() {
    let game = game();
    assert_eq!(entries(&game, "maps"), ["Land/0 3 2", "Land/1 2 1", "Land/2 2 1", "Land/5 1 1"]);
    assert_eq!(entries(&game, "maps/all.world"), ["Land/0 1 1", "Land/5 1 1"]);
    assert_eq!(entries(&game, "maps --unused"), ["Land/3 0 0", "Land/4 0 0"]);
}

#[test]
fn the_text_has_ranges() {
    let game = game();
    let counts = "Land (art/land.png): 4 tiles in use
  id              uses  maps
  0                  3     2
  1-2                2     1
  5                  1     1
";
    assert_eq!(game.ok("tiles maps"), counts);
    assert_eq!(game.ok("tiles maps --unused"), "Land (art/land.png): 4 tiles in use, 2 unused\n  3-4\n");
}

#[test]
fn ldtks_stacks_and_entities_count_and_each_level_is_a_map() {
    let game = ldtk();
    assert_eq!(entries(&game, "maps"), ["IntGrid/1 2 2", "Land/0 2 2", "Land/1 8 2", "Land/4 2 2", "Land/5 2 2"]);
    assert_eq!(entries(&game, "maps --unused"), ["Land/2 0 0", "Land/3 0 0"]);
}

#[test]
fn the_counts_are_those_of_find() {
    for game in [game(), ldtk()] {
        let mut by_find = Vec::new();
        for id in 0..7 {
            let out = game.run(&["find", &format!("tile:Land/{id}"), "maps", "--json"]).out;
            let found: Vec<Value> = serde_json::from_str(&out).unwrap();
            let maps = found.iter().map(|it| format!("{} {}", it["file"], it["level"]));
            let maps = std::collections::BTreeSet::from_iter(maps).len();
            by_find.extend((maps > 0).then(|| format!("Land/{id} {} {maps}", found.len())));
        }
        assert_eq!((by_find.len(), entries(&game, "maps --tileset land")), (4, by_find));
    }
}

#[test]
fn a_sheet_is_known_by_its_image_and_its_cut() {
    let game = Folder::new();
    game.image("a/land.png", SHEET).image("b/land.png", SHEET);
    std::os::unix::fs::symlink("a", game.path("link")).unwrap();
    game.write("1.tmx", row(&embedded("Land", "a/land.png", 2), "1"));
    game.write("2.tmx", row(&embedded("Grass", "link/LAND.png", 2), "1,2"));
    game.write("3.tmx", row(&embedded("Land", "b/land.png", 2), "3"));
    let of_a = ["Land (a/land.png)/0 2 2", "Land (a/land.png)/1 1 1"];
    assert_eq!(entries(&game, "."), [of_a[0], of_a[1], "Land (b/land.png)/2 1 1"]);
    assert_eq!(entries(&game, ". --tileset grass"), of_a);
    assert!(game.ok("tiles .").starts_with("Land (a/land.png), also called Grass: 2 tiles in use\n"));

    game.write("4.tmx", row(&embedded("Land", "b/land.png", 4), "1"));
    let wide = "Land (b/land.png, 4x2): 1 tile in use, 2 unused
  Land (b/land.png, 2x2) has tiles from the same image, which are counted apart
  1-2
";
    assert_eq!(game.run(&["tiles", ".", "--unused", "--tileset", "Land (b/land.png, 4x2)"]).out, wide);
}

#[test]
fn copies_of_a_collection_are_one() {
    let props = r#"<tileset firstgid="1" name="Props"><tile id="0"><image source="a.png"/></tile>
        <tile id="4"><image source="b.png"/></tile><tile id="7"><image source="c.png"/></tile></tileset>"#;
    let game = Folder::new();
    game.image("a.png", "R").image("b.png", "G").image("c.png", "B");
    game.write("1.tmx", row(props, "1")).write("2.tmx", row(props, "8"));
    assert_eq!(entries(&game, ". --unused"), ["Props/4 0 0"]);
}

#[test]
fn a_sheet_with_no_header_and_a_glyph_tileset_have_unused_tiles_too() {
    let game = game();
    game.write("maps/meta.tmx", row(&embedded("Meta", "town.tmx", 4), "1"));
    assert_eq!(entries(&game, "maps --unused --tileset meta"), ["Meta/1 0 0"]);
    game.write("cave.txt", "#1#\n#1#\n###\n");
    game.write("cave.toml", "[tiles.1]\nbg = 'red'\n[tiles.'#']\nbg = 'blue'\n[tiles.A]\nbg = 'teal'\n");
    assert_eq!(entries(&game, "cave.txt --unused"), ["cave/65 0 0"]);
}

#[test]
fn a_misspelt_tileset_is_trouble() {
    assert_eq!(trouble(&game(), "tiles maps --tileset lnad", "called lnad: did you mean Land?"), "");
}

#[test]
fn no_tile_is_called_unused_while_something_unread_may_use_it() {
    let game = game();
    game.write("maps/cave.tmx", "<map");
    assert_eq!(trouble(&game, "tiles maps --unused", "cave.tmx"), "");
    assert!(trouble(&game, "tiles maps", "cave.tmx").contains("4 tiles in use"));
    for lost in [r#"<tileset firstgid="1" source="land.tsx"/>"#, &embedded("Other", "land.png", 2)] {
        game.write("maps/cave.tmx", row(lost, "4"));
        assert_eq!(trouble(&game, "tiles maps --unused", "a missing file may be this tileset"), "");
    }
    game.write("maps/cave.tmx", row("", "0")).write("art/land.png", "damaged");
    assert_eq!(trouble(&game, "tiles maps --unused", "could not be read"), "");
}
