//! Follows one screen from frame to frame, and decides which of its rows the encoder draws and which the stock backend.

use ratatui_core::backend::Backend;
use ratatui_core::buffer::Cell;
use ratatui_core::layout::{Position, Rect, Size};
use ratatui_core::style::Color;
use ratatui_crossterm::CrosstermBackend;
use ratatui_crossterm::crossterm::style::Colored;

use super::Change;
use super::doubts::Doubts;
use super::numbering::Numbering;
use crate::Capabilities;
use crate::frame_encoder::{EncodeOptions, FrameEncoder};

/// The cells are numbered afresh once this many numbers have been given out per cell of the screen. The numbers that
/// one more frame adds then still fit in 23 bits.
const NUMBERS_PER_CELL: usize = 4;

/// The backend's copy of the screen, rebuilt from the changes that ratatui lists.
pub(super) struct Mirror {
    pub size: Size,
    /// The encoder, whose buffer holds the program's frame as rebuilt from ratatui's changes.
    frames: FrameEncoder,
    doubts: Doubts,
    numbering: Numbering,
    /// The area that is taken to lie within the program's viewport. ratatui does not tell a backend the viewport
    /// itself.
    owned: Rect,
    /// For each row, whether the stock backend draws it in this frame.
    stock_rows: Vec<bool>,
    /// For each row, whether the terminal may show something else than the frame, so that it must be painted whole.
    stale_rows: Vec<bool>,
    /// The cells of frames whose writes have failed. The terminal may have received any part of those frames.
    failed_cells: Vec<Position>,
    bytes: Vec<u8>,
}

impl Mirror {
    /// Starts to follow a screen. Unless the screen `is_blank`, a cell may show anything until it is drawn. Unless it
    /// `is_owned`, only the area that the program draws on is known to be the program's.
    pub fn new(size: Size, is_blank: bool, is_owned: bool) -> Self {
        let height = usize::from(size.height);
        Self {
            size,
            frames: FrameEncoder::on_blank_screen(size),
            numbering: Numbering::default(),
            doubts: Doubts::new(size.width.into(), height),
            owned: if is_owned { size.into() } else { Rect::ZERO },
            stock_rows: vec![false; height],
            stale_rows: vec![!is_blank; height],
            failed_cells: Vec::new(),
            bytes: Vec::new(),
        }
    }

    /// Makes the next frame paint everything, after a write has failed. ratatui then lists its changes again, but the
    /// failed frame may also have shifted other cells.
    pub fn note_failure(&mut self, changes: &[Change]) {
        self.stale_rows.fill(true);
        self.failed_cells.extend(changes.iter().map(|&(x, y, _)| Position::new(x, y)));
    }

    pub fn is_empty_at(&self, x: u16, y: u16) -> bool {
        self.frames.frame().cell((x, y)) == Some(&Cell::EMPTY)
    }

    /// Returns the bytes for a frame, or `None` if the screen cannot be followed any further. The changes must lie on
    /// the screen.
    pub fn encode(&mut self, changes: &[Change], capabilities: Capabilities, line_feed_returns: bool) -> Option<&[u8]> {
        let had_foreign_cells = self.doubts.has_foreign_cells();
        let must_repaint = !self.failed_cells.is_empty();
        // The encoder repaints a stale row only when the row changes. To paint it any sooner would cost more than the
        // stock backend sends.
        for (is_stock, &is_stale) in self.stock_rows.iter_mut().zip(&self.stale_rows) {
            *is_stock = is_stale && !must_repaint;
        }
        // A program whose colours keep changing would fill the memory with numbers that are no longer in use.
        if self.numbering.len() > NUMBERS_PER_CELL * Rect::from(self.size).area() as usize {
            self.numbering = Numbering::default();
            self.frames.renumber(|cell| self.numbering.fingerprint(cell));
        }
        self.apply(changes)?;
        if had_foreign_cells || self.doubts.has_foreign_cells() {
            self.stale_rows.fill(true);
            self.stock_rows.fill(true);
        }
        for (y, (&is_stale, &is_stock)) in self.stale_rows.iter().zip(&self.stock_rows).enumerate() {
            if is_stale {
                self.frames.forget_row(y);
            } else if is_stock {
                self.frames.assume_row_shown(y);
            }
        }

        self.bytes.clear();
        let options = EncodeOptions { capabilities, finds_scrolls: true, ..EncodeOptions::default() };
        self.bytes.extend_from_slice(self.frames.encode_rows(&options, &self.stock_rows, line_feed_returns));
        if self.stock_rows.contains(&true) {
            let in_stock_rows = changes.iter().copied().filter(|&(_, y, _)| self.stock_rows[usize::from(y)]);
            draw_as_stock(in_stock_rows, &mut self.bytes);
        }

        // Setting a scroll region sends the cursor to the top left, where a shell would then print over other programs' rows.
        if self.owned != self.size.into()
            && self.stock_rows.contains(&false)
            && let Some(&(x, y, _)) = changes.last()
        {
            let after = Position::new((x + 1).min(self.size.width - 1), y);
            CrosstermBackend::new(&mut self.bytes).set_cursor_position(after).expect("a Vec takes any write");
        }

        // The encoder plans by estimates, and paints stale rows whole, so the stock backend's bytes may be fewer. The
        // shorter of the two is sent.
        let length = self.bytes.len();
        if !must_repaint && self.stock_rows.contains(&false) && !is_longer_as_stock(changes, length) {
            draw_as_stock(changes.iter().copied(), &mut self.bytes);
            if self.bytes.len() - length < length {
                return Some(&self.bytes[length..]);
            }
        }
        self.stale_rows.iter_mut().zip(&self.stock_rows).for_each(|(is_stale, is_stock)| *is_stale &= is_stock);
        Some(&self.bytes[..length])
    }

