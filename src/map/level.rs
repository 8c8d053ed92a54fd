//! One map of a world.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Content, GridLayout, Image, Layer, Object, PlacedImage, Properties, Property, SceneTree, find_property};
use crate::debug::short_debug;
use crate::geometry::{Area, AreaExt, ExactPoint, MapPixel, MapTile, Point, Size, union_of};

/// One map of a world. A plain map has a single level.
///
/// ```
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let level = map.level("glade").unwrap();
/// assert_eq!(level.bounds.width(), 72 * 16);
/// assert_eq!(level.property("dark").unwrap().as_bool(), Some(true));
/// # anyhow::Ok(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Level {
    /// LDtk's identifier, or the name of a Tiled map's file without its extension.
    pub name: String,
    /// The pixels that the level covers in the whole map.
    pub bounds: Area<MapPixel>,
    /// The level's extent in its own tiles.
    pub tile_area: Area<MapTile>,
    /// The grid that the level's own tiles are counted in.
    pub layout: GridLayout,
    /// The layers are listed from the bottom up.
    pub layers: Vec<Layer>,
    /// A Tiled map's own properties, or an LDtk level's fields.
    pub properties: Vec<Property>,
    /// The groups of layers that have properties.
    pub groups: Vec<Group>,
    /// The nodes of a scene that have a position, but are no objects or layers of tiles.
    pub anchors: Vec<Anchor>,
    /// The level's own file, if it is a map of a Tiled world, or an LDtk level that is saved apart as an `.ldtkl`.
    pub file: Option<PathBuf>,
    /// The folder in which the level's `res://` paths start, if the level is in a project that has one.
    pub project_folder: Option<PathBuf>,
    /// Whether the positions in the level's file are the map's own pixels. If not, they are measured from the grid's
    /// origin, and along its axes if it is isometric.
    pub has_absolute_positions: bool,
    /// LDtk's iid, which outlives a change of name.
    pub(crate) id: String,
    /// Nothing of the level is drawn outside these pixels.
    pub(crate) clip: Area<MapPixel>,
    /// Whether tiles and pictures are sorted across layers by their [`Depth`](super::Depth), and not drawn layer by layer.
    pub(crate) is_drawn_by_depth: bool,
    /// Whether the level has no grid, size or corner of its own, and takes its layout from one of its layers.
    pub(crate) borrows_layout: bool,
    pub(crate) tree: Option<Arc<SceneTree>>,
}

short_debug!(Level, |it| { name: it.name, bounds: it.bounds, layers: it.layers.len() });

/// A folder of layers in Tiled.
///
/// ```
/// let tmx = br#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
///     <group name="town"><properties><property name="music" value="waltz"/></properties></group>
/// </map>"#;
/// let map = tilescroll::Map::from_memory("a.tmx", &[("a.tmx", tmx)])?;
/// let group = &map.levels()[0].groups[0];
/// assert_eq!((group.name.as_str(), group.properties[0].text.as_str()), ("town", "waltz"));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    /// The name starts with those of the groups around it. The names of the group's layers start with this.
    pub name: String,
    /// The group's class, if it has one, is its first property.
    pub properties: Vec<Property>,
}

/// A named position that is not drawn, listed or searched, such as a bare `Node2D` in Godot. A door may land on one.
///
/// ```
/// let scene = br#"[gd_scene format=3]
/// [node name="Cave" type="Node2D"]
/// [node name="Start" type="Node2D" parent="."]
/// position = Vector2(8, 4)"#;
/// let map = tilescroll::Map::from_memory("a.tscn", &[("a.tscn", scene)])?;
/// let anchor = &map.levels()[0].anchors[0];
/// assert_eq!((anchor.path.as_str(), anchor.position.to_tuple()), ("Start", (8.0, 4.0)));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Anchor {
    /// The node's path from the root, which ends in its name.
    pub path: String,
    /// The node's position in the map.
    pub position: ExactPoint<MapPixel>,
}

impl Level {
    pub(crate) fn new(name: &str, layout: GridLayout, tile_area: Area<MapTile>, layers: Vec<Layer>) -> Self {
        Self {
            name: name.to_owned(),
            bounds: layout.bounds(tile_area),
            tile_area,
            layout,
            layers,
            properties: Properties::new(),
            groups: Vec::new(),
            anchors: Vec::new(),
            file: None,
            project_folder: None,
            has_absolute_positions: false,
            id: String::new(),
            clip: Area::EVERYWHERE,
            is_drawn_by_depth: false,
            borrows_layout: false,
            tree: None,
        }
    }

    /// A level that is measured in pixels, and cut off at its edges. It has no grid until [`Self::set_grid`].
    pub(crate) fn clipped(name: &str, bounds: Area<MapPixel>, layers: Vec<Layer>) -> Self {
        let layout = GridLayout { origin: bounds.min, ..GridLayout::orthogonal(Size::splat(1)) };
        Self { clip: bounds, ..Self::new(name, layout, Area::from_size(bounds.size().cast_unit()), layers) }
    }

    /// Gives the level a grid of this tile size, which starts at the level's own corner.
    pub(crate) fn set_grid(&mut self, tile: Size<MapPixel>) {
        self.layout = GridLayout { origin: self.bounds.min, ..GridLayout::orthogonal(tile) };
        let rounded_up = (self.bounds.size() + tile - Size::splat(1)).to_vector().component_div(tile.to_vector());
        self.tile_area = Area::new(Point::zero(), rounded_up.to_point().cast_unit());
    }

    /// Makes the stand-in for a level whose file is missing.
    pub(crate) fn placeholder(name: &str, bounds: Area<MapPixel>) -> Self {
        let bounds = if bounds.is_empty() { Area::at(bounds.min, Size::splat(256)) } else { bounds };
        let checks = PlacedImage::new(Image::placeholder().clone(), bounds.placement());
        let mut level = Self::clipped(name, bounds, vec![Layer::new("(missing)", Content::images(vec![checks]))]);
        level.set_grid(Size::splat(32));
        level
    }

    /// Returns the level's layer that has this name.
    pub fn layer(&self, name: &str) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.name == name)
    }

    /// Lists the objects and entities of all the level's layers.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.layers.iter().flat_map(Layer::objects)
    }

    /// Returns the level's first object that has this name.
    pub fn object(&self, name: &str) -> Option<&Object> {
        self.objects().find(|object| object.name == name)
    }

    /// Returns the level's first property that has this name.
    pub fn property(&self, name: &str) -> Option<&Property> {
        find_property(&self.properties, name)
    }

    /// The pixel that the places of the level's layers and objects count from.
    pub(crate) fn origin(&self) -> Point<MapPixel> {
        if self.borrows_layout { Point::zero() } else { self.layout.origin }
    }

    /// Returns all the pixels that the level may draw on.
    pub(crate) fn extent(&self) -> Area<MapPixel> {
        self.bounds.union(&union_of(self.layers.iter().map(Layer::extent))).clip(self.clip)
    }
}
