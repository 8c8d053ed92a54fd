//! A buffer, with a fingerprint of each cell to plan by. Cells are named by their index, in reading order.

use std::iter::repeat_n;
use std::num::NonZeroU16;
use std::ops::Range;

use ratatui_core::buffer::{Buffer, Cell, CellDiffOption};
use ratatui_core::layout::Rect;

use crate::encoder::ScrollArea;
use crate::fingerprint::Fingerprint;
use crate::pen::Pen;
use crate::symbols;

#[derive(Default)]
pub(crate) struct Screen {
    /// The cells. The backend's record of what is shown has only an area here and no content, since its fingerprints
    /// are exact and nothing is painted from it.
    pub buffer: Buffer,
    pub fingerprints: Vec<Fingerprint>,
}

impl Screen {
    pub fn unknown(area: Rect) -> Self {
        let fingerprints = vec![Fingerprint::UNKNOWN; area.area() as usize];
        Self { buffer: Buffer::filled(area, unknown_cell()), fingerprints }
    }

    /// Replaces one cell, whose fingerprint the caller has already.
    #[cfg(feature = "crossterm")]
    #[inline]
    pub fn set(&mut self, index: usize, cell: &Cell, fingerprint: Fingerprint) {
        self.buffer.content[index].clone_from(cell);
        self.fingerprints[index] = fingerprint;
    }

    /// A copy that has only the fingerprints, which must be exact.
    #[cfg(feature = "crossterm")]
    pub fn without_cells(&self) -> Self {
        Self { buffer: Buffer { area: self.buffer.area, content: Vec::new() }, fingerprints: self.fingerprints.clone() }
    }

    #[inline]
    pub fn has_cells(&self) -> bool {
        !self.buffer.content.is_empty()
    }

    pub fn width(&self) -> usize {
        self.buffer.area.width.into()
    }

    pub fn height(&self) -> usize {
        self.buffer.area.height.into()
    }

    pub fn update_fingerprints(&mut self) {
        self.fingerprints.resize(self.buffer.content.len(), Fingerprint::UNKNOWN);
        for (fingerprint, cell) in self.fingerprints.iter_mut().zip(&self.buffer.content) {
            *fingerprint = Fingerprint::of(cell);
        }
        for y in 0..self.height() {
            if !self.row_is_regular(y) {
                self.mark_tails(y);
            }
        }
    }

    /// Finds the cells of a row that wide symbols cover, and replaces the symbols that cannot be printed.
    fn mark_tails(&mut self, y: usize) {
        let end = (y + 1) * self.width();
        let mut index = y * self.width();
        while index < end {
            if self.fingerprints[index].is_irregular() {
                let cell = &mut self.buffer.content[index];
                // Only a cell that gives its own width may hold an escape sequence.
                let has_width = matches!(cell.diff_option, CellDiffOption::ForcedWidth(_));
                if !has_width && cell.symbol().contains(char::is_control) {
                    cell.set_symbol("?");
                } else if index + symbols::columns(cell) > end {
                    cell.set_symbol(" ").set_diff_option(CellDiffOption::None);
                }
                self.fingerprints[index] = Fingerprint::of(cell);
            }
            let columns = self.columns(index);
            self.fingerprints[index + 1..index + columns].fill(Fingerprint::TAIL);
            index += columns;
        }
    }

    /// Tells ratatui's diff which cells are one column wide, so that it need not look their widths up again.
    pub fn mark_widths(&mut self) {
        for (cell, fingerprint) in self.buffer.content.iter_mut().zip(&self.fingerprints) {
            if cell.diff_option == CellDiffOption::None && !fingerprint.is_irregular() {
                cell.diff_option = CellDiffOption::ForcedWidth(NonZeroU16::MIN);
            }
        }
    }

    pub fn row(&self, y: usize) -> &[Fingerprint] {
        &self.fingerprints[y * self.width()..][..self.width()]
    }

    pub fn row_is_regular(&self, y: usize) -> bool {
        Fingerprint::all_regular(self.row(y))
    }

