//! Makes maps and layers, for programs and for the loaders.

use std::sync::Arc;

use super::layer_list::{LayerList, number_namesakes};
use super::{
    Content, Fit, Format, Grid, GridLayout, Layer, Level, Map, SpatialIndex, TileGrid, TileRef, Tileset, Tilesets,
};
use crate::error::{Error, Result};
use crate::geometry::{Area, AreaExt, ExactPoint, MapTile, Size, UNIT_CORNERS, middle_of, union_of, upright};

impl Map {
    /// A map with one empty layer.
    pub fn new(columns: u16, rows: u16, tileset: Tileset) -> Self {
        let tiles = vec![TileRef::EMPTY; usize::from(columns) * usize::from(rows)];
        Self::of_grid(Format::Code, Grid::from_rows(columns.into(), tiles), tileset)
    }

    /// Adds an empty layer on top, with the grid of the bottom tile layer, and returns its index.
    ///
    /// # Errors
    /// If the map has several levels, or no tile layer.
    pub fn add_layer(&mut self, name: &str, tileset: Tileset) -> Result<usize> {
        let [level] = self.levels.items_mut() else { return Err(Error::invalid("a layer cannot be added to a world")) };
        let bottom = level.layers.iter().find_map(Layer::grid).ok_or_else(|| Error::invalid("the map has no grid"))?;
        let tileset = Arc::new(Tileset { fit: Fit::STRETCH, ..tileset });
        let grid = TileGrid::new(Grid::sparse(bottom.numbers.area()), bottom.layout, Tilesets::single(tileset.clone()));
        level.layers.push(Layer::new(name, Content::Tiles(grid)));
        number_namesakes(&mut level.layers);
        self.tilesets.push(tileset);
        self.layer_list = LayerList::of(self.levels());
        Ok(self.layer_count() - 1)
    }

    pub(crate) fn of_grid(format: Format, numbers: Grid, tileset: Tileset) -> Self {
        let layout = GridLayout::orthogonal(tileset.tile_size);
        let tile_area = numbers.area();
        let tileset = Arc::new(tileset);
        let tilesets = Tilesets { is_plain: true, ..Arc::unwrap_or_clone(Tilesets::single(tileset.clone())) };
        let grid = TileGrid::new(numbers, layout, tilesets.into());
        let layers = vec![Layer::new("tiles", Content::Tiles(grid))];
        Self { tilesets: vec![tileset], ..Self::of_layers(format, layout, tile_area, layers) }
    }

    pub(crate) fn of_layers(format: Format, layout: GridLayout, tile_area: Area<MapTile>, layers: Vec<Layer>) -> Self {
        Self { tile_area, ..Self::of_levels(format, layout, vec![Level::new("", layout, tile_area, layers)]) }
    }

    pub(crate) fn of_levels(format: Format, layout: GridLayout, mut levels: Vec<Level>) -> Self {
        levels.iter_mut().for_each(|level| number_namesakes(&mut level.layers));
        let bounds = union_of(levels.iter().map(|level| level.bounds));
        // The tiles under the four corner pixels bound all the others.
        let to_corner_pixel = upright(middle_of(bounds.min), (bounds.size() - Size::splat(1)).to_f64());
        let corner_tile = |corner: ExactPoint<_>| layout.tile_at(to_corner_pixel.transform_point(corner)).to_f64();
        Self {
            name: String::new(),
            format,
            layout,
            tile_size: layout.tile,
            tile_area: Area::around(UNIT_CORNERS.map(corner_tile)),
            bounds,
            zoom_unit: layout.tile.width as f64,
            background: None,
            layer_list: LayerList::of(&levels),
            levels: SpatialIndex::new(levels, Level::extent),
            front_level: None,
            marks: Vec::new(),
            tilesets: Vec::new(),
            problems: Vec::new(),
            skipped_lines: Vec::new(),
        }
    }
}
