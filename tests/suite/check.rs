//! `check`: how doors are learned, and what is reported.

use serde_json::{Value, json};

use crate::support::{Folder, csv_layer, tmx};

/// A map of 20x20 tiles of 8 pixels. Each object starts a line, the first on line 5.
fn map(own_properties: &str, objects: &[String]) -> String {
    let layer = format!("<objectgroup name=\"events\">\n{}\n</objectgroup>", objects.join("\n"));
    tmx(
        r#"orientation="orthogonal" width="20" height="20" tilewidth="8" tileheight="8""#,
        &format!("{own_properties}\n{layer}"),
    )
}

/// `pairs` is written as `name=value&name=value`.
fn properties(pairs: &str) -> String {
    let pairs = pairs.split('&').filter_map(|pair| pair.split_once('='));
    let all = String::from_iter(pairs.map(|(name, value)| format!(r#"<property name="{name}" value="{value}"/>"#)));
    format!("<properties>{all}</properties>")
}

fn object(attributes: &str, (x, y): (u32, u32), pairs: &str) -> String {
    format!(r#"<object {attributes} x="{}" y="{}" width="8" height="8">{}</object>"#, x * 8, y * 8, properties(pairs))
}

fn door(pairs: &str) -> String {
    object(r#"name="Gate" type="door""#, (1, 1), pairs)
}

/// Each map is its path, and the properties of each of its doors.
fn game(maps: &[(&str, &[&str])]) -> Folder {
    let folder = Folder::new();
    for (path, doors) in maps {
        folder.write(path, map("", &Vec::from_iter(doors.iter().map(|pairs| door(pairs)))));
    }
    folder
}

fn report(folder: &Folder, flags: &[&str]) -> Value {
    let output = folder.run(&[&["check", ".", "--json"], flags].concat());
    let report: Value = serde_json::from_str(&output.out).unwrap_or_else(|_| panic!("{}", output.err));
    assert_eq!(output.status, i32::from(report["problems"] != json!([])));
    report
}

/// Where each door leads, as `cave.tmx 4,6`, `cave.tmx` or `dead`.
fn targets(folder: &Folder, flags: &[&str]) -> Vec<String> {
    let spelled = |to: &Value| match (to["file"].as_str().map(|file| file.trim_start_matches("./")), to["x"].as_i64()) {
        (Some(file), Some(x)) => format!("{file} {x},{}", to["y"]),
        (Some(file), None) => file.to_owned(),
        (None, _) => "dead".to_owned(),
    };
    report(folder, flags)["doors"].as_array().unwrap().iter().map(|door| spelled(&door["to"])).collect()
}

/// Each problem, as `kind: message`.
fn problems(folder: &Folder, flags: &[&str]) -> Vec<String> {
    let spelled = |it: &Value| format!("{}: {}", it["kind"].as_str().unwrap(), it["message"].as_str().unwrap());
    report(folder, flags)["problems"].as_array().unwrap().iter().map(spelled).collect()
}

#[test]
fn one_door_between_two_maps_is_read_in_the_ways_that_games_write_it() {
    let cases = [
        ("level=house", "house.tmx"),
        ("nextlevel=HOUSE", "house.tmx"),
        ("music=cellar&target=house", "house.tmx"),
        ("act1=transition_teleport house.tmx,4,6,0.3", "house.tmx 4,6"),
        ("act1=teleport player,house.tmx,4,6", "house.tmx 4,6"),
        ("Action=Warp 4 6 House", "house.tmx 4,6"),
        ("script=go(&quot;house&quot;, x=4, y=6)", "house.tmx 4,6"),
        ("to=res://house.tscn&col=7&row=8", "house.tmx 7,8"),
        ("map=house&offset_x=1&offset_y=1&x_dest=9&y_dest=3", "house.tmx 9,3"),
        ("map=house&pos=(11, 12)", "house.tmx 11,12"),
        ("map=house.tmx,80,120", "house.tmx 10,15"),
        ("map=house&destX=-1&destY=-1", "house.tmx"),
        ("dest_map=The Old House&dest_x=5&dest_y=6", "house.tmx 5,6"),
        ("TargetMap=house&TargetPortalID=7", "house.tmx 16,17"),
        ("map=house&delay=7", "house.tmx"),
        ("exitUrl=.\\house.tmx#back", "house.tmx 16,17"),
        ("goto=house:back", "house.tmx 16,17"),
        ("wohin=house&ort=back", "house.tmx 16,17"),
        ("map=house&spawn=events", "house.tmx 2,2"),
    ];
    let folder = Folder::new();
    let places =
        [object(r#"id="1" name="back""#, (2, 2), ""), object(r#"id="7" name="back" type="door""#, (16, 17), "")];
    folder.write("house.tmx", map(&properties("name=The Old House"), &places));
    for (pairs, target) in cases {
        let escaped = door(&pairs.replace("&quot;", "\0")).replace('\0', "&quot;");
        folder.write("yard.tmx", map("", &[escaped]));
        assert_eq!(targets(&folder, &[]), [target], "{pairs}");
        assert_eq!(problems(&folder, &[]), [""; 0], "{pairs}");
    }
}

#[test]
fn a_name_that_only_happens_to_be_a_maps_is_no_door() {
    let cases = [
        "destroy_sound=cave",
        "level_music=cave",
        "script=scripts/cave/run.lua",
        "minimap=cave.png",
        "says=cave is dark",
        "map=cave mouth",
        "hp=2",
        "map=none",
        "link=https://example.com/cave.tmx",
    ];
    for pairs in cases {
        let folder = game(&[("yard.tmx", &[pairs]), ("cave.tmx", &[]), ("2.tmx", &[])]);
        assert_eq!(targets(&folder, &[]), [""; 0], "{pairs}");
    }
    let own_music =
        game(&[("a.tmx", &["tune=a"]), ("b.tmx", &["tune=b"]), ("c.tmx", &["tune=c"]), ("d.tmx", &["tune=a"])]);
    assert_eq!(targets(&own_music, &[]), [""; 0]);
}

#[test]
fn counting_makes_a_door_of_a_property_in_any_language() {
    let folder =
        game(&[("a.tmx", &["ziel=b", "ziel=c"]), ("b.tmx", &["ziel=a", "ziel=c"]), ("c.tmx", &["ziel=tavren"])]);
    assert_eq!(targets(&folder, &[]), ["b.tmx", "c.tmx", "a.tmx", "c.tmx", "dead"]);
}

#[test]
fn a_doubtful_property_is_named_and_door_overrides_the_counts() {
    let folder = game(&[("a.tmx", &["ziel=b", "level=b"]), ("b.tmx", &["ziel=gone"])]);
    assert!(folder.ok("check .").contains("(1 of 2); if they are, give --door ziel"));
    assert_eq!(targets(&folder, &["--door", "ZIEL"]), ["b.tmx", "dead"]);
    let output = folder.run(&["check", ".", "--door", "zeil"]);
    assert_eq!((output.status, output.err.contains("--door zeil")), (2, true));
}

#[test]
fn a_title_is_never_taken_for_the_file_that_it_starts_with() {
    let folder = game(&[("field.tmx", &["dest_map=Town Square", "dest_map=Town", "dest_map=Town Hall"])]);
    folder.write("square.tmx", map(&properties("name=Town Square"), &[]));
    folder
        .write("town.tmx", map(&properties("name=Old Town"), &[]))
        .write("city.tmx", map(&properties("name=Town"), &[]));
    assert_eq!(targets(&folder, &[]), ["square.tmx", "city.tmx", "dead"]);
}

#[test]
fn a_missing_map_is_not_taken_for_its_namesake_in_another_folder() {
    for missing in ["to=cave/boss.tmx", "to=boss.tmx", "to=../cave/boss.tmx"] {
        let folder =
            game(&[("cave/entry.tmx", &[missing]), ("forest/entry.tmx", &["to=boss.tmx"]), ("forest/boss.tmx", &[])]);
        assert_eq!(targets(&folder, &[]), ["dead", "forest/boss.tmx"], "{missing}");
        assert!(problems(&folder, &[])[0].ends_with("did you mean forest/boss.tmx?"));
    }
    let alone = game(&[("forest/entry.tmx", &["to=cave/boss.tmx"]), ("forest/boss.tmx", &[])]);
    assert_eq!(targets(&alone, &[]), ["dead"]);
}

#[test]
fn names_may_cross_folders_and_paths_may_start_elsewhere_if_the_game_does_so() {
    let by_name = game(&[
        ("town.tmx", &["to=house", "to=field"]),
        ("field.tmx", &["to=inn"]),
        ("in/house.tmx", &[]),
        ("in/inn.tmx", &[]),
    ]);
    assert_eq!(targets(&by_name, &[]), ["in/inn.tmx", "in/house.tmx", "field.tmx"]);
    let from_root = game(&[("maps/a.tmx", &["to=maps/b.tmx"]), ("maps/b.tmx", &[]), ("b.tmx", &[])]);
    assert_eq!(targets(&from_root, &[]), ["maps/b.tmx"]);
    let renamed = game(&[("a.tmx", &["to=assets/levels/b.json"]), ("b.tmx", &["to=assets/levels/a.json"])]);
    assert_eq!(targets(&renamed, &[]), ["b.tmx", "a.tmx"]);
}

#[test]
fn a_landing_outside_the_map_is_not_explained_away_as_pixels() {
    let folder = game(&[("a.tmx", &["act=warp b.tmx,4,6", "act=warp b.tmx,59,0"]), ("b.tmx", &["go=warp a.tmx,1,2"])]);
    assert_eq!(problems(&folder, &[]), ["landing: Gate at 1,1: 59,0 is outside b.tmx, which runs from 0,0 to 19,19"]);
    let in_pixels = game(&[("a.tmx", &["to=b.tmx,4,6", "to=b.tmx,80,8", "to=b.tmx,100,120"]), ("b.tmx", &[])]);
    assert_eq!(targets(&in_pixels, &[]), ["b.tmx 0,0", "b.tmx 10,1", "b.tmx 12,15"]);
}

#[test]
fn each_problem_has_its_file_and_line() {
    let doors: &[&str] =
        &["level=tavern&to=bar", "level=tavren", "level=tavern&to=barr", "level=tavern&to=seat", "level=torn"];
    let folder = game(&[("town.tmx", doors)]);
    let places =
        [("bar", 1), ("seat", 2), ("seat", 3)].map(|(name, x)| object(&format!(r#"name="{name}""#), (x, 0), ""));
    let art = "<tileset firstgid=\"1\" name=\"art\" tilewidth=\"8\" tileheight=\"8\">\n<image source=\"gone.png\"/></tileset>";
    folder.write("tavern.tmx", map(art, &places)).write("torn.tmx", "<map\n\n<");
    folder.write("odd.tmx", map(&csv_layer(r#"name="ground" width="2" height="1""#, "0,9"), &[]));
    let output = folder.run(&["check", "town.tmx", "tavern.tmx", "torn.tmx", "odd.tmx"]);
    let lines = Vec::from_iter(output.out.lines());
    let expected = [
        "doors: property level of class door names a map by its path from the door's folder (4 of 5)",
        "  property to is the name of an object or a layer there (2 of 3)",
        "odd.tmx:3: 1 tile number that no tileset has: 8 (the first is in ground at 1,0)",
        "tavern.tmx:4: missing file: gone.png",
        "torn.tmx:",
        "town.tmx:6: Gate at 1,1: tavren is not among the maps: did you mean tavern.tmx?",
        "town.tmx:7: Gate at 1,1: tavern.tmx has no place called barr: did you mean bar?",
        "town.tmx:8: Gate at 1,1: tavern.tmx has 2 places called seat",
        "4 maps, 5 doors, 6 problems",
    ];
    assert_eq!((output.status, lines.len()), (1, expected.len()), "{}", output.out);
    lines.iter().zip(expected).for_each(|(line, start)| assert!(line.starts_with(start), "{line}"));
}

#[test]
fn ignore_excuses_a_name_and_a_map_that_was_not_asked_about_is_no_problem() {
    let folder = game(&[("a.tmx", &["level=b", "level=b", "level=overworld", "level=mod/x"]), ("b.tmx", &["level=a"])]);
    assert_eq!(problems(&folder, &["--ignore", "Overworld"]).len(), 1);
    assert!(folder.ok("check . --ignore overworld --ignore mod/*").contains("--ignore excuses 2 doors"));
    folder.write("a.tmx", map("", &[door("to=b.tmx")]));
    assert!(folder.ok("check a.tmx").contains("not checked: 1 door to maps that are not on the command line"));
    assert_eq!(folder.run(&["check", "a.tmx", "nowhere.tmx"]).status, 2);
}

#[test]
fn solid_finds_landings_on_tiles_in_shapes_and_on_layers() {
    let folder = game(&[("a.tmx", &["to=b.tmx,0,0", "to=b.tmx,1,0", "to=b.tmx,5,5", "to=b.tmx#wide"])]);
    folder.image("t.png", "RG");
    let tileset = format!(
        r#"<tileset firstgid="1" name="t" tilewidth="1" tileheight="1"><image source="t.png"/><tile id="1">{}</tile></tileset>"#,
        properties("solid=true")
    );
    let walls = csv_layer(r#"name="walls" width="2" height="1""#, "1,2");
    let wide = r#"<object name="wide" x="0" y="0" width="24" height="8"/>"#.to_owned();
    folder.write("b.tmx", map(&(tileset + &walls), &[object(r#"type="collision""#, (5, 5), ""), wide]));
    let blocked =
        |what: &str| Vec::from_iter(problems(&folder, &["--solid", what]).iter().map(|it| it[22..25].to_owned()));
    assert_eq!(blocked("solid=true"), ["1,0"]);
    assert_eq!(blocked("class=collision"), ["5,5"]);
    assert_eq!(blocked("walls"), ["0,0", "1,0"]);
    assert_eq!(folder.run(&["check", ".", "--solid", "wlals"]).status, 2);
}

#[test]
fn from_finds_the_maps_that_no_door_or_border_leads_to() {
    let folder = game(&[
        ("a.tmx", &["to=b.tmx"]),
        ("b.tmx", &[]),
        ("c.tmx", &["to=a.tmx"]),
        ("east.tmx", &[]),
        ("far.tmx", &[]),
    ]);
    let maps = [("b", 0), ("east", 160), ("far", 900)]
        .map(|(name, x)| json!({"fileName": format!("{name}.tmx"), "x": x, "y": 0}));
    folder.write("land.world", json!({"type": "world", "maps": maps}).to_string());
    let expected = ["c", "far"].map(|name| format!("unreachable: no path of doors leads from a.tmx to {name}.tmx"));
    for start in ["a.tmx", "./a.tmx", "A"] {
        assert_eq!(problems(&folder, &["--from", start]), expected);
    }
    assert!(folder.run(&["check", ".", "--from", "a"]).out.contains("only scripts"));
    assert_eq!(folder.run(&["check", ".", "--from", "z"]).status, 2);
    assert_eq!(targets(&folder, &[]).len(), 2);
}

#[test]
fn dot_has_an_arrow_for_each_pair_of_maps_and_quotes_their_names() {
    let folder = game(&[("a\".tmx", &["to=b.tmx", "to=b.tmx", "to=gone.tmx"]), ("b.tmx", &[])]);
    let output = folder.run(&["check", ".", "--dot"]);
    assert!(output.out.starts_with("digraph doors {") && output.out.ends_with("}\n"));
    assert!(output.out.contains(r#""a\".tmx" -> "b.tmx" [label=2];"#), "{}", output.out);
    assert!(output.out.contains(r#"-> "gone.tmx?" [color=red];"#));
    assert_eq!((output.status, output.err.contains("gone.tmx is not among the maps")), (1, true));
}

#[test]
fn ldtk_levels_are_named_by_fields_and_by_references() {
    let entity = |iid: &str, field: &str, kind: &str, value: Value| {
        let fields = json!([{"__identifier": field, "__type": kind, "__value": value}]);
        json!({"__identifier": "Door", "iid": iid, "defUid": 1, "px": [8, 16], "__pivot": [0, 0], "width": 8, "height": 8, "fieldInstances": fields})
    };
    let level = |name: &str, x: i64, entity: Value| {
        let layer = json!({"__identifier": "Things", "__type": "Entities", "__gridSize": 8, "__cWid": 4, "__cHei": 4, "layerDefUid": 1, "entityInstances": [entity]});
        json!({"identifier": name, "worldX": x, "worldY": 0, "pxWid": 32, "pxHei": 32, "layerInstances": [layer]})
    };
    let levels = [
        level("Hall", 0, entity("one", "level", "String", json!("Cave"))),
        level("Cave", 100, entity("two", "link", "EntityRef", json!({"entityIid": "three"}))),
        level("Pit", 200, entity("three", "link", "EntityRef", json!({"entityIid": "gone"}))),
    ];
    let folder = Folder::new();
    folder.write(
        "game.ldtk",
        json!({"jsonVersion": "1.5.3", "defaultGridSize": 8, "worldLayout": "Free", "defs": {"layers": [{"uid": 1}], "tilesets": [], "entities": []}, "levels": levels}).to_string(),
    );
    let report = report(&folder, &["--from", "Hall"]);
    assert_eq!(report["doors"][0]["to"]["level"], "Cave");
    assert_eq!(report["doors"][1]["to"], json!({"file": "./game.ldtk", "level": "Pit", "x": 1, "y": 2}));
    assert_eq!(problems(&folder, &["--from", "Hall"]), ["landing: Pit: Door at 1,2: Pit has no place called gone"]);
}

#[test]
fn nothing_from_a_file_reaches_the_terminal_as_a_control() {
    let folder = game(&[("a.tmx", &["to=b.tmx", "to=\u{9b}2J\u{1b}c.tmx"]), ("b.tmx", &[])]);
    for form in [&[][..], &["--json"], &["--dot"]] {
        let output = folder.run(&[&["check", "."], form].concat());
        assert!(output.status == 1 && !(output.out + &output.err).contains(['\u{9b}', '\u{1b}']), "{form:?}");
    }
}
