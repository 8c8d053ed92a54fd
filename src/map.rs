//! The one model of every format. It knows nothing of files or terminals.

mod builtin;
mod characters;
mod color;
mod grid;
mod image;
mod lattice;
mod layer;
mod scatter;
mod space;
mod tileset;

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;

pub use self::color::Rgb;
pub(crate) use self::color::Rgba;
pub(crate) use self::grid::{Flips, Grid, TileRef};
pub use self::image::Glyph;
pub(crate) use self::image::{Image, Picture, Sprite};
pub(crate) use self::lattice::{DrawOrder, Lattice, Orientation, Stagger};
pub(crate) use self::layer::{Content, Layer, Level, LooseTile, Object, Parallax, Properties, Stamp, StampArt, Tiles};
pub(crate) use self::scatter::Scatter;
pub use self::space::TilePos;
pub(crate) use self::space::{Affine, Area, Point};
pub use self::tileset::Tileset;
pub(crate) use self::tileset::{Art, Fit, Frame, Sheet, Tilesets};
use crate::error::{Error, Result};

/// Layers of numbered tiles, with the tilesets that give them their looks.
///
/// Layers are counted from the bottom, in the order of [`Map::layer_names`].
///
/// ```
/// use tilescroll::{Map, TilePos, Tileset};
///
/// let mut map = Map::new(40, 30, Tileset::builtin());
/// map.set_tile(0, TilePos::new(3, 2), Some(7))?;
/// assert_eq!(map.tile(0, TilePos::new(3, 2)), Some(7));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Map {
    pub(crate) name: String,
    pub(crate) format: Format,
    /// The grid that positions are given in. A world's is that of its first level, continued.
    pub(crate) lattice: Lattice,
    /// The size of a tile in pixels, as the file gives it.
    pub(crate) tile_size: Point,
    /// Its extent in tiles.
    pub(crate) tile_area: Area,
    /// Its extent in pixels.
    pub(crate) bounds: Area,
    /// The pixels that a zoom of 1 puts in one column.
    pub(crate) zoom_unit: f64,
    pub(crate) background: Option<Background>,
    pub(crate) levels: Scatter<Level>,
    pub(crate) tilesets: Vec<Arc<Tileset>>,
    pub(crate) problems: Vec<Problem>,
    pub(crate) skipped_lines: Vec<SkippedLine>,
}

/// A line of a text file that is not part of its map, such as a title.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct SkippedLine {
    /// From 1.
    #[serde(rename = "line")]
    pub number: usize,
    /// Its start.
    pub text: String,
}

/// What a map was made from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Code,
    Text,
    IndexedImage,
    TrueColorImage,
    Tiled,
    TiledWorld,
    Ldtk,
    Rexpaint,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Text => "text",
            Self::IndexedImage => "indexed image",
            Self::TrueColorImage => "true-colour image",
            Self::Tiled => "tiled",
            Self::TiledWorld => "tiled world",
            Self::Ldtk => "ldtk",
            Self::Rexpaint => "rexpaint",
        }
    }
}

/// What shows where a map is transparent: a colour, or an image that stays fixed.
#[derive(Clone, Debug)]
pub struct Background {
    pub(crate) color: Rgb,
    pub(crate) image: Option<Picture>,
}

impl From<Rgb> for Background {
    fn from(color: Rgb) -> Self {
        Self { color, image: None }
    }
}

/// Something that did not stop a map from opening.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Problem {
    /// A file that the map needs is not there. Placeholders stand in for it.
    MissingFile(PathBuf),
    /// The map uses something that is not drawn as its editor draws it.
    NotDrawn(String),
}

impl std::fmt::Display for Problem {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::MissingFile(path) => write!(formatter, "missing file: {}", path.display()),
            Self::NotDrawn(what) => write!(formatter, "not drawn: {what}"),
        }
    }
}

