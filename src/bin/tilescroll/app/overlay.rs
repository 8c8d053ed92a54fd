//! Draws text, panels and lines over the map, in whatever colours and characters the terminal has.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::symbols::border;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Widget};
use tilescroll::geometry::{Area, AreaExt, Point, ScreenCell, Vector, position_in};
use tilescroll::runtime::Frame;
use tilescroll::{Colors, Glyphs, Look};

use super::screen::screen_area;
use crate::text::{columns, screen_line, shortened};

/// The columns of a panel's top or bottom that are not for text: the corners, a dash, and a space at each end.
const EDGE_COLUMNS: usize = 5;

const ASCII_BORDER: border::Set = border::Set {
    top_left: "+",
    top_right: "+",
    bottom_left: "+",
    bottom_right: "+",
    vertical_left: "|",
    vertical_right: "|",
    horizontal_top: "-",
    horizontal_bottom: "-",
};

/// The part that a text plays, which decides its colours.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Plain,
    Dim,
    Accent,
    Selected,
    Error,
}

pub(super) struct Overlay<'a, 'frame> {
    pub frame: &'a mut Frame<'frame>,
    colors: Colors,
    glyphs: Glyphs,
}

impl<'a, 'frame> Overlay<'a, 'frame> {
    pub fn new(frame: &'a mut Frame<'frame>, look: &Look) -> Self {
        Self { frame, colors: look.colors, glyphs: look.glyphs }
    }

    pub fn buffer(&mut self) -> &mut Buffer {
        self.frame.buffer_mut()
    }

    pub fn style(&self, role: Role) -> Style {
        let indexed = |fg: u8, bg: u8| Style::new().fg(Color::Indexed(fg)).bg(Color::Indexed(bg));
        match self.colors {
            Colors::True | Colors::Ansi256 => match role {
                Role::Plain => indexed(253, 235),
                Role::Dim => indexed(246, 235),
                Role::Accent => indexed(221, 235),
                Role::Selected => indexed(235, 221),
                Role::Error => indexed(231, 124),
            },
            Colors::Ansi16 => match role {
                Role::Plain => Style::new().white().on_black(),
                Role::Dim => Style::new().gray().on_black(),
                Role::Accent => Style::new().light_yellow().on_black(),
                Role::Selected => Style::new().black().on_light_yellow(),
                Role::Error => Style::new().white().on_red(),
            },
            Colors::None => match role {
                Role::Selected => Style::new().remove_modifier(Modifier::REVERSED),
                _ => Style::new().add_modifier(Modifier::REVERSED),
            },
        }
    }

    /// Makes a styled span that is safe to print. All text goes through here, which keeps control characters in names
    /// from reaching the terminal.
    pub fn span(&self, text: &str, role: Role) -> Span<'static> {
        let text: String = screen_line(text).chars().map(|character| self.glyphs.stand_in_for(character)).collect();
        Span::styled(text, self.style(role))
    }

    /// Wipes the map from an area, and draws a widget there.
    pub fn cover(&mut self, area: Rect, widget: impl Widget) {
        let area = area.intersection(self.frame.area());
        Clear.render(area, self.buffer());
        let style = self.style(Role::Dim);
        self.buffer().set_style(area, style);
        widget.render(area, self.buffer());
    }

    /// Draws an empty box with a title, and returns the room for text inside it.
    pub fn panel(&mut self, area: Rect, title: &str) -> Rect {
        let border = if self.glyphs == Glyphs::Ascii { ASCII_BORDER } else { border::PLAIN };
        let title = shortened(title, usize::from(area.width).saturating_sub(EDGE_COLUMNS));
        let title = Line::from_iter([Span::raw(border.horizontal_top), self.span(&format!(" {title} "), Role::Accent)]);
        self.cover(area, Block::bordered().border_set(border).title(title));
        area.inner(Margin::new(2, 1))
    }

    /// Writes the first of some texts that fits into a panel's bottom border.
    pub fn footer(&mut self, panel: Rect, choices: &[&str]) {
        let room = usize::from(panel.width).saturating_sub(EDGE_COLUMNS);
        if let Some(text) = choices.iter().find(|text| panel.height > 1 && columns(text) <= room) {
            let span = self.span(&format!(" {text} "), Role::Dim);
            self.cover(Rect::new(panel.x + 2, panel.bottom() - 1, span.width() as u16, 1), span);
        }
    }

    /// Draws a rectangle along the inside of `edges`. Unlike a ratatui block, it may reach far beyond `clip`.
    pub fn rectangle(&mut self, edges: Area<ScreenCell>, clip: Rect, role: Role) {
        if edges.is_empty() {
            return;
        }
        let first = edges.min;
        let last = edges.max - Vector::one();
        let visible = edges.clip(screen_area(clip));
        for x in visible.x_range() {
            self.mark(Point::new(x, first.y), '─', clip, role);
            self.mark(Point::new(x, last.y), '─', clip, role);
        }
        for y in visible.y_range() {
            let [left, right] = match (edges.width(), edges.height()) {
                (1, 1) => ['+', '+'],
                (_, 1) => ['[', ']'],
                (2.., _) if y == first.y => ['┌', '┐'],
                (2.., _) if y == last.y => ['└', '┘'],
                _ => ['│', '│'],
            };
            self.mark(Point::new(first.x, y), left, clip, role);
            self.mark(Point::new(last.x, y), right, clip, role);
        }
    }

    /// Draws one character over the map. The map's colour stays behind it, darkened so that the character shows on any
    /// map.
    pub fn mark(&mut self, at: Point<ScreenCell>, symbol: char, clip: Rect, role: Role) {
        let Some(position) = position_in(at, clip.intersection(self.frame.area())) else { return };
        let old = self.buffer()[position].clone();
        // Where two frames meet, the background has been darkened already.
        let is_marked = "─│┌┐└┘[]+".contains(old.symbol());
        let style = match old.bg {
            background @ Color::Rgb(..) if is_marked => self.style(role).bg(background),
            Color::Rgb(r, g, b) => self.style(role).bg(Color::Rgb(r / 2, g / 2, b / 2)),
            _ => self.style(role),
        };
        let symbol = self.glyphs.stand_in_for(symbol);
        self.buffer()[position].reset();
        self.buffer()[position].set_char(symbol).set_style(style);
    }
}

/// A box of at most some size, in the middle of an area.
pub(super) fn centered(area: Rect, width: usize, height: usize) -> Rect {
    let width = width.min(area.width.into()) as u16;
    let height = height.min(area.height.into()) as u16;
    Rect::new(area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width, height)
}
