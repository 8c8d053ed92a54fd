//! Files that are damaged, absurd or of another kind get a message, and never a panic, a hang or a picture.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;
use serde_json::json;
use tilescroll::{Look, Map, MapView};

use crate::support::{Folder, ISLAND, check, csv_layer, tmx};
use crate::{godot, images, ldtk, tiled};

const SMALL: &str = r#"width="2" height="1" tilewidth="8" tileheight="8""#;

fn base64_layer(gids: &[u32]) -> String {
    format!(r#"<layer><data encoding="base64" compression="zlib">{}</data></layer>"#, tiled::packed(gids, "zlib"))
}

#[test]
fn faults_in_a_tiled_map_name_the_file_the_line_and_the_cause() {
    let cases = [
        (tmx(SMALL, &csv_layer("", "1")), "map.tmx:3", "2x1 tiles are declared, but the data has 1"),
        (tmx(SMALL, &csv_layer("", "1,2,3")), "map.tmx:3", "more tiles"),
        (tmx(SMALL, &csv_layer("", "1,\nx")), "map.tmx:4", "\"x\""),
        (tmx(SMALL, &base64_layer(&[1])), "map.tmx:3", "fewer"),
        (tmx(SMALL, &base64_layer(&vec![0; 1 << 20])), "map.tmx:3", "more than the 2 tiles"),
        (tmx(SMALL, r#"<layer><data encoding="base64" compression="lzma">AAAA</data></layer>"#), "map.tmx:3", "lzma"),
        (tmx(&SMALL.replace('8', "0"), ""), "map.tmx:2", "0 pixels"),
        (tmx(&SMALL.replace('8', "99999"), ""), "map.tmx:2", "limit of 8192"),
        (tmx(&SMALL.replace('2', "-2"), ""), "map.tmx:2", "-2x1"),
        (
            tmx(SMALL, &csv_layer(r#"width="100000" height="100000""#, "1")),
            "map.tmx:3",
            "tiles in all layers is over the limit",
        ),
        (tmx(SMALL, &csv_layer(r#"offsetx="NaN""#, "1,1")), "map.tmx:3", "offsetx"),
        (tmx(&format!(r#"{SMALL} orientation="spherical""#), ""), "map.tmx:2", "spherical"),
        (tmx(SMALL, &("<group>".repeat(60) + &"</group>".repeat(60))), "map.tmx:3", "limit of 50"),
        (tmx(SMALL, &"<group>".repeat(100_000)), "map.tmx:3", "limit of 128"),
        (tmx(SMALL, &"<imagelayer/>".repeat(70_000)), "map.tmx:3", "limit of 65536"),
        (tmx(SMALL, r#"<tileset firstgid="1" source="map.tmx"/>"#), "map.tmx:2", "a Tiled map, not a tileset"),
        (tmx(SMALL, r#"<objectgroup><object template="map.tmx"/></objectgroup>"#), "map.tmx:2", "not a template"),
        ("{\"layers\":".repeat(1000), "map.tmx", "limit"),
        ("<html></html>".to_owned(), "map.tmx:1", "not a Tiled map"),
    ];
    for (text, place, cause) in cases {
        Folder::new().write("map.tmx", text).refuses("render map.tmx", &[place, cause]);
    }
}

#[test]
fn empty_cut_and_mislabelled_files_are_refused_in_every_format() {
    let (folder, island) = (Folder::new(), std::fs::read(ISLAND).unwrap());
    let png = std::fs::read(folder.image("whole.png", "RGB BGR").path("whole.png")).unwrap();
    let project = ldtk::project(ldtk::with_layers(json!([ldtk::int_grid()])));
    let wholes = [
        ("a.pcx", island),
        ("a.png", png),
        ("a.xp", images::rexpaint(&[[(65, false); 6]])),
        ("a.tmx", tmx(SMALL, "").into()),
        ("a.ldtk", project.into()),
    ];
    for (name, whole) in wholes {
        for content in [&whole[..0], &whole[..9], &whole[..whole.len() / 2], b"hello\n"] {
            folder.write(name, content).refuses(&format!("render {name}"), &[name]);
        }
    }
    folder.write("a.txt", [0, 1, 2, 10, 49, 10]).refuses("render a.txt", &["a.txt", "binary"]);
    folder.write("a.json", r#"{"name": "a package"}"#).refuses("render a.json", &["a.json", "no other known format"]);
    folder
        .write("a.json", "// saved today\n{\"layers\": [{\"data\": [\n1, 2,\n3, 4\n]}]}")
        .refuses("render a.json", &["a.json", "does not start as"]);
    let odd_layer = json!({"width": 1, "height": 1, "tilewidth": 1, "tileheight": 1, "layers": [{"type": "tiles"}]});
    folder.write("a.json", odd_layer.to_string()).refuses("render a.json", &["a.json:1", "not a type of layer"]);
    folder
        .write("a.world", r#"{"maps": [{"fileName": "a.world"}]}"#)
        .refuses("render a.world", &["a.world", "not a Tiled map"]);
}

#[test]
fn an_image_is_measured_before_it_is_unpacked() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 60_000, 60_000);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
    Folder::new()
        .write("huge.png", bytes)
        .refuses("info huge.png", &["huge.png", "pixels in all images is over the limit"]);
}

#[test]
fn a_template_cannot_be_multiplied_without_bound() {
    let folder = Folder::new();
    folder.write(
        "a.tx",
        format!(
            r#"<template><object><properties><property name="a">{}</property></properties></object></template>"#,
            "x".repeat(1 << 22)
        ),
    );
    folder.write(
        "map.tmx",
        tmx(SMALL, &format!("<objectgroup>{}</objectgroup>", r#"<object template="a.tx"/>"#.repeat(9999))),
    );
    folder.refuses("info map.tmx", &["map.tmx:3", "bytes of objects", "limit"]);
}

#[test]
fn a_map_cannot_name_a_device_a_pipe_or_a_folder_as_a_file() {
    let folder = Folder::new();
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    for (source, cause) in [("/dev/null", "device"), ("pipe", "pipe"), ("..", "folder")] {
        folder.write("map.tmx", tmx(SMALL, &format!(r#"<tileset source="{source}"/>"#)));
        folder.refuses("render map.tmx", &[source, cause]);
    }
    folder.refuses("info /dev/null", &["device"]);
}

/// One of some named texts, in which a few digits have become odd numbers.
fn with_other_numbers(samples: Vec<(&'static str, String)>) -> impl Strategy<Value = (&'static str, String)> {
    let number = select(&["0", "-1", "3", "0.001", "8192", "-999999999", "1073741824", "4294967295", "1e30"][..]);
    (select(samples), vec((any::<Index>(), number), 1..4)).prop_map(|((name, mut text), changes)| {
        for (which, number) in changes {
            let digit = *which.get(&Vec::from_iter(text.match_indices(char::is_numeric).map(|(at, _)| at)));
            text.replace_range(digit..=digit, number);
        }
        (name, text)
    })
}

#[test]
fn no_change_to_a_number_panics_the_loader_or_the_painter() {
    let tileset = r#"<tileset firstgid="1" tilewidth="2" tileheight="2" margin="0" spacing="0" tilerendersize="grid"><tileoffset x="1" y="1"/><image source="sheet.png"/>
        <tile id="0"><animation><frame tileid="1" duration="5"/></animation></tile></tileset>"#;
    let objects = r#"<objectgroup parallaxx="1" offsetx="0"><object gid="1" x="1" y="2" width="3" height="4" rotation="5"/></objectgroup>
        <imagelayer offsety="1" repeatx="1"><image source="sheet.png"/></imagelayer>
        <layer x="0"><data encoding="csv"><chunk x="0" y="0" width="1" height="1">536870913</chunk></data></layer>"#;
    let mut samples = Vec::from_iter(["orthogonal", "isometric", "hexagonal", "oblique"].map(|orientation| {
        let attributes =
            format!(r#"{SMALL} orientation="{orientation}" hexsidelength="2" skewx="1" skewy="1" infinite="1""#);
        ("a.tmx", tmx(&attributes, &[tileset, &csv_layer("", "1,2"), objects].concat()))
    }));
    samples.push(("a.ldtk", ldtk::project(ldtk::with_layers(json!([ldtk::int_grid()])))));
    let (folder, opened) = (Folder::new(), Cell::new(0));
    folder.image("sheet.png", "RGW. BYW.");

    let file = with_other_numbers(samples);
    let (zoom, distance) = (select(&[8.0, 1e-9, 0.01, 65_536.0][..]), select(&[0, i64::MAX][..]));
    check(1500, (file, zoom, distance.clone(), distance), |((name, text), zoom, columns, rows)| {
        if let Ok(map) = Map::open(folder.write(name, &text).path(name)) {
            let mut view = MapView::new(map, Look { zoom, grid: true, ..Look::default() });
            view.scroll(columns, rows);
            view.render(Rect::new(0, 0, 9, 5), &mut Buffer::empty(Rect::new(0, 0, 9, 5)));
            opened.set(opened.get() + 1);
        }
    });
    assert!(opened.get() > 300, "only {} reached the painter", opened.get());
}

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";

fn using_image(source: &str) -> String {
    tmx(SMALL, &format!(r#"<tileset tilewidth="8" tileheight="8"><image source="{source}"/></tileset>"#))
}

#[test]
fn a_cut_image_is_a_broken_file_in_every_format() {
    let folder = Folder::new();
    let noise = image::RgbImage::from_fn(32, 32, |x, y| image::Rgb([x * y * 7, x * 31, y * y].map(|it| it as u8)));
    for extension in ["png", "jpg", "gif", "bmp", "webp", "tga", "tiff", "ppm"] {
        let name = format!("a.{extension}");
        noise.save(folder.path(&name)).unwrap();
        folder.write("map.tmx", using_image(&name)).ok("info map.tmx");
        let whole = std::fs::read(folder.path(&name)).unwrap();
        let last_byte = matches!(extension, "jpg" | "webp").then_some(whole.len() - 1);
        for length in (0..20).map(|step| whole.len() * step / 20).chain([1, 3, 9]).chain(last_byte) {
            let map = Map::open(folder.write(&name, &whole[..length]).path("map.tmx")).unwrap();
            let files = Vec::from_iter(map.problems().iter().map(|problem| problem.file()));
            assert_eq!(files, [Some(&*folder.path(&name))], "{length} bytes: {:?}", map.problems());
        }
    }
}

#[test]
fn an_icon_with_no_alpha_is_not_drawn_and_is_not_broken() {
    let folder = Folder::new();
    image::RgbImage::new(8, 8).save(folder.path("a.ico")).unwrap();
    assert!(folder.write("map.tmx", using_image("a.ico")).ok("info map.tmx").contains("not drawn"));
}

#[test]
fn a_broken_image_fails_info_and_render() {
    let folder = Folder::new();
    folder.write("bad.png", "no picture").write("bad.tga", "no picture, but as long as a header");
    for source in ["bad.png", "bad.tga", "map.tmx", "/dev/null", "."] {
        folder.write("map.tmx", using_image(source));
        for command in ["info map.tmx", "render map.tmx"] {
            folder.refuses(command, &["broken file", source]);
        }
        folder.refuses("info .", &["1 of 1 map is broken"]);
        assert_eq!(folder.info("map.tmx")["broken_files"].as_array().unwrap().len(), 1);
    }
    folder.write("a.csv", "1,2\n").image("tiles/1.png", "R").write("tiles/2.png", "no picture");
    folder.refuses("render a.csv --tileset tiles", &["broken file", "2.png"]);
}

#[test]
fn a_git_lfs_pointer_is_named_with_its_remedy_in_place_of_any_file() {
    let cases = [
        ("a.png", using_image("a.png")),
        ("a.svg", using_image("a.svg")),
        ("a.tsx", tmx(SMALL, r#"<tileset source="a.tsx"/>"#)),
        ("a.tx", tmx(SMALL, r#"<objectgroup><object template="a.tx"/></objectgroup>"#)),
        ("map.tmx", String::new()),
    ];
    for (name, map) in cases {
        let folder = Folder::new();
        folder.write("map.tmx", map).write(name, LFS_POINTER);
        for command in ["info map.tmx", "render map.tmx"] {
            folder.refuses(command, &[name, "Git LFS", "git lfs pull"]);
        }
    }
    for name in ["a.json", "a.csv", "a.ldtk", "a.pcx"] {
        let output = Folder::new().write(name, LFS_POINTER).run(&["info", "."]);
        assert!(output.status == 1 && output.out.contains("Git LFS"), "{name}: {}", output.err);
    }
}

#[test]
fn conflict_markers_are_named_with_their_line_in_any_file() {
    let conflict = |first: &str| format!("{first}\n<<<<<<< HEAD\n1,2\n||||||| base\n=======\n1,3\n>>>>>>> other\n");
    let folder = Folder::new();
    folder.write("a.tmx", tmx(SMALL, r#"<tileset source="a.tsx"/>"#)).write("a.txt", "1,2\n");
    let cases = [
        ("m.txt", "#####", "m.txt"),
        ("m.csv", "1,1", "m.csv"),
        ("m.tmx", "<map>", "m.tmx"),
        ("m.json", r#"{"layers": ["#, "m.json"),
        ("m.ldtk", "{", "m.ldtk"),
        ("m.world", "{", "m.world"),
        ("a.tsx", "<tileset>", "a.tmx"),
        ("a.toml", "[tiles]", "a.txt"),
    ];
    for (name, first, opened) in cases {
        for text in [conflict(first), conflict(first).replace('\n', "\r\n")] {
            folder
                .write(name, text)
                .refuses(&format!("info {opened}"), &[&format!("{name}:2: this is an unresolved merge")]);
        }
    }
    let listed = Folder::new().write("m.csv", "<<<<<<< HEAD\n1\n=======\n>>>>>>> other\n").run(&["info", "."]);
    assert!(listed.out.contains("m.csv:1: this is an unresolved merge"), "{}", listed.err);
    for belts in ["<<<<<<<\n=======\n>>>>>>>\n", "<<<<<<< @\n=======\n#########\n"] {
        assert_eq!(folder.write("belts.txt", belts).info("belts.txt")["height"], 3);
    }
}

#[test]
fn faults_in_a_godot_scene_name_the_file_the_line_and_the_cause() {
    use godot::{RED, layer, node, scene};
    let whole = scene(&[&layer("A", ".", &[(0, 0, RED)], "")]);
    let with_data = |data: &str| scene(&[&node("A", "TileMapLayer", ".", &format!("tile_map_data = {data}"))]);
    let nested = (0..200).map(|depth| node("N", "Node2D", &vec!["N"; depth].join("/").max(".".to_owned()), ""));
    let cases = [
        (whole[..whole.find("AAAA").unwrap()].to_owned(), "a.tscn:8", "string"),
        (scene(&["<<<<<<< ours\nz_index = 1\n=======\nz_index = 2\n>>>>>>> theirs\n"]), "a.tscn:7", "merge"),
        (with_data("PackedByteArray(0, 0, 1, 2)"), "a.tscn:7", "cut short"),
        (with_data("PackedByteArray(9, 0)"), "a.tscn:7", "version 9"),
        (with_data(r#"PackedByteArray("!")"#), "a.tscn:7", "tile_map_data"),
        (with_data(&"[".repeat(100_000)), "a.tscn:8", "nest"),
        (scene(&[&String::from_iter(nested)]), "a.tscn:263", "limit of 128"),
        (scene(&[&"[node name=\"Root\"]\n".repeat(200)]), "a.tscn:134", "limit of 128"),
        (scene(&[&node(&"N".repeat(20_000), "Node", ".", "")]), "a.tscn:7", "limit of 16384"),
        (scene(&[&"a=0\n".repeat(1 << 21)]), "a.tscn", "equals signs"),
        ("[gd_scene format=3]\n[node name=\"A\" parent=\".\"]\n".to_owned(), "a.tscn", "no root"),
    ];
    for (text, place, cause) in cases {
        godot::project().write("a.tscn", text).refuses("render a.tscn", &[place, cause]);
    }
    let folder = godot::project();
    folder
        .write("a.tscn", whole)
        .write("tiles.tres", godot::TILE_SET.replace("Vector2i(0, 1)", "Vector2i(0, 9999999)"));
    folder.refuses("render a.tscn", &["tiles.tres:", "limit of 8192"]);
}

#[test]
fn a_cycle_of_godot_scenes_is_refused() {
    use godot::{THING, instance, layer, scene};
    let folder = godot::project();
    folder.write("room.tscn", scene(&[&instance("Thing", "thing", "")]));
    folder.write("thing.tscn", scene(&[&instance("Room", "room", "")]));
    folder.refuses("info room.tscn", &["thing.tscn:7", "an instance of itself"]);
    folder.write("room.tscn", scene(&[&layer("A", ".", &[(0, 0, THING), (1, 0, THING)], "")]));
    folder.refuses("info room.tscn", &["room.tscn:7", "an instance of itself, through a scene that is used as a tile"]);
}

#[test]
fn a_godot_scene_that_multiplies_is_refused() {
    // Each scene has ten instances of the one before.
    let refuses = |first: &str, count: u32, limit: &str| {
        let folder = godot::project();
        folder.write("0.tscn", godot::scene(&[first]));
        let instances = String::from_iter((0..10).map(|index| godot::instance(&format!("N{index}"), "room", "")));
        for number in 1..=count {
            let text = godot::scene(&[&instances]).replace("room.tscn", &format!("{}.tscn", number - 1));
            folder.write(&format!("{number}.tscn"), text);
        }
        folder.refuses(&format!("info {count}.tscn"), &[".tscn:", limit]);
    };
    refuses("", 12, "nodes and their settings");
    refuses(&format!("metadata/text = \"{}\"\n", "a".repeat(1 << 20)), 4, "each time that they are used");
    refuses(&format!("metadata/list = [{}]\n", "0,".repeat(10_000)), 4, "bytes of objects");
}

#[test]
fn no_change_to_a_number_in_a_godot_scene_panics_the_loader_or_the_painter() {
    use godot::{CORNERS, RED, THING, TILE_SET, layer, node, scene};
    let placed =
        "position = Vector2(1, 1)\nscale = Vector2(1, 1)\nrotation = 0\nskew = 0\nz_index = 0\ny_sort_origin = 0";
    let framed = "texture = ExtResource(\"sheet\")\nhframes = 1\nframe = 0\ntexture_repeat = 2\nregion_enabled = true";
    let level = scene(&[
        &layer("A", ".", &[(0, 0, RED), (1, 0, THING), (2, 0, CORNERS)], placed),
        &node("Sky", "Parallax2D", ".", "scroll_scale = Vector2(0, 1)\nrepeat_size = Vector2(9, 0)"),
        &node("S", "Sprite2D", "Sky", &format!("{placed}\n{framed}\nregion_rect = Rect2(0, 0, 9, 9)")),
    ]);
    let tile_set = format!("{TILE_SET}tile_shape = 0\ntile_layout = 0\n");
    let samples = vec![("a.tscn", level.clone()), ("a.tscn", godot::godot_3_scene("")), ("tiles.tres", tile_set)];
    let (folder, opened) = (godot::project(), Cell::new(0));
    check(600, (with_other_numbers(samples), select(&[8.0, 0.01][..])), |((name, text), zoom)| {
        folder.write("a.tscn", &level).write("tiles.tres", TILE_SET).write(name, text);
        if let Ok(map) = Map::open(folder.path("a.tscn")) {
            let area = Rect::new(0, 0, 9, 5);
            MapView::new(map, Look { zoom, objects: true, ..Look::default() }).render(area, &mut Buffer::empty(area));
            opened.set(opened.get() + 1);
        }
    });
    assert!(opened.get() > 300, "only {} reached the painter", opened.get());
}
