//! Decides when the link has room for a frame, and encodes as much of the frame as fits.

use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui_scroll::stream::EncodeOptions;
use ratatui_scroll::{Capabilities, Scroll};

use super::Link;
use crate::terminal::ack::AckQuery;
use crate::terminal::graphics::{Pictures, Route};
use crate::terminal::multiplexer::{Multiplexer, Pane};
use crate::terminal::pacer::Urgency;
use crate::terminal::zellij;

/// Answers have no sequence numbers, so two kinds of query alternate unevenly. Up to four lost answers in a row then
/// show as a break in the pattern.
const QUERY_CYCLE: [AckQuery; 5] =
    [AckQuery::Cursor, AckQuery::Attributes, AckQuery::Cursor, AckQuery::Attributes, AckQuery::Cursor];

/// The first frame waits this long for the probe's answers: briefly for a cheaper frame, and longer to spare painting
/// it twice in different colours.
const WAIT_FOR_SAVINGS: Duration = Duration::from_millis(20);
const WAIT_FOR_COLORS: Duration = Duration::from_millis(350);
/// A frame also waits this long for the answers that pictures need, which on a fast link spares sending glyphs first.
const WAIT_FOR_CELL_SIZE: Duration = Duration::from_millis(40);
/// tmux drops its unsent output, and redraws everything, when that passes 8 bytes a cell. Pieces stay well below it.
const MULTIPLEXER_PIECE_BYTES: usize = 32_000;

/// The next picture is drawn into this, with hints that make it cheaper or quicker. A wrong hint never costs a cell.
pub(crate) struct DrawTarget<'a> {
    /// The buffer holds an earlier picture, so every cell must be drawn.
    pub buffer: &'a mut Buffer,
    /// How far the camera has moved since the last frame, and then how far any planes have that move otherwise.
    pub scrolls: &'a mut Vec<Scroll>,
    /// These areas go first if the frame does not fit in one piece, such as a panel that a key has opened.
    pub urgent: &'a mut Vec<Rect>,
    /// Where the cursor is to be shown. It starts as `None`, which hides it.
    pub cursor: &'a mut Option<Position>,
    /// The terminal's pictures, if real pixels are to be shown.
    pub pictures: Option<&'a mut (dyn Pictures + 'static)>,
}

/// This measures one piece of a frame, which the link has sent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sent {
    /// The bytes of this piece of the frame. Behind Zellij, it is an estimate of what Zellij sends on.
    pub bytes: usize,
    /// How many cells differed after shifting, including any that are left for the next piece.
    pub changed_cells: usize,
    /// Some cells of the frame still lack their pictures.
    pub could_be_sharper: bool,
}

impl Link {
    /// Asks for a new frame, because the picture has changed.
    pub fn request_frame(&mut self) {
        self.is_frame_requested = true;
    }

    /// Forgets what the terminal shows and which pictures it has, so that the next frame sends everything. Call it for
    /// [`Request::Redraw`](crate::runtime::Request::Redraw).
    pub fn redraw(&mut self) {
        self.resend_pictures();
        self.repaint();
    }

    /// Forgets the cells on the screen, so that the next frame paints them all.
    pub(super) fn repaint(&mut self) {
        self.frames.invalidate();
        self.request_frame();
    }

    /// Returns whether a frame was requested, or the last one went only in part.
    pub fn needs_frame(&self) -> bool {
        self.is_frame_requested || self.is_frame_in_part
    }

    /// Whether the last frame went only in part.
    pub(crate) fn is_frame_in_part(&self) -> bool {
        self.is_frame_in_part
    }

    /// When the link has room for a frame, which may be in the past. `None` means not until more is written or
    /// received.
    pub(crate) fn ready_at(&self, urgency: Urgency, now: Instant) -> Option<Instant> {
        let since = self.opened_at()?;
        let ready_at = self.pacer.ready_at(urgency, now).filter(|_| self.output.is_empty())?;
        if self.probe.is_complete() {
            return Some(if self.awaits_cell_size() { ready_at.max(since + WAIT_FOR_CELL_SIZE) } else { ready_at });
        }
        let awaits_colors = self.options.colors.is_none() && self.probe.answers_may_change_colors();
        Some(ready_at.max(since + if awaits_colors { WAIT_FOR_COLORS } else { WAIT_FOR_SAVINGS }))
    }

    /// Whether the link has room for a frame now.
    pub(crate) fn is_ready(&self, urgency: Urgency, now: Instant) -> bool {
        self.ready_at(urgency, now).is_some_and(|ready_at| ready_at <= now)
    }

    /// Estimates how long so many bytes keep the link busy.
    pub(crate) fn time_for(&self, bytes: usize) -> Duration {
        self.pacer.time_for(bytes)
    }

    /// Makes frames look for what has scrolled, beyond what their hints say. That takes some time for each.
    pub(crate) fn set_finds_scrolls(&mut self, finds_scrolls: bool) {
        self.finds_scrolls = finds_scrolls;
    }

    /// Sends this area again after each frame, with no shortcut. Comparing it with the rest shows whether the terminal
    /// gets the shortcuts right.
    pub fn set_plain_area(&mut self, area: Rect) {
        self.plain_area = area;
    }

    /// Whether the terminal can be made to move its picture this way. If not, a scroll is a plain diff.
    pub(crate) fn can_shift(&self, scroll: Scroll) -> bool {
        let is_passed_on = match self.pane {
            Pane::FullWidth => true,
            Pane::NarrowWithMargins => scroll.columns == 0,
            Pane::Narrow => false,
        };
        is_passed_on && !self.needs_plain_diff() && !self.is_in_zellij()
    }

