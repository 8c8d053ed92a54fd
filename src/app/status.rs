//! The status line.

use ratatui::layout::Rect;

use super::ink::{Ink, Tone};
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

/// What takes the place of the hints.
#[derive(Clone, Copy)]
pub(super) enum Notice<'a> {
    None,
    Message(&'a str),
    Error(&'a str),
    Prompt(&'a str),
}

pub(super) fn draw(ink: &mut Ink, row: Rect, view: &MapView, notice: Notice, is_paused: bool) {
    ink.fill(row, Tone::Dim);
    if let Notice::Prompt(typed) = notice {
        let rest = ink.text(row, " go to x,y or a name: ", Tone::Accent);
        let hidden = (typed.chars().count() + 1).saturating_sub(rest.width.into());
        let rest = ink.text(rest, &String::from_iter(typed.chars().skip(hidden)), Tone::Plain);
        ink.text(rest, " ", Tone::Selected);
        return;
    }
    let zoom = view.look().zoom;
    let zoom = if zoom == Look::default().zoom { String::new() } else { format!("  zoom {}", rounded(zoom)) };
    // The help panel lists them.
    let problems = match view.map().problems().len() {
        0 => String::new(),
        count => format!("  {count} not drawn"),
    };
    let place = format!("  {}{zoom}{}{problems}  ", position(view), if is_paused { "  paused" } else { "" });
    let name = String::from_iter(
        " ".chars().chain(view.map().name.chars()).take(usize::from(row.width).saturating_sub(place.len()).max(12)),
    );
    let (text, tone) = match notice {
        Notice::Message(text) => (text, Tone::Accent),
        Notice::Error(text) => (text, Tone::Error),
        Notice::None | Notice::Prompt(_) => ("", Tone::Dim),
    };
    // A long error matters more than the position.
    let mut rest = row;
    if !matches!(notice, Notice::Error(_)) || name.len() + place.len() + text.len() + 2 <= row.width.into() {
        rest = ink.text(rest, &name, Tone::Accent);
        rest = ink.text(rest, &place, Tone::Plain);
    }
    if !text.is_empty() {
        ink.text(rest, &format!(" {text} "), tone);
    } else if let Some(hints) = HINTS.into_iter().find(|hints| hints.len() < rest.width.into()) {
        // Against the right edge, where a longer position does not move them.
        let width = hints.len() as u16 + 1;
        ink.text(Rect { x: rest.right() - width, width, ..rest }, hints, Tone::Dim);
    }
}

/// The tile at the top left, and how many cells of it are out of view.
fn position(view: &MapView) -> String {
    let (lattice, corner) = (view.map().lattice, view.area().as_position());
    let tile = lattice.tile_at(view.pixel_at(corner));
    let start = Point::nearest(view.to_screen().apply(lattice.tile_box(tile).corner().exact()));
    format!(
        "tile {},{} +{},{}",
        tile.x,
        tile.y,
        (i64::from(corner.x) - start.x).max(0),
        (i64::from(corner.y) - start.y).max(0)
    )
}

/// To three figures.
fn rounded(zoom: f64) -> f64 {
    format!("{zoom:.2e}").parse().unwrap_or(zoom)
}
