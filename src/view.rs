//! The ratatui widget: a map seen through a camera.

use std::sync::Arc;
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::widgets::Widget;

use crate::camera::Camera;
use crate::debug::short_debug;
use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapCell, MapPixel, ScreenCell, Size, TilePos};
use crate::geometry::{Point, Transform, Vector, middle_of, position_in, screen_cell};
use crate::map::{Map, Parallax};
use crate::paint::{Look, Painter, Scale, Viewport};

/// A map, a camera on it, and the blocks painted so far. Keep it between frames, and draw it as `&mut view`.
///
/// ```
/// use ratatui::{Terminal, backend::TestBackend};
/// use tilescroll::{Look, Map, MapView, TilePos};
///
/// let mut view = MapView::new(Map::island(), Look::default());
/// view.center_on(TilePos::new(64, 64));
/// let mut terminal = Terminal::new(TestBackend::new(80, 24))?;
/// terminal.draw(|frame| frame.render_widget(&mut view, frame.area()))?;
/// assert_eq!(view.tile_at((40, 12).into()), Some(TilePos::new(64, 64)));
/// # anyhow::Ok(())
/// ```
pub struct MapView {
    map: Arc<Map>,
    painter: Painter,
    /// The painter must forget where its blocks are before it draws again.
    has_map_changed: bool,
    anchor: Anchor,
    area: Rect,
    /// The animation's clock, and when the last picture changes on it, in milliseconds.
    time: u64,
    changes_at: Option<u64>,
    #[cfg(feature = "terminal")]
    pub(crate) memory: crate::runtime::ViewMemory,
}

short_debug!(MapView, |it| { map: it.map.name, camera: it.camera(), area: it.area });

/// What stays in its place when the view's size or zoom changes.
#[derive(Clone, Copy)]
enum Anchor {
    Corner(Camera),
    /// It holds through zooms, so that out and in again returns to the same view.
    Center(ExactPoint<MapPixel>),
}

impl MapView {
    /// A view of the map's top left corner. Several views can share a map in an [`Arc`].
    pub fn new(map: impl Into<Arc<Map>>, look: Look) -> Self {
        let map = map.into();
        Self {
            painter: Painter::new(&map, look),
            map,
            has_map_changed: false,
            anchor: Anchor::Corner(Camera::default()),
            area: Rect::ZERO,
            time: 0,
            changes_at: None,
            #[cfg(feature = "terminal")]
            memory: Default::default(),
        }
    }

    /// The map.
    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    /// The map, to change. Only the blocks whose tiles differ are painted again.
    pub fn map_mut(&mut self) -> &mut Map {
        self.has_map_changed = true;
        Arc::make_mut(&mut self.map)
    }

    /// Replaces the map with a new version of itself. The view stays on the same tiles even if the map has grown
    /// to the left or upwards.
    pub fn set_map(&mut self, map: impl Into<Arc<Map>>) {
        let old_corner = self.scale().origin;
        self.map = map.into();
        self.has_map_changed = true;
        if let Anchor::Corner(camera) = self.anchor {
            let growth = self.scale().to_cells(old_corner).nearest();
            self.anchor = Anchor::Corner(camera.moved(growth.x, growth.y));
        }
    }

    /// How the map is drawn.
    pub fn look(&self) -> &Look {
        self.painter.look()
    }

    /// Changes how the map is drawn. A new zoom keeps the centre where it is.
    pub fn set_look(&mut self, look: Look) {
        if look.zoom != self.look().zoom && !self.area.is_empty() {
            self.anchor = Anchor::Center(self.center());
        }
        let marks_widths = self.painter.marks_widths;
        self.painter = Painter::new(&self.map, look);
        self.painter.marks_widths = marks_widths;
    }

    /// The zoom at which the whole map fits the view's area.
    pub fn fitting_zoom(&self) -> f64 {
        Scale::fitting_zoom(&self.map, self.size())
    }

    /// The zoom at which some pixels of the map fit the view's area.
    pub fn zoom_to_fit(&self, pixels: Size<MapPixel>) -> f64 {
        Scale::zoom_to_fit(&self.map, pixels, self.size())
    }

    /// Goes to a part of a level that has something to look at. With no level, it goes to the map's top left if that has
    /// enough. The view must know its area.
    pub fn show_something(&mut self, level: Option<usize>) {
        let seen = self.size().to_f64().to_vector().cast_unit().component_mul(self.scale().cell.to_vector());
        let seen = seen.to_point().nearest().to_vector().to_size().min(self.map.bounds.size()).max(Size::splat(1));
        let center = match level.and_then(|level| self.map.levels().get(level)) {
            Some(level) => Some(level.first_sight(seen)),
            None => self.map.first_sight(seen),
        };
        self.anchor = center.map_or(Anchor::Corner(Camera::default()), Anchor::Center);
    }

