//! The choices that decide how a map appears.

use crate::map::{Affine, Background, Map};

/// How a map is turned into cells.
#[derive(Clone, Debug)]
pub struct Look {
    /// Columns to a tile's width. The height keeps the proportions. It is held between [`Look::MIN_ZOOM`] and
    /// [`Look::MAX_ZOOM`].
    pub zoom: f64,
    /// The colours that the terminal can show.
    pub colors: Colors,
    /// The characters that pixels are drawn with.
    pub glyphs: Glyphs,
    /// In place of the map's own background. With neither, it is black.
    pub background: Option<Background>,
    /// No animation and no parallax.
    pub still: bool,
    /// Lines between the tiles.
    pub grid: bool,
}

impl Look {
    /// The smallest zoom.
    pub const MIN_ZOOM: f64 = 1e-9;
    /// The largest zoom.
    pub const MAX_ZOOM: f64 = 65_536.0;
}

impl Default for Look {
    fn default() -> Self {
        Self { zoom: 8.0, colors: Colors::True, glyphs: Glyphs::Half, background: None, still: false, grid: false }
    }
}

/// How many colours there are to draw with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colors {
    /// Any RGB colour.
    True,
    /// Indexes 16 to 255, which themes leave alone.
    Ansi256,
    /// The sixteen named colours.
    Ansi16,
    /// None: characters stand for lightness and hue.
    None,
}

/// The characters that pixels are drawn with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Glyphs {
    /// Two pixels a cell, in every font
    Half,
    /// 2x2 pixels a cell
    Quad,
    /// 2x3 pixels a cell, in recent fonts
    Sextant,
    /// 2x4 pixels a cell, in few fonts
    Octant,
    /// ASCII only
    Ascii,
}

impl Glyphs {
    /// The pixels in a cell, across and down.
    pub(crate) const fn pixels(self) -> [usize; 2] {
        match self {
            Self::Half => [1, 2],
            Self::Quad | Self::Ascii => [2, 2],
            Self::Sextant => [2, 3],
            Self::Octant => [2, 4],
        }
    }
}

/// Converts between a map's pixels and cells. A cell is twice as high as it is wide.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    /// The pixel at the top left of cell 0,0.
    pub origin: [f64; 2],
    /// The pixels that a cell covers, across and down.
    pub cell: [f64; 2],
}

impl Scale {
    pub fn new(origin: [f64; 2], pixels_per_column: f64) -> Self {
        Self { origin, cell: [pixels_per_column, 2.0 * pixels_per_column] }
    }

    pub fn of(map: &Map, zoom: f64) -> Self {
        let zoom = if zoom.is_nan() { Look::default().zoom } else { zoom.clamp(Look::MIN_ZOOM, Look::MAX_ZOOM) };
        Self::new(map.bounds.corner().exact(), map.zoom_unit / zoom)
    }

    /// The largest zoom at which all of a map fits in so many cells.
    pub fn fitting(map: &Map, (columns, rows): (i64, i64)) -> f64 {
        let across = columns.max(1) as f64 / map.bounds.width().max(1) as f64;
        let down = 2.0 * rows.max(1) as f64 / map.bounds.height().max(1) as f64;
        across.min(down) * map.zoom_unit
    }

    /// Whether a map's tiles are wide enough that lines between them would not hide them.
    pub fn has_room_for_grid(self, map: &Map) -> bool {
        map.lattice.tile.x as f64 >= 3.0 * self.cell[0]
    }

    /// How many columns, or half rows, a length in pixels takes.
    pub fn halves(self, pixels: i64) -> i64 {
        // The margin keeps a rounding error from adding a column.
        (pixels as f64 / self.cell[0] - 1e-6).ceil().clamp(1.0, 2_f64.powi(52)) as i64
    }

    /// A map's size in cells.
    pub fn size(self, map: &Map) -> (i64, i64) {
        (self.halves(map.bounds.width()), (self.halves(map.bounds.height()) + 1) / 2)
    }

    pub fn to_pixels(self, cells: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + cells[axis] * self.cell[axis])
    }

    /// From pixels to cells.
    pub fn affine(self) -> Affine {
        Affine::onto(self.to_cells([0.0; 2]), self.cell.map(f64::recip))
    }

    pub fn to_cells(self, pixels: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (pixels[axis] - self.origin[axis]) / self.cell[axis])
    }
}
