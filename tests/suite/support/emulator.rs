//! An independent terminal: avt, with the queries and the rectangle copy that it lacks.

use std::fmt::Write;
use std::ops::Range;

use avt::Color;
use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::Rect;
use ratatui::style::{Color as Ratatui, Modifier};
use tilescroll::Capabilities;

use super::graphics::{Graphics, PLACEHOLDER, digest};
use super::portability::{Place, Portability};
use super::second_emulator::Alacritty;
use super::strips::{STRIP_CELL, Strips, decode_png, decode_sixels};

/// A background that no test draws with. It stands for a colour that differs among terminals.
const UNDEFINED_BACKGROUND: &str = "\x1b[48;2;1;2;3m";

/// Stands for a placeholder whose picture the terminal does not have.
pub const MISSING_PICTURE: char = '\u{fffd}';

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A terminal that tilescroll has never seen. It takes no shortcut but a repeat within a row.
    Basic,
    /// Copies rectangles, and says so as xterm does.
    Vt420,
    /// Answers as libvterm does. It deletes and inserts columns, and has left and right margins.
    Libvterm,
    /// Answers as WezTerm does. It has left and right margins, and a repeat must not end in the last column. It
    /// does not know the size of its cells, as where WezTerm is a multiplexer.
    WezTerm,
    /// The same with that size, so that it shows PNG pictures.
    WezTermWithPictures,
    /// Answers as xterm.js does without its add-on for pictures. It deletes and inserts columns.
    XtermJs,
    /// The same with that add-on, in this beta of 6.1.
    XtermJsWithPictures { beta: u32 },
    /// The same on a display whose cells are no whole number of pixels.
    ScaledXtermJs,
    /// Answers as Windows Terminal does. It copies rectangles, and does not repeat sextants.
    Windows,
    /// The same, for a test in which sixels have been asked for.
    WindowsWithSixels,
    /// Answers as Zellij does, and takes no shortcut.
    Zellij,
    /// Has the kitty keyboard protocol.
    Kitty,
    /// Answers nothing.
    Silent,
    /// Answers as tmux 3.6 does, palette queries too.
    Tmux,
    /// Answers as GNU screen does, and does not erase in colour.
    Screen,
    /// Says that a half block takes two columns.
    WideBlocks,
    /// Names itself as kitty 0.41 does, and shows pictures.
    Pictures,
    /// tmux 3.6 with passthrough, in such a terminal.
    TmuxWithPictures,
    /// Gives this name, and shows no pictures.
    Named(&'static str),
}

impl Kind {
    /// The shortcuts that a strict emulator of this kind lets pass.
    pub const fn capabilities(self) -> Capabilities {
        let base = Capabilities { shift: true, repeat: true, ..Capabilities::PLAIN };
        let common = Capabilities {
            erase: true,
            last_column: true,
            line_feed: true,
            repeat_to_edge: true,
            repeat_astral: true,
            ..base
        };
        match self {
            Self::Basic | Self::Kitty | Self::Silent | Self::WideBlocks | Self::Zellij => base,
            Self::Vt420 => Capabilities { copy: true, ..common },
            Self::Libvterm => Capabilities { columns: true, margins: true, ..common },
            Self::WezTerm | Self::WezTermWithPictures => {
                Capabilities { repeat_to_edge: false, margins: true, ..common }
            }
            Self::Windows | Self::WindowsWithSixels => Capabilities { repeat_astral: false, copy: true, ..common },
            Self::XtermJs | Self::XtermJsWithPictures { .. } | Self::ScaledXtermJs => {
                Capabilities { line_feed: false, columns: true, ..common }
            }
            Self::Screen => Capabilities { erase: false, ..common },
            Self::Tmux | Self::TmuxWithPictures | Self::Pictures | Self::Named(_) => common,
        }
    }

    pub fn is_tmux(self) -> bool {
        matches!(self, Self::Tmux | Self::TmuxWithPictures)
    }

