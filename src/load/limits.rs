//! These checks hold the numbers in a map's files to the limits.

use anyhow::{Result, ensure};

use crate::geometry::{MapPixel, Size};
pub(super) use crate::limits::*;

/// A budget counts what one map has used of a limit, over all its files.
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
        Ok(self.limit.check(self.spent)?)
    }
}

/// Checks one side of a tile.
pub(crate) fn tile_side(pixels: i64) -> Result<i64> {
    ensure!(pixels > 0, "a tile cannot be {pixels} pixels wide or high");
    TILE_SIDE.check(pixels as u64)?;
    Ok(pixels)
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
