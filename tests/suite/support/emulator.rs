//! An independent terminal: avt, with the queries and the rectangle copy that it lacks.

use std::fmt::Write;

use avt::Color;
use ratatui::buffer::{Buffer, CellWidth};
use ratatui::style::{Color as Ratatui, Modifier};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Basic,
    /// Copies rectangles, and says so as xterm does.
    Vt420,
    /// Has the kitty keyboard protocol.
    Kitty,
    /// Answers nothing.
    Silent,
}

/// What can be seen of a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    symbol: char,
    fg: Option<Color>,
    pub bg: Option<Color>,
    is_bold: bool,
    is_reversed: bool,
}

pub type Cells = Vec<Vec<Seen>>;

impl Seen {
    /// The tail of a wide symbol.
    const COVERED: Self = Self { symbol: '\0', fg: None, bg: None, is_bold: false, is_reversed: false };

    fn new(symbol: char, fg: Option<Color>, bg: Option<Color>, is_bold: bool, is_reversed: bool) -> Self {
        Self { symbol, fg: fg.filter(|_| symbol != ' ' || is_reversed), bg, is_bold, is_reversed }
    }
}

pub struct Emulator {
    pub terminal: avt::Terminal,
    kind: Kind,
    unread: Vec<u8>,
    pub keyboard_flags: Vec<u32>,
}

impl Emulator {
    pub fn new(kind: Kind, columns: u16, rows: u16) -> Self {
        let terminal = avt::Terminal::new(columns.max(1).into(), rows.max(1).into()).unwrap();
        Self { terminal, kind, unread: Vec::new(), keyboard_flags: Vec::new() }
    }

    pub fn resize(&mut self, columns: u16, rows: u16) {
        self.terminal.resize(columns.max(1).into(), rows.max(1).into());
    }

    /// Returns its answers.
    pub fn feed(&mut self, bytes: &[u8]) -> String {
        self.unread.extend_from_slice(bytes);
        let text = self.unread.utf8_chunks().next().map_or("", |chunk| chunk.valid()).to_owned();
        let (mut rest, mut answers) = (text.as_str(), String::new());
        loop {
            let plain = rest.find('\x1b').unwrap_or(rest.len());
            self.terminal.feed(&rest[..plain]);
            rest = &rest[plain..];
            let end = match rest.as_bytes() {
                [_, b'[', tail @ ..] => tail.iter().position(|byte| (0x40..0x7f).contains(byte)).map(|at| at + 3),
                [_, _, ..] => Some(2),
                _ => None,
            };
            let Some(end) = end else { break };
            answers += &self.obey(&rest[..end]);
            rest = &rest[end..];
        }
        self.unread.drain(..text.len() - rest.len());
        if self.kind == Kind::Silent { String::new() } else { answers }
    }

    fn obey(&mut self, sequence: &str) -> String {
        let cursor = self.terminal.cursor();
        match (&sequence[1..], self.kind) {
            ("[6n", _) => return format!("\x1b[{};{}R", cursor.row + 1, cursor.col + 1),
            ("[c", Kind::Vt420) => return "\x1b[?64;1;21;22;28c".to_owned(),
            ("[c", _) => return "\x1b[?62;22c".to_owned(),
            ("[?u", Kind::Kitty) => return format!("\x1b[?{}u", self.keyboard_flags.last().unwrap_or(&0)),
            ("[>3u", Kind::Kitty) => self.keyboard_flags.push(3),
            ("[<u", Kind::Kitty) => drop(self.keyboard_flags.pop().unwrap()),
            ("[>3u" | "[<u", _) => panic!("the keyboard protocol was not offered"),
            (copy, kind) if copy.ends_with("$v") => {
                assert_eq!(kind, Kind::Vt420, "copying was not offered");
                self.copy(&Vec::from_iter(
                    copy[1..copy.len() - 2].split(';').map(|number| number.parse().unwrap_or(1)),
                ));
            }
            _ => self.terminal.feed(sequence),
        }
        String::new()
    }

