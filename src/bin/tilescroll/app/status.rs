//! The status line: where you are, and what the last key did. When room is short it drops whole parts.

use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;
use tilescroll::Look;

use super::document::Document;
use super::overlay::{Overlay, Role};
use crate::source::Catalog;
use crate::text::{columns, counted, shortened, wrap};

/// The spaces after each part.
const GAP: usize = 2;
/// The most rows that a message takes. One that is longer than the status line takes rows from the map.
const MOST_MESSAGE_ROWS: usize = 12;
const HELP: &str = "? help";
const QUIT: &str = "q quit";

/// What the viewer says about the last key.
#[derive(Clone, PartialEq)]
pub(super) enum Message {
    Note(String),
    Error(String),
}

impl Message {
    pub fn note(text: &str) -> Self {
        Self::Note(text.to_owned())
    }
}

pub(super) struct Status<'a> {
    pub document: &'a Document,
    pub catalog: &'a Catalog,
    pub message: Option<Message>,
    /// Words such as "paused", which are never dropped.
    pub modes: Vec<&'static str>,
    /// Keys that are worth knowing now, the most useful first.
    pub hints: &'a [&'a str],
}

/// How important a part of the status line is. When room is short, the later variants are dropped first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Importance {
    Mode,
    Help,
    Name,
    Tile,
    WorldName,
    Quit,
    Problems,
    Zoom,
    Hint,
}

struct Part {
    text: String,
    role: Role,
    importance: Importance,
}

impl Status<'_> {
    /// Draws the status line, and returns the rows that it has taken.
    pub fn draw(&self, overlay: &mut Overlay, screen: Rect) -> Rect {
        let Some(row) = screen.rows().next_back() else { return Rect::ZERO };
        let room = usize::from(row.width);
        let (text, role) = match &self.message {
            Some(Message::Note(text)) => (text, Role::Accent),
            Some(Message::Error(text)) => (text, Role::Error),
            None => {
                let (keys, place) =
                    fitting(self.parts(), room).into_iter().partition(|part| matches!(part.role, Role::Dim));
                overlay.cover(row, line_of(overlay, place, " ", "  "));
                // The hints stand against the right edge, where a longer position does not move them.
                let mut keys = line_of(overlay, keys, "", "  ").right_aligned();
                keys.spans.pop();
                (keys + overlay.span(" ", Role::Dim)).render(row, overlay.buffer());
                return row;
            }
        };
        let text = Vec::from_iter(self.modes.iter().copied().chain([text.as_str()])).join("  ");
        let mut lines = wrap(&text, room.saturating_sub(2));
        let height = lines.len().min(MOST_MESSAGE_ROWS).min(usize::from(screen.height).div_ceil(2));
        if height < lines.len() {
            lines[height - 1].push('…');
        }
        let area = Rect { y: screen.bottom() - height as u16, height: height as u16, ..row };
        // A message matters more than the name and the position.
        let spare = if height == 1 { room.saturating_sub(columns(&lines[0]) + 2) } else { 0 };
        let is_place = |part: &Part| !matches!(part.role, Role::Dim) && part.importance != Importance::Mode;
        for (text, row) in lines.iter().zip(area.rows()) {
            let place = fitting(self.parts().into_iter().filter(is_place).collect(), spare);
            let margin = if place.is_empty() { "" } else { " " };
            overlay.cover(row, line_of(overlay, place, margin, "  ") + overlay.span(&format!(" {text} "), role));
        }
        area
    }

    /// All parts of the status line, from left to right.
    fn parts(&self) -> Vec<Part> {
        let view = self.document.view();
        let map = view.map();
        let cursor = self.document.cursor();
        let mut parts = Vec::new();
        let mut add = |text: &str, role: Role, importance: Importance| {
            parts.push(Part { text: text.to_owned(), role, importance })
        };
        let level = cursor.level(view);
        let with_namesake = self.document.map_index().filter(|&index| self.catalog.has_namesake(index));
        let name = with_namesake.map_or(map.name().to_owned(), |index| self.catalog.name(index));
        match level {
            Some(level) if map.is_world() => {
                add(&name, Role::Accent, Importance::WorldName);
                add(&map.levels()[level].name, Role::Accent, Importance::Name);
            }
            _ => add(&name, Role::Accent, Importance::Name),
        }
        let tile = cursor.tile(view);
        let place = if level.is_some() { format!("tile {},{}", tile.x, tile.y) } else { "between levels".to_owned() };
        add(&place, Role::Plain, Importance::Tile);
        if view.look().zoom != Look::default().zoom {
            add(&format!("zoom {}", rounded(view.look().zoom)), Role::Plain, Importance::Zoom);
        }
        self.modes.iter().for_each(|mode| add(mode, Role::Plain, Importance::Mode));
        // Problems are only counted here, since the help panel lists them.
        if !map.problems().is_empty() {
            add(&counted(map.problems().len(), "problem"), Role::Plain, Importance::Problems);
        }
        self.hints.iter().for_each(|hint| add(hint, Role::Dim, Importance::Hint));
        add(HELP, Role::Dim, Importance::Help);
        add(QUIT, Role::Dim, Importance::Quit);
        parts
    }
}

/// The most important parts that fit in `room` columns, in their original order.
fn fitting(mut parts: Vec<Part>, mut room: usize) -> Vec<Part> {
    // The position gets at least this much room. Otherwise hints would come and go with each digit, and each change
    // costs bytes.
    const STEADY_TILE_COLUMNS: usize = "tile 100,100".len();
    let mut by_importance: Vec<&mut Part> = parts.iter_mut().collect();
    by_importance.sort_by_key(|part| part.importance);
    for part in by_importance {
        if part.importance == Importance::Name {
            part.text = fitting_name(&part.text, room.saturating_sub(GAP));
        }
        match room.checked_sub(columns(&part.text) + GAP) {
            Some(left) if part.importance == Importance::Tile => {
                room = left.saturating_sub(STEADY_TILE_COLUMNS.saturating_sub(part.text.len()));
            }
            Some(left) => room = left,
            None => part.text.clear(),
        }
    }
    parts.retain(|part| !part.text.is_empty());
    parts
}

/// Shortens a name to fit: it loses its extension first, and then its last words. With little room it is left whole, so
/// that the caller drops it.
fn fitting_name(name: &str, room: usize) -> String {
    const LEAST_ROOM: usize = 24;
    if columns(name) <= room || room < LEAST_ROOM {
        return name.to_owned();
    }
    shortened(name.rsplit_once('.').map_or(name, |(stem, _)| stem), room)
}

fn line_of(overlay: &Overlay, parts: Vec<Part>, before: &str, after_each: &str) -> Line<'static> {
    let spans =
        parts.iter().flat_map(|part| [overlay.span(&part.text, part.role), overlay.span(after_each, Role::Dim)]);
    std::iter::once(overlay.span(before, Role::Dim)).chain(spans).collect()
}

/// Rounds a zoom to three significant figures, or from 100 up to a whole number.
fn rounded(zoom: f64) -> f64 {
    if zoom < 100.0 { format!("{zoom:.2e}").parse().unwrap_or(zoom) } else { zoom.round() }
}
