//! Points, rectangles and transforms on a plane whose y axis points down.

use std::ops::{Add, Sub};

/// Far enough to stand for "no edge", and small enough that sums of it cannot overflow.
const FAR: i64 = 1 << 56;

/// A tile's column and row. Infinite maps have negative ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Point {
    pub x: i64,
    pub y: i64,
}

impl Point {
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    /// Halves round up, as they do in Tiled.
    pub fn nearest([x, y]: [f64; 2]) -> Self {
        Self::new(whole(x + 0.5), whole(y + 0.5))
    }

    pub fn containing([x, y]: [f64; 2]) -> Self {
        Self::new(whole(x), whole(y))
    }

    pub fn exact(self) -> [f64; 2] {
        [self.x as f64, self.y as f64]
    }
}

fn whole(value: f64) -> i64 {
    (value.floor() as i64).clamp(-FAR, FAR)
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

/// A rectangle that holds its left and top edges, but not its right and bottom ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Area {
    pub left: i64,
    pub top: i64,
    pub right: i64,
    pub bottom: i64,
}

impl Area {
    pub const EVERYWHERE: Self = Self { left: -FAR, top: -FAR, right: FAR, bottom: FAR };

    pub const fn sized(width: i64, height: i64) -> Self {
        Self { left: 0, top: 0, right: width, bottom: height }
    }

    pub const fn at(corner: Point, width: i64, height: i64) -> Self {
        Self::sized(width, height).moved(corner)
    }

    /// The smallest area that holds all the points.
    pub fn around(points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let pixels = points.into_iter().map(|point| Self::at(Point::containing(point), 1, 1));
        pixels.fold(Self::default(), Self::union)
    }

    pub const fn corner(self) -> Point {
        Point::new(self.left, self.top)
    }

    pub const fn width(self) -> i64 {
        self.right - self.left
    }

    pub const fn height(self) -> i64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> [f64; 2] {
        [(self.left + self.right) as f64 / 2.0, (self.top + self.bottom) as f64 / 2.0]
    }

    pub const fn is_empty(self) -> bool {
        self.right <= self.left || self.bottom <= self.top
    }

    pub const fn contains(self, point: Point) -> bool {
        self.left <= point.x && point.x < self.right && self.top <= point.y && point.y < self.bottom
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    pub const fn moved(self, by: Point) -> Self {
        Self { left: self.left + by.x, top: self.top + by.y, right: self.right + by.x, bottom: self.bottom + by.y }
    }

    pub const fn relative_to(self, origin: Point) -> Self {
        self.moved(Point::new(-origin.x, -origin.y))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => self.outermost(other),
        }
    }

    /// The outer one of each pair of edges.
    pub fn outermost(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// Moves each edge by the same edge of `by`.
    pub const fn stretched(self, by: Self) -> Self {
        Self {
            left: self.left + by.left,
            top: self.top + by.top,
            right: self.right + by.right,
            bottom: self.bottom + by.bottom,
        }
    }
}

/// Maps (u, v) to `origin + u * across + v * down`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Affine {
    pub origin: [f64; 2],
    pub across: [f64; 2],
    pub down: [f64; 2],
}

impl Affine {
    pub const UNIT_SQUARE: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];

    /// Takes the unit square to a rectangle.
    pub fn onto(corner: [f64; 2], [width, height]: [f64; 2]) -> Self {
        Self { origin: corner, across: [width, 0.0], down: [0.0, height] }
    }

    pub fn onto_area(area: Area) -> Self {
        Self::onto(area.corner().exact(), [area.width() as f64, area.height() as f64])
    }

    pub fn moving(by: [f64; 2]) -> Self {
        Self::onto(by, [1.0, 1.0])
    }

    /// Turns clockwise about `pivot`.
    pub fn turning(degrees: f64, pivot: [f64; 2]) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        // Quarter turns must be exact, or pixel centres fall on the wrong side of an edge.
        let (sin, cos) = if degrees % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) };
        Self::moving(pivot.map(|at| -at)).then(Self { origin: pivot, across: [cos, sin], down: [-sin, cos] })
    }

    pub fn apply(self, [u, v]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + u * self.across[axis] + v * self.down[axis])
    }

    pub fn then(self, next: Self) -> Self {
        let linear = Self { origin: [0.0; 2], ..next };
        Self { origin: next.apply(self.origin), across: linear.apply(self.across), down: linear.apply(self.down) }
    }

    /// That of the unit square, afterwards. It is negative if the square is mirrored.
    pub fn area(self) -> f64 {
        self.across[0] * self.down[1] - self.across[1] * self.down[0]
    }

    pub fn inverse(self) -> Option<Self> {
        let ([a, b], [c, d]) = (self.across, self.down);
        let area = self.area();
        let linear = Self { origin: [0.0; 2], across: [d / area, -b / area], down: [-c / area, a / area] };
        area.is_normal().then(|| Self::moving(self.origin.map(|at| -at)).then(linear))
    }

    /// The pixels whose centres the unit square may cover.
    pub fn bounds(self) -> Area {
        let corners = Area::around(Self::UNIT_SQUARE.map(|corner| self.apply(corner).map(|at| at + 0.5)));
        Area { right: corners.right - 1, bottom: corners.bottom - 1, ..corners }
    }
}
