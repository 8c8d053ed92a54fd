//! Shift, then diff: from one frame to the next in few bytes. It knows nothing of maps.

mod copies;
mod encoder;
mod fingerprint;
mod order;
mod runs;
mod screen;
mod scrolls;
mod shift;
pub(super) mod symbols;
mod update;

use std::fmt;
use std::io::{self, Write};

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use self::encoder::{Encoder, MARGINS_OFF};
use self::screen::Screen;
use self::scrolls::ScrollFinder;
use self::shift::{HorizontalShifter, VerticalShifter};
use self::update::{Progress, Scratch, Update};
use super::Capabilities;
use super::pen::Pen;

/// Undoes what a presenter leaves set: the scroll region, autowrap and the pen.
pub(crate) const RESTORE: &[u8] = b"\x1b[r\x1b[?7h\x1b[m";

/// A cell whose text starts with this shows a part of a picture, in a terminal that has kitty's graphics.
pub(crate) const PLACEHOLDER: char = '\u{10eeee}';

/// Limits on the search for scrolls that no hint tells of.
const MOST_PANES: usize = 4;
const TRIES_PER_PANE: usize = 3;

/// How far the camera has moved since the last frame. The content has moved the other way.
///
/// It is only a hint: a wrong one may cost bytes, and never a cell. The presenter finds for itself which parts of
/// the screen have moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scroll {
    /// To the right.
    pub columns: i64,
    /// Down.
    pub rows: i64,
}

impl Scroll {
    /// A move of the camera to the right and down.
    pub const fn new(columns: i64, rows: i64) -> Self {
        Self { columns, rows }
    }
}

/// Which shifts save bytes on the way to the user's own terminal. A multiplexer answers the others with a repaint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ShiftRules {
    pub across: bool,
    pub down: bool,
    /// tmux repaints every row that is shifted while the pen has a background, unless its own terminal has `bce`.
    pub needs_default_pen: bool,
}

impl ShiftRules {
    pub const DIRECT: Self = Self { across: true, down: true, needs_default_pen: false };
}

/// Takes the place of ratatui's `Terminal` in a program that scrolls, and sends a small part of the bytes.
///
/// It needs the whole screen, in raw mode, and nothing else may write to it between frames. Each frame leaves the
/// terminal as it found it, so a program may end or panic at any time.
///
/// ```
/// use ratatui::{layout::Size, text::Line, widgets::Widget};
/// use tilescroll::{Capabilities, Presenter, Scroll};
///
/// let text = "The quick brown fox jumps over the lazy dog, and keeps running.";
/// let mut presenter = Presenter::new(Capabilities::default());
/// let mut sent = Vec::new();
/// for start in 0..2 {
///     sent.clear();
///     presenter.draw(&mut sent, Size::new(40, 1), |buffer| {
///         Line::from(&text[start..]).render(buffer.area, buffer);
///         Scroll::new(1, 0)
///     })?;
/// }
/// assert!(sent.len() < 16);
/// # std::io::Result::Ok(())
/// ```
pub struct Presenter {
    shift_rules: ShiftRules,
    #[cfg(feature = "terminal")]
    needs_autowrap: bool,
    /// These cells are sent again after each whole frame, with nothing but cursor addresses and colours.
    #[cfg(feature = "terminal")]
    pub(crate) plain_area: Rect,
    finds_scrolls: bool,
    /// Exactly what the terminal shows.
    shown: Screen,
    next: Screen,
    /// Nothing is known of the terminal, so the next frame starts afresh.
    is_lost: bool,
    encoder: Encoder,
    finder: ScrollFinder,
    vertical: VerticalShifter,
    horizontal: HorizontalShifter,
    scratch: Scratch,
}

/// The bytes of a frame, or of a part of one.
#[cfg(feature = "terminal")]
pub(crate) struct Encoded<'a> {
    pub bytes: &'a [u8],
    /// How many cells differed after the shift.
    pub changed: usize,
    pub is_complete: bool,
}

impl fmt::Debug for Presenter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Presenter").field("capabilities", &self.encoder.capabilities).finish_non_exhaustive()
    }
}

impl Presenter {
    /// A presenter that knows nothing of what is on the screen.
    pub fn new(capabilities: Capabilities) -> Self {
        Self {
            shift_rules: ShiftRules::DIRECT,
            #[cfg(feature = "terminal")]
            needs_autowrap: false,
            #[cfg(feature = "terminal")]
            plain_area: Rect::ZERO,
            finds_scrolls: false,
            shown: Screen::default(),
            next: Screen::default(),
            is_lost: true,
            encoder: Encoder::new(capabilities),
            finder: ScrollFinder::default(),
            vertical: VerticalShifter::default(),
            horizontal: HorizontalShifter::default(),
            scratch: Scratch::default(),
        }
    }

