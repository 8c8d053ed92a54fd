//! The real program on a pseudo-terminal.

use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pty_process::blocking::Command;
use rustix::process::Signal;
use tilescroll::link::{Input, Link, LinkOptions, Session};
use tilescroll::runtime::{self, App, Frame, Outcome, Request};

use crate::support::emulator::{Emulator, Kind};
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
fn the_screen_equals_render_over_a_fixed_background() {
    let look = [BRICKS, "--colors", "256", "--glyphs", "quad"];
    let mut screen = Screen::viewer(Kind::Basic, (90, 30), &[&look[..], &["--no-status"]].concat());
    screen.matches(&look, (0, 0)).send(&(RIGHT.repeat(11) + DOWN)).matches(&look, (11, 1));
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
fn ctrl_z_gives_the_shell_back_and_one_fg_redraws() {
    // With `-m` the shell has job control, and goes on to its next command when the job stops.
    let script = format!("'{PROGRAM}' '{ISLAND}' --colors true --at 490,340 --no-status; echo stopped; read line; fg");
    let mut screen = Screen::spawn(Kind::Kitty, (80, 24), Command::new("bash").args(["-mc", &script]).env_clear());
    screen.matches(&LOOK, START).send("\x1a\x1a\x1a").shows("stopped");
    assert_eq!(screen.leftover(), None);
    screen.send("\n").matches(&LOOK, START).send("l\x1b[108;1:3u").matches(&LOOK, (491, 340));
    assert!(screen.send("q").exit().success());
}

#[test]
fn with_no_shell_above_it_ctrl_z_does_nothing() {
    let mut screen = island(Kind::Basic, (80, 24), &[]);
    screen.send("\x1al").matches(&LOOK, (491, 340));
    screen.signal(Signal::TSTP);
    screen.send("j").matches(&LOOK, (491, 341));
}

#[test]
fn letter_and_control_keys_work_on_a_russian_layout() {
    let mut screen = island(Kind::Kitty, (80, 24), &[]);
    screen.send("\x1b[1076::108;;1076u\x1b[1076::108;1:3u").matches(&LOOK, (491, 340));
    screen.emulator.feed(b"\x1b[2J");
    screen.send("\x1b[1076::108;5u").matches(&LOOK, (491, 340));
    assert!(screen.send("\x1b[1089::99;5u").exit().success());

    // The prompt takes the letters as they were typed.
    let mut screen = Screen::viewer(Kind::Basic, (80, 24), &[]);
    screen.shows("q quit").send("пйод").shows("> йод").send("\r").hides("> йод").shows("nothing matches йод");
    assert!(screen.send("й").exit().success());
}

#[test]
fn pasted_text_goes_into_the_prompt_or_nowhere() {
    let mut screen = Screen::viewer(Kind::Basic, (80, 24), &[&LOOK[..], &["--at", "490,340"]].concat());
    screen.shows("q quit").send("\x1b[200~lllq\x03\r\x1b[201~j").matches_at(&LOOK, (490, 341), (80, 23));
    screen.send("g\x1b[200~60,\n70\n\x1b[201~").shows("> 60, 70").send("\r").hides("> 60").shows("  tile 60,70 ");
    assert!(String::from_utf8_lossy(&screen.output).contains("\x1b[?2004h"));
}

#[test]
fn where_blocks_are_two_columns_wide_the_map_is_drawn_in_ascii() {
    for flags in [&[][..], &["--glyphs", "quad"]] {
        let arguments = [&LOOK[..], &["--at", "490,340", "--no-status"], flags].concat();
        Screen::viewer(Kind::WideBlocks, (80, 24), &arguments)
            .matches(&[&LOOK[..], &["--glyphs", "ascii"]].concat(), START);
    }
}

#[test]
fn a_device_of_no_size_gets_that_of_the_terminal_or_of_the_environment() {
    for (kind, lines) in [(Kind::Basic, "7"), (Kind::Silent, "19")] {
        let command = Command::new(PROGRAM).args(LOOK).args(["--at", "490,340", "--no-status"]).env_clear();
        let command = command.env("LINES", lines).env("COLUMNS", "53");
        let mut screen = Screen::spawn_on(Emulator::new(kind, 53, 19), (0, 0), command);
        screen.matches(&LOOK, START).send("jl").matches(&LOOK, (491, 341));
    }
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
    screen.send(RIGHT).shows("tile 1,0").matches_at(&look, (0, 0), (16, 4));
    assert_eq!(screen.emulator.cells()[8][59].bg, Some(avt::Color::rgb(0x64, 0x95, 0xed)));
}

/// Runs `tilescroll terminal` until its tour has ended, and returns whether the halves of the pattern are alike.
fn test_pattern(emulator: Emulator) -> (Screen, bool) {
    let command = Command::new(PROGRAM).arg("terminal").env_clear().env("TERM", "xterm\x1b]0;title\x07");
    let mut screen = Screen::spawn_on(emulator, (80, 24), command);
    // The tour ends 20 columns to the right and 2 rows down, which puts these letters at the start of row 4.
    screen.wait(|screen| {
        let has_ended = screen.emulator.text().lines().nth(4).is_some_and(|row| row.starts_with("yzab"));
        (!has_ended || !screen.output.ends_with(b"n") && !screen.output.ends_with(b"c"))
            .then(|| "the tour goes on".to_owned())
    });
    let is_alike = screen.emulator.cells()[4..].iter().all(|row| row[..40] == row[40..]);
    (screen, is_alike)
}

#[test]
fn the_terminal_command_uses_every_shortcut_and_reports_them() {
    let cases = [
        (Kind::Libvterm, "libvterm, known from running it", &["'~", "'}", "\x1b[?69h", "\x1b[K"][..]),
        (Kind::Vt420, "repeat_astral copy\n", &["$v"]),
        (Kind::Basic, "shortcuts on   shift repeat\n", &["\x1b[P", "\x1b[@", "\x1bM"]),
    ];
    for (kind, fact, sequences) in cases {
        let (mut screen, is_alike) = test_pattern(Emulator::strict(kind, 80, 24));
        assert!(is_alike && screen.send("y").exit().success(), "{kind:?}");
        let output = String::from_utf8_lossy(&screen.output).replace('\r', "");
        for part in sequences.iter().chain(&[fact, "the halves look the same", r"xterm\u{1b}]0;title"]) {
            assert!(output.contains(part), "{kind:?}: no {part:?}");
        }
        assert_eq!(screen.leftover(), None);
    }
}

#[test]
fn the_test_pattern_shows_a_terminal_that_lacks_a_shortcut() {
    // Only a strict emulator deletes columns.
    let (mut screen, is_alike) = test_pattern(Emulator::new(Kind::Libvterm, 80, 24));
    assert!(!is_alike);
    screen.send("n").shows("THE HALVES DIFFER");
}

/// Runs the test called `name` again on a pseudo-terminal, where [`role`] gives it `role`. `prefix` is the shell code
/// that goes before the command.
fn rerun(name: &str, role: &str, prefix: &str) -> Screen {
    let program = std::env::current_exe().unwrap();
    let script = format!("{prefix} '{}' --nocapture {name}", program.display());
    Screen::spawn(Kind::Kitty, (200, 40), Command::new("bash").args(["-c", &script]).env("TILESCROLL_TEST_ROLE", role))
}

/// The part that this process is to play for a test that has started it.
fn role() -> Option<String> {
    std::env::var("TILESCROLL_TEST_ROLE").ok()
}

/// It shows its text until `q` is pressed, and panics at `x`.
struct Banner(&'static str);

impl App for Banner {
    fn handle(&mut self, input: &Input, _: &mut Link) -> Outcome {
        match input.event.as_key_press_event().and_then(|key| key.code.as_char()) {
            Some('x') => panic!("on purpose"),
            Some('q') => Outcome::Request(Request::Quit),
            _ => Outcome::Unchanged,
        }
    }

    fn draw(&mut self, frame: &mut Frame) {
        frame.render_widget(self.0, frame.area());
    }
}

#[test]
fn signals_act_as_before_once_the_loop_has_ended() {
    const NAME: &str = "signals_act_as_before";
    if let Some(role) = role() {
        let was_handled = Arc::new(AtomicBool::new(false));
        if role == "handler" {
            signal_hook::flag::register(Signal::TERM.as_raw(), was_handled.clone()).unwrap();
        }
        runtime::run(Banner("first run")).unwrap();
        if role == "late handler" {
            signal_hook::flag::register(Signal::TERM.as_raw(), was_handled.clone()).unwrap();
        }
        runtime::run(Banner("second run")).unwrap();
        println!("ended, handled: {}", was_handled.swap(false, Ordering::SeqCst));
        std::io::stdin().read_line(&mut String::new()).unwrap();
        return println!("survived, handled: {}", was_handled.load(Ordering::SeqCst));
    }
    let after_two_runs = |prefix| {
        let mut screen = rerun(NAME, "plain", prefix);
        screen.shows("first run").send("q").shows("second run").send("q").shows("ended");
        screen
    };
    assert_eq!(after_two_runs("exec").send("\x03").exit().signal(), Some(Signal::INT.as_raw()));
    for signal in [Signal::TERM, Signal::HUP] {
        let mut screen = after_two_runs("exec");
        screen.signal(signal);
        assert_eq!(screen.exit().signal(), Some(signal.as_raw()));
    }
    // Ctrl-Z stops a job, and does nothing where no shell could continue it.
    after_two_runs("set -m; trap : EXIT;").send("\x1a").shows("Stopped");
    after_two_runs("exec").send("\x1a\n").shows("survived");

    let mut screen = rerun(NAME, "plain", "trap '' TERM; exec");
    screen.shows("first run").signal(Signal::TERM);
    screen.send("q").shows("second run").send("q").shows("ended").signal(Signal::TERM);
    screen.send("\n").shows("survived");

    let mut screen = rerun(NAME, "late handler", "exec");
    screen.shows("first run").send("q").shows("second run").send("q").shows("ended").signal(Signal::TERM);
    screen.send("\n").shows("survived");

    let mut screen = rerun(NAME, "handler", "exec");
    screen.shows("first run").signal(Signal::TERM);
    screen.shows("second run").send("q").shows("ended, handled: true").signal(Signal::TERM);
    screen.send("\n").shows("survived");
}

#[test]
fn sessions_leak_no_descriptors() {
    if role().is_some() {
        let count = || std::fs::read_dir("/dev/fd").unwrap().count();
        let before = count();
        runtime::run(Banner("a frame")).unwrap();
        (0..20).for_each(|_| drop(Session::open(LinkOptions::default()).unwrap()));
        return println!("leaked: {}.", count() - before);
    }
    rerun("sessions_leak_no", "host", "exec").shows("a frame").send("q").shows("leaked: 0.");
}

#[test]
fn a_panic_reaches_the_programs_own_hook_once_the_terminal_is_put_back() {
    if let Some(role) = role() {
        if role == "hook" {
            std::panic::set_hook(Box::new(|panic| eprintln!("hook: {}", panic.payload_as_str().unwrap())));
        }
        drop(Session::open(LinkOptions::default()).unwrap());
        Session::open(LinkOptions::default()).unwrap().run(Banner("a frame")).unwrap();
        return;
    }
    for (role, message) in [("plain", "on purpose, at tests/suite/terminal.rs"), ("hook", "hook: on purpose, at")] {
        let mut screen = rerun("a_panic_reaches_the", role, "exec");
        assert_eq!(screen.shows("a frame").send("x").exit().code(), Some(101));
        let output = String::from_utf8_lossy(&screen.output);
        assert!(output.find(message) > output.rfind("\x1b[?1049l") && output.matches("on purpose").count() == 1);
        assert_eq!(screen.leftover(), None);
    }
}
