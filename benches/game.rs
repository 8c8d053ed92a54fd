//! The processor time of what a game does through the library, at 200x50.

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;
use rustix::time::{ClockId, clock_gettime};
use tilescroll::geometry::{ExactPoint, ExactVector};
use tilescroll::{Glyphs, Look, Map, MapView, Picture, Rgb, Sprite, TilePos, Tint};

const SCREEN: Rect = Rect::new(0, 0, 200, 50);
const FRAMES: u32 = 500;

/// Prints the median and the worst time of a change and the frame that shows it.
fn time(name: &str, view: &mut MapView, mut change: impl FnMut(&mut MapView, u32) -> Result<()>) -> Result<()> {
    let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let mut buffer = Buffer::empty(SCREEN);
    view.render(SCREEN, &mut buffer);
    let mut times = Vec::new();
    for frame in 0..FRAMES {
        let start = now();
        change(view, frame)?;
        view.render(SCREEN, black_box(&mut buffer));
        times.push(now() - start);
    }
    times.sort();
    let millis = |index: usize| times[index].as_secs_f64() * 1e3;
    println!("  {name:44}{:>10.2}{:>10.2}", millis(times.len() / 2), millis(times.len() - 1));
    Ok(())
}

/// They are spread over the view, and each goes round a circle of its own at a cell a frame.
fn moving_sprites(name: &str, view: &mut MapView, sprite: &Sprite, count: u32) -> Result<()> {
    let ids = Vec::from_iter((0..count).map(|_| view.add_sprite(sprite.clone().standing().over_layer(0))));
    let (corner, cell) = (view.pixel_at(SCREEN.as_position()), view.scale().cell);
    time(&format!("{count} moving {name}"), view, |view, frame| {
        for (index, &id) in (0..).zip(&ids) {
            let home =
                ExactVector::new(f64::from(index * 73 % 200) * cell.width, f64::from(index * 31 % 50) * cell.height);
            let (sin, cos) = (f64::from(frame + index) / 6.0).sin_cos();
            let position: ExactPoint<_> = corner + home + ExactVector::new(cos, sin) * 6.0 * cell.width;
            view.sprite_mut(id).into_iter().for_each(|sprite| sprite.position = position);
        }
        Ok(())
    })?;
    ids.into_iter().for_each(|id| drop(view.remove_sprite(id)));
    Ok(())
}

fn main() -> Result<()> {
    let glade = Map::open(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/glade/glade.tmx"))?;
    let hero = Sprite::of_tile(glade.tilesets()[0].clone(), 0);
    let typed =
        Sprite::new(Picture::from_text(&["  (oo)  ", " /|##|\\ ", "  |  |  ", "  d  b  "], Rgb(255, 255, 0), None)?);
    println!("{:46}{:>10}{:>10}", "200x50, ms a frame", "median", "worst");
    for (name, glyphs) in [("half blocks", Glyphs::Half), ("sextants", Glyphs::Sextant)] {
        println!("glade, in {name}");
        let view = &mut MapView::new(glade.clone(), Look { glyphs, ..Look::default() });
        view.set_area(SCREEN);
        view.center_on(TilePos::new(20, 20));
        moving_sprites("tile", view, &hero, 1)?;
        moving_sprites("tiles", view, &hero, 100)?;
        moving_sprites("typed figures", view, &typed, 100)?;
        moving_sprites("tiles", view, &hero, 1000)?;
        time("a changed tile", view, |view, frame| {
            Ok(view.map_mut().set_tile(0, TilePos::new((frame % 20).into(), 20), Some(frame as i32 % 50))?)
        })?;
        time("a new tint on every tile in view", view, |view, frame| {
            let tiles = view.visible_tiles();
            for (x, y) in tiles.y_range().flat_map(|y| tiles.x_range().map(move |x| (x, y))) {
                view.set_tint(TilePos::new(x, y), Some(Tint::light(Rgb(frame as u8, x as u8 * 7, y as u8 * 7))));
            }
            Ok(())
        })?;
    }
    Ok(())
}
