//! The one model of every format. It knows nothing of files or terminals.
//!
#![doc = include_str!("../docs/maps.md")]

mod arrangement;
mod background;
mod build;
mod builtin;
mod characters;
mod color;
mod edit;
mod flips;
mod format;
mod grid;
mod image;
mod lattice;
mod layer;
mod layer_list;
mod layout;
mod level;
mod lookup;
mod object;
mod objects;
mod problem;
mod property;
mod scene_tree;
mod spatial_index;
mod stacks;
mod text_art;
mod tile;
mod tileset;
mod world;

use std::sync::Arc;

pub(crate) use self::arrangement::{Arrangement, Depth, SortKey, TileLook, TileOrder};
pub use self::background::Background;
pub use self::color::Rgb;
pub(crate) use self::color::{Modulation, Rgba};
pub use self::flips::Flips;
pub use self::format::Format;
pub(crate) use self::grid::{Grid, TileRef};
pub use self::image::{Glyph, Picture};
pub(crate) use self::image::{Image, PictureRef};
pub(crate) use self::lattice::{Lattice, TileShape};
pub(crate) use self::layer::{Content, ImageSource, PlacedImage};
pub use self::layer::{Layer, LayerKind, Parallax, TileGrid};
use self::layer_list::LayerList;
pub use self::layout::GridLayout;
pub(crate) use self::layout::{DrawOrder, Orientation, Stagger};
pub use self::level::{Anchor, Group, Level};
pub(crate) use self::object::{CoveredTiles, ObjectTile, Text, capsule, crossing, ellipse, rectangle};
pub use self::object::{Object, Shape};
pub(crate) use self::problem::UnreadFile;
pub use self::problem::{Problem, SkippedLine};
pub(crate) use self::property::{Properties, PropertyKind, find_property};
pub use self::property::{Property, Value};
pub(crate) use self::scene_tree::{Definition, NodeSetting, NodeText, SceneFile, SceneNode, SceneTree, SettingRole};
pub(crate) use self::spatial_index::SpatialIndex;
pub(crate) use self::stacks::{Fitting, StackedTile, Stacks};
pub(crate) use self::text_art::CODE_PAGE;
pub use self::tile::Tile;
pub(crate) use self::tileset::{AnimationFrame, Fit, Sheet, TileImages, Tilesets};
pub use self::tileset::{SheetCut, Tileset, TilesetSource};
use crate::debug::short_debug;
use crate::geometry::{Area, MapPixel, MapTile, Size};

/// A tile map: layers of numbered tiles, with the tilesets that give them their looks.
///
/// Layers are counted from the bottom, in the order of [`Map::layer_names`]. [The manual](crate::map) shows how to
/// read, build and change a map.
///
/// ```
/// use tilescroll::{Map, TilePos, Tileset};
///
/// let mut map = Map::new(40, 30, Tileset::builtin());
/// map.set_tile(0, TilePos::new(3, 2), Some(7))?;
/// assert_eq!(map.tile(0, TilePos::new(3, 2)), Some(7));
/// # anyhow::Ok(())
/// ```
#[derive(Clone)]
pub struct Map {
    pub(crate) name: String,
    pub(crate) format: Format,
    /// The grid that positions are given in. A world extends the grid of its first level.
    pub(crate) layout: GridLayout,
    /// The size of a tile in pixels, as the file gives it.
    pub(crate) tile_size: Size<MapPixel>,
    /// The map's extent in tiles.
    pub(crate) tile_area: Area<MapTile>,
    /// The map's extent in pixels.
    pub(crate) bounds: Area<MapPixel>,
    /// How many pixels a zoom of 1 puts in one column. That is a tile's width, except in REXPaint, whose tiles are
    /// cells.
    pub(crate) zoom_unit: f64,
    pub(crate) background: Option<Background>,
    pub(crate) levels: SpatialIndex<Level>,
    pub(crate) layer_list: LayerList,
    /// The level that lies over all others; otherwise later levels lie over earlier ones. Where levels overlap, this
    /// order decides which one a `TilePos` is in.
    pub(crate) top_level: Option<usize>,
    pub(crate) tilesets: Vec<Arc<Tileset>>,
    pub(crate) problems: Vec<Problem>,
    pub(crate) unread_files: Vec<UnreadFile>,
    pub(crate) skipped_lines: Vec<SkippedLine>,
}

short_debug!(Map, |it| { name: it.name, format: it.format, size: it.size(), levels: it.levels().len(), layers: it.layer_count() });

impl Map {
    /// The name of the map's file, without the folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The format that the map was loaded from.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The grid that the map's tiles are counted in. A world extends the grid of its first level.
    pub fn layout(&self) -> GridLayout {
        self.layout
    }

    /// The map's extent in tiles. An infinite map or a world may start below 0.
    pub fn tile_area(&self) -> Area<MapTile> {
        self.tile_area
    }

    /// The map's extent in pixels.
    pub fn bounds(&self) -> Area<MapPixel> {
        self.bounds
    }

    /// The [zoom](crate::Look::zoom) at which each of the map's pixels takes one column.
    pub fn full_size_zoom(&self) -> f64 {
        self.zoom_unit
    }

    /// The tilesets of all the map's levels.
    pub fn tilesets(&self) -> &[Arc<Tileset>] {
        &self.tilesets
    }

    /// The map's width and height in tiles.
    pub fn size(&self) -> (i64, i64) {
        self.tile_area.size().to_tuple()
    }

    /// The first of the map's tilesets that has this name.
    pub fn tileset(&self, name: &str) -> Option<&Arc<Tileset>> {
        self.tilesets.iter().find(|tileset| tileset.name == name)
    }

    /// The background that the map's file sets, if any.
    pub fn background(&self) -> Option<&Background> {
        self.background.as_ref()
    }

    /// The width and height of a tile in pixels.
    pub fn tile_size(&self) -> (i64, i64) {
        self.tile_size.to_tuple()
    }

    /// The problems that did not stop the map from loading: missing files, and features that are not drawn.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The lines of a text file that are not part of its map.
    pub fn skipped_lines(&self) -> &[SkippedLine] {
        &self.skipped_lines
    }

    /// The first of the map's [own properties](Self::properties) that has this name.
    pub fn own_property(&self, name: &str) -> Option<&Property> {
        find_property(self.properties(), name)
    }

    /// The map's own properties. A world has none, but each of its levels may.
    pub fn properties(&self) -> &[Property] {
        self.levels().first().filter(|_| !self.names_levels()).map_or(&[], |level| &level.properties)
    }
}