    fn copy(&mut self, parameters: &[usize]) {
        let &[top, left, bottom, right, _, row, column] = parameters else { panic!("{parameters:?}") };
        let (columns, rows) = self.terminal.size();
        assert!(
            column + right - left <= columns && row + bottom - top <= rows,
            "the copy overhangs, which corrupts xterm"
        );
        let mut text = "\x1b7".to_owned();
        for (y, line) in (row..).zip(&self.cells()[top - 1..bottom]) {
            write!(text, "\x1b[{y};{column}H").unwrap();
            for cell in &line[left - 1..right] {
                let color = |color: Option<Color>, layer: u8| match color {
                    Some(Color::RGB(rgb)) => format!(";{layer};2;{};{};{}", rgb.r, rgb.g, rgb.b),
                    Some(Color::Indexed(index)) => format!(";{layer};5;{index}"),
                    None => String::new(),
                };
                let (bold, reversed) = (if cell.is_bold { ";1" } else { "" }, if cell.is_reversed { ";7" } else { "" });
                write!(text, "\x1b[0{bold}{reversed}{}{}m{}", color(cell.fg, 38), color(cell.bg, 48), cell.symbol)
                    .unwrap();
            }
        }
        self.terminal.feed((text + "\x1b8").as_str());
    }

    pub fn cells(&self) -> Cells {
        let seen = |cell: &avt::Cell| match (cell.width(), cell.pen()) {
            (0, _) => Seen::COVERED,
            (_, pen) => Seen::new(cell.char(), pen.foreground(), pen.background(), pen.is_bold(), pen.is_inverse()),
        };
        self.terminal.screen().visible_rows().map(|row| row.cells().iter().map(seen).collect()).collect()
    }

    pub fn text(&self) -> String {
        self.terminal.screen().visible_rows().map(|row| row.text() + "\n").collect()
    }
}

/// The cells that `render` has printed.
pub fn cells_of_text(text: &str, columns: u16) -> Cells {
    let mut emulator = Emulator::new(Kind::Basic, columns, text.lines().count() as u16);
    emulator.feed(text.trim_end_matches('\n').replace('\n', "\r\n").as_bytes());
    emulator.cells()
}

pub fn cells_of_buffer(buffer: &Buffer) -> Cells {
    use Ratatui::*;
    let named = [
        Black,
        Red,
        Green,
        Yellow,
        Blue,
        Magenta,
        Cyan,
        Gray,
        DarkGray,
        LightRed,
        LightGreen,
        LightYellow,
        LightBlue,
        LightMagenta,
        LightCyan,
        White,
    ];
    let color = |color: Ratatui| match color {
        Rgb(r, g, b) => Some(Color::rgb(r, g, b)),
        Indexed(index) => Some(Color::Indexed(index)),
        _ => named.iter().position(|named| *named == color).map(|index| Color::Indexed(index as u8)),
    };
    let line = |cells: &[ratatui::buffer::Cell]| {
        let mut line = Vec::new();
        while let Some(cell) = cells.get(line.len()) {
            let (symbol, has) = (cell.symbol().chars().next().unwrap(), |modifier| cell.modifier.contains(modifier));
            line.push(Seen::new(symbol, color(cell.fg), color(cell.bg), has(Modifier::BOLD), has(Modifier::REVERSED)));
            line.extend((1..cell.cell_width()).map(|_| Seen::COVERED));
        }
        line
    };
    buffer.content.chunks(buffer.area.width.into()).map(line).collect()
}

/// The first cell that differs, if any does.
pub fn difference(shown: &Cells, expected: &Cells) -> Option<String> {
    let places = (0..expected.len()).flat_map(|y| (0..expected[y].len()).map(move |x| (x, y)));
    let mut wrong = places.filter(|&(x, y)| shown.get(y).and_then(|row| row.get(x)) != Some(&expected[y][x]));
    wrong.next().map(|(x, y)| {
        format!("cell {x},{y} is {:?}, not {:?}", shown.get(y).and_then(|row| row.get(x)), expected[y][x])
    })
}
