//! The status line.

use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Widget};

use super::overlay::{Overlay, Role};
use crate::geometry::{ExactPointExt, ExactVector, Vector, screen_cell};
use crate::paint::Look;
use crate::view::MapView;

/// The longest that fits is shown.
const HINTS: [&str; 4] = [
    "arrows move  +/- zoom  g go to  m minimap  i inspect  ? help  q quit ",
    "arrows move  +/- zoom  ? help  q quit ",
    "arrows move  ? help  q quit ",
    "? help  q quit ",
];
const BLANK_HINTS: &str = "nothing here: 0 fits  ? help  q quit ";
/// The position gives way before the map's name gets shorter than this.
const SHORTEST_NAME: usize = 12;

/// What the viewer says about the last key.
pub(super) enum Message {
    Note(String),
    Error(String),
}

impl Message {
    pub fn note(text: &str) -> Self {
        Self::Note(text.to_owned())
    }
}

/// What the line says after the name and the position.
#[derive(Clone, Copy)]
pub(super) enum Notice<'a> {
    Hints {
        /// The view is all one colour.
        is_blank: bool,
    },
    Note(&'a str),
    Error(&'a str),
    Prompt(&'a str),
}

pub(super) fn draw(overlay: &mut Overlay, row: Rect, view: &MapView, notice: Notice, is_paused: bool) {
    let room = usize::from(row.width);
    let state = state(view, is_paused);
    let name_room = room.saturating_sub(state.len()).max(SHORTEST_NAME);
    let name: String = " ".chars().chain(view.map().name.chars()).take(name_room).collect();
    let heading = overlay.span(&name, Role::Accent) + overlay.span(&state, Role::Plain);
    let spare = room.saturating_sub(heading.width());

    let with_message = |text: &str, role: Role| {
        let message = overlay.span(&format!(" {text} "), role);
        // A long message matters more than the name and the position.
        if message.width() <= spare { heading.clone() + message } else { message.into() }
    };
    let line = match notice {
        Notice::Prompt(typed) => prompt(overlay, typed, room),
        Notice::Note(text) => with_message(text, Role::Accent),
        Notice::Error(text) => with_message(text, Role::Error),
        Notice::Hints { .. } => heading,
    };
    overlay.cover(row, Paragraph::new(line));
    if let Notice::Hints { is_blank } = notice {
        let mut choices = is_blank.then_some(BLANK_HINTS).into_iter().chain(HINTS);
        let hints = choices.find(|hints| hints.len() <= spare).unwrap_or_default();
        // Against the right edge, where a longer position does not move them.
        overlay.span(hints, Role::Dim).into_right_aligned_line().render(row, overlay.buffer);
    }
}

/// The end of what was typed stays in view, with a cursor after it.
fn prompt(overlay: &Overlay, typed: &str, room: usize) -> Line<'static> {
    let question = overlay.span(" go to x,y or a name: ", Role::Accent);
    let hidden = (question.width() + typed.chars().count() + 1).saturating_sub(room);
    let shown: String = typed.chars().skip(hidden).collect();
    question + overlay.span(&shown, Role::Plain) + overlay.span(" ", Role::Selected)
}

fn state(view: &MapView, is_paused: bool) -> String {
    let zoom = view.look().zoom;
    let problems = view.map().problems().len();
    let parts = [
        Some(position(view)),
        (zoom != Look::default().zoom).then(|| format!("zoom {}", rounded(zoom))),
        is_paused.then(|| "paused".to_owned()),
        // The help panel lists them.
        (problems > 0).then(|| format!("{problems} not drawn")),
    ];
    format!("  {}  ", Vec::from_iter(parts.into_iter().flatten()).join("  "))
}

/// The tile at the top left, and how many cells of it are out of view.
fn position(view: &MapView) -> String {
    let layout = view.map().layout;
    let corner = screen_cell(view.area().as_position());
    // Just inside the corner, which may lie on the edge between tiles.
    let tile = layout.tile_at(view.pixel_under(corner.to_f64(), None) + ExactVector::splat(1e-3));
    let tile_corner = view.to_screen(None).transform_point(layout.tile_box(tile).min.to_f64()).nearest();
    let hidden = (corner - tile_corner).max(Vector::zero());
    format!("tile {},{} +{},{}", tile.x, tile.y, hidden.x, hidden.y)
}

/// To three figures, or to a whole number.
fn rounded(zoom: f64) -> f64 {
    if zoom < 100.0 { format!("{zoom:.2e}").parse().unwrap_or(zoom) } else { zoom.round() }
}
