//! The ways in which two versions of one thing can differ.
//!
//! The enums are exhaustive on purpose: code that puts them into words must not compile once it lacks a new one.

use crate::geometry::{ExactVector, MapPixel, MapTile, Point, Size, TilePos, Vector};
use crate::map::{Property, Rgb};

/// A value as the old map has it, and as the new one does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OldNew<T> {
    /// The value in the old map.
    pub old: T,
    /// The value in the new map.
    pub new: T,
}

impl<T: PartialEq> OldNew<T> {
    /// Returns `None` if the two values are equal.
    pub(super) fn differing([old, new]: [T; 2]) -> Option<Self> {
        (old != new).then_some(Self { old, new })
    }
}

/// One way in which the properties of two versions of a thing differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PropertyEdit<'a> {
    /// A property was added, removed or changed. The side that lacks it is `None`.
    Value(OldNew<Option<&'a Property>>),
    /// The property of this name has another type.
    Type(&'a str, OldNew<&'a str>),
    /// The property of this name holds the same id, but another object has that id now.
    Target(&'a str),
}

/// A setting of a node or of a tile set that differs, by the name that its file gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SettingEdit<'a> {
    /// A setting of a resource comes after the name of that which holds the resource, as in `shape/size`.
    pub name: &'a str,
    /// The values in words. One that the file leaves out is `None`, and one that is too long to read is empty.
    pub values: OldNew<Option<&'a str>>,
}

