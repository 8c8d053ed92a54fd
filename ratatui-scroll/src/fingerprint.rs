//! One word for each cell, so that plans can compare thousands of cells in microseconds.

use ratatui_core::buffer::{Cell, CellDiffOption, CellWidth};
use ratatui_core::style::Color;

use crate::pen::PackedColor;
use crate::symbols;

/// A cell whose text starts with this shows a part of a picture. Either the terminal has kitty's graphics and the cell is
/// printed, or a [`PictureStage`](crate::stream::PictureStage) draws it.
const PLACEHOLDER: char = '\u{10eeee}';

/// A one-word summary of a cell, which is equal for equal cells and nearly never otherwise. Plans rest on fingerprints,
/// but ratatui's diff has the last word, so a collision costs bytes and never makes a cell wrong. The backend numbers
/// its cells instead, so that none collide.
///
/// The high bits are a hash. The low eight are exact facts about the cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fingerprint(u32);

impl Fingerprint {
    /// The fingerprint of a cell whose content is not known. No real cell has it, since every real cell has a cost.
    pub const UNKNOWN: Self = Self(0);
    /// The fingerprint of a cell that a wide symbol on its left covers. Such a cell costs nothing to paint.
    pub const TAIL: Self = Self(Self::IRREGULAR);
    const COST: u32 = 0x1f;
    const BLANK: u32 = 0x20;
    const IRREGULAR: u32 = 0x40;
    const PLACEHOLDER: u32 = 0x80;
    const FACTS: u32 = 0xff;
    /// What a blank costs without its colours.
    const BLANK_COST: u32 = 4;
    /// What any other cell costs without its colours.
    const GLYPH_COST: u32 = 6;
    /// How much longer a placeholder is than a block glyph.
    const PLACEHOLDER_EXTRA: i32 = 5;

    #[inline]
    pub fn of(cell: &Cell) -> Self {
        let fg = PackedColor::of(cell.fg);
        let bg = PackedColor::of(cell.bg);
        let symbol = Symbol::of(cell.symbol());
        let is_blank = symbol.code == u64::from(b' ') && cell.modifier.is_empty();
        // A blank shows no foreground.
        let colors = u64::from(if is_blank { 0 } else { fg.0 }) << 29 | u64::from(bg.0);
        let underline = if cell.underline_color == Color::Reset { 0 } else { PackedColor::of(cell.underline_color).0 };
        let text = symbol.code ^ u64::from(cell.modifier.bits()) << 16 ^ u64::from(underline) << 32;
        let hash = Self::hash(colors, text);

        // A colour counts half, since a neighbour often has it too.
        let half = |color: PackedColor| color.length() as u32 / 2;
        let facts =
            if is_blank { Self::BLANK | (Self::BLANK_COST + half(bg)) } else { Self::GLYPH_COST + half(fg) + half(bg) };
        let irregular = if symbol.is_regular && is_diffed_as_one_column(cell) { 0 } else { Self::IRREGULAR };
        let placeholder = if symbol.is_placeholder { Self::PLACEHOLDER } else { 0 };
        Self(hash | facts | irregular | placeholder)
    }

    #[inline]
    fn hash(colors: u64, text: u64) -> u32 {
        let mixed = (colors ^ text.wrapping_mul(0x2545_f491_4f6c_dd1d)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> 32) as u32 & !Self::FACTS
    }

    /// Returns this fingerprint with a number below 2^24 in place of its hash. Different numbers give different
    /// fingerprints.
    #[cfg(feature = "crossterm")]
    #[inline]
    pub fn numbered(self, number: u32) -> Self {
        // An odd factor spreads the numbers over the high bits, and maps no two of them to one.
        let spread = number.wrapping_mul(0x9e_3779) << 8;
        // The number 0 gives the empty cell's own hash, which is what a shift leaves in the cells that it exposes.
        Self(spread ^ Self::hash(0, b' '.into()) | self.0 & Self::FACTS)
    }

    /// About how many bytes the cell takes to paint, when it does not continue a run and nothing is known of the
    /// pen. Where the pen is known, [`Self::run_cost`] and [`Self::pen_cost`] are nearer the truth.
    #[inline]
    pub fn cost(self) -> i32 {
        (self.0 & Self::COST) as i32
    }

    /// About how many bytes the cell's symbol takes.
    #[inline]
    pub fn symbol_cost(self) -> i32 {
        if self.is_blank() { 1 } else { 3 + Self::PLACEHOLDER_EXTRA * i32::from(self.is_placeholder()) }
    }

