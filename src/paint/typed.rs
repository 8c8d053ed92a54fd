//! Glyphs that stay as typed at any scale. They are kept apart from the pixels, cell by cell, and laid on them last.

use std::hash::{Hash, Hasher};

use crate::geometry::{Area, AreaExt, BLOCK_CELLS, BLOCK_COLUMNS, MapCell, Point, Size, Vector};
use crate::map::{Flips, Glyph, PictureRef};

/// Pairs of characters that are mirror images of each other: left to right here, and top to bottom in `PAIRS_DOWN`.
const PAIRS_ACROSS: &str = "/\\()<>[]{}▌▐▘▝▖▗▛▜▙▟▚▞┌┐└┘├┤╱╲◄►←→";
const PAIRS_DOWN: &str = "/\\▀▄▘▖▝▗▛▙▜▟▚▞┌└┐┘┬┴╱╲▲▼↑↓";

/// The typed glyph, if any, in each cell of a block.
pub(super) type TypedCells = [Option<Glyph>; BLOCK_CELLS];

#[derive(Clone, Copy)]
pub(super) struct DrawTyped<'a> {
    /// The picture to draw, which must have glyphs.
    pub picture: PictureRef<'a>,
    pub first_cell: Point<MapCell>,
    pub flips: Flips,
}

impl DrawTyped<'_> {
    pub fn hash_relative_to(&self, origin: Point<MapCell>, hasher: &mut impl Hasher) {
        (self.picture.image.id, self.picture.area, self.first_cell - origin, self.flips).hash(hasher);
    }

    /// Writes the glyphs that fall in `block` into `typed`, which holds that block's cells.
    pub fn draw(&self, block: Area<MapCell>, typed: &mut TypedCells) {
        let size = Size::new(self.picture.size().width, (self.picture.size().height + 1) / 2);
        let shown = Area::at(self.first_cell, size).clip(block);
        let [is_across, is_down] = [Flips::ACROSS, Flips::DOWN].map(|flip| self.flips.has(flip));
        for cell in shown.y_range().flat_map(|y| shown.x_range().map(move |x| Point::new(x, y))) {
            let offset = cell - self.first_cell;
            let column = if is_across { size.width - 1 - offset.x } else { offset.x };
            let row = if is_down { size.height - 1 - offset.y } else { offset.y };
            let mut glyph = self.picture.glyph(Vector::new(column, 2 * row));
            if is_across {
                glyph.symbol = mirrored(glyph.symbol, PAIRS_ACROSS);
            }
            if is_down {
                glyph.symbol = mirrored(glyph.symbol, PAIRS_DOWN);
            }
            let place = (cell - block.min).to_usize();
            let slot = &mut typed[place.y * BLOCK_COLUMNS + place.x];
            if glyph.symbol != ' ' || glyph.bg.is_some() {
                *slot = Some(Glyph { bg: glyph.bg.or(slot.and_then(|behind| behind.bg)), ..glyph });
            }
        }
    }
}

fn mirrored(symbol: char, pairs: &str) -> char {
    let partner = pairs.chars().position(|other| other == symbol).and_then(|index| pairs.chars().nth(index ^ 1));
    partner.unwrap_or(symbol)
}
