//! Converts among a view's tiles, pixels and cells.

use ratatui::layout::Position;

use super::MapView;
use crate::geometry::{
    Area, AreaExt, ExactPoint, ExactPointExt, MapCell, MapPixel, MapTile, ScreenCell, Size, TilePos,
};
use crate::geometry::{Transform, Vector, middle_of, position_in, screen_cell};
use crate::map::Parallax;
use crate::paint::Scale;

impl MapView {
    /// The tile under a cell of the screen, unless the cell is outside the view or the map.
    pub fn tile_at(&self, cell: Position) -> Option<TilePos> {
        let pixel = self.pixel_at(cell);
        let tile = self.map.layout.tile_at(pixel);
        let is_on_map = self.map.bounds.contains(pixel.containing()) && self.map.tile_area.contains(tile);
        (self.area.contains(cell) && is_on_map).then_some(TilePos::of(tile))
    }

    /// The cell of the screen at a tile's centre, unless it is out of view.
    pub fn cell_of(&self, tile: TilePos) -> Option<Position> {
        self.cell_of_pixel(self.tile_center(tile))
    }

    /// A tile's width and height in cells, rounded, and at least one each.
    pub fn tile_size_in_cells(&self) -> Size<MapCell> {
        let exact = self.scale().distance_in_cells(self.map.layout.tile.to_f64().to_vector());
        exact.to_point().nearest().to_vector().to_size().max(Size::splat(1))
    }

    /// Converts between the map's pixels and its cells, at the present zoom.
    pub fn scale(&self) -> Scale {
        Scale::of(&self.map, self.look().zoom)
    }

    pub(super) fn tile_center(&self, tile: TilePos) -> ExactPoint<MapPixel> {
        self.map.layout.tile_box(tile.point()).exact_center()
    }

    /// What to add to a cell of the screen to get the cell of a layer with this parallax that shows there.
    pub(super) fn screen_offset(&self, parallax: Option<Parallax>) -> Vector<MapCell> {
        let viewport = self.viewport();
        let layer_camera = viewport.cells.min - self.painter.displacement(&self.map, viewport, parallax);
        layer_camera - screen_cell(self.area.as_position()).cast_unit()
    }

    /// The pixel that lies under a point of the screen, in a layer with this parallax.
    pub fn pixel_under(&self, point: ExactPoint<ScreenCell>, parallax: Option<Parallax>) -> ExactPoint<MapPixel> {
        self.scale().to_pixels(point.cast_unit() + self.screen_offset(parallax).to_f64())
    }

    /// The transform from the pixels of a layer with this parallax to the screen's cells: the inverse of
    /// [`Self::pixel_under`].
    pub fn to_screen(&self, parallax: Option<Parallax>) -> Transform<MapPixel, ScreenCell> {
        self.scale().transform().then_translate(-self.screen_offset(parallax).to_f64()).with_destination()
    }

    /// The pixel in the middle of a cell of the screen.
    pub fn pixel_at(&self, cell: Position) -> ExactPoint<MapPixel> {
        self.pixel_under(middle_of(screen_cell(cell)), None)
    }

    /// The cell of the screen that shows a pixel, unless it is out of view.
    pub fn cell_of_pixel(&self, pixel: ExactPoint<MapPixel>) -> Option<Position> {
        position_in(self.to_screen(None).transform_point(pixel).containing(), self.area)
    }

    /// An area that holds at least the tiles in view. To generate a map as the camera comes near, fill this area and a
    /// margin around it.
    pub fn visible_tiles(&self) -> Area<MapTile> {
        let pixels = self.scale().pixels_of(self.viewport().cells).clip(self.map.bounds);
        let (first, last) = (middle_of(pixels.min), middle_of(pixels.max - Vector::one()));
        let corners = [first, ExactPoint::new(last.x, first.y), ExactPoint::new(first.x, last.y), last];
        let tiles = Area::around(corners.map(|corner| self.map.layout.tile_at(corner).to_f64()));
        // The edge of a staggered grid zigzags.
        let margin = i64::from(!self.map.layout.has_rectangular_tiles());
        tiles.inflate(margin, margin).intersection(&self.map.tile_area).unwrap_or_default()
    }
}
