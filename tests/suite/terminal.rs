//! The real program on a pseudo-terminal.

use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use pty_process::blocking::Command;
use rustix::process::Signal;

use crate::support::emulator::Kind;
use crate::support::pty::{DOWN, LEFT, RIGHT, Screen, UP};
use crate::support::{BRICKS, Folder, ISLAND, PROGRAM};

const LOOK: [&str; 3] = [ISLAND, "--colors", "true"];
const START: (i64, i64) = (490, 340);

fn island(kind: Kind, size: (u16, u16), more: &[&str]) -> Screen {
    let mut screen = Screen::viewer(kind, size, &[&LOOK[..], &["--at", "490,340", "--no-status"], more].concat());
    screen.matches(&LOOK, START);
    screen
}

#[test]
fn keys_move_by_cells_tiles_and_pages_on_every_kind_of_terminal() {
    for (kind, flags) in
        [(Kind::Basic, &[][..]), (Kind::Vt420, &[]), (Kind::Silent, &[]), (Kind::Basic, &["--no-shift"])]
    {
        let mut screen = island(kind, (80, 24), flags);
        let moves = [
            (RIGHT.to_owned(), (491, 340)),
            (DOWN.repeat(5), (491, 345)),
            (format!("{LEFT}{LEFT}{UP}\x1bOA"), (489, 343)),
            ("\x1b[1;2C".to_owned(), (497, 343)),
            ("hjjsdd".to_owned(), (498, 346)),
            ("KA".to_owned(), (490, 342)),
            ("\x1b[6~".to_owned(), (490, 364)),
            ("\x1b[F".to_owned() + RIGHT + DOWN + LEFT, (1024 - 81, 512 - 24)),
            ("\x1b[H".to_owned() + UP + "L", (8, 0)),
        ];
        for (keys, at) in moves {
            screen.send(&keys).matches(&LOOK, at);
        }
    }
}

#[test]
fn frames_that_go_in_pieces_end_up_right_whatever_interrupts_them() {
    for (seed, kind) in [Kind::Basic, Kind::Vt420].into_iter().enumerate() {
        let (mut screen, mut random, mut at) =
            (island(kind, (250, 70), &["--speed", "0"]), fastrand::Rng::with_seed(seed as u64), START);
        for _ in 0..30 {
            let (keys, by) = random
                .choice([("\x0c", (0, 0)), ("?", (0, 0)), ("L", (8, 0)), ("K", (0, -4)), ("h", (-1, 0)), ("j", (0, 1))])
                .unwrap();
            screen.send(keys).send(if keys == "?" { "?" } else { "" });
            at = (at.0 + by.0, at.1 + by.1);
            std::thread::sleep(Duration::from_millis(2));
        }
        screen.matches(&LOOK, at);
    }
}

#[test]
fn the_screen_equals_render_over_a_fixed_background() {
    let look = [BRICKS, "--colors", "256", "--glyphs", "quad"];
    let mut screen = Screen::viewer(Kind::Basic, (90, 30), &[&look[..], &["--no-status"]].concat());
    screen.matches(&look, (0, 0)).send(&(RIGHT.repeat(11) + DOWN)).matches(&look, (11, 1));
}

#[test]
fn an_arrow_split_across_packets_is_still_an_arrow() {
    let mut screen = island(Kind::Basic, (40, 12), &[]);
    for part in ["\x1b", "[", "C"] {
        screen.send(part);
        std::thread::sleep(Duration::from_millis(20));
    }
    screen.matches(&LOOK, (491, 340));
}

#[test]
fn held_keys_glide_diagonally_into_the_corner_where_releases_are_reported() {
    let mut screen = island(Kind::Kitty, (40, 12), &["--speed", "3000"]);
    screen.wait(|screen| screen.emulator.keyboard_flags.is_empty().then(|| "no protocol".to_owned())).settle();
    screen.send(RIGHT).send(DOWN).matches(&LOOK, (1024 - 40, 512 - 12));
    screen.send("\x1b[1;1:3C\x1b[1;1:3B\x1b[D\x1b[1;1:3D").matches(&LOOK, (1024 - 41, 512 - 12));
    std::thread::sleep(Duration::from_millis(400));
    assert_eq!(screen.settle(), 0);
}

