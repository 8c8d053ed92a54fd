//! The tileset for grids that come with none: each tile has its own colour and pattern, and shows its number.

use std::sync::{LazyLock, OnceLock};

use super::{Glyph, Image, Picture, Rgb};

/// Numbers below this are written on their tiles.
const LABELLED: u32 = 10_000;
/// Higher numbers share this many further tiles, which show letters. It is prime, so round numbers do not meet.
const UNLABELLED: u32 = 4_093;

/// Two rows each, repeated to fill the tile.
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
        LazyLock::new(|| (0..LABELLED + UNLABELLED).map(|_| OnceLock::new()).collect());
    let index = if number < LABELLED { number } else { LABELLED + number % UNLABELLED };
    TILES[index as usize].get_or_init(|| draw(index).into())
}

pub(super) fn hsl(hue: f32, saturation: f32, lightness: f32) -> Rgb {
    let [r, g, b, _] = csscolorparser::Color::from_hsla(hue, saturation, lightness, 1.0).to_rgba8();
    Rgb(r, g, b)
}

fn draw(number: u32) -> Image {
    // The golden angle keeps the hues of near numbers far apart. Tile 0 is mostly floor or sky, so it is quiet.
    let hue = (number as f32 * 137.507_77) % 360.0;
    let (saturation, lightness) =
        if number == 0 { (0.0, 0.08) } else { (0.55, [0.24, 0.40, 0.32][number as usize % 3]) };
    let shade = |lighter: f32| hsl(hue, saturation, lightness + lighter);
    let pattern = PATTERNS[number as usize % PATTERNS.len()];
    let symbols = (0..4).flat_map(|row| pattern[row % 2].chars().cycle().take(8));
    let mut cells: Vec<Glyph> = symbols.map(|symbol| Glyph { symbol, fg: shade(0.18), bg: Some(shade(0.0)) }).collect();
    let label = match number.checked_sub(LABELLED) {
        None if number == 0 => String::new(),
        None => format!(" {number} "),
        Some(shared) => [676, 26, 1].iter().map(|place| char::from(b'a' + (shared / place % 26) as u8)).collect(),
    };
    for (cell, symbol) in cells[8 + (8 - label.len()) / 2..].iter_mut().zip(label.chars()) {
        *cell = Glyph { symbol, fg: shade(0.55), ..*cell };
    }
    Image::typed(8, cells)
}
