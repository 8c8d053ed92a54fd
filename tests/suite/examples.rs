//! The examples, on a pseudo-terminal. `cargo test` builds them, but `cargo test --test suite` alone does not.

use std::path::Path;

use pty_process::blocking::Command;

use crate::support::PROGRAM;
use crate::support::emulator::Kind;
use crate::support::graphics::PLACEHOLDER;
use crate::support::pty::{DOWN, LEFT, RIGHT, Screen, UP};

fn start(example: &str, kind: Kind) -> Screen {
    let program = Path::new(PROGRAM).with_file_name("examples").join(example);
    assert!(program.exists(), "run `cargo build --examples` first");
    Screen::spawn(kind, (80, 24), Command::new(program).env_clear().env("TERM", "xterm").env("COLORTERM", "truecolor"))
}

/// The glade's tiles take 8 columns and 4 rows.
fn walk(key: &str, tiles: usize) -> String {
    key.repeat(tiles * if key == RIGHT { 8 } else { 4 })
}

#[test]
fn the_widget_scrolls_in_its_layout() {
    let mut screen = start("layout", Kind::Basic);
    screen.shows("tile 64,64").send(&walk(RIGHT, 2)).shows("tile 66,64");
    assert!(screen.send("q").exit().success());
}

#[test]
fn the_table_scrolls_by_shifting() {
    let mut screen = start("table", Kind::Basic);
    screen.shows("number 1").send(&DOWN.repeat(30)).shows("number 31");
    let before = screen.output.len();
    screen.send(DOWN).shows("number 32");
    assert!(screen.output.len() - before < 400, "{:?}", String::from_utf8_lossy(&screen.output[before..]));
    assert!(screen.send("q").exit().success());
    assert_eq!(screen.mode_left_set(), None);
}

#[test]
fn a_program_for_an_earlier_release_still_walks() {
    let mut screen = start("walk", Kind::Basic);
    screen.shows("▄    ▄");
    screen.send(&[LEFT, RIGHT, RIGHT].concat()).wait(|screen| {
        (!String::from_utf8_lossy(&screen.output).contains("\x1b[P")).then(|| "nothing was shifted".to_owned())
    });
    assert!(screen.send("q").exit().success());
    assert_eq!(screen.mode_left_set(), None);
}

#[test]
fn the_hero_is_stopped_by_a_rock_and_goes_through_the_door_and_back() {
    let mut screen = start("glade", Kind::Basic);
    screen.shows("glade.tmx 16,20").send(&walk(UP, 6)).shows("glade.tmx 16,18");
    screen.send(&walk(DOWN, 2)).shows("glade.tmx 16,20").send(&walk(RIGHT, 4)).shows("glade.tmx 20,20");
    // The rock has left him at the top of his tile, so one step more is the door.
    screen.send(&(walk(UP, 3) + UP)).shows("hut.tmx 7,8").send(&DOWN.repeat(2)).shows("glade.tmx 20,17");
    assert!(screen.send("q").exit().success());
    assert_eq!(screen.leftover(), None);
}

#[test]
fn the_game_is_in_real_pixels_where_it_can_be_and_ctrl_c_ends_it() {
    let mut screen = start("glade", Kind::Pictures);
    screen.wait(|screen| (screen.emulator.count(PLACEHOLDER) < 80 * 20).then(|| "not sharp".to_owned()));
    assert!(screen.send("\x03").exit().success());
    assert!(screen.emulator.graphics.pictures.is_empty());
}

#[test]
fn the_platformers_hero_runs() {
    let mut screen = start("platformer", Kind::Kitty);
    screen.shows("tile 5,9").wait(|screen| screen.emulator.keyboard_flags.is_empty().then(|| "no releases".to_owned()));
    // The key is never released, and he runs into the water and starts again for as long as the test takes to see him.
    screen.send(RIGHT).shows("tile 9,9");
    assert!(screen.send("q").exit().success());
    assert_eq!(screen.leftover(), None);
}
