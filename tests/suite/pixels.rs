//! Real pixels: who gets them, what they show, and that they go away again.

use rustix::process::Signal;

use crate::support::emulator::{Emulator, Kind};
use crate::support::graphics::PLACEHOLDER;
use crate::support::pty::{DOWN, RIGHT, Screen};
use crate::support::{BRICKS, Folder, PROGRAM, VILLAGE, csv_layer, tmx};

const SIZE: (u16, u16) = (43, 14);

fn open(kind: Kind, cell: (usize, usize), size: (u16, u16), arguments: &[&str]) -> Screen {
    let mut emulator = Emulator::new(kind, size.0, size.1);
    emulator.graphics.cell = cell;
    let command = pty_process::blocking::Command::new(PROGRAM).args(arguments).env_clear().env("TERM", "xterm");
    Screen::spawn_on(emulator, size, command)
}

fn village(kind: Kind, more: &[&str]) -> Screen {
    open(kind, (4, 8), SIZE, &[&[VILLAGE, "--at", "131,31", "--still", "--no-status"], more].concat())
}

/// Waits until the screen has the pixels of `picture`, from one of its cells on. A flat block may be spaces.
#[track_caller]
fn shows_picture(screen: &mut Screen, picture: &image::RgbaImage, corner: (usize, usize)) {
    let (columns, rows) = screen.emulator.terminal.size();
    let (width, height) = screen.emulator.graphics.cell;
    // A sixel's colours are whole percentages.
    let tolerance = u8::from(screen.emulator.kind == Kind::WindowsWithSixels);
    screen.wait(|screen| {
        let cells = screen.emulator.cells();
        let is_right = |&(x, y): &(usize, usize)| {
            let pixel = |index: usize| {
                let [r, g, b, _] = picture[(
                    ((corner.0 + x) * width + index % width) as u32,
                    ((corner.1 + y) * height + index / width) as u32,
                )]
                    .0;
                [r, g, b]
            };
            let expected = Vec::from_iter((0..width * height).map(pixel));
            let is_background = |&[r, g, b]: &[u8; 3]| cells[y][x].bg == Some(avt::Color::rgb(r, g, b));
            match screen.emulator.pixels_at(x, y) {
                Some(pixels) => {
                    let pairs = pixels.iter().zip(expected.as_flattened());
                    pixels.len() == 3 * expected.len() && pairs.into_iter().all(|(a, b)| a.abs_diff(*b) <= tolerance)
                }
                None => cells[y][x].symbol == ' ' && expected.iter().all(is_background),
            }
        };
        let mut places = (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y)));
        places.find(|place| !is_right(place)).map(|(x, y)| format!("cell {x},{y} has other pixels"))
    });
}

#[test]
fn the_screen_has_the_maps_own_pixels_as_it_scrolls_and_when_the_font_changes() {
    let folder = Folder::new();
    for kind in [Kind::Pictures, Kind::TmuxWithPictures].into_iter().chain(Kind::WITH_STRIPS) {
        let mut screen = village(kind, if kind == Kind::WindowsWithSixels { &["--glyphs", "image"] } else { &[] });
        let full_size = folder.pixels(&format!("{VILLAGE} --zoom 32"));
        shows_picture(&mut screen, &full_size, (131, 31));
        shows_picture(screen.send(&[RIGHT.repeat(11), DOWN.repeat(6)].concat()), &full_size, (142, 37));

        screen.emulator.graphics.cell = (8, 16);
        screen.resize(30, 9);
        shows_picture(&mut screen, &folder.pixels(&format!("{VILLAGE} --zoom 64")), (142, 37));
    }
}

#[test]
fn render_prints_the_pictures_that_the_viewer_shows() {
    let look = [VILLAGE, "--glyphs", "image", "--zoom", "5.5"];
    let mut screen =
        open(Kind::Pictures, (8, 16), SIZE, &[VILLAGE, "--zoom", "5.5", "--at", "91,23", "--still", "--no-status"]);
    screen.matches(&look, (91, 23));
    assert_eq!(screen.emulator.count(PLACEHOLDER), 43 * 14);
    assert!(!Folder::new().ok(&format!("render {VILLAGE} --size 20x5")).contains(['_', PLACEHOLDER]));
}