    /// Puts the changes into the frame, and chooses the rows that the stock backend draws. Returns `None` if the stock
    /// backend's output may scroll the screen.
    fn apply(&mut self, changes: &[Change]) -> Option<()> {
        let has_colors = !Colored::ansi_color_disabled_memoized();
        let frame = self.frames.next_mut();
        for row in changes.chunk_by(|left, right| left.1 == right.1) {
            let (first, y, _) = row[0];
            self.stock_rows[usize::from(y)] = self.doubts.in_row(y.into());
            let mut covered = 0..0;
            for &(x, _, cell) in row {
                let x = usize::from(x);
                // ratatui may list the cell that an emoji covers, too.
                if !covered.contains(&x) {
                    let without_colors = (!has_colors).then(|| colorless(cell));
                    let cell = without_colors.as_ref().unwrap_or(cell);
                    covered = x..x + self.doubts.put(x, y.into(), cell, self.numbering.fingerprint(cell), frame);
                }
            }
            let drawn = Rect::new(first, y, (covered.end as u16).saturating_sub(first).max(1), 1);
            self.owned = if self.owned.is_empty() { drawn } else { self.owned.union(drawn) };
        }
        // ratatui compares with the frame before a failed one, so it does not list a cell that has changed back.
        for Position { x, y } in self.failed_cells.drain(..) {
            if changes.binary_search_by_key(&(y, x), |&(x, y, _)| (y, x)).is_err() {
                self.doubts.doubt(frame.buffer.index_of(x, y));
            }
        }
        if self.doubts.is_any() {
            for run in changes.chunk_by(is_next_to) {
                self.doubts.follow_run(run, frame)?;
            }
        }
        for (y, is_stock) in (0..).zip(&mut self.stock_rows) {
            // A row moves as a whole, so it must not move while a part of it could be another program's.
            let is_owned = self.owned.width == self.size.width && self.owned.contains(Position::new(0, y));
            *is_stock |= self.doubts.in_row(y.into()) || !is_owned;
        }
        Some(())
    }
}

/// Whether `right` is in the column after `left`. The stock backend moves the cursor only between cells that are not.
fn is_next_to(left: &Change, right: &Change) -> bool {
    (left.0 + 1, left.1) == (right.0, right.1)
}

/// Returns the cell without its colours, which the stock backend leaves out if `NO_COLOR` is set.
#[cold]
fn colorless(cell: &Cell) -> Cell {
    let mut cell = cell.clone();
    (cell.fg, cell.bg, cell.underline_color) = (Color::Reset, Color::Reset, Color::Reset);
    cell
}

fn draw_as_stock<'a>(changes: impl Iterator<Item = Change<'a>>, out: &mut Vec<u8>) {
    let mut changes = changes.peekable();
    // Even with no changes, the stock backend would reset the colours.
    if changes.peek().is_some() {
        CrosstermBackend::new(out).draw(changes).expect("a Vec takes any write");
    }
}

/// Whether the stock backend is sure to send at least `length` bytes. It sends each symbol, and a cursor address
/// wherever the cells are not neighbours.
fn is_longer_as_stock(changes: &[Change], length: usize) -> bool {
    let mut bytes = 0;
    changes.chunk_by(is_next_to).any(|run| {
        bytes += "\x1b[1;1H".len() + run.iter().map(|(.., cell)| cell.symbol().len()).sum::<usize>();
        bytes >= length
    })
}
