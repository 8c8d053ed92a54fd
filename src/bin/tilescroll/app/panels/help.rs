//! The panel that lists every key, and the map's problems.

use ratatui::layout::Rect;
use ratatui::text::Line;
use tilescroll::map::Problem;

use super::pager::Pager;
use crate::app::keymap::KEYMAP;
use crate::app::overlay::{Overlay, Role, centered};
use crate::text::wrap;

const LABEL_COLUMNS: usize = 11;
/// The width of one column of keys. Two such columns and the borders fill 80 columns.
const KEY_COLUMNS: usize = 38;
const BORDER_COLUMNS: usize = 4;
const MOST_PROBLEMS: usize = 100;

pub(super) fn draw(pager: &mut Pager, overlay: &mut Overlay, screen: Rect, problems: &[Problem]) -> Rect {
    let room = usize::from(screen.width).saturating_sub(BORDER_COLUMNS);
    let has_two_columns = room >= 2 * KEY_COLUMNS;
    let width = if has_two_columns { 2 * KEY_COLUMNS } else { room.clamp(LABEL_COLUMNS + 1, KEY_COLUMNS) };
    let mut lines = key_lines(overlay, width.min(KEY_COLUMNS));
    if has_two_columns {
        let right = lines.split_off(lines.len().div_ceil(2));
        lines.iter_mut().zip(right).for_each(|(left, right)| left.extend(right));
    }
    let problems = problems.iter().take(MOST_PROBLEMS).flat_map(|problem| wrap(&problem.to_string(), width));
    lines.extend(problems.map(|text| Line::from(overlay.span(&text, Role::Dim))));
    let area = centered(screen, width + BORDER_COLUMNS, lines.len() + 2);
    pager.draw(overlay, area, "keys", lines.len(), |_, index| lines[index].clone());
    area
}

/// The help's lines for all keys, each `width` columns wide.
fn key_lines(overlay: &Overlay, width: usize) -> Vec<Line<'static>> {
    let meaning_columns = width - LABEL_COLUMNS;
    let mut lines = Vec::new();
    for row in KEYMAP {
        for (index, meaning) in wrap(row.meaning, meaning_columns).into_iter().enumerate() {
            let label = if index == 0 { row.label } else { "" };
            let label = overlay.span(&format!("{label:LABEL_COLUMNS$}"), Role::Accent);
            lines.push(label + overlay.span(&format!("{meaning:meaning_columns$}"), Role::Plain));
        }
    }
    lines
}