#[test]
fn every_way_out_deletes_the_pictures() {
    for signal in [None, Some(Signal::TERM), Some(Signal::INT), Some(Signal::QUIT)] {
        let mut screen = village(Kind::Pictures, &[]);
        screen.wait(|screen| (screen.emulator.count(PLACEHOLDER) < 43 * 14).then(|| "not sharp".to_owned()));
        // Those that Ctrl-L has forgotten, and those of a mode that was left, count too.
        screen.send("\x0cpi").shows("tile ");
        match signal {
            Some(signal) => screen.signal(signal),
            None => drop(screen.send("q")),
        }
        screen.exit();
        assert!(screen.emulator.graphics.uploads > 0 && screen.emulator.graphics.pictures.is_empty(), "{signal:?}");
    }
}

#[test]
fn ctrl_l_sends_lost_pictures_again() {
    let mut screen = village(Kind::TmuxWithPictures, &[]);
    let picture = Folder::new().pixels(&format!("{VILLAGE} --zoom 32"));
    shows_picture(&mut screen, &picture, (131, 31));
    screen.emulator.graphics.pictures.clear();
    shows_picture(screen.send("\x0c"), &picture, (131, 31));
    // So does a return to the pane. Quitting while the terminal is being asked again still deletes them.
    screen.emulator.graphics.pictures.clear();
    shows_picture(screen.send("\x1b[I"), &picture, (131, 31));
    screen.send("\x0cq").exit();
    assert!(screen.emulator.graphics.pictures.is_empty());
    assert_eq!(screen.leftover(), None);
}

/// The emulator fails a test if a terminal without pictures gets a graphics command.
#[test]
fn other_terminals_get_the_sharpest_glyphs_that_they_are_known_to_draw() {
    let cases = [
        (Kind::Basic, "half"),
        (Kind::Tmux, "half"),
        (Kind::Named("XTerm(379)"), "half"),
        (Kind::Named("kitty(0.26.5)"), "sextant"),
        (Kind::Named("foot(1.21.0)"), "sextant"),
        (Kind::Named("Konsole 25.04"), "sextant"),
        (Kind::XtermJs, "half"),
        (Kind::XtermJsWithPictures { beta: 302 }, "half"),
        (Kind::Windows, "half"),
    ];
    for (kind, glyphs) in cases {
        let mut screen = village(kind, &["--colors", "true"]);
        screen.matches(&[VILLAGE, "--colors", "true", "--glyphs", glyphs], (131, 31)).send("q").exit();
    }
    let mut refused = village(Kind::Pictures, &["--glyphs", "half"]);
    refused.send("l").matches(&[VILLAGE, "--colors", "true"], (132, 31)).send("q").exit();
    assert!(!String::from_utf8_lossy(&refused.output).contains("\x1b_"));
}

#[test]
fn p_goes_through_the_choices_that_work_and_names_each() {
    let mut screen = open(Kind::Pictures, (4, 8), (80, 10), &[VILLAGE, "--still"]);
    let has_pictures =
        |screen: &mut Screen| (screen.emulator.count(PLACEHOLDER) == 0).then(|| "no pictures".to_owned());
    screen.wait(has_pictures);
    for glyphs in ["sextant", "quad", "half", "ascii"] {
        let look = [VILLAGE, "--colors", "true", "--glyphs", glyphs];
        screen.send("p").shows(&format!("{glyphs}: ")).matches_at(&look, (0, 0), (80, 9));
    }
    screen.send("p").shows("image: ").wait(has_pictures);

    let mut plain = open(Kind::Basic, (4, 8), (80, 10), &[VILLAGE, "--still"]);
    plain.shows("q quit").send("p").shows("ascii: ").send("p").shows("quad: ").send("p").shows("half: ");
}

