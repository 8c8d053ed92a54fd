//! Finds the tile that a layer has at a place.

use super::{Map, Tile, TileGrid, find_property};
use crate::geometry::{Area, AreaExt, ExactPoint, MapPixel, MapTile, Point, TilePos};

/// Where a tile of one layer is stored.
pub(super) struct TileAddress {
    pub level: usize,
    /// Among that level's layers.
    pub layer: usize,
    /// In that layer's own grid.
    pub tile: Point<MapTile>,
}

impl Map {
    /// The number of a tile, or `None` where the layer is empty.
    pub fn tile(&self, layer: usize, at: TilePos) -> Option<i32> {
        self.grid_and_number(layer, at).map(|(_, number)| number)
    }

    /// A tile with its flips, tileset and properties, or `None` where the layer is empty.
    pub fn tile_info(&self, layer: usize, at: TilePos) -> Option<Tile<'_>> {
        let address = self.locate(layer, at.point())?;
        let grid = self.levels.items()[address.level].layers[address.layer].grid()?;
        let tile = grid.numbers.get(address.tile);
        (!tile.is_empty()).then(|| Tile::in_grid(grid, tile))
    }

    /// A custom property of a tile, from its tileset. A glyph tile's name is its property `name`.
    pub fn property(&self, layer: usize, at: TilePos, name: &str) -> Option<&str> {
        let (grid, number) = self.grid_and_number(layer, at)?;
        let (tileset, id) = grid.tilesets.find(number)?;
        find_property(tileset.properties_of(id), name).map(|property| property.text.as_str())
    }

    /// The tile that holds a pixel. It may be outside the map.
    pub fn tile_at_pixel(&self, pixel: ExactPoint<MapPixel>) -> TilePos {
        TilePos::of(self.layout.tile_at(pixel))
    }

    /// The pixels around a tile.
    pub fn tile_bounds(&self, tile: TilePos) -> Area<MapPixel> {
        self.layout.tile_box(tile.point())
    }

    fn grid_and_number(&self, layer: usize, at: TilePos) -> Option<(&TileGrid, i32)> {
        let address = self.locate(layer, at.point())?;
        let grid = self.levels.items()[address.level].layers[address.layer].grid()?;
        let tile = grid.numbers.get(address.tile);
        (!tile.is_empty()).then_some((grid, tile.number()))
    }

    /// In a world, it is in the topmost level that has the layer there.
    pub(super) fn locate(&self, layer: usize, tile: Point<MapTile>) -> Option<TileAddress> {
        if let [level] = self.levels.items() {
            let grid = level.layers.get(layer)?.grid()?;
            return grid.numbers.area().contains(tile).then_some(TileAddress { level: 0, layer, tile });
        }
        let name = *self.layer_names().get(layer)?;
        let center = self.layout.tile_box(tile).exact_center();
        self.levels.items().iter().enumerate().rev().find_map(|(level_index, level)| {
            let layer = level.layers.iter().position(|layer| layer.name == name)?;
            let grid = level.layers[layer].grid()?;
            let tile = grid.layout.tile_at(center);
            grid.numbers.area().contains(tile).then_some(TileAddress { level: level_index, layer, tile })
        })
    }
}
