//! Points, rectangles and transforms, each tagged with the space that it is in, so that mixing spaces does not compile.
//! In every space, y points down. The types are [euclid]'s, and have all its methods.
//!
//! ```text
//! MapTile ─GridLayout─▶ MapPixel ─Scale─▶ MapCell ─camera─▶ ScreenCell
//!                          ▲                 │ 8x4
//! ImagePixel ─▶ UnitSquare ┘              MapBlock
//! ```
//!
//! ```
//! use tilescroll::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, Point, Size, Vector};
//!
//! let room: Area<MapPixel> = Area::at(Point::new(16, 16), Size::new(32, 16));
//! let figure = ExactPoint::new(47.5, 20.0).containing();
//! assert!(room.contains(figure) && !room.contains(figure + Vector::new(1, 0)));
//! ```

use euclid::{Angle, Box2D, Point2D, SideOffsets2D, Size2D, Transform2D, Vector2D};
use ratatui::layout::{Position, Rect};

use crate::error::Error;

/// The columns of a block.
pub(crate) const BLOCK_COLUMNS: usize = 8;
/// The rows of a block.
pub(crate) const BLOCK_ROWS: usize = 4;
pub(crate) const BLOCK_CELLS: usize = BLOCK_COLUMNS * BLOCK_ROWS;
pub(crate) const BLOCK_SIZE: Size<MapCell> = Size::new(BLOCK_COLUMNS as i64, BLOCK_ROWS as i64);

/// The coordinate space of the columns and rows of a grid of tiles.
///
/// ```
/// use tilescroll::geometry::{MapTile, Size};
///
/// assert_eq!(tilescroll::Map::island().tile_area().size(), Size::<MapTile>::new(128, 128));
/// ```
#[derive(Debug)]
pub enum MapTile {}
/// The coordinate space of the whole map's pixels, as its editor draws them.
///
/// ```
/// use tilescroll::geometry::{MapPixel, Size};
///
/// assert_eq!(tilescroll::Map::island().bounds().size(), Size::<MapPixel>::new(1024, 1024));
/// ```
#[derive(Debug)]
pub enum MapPixel {}
/// The coordinate space of terminal cells at the current zoom, counted from the map's top left.
///
/// ```
/// use tilescroll::geometry::{MapCell, Size};
///
/// let map = tilescroll::Map::island();
/// assert_eq!(tilescroll::Scale::of(&map, 8.0).size_of(&map), Size::<MapCell>::new(1024, 512));
/// ```
#[derive(Debug)]
pub enum MapCell {}
/// The coordinate space of blocks: groups of 8x4 map cells, which are painted and cached together.
pub(crate) enum MapBlock {}
/// The coordinate space of a ratatui buffer's cells. Unlike ratatui's own positions, its points may be negative or lie
/// far outside the buffer.
///
/// ```
/// use tilescroll::geometry::{Point, ScreenCell, screen_cell};
///
/// assert_eq!(screen_cell((3, 4).into()), Point::<ScreenCell>::new(3, 4));
/// ```
#[derive(Debug)]
pub enum ScreenCell {}
/// The coordinate space of one image file's pixels.
pub(crate) enum ImagePixel {}
/// The coordinate space of one picture or shape, from 0,0 at its top left to 1,1 at its bottom right.
///
/// ```
/// use tilescroll::geometry::{Area, AreaExt, ExactPoint, MapPixel, Size, UnitSquare};
///
/// let feet = ExactPoint::<UnitSquare>::new(0.5, 1.0);
/// let figure = Area::<MapPixel>::from_size(Size::new(16, 32));
/// assert_eq!(figure.placement().transform_point(feet), ExactPoint::new(8.0, 32.0));
/// ```
#[derive(Debug)]
pub enum UnitSquare {}

/// The position of a whole pixel, tile or cell.
pub type Point<Space> = Point2D<i64, Space>;
/// A step from one point to another.
pub type Vector<Space> = Vector2D<i64, Space>;
/// A width and a height.
pub type Size<Space> = Size2D<i64, Space>;
/// A rectangle that holds its left and top edges, but not its right and bottom ones.
pub type Area<Space> = Box2D<i64, Space>;
/// How far to move each edge of an area outwards.
pub(crate) type Margins<Space> = SideOffsets2D<i64, Space>;

/// A point that may lie within a pixel, tile or cell.
pub type ExactPoint<Space> = Point2D<f64, Space>;
/// A step that may have a fraction.
pub type ExactVector<Space> = Vector2D<f64, Space>;
/// A size that may have a fraction.
pub type ExactSize<Space> = Size2D<f64, Space>;
/// An affine transform, which takes points from one space to another.
pub type Transform<From, To> = Transform2D<f64, From, To>;
/// Where a picture or a shape lies, at any size and angle.
pub type Placement<Space = MapPixel> = Transform<UnitSquare, Space>;