#[test]
fn p_offers_sixels_in_windows_terminal_and_leaves_none_behind() {
    let mut screen = open(Kind::WindowsWithSixels, (4, 8), (80, 10), &[VILLAGE, "--still"]);
    let half_blocks = [VILLAGE, "--colors", "true"];
    screen.matches_at(&half_blocks, (0, 0), (80, 9)).send("pp").shows("image: ");
    screen.wait(|screen| {
        (screen.emulator.count('▀') > 0 || screen.emulator.count(PLACEHOLDER) == 0).then(|| "blurred".to_owned())
    });
    screen.send("pp").shows("half: ").matches_at(&half_blocks, (0, 0), (80, 9));
}

#[test]
fn p_says_what_vs_code_needs_for_real_pixels() {
    let cases = [
        (Kind::XtermJs, "terminal.integrated.enableImages"),
        (Kind::XtermJsWithPictures { beta: 291 }, "a newer VS Code"),
    ];
    for (kind, advice) in cases {
        let mut screen = open(kind, (4, 8), (80, 10), &[VILLAGE, "--still", "--glyphs", "image"]);
        screen.matches_at(&[VILLAGE, "--colors", "true"], (0, 0), (80, 9)).send("p").shows(advice);
    }
}

#[test]
fn the_minimap_and_a_folders_preview_are_sharp() {
    let is_sharp = |screen: &mut Screen| {
        (screen.emulator.count('▀') > 0 || screen.emulator.count(PLACEHOLDER) == 0).then(|| "blurred".to_owned())
    };
    for kind in [Kind::Pictures, Kind::WezTermWithPictures] {
        open(kind, (4, 8), (90, 24), &[VILLAGE, "--still"]).shows("q quit").send("m").shows(" map ").wait(is_sharp);
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/maps/glade");
        open(kind, (4, 8), (100, 24), &[folder, "--still"]).shows(" tiles").wait(is_sharp);
    }
}

#[test]
fn typed_tiles_stay_characters_while_the_sky_behind_them_sharpens() {
    let mut screen = open(Kind::Pictures, (8, 16), (80, 24), &[BRICKS, "--no-status", "--at", "0,9999"]);
    let look = [BRICKS, "--glyphs", "image"];
    screen.matches(&look, (0, 9999)).send(&RIGHT.repeat(3)).matches(&look, (3, 9999));
    assert!((1..80 * 24).contains(&screen.emulator.count(PLACEHOLDER)));
    assert!(screen.emulator.count('▀') > 0);
}

#[test]
fn animation_parallax_and_a_reload_reach_the_pictures() {
    [Kind::Pictures, Kind::WezTermWithPictures].into_iter().for_each(animate_and_reload);
}

fn animate_and_reload(kind: Kind) {
    let folder = Folder::new();
    let write_map = |tile: &str, layer: &str| {
        let tileset = format!(
            r#"<tileset firstgid="1" name="a" tilewidth="2" tileheight="2"><image source="a.png"/>{tile}</tileset>"#
        );
        let attributes = r#"orientation="orthogonal" width="20" height="20" tilewidth="2" tileheight="2""#;
        folder.write("a.tmx", tmx(attributes, &(tileset + &csv_layer(layer, &["1"; 400].join(",")))));
    };
    folder.image("a.png", "RGBY GRYB");
    write_map("", r#"name="near""#);
    let first = folder.pixels("a.tmx --zoom 32");
    let path = folder.path("a.tmx");
    let mut screen = open(kind, (4, 8), (40, 12), &[path.to_str().unwrap(), "--no-status", "--at", "60,8"]);
    shows_picture(&mut screen, &first, (60, 8));

    // It lags by half the distance to the view's centre.
    write_map("", r#"name="far" parallaxx="0.5""#);
    shows_picture(&mut screen, &first, (20, 8));
    shows_picture(screen.send("llllll"), &first, (23, 8));

    write_map(r#"<tile id="0"><animation><frame tileid="1" duration="9"/></animation></tile>"#, r#"name="near""#);
    let second = folder.pixels("a.tmx --zoom 32");
    assert_ne!(first, second);
    let frames = r#"<frame tileid="0" duration="300"/><frame tileid="1" duration="300"/>"#;
    write_map(&format!(r#"<tile id="0"><animation>{frames}</animation></tile>"#), r#"name="near""#);
    for picture in [&second, &first, &second] {
        shows_picture(&mut screen, picture, (66, 8));
    }
}
