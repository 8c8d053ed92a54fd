//! A [`Link`] talks to one terminal, with no I/O and no clock: bytes and the time go in, input and bytes come out.

mod cursor;
mod glyph_choice;
mod modes;
mod options;
mod receiving;
mod report;
mod sending;

use std::collections::VecDeque;
use std::time::Instant;

use crossterm::event::{Event, KeyboardEnhancementFlags};
use ratatui::layout::{Rect, Size};
use ratatui_scroll::Scroll;
use ratatui_scroll::stream::FrameEncoder;

use self::cursor::Cursor;
pub use self::glyph_choice::GlyphChoice;
use self::glyph_choice::OuterTerminal;
use self::modes::MODES_ON;
pub use self::options::LinkOptions;
pub(crate) use self::sending::{DrawTarget, Sent};
use super::decoder::Decoder;
use super::environment::Environment;
use super::graphics::Graphics;
use super::input::Input;
use super::multiplexer::{Multiplexer, Pane};
use super::pacer::Pacer;
use super::probe::Probe;
use super::zellij::DrawingPause;
use crate::debug::short_debug;
use crate::repertoire::{Colors, Glyphs};

/// No frame is wider or taller than this, whatever [`LinkOptions::max_cells`] allows.
const LARGEST_SCREEN: Size = Size::new(2048, 1024);

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open {
        since: Instant,
    },
    Closed {
        /// When our last bytes should have left, at the latest.
        drained_at: Instant,
    },
}

/// Sets a terminal up, asks what it can do, decodes its input, and sends it frames no faster than they arrive.
///
/// It does no I/O. A [`Session`](crate::link::Session) carries its bytes for the process's own terminal. A server that
/// carries them itself repeats these steps, of which [`FrameLoop`](crate::runtime::FrameLoop) has an example:
///
/// 1. Write [`output`](Self::output), and [`consume`](Self::consume) what was written.
/// 2. Wait for bytes, but no longer than until [`deadline`](Self::deadline) or the loop's next frame.
/// 3. Call [`receive`](Self::receive), with no bytes if none came.
/// 4. Let the loop handle the input and send a frame.
///
/// To end, call [`close`](Self::close), and go on with the first three steps until [`is_done`](Self::is_done).
pub struct Link {
    options: LinkOptions,
    /// The user has switched to this while the program runs, from among [`Self::glyph_choices`].
    switched_to: Option<GlyphChoice>,
    graphics: Graphics,
    outer: OuterTerminal,
    /// When [`Self::receive`] was last called. It stands for the present in calls that are given no time.
    received_at: Instant,
    state: State,
    decoder: Decoder,
    probe: Probe,
    pacer: Pacer,
    frames: FrameEncoder,
    cursor: Cursor,
    finds_scrolls: bool,
    plain_area: Rect,
    size: Size,
    pane: Pane,
    drawing_pause: DrawingPause,
    is_frame_requested: bool,
    is_frame_in_part: bool,
    /// The parts of kitty's keyboard protocol that are on, once we have asked for it.
    keyboard: Option<KeyboardEnhancementFlags>,
    queries_sent: usize,
    scrolls: Vec<Scroll>,
    urgent: Vec<Rect>,
    inputs: VecDeque<Input>,
    output: Vec<u8>,
}

short_debug!(Link, |it| { size: it.size(), is_open: it.is_open() });

impl Link {
    /// Starts to set the terminal up. If a side of `size` is 0, the terminal is asked for its size.
    pub fn new(environment: Environment, options: LinkOptions, size: Size, now: Instant) -> Self {
        let mut link = Self {
            options,
            switched_to: None,
            graphics: Graphics::new(),
            outer: OuterTerminal::default(),
            received_at: now,
            state: State::Open { since: now },
            decoder: Decoder::new(),
            probe: Probe::new(environment),
            pacer: Pacer::new(now),
            frames: FrameEncoder::default(),
            cursor: Cursor::default(),
            finds_scrolls: false,
            plain_area: Rect::ZERO,
            size,
            pane: Pane::FullWidth,
            drawing_pause: DrawingPause::default(),
            is_frame_requested: true,
            is_frame_in_part: false,
            keyboard: None,
            queries_sent: 0,
            scrolls: Vec::new(),
            urgent: Vec::new(),
            inputs: VecDeque::new(),
            output: MODES_ON.to_vec(),
        };
        let is_ascii_only = options.glyphs == Some(GlyphChoice::Text(Glyphs::Ascii));
        for query in link.probe.ask(size, is_ascii_only, &mut link.output) {
            link.pacer.sent(0, query, now);
        }
        link
    }

    /// Returns the bytes that are to be written to the terminal.
    pub fn output(&self) -> &[u8] {
        &self.output
    }

    /// Takes note that the first `count` bytes of the output have been written.
    pub fn consume(&mut self, count: usize) {
        self.output.drain(..count.min(self.output.len()));
    }

    /// Returns the size of the frames. It is the terminal's, unless that has more than [`LinkOptions::max_cells`].
    pub fn size(&self) -> Size {
        let size = self.probe.size(self.size);
        let at_most = |side: u16, most: u32| most.min(side.into()).max(1) as u16;
        let width = at_most(size.width.min(LARGEST_SCREEN.width), self.options.max_cells);
        Size::new(width, at_most(size.height.min(LARGEST_SCREEN.height), self.options.max_cells / u32::from(width)))
    }

    /// Whether frames must do without shortcuts. Those rely on the frame's edges being the terminal's.
    fn needs_plain_diff(&self) -> bool {
        self.options.plain_diff || self.size() != self.probe.size(self.size)
    }

    /// Takes note of the terminal's new size, and paints everything again. If the size of the frames has changed, the app
    /// gets an `Event::Resize`.
    pub fn resize(&mut self, size: Size) {
        let size_before = self.size();
        self.size = size;
        self.report_resize(size_before);
        if self.is_open() {
            self.graphics.ask_cell_size(&mut self.output);
        }
        self.check_outer_terminal();
        self.repaint();
    }

    fn report_resize(&mut self, size_before: Size) {
        let size = self.size();
        if size != size_before {
            self.inputs.push_back(Event::Resize(size.width, size.height).into());
        }
    }

    /// Returns the colours that frames should keep to.
    pub fn colors(&self) -> Colors {
        self.options.colors.unwrap_or_else(|| self.probe.colors())
    }

    /// Returns the multiplexer between us and the user's terminal, once it has made itself known.
    pub(crate) fn multiplexer(&self) -> Option<Multiplexer> {
        self.probe.multiplexer()
    }

    /// Says how our pane lies in the multiplexer. It is taken to be as wide as the terminal until then. A session finds that
    /// out by itself.
    pub fn set_pane(&mut self, pane: Pane) {
        self.pane = pane;
    }

    fn is_in_zellij(&self) -> bool {
        self.multiplexer() == Some(Multiplexer::Zellij)
    }
}
