//! Shift, then diff: from one frame to the next in few bytes. It knows nothing of maps.

mod copies;
mod encoder;
mod fingerprint;
mod order;
mod runs;
mod screen;
mod shift;
pub(super) mod symbols;
mod update;

use std::io::{self, Write};

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use self::encoder::Encoder;
use self::screen::Screen;
use self::shift::Shifter;
use self::update::{Scratch, Update};
use super::Capabilities;
use super::pen::Pen;

/// Undoes what a presenter leaves set: the scroll region, autowrap and the pen.
pub(crate) const RESTORE: &[u8] = b"\x1b[r\x1b[?7h\x1b[m";

/// A cell whose text starts with this shows a part of a picture, in a terminal that has kitty's graphics.
pub(crate) const PLACEHOLDER: char = '\u{10eeee}';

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
/// It needs the whole screen, in raw mode, and nothing else may write to it between frames.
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
/// assert!(sent.len() < 12);
/// # std::io::Result::Ok(())
/// ```
pub struct Presenter {
    capabilities: Capabilities,
    shift_rules: ShiftRules,
    needs_autowrap: bool,
    /// Exactly what the terminal shows.
    shown: Screen,
    next: Screen,
    /// Nothing is known of the terminal, so the next frame starts afresh.
    is_lost: bool,
    encoder: Encoder,
    shifter: Shifter,
    scratch: Scratch,
}

/// The bytes of a frame, or of a part of one.
#[cfg_attr(not(feature = "terminal"), expect(dead_code, reason = "only a link sends frames in parts"))]
pub(crate) struct Encoded<'a> {
    pub bytes: &'a [u8],
    /// How many cells differed after the shift.
    pub changed: usize,
    pub is_complete: bool,
}

impl Presenter {
    /// A presenter that knows nothing of what is on the screen.
    pub fn new(capabilities: Capabilities) -> Self {
        Self {
            capabilities,
            shift_rules: ShiftRules::DIRECT,
            needs_autowrap: false,
            shown: Screen::default(),
            next: Screen::default(),
            is_lost: true,
            encoder: Encoder::new(),
            shifter: Shifter::default(),
            scratch: Scratch::default(),
        }
    }

    /// Changes what the terminal is taken to understand.
    pub fn set_capabilities(&mut self, capabilities: Capabilities) {
        self.capabilities = capabilities;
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

    /// Makes the next frame paint everything. A change of size does so by itself.
    pub fn invalidate(&mut self) {
        self.is_lost = true;
    }

    /// Lets `render` fill an empty buffer and say how far its camera has moved, and sends the difference in one
    /// write. If nothing has changed, nothing is written.
    ///
    /// # Errors
    /// If the write fails. The next frame then paints everything.
    pub fn draw(
        &mut self,
        out: &mut impl Write,
        size: Size,
        render: impl FnOnce(&mut Buffer) -> Scroll,
    ) -> io::Result<()> {
        let buffer = self.buffer(size);
        buffer.reset();
        let scroll = render(buffer);
        assert_eq!(buffer.area, Rect::from((Default::default(), size)), "the buffer must keep its size");
        self.next.update_fingerprints();
        // This is safe only because the buffer is reset before anything is drawn into it again.
        self.next.mark_widths();
        let bytes = self.encode_fingerprinted(&[scroll], usize::MAX, &[]).bytes;
        let sent = out.write_all(bytes).and_then(|()| out.flush());
        self.is_lost |= sent.is_err();
        sent
    }

    /// Puts back the scroll region, autowrap and the colours. Call it before leaving the alternate screen.
    ///
    /// # Errors
    /// If the write fails.
    pub fn restore(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.invalidate();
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

    /// Encodes the next frame, or about `budget` bytes of it, starting with the `urgent` areas. Parts of the
    /// picture may have moved by different `scrolls`.
    #[cfg(feature = "terminal")]
    pub(crate) fn encode(&mut self, scrolls: &[Scroll], budget: usize, urgent: &[Rect]) -> Encoded<'_> {
        self.next.update_fingerprints();
        self.encode_fingerprinted(scrolls, budget, urgent)
    }

    fn encode_fingerprinted(&mut self, scrolls: &[Scroll], budget: usize, urgent: &[Rect]) -> Encoded<'_> {
        self.encoder.out.clear();
        if self.next.buffer.area.is_empty() {
            return Encoded { bytes: &[], changed: 0, is_complete: true };
        }
        if std::mem::take(&mut self.is_lost) {
            self.start_afresh();
        } else if self.capabilities.shift {
            scrolls.iter().for_each(|&scroll| self.shift(scroll));
        }
        self.encoder.set_autowrap(self.needs_autowrap);
        let update = Update {
            shown: &mut self.shown,
            next: &self.next,
            encoder: &mut self.encoder,
            capabilities: self.capabilities,
            scratch: &mut self.scratch,
            budget: budget.try_into().unwrap_or(isize::MAX),
        };
        let progress = update.run(urgent);
        Encoded { bytes: &self.encoder.out, changed: progress.changed, is_complete: progress.is_complete }
    }

    fn shift(&mut self, Scroll { columns, rows }: Scroll) {
        let Self { shown, next, encoder, shifter, .. } = self;
        let rules = self.shift_rules;
        // Shifting along one axis alone lines nothing up when the content has moved along both.
        if (columns != 0 && !rules.across) || (rows != 0 && !rules.down) {
            return;
        }
        encoder.shifts_with_default_pen = rules.needs_default_pen;
        if columns.unsigned_abs() < next.width() as u64 && rows.unsigned_abs() < next.height() as u64 {
            if rows != 0 {
                shifter.shift_vertically(shown, next, encoder, rows as isize, columns as isize);
            }
            if columns != 0 {
                shifter.shift_horizontally(shown, next, encoder, columns as isize, self.capabilities.copy);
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
        if let Some(&[index, _, _, ..]) = commonest.filter(|_| self.capabilities.erase) {
            encoder.set_pen(Pen::of(&next.buffer.content[index]));
            encoder.erase_screen();
            shown.buffer.content.fill(next.buffer.content[index].clone());
            shown.fingerprints.fill(fingerprints[index]);
        }
    }
}