    /// Where the view was last drawn.
    pub fn area(&self) -> Rect {
        self.area
    }

    /// Tells the view where it will be drawn, so that positions are right before it is. Drawing does this too.
    pub fn set_area(&mut self, area: Rect) {
        let is_new = area != self.area;
        self.area = area;
        if is_new && matches!(self.anchor, Anchor::Corner(_)) {
            self.anchor = Anchor::Corner(self.camera());
        }
    }

    /// The cell at the top left, kept so that the view stays on the map.
    pub fn camera(&self) -> Camera {
        let wanted = match self.anchor {
            Anchor::Corner(camera) => camera,
            Anchor::Center(pixel) => Camera::at((self.scale().to_cells(pixel) - self.size().to_f64() / 2.0).nearest()),
        };
        wanted.clamped(self.scale().size_of(&self.map), self.size())
    }

    /// Moves the camera to a cell.
    pub fn set_camera(&mut self, camera: Camera) {
        self.anchor = Anchor::Corner(camera);
    }

    /// Moves the camera by some cells.
    pub fn scroll(&mut self, columns: i64, rows: i64) {
        self.set_camera(self.camera().moved(columns, rows));
    }

    /// Keeps a tile in the middle, as far as the map's edges allow, until the camera is moved.
    pub fn center_on(&mut self, tile: TilePos) {
        self.center_on_pixel(self.tile_center(tile));
    }

    /// The tile under a cell of the screen, unless the cell is outside the view or the map.
    pub fn tile_at(&self, cell: Position) -> Option<TilePos> {
        let pixel = self.pixel_under(middle_of(screen_cell(cell)), None);
        let tile = self.map.layout.tile_at(pixel);
        let is_on_map = self.map.bounds.contains(pixel.containing()) && self.map.tile_area.contains(tile);
        (self.area.contains(cell) && is_on_map).then_some(TilePos::of(tile))
    }

    /// The cell of the screen at a tile's centre, unless it is out of view.
    pub fn cell_of(&self, tile: TilePos) -> Option<Position> {
        position_in(self.to_screen(None).transform_point(self.tile_center(tile)).containing(), self.area)
    }

    /// Sets the clock that animated tiles follow. It starts at zero.
    pub fn set_time(&mut self, time: Duration) {
        let time = time.as_millis() as u64;
        // A cached block knows when it goes stale, but not when it came into force.
        self.has_map_changed |= time < self.time;
        self.time = time;
    }

    /// The time on that clock when the picture that was last drawn changes, if anything in it is animated.
    pub fn next_change(&self) -> Option<Duration> {
        self.changes_at.map(Duration::from_millis)
    }

    fn viewport(&self) -> Viewport {
        Viewport { cells: Area::at(self.camera().cell(), self.size()), time: self.time }
    }

    /// The cells that a tile takes, rounded, and at least one.
    pub fn tile_size_in_cells(&self) -> Size<MapCell> {
        let exact = self.scale().distance_in_cells(self.map.layout.tile.to_f64().to_vector());
        exact.to_point().nearest().to_vector().to_size().max(Size::splat(1))
    }

    /// Converts between the map's pixels and its cells, at the present zoom.
    pub fn scale(&self) -> Scale {
        Scale::of(&self.map, self.look().zoom)
    }

    fn size(&self) -> Size<MapCell> {
        Size::new(self.area.width.into(), self.area.height.into())
    }

    fn tile_center(&self, tile: TilePos) -> ExactPoint<MapPixel> {
        self.map.layout.tile_box(tile.point()).exact_center()
    }

    /// The map pixel that is meant to be in the middle. Near the map's edge, another one is.
    pub fn center(&self) -> ExactPoint<MapPixel> {
        match self.anchor {
            Anchor::Center(pixel) => pixel,
            Anchor::Corner(_) => {
                let on_map = Area::at(self.camera().cell(), self.size().min(self.scale().size_of(&self.map)));
                self.scale().to_pixels(on_map.exact_center())
            }
        }
    }

    /// As [`Self::center_on`], for a pixel.
    pub fn center_on_pixel(&mut self, pixel: ExactPoint<MapPixel>) {
        self.anchor = Anchor::Center(pixel);
    }

    /// The part of the view's area that lies in a buffer, after the cell of the map that shows at its top left.
    fn part_in(&self, buffer: &Buffer) -> Option<(Point<MapCell>, Rect)> {
        let visible = self.area.intersection(buffer.area);
        (!visible.is_empty())
            .then(|| (screen_cell(visible.as_position()).cast_unit() + self.screen_offset(None), visible))
    }

