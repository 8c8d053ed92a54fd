//! From a cell's pixels to its character and two colours.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use ratatui::buffer::{Cell, CellDiffOption};
use ratatui::style::Color;
use ratatui::symbols::pixel::{OCTANTS, QUADRANTS, SEXTANTS};

use super::canvas::TypedCharacter;
use super::compositor::Resolution;
use super::palette::{Palette, oklab};
use super::{Colors, Glyphs};
use crate::map::{Glyph, Rgb, Rgba};

/// The most pixels that any glyph tells apart.
const MOST_PIXELS: usize = 8;
const RECENT_CELLS: usize = 1 << 13;

/// For each of a quadrant's sixteen shapes, an ASCII character that is drawn in about that place.
const ASCII_SHAPES: &[u8; 16] = b" `'\",[/F.\\]7_LJ#";

/// The characters that stand for dark to light when there are no colours. Each group of hues has its own ramp.
const GRAY_RAMP: &[u8; 10] = b" .:-=+*#%@";
const RED_RAMP: &[u8; 10] = b" .;;=xXX&&";
const GREEN_RAMP: &[u8; 10] = b" ..,,;\"\"ww";
const BLUE_RAMP: &[u8; 10] = b" .--~~~~oO";

/// What one cell covers, before it is reduced to two colours.
#[derive(Clone, Copy)]
pub(super) struct CellPixels {
    /// The cell's pixels, row by row. Only as many as the glyphs tell apart are used.
    pub pixels: [Rgba; MOST_PIXELS],
    pub typed: Option<TypedCharacter>,
}

impl CellPixels {
    #[inline]
    pub fn filled(color: impl Into<Rgba>) -> Self {
        Self { pixels: [color.into(); MOST_PIXELS], typed: None }
    }

    #[inline]
    pub fn cover_with(&mut self, front: &Self) {
        if front.typed.is_some() || front.pixels != [Rgba::CLEAR; MOST_PIXELS] {
            for (index, behind) in self.pixels.iter_mut().enumerate() {
                *behind = front.pixels[index].over(*behind);
            }
            self.typed = front.typed;
        }
    }

    #[inline]
    pub fn over(&self, behind: &Self) -> Self {
        let mut both = *behind;
        both.cover_with(self);
        both
    }
}

/// A finished cell. It is a third of the size of ratatui's [`Cell`], and writing it into a buffer is several times
/// faster than cloning one of those.
#[derive(Clone, Copy)]
pub(super) struct PaintedCell {
    symbol: char,
    fg: Color,
    bg: Color,
}

impl PaintedCell {
    #[inline]
    pub fn write_to(self, cell: &mut Cell, diff_option: CellDiffOption) {
        // Most maps have only these two symbols, and a constant needs no encoding as UTF-8.
        match self.symbol {
            ' ' => *cell = const { Cell::new(" ") },
            '▀' => *cell = const { Cell::new("▀") },
            symbol => *cell = Cell::from(symbol),
        }
        cell.fg = self.fg;
        cell.bg = self.bg;
        cell.diff_option = diff_option;
    }
}

/// A character and its colours, before those are reduced to the terminal's.
struct Shape {
    symbol: char,
    fg: Rgb,
    bg: Rgb,
}

pub(super) struct GlyphChooser {
    glyphs: Glyphs,
    palette: Palette,
    /// A direct-mapped cache of chosen glyphs. Splitting a cell's pixels in two is slow, and a map has the same cells
    /// again and again.
    recent: Vec<RecentCell>,
}

#[derive(Clone, Copy)]
struct RecentCell {
    pixels: [Rgba; MOST_PIXELS],
    painted: PaintedCell,
}

impl GlyphChooser {
    pub fn new(glyphs: Glyphs, colors: Colors) -> Self {
        Self { glyphs, palette: Palette::new(colors), recent: Vec::new() }
    }

    /// Picks the character and the colours for a cell, which must be opaque. `column` is the cell's column on the map,
    /// which a dither pattern follows.
    #[inline]
    pub fn choose(&mut self, cell: &CellPixels, column: usize) -> PaintedCell {
        if self.glyphs == Glyphs::Half || self.palette.colors == Colors::Ansi16 || cell.typed.is_some() {
            return self.choose_anew(cell, column);
        }
        if self.recent.is_empty() {
            let clear = CellPixels::filled(Rgba::CLEAR);
            self.recent = vec![RecentCell { pixels: clear.pixels, painted: self.choose_anew(&clear, 0) }; RECENT_CELLS];
        }
        let slot =
            FixedState::default().hash_one(bytemuck::cast_slice::<Rgba, u8>(&cell.pixels)) as usize % RECENT_CELLS;
        if self.recent[slot].pixels != cell.pixels {
            self.recent[slot] = RecentCell { pixels: cell.pixels, painted: self.choose_anew(cell, column) };
        }
        self.recent[slot].painted
    }

    #[inline]
    fn choose_anew(&mut self, cell: &CellPixels, column: usize) -> PaintedCell {
        let Resolution { across, down } = self.glyphs.resolution();
        let typed = cell.typed.filter(|typed| self.keeps_typed(typed.symbol));
        let is_blocks = typed.is_none_or(|typed| matches!(typed.symbol, '▀' | '▄'));

        let mut pixels = cell.pixels;
        if self.palette.colors == Colors::Ansi16 && self.glyphs != Glyphs::Ascii && is_blocks {
            for (index, pixel) in pixels.iter_mut().enumerate() {
                *pixel = self.palette.shown(pixel.rgb(), column * across + index % across, index / across).into();
            }
        }
        let Shape { symbol, fg, bg } = self.shape(&pixels[..across * down], typed);
        let fg = self.palette.color(fg);
        let bg = self.palette.color(bg);
        // A flat cell is always a space with no foreground, so that cells that look alike are equal.
        let is_flat = symbol == ' ' || (is_blocks && fg == bg && bg != Color::Reset);
        if is_flat { PaintedCell { symbol: ' ', fg: Color::Reset, bg } } else { PaintedCell { symbol, fg, bg } }
    }

