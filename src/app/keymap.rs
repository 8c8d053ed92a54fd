//! The table from keys to commands. The help panel is made from it.

use crossterm::event::KeyCode::{self, Char, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Up};
use crossterm::event::{KeyEvent, KeyModifiers};

use self::Key::{Control, Plain, Shift};
use super::motion::Direction;
use super::panels::Panel;
use super::viewer::Request;

/// Something that the user can ask for with a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    Move(Direction, Stride),
    GoToTopLeft,
    GoToBottomRight,
    OpenPrompt,
    ZoomIn,
    ZoomOut,
    ToggleFit,
    TogglePanel(Panel),
    ScrollInspector {
        lines: isize,
    },
    /// Counted from 0.
    ToggleLayer(usize),
    MoveSelection {
        rows: isize,
    },
    ToggleSelectedLayer,
    NextGlyphs,
    ToggleGrid,
    ToggleOutlines,
    TogglePause,
    /// Closes the front panel, or quits if there is none.
    Back,
    Request(Request),
}

/// How far one key moves the view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stride {
    Cell,
    Tile,
    Page,
}

/// Letters are in lower case. A key that has no binding with Shift does what it does without.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Key {
    Plain(KeyCode),
    Shift(KeyCode),
    Control(char),
}

type Binding = (Key, Command);

/// One row of the help panel, with the keys that it speaks of.
pub(super) struct Row {
    pub label: &'static str,
    pub meaning: &'static str,
    bindings: &'static [Binding],
}

const fn row(label: &'static str, meaning: &'static str, bindings: &'static [Binding]) -> Row {
    Row { label, meaning, bindings }
}

/// The three sets of keys that move, each in the order left, down, up, right.
const fn movement(stride: Stride) -> [Binding; 12] {
    const SETS: [[KeyCode; 4]; 3] = [
        [Left, Down, Up, Right],
        [Char('h'), Char('j'), Char('k'), Char('l')],
        [Char('a'), Char('s'), Char('w'), Char('d')],
    ];
    const DIRECTIONS: [Direction; 4] = [Direction::Left, Direction::Down, Direction::Up, Direction::Right];
    let mut bindings = [(Plain(Esc), Command::Back); 12];
    let mut index = 0;
    while index < bindings.len() {
        let code = SETS[index / 4][index % 4];
        let key = if matches!(stride, Stride::Tile) { Shift(code) } else { Plain(code) };
        bindings[index] = (key, Command::Move(DIRECTIONS[index % 4], stride));
        index += 1;
    }
    bindings
}

const fn layer(digit: char) -> Binding {
    (Plain(Char(digit)), Command::ToggleLayer(digit as usize - '1' as usize))
}

#[rustfmt::skip]
pub(super) const KEYMAP: &[Row] = &[
    row("arrows hjkl wasd", "move one cell; hold to glide", &movement(Stride::Cell)),
    row("with Shift", "move a whole tile", &movement(Stride::Tile)),
    row("PgUp PgDn", "move a screen up or down", &[
        (Plain(PageUp), Command::Move(Direction::Up, Stride::Page)),
        (Plain(PageDown), Command::Move(Direction::Down, Stride::Page)),
    ]),
    row("Home End", "go to the top left, the bottom right", &[
        (Plain(Home), Command::GoToTopLeft),
        (Plain(End), Command::GoToBottomRight),
    ]),
    row("mouse", "drag or wheel to move, click to pick a tile", &[]),
    row("g", "go to a tile x,y, a level or an object", &[(Plain(Char('g')), Command::OpenPrompt)]),
    row("+ -", "zoom in, zoom out", &[
        (Plain(Char('+')), Command::ZoomIn),
        (Plain(Char('=')), Command::ZoomIn),
        (Plain(Char('-')), Command::ZoomOut),
        (Plain(Char('_')), Command::ZoomOut),
    ]),
    row("0", "fit the map, or go back", &[(Plain(Char('0')), Command::ToggleFit)]),
    row("m", "minimap; click it to jump", &[(Plain(Char('m')), Command::TogglePanel(Panel::Minimap))]),
    row("i", "inspect a tile; [ ] scroll the panel", &[
        (Plain(Char('i')), Command::TogglePanel(Panel::Inspector)),
        (Plain(Char('[')), Command::ScrollInspector { lines: -4 }),
        (Plain(Char(']')), Command::ScrollInspector { lines: 4 }),
    ]),
    row("1-9", "show or hide a layer", &[
        layer('1'), layer('2'), layer('3'), layer('4'), layer('5'), layer('6'), layer('7'), layer('8'), layer('9'),
    ]),
    row("v", "list all layers", &[(Plain(Char('v')), Command::TogglePanel(Panel::Layers))]),
    row("p", "real pixels, or other glyphs", &[(Plain(Char('p')), Command::NextGlyphs)]),
    row("#", "tile grid", &[(Plain(Char('#')), Command::ToggleGrid)]),
    row("o", "outline objects", &[(Plain(Char('o')), Command::ToggleOutlines)]),
    row("Space", "pause animation", &[(Plain(Char(' ')), Command::TogglePause)]),
    row("Ctrl-L Ctrl-Z", "redraw, suspend", &[
        (Control('l'), Command::Request(Request::Redraw)),
        (Control('z'), Command::Request(Request::Suspend)),
    ]),
    row("?", "this help", &[(Plain(Char('?')), Command::TogglePanel(Panel::Help))]),
    row("Esc q Ctrl-C", "quit; Esc closes a panel first", &[
        (Plain(Esc), Command::Back),
        (Plain(Char('q')), Command::Request(Request::Quit)),
        (Control('c'), Command::Request(Request::Quit)),
    ]),
];

fn lookup(wanted: Key) -> Option<Command> {
    KEYMAP.iter().flat_map(|row| row.bindings).find(|(key, _)| *key == wanted).map(|(_, command)| *command)
}

pub(super) fn command_for(event: KeyEvent) -> Option<Command> {
    let code = match event.code {
        Char(letter) if event.modifiers.contains(KeyModifiers::CONTROL) => return lookup(Control(letter)),
        // These are the desktop's shortcuts.
        Char(_) if event.modifiers.contains(KeyModifiers::SUPER) => return None,
        Char(letter) => Char(letter.to_ascii_lowercase()),
        code => code,
    };
    let shifted = event.modifiers.contains(KeyModifiers::SHIFT).then(|| lookup(Shift(code))).flatten();
    shifted.or_else(|| lookup(Plain(code)))
}

/// While a list is open, the keys that move up and down move its selection.
pub(super) fn command_in_list(event: KeyEvent) -> Option<Command> {
    const PAGE_ROWS: isize = 10;
    let rows = match command_for(event) {
        _ if matches!(event.code, Enter | Char(' ')) => return Some(Command::ToggleSelectedLayer),
        Some(Command::Move(direction @ (Direction::Up | Direction::Down), stride)) => {
            direction.step().y as isize * if stride == Stride::Page { PAGE_ROWS } else { 1 }
        }
        Some(Command::GoToTopLeft) => isize::MIN,
        Some(Command::GoToBottomRight) => isize::MAX,
        other => return other,
    };
    Some(Command::MoveSelection { rows })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_binding_hides_another() {
        for (key, command) in KEYMAP.iter().flat_map(|row| row.bindings) {
            assert_eq!(lookup(*key), Some(*command), "{key:?}");
        }
    }
}
