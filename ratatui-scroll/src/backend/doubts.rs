//! Rebuilds each frame from the cells that ratatui lists as changed, and knows where that cannot be done.
//!
//! A diff does not tell what lies under a wide symbol, and ratatui does not always list such a cell when it is
//! uncovered. Terminals also disagree on the width of emoji such as `⚠️`. Nothing is guessed about either: the row is
//! left to the stock backend until ratatui has listed those cells anew.

use ratatui_core::buffer::{Cell, CellDiffOption};
use ratatui_core::style::Color;

use super::Change;
use crate::fingerprint::Fingerprint;
use crate::screen::Screen;
use crate::symbols;

/// What is known of one cell.
#[derive(Clone, Copy, PartialEq)]
enum Knowledge {
    /// The rebuilt frame holds what the terminal shows in this cell.
    Known,
    /// The terminal may show something else here: the cell was uncovered and not listed, is marked `AlwaysUpdate`, or
    /// may have been reached by a symbol whose width terminals disagree on.
    Doubtful,
    /// The cell holds an image, or another escape sequence that may draw on any row.
    Foreign,
}

/// Records the cells in which the rebuilt frame may differ from what the terminal shows.
#[derive(Default)]
pub(super) struct Doubts {
    cells: Vec<Knowledge>,
    /// For each row, how many of its cells are not known.
    per_row: Vec<usize>,
    foreign_cells: usize,
    width: usize,
}

impl Doubts {
    /// Starts with every cell known, as in a blank frame.
    pub fn new(width: usize, height: usize) -> Self {
        Self { cells: vec![Knowledge::Known; width * height], per_row: vec![0; height], foreign_cells: 0, width }
    }

    pub fn in_row(&self, y: usize) -> bool {
        self.per_row[y] > 0
    }

    pub fn is_any(&self) -> bool {
        self.per_row.iter().any(|&count| count > 0)
    }

    pub fn has_foreign_cells(&self) -> bool {
        self.foreign_cells > 0
    }

    /// Puts a listed cell into the frame, and returns how many columns it covers.
    #[inline]
    pub fn put(&mut self, x: usize, y: usize, cell: &Cell, fingerprint: Fingerprint, frame: &mut Screen) -> usize {
        let index = y * self.width + x;
        if fingerprint.is_irregular()
            || cell.diff_option == CellDiffOption::AlwaysUpdate
            || frame.fingerprints[index].is_irregular()
            || self.in_row(y)
        {
            return self.put_irregular(index, self.width - x, cell, fingerprint, frame);
        }
        frame.set(index, cell, fingerprint);
        1
    }

    /// Does the work of [`Self::put`] where a wide symbol, an escape sequence or a doubt is involved. `room` is the
    /// number of columns up to the row's end.
    #[cold]
    fn put_irregular(
        &mut self,
        index: usize,
        room: usize,
        cell: &Cell,
        fingerprint: Fingerprint,
        frame: &mut Screen,
    ) -> usize {
        let is_foreign =
            symbols::has_unknown_effect(cell) || symbols::is_skipped(cell) || symbols::columns(cell) > room;
        let (cell, knowledge) = match cell {
            _ if is_foreign => (&Cell::EMPTY, Knowledge::Foreign),
            // A program marks a cell `AlwaysUpdate` when something else may draw on it.
            _ if symbols::has_disputed_width(cell) || cell.diff_option == CellDiffOption::AlwaysUpdate => {
                (cell, Knowledge::Doubtful)
            }
            _ => (cell, Knowledge::Known),
        };
        let covered = index..index + symbols::columns(cell);
        covered.clone().for_each(|index| self.uncover(index, frame));
        frame.set(index, cell, if is_foreign { Fingerprint::of(cell) } else { fingerprint });
        frame.fingerprints[index + 1..covered.end].fill(Fingerprint::TAIL);
        covered.clone().for_each(|index| self.set(index, knowledge));
        covered.len()
    }

    /// Marks the cells that may go wrong when the stock backend prints `run` without moving the cursor. After a symbol
    /// of disputed width, some terminals put the rest too far to the right, or on the next row. Returns `None` if that
    /// may scroll the screen.
    pub fn follow_run(&mut self, run: &[Change], frame: &Screen) -> Option<()> {
        let Some(disputed) = run.iter().position(|(.., cell)| symbols::has_disputed_width(cell)) else {
            return Some(());
        };
        let (x, y, _) = run[disputed];
        let widest = |&(.., cell): &Change| symbols::columns(cell).max(symbols::columns_by_character(cell));
        let end = usize::from(x) + run[disputed..].iter().map(widest).sum::<usize>();
        // One more cell is in doubt, since a wide symbol may be cut in two, or may not fit in the last column. A run that
        // ends exactly at the edge can do neither.
        let end = if end == self.width { end } else { end + 1 };
        let row_start = usize::from(y) * self.width;
        if row_start + end > self.cells.len() {
            return None;
        }
        (row_start + usize::from(x)..frame.symbol_at(row_start + end - 1).end).for_each(|index| self.doubt(index));
        Some(())
    }

    /// Leaves a cell to the stock backend until ratatui lists it.
    pub fn doubt(&mut self, index: usize) {
        if self.cells[index] == Knowledge::Known {
            self.set(index, Knowledge::Doubtful);
        }
    }

    /// Removes the wide symbol that covers a cell, if one does.
    fn uncover(&mut self, index: usize, frame: &mut Screen) {
        let cells = frame.symbol_at(index);
        if cells.len() == 1 {
            return;
        }
        // An ordinary wide character with no style leaves plain blanks in every terminal, and ratatui counts on that.
        let symbol = &frame.buffer.content[cells.start];
        let has_no_style = symbol.bg == Color::Reset && symbol.modifier.is_empty();
        let leaves_blanks =
            has_no_style && symbol.symbol().chars().count() == 1 && self.cells[index] == Knowledge::Known;
        for index in cells {
            frame.set(index, &Cell::EMPTY, Fingerprint::of(&Cell::EMPTY));
            self.set(index, if leaves_blanks { Knowledge::Known } else { Knowledge::Doubtful });
        }
    }

    fn set(&mut self, index: usize, new: Knowledge) {
        let old = std::mem::replace(&mut self.cells[index], new);
        let in_row = &mut self.per_row[index / self.width];
        *in_row = *in_row + usize::from(new != Knowledge::Known) - usize::from(old != Knowledge::Known);
        self.foreign_cells =
            self.foreign_cells + usize::from(new == Knowledge::Foreign) - usize::from(old == Knowledge::Foreign);
    }
}
