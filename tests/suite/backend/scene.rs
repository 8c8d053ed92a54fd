//! Random programs, made of ratatui's own widgets.

use std::num::NonZeroU16;

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use ratatui::Frame;
use ratatui::buffer::{Buffer, CellDiffOption};
use ratatui::layout::{Constraint, Layout, Rect, Size};
use ratatui::style::{Color, Modifier, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, List, ListState, Paragraph, Row, Table, TableState};

/// Each scene takes its words from the first so many of these. `link` becomes one.
const WORDS: [&str; 16] = [
    "a ",
    "the ",
    "scroll ",
    "0.25 ",
    "      ",
    "----",
    "terminal ",
    "é ",
    "link",
    "地図",
    "地 ",
    "📁",
    "e\u{301}",
    "ｗ",
    "x",
    "⚠️",
];

#[derive(Clone, Copy, Debug)]
pub enum Content {
    Table,
    List,
    Paragraph,
}

#[derive(Clone, Debug)]
pub struct Scene {
    content: Content,
    /// For each line, the index of each word and of its style.
    lines: Vec<Vec<(usize, usize)>>,
    styles: Vec<Style>,
    background: Option<Color>,
    has_border: bool,
    sidebar: u16,
    top: u16,
    left: u16,
    selected: usize,
    popup: Option<Rect>,
    cursor: Option<(u16, u16)>,
}

#[derive(Clone, Debug)]
pub enum Change {
    Scroll(i16, i16),
    Select(usize),
    Show(Content),
    Popup(Option<Rect>),
    Cursor(Option<(u16, u16)>),
    Resize(Size),
}

fn content() -> impl Strategy<Value = Content> {
    select(&[Content::Table, Content::List, Content::Paragraph, Content::Paragraph][..])
}

fn color() -> impl Strategy<Value = Color> {
    select(&[Color::Red, Color::LightBlue, Color::Gray, Color::Indexed(200), Color::Rgb(10, 200, 99)][..])
}

fn style() -> impl Strategy<Value = Style> {
    let modifier = any::<[u16; 2]>().prop_map(|[a, b]| Modifier::from_bits_truncate(a & b));
    (weighted(0.6, color()), weighted(0.2, color()), weighted(0.3, color()), weighted(0.5, modifier)).prop_map(
        |(fg, bg, underline_color, modifier)| Style {
            fg,
            bg,
            underline_color,
            add_modifier: modifier.unwrap_or_default(),
            ..Style::new()
        },
    )
}

pub fn size() -> impl Strategy<Value = Size> {
    prop_oneof![1 => (2..12_u16, 1..6_u16), 6 => (30..80_u16, 8..24_u16)].prop_map(Size::from)
}

prop_compose! {
    pub fn scene()(words in select(&[8_usize, 9, 15, 15, 16][..]))(
        lines in vec(vec((0..words, 0..8_usize), 0..30), 40..60),
        content in content(),
        styles in vec(style(), 0..6),
        background in weighted(0.25, color()),
        has_border in any::<bool>(),
        sidebar in select(&[0_u16, 9, 14][..]),
    ) -> Scene {
        Scene { content, lines, styles, background, has_border, sidebar, top: 5, left: 3, selected: 0, popup: None, cursor: None }
    }
}

pub fn change() -> impl Strategy<Value = Change> {
    let area =
        (0..40_u16, 0..12_u16, 0..30_u16, 0..10_u16).prop_map(|(x, y, width, height)| Rect::new(x, y, width, height));
    prop_oneof![
        8 => (-2..=2_i16).prop_map(|rows| Change::Scroll(0, rows)),
        8 => (-2..=2_i16).prop_map(|columns| Change::Scroll(columns, 0)),
        3 => (-12..=12_i16, -8..=8_i16).prop_map(|(columns, rows)| Change::Scroll(columns, rows)),
        2 => (0..8_usize).prop_map(Change::Select),
        1 => content().prop_map(Change::Show),
        2 => weighted(0.6, area).prop_map(Change::Popup),
        1 => weighted(0.6, (0..2_u16, 0..1_u16)).prop_map(Change::Cursor),
        1 => size().prop_map(Change::Resize),
    ]
}

impl Scene {
    pub fn apply(&mut self, change: &Change) {
        match *change {
            Change::Scroll(columns, rows) => {
                self.left = self.left.saturating_add_signed(columns);
                self.top = self.top.saturating_add_signed(rows);
            }
            Change::Select(row) => self.selected = row,
            Change::Show(content) => self.content = content,
            Change::Popup(area) => self.popup = area,
            Change::Cursor(cursor) => self.cursor = cursor,
            Change::Resize(_) => {}
        }
    }

    fn line(&self, words: &[(usize, usize)]) -> Line<'static> {
        let style = |index: usize| self.styles.get(index).copied().unwrap_or_default();
        words.iter().map(|&(word, index)| Span::styled(WORDS[word], style(index))).collect()
    }

    pub fn render(&self, frame: &mut Frame) {
        let [side, main] =
            Layout::horizontal([Constraint::Length(self.sidebar), Constraint::Fill(1)]).areas(frame.area());
        frame.render_widget(List::new(["📁 files", "logs", "地図"]).block(Block::bordered()), side);

        let block = if self.has_border { Block::bordered().title("title") } else { Block::new() };
        let block = block.style(Style { bg: self.background, ..Style::new() });
        let lines = self.lines.iter().map(|words| self.line(words));
        let (top, highlight) = (usize::from(self.top), Style::new().reversed());
        match self.content {
            Content::Paragraph => {
                frame.render_widget(
                    Paragraph::new(Vec::from_iter(lines)).scroll((self.top, self.left)).block(block),
                    main,
                );
            }
            Content::List => {
                let mut state = ListState::default().with_offset(top).with_selected(Some(top + self.selected));
                frame.render_stateful_widget(
                    List::new(lines).highlight_style(highlight).block(block),
                    main,
                    &mut state,
                );
            }
            Content::Table => {
                let row = |words: &Vec<_>| {
                    Row::new(words.chunks(3).skip(usize::from(self.left % 3)).map(|words| self.line(words)))
                };
                let table = Table::new(self.lines.iter().map(row), [11; 5]).header(Row::new(["one", "two"]).bold());
                let mut state = TableState::new().with_offset(top).with_selected(top + self.selected);
                frame.render_stateful_widget(table.row_highlight_style(highlight).block(block), main, &mut state);
            }
        }
        if let Some(area) = self.popup.map(|area| area.intersection(frame.area())) {
            frame.render_widget(Clear, area);
            frame.render_widget(Paragraph::new("a 地 popup").block(Block::bordered()).on_blue(), area);
        }
        make_links(frame.buffer_mut());
        self.cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
    }
}

/// Turns each word `link` into one cell that is four columns wide.
fn make_links(buffer: &mut Buffer) {
    for row in buffer.content.chunks_mut(buffer.area.width.into()) {
        for x in 0..row.len() {
            if row[x..].iter().take(4).map(|cell| cell.symbol()).eq(["l", "i", "n", "k"]) {
                row[x].set_symbol("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\");
                row[x].set_diff_option(CellDiffOption::ForcedWidth(NonZeroU16::new(4).unwrap()));
            }
        }
    }
}
