//! The panel that lists every key.

use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Widget};

use crate::app::keymap::KEYMAP;
use crate::app::overlay::{Overlay, Role, centered};
use crate::map::Problem;

/// Below the keys come as many of the map's problems as there is room for.
pub(super) fn draw(overlay: &mut Overlay, screen: Rect, problems: &[Problem]) -> Rect {
    let area = centered(screen, if problems.is_empty() { 66 } else { 80 }, KEYMAP.len() + problems.len() + 2);
    let inside = overlay.panel(area, "keys");
    let keys = KEYMAP
        .iter()
        .map(|row| overlay.span(&format!("{:18}", row.label), Role::Accent) + overlay.span(row.meaning, Role::Plain));
    let problems = problems.iter().map(|problem| Line::from(overlay.span(&problem.to_string(), Role::Dim)));
    let lines: Vec<Line> = keys.chain(problems).take(inside.height.into()).collect();
    Paragraph::new(lines).render(inside, overlay.buffer);
    area
}
