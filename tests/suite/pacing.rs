//! Frames keep a link busy and never queue on it, also when it falters. The clock is simulated.

use std::time::{Duration, Instant};

use tilescroll::link::{Input, Link, LinkOptions};
use tilescroll::runtime::{self, App, Frame, FrameLoop};
use tilescroll::{Camera, Colors, Look, Map, MapView};

use crate::support::emulator::{Emulator, Kind};
use crate::support::network::{Network, millis};

const FRAME: Duration = millis(16);

/// The island, which each tick scrolls up or down by about a kilobyte.
struct Island {
    view: MapView,
    steps: i64,
    next_step_at: Option<Instant>,
}

impl App for Island {
    fn handle(&mut self, _: &Input, _: &mut Link) -> runtime::Outcome {
        runtime::Outcome::Unchanged
    }

    fn next_tick(&self) -> Option<Instant> {
        self.next_step_at
    }

    fn tick(&mut self, now: Instant) -> runtime::Outcome {
        self.view.scroll(0, if self.steps % 16 < 8 { 1 } else { -1 });
        self.steps += 1;
        self.next_step_at = Some(now + FRAME);
        runtime::Outcome::Changed
    }

    fn is_paused(&self) -> bool {
        true
    }

    fn draw(&mut self, frame: &mut Frame) {
        frame.draw_map(&mut self.view, frame.area());
    }
}

struct Glide {
    network: Network,
    frames: FrameLoop<Island>,
}

struct Outcome {
    steps: i64,
    /// The longest that a step waited in the network's queue or took to leave it.
    longest_queue: Duration,
}

impl Glide {
    fn start(kind: Kind, kilobits: u32, round_trip: Duration) -> Self {
        Self::start_on(Emulator::strict(kind, 200, 12), kilobits, round_trip)
    }

    fn start_on(emulator: Emulator, kilobits: u32, round_trip: Duration) -> Self {
        let mut options = LinkOptions::default();
        options.colors = Some(Colors::True);
        let network = Network::to(emulator, options, kilobits, round_trip);
        let mut view = MapView::new(Map::island(), Look::default());
        view.set_camera(Camera::new(420, 330));
        let mut glide =
            Self { frames: FrameLoop::new(Island { view, steps: 0, next_step_at: None }, network.now), network };
        glide.finish_frame();
        glide.rest(millis(2000));
        glide
    }

    fn pass_a_millisecond(&mut self) {
        self.network.drive(&mut self.frames, millis(1));
    }

    /// Scrolls by one row, as a key does.
    fn tap(&mut self) {
        self.frames.app.view.scroll(0, 1);
        self.network.link.request_frame();
        self.pass_a_millisecond();
    }

    /// Returns how long it took until the last piece had left the network's queue.
    fn finish_frame(&mut self) -> Duration {
        let start = self.network.now;
        while self.network.link.needs_frame() {
            assert!(self.network.now - start < millis(60_000), "the link has stopped for good");
            self.pass_a_millisecond();
        }
        self.network.drained_at - start
    }

    fn rest(&mut self, time: Duration) {
        (0..time.as_millis()).for_each(|_| self.network.pass(millis(1)));
    }

    /// Returns how long it took until the shell could have the terminal.
    fn quit(&mut self) -> Duration {
        let start = self.network.now;
        self.network.link.close(start);
        self.network.flush();
        while !self.network.link.is_done(self.network.now) {
            self.network.pass(millis(1));
        }
        assert_eq!(self.network.on_the_way_back.back(), None, "the shell would take this for typing");
        self.network.now - start
    }

    /// Steps up and down as often as the link allows, up to 62 times a second.
    fn hold_key(&mut self, time: Duration) -> Outcome {
        let (end, before) = (self.network.now + time, self.frames.app.steps);
        let mut longest_queue = Duration::ZERO;
        self.frames.app.next_step_at = Some(self.network.now);
        while self.network.now < end {
            let steps = self.frames.app.steps;
            self.pass_a_millisecond();
            if self.frames.app.steps > steps {
                self.network.press("j");
                longest_queue = longest_queue.max(self.network.drained_at - self.network.now);
            }
        }
        self.frames.app.next_step_at = None;
        Outcome { steps: self.frames.app.steps - before, longest_queue }
    }
}

#[test]
fn a_slow_link_is_filled_and_never_queued_also_beyond_tmux() {
    for kind in [Kind::Basic, Kind::Tmux] {
        let mut glide = Glide::start(kind, 250, millis(100));
        let before = glide.network.bytes_sent;
        let outcome = glide.hold_key(millis(3000));
        let share = (glide.network.bytes_sent - before) as f64 / (3.0 * glide.network.bytes_per_second);
        assert!(share > 0.9, "{kind:?} used {share} of the link");
        assert!(outcome.longest_queue < millis(110), "{kind:?}: {:?}", outcome.longest_queue);
    }
}

