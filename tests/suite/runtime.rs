//! A program of a library user's on the frame loop, with no I/O, as an SSH server would drive it.

use std::time::Instant;

use crossterm::event::{Event, KeyCode};
use ratatui::layout::{Rect, Size};
use ratatui::widgets::{List, ListState};
use tilescroll::geometry::{ExactPoint, MapCell, Vector};
use tilescroll::link::{Environment, Input, Link, LinkOptions};
use tilescroll::runtime::{App, Frame, FrameLoop, Outcome, Request};
use tilescroll::{Camera, Colors, Look, Map, MapView, Picture, Rgb, Sprite, TilePos, Tint};

use crate::support::VILLAGE;
use crate::support::emulator::{Kind, difference};
use crate::support::graphics::PLACEHOLDER;
use crate::support::network::{Network, millis};
use crate::support::pty::{DOWN, LEFT, RIGHT, UP};

struct Scroller {
    view: MapView,
    caption: &'static str,
    /// The label is written over the map.
    label: &'static str,
    next_tick: Option<Instant>,
    ticks: usize,
}

impl App for Scroller {
    fn handle(&mut self, _: &Input, _: &mut Link) -> Outcome {
        self.caption = "";
        Outcome::Changed
    }

    fn step(&mut self, by: Vector<MapCell>) -> Outcome {
        self.view.scroll(by.x, by.y);
        Outcome::Changed
    }

    fn next_tick(&self) -> Option<Instant> {
        self.next_tick
    }

    fn tick(&mut self, now: Instant) -> Outcome {
        self.ticks += 1;
        self.next_tick = Some(now + millis(100));
        Outcome::Changed
    }

    fn draw(&mut self, frame: &mut Frame) {
        frame.draw_map(&mut self.view, Rect::new(0, 0, 64, 20));
        frame.render_widget(self.caption, Rect::new(0, 20, 64, 1));
        frame.render_widget(self.label, frame.area());
    }
}

struct Server {
    frames: FrameLoop<Scroller>,
    network: Network,
}

impl Server {
    fn new(kind: Kind, kilobits: u32) -> Self {
        Self::with(kind, kilobits, LinkOptions::default())
    }

    fn with(kind: Kind, kilobits: u32, mut options: LinkOptions) -> Self {
        options.colors = Some(Colors::True);
        let mut network = Network::new(kind, Size::new(64, 21), options, kilobits, millis(100));
        network.emulator.graphics.cell = (4, 8);
        let view = MapView::new(Map::open(VILLAGE).unwrap(), Look { still: true, ..Look::default() });
        let app = Scroller { view, caption: "a caption", label: "", next_tick: None, ticks: 0 };
        let mut server = Self { frames: FrameLoop::new(app, network.now), network };
        server.pass(5000);
        server
    }

    fn pass(&mut self, milliseconds: u64) {
        self.network.drive(&mut self.frames, millis(milliseconds));
    }

    /// Returns the view, and requests a frame so that a change to it is drawn.
    fn view(&mut self) -> &mut MapView {
        self.network.link.request_frame();
        &mut self.frames.app.view
    }
}

#[test]
fn in_zellij_a_held_key_leaps_and_whole_rows_count_against_the_link() {
    let mut server = Server::new(Kind::Zellij, 2000);
    server.network.emulator.resize(200, 50);
    server.network.link.resize(Size::new(200, 50));
    server.pass(3000);
    let (mut frames, mut pauses) = (0, 0);
    for wait in [400].into_iter().chain([33; 60]).chain([1000]) {
        server.network.press(RIGHT);
        pauses += usize::from(server.network.emulator.is_drawing_paused);
        for _ in 0..wait {
            let before = server.network.bytes_sent;
            server.pass(1);
            frames += usize::from(server.network.bytes_sent > before + 100);
        }
    }
    // Zellij sends each of them on in full, which is about 60 kB.
    assert!(frames <= 14, "{frames} frames");
    assert!(pauses >= 40, "Zellij was free to send its top row again for all but {pauses} keys");
    assert!(!server.network.emulator.is_drawing_paused);
    assert!(server.view().camera().x >= 30, "{:?}", server.view().camera());
}

#[test]
fn a_held_key_glides_beside_the_ticks_and_leaves_no_queue_on_a_slow_link() {
    let mut server = Server::new(Kind::Libvterm, 250);
    server.frames.app.next_tick = Some(server.network.now);
    for wait in [400].into_iter().chain([33; 60]) {
        server.network.press(RIGHT);
        server.pass(wait);
    }
    let released_at = server.network.now;
    server.pass(1000);
    assert!(server.network.drained_at < released_at + millis(250), "{:?}", server.network.drained_at - released_at);
    let Camera { x, y } = server.view().camera();
    assert!(x > 90 && y == 0, "{x},{y}");
    assert!((25..=35).contains(&server.frames.app.ticks), "{}", server.frames.app.ticks);
}

