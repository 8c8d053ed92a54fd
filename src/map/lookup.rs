//! Finds the tile that a layer has at a place.

use super::layer_list::LayerAddress;
use super::{Map, Object, Tile, TileGrid, TileRef};
use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, ExactVector, MapPixel, MapTile, Point, Size, TilePos};

/// Where a tile of one layer is stored.
#[derive(Clone, Copy)]
pub(super) struct TileAddress {
    pub layer: LayerAddress,
    /// The tile's place in that layer's own grid.
    pub tile: Point<MapTile>,
}

impl Map {
    /// The number of a tile, or `None` where the layer is empty.
    pub fn tile(&self, layer: usize, at: TilePos) -> Option<i32> {
        self.tile_info(layer, at).map(|tile| tile.number)
    }

    /// A tile with its flips, tileset and properties, or `None` where the layer is empty.
    pub fn tile_info(&self, layer: usize, at: TilePos) -> Option<Tile<'_>> {
        self.stored_tile(self.locate(layer, at)?)
    }

    /// The tile of a layer that holds a pixel. It allows for a layer that has an offset, or a grid of its own size.
    pub fn tile_under(&self, layer: usize, pixel: ExactPoint<MapPixel>) -> Option<Tile<'_>> {
        self.stored_tile(self.locate_pixel(layer, pixel, Area::at(pixel.containing(), Size::splat(1)))?)
    }

    /// Reads a tile as [`Self::tile_info`] does, but `at` is in the layer's own grid in one level, as the editor counts
    /// it.
    pub fn tile_in_level(&self, level: usize, layer: usize, at: TilePos) -> Option<Tile<'_>> {
        self.stored_tile(self.locate_in_level(level, layer, at.point())?)
    }

    /// The collision shapes of the tile at a place, in the map's pixels, just where
    /// [`Look::objects`](crate::Look::objects) draws them. They are flipped, turned, offset and scaled with the tile,
    /// and may reach beyond its place.
    pub fn collision_shapes(&self, layer: usize, at: TilePos) -> Vec<Object> {
        let placed = self.locate(layer, at).and_then(|address| {
            let grid = self.layer_at(address.layer).grid()?;
            let Tile { tileset, id, .. } = grid.tile(address.tile)?;
            let tileset = tileset?;
            tileset.placed_shapes(id, grid.placement(address.tile, tileset, tileset.picture(id)?.size()))
        });
        placed.map_or(Vec::new(), |(shapes, transform)| {
            shapes.iter().map(|shape| shape.transformed(&transform)).collect()
        })
    }

    /// A custom property of a tile, from its tileset. A glyph tile's name is its property `name`.
    pub fn property(&self, layer: usize, at: TilePos, name: &str) -> Option<&str> {
        self.tile_info(layer, at)?.property(name).map(|property| property.text.as_str())
    }

    /// The tiles of a layer that are not empty, with their places, level by level. The empty space of a sparse or
    /// infinite layer is skipped at no cost.
    pub fn tiles(&self, layer: usize) -> impl Iterator<Item = (TilePos, Tile<'_>)> {
        self.grids(layer).flat_map(move |grid| {
            grid.tiles().map(move |(at, tile)| (if self.is_world() { self.in_world(grid, at) } else { at }, tile))
        })
    }

    /// The number that a layer gives to the tile that [`Tileset::find`](super::Tileset::find) finds by this name. The
    /// maps of a Tiled world may number their tiles differently, and the first map that has the tile then gives the
    /// number.
    pub fn tile_number(&self, layer: usize, name: &str) -> Option<i32> {
        let mut sets = self.grids(layer).flat_map(|grid| &grid.tilesets.sets);
        sets.find_map(|(first, tileset)| first.checked_add_unsigned(tileset.find(name)?))
    }

    /// The tile that holds a pixel. It may be outside the map.
    pub fn tile_at_pixel(&self, pixel: ExactPoint<MapPixel>) -> TilePos {
        TilePos::of(self.layout.tile_at(pixel))
    }

    /// A tile's bounding box in the map's pixels.
    pub fn tile_bounds(&self, tile: TilePos) -> Area<MapPixel> {
        self.layout.tile_box(tile.point())
    }

    /// The middle of a tile.
    pub fn tile_center(&self, tile: TilePos) -> ExactPoint<MapPixel> {
        self.tile_bounds(tile).exact_center()
    }

    /// Whether a place is within the map's [extent](Self::tile_area).
    pub fn contains(&self, tile: TilePos) -> bool {
        self.tile_area.contains(tile.point())
    }

    pub(super) fn grids(&self, layer: usize) -> impl Iterator<Item = &TileGrid> {
        self.layer_list.members(layer).iter().filter_map(|&address| self.layer_at(address).grid())
    }

    /// Converts a place in one level's grid to the world's grid.
    fn in_world(&self, grid: &TileGrid, at: TilePos) -> TilePos {
        // A level may lie half a tile off the world's grid. The nudge settles that tie as `locate` does.
        self.tile_at_pixel(grid.layout.tile_box(at.point()).exact_center() - ExactVector::splat(0.01))
    }

    fn stored_tile(&self, address: TileAddress) -> Option<Tile<'_>> {
        self.layer_at(address.layer).grid()?.tile(address.tile)
    }

    pub(super) fn stored(&self, address: TileAddress) -> TileRef {
        self.layer_at(address.layer).grid().map_or(TileRef::EMPTY, |grid| grid.numbers.get(address.tile))
    }

    pub(super) fn locate(&self, layer: usize, at: TilePos) -> Option<TileAddress> {
        if self.is_world() {
            self.locate_pixel(layer, self.tile_center(at), self.tile_bounds(at))
        } else {
            self.locate_in_level(0, layer, at.point())
        }
    }

    pub(super) fn locate_in_level(&self, level: usize, layer: usize, tile: Point<MapTile>) -> Option<TileAddress> {
        let layer = self.layer_list.member_in(level, layer)?;
        self.layer_at(layer).grid()?.numbers.has_place(tile).then_some(TileAddress { layer, tile })
    }

    /// Finds where a layer stores the tile under a pixel, in the topmost of the levels near `around` that has the layer
    /// there.
    fn locate_pixel(&self, layer: usize, pixel: ExactPoint<MapPixel>, around: Area<MapPixel>) -> Option<TileAddress> {
        let mut topmost = None;
        self.each_level_near(around, |index, level| {
            let Some(layer) = self.layer_list.member_in(index, layer) else { return };
            let Some(grid) = self.layer_at(layer).grid() else { return };
            let tile = grid.layout.tile_at(pixel);
            // An infinite map has every place, but must leave room for its neighbours.
            let is_on_level = grid.numbers.has_place(tile) && level.bounds.contains(pixel.containing());
            if is_on_level || grid.area().contains(tile) {
                topmost = Some(TileAddress { layer, tile });
            }
        });
        topmost
    }
}
