//! Where the view is, in cells.

/// The columns of a block.
pub(crate) const BLOCK_COLUMNS: usize = 8;
/// The rows of a block.
pub(crate) const BLOCK_ROWS: usize = 4;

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
    /// A camera at a cell.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    /// The 8x4 block that the cell is in. At the default zoom a square tile is one block.
    pub const fn coarse(self) -> (i64, i64) {
        (self.x >> 3, self.y >> 2)
    }

    /// The cell's offset into its block.
    pub const fn fine(self) -> (usize, usize) {
        ((self.x & 7) as usize, (self.y & 3) as usize)
    }

    /// The camera after a move of some cells.
    #[must_use]
    pub const fn moved(self, columns: i64, rows: i64) -> Self {
        Self::new(self.x.saturating_add(columns), self.y.saturating_add(rows))
    }

    /// The nearest camera whose view stays on the map. A map smaller than the view sits at its top left.
    pub(crate) fn clamped(self, map: (i64, i64), view: (i64, i64)) -> Self {
        Self::new(self.x.min(map.0 - view.0).max(0), self.y.min(map.1 - view.1).max(0))
    }
}
