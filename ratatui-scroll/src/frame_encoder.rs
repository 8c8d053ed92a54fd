//! Gets from one frame to the next in few bytes, by shifting what the terminal shows and then painting what still
//! differs.

use std::fmt;

use ratatui_core::buffer::Buffer;
#[cfg(feature = "crossterm")]
use ratatui_core::buffer::Cell;
use ratatui_core::layout::{Rect, Size};

use crate::encoder::Encoder;
use crate::fingerprint::Fingerprint;
use crate::pen::Pen;
use crate::pictures::{PictureStage, Substitutions};
use crate::screen::Screen;
use crate::scrolls::ScrollFinder;
use crate::shift::{HorizontalShifter, VerticalShifter};
use crate::update::{Scratch, Update};
use crate::{Capabilities, Scroll};

/// The bytes that reset what a [`FrameEncoder`] leaves set: the scroll region, autowrap and the colours.
pub const RESTORE: &[u8] = b"\x1b[r\x1b[?7h\x1b[m";

/// The search for scrolls stops after it has shifted this many panes in one frame.
const MOST_PANES: usize = 4;
/// How many of the likeliest scrolls are tried for each pane.
const TRIES_PER_PANE: usize = 3;

/// How one frame is to be encoded. A wrong scroll hint may cost bytes, but never makes a cell wrong.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EncodeOptions<'a> {
    /// The optional escape sequences that the terminal gets right.
    pub capabilities: Capabilities,
    /// Hints of how far parts of the picture have scrolled since the last frame.
    pub scrolls: &'a [Scroll],
    /// Whether to search for scrolls that `scrolls` does not list, which takes some time.
    pub finds_scrolls: bool,
    /// About how many bytes one call of [`FrameEncoder::encode`] may return. The rest of the frame is left for the next
    /// call.
    pub budget: usize,
    /// The areas to paint first if the frame does not fit in the budget.
    pub urgent: &'a [Rect],
    /// An area whose cells are sent again one by one after a complete frame, with no shortcut, so that they can be
    /// compared with the rest of the screen.
    pub plain_area: Rect,
    /// Whether content may be shifted sideways. Turn it off where a multiplexer answers such a shift with a repaint.
    pub shifts_across: bool,
    /// Whether content may be shifted up and down.
    pub shifts_down: bool,
    /// Whether a shift up or down may include the top row. After one that does, xterm.js deletes pictures that are still
    /// on the screen.
    pub shifts_top_row: bool,
    /// Whether to reset the colours before a shift. tmux otherwise repaints each shifted row, unless its own terminal has `bce`.
    pub shifts_with_default_pen: bool,
    /// Whether autowrap (`DECAWM`) stays on. With autowrap off, tmux joins combining marks in the last column to the
    /// wrong cell.
    pub autowrap: bool,
}

impl Default for EncodeOptions<'_> {
    fn default() -> Self {
        Self {
            capabilities: Capabilities::default(),
            scrolls: &[],
            finds_scrolls: false,
            budget: usize::MAX,
            urgent: &[],
            plain_area: Rect::ZERO,
            shifts_across: true,
            shifts_down: true,
            shifts_top_row: true,
            shifts_with_default_pen: false,
            autowrap: false,
        }
    }
}

/// As much of a frame as its budget had room for.
#[derive(Debug)]
#[non_exhaustive]
pub struct Piece<'a> {
    /// The bytes to send. They must all reach the terminal before the bytes of the next piece.
    pub bytes: &'a [u8],
    /// The whole frame.
    pub frame: &'a Buffer,
    /// The indexes of the cells that differed after shifting, in rising order. Some may be left for the next piece.
    pub changed: &'a [usize],
    /// Whether the terminal now shows the whole frame.
    pub is_complete: bool,
}

