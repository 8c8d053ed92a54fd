//! The things that lie on a map without being tiles of its grid.

use std::f64::consts::{PI, TAU};
use std::ops::Range;
use std::sync::Arc;

use super::{Flips, GridLayout, Picture, Properties, Property, Rgb, Tile, Tileset, find_property};
use crate::debug::short_debug;
use crate::geometry::{Area, AreaExt, ExactPoint, ExactSize, ExactVector, MapPixel, MapTile, Placement, Point};
use crate::geometry::{Transform, UNIT_CORNERS, Vector};

/// A whole circle is drawn with this many straight sides.
const CIRCLE_SIDES: u32 = 48;

/// A Tiled object or an LDtk entity.
///
/// ```
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let door = map.object("Hut door").unwrap();
/// assert_eq!((door.class.as_str(), door.center().to_tuple()), ("door", (328.0, 264.0)));
/// # anyhow::Ok(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Object {
    /// The id is Tiled's number or LDtk's iid. It is empty if the file has none.
    pub id: String,
    /// The object's name. An LDtk entity's name is its identifier.
    pub name: String,
    /// Tiled's class, which older versions call the type.
    pub class: String,
    /// The kind of outline that the object has.
    pub shape: Shape,
    /// The point that the editor gives as its place, such as a rectangle's top left corner or an entity's pivot.
    pub position: ExactPoint<MapPixel>,
    /// The object's corners, after rotation. A curve has many, and a point has one.
    pub outline: Vec<ExactPoint<MapPixel>>,
    /// The colour that the editor draws the object in.
    pub color: Rgb,
    /// Whether the editor shows the object.
    pub visible: bool,
    /// The properties include those of the object's template and tile. A text object's words are its property `text`.
    pub properties: Vec<Property>,
    /// The line, counted from 1, on which the object starts in [its level's file](super::Level::file), or else in the
    /// map's. It is `None` for a tile's collision shape, and for an object that was made in code.
    pub line: Option<usize>,
    /// The degrees by which the outline has been turned clockwise about the position.
    pub(crate) rotation: f64,
    /// The object's own opacity, from 0 to 1.
    pub(crate) opacity: f64,
    pub(crate) is_hollow: bool,
    /// Whether the object came inside another, as an enemy's hit box does. It then has no label.
    pub(crate) is_part: bool,
    pub(crate) tile: Option<ObjectTile>,
    pub(crate) text: Option<Box<Text>>,
    /// The picture of an LDtk entity.
    pub(crate) picture: Option<Box<Picture>>,
    pub(crate) covered_tiles: Option<Box<CoveredTiles>>,
    /// The index of the object's image among its layer's images.
    pub(crate) image: Option<u32>,
    /// The index of the object's node in its level's [tree](super::SceneTree).
    pub(crate) node: Option<usize>,
}

short_debug!(Object, |it| { name: it.name, class: it.class, shape: it.shape, position: it.position });

/// The kinds of outline that an [`Object`] can have.
///
/// ```
/// use tilescroll::map::Shape;
///
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let round = map.object("Fox").unwrap();
/// assert_eq!((round.shape, round.outline.len()), (Shape::Polygon, 6));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// A point has no size.
    Point,
    /// Tile objects and text are rectangles too.
    Rectangle,
    /// A circle or an oval.
    Ellipse,
    /// A rectangle with two round ends.
    Capsule,
    /// A closed line.
    Polygon,
    /// An open line.
    Polyline,
}

/// The tile that a Tiled object shows.
#[derive(Clone, Debug)]
pub(crate) struct ObjectTile {
    pub tileset: Arc<Tileset>,
    pub id: u32,
    /// The tile's number in the map. A template's tile has none if the map does not list its tileset.
    pub number: Option<i32>,
    pub flips: Flips,
}

/// The tiles of a sheet that an LDtk entity's picture is cut from.
#[derive(Clone, Debug)]
pub(crate) struct CoveredTiles {
    pub tileset: Arc<Tileset>,
    pub columns: Range<u32>,
    pub rows: Range<u32>,
    /// The whole sheet has this many columns.
    pub sheet_columns: u32,
}

