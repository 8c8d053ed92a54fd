//! Fixed updates and held keys, on the simulated network.

use std::time::Duration;

use crossterm::event::KeyCode;
use ratatui::layout::Size;
use tilescroll::link::{Input, Link, LinkOptions};
use tilescroll::runtime::{App, Frame, FrameLoop, Keys, Outcome};
use tilescroll::{Camera, Colors, Look, Map, MapView};

use crate::support::VILLAGE;
use crate::support::emulator::Kind;
use crate::support::network::{Network, millis};
use crate::support::pty::{LEFT, RIGHT};

const TIMESTEP: Duration = millis(20);
const RIGHT_UP: &str = "\x1b[1;1:3C";
const SPACE: KeyCode = KeyCode::Char(' ');

/// It runs a column in each update, and counts the updates in which it saw each key.
struct Runner {
    view: MapView,
    is_paused: bool,
    updates: usize,
    frames: usize,
    right: usize,
    maybe_right: usize,
    left: usize,
    jumps: usize,
    ones: usize,
}

impl App for Runner {
    fn handle(&mut self, _: &Input, _: &mut Link) -> Outcome {
        Outcome::Unchanged
    }

    fn timestep(&self) -> Option<Duration> {
        (!self.is_paused).then_some(TIMESTEP)
    }

    fn fixed_update(&mut self, keys: &Keys) -> Outcome {
        self.updates += 1;
        self.right += usize::from(keys.is_held(KeyCode::Right));
        self.maybe_right += usize::from(keys.may_be_held(KeyCode::Right));
        self.left += usize::from(keys.is_held(KeyCode::Left));
        self.jumps += usize::from(keys.was_pressed(SPACE));
        self.ones += usize::from(keys.is_held(KeyCode::Char('1')));
        if keys.is_held(KeyCode::Right) { Outcome::Changed } else { Outcome::Unchanged }
    }

    fn draw(&mut self, frame: &mut Frame) {
        self.frames += 1;
        self.view.set_camera(Camera::new(self.right as i64, 0));
        frame.draw_map(&mut self.view, frame.area());
        frame.render_widget(format!("at {}.", self.right), frame.area().rows().next_back().unwrap());
    }
}

/// A server that sleeps for as long as the example of `FrameLoop` says.
struct Server {
    frames: FrameLoop<Runner>,
    network: Network,
}

impl Server {
    fn new(kind: Kind, kilobits: u32) -> Self {
        Self::with(kind, kilobits, LinkOptions::default())
    }

    fn with(kind: Kind, kilobits: u32, mut options: LinkOptions) -> Self {
        options.colors = Some(Colors::True);
        let network = Network::new(kind, Size::new(60, 40), options, kilobits, millis(60));
        let view = MapView::new(Map::open(VILLAGE).unwrap(), Look { still: true, ..Look::default() });
        let app = Runner {
            view,
            is_paused: false,
            updates: 0,
            frames: 0,
            right: 0,
            maybe_right: 0,
            left: 0,
            jumps: 0,
            ones: 0,
        };
        let mut server = Self { frames: FrameLoop::new(app, network.now), network };
        server.pass(5000);
        (server.frames.app.updates, server.frames.app.frames) = (0, 0);
        server
    }

    fn pass(&mut self, milliseconds: u64) -> &Runner {
        for _ in 0..milliseconds {
            let due_at = self.frames.next_frame_at(&self.network.link, self.network.now);
            let arrives_at = self.network.on_the_way_back.front().map(|(at, _)| *at);
            if due_at.into_iter().chain(arrives_at).any(|at| at <= self.network.now + millis(1)) {
                self.network.drive(&mut self.frames, millis(1));
            } else {
                self.network.pass(millis(1));
            }
        }
        &self.frames.app
    }

    /// Has the keys typed at these times from now, in milliseconds.
    fn type_at<'a>(&mut self, keys: impl IntoIterator<Item = (u64, &'a str)>) -> &mut Self {
        keys.into_iter().for_each(|(time, key)| self.network.press_after(millis(time), key));
        self
    }
}

/// What a terminal without releases sends while a key is down for so many milliseconds.
fn repeats(key: &str, time: u64) -> impl Iterator<Item = (u64, &str)> {
    std::iter::once(0).chain((400..time).step_by(33)).map(move |time| (time, key))
}

#[test]
fn a_hold_moves_as_far_on_any_link_and_across_a_stall() {
    for (kind, keys, columns) in
        [(Kind::Kitty, vec![(0, RIGHT), (3000, RIGHT_UP)], 150), (Kind::Basic, repeats(RIGHT, 3000).collect(), 141)]
    {
        let run = |kilobits, fault: fn(&mut Server)| {
            let mut server = Server::new(kind, kilobits);
            server.type_at(keys.clone()).pass(1000);
            fault(&mut server);
            let Runner { right, frames, .. } = *server.pass(7000);
            assert_eq!(right, columns, "{kind:?} at {kilobits} kbit/s");
            assert!(server.network.emulator.text().contains(&format!("at {columns}.")));
            frames
        };
        let fast = run(50_000, |_| {});
        let slow = run(256, |_| {});
        let stalled = run(50_000, |server| server.network.output_stalled_until = server.network.now + millis(2500));
        assert!(fast >= columns && slow < fast && stalled < fast / 2, "{fast}, {slow} and {stalled} frames");
        // The server is stuck in a write, and reads nothing meanwhile.
        run(50_000, |server| server.network.now += millis(800));
    }
}

