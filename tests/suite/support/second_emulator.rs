//! Alacritty's emulator, as a second opinion.

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::{Color, Processor};

use super::emulator::{Cells, Seen};

/// All that can be seen of a cell, even what the first emulator does not keep.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detail {
    pub text: String,
    /// The foreground, the background and the underline, by their places in the palette if they have names.
    colors: [Option<avt::Color>; 3],
    flags: u16,
    link: Option<String>,
}

fn color(color: Color) -> Option<avt::Color> {
    match color {
        Color::Spec(rgb) => Some(avt::Color::rgb(rgb.r, rgb.g, rgb.b)),
        Color::Indexed(index) => Some(avt::Color::Indexed(index)),
        Color::Named(name) => u8::try_from(name as usize).ok().map(avt::Color::Indexed),
    }
}

pub struct Alacritty {
    term: Term<VoidListener>,
    parser: Processor,
}

impl Alacritty {
    pub fn new(columns: usize, rows: usize) -> Self {
        let config = Config { scrolling_history: 0, ..Config::default() };
        Self { term: Term::new(config, &TermSize::new(columns, rows), VoidListener), parser: Processor::new() }
    }

    pub fn resize(&mut self, columns: usize, rows: usize) {
        self.term.resize(TermSize::new(columns, rows));
        // This avoids two faults of Alacritty's own. Writing over a wide symbol that the new edge has cut blanks the cell
        // before it. And a row that was erased in colour and then widened survives the next erase, unless its last cell
        // counts as written.
        for y in 0..rows {
            self.term.grid_mut()[Line(y as i32)][Column(columns - 1)].flags.remove(Flags::WIDE_CHAR);
        }
    }

    pub fn feed(&mut self, text: &str) {
        self.parser.advance(&mut self.term, text.as_bytes());
    }

    /// The cursor's column and row, if it is shown.
    pub fn cursor(&self) -> Option<(usize, usize)> {
        let point = self.term.grid().cursor.point;
        self.term.mode().contains(TermMode::SHOW_CURSOR).then_some((point.column.0, point.line.0 as usize))
    }

    /// Every cell, in reading order. The tail of a wide symbol has nothing.
    pub fn details(&self) -> Vec<Detail> {
        let detail = |cell: &Cell| {
            if cell.flags.contains(Flags::WIDE_CHAR_SPACER) {
                return Detail::default();
            }
            let text = String::from_iter([cell.c].iter().chain(cell.zerowidth().unwrap_or_default()));
            let flags = (cell.flags - Flags::WRAPLINE).bits();
            let ink = |ink: Option<Color>| ink.and_then(color).filter(|_| text != " " || flags != 0);
            let colors = [ink(Some(cell.fg)), color(cell.bg), ink(cell.underline_color())];
            Detail { text, colors, flags, link: cell.hyperlink().map(|link| link.uri().to_owned()) }
        };
        (0..self.term.screen_lines()).flat_map(|y| &self.term.grid()[Line(y as i32)]).map(detail).collect()
    }

    pub fn cells(&self) -> Cells {
        let seen = |cell: &Cell| {
            let has = |flag| cell.flags.contains(flag);
            if has(Flags::WIDE_CHAR_SPACER) {
                return Seen::COVERED;
            }
            Seen::new(cell.c, color(cell.fg), color(cell.bg), has(Flags::BOLD), has(Flags::INVERSE))
        };
        let row = |y: usize| self.term.grid()[Line(y as i32)].into_iter().map(seen).collect();
        (0..self.term.screen_lines()).map(row).collect()
    }
}
