//! One small map for each of Tiled's rules. Tiles are 2x2: number 0 is `RG BY`, and 1 to 3 are white, black and red.

use std::io::Write;

use base64::Engine;
use serde_json::json;

use crate::support::{Folder, csv_layer, tmx};

const SHEET: &str =
    r#"<tileset firstgid="1" name="sheet" tilewidth="2" tileheight="2"><image source="sheet.png"/></tileset>"#;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.image("sheet.png", "RGWWKKRR BYWWKKRR").image("tall.png", "RG BY WK").image("dot.png", "G");
    folder
}

fn square(width: u32, height: u32, more: &str) -> String {
    format!(r#"width="{width}" height="{height}" tilewidth="2" tileheight="2" {more}"#)
}

#[track_caller]
fn picture(attributes: &str, body: &[&str]) -> String {
    folder().write("map.tmx", tmx(attributes, &body.concat())).picture("map.tmx --zoom 2")
}

fn layer(gids: &str) -> String {
    csv_layer("", gids)
}

fn collection(attributes: &str, tiles: &str) -> String {
    format!(r#"<tileset firstgid="1" tilewidth="2" tileheight="3" {attributes}>{tiles}</tileset>"#)
}

const TALL: &str = r#"<tile id="0"><image source="tall.png"/></tile>"#;

pub fn packed(gids: &[u32], compression: &str) -> String {
    let bytes: Vec<u8> = gids.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let mut packed = Vec::new();
    match compression {
        "zlib" => flate2::write::ZlibEncoder::new(&mut packed, Default::default()).write_all(&bytes).unwrap(),
        "gzip" => flate2::write::GzEncoder::new(&mut packed, Default::default()).write_all(&bytes).unwrap(),
        "zstd" => packed = ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest),
        _ => packed = bytes,
    }
    base64::engine::general_purpose::STANDARD.encode(packed)
}

#[test]
fn every_encoding_in_xml_and_json_gives_the_same_map() {
    let gids = [0x8000_0001, 0, 2, 3];
    let xml = |data: String| tmx(&square(2, 2, ""), &format!("{SHEET}<layer name=\"a\">{data}</layer>"));
    let json = |data: serde_json::Value, compression: &str| {
        let tileset = json!({"firstgid": 1, "tilewidth": 2, "tileheight": 2, "image": "sheet.png"});
        let layer = json!({"type": "tilelayer", "name": "a", "width": 2, "height": 2, "data": data, "compression": compression});
        json!({"width": 2, "height": 2, "tilewidth": 2, "tileheight": 2, "tilesets": [tileset], "layers": [layer]})
            .to_string()
            .replace('/', "\\/")
    };
    let mut files = vec![
        xml("<data encoding=\"csv\">\r\n2147483649,0,\r\n2,3\r\n</data>".to_owned()),
        xml(r#"<data><tile gid="2147483649"/><tile/><tile gid="2"></tile><tile gid='3'/></data>"#.to_owned()),
        format!("\u{feff}{}", json(json!(gids), "")),
    ];
    for compression in ["", "zlib", "gzip", "zstd"] {
        let text = packed(&gids, compression);
        files.push(xml(format!(
            "<data encoding=\"base64\" compression=\"{compression}\">\n  {}\n{}\n</data>",
            &text[..6],
            &text[6..]
        )));
        files.push(json(json!(text), compression));
    }
    for file in files {
        let folder = folder();
        assert_eq!(folder.write("map", &file).picture("map --zoom 2"), "GR.. YB.. WWKK WWKK", "{file}");
        assert_eq!(folder.ok("dump map --layer a"), "0,-1\n1,2\n");
    }
}

#[test]
fn the_diagonal_flip_comes_before_the_others() {
    let gids = Vec::from_iter((0..8_u32).map(|flips| (flips << 29 | 1).to_string())).join(",");
    assert_eq!(picture(&square(8, 1, ""), &[SHEET, &layer(&gids)]), "RGRBBYGYGRBRYBYG BYGYRGRBYBYGGRBR");
}

#[test]
fn margin_spacing_colour_key_and_offset() {
    let folder = folder();
    folder.image("spaced.png", "KKKKKK KRRKGM KRRKGG");
    let tileset = r#"<tileset firstgid="5" tilewidth="2" tileheight="2" margin="1" spacing="1"><tileoffset x="1" y="0"/><image source="spaced.png" trans="ff00ff"/></tileset>"#;
    folder.write("map.tmx", tmx(&square(3, 1, ""), &[SHEET, tileset, &layer("2,6,0")].concat()));
    assert_eq!(folder.picture("map.tmx --zoom 2"), "WW.G.. WW.GG.");
}

#[test]
fn big_tiles_reach_up_in_the_render_order() {
    let tiles = collection("", TALL);
    assert_eq!(picture(&square(1, 2, ""), &[&tiles, &layer("1,1")]), "BY RG BY WK");
    assert_eq!(picture(&square(1, 2, r#"renderorder="right-up""#), &[&tiles, &layer("1,1")]), "BY WK BY WK");
}

#[test]
fn a_collection_may_have_holes_cut_rectangles_and_be_scaled_to_the_grid() {
    let cut = collection("", r#"<tile id="7" x="0" y="1" width="2" height="2"><image source="tall.png"/></tile>"#);
    assert_eq!(picture(&square(1, 1, ""), &[&cut, &layer("8")]), "BY WK");
    let scaled = collection(r#"tilerendersize="grid""#, r#"<tile id="0"><image source="dot.png"/></tile>"#);
    assert_eq!(picture(&square(1, 1, ""), &[&scaled, &layer("1")]), "GG GG");
}

#[test]
fn groups_pass_on_offset_opacity_tint_and_visibility() {
    let group = format!(
        r##"<group offsetx="1" opacity="0.5" tintcolor="#ffff00">{}</group>"##,
        csv_layer(r##"offsety="-1" tintcolor="#ff00ff""##, "2")
    );
    let hidden = format!(r#"<group visible="0">{}</group>"#, layer("3"));
    assert_eq!(picture(&square(1, 1, ""), &[SHEET, &group, &hidden]), ".rr .rr ...");
}

#[test]
fn a_tint_lightens_a_half_clear_pixel_as_in_tiled() {
    let folder = folder();
    folder.image("half.png", "r").write(
        "map.tmx",
        tmx(&square(1, 1, ""), r##"<imagelayer tintcolor="#00ffff"><image source="half.png"/></imagelayer>"##),
    );
    assert_eq!(folder.pixels("map.tmx --zoom 2")[(0, 0)].0, [0, 128, 128, 128]);
}

#[test]
fn a_single_staggered_row_keeps_the_maps_origin() {
    assert_eq!(
        picture(&square(2, 1, r#"orientation="staggered" staggerindex="even""#), &[SHEET, &layer("2,3")]),
        ".WWK .WWK"
    );
}

#[test]
fn an_image_layer_may_repeat() {
    let image = r#"<imagelayer offsetx="1" repeatx="1"><image source="tall.png"/></imagelayer><imagelayer/>"#;
    assert_eq!(picture(&square(2, 2, ""), &[image]), "GRGRG YBYBY KWKWK .....");
}

#[test]
fn a_still_picture_shows_the_first_frame() {
    let animated = SHEET.replace("</tileset>", r#"<tile id="0"><animation><frame tileid="1" duration="9"/><frame tileid="2" duration="9"/></animation></tile></tileset>"#);
    assert_eq!(picture(&square(1, 1, ""), &[&animated, &layer("1")]), "WW WW");
}

#[test]
fn tile_objects_stretch_turn_flip_and_sort_by_y() {
    let objects = |group: &str, list: &str| {
        picture(&square(2, 1, ""), &[SHEET, &format!("<objectgroup {group}>{list}</objectgroup>")])
    };
    assert_eq!(objects("", r#"<object gid="2147483649" x="0" y="2" width="4" height="2"/>"#), "GGRR YYBB");
    assert_eq!(objects("", r#"<object gid="1" x="1" y="0" rotation="90"/>"#), ".BR. .YG.");
    let two = r#"<object gid="2" x="0" y="3"/><object gid="3" x="1" y="2"/><object gid="4" x="0" y="2" visible="0"/>"#;
    assert_eq!(objects("", two), ".KK. WWK.");
    assert_eq!(objects(r#"draworder="index""#, two), ".KK. WKK.");
}

#[test]
fn a_template_gives_defaults_and_counts_gids_in_its_own_tilesets() {
    let folder = folder();
    let tileset = json!({"type": "tileset", "tilewidth": 2, "tileheight": 2, "image": "..\\SHEET.png", "objectalignment": "topleft"});
    folder.write("parts/set.json", tileset.to_string());
    folder.write(
        "parts/thing.tx",
        r#"<template><tileset firstgid="9" source="set.json"/><object gid="10" width="1" height="1"/></template>"#,
    );
    folder.write(
        "map.tmx",
        tmx(
            &square(2, 1, ""),
            r#"<objectgroup><object template="C:\game\parts\thing.tx" x="1" y="1" width="3"/></objectgroup>"#,
        ),
    );
    assert_eq!(folder.picture("map.tmx --zoom 2"), ".... .WWW");
}

#[test]
fn each_orientation_places_its_tiles() {
    let placed = |more: &str| picture(&square(2, 2, more), &[SHEET, &layer("2,3,4,0")]);
    assert_eq!(placed(r#"orientation="isometric""#), ".WW. RRKK RRKK ....");
    assert_eq!(placed(r#"orientation="staggered" staggeraxis="y" staggerindex="odd""#), "WWKK. WRRK. .RR..");
    assert_eq!(placed(r#"orientation="staggered" staggeraxis="x" staggerindex="even""#), ".KK WWK WW. RR. RR.");
    assert_eq!(placed(r#"orientation="hexagonal" hexsidelength="2" staggerindex="even""#), ".WWKK .WWKK RR... RR...");
    assert_eq!(placed(r#"orientation="oblique" skewx="1""#), ".WWKK. .WWKK. ..RR.. ..RR..");
}

#[test]
fn an_infinite_map_spans_its_chunks_and_empty_space_is_free() {
    let chunk = |x: i64, y: i64| format!(r#"<chunk x="{x}" y="{y}" width="2" height="1">2,4</chunk>"#);
    let map = |chunks: String| {
        tmx(&square(9, 9, r#"infinite="1""#), &format!(r#"{SHEET}<layer><data encoding="csv">{chunks}</data></layer>"#))
    };
    let folder = folder();
    folder.write("map.tmx", map(chunk(-16, -16) + &chunk(1_000_000, 1_000_000)));
    assert_eq!(folder.picture("map.tmx --zoom 2 --size 5x1"), "WWRR. WWRR.");
    assert_eq!(folder.picture("map.tmx --zoom 2 --size 5x1 --at 2000032,1000016"), "WWRR. WWRR.");
    assert_eq!(folder.info("map.tmx")["width"], 1_000_032);
    folder.refuses("dump map.tmx", &["limit"]);
    folder.refuses("render map.tmx", &["limit", "--size"]);
}

#[test]
fn a_world_places_maps_by_list_and_by_pattern() {
    let folder = folder();
    for (name, gid) in [("home.tmx", "2"), ("at_1_0.tmx", "3"), ("at_0_1.tmx", "4")] {
        folder.write(name, tmx(&square(1, 1, ""), &[SHEET, &csv_layer(r#"name="floor""#, gid)].concat()));
    }
    let pattern = json!({"regexp": "at_(\\d+)_(\\d+)", "multiplierX": 2, "multiplierY": 2, "offsetX": -1});
    folder.write(
        "all.world",
        json!({"maps": [{"fileName": "home.tmx", "x": -2, "y": 0}], "patterns": [pattern]}).to_string(),
    );
    assert_eq!(folder.picture("all.world --zoom 2"), "WW.KK WW.KK .RR.. .RR..");
    assert_eq!(folder.ok("dump all.world --layer at_0_1/floor"), "3\n");
}

#[test]
fn the_background_colour_shows_in_cells() {
    let folder = folder();
    folder.write("map.tmx", tmx(&square(1, 1, r##"backgroundcolor="#010203""##), ""));
    assert_eq!(folder.ok("render map.tmx --colors true --size 1x1"), "\x1b[48;2;1;2;3m \x1b[m\n");
}

#[test]
fn what_is_missing_unknown_or_not_drawn_is_named() {
    let folder = folder();
    let body =
        [SHEET, r#"<tileset firstgid="100" source="gone.tsx"/>"#, &csv_layer(r#"name="glow" mode="add""#, "50,101")]
            .concat();
    folder.write("map.tmx", tmx(&square(2, 1, ""), &body));
    folder.refuses("render map.tmx", &["gone.tsx"]);
    folder.refuses("info map.tmx", &["gone.tsx"]);
    let info = folder.info("map.tmx");
    assert_eq!((&info["unknown_tiles"], &info["missing_files"]), (&json!([49]), &json!(["gone.tsx"])));
    assert!(info["not_drawn"][0].as_str().unwrap().contains("blend mode add of layer glow"));
    assert_eq!(folder.ok("dump map.tmx"), "49,100\n");
}

#[test]
fn layers_blend_before_they_are_scaled_so_no_seam_shows_at_any_zoom() {
    let folder = Folder::new();
    let row = |y: i32| {
        String::from_iter(
            (0..64).map(|x: i32| if (2 * x - 63).abs() + 2 * (2 * y - 31).abs() <= 65 { 'W' } else { '.' }),
        )
    };
    folder.image("diamond.png", &Vec::from_iter((0..32).map(row)).join(" "));
    let tileset = r#"<tileset firstgid="1" tilewidth="64" tileheight="32"><image source="diamond.png"/></tileset>"#;
    let attributes = r#"orientation="isometric" width="200" height="200" tilewidth="64" tileheight="32""#;
    folder.write("map.tmx", tmx(attributes, &[tileset, &layer(&["1"; 40_000].join(","))].concat()));
    for zoom in [0.1_f64, 0.7, 3.0, 8.0, 13.3] {
        let at = format!("{},{}", (100.0 * zoom) as i64 - 2, (25.0 * zoom) as i64);
        assert_eq!(folder.picture(&format!("map.tmx --zoom {zoom} --at {at} --size 4x1")), "WWWW WWWW", "{zoom}");
    }
}
