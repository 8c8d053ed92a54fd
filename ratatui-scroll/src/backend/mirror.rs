//! Rebuilds each frame from the changes that ratatui passes on, so that the presenter can encode it.

use std::collections::BTreeSet;
use std::mem::take;

use ratatui_core::backend::Backend;
use ratatui_core::buffer::Cell;
use ratatui_core::layout::{Rect, Size};
use ratatui_core::style::Color;
use ratatui_crossterm::CrosstermBackend;
use ratatui_crossterm::crossterm::style::Colored;

use super::Change;
use super::wide_symbols::{WideSymbols, is_emoji};
use crate::Capabilities;
use crate::frame_encoder::{EncodeOptions, FrameEncoder};
use crate::symbols;

/// An SSH client may claim any size, and the screen is kept twice.
const MOST_CELLS: u32 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The screen is blank. The next frame says how large it is.
    Cleared,
    Following(Size),
    /// Nothing is known of the screen until it is cleared.
    Lost,
}

pub(super) struct Mirror {
    /// Its buffer is the frame.
    presenter: FrameEncoder,
    capabilities: Capabilities,
    state: State,
    symbols: WideSymbols,
    /// The cells that hold an image, or some other escape sequence that we cannot follow.
    foreign: BTreeSet<usize>,
    must_repaint: bool,
    bytes: Vec<u8>,
}

impl Mirror {
    /// As ratatui does, it takes the screen to be blank at first.
    pub fn new() -> Self {
        Self {
            presenter: FrameEncoder::default(),
            capabilities: Capabilities::default(),
            state: State::Cleared,
            symbols: WideSymbols::default(),
            foreign: BTreeSet::new(),
            must_repaint: false,
            bytes: Vec::new(),
        }
    }

    pub fn set_capabilities(&mut self, capabilities: Capabilities) {
        self.capabilities = capabilities;
    }

    pub fn clear(&mut self) {
        self.state = State::Cleared;
    }

    pub fn lose(&mut self) {
        self.state = State::Lost;
    }

    /// After a write that failed, the terminal may have had any part of the frame.
    pub fn repaint(&mut self) {
        self.must_repaint = true;
    }

    /// The bytes for a frame, or `None` if the stock backend must draw it. A screen that is shared has no `size`.
    pub fn encode(&mut self, changes: &[Change], size: Option<Size>, is_raw: bool) -> Option<&[u8]> {
        let Some(size) = size.filter(|&size| Rect::from(size).area() <= MOST_CELLS) else {
            self.lose();
            return None;
        };
        if self.state == State::Cleared {
            self.start(size);
        }
        let State::Following(own_size) = self.state else { return None };
        if changes.iter().any(|&(x, y, _)| x >= own_size.width || y >= own_size.height) {
            self.lose();
            return None;
        }
        let had_foreign = !self.foreign.is_empty();
        self.apply(changes, own_size);
        if had_foreign || !self.foreign.is_empty() || own_size != size {
            self.presenter.assume_shown();
            return None;
        }

        let must_repaint = take(&mut self.must_repaint);
        if must_repaint {
            self.presenter.invalidate();
        }
        self.presenter.set_line_feed_returns(!is_raw);
        self.bytes.clear();
        self.bytes.extend_from_slice(self.presenter.encode_clean(&EncodeOptions {
            capabilities: self.capabilities,
            finds_scrolls: true,
            ..EncodeOptions::default()
        }));
        if !must_repaint && self.bytes.len() > fewest_stock_bytes(changes) {
            self.take_stock_bytes_if_fewer(changes, size);
        }
        Some(&self.bytes)
    }

    fn start(&mut self, size: Size) {
        self.state = State::Following(size);
        let frame = self.presenter.buffer(size);
        frame.reset();
        self.symbols.reset(frame.content.len());
        self.foreign.clear();
        self.presenter.assume_shown();
    }

    fn apply(&mut self, changes: &[Change], size: Size) {
        let frame = self.presenter.buffer(size);
        let has_colors = !Colored::ansi_color_disabled_memoized();
        self.symbols.start_frame();
        let mut covered = 0..0;
        for &(x, y, cell) in changes {
            let index = frame.index_of(x, y);
            let columns = symbols::columns(cell);
            let is_foreign = symbols::has_unknown_effect(cell) || columns > usize::from(size.width - x);
            let mut cell = if is_foreign { Cell::EMPTY } else { cell.clone() };
            if !has_colors {
                (cell.fg, cell.bg, cell.underline_color) = (Color::Reset, Color::Reset, Color::Reset);
            }
            if covered.contains(&index) && index != covered.start {
                self.symbols.set_tail(index, cell);
                continue;
            }
            covered = index..index + if is_foreign { 1 } else { columns };
            for index in covered.clone() {
                self.foreign.remove(&index);
            }
            self.symbols.replace(index, cell, covered.len(), frame);
            if is_foreign {
                self.foreign.insert(index);
            }
        }
        self.symbols.finish_frame(frame);
    }

    /// The presenter plans by estimates. This makes sure that a bad plan costs no more than the stock backend, but for
    /// what it takes to get emoji right.
    fn take_stock_bytes_if_fewer(&mut self, changes: &[Change], size: Size) {
        let frame = &*self.presenter.buffer(size);
        let listed = changes.iter().map(|&(x, y, _)| frame.index_of(x, y));
        let indexes = BTreeSet::from_iter(listed.chain(self.symbols.uncovered()));
        let mut cells = Vec::new();
        for index in indexes.into_iter().filter(|&index| !self.symbols.is_covered(index)) {
            let ((x, y), cell) = (frame.pos_of(index), &frame.content[index]);
            if is_emoji(cell) {
                // The tail goes first. After the emoji, it would land a column too far where that is drawn wide.
                let mut blank = cell.clone();
                blank.set_symbol(" ");
                cells.extend([(x, y, blank.clone()), (x + 1, y, blank)]);
            }
            cells.push((x, y, cell.clone()));
        }
        let mut stock_bytes = Vec::new();
        let drawn = CrosstermBackend::new(&mut stock_bytes).draw(cells.iter().map(|(x, y, cell)| (*x, *y, cell)));
        if drawn.is_ok() && stock_bytes.len() < self.bytes.len() {
            self.bytes = stock_bytes;
        }
    }
}

/// The stock backend sends at least each symbol, and a cursor address wherever the cells are not neighbours.
fn fewest_stock_bytes(changes: &[Change]) -> usize {
    let runs = changes.chunk_by(|left, right| (left.0 + 1, left.1) == (right.0, right.1)).count();
    runs * b"\x1b[1;1H".len() + changes.iter().map(|(.., cell)| cell.symbol().len()).sum::<usize>()
}
