//! From a cell's pixels to its character and two colours.

use ratatui::buffer::{Cell, CellDiffOption};
use ratatui::style::Color;
use ratatui::symbols::pixel::{OCTANTS, QUADRANTS, SEXTANTS};

use super::canvas::Typed;
use super::palette::{Palette, lab};
use super::{Colors, Glyphs};
use crate::map::{Glyph, Rgb, Rgba};

/// For each of a quadrant's sixteen shapes, an ASCII character with its ink in about that place.
const ASCII_SHAPES: &[u8; 16] = b" `'\",[/F.\\]7_LJ#";

/// With no colours: dark to light, for greys, reds and browns, greens, and blues.
const RAMPS: [&[u8; 10]; 4] = [b" .:-=+*#%@", b" .;;=xXX&&", b" ..,,;\"\"ww", b" .--~~~~oO"];

/// What one cell covers, before it is reduced to two colours.
#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    /// Row by row. Only as many as the glyphs have are used.
    pub pixels: [Rgba; 8],
    pub typed: Option<Typed>,
}

impl Patch {
    pub fn solid(color: Rgb) -> Self {
        Self { pixels: [color.into(); 8], typed: None }
    }

    #[inline]
    pub fn cover(&mut self, front: &Self) {
        if front.typed.is_some() || front.pixels != [Rgba::CLEAR; 8] {
            self.pixels = std::array::from_fn(|index| front.pixels[index].over(self.pixels[index]));
            self.typed = front.typed;
        }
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

pub(super) struct CellMaker {
    glyphs: Glyphs,
    pub palette: Palette,
}

impl CellMaker {
    pub fn new(glyphs: Glyphs, colors: Colors) -> Self {
        Self { glyphs, palette: Palette::new(colors) }
    }

    /// `patch` is opaque. `column` is its column on the map, which a pattern of colours follows.
    #[inline]
    pub fn cell(&mut self, patch: &Patch, column: usize) -> PaintedCell {
        let [across, down] = self.glyphs.pixels();
        let pixels = &patch.pixels[..across * down];
        let is_ascii = self.glyphs == Glyphs::Ascii;
        let typed = patch.typed.filter(|&(symbol, _)| match symbol {
            '▀' | '▄' => !is_ascii && self.palette.colors != Colors::None,
            // A flat cell is a space: where the font draws it, a full block leaves streaks.
            ' ' | '█' => self.palette.colors == Colors::None && !is_ascii,
            _ => true,
        });
        let dithered: [Rgba; 8];
        let pixels = if self.palette.colors == Colors::Ansi16
            && !is_ascii
            && typed.is_none_or(|(symbol, _)| matches!(symbol, '▀' | '▄'))
        {
            dithered = std::array::from_fn(|index| {
                self.palette.shown(patch.pixels[index].rgb(), column * across + index % across, index / across).into()
            });
            &dithered[..pixels.len()]
        } else {
            pixels
        };
        let (symbol, fg, bg) = match typed {
            Some(('▀', _)) => ('▀', pixels[0].rgb(), pixels[pixels.len() - 1].rgb()),
            Some(('▄', _)) => ('▄', pixels[pixels.len() - 1].rgb(), pixels[0].rgb()),
            Some((symbol, fg)) => (if is_ascii { plain(symbol) } else { symbol }, fg, mean(pixels)),
            None if self.palette.colors == Colors::None => (shade(mean(pixels)), Rgb::default(), Rgb::default()),
            None if self.glyphs == Glyphs::Half => ('▀', pixels[0].rgb(), pixels[1].rgb()),
            None => self.shape(pixels),
        };
        let (fg, bg) = (self.palette.color(fg), self.palette.color(bg));
        let is_flat =
            symbol == ' ' || (fg == bg && bg != Color::Reset && typed.is_none_or(|_| matches!(symbol, '▀' | '▄')));
        if is_flat { PaintedCell { symbol: ' ', fg: Color::Reset, bg } } else { PaintedCell { symbol, fg, bg } }
    }

    /// Splits the pixels in two along the channel that varies most.
    fn shape(&self, pixels: &[Rgba]) -> (char, Rgb, Rgb) {
        let extremes = |channel: usize| {
            pixels
                .iter()
                .fold((u8::MAX, 0), |(low, high), pixel| (low.min(pixel.0[channel]), high.max(pixel.0[channel])))
        };
        let ranges = [0, 1, 2].map(|channel| (channel, extremes(channel)));
        let (channel, (low, high)) = ranges.into_iter().max_by_key(|(_, (low, high))| high - low).unwrap_or_default();
        if low == high {
            return (' ', pixels[0].rgb(), pixels[0].rgb());
        }
        let bright = (0..)
            .zip(pixels)
            .fold(0, |mask, (bit, pixel)| mask | usize::from(pixel.0[channel] > low.midpoint(high)) << bit);
        // Either side could be the ink. A fixed rule makes like cells equal; letters have little ink to give.
        let keeps = if self.glyphs == Glyphs::Ascii { bright.count_ones() <= 2 } else { bright & 1 == 1 };
        let ink = if keeps { bright } else { !bright & ((1 << pixels.len()) - 1) };
        let side = |inked: usize| {
            Rgba::mean((0..).zip(pixels).filter(|(bit, _)| ink >> bit & 1 == inked).map(|(_, pixel)| *pixel)).rgb()
        };
        match self.glyphs {
            Glyphs::Ascii => (ASCII_SHAPES[ink].into(), side(1), mean(pixels)),
            Glyphs::Sextant => (SEXTANTS[ink], side(1), side(0)),
            Glyphs::Octant => (OCTANTS[ink], side(1), side(0)),
            Glyphs::Half | Glyphs::Quad => (QUADRANTS[ink], side(1), side(0)),
        }
    }
}

fn mean(pixels: &[Rgba]) -> Rgb {
    Rgba::mean(pixels.iter().copied()).rgb()
}

/// Hue picks the ramp, so that grass and water of one lightness can still be told apart.
fn shade(color: Rgb) -> char {
    let [lightness, a, b] = lab(color);
    let ramp = match (a.hypot(b) < 0.04, b.atan2(a).to_degrees()) {
        (true, _) => 0,
        (_, -50.0..110.0) => 1,
        (_, 110.0..) => 2,
        _ => 3,
    };
    RAMPS[ramp][(((lightness - 0.1) * 11.0) as usize).min(9)].into()
}

/// An ASCII stand-in for a typed character.
pub(crate) fn plain(symbol: char) -> char {
    match symbol {
        ' '..='~' => symbol,
        '─' | '━' | '═' => '-',
        '│' | '┃' | '║' => '|',
        '╱' => '/',
        '╲' => '\\',
        '\u{2500}'..='\u{257f}' => '+',
        '≈' => '~',
        '▲' | '△' | '↑' => '^',
        '▼' | '↓' => 'v',
        '◄' | '←' => '<',
        '►' | '→' => '>',
        '·' | '∙' | '•' | '°' => '.',
        '░' => ':',
        _ if Glyph::ink(symbol).iter().any(|&ink| ink >= 128) => '#',
        _ => '*',
    }
}
