//! The ratatui widget: a map seen through a camera.

use std::sync::Arc;
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::widgets::Widget;

use crate::camera::Camera;
use crate::map::{Affine, Map, Point, TilePos};
use crate::paint::{Look, Painter, Scale, Shot};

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
    map_changed: bool,
    marks_widths: bool,
    aim: Aim,
    area: Rect,
    time: u64,
    changes_at: Option<u64>,
}

#[derive(Clone, Copy)]
enum Aim {
    Corner(Camera),
    /// A map pixel. It holds through zooms, so that out and in again returns to the same view.
    Centre([f64; 2]),
}

impl MapView {
    /// A view of the map's top left corner. Several views can share a map in an [`Arc`].
    pub fn new(map: impl Into<Arc<Map>>, look: Look) -> Self {
        let map = map.into();
        Self {
            painter: Painter::new(&map, look),
            map,
            map_changed: false,
            marks_widths: false,
            aim: Aim::Corner(Camera::default()),
            area: Rect::ZERO,
            time: 0,
            changes_at: None,
        }
    }

    /// The map.
    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    /// The map, to change. Only the blocks whose tiles differ are painted again.
    pub fn map_mut(&mut self) -> &mut Map {
        self.map_changed = true;
        Arc::make_mut(&mut self.map)
    }

    /// Replaces the map with a new version of itself. The view stays on the same tiles even if the map has grown
    /// to the left or upwards.
    pub fn set_map(&mut self, map: Map) {
        let old_corner = self.scale().origin;
        (self.map, self.map_changed) = (Arc::new(map), true);
        if let Aim::Corner(camera) = self.aim {
            let growth = Point::nearest(self.scale().to_cells(old_corner));
            self.aim = Aim::Corner(camera.moved(growth.x, growth.y));
        }
    }

    /// How the map is drawn.
    pub fn look(&self) -> &Look {
        self.painter.look()
    }

    /// Changes how the map is drawn. A new zoom keeps the centre where it is.
    pub fn set_look(&mut self, look: Look) {
        if look.zoom != self.look().zoom && !self.area.is_empty() {
            self.aim = Aim::Centre(self.centre());
        }
        self.painter = Painter::new(&self.map, look);
        self.painter.mark_widths(self.marks_widths);
    }

    /// The zoom at which the whole map fits the view's area.
    pub fn fitting_zoom(&self) -> f64 {
        Scale::fitting(&self.map, self.size())
    }

    /// Where the view was last drawn.
    pub fn area(&self) -> Rect {
        self.area
    }

    /// Tells the view where it will be drawn, so that positions are right before it is. Drawing does this too.
    pub fn set_area(&mut self, area: Rect) {
        if std::mem::replace(&mut self.area, area) != area && matches!(self.aim, Aim::Corner(_)) {
            self.aim = Aim::Corner(self.camera());
        }
    }

    /// The cell at the top left, kept so that the view stays on the map.
    pub fn camera(&self) -> Camera {
        let camera = match self.aim {
            Aim::Corner(camera) => camera,
            Aim::Centre(pixel) => {
                let [x, y] = self.scale().to_cells(pixel);
                let corner =
                    Point::nearest([x - f64::from(self.area.width) / 2.0, y - f64::from(self.area.height) / 2.0]);
                Camera::new(corner.x, corner.y)
            }
        };
        camera.clamped(self.scale().size(&self.map), self.size())
    }

    /// Moves the camera to a cell.
    pub fn set_camera(&mut self, camera: Camera) {
        self.aim = Aim::Corner(camera);
    }

    /// Moves the camera by some cells.
    pub fn scroll(&mut self, columns: i64, rows: i64) {
        self.set_camera(self.camera().moved(columns, rows));
    }

    /// Keeps a tile in the middle, as far as the map's edges allow, until the camera is moved.
    pub fn center_on(&mut self, tile: TilePos) {
        self.centre_on_pixel(self.tile_centre(tile));
    }

    /// The tile under a cell of the screen, unless the cell is outside the view or the map.
    pub fn tile_at(&self, cell: Position) -> Option<TilePos> {
        let pixel = self.pixel_at(cell);
        let tile = self.map.lattice.tile_at(pixel);
        let on_map = self.map.bounds.contains(Point::containing(pixel)) && self.map.has_tile(tile);
        (self.area.contains(cell) && on_map).then_some(tile)
    }

