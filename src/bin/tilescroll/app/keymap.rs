//! The table from keys to commands. The help panel is made from it.

use crossterm::event::KeyCode::{
    self, Backspace, Char, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Tab, Up,
};
use crossterm::event::{KeyEvent, KeyModifiers};
use tilescroll::runtime::Direction;
use tilescroll::runtime::Request;

use self::Key::{Control, Plain, Shift};
use super::panels::{ListKind, Panel};

/// Something that the user can ask for with a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    Move(Direction, Stride),
    GoToTopLeft,
    GoToBottomRight,
    /// Goes to the next match, or to the next change in a comparison.
    GoToNext,
    GoToPrevious,
    FollowDoor,
    GoBack,
    /// Switches between the old map and the new one in a comparison.
    FlipVersion,
    /// Hides or shows the marks of a comparison.
    ToggleMarks,
    ZoomIn,
    ZoomOut,
    NextFit,
    TogglePanel(Panel),
    ScrollText {
        lines: isize,
    },
    /// Shows or hides the layer with this index, counted from 0.
    ToggleLayer(usize),
    MoveSelection {
        rows: isize,
    },
    /// Acts on a list's selected row.
    Choose,
    NextGlyphs,
    ToggleGrid,
    ToggleObjects,
    TogglePause,
    /// Closes the front panel, or else clears the marks on the map, or else quits.
    Cancel,
    Request(Request),
}

/// How far one key moves the view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stride {
    Cell,
    Tile,
    Page,
}

/// A key with its modifier. Letters are in lower case. A key that has no binding with Shift does what it does without.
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
    let mut bindings = [(Plain(Esc), Command::Cancel); 12];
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

const fn panel(key: char, panel: Panel) -> Binding {
    (Plain(Char(key)), Command::TogglePanel(panel))
}

/// Every key, in the order of the help panel. A meaning of up to 25 characters fits on one line of a 40-column screen.
#[rustfmt::skip]
pub(super) const KEYMAP: &[Row] = &[
    row("arrows", "move; also hjkl and wasd", &movement(Stride::Cell)),
    row("with Shift", "move a whole tile", &movement(Stride::Tile)),
    row("PgUp PgDn", "move a screen up or down", &[
        (Plain(PageUp), Command::Move(Direction::Up, Stride::Page)),
        (Plain(PageDown), Command::Move(Direction::Down, Stride::Page)),
    ]),
    row("Home End", "top left, bottom right", &[
        (Plain(Home), Command::GoToTopLeft),
        (Plain(End), Command::GoToBottomRight),
    ]),
    row("mouse", "drag, wheel, or pick", &[]),
    row("+ -", "zoom in, zoom out", &[
        (Plain(Char('+')), Command::ZoomIn),
        (Plain(Char('=')), Command::ZoomIn),
        (Plain(Char('-')), Command::ZoomOut),
        (Plain(Char('_')), Command::ZoomOut),
    ]),
    row("0", "fit level, all, or undo", &[(Plain(Char('0')), Command::NextFit)]),
    row("f", "list the maps", &[panel('f', Panel::List(ListKind::Maps))]),
    row("/ g", "find, or go to x,y", &[
        panel('/', Panel::List(ListKind::Matches)),
        panel('g', Panel::List(ListKind::Matches)),
    ]),
    row("n N", "next, previous match", &[
        (Plain(Char('n')), Command::GoToNext),
        (Shift(Char('n')), Command::GoToPrevious),
    ]),
    row("Enter e", "take a door, list doors", &[
        (Plain(Enter), Command::FollowDoor),
        panel('e', Panel::List(ListKind::Doors)),
    ]),
    row("Backspace", "go back", &[(Plain(Backspace), Command::GoBack)]),
    row("c Tab", "diff: list, old or new", &[
        panel('c', Panel::List(ListKind::Changes)),
        (Plain(Tab), Command::FlipVersion),
    ]),
    row("x", "diff: hide or show marks", &[(Plain(Char('x')), Command::ToggleMarks)]),
    row("o", "objects and collisions", &[(Plain(Char('o')), Command::ToggleObjects)]),
    row("i", "inspect, with a cursor", &[panel('i', Panel::Inspector)]),
    row("[ ]", "scroll a panel", &[
        (Plain(Char('[')), Command::ScrollText { lines: -4 }),
        (Plain(Char(']')), Command::ScrollText { lines: 4 }),
    ]),
    row("m", "minimap; a click jumps", &[panel('m', Panel::Minimap)]),
    row("v", "list the layers", &[panel('v', Panel::List(ListKind::Layers))]),
    row("1-9", "show or hide a layer", &[
        layer('1'), layer('2'), layer('3'), layer('4'), layer('5'), layer('6'), layer('7'), layer('8'), layer('9'),
    ]),
    row("#", "tile grid", &[(Plain(Char('#')), Command::ToggleGrid)]),
    row("p", "real pixels, or glyphs", &[(Plain(Char('p')), Command::NextGlyphs)]),
    row("Space", "pause animation", &[(Plain(Char(' ')), Command::TogglePause)]),
    row("Ctrl-L", "redraw", &[(Control('l'), Command::Request(Request::Redraw))]),
    row("Ctrl-Z", "suspend", &[(Control('z'), Command::Request(Request::Suspend))]),
    row("?", "this help", &[panel('?', Panel::Help)]),
    row("Esc", "close, clear, or quit", &[(Plain(Esc), Command::Cancel)]),
    row("q Ctrl-C", "quit", &[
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
        // Keys with Super (Command) are the desktop's shortcuts.
        Char(_) if event.modifiers.contains(KeyModifiers::SUPER) => return None,
        Char(letter) => Char(letter.to_ascii_lowercase()),
        code => code,
    };
    let shifted = event.modifiers.contains(KeyModifiers::SHIFT).then(|| lookup(Shift(code))).flatten();
    shifted.or_else(|| lookup(Plain(code)))
}

/// The command for a key while a list is open. The keys that move up and down then move the list's selection.
pub(super) fn command_in_list(event: KeyEvent) -> Option<Command> {
    const PAGE_ROWS: isize = 10;
    let rows = match command_for(event) {
        _ if matches!(event.code, Enter | Char(' ')) => return Some(Command::Choose),
        Some(Command::Move(direction @ (Direction::Up | Direction::Down), stride)) => {
            direction.step().y as isize * if stride == Stride::Page { PAGE_ROWS } else { 1 }
        }
        Some(Command::GoToTopLeft) => isize::MIN,
        Some(Command::GoToBottomRight) => isize::MAX,
        other => return other,
    };
    Some(Command::MoveSelection { rows })
}

/// The command for a key that is not typing, while a list with a text field is open.
pub(super) fn command_while_typing(event: KeyEvent) -> Option<Command> {
    let has_control = event.modifiers.contains(KeyModifiers::CONTROL);
    match event.code {
        Char('n') if has_control => Some(Command::MoveSelection { rows: 1 }),
        Char('p') if has_control => Some(Command::MoveSelection { rows: -1 }),
        _ => command_in_list(event).filter(|command| {
            matches!(command, Command::MoveSelection { .. } | Command::Choose | Command::Cancel | Command::Request(_))
        }),
    }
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