/// Encodes frames for a program that has the terminal to itself, and paces its own output.
///
/// The cursor, the colours and the scroll region carry over from piece to piece, so send [`RESTORE`] at the end.
///
/// ```
/// use ratatui::{layout::Size, widgets::Widget};
/// use ratatui_scroll::stream::{EncodeOptions, FrameEncoder};
///
/// let mut frames = FrameEncoder::default();
/// let buffer = frames.buffer(Size::new(80, 24));
/// "hello".render(buffer.area, buffer);
/// let mut options = EncodeOptions::default();
/// options.budget = 10;
/// assert!(!frames.encode(&options).is_complete);
/// assert!(frames.encode(&EncodeOptions::default()).is_complete);
/// ```
#[derive(Default)]
pub struct FrameEncoder {
    /// What the terminal shows once all the bytes so far have reached it.
    shown: Screen,
    next: Screen,
    /// Whether `shown` is valid. If not, nothing is known of the terminal, and the next frame starts afresh.
    is_shown_known: bool,
    /// For each row, whether it must not be shifted, since something else paints a part of it.
    fixed_rows: Vec<bool>,
    /// For each row, whether the stock backend paints it. The list is empty outside the backend.
    stock_rows: Vec<bool>,
    encoder: Encoder,
    finder: ScrollFinder,
    vertical: VerticalShifter,
    horizontal: HorizontalShifter,
    scratch: Scratch,
    substitutions: Substitutions,
}

impl fmt::Debug for FrameEncoder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("FrameEncoder").field("area", &self.next.buffer.area).finish_non_exhaustive()
    }
}

impl FrameEncoder {
    /// Makes the next frame paint everything. A change of size does so by itself.
    pub fn invalidate(&mut self) {
        self.is_shown_known = false;
    }

    /// Says that the caller has moved the terminal's cursor, so that the next piece starts with an absolute move.
    pub fn forget_cursor(&mut self) {
        self.encoder.forget_cursor();
    }

    /// Returns the buffer to draw the next frame in. The buffer still holds the last frame, unless `size` has changed.
    /// Do not resize it.
    pub fn buffer(&mut self, size: Size) -> &mut Buffer {
        let area = Rect::new(0, 0, size.width, size.height);
        if self.next.buffer.area != area {
            self.next.buffer = Buffer::empty(area);
            self.invalidate();
        }
        &mut self.next.buffer
    }