#[test]
fn text_with_no_map_is_shifted_with_no_hint() {
    struct Log(u64);
    impl App for Log {
        fn handle(&mut self, _: &Input, _: &mut Link) -> Outcome {
            Outcome::Unchanged
        }

        fn draw(&mut self, frame: &mut Frame) {
            for (line, row) in (self.0..).zip(frame.area().rows()) {
                frame.render_widget(format!("{:x}", line.pow(9)).repeat(4), row);
            }
        }
    }
    let mut network = Network::new(Kind::Basic, Size::new(40, 20), LinkOptions::default(), 2000, millis(10));
    let mut frames = FrameLoop::new(Log(50), network.now);
    let sent = [(); 2].map(|()| {
        network.pass(millis(1000));
        let (before, now) = (network.bytes_sent, network.now);
        frames.app.0 += 1;
        network.link.request_frame();
        frames.send_frame_if_due(&mut network.link, || now);
        network.flush();
        network.bytes_sent - before
    });
    assert!(sent[0] > 800 && sent[1] < 70, "{sent:?}");
}

#[test]
fn animation_plays_among_ticks_that_are_always_due_and_a_tick_can_quit() {
    struct Busy {
        view: MapView,
        ends_at: Instant,
    }
    impl App for Busy {
        fn handle(&mut self, _: &Input, _: &mut Link) -> Outcome {
            Outcome::Unchanged
        }

        fn next_tick(&self) -> Option<Instant> {
            Some(self.ends_at - millis(3000))
        }

        fn tick(&mut self, now: Instant) -> Outcome {
            if now < self.ends_at { Outcome::Changed } else { Outcome::Request(Request::Quit) }
        }

        fn draw(&mut self, frame: &mut Frame) {
            frame.draw_map(&mut self.view, frame.area());
        }
    }
    let mut network = Network::new(Kind::Basic, Size::new(16, 8), LinkOptions::default(), 2000, millis(10));
    let mut view =
        MapView::new(Map::open(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/glade/glade.tmx")).unwrap(), Look::default());
    // The pond.
    view.center_on(TilePos::new(34, 13));
    let mut frames = FrameLoop::new(Busy { view, ends_at: network.now + millis(3000) }, network.now);
    let mut pictures = Vec::new();
    while frames.handle_input(&mut network.link, network.now).is_none() {
        let now = network.now;
        assert!(now < frames.app.ends_at + millis(100));
        frames.send_frame_if_due(&mut network.link, || now);
        network.pass(millis(5));
        pictures.push(network.emulator.cells());
    }
    pictures.dedup();
    assert!(pictures.len() > 6, "{}", pictures.len());
}

#[test]
fn text_over_a_map_has_its_own_colours_and_hides_no_more_than_its_cells() {
    for kind in [Kind::Basic, Kind::Pictures] {
        let mut server = Server::new(kind, 50_000);
        let before = server.network.emulator.cells();
        server.frames.app.label = "HP 地 10";
        server.view();
        server.pass(500);
        let after = server.network.emulator.cells();
        assert!(server.network.emulator.text().starts_with("HP 地"));
        assert!(after[0][..8].iter().all(|cell| cell.fg.is_none() && cell.bg.is_none()));
        assert!(after[0][8..] == before[0][8..] && after[1..] == before[1..]);
    }
}

#[test]
fn what_a_frame_leaves_out_is_cleared() {
    let mut server = Server::new(Kind::Basic, 2000);
    assert!(server.network.emulator.text().contains("a caption"));
    server.network.press("x");
    server.pass(500);
    assert!(!server.network.emulator.text().contains("a caption"));
}

#[test]
fn sprites_and_tints_show_in_real_pixels_and_typed_ones_keep_only_their_own_cells() {
    let mut server = Server::new(Kind::Pictures, 50_000);
    let pixels = |server: &Server, x, y| server.network.emulator.pixels_at(x, y).unwrap();
    let (bare, pictures) = (pixels(&server, 9, 5), server.network.emulator.count(PLACEHOLDER));

    // A cell shows 4x8 pixels of the map.
    let dot = Sprite::new(Picture::from_rgba(1, &[255, 0, 255, 255]).unwrap());
    let place = server.view().pixel_at((9, 5).into());
    let dot = server.view().add_sprite(dot.at(place));
    let word = Sprite::new(Picture::from_text(&["hi"], Rgb(255, 255, 0), None).unwrap());
    server.view().add_sprite(word.at(ExactPoint::new(64.0, 48.0)));
    server.pass(2000);
    let with_dot = pixels(&server, 9, 5);
    let changed = Vec::from_iter(with_dot.chunks(3).zip(bare.chunks(3)).filter(|(now, before)| now != before));
    assert!(changed.iter().all(|(now, _)| *now == [255, 0, 255]) && changed.len() == 1);
    assert!(server.network.emulator.text().contains("hi"));
    assert_eq!(server.network.emulator.count(PLACEHOLDER), pictures - 2);

    server.view().remove_sprite(dot);
    server.view().set_tint(TilePos::new(1, 1), Some(Tint::light(Rgb(0, 255, 255))));
    server.pass(2000);
    assert_eq!(pixels(&server, 9, 5), Vec::from_iter(bare.chunks(3).flat_map(|pixel| [0, pixel[1], pixel[2]])));
}

#[test]
fn a_link_uses_all_of_an_8k_screen_and_no_more_cells_of_a_larger_one() {
    let used = |size| Link::new(Environment::default(), LinkOptions::default(), size, Instant::now()).size();
    assert_eq!(used(Size::new(1280, 360)), Size::new(1280, 360));
    assert_eq!(used(Size::new(65535, 65535)), Size::new(2048, 244));
}

#[test]
fn a_terminal_with_too_many_cells_shows_right_ones_in_the_part_that_is_used() {
    for kind in [Kind::Basic, Kind::Vt420, Kind::Libvterm] {
        // The first has too many rows, and the second too many columns as well.
        for (max_cells, used) in [(64 * 12, Size::new(64, 12)), (40, Size::new(40, 1))] {
            let mut options = LinkOptions::default();
            options.max_cells = max_cells;
            let (mut cropped, mut fitting) = (Server::with(kind, 50_000, options), Server::new(kind, 50_000));
            fitting.network.emulator.resize(used.width, used.height);
            fitting.network.link.resize(used);
            for key in [RIGHT, DOWN, DOWN, RIGHT, RIGHT, UP, LEFT, LEFT] {
                for server in [&mut cropped, &mut fitting] {
                    server.network.press(key);
                    server.pass(300);
                }
                let shown = cropped.network.emulator.cells();
                assert_eq!(difference(&shown, &fitting.network.emulator.cells()), None, "{kind:?}");
                let outside = shown[usize::from(used.height)..].iter().flatten().chain(&shown[0][used.width.into()..]);
                assert!(outside.into_iter().all(|cell| cell.symbol == ' ' && cell.bg.is_none()), "{kind:?}");
            }
        }
    }
}

/// A list and a line of typing, as a program for ratatui has them.
#[derive(Default)]
struct Form {
    list: ListState,
    text: String,
    uses_ratatuis_frame: bool,
    resizes: Vec<(u16, u16)>,
}

impl App for Form {
    fn handle(&mut self, input: &Input, _: &mut Link) -> Outcome {
        match input.event {
            Event::Resize(columns, rows) => self.resizes.push((columns, rows)),
            Event::Key(key) if key.code == KeyCode::Tab => self.list.select_next(),
            Event::Key(key) if key.code == KeyCode::Enter => self.text.clear(),
            Event::Key(key) => self.text.extend(key.code.as_char()),
            _ => {}
        }
        Outcome::Changed
    }

    fn draw(&mut self, frame: &mut Frame) {
        // The same lines must compile for both kinds of frame.
        macro_rules! ui {
            ($frame:ident) => {{
                let list = List::new(["one", "two"]).highlight_symbol(">");
                $frame.render_stateful_widget(list, Rect::new(0, 0, 9, 2), &mut self.list);
                $frame.render_widget(self.text.as_str(), Rect { y: 3, height: 1, ..$frame.area() });
                if !self.text.is_empty() {
                    $frame.set_cursor_position((self.text.len() as u16, 3));
                }
            }};
        }
        if self.uses_ratatuis_frame { frame.with_ratatui(|frame| ui!(frame)) } else { ui!(frame) }
    }
}

#[test]
fn code_for_ratatuis_frame_has_its_state_its_cursor_and_its_resizes() {
    for uses_ratatuis_frame in [false, true] {
        let mut network = Network::new(Kind::Basic, Size::new(12, 5), LinkOptions::default(), 2000, millis(10));
        let mut frames = FrameLoop::new(Form { uses_ratatuis_frame, ..Form::default() }, network.now);
        let steps = [
            ("\t", ">one two", None),
            ("a", ">one two a", Some((1, 3))),
            // The list is painted while the cursor is elsewhere.
            ("\t", "one >two a", Some((1, 3))),
            // Only the cursor moves.
            (" ", "one >two a", Some((2, 3))),
            ("resize", "one >two a", Some((2, 3))),
            ("0123456789bc", "one >two a 0123456789bc", Some((14, 3))),
            ("defghijk", "one >two a 0123456789bcdefghi", None),
            ("\rz", "one >two z", Some((1, 3))),
            ("\r", "one >two", None),
        ];
        for (keys, words, place) in steps {
            if keys == "resize" {
                network.emulator.resize(20, 6);
                network.link.resize(Size::new(20, 6));
                network.link.resize(Size::new(20, 6));
            } else {
                network.press(keys);
            }
            network.drive(&mut frames, millis(500));
            assert_eq!(Vec::from_iter(network.emulator.text().split_whitespace()).join(" "), words);
            let cursor = network.emulator.terminal.cursor();
            assert_eq!(cursor.visible.then_some((cursor.col, cursor.row)), place, "after {keys:?}");

            let bytes_before = network.bytes_sent;
            network.link.request_frame();
            network.drive(&mut frames, millis(500));
            assert_eq!(network.bytes_sent, bytes_before, "after {keys:?}");
        }
        assert_eq!(frames.app.resizes, [(20, 6)]);
    }
}
