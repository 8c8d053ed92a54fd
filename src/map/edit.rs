//! Changes the tiles of a map.

use super::{Content, Level, Map, TileRef};
use crate::error::{Error, Result};
use crate::geometry::TilePos;

impl Map {
    /// Changes a tile. `None` empties it.
    ///
    /// # Errors
    /// If the layer has no such place, or is not drawn from its grid, as LDtk's tile layers are not.
    pub fn set_tile(&mut self, layer: usize, at: TilePos, number: Option<i32>) -> Result<()> {
        let number = number.unwrap_or(-1);
        if !TileRef::NUMBERS.contains(&number.into()) {
            return Err(Error::invalid(format!("{number} is out of range for a tile number")));
        }
        let outside = || Error::invalid(format!("layer {layer} has no tile {},{}", at.x, at.y));
        let address = self.locate(layer, at).ok_or_else(outside)?;
        let layer = self.layer_at_mut(address.layer);
        let Content::Tiles(grid) = &mut layer.content else {
            return Err(Error::invalid(format!("layer {} is not drawn from its grid", layer.name)));
        };
        let overhang_before = grid.overhang;
        grid.set(address.tile, TileRef::new(number));
        if grid.overhang != overhang_before {
            self.levels.reindex(Level::extent);
        }
        Ok(())
    }
}