#[test]
fn catching_up_ends_after_a_second_and_a_suspension_is_not_made_up_for() {
    let mut server = Server::new(Kind::Basic, 2000);
    server.network.now += millis(60_000);
    assert_eq!(server.pass(1).updates, 51);

    server.network.link.close(server.network.now);
    assert_eq!(server.pass(500).updates, 51);
    assert_eq!(server.frames.next_frame_at(&server.network.link, server.network.now), None);
    server.network.link.reopen(server.network.now);
    assert_eq!(server.pass(1).updates, 52);
}

#[test]
fn a_pause_is_idle_and_keeps_holds_but_no_taps() {
    let mut server = Server::new(Kind::Kitty, 2000);
    server.frames.app.is_paused = true;
    server.type_at([(0, "\x1b[32u\x1b[32;1:3u\x1b[49u")]).pass(1000);
    assert_eq!(server.frames.next_frame_at(&server.network.link, server.network.now), None);
    server.frames.app.is_paused = false;
    let Runner { updates, jumps, ones, .. } = *server.pass(100);
    assert_eq!((updates, jumps, ones), (5, 0, 5));
}

#[test]
fn a_tap_between_two_updates_is_seen_once() {
    let mut server = Server::new(Kind::Kitty, 2000);
    let tap = format!("\x1b[32u\x1b[32;1:3u{RIGHT}{RIGHT_UP}");
    let Runner { jumps, right, .. } = *server.type_at((0..20).map(|index| (index * 41, tap.as_str()))).pass(1000);
    assert_eq!((jumps, right), (20, 20));
    assert_eq!(Server::new(Kind::Basic, 2000).type_at((0..5).map(|index| (index * 141, " "))).pass(1000).jumps, 5);
}

#[test]
fn no_key_sticks_when_shift_goes_down_or_the_focus_is_lost() {
    for end in ["\x1b[49:33;2:2;33u\x1b[49:33;2:3u", "\x1b[O"] {
        assert_eq!(Server::new(Kind::Kitty, 2000).type_at([(0, "\x1b[49;;49u"), (200, end)]).pass(1000).ones, 10);
    }
}

#[test]
fn repeats_that_a_stall_held_up_are_not_played_back() {
    let mut server = Server::new(Kind::Basic, 2000);
    let before = server.type_at(repeats(RIGHT, 3000)).pass(1000).right;
    server.network.stalled_until = server.network.now + millis(3000);
    // The hold ends 120 ms after its last repeat, and the burst is worth as much again.
    assert!((10..=12).contains(&(server.pass(5000).right - before)));
}

#[test]
fn with_releases_a_jump_leaves_the_run_as_it_is() {
    let keys = [(0, RIGHT), (500, "\x1b[32u"), (750, "\x1b[32;1:2u"), (800, "\x1b[32;1:3u"), (3000, RIGHT_UP)];
    let Runner { right, maybe_right, jumps, .. } = *Server::new(Kind::Kitty, 2000).type_at(keys).pass(4000);
    assert_eq!((right, maybe_right, jumps), (150, 150, 1));
}

#[test]
fn without_releases_a_run_goes_on_through_a_jump_until_another_direction_is_pressed() {
    let play = |keys: Vec<(u64, &str)>| {
        let Runner { right, maybe_right, left, jumps, .. } = *Server::new(Kind::Basic, 2000).type_at(keys).pass(4000);
        [right, maybe_right, left, jumps]
    };
    let after_run = |more: &[(u64, &str)]| play(repeats(RIGHT, 1000).chain(more.iter().copied()).collect());
    assert_eq!(play(vec![(0, RIGHT)]), [6, 35, 0, 0]);
    assert_eq!(after_run(&[]), [42, 56, 0, 0]);
    // The run lasts until 800 ms after the last jump.
    assert_eq!(after_run(&[(1000, " ")]), [76, 90, 0, 1]);
    assert_eq!(after_run(&[(1000, " "), (1700, " ")]), [111, 125, 0, 2]);
    assert_eq!(after_run(&[(1000, " "), (1200, LEFT)]), [46, 60, 6, 1]);
    // A jump may come before the first repeat, but one that comes after the run has ended starts no other.
    assert_eq!(play(vec![(0, RIGHT), (300, " ")]), [46, 55, 0, 1]);
    assert_eq!(after_run(&[(1200, " ")]), [42, 56, 0, 1]);
}

#[test]
fn the_last_row_is_sent_even_if_every_frame_goes_in_pieces() {
    let mut options = LinkOptions::default();
    options.plain_diff = true;
    let mut server = Server::with(Kind::Kitty, 256, options);
    assert!(server.network.emulator.text().contains("at 0."));
    server.type_at([(0, RIGHT)]).pass(2000);
    let last_row = server.network.emulator.cells().pop();
    server.pass(4000);
    assert!(server.network.emulator.cells().pop() != last_row);
}
