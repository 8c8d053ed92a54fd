//! Does to a frame what a terminal does when wide symbols are printed, and printed over.

use std::mem::take;

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};

use crate::terminal::presenter::symbols;

const SHOWS_ON_A_BLANK: Modifier = Modifier::REVERSED.union(Modifier::UNDERLINED).union(Modifier::CROSSED_OUT);

#[derive(Default)]
pub(super) struct WideSymbols {
    /// For each cell of a wide symbol, the index of its first.
    heads: Vec<Option<u32>>,
}

impl WideSymbols {
    pub fn reset(&mut self, cells: usize) {
        self.heads.clear();
        self.heads.resize(cells, None);
    }

    pub fn put(&mut self, index: usize, cell: Cell, columns: usize, frame: &mut Buffer) {
        frame.content[index] = cell;
        if columns > 1 {
            self.heads[index..index + columns].fill(Some(index as u32));
        }
    }

    /// Makes room for a cell. A wide character that is there leaves blanks, and the rest of a link's text stays.
    /// ratatui counts on both, and does not always list those cells.
    pub fn break_up(&mut self, index: usize, frame: &mut Buffer) {
        let Some(head) = self.heads[index].map(|head| head as usize) else { return };
        let cell = take(&mut frame.content[head]);
        let columns = symbols::columns(&cell);
        self.heads[head..head + columns].fill(None);
        let mut blank = Cell::EMPTY;
        if cell.bg != Color::Reset || cell.modifier.intersects(SHOWS_ON_A_BLANK) {
            blank.set_style(cell.style());
        }
        frame.content[head..head + columns].fill(blank);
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
