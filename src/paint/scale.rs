//! Converts between a map's pixels and cells.

use super::Look;
use crate::geometry::{ExactPoint, ExactSize, ExactVector, MapCell, MapPixel, Size, Transform, upright};
use crate::map::Map;

/// Converts between a map's pixels and its cells at one zoom. A cell is twice as high as it is wide.
///
/// ```
/// use tilescroll::Scale;
///
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let scale = Scale::of(&map, 8.0);
/// // A tile of 16x16 pixels takes 8 columns and 4 rows.
/// assert_eq!(scale.to_cells((16.0, 16.0).into()).to_tuple(), (8.0, 4.0));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Scale {
    /// The pixel at the top left of cell 0,0.
    pub origin: ExactPoint<MapPixel>,
    /// The pixels that a cell covers.
    pub cell: ExactSize<MapPixel>,
}

impl Scale {
    pub(crate) fn new(origin: ExactPoint<MapPixel>, pixels_per_column: f64) -> Self {
        Self { origin, cell: ExactSize::new(pixels_per_column, 2.0 * pixels_per_column) }
    }

    /// The scale of a map at a zoom.
    pub fn of(map: &Map, zoom: f64) -> Self {
        let zoom = if zoom.is_nan() { Look::default().zoom } else { zoom.clamp(Look::MIN_ZOOM, Look::MAX_ZOOM) };
        Self::new(map.bounds.min.to_f64(), map.zoom_unit / zoom)
    }

    /// The largest zoom at which a part of a map, `pixels` in size, fits in `room`.
    pub fn zoom_to_fit(map: &Map, pixels: Size<MapPixel>, room: Size<MapCell>) -> f64 {
        let room = room.max(Size::splat(1)).to_f64();
        let pixels = pixels.max(Size::splat(1)).to_f64();
        (room.width / pixels.width).min(2.0 * room.height / pixels.height) * map.zoom_unit
    }

    /// Whether a map's tiles are wide enough that lines between them would not hide them.
    pub fn has_room_for_grid(self, map: &Map) -> bool {
        map.layout.tile.width as f64 >= 3.0 * self.cell.width
    }

    /// How many columns, or half rows, a length in pixels takes.
    pub(crate) fn columns_for(self, pixels: i64) -> i64 {
        // The margin keeps a rounding error from adding a column.
        (pixels as f64 / self.cell.width - 1e-6).ceil().clamp(1.0, 2_f64.powi(52)) as i64
    }

    /// The cells that the whole map takes.
    pub fn size_of(self, map: &Map) -> Size<MapCell> {
        Size::new(self.columns_for(map.bounds.width()), (self.columns_for(map.bounds.height()) + 1) / 2)
    }

    /// Converts a position in cells, counted from the map's top left, to pixels.
    pub fn to_pixels(self, cell: ExactPoint<MapCell>) -> ExactPoint<MapPixel> {
        upright(self.origin, self.cell).transform_point(cell)
    }

    /// Converts a position in pixels to cells, counted from the map's top left.
    pub fn to_cells(self, pixel: ExactPoint<MapPixel>) -> ExactPoint<MapCell> {
        self.distance_in_cells(pixel - self.origin).to_point()
    }

    /// Converts a distance in pixels to cells.
    pub(crate) fn distance_in_cells(self, distance: ExactVector<MapPixel>) -> ExactVector<MapCell> {
        distance.component_div(self.cell.to_vector()).cast_unit()
    }

    /// [`Self::to_cells`] as a transform, for areas and shapes.
    pub(crate) fn transform(self) -> Transform<MapPixel, MapCell> {
        upright(self.to_cells(ExactPoint::zero()), ExactSize::new(self.cell.width.recip(), self.cell.height.recip()))
    }
}