impl CoveredTiles {
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        self.rows.clone().flat_map(move |row| self.columns.clone().map(move |column| row * self.sheet_columns + column))
    }
}

/// The coordinate space of a text object, which counts columns and lines of characters.
pub(crate) enum TextCell {}

/// The words of a text object, laid out.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    /// Each entry is the column at which a line starts, and the line's text.
    pub lines: Vec<(f64, String)>,
    pub to_map: Transform<TextCell, MapPixel>,
    pub color: Rgb,
    /// The name and the value of each setting of the font and the alignment. All texts list the same names.
    pub style: Vec<(&'static str, String)>,
}

impl Object {
    /// Tiled draws a layer's objects in this colour, unless the layer has its own.
    pub(crate) const DEFAULT_COLOR: Rgb = Rgb(0xa0, 0xa0, 0xa4);

    pub(crate) fn new(shape: Shape, position: ExactPoint<MapPixel>, outline: Vec<ExactPoint<MapPixel>>) -> Self {
        Self {
            id: String::new(),
            name: String::new(),
            class: String::new(),
            shape,
            position,
            outline,
            color: Self::DEFAULT_COLOR,
            visible: true,
            properties: Properties::new(),
            line: None,
            rotation: 0.0,
            opacity: 1.0,
            is_hollow: false,
            is_part: false,
            tile: None,
            text: None,
            picture: None,
            covered_tiles: None,
            image: None,
            node: None,
        }
    }

    /// Returns the object's name, or else its class, or else the name of its shape.
    pub fn label(&self) -> &str {
        let kind = match self.shape {
            _ if self.tile.is_some() => "tile",
            _ if self.text.is_some() => "text",
            shape => shape.name(),
        };
        [self.name.as_str(), &self.class].into_iter().find(|name| !name.is_empty()).unwrap_or(kind)
    }

    /// Returns the object's first property that has this name.
    pub fn property(&self, name: &str) -> Option<&Property> {
        find_property(&self.properties, name)
    }

    /// The tile that a Tiled tile object shows. Its number is -1 if only the object's template lists the tileset.
    pub fn tile(&self) -> Option<Tile<'_>> {
        let ObjectTile { tileset, id, number, flips } = self.tile.as_ref()?;
        Some(Tile { number: number.unwrap_or(-1), flips: *flips, tileset: Some(tileset), id: *id })
    }

    /// The picture of a tile object or of an LDtk entity, at its own size and not flipped.
    pub fn picture(&self) -> Option<Picture> {
        self.picture.as_deref().cloned().or_else(|| self.tile()?.picture())
    }

    /// Returns the middle of the object's [bounds](Self::bounds), or the position of a point.
    pub fn center(&self) -> ExactPoint<MapPixel> {
        if self.shape == Shape::Point { self.position } else { self.bounds().exact_center() }
    }

    /// Returns the pixels that the object touches, which are at least one.
    pub fn bounds(&self) -> Area<MapPixel> {
        let touched = Area::around(self.outline.iter().copied());
        // The last row and column hold only the far edge of the outline.
        Area::new(touched.min, (touched.max - Vector::one()).max(touched.min + Vector::one()))
    }

    /// Whether a point is inside the object. Nothing is inside a point or an open line.
    pub fn contains(&self, point: ExactPoint<MapPixel>) -> bool {
        // A ray from the point to the right crosses the outline an odd number of times if it starts inside.
        let crossings = self.shape.edges(&self.outline).filter_map(|edge| crossing(edge, point.y));
        self.shape.is_closed() && crossings.filter(|&x| point.x < x).count() % 2 == 1
    }

    /// Copies the object to another place, as when a tile's collision shape is put on the map.
    pub(super) fn transformed(&self, transform: &Transform<MapPixel, MapPixel>) -> Self {
        let mut copy = self.clone();
        for point in copy.outline.iter_mut().chain([&mut copy.position]) {
            *point = transform.transform_point(*point);
        }
        copy
    }

    pub(super) fn is_at(&self, pixel: ExactPoint<MapPixel>, layout: GridLayout) -> bool {
        let is_in_tile = |point: ExactPoint<MapPixel>| layout.tile_at(point) == layout.tile_at(pixel);
        let passes_through = |[from, to]: [ExactPoint<MapPixel>; 2]| {
            let nearest = (pixel - from).dot(to - from) / (to - from).square_length().max(1e-9);
            is_in_tile(from.lerp(to, nearest.clamp(0.0, 1.0)))
        };
        match self.shape {
            Shape::Polyline => self.shape.edges(&self.outline).any(passes_through),
            _ => self.contains(pixel) || is_in_tile(self.bounds().exact_center()),
        }
    }

    /// Returns the tile at the object's position. On the object's edge, that is the tile on the inside.
    pub fn tile_in(&self, layout: GridLayout) -> Point<MapTile> {
        let inwards = self.bounds().exact_center() - self.position;
        let nudge = ExactVector::new(inwards.x.signum(), 2.0 * inwards.y.signum()) * 1e-3;
        layout.tile_at(self.position + nudge)
    }
}

