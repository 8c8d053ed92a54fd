//! The tileset for grids that come with none: each tile has its own colour and pattern, and shows its number.

use std::sync::{LazyLock, OnceLock};

use super::{Glyph, Image, Picture, Rgb};

/// Numbers below this are written on their tiles.
const LABELED: u32 = 10_000;
/// How many further tiles the numbers from `LABELED` up share. These tiles show letters. The count is prime, so that
/// round numbers such as 20,000 and 30,000 get different tiles.
const UNLABELED: u32 = 4_093;

/// The tiles' background patterns. Each has two rows, which are repeated to fill the tile.
const PATTERNS: [[&str; 2]; 11] = [
    [".   ", "  . "],
    ["__|_", "|___"],
    ["~ ", " ~"],
    ["/\\", "\\/"],
    ["\"   ", "  \" "],
    ["+ ", " +"],
    ["==", "  "],
    ["o   ", "  o "],
    ["| ", "| "],
    ["^ ", " ^"],
    ["x ", " x"],
];

pub(super) fn tile(number: u32) -> &'static Picture {
    static TILES: LazyLock<Vec<OnceLock<Picture>>> =
        LazyLock::new(|| (0..LABELED + UNLABELED).map(|_| OnceLock::new()).collect());
    let index = if number < LABELED { number } else { LABELED + number % UNLABELED };
    TILES[index as usize].get_or_init(|| draw(index).into())
}

pub(super) fn hsl(hue: f32, saturation: f32, lightness: f32) -> Rgb {
    let [r, g, b, _] = csscolorparser::Color::from_hsla(hue, saturation, lightness, 1.0).to_rgba8();
    Rgb(r, g, b)
}

/// A hue in degrees. Steps of the golden angle keep the hues of near numbers far apart.
pub(super) fn distinct_hue(number: u32) -> f32 {
    (number as f32 * 137.507_77) % 360.0
}

fn draw(number: u32) -> Image {
    let hue = distinct_hue(number);
    // Tile 0 is mostly floor or sky, so it is a dark grey.
    let saturation = if number == 0 { 0.0 } else { 0.55 };
    let lightness = if number == 0 { 0.08 } else { [0.24, 0.40, 0.32][number as usize % 3] };
    let shade = |lighter: f32| hsl(hue, saturation, lightness + lighter);
    let pattern = PATTERNS[number as usize % PATTERNS.len()];
    let symbols = (0..4).flat_map(|row| pattern[row % 2].chars().cycle().take(8));
    let mut cells: Vec<Glyph> = symbols.map(|symbol| Glyph { symbol, fg: shade(0.18), bg: Some(shade(0.0)) }).collect();
    let label = match number.checked_sub(LABELED) {
        None if number == 0 => String::new(),
        None => format!(" {number} "),
        // A shared tile's label is its index, written as three letters in base 26.
        Some(shared) => [26 * 26, 26, 1].iter().map(|place| char::from(b'a' + (shared / place % 26) as u8)).collect(),
    };
    // The label is centred in the second row.
    for (cell, symbol) in cells[8 + (8 - label.len()) / 2..].iter_mut().zip(label.chars()) {
        *cell = Glyph { symbol, fg: shade(0.55), ..*cell };
    }
    Image::from_glyphs(8, cells)
}
