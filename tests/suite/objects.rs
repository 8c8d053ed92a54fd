//! `--objects`: shapes, and their labels. Tiles are 8x8, so at the default zoom a pixel of the map is one of the picture.

use image::Rgba;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::widgets::Widget;
use serde_json::json;
use tilescroll::{Camera, Look, Map, MapView};

use crate::ldtk::{project, with_layers};
use crate::support::emulator::Kind;
use crate::support::pty::Screen;
use crate::support::{Folder, csv_layer, tmx};

/// One tile, whose left quarter is solid at the top.
const SOLID_CORNER: &str = r##"<tileset firstgid="1" tilewidth="8" tileheight="8"><image source="clear.png"/>
    <tile id="0"><objectgroup color="#ff0000"><object width="2" height="1"/></objectgroup></tile></tileset>"##;

fn map(columns: u32, rows: u32, more: &str, body: &str) -> Folder {
    let folder = Folder::new();
    let attributes = format!(r#"width="{columns}" height="{rows}" tilewidth="8" tileheight="8" {more}"#);
    folder.image("clear.png", &"........ ".repeat(8)).write("map.tmx", tmx(&attributes, body));
    folder
}

fn red(attributes: &str, objects: &str) -> String {
    format!(r##"<objectgroup color="#ff0000" {attributes}>{objects}</objectgroup>"##)
}

/// The picture as words, in which `#` is solid, `+` is translucent and `.` is clear.
#[track_caller]
fn cover(folder: &Folder, arguments: &str) -> String {
    let mark = |pixel: &Rgba<u8>| match pixel[3] {
        0 => '.',
        255 => '#',
        _ => '+',
    };
    Vec::from_iter(folder.pixels(arguments).rows().map(|row| row.map(mark).collect::<String>())).join(" ")
}

/// The [`cover`] of a map of one tile, with these objects.
#[track_caller]
fn drawn(objects: &str) -> String {
    cover(&map(1, 1, "", &red("", objects)), "map.tmx --objects")
}

/// The column and row of each pixel that is not clear.
fn touched(folder: &Folder, arguments: &str) -> Vec<(u32, u32)> {
    folder.pixels(arguments).enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0).map(|(x, y, _)| (x, y)).collect()
}

/// The lines that `render` prints, with nothing but their labels.
#[track_caller]
fn labels(folder: &Folder, arguments: &str) -> Vec<String> {
    let without_colors = |line: &str| -> String {
        let mut parts = line.split('\x1b');
        parts.next().into_iter().chain(parts.map(|part| part.split_once('m').unwrap().1)).collect()
    };
    let out = folder.ok(&format!("render {arguments} --objects --colors true"));
    out.lines().map(|line| without_colors(line).replace(['▀', '▄'], " ").trim_end().to_owned()).collect()
}

#[test]
fn a_shape_has_a_solid_line_and_a_translucent_inside_in_the_colour_of_its_layer() {
    let folder = map(1, 1, "", &red("", r#"<object x="1" y="2" width="5" height="4"/>"#));
    let expected = "........ ........ .#####.. .#+++#.. .#+++#.. .#####.. ........ ........";
    assert_eq!(cover(&folder, "map.tmx --objects"), expected);
    let pixels = folder.pixels("map.tmx --objects");
    assert_eq!([pixels[(1, 2)].0, pixels[(2, 3)].0], [[255, 0, 0, 255], [255, 0, 0, 80]]);

    assert_eq!(touched(&folder, "map.tmx"), []);
    assert_eq!(folder.run(&["render", "map.tmx"]).err, "", "shapes do not count as not drawn");
}

#[test]
fn each_kind_of_shape_covers_its_own_pixels() {
    let cases = [
        (
            r#"<object width="8" height="8"><ellipse/></object>"#,
            "..####.. .##++##. ##++++## #++++++# #++++++# ##++++## .##++##. ..####..",
        ),
        (
            r#"<object y="2" width="8" height="4"><capsule/></object>"#,
            "........ ........ .######. ##++++## ##++++## .######. ........ ........",
        ),
        (
            r#"<object><polygon points="0,0 8,0 8,3 3,3 3,8 0,8"/></object>"#,
            "######## #++++++# #+###### #+#..... #+#..... #+#..... #+#..... ###.....",
        ),
        (
            r#"<object x="1" y="1"><polyline points="0,0 5,0 5,5"/></object>"#,
            "#######. #######. .....##. .....##. .....##. .....##. .....##. ........",
        ),
        (
            r#"<object x="4" y="4"><point/></object>"#,
            "........ ........ ...##... ..####.. ..####.. ...##... ........ ........",
        ),
        (
            r#"<object x="4" y="1" width="5" height="3" rotation="90"/>"#,
            "........ .###.... .#+#.... .#+#.... .#+#.... .###.... ........ ........",
        ),
    ];
    for (object, expected) in cases {
        assert_eq!(drawn(object), expected, "{object}");
    }
}

#[test]
fn shapes_follow_an_isometric_grid_and_a_flat_one_is_a_line() {
    let isometric = |object| map(2, 2, r#"orientation="isometric""#, &red("", object));
    // The tile at 1,0 is the diamond on the right.
    let tile = touched(&isometric(r#"<object x="8" width="8" height="8"/>"#), "map.tmx --objects");
    assert!(tile.contains(&(12, 8)) && !tile.contains(&(8, 4)) && tile.iter().all(|&(x, _)| x >= 8), "{tile:?}");
    let line = touched(&isometric(r#"<object width="16"/>"#), "map.tmx --objects");
    assert!((0..8).all(|step| line.contains(&(8 + step, step))) && !line.contains(&(8, 8)), "{line:?}");
}

#[test]
fn text_has_its_own_colour_and_no_box_and_stays_upright() {
    let text = r##"<object width="8" height="16"><text color="#00ff00">L</text></object>"##;
    let upright = map(2, 2, "", &red("", text));
    let picture = upright.picture("map.tmx --objects");
    assert!(picture.starts_with("GGGG............ GGGG............ .GG....") && !picture.contains(['R', '?']));
    // An isometric map's origin is the middle of its top.
    let isometric = touched(&map(2, 2, r#"orientation="isometric""#, &red("", text)), "map.tmx --objects");
    assert_eq!(Vec::from_iter(isometric.iter().map(|&(x, y)| (x - 8, y))), touched(&upright, "map.tmx --objects"));
}

#[test]
fn collision_shapes_are_flipped_and_scaled_with_their_tiles() {
    let shape = |body: &str| touched(&map(1, 1, "", &format!("{SOLID_CORNER}{body}")), "map.tmx --objects");
    let flipped = |flips: u32| shape(&csv_layer("", &(flips << 29 | 1).to_string()));
    assert_eq!(flipped(0b000), [(0, 0), (1, 0)]);
    assert_eq!(flipped(0b100), [(6, 0), (7, 0)]);
    assert_eq!(flipped(0b010), [(0, 7), (1, 7)]);
    assert_eq!(flipped(0b001), [(0, 0), (0, 1)]);
    assert_eq!(
        shape(&red("", r#"<object gid="1" x="2" y="8" width="16" height="8"/>"#)),
        [(2, 0), (3, 0), (4, 0), (5, 0)]
    );
    // A tile object that is more than scenery has a frame too.
    assert_eq!(shape(&red("", r#"<object gid="1" name="chest" y="8"/>"#)).len(), 28);
}

#[test]
fn shapes_move_with_their_layer_and_their_level() {
    let folder = map(1, 1, "", &red(r#"offsetx="3" offsety="1""#, r#"<object x="1" y="1" width="1" height="1"/>"#));
    assert_eq!(touched(&folder, "map.tmx --objects"), [(4, 2)]);
    let maps = json!({"maps": [{"fileName": "map.tmx", "x": 0, "y": 0}, {"fileName": "map.tmx", "x": 16, "y": 8}]});
    assert_eq!(touched(folder.write("a.world", maps.to_string()), "a.world --objects"), [(4, 2), (20, 10)]);
}

#[test]
fn what_the_file_hides_is_not_drawn_but_a_hidden_layer_is_named() {
    let dot = |x: u32, more: &str| format!(r#"<object x="{x}" width="1" height="1" {more}/>"#);
    let doors = red(r#"name="doors""#, &(dot(0, "") + &dot(2, r#"visible="0""#)));
    let folder = map(1, 1, "", &(doors + &red(r#"name="walls" visible="0""#, &dot(4, ""))));
    assert_eq!(touched(&folder, "map.tmx --objects"), [(0, 0)]);
    assert_eq!(touched(&folder, "map.tmx --objects --show walls --hide doors"), [(4, 0)]);

    let notes = |more: &[&str]| folder.run(&[&["render", "map.tmx"], more].concat()).err;
    assert_eq!(notes(&["--objects"]), "tilescroll: the map hides the layer walls: give --show to draw its shapes\n");
    assert_eq!(notes(&["--objects", "--show", "walls", "--hide", "doors"]) + &notes(&[]), "");
}

#[test]
fn from_afar_the_map_shows_through_small_shapes() {
    let folder = map(2, 1, "", &red("", r#"<object width="8" height="8"/>"#));
    assert_eq!(cover(&folder, "map.tmx --objects --zoom 2"), "++.. ++..");
}

#[test]
fn int_grid_values_tint_their_auto_tiles_and_entities_have_their_colour() {
    let layer = |kind: &str| json!({"__identifier": kind, "__type": kind, "__cWid": 2, "__cHei": 1, "__gridSize": 2, "layerDefUid": 1});
    let (mut walls, mut entities) = (layer("IntGrid"), layer("Entities"));
    walls["intGridCsv"] = json!([1, 0]);
    walls["__tilesetDefUid"] = json!(2);
    walls["autoLayerTiles"] = json!([{"px": [0, 0], "src": [0, 0], "f": 0}]);
    entities["entityInstances"] = json!([
        {"__identifier": "Key", "defUid": 3, "px": [2, 0], "__pivot": [0, 0], "width": 2, "height": 2, "__smartColor": "#ffff00"}
    ]);
    let folder = Folder::new();
    folder.image("sheet.png", "KK KK").write("game.ldtk", project(with_layers(json!([entities, walls]))));
    assert_eq!(folder.pixels("game.ldtk --zoom 4")[(0, 0)].0, [0, 0, 0, 255]);
    let pixels = folder.pixels("game.ldtk --zoom 4 --objects");
    assert_eq!([pixels[(0, 0)].0, pixels[(4, 0)].0], [[0, 0, 130, 255], [255, 255, 0, 255]]);
}

#[test]
fn labels_give_way_to_each_other_and_do_not_hide_points() {
    let door = |name: &str| format!(r#"<object name="{name}" y="8" width="8" height="8"/>"#);
    let doors = ["first", "first", "second", "third", "fourth", "fifth"].map(door).concat();
    let others =
        r#"<object name="start" x="20" y="12"><point/></object><object name="away" x="-90" width="8" height="8"/>"#;
    let folder = map(3, 2, "", &red("", &(doors + others)));
    assert_eq!(labels(&folder, "map.tmx"), ["", "", "", "second", "first             start", "third", "fourth", ""]);
    assert_eq!(labels(&folder, "map.tmx --zoom 2"), ["", ""], "from afar they have no room");
}

#[test]
fn a_class_is_a_label_unless_it_repeats_the_name_of_its_layer() {
    let objects = r#"<object type="wall" width="8" height="8"/><object type="lava" x="8" width="8" height="8"/>"#;
    assert_eq!(labels(&map(2, 1, "", &red(r#"name="Walls""#, objects)), "map.tmx"), ["        lava", "", "", ""]);
}

#[test]
fn a_level_is_named_only_where_its_name_fits() {
    let folder = map(2, 2, "", "");
    let maps = json!({"maps": [{"fileName": "map.tmx", "x": 0, "y": 0}, {"fileName": "map.tmx", "x": 16, "y": 0}]});
    folder.write("a.world", maps.to_string());
    assert_eq!(labels(&folder, "a.world --zoom 4")[0], "map     map");
    assert_eq!(labels(&folder, "a.world --zoom 1"), [""]);
}

#[test]
fn hostile_and_wide_names_stay_text() {
    let named = |y: u32, name: &str| format!(r#"<object name="{name}" y="{y}" width="8" height="8"/>"#);
    let objects = named(0, "a&#27;[2J&#10;b") + &named(8, "地図 map") + &named(16, &"long ".repeat(9000));
    let folder = map(4, 3, "", &red("", &objects));
    let lines = labels(&folder, "map.tmx");
    assert_eq!([&lines[0], &lines[4], &lines[8]], [r"a\u{1b}[2J\nb", "地図 map", "long long long long…"]);
    assert_eq!(labels(&folder, "map.tmx --at 1,4 --size 9x1"), [" 図 map"], "half of a wide character is blank");
}

#[test]
fn the_viewer_shows_a_fresh_render_after_each_step() {
    let objects = r#"<object name="a long name" x="2" y="2" width="30" height="20" rotation="9"><ellipse/></object>
        <object name="地図の印" x="1" y="9"><point/></object><object name="edge" x="38" y="16" width="8" height="8"/>"#;
    let folder = map(9, 6, "", &red("", objects));
    let path = folder.path("map.tmx");
    let look = [path.to_str().unwrap(), "--objects", "--colors", "true", "--glyphs", "half"];
    let arguments = [&look[..], &["--at", "0,0", "--no-status", "--speed", "0"]].concat();
    let mut screen = Screen::viewer(Kind::Vt420, (40, 12), &arguments);
    screen.matches(&look, (0, 0));
    for step in 1..=4 {
        screen.send("l").matches(&look, (step, step - 1)).send("j").matches(&look, (step, step));
    }
}

#[test]
fn a_shape_and_its_label_lag_behind_with_their_parallax_layer() {
    let folder = map(9, 1, "", &red(r#"parallaxx="0.5""#, r#"<object name="sun" x="4" width="5" height="8"/>"#));
    let look = Look { objects: true, ..Look::default() };
    let mut view = MapView::new(Map::open(folder.path("map.tmx")).unwrap(), look);
    let mut buffer = Buffer::empty(Rect::new(0, 0, 16, 4));
    for (camera, column) in [(0, 8), (6, 5)] {
        view.set_camera(Camera::new(camera, 0));
        view.render(buffer.area, &mut buffer);
        assert_eq!(buffer[(column, 0)].symbol(), "s");
        assert_eq!([column - 1, column].map(|x| buffer[(x, 2)].bg), [Color::Rgb(0, 0, 0), Color::Rgb(255, 0, 0)]);
    }
}

#[test]
fn huge_and_degenerate_shapes_are_drawn_at_any_zoom() {
    let odd = r#"<object x="-5e8" y="-5e8" width="1e9" height="1e9"><ellipse/></object>
        <object name="a" x="5" y="5" width="-40" height="-9"><capsule/></object>
        <object name="b"><polygon points=""/></object><object><polyline points="-1e9,1e-320 1e9,0 0,1e9"/></object>
        <object name="c" width="1e-300" height="1e-300" rotation="33"/>
        <object width="1e9" height="1e9"><text pixelsize="1000000000">big</text></object>
        <object width="-50" height="50"><text wrap="1" pixelsize="0">small</text></object>"#;
    let folder = map(20, 20, "", &red("", odd));
    for zoom in ["0.000000001", "0.3", "8", "65536"] {
        folder.ok(&format!("render map.tmx --objects --size 20x6 --zoom {zoom}"));
    }
    assert_eq!(touched(&folder, "map.tmx --objects").len(), 160 * 160);
}

#[test]
fn each_of_many_scattered_objects_is_drawn() {
    // Multiplying by a prime visits each place once, in no order.
    let dot = |index: u32| format!(r#"<object x="{}" y="{}" width="1" height="1"/>"#, index % 200 * 2, index / 200 * 2);
    let dots: String = (0..20_000).map(|index| dot(index * 7919 % 20_000)).collect();
    assert_eq!(touched(&map(50, 25, "", &red("", &dots)), "map.tmx --objects").len(), 20_000);
}

#[test]
fn a_tileset_or_a_sheet_opens_as_a_map_of_its_tiles() {
    let tileset = |more: &str, body: &str| format!(r#"<tileset tilewidth="1" tileheight="1" {more}>{body}</tileset>"#);
    let folder = Folder::new();
    folder.image("sheet.png", "RKG KKK BKY").image("dot.png", "W");
    folder.write("sheet.tsx", tileset(r#"spacing="1""#, r#"<image source="sheet.png"/>"#));
    assert_eq!(folder.picture("sheet.tsx --zoom 1"), "RG BY");
    assert_eq!(folder.ok("dump sheet.tsx"), "0,1\n2,3\n");
    assert_eq!(folder.ok("find tile:3 sheet.tsx").lines().count(), 1);
    assert_eq!(folder.ok("dump sheet.png --tile-size 1x3"), "0,1,2\n");
    let tiles = [3, 9, 40].map(|id| format!(r#"<tile id="{id}"><image source="dot.png"/></tile>"#)).concat();
    assert_eq!(folder.write("images.tsx", tileset("", &tiles)).ok("dump images.tsx"), "3,9\n40,-1\n");
}
