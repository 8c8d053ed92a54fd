//! The panel that tells all about one tile.

mod report;

use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Widget};

use self::report::Report;
use crate::app::overlay::{Overlay, Role};
use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, MapTile, Point, ScreenCell};
use crate::geometry::{screen_area, transform_area};
use crate::view::MapView;

/// Leaves the middle of an 80-column screen in view.
const LEAST_WIDTH: u16 = 35;
const MOST_WIDTH: u16 = 60;

#[derive(Default)]
pub(in crate::app) struct Inspector {
    /// The pixel that was last clicked. Without one, the middle of the view is inspected.
    picked: Option<ExactPoint<MapPixel>>,
    first_shown_line: usize,
}

impl Inspector {
    pub fn pick(&mut self, pixel: Option<ExactPoint<MapPixel>>) {
        self.picked = pixel;
    }

    pub fn forget_pick_out_of_view(&mut self, view: &MapView) {
        let screen = screen_area(view.area());
        self.picked.take_if(|pixel| !screen.contains(view.to_screen(None).transform_point(*pixel).containing()));
    }

    pub fn scroll_by(&mut self, lines: isize) {
        self.first_shown_line = self.first_shown_line.saturating_add_signed(lines);
    }

    fn pixel(&self, view: &MapView) -> ExactPoint<MapPixel> {
        self.picked.unwrap_or_else(|| view.center())
    }

    fn tile(&self, view: &MapView) -> Point<MapTile> {
        view.map().layout.tile_at(self.pixel(view))
    }

    /// The tile's cells, and one more all round.
    fn marker(&self, view: &MapView) -> Area<ScreenCell> {
        transform_area(view.map().layout.tile_box(self.tile(view)), &view.to_screen(None)).inflate(1, 1)
    }

    /// Draws a frame around the tile, on the map.
    pub fn mark_tile(&self, overlay: &mut Overlay, view: &MapView) {
        overlay.rectangle(self.marker(view), view.area(), Role::Accent);
    }

    /// It stands at the bottom left, or at the bottom right if it would hide the tile there.
    pub fn draw(&mut self, overlay: &mut Overlay, view: &MapView) -> Rect {
        let screen = view.area();
        let width = (screen.width / 4).clamp(LEAST_WIDTH, MOST_WIDTH).min(screen.width);
        let report = Report::of(view, self.pixel(view), usize::from(width.saturating_sub(4)).max(8));
        let height = (report.lines.len() + 2).min(screen.height.into()) as u16;
        let mut area = Rect::new(screen.x, screen.bottom() - height, width, height);
        if screen_area(area).overlaps(self.marker(view)) {
            area.x = screen.right() - width;
        }

        let hidden_lines = report.lines.len().saturating_sub(height.saturating_sub(2).into());
        self.first_shown_line = self.first_shown_line.min(hidden_lines);
        let tile = self.tile(view);
        let hint = if hidden_lines > 0 { "  [ ] scroll" } else { "" };
        let inside = overlay.panel(area, &format!("tile {},{}{hint}", tile.x, tile.y));
        let shown = report.lines[self.first_shown_line..].iter().take(inside.height.into());
        let lines: Vec<Line> = shown.map(|line| overlay.span(&line.text, line.role).into()).collect();
        Paragraph::new(lines).render(inside, overlay.buffer);
        area
    }
}