impl Map {
    /// A map with one empty layer.
    pub fn new(columns: u16, rows: u16, tileset: Tileset) -> Self {
        let tiles = vec![TileRef::EMPTY; usize::from(columns) * usize::from(rows)];
        Self::of_grid(Format::Code, Grid::from_rows(columns.into(), tiles), tileset)
    }

    pub(crate) fn of_grid(format: Format, grid: Grid, tileset: Tileset) -> Self {
        let (lattice, area, tileset) = (Lattice::orthogonal(tileset.tile_size), grid.area(), Arc::new(tileset));
        let tiles = Tiles::new(grid, lattice, Tilesets::single(tileset.clone()));
        let layers = vec![Layer::new("tiles", Some(tiles), Content::Tiles)];
        Self { tilesets: vec![tileset], ..Self::of_layers(format, lattice, area, layers) }
    }

    pub(crate) fn of_layers(format: Format, lattice: Lattice, tile_area: Area, layers: Vec<Layer>) -> Self {
        let level = Level { name: String::new(), bounds: lattice.bounds(tile_area), clip: Area::EVERYWHERE, layers };
        Self { tile_area, ..Self::of_levels(format, lattice, vec![level]) }
    }

    pub(crate) fn of_levels(format: Format, lattice: Lattice, mut levels: Vec<Level>) -> Self {
        levels.iter_mut().for_each(|level| number_namesakes(&mut level.layers));
        let bounds = levels.iter().map(|level| level.bounds).fold(Area::default(), Area::union);
        let inner = Affine::onto(
            bounds.corner().exact().map(|at| at + 0.5),
            [bounds.width(), bounds.height()].map(|side| side as f64 - 1.0),
        );
        let corners = Affine::UNIT_SQUARE.map(|corner| lattice.tile_at(inner.apply(corner)));
        Self {
            name: String::new(),
            format,
            lattice,
            tile_size: lattice.tile,
            tile_area: Area::around(corners.map(|tile| [tile.x as f64, tile.y as f64])),
            bounds,
            zoom_unit: lattice.tile.x as f64,
            background: None,
            levels: Scatter::new(levels, Level::extent),
            tilesets: Vec::new(),
            problems: Vec::new(),
            skipped_lines: Vec::new(),
        }
    }

    /// Its width and height in tiles.
    pub fn size(&self) -> (i64, i64) {
        (self.tile_area.width(), self.tile_area.height())
    }

    pub(crate) fn is_world(&self) -> bool {
        self.levels.items().len() > 1
    }

    pub(crate) fn has_tile(&self, at: TilePos) -> bool {
        self.tile_area.contains(Point::new(at.x, at.y))
    }

    /// Missing files, and features that are not drawn.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The layers, bottom first. Layers of one name in several levels count as one.
    pub fn layer_names(&self) -> Vec<&str> {
        let mut seen = foldhash::HashSet::default();
        self.layers().map(|layer| layer.name.as_str()).filter(|name| seen.insert(*name)).collect()
    }