    /// Whether a row has cells that something else paints, which must stay where they are.
    pub fn row_is_shared(&self, y: usize) -> bool {
        let is_shared = |(fingerprint, cell): (&Fingerprint, &Cell)| {
            fingerprint.is_irregular() && (symbols::is_skipped(cell) || symbols::has_unknown_effect(cell))
        };
        self.has_cells()
            && !self.row_is_regular(y)
            && self.row(y).iter().zip(&self.buffer.content[y * self.width()..]).any(is_shared)
    }

    /// Whether both screens have a blank of one colour at a cell. They may still differ in what does not show.
    #[inline]
    pub fn has_same_blank(&self, index: usize, next: &Self) -> bool {
        let wanted = &next.buffer.content[index];
        next.fingerprints[index].is_blank()
            && self.fingerprints[index] == next.fingerprints[index]
            && self.buffer.content[index].bg == wanted.bg
            && wanted.diff_option != CellDiffOption::AlwaysUpdate
    }

    /// Records that the terminal now shows this cell of `next`.
    #[inline]
    pub fn adopt(&mut self, index: usize, next: &Self) {
        if self.fingerprints[index].is_irregular() || next.fingerprints[index].is_irregular() {
            // Painting over a part of a wide symbol wipes all of it.
            let end = index + next.columns(index);
            (index..end).for_each(|index| self.forget_symbol(index));
            self.fingerprints[index + 1..end].fill(Fingerprint::TAIL);
        }
        if self.has_cells() {
            self.buffer.content[index].clone_from(&next.buffer.content[index]);
        }
        self.fingerprints[index] = next.fingerprints[index];
    }

    /// Forgets the cells that a new symbol of `next` runs over in some terminals, so that they are painted after it. Also
    /// forgets those that `next` skips, since something else paints them.
    pub fn forget_overruns(&mut self, next: &Self) {
        for y in (0..next.height()).filter(|&y| !next.row_is_regular(y)) {
            let end = (y + 1) * next.width();
            for index in y * next.width()..end {
                if next.starts_irregular_symbol(index) && symbols::is_skipped(&next.buffer.content[index]) {
                    self.forget_symbol(index);
                } else if self.fingerprints[index] != next.fingerprints[index] {
                    let tail_end = index + next.columns(index);
                    (tail_end..end.min(tail_end + next.overrun(index))).for_each(|index| self.forget_symbol(index));
                }
            }
        }
    }

    /// How many columns a cell's symbol takes, and at least one.
    #[inline]
    pub fn columns(&self, index: usize) -> usize {
        if self.starts_irregular_symbol(index) { symbols::columns(&self.buffer.content[index]) } else { 1 }
    }

    /// How many columns beyond [`Self::columns`] a cell's symbol takes in some terminals.
    #[inline]
    pub fn overrun(&self, index: usize) -> usize {
        if !self.starts_irregular_symbol(index) {
            return 0;
        }
        symbols::columns_by_character(&self.buffer.content[index]).saturating_sub(self.columns(index))
    }

    #[inline]
    fn starts_irregular_symbol(&self, index: usize) -> bool {
        self.fingerprints[index].is_irregular() && self.fingerprints[index] != Fingerprint::TAIL
    }

    /// The cells of the symbol that covers this cell.
    pub fn symbol_at(&self, index: usize) -> Range<usize> {
        let is_tail = |fingerprint: &&Fingerprint| **fingerprint == Fingerprint::TAIL;
        let before = self.fingerprints[..=index].iter().rev().take_while(is_tail).count();
        let after = self.fingerprints[index + 1..].iter().take_while(is_tail).count();
        index - before..index + 1 + after
    }

    pub fn forget_symbol(&mut self, index: usize) {
        self.forget(self.symbol_at(index));
    }

    pub fn forget(&mut self, cells: Range<usize>) {
        self.fill(cells, unknown_cell(), Fingerprint::UNKNOWN);
    }

    fn fill(&mut self, cells: Range<usize>, cell: Cell, fingerprint: Fingerprint) {
        if self.has_cells() {
            self.buffer.content[cells.clone()].fill(cell);
        }
        self.fingerprints[cells].fill(fingerprint);
    }

