//! The one model of every format. It knows nothing of files or terminals.

mod builtin;
mod characters;
mod color;
mod grid;
mod image;
mod interest;
mod layer;
mod layout;
mod level;
mod object;
mod property;
mod spatial_index;
mod tile;
mod tileset;

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;

pub use self::color::Rgb;
pub(crate) use self::color::Rgba;
pub use self::grid::Flips;
pub(crate) use self::grid::{Grid, TileRef};
pub use self::image::Glyph;
pub(crate) use self::image::{Image, Picture, PictureRef};
pub(crate) use self::layer::{Content, ImageSource, PlacedImage, StackedTile};
pub use self::layer::{Layer, LayerKind, Parallax, TileGrid};
pub use self::layout::GridLayout;
pub(crate) use self::layout::{DrawOrder, Orientation, Stagger};
pub use self::level::{Group, Level};
pub use self::object::{Object, Shape};
pub(crate) use self::object::{ObjectTile, Text, capsule, crossing, ellipse, rectangle};
pub(crate) use self::property::{Properties, PropertyKind, find_property};
pub use self::property::{Property, Value};
pub(crate) use self::spatial_index::SpatialIndex;
pub use self::tile::Tile;
pub use self::tileset::Tileset;
pub(crate) use self::tileset::{AnimationFrame, Fit, Sheet, TileImages, Tilesets};
use crate::error::{Error, Result};
use crate::geometry::{
    Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, MapTile, Point, Size, TilePos, UNIT_CORNERS, middle_of,
    union_of, upright,
};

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
    pub(crate) layout: GridLayout,
    /// The size of a tile in pixels, as the file gives it.
    pub(crate) tile_size: Size<MapPixel>,
    /// Its extent in tiles.
    pub(crate) tile_area: Area<MapTile>,
    /// Its extent in pixels.
    pub(crate) bounds: Area<MapPixel>,
    /// The pixels that a zoom of 1 puts in one column. That is a tile's width, but for REXPaint, whose tiles are cells.
    pub(crate) zoom_unit: f64,
    pub(crate) background: Option<Background>,
    pub(crate) levels: SpatialIndex<Level>,
    /// The level that is drawn over all others. Otherwise later levels cover earlier ones.
    pub(crate) front_level: Option<usize>,
    /// Shapes and grids of colours that point things out. They are drawn over everything, and are no part of the file.
    pub(crate) marks: Vec<Layer>,
    pub(crate) tilesets: Vec<Arc<Tileset>>,
    pub(crate) problems: Vec<Problem>,
    pub(crate) skipped_lines: Vec<SkippedLine>,
}

/// A line of a text file that is not part of its map, such as a title.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SkippedLine {
    /// From 1.
    #[serde(rename = "line")]
    pub number: usize,
    /// Its start.
    pub text: String,
}

/// What a map was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// It was built by a program.
    Code,
    /// Numbers or characters.
    Text,
    /// An image with a palette, whose indexes are tile numbers.
    IndexedImage,
    /// Any other image, which has no tile numbers.
    TrueColorImage,
    /// A Tiled map.
    Tiled,
    /// A Tiled world.
    TiledWorld,
    /// An LDtk project.
    Ldtk,
    /// A REXPaint image.
    Rexpaint,
    /// A tileset, shown as a map of its tiles.
    Tileset,
}

impl Format {
    /// The words for it.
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
            Self::Tileset => "tileset",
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

/// Where a tile of one layer is stored.
struct TileAddress {
    level: usize,
    /// Among that level's layers.
    layer: usize,
    /// In that layer's own grid.
    tile: Point<MapTile>,
}

impl Map {
    /// A map with one empty layer.
    pub fn new(columns: u16, rows: u16, tileset: Tileset) -> Self {
        let tiles = vec![TileRef::EMPTY; usize::from(columns) * usize::from(rows)];
        Self::of_grid(Format::Code, Grid::from_rows(columns.into(), tiles), tileset)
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
            levels: SpatialIndex::new(levels, Level::extent),
            front_level: None,
            marks: Vec::new(),
            tilesets: Vec::new(),
            problems: Vec::new(),
            skipped_lines: Vec::new(),
        }
    }

    /// The name of its file, without the folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it was made from.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The grid that its tiles are counted in. A world's is that of its first level, continued.
    pub fn layout(&self) -> GridLayout {
        self.layout
    }

    /// Its extent in tiles. An infinite map or a world may start below 0.
    pub fn tile_area(&self) -> Area<MapTile> {
        self.tile_area
    }

    /// Its extent in pixels.
    pub fn bounds(&self) -> Area<MapPixel> {
        self.bounds
    }

    /// The [zoom](crate::Look::zoom) at which each of its pixels takes one column.
    pub fn full_size_zoom(&self) -> f64 {
        self.zoom_unit
    }

