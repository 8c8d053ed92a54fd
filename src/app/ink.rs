//! Text, lines and boxes over the map, in whatever colours and characters the terminal has.

use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Color, Modifier, Style};

use crate::map::{Area, Point};
use crate::paint::{Colors, Glyphs, Look, plain};
use crate::terminal::text::printable;

#[derive(Clone, Copy)]
pub(super) enum Tone {
    Plain,
    Dim,
    Accent,
    Selected,
    Error,
}

pub(super) struct Ink<'a> {
    pub buffer: &'a mut Buffer,
    colors: Colors,
    is_ascii: bool,
}

impl<'a> Ink<'a> {
    pub fn new(buffer: &'a mut Buffer, look: &Look) -> Self {
        Self { buffer, colors: look.colors, is_ascii: look.glyphs == Glyphs::Ascii }
    }

    fn style(&self, tone: Tone) -> Style {
        let (indexes, named) = match tone {
            Tone::Plain => ([253, 235], [Color::White, Color::Black]),
            Tone::Dim => ([246, 235], [Color::Gray, Color::Black]),
            Tone::Accent => ([221, 235], [Color::LightYellow, Color::Black]),
            Tone::Selected => ([235, 221], [Color::Black, Color::LightYellow]),
            Tone::Error => ([231, 124], [Color::White, Color::Red]),
        };
        let [fg, bg] = match (self.colors, tone) {
            (Colors::None, Tone::Selected) => return Style::new(),
            (Colors::None, _) => return Style::new().add_modifier(Modifier::REVERSED),
            (Colors::Ansi16, _) => named,
            (Colors::True | Colors::Ansi256, _) => indexes.map(Color::Indexed),
        };
        Style::new().fg(fg).bg(bg)
    }

    pub fn fill(&mut self, area: Rect, tone: Tone) {
        let style = self.style(tone);
        for position in area.intersection(self.buffer.area).positions() {
            self.buffer[position].reset();
            self.buffer[position].set_style(style);
        }
    }

    /// Writes as much as fits on the first row of `area`, and returns what is left of that row.
    pub fn text(&mut self, area: Rect, text: &str, tone: Tone) -> Rect {
        let area = Rect { height: area.height.min(1), ..area }.intersection(self.buffer.area);
        let text = printable(&text[..text.floor_char_boundary(16 * usize::from(area.width))]);
        let text = if self.is_ascii { text.chars().map(plain).collect() } else { text };
        let width = if text.is_empty() { 0 } else { text.cell_width().min(area.width) };
        if !area.is_empty() {
            self.fill(Rect { width, ..area }, tone);
            self.buffer.set_stringn(area.x, area.y, text, width.into(), self.style(tone));
        }
        Rect { x: area.x + width, width: area.width - width, ..area }
    }

    /// Draws a box with a title, and returns the room for text inside it.
    pub fn panel(&mut self, area: Rect, title: &str) -> Rect {
        self.fill(area, Tone::Dim);
        let edges = Area::at(Point::new(area.x.into(), area.y.into()), area.width.into(), area.height.into());
        self.frame(edges, area, Tone::Dim);
        self.text(area.inner(Margin::new(2, 0)), &format!(" {title} "), Tone::Accent);
        area.inner(Margin::new(2, 1))
    }

    /// A rectangle along the inside of `edges`.
    pub fn frame(&mut self, edges: Area, clip: Rect, tone: Tone) {
        if edges.is_empty() {
            return;
        }
        let (right, bottom) = (edges.right - 1, edges.bottom - 1);
        for x in edges.left.max(clip.x.into())..edges.right.min(clip.right().into()) {
            [edges.top, bottom].into_iter().for_each(|y| self.mark(Point::new(x, y), '─', clip, tone));
        }
        for y in edges.top.max(clip.y.into())..edges.bottom.min(clip.bottom().into()) {
            for (x, corners) in [(edges.left, ['┌', '└']), (right, ['┐', '┘'])] {
                let symbol = match (y == edges.top, y == bottom) {
                    (true, true) if edges.left == right => '+',
                    (true, true) => {
                        if x == right {
                            ']'
                        } else {
                            '['
                        }
                    }
                    (true, _) | (_, true) if edges.left < right => corners[usize::from(y == bottom)],
                    _ => '│',
                };
                self.mark(Point::new(x, y), symbol, clip, tone);
            }
        }
    }

    /// One character, on darkened paper so that it shows on any map.
    pub fn mark(&mut self, at: Point, symbol: char, clip: Rect, tone: Tone) {
        if let Some(position) = position(at).filter(|&position| clip.intersection(self.buffer.area).contains(position))
        {
            let (style, symbol) = (self.style(tone), if self.is_ascii { plain(symbol) } else { symbol });
            let style = match self.buffer[position].bg {
                Color::Rgb(r, g, b) => style.bg(Color::Rgb(r / 2, g / 2, b / 2)),
                _ => style,
            };
            self.buffer[position].reset();
            self.buffer[position].set_char(symbol).set_style(style);
        }
    }
}

/// The columns that [`Ink::text`] needs for a text, up to more than any screen has.
pub(super) fn columns(text: &str) -> usize {
    printable(&text[..text.floor_char_boundary(4096)]).cell_width().into()
}

pub(super) fn position(at: Point) -> Option<Position> {
    Some(Position::new(at.x.try_into().ok()?, at.y.try_into().ok()?))
}

/// A box of at most some size, in the middle of an area.
pub(super) fn centred(area: Rect, width: usize, height: usize) -> Rect {
    let (width, height) = (width.min(area.width.into()) as u16, height.min(area.height.into()) as u16);
    Rect::new(area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width, height)
}