    /// About how many bytes it takes to move to the cell and print it, if the pen is right already.
    #[inline]
    pub fn run_cost(self) -> i32 {
        // Blanks are cheaper than they look, since many are erased together.
        if self.is_blank() { 4 } else { 8 + 2 * i32::from(self.is_placeholder()) }
    }

    /// About how many bytes it takes to select the cell's pen.
    #[inline]
    pub fn pen_cost(self) -> i32 {
        let halves = self.cost() - if self.is_blank() { Self::BLANK_COST } else { Self::GLYPH_COST } as i32;
        // A blank needs its one colour whole. Of two colours, one is often set already.
        if self.is_blank() { 2 * halves + 2 } else { 3 * halves / 2 }
    }

    /// Whether the cell is a space that shows nothing but its background, as an erased cell does.
    #[inline]
    pub fn is_blank(self) -> bool {
        self.0 & Self::BLANK != 0
    }

    /// Whether the cell is a placeholder, which shows one cell of a picture. A placeholder may be shifted and
    /// copied, but `REP` would repeat only its last combining mark.
    #[inline]
    pub fn is_placeholder(self) -> bool {
        self.0 & Self::PLACEHOLDER != 0
    }

    /// Whether the cell is wide, of no width, made of several characters, or painted by something else. Such a cell
    /// must not be cut, copied or repeated.
    #[inline]
    pub fn is_irregular(self) -> bool {
        self.0 & Self::IRREGULAR != 0
    }

    pub fn all_regular(fingerprints: &[Self]) -> bool {
        // With no early exit, the compiler tests several at a time.
        !Self(fingerprints.iter().fold(0, |bits, fingerprint| bits | fingerprint.0)).is_irregular()
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.0
    }
}

/// Yields each pair of neighbouring cells, the earlier one first. Unlike `windows`, the iterator is vectorised in any
/// optimised build.
#[inline]
pub(crate) fn with_previous(cells: &[Fingerprint]) -> impl Iterator<Item = (&Fingerprint, &Fingerprint)> {
    cells.iter().zip(cells.get(1..).unwrap_or_default())
}

struct Symbol {
    /// A number that tells the symbol from others. For ASCII it is the byte.
    code: u64,
    /// Whether the symbol is one character of one column, or a placeholder.
    is_regular: bool,
    is_placeholder: bool,
}

impl Symbol {
    #[inline]
    fn of(symbol: &str) -> Self {
        match *symbol.as_bytes() {
            [byte] => Self { code: byte.into(), is_regular: matches!(byte, b' '..=b'~'), is_placeholder: false },
            // Box drawing characters and block elements are one column wide, and need no look-up of their width.
            [0xe2, second @ 0x94..=0x96, third] => {
                Self { code: u16::from_le_bytes([second, third]).into(), is_regular: true, is_placeholder: false }
            }
            _ => Self::of_any(symbol),
        }
    }

    #[inline(never)]
    fn of_any(symbol: &str) -> Self {
        let hash = symbol.bytes().fold(1, |hash: u64, byte| hash.rotate_left(9) ^ u64::from(byte));
        let is_placeholder = symbol.starts_with(PLACEHOLDER) && !symbol.contains(char::is_control);
        let is_one_character = || symbol.parse::<char>().is_ok_and(|character| !character.is_control());
        let is_regular = is_placeholder || (is_one_character() && symbol.cell_width() == 1);
        // The top bit keeps the hash from being taken for the code of a space.
        Self { code: hash | 1 << 63, is_regular, is_placeholder }
    }
}

/// Whether ratatui's diff looks at this cell, and is not told to pass over the next.
#[inline]
fn is_diffed_as_one_column(cell: &Cell) -> bool {
    match cell.diff_option {
        CellDiffOption::ForcedWidth(width) => width.get() == 1,
        _ => !symbols::is_skipped(cell),
    }
}

/// Counts cells by fingerprint. Unlike cells may share a count, which only makes an estimate a little worse.
pub(crate) struct Tally([u16; 1 << Self::BITS]);

impl Default for Tally {
    fn default() -> Self {
        Self([0; 1 << Self::BITS])
    }
}

impl Tally {
    const BITS: u32 = 12;

    pub fn clear(&mut self) {
        self.0.fill(0);
    }

    #[inline]
    pub fn add(&mut self, fingerprint: Fingerprint) {
        let count = &mut self.0[Self::slot(fingerprint)];
        *count = count.saturating_add(1);
    }

    #[inline]
    pub fn count(&self, fingerprint: Fingerprint) -> i32 {
        self.0[Self::slot(fingerprint)].into()
    }

    #[inline]
    fn slot(fingerprint: Fingerprint) -> usize {
        (fingerprint.0 >> (32 - Self::BITS)) as usize
    }
}