    pub(super) fn capabilities(&self) -> Capabilities {
        // Zellij, and screen in a narrow region, repaint the rows that have changed, again for each read. So painting
        // colour by colour would multiply the bytes.
        let is_in_narrow_screen = self.multiplexer() == Some(Multiplexer::Screen) && self.pane != Pane::FullWidth;
        let needs_reading_order = self.is_in_zellij() || is_in_narrow_screen;
        if self.needs_plain_diff() || needs_reading_order { Capabilities::PLAIN } else { self.probe.capabilities() }
    }

    pub(super) fn piece_budget(&self) -> usize {
        match self.multiplexer() {
            None => self.pacer.budget(),
            // A key between two pieces would make Zellij send the first one's rows again.
            Some(Multiplexer::Zellij) => usize::MAX,
            Some(_) => self.pacer.budget().min(MULTIPLEXER_PIECE_BYTES),
        }
    }

    /// Lets `render` draw the newest picture, and outputs as much of the difference as the link has room for. If some
    /// is left, [`needs_frame`](Self::needs_frame) stays true. If nothing has changed, there is no output.
    pub(crate) fn draw(&mut self, now: Instant, render: impl FnOnce(DrawTarget)) -> Sent {
        self.scrolls.clear();
        self.urgent.clear();
        let size = self.size();
        let cell_size = self.cell_size();
        if cell_size.is_some_and(|cell_size| self.graphics.begin_frame(cell_size, self.probe.size(self.size))) {
            self.frames.invalidate();
        }
        let pictures = cell_size.map(|_| self.graphics.pictures());
        let buffer = self.frames.buffer(size);
        let mut cursor = None;
        render(DrawTarget {
            buffer,
            scrolls: &mut self.scrolls,
            urgent: &mut self.urgent,
            cursor: &mut cursor,
            pictures,
        });
        self.cursor.wanted = cursor.filter(|&position| Rect::from(size).contains(position));
        self.send_piece(now)
    }

    /// Outputs the next piece of a frame that went in part, as it was drawn. Returns `None` if there is no such frame, or
    /// if a new one has been requested.
    pub(crate) fn send_rest(&mut self, now: Instant) -> Option<Sent> {
        if !self.is_frame_in_part || self.is_frame_requested {
            return None;
        }
        self.scrolls.clear();
        self.graphics.placeholders.resume_frame();
        Some(self.send_piece(now))
    }

    fn send_piece(&mut self, now: Instant) -> Sent {
        let length_before = self.output.len();
        self.graphics.placeholders.take_commands(&mut self.output);

        let mut options = EncodeOptions::default();
        options.capabilities = self.capabilities();
        options.scrolls = &self.scrolls;
        options.finds_scrolls = self.finds_scrolls;
        options.budget = self.piece_budget();
        options.urgent = &self.urgent;
        options.plain_area = self.plain_area;
        options.shifts_across = self.can_shift(Scroll::new(1, 0));
        options.shifts_down = self.can_shift(Scroll::new(0, 1));
        options.shifts_with_default_pen = self.multiplexer() == Some(Multiplexer::Tmux);
        options.autowrap = self.cell_size().is_some() && self.probe.route() == Route::ThroughTmux;
        let is_in_zellij = self.is_in_zellij();
        let shows_pictures = self.cell_size().is_some();
        options.shifts_top_row = !(shows_pictures && self.graphics.is_xterm_js());
        let mut could_be_sharper = false;
        let piece = match self.graphics.strips.as_mut().filter(|_| shows_pictures) {
            Some(strips) => self
                .frames
                .encode_with_pictures(&options, |stage| could_be_sharper = strips.send(options.budget, stage)),
            None => self.frames.encode(&options),
        };
        self.is_frame_requested = false;
        self.is_frame_in_part = !piece.is_complete;
        self.graphics.placeholders.end_frame(piece.is_complete);
        let has_moved_cursor = self.cursor.write_around(piece.bytes, &mut self.output);
        let mut sent =
            Sent { bytes: self.output.len() - length_before, changed_cells: piece.changed.len(), could_be_sharper };
        if is_in_zellij && sent.changed_cells > 0 {
            sent.bytes = zellij::bytes_for(&piece);
        }
        if is_in_zellij && (sent.changed_cells > 0 || has_moved_cursor) {
            self.drawing_pause.end(&mut self.output);
        }
        if has_moved_cursor {
            self.frames.forget_cursor();
        }
        if sent.bytes > 0 {
            let query = self.write_query(QUERY_CYCLE[self.queries_sent % QUERY_CYCLE.len()]);
            self.pacer.sent(sent.bytes, query, now);
        }
        sent
    }

    /// Says when a slow [`draw`](Self::draw) ended, so that the time for painting is not taken for the link's.
    pub(crate) fn finish_drawing(&mut self, sent: Sent, now: Instant) {
        if sent.bytes > 0 {
            self.pacer.postpone_last(now);
        }
    }

    /// Writes the query that travels furthest towards the user, which is usually the `wanted` one.
    pub(super) fn write_query(&mut self, wanted: AckQuery) -> AckQuery {
        self.queries_sent += 1;
        let query = if self.probe.forwards_palette_queries() {
            // Themes set the first sixteen colours in tmux, which then answers for those itself.
            AckQuery::Palette((16 + self.queries_sent % 240) as u8)
        } else if self.probe.may_ask(wanted) {
            wanted
        } else if wanted == AckQuery::Cursor {
            AckQuery::Attributes
        } else {
            AckQuery::Cursor
        };
        query.write(&mut self.output);
        query
    }
}
