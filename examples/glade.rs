//! A small game on a Tiled map that is built into the program. Walk with the arrows, and find the hut's door.
//!
//! `cargo run --release --example glade`

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ratatui::layout::{Constraint, Layout};
use tilescroll::geometry::{ExactPoint, ExactVector, MapCell, MapPixel, Size, Vector};
use tilescroll::link::{Input, Link};
use tilescroll::map::{Flips, Object, Property};
use tilescroll::runtime::{self, App, Frame, Outcome, Request};
use tilescroll::{Look, Map, MapView, Rgb, Sprite, SpriteId, TilePos, Tint};

const FILES: &[(&str, &[u8])] = &[
    ("glade.tmx", include_bytes!("../maps/glade/glade.tmx")),
    ("hut.tmx", include_bytes!("../maps/glade/hut.tmx")),
    ("tiles.tsx", include_bytes!("../maps/glade/tiles.tsx")),
    ("tiles.png", include_bytes!("../maps/glade/tiles.png")),
];
const HERO_TILE: u32 = 0;
const FOX_TILE: u32 = 2;
const DUSK: Tint = Tint::light(Rgb(120, 125, 185));
/// Each ring of the torch's light has a radius in pixels, and a tint.
const TORCH: [(f64, Tint); 2] = [(25.0, Tint::light(Rgb(255, 240, 205))), (41.0, Tint::light(Rgb(195, 180, 190)))];
const DEAD_ZONE: Size<MapCell> = Size::new(16, 6);
const TICK: Duration = Duration::from_millis(160);

type Pixel = ExactPoint<MapPixel>;

struct Game {
    view: MapView,
    hero: SpriteId,
    feet: Pixel,
    /// Each fox has a sprite, and an object that gives its route.
    foxes: Vec<(SpriteId, Object)>,
    began_at: Instant,
    ticked_at: Instant,
}

impl Game {
    /// Opens a map, with the hero at the object called `arrival`.
    fn enter(file: &str, arrival: &str) -> Result<Self> {
        let map = Map::from_memory(file, FILES)?;
        let feet = map.object(arrival).context("there is no such place to arrive at")?.position;
        let (tiles, things) = (map.tilesets()[0].clone(), map.layer_index("things").context("a layer is missing")?);
        let routes = Vec::from_iter(map.objects().filter(|object| object.class == "wanderer").cloned());

        let mut view = MapView::new(map, Look::default());
        view.set_ambient_tint(DUSK);
        // The tree tops are in the next layer, so the figures walk behind them.
        let mut add_figure = |tile| view.add_sprite(Sprite::of_tile(tiles.clone(), tile).standing().over_layer(things));
        let hero = add_figure(HERO_TILE);
        let foxes = routes.into_iter().map(|route| (add_figure(FOX_TILE), route)).collect();
        let mut game = Self { view, hero, feet, foxes, began_at: Instant::now(), ticked_at: Instant::now() };
        game.walk_to(feet);
        game.tick(game.began_at);
        Ok(game)
    }

    fn is_solid(&self, pixel: Pixel) -> bool {
        let map = self.view.map();
        let tiles = (0..map.layer_count()).filter_map(|layer| map.tile_info(layer, map.tile_at_pixel(pixel)));
        tiles.filter_map(|tile| tile.property("solid")?.as_bool()).any(|is_solid| is_solid)
    }

    /// Moves the hero, and the torch and the camera with him.
    fn walk_to(&mut self, feet: Pixel) {
        self.feet = feet;
        move_figure(&mut self.view, self.hero, feet);
        self.view.follow(feet, DEAD_ZONE);
        self.view.clear_tints();
        let torch = feet - ExactVector::new(0.0, 3.0);
        let here = self.view.map().tile_at_pixel(torch);
        for tile in (-3..=3).flat_map(|y| (-3..=3).map(move |x| TilePos::new(here.x + x, here.y + y))) {
            let distance = self.view.map().tile_center(tile).distance_to(torch);
            self.view.set_tint(tile, TORCH.iter().find(|(reach, _)| distance < *reach).map(|&(_, tint)| tint));
        }
    }

    /// If the hero stands in a door, this returns the game on its other side.
    fn through_door(&self) -> Option<Self> {
        let door = self.view.map().objects().find(|object| object.class == "door" && object.contains(self.feet))?;
        Self::enter(&door.property("map")?.text, &door.property("arrive")?.text).ok()
    }
}

impl App for Game {
    fn handle(&mut self, input: &Input, _: &mut Link) -> Outcome {
        match input.as_shortcut().as_key_press_event() {
            Some(key) if key.code.is_char('q') || key.code.is_esc() => Outcome::Request(Request::Quit),
            _ => Outcome::Unchanged,
        }
    }

    fn step(&mut self, mut by: Vector<MapCell>) -> Outcome {
        let cell = self.view.scale().cell;
        // The hero moves a cell at a time, and along each axis apart, so that he slides along a wall and never jumps
        // one.
        while by != Vector::zero() {
            let one =
                if by.x.abs() > by.y.abs() { Vector::new(by.x.signum(), 0) } else { Vector::new(0, by.y.signum()) };
            by -= one;
            let feet = self.feet + ExactVector::new(one.x as f64 * cell.width, one.y as f64 * cell.height);
            if !self.is_solid(feet) {
                self.walk_to(feet);
            }
            if let Some(game) = self.through_door() {
                *self = game;
                break;
            }
        }
        Outcome::Changed
    }

    fn next_tick(&self) -> Option<Instant> {
        (!self.foxes.is_empty()).then(|| self.ticked_at + TICK)
    }

    fn tick(&mut self, now: Instant) -> Outcome {
        self.ticked_at = now;
        for (fox, route) in &self.foxes {
            let speed = route.property("speed").and_then(Property::as_float).unwrap_or(10.0);
            move_figure(&mut self.view, *fox, along(&route.outline, speed * (now - self.began_at).as_secs_f64()));
        }
        Outcome::Changed
    }

    fn draw(&mut self, frame: &mut Frame) {
        let [main, status] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
        frame.draw_map(&mut self.view, main);
        let (map, tile) = (self.view.map(), self.view.map().tile_at_pixel(self.feet));
        frame.render_widget(format!(" {} {},{}   arrows walk, q quits", map.name(), tile.x, tile.y), status);
    }
}

/// Moves a figure, and turns it to face the way that it goes.
fn move_figure(view: &mut MapView, figure: SpriteId, feet: Pixel) {
    let Some(sprite) = view.sprite_mut(figure) else { return };
    if feet.x != sprite.position.x {
        sprite.flips = if feet.x < sprite.position.x { Flips::ACROSS } else { Flips::NONE };
    }
    sprite.position = feet;
}

/// Returns the point so many pixels along a closed route.
fn along(route: &[Pixel], distance: f64) -> Pixel {
    let legs = || route.iter().zip(route.iter().cycle().skip(1));
    let mut left = distance % legs().map(|(from, to)| from.distance_to(*to)).sum::<f64>();
    for (from, to) in legs() {
        if left < from.distance_to(*to) {
            return from.lerp(*to, left / from.distance_to(*to));
        }
        left -= from.distance_to(*to);
    }
    route[0]
}

fn main() -> Result<()> {
    runtime::run(Game::enter("glade.tmx", "spawn")?)?;
    Ok(())
}