    /// These kinds take PNG or sixel strips.
    pub const WITH_STRIPS: [Self; 4] = [
        Self::XtermJsWithPictures { beta: 338 },
        Self::ScaledXtermJs,
        Self::WezTermWithPictures,
        Self::WindowsWithSixels,
    ];

    fn is_xterm_js(self) -> bool {
        matches!(self, Self::XtermJs | Self::XtermJsWithPictures { .. } | Self::ScaledXtermJs)
    }

    fn shows_placeholders(self) -> bool {
        matches!(self, Self::Pictures | Self::TmuxWithPictures)
    }

    pub fn shows_pictures(self) -> bool {
        self.shows_placeholders() || Self::WITH_STRIPS.contains(&self)
    }
}

/// What can be seen of a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    pub symbol: char,
    pub fg: Option<Color>,
    pub bg: Option<Color>,
    is_bold: bool,
    is_reversed: bool,
}

pub type Cells = Vec<Vec<Seen>>;

impl Seen {
    /// The tail of a wide symbol.
    pub const COVERED: Self = Self { symbol: '\0', fg: None, bg: None, is_bold: false, is_reversed: false };

    pub fn new(symbol: char, fg: Option<Color>, bg: Option<Color>, is_bold: bool, is_reversed: bool) -> Self {
        Self { symbol, fg: fg.filter(|_| symbol != ' ' || is_reversed), bg, is_bold, is_reversed }
    }
}

pub struct Emulator {
    pub terminal: avt::Terminal,
    pub kind: Kind,
    pub graphics: Graphics,
    strips: Strips,
    /// avt does not tell its scroll region, which is `None` for the whole screen.
    region: Option<Range<usize>>,
    unread: Vec<u8>,
    pub keyboard_flags: Vec<u32>,
    has_reported_cursor: bool,
    /// A synchronized update is open.
    pub is_drawing_paused: bool,
    /// The start of the queries that it never answers, such as `[c`.
    pub ignored_query: Option<&'static str>,
    strict: Option<Strict>,
}

struct Strict {
    portability: Portability,
    alacritty: Alacritty,
}

impl Emulator {
    pub fn new(kind: Kind, columns: u16, rows: u16) -> Self {
        let terminal = avt::Terminal::new(columns.max(1).into(), rows.max(1).into()).unwrap();
        Self {
            terminal,
            kind,
            graphics: Graphics::new(),
            strips: Strips::default(),
            region: None,
            unread: Vec::new(),
            keyboard_flags: Vec::new(),
            has_reported_cursor: false,
            is_drawing_paused: false,
            ignored_query: None,
            strict: None,
        }
    }

    /// Makes a strict emulator, which also feeds a second emulator, and panics at output that real terminals would not
    /// agree on.
    pub fn strict(kind: Kind, columns: u16, rows: u16) -> Self {
        let alacritty = Alacritty::new(columns.into(), rows.into());
        let strict = Strict { portability: Portability::new(kind.capabilities()), alacritty };
        Self { strict: Some(strict), ..Self::new(kind, columns, rows) }
    }

    pub fn resize(&mut self, columns: u16, rows: u16) {
        self.terminal.resize(columns.max(1).into(), rows.max(1).into());
        if let Some(strict) = &mut self.strict {
            strict.alacritty.resize(columns.into(), rows.into());
        }
    }