    /// The cell of the screen at a tile's centre, unless it is out of view.
    pub fn cell_of(&self, tile: TilePos) -> Option<Position> {
        let Point { x, y } = Point::containing(self.to_screen().apply(self.tile_centre(tile)));
        Some(Position::new(x.try_into().ok()?, y.try_into().ok()?)).filter(|&cell| self.area.contains(cell))
    }

    /// Sets the clock that animated tiles follow. It starts at zero.
    pub fn set_time(&mut self, time: Duration) {
        let time = time.as_millis() as u64;
        self.map_changed |= time < self.time;
        self.time = time;
    }

    /// The time on that clock when the picture that was last drawn changes, if anything in it is animated.
    pub fn next_change(&self) -> Option<Duration> {
        self.changes_at.map(Duration::from_millis)
    }

    /// Only for callers that reset a cell before they draw over it.
    pub(crate) fn mark_widths(&mut self) {
        self.marks_widths = true;
        self.painter.mark_widths(true);
    }

    /// The camera on each plane of the picture that was last drawn. With parallax they move at their own rates.
    pub(crate) fn plane_cameras(&self) -> impl Iterator<Item = Camera> {
        self.painter.plane_cameras(&self.map, self.shot())
    }

    fn shot(&self) -> Shot {
        Shot { camera: self.camera(), size: self.size(), time: self.time }
    }

    pub(crate) fn scale(&self) -> Scale {
        Scale::of(&self.map, self.look().zoom)
    }

    fn size(&self) -> (i64, i64) {
        (self.area.width.into(), self.area.height.into())
    }

    fn tile_centre(&self, tile: TilePos) -> [f64; 2] {
        let near = |coordinate: i64| coordinate.clamp(-1 << 40, 1 << 40);
        self.map.lattice.tile_box(TilePos::new(near(tile.x), near(tile.y))).centre()
    }

    /// The map pixel that is meant to be in the middle.
    pub(crate) fn centre(&self) -> [f64; 2] {
        let (camera, extent) = (self.camera(), self.scale().size(&self.map));
        let middle = |start: i64, view: u16, extent: i64| start as f64 + extent.min(view.into()) as f64 / 2.0;
        match self.aim {
            Aim::Centre(pixel) => pixel,
            Aim::Corner(_) => self
                .scale()
                .to_pixels([middle(camera.x, self.area.width, extent.0), middle(camera.y, self.area.height, extent.1)]),
        }
    }

    pub(crate) fn centre_on_pixel(&mut self, pixel: [f64; 2]) {
        self.aim = Aim::Centre(pixel);
    }

    /// The map pixel at the view's top left corner.
    pub(crate) fn corner_pixel(&self) -> [f64; 2] {
        let camera = self.camera();
        self.scale().to_pixels([camera.x as f64, camera.y as f64])
    }

    /// The map pixel in the middle of a cell of the screen.
    pub(crate) fn pixel_at(&self, cell: Position) -> [f64; 2] {
        let camera = self.camera();
        let middle = |start: i64, cell: u16, edge: u16| start as f64 + f64::from(cell) - f64::from(edge) + 0.5;
        self.scale().to_pixels([middle(camera.x, cell.x, self.area.x), middle(camera.y, cell.y, self.area.y)])
    }

    /// From map pixels to cells of the screen.
    pub(crate) fn to_screen(&self) -> Affine {
        let (scale, camera) = (self.scale(), self.camera());
        let shift = [f64::from(self.area.x) - camera.x as f64, f64::from(self.area.y) - camera.y as f64];
        scale.affine().then(Affine::moving(shift))
    }
}

impl Widget for &mut MapView {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        self.set_area(area);
        if std::mem::take(&mut self.map_changed) {
            self.painter.map_changed(&self.map);
        }
        let (shot, seen) = (self.shot(), area.intersection(buffer.area));
        let corner = Point::new(i64::from(seen.x) - i64::from(area.x), i64::from(seen.y) - i64::from(area.y));
        self.changes_at = if seen.is_empty() { None } else { self.painter.draw(&self.map, shot, corner, seen, buffer) };
    }
}