    pub(crate) fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.levels.items().iter().flat_map(|level| &level.layers)
    }

    /// Whether a layer is shown.
    pub fn is_visible(&self, layer: usize) -> bool {
        let name = self.layer_names().get(layer).copied();
        self.layers().any(|layer| Some(layer.name.as_str()) == name && layer.visible)
    }

    /// Shows or hides a layer.
    pub fn set_visible(&mut self, layer: usize, visible: bool) {
        if let Some(name) = self.layer_names().get(layer).map(|name| name.to_string()) {
            self.show_layer(&name, visible);
        }
    }

    pub(crate) fn show_layer(&mut self, name: &str, visible: bool) {
        self.layers_mut().filter(|layer| layer.name == name).for_each(|layer| layer.visible = visible);
    }

    pub(crate) fn layers_mut(&mut self) -> impl Iterator<Item = &mut Layer> {
        self.levels.items_mut().iter_mut().flat_map(|level| &mut level.layers)
    }

    /// Adds an empty layer on top, with the grid of the bottom tile layer, and returns its index.
    ///
    /// # Errors
    /// If the map has several levels, or no tile layer.
    pub fn add_layer(&mut self, name: &str, tileset: Tileset) -> Result<usize> {
        let [level] = self.levels.items_mut() else { return Err(Error::invalid("a layer cannot be added to a world")) };
        let model = level
            .layers
            .iter()
            .find_map(|layer| layer.tiles.as_ref())
            .ok_or_else(|| Error::invalid("the map has no grid"))?;
        let tileset = Arc::new(Tileset { fit: Fit::STRETCH, ..tileset });
        let tiles = Tiles::new(Grid::sparse(model.grid.area()), model.lattice, Tilesets::single(tileset.clone()));
        level.layers.push(Layer::new(name, Some(tiles), Content::Tiles));
        number_namesakes(&mut level.layers);
        self.tilesets.push(tileset);
        Ok(level.layers.len() - 1)
    }

    /// The number of a tile, or `None` where the layer is empty.
    pub fn tile(&self, layer: usize, at: TilePos) -> Option<i32> {
        self.numbered(layer, at).map(|(_, number)| number)
    }

    /// A custom property of a tile, from its tileset. A glyph tile's name is its property `name`.
    pub fn property(&self, layer: usize, at: TilePos, name: &str) -> Option<&str> {
        let (tileset, id) = self.numbered(layer, at).and_then(|(tiles, number)| tiles.tilesets.find(number))?;
        tileset.properties.get(&id)?.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn numbered(&self, layer: usize, at: TilePos) -> Option<(&Tiles, i32)> {
        let (level, layer, at) = self.locate(layer, at)?;
        let tiles = self.levels.items()[level].layers[layer].tiles.as_ref()?;
        Some(tiles.grid.get(at)).filter(|tile| !tile.is_empty()).map(|tile| (tiles, tile.number()))
    }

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
        let place = self.locate(layer, at).ok_or_else(outside)?;
        match &mut self.levels.items_mut()[place.0].layers[place.1] {
            Layer { content: Content::Tiles, tiles: Some(tiles), .. } => tiles.grid.set(place.2, TileRef::new(number)),
            other => return Err(Error::invalid(format!("layer {} is not drawn from its grid", other.name))),
        }
        Ok(())
    }

    /// Whether a later level lies over part of this one.
    pub(crate) fn is_covered(&self, level: usize) -> bool {
        let levels = self.levels.items();
        levels[level + 1..].iter().any(|later| later.bounds.overlaps(levels[level].bounds))
    }

    pub(crate) fn bring_to_front(&mut self, level: usize) {
        let mut levels = std::mem::take(&mut self.levels).into_items();
        levels[level..].rotate_left(1);
        self.levels = Scatter::new(levels, Level::extent);
    }

    /// The topmost level whose layer has a tile there, the layer's index in it, and the place in its own grid.
    fn locate(&self, layer: usize, at: TilePos) -> Option<(usize, usize, TilePos)> {
        let inside = |tiles: &Tiles, at: TilePos| tiles.grid.area().contains(Point::new(at.x, at.y));
        if let [level] = self.levels.items() {
            return inside(level.layers.get(layer)?.tiles.as_ref()?, at).then_some((0, layer, at));
        }
        let (name, centre) = (*self.layer_names().get(layer)?, self.lattice.tile_box(at).centre());
        self.levels.items().iter().enumerate().rev().find_map(|(index, level)| {
            let layer = level.layers.iter().position(|layer| layer.name == name)?;
            let tiles = level.layers[layer].tiles.as_ref()?;
            let local = tiles.lattice.tile_at(centre);
            inside(tiles, local).then_some((index, layer, local))
        })
    }
}

/// Makes every layer reachable by name: a second `walls` becomes `walls (2)`.
fn number_namesakes(layers: &mut [Layer]) {
    let mut uses = HashMap::<String, usize>::default();
    for layer in layers {
        loop {
            let count = uses.entry(layer.name.clone()).or_default();
            *count += 1;
            if *count == 1 {
                break;
            }
            layer.name = format!("{} ({count})", layer.name);
        }
    }
}
