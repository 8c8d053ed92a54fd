//! The camera: a view's position on a map, counted in terminal cells.

use crate::geometry::{Area, AreaExt, BLOCK_SIZE, MapBlock, MapCell, Point, Size, Vector};

/// The cell of the map that is at the view's top left.
///
/// ```
/// let camera = tilescroll::Camera::new(100, 126);
/// assert_eq!(camera.coarse(), (12, 31));
/// assert_eq!(camera.fine(), (4, 2));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Camera {
    /// Columns from the map's left edge.
    pub x: i64,
    /// Rows from the map's top edge.
    pub y: i64,
}

impl Camera {
    /// Makes a camera at column `x` and row `y` of the map's cells.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    /// The 8x4 block that holds the camera's cell. At the default zoom a square tile is one block.
    pub const fn coarse(self) -> (i64, i64) {
        (self.x >> 3, self.y >> 2)
    }

    /// The camera's offset within its 8x4 block, in columns and rows.
    pub const fn fine(self) -> (usize, usize) {
        ((self.x & 7) as usize, (self.y & 3) as usize)
    }

    /// The camera after a move of some cells.
    #[must_use]
    pub const fn moved(self, columns: i64, rows: i64) -> Self {
        Self::new(self.x.saturating_add(columns), self.y.saturating_add(rows))
    }

    pub(crate) const fn at(cell: Point<MapCell>) -> Self {
        Self::new(cell.x, cell.y)
    }

    pub(crate) const fn cell(self) -> Point<MapCell> {
        Point::new(self.x, self.y)
    }

    /// The nearest camera whose view stays on the map. A map smaller than the view sits at its top left.
    pub(crate) fn clamped(self, map: Size<MapCell>, view: Size<MapCell>) -> Self {
        let furthest = Point::zero() + (map - view);
        Self::at(self.cell().min(furthest).max(Point::zero()))
    }
}

/// The 8x4 block that holds a cell.
#[inline]
pub(crate) fn block_of(cell: Point<MapCell>) -> Point<MapBlock> {
    Camera::at(cell).coarse().into()
}

#[inline]
pub(crate) fn cells_of(block: Point<MapBlock>) -> Area<MapCell> {
    Area::at(Point::new(block.x * BLOCK_SIZE.width, block.y * BLOCK_SIZE.height), BLOCK_SIZE)
}

/// The blocks that hold some cells.
#[inline]
pub(crate) fn blocks_of(cells: Area<MapCell>) -> Area<MapBlock> {
    if cells.is_empty() {
        return Area::zero();
    }
    Area::new(block_of(cells.min), block_of(cells.max - Vector::one()) + Vector::one())
}
