//! The map as one widget among others, on a stock ratatui terminal.
//!
//! `cargo run --example layout [MAP]`

use ratatui::crossterm::event::{self, KeyCode};
use ratatui::layout::{Constraint, Layout, Position};
use ratatui::widgets::{Block, Paragraph};
use tilescroll::{Look, Map, MapView, TilePos};

fn main() -> anyhow::Result<()> {
    let map = std::env::args_os().nth(1).map_or_else(|| Ok(Map::island()), Map::open)?;
    let (columns, rows) = map.size();
    let mut view = MapView::new(map, Look::default());
    view.center_on(TilePos::new(columns / 2, rows / 2));

    ratatui::run(|terminal| {
        loop {
            terminal.draw(|frame| {
                let [side, main] =
                    Layout::horizontal([Constraint::Length(26), Constraint::Fill(1)]).areas(frame.area());
                let border = Block::bordered().title("map");
                frame.render_widget(&mut view, border.inner(main));
                frame.render_widget(border, main);

                let middle = view.tile_at(Position::new(main.x + main.width / 2, main.y + main.height / 2));
                let about = middle.map(|at| format!("tile {},{} is {:?}", at.x, at.y, view.map().tile(0, at)));
                let text = format!("{}\n\narrows move, q quits", about.unwrap_or_default());
                frame.render_widget(Paragraph::new(text).block(Block::bordered()), side);
            })?;
            match event::read()?.as_key_press_event().map(|key| key.code) {
                Some(KeyCode::Left) => view.scroll(-1, 0),
                Some(KeyCode::Right) => view.scroll(1, 0),
                Some(KeyCode::Up) => view.scroll(0, -1),
                Some(KeyCode::Down) => view.scroll(0, 1),
                Some(KeyCode::Char('q') | KeyCode::Esc) => return Ok(()),
                _ => {}
            }
        }
    })
}