    /// Takes the program's output, and returns the terminal's answers.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<String> {
        self.unread.extend_from_slice(bytes);
        // The last character may be unfinished. Others are broken for good: tmux cuts them when it drops output.
        let unfinished = self.unread.utf8_chunks().last().map_or(Vec::new(), |chunk| chunk.invalid().to_vec());
        let text: String = self.unread.utf8_chunks().map(|chunk| chunk.valid()).collect();
        let (mut rest, mut answers) = (text.as_str(), Vec::new());
        while let Some(length) = token_length(rest) {
            let token;
            (token, rest) = rest.split_at(length);
            if token.starts_with("\x1b_") || token.starts_with("\x1bPtmux;") {
                answers.extend(self.run_graphics(token));
                continue;
            }
            if token.starts_with("\x1b]1337;") || token.starts_with("\x1bPq") {
                self.draw_strip(token);
                continue;
            }
            self.check_scroll_of_strips(token);
            if let Some(rows) = token.strip_prefix("\x1b[").and_then(|rest| rest.strip_suffix('r')) {
                let number = |text: &str| text.parse::<usize>().unwrap();
                self.region = rows.split_once(';').map(|(top, bottom)| number(top) - 1..number(bottom));
            }
            let token = &self.graphics.replace_placeholders(token);
            let is_undefined = self.check(token);
            answers.extend(self.answer(token.trim_start_matches('\x1b')).filter(|_| token.starts_with('\x1b')));
            match token.strip_prefix('\x1b') {
                Some("[?u" | "[>0q" | "[>c" | "[14t" | "[16t") => {}
                Some("[>31u" | "[<u") if self.kind != Kind::Kitty => panic!("the keyboard protocol was not offered"),
                Some(mode @ ("[?2026h" | "[?2026l")) => {
                    assert_eq!(self.kind, Kind::Zellij, "tmux would redraw the whole pane");
                    self.is_drawing_paused = mode.ends_with('h');
                }
                Some("[>31u") => self.keyboard_flags.push(31),
                Some("[<u") => drop(self.keyboard_flags.pop().unwrap()),
                Some(copy) if copy.ends_with("$v") => {
                    assert!(self.kind.capabilities().copy, "copying was not offered");
                    let numbers = copy[1..copy.len() - 2].split(';').map(|number| number.parse().unwrap_or(1));
                    self.copy(&Vec::from_iter(numbers));
                }
                Some(edit) if (edit.ends_with("'~") || edit.ends_with("'}")) => self.edit_columns(edit),
                Some(margins) if margins.ends_with('s') && self.margins().is_some() => {}
                _ if matches!(token.as_str(), "\n" | "\x1bM") && self.margins().is_some() => {
                    self.scroll_between_margins(token == "\n");
                }
                _ if is_undefined => self.apply(&format!("\x1b7{UNDEFINED_BACKGROUND}{token}\x1b8")),
                _ => self.apply(token),
            }
        }
        self.unread = [rest.as_bytes(), &unfinished].concat();
        if self.kind == Kind::Silent { Vec::new() } else { answers }
    }

    /// Takes a graphics command, or any that is wrapped for tmux to pass on.
    fn run_graphics(&mut self, token: &str) -> Option<String> {
        let wrapped = token.strip_prefix("\x1bPtmux;").map(|rest| rest[..rest.len() - 2].replace("\x1b\x1b", "\x1b"));
        assert_eq!(wrapped.is_some(), self.kind.is_tmux(), "{token:?}");
        let command = wrapped.as_deref().unwrap_or(token);
        if command == "\x1b[>0q" {
            return self.kind.shows_placeholders().then(|| "\x1bP>|kitty(0.41.1)\x1b\\".to_owned());
        }
        assert!(self.kind.shows_placeholders(), "graphics were sent to a terminal that is not known to take them");
        self.graphics.run(command.strip_prefix("\x1b_G").unwrap().strip_suffix("\x1b\\").unwrap())
    }

    /// Takes a PNG or sixel picture, and leaves the cursor where no frame would want it.
    fn draw_strip(&mut self, token: &str) {
        let is_sixel = token.starts_with("\x1bP");
        assert!(Kind::WITH_STRIPS.contains(&self.kind) && is_sixel == (self.kind == Kind::WindowsWithSixels));
        let (picture, columns, rows) = if is_sixel {
            let (picture, (width, height)) = (decode_sixels(token), self.graphics.cell);
            // One that was on its way when the font changed fits no whole number of cells.
            let (columns, rows) = (picture.width().div_ceil(width as u32), picture.height().div_ceil(height as u32));
            (picture, columns, rows)
        } else {
            decode_png(token, self.kind.is_xterm_js())
        };
        let place = self.place();
        let area = Rect::new(place.column as u16, place.row as u16, columns as u16, rows as u16);
        if self.strict.is_some() {
            let region = self.portability().region(place);
            assert!(usize::from(area.bottom()) + usize::from(is_sixel) <= region.end, "it would scroll the screen");
            assert!(usize::from(area.right()) <= place.columns && self.margins().is_none());
            let cells = self.raw_cells();
            for under in area.positions().map(|at| cells[usize::from(at.y)][usize::from(at.x)]) {
                assert!(under.symbol != '\0' && under.symbol != '地', "a wide symbol would live on under the picture");
                let fills_seams = under.symbol == STRIP_CELL || under.bg.is_some() || under.symbol != ' ';
                assert!(fills_seams || self.kind != Kind::ScaledXtermJs, "the background would show as a seam");
            }
        }
        let lines = self.strips.lines(&picture, columns, rows);
        let lines = (place.row + 1..).zip(lines).map(|(y, line)| format!("\x1b[{y};{}H{line}", place.column + 1));
        self.apply(&format!("\x1b7{}\x1b8\x1b[H", String::from_iter(lines)));
    }

    /// xterm.js deletes pictures that are still on the screen, after lines are deleted or the top row has scrolled.
    fn check_scroll_of_strips(&self, token: &str) {
        if self.kind.is_xterm_js() && self.strict.is_some() && token.ends_with('M') && token.starts_with('\x1b') {
            let loses_pictures = token != "\x1bM" || self.place().row == 0;
            assert!(!loses_pictures || self.raw_cells().iter().flatten().all(|cell| cell.symbol != STRIP_CELL));
        }
    }

    /// Puts what each cell of a picture shows in place of its id. A strip's cell of one colour looks like a space.
    fn resolved(&self, mut cells: Cells) -> Cells {
        for cell in cells.iter_mut().flatten() {
            if let Some(pixels) = self.strips.pixels(cell.symbol, cell.fg) {
                *cell = match pixels.as_chunks().0 {
                    all @ [[r, g, b], ..] if all.iter().all(|pixel| *pixel == all[0]) => {
                        Seen::new(' ', None, Some(Color::rgb(*r, *g, *b)), false, false)
                    }
                    _ => Seen::new(PLACEHOLDER, Some(digest(pixels)), None, false, false),
                };
                continue;
            }
            if let Some(part) = Graphics::part(cell.symbol, cell.fg) {
                cell.fg = self.graphics.pixels(&part).as_deref().map(digest);
                cell.symbol = if cell.fg.is_some() { PLACEHOLDER } else { MISSING_PICTURE };
            }
        }
        cells
    }

    /// The RGB pixels of a cell that shows a picture, row by row.
    pub fn pixels_at(&self, x: usize, y: usize) -> Option<Vec<u8>> {
        let row = self.terminal.screen().visible_rows().nth(y)?;
        let cell = &row.cells()[x];
        if let Some(pixels) = self.strips.pixels(cell.char(), cell.pen().foreground()) {
            return Some(pixels.to_vec());
        }
        self.graphics.pixels(&Graphics::part(cell.char(), cell.pen().foreground())?)
    }

    pub fn count(&self, symbol: char) -> usize {
        self.cells().iter().flatten().filter(|cell| cell.symbol == symbol).count()
    }

    fn apply(&mut self, text: &str) {
        self.terminal.feed(text);
        if let Some(strict) = &mut self.strict {
            strict.alacritty.feed(text);
        }
    }

    /// Returns whether the token blanks cells with a colour that differs among terminals.
    fn check(&mut self, token: &str) -> bool {
        let place = self.place();
        let Some(Strict { portability, .. }) = &mut self.strict else { return false };
        if !token.starts_with(char::is_control) {
            portability.check_text(token, place);
            let is_placeholder = |character: char| character >= '\u{f0000}';
            let ends_row = place.column + token.chars().count() >= place.columns && token.ends_with(is_placeholder);
            portability.check_placeholder(token.ends_with(is_placeholder), ends_row && self.kind.is_tmux());
            return false;
        }
        portability.check_control(token.trim_start_matches('\x1b'), place);
        match token {
            _ if !portability.has_background => false,
            "\n" => place.row + 1 == portability.region(place).end,
            "\x1bM" => place.row == portability.region(place).start,
            _ => {
                token.ends_with(['P', '@', 'M'])
                    || (!self.kind.capabilities().erase && token.ends_with(['J', 'K', 'X']))
            }
        }
    }

    fn answer(&mut self, query: &str) -> Option<String> {
        let cursor = self.terminal.cursor();
        let answer = match (query, self.kind) {
            _ if self.ignored_query.is_some_and(|ignored| query.starts_with(ignored)) => return None,
            ("[6n", Kind::WideBlocks) if !std::mem::replace(&mut self.has_reported_cursor, true) => "[2;11R",
            ("[6n", _) => &format!("[{};{}R", cursor.row + 1, cursor.col + 1),
            ("[c", Kind::Vt420) => "[?64;1;21;22;28c",
            ("[c", Kind::Windows | Kind::WindowsWithSixels) => "[?61;4;21;22;28c",
            ("[c", Kind::XtermJs) => "[?1;2c",
            ("[c", kind) if kind.is_xterm_js() => "[?62;4;9;22c",
            ("[>c", kind) if kind.is_xterm_js() => "[>0;276;0c",
            ("[>0q", Kind::XtermJsWithPictures { beta }) => &format!("P>|xterm.js(6.1.0-beta.{beta})\x1b\\"),
            ("[c", _) => "[?62;22c",
            ("[>c", kind) if kind.is_tmux() => "[>84;0;0c",
            ("[>c", Kind::Screen) => "[>83;40900;0c",
            ("[>c", Kind::Vt420) => "[>41;379;0c",
            ("[>c", Kind::Libvterm) => "[>0;100;0c",
            ("[>c", Kind::Windows | Kind::WindowsWithSixels) => "[>0;10;1c",
            ("[>0q", Kind::WezTerm | Kind::WezTermWithPictures) => "P>|WezTerm 20240203\x1b\\",
            ("[>0q", Kind::Zellij) => "P>|Zellij(4301)\x1b\\",
            ("[>0q", kind) if kind.is_tmux() => "P>|tmux 3.6a\x1b\\",
            ("[>0q", Kind::Pictures) => "P>|kitty(0.41.1)\x1b\\",
            ("[>0q", Kind::Named(name)) => &format!("P>|{name}\x1b\\"),
            ("[14t", _) => {
                let ((columns, rows), (width, height)) = (self.terminal.size(), self.graphics.cell);
                let fractions = if self.kind == Kind::ScaledXtermJs { columns.div_ceil(3) } else { 0 };
                &format!("[4;{};{}t", rows * height, columns * width - fractions)
            }
            ("[16t", Kind::WezTerm) => "[6;0;0t",
            ("[16t", _) => &format!("[6;{};{}t", self.graphics.cell.1, self.graphics.cell.0),
            ("[?u", Kind::Kitty) => &format!("[?{}u", self.keyboard_flags.last().unwrap_or(&0)),
            _ if query.starts_with("]4;") => &query.replace('?', "rgb:0000/0000/0000"),
            _ => return None,
        };
        Some(format!("\x1b{answer}"))
    }

    fn copy(&mut self, parameters: &[usize]) {
        let &[top, left, bottom, right, _, row, column, ..] = parameters else { panic!("{parameters:?}") };
        let (columns, rows) = self.terminal.size();
        assert!(
            column + right - left <= columns && row + bottom - top <= rows,
            "the copy overhangs, which corrupts xterm"
        );
        let mut text = "\x1b7".to_owned();
        for (y, line) in (row..).zip(&self.raw_cells()[top - 1..bottom]) {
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
        self.apply(&(text + "\x1b8"));
    }

    fn portability(&self) -> &Portability {
        &self.strict.as_ref().unwrap().portability
    }

    fn place(&self) -> Place {
        let ((columns, rows), cursor) = (self.terminal.size(), self.terminal.cursor());
        Place { column: cursor.col.min(columns - 1), row: cursor.row, columns, rows }
    }

    fn margins(&self) -> Option<Range<usize>> {
        self.strict.as_ref()?.portability.margins.clone()
    }

    /// Takes a line feed or a reverse index as a copy, and leaves a colour in the exposed row that no frame has.
    fn scroll_between_margins(&mut self, is_up: bool) {
        let (columns, rows) = (self.margins().unwrap(), self.portability().region(self.place()));
        let (left, top, bottom) = (columns.start + 1, rows.start + 1, rows.end);
        let exposed = if is_up { bottom } else { top };
        assert_eq!(self.place().row + 1, exposed, "the cursor is not at the region's edge");
        let (from, to) = if is_up { (top + 1, top) } else { (top, top + 1) };
        self.copy(&[from, left, from + rows.len() - 2, columns.end, 1, to, left]);
        let blanks = " ".repeat(columns.len());
        self.apply(&format!("\x1b7\x1b[{exposed};{left}H{UNDEFINED_BACKGROUND}{blanks}\x1b8"));
    }

    /// Takes DECDC or DECIC as the same edit of each row in the scroll region.
    fn edit_columns(&mut self, sequence: &str) {
        let edit = sequence.replace("'~", "P").replace("'}", "@");
        let has_background = self.strict.as_ref().is_some_and(|strict| strict.portability.has_background);
        let background = if has_background { UNDEFINED_BACKGROUND } else { "" };
        let rows = self.region.clone().unwrap_or(0..self.place().rows).map(|y| format!("\x1b[{}d\x1b{edit}", y + 1));
        self.apply(&format!("\x1b7{background}{}\x1b8", String::from_iter(rows)));
    }

    pub fn cells(&self) -> Cells {
        self.resolved(self.raw_cells())
    }

    fn raw_cells(&self) -> Cells {
        let seen = |cell: &avt::Cell| match (cell.width(), cell.pen()) {
            (0, _) => Seen::COVERED,
            (_, pen) => Seen::new(cell.char(), pen.foreground(), pen.background(), pen.is_bold(), pen.is_inverse()),
        };
        self.terminal.screen().visible_rows().map(|row| row.cells().iter().map(seen).collect()).collect()
    }

    /// Returns what a strict emulator's second emulator, Alacritty's, shows.
    pub fn second_opinion(&self) -> Cells {
        self.resolved(self.strict.as_ref().unwrap().alacritty.cells())
    }

    /// Returns whether a strict emulator has no scroll region and no background, and has autowrap on.
    pub fn is_clean(&self) -> bool {
        self.portability().is_clean()
    }

    pub fn text(&self) -> String {
        self.terminal.screen().visible_rows().map(|row| row.text() + "\n").collect()
    }
}