    /// Encodes the difference between what the terminal shows and the buffer.
    pub fn encode(&mut self, options: &EncodeOptions) -> Piece<'_> {
        self.encode_piece(options, None)
    }

    /// Encodes as [`Self::encode`] does, and lets `draw` bring the frame's picture cells up to date. Their bytes count
    /// against the budget.
    pub fn encode_with_pictures(
        &mut self,
        options: &EncodeOptions,
        mut draw: impl FnMut(&mut PictureStage),
    ) -> Piece<'_> {
        self.encode_piece(options, Some(&mut draw))
    }

    fn encode_piece(&mut self, options: &EncodeOptions, draw: Option<&mut dyn FnMut(&mut PictureStage)>) -> Piece<'_> {
        self.encoder.out.clear();
        self.scratch.changed.clear();
        let mut is_complete = true;
        if !self.next.buffer.area.is_empty() {
            self.next.update_fingerprints();
            self.line_up(options);
            self.encoder.set_autowrap(options.autowrap);
            let mut options = *options;
            if let Some(draw) = draw {
                self.erase_unknown_screen();
                let Self { shown, next, encoder, substitutions, .. } = self;
                draw(&mut PictureStage { shown, next, encoder, substitutions });
                options.budget = options.budget.saturating_sub(encoder.out.len());
            }
            is_complete = self.update(&options);
            self.substitutions.undo(&mut self.shown, &mut self.next);
            if is_complete && !self.encoder.out.is_empty() {
                self.paint_plainly(options.plain_area);
            }
        }
        Piece { bytes: &self.encoder.out, frame: &self.next.buffer, changed: &self.scratch.changed, is_complete }
    }

    /// Erases a screen of which nothing is known, since text would live on under the pictures.
    fn erase_unknown_screen(&mut self) {
        if self.shown.fingerprints.iter().all(|&fingerprint| fingerprint == Fingerprint::UNKNOWN) {
            self.encoder.set_pen(Pen::DEFAULT);
            self.encoder.erase_screen();
            self.shown.buffer.reset();
            self.shown.update_fingerprints();
        }
    }

    fn paint_plainly(&mut self, area: Rect) {
        let Self { next, encoder, .. } = self;
        for row in area.intersection(next.buffer.area).rows() {
            encoder.forget_cursor();
            for (x, y) in row.positions().map(|position| (usize::from(position.x), usize::from(position.y))) {
                let index = y * next.width() + x;
                // A wide symbol has been painted already, and without any shortcut. A picture may not be printable.
                if !next.fingerprints[index].is_irregular() && !next.fingerprints[index].is_placeholder() {
                    encoder.set_pen(Pen::of(&next.buffer.content[index]));
                    encoder.move_to(x, y, false);
                    encoder.print(next.buffer.content[index].symbol(), x, 1, false);
                }
            }
        }
    }

    /// Encodes the whole of the next frame, and leaves nothing set in the terminal. The buffer's cells are marked with
    /// `ForcedWidth`, so the caller must reset or replace a cell before changing its symbol.
    pub(crate) fn encode_clean(&mut self, options: &EncodeOptions) -> &[u8] {
        self.encoder.out.clear();
        if self.next.buffer.area.is_empty() {
            return &[];
        }
        self.next.update_fingerprints();
        self.next.mark_widths();
        self.encode_and_clean_up(options)
    }

    fn encode_and_clean_up(&mut self, options: &EncodeOptions) -> &[u8] {
        self.line_up(options);
        if self.encoder.capabilities.last_column && self.paints_down_right_edge() {
            self.encoder.set_autowrap(false);
        }
        self.update(options);
        self.encoder.leave_clean();
        &self.encoder.out
    }

    /// Whether enough rows change in their last column, and not in the one before, to repay turning autowrap off and
    /// on. With autowrap off the cursor stays in that column, which pays from three cells on.
    fn paints_down_right_edge(&self) -> bool {
        let changes_only_last = |&y: &usize| match (self.shown.row(y), self.next.row(y)) {
            ([.., shown_before, shown_last], [.., before, last]) => shown_before == before && shown_last != last,
            _ => false,
        };
        (0..self.next.height()).filter(changes_only_last).count() >= 3
    }

    /// Brings what the terminal shows as near to the next frame as it can get without painting.
    fn line_up(&mut self, options: &EncodeOptions) {
        self.encoder.capabilities = options.capabilities;
        self.encoder.shifts_with_default_pen = options.shifts_with_default_pen;
        if !std::mem::replace(&mut self.is_shown_known, true) {
            self.start_afresh();
        } else if self.encoder.capabilities.shift {
            let Self { shown, next, stock_rows, fixed_rows, .. } = self;
            let is_fixed =
                |y: usize| stock_rows.get(y) == Some(&true) || shown.row_is_shared(y) || next.row_is_shared(y);
            fixed_rows.clear();
            fixed_rows.extend((0..next.height()).map(is_fixed));
            options.scrolls.iter().for_each(|&scroll| self.shift(scroll, options));
            if options.finds_scrolls {
                self.find_and_shift(options);
            }
        }
    }

    /// Shifts one pane after another, for as long as the shifter finds that it gains.
    fn find_and_shift(&mut self, options: &EncodeOptions) {
        for pane in 0..MOST_PANES {
            let length = self.encoder.out.len();
            let scrolls = self.finder.find(&self.shown, &self.next);
            let shifted_by = scrolls.into_iter().take(TRIES_PER_PANE).find(|&scroll| {
                self.shift(scroll, options);
                self.encoder.out.len() > length
            });
            if shifted_by.is_none() {
                break;
            }
            if pane == 0 {
                self.finder.likely = shifted_by;
            }
        }
    }

    /// Paints or copies the cells that still differ. Returns whether the terminal now shows the whole frame.
    fn update(&mut self, options: &EncodeOptions) -> bool {
        let update = Update {
            shown: &mut self.shown,
            next: &self.next,
            encoder: &mut self.encoder,
            scratch: &mut self.scratch,
            stock_rows: &self.stock_rows,
            budget: options.budget.try_into().unwrap_or(isize::MAX),
        };
        update.run(options.urgent)
    }

    fn shift(&mut self, Scroll { columns, rows }: Scroll, options: &EncodeOptions) {
        let Self { shown, next, encoder, vertical, horizontal, fixed_rows, .. } = self;
        // Shifting along one axis alone lines nothing up when the content has moved along both.
        if (columns != 0 && !options.shifts_across) || (rows != 0 && !options.shifts_down) {
            return;
        }
        if columns.unsigned_abs() < next.width() as u64 && rows.unsigned_abs() < next.height() as u64 {
            if rows != 0 {
                let is_top_row_fixed = fixed_rows[0];
                fixed_rows[0] |= !options.shifts_top_row;
                vertical.shift(shown, next, fixed_rows, encoder, rows as isize, columns as isize);
                fixed_rows[0] = is_top_row_fixed;
            }
            if columns != 0 {
                horizontal.shift(shown, next, fixed_rows, encoder, columns as isize);
            }
        }
    }

    /// Clears the screen, if the terminal can, to the flat colour that the frame has most of.
    fn start_afresh(&mut self) {
        let Self { shown, next, encoder, .. } = self;
        encoder.reset(next.width(), next.height());
        *shown = Screen::unknown(next.buffer.area);
        let fingerprints = &next.fingerprints;
        let mut blanks: Vec<usize> = (0..fingerprints.len()).filter(|&index| fingerprints[index].is_blank()).collect();
        blanks.sort_unstable_by_key(|&index| fingerprints[index]);
        let commonest = blanks.chunk_by(|&a, &b| fingerprints[a] == fingerprints[b]).max_by_key(|same| same.len());
        // For fewer than three cells, clearing saves nothing.
        if let Some(&[index, _, _, ..]) = commonest.filter(|_| encoder.capabilities.erase) {
            encoder.set_pen(Pen::of(&next.buffer.content[index]));
            encoder.erase_screen();
            shown.buffer.content.fill(next.buffer.content[index].clone());
            shown.fingerprints.fill(fingerprints[index]);
        }
    }
}