    /// Moves some rows up by `distance`, or down if that is negative. The terminal did so with this `pen`.
    pub fn scroll(&mut self, rows: Range<usize>, distance: isize, pen: Pen) {
        let (cell, fingerprint) = exposed_by(pen);
        let cells = rows.start * self.width()..rows.end * self.width();
        let length = distance.unsigned_abs() * self.width();
        // Removing and inserting is one block move, and several times faster than rotating by so many cells.
        let last = cells.end - length;
        let removed = if distance > 0 { cells.start } else { last };
        let inserted = if distance > 0 { last } else { cells.start };
        if self.has_cells() {
            self.buffer.content.drain(removed..removed + length);
            self.buffer.content.splice(inserted..inserted, repeat_n(cell, length));
        }
        self.fingerprints.drain(removed..removed + length);
        self.fingerprints.splice(inserted..inserted, repeat_n(fingerprint, length));
    }

    /// Moves rows as [`Self::scroll`] does, but within left and right margins. The exposed cells become unknown.
    pub fn scroll_area(&mut self, ScrollArea { columns, rows }: &ScrollArea, distance: isize) {
        let width = self.width();
        for step in 0..rows.len() {
            // Each row is read before it is overwritten.
            let y = if distance > 0 { rows.start + step } else { rows.end - 1 - step };
            let cells = y * width + columns.start..y * width + columns.end;
            if y.checked_add_signed(distance).is_some_and(|source| rows.contains(&source)) {
                cells.for_each(|index| self.duplicate(index.wrapping_add_signed(distance * width as isize), index));
            } else {
                self.forget(cells);
            }
        }
    }

    /// Moves some cells of a row left by `distance`, or right if that is negative. The terminal did so with this `pen`.
    pub fn shift(&mut self, cells: Range<usize>, distance: isize, pen: Pen) {
        let (cell, fingerprint) = exposed_by(pen);
        let exposed = self.rotate(cells, distance);
        self.fill(exposed, cell, fingerprint);
    }

    /// Moves cells as [`Self::shift`] does, but the exposed cells stay as they were, as after a rectangle copy
    /// (DECCRA).
    pub fn shift_by_copy(&mut self, cells: Range<usize>, distance: isize) {
        let length = distance.unsigned_abs();
        if 2 * length > cells.len() {
            // The source and the target do not overlap.
            for left in cells.start..cells.end - length {
                if distance > 0 { self.duplicate(left + length, left) } else { self.duplicate(left, left + length) }
            }
        } else {
            for index in self.rotate(cells, distance) {
                self.duplicate(index.wrapping_add_signed(-distance), index);
            }
        }
    }

    /// Rotates `cells` left by `distance`, or right if that is negative. Returns the exposed cells, which now hold the
    /// ones that fell off the other end.
    fn rotate(&mut self, cells: Range<usize>, distance: isize) -> Range<usize> {
        let length = distance.unsigned_abs();
        let turn = if distance > 0 { length } else { cells.len() - length };
        if self.has_cells() {
            self.buffer.content[cells.clone()].rotate_left(turn);
        }
        self.fingerprints[cells.clone()].rotate_left(turn);
        if distance > 0 { cells.end - length..cells.end } else { cells.start..cells.start + length }
    }

    fn duplicate(&mut self, from: usize, to: usize) {
        if self.has_cells() {
            self.buffer.content[to] = self.buffer.content[from].clone();
        }
        self.fingerprints[to] = self.fingerprints[from];
    }
}

/// The cell that a shift with this pen exposes, and its fingerprint.
fn exposed_by(pen: Pen) -> (Cell, Fingerprint) {
    if pen.leaves_plain_blanks() {
        (Cell::EMPTY, Fingerprint::of(&Cell::EMPTY))
    } else {
        (unknown_cell(), Fingerprint::UNKNOWN)
    }
}

/// A stand-in for a cell whose content is not known. ratatui's diff finds it different from every ordinary cell.
fn unknown_cell() -> Cell {
    let mut cell = Cell::EMPTY;
    cell.set_diff_option(CellDiffOption::AlwaysUpdate);
    cell
}
