//! The ratatui widget: a map seen through a camera.

mod coordinates;
mod extras;
mod position;

use std::sync::Arc;
#[cfg(feature = "terminal")]
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;

use self::position::Anchor;
use crate::camera::Camera;
use crate::debug::short_debug;
use crate::geometry::{Area, AreaExt, MapCell, MapPixel, Point, Size, screen_cell};
use crate::map::Map;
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
    /// Whether the painter must forget which block lies where before it draws again.
    has_map_changed: bool,
    anchor: Anchor,
    /// Where the map's top left was when the anchor was set. An infinite map may have grown since.
    anchor_origin: Point<MapPixel>,
    area: Rect,
    /// The time on the animation's clock, in milliseconds. `changes_at` is when the last drawn picture next changes.
    time: u64,
    changes_at: Option<u64>,
    /// A number that no other view has. The frame loop uses it as the key for what this view last showed.
    #[cfg(feature = "terminal")]
    pub(crate) id: u64,
}

short_debug!(MapView, |it| { map: it.map.name, camera: it.camera(), area: it.area });

impl MapView {
    /// A view of the map's top left corner. Several views can share a map in an [`Arc`].
    pub fn new(map: impl Into<Arc<Map>>, look: Look) -> Self {
        #[cfg(feature = "terminal")]
        static VIEWS_MADE: AtomicU64 = AtomicU64::new(0);
        let map = map.into();
        Self {
            painter: Painter::new(&map, look),
            anchor_origin: map.bounds.min,
            map,
            has_map_changed: false,
            anchor: Anchor::Corner(Camera::default()),
            area: Rect::ZERO,
            time: 0,
            changes_at: None,
            #[cfg(feature = "terminal")]
            id: VIEWS_MADE.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// The map that the view shows.
    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    /// Gives the map for editing. Only the blocks whose tiles then differ are painted again.
    pub fn map_mut(&mut self) -> &mut Map {
        self.has_map_changed = true;
        Arc::make_mut(&mut self.map)
    }

    /// Replaces the map with a new version of itself. The view stays on the same tiles even if the map has grown
    /// to the left or upwards.
    pub fn set_map(&mut self, map: impl Into<Arc<Map>>) {
        self.map = map.into();
        self.has_map_changed = true;
    }

    /// How the map is drawn.
    pub fn look(&self) -> &Look {
        self.painter.look()
    }

    /// Changes how the map is drawn. A new zoom keeps the centre where it is, or centres on what is followed.
    pub fn set_look(&mut self, look: Look) {
        if look.zoom != self.look().zoom && !self.area.is_empty() {
            self.anchor =
                Anchor::Center(if let Anchor::Following { target, .. } = self.anchor { target } else { self.center() });
        }
        self.painter.set_look(&self.map, look);
    }

    /// The zoom at which the whole map fits the view's area.
    pub fn fitting_zoom(&self) -> f64 {
        Scale::zoom_to_fit(&self.map, self.map.bounds.size(), self.size())
    }

    /// Where the view was last drawn.
    pub fn area(&self) -> Rect {
        self.area
    }

    /// Sets the clock that animated tiles follow. It starts at zero.
    pub fn set_time(&mut self, time: Duration) {
        // The time is capped so that sums of times cannot overflow.
        let time = time.as_millis().min(1 << 62) as u64;
        // When time runs backwards, cached blocks may be wrong: each knows when it goes stale, but not since when it
        // has been valid.
        self.has_map_changed |= time < self.time;
        self.time = time;
    }

    /// The time on the animation's clock when the last drawn picture next changes, or `None` if nothing in it is
    /// animated.
    pub fn next_change(&self) -> Option<Duration> {
        self.changes_at.map(Duration::from_millis)
    }

    fn viewport(&self) -> Viewport {
        Viewport { cells: Area::at(self.camera().cell(), self.size()), time: self.time }
    }

    fn size(&self) -> Size<MapCell> {
        Size::new(self.area.width.into(), self.area.height.into())
    }

    /// The map's cell at the top left of the part of the view that lies in `buffer`, and that part. `None` if no part
    /// does.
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

    /// Makes the view mark the cells that it draws as one column wide, which halves the time of ratatui's diff. Wide
    /// text that is drawn over such a cell goes wrong unless the cell is reset first, as the `Clear` widget does.
    pub fn mark_widths(&mut self) {
        self.painter.marks_widths = true;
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

    /// The painter and the view's state, which `sharpen` needs to repaint the last drawn frame in real pixels.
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
