//! A platformer on a fixed timestep, which runs as fast on any link. The arrows run, and Space jumps.
//!
//! `cargo run --release --example platformer`

use std::time::Duration;

use anyhow::Result;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout};
use tilescroll::geometry::{ExactPoint, ExactVector, MapPixel, Size};
use tilescroll::link::{Input, Link};
use tilescroll::runtime::{self, App, Frame, Keys, Outcome, Request};
use tilescroll::{Look, Map, MapView, Picture, Rgb, Sprite, SpriteId};

const FILES: &[(&str, &[u8])] = &[
    ("bricks.txt", include_bytes!("../maps/bricks.txt")),
    ("bricks.toml", include_bytes!("../maps/bricks.toml")),
    ("bricks-sky.png", include_bytes!("../maps/bricks-sky.png")),
];
const START: ExactPoint<MapPixel> = ExactPoint::new(44.0, 79.5);
/// These are in the map's pixels and in updates, of which there are 50 a second.
const RUN_SPEED: f64 = 0.8;
const JUMP_SPEED: f64 = 2.0;
const GRAVITY: f64 = 0.1;

struct Game {
    view: MapView,
    hero: SpriteId,
    feet: ExactPoint<MapPixel>,
    fall_speed: f64,
    is_on_ground: bool,
}

impl Game {
    /// Moves the hero unless a solid tile is in the way, and returns whether he moved.
    fn try_move(&mut self, x: f64, y: f64) -> bool {
        let (map, feet) = (self.view.map(), self.feet + ExactVector::new(x, y));
        let is_solid = |pixel| matches!(map.tile(0, map.tile_at_pixel(pixel)), Some(1..=5));
        let is_free = !is_solid(feet) && !is_solid(feet - ExactVector::new(0.0, 4.0));
        if is_free {
            self.feet = feet;
        }
        is_free
    }
}

impl App for Game {
    fn handle(&mut self, input: &Input, _: &mut Link) -> Outcome {
        match input.as_shortcut().as_key_press_event() {
            Some(key) if key.code.is_char('q') => Outcome::Request(Request::Quit),
            _ => Outcome::Unchanged,
        }
    }

    fn timestep(&self) -> Option<Duration> {
        Some(Duration::from_millis(20))
    }

    fn fixed_update(&mut self, keys: &Keys) -> Outcome {
        let before = self.feet;
        // Where the terminal reports no releases, a tap should be short on the ground, but a leap must not falter.
        let is_down = |key| if self.is_on_ground { keys.is_held(key) } else { keys.may_be_held(key) };
        let heading = f64::from(is_down(KeyCode::Right)) - f64::from(is_down(KeyCode::Left));
        self.try_move(heading * RUN_SPEED, 0.0);

        let jumps = self.is_on_ground && keys.was_pressed(KeyCode::Char(' '));
        self.fall_speed = if jumps { -JUMP_SPEED } else { self.fall_speed + GRAVITY };
        let is_blocked = !self.try_move(0.0, self.fall_speed);
        self.is_on_ground = is_blocked && self.fall_speed > 0.0;
        if is_blocked {
            self.fall_speed = 0.0;
        }
        let is_under_water = self.feet.y > START.y + 16.0;
        if is_under_water {
            (self.feet, self.fall_speed) = (START, 0.0);
        }
        if self.feet == before { Outcome::Unchanged } else { Outcome::Changed }
    }

    fn draw(&mut self, frame: &mut Frame) {
        let [main, status] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
        if let Some(hero) = self.view.sprite_mut(self.hero) {
            hero.position = self.feet;
        }
        self.view.set_area(main);
        self.view.follow(self.feet, Size::new(12, 16));
        frame.draw_map(&mut self.view, main);
        let tile = self.view.map().tile_at_pixel(self.feet);
        frame.render_widget(format!(" tile {},{}   arrows run, Space jumps, q quits", tile.x, tile.y), status);
    }
}

fn main() -> Result<()> {
    let mut view = MapView::new(Map::from_memory("bricks.txt", FILES)?, Look::default());
    let hero =
        view.add_sprite(Sprite::new(Picture::from_text(&[" o ", "/|\\", "/ \\"], Rgb(20, 20, 60), None)?).standing());
    view.center_on_pixel(START);
    runtime::run(Game { view, hero, feet: START, fall_speed: 0.0, is_on_ground: false })?;
    Ok(())
}
