//! A buffer, with a fingerprint of each cell to plan by.

use std::ops::Range;

use ratatui::buffer::{Buffer, Cell, CellDiffOption, CellWidth};
use ratatui::layout::Rect;

use crate::terminal::pen::Ink;

/// Equal for equal cells, and nearly never otherwise. Plans rest on these, but ratatui's diff has the last word,
/// so a collision costs bytes and never a cell. The low bits describe the cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(super) struct Print(pub u32);

impl Print {
    pub const UNKNOWN: Self = Self(0);
    const WEIGHT: u32 = 0x1f;
    const BLANK: u32 = 0x20;
    const IRREGULAR: u32 = 0x40;

    #[inline]
    fn of(cell: &Cell) -> Self {
        let (symbol, fg, bg) = (cell.symbol(), Ink::of(cell.fg), Ink::of(cell.bg));
        let (code, is_plain) = match *symbol.as_bytes() {
            [byte] => (u64::from(byte), byte.is_ascii_graphic() || byte == b' '),
            // Box drawing and block elements.
            [0xe2, second @ 0x94..=0x96, third] => (u64::from(second) << 8 | u64::from(third), true),
            _ => other_symbol(symbol),
        };
        let is_regular = is_plain && cell.diff_option != CellDiffOption::Skip;
        let is_blank = code == u64::from(b' ') && cell.modifier.is_empty();
        let style = u64::from(fg.0) << 36 | u64::from(bg.0) << 10 | u64::from(cell.modifier.bits());
        let hash =
            ((style ^ code.wrapping_mul(0x2545_f491_4f6c_dd1d)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
        let color_weight = |ink: Ink| 1 << ink.kind() & !1;
        let facts =
            if is_blank { Self::BLANK | (4 + color_weight(bg)) } else { 6 + color_weight(fg) + color_weight(bg) };
        Self(hash & !0x7f | facts | if is_regular { 0 } else { Self::IRREGULAR })
    }

    /// About how many bytes it takes to paint, when it does not continue a run.
    #[inline]
    pub fn weight(self) -> i32 {
        (self.0 & Self::WEIGHT) as i32
    }

    #[inline]
    pub fn is_blank(self) -> bool {
        self.0 & Self::BLANK != 0
    }

    /// Wide, of no width, made of several characters, or not ours to paint: it must not be cut, copied or repeated.
    #[inline]
    pub fn is_irregular(self) -> bool {
        self.0 & Self::IRREGULAR != 0
    }
}

/// A number for the symbol, and whether it is one character of one column.
fn other_symbol(symbol: &str) -> (u64, bool) {
    let code = symbol.bytes().fold(1, |code: u64, byte| code.rotate_left(9) ^ u64::from(byte));
    (code, symbol.parse::<char>().is_ok_and(|single| !single.is_control()) && symbol.cell_width() == 1)
}

#[derive(Default)]
pub(super) struct Screen {
    pub buffer: Buffer,
    pub prints: Vec<Print>,
}

impl Screen {
    pub fn unknown(area: Rect) -> Self {
        Self { buffer: Buffer::filled(area, unknown_cell()), prints: vec![Print::UNKNOWN; area.area() as usize] }
    }

    pub fn width(&self) -> usize {
        self.buffer.area.width.into()
    }

    pub fn height(&self) -> usize {
        self.buffer.area.height.into()
    }

    pub fn take_prints(&mut self) {
        self.prints.clear();
        self.prints.extend(self.buffer.content.iter().map(Print::of));
    }

    pub fn row(&self, y: usize) -> &[Print] {
        &self.prints[y * self.width()..][..self.width()]
    }

    pub fn row_is_regular(&self, y: usize) -> bool {
        !Print(self.row(y).iter().fold(0, |facts, print| facts | print.0)).is_irregular()
    }

    /// Takes over a cell that has been painted.
    #[inline]
    pub fn take(&mut self, index: usize, from: &Self) {
        if !index.is_multiple_of(self.width())
            && self.prints[index - 1].is_irregular()
            && self.prints[index - 1] != from.prints[index - 1]
        {
            // Painting over the tail of a wide symbol wipes its head.
            self.forget(index - 1..index);
        }
        self.buffer.content[index].clone_from(&from.buffer.content[index]);
        self.prints[index] = from.prints[index];
        if from.prints[index].is_irregular() {
            // What a wide symbol covers must be painted when it is uncovered.
            let row_end = (index / self.width() + 1) * self.width();
            self.forget(index + 1..row_end.min(index + from.columns(index)));
        }
    }

    /// How many columns a cell's symbol takes, and at least one.
    pub fn columns(&self, index: usize) -> usize {
        let cell = &self.buffer.content[index];
        if self.prints[index].is_irregular() && cell.symbol().len() > 1 { cell.cell_width().max(1).into() } else { 1 }
    }

    pub fn forget(&mut self, cells: Range<usize>) {
        self.buffer.content[cells.clone()].fill(unknown_cell());
        self.prints[cells].fill(Print::UNKNOWN);
    }

    /// Moves cells towards the start of a range by `distance`, or towards its end if that is negative.
    /// Returns the cells that this exposes, which now hold those that fell off.
    pub fn slide(&mut self, cells: Range<usize>, distance: isize) -> Range<usize> {
        let length = distance.unsigned_abs();
        let turn = if distance > 0 { length } else { cells.len() - length };
        self.buffer.content[cells.clone()].rotate_left(turn);
        self.prints[cells.clone()].rotate_left(turn);
        if distance > 0 { cells.end - length..cells.end } else { cells.start..cells.start + length }
    }

    /// As [`Self::slide`], but the exposed cells stay as they were, as after a copy.
    pub fn slide_keeping(&mut self, cells: Range<usize>, distance: isize) {
        let length = distance.unsigned_abs();
        if 2 * length > cells.len() {
            // The source and the target do not meet.
            let (moved, near, far) = (cells.len() - length, cells.start, cells.start + length);
            let (from, to) = if distance > 0 { (far, near) } else { (near, far) };
            return (0..moved).for_each(|offset| self.duplicate(from + offset, to + offset));
        }
        for index in self.slide(cells, distance) {
            self.duplicate(index.wrapping_add_signed(-distance), index);
        }
    }

    fn duplicate(&mut self, from: usize, to: usize) {
        self.buffer.content[to] = self.buffer.content[from].clone();
        self.prints[to] = self.prints[from];
    }
}

/// Differs from every ordinary cell, whatever colour the terminal has given it.
fn unknown_cell() -> Cell {
    let mut cell = Cell::EMPTY;
    cell.set_diff_option(CellDiffOption::AlwaysUpdate);
    cell
}
