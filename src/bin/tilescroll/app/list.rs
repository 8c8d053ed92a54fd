//! The one list widget, which serves maps, matches, layers and changes.

use ratatui::layout::{Position, Rect};
use ratatui::text::Line;

use super::overlay::{Overlay, Role};
use super::text_field::TextField;
use crate::text::{columns, shortened};

/// A row's detail is left out if it would be cut to fewer columns than this.
const SHORTEST_DETAIL: usize = 8;
/// The spaces between the parts of a row.
const GAP: usize = 2;

/// One row. When room is short, the detail gives way first, and then the place.
pub(super) struct Row {
    /// A few characters before the name, such as a check box.
    pub prefix: String,
    pub name: String,
    pub detail: String,
    /// The text at the row's right edge, such as where a match is.
    pub place: String,
    pub role: Role,
}

impl Row {
    pub fn new(prefix: &str, name: &str) -> Self {
        let (detail, place) = Default::default();
        Self { prefix: prefix.to_owned(), name: name.to_owned(), detail, place, role: Role::Plain }
    }
}

/// The texts around a list's rows: its title, hints and text field.
pub(super) struct Border<'a> {
    pub title: &'a str,
    /// Hints about keys, for the bottom border. The first that fits is shown.
    pub hints: &'a [&'a str],
    pub field: Option<&'a TextField>,
}

/// A list's selection and scroll position. It holds no rows, so a list of any length costs the same.
#[derive(Default)]
pub(super) struct List {
    selected: usize,
    first_shown: usize,
    /// Where the rows were last drawn.
    rows: Rect,
}

impl List {
    pub fn selected(&self) -> usize {
        self.selected
    }

    pub fn select(&mut self, index: usize) {
        self.selected = index;
    }

    pub fn select_by(&mut self, rows: isize, count: usize) {
        self.selected = self.selected.saturating_add_signed(rows).min(count.saturating_sub(1));
    }

    pub fn row_at(&self, position: Position) -> Option<usize> {
        self.rows.contains(position).then(|| self.first_shown + usize::from(position.y - self.rows.y))
    }

    /// Draws the list in a panel. `row` is called only for the rows that show.
    pub fn draw(
        &mut self,
        overlay: &mut Overlay,
        area: Rect,
        border: &Border,
        count: usize,
        row: impl Fn(usize) -> Row,
    ) {
        let mut inside = overlay.panel(area, border.title);
        overlay.footer(area, border.hints);
        if let Some(field) = border.field.filter(|_| !inside.is_empty()) {
            field.draw(overlay, Rect { height: 1, ..inside });
            inside = Rect { y: inside.y + 1, height: inside.height - 1, ..inside };
        }
        let height = usize::from(inside.height);
        self.select_by(0, count);
        // After a jump out of view, the selection is centred, so that the rows on both sides of it show.
        if self.selected + 1 < self.first_shown || self.selected > self.first_shown + height {
            self.first_shown = self.selected.saturating_sub(height / 2);
        }
        let least_first = (self.selected + 1).saturating_sub(height);
        self.first_shown = self.first_shown.max(least_first).min(self.selected).min(count.saturating_sub(height));
        self.rows = Rect { height: height.min(count) as u16, ..inside };
        for (index, area) in (self.first_shown..count).zip(inside.rows()) {
            let line = line_of(overlay, &row(index), area.width.into(), index == self.selected);
            overlay.cover(area, line);
        }
    }
}

fn line_of(overlay: &Overlay, row: &Row, width: usize, is_selected: bool) -> Line<'static> {
    let room = width.saturating_sub(columns(&row.prefix));
    let kept_for_place = if row.place.is_empty() { 0 } else { (columns(&row.place) + GAP).min(room / 4) };
    let name = shortened(&row.name, room - kept_for_place);
    let room = room.saturating_sub(columns(&name));
    let place = shortened(&row.place, room.saturating_sub(GAP));
    let room = room.saturating_sub(columns(&place));
    let detail_room = room.saturating_sub(2 * GAP);
    let has_room = detail_room >= SHORTEST_DETAIL.min(columns(&row.detail));
    let detail = if has_room { format!("{:GAP$}{}", "", shortened(&row.detail, detail_room)) } else { String::new() };
    let padding = " ".repeat(room.saturating_sub(columns(&detail)));
    let span = |text: &str, role: Role| overlay.span(text, if is_selected { Role::Selected } else { role });
    Line::from_iter([
        span(&row.prefix, Role::Accent),
        span(&name, row.role),
        span(&(detail + &padding), Role::Dim),
        span(&place, Role::Plain),
    ])
}

/// The index after or before `current`, going round at the ends.
pub(super) fn step_round(current: Option<usize>, is_forward: bool, count: usize) -> Option<usize> {
    let last = count.checked_sub(1)?;
    Some(match (current, is_forward) {
        (Some(current), true) if current < last => current + 1,
        (_, true) => 0,
        (Some(current), false) if current > 0 => (current - 1).min(last),
        (_, false) => last,
    })
}