    /// Those of all its levels.
    pub fn tilesets(&self) -> &[Arc<Tileset>] {
        &self.tilesets
    }

    /// The level that was last [brought to the front](Self::bring_to_front).
    pub fn front_level(&self) -> Option<usize> {
        self.front_level
    }

    /// Its width and height in tiles.
    pub fn size(&self) -> (i64, i64) {
        self.tile_area.size().to_tuple()
    }

    /// The width and height of a tile in pixels.
    pub fn tile_size(&self) -> (i64, i64) {
        self.tile_size.to_tuple()
    }

    /// Missing files, and features that are not drawn.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The lines of a text file that are not part of its map.
    pub fn skipped_lines(&self) -> &[SkippedLine] {
        &self.skipped_lines
    }

    /// The layers, bottom first. Layers of one name in several levels count as one.
    pub fn layer_names(&self) -> Vec<&str> {
        let mut seen = foldhash::HashSet::default();
        self.layers().map(|layer| layer.name.as_str()).filter(|name| seen.insert(*name)).collect()
    }

    /// The layers of all its levels, bottom first in each.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.levels.items().iter().flat_map(|level| &level.layers)
    }

    pub(crate) fn layers_mut(&mut self) -> impl Iterator<Item = &mut Layer> {
        self.levels.items_mut().iter_mut().flat_map(|level| &mut level.layers)
    }

    /// Whether a layer is shown.
    pub fn is_visible(&self, layer: usize) -> bool {
        let name = self.layer_names().get(layer).copied();
        self.layers().any(|layer| Some(layer.name.as_str()) == name && layer.visible)
    }

    /// Shows or hides a layer.
    pub fn set_visible(&mut self, layer: usize, visible: bool) {
        let name = self.layer_names().get(layer).map(|name| name.to_string());
        for layer in self.layers_mut().filter(|layer| Some(&layer.name) == name.as_ref()) {
            layer.visible = visible;
            layer.is_overridden = true;
        }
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
        Ok(level.layers.len() - 1)
    }

    /// The number of a tile, or `None` where the layer is empty.
    pub fn tile(&self, layer: usize, at: TilePos) -> Option<i32> {
        self.grid_and_number(layer, at).map(|(_, number)| number)
    }

    /// A custom property of a tile, from its tileset. A glyph tile's name is its property `name`.
    pub fn property(&self, layer: usize, at: TilePos, name: &str) -> Option<&str> {
        let (grid, number) = self.grid_and_number(layer, at)?;
        let (tileset, id) = grid.tilesets.find(number)?;
        find_property(tileset.properties_of(id), name).map(|property| property.text.as_str())
    }

    /// The index of the layer that has this name.
    pub fn layer_index(&self, name: &str) -> Option<usize> {
        self.layer_names().iter().position(|own| *own == name)
    }

    /// The objects and entities of all its layers and levels.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.layers().flat_map(Layer::objects)
    }

    /// The first object that has this name.
    pub fn object(&self, name: &str) -> Option<&Object> {
        self.objects().find(|object| object.name == name)
    }

    /// A tile with its flips, tileset and properties, or `None` where the layer is empty.
    pub fn tile_info(&self, layer: usize, at: TilePos) -> Option<Tile<'_>> {
        let address = self.locate(layer, at.point())?;
        let grid = self.levels.items()[address.level].layers[address.layer].grid()?;
        let tile = grid.numbers.get(address.tile);
        (!tile.is_empty()).then(|| Tile::in_grid(grid, tile))
    }

    /// The tile that holds a pixel. It may be outside the map.
    pub fn tile_at_pixel(&self, pixel: ExactPoint<MapPixel>) -> TilePos {
        TilePos::of(self.layout.tile_at(pixel))
    }

    /// The pixels around a tile.
    pub fn tile_bounds(&self, tile: TilePos) -> Area<MapPixel> {
        self.layout.tile_box(tile.point())
    }

    /// The first of the map's [own properties](Self::properties) that has this name.
    pub fn own_property(&self, name: &str) -> Option<&Property> {
        find_property(self.properties(), name)
    }

    fn grid_and_number(&self, layer: usize, at: TilePos) -> Option<(&TileGrid, i32)> {
        let address = self.locate(layer, at.point())?;
        let grid = self.levels.items()[address.level].layers[address.layer].grid()?;
        let tile = grid.numbers.get(address.tile);
        (!tile.is_empty()).then_some((grid, tile.number()))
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
        let address = self.locate(layer, at.point()).ok_or_else(outside)?;
        let layer = &mut self.levels.items_mut()[address.level].layers[address.layer];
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

    /// In a world, it is in the topmost level that has the layer there.
    fn locate(&self, layer: usize, tile: Point<MapTile>) -> Option<TileAddress> {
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

impl Map {
    /// Its levels, in the order in which they are drawn. A plain map has one.
    pub fn levels(&self) -> &[Level] {
        self.levels.items()
    }

    /// The map's own properties. A world has none, but each of its levels may.
    pub fn properties(&self) -> &[Property] {
        self.levels().first().filter(|_| !self.names_levels()).map_or(&[], |level| &level.properties)
    }

    /// Whether it has several levels.
    pub fn is_world(&self) -> bool {
        self.levels().len() > 1
    }

    /// Whether its format gives levels names of their own, as LDtk and Tiled's worlds do.
    pub fn names_levels(&self) -> bool {
        matches!(self.format, Format::Ldtk | Format::TiledWorld)
    }

    /// Visits at least the levels that may draw in a window, back to front, with their indexes.
    pub(crate) fn each_level_near<'a>(&'a self, window: Area<MapPixel>, mut visit: impl FnMut(usize, &'a Level)) {
        self.levels.each_near(window, |index, level| {
            if Some(index) != self.front_level {
                visit(index, level);
            }
        });
        if let Some(index) = self.front_level {
            visit(index, &self.levels()[index]);
        }
    }

    /// The index of the level that shows at a pixel. A plain map's one level is everywhere.
    pub fn level_at(&self, pixel: ExactPoint<MapPixel>) -> Option<usize> {
        let pixel = pixel.containing();
        let mut topmost = (!self.is_world()).then_some(0);
        self.each_level_near(Area::at(pixel, Size::splat(1)), |index, level| {
            if level.bounds.contains(pixel) {
                topmost = Some(index);
            }
        });
        topmost
    }

    /// As [`Self::level_at`], had no level been brought to the front.
    pub fn last_level_at(&self, pixel: ExactPoint<MapPixel>) -> Option<usize> {
        self.levels().iter().rposition(|level| level.bounds.contains(pixel.containing()))
    }

    /// Whether [`Look::objects`](crate::Look::objects) may draw anything.
    pub fn has_shapes(&self) -> bool {
        self.layers().any(Layer::has_shapes) || self.tilesets.iter().any(|tileset| !tileset.shapes.is_empty())
    }

    /// The names of the layers whose shapes are not drawn because the file hides them.
    pub fn hidden_shape_layers(&self) -> Vec<&str> {
        let mut seen = foldhash::HashSet::default();
        let hidden = self.layers().filter(|layer| !layer.visible && !layer.is_overridden && layer.has_shapes());
        hidden.map(|layer| layer.name.as_str()).filter(|name| seen.insert(*name)).collect()
    }

    /// Whether another level lies over part of this one, as the floors of a house do.
    pub fn is_covered(&self, level: usize) -> bool {
        let Some(Level { bounds, .. }) = self.levels().get(level) else { return false };
        let mut is_covered = false;
        self.each_level_near(*bounds, |index, other| {
            is_covered = index != level && (is_covered || other.bounds.overlaps(*bounds));
        });
        is_covered
    }

    /// Draws a level over all the others.
    pub fn bring_to_front(&mut self, level: usize) {
        self.front_level = Some(level).filter(|&level| level < self.levels().len());
    }

    /// A map of one of its levels alone.
    pub fn only_level(&self, level: usize) -> Option<Self> {
        let level = self.levels().get(level)?;
        let alone = Self::of_levels(self.format, level.layout, vec![level.clone()]);
        Some(Self { background: self.background.clone(), ..alone })
    }

    /// The same levels, with nothing in them.
    #[must_use]
    pub fn emptied(&self) -> Self {
        let mut empty = Self { problems: Vec::new(), ..self.clone() };
        empty.empty_levels(|_| true);
        empty
    }

    /// Takes the layers and properties out of some levels.
    pub fn empty_levels(&mut self, is_chosen: impl Fn(&Level) -> bool) {
        for level in self.levels.items_mut().iter_mut().filter(|level| is_chosen(level)) {
            level.layers.clear();
            level.groups.clear();
            level.properties.clear();
        }
    }

    /// The layers that a name stands for, as indexes into [`Self::layer_names`]. The name may be a group's, may leave
    /// out the groups before it, and may be in another letter case. Only the closest kind of match counts.
    pub fn layers_named(&self, name: &str) -> Vec<usize> {
        let paths: Vec<String> = self.layer_names().iter().map(|path| format!("/{path}/")).collect();
        let part = format!("/{name}/");
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|path| path.starts_with(&part), &|path| path.contains(&part), &|path| {
                path.to_lowercase().contains(&part.to_lowercase())
            }];
        let passing =
            |test: &dyn Fn(&str) -> bool| Vec::from_iter((0..paths.len()).filter(|&index| test(&paths[index])));
        tests.into_iter().map(passing).find(|layers| !layers.is_empty()).unwrap_or_default()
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