    /// Writes the names of objects again, over anything that has been drawn on the map since.
    pub fn draw_labels(&mut self, buffer: &mut Buffer) {
        if let Some((corner, visible)) = self.part_in(buffer) {
            self.painter.draw_labels(&self.map, self.viewport(), corner, visible, buffer);
        }
    }

    /// What to add to a cell of the screen to get the cell of a layer with this parallax that shows there.
    fn screen_offset(&self, parallax: Option<Parallax>) -> Vector<MapCell> {
        let viewport = self.viewport();
        let layer_camera = viewport.cells.min - self.painter.displacement(&self.map, viewport, parallax);
        layer_camera - screen_cell(self.area.as_position()).cast_unit()
    }

    /// The pixel that lies under a point of the screen, in a layer with this parallax.
    pub fn pixel_under(&self, point: ExactPoint<ScreenCell>, parallax: Option<Parallax>) -> ExactPoint<MapPixel> {
        self.scale().to_pixels(point.cast_unit() + self.screen_offset(parallax).to_f64())
    }

    /// Where to centre the view so that a pixel of a layer with this parallax is in the middle.
    pub fn center_showing(&self, pixel: ExactPoint<MapPixel>, parallax: Option<Parallax>) -> ExactPoint<MapPixel> {
        let Some(Parallax { factor, origin }) = parallax.filter(|_| !self.look().still) else { return pixel };
        // With the view centred on c, the pixel is drawn at p + (1 - factor) * (c - origin). That is c when
        // c = origin + (p - origin) / factor. A layer that stays with the view cannot be brought to the middle.
        let solve = |pixel: f64, origin: f64, factor: f64| {
            if factor == 0.0 { pixel } else { origin + (pixel - origin) / factor }
        };
        ExactPoint::new(solve(pixel.x, origin.x, factor.x), solve(pixel.y, origin.y, factor.y))
    }

    /// The map pixel in the middle of what shows. Unlike [`Self::center`], it is never one that is out of view.
    pub fn center_on_screen(&self) -> ExactPoint<MapPixel> {
        let on_map = Area::at(self.camera().cell(), self.size().min(self.scale().size_of(&self.map)));
        let center = self.center();
        if on_map.contains(self.scale().to_cells(center).containing()) {
            center
        } else {
            self.scale().to_pixels(on_map.exact_center())
        }
    }

    /// The pixel of the map that a pixel of a layer with this parallax is now drawn over.
    pub fn drawn_at(&self, pixel: ExactPoint<MapPixel>, parallax: Option<Parallax>) -> ExactPoint<MapPixel> {
        self.pixel_under(self.to_screen(parallax).transform_point(pixel), None)
    }

    /// Marks the cells that it draws as one column wide, which halves the time of ratatui's diff. Wide text that is drawn
    /// over such a cell goes wrong unless the cell is reset first, as the `Clear` widget does.
    pub fn mark_widths(&mut self) {
        self.painter.marks_widths = true;
    }

    /// The inverse of [`Self::pixel_under`].
    pub fn to_screen(&self, parallax: Option<Parallax>) -> Transform<MapPixel, ScreenCell> {
        self.scale().transform().then_translate(-self.screen_offset(parallax).to_f64()).with_destination()
    }
}

#[cfg(feature = "terminal")]
impl MapView {
    /// Draws as much as there is time for, and the rest coarsely. Returns whether all is painted.
    pub(crate) fn render_by(&mut self, deadline: crate::paint::Deadline, area: Rect, buffer: &mut Buffer) -> bool {
        self.painter.set_deadline(deadline);
        self.render(area, buffer);
        !self.painter.is_unfinished()
    }

    /// What it takes to paint the picture that was last drawn in real pixels.
    pub(crate) fn sharp_parts(&mut self, is_at_rest: bool) -> (&mut Painter, crate::paint::SharpView<'_>) {
        let view = crate::paint::SharpView { map: &self.map, viewport: self.viewport(), is_at_rest };
        (&mut self.painter, view)
    }

    pub(crate) fn set_deadline_for_pictures(&mut self, deadline: crate::paint::Deadline) {
        self.painter.set_deadline_for_pictures(deadline);
    }

    /// The camera on each plane of the picture that was last drawn. With parallax they move at their own rates.
    pub(crate) fn plane_cameras(&self) -> impl Iterator<Item = Camera> {
        self.painter.plane_cameras(&self.map, self.viewport())
    }
}

impl Widget for &mut MapView {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        self.set_area(area);
        if std::mem::take(&mut self.has_map_changed) {
            self.painter.map_changed(&self.map);
        }
        self.changes_at = self
            .part_in(buffer)
            .and_then(|(corner, visible)| self.painter.draw(&self.map, self.viewport(), corner, visible, buffer));
        self.draw_labels(buffer);
    }
}
