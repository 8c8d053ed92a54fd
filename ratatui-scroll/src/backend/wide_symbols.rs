//! Works out what a frame holds under its wide symbols, since ratatui does not always list a cell that is uncovered.
//!
//! An emoji such as `⚠️` is the hard case. Many terminals draw it one column wide, so with the stock backend the cell
//! after it, its *tail*, stays on the screen. ratatui lists that cell only along with the emoji, and only if its symbol
//! has changed.

use std::collections::BTreeMap;
use std::mem::take;
use std::ops::Range;

use ratatui_core::buffer::{Buffer, Cell};
use ratatui_core::layout::Rect;
use ratatui_core::style::{Color, Modifier};

use crate::symbols;

/// The same as in ratatui's diff.
const SHOWS_ON_A_BLANK: Modifier = Modifier::REVERSED
    .union(Modifier::UNDERLINED)
    .union(Modifier::SLOW_BLINK)
    .union(Modifier::RAPID_BLINK)
    .union(Modifier::CROSSED_OUT);

/// How many cells on each side tell the style of an area.
const NEARBY: u16 = 16;

/// What lies under the second column of an emoji.
struct Tail {
    cell: Cell,
    /// ratatui listed it with the emoji. Otherwise it is what was there before, and its style may be out of date.
    is_listed: bool,
}

#[derive(Default)]
pub(super) struct WideSymbols {
    /// For each cell of a wide symbol, the index of its first.
    heads: Vec<Option<u32>>,
    /// By the index of their own cell.
    tails: BTreeMap<usize, Tail>,
    /// The cells that ratatui lists in this frame whether they have changed or not. It lists no tails for those.
    refreshed: Range<usize>,
    /// Where the symbol that was listed last in this frame ends.
    last_end: usize,
    /// The tails that this frame has uncovered, and has not listed.
    uncovered: BTreeMap<usize, Tail>,
}

impl WideSymbols {
    pub fn reset(&mut self, cells: usize) {
        self.heads.clear();
        self.heads.resize(cells, None);
        self.tails.clear();
    }

    pub fn start_frame(&mut self) {
        (self.refreshed, self.last_end) = (0..0, 0);
        self.uncovered.clear();
    }

    /// Puts a cell that ratatui has listed into the frame.
    pub fn replace(&mut self, index: usize, cell: Cell, columns: usize, frame: &mut Buffer) {
        // A tail that is no blank is the edge of something like a popup. If what follows it changes, that has gone.
        if index > self.last_end
            && let Some(tail) = self.tails.get_mut(&(index - 1)).filter(|tail| tail.cell.symbol() != " ")
        {
            *tail = Tail { cell: Cell::EMPTY, is_listed: false };
        }
        self.last_end = index + columns;

        let old = &frame.content[index];
        if columns == 1 && self.heads[index] == Some(index as u32) && shows_on_a_blank(old) {
            self.refreshed = index..index + symbols::columns(old);
        }
        (index..index + columns).for_each(|index| self.break_up(index, frame));
        if is_emoji(&cell) {
            let under = take(&mut frame.content[index + 1]);
            let mut tail = self.uncovered.remove(&(index + 1)).map_or(under, |tail| tail.cell);
            if self.refreshed.contains(&index) {
                tail.set_symbol(" ");
            }
            self.tails.insert(index + 1, Tail { cell: tail, is_listed: false });
        }
        for index in index..index + columns {
            self.uncovered.remove(&index);
        }
        self.put(index, cell, columns, frame);
    }

    /// Remembers a cell that ratatui has listed, although an emoji covers it.
    pub fn set_tail(&mut self, index: usize, cell: Cell) {
        if symbols::columns(&cell) == 1 && !symbols::has_unknown_effect(&cell) {
            self.tails.entry(index).and_modify(|tail| *tail = Tail { cell, is_listed: true });
        }
    }

    /// Puts the uncovered tails back, once the cells around them are known.
    pub fn finish_frame(&self, frame: &mut Buffer) {
        for (&index, Tail { cell, is_listed }) in &self.uncovered {
            frame.content[index] = if *is_listed || cell.symbol() != " " {
                cell.clone()
            } else {
                // With the stock backend, the first stays where emoji are drawn wide, and the second elsewhere.
                likelier([frame.content[index].clone(), cell.clone()], index, frame)
            };
        }
    }

    pub fn uncovered(&self) -> impl Iterator<Item = usize> {
        self.uncovered.keys().copied()
    }

    pub fn is_covered(&self, index: usize) -> bool {
        self.heads[index].is_some_and(|head| head as usize != index)
    }

    fn put(&mut self, index: usize, cell: Cell, columns: usize, frame: &mut Buffer) {
        frame.content[index] = cell;
        if columns > 1 {
            self.heads[index..index + columns].fill(Some(index as u32));
        }
    }

    /// Makes room for a cell. A wide character that is there leaves blanks, an emoji leaves its tail, and the rest of
    /// a link's text stays. ratatui counts on all three, and does not always list those cells.
    fn break_up(&mut self, index: usize, frame: &mut Buffer) {
        let Some(head) = self.heads[index].map(|head| head as usize) else { return };
        let cell = take(&mut frame.content[head]);
        let columns = symbols::columns(&cell);
        self.heads[head..head + columns].fill(None);
        let mut blank = Cell::EMPTY;
        if shows_on_a_blank(&cell) {
            blank.set_style(cell.style());
        }
        frame.content[head..head + columns].fill(blank);
        if let Some(tail) = self.tails.remove(&(head + 1)) {
            self.uncovered.insert(head + 1, tail);
        }
        if let Some(text) = symbols::link_text(&cell) {
            let mut line = Buffer::empty(Rect::new(0, 0, columns as u16, 1));
            line.set_string(0, 0, text, cell.style());
            let mut x = 0;
            while let Some(cell) = line.content.get(x) {
                let columns = symbols::columns(cell);
                self.put(head + x, cell.clone(), columns, frame);
                x += columns;
            }
            self.break_up(index, frame);
        }
    }
}

/// Whether ratatui's diff may list the cell after this one, although this one covers it.
pub(super) fn is_emoji(cell: &Cell) -> bool {
    symbols::columns(cell) == 2 && cell.symbol().contains('\u{fe0f}') && symbols::link_text(cell).is_none()
}

fn shows_on_a_blank(cell: &Cell) -> bool {
    cell.bg != Color::Reset || cell.modifier.intersects(SHOWS_ON_A_BLANK)
}

/// Of two blanks, the one that looks more like the cells around `index`. An uncovered blank has
/// the style of its area, such as a highlighted row, and not that of any one word.
fn likelier(blanks: [Cell; 2], index: usize, frame: &Buffer) -> Cell {
    let (x, y) = frame.pos_of(index);
    let around = x.saturating_sub(NEARBY)..x.saturating_add(NEARBY).min(frame.area.width);
    let score = |blank: &Cell| {
        let has_its_style = |cell: &Cell| cell.bg == blank.bg && cell.modifier.contains(blank.modifier);
        let alike = around.clone().filter(|&x| has_its_style(&frame[(x, y)])).count();
        // A style that most of them have is the area's, so the more of it the better.
        let is_common = 3 * alike > 2 * around.len();
        (if is_common { 1 + blank.modifier.bits().count_ones() } else { 0 }, alike)
    };
    let [first, second] = blanks;
    if score(&first) >= score(&second) { first } else { second }
}