/// The bytes of the first run of text, control character or escape sequence, if it is whole.
fn token_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [] | [0x1b] => None,
        [0x1b, b'[', tail @ ..] => {
            let end = tail.iter().position(|byte| !(0x20..0x40).contains(byte))?;
            Some(2 + end + usize::from(tail[end].is_ascii_graphic()))
        }
        // Inside it, each escape byte is doubled.
        _ if text.starts_with("\x1bPtmux;") => {
            let is_end = |at: &usize| !text[..*at].ends_with('\x1b');
            text.match_indices("\x1b\\").map(|(at, _)| at).find(is_end).map(|at| at + 2)
        }
        [0x1b, b'_', ..] => text.find("\x1b\\").map(|at| at + 2),
        [0x1b, b']' | b'P', ..] => {
            [text.find('\x07').map(|at| at + 1), text.find("\x1b\\").map(|at| at + 2)].into_iter().flatten().min()
        }
        [0x1b, b' '..=b'~', ..] => Some(2),
        [0..0x20, ..] => Some(1),
        // More marks may follow a placeholder.
        _ => text.find(|character| character < ' ').or_else(|| (!text.contains(PLACEHOLDER)).then_some(text.len())),
    }
}

/// The cells that `render` has printed.
pub fn cells_of_text(text: &str, columns: u16) -> Cells {
    let mut emulator = Emulator::new(Kind::Pictures, columns, text.lines().count() as u16);
    // `render` takes this size when it prints to a pipe.
    emulator.graphics.cell = (8, 16);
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
