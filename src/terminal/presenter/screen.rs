//! A buffer, with a fingerprint of each cell to plan by. Cells are named by their index, in reading order.

use std::iter::repeat_n;
use std::num::NonZeroU16;
use std::ops::Range;

use ratatui::buffer::{Buffer, Cell, CellDiffOption, CellWidth};
use ratatui::layout::Rect;

use super::fingerprint::Fingerprint;

#[derive(Default)]
pub(super) struct Screen {
    pub buffer: Buffer,
    pub fingerprints: Vec<Fingerprint>,
}

impl Screen {
    pub fn unknown(area: Rect) -> Self {
        let fingerprints = vec![Fingerprint::UNKNOWN; area.area() as usize];
        Self { buffer: Buffer::filled(area, unknown_cell()), fingerprints }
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

    /// Records that the terminal now shows this cell of `next`.
    #[inline]
    pub fn adopt(&mut self, index: usize, next: &Self) {
        let follows_irregular =
            index > 0 && self.fingerprints[index - 1].is_irregular() && !index.is_multiple_of(self.width());
        if follows_irregular && self.fingerprints[index - 1] != next.fingerprints[index - 1] {
            // Painting over the tail of a wide symbol wipes its head.
            self.forget(index - 1..index);
        }
        self.buffer.content[index].clone_from(&next.buffer.content[index]);
        self.fingerprints[index] = next.fingerprints[index];
        if next.fingerprints[index].is_irregular() {
            // What a wide symbol covers must be painted when it is uncovered.
            let row_end = (index / self.width() + 1) * self.width();
            self.forget(index + 1..row_end.min(index + next.columns(index)));
        }
    }

    /// How many columns a cell's symbol takes, and at least one.
    #[inline]
    pub fn columns(&self, index: usize) -> usize {
        if !self.fingerprints[index].is_irregular() {
            return 1;
        }
        let cell = &self.buffer.content[index];
        if cell.symbol().len() > 1 { cell.cell_width().max(1).into() } else { 1 }
    }

    fn forget(&mut self, cells: Range<usize>) {
        self.buffer.content[cells.clone()].fill_with(unknown_cell);
        self.fingerprints[cells].fill(Fingerprint::UNKNOWN);
    }

    /// Moves some rows up by `distance`, or down if that is negative. The rows that this exposes are unknown.
    pub fn scroll(&mut self, rows: Range<usize>, distance: isize) {
        let cells = rows.start * self.width()..rows.end * self.width();
        let length = distance.unsigned_abs() * self.width();
        // Removing and inserting is one block move, and several times faster than rotating by so many cells.
        let last = cells.end - length;
        let removed = if distance > 0 { cells.start } else { last };
        let inserted = if distance > 0 { last } else { cells.start };
        self.buffer.content.drain(removed..removed + length);
        self.buffer.content.splice(inserted..inserted, repeat_n(unknown_cell(), length));
        self.fingerprints.drain(removed..removed + length);
        self.fingerprints.splice(inserted..inserted, repeat_n(Fingerprint::UNKNOWN, length));
    }

    /// Moves some cells of a row left by `distance`, or right if that is negative. The exposed cells are unknown.
    pub fn shift(&mut self, cells: Range<usize>, distance: isize) {
        let exposed = self.rotate(cells, distance);
        self.forget(exposed);
    }

    /// As [`Self::shift`], but the exposed cells stay as they were, as after a copy.
    pub fn shift_by_copy(&mut self, cells: Range<usize>, distance: isize) {
        let length = distance.unsigned_abs();
        if 2 * length > cells.len() {
            // The source and the target do not meet.
            for left in cells.start..cells.end - length {
                if distance > 0 { self.duplicate(left + length, left) } else { self.duplicate(left, left + length) }
            }
        } else {
            for index in self.rotate(cells, distance) {
                self.duplicate(index.wrapping_add_signed(-distance), index);
            }
        }
    }

    /// Returns the exposed cells, which now hold those that fell off the other end.
    fn rotate(&mut self, cells: Range<usize>, distance: isize) -> Range<usize> {
        let length = distance.unsigned_abs();
        let turn = if distance > 0 { length } else { cells.len() - length };
        self.buffer.content[cells.clone()].rotate_left(turn);
        self.fingerprints[cells.clone()].rotate_left(turn);
        if distance > 0 { cells.end - length..cells.end } else { cells.start..cells.start + length }
    }

    fn duplicate(&mut self, from: usize, to: usize) {
        self.buffer.content[to] = self.buffer.content[from].clone();
        self.fingerprints[to] = self.fingerprints[from];
    }
}

/// Differs from every ordinary cell, whatever colour the terminal has given it.
fn unknown_cell() -> Cell {
    let mut cell = Cell::EMPTY;
    cell.set_diff_option(CellDiffOption::AlwaysUpdate);
    cell
}
