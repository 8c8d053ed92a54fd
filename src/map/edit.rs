//! Changes the tiles of a map.

use super::lookup::TileAddress;
use super::{Content, Flips, Glyph, Layer, Map, TileRef, text_art};
use crate::error::{Error, Result};
use crate::geometry::{Area, MapTile, Point, TilePos};
use crate::limits;

/// The most places that one call fills, which is as many as a file may have.
const MOST_FILLED: f64 = limits::TILES.most as f64;

impl Map {
    /// Changes a tile, and keeps the flips that its place has. `None` empties the place, flips and all.
    ///
    /// An infinite map grows to hold the tile. See [the manual](super#changing-tiles) for LDtk and REXPaint.
    ///
    /// # Errors
    /// If the layer has no such place, or the number is out of range.
    pub fn set_tile(&mut self, layer: usize, at: TilePos, number: Option<i32>) -> Result<()> {
        let tile = checked(number)?;
        self.store_keeping_flips(found(self.locate(layer, at), layer, at)?, tile)
    }

    /// Changes a tile as [`Self::set_tile`] does, but `at` is in the layer's own grid in one level, as the editor
    /// counts it.
    ///
    /// # Errors
    /// As for [`Self::set_tile`].
    pub fn set_tile_in_level(&mut self, level: usize, layer: usize, at: TilePos, number: Option<i32>) -> Result<()> {
        let tile = checked(number)?;
        self.store_keeping_flips(found(self.locate_in_level(level, layer, at.point()), layer, at)?, tile)
    }

    /// Changes how a tile is mirrored or turned.
    ///
    /// # Errors
    /// If the place is empty, or holds an IntGrid value or a REXPaint character.
    pub fn set_flips(&mut self, layer: usize, at: TilePos, flips: Flips) -> Result<()> {
        let address = found(self.locate(layer, at).filter(|&address| !self.stored(address).is_empty()), layer, at)?;
        let layer = self.layer_at(address.layer);
        if matches!(layer.content, Content::TextArt { .. }) || layer.grid().is_some_and(|grid| grid.holds_values) {
            return Err(Error::invalid(format!("the tiles of layer {} cannot be flipped", layer.name)));
        }
        self.store(address, self.stored(address).flipped(flips))
    }

    /// Sets every tile of an area, as [`Self::set_tile`] does. Places that the layer lacks are passed over.
    ///
    /// # Errors
    /// If the layer has no tile grid, the number is out of range, or the area has more than 2<sup>28</sup> places.
    pub fn fill(&mut self, layer: usize, area: Area<MapTile>, number: Option<i32>) -> Result<()> {
        let tile = checked(number)?;
        self.require_grid(layer)?;
        if !area.is_empty() && area.to_f64().area() > MOST_FILLED {
            return Err(Error::invalid(format!("an area of more than {MOST_FILLED} tiles cannot be filled")));
        }
        TilePos::all_in(area).try_for_each(|at| match self.locate(layer, at) {
            Some(address) => self.store_keeping_flips(address, tile),
            None => Ok(()),
        })
    }

    /// Empties every tile of a layer.
    ///
    /// # Errors
    /// If the layer has no tile grid.
    pub fn clear_layer(&mut self, layer: usize) -> Result<()> {
        self.require_grid(layer)?;
        for layer in self.layer_list.members(layer).to_vec() {
            let tiles = self.layer_at(layer).grid().into_iter().flat_map(|grid| grid.numbers.tiles());
            for tile in Vec::from_iter(tiles.map(|(at, _)| at)) {
                self.store(TileAddress { layer, tile }, TileRef::EMPTY)?;
            }
        }
        Ok(())
    }

    /// A cell of a REXPaint layer, with its colours. `None` for any other kind of layer, and for a place outside the
    /// layer.
    pub fn glyph(&self, layer: usize, at: TilePos) -> Option<Glyph> {
        let address = self.locate(layer, at)?;
        let Content::TextArt { image, .. } = &self.layer_at(address.layer).content else { return None };
        Some(image.glyph(address.tile))
    }

