//! `find`, and `info` on a folder.

use serde_json::{Value, json};

use crate::ldtk::{int_grid, project, with_layers};
use crate::support::{Folder, Output, csv_layer, tmx};

const SIZE: &str = r#"width="3" height="2" tilewidth="2" tileheight="2""#;
const TILESET: &str = r#"<tileset name="Land" tilewidth="2" tileheight="2"><image source="land.png"/>
    <tile id="1" type="Water"><properties><property name="depth" type="float" value="2.0"/></properties></tile>
</tileset>"#;
const TEMPLATE: &str = r#"<template><object name="Chest" width="2" height="2">
    <properties><property name="locked" type="bool" value="true"/></properties>
</object></template>"#;
const EVENTS: &str = r#"<objectgroup name="Events">
    <object id="1" name="Front door" type="exit" x="4" y="2" width="2" height="2"><properties>
        <property name="goes_to" value="house.tmx"/><property name="script" value="set maxhp=1, hp=10"/>
    </properties></object>
    <object id="2" template="../art/chest.tx" x="2" y="0"/>
    <object id="3" name="Well" gid="2" x="0" y="4" width="2" height="2"/>
</objectgroup>"#;

fn house() -> Value {
    json!({
        "width": 2, "height": 1, "tilewidth": 2, "tileheight": 2, "infinite": false, "orientation": "orthogonal",
        "tilesets": [{"firstgid": 11, "source": "../../art/land.v2.tsx"}],
        "layers": [{"type": "tilelayer", "name": "Floor", "width": 2, "height": 1, "data": [11, 12]}],
        "properties": [{"name": "music", "type": "string", "value": "rain"}],
    })
}