/// The backend keeps the frame up to date cell by cell, and leaves some rows to ratatui's stock backend.
#[cfg(feature = "crossterm")]
impl FrameEncoder {
    /// Makes an encoder for a terminal that is blank, and in which nothing is set.
    pub(crate) fn on_blank_screen(size: Size) -> Self {
        let mut frames = Self::default();
        frames.buffer(size);
        frames.next.update_fingerprints();
        frames.shown = frames.next.without_cells();
        frames.is_shown_known = true;
        frames.encoder.assume_clean(size.width.into(), size.height.into());
        frames
    }

    pub(crate) fn frame(&self) -> &Buffer {
        &self.next.buffer
    }

    pub(crate) fn next_mut(&mut self) -> &mut Screen {
        &mut self.next
    }

    pub(crate) fn forget_row(&mut self, y: usize) {
        self.shown.forget(y * self.shown.width()..(y + 1) * self.shown.width());
    }

    /// Records a row as up to date, because the stock backend draws it.
    pub(crate) fn assume_row_shown(&mut self, y: usize) {
        self.shown.fingerprints[y * self.next.width()..][..self.next.width()].copy_from_slice(self.next.row(y));
    }

    /// Gives the last frame's cells new fingerprints. Rows that the terminal does not show must then be forgotten again.
    pub(crate) fn renumber(&mut self, mut fingerprint_of: impl FnMut(&Cell) -> Fingerprint) {
        for (fingerprint, cell) in self.next.fingerprints.iter_mut().zip(&self.next.buffer.content) {
            if *fingerprint != Fingerprint::TAIL {
                *fingerprint = fingerprint_of(cell);
            }
        }
        self.shown = self.next.without_cells();
    }

    /// Encodes the frame as [`Self::encode_clean`] does, but neither paints, shifts nor copies the rows that
    /// `stock_rows` marks. The fingerprints must be up to date already.
    pub(crate) fn encode_rows(
        &mut self,
        options: &EncodeOptions,
        stock_rows: &[bool],
        line_feed_returns: bool,
    ) -> &[u8] {
        let mut options = *options;
        options.capabilities.copy &= !stock_rows.contains(&true);
        stock_rows.clone_into(&mut self.stock_rows);
        self.encoder.line_feed_returns = line_feed_returns;
        self.encoder.out.clear();
        self.encode_and_clean_up(&options)
    }
}
