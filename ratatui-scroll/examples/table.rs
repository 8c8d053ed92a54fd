//! An ordinary ratatui table. One line differs from a stock program, and each step sends a small part of the bytes.
//!
//! `cargo run --example table`

use ratatui::crossterm::event::{self, KeyCode};
use ratatui::style::{Style, Stylize};
use ratatui::widgets::{Block, Row, Table, TableState};

fn main() -> std::io::Result<()> {
    let row =
        |n: u64| Row::new([format!("number {n}"), format!("{}", n * n), format!("{}", n.pow(3)), format!("{n:b}")]);
    let table = Table::new((1..=1000).map(row), [14, 12, 14, 14])
        .header(Row::new(["name", "square", "cube", "binary"]).bold())
        .block(Block::bordered().title("arrows move, q quits"))
        .row_highlight_style(Style::new().reversed());
    let mut state = TableState::new().with_selected(0);

    // A stock program calls `ratatui::run` here. Nothing else differs.
    ratatui_scroll::run(|terminal| {
        loop {
            terminal.draw(|frame| frame.render_stateful_widget(&table, frame.area(), &mut state))?;
            match event::read()?.as_key_press_event().map(|key| key.code) {
                Some(KeyCode::Down) => state.select_next(),
                Some(KeyCode::Up) => state.select_previous(),
                Some(KeyCode::Char('q') | KeyCode::Esc) => return Ok(()),
                _ => {}
            }
        }
    })
}