/// One thing that differs in an object that both maps have.
#[derive(Clone, Debug, PartialEq)]
pub enum ObjectEdit<'a> {
    /// The object was moved from this tile to another.
    MovedFrom(TilePos),
    /// The object was moved by so many pixels, within its tile or against a shift of its level.
    MovedBy(ExactVector<MapPixel>),
    /// The object was moved from the layer of this name to another.
    MovedFromLayer(&'a str),
    /// The object has another name.
    Name(OldNew<&'a str>),
    /// The object has another class.
    Class(OldNew<&'a str>),
    /// The object was turned clockwise by so many degrees.
    Rotated(f64),
    /// The object is the same kind of shape, in bounds of another size.
    Size(OldNew<Size<MapPixel>>),
    /// The object's outline differs in some other way.
    Reshaped,
    /// The object shows another tile, or has other flips.
    Tile,
    /// The object was shown, with `true`, or hidden.
    Visible(bool),
    /// The object has another opacity, from 0 to 1.
    Opacity(OldNew<f64>),
    /// The object's shape is drawn in another colour.
    Color(OldNew<Rgb>),
    /// The object's shape was made hollow, with `true`, or filled.
    Hollow(bool),
    /// An LDtk entity has another picture, or draws its picture in another way.
    Picture,
    /// The object's text has another colour.
    TextColor(OldNew<Rgb>),
    /// The setting of this name, such as the font, differs in the object's text.
    TextStyle(&'static str, OldNew<&'a str>),
    /// The object now lies over the one with this label, which it overlaps.
    RaisedOver(&'a str),
    /// The object now lies under the one with this label, which it overlaps.
    LoweredUnder(&'a str),
    /// One of the object's properties differs.
    Property(PropertyEdit<'a>),
    /// A setting of the object's node differs.
    Setting(SettingEdit<'a>),
    /// The object's node has another parent. It had this path.
    MovedInTree(&'a str),
}

/// One thing that differs in a map, a level, a layer, a node or a tileset.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit<'a> {
    /// Only the new map has the level, the layer or the node.
    Added,
    /// Only the old map has the level, the layer or the node.
    Removed,
    /// The level or the layer has another name.
    Name(OldNew<&'a str>),
    /// One of the properties differs.
    Property(PropertyEdit<'a>),
    /// The map has another background colour.
    Background(OldNew<Option<Rgb>>),
    /// The level has another size. An infinite one has `None`.
    Size(OldNew<Option<Size<MapTile>>>),
    /// The level has another size, and its content was moved by so many tiles to the right and down.
    Resized(OldNew<Size<MapTile>>, Vector<MapTile>),
    /// The level has kept its size or is infinite, and all its tiles were moved.
    Shifted {
        /// The tiles were moved by so many to the right and down.
        by: Vector<MapTile>,
        /// Whether tiles that left the level at one edge came back at the other.
        wraps: bool,
        /// Whether the objects went along.
        takes_objects: bool,
        /// So many tiles were pushed over the edge, and are gone.
        lost: usize,
    },
    /// The level has as many tiles as before, but is cut off at another size.
    PixelSize(OldNew<Size<MapPixel>>),
    /// The tiles of the level or the layer have another size.
    TileSize(OldNew<Size<MapPixel>>),
    /// The level has another [orientation](crate::map::GridLayout::orientation_name).
    Orientation(OldNew<&'static str>),
    /// The grid of the level or the layer has another stagger, skew or drawing order.
    Grid,
    /// The level's layers are in another order.
    LayerOrder,
    /// The file of this name is in a format that is not read, such as SVG. It has other bytes, or only one map names it.
    UnreadFile(&'a str),
    /// The level now lies over the one of this name, which it overlaps.
    RaisedOver(&'a str),
    /// The level's top left corner is elsewhere in its world.
    Place(OldNew<Point<MapPixel>>),
    /// The layer was shown, with `true`, or hidden.
    Visible(bool),
    /// The layer has another opacity, in percent.
    Opacity(OldNew<u8>),
    /// The layer has another tint.
    Tint,
    /// The layer gives its objects another colour.
    Color(OldNew<Rgb>),
    /// The layer draws its objects in another order, which is `topdown` or `index`.
    DrawOrder(OldNew<&'static str>),
    /// The layer has another blend mode.
    BlendMode(OldNew<&'a str>),
    /// The layer has another offset from its level.
    Offset(OldNew<ExactVector<MapPixel>>),
    /// The layer has other parallax factors.
    Parallax(OldNew<ExactVector<MapPixel>>),
    /// The level's parallax layers are in their places when the view is centred on another pixel.
    ParallaxOrigin,
    /// The layer or the map's background looks different, in a way that no changed tile accounts for.
    Picture,
    /// The IntGrid has other auto-tiles in so many cells, away from any change to its values.
    AutoTiles(usize),
    /// These values of the IntGrid have other colours.
    ValueColors(Vec<u32>),
    /// So many tiles came into the layer from the layer of this name, and kept their places.
    TilesMovedFrom(&'a str, usize),
    /// A kind of LDtk entity has another identifier. The map has kept so many entities of that kind.
    EntitiesRenamed(OldNew<&'a str>, usize),
    /// The tileset has replaced the one of this name, tile for tile.
    Replaced(&'a str),
    /// The tileset draws its tiles at another offset.
    TilesetOffset,
    /// The tileset scales its tiles to their places in another way.
    TilesetFit,
    /// The tileset aligns tile objects with their positions in another way.
    TilesetAlignment,
    /// The tileset's tiles with these ids have other pictures.
    TilePictures(Vec<u32>),
    /// The tileset's tiles with these ids have other animations.
    TileAnimations(Vec<u32>),
    /// The tileset's tiles with these ids have other collision shapes.
    TileShapes(Vec<u32>),
    /// A property of the tileset's tile with this id was added, removed or changed.
    TileProperty(u32, PropertyEdit<'a>),
    /// The tileset's tiles with these ids differ in settings that are not drawn, such as their terrains.
    TileSettings(Vec<u32>),
    /// A setting of the node or of the tileset differs.
    Setting(SettingEdit<'a>),
    /// The node has another parent. It had this path.
    MovedInTree(&'a str),
    /// The node's children are in another order.
    ChildOrder,
    /// The layer scales, turns, tints or sorts its tiles in another way.
    Arrangement,
}

impl Edit<'_> {
    /// Whether the edit accounts for differences in many tiles or objects, and so is worth reading before those.
    pub fn is_cause(&self) -> bool {
        matches!(
            self,
            Self::Size(_)
                | Self::Resized(..)
                | Self::Shifted { .. }
                | Self::Replaced(_)
                | Self::TilesMovedFrom(..)
                | Self::EntitiesRenamed(..)
        )
    }
}
