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

/// One thing that differs in an object that both maps have.
#[derive(Clone, Debug, PartialEq)]
pub enum ObjectEdit<'a> {
    /// The object was moved from this tile to another.
    MovedFrom(TilePos),
    /// The object was moved by so many pixels, within its tile.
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
    /// A property was added, removed or changed. The side that lacks it is `None`.
    Property(OldNew<Option<&'a Property>>),
}

/// One thing that differs in a map, a level, a layer or a tileset.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit<'a> {
    /// Only the new map has the level or the layer.
    Added,
    /// Only the old map has the level or the layer.
    Removed,
    /// The level or the layer has another name.
    Name(OldNew<&'a str>),
    /// A property was added, removed or changed. The side that lacks it is `None`.
    Property(OldNew<Option<&'a Property>>),
    /// The map has another background colour.
    Background(OldNew<Option<Rgb>>),
    /// The level has another size. An infinite one has `None`.
    Size(OldNew<Option<Size<MapTile>>>),
    /// The level's tiles have another size.
    TileSize(OldNew<Size<MapPixel>>),
    /// The level has another [orientation](crate::map::GridLayout::orientation_name).
    Orientation(OldNew<&'static str>),
    /// The level's grid has another stagger, skew or drawing order.
    Grid,
    /// The level's layers are in another order.
    LayerOrder,
    /// The level's top left corner is elsewhere in its world.
    Place(OldNew<Point<MapPixel>>),
    /// The layer was shown, with `true`, or hidden.
    Visible(bool),
    /// The layer has another opacity, in percent.
    Opacity(OldNew<u8>),
    /// The layer has another tint.
    Tint,
    /// The layer's grid has another offset from its level's.
    Offset(OldNew<Vector<MapPixel>>),
    /// The layer has other parallax factors.
    Parallax(OldNew<ExactVector<MapPixel>>),
    /// The layer looks different, though none of its tile numbers has changed.
    Picture,
    /// The tileset draws its tiles at another offset.
    TilesetOffset,
    /// The tileset's tiles with these ids have other pictures.
    TilePictures(Vec<u32>),
    /// The tileset's tiles with these ids have other animations.
    TileAnimations(Vec<u32>),
    /// The tileset's tiles with these ids have other collision shapes.
    TileShapes(Vec<u32>),
    /// A property of the tileset's tile with this id was added, removed or changed.
    TileProperty(u32, OldNew<Option<&'a Property>>),
}
