//! The status line.

use ratatui::layout::Rect;

use super::ink::{Ink, Tone, columns};
use crate::map::Point;
use crate::paint::Look;
use crate::view::MapView;

/// The most that fit are shown.
const HINTS: [&str; 4] = [
    "arrows move  +/- zoom  g go to  m minimap  i inspect  ? help  q quit",
    "arrows move  +/- zoom  ? help  q quit",
    "arrows move  ? help  q quit",
    "? help  q quit",
];

const BLANK_HINTS: &str = "nothing here: 0 fits  ? help  q quit";

/// What the line says after the name and the position.
#[derive(Clone, Copy)]
pub(super) enum Notice<'a> {
    /// With whether the view is all one colour.
    Hints {
        is_blank: bool,
    },
    Message(&'a str),
    Error(&'a str),
    Prompt(&'a str),
}

pub(super) fn draw(ink: &mut Ink, row: Rect, view: &MapView, notice: Notice, is_paused: bool) {
    ink.fill(row, Tone::Dim);
    let (place, room) = (place(view, is_paused), usize::from(row.width));
    let name =
        String::from_iter(" ".chars().chain(view.map().name.chars()).take(room.saturating_sub(place.len()).max(12)));
    let heading = |ink: &mut Ink| {
        let rest = ink.text(row, &name, Tone::Accent);
        ink.text(rest, &place, Tone::Plain)
    };
    match notice {
        Notice::Prompt(typed) => {
            let rest = ink.text(row, " go to x,y or a name: ", Tone::Accent);
            let hidden = (typed.chars().count() + 1).saturating_sub(rest.width.into());
            let rest = ink.text(rest, &String::from_iter(typed.chars().skip(hidden)), Tone::Plain);
            ink.text(rest, " ", Tone::Selected);
        }
        Notice::Message(text) | Notice::Error(text) => {
            // A long message matters more than the name and the position.
            let rest = if columns(&name) + place.len() + columns(text) + 2 <= room { heading(ink) } else { row };
            ink.text(
                rest,
                &format!(" {text} "),
                if let Notice::Error(_) = notice { Tone::Error } else { Tone::Accent },
            );
        }
        Notice::Hints { is_blank } => {
            let rest = heading(ink);
            let mut choices = is_blank.then_some(BLANK_HINTS).into_iter().chain(HINTS);
            if let Some(hints) = choices.find(|hints| hints.len() < rest.width.into()) {
                // Against the right edge, where a longer position does not move them.
                let width = hints.len() as u16 + 1;
                ink.text(Rect { x: rest.right() - width, width, ..rest }, hints, Tone::Dim);
            }
        }
    }
}

fn place(view: &MapView, is_paused: bool) -> String {
    let (zoom, problems) = (view.look().zoom, view.map().problems().len());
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
    let (lattice, corner) = (view.map().lattice, view.area().as_position());
    // Just inside the corner, which may lie on the edge between tiles.
    let tile = lattice.tile_at(view.corner_pixel().map(|at| at + 1e-3));
    let start = Point::nearest(view.to_screen().apply(lattice.tile_box(tile).corner().exact()));
    format!(
        "tile {},{} +{},{}",
        tile.x,
        tile.y,
        (i64::from(corner.x) - start.x).max(0),
        (i64::from(corner.y) - start.y).max(0)
    )
}

/// To three figures, or to a whole number.
fn rounded(zoom: f64) -> f64 {
    if zoom < 100.0 { format!("{zoom:.2e}").parse().unwrap_or(zoom) } else { zoom.round() }
}
