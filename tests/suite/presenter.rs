//! The central property: whatever happens, an independent terminal fed our bytes shows a fresh render.

use std::sync::Arc;

use fastrand::Rng;
use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::style::{Color, Style, Stylize};
use ratatui::widgets::{Block, Clear, Paragraph, Widget};
use tilescroll::{Capabilities, Colors, Glyph, Glyphs, Look, Map, MapView, Presenter, Rgb, Scroll, TilePos, Tileset};

use crate::support::BRICKS;
use crate::support::emulator::{Emulator, Kind, cells_of_buffer, difference};

/// From nearly flat to noise, in a few colours, with holes.
fn random_map(random: &mut Rng) -> Map {
    let colors: Vec<Rgb> = (0..random.usize(1..7)).map(|_| Rgb(random.u8(..), random.u8(..), random.u8(..))).collect();
    let (mut tileset, detail) = (Tileset::new("random"), random.f32().powi(2));
    for number in 0..5 {
        let paper = random.choice(colors.clone());
        let mut cell = || match random.f32() < detail {
            true => Glyph {
                symbol: random.choice("▀▀▄█#.é ".chars().collect::<Vec<_>>()).unwrap(),
                fg: random.choice(colors.clone()).unwrap(),
                bg: random.choice(colors.clone()).filter(|_| random.u8(..) > 30),
            },
            false => Glyph { bg: paper, ..Glyph::CLEAR },
        };
        tileset.add_cells(number, std::array::from_fn(|_| std::array::from_fn(|_| cell()))).unwrap();
    }
    let (columns, rows, variety) = (random.u16(1..30), random.u16(1..30), random.f32());
    let mut map = Map::new(columns, rows, tileset);
    for at in (0..rows).flat_map(|y| (0..columns).map(move |x| TilePos::new(x.into(), y.into()))) {
        map.set_tile(0, at, Some(if random.f32() < variety { random.i32(-1..6) } else { 0 })).unwrap();
    }
    map
}

fn random_look(random: &mut Rng) -> Look {
    Look {
        zoom: random.choice([8.0, 8.0, 8.0, 8.0, 3.0, 5.5, 16.0]).unwrap(),
        colors: random.choice([Colors::True, Colors::True, Colors::Ansi256, Colors::Ansi16, Colors::None]).unwrap(),
        glyphs: random.choice([Glyphs::Half, Glyphs::Half, Glyphs::Quad, Glyphs::Sextant, Glyphs::Ascii]).unwrap(),
        ..Look::default()
    }
}

fn random_area(random: &mut Rng, size: Size) -> Rect {
    let (x, y) = (random.u16(..size.width), random.u16(..size.height));
    Rect::new(x, y, random.u16(..=size.width - x), random.u16(..=size.height - y))
}

fn draw_panel(area: Rect, text: &str, buffer: &mut Buffer) {
    Clear.render(area, buffer);
    let block = Block::bordered().border_style(Style::new().reversed()).bg(Color::Blue);
    Paragraph::new(text).bold().block(block).render(area, buffer);
}

#[test]
fn after_any_walk_the_terminal_shows_a_fresh_render() {
    let (island, bricks) = (Arc::new(Map::island()), Arc::new(Map::open(BRICKS).unwrap()));
    for seed in 0..400 {
        let random = &mut Rng::with_seed(seed);
        let map = [island.clone(), bricks.clone()]
            .get(seed as usize % 8)
            .cloned()
            .unwrap_or_else(|| random_map(random).into());
        let capabilities = Capabilities {
            shift: random.u8(..) > 20,
            erase: random.bool(),
            repeat: random.bool(),
            copy: random.bool(),
        };
        let (mut view, mut presenter) = (MapView::new(map, random_look(random)), Presenter::new(capabilities));
        view.center_on(TilePos::new(random.i64(0..90), random.i64(0..90)));
        let mut size = Size::new(random.u16(1..70), random.u16(1..26));
        let mut emulator =
            Emulator::new(if capabilities.copy { Kind::Vt420 } else { Kind::Basic }, size.width, size.height);
        let (mut panel, mut text, status_rows) = (Rect::ZERO, "", random.u16(..2));
        for step in 0..40 {
            let before = view.camera();
            match random.u8(..24) {
                0 => {
                    size = Size::new(random.u16(1..70), random.u16(1..26));
                    emulator.resize(size.width, size.height);
                    presenter.invalidate();
                }
                1 => view.set_look(random_look(random)),
                2 | 3 => panel = random_area(random, size),
                4 | 5 => {
                    text =
                        random.choice(["", "plain text\nand more", "地図と地図\n a地図 b\n地地地地地地地地"]).unwrap()
                }
                6 => drop(view.map_mut().set_tile(
                    0,
                    TilePos::new(before.x / 8 + 1, before.y / 4),
                    Some(random.i32(0..5)),
                )),
                7..10 => view.scroll(random.i64(-80..80), random.i64(-30..30)),
                10..14 => view.scroll(random.i64(-9..=9), random.i64(-5..=5)),
                _ => view.scroll(random.i64(-1..=1), random.i64(-1..=1)),
            }
            let scene = |view: &mut MapView, buffer: &mut Buffer| {
                view.render(Rect { height: buffer.area.height - status_rows, ..buffer.area }, buffer);
                draw_panel(panel.intersection(buffer.area), text, buffer);
            };
            let (mut bytes, lie) =
                (Vec::new(), (random.u8(..) < 25).then(|| Scroll::new(random.i64(-9..9), random.i64(-9..9))));
            let render = |buffer: &mut Buffer| {
                scene(&mut view, buffer);
                lie.unwrap_or(Scroll::new(view.camera().x - before.x, view.camera().y - before.y))
            };
            presenter.draw(&mut bytes, size, render).unwrap();
            emulator.feed(&bytes);

            let (mut fresh, mut expected) = (
                MapView::new(view.map().clone(), view.look().clone()),
                Buffer::empty(Rect::new(0, 0, size.width, size.height)),
            );
            fresh.set_camera(view.camera());
            scene(&mut fresh, &mut expected);
            assert_eq!(
                difference(&emulator.cells(), &cells_of_buffer(&expected)),
                None,
                "seed {seed}, step {step}, {capabilities:?}"
            );
        }
    }
}
