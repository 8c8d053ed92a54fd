//! The most that a map may ask for. docs/limits.md states these to users.

use anyhow::{Result, ensure};

use crate::error::{Error, ErrorKind};
use crate::geometry::{MapPixel, Size};

/// The most that there may be of something.
///
/// ```
/// use tilescroll::load::limits::TILE_SIDE;
///
/// assert!(TILE_SIDE.check(8192).is_ok() && TILE_SIDE.check(8193).is_err());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    what: &'static str,
    /// The largest amount that is allowed.
    pub most: u64,
}

pub(crate) const FILE_BYTES: Limit = Limit { what: "bytes in a file", most: 1 << 30 };
pub(crate) const TILES: Limit = Limit { what: "tiles in all layers", most: 1 << 28 };
pub(crate) const PIXELS: Limit = Limit { what: "pixels in all images", most: 1 << 27 };
pub(crate) const TYPED_CELLS: Limit = Limit { what: "REXPaint cells in all layers", most: 1 << 25 };
pub(crate) const LINES: Limit = Limit { what: "lines or pairs of brackets in a text map", most: 1 << 22 };
pub(crate) const CHARACTERS: Limit = Limit { what: "different characters in a text map", most: 1 << 14 };
pub(crate) const MAPS_AS_IMAGES: Limit = Limit { what: "maps used as images inside each other", most: 8 };
pub(crate) const LAYERS: Limit = Limit { what: "layers in all levels", most: 1 << 16 };
pub(crate) const LEVELS: Limit = Limit { what: "levels", most: 1 << 14 };
pub(crate) const TILESETS: Limit = Limit { what: "tilesets in a map", most: 1 << 12 };
pub(crate) const ELEMENTS: Limit = Limit { what: "elements in a Tiled file", most: 1 << 20 };
pub(crate) const OBJECT_BYTES: Limit =
    Limit { what: "bytes of objects, with what their templates give them", most: 1 << 28 };
pub(crate) const GROUP_DEPTH: Limit = Limit { what: "groups inside each other", most: 50 };
pub(crate) const ELEMENT_DEPTH: Limit = Limit { what: "elements inside each other", most: 128 };
/// The pixels along a tile's side.
pub const TILE_SIDE: Limit = Limit { what: "pixels along a tile's side", most: 1 << 13 };
pub(crate) const DISTANCE: Limit = Limit { what: "pixels or tiles from the origin", most: 1 << 30 };
/// The cells, pixels or numbers that one command writes.
pub const OUTPUT: Limit = Limit { what: "cells, pixels or numbers to write", most: 1 << 32 };
#[cfg(feature = "terminal")]
pub(crate) const OUTPUT_SIDE: Limit = Limit { what: "columns to write", most: 1 << 22 };

impl Limit {
    /// # Errors
    /// If the amount is over the limit.
    pub fn check(self, amount: u64) -> Result<()> {
        let Self { what, most } = self;
        ensure!(
            amount <= most,
            Error::new(ErrorKind::OverLimit, format!("{amount} {what} is over the limit of {most}"))
        );
        Ok(())
    }
}

/// What one map has used of a limit, over all its files.
pub(crate) struct Budget {
    limit: Limit,
    spent: u64,
}

impl Budget {
    pub fn new(limit: Limit) -> Self {
        Self { limit, spent: 0 }
    }

    pub fn spend(&mut self, amount: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(amount);
        self.limit.check(self.spent)
    }
}

/// Checks one side of a tile.
pub(crate) fn tile_side(pixels: i64) -> Result<i64> {
    ensure!(pixels > 0, "a tile cannot be {pixels} pixels wide or high");
    TILE_SIDE.check(pixels as u64).map(|()| pixels)
}

pub(crate) fn tile_size(width: i64, height: i64) -> Result<Size<MapPixel>> {
    Ok(Size::new(tile_side(width)?, tile_side(height)?))
}

/// Checks a coordinate, a length or a factor.
pub(crate) fn distance(value: f64) -> Result<f64> {
    ensure!(value.is_finite(), "{value} is not a finite number");
    // Such a number is a fault in one value, and not a map that is too large.
    ensure!(value.abs() <= DISTANCE.most as f64, "{value} {} is over the limit of {}", DISTANCE.what, DISTANCE.most);
    Ok(value)
}