    /// Changes what the terminal is taken to understand.
    pub fn set_capabilities(&mut self, capabilities: Capabilities) {
        self.encoder.capabilities = capabilities;
    }

    #[cfg(feature = "terminal")]
    pub(crate) fn set_shift_rules(&mut self, rules: ShiftRules) {
        self.shift_rules = rules;
    }

    /// tmux joins the marks of a placeholder in the last column to the wrong cell, unless autowrap is on.
    #[cfg(feature = "terminal")]
    pub(crate) fn set_autowrap(&mut self, needs_autowrap: bool) {
        self.needs_autowrap = needs_autowrap;
    }

    /// Makes each frame look for what has scrolled, after it has followed any hints.
    #[cfg(feature = "terminal")]
    pub(crate) fn set_finds_scrolls(&mut self, finds_scrolls: bool) {
        self.finds_scrolls = finds_scrolls;
    }

    /// Makes the next frame paint everything. A change of size does so by itself.
    pub fn invalidate(&mut self) {
        self.is_lost = true;
    }

    /// Lets `render` fill an empty buffer and say how far its camera has moved, and sends the difference in one
    /// write. If nothing has changed, nothing is written.
    ///
    /// # Errors
    /// If the write fails, or `render` changes the buffer's size. The next frame then paints everything.
    pub fn draw(
        &mut self,
        out: &mut impl Write,
        size: Size,
        render: impl FnOnce(&mut Buffer) -> Scroll,
    ) -> io::Result<()> {
        let buffer = self.buffer(size);
        buffer.reset();
        let scroll = render(buffer);
        if buffer.area != Rect::from((Default::default(), size)) || buffer.content.len() != buffer.area.area() as usize
        {
            self.next = Screen::default();
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the buffer must keep its size"));
        }
        let bytes = self.encode_clean(&[scroll]);
        let sent = out.write_all(bytes).and_then(|()| out.flush());
        self.is_lost |= sent.is_err();
        sent
    }

    /// Puts back the scroll region, autowrap and the colours, and makes the next frame paint everything. Each frame
    /// puts them back too, so this matters only after a write that failed.
    ///
    /// # Errors
    /// If the write fails.
    pub fn restore(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.invalidate();
        if self.encoder.capabilities.margins {
            out.write_all(MARGINS_OFF)?;
        }
        out.write_all(RESTORE).and_then(|()| out.flush())
    }

    /// The next frame, as it was left.
    pub(crate) fn buffer(&mut self, size: Size) -> &mut Buffer {
        let area = Rect::new(0, 0, size.width, size.height);
        if self.next.buffer.area != area {
            self.next.buffer = Buffer::empty(area);
            self.is_lost = true;
        }
        &mut self.next.buffer
    }

    /// Takes it that the terminal is clean and shows the next frame, which something else has drawn. It marks the
    /// cells' widths, as [`Self::encode_clean`] does.
    #[cfg(feature = "terminal")]
    pub(crate) fn assume_shown(&mut self) {
        self.next.update_fingerprints();
        self.next.mark_widths();
        self.shown.copy_from(&self.next);
        self.encoder.assume_clean(self.next.width(), self.next.height());
        self.is_lost = false;
    }

    /// Says whether the device may turn a line feed into a carriage return and a line feed, as it does outside raw mode.
    #[cfg(feature = "terminal")]
    pub(crate) fn set_line_feed_returns(&mut self, line_feed_returns: bool) {
        self.encoder.line_feed_returns = line_feed_returns;
    }