/// A coordinate that is large enough to stand for "no edge", and small enough that sums of it cannot overflow.
const FAR: i64 = 1 << 56;

/// The corners of the unit square, clockwise from the top left.
pub(crate) const UNIT_CORNERS: [ExactPoint<UnitSquare>; 4] =
    [ExactPoint::new(0.0, 0.0), ExactPoint::new(1.0, 0.0), ExactPoint::new(1.0, 1.0), ExactPoint::new(0.0, 1.0)];

/// Rounds down, and saturates. euclid's own casts panic on a number that is out of range, and files can hold those.
fn floor(value: f64) -> i64 {
    (value.floor() as i64).clamp(-FAR, FAR)
}

/// Rounds an exact point to a whole one. Unlike euclid's casts, these methods never panic.
///
/// ```
/// use tilescroll::geometry::{ExactPoint, ExactPointExt, MapPixel};
///
/// let point = ExactPoint::<MapPixel>::new(-0.25, 2.5);
/// assert_eq!((point.containing().to_tuple(), point.nearest().to_tuple()), ((-1, 2), (0, 3)));
/// ```
pub trait ExactPointExt<Space> {
    /// The pixel, tile or cell that the point is in.
    fn containing(self) -> Point<Space>;
    /// The nearest whole point. Halves round up, as they do in Tiled.
    fn nearest(self) -> Point<Space>;
}

impl<Space> ExactPointExt<Space> for ExactPoint<Space> {
    fn containing(self) -> Point<Space> {
        Point::new(floor(self.x), floor(self.y))
    }

    fn nearest(self) -> Point<Space> {
        Point::new(floor(self.x + 0.5), floor(self.y + 0.5))
    }
}

/// The middle of a pixel, tile or cell.
pub fn middle_of<Space>(point: Point<Space>) -> ExactPoint<Space> {
    point.to_f64() + ExactVector::splat(0.5)
}

/// Constructors and operations that euclid lacks for an [`Area`].
///
/// ```
/// use tilescroll::geometry::{Area, AreaExt, MapTile, Point, Size};
///
/// let room = Area::<MapTile>::at(Point::new(2, 2), Size::new(4, 4));
/// assert_eq!(room.clip(Area::from_size(Size::splat(3))).area(), 1);
/// ```
pub trait AreaExt<Space> {
    /// An area that is larger than any map.
    const EVERYWHERE: Self;

    /// Makes an area from its top left corner and its size.
    fn at(corner: Point<Space>, size: Size<Space>) -> Self;
    /// The smallest area that holds all the points.
    fn around(points: impl IntoIterator<Item = ExactPoint<Space>>) -> Self;
    /// The intersection of two areas, which may be empty.
    fn clip(self, other: Self) -> Self;
    /// Whether two areas overlap. Unlike with euclid's `intersects`, an empty area overlaps nothing.
    fn overlaps(self, other: Self) -> bool;
    /// The area's centre, not rounded.
    fn exact_center(self) -> ExactPoint<Space>;
    /// Stretches a picture, from 0,0 to 1,1, over this area.
    fn placement(self) -> Placement<Space>;
}

impl<Space> AreaExt<Space> for Area<Space> {
    const EVERYWHERE: Self = Self::new(Point::new(-FAR, -FAR), Point::new(FAR, FAR));

    #[inline]
    fn at(corner: Point<Space>, size: Size<Space>) -> Self {
        Self::new(corner, Point::new(corner.x.saturating_add(size.width), corner.y.saturating_add(size.height)))
    }

    fn around(points: impl IntoIterator<Item = ExactPoint<Space>>) -> Self {
        union_of(points.into_iter().map(|point| Self::at(point.containing(), Size::splat(1))))
    }

    #[inline]
    fn clip(self, other: Self) -> Self {
        self.intersection_unchecked(&other)
    }

    #[inline]
    fn overlaps(self, other: Self) -> bool {
        !self.clip(other).is_empty()
    }

    fn exact_center(self) -> ExactPoint<Space> {
        self.to_f64().center()
    }

    fn placement(self) -> Placement<Space> {
        upright(self.min.to_f64(), self.to_f64().size())
    }
}

/// The smallest area that holds all the given areas. Empty ones are ignored.
pub(crate) fn union_of<Space>(areas: impl IntoIterator<Item = Area<Space>>) -> Area<Space> {
    areas.into_iter().fold(Area::zero(), |all, area| all.union(&area))
}