#[test]
fn any_size_will_do_and_ctrl_l_repairs_the_screen() {
    let mut screen = island(Kind::Basic, (60, 20), &[]);
    for (columns, rows) in [(0, 0), (1, 1), (2, 50), (130, 1), (0, 9), (97, 31)] {
        screen.resize(columns, rows);
        if columns > 0 {
            screen.matches(&LOOK, START);
        }
    }
    screen.emulator.feed(b"\x1b[2Jrubbish");
    screen.send("\x0c").matches(&LOOK, START);
}

#[test]
fn left_alone_it_sends_nothing() {
    let mut screen = island(Kind::Basic, (80, 24), &[]);
    screen.settle();
    std::thread::sleep(Duration::from_millis(500));
    assert_eq!(screen.settle(), 0);
}

#[test]
fn every_way_out_puts_the_terminal_back() {
    for kind in [Kind::Basic, Kind::Kitty, Kind::Silent] {
        for key in ["q", "\x1b", "\x03"] {
            let mut screen = island(kind, (80, 24), &[]);
            assert!(screen.send(&(DOWN.to_owned() + "\x1b[1;1:3B" + key)).exit().success());
            assert_eq!(screen.leftover(), None, "{key:?} on {kind:?}");
        }
    }
    for signal in [Signal::TERM, Signal::INT] {
        let mut screen = island(Kind::Kitty, (80, 24), &[]);
        screen.signal(signal);
        assert_eq!(screen.exit().signal(), Some(signal.as_raw()));
        assert_eq!(screen.leftover(), None);
    }
}

#[test]
fn ctrl_z_gives_the_terminal_back_and_going_on_redraws() {
    let mut screen = island(Kind::Kitty, (80, 24), &[]);
    screen.send("\x1a").wait(|screen| screen.leftover()).settle();
    screen.signal(Signal::CONT);
    screen.matches(&LOOK, START).send("l").matches(&LOOK, (491, 340));
}

#[test]
fn a_hang_up_ends_it() {
    let mut screen = island(Kind::Basic, (80, 24), &[]);
    screen.hang_up();
    assert_eq!(screen.exit().signal(), Some(Signal::HUP.as_raw()));
}

#[test]
fn a_bare_login_gets_the_island_in_half_blocks_and_256_colours() {
    let mut screen = Screen::viewer(Kind::Basic, (100, 30), &[]);
    screen.shows("island.pcx  tile ").shows("q quit").shows("▀");
    let output = String::from_utf8_lossy(&screen.output);
    assert!(output.contains("48;5;") && !output.contains("48;2;"));
}

#[test]
fn no_color_sends_no_colours_and_still_shows_the_map() {
    let command =
        Command::new(PROGRAM).args([ISLAND, "--at", "490,340", "--no-status"]).env_clear().env("NO_COLOR", "1");
    let mut screen = Screen::spawn(Kind::Basic, (80, 24), command);
    screen.matches(&[ISLAND, "--colors", "none"], START);
    assert!(!String::from_utf8_lossy(&screen.output).contains("8;5;"));
    assert!(screen.emulator.text().chars().collect::<std::collections::BTreeSet<char>>().len() > 8);
}

#[test]
fn a_small_map_sits_at_the_top_left_on_the_background() {
    let folder = Folder::new();
    let map = folder.write("tiny.txt", "1 2\n").path("tiny.txt");
    let look = [map.to_str().unwrap(), "--colors", "true", "--background", "#6495ed"];
    let mut screen = Screen::viewer(Kind::Basic, (60, 10), &look);
    screen.send(RIGHT).shows("tile 0,0 +0,0").matches_at(&look, (0, 0), (16, 4));
    assert_eq!(screen.emulator.cells()[8][59].bg, Some(avt::Color::rgb(0x64, 0x95, 0xed)));
}
