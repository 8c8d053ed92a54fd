//! The viewer's tools: going places, zooming, panels, layers, animation and reloading.

use crate::support::emulator::Kind;
use crate::support::pty::{DOWN, RIGHT, Screen};
use crate::support::{Folder, ISLAND, csv_layer, tmx};

const ORTHOGONAL: &str = r#"orientation="orthogonal""#;

/// 40x40 tiles in four colours, with one special tile at 20,10 on a second layer, and an object at 30,30.
fn town(orientation: &str, tile: &str, layer: &str) -> (Folder, String) {
    let folder = Folder::new();
    let gids = |gid: &dyn Fn(u32, u32) -> u32| {
        Vec::from_iter((0..1600).map(|index| gid(index % 40, index / 40).to_string())).join(",")
    };
    let body = [
        format!(r#"<tileset firstgid="1" name="paints" tilewidth="8" tileheight="8"><image source="paints.png"/><tile id="2">{tile}<properties><property name="solid" value="yes"/></properties></tile></tileset>"#),
        csv_layer(&format!(r#"name="ground" {layer}"#), &gids(&|x, y| 1 + (x * x + y / 2) % 2)),
        csv_layer(r#"name="roofs""#, &gids(&|x, y| if (x, y) == (20, 10) { 0x8000_0003 } else { 0 })),
        csv_layer(r#"name="secret" visible="0""#, &gids(&|_, _| 4)),
        r#"<objectgroup name="things"><object name="Well" type="water" x="240" y="240" width="8" height="8"><properties><property name="depth" value="9"/></properties></object></objectgroup>"#.to_owned(),
    ];
    folder.image("paints.png", &format!("{} ", ["R", "G", "B", "Y"].map(|letter| letter.repeat(8)).concat()).repeat(8));
    folder.write(
        "town.tmx",
        tmx(&format!(r#"{orientation} width="40" height="40" tilewidth="8" tileheight="8""#), &body.join("\n")),
    );
    let path = folder.path("town.tmx").to_str().unwrap().to_owned();
    (folder, path)
}

fn open(path: &str, more: &[&str]) -> Screen {
    let mut screen = Screen::viewer(Kind::Basic, (80, 24), &[&[path, "--colors", "true"], more].concat());
    screen.wait(|screen| screen.emulator.cells()[22][0].bg.is_none().then(|| "no frame yet".to_owned()));
    screen
}

fn mouse(button: u8, x: u16, y: u16, end: char) -> String {
    format!("\x1b[<{button};{};{}{end}", x + 1, y + 1)
}

fn has_color(screen: &Screen, color: [u8; 3]) -> bool {
    screen.emulator.cells().concat().iter().any(|cell| cell.bg == Some(avt::Color::rgb(color[0], color[1], color[2])))
}

#[test]
fn the_inspector_is_right_in_every_orientation() {
    let hexagonal = r#"orientation="hexagonal" hexsidelength="4" staggeraxis="x" staggerindex="even""#;
    for orientation in [
        ORTHOGONAL,
        r#"orientation="isometric""#,
        r#"orientation="staggered""#,
        hexagonal,
        r#"orientation="oblique" skewx="3""#,
    ] {
        let (_folder, path) = town(orientation, "", "");
        let mut screen = open(&path, &[]);
        screen
            .send("g20,10\ri")
            .shows(" tile 20,10 ")
            .shows("2 in paints")
            .shows("flipped horizontally")
            .shows("solid = yes");
        screen.shows("secret (hidden)").send("i").hides("paints");
        // The tile is blue, and a click on it finds it again.
        let blue = Some(avt::Color::rgb(0, 0, 255));
        screen.wait(|screen| (screen.emulator.cells()[10][40].bg != blue).then(|| format!("{orientation}: not blue")));
        screen.send(&("lll".to_owned() + &mouse(0, 37, 11, 'M') + &mouse(0, 37, 11, 'm'))).shows("picked 20,10");
    }
}

#[test]
fn objects_are_found_labelled_and_inspected() {
    let (_folder, path) = town(ORTHOGONAL, "", "");
    let mut screen = open(&path, &[]);
    screen.send("gwell\ri").shows(" tile 30,30 ").shows("object Well (water)").shows("depth = 9");
    screen.send("i").hides("depth").send("\x1b").hides("┌").send("o").shows("Well").send("o").hides("Well");
    // The cursor's frame runs through the place of the name.
    screen.send("og29,30\ri").shows("─ tile 29,30").shows("Well").send("io").hides("Well");
    screen
        .send("gnowhere\r")
        .hides("> nowhere")
        .shows("nothing matches nowhere")
        .send("g99,1\r")
        .shows("outside the map");
}

#[test]
fn dragging_moves_the_map_with_the_pointer_and_the_wheel_scrolls() {
    let look = [ISLAND, "--colors", "true"];
    let mut screen = open(ISLAND, &["--at", "490,340", "--no-status"]);
    screen
        .send(&[mouse(0, 30, 10, 'M'), mouse(32, 35, 9, 'M'), mouse(32, 37, 7, 'M'), mouse(0, 37, 7, 'm')].concat())
        .matches(&look, (483, 343));
    screen.send(&mouse(65, 1, 1, 'M')).matches(&look, (483, 346));
}

#[test]
fn zooming_out_and_in_or_fitting_and_back_returns_to_the_same_view() {
    let mut screen = open(ISLAND, &["--at", "13,341"]);
    for (there, back, zoom) in
        [("--", "++", "zoom 2"), ("+", "-", "zoom 16"), ("0", "0", "zoom 0.359"), ("-----", "+++++", "zoom 0.359")]
    {
        screen.send(there).shows(zoom).send(back).hides(zoom).matches_at(
            &[ISLAND, "--colors", "true"],
            (13, 341),
            (80, 23),
        );
    }
}

#[test]
fn a_click_on_the_minimap_jumps_there() {
    let mut screen = open(ISLAND, &[]);
    screen.send("m").shows(" map ").send(&mouse(0, 78, 9, 'M')).shows("tile 124,120");
}

#[test]
fn layers_hide_and_show_by_number_and_from_the_list() {
    let (_folder, path) = town(ORTHOGONAL, "", "");
    let mut screen = open(&path, &[]);
    screen.matches_at(&[&path, "--colors", "true"], (0, 0), (80, 23));
    screen.send("1").wait(|screen| has_color(screen, [255, 0, 0]).then(|| "the ground shows".to_owned()));
    screen.send("v").shows("1 [ ] ground").shows("3 [ ] secret").send(DOWN).send(DOWN).send(" ").shows("3 [x] secret");
    screen.wait(|screen| (!has_color(screen, [255, 255, 0])).then(|| "the secret is hidden".to_owned()));
}

#[test]
fn an_empty_corner_points_to_the_rest_of_the_map() {
    let mut screen = open(ISLAND, &["--zoom", "1024", "--at", "0,0"]);
    screen.shows("nothing here").send("0").hides("nothing here").shows("zoom 0.359");
}

#[test]
fn the_grid_comes_and_goes() {
    let (_folder, path) = town(ORTHOGONAL, "", "");
    let mut screen = open(&path, &["--no-status"]);
    let plain = screen.matches(&[&path, "--colors", "true"], (0, 0)).emulator.cells();
    screen.send("#").wait(|screen| {
        let row = &screen.emulator.cells()[21];
        (row[72] == plain[21][72] || row[73] != plain[21][73]).then(|| "no line of one column".to_owned())
    });
    screen.send("#").matches(&[&path, "--colors", "true"], (0, 0));
}

#[test]
fn esc_closes_panels_before_it_quits() {
    let (_folder, path) = town(ORTHOGONAL, "", "");
    let mut screen = open(&path, &[]);
    screen
        .send("?")
        .shows("move a whole tile")
        .shows("close, clear, or quit")
        .send("?")
        .hides("whole tile")
        .send("o#miv?");
    screen.shows("whole tile").send("\x1b").hides("whole tile").send("\x1b").hides("Space toggles");
    screen.send("\x1b").hides("paints").send("\x1b").hides(" map ");
    assert!(screen.send("\x1b").exit().success());
}

#[test]
fn animation_plays_with_no_input() {
    let frames = r#"<animation><frame tileid="2" duration="200"/><frame tileid="3" duration="200"/></animation>"#;
    let (_folder, path) = town(ORTHOGONAL, frames, "");
    let mut screen = open(&path, &[]);
    screen.send("g20,10\r");
    for color in [[255, 255, 0], [0, 0, 255], [255, 255, 0]] {
        screen.wait(|screen| (!has_color(screen, color)).then(|| format!("no frame in {color:?}")));
    }
}

#[test]
fn a_parallax_layer_moves_at_its_own_rate() {
    let (_folder, path) = town(ORTHOGONAL, "", r#"parallaxx="0.5""#);
    let look = [path.as_str(), "--colors", "true"];
    // It lags by half the distance to the view's centre.
    let mut screen = open(&path, &["--at", "60,80", "--no-status"]);
    screen.matches(&look, (10, 80)).send(&RIGHT.repeat(6)).matches(&look, (13, 80));
    open(&path, &["--at", "60,80", "--no-status", "--still"]).matches(&look, (60, 80));
}

#[test]
fn a_save_reloads_in_place_and_a_broken_one_keeps_the_picture() {
    let (folder, path) = town(ORTHOGONAL, "", "");
    let (look, good) = ([path.as_str(), "--colors", "true"], std::fs::read_to_string(&path).unwrap());
    let mut screen = open(&path, &["--at", "33,21"]);
    let before = screen.matches_at(&look, (33, 21), (80, 23)).emulator.cells();
    folder.write("town.tmx", &good[..good.len() / 2]);
    screen.shows("town.tmx:").shows("cut short");
    assert_eq!(screen.emulator.cells()[..23], before[..23]);

    folder.write("saved", good.replace(r#"visible="0""#, ""));
    std::fs::rename(folder.path("saved"), &path).unwrap();
    screen.shows("reloaded").matches_at(&look, (33, 21), (80, 23));
    folder.image("paints.png", &format!("{} ", "W".repeat(32)).repeat(8));
    screen.matches_at(&look, (33, 21), (80, 23));
    assert!(has_color(&screen, [255; 3]));
}

#[test]
fn a_missing_image_is_named_and_drawn_when_it_arrives() {
    let (folder, path) = town(ORTHOGONAL, "", "");
    std::fs::rename(folder.path("paints.png"), folder.path("elsewhere")).unwrap();
    let mut screen = open(&path, &[]);
    screen.shows("missing: paints.png");
    screen.wait(|screen| (!has_color(screen, [255, 0, 255])).then(|| "no tile is marked as missing".to_owned()));
    std::fs::rename(folder.path("elsewhere"), folder.path("paints.png")).unwrap();
    screen.matches_at(&[&path, "--colors", "true"], (0, 0), (80, 23));
}

#[test]
fn names_never_reach_the_terminal_as_controls() {
    let (folder, path) = town(ORTHOGONAL, "", "");
    let hostile = std::fs::read_to_string(path)
        .unwrap()
        .replace("ground", "a&#27;]0;x&#7;&#155;地図")
        .replace("Well", "&#27;]0;y&#7;");
    let path = folder.write("\x1b]0;z\x07.tmx", hostile).path("\x1b]0;z\x07.tmx");
    let mut screen = open(path.to_str().unwrap(), &[]);
    screen.shows("]0;z").send("g30,30\ro").shows("]0;y").send("i").shows("object \\u{1b}]0;y");
    screen.send("v").shows("Space toggles").shows("地図").send("1").shows(" hidden").send("q").exit();
    let info = folder.run(&["info", path.to_str().unwrap()]).out
        + &folder.run(&["info", "--json", path.to_str().unwrap()]).out;
    let errors = folder.run(&["dump", path.to_str().unwrap(), "--layer", "x"]).err
        + &folder.run(&["info", "a", "\x1b]0;w\x07"]).err;
    for output in [String::from_utf8_lossy(&screen.output).into_owned(), info, errors] {
        assert!(!output.contains("\x1b]") && !output.contains(['\x07', '\u{9b}']), "{output:?}");
    }
}

#[test]
fn json_gives_back_the_characters_that_it_escapes() {
    let (folder, path) = town(ORTHOGONAL, "", "");
    let name = "a\u{9b}\u{202e}\u{10eeee}b";
    folder.write("odd.tmx", std::fs::read_to_string(path).unwrap().replace("ground", name));
    let printed = folder.ok("info --json odd.tmx");
    assert!(!printed.contains('\u{10eeee}'));
    assert!(serde_json::from_str::<serde_json::Value>(&printed).unwrap().to_string().contains(name));
}