/// Two maps that number one tileset differently. The second water tile of the town is flipped.
fn game() -> Folder {
    let ground = csv_layer(r#"name="Ground""#, "1,2,0,1,1,2147483650");
    let town =
        format!(r#"<tileset firstgid="1" source="../art/land.v2.tsx"/><group name="Low">{ground}</group>{EVENTS}"#);
    let folder = Folder::new();
    folder.image("art/land.png", "RRBB RRBB").write("art/land.v2.tsx", TILESET).write("art/chest.tx", TEMPLATE);
    folder.write("maps/town.tmx", tmx(SIZE, &town)).write("maps/inside/house.json", house().to_string());
    folder
}

#[track_caller]
fn found(folder: &Folder, what: &str) -> Vec<String> {
    let Output { status, out, err } = folder.run(&["find", what, "maps"]);
    assert_eq!((status, err.as_str()), (i32::from(out.is_empty()), ""), "{what}");
    out.lines().map(|line| line.trim_start_matches("maps/").to_owned()).collect()
}

#[test]
fn text_matches_part_of_a_name_class_or_property_and_maps_come_first() {
    let game = game();
    let door = "town.tmx: Events 2,1: object Front door";
    assert_eq!(found(&game, "DOOR"), [door]);
    assert_eq!(found(&game, "exi"), [door]);
    assert_eq!(found(&game, "house"), ["inside/house.json: map house.json", &format!("{door}: goes_to = house.tmx")]);
    assert_eq!(found(&game, "rain"), ["inside/house.json: map house.json: music = rain"]);
    assert_eq!(found(&game, "ground"), ["town.tmx: layer Low/Ground"]);
    assert!(found(&game, "dragon").is_empty());
}

#[test]
fn a_name_and_a_value_match_whole() {
    let game = game();
    assert_eq!(found(&game, "Locked=TRUE"), ["town.tmx: Events 1,0: object Chest: locked = true"]);
    assert_eq!(found(&game, "locked="), found(&game, "locked=true"));
    assert_eq!(found(&game, "id=2"), ["town.tmx: Events 1,0: object Chest"]);
    assert_eq!(found(&game, "hp=10"), ["town.tmx: Events 2,1: object Front door: script = set maxhp=1, hp=10"]);
    for what in ["locked=tru", "lock=true", "hp=1"] {
        assert!(found(&game, what).is_empty(), "{what}");
    }
}

#[test]
fn a_tile_is_found_by_its_number_its_tileset_its_class_or_its_place() {
    let game = game();
    let water = [
        "town.tmx: Events 0,1: object Well",
        "inside/house.json: Floor 1,0: tile Water",
        "town.tmx: Low/Ground 1,0: tile Water",
        "town.tmx: Low/Ground 2,1: tile Water",
    ];
    for what in ["tile:land/1", "tile:land.v2/1", "tile:art/land.v2.tsx/1", "water"] {
        assert_eq!(found(&game, what), water, "{what}");
    }
    for what in ["type=water", "depth=2"] {
        assert_eq!(found(&game, what).len(), water.len(), "{what}");
    }
    assert_eq!(game.ok("dump maps/town.tmx"), "0,1,-1\n0,0,1\n");
    assert_eq!(found(&game, "tile:1"), [water[0], water[2], water[3]]);
    assert_eq!(found(&game, "tile:11"), [water[1]]);
    assert_eq!(found(&game, "0,1"), ["town.tmx: Low/Ground 0,1: tile Land/0"]);
    assert!(found(&game, "2,0").is_empty());
}

#[test]
fn an_infinite_map_has_negative_places() {
    let layer = r#"<layer name="Sea"><data encoding="csv"><chunk x="-4" y="-1" width="2" height="1">0,2</chunk></data></layer>"#;
    let body = format!(r#"<tileset firstgid="1" source="../art/land.v2.tsx"/>{layer}"#);
    let game = game();
    game.write("maps/sea.tmx", tmx(&format!(r#"{SIZE} infinite="1""#), &body));
    assert_eq!(found(&game, "-3,-1"), ["sea.tmx: Sea -3,-1: tile Water"]);
}

#[test]
fn json_counts_tiles_from_the_corner_of_the_level() {
    let entities = json!({
        "__identifier": "Things", "__type": "Entities", "__gridSize": 2, "layerDefUid": 1,
        "entityInstances": [{"__identifier": "Key", "px": [2, 0], "width": 2, "height": 2}],
    });
    let mut world = with_layers(json!([entities, int_grid()]));
    world["levels"][0]["identifier"] = json!("Keep");
    world["levels"][0]["worldX"] = json!(40);
    let folder = Folder::new();
    folder.image("sheet.png", "RR RR").write("game.ldtk", project(world));
    let matches =
        |what| serde_json::from_str::<Value>(&folder.run(&["find", what, "game.ldtk", "--json"]).out).unwrap();
    assert_eq!(
        matches("ke"),
        json!([
            {"file": "game.ldtk", "level": "Keep", "layer": null, "kind": "level", "name": "Keep", "x": null, "y": null},
            {"file": "game.ldtk", "level": "Keep", "layer": "Things", "kind": "object", "name": "Key", "x": 1, "y": 0},
        ])
    );
    for what in ["class=key", "type=Key", "class="] {
        assert_eq!(matches(what), json!([matches("ke")[1]]), "{what}");
    }
    let tile = &matches("tile:5")[0];
    assert_eq!(json!([tile["kind"], tile["layer"], tile["x"], tile["y"]]), json!(["tile", "IntGrid", 1, 0]));
    assert_eq!(matches("dragon"), json!([]));
}

#[test]
fn a_map_in_a_world_is_found_once() {
    let game = game();
    game.write("maps/all.world", r#"{"maps": [{"fileName": "town.tmx", "x": 20, "y": 0}]}"#);
    assert_eq!(found(&game, "chest"), ["town.tmx: Events 1,0: object Chest"]);
    assert_eq!(game.ok("find chest maps/all.world"), "maps/all.world: town/Events 1,0: object Chest\n");
}

#[test]
fn trouble_exits_with_2_and_the_other_maps_are_still_searched() {
    let game = game();
    assert_eq!(game.run(&["find", "tile:x", "maps"]).status, 2);
    assert_eq!(game.run(&["find", "door", "nowhere"]).status, 2);
    let output = game.write("maps/bad.tmx", "<map").run(&["find", "chest", "maps"]);
    assert_eq!((output.status, output.out.as_str()), (2, "maps/town.tmx: Events 1,0: object Chest\n"));
    assert!(output.err.contains("maps/bad.tmx"), "{}", output.err);
}

#[test]
fn images_are_not_decoded() {
    let game = game();
    game.write("art/land.png", "not an image");
    assert_eq!(found(&game, "tile:land/1").len(), 4);
}

fn files_in(folder: &Folder) -> Vec<String> {
    let maps = folder.info("maps");
    maps.as_array().unwrap().iter().map(|map| map["file"].as_str().unwrap().replace("maps/", "")).collect()
}

fn add_other_files(folder: &Folder) {
    folder.write("maps/README.txt", "Maps\n====\nOne file is one level.\nKeep them small.\n");
    folder.write("maps/items.csv", "name,price\nsword,10\nshield,5\n").write("maps/save.dat", [1, 0, 7]);
    folder.write("maps/package.json", r#"{"name": "game"}"#).write("maps/land.tsx", TILESET);
    folder.image("maps/title.png", "R").write("maps/.old.tmx", "").write("maps/backups/town.tmx", "");
}

#[test]
fn a_folder_stands_for_its_maps_and_not_for_its_notes_or_data() {
    let game = game();
    add_other_files(&game);
    game.write("maps/cave.txt", "####\n#@.#\n####\n").write("maps/tables/prices.csv", "1,2\n3,4\n");
    game.write("maps/players.csv", "1,2\n3,4\n")
        .write("maps/players.toml", "most = 4")
        .write("maps/keys.json", "[[7,8],[9,1]]");
    game.write("maps/settings.json", r#"{"jsonVersion": "1.0.0", "levels": 3}"#);
    assert_eq!(files_in(&game), ["inside/house.json", "town.tmx"]);
    assert_eq!(
        game.run(&["info", "maps"]).err,
        "tilescroll: maps: passed over 9 files: name one to open it as a map\n"
    );
    assert!(game.ok("info maps maps/keys.json").contains("keys.json: text"));
    game.refuses("info maps/settings.json", &["no other known format"]);
    game.write("maps/cave.toml", "[tiles]");
    assert_eq!(files_in(&game), ["cave.txt", "inside/house.json", "town.tmx"]);

    let plain = Folder::new();
    add_other_files(&plain);
    plain.refuses("info maps", &["no maps"]);
    plain
        .write("maps/a/1.csv", "1,2\n3,4\n")
        .write("maps/b/2.txt", "wwwaw\nwgggw\n")
        .write("maps/3.json", "[[1,2],[3,4]]");
    plain.write("maps/4.dat", format!("NAME cave\nMUSIC rain\nDATA\n{}", format!("{}\n", "1 2 ".repeat(20)).repeat(2)));
    assert_eq!(files_in(&plain), ["3.json", "4.dat", "a/1.csv", "b/2.txt"]);
    plain.write("maps/b/3.txt", "#@\n").write("maps/b/3.toml", "[tiles]");
    assert_eq!(files_in(&plain), ["b/2.txt", "b/3.txt"]);
}

#[test]
fn a_folder_of_sokoban_levels_has_maps() {
    let level = "#####\n#@$.#\n#####\nTitle: The first push\nAuthor: Someone with a long name\nComment: Easy\n";
    let folder = Folder::new();
    folder.write("maps/1.xsb", level).write("maps/2.SOK", level).ok("info maps");
    assert_eq!(files_in(&folder), ["1.xsb", "2.SOK"]);
}

#[test]
fn a_folder_with_no_maps_or_a_link_to_a_pipe_stops_nothing() {
    let game = game();
    assert!(std::process::Command::new("mkfifo").arg(game.path("pipe")).status().unwrap().success());
    for name in ["maps/pipe.tmx", "maps/pipe.json"] {
        std::os::unix::fs::symlink("../pipe", game.path(name)).unwrap();
    }
    let Output { status, out, err } = game.run(&["info", "art", "maps"]);
    assert_eq!((status, out.lines().count()), (0, 2), "{out}");
    assert_eq!(err, "tilescroll: art: there are no maps in this folder\n");
}

#[test]
fn what_cannot_be_read_is_named_and_the_rest_is_still_used() {
    use std::os::unix::fs::PermissionsExt;
    let game = game();
    let allow = |mode| std::fs::set_permissions(game.path("maps/inside"), std::fs::Permissions::from_mode(mode));
    std::os::unix::fs::symlink("nowhere", game.path("maps/lost.json")).unwrap();
    allow(0).unwrap();
    // The superuser can read any folder.
    let is_closed = game.path("maps/inside").read_dir().is_err();
    let (info, find) = (game.run(&["info", "maps"]), game.run(&["find", "chest", "maps"]));
    allow(0o755).unwrap();
    assert_eq!((info.status, find.status), (1, 2));
    for Output { out, err, .. } in [info, find] {
        assert!(out.contains("town.tmx") && err.contains("could not read maps/lost.json"), "{out}{err}");
        assert_eq!(err.contains("could not read maps/inside: Permission denied"), is_closed, "{err}");
    }
}

#[test]
fn info_checks_every_map_and_fails_if_one_is_broken_or_lacks_a_file() {
    let game = game();
    let sound = "maps/inside/house.json: tiled, 2x1 tiles, 1 layer\nmaps/town.tmx: tiled, 3x2 tiles, 2 layers\n";
    assert_eq!(game.ok("info maps"), sound);

    game.write("maps/cut.json", r#"{"height": 1, "infinite": false, "layers": [{"data": [1,"#);
    game.write("maps/bare.tmx", tmx(SIZE, r#"<tileset firstgid="1" source="gone.tsx"/>"#));
    let Output { status, out, err } = game.run(&["info", "maps"]);
    assert_eq!((status, err.as_str()), (1, "tilescroll: 2 of 4 maps are broken or incomplete\n"));
    assert!(out.contains("  missing file: maps/gone.tsx\nmaps/cut.json: broken\n") && out.ends_with(sound), "{out}");

    let maps = game.info("maps");
    assert_eq!(maps[0]["missing_files"], json!(["maps/gone.tsx"]));
    assert!(maps[1]["error"].as_str().unwrap().starts_with("maps/cut.json"), "{}", maps[1]);
    assert_eq!(maps[3]["width"], 3);
}

#[test]
fn a_broken_map_or_level_file_leaves_the_rest_of_its_world_and_fails_the_check() {
    let game = game();
    game.write("maps/bad.tmx", "<map");
    game.write("maps/all.world", r#"{"maps": [{"fileName": "bad.tmx"}, {"fileName": "town.tmx", "x": 300}]}"#);
    let Output { status, out, err } = game.run(&["find", "chest", "maps/all.world"]);
    assert_eq!((status, out.as_str()), (2, "maps/all.world: town/Events 1,0: object Chest\n"));
    assert!(err.contains("broken file: maps/bad.tmx:1"), "{err}");
    game.refuses("info maps/all.world", &["broken file: maps/bad.tmx:1"]);

    let cut = json!({"identifier": "Cut", "pxWid": 16, "pxHei": 16, "externalRelPath": "cut.ldtkl"});
    let whole = json!({"identifier": "Whole", "pxWid": 16, "pxHei": 16, "layerInstances": []});
    game.write("a.ldtk", json!({"defs": {}, "levels": [cut, whole]}).to_string()).write("cut.ldtkl", "{\n\"ide");
    assert_eq!(game.info("a.ldtk")["levels"][1]["name"], "Whole");
    game.refuses("info a.ldtk", &["broken file: cut.ldtkl:2"]);
}

#[test]
fn a_tile_that_is_only_a_frame_is_found_where_its_animation_is() {
    let frames = r#"<animation><frame tileid="2" duration="9"/><frame tileid="3" duration="9"/></animation></tile>"#;
    let game = game();
    let water = ["tile:land/1", "tile:1", "tile:11"].map(|what| found(&game, what));
    assert!(found(&game, "tile:land/3").is_empty());
    game.write("art/land.v2.tsx", TILESET.replace("</tile>", frames));
    assert_eq!(["tile:land/3", "tile:3", "tile:13"].map(|what| found(&game, what)), water);
    assert!(found(&game, "tile:land/4").is_empty() && found(&game, "tile:4").is_empty());
}

#[test]
fn a_tileset_goes_by_its_image_too_and_an_unknown_one_is_trouble() {
    let game = game();
    let embedded = TILESET.replace("Land", "Yard").replace("land.png", r"..\art\grass.png");
    game.image("art/grass.png", "GG GG").write("maps/yard.tmx", tmx(SIZE, &(embedded + &csv_layer("", "1,0,0,0,0,0"))));
    for what in ["tile:grass/0", "tile:art/Grass.png/0"] {
        assert_eq!(found(&game, what), found(&game, "tile:yard/0"), "{what}");
    }
    assert!(found(&game, "tile:grass/1").is_empty());
    let Output { status, err, .. } = game.run(&["find", "tile:lnad/1", "maps"]);
    assert_eq!((status, err.as_str()), (2, "tilescroll: no map has a tileset called lnad: the nearest name is Land\n"));

    game.image("sheet.png", "RR RR").write("game.ldtk", project(with_layers(json!([int_grid()]))));
    let status = |what| game.run(&["find", what, "game.ldtk"]).status;
    assert_eq!(["tile:sheet.png/99", "tile:intgrid/99", "tile:shete/99"].map(status), [1, 1, 2]);
}

fn tiled_project() -> Value {
    json!({"propertyTypes": [
        {"name": "Side", "type": "enum", "storageType": "int", "values": ["North", "East", "South"]},
        {"name": "Harm", "type": "enum", "storageType": "int", "values": ["Fire", "Ice", "Acid"], "valuesAsFlags": true},
        {"name": "Tags", "type": "enum", "storageType": "string", "values": ["Old", "Rare"], "valuesAsFlags": true},
        {"name": "Lock", "type": "class", "useAs": ["property"], "members": [
            {"name": "key", "type": "string", "value": "iron"}, {"name": "pins", "type": "int", "value": 3},
        ]},
        {"name": "Safe", "type": "class", "useAs": ["object"], "members": [
            {"name": "shut", "type": "bool", "value": true},
            {"name": "faces", "type": "int", "propertyType": "Side", "value": 1},
            {"name": "lock", "type": "class", "propertyType": "Lock", "value": {"key": "gold"}},
        ]},
        {"name": "Water", "type": "class", "members": [{"name": "wet", "type": "bool", "value": true}]},
    ]})
}

#[test]
fn the_class_defaults_and_enums_of_a_tiled_project_are_found() {
    let objects = r#"<objectgroup name="L" class="Water"><object name="Plain" type="Safe"/>
        <object name="Open" class="Safe"><properties>
            <property name="shut" type="bool" value="false"/><property name="faces" type="int" value="2"/>
            <property name="lock" type="class" propertytype="Lock"><properties><property name="pins" value="5"/></properties></property>
        </properties></object>
        <object name="Trap" type="Lock"><properties>
            <property name="harm" type="int" propertytype="Harm" value="5"/>
            <property name="tags" propertytype="Tags" value="Old,Rare"/>
            <property name="latch" type="class" propertytype="Lock"/>
        </properties></object></objectgroup>"#;
    let game = game();
    game.write("maps/vault.tmx", tmx(SIZE, objects)).write("game.tiled-project", tiled_project().to_string());
    let names = |what| {
        let matches: Vec<Value> = serde_json::from_str(&game.run(&["find", what, "maps", "--json"]).out).unwrap();
        Vec::from_iter(matches.iter().map(|found| found["name"].as_str().unwrap())).join(" ")
    };
    for (what, expected) in [
        ("shut=true", "Plain"),
        ("faces=east", "Plain"),
        ("faces=south", "Open"),
        ("faces=2", "Open"),
        ("lock.key=gold", "Plain Open"),
        ("lock.pins=3", "Plain"),
        ("latch.key=iron", "Trap"),
        ("pins=", ""),
        ("harm=acid", "Trap"),
        ("harm=ice", ""),
        ("tags=rare", "Trap"),
        ("wet=true", "Well L Water Water Water"),
    ] {
        assert_eq!(names(what), expected, "{what}");
    }
    let from_inside = Folder::at(&game.path("maps")).run(&["find", "harm=fire", "vault.tmx"]);
    assert_eq!(from_inside.out, "vault.tmx: L 0,0: object Trap: harm = Fire,Acid\n");
}

#[test]
fn a_tiled_project_that_does_not_load_is_trouble() {
    let mut endless = tiled_project();
    endless["propertyTypes"][4]["members"][2]["propertyType"] = json!("Safe");
    for (project, cause) in [("{".to_owned(), "game.tiled-project:1"), (endless.to_string(), "Safe holds itself")] {
        let Output { status, out, err } = game().write("game.tiled-project", project).run(&["find", "chest", "maps"]);
        assert!(status == 2 && out.contains("Chest") && err.contains(cause), "{err}");
    }
}
