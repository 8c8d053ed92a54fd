//! Glyph tilesets, sheets, folders and the built-in set.

use std::collections::BTreeSet;

use crate::support::Folder;

const WALL: &str = "[tiles.1]\nglyphs = ['+------+', '|a  é  |', '|      |', '+------+']\n";

#[test]
fn a_tileset_named_like_the_map_is_drawn_as_typed() {
    let folder = Folder::new();
    folder.write("Cave.TXT", "1 0\n-1 1\n").write("cave.toml", format!("\u{feff}{}", WALL.replace('\n', "\r\n")));
    let expected = "------+     \na  é  |     \n      |     \n------+     \n       +----\n";
    assert_eq!(folder.ok("render Cave.TXT --colors none --at 1,0 --size 12x5"), expected);
}

/// Every key of version 1. Files like this must open for good.
#[test]
fn colours_go_by_tile_or_by_cell_and_may_be_transparent() {
    let tileset = r##"
        version = 1
        background = "blue"
        colors = { r = "#ff0000", g = "lime" }
        [tiles.0]
        name = "one of everything"
        glyphs = ["█▀▄     ", "        ", "        ", "        "]
        fg = ["rgg.....", "........", "........", "........"]
        bg = ["..r.g...", "........", "........", "........"]
        [tiles.1]
        bg = "yellow"
        pixels = """
rg......
.r......
........
........
........
........
........
........
"""
    "##;
    let folder = Folder::new();
    folder.write("map.txt", "0 1\n").write("map.toml", tileset);
    assert_eq!(folder.picture("map.txt --size 11x1"), "RGR.G...RGY R.G.G...YRY");
    assert_eq!(
        folder.ok("render map.txt --size 2x1 --colors true"),
        "\x1b[48;2;255;0;0m \x1b[38;2;0;255;0;48;2;0;0;255m▀\x1b[m\n"
    );
}

#[test]
fn faults_name_the_tile() {
    let faults = [
        (WALL.replace('é', "地"), "2 columns wide"),
        (WALL.replace("'|a  é  |'", "\"|a  \\u001b  |\""), "control character"),
        (WALL.replace("é ", "é"), "7 characters"),
        (WALL.replace("'|      |', ", ""), "3 lines"),
        (format!("{WALL}fg = 'z'"), "'z' is not in [colors]"),
        (format!("{WALL}bg = 'blurple'"), "blurple"),
    ];
    for (tileset, cause) in faults {
        Folder::new()
            .write("map.txt", "1")
            .write("map.toml", format!("\n{tileset}"))
            .refuses("render map.txt", &["map.toml:2", "tile 1", cause]);
    }
    Folder::new()
        .write("map.txt", "1")
        .write("map.toml", "version = 2\nnew = 1")
        .refuses("render map.txt", &["version 1", "not 2"]);
}

#[test]
fn zero_is_a_tile_if_the_tileset_has_it_and_a_lacking_number_stands_out() {
    let folder = Folder::new();
    folder
        .image("sheet.png", "RG")
        .image("tiles/tile1.png", "G")
        .image("tiles/sky.png", "B")
        .write("map.txt", "0 1 -1\n");
    assert_eq!(folder.picture("map.txt --tileset sheet.png --tile-size 1 --zoom 1"), "RG.");
    assert_eq!(folder.picture("map.txt --tileset tiles --zoom 1"), ".G.");
    folder.write("map.txt", "7 0 -2\n");
    assert_eq!(folder.picture("map.txt --tileset tiles --zoom 1"), "M.M");
    assert_eq!(folder.info("map.txt --tileset tiles")["unknown_tiles"], serde_json::json!([-2, 7]));
}

#[test]
fn scaling_averages_going_down_repeats_going_up_and_leaves_no_fringe() {
    let folder = Folder::new();
    folder.image("sheet.png", "R.RB .RBR").write("map.txt", "0 1\n");
    let sheet = "map.txt --tileset sheet.png --tile-size 2";
    assert_eq!(folder.pixels(&format!("{sheet} --zoom 1")).into_raw(), [255, 0, 0, 128, 128, 0, 128, 255]);
    assert_eq!(folder.pixels(&format!("{sheet} --zoom 1 --background white"))[(0, 0)].0, [255, 127, 127, 255]);
    assert_eq!(folder.picture(&format!("{sheet} --zoom 4")), "RR..RRBB RR..RRBB ..RRBBRR ..RRBBRR");
}

#[test]
fn a_folders_images_may_differ_in_size() {
    let folder = Folder::new();
    folder.image("t/1.png", "R").image("t/02.PNG", "GB BG").write("map.txt", "1 2\n");
    assert_eq!(folder.picture("map.txt --tileset t --zoom 2"), "RRGB RRBG");
    folder.image("t/01.png", "B").refuses("render map.txt --tileset t", &["01.png", "1.png", "tile 1"]);
}

#[test]
fn the_built_in_tiles_all_differ() {
    let (folder, numbers) = (
        Folder::new(),
        Vec::from_iter((0..256).chain([1000, 9999, 50_000, 1_000_000]).map(|number| number.to_string())),
    );
    let text = folder.write("map.txt", numbers.join("\n")).ok("render map.txt --colors none");
    assert_eq!(BTreeSet::from_iter(Vec::from_iter(text.lines()).chunks(4)).len(), numbers.len());
}

#[test]
fn a_background_image_stays_fixed() {
    let folder = Folder::new();
    folder.image("sheet.png", "K").image("sky.png", "RGBY RGBY").write("map.txt", "-1 -1 0 -1 -1\n-1 -1 -1 -1 -1\n");
    let look = "map.txt --tileset sheet.png --tile-size 1 --zoom 1 --background sky.png --size 4x1";
    assert_eq!(folder.picture(look), "RGKY RGBY");
    assert_eq!(folder.picture(&format!("{look} --at 1,0")), "RKBY RGBY");
}
