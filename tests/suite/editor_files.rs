//! Odd files that editors write, and open. Each fixture stands for a kind.

use std::path::Path;

use serde_json::json;
use tilescroll::{ErrorKind, Map};

use crate::support::emulator::Kind;
use crate::support::pty::Screen;
use crate::support::{Folder, csv_layer, tmx};
use crate::tiled::packed;

const ONE_TILE: &str = r#"width="1" height="1" tilewidth="1" tileheight="1""#;

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn tileset(first_gid: u32, image: &str) -> String {
    format!(r#"<tileset firstgid="{first_gid}" tilewidth="1" tileheight="1"><image source="{image}"/></tileset>"#)
}

#[test]
fn what_tiled_opens_shows_its_red_tile() {
    for name in ["tga.tmx", "map-as-image.tmx", "no-data.tmx", "hidden-svg.tmx", "world/a.world"] {
        assert_eq!(Folder::new().picture(&format!("{} --zoom 1", fixture(&format!("tiled/{name}")))), "R", "{name}");
    }
    assert_eq!(Folder::new().info(&fixture("tiled/latin1-path/m.tmx"))["missing_files"], json!([]));
    let hexagons = Folder::new().info(&fixture("tiled/odd-hex.tmx"));
    assert_eq!((&hexagons["tile_width"], &hexagons["pixel_height"]), (&json!(65), &json!(2702)));
}

#[test]
fn tile_data_may_be_mislabelled_or_have_fractions() {
    let folder = Folder::new();
    let labelled = |label: &str, really: &str| {
        format!(r#"<layer><data encoding="base64" compression="{label}">{}</data></layer>"#, packed(&[2], really))
    };
    let object = r#"<objectgroup><object gid="2.0" y="1"/></objectgroup>"#.to_owned();
    for body in [labelled("zlib", "gzip"), labelled("gzip", "zlib"), csv_layer("", "2.0"), object] {
        folder.image("a.png", "RG").write("a.tmx", tmx(ONE_TILE, &(tileset(1, "a.png") + &body)));
        assert_eq!(folder.picture("a.tmx --zoom 1"), "G", "{body}");
    }
    let layers = json!([{"type": "tilelayer", "data": [2.0]}, {"type": "tilelayer", "name": "none"}]);
    folder.write(
        "a.json",
        json!({"width": 1, "height": 1, "tilewidth": 1, "tileheight": 1, "layers": layers}).to_string(),
    );
    assert_eq!(folder.ok("dump a.json"), "1\n");
}

#[test]
fn an_old_image_layer_is_moved_by_x_and_y_and_widens_the_picture() {
    let folder = Folder::new();
    folder
        .image("a.png", "R")
        .write("a.tmx", tmx(ONE_TILE, r#"<imagelayer x="2" y="1"><image source="a.png"/></imagelayer>"#));
    assert_eq!(folder.picture("a.tmx --zoom 1"), "... ..R");
}

#[test]
fn a_parent_folder_is_that_of_the_path_and_not_of_a_link_in_it() {
    let folder = Folder::new();
    folder.write("far/maps/a.tmx", tmx(ONE_TILE, &(tileset(1, "../a.png") + &csv_layer("", "1"))));
    folder.image("far/a.png", "G").image("a.png", "R");
    std::os::unix::fs::symlink("far/maps", folder.path("maps")).unwrap();
    assert_eq!(folder.picture("maps/a.tmx --zoom 1"), "R");
}

#[test]
fn an_image_in_another_format_or_a_bad_shape_costs_only_itself() {
    let folder = Folder::new();
    let shapes = r#"<objectgroup><object x="nan"/><object><polygon points="1,x"/></object><object gid="1" x="2" y="1"/></objectgroup>"#;
    for bad in ["bad.svg", "bad.psd", "avif.png"] {
        let body = [&tileset(1, "a.png"), &tileset(2, bad), &csv_layer("", "1,2,0"), shapes].join("\n");
        folder.image("a.png", "R").write("bad.svg", "<svg/>").write("bad.psd", "8BPS");
        folder.write("avif.png", b"\0\0\0 ftypavif");
        folder.write("a.tmx", tmx(&ONE_TILE.replacen('1', "3", 1), &body));
        let picture = folder.picture("a.tmx --zoom 1");
        assert!(picture.starts_with('R') && picture.ends_with('R'), "{bad}: {picture}");
        let problems = folder.info("a.tmx")["not_drawn"].to_string();
        assert!([bad, "a.tmx:6: x", "points"].iter().all(|part| problems.contains(part)), "{problems}");
    }
}

#[test]
fn an_error_in_a_file_that_a_map_uses_names_both() {
    let folder = Folder::new();
    folder.write("a.tsx", "\n<tileset tilewidth=\"0\"><image source=\"a.png\"/></tileset>");
    folder.write("a.tmx", tmx(ONE_TILE, r#"<tileset firstgid="1" source="a.tsx"/>"#));
    folder.write("a.world", r#"{"maps": [{"fileName": "a.tmx"}]}"#);
    folder.refuses(
        "info a.world",
        &["a.tsx:2: a tile cannot be 0 pixels wide or high (used by a.tmx:3) (used by a.world)"],
    );

    let error = Map::open(folder.path("a.tmx")).unwrap_err();
    assert_eq!((error.file(), error.line()), (Some(folder.path("a.tsx").as_path()), Some(2)));
    assert_eq!(Vec::from_iter(error.used_by()), [folder.path("a.tmx")]);
    folder.write("b.txt", "1").write("b.toml", "\n[tiles").refuses("info b.txt", &["b.toml:2", "b.txt"]);
}

#[test]
fn the_inspector_lists_what_is_inherited_listed_or_null() {
    let folder = Folder::new();
    let inner = json!([{"type": "string", "value": "sword"}, {"type": "list", "value": [{"type": "int", "value": 3}]}]);
    let layer =
        json!({"type": "tilelayer", "data": [1], "properties": [{"name": "loot", "type": "list", "value": inner}]});
    folder.write(
        "a.tmj",
        json!({"width": 1, "height": 1, "tilewidth": 1, "tileheight": 1, "layers": [layer]}).to_string(),
    );
    let fields = json!([{"__identifier": "music", "__value": null}]);
    let level = json!({"identifier": "A", "pxWid": 16, "pxHei": 16, "layerInstances": [], "fieldInstances": fields});
    folder.write("a.ldtk", json!({"defs": {}, "levels": [level]}).to_string());
    let own = |name: &str| folder.path(name).to_str().unwrap().to_owned();
    for (path, expected) in [
        (fixture("tiled/typed-tile.tmx"), &["object Chest", "gold = 50"][..]),
        (fixture("tiled/list.tmx"), &["loot = [sword, 3]"]),
        (own("a.tmj"), &["loot = [sword, [3]]"]),
        (own("a.ldtk"), &["music = null"]),
    ] {
        let mut screen = Screen::viewer(Kind::Basic, (80, 24), &[&path]);
        screen.shows("q quit").send("i");
        for text in expected {
            screen.shows(text);
        }
    }
}

#[test]
fn big_ldtk_tiles_follow_their_pivot_and_mirror_about_their_cell() {
    let (folder, project) = (Folder::new(), std::fs::read_to_string(fixture("ldtk/pivot.ldtk")).unwrap());
    std::fs::copy(fixture("ldtk/big.png"), folder.path("big.png")).unwrap();
    let no_pivot = project.replace(r#""tilePivotX": 1"#, r#""tilePivotX": 0"#);
    for (project, flips, row) in
        [(&project, 0, ".RR.."), (&project, 1, "..RR."), (&no_pivot, 0, "..RR."), (&no_pivot, 1, ".RR..")]
    {
        folder.write("a.ldtk", project.replace(r#""f": 0"#, &format!(r#""f": {flips}"#)));
        assert_eq!(folder.picture("a.ldtk --zoom 1"), format!("..... {row} {row} ..... ....."));
        assert_eq!(folder.ok("dump a.ldtk").lines().nth(2), Some("-1,-1,0,-1,-1"));
    }
}

#[test]
fn what_ldtk_opens_has_no_problems() {
    for name in ["deleted-tileset.ldtk", "icc.ldtk", "backup/m/backups/0000_2020-01-01_00-00-00/m.ldtk"] {
        assert_eq!(Map::open(fixture(&format!("ldtk/{name}"))).unwrap().problems(), [], "{name}");
    }
    let from_inside = Folder::at(Path::new(&fixture("ldtk/backup/m/backups/0000_2020-01-01_00-00-00")));
    assert_eq!(from_inside.run(&["info", "m.ldtk"]).status, 0);
    let folder = Folder::new();
    assert_eq!(folder.picture(&format!("{} --zoom 1", fixture("ldtk/aseprite-frames/m.ldtk"))), "RGBY");

    let layer = json!({"__type": "IntGrid", "__cWid": 3, "__cHei": 1, "__gridSize": 16, "intGridCsv": [-1, 0, 1]});
    let level = json!({"identifier": "A", "pxWid": 48, "pxHei": 16, "layerInstances": [layer]});
    folder.write("a.ldtk", json!({"defs": {"layers": [{}]}, "levels": [level]}).to_string());
    assert_eq!(folder.ok("dump a.ldtk"), "-1,-1,1\n");
}

#[test]
fn files_of_other_programs_are_named_as_that_whatever_they_are_called() {
    let cases: [(&[u8], &str); 12] = [
        (br#"{"tileswide": 1, "tilewidth": 16, "layers": [{"tiles": [{"tile": 0}]}]}"#, "Pyxel Edit"),
        (br#"<tilemap tileswide="1" tilewidth="16"><layer number="0"/></tilemap>"#, "Pyxel Edit"),
        (b"tileswide 2\ntileshigh 4\n\nlayer 0\n0,1,\n0,1,\n0,1,\n0,1,\n", "Pyxel Edit"),
        (b"[header]\nwidth=2\nheight=6\n\n[layer]\ndata=\n0,1,\n0,1,\n0,1,\n0,1,\n0,1,\n0,1\n", "Flare"),
        (b"tBIN10\x04\0\0\0Farm", "tBIN"),
        (b"[gd_resource type=\"TileSet\" format=3]\n", "Godot"),
        (b"pico-8 cartridge // http://www.pico-8.com\nversion 41\n__map__\n0101\n0101\n", "PICO-8"),
        (br#"{"autoplayBgm":false,"height":1,"tilesetId":1,"width":2,"data":[1,2]}"#, "RPG Maker"),
        (br#"{"ogmoVersion":"3.4.0","layers":[{"data2D":[[1,2],[3,4]]}]}"#, "Ogmo"),
        (b"\x93NUMPY\x01\x00v\x00{'descr': '<i8'}", "numpy"),
        (br#"{"jsonVersion":"0.3.2","defs":{},"levels":[]}"#, "LDtk before 0.4"),
        (br#"{"jsonVersion":1,"defs":[],"levels":3}"#, "LDtk before 0.4"),
    ];
    for (content, program) in cases {
        let folder = Folder::new();
        for name in ["map.json", "map"] {
            folder.write(name, content).refuses(&format!("info {name}"), &[name, program]);
        }
        assert_eq!(Map::open(folder.path("map")).unwrap_err().kind(), ErrorKind::Unsupported);
        if !program.starts_with("LDtk") {
            folder.write("map.txt", content).refuses("info .", &["no maps", "passed over 2 files"]);
        }
    }
}

#[test]
fn an_image_may_be_named_without_its_extension() {
    let folder = Folder::new();
    folder.image("a.png", "R").image("b.v2.png", "G").image("c.png", "B").image("c/1.png", "R");
    folder.image("d", "Y").image("d.png", "R");
    for (source, picture) in [("a", "R"), ("b.v2", "G"), ("c", "B"), ("d", "Y")] {
        folder.write("a.tmx", tmx(ONE_TILE, &(tileset(1, source) + &csv_layer("", "1"))));
        assert_eq!(folder.picture("a.tmx --zoom 1"), picture, "{source}");
    }
    folder.write("a.tmx", tmx(ONE_TILE, &tileset(1, "e"))).refuses("info a.tmx", &["missing file: e\n"]);
}
