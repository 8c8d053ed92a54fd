//! Gives each distinct cell a number of its own, so that its fingerprint is exact.
//!
//! ratatui has compared the two frames already. With exact fingerprints the encoder need not keep, shift and compare a
//! second copy of the cells, which would take about as long again.

use foldhash::HashMap;
use ratatui_core::buffer::{Cell, CellDiffOption};
use ratatui_core::style::{Color, Modifier};

use crate::fingerprint::Fingerprint;

/// The bit that marks the number of a cell that is not plain ASCII. A number is either a style's index and an ASCII
/// byte, or this bit and an index into `Numbering::others`.
const OTHER_CELL: u32 = 1 << 23;
const ASCII_BITS: u32 = 7;
const MOST_STYLES: usize = (OTHER_CELL >> ASCII_BITS) as usize - 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct StyleKey {
    colors: [Color; 3],
    modifier: Modifier,
}

/// What the ASCII cells of one style have in common.
#[derive(Clone, Copy)]
struct AsciiStyle {
    key: StyleKey,
    /// The style's index, counted from 1 because the number 0 belongs to the empty cell.
    index: u32,
    /// The fingerprint of one letter in this style. Its cost and flags hold for every ASCII character but the space.
    letter: Fingerprint,
    space: Fingerprint,
}

#[derive(Default)]
pub(super) struct Numbering {
    styles: HashMap<StyleKey, AsciiStyle>,
    /// Neighbouring cells mostly have the same style, so the last one spares a look-up.
    last_style: Option<AsciiStyle>,
    others: HashMap<Cell, Fingerprint>,
}

impl Numbering {
    /// How many cells and styles have been given numbers.
    pub fn len(&self) -> usize {
        self.styles.len() + self.others.len()
    }

    /// Returns the cell's exact fingerprint: two cells get the same one only if they look the same.
    #[inline]
    pub fn fingerprint(&mut self, cell: &Cell) -> Fingerprint {
        let (&[byte @ b' '..=b'~'], CellDiffOption::None) = (cell.symbol().as_bytes(), cell.diff_option) else {
            return self.of_any(cell);
        };
        let key = StyleKey { colors: [cell.fg, cell.bg, cell.underline_color], modifier: cell.modifier };
        let Some(style) = self.last_style.filter(|style| style.key == key).or_else(|| self.select_style(key, cell))
        else {
            return self.of_any(cell);
        };
        if byte == b' ' { style.space } else { style.letter.numbered(style.index << ASCII_BITS | u32::from(byte)) }
    }

    /// Looks up or adds a style, and remembers it as the last one. Returns `None` if there are too many styles to add
    /// it.
    fn select_style(&mut self, key: StyleKey, cell: &Cell) -> Option<AsciiStyle> {
        if !self.styles.contains_key(&key) && self.styles.len() < MOST_STYLES {
            let letter = Fingerprint::of(cell.clone().set_symbol("a"));
            // A blank shows nothing but its background.
            let mut space = if cell.modifier.is_empty() { Cell::EMPTY } else { cell.clone() };
            let space = self.of_any(space.set_symbol(" ").set_bg(cell.bg));
            self.styles.insert(key, AsciiStyle { key, index: self.styles.len() as u32 + 1, letter, space });
        }
        self.last_style = self.styles.get(&key).copied();
        self.last_style
    }

    fn of_any(&mut self, cell: &Cell) -> Fingerprint {
        if let Some(&fingerprint) = self.others.get(cell) {
            return fingerprint;
        }
        let number = if *cell == Cell::EMPTY { 0 } else { OTHER_CELL | self.others.len() as u32 };
        let fingerprint = Fingerprint::of(cell).numbered(number);
        self.others.insert(cell.clone(), fingerprint);
        fingerprint
    }
}