#[test]
fn a_fast_distant_link_gets_every_frame() {
    assert!(Glide::start(Kind::Basic, 50_000, millis(300)).hold_key(millis(3000)).steps >= 185);
}

#[test]
fn where_answers_say_nothing_the_rate_is_fixed() {
    for kind in [Kind::Silent, Kind::Screen] {
        let mut glide = Glide::start(kind, 100_000, millis(1));
        let (start, before) = (glide.network.now, glide.network.bytes_sent);
        while glide.network.now - start < millis(10_000) {
            glide.network.link.redraw();
            glide.finish_frame();
        }
        let rate = (glide.network.bytes_sent - before) as f64 / (glide.network.now - start).as_secs_f64();
        assert!((120_000.0..170_000.0).contains(&rate), "{kind:?}: {rate}");
    }
}

#[test]
fn lost_answers_change_next_to_nothing() {
    for kind in [Kind::Basic, Kind::Tmux] {
        for lost in 1..=3 {
            let mut glide = Glide::start(kind, 2000, millis(80));
            glide.network.answers_to_lose = lost;
            glide.tap();
            glide.rest(millis(400));
            assert!(glide.hold_key(millis(1000)).steps >= 55, "{lost} lost after a tap on {kind:?}");
            glide.network.answers_to_lose = lost;
            assert!(glide.hold_key(millis(1000)).steps >= 55, "{lost} lost in a glide on {kind:?}");

            glide.rest(millis(1000));
            assert_eq!(glide.network.link.deadline(), None, "it has not come to rest");
        }
    }
}

/// With one kind of query, every answer after a loss is taken for an earlier query's.
#[test]
fn lost_answers_do_not_wear_the_rate_down_where_only_one_query_is_answered() {
    let mut emulator = Emulator::strict(Kind::Libvterm, 200, 12);
    emulator.ignored_query = Some("[6n");
    let mut glide = Glide::start_on(emulator, 2000, millis(400));
    glide.network.answers_to_lose = 3;
    for _ in 0..20 {
        glide.tap();
        glide.finish_frame();
        glide.rest(millis(5000));
    }
    glide.network.link.redraw();
    let repaint = glide.finish_frame();
    assert!(repaint < millis(1000), "{repaint:?}");
}

#[test]
fn a_stall_piles_nothing_up_and_is_forgotten_at_once() {
    for kind in [Kind::Basic, Kind::Tmux] {
        let mut glide = Glide::start(kind, 2000, millis(80));
        glide.hold_key(millis(500));
        glide.network.stalled_until = glide.network.now + millis(10_000);
        assert!(glide.hold_key(millis(10_000)).steps < 15);
        glide.network.link.redraw();
        let repaint = glide.finish_frame();
        assert!(repaint < millis(300), "{kind:?}: {repaint:?}");
        assert!(glide.hold_key(millis(1000)).steps >= 55);
    }
}

#[test]
fn a_link_that_slows_down_is_followed() {
    let mut glide = Glide::start(Kind::Basic, 2000, millis(80));
    glide.hold_key(millis(1000));
    glide.network.bytes_per_second /= 20.0;
    glide.hold_key(millis(1500));
    let queue = glide.hold_key(millis(1000)).longest_queue;
    assert!(queue < millis(200), "{queue:?}");
}

#[test]
fn a_terminal_that_stops_answering_still_gets_its_frames() {
    let mut glide = Glide::start(Kind::Basic, 2000, millis(80));
    glide.network.answers_to_lose = usize::MAX;
    glide.hold_key(millis(4000));
    assert!(glide.hold_key(millis(1000)).steps >= 55);
}

#[test]
fn a_query_that_is_never_answered_holds_up_neither_frames_nor_quitting() {
    for query in ["[c", "[6n", "[>c", "[>0q", "[?u"] {
        let mut emulator = Emulator::strict(Kind::Libvterm, 200, 12);
        emulator.ignored_query = Some(query);
        let mut glide = Glide::start_on(emulator, 2000, millis(80));
        glide.network.link.redraw();
        assert!(glide.finish_frame() < millis(300), "without {query}");
        assert!(glide.hold_key(millis(1000)).steps >= 55, "without {query}");
        assert!(glide.quit() < millis(150), "without {query}");
    }
}

#[test]
fn quitting_in_tmux_leaves_no_answer_behind_if_the_outer_terminal_ignores_palette_queries() {
    let mut emulator = Emulator::strict(Kind::Tmux, 200, 12);
    emulator.ignored_query = Some("]4;");
    let mut glide = Glide::start_on(emulator, 2000, millis(80));
    assert!(glide.hold_key(millis(1000)).steps >= 55);
    glide.rest(millis(50));
    assert!(glide.quit() < millis(10));

    // tmux has been attached from such a terminal since the start.
    let mut glide = Glide::start(Kind::Tmux, 2000, millis(80));
    glide.network.emulator.ignored_query = Some("]4;");
    glide.tap();
    assert!(glide.quit() < millis(3100));
}