    /// Whether a typed character is sent as it is. If not, its cell is drawn from its pixels.
    #[inline]
    fn keeps_typed(&self, symbol: char) -> bool {
        let has_colors = self.palette.colors != Colors::None;
        match symbol {
            '▀' | '▄' => self.glyphs != Glyphs::Ascii && has_colors,
            // Where the font draws a full block it leaves streaks, so with colours it becomes a space.
            ' ' | '█' => self.glyphs != Glyphs::Ascii && !has_colors,
            _ => true,
        }
    }

    #[inline]
    fn shape(&self, pixels: &[Rgba], typed: Option<TypedCharacter>) -> Shape {
        let top = pixels[0].rgb();
        let bottom = pixels[pixels.len() - 1].rgb();
        match typed {
            Some(TypedCharacter { symbol: '▀', .. }) => Shape { symbol: '▀', fg: top, bg: bottom },
            Some(TypedCharacter { symbol: '▄', .. }) => Shape { symbol: '▄', fg: bottom, bg: top },
            Some(TypedCharacter { symbol, color }) => {
                let symbol = if self.glyphs == Glyphs::Ascii { to_ascii(symbol) } else { symbol };
                Shape { symbol, fg: color, bg: mean(pixels) }
            }
            None if self.palette.colors == Colors::None => Shape { symbol: shade(mean(pixels)), fg: top, bg: top },
            None if self.glyphs == Glyphs::Half => Shape { symbol: '▀', fg: top, bg: bottom },
            None => self.split_in_two(pixels),
        }
    }

    /// Sorts the pixels into two colours, along the channel that varies most.
    fn split_in_two(&self, pixels: &[Rgba]) -> Shape {
        let values = |channel: usize| pixels.iter().map(move |pixel| pixel.0[channel]);
        let lowest = |channel: usize| values(channel).fold(u8::MAX, u8::min);
        let highest = |channel: usize| values(channel).fold(0, u8::max);
        let channel = (0..3).max_by_key(|&channel| highest(channel) - lowest(channel)).unwrap_or_default();
        if lowest(channel) == highest(channel) {
            return Shape { symbol: ' ', fg: pixels[0].rgb(), bg: pixels[0].rgb() };
        }
        // `bright` has a bit for each pixel, row by row, as ratatui's tables of symbols are indexed.
        let middle = lowest(channel).midpoint(highest(channel));
        let bright = (0..).zip(values(channel)).fold(0, |mask, (bit, value)| mask | usize::from(value > middle) << bit);
        // Either side could be the foreground. A fixed rule makes like cells equal, and letters can cover little.
        let is_bright_in_front = if self.glyphs == Glyphs::Ascii { bright.count_ones() <= 2 } else { bright & 1 == 1 };
        let front = if is_bright_in_front { bright } else { !bright & ((1 << pixels.len()) - 1) };
        let mean_where = |is_in_front: bool| {
            let side = (0..).zip(pixels).filter(|(bit, _)| (front >> bit & 1 == 1) == is_in_front);
            Rgba::mean(side.map(|(_, pixel)| *pixel)).rgb()
        };
        let symbol = match self.glyphs {
            Glyphs::Ascii => ASCII_SHAPES[front].into(),
            Glyphs::Sextant => SEXTANTS[front],
            Glyphs::Octant => OCTANTS[front],
            Glyphs::Half | Glyphs::Quad => QUADRANTS[front],
        };
        Shape {
            symbol,
            fg: mean_where(true),
            bg: if self.glyphs == Glyphs::Ascii { mean(pixels) } else { mean_where(false) },
        }
    }
}

fn mean(pixels: &[Rgba]) -> Rgb {
    Rgba::mean(pixels.iter().copied()).rgb()
}

/// A character for a colour. Hue picks the ramp, so that grass and water of one lightness can still be told apart.
fn shade(color: Rgb) -> char {
    let [lightness, a, b] = oklab(color);
    let ramp = match b.atan2(a).to_degrees() {
        _ if a.hypot(b) < 0.04 => GRAY_RAMP,
        -50.0..110.0 => RED_RAMP,
        110.0.. => GREEN_RAMP,
        _ => BLUE_RAMP,
    };
    ramp[(((lightness - 0.1) * 11.0) as usize).min(9)].into()
}

/// An ASCII stand-in for a character.
pub(crate) fn to_ascii(symbol: char) -> char {
    match symbol {
        ' '..='~' => symbol,
        '─' | '━' | '═' => '-',
        '│' | '┃' | '║' => '|',
        '╱' => '/',
        '╲' => '\\',
        '\u{2500}'..='\u{257f}' => '+',
        '≈' | '…' => '~',
        '▲' | '△' | '↑' => '^',
        '▼' | '↓' => 'v',
        '◄' | '←' => '<',
        '►' | '→' => '>',
        '·' | '∙' | '•' | '°' => '.',
        '░' => ':',
        _ if Glyph::coverage(symbol).iter().any(|&half| half >= 128) => '#',
        _ => '*',
    }
}
