//! The panel that lists every key.

use ratatui::layout::Rect;

use super::ink::{Ink, Tone, centred};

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

pub(super) fn draw(ink: &mut Ink, screen: Rect) -> Rect {
    let area = centred(screen, 66, KEYS.len() + 2);
    for (row, (keys, meaning)) in ink.panel(area, "keys").rows().zip(KEYS) {
        let rest = ink.text(row, &format!("{keys:18}"), Tone::Accent);
        ink.text(rest, meaning, Tone::Plain);
    }
    area
}
