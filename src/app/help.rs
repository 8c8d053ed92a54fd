//! The panel that lists every key.

use ratatui::layout::Rect;

use super::ink::{Ink, Tone, centred};
use crate::map::Problem;

const KEYS: [(&str, &str); 18] = [
    ("arrows hjkl wasd", "move one cell; hold to glide"),
    ("with Shift", "move a whole tile"),
    ("PgUp PgDn", "move a screen up or down"),
    ("Home End", "go to the top left, the bottom right"),
    ("mouse", "drag or wheel to move, click to pick a tile"),
    ("g", "go to a tile x,y, a level or an object"),
    ("+ -", "zoom in, zoom out"),
    ("0", "fit the map, or go back"),
    ("m", "minimap; click it to jump"),
    ("i", "inspect a tile; [ ] scroll the panel"),
    ("1-9", "show or hide a layer"),
    ("v", "list all layers"),
    ("#", "tile grid"),
    ("o", "outline objects"),
    ("Space", "pause animation"),
    ("Ctrl-L Ctrl-Z", "redraw, suspend"),
    ("?", "this help"),
    ("Esc q Ctrl-C", "quit; Esc closes a panel first"),
];

/// Below the keys come as many of the map's problems as there is room for.
pub(super) fn draw(ink: &mut Ink, screen: Rect, problems: &[Problem]) -> Rect {
    let area = centred(screen, if problems.is_empty() { 66 } else { 80 }, KEYS.len() + problems.len() + 2);
    let mut rows = ink.panel(area, "keys").rows();
    for ((keys, meaning), row) in KEYS.into_iter().zip(&mut rows) {
        let rest = ink.text(row, &format!("{keys:18}"), Tone::Accent);
        ink.text(rest, meaning, Tone::Plain);
    }
    for (row, problem) in rows.zip(problems) {
        ink.text(row, &problem.to_string(), Tone::Dim);
    }
    area
}
