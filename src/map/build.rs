//! Makes maps and layers, for programs and for the loaders.

use std::sync::Arc;

use super::grid::ALL_PLACES;
use super::layer_list::{LayerAddress, LayerList, number_namesakes};
use super::tileset::checked_tile_size;
use super::{Content, Format, Grid, GridLayout, Layer, Level, Map, SpatialIndex, TileGrid, Tileset, Tilesets};
use crate::error::{Error, Result};
use crate::geometry::{Area, MapPixel, MapTile, Size, union_of};
use crate::limits;

/// A map that a program builds may have as many layers as one from a file.
const MOST_LAYERS: usize = limits::LAYERS.most as usize;

impl Map {
    /// A map with one empty layer, and the tileset's tile size. A large one takes memory only where it has tiles.
    pub fn new(columns: u16, rows: u16, tileset: Tileset) -> Self {
        Self::of_grid(Format::Code, Grid::empty(Area::from_size(Size::new(columns.into(), rows.into()))), tileset)
    }

    /// Makes a map as [`Self::new`] does, over an area of any size that may start anywhere.
    ///
    /// ```
    /// use tilescroll::geometry::{Area, Point};
    /// use tilescroll::{Map, TilePos, Tileset};
    ///
    /// let mut map = Map::with_area(Area::new(Point::splat(-1_000_000), Point::splat(1_000_000)), Tileset::builtin())?;
    /// map.set_tile(0, TilePos::new(-999_999, 5), Some(3))?;
    /// assert_eq!(map.tiles(0).count(), 1);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    /// If the area is empty, or reaches more than 2<sup>30</sup> tiles from 0,0.
    pub fn with_area(area: Area<MapTile>, tileset: Tileset) -> Result<Self> {
        Ok(Self::of_grid(Format::Code, Grid::empty(checked_area(area)?), tileset))
    }

    /// Makes a map as [`Self::with_area`] does, but the grid's places are `tile_size` pixels large, whatever the
    /// tileset's tile size.
    ///
    /// An image keeps its own size, and stands on the bottom left corner of its place, so a tall tree reaches over the
    /// place above. The tiles of a glyph tileset are stretched.
    ///
    /// # Errors
    /// As for [`Self::with_area`], and if a side is not from 1 to 8,192 pixels.
    pub fn with_grid(area: Area<MapTile>, tile_size: (u32, u32), tileset: Tileset) -> Result<Self> {
        let tile = checked_tile_size(Size::new(tile_size.0.into(), tile_size.1.into()))?;
        Ok(Self::of_sized_grid(Format::Code, Grid::empty(checked_area(area)?), tile, tileset.for_any_grid()))
    }

    /// Adds an empty layer on top, and returns its index. It has the grid of the bottom tile layer. In a world, every
    /// level gets one, with that level's grid. A name that is taken is numbered, as in `walls (2)`. Tiles meet the grid
    /// as they do in [`Self::with_grid`].
    ///
    /// # Errors
    /// If the map has 65,536 layer names already.
    pub fn add_layer(&mut self, name: &str, tileset: Tileset) -> Result<usize> {
        let index = self.layer_count();
        if index >= MOST_LAYERS {
            return Err(Error::invalid(format!("a map cannot have more than {MOST_LAYERS} layers")));
        }
        let mut free_name = name.to_owned();
        for count in 2.. {
            if self.layer_index(&free_name).is_none() {
                break;
            }
            free_name = format!("{name} ({count})");
        }
        let tileset = Arc::new(tileset.for_any_grid());
        let tilesets = Tilesets::single(tileset.clone());
        let is_world = self.is_world();
        for level_index in 0..self.levels().len() {
            let level = &mut self.levels.items_mut()[level_index];
            let bottom = level.layers.iter().find_map(Layer::grid);
            let own_grid = bottom.filter(|_| !is_world).map(|grid| (grid.area(), grid.layout));
            let (area, layout) = own_grid.unwrap_or((level.tile_area, level.layout));
            let is_infinite = bottom.is_some_and(|grid| grid.numbers.is_unbounded());
            let numbers = if is_infinite { Grid::unbounded() } else { Grid::sparse(area) };
            self.layer_list.add(&free_name, LayerAddress { level: level_index, layer: level.layers.len() });
            level.layers.push(Layer::new(&free_name, Content::Tiles(TileGrid::new(numbers, layout, tilesets.clone()))));
            let extent = level.extent();
            self.levels.widen(level_index, extent);
        }
        self.tilesets.push(tileset);
        Ok(index)
    }

    pub(crate) fn of_grid(format: Format, numbers: Grid, tileset: Tileset) -> Self {
        Self::of_sized_grid(format, numbers, tileset.tile_size, tileset)
    }

    fn of_sized_grid(format: Format, numbers: Grid, tile: Size<MapPixel>, tileset: Tileset) -> Self {
        let layout = GridLayout::orthogonal(tile);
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
        Self {
            name: String::new(),
            format,
            layout,
            tile_size: layout.tile,
            tile_area: layout.tiles_under(bounds),
            bounds,
            zoom_unit: layout.tile.width as f64,
            background: None,
            layer_list: LayerList::of(&levels),
            levels: SpatialIndex::new(levels, Level::extent),
            top_level: None,
            tilesets: Vec::new(),
            problems: Vec::new(),
            unread_files: Vec::new(),
            skipped_lines: Vec::new(),
        }
    }
}

fn checked_area(area: Area<MapTile>) -> Result<Area<MapTile>> {
    if area.is_empty() || !ALL_PLACES.contains_box(&area) {
        let most = ALL_PLACES.max.x;
        return Err(Error::invalid(format!("a map's area must not be empty, nor reach beyond {most} tiles from 0,0")));
    }
    Ok(area)
}