    /// Encodes the next frame, or about `budget` bytes of it, starting with the `urgent` areas. Parts of the
    /// picture may have moved by different `scrolls`.
    #[cfg(feature = "terminal")]
    pub(crate) fn encode(&mut self, scrolls: &[Scroll], budget: usize, urgent: &[Rect]) -> Encoded<'_> {
        self.encoder.out.clear();
        if self.next.buffer.area.is_empty() {
            return Encoded { bytes: &[], changed: 0, is_complete: true };
        }
        self.next.update_fingerprints();
        self.line_up(scrolls);
        self.encoder.set_autowrap(self.needs_autowrap);
        let Progress { changed, is_complete } = self.update(budget, urgent);
        if is_complete && !self.encoder.out.is_empty() {
            self.paint_plain_area();
        }
        Encoded { bytes: &self.encoder.out, changed, is_complete }
    }

    #[cfg(feature = "terminal")]
    fn paint_plain_area(&mut self) {
        let Self { next, encoder, .. } = self;
        for row in self.plain_area.intersection(next.buffer.area).rows() {
            encoder.forget_cursor();
            for (x, y) in row.positions().map(|position| (usize::from(position.x), usize::from(position.y))) {
                let index = y * next.width() + x;
                // A wide symbol has been painted already, and without any shortcut.
                if !next.fingerprints[index].is_irregular() {
                    encoder.set_pen(Pen::of(&next.buffer.content[index]));
                    encoder.move_to(x, y, false);
                    encoder.print(next.buffer.content[index].symbol(), x, 1, false);
                }
            }
        }
    }

    /// The rows of the last frame in which any cell differed after the shift.
    #[cfg(feature = "terminal")]
    pub(crate) fn changed_rows(&self) -> impl Iterator<Item = &[ratatui::buffer::Cell]> {
        let width = self.next.width();
        let rows = self.scratch.changed.chunk_by(move |a, b| a / width == b / width);
        rows.filter_map(move |cells| self.next.buffer.content.chunks(width.max(1)).nth(cells[0] / width))
    }

    /// Encodes the whole of the next frame, and leaves nothing set in the terminal. It marks the cells' widths, so
    /// the caller must reset or replace a cell before it changes the symbol.
    pub(crate) fn encode_clean(&mut self, scrolls: &[Scroll]) -> &[u8] {
        self.encoder.out.clear();
        if self.next.buffer.area.is_empty() {
            return &[];
        }
        self.next.update_fingerprints();
        self.next.mark_widths();
        self.line_up(scrolls);
        if self.encoder.capabilities.last_column && self.paints_down_right_edge() {
            self.encoder.set_autowrap(false);
        }
        self.update(usize::MAX, &[]);
        self.encoder.leave_clean();
        &self.encoder.out
    }

    /// With autowrap off the cursor stays in the last column. From three cells on, that repays turning it off and on.
    fn paints_down_right_edge(&self) -> bool {
        let changes_only_last = |&y: &usize| match (self.shown.row(y), self.next.row(y)) {
            ([.., shown_before, shown_last], [.., before, last]) => shown_before == before && shown_last != last,
            _ => false,
        };
        (0..self.next.height()).filter(changes_only_last).count() >= 3
    }

    /// Brings what the terminal shows as near to the next frame as it can get without painting.
    fn line_up(&mut self, scrolls: &[Scroll]) {
        if std::mem::take(&mut self.is_lost) {
            self.start_afresh();
        } else if self.encoder.capabilities.shift {
            scrolls.iter().for_each(|&scroll| self.shift(scroll));
            if self.finds_scrolls {
                self.find_and_shift();
            }
        }
    }

    /// Shifts one pane after another, for as long as the shifter finds that it gains.
    fn find_and_shift(&mut self) {
        for _ in 0..MOST_PANES {
            let length = self.encoder.out.len();
            let scrolls = self.finder.find(&self.shown, &self.next);
            let has_shifted = scrolls.into_iter().take(TRIES_PER_PANE).any(|scroll| {
                self.shift(scroll);
                self.encoder.out.len() > length
            });
            if !has_shifted {
                break;
            }
        }
    }

    fn update(&mut self, budget: usize, urgent: &[Rect]) -> Progress {
        let update = Update {
            shown: &mut self.shown,
            next: &self.next,
            encoder: &mut self.encoder,
            scratch: &mut self.scratch,
            budget: budget.try_into().unwrap_or(isize::MAX),
        };
        update.run(urgent)
    }

    fn shift(&mut self, Scroll { columns, rows }: Scroll) {
        let Self { shown, next, encoder, vertical, horizontal, .. } = self;
        let rules = self.shift_rules;
        // Shifting along one axis alone lines nothing up when the content has moved along both.
        if (columns != 0 && !rules.across) || (rows != 0 && !rules.down) {
            return;
        }
        encoder.shifts_with_default_pen = rules.needs_default_pen;
        if columns.unsigned_abs() < next.width() as u64 && rows.unsigned_abs() < next.height() as u64 {
            if rows != 0 {
                vertical.shift(shown, next, encoder, rows as isize, columns as isize);
            }
            if columns != 0 {
                horizontal.shift(shown, next, encoder, columns as isize);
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