/// The x at which an edge crosses a horizontal line.
pub(crate) fn crossing<Space>([from, to]: [ExactPoint<Space>; 2], y: f64) -> Option<f64> {
    ((from.y > y) != (to.y > y)).then(|| from.lerp(to, (y - from.y) / (to.y - from.y)).x)
}

impl Shape {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Point => "point",
            Self::Rectangle => "rectangle",
            Self::Ellipse => "ellipse",
            Self::Capsule => "capsule",
            Self::Polygon => "polygon",
            Self::Polyline => "polyline",
        }
    }

    pub(crate) fn is_closed(self) -> bool {
        !matches!(self, Self::Point | Self::Polyline)
    }

    /// The two ends of each side of an outline.
    pub(crate) fn edges<P: Copy>(self, outline: &[P]) -> impl Iterator<Item = [P; 2]> {
        let back_to_start = outline.first().filter(|_| self.is_closed());
        outline.iter().zip(outline.iter().skip(1).chain(back_to_start)).map(|(&from, &to)| [from, to])
    }
}

pub(crate) fn rectangle<Space>(frame: Placement<Space>) -> Vec<ExactPoint<Space>> {
    UNIT_CORNERS.map(|corner| frame.transform_point(corner)).into()
}

pub(crate) fn ellipse<Space>(frame: Placement<Space>) -> Vec<ExactPoint<Space>> {
    let around = (0..CIRCLE_SIDES).map(|step| (f64::from(step) * TAU / f64::from(CIRCLE_SIDES)).sin_cos());
    around.map(|(sin, cos)| frame.transform_point(ExactPoint::new(0.5 + cos / 2.0, 0.5 + sin / 2.0))).collect()
}

/// Returns the outline of a capsule whose box has its top left corner at 0,0.
pub(crate) fn capsule<Space>(size: ExactSize<Space>) -> Vec<ExactPoint<Space>> {
    let radius = size.width.min(size.height) / 2.0;
    let near = ExactPoint::splat(radius);
    let far = size.to_vector().to_point() - near.to_vector();
    // The outline is a quarter circle about each corner's centre, clockwise from the bottom right.
    let centers = [far, ExactPoint::new(near.x, far.y), near, ExactPoint::new(far.x, near.y)];
    let steps = CIRCLE_SIDES / 4;
    let quarter = |(index, center): (u32, ExactPoint<Space>)| {
        (0..=steps).map(move |step| {
            let (sin, cos) = ((f64::from(index) + f64::from(step) / f64::from(steps)) * PI / 2.0).sin_cos();
            center + ExactVector::new(cos, sin) * radius
        })
    };
    (0..).zip(centers).flat_map(quarter).collect()
}
