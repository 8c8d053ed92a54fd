//! Says where a place of the old map lies in the new one.

use crate::geometry::{Area, MapTile, Point, Size, Vector};
use crate::map::{Level, TileGrid};

/// A move of all of a grid's tiles.
#[derive(Clone, Copy, Default)]
pub(super) struct Shift {
    pub by: Vector<MapTile>,
    /// The grid's length along each axis on which tiles that leave it come back at the other edge, and otherwise 0.
    pub period: Size<MapTile>,
}

impl Shift {
    pub fn straight(by: Vector<MapTile>) -> Self {
        Self { by, period: Size::zero() }
    }

    /// Returns the shortest shift that wraps around and has the effect of `by`.
    pub fn wrapping(by: Vector<MapTile>, period: Size<MapTile>) -> Self {
        let half = period.to_vector() / 2;
        let by = Self { by, period }.new_place(half.to_point()) - half.to_point();
        Self { by, period }
    }

    /// Returns a level's shift in the tiles of one of its grids, which in LDtk may have another size.
    pub fn in_tiles_of(self, grid: &TileGrid, level: &Level) -> Self {
        let [from, to] = [level.layout.tile, grid.layout.tile].map(|size| size.to_vector().cast_unit());
        Self { by: self.by.component_mul(from).component_div(to), ..self }
    }

    pub fn new_place(self, old: Point<MapTile>) -> Point<MapTile> {
        self.wrapped(old + self.by)
    }

    pub fn old_place(self, new: Point<MapTile>) -> Point<MapTile> {
        self.wrapped(new - self.by)
    }

    fn wrapped(self, at: Point<MapTile>) -> Point<MapTile> {
        let along = |at: i64, period| at.checked_rem_euclid(period).unwrap_or(at);
        Point::new(along(at.x, self.period.width), along(at.y, self.period.height))
    }

    /// Cuts an area of the new grid at the seams of the wrap. Each part comes with the offset that its tiles have moved by.
    pub fn parts(self, area: Area<MapTile>) -> impl Iterator<Item = (Area<MapTile>, Vector<MapTile>)> {
        let seam = self.wrapped(self.by.to_point());
        let cuts = |min: i64, seam: i64, max, period| [min, if period == 0 { min } else { seam.clamp(min, max) }, max];
        let xs = cuts(area.min.x, seam.x, area.max.x, self.period.width);
        let ys = cuts(area.min.y, seam.y, area.max.y, self.period.height);
        let part = |(x, y): (usize, usize)| Area::new(Point::new(xs[x], ys[y]), Point::new(xs[x + 1], ys[y + 1]));
        let parts = [(0, 0), (1, 0), (0, 1), (1, 1)].map(part).into_iter().filter(|part| !part.is_empty());
        parts.map(move |part| (part, part.min - self.old_place(part.min)))
    }
}
