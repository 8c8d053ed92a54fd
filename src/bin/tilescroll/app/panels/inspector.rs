//! The panel that tells all about the tile under the cursor.

mod report;

use ratatui::layout::Rect;
use tilescroll::geometry::AreaExt;

use self::report::Report;
use super::pager::Pager;
use crate::app::document::Document;
use crate::app::overlay::Overlay;
use crate::app::screen::screen_area;

/// The inspector's least width, which leaves the middle of an 80-column screen in view.
const LEAST_WIDTH: u16 = 35;
const MOST_WIDTH: u16 = 60;

/// Draws the inspector at the bottom left, or at the bottom right if it would hide the cursor there. On a narrow screen
/// it takes the bottom or the top instead.
pub(super) fn draw(pager: &mut Pager, overlay: &mut Overlay, document: &Document) -> Rect {
    let view = document.view();
    let screen = view.area();
    let cursor = document.cursor();
    let is_narrow = screen.width < 2 * LEAST_WIDTH;
    let width = if is_narrow { screen.width } else { (screen.width / 4).clamp(LEAST_WIDTH, MOST_WIDTH) };
    let report = Report::of(view, cursor, usize::from(width.saturating_sub(4)).max(8));
    let most_rows = if is_narrow { (screen.height / 2).saturating_sub(2).max(5) } else { screen.height };
    let height = (report.lines.len() + 2).min(most_rows.min(screen.height).into()) as u16;
    let mut area = Rect::new(screen.x, screen.bottom() - height, width, height);
    if screen_area(area).overlaps(cursor.tile_frame(view)) {
        area = if is_narrow { Rect { y: screen.y, ..area } } else { Rect { x: screen.right() - width, ..area } };
    }
    let tile = cursor.tile(view);
    pager.draw(overlay, area, &format!("tile {},{}", tile.x, tile.y), report.lines.len(), |overlay, index| {
        overlay.span(&report.lines[index].text, report.lines[index].role).into()
    });
    area
}
