//! What strips cost on a link, and that they never hold up a key. `pixels.rs` and `link.rs` check what they show.

use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Size;
use tilescroll::link::{GlyphChoice, Input, Link, LinkOptions};
use tilescroll::runtime::{App, Frame, FrameLoop, Outcome};
use tilescroll::{Camera, Look, Map, MapView};

use crate::support::VILLAGE;
use crate::support::emulator::{Emulator, Kind};
use crate::support::network::{Network, millis};

const SIZE: Size = Size::new(120, 30);

/// `l` moves the view one cell right, and `J` moves it down by a screen.
struct Walker(MapView);

impl App for Walker {
    fn handle(&mut self, input: &Input, _: &mut Link) -> Outcome {
        match input.event.as_key_press_event() {
            Some(KeyEvent { code: KeyCode::Char('l'), .. }) => self.0.scroll(1, 0),
            Some(KeyEvent { code: KeyCode::Char('J'), .. }) => self.0.scroll(0, SIZE.height.into()),
            _ => return Outcome::Unchanged,
        }
        Outcome::Changed
    }

    fn draw(&mut self, frame: &mut Frame) {
        frame.draw_map(&mut self.0, frame.area());
    }
}

struct Run {
    network: Network,
    frames: FrameLoop<Walker>,
}

impl Run {
    fn new(kind: Kind, glyphs: GlyphChoice, zoom: f64, kilobits: u32, round_trip_ms: u64) -> Self {
        let mut emulator = Emulator::strict(kind, SIZE.width, SIZE.height);
        emulator.graphics.cell = (8, 16);
        let mut options = LinkOptions::default();
        options.glyphs = Some(glyphs);
        let network = Network::to(emulator, options, kilobits, millis(round_trip_ms));
        let map = Arc::new(Map::open(VILLAGE).unwrap());
        let mut view = MapView::new(map, Look { zoom, still: true, ..Look::default() });
        view.set_camera(Camera::new(100, 5));
        Self { frames: FrameLoop::new(Walker(view), network.now), network }
    }

    fn half_blocks(&self) -> usize {
        self.network.emulator.count('▀')
    }

    /// Runs for so many milliseconds, and returns the bytes that were sent meanwhile.
    fn bytes_within(&mut self, milliseconds: u64) -> usize {
        let before = self.network.bytes_sent;
        self.network.drive(&mut self.frames, millis(milliseconds));
        self.network.bytes_sent - before
    }
}

#[test]
fn a_step_sends_only_the_strip_that_it_exposes() {
    for kind in Kind::WITH_STRIPS {
        let mut run = Run::new(kind, GlyphChoice::Image, 8.0, 8000, 10);
        let first = run.bytes_within(3000);
        for _ in 0..10 {
            run.network.press("l");
            let step = run.bytes_within(500);
            assert!((1..first / 8).contains(&step), "{kind:?}: {step} bytes, after {first} at first");
            assert_eq!(run.half_blocks(), 0, "{kind:?}");
        }
    }
}

#[test]
fn on_a_slow_link_a_jump_goes_in_glyphs_and_sharpens_afterwards() {
    for kind in Kind::WITH_STRIPS {
        // At this zoom a cell's picture takes many times the bytes of its glyph.
        let [plain, sharp] = [GlyphChoice::Text(tilescroll::Glyphs::Half), GlyphChoice::Image].map(|glyphs| {
            let mut run = Run::new(kind, glyphs, 4.3, 500, 80);
            run.bytes_within(30_000);
            run.network.press("J");
            let mut bytes = run.bytes_within(45);
            while run.network.link.needs_frame() {
                bytes += run.bytes_within(1);
            }
            assert!(run.half_blocks() > 0, "{kind:?}");
            run.bytes_within(30_000);
            assert_eq!(run.half_blocks() == 0, glyphs == GlyphChoice::Image, "{kind:?}");
            bytes
        });
        assert!(sharp < plain * 3 / 2, "{kind:?}: the jump took {sharp} bytes, and {plain} in half blocks");
    }
}

#[test]
fn only_a_fast_link_skips_the_half_blocks_of_the_first_picture() {
    let sends_half_blocks = |kind, kilobits, round_trip_ms| {
        let mut run = Run::new(kind, GlyphChoice::Image, 11.3, kilobits, round_trip_ms);
        (0..150).any(|_| run.bytes_within(4) > 0 && run.half_blocks() > 0)
    };
    for kind in [Kind::Pictures, Kind::WezTermWithPictures, Kind::WindowsWithSixels] {
        assert!(!sends_half_blocks(kind, 100_000, 2), "{kind:?}");
    }
    assert!(sends_half_blocks(Kind::Pictures, 500, 2) && sends_half_blocks(Kind::Pictures, 2000, 200));
}

#[test]
fn a_screen_with_no_room_for_a_sixel_shows_glyphs() {
    let mut run = Run::new(Kind::WindowsWithSixels, GlyphChoice::Image, 4.3, 100_000, 2);
    run.network.emulator.resize(SIZE.width, 1);
    run.network.link.resize(Size::new(SIZE.width, 1));
    run.bytes_within(1000);
    assert!(run.network.emulator.cells()[0].iter().all(|cell| cell.bg.is_some()));
}
