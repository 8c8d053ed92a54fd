//! The tiles for a map of characters that comes with no tileset.

use ratatui::buffer::CellWidth;

use super::builtin::{distinct_hue, hsl};
use super::{Glyph, Image, Rgb};

const FLOOR: Rgb = Rgb(38, 36, 46);
const FLOOR_SPECK: Rgb = Rgb(86, 82, 100);

/// The wall tile, as eight rows of eight pixels: `.` is mortar, `#` stone, `^` its lit edge, and `+` a darker stone.
const WALL: [&str; 8] =
    ["^^^^^^^.", "#######.", "#######.", "........", "^^^.^^^^", "+++.++++", "+++.++++", "........"];
const WAVES: [&str; 4] = [" ~      ", "     ~~ ", "  ~~    ", "      ~ "];
/// The tile for any character but `#`, `.` and `~`. The character takes the place of the `?`.
const BADGE: [&str; 4] = [" ▄███▄  ", " ██?██  ", " ▀███▀  ", "        "];

pub(super) fn tile(character: char) -> Image {
    let cells = (0..4).flat_map(|row| (0..8).map(move |column| (row, column)));
    let cell = |(row, column): (usize, usize)| match character {
        '#' => Glyph { symbol: '▀', fg: wall_pixel(2 * row, column), bg: Some(wall_pixel(2 * row + 1, column)) },
        '.' => Glyph { symbol: if (row, column) == (1, 3) { '.' } else { ' ' }, fg: FLOOR_SPECK, bg: Some(FLOOR) },
        '~' => {
            Glyph { symbol: WAVES[row].as_bytes()[column].into(), fg: Rgb(130, 190, 235), bg: Some(Rgb(36, 92, 160)) }
        }
        _ => badge_cell(character, row, column),
    };
    Image::from_glyphs(8, cells.map(cell).collect())
}

fn wall_pixel(row: usize, column: usize) -> Rgb {
    match WALL[row].as_bytes()[column] {
        b'^' => Rgb(158, 154, 166),
        b'#' => Rgb(126, 122, 138),
        b'+' => Rgb(112, 108, 124),
        _ => Rgb(72, 68, 84),
    }
}

fn badge_cell(character: char, row: usize, column: usize) -> Glyph {
    let color = hsl(distinct_hue(character.into()), 0.7, 0.66);
    let on_badge = |symbol: char| Glyph { symbol, fg: Rgb(16, 14, 20), bg: Some(color) };
    // The edge of the view would cut a wide character in two, so the badge shows its code point instead.
    let is_narrow = character.encode_utf8(&mut [0; 4]).cell_width() == 1;
    match BADGE[row].chars().nth(column).unwrap_or(' ') {
        '█' | '?' if row == 1 && !is_narrow => {
            on_badge(format!("{:^5X}", u32::from(character)).as_bytes()[column - 1].into())
        }
        '?' => on_badge(character),
        symbol => Glyph { symbol, fg: color, bg: Some(FLOOR) },
    }
}