/// Scales the point 1,1 to `size`, and moves the origin to `corner`.
pub(crate) fn upright<From, To>(corner: ExactPoint<To>, size: ExactSize<To>) -> Transform<From, To> {
    Transform::new(size.width, 0.0, 0.0, size.height, corner.x, corner.y)
}

/// The transform that rotates clockwise about `pivot`.
pub(crate) fn rotation<Space>(degrees: f64, pivot: ExactPoint<Space>) -> Transform<Space, Space> {
    let (mut sin, mut cos) = Angle::degrees(degrees).sin_cos();
    // Quarter turns must be exact, or pixel centres fall on the wrong side of an edge.
    if degrees % 90.0 == 0.0 {
        sin = sin.round();
        cos = cos.round();
    }
    Transform::new(cos, sin, -sin, cos, pivot.x, pivot.y).pre_translate(-pivot.to_vector())
}

pub(crate) trait PlacementExt<Space> {
    /// Where the picture's top left corner goes.
    fn origin(&self) -> ExactPoint<Space>;
    /// The pixels or cells whose centres the picture may cover.
    fn covered(&self) -> Area<Space>;
}

impl<Space> PlacementExt<Space> for Placement<Space> {
    fn origin(&self) -> ExactPoint<Space> {
        ExactPoint::new(self.m31, self.m32)
    }

    fn covered(&self) -> Area<Space> {
        let corners = UNIT_CORNERS.map(|corner| self.transform_point(corner).nearest());
        Area::new(corners.into_iter().fold(corners[0], Point::min), corners.into_iter().fold(corners[0], Point::max))
    }
}

/// The pixels or cells that an area covers in another space.
pub fn transform_area<From, To>(area: Area<From>, transform: &Transform<From, To>) -> Area<To> {
    area.placement().then(transform).covered()
}

/// Converts a ratatui `Position` to a point.
pub fn screen_cell(position: Position) -> Point<ScreenCell> {
    Point::new(position.x.into(), position.y.into())
}

/// Converts a cell to a ratatui `Position`, or gives `None` if the cell is outside `rect`.
pub fn position_in(cell: Point<ScreenCell>, rect: Rect) -> Option<Position> {
    Some(Position::new(cell.x.try_into().ok()?, cell.y.try_into().ok()?)).filter(|&position| rect.contains(position))
}

/// A tile's column and row. Infinite maps have negative ones.
///
/// ```
/// use tilescroll::TilePos;
///
/// assert_eq!("3,4".parse::<TilePos>()?.moved(-1, 0), TilePos::new(2, 4));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TilePos {
    /// The column.
    pub x: i64,
    /// The row.
    pub y: i64,
}

impl TilePos {
    /// The tile in column `x` of row `y`.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    /// The tile's position as a point. Coordinates that lie far beyond every map are clamped, so that no sum overflows.
    pub fn point(self) -> Point<MapTile> {
        Point::new(self.x, self.y).clamp(Point::splat(-1 << 40), Point::splat(1 << 40))
    }

    /// The tile that a point stands for.
    pub(crate) fn of(point: Point<MapTile>) -> Self {
        Self::new(point.x, point.y)
    }

    /// The tile that lies `columns` to the right of this one and `rows` below it.
    #[must_use]
    pub const fn moved(self, columns: i64, rows: i64) -> Self {
        Self::new(self.x.saturating_add(columns), self.y.saturating_add(rows))
    }

    /// The tiles of an area, in reading order.
    pub fn all_in(area: Area<MapTile>) -> impl Iterator<Item = Self> {
        let rows = if area.is_empty() { 0..0 } else { area.y_range() };
        rows.flat_map(move |y| area.x_range().map(move |x| Self::new(x, y)))
    }
}

impl From<(i64, i64)> for TilePos {
    fn from((x, y): (i64, i64)) -> Self {
        Self::new(x, y)
    }
}

impl From<Point<MapTile>> for TilePos {
    fn from(point: Point<MapTile>) -> Self {
        Self::of(point)
    }
}

impl From<TilePos> for Point<MapTile> {
    fn from(tile: TilePos) -> Self {
        tile.point()
    }
}

/// Prints the column and the row, as in `3,4`.
impl std::fmt::Display for TilePos {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{},{}", self.x, self.y)
    }
}

/// Parses a column and a row, as in `3,4`. A space or a semicolon may stand for the comma.
impl std::str::FromStr for TilePos {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let words = text.split([',', ' ', ';']).filter(|word| !word.is_empty());
        match words.map(|word| word.parse().ok()).collect::<Option<Vec<i64>>>().as_deref() {
            Some(&[x, y]) => Ok(Self::new(x, y)),
            _ => Err(Error::invalid(format!("{text:?} is not a tile: write one like 3,4"))),
        }
    }
}
