//! A player walks the island and the camera follows, sent through the presenter so that it is smooth over SSH.
//!
//! `cargo run --example walk`

use std::io::stdout;
use std::time::Duration;

use ratatui::crossterm::event::{self, KeyCode};
use ratatui::widgets::Widget;
use tilescroll::{Camera, Capabilities, Look, Map, MapView, Presenter, Rgb, Scroll, TilePos, Tileset};

const GROUND: usize = 0;
const WALKABLE: [&str; 7] = ["grass", "glade", "sand", "beach", "road", "bridge", "pier"];

fn main() -> anyhow::Result<()> {
    let mut figure = Tileset::new("figure");
    figure.add_glyphs(0, ["   ██   ", " ▄████▄ ", " ▀ ██ ▀ ", "  █▀▀█  "], Rgb(120, 20, 160), None)?;
    let mut map = Map::island();
    let (actors, mut player) = (map.add_layer("actors", figure)?, TilePos::new(67, 90));
    map.set_tile(actors, player, Some(0))?;
    let mut view = MapView::new(map, Look::default());
    let (mut presenter, mut shown) = (Presenter::new(Capabilities::default()), None::<Camera>);

    // The stock terminal only sets the modes here. The presenter does the drawing.
    ratatui::run(|terminal| {
        terminal.hide_cursor()?;
        loop {
            let mut has_arrived = false;
            presenter.draw(&mut stdout(), terminal.size()?, |buffer| {
                view.set_area(buffer.area);
                view.center_on(player);
                // The camera trails the player by single cells.
                let (from, goal) = (shown.unwrap_or(view.camera()), view.camera());
                let pace = |gap: i64| gap.signum() * (1 + gap.abs() / 12);
                let scroll = Scroll::new(pace(goal.x - from.x), pace(goal.y - from.y));
                view.set_camera(from.moved(scroll.columns, scroll.rows));
                view.render(buffer.area, buffer);
                (shown, has_arrived) = (Some(view.camera()), view.camera() == goal);
                scroll
            })?;
            if !has_arrived && !event::poll(Duration::from_millis(16))? {
                continue;
            }
            let (across, down) = match event::read()?.as_key_press_event().map(|key| key.code) {
                Some(KeyCode::Left) => (-1, 0),
                Some(KeyCode::Right) => (1, 0),
                Some(KeyCode::Up) => (0, -1),
                Some(KeyCode::Down) => (0, 1),
                Some(KeyCode::Char('q') | KeyCode::Esc) => return Ok(presenter.restore(&mut stdout())?),
                _ => continue,
            };
            let next = TilePos::new(player.x + across, player.y + down);
            if view.map().property(GROUND, next, "name").is_some_and(|name| WALKABLE.contains(&name)) {
                view.map_mut().set_tile(actors, player, None)?;
                view.map_mut().set_tile(actors, next, Some(0))?;
                player = next;
            }
        }
    })
}