    /// Changes a cell of a REXPaint layer, colours and all.
    ///
    /// # Errors
    /// If the layer is not a REXPaint layer or has no such place, or the character is not one column wide.
    pub fn set_glyph(&mut self, layer: usize, at: TilePos, glyph: Glyph) -> Result<()> {
        glyph.check()?;
        let address = found(self.locate(layer, at), layer, at)?;
        let Content::TextArt { grid, image } = &mut self.layer_at_mut(address.layer).content else {
            return Err(Error::invalid(format!("layer {layer} is not made of characters")));
        };
        grid.set(address.tile, text_art::tile_for(glyph));
        image.set_glyph(address.tile, glyph);
        Ok(())
    }

    fn require_grid(&self, layer: usize) -> Result<()> {
        let has_grid = self.grids(layer).next().is_some();
        has_grid.then_some(()).ok_or_else(|| Error::invalid(format!("there is no layer of tiles with index {layer}")))
    }

    fn store_keeping_flips(&mut self, address: TileAddress, tile: TileRef) -> Result<()> {
        let old = self.stored(address);
        self.store(address, if old.is_empty() || tile.is_empty() { tile } else { tile.flipped(old.flips()) })
    }

    fn store(&mut self, address: TileAddress, tile: TileRef) -> Result<()> {
        let layer = self.layer_at_mut(address.layer);
        let reach = |layer: &Layer| layer.grid().map(|grid| (grid.area(), grid.overhang));
        let reach_before = reach(layer);
        layer.set_tile(address.tile, tile)?;
        if reach(layer) != reach_before {
            self.grow_to_hold(address);
        }
        Ok(())
    }

    /// Widens the bounds of the level and the map, after a layer has got a tile that is larger than the others or lies
    /// beyond the edge of an infinite map.
    fn grow_to_hold(&mut self, address: TileAddress) {
        let index = address.layer.level;
        let level = &mut self.levels.items_mut()[index];
        if let Some(grid) = level.layers[address.layer.layer].grid().filter(|grid| grid.numbers.is_unbounded()) {
            level.tile_area = level.tile_area.union(&grid.area());
            level.bounds = level.bounds.union(&level.layout.bounds(level.tile_area)).union(&grid.bounds());
        }
        let (bounds, tile_area, extent) = (level.bounds, level.tile_area, level.extent());
        self.levels.widen(index, extent);
        if !self.bounds.contains_box(&bounds) {
            self.bounds = self.bounds.union(&bounds);
            self.tile_area = if self.is_world() { self.layout.tiles_under(self.bounds) } else { tile_area };
        }
    }
}

impl Layer {
    fn set_tile(&mut self, at: Point<MapTile>, tile: TileRef) -> Result<()> {
        // An IntGrid's empty value is 0.
        let is_no_value = self.grid().is_some_and(|grid| grid.holds_values) && tile.number() == 0;
        let tile = if is_no_value { TileRef::EMPTY } else { tile };
        if self.grid().is_some_and(|grid| grid.numbers.get(at) == tile) {
            return Ok(());
        }
        match &mut self.content {
            Content::Tiles(grid) => grid.set(at, tile),
            Content::StackedTiles { grid, tiles, .. } => {
                if grid.holds_values {
                    tiles.show_value(grid, at, tile);
                } else {
                    tiles.set_top(at, tile);
                }
                grid.set(at, tile);
            }
            Content::TextArt { grid, image } => {
                image.set_glyph(at, text_art::glyph_for(tile, image.glyph(at))?);
                grid.set(at, tile);
            }
            Content::Images(_) | Content::Objects { .. } => {}
        }
        Ok(())
    }
}

fn checked(number: Option<i32>) -> Result<TileRef> {
    let number = number.unwrap_or(-1);
    let tile = TileRef::NUMBERS.contains(&number.into()).then(|| TileRef::new(number));
    tile.ok_or_else(|| Error::invalid(format!("{number} is out of range for a tile number")))
}

fn found(address: Option<TileAddress>, layer: usize, at: TilePos) -> Result<TileAddress> {
    address.ok_or_else(|| Error::invalid(format!("layer {layer} has no tile {at}")))
}
