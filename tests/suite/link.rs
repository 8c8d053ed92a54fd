//! The central property: whatever happens on the link, two independent terminals fed its bytes show a fresh render.

use std::sync::Arc;

use fastrand::Rng;
use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::style::{Color, Style, Stylize};
use ratatui::widgets::{Block, Clear, Paragraph, Widget};
use tilescroll::link::{LinkOptions, Pane, Urgency};
use tilescroll::{Camera, Colors, Glyph, Glyphs, Look, Map, MapView, Rgb, Scroll, TilePos, Tileset};

use crate::support::BRICKS;
use crate::support::emulator::{Kind, cells_of_buffer, difference};
use crate::support::network::{Network, millis};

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

fn random_size(random: &mut Rng) -> Size {
    // Frames for the larger ones go in pieces.
    if random.u8(..4) == 0 {
        Size::new(random.u16(90..160), random.u16(25..45))
    } else {
        Size::new(random.u16(2..70), random.u16(1..26))
    }
}

/// A map, a band of it that moves at half the speed, a panel, and room for a status line.
struct Scene {
    view: MapView,
    far_view: MapView,
    far_rows: u16,
    status_rows: u16,
    panel: Rect,
    text: &'static str,
}

impl Scene {
    fn new(map: Arc<Map>, look: Look) -> Self {
        let (view, far_view) = (MapView::new(map.clone(), look.clone()), MapView::new(map, look));
        Self { view, far_view, far_rows: 0, status_rows: 0, panel: Rect::ZERO, text: "" }
    }

    /// The same picture, with nothing cached.
    fn fresh(&self) -> Self {
        let Self { mut view, .. } = Self::new(self.view.map().clone(), self.view.look().clone());
        view.set_camera(self.view.camera());
        let far_view = MapView::new(self.far_view.map().clone(), self.far_view.look().clone());
        Self { view, far_view, ..*self }
    }

    fn cameras(&self) -> [Camera; 2] {
        [self.view.camera(), self.far_view.camera()]
    }

    fn render(&mut self, buffer: &mut Buffer) {
        buffer.reset();
        let area = Rect { height: buffer.area.height - self.status_rows, ..buffer.area };
        self.view.render(area, buffer);
        self.far_view.set_camera(Camera::new(self.view.camera().x / 2, self.view.camera().y / 2));
        self.far_view.render(Rect { height: self.far_rows.min(area.height), ..area }, buffer);
        draw_panel(self.panel.intersection(buffer.area), self.text, buffer);
    }
}

fn change_something(random: &mut Rng, scene: &mut Scene, network: &mut Network) {
    match random.u8(..30) {
        0 => {
            let size = random_size(random);
            network.emulator.resize(size.width, size.height);
            network.link.resize(size);
        }
        1 => scene.view.set_look(random_look(random)),
        2 | 3 => scene.panel = random_area(random, network.link.size()),
        4 | 5 => {
            scene.text = random.choice(["", "plain text\nand more", "地図と地図\n a地図 b\n地地地地地地地地"]).unwrap()
        }
        6 => {
            let (column, row) = scene.view.camera().coarse();
            let _ = scene.view.map_mut().set_tile(0, TilePos::new(column + 1, row), Some(random.i32(0..5)));
        }
        7 => network.answers_to_lose = random.usize(1..4),
        8 => network.stalled_until = network.now + millis(random.u64(..5000)),
        9 if network.emulator.kind == Kind::Tmux => {
            network.link.set_pane(random.choice([Pane::FullWidth, Pane::Narrow, Pane::NarrowWithMargins]).unwrap());
        }
        9..12 => scene.view.scroll(random.i64(-80..80), random.i64(-30..30)),
        12..16 => scene.view.scroll(random.i64(-9..=9), random.i64(-5..=5)),
        _ => scene.view.scroll(random.i64(-1..=1), random.i64(-1..=1)),
    }
    network.link.request_frame();
}

/// How often the walks met each of the things that they are meant to try.
#[derive(Debug, Default)]
struct Coverage {
    whole_frames: usize,
    interrupted_frames: usize,
    frames_with_two_scrolls: usize,
}

fn walk(seed: u64, map: Option<&Arc<Map>>, coverage: &mut Coverage) {
    let random = &mut Rng::with_seed(seed);
    let mut scene = Scene::new(map.cloned().unwrap_or_else(|| random_map(random).into()), random_look(random));
    scene.view.center_on(TilePos::new(random.i64(0..90), random.i64(0..90)));
    scene.status_rows = random.u16(..2);
    scene.far_rows = random.choice([0, 0, 3, 9]).unwrap();

    let kinds = [Kind::Basic, Kind::Vt420, Kind::Vt420, Kind::Kitty, Kind::Silent, Kind::Tmux, Kind::Screen];
    let kind = random.choice(kinds).unwrap();
    let mut options = LinkOptions::default();
    options.plain_diff = random.u8(..) < 20;
    let kilobits = random.choice([100, 500, 2000, 50_000]).unwrap();
    let mut network = Network::new(kind, random_size(random), options, kilobits, millis(random.u64(1..600)));
    // Even the probe's answers may be lost.
    network.answers_to_lose = random.choice([0, 0, 0, 1, 2, 3]).unwrap();

    let mut shown_cameras = scene.cameras();
    for step in 0..40 {
        change_something(random, &mut scene, &mut network);
        let start = network.now;
        while network.link.needs_frame() {
            while !network.link.is_ready(Urgency::Awaited, network.now) {
                assert!(network.now - start < millis(120_000), "seed {seed}, step {step}: the link has stopped");
                network.pass(millis(25));
            }
            network.link.draw(network.now, |frame| {
                scene.render(frame.buffer);
                for (now, before) in scene.cameras().into_iter().zip(shown_cameras) {
                    let lie = Scroll::new(random.i64(-9..9), random.i64(-9..9));
                    let scroll = if random.u8(..) < 20 { lie } else { Scroll::new(now.x - before.x, now.y - before.y) };
                    frame.scrolls.extend(Some(scroll).filter(|&scroll| scroll != Scroll::default()));
                }
                frame.urgent.push(scene.panel);
                coverage.frames_with_two_scrolls += usize::from(frame.scrolls.len() == 2 && scene.far_rows > 0);
            });
            shown_cameras = scene.cameras();
            network.flush();
            if network.link.needs_frame() && random.bool() {
                coverage.interrupted_frames += 1;
                change_something(random, &mut scene, &mut network);
            }
        }

        let mut expected = Buffer::empty(Rect::from((Default::default(), network.link.size())));
        scene.fresh().render(&mut expected);
        let expected = cells_of_buffer(&expected);
        for (name, shown) in [("avt", network.emulator.cells()), ("Alacritty", network.emulator.second_opinion())] {
            assert_eq!(difference(&shown, &expected), None, "seed {seed}, step {step}, {kind:?}, in {name}");
        }
        coverage.whole_frames += 1;
        network.pass(millis(random.u64(..40)));
    }
}

#[test]
fn after_any_walk_the_terminal_shows_a_fresh_render() {
    let bundled = [Arc::new(Map::island()), Arc::new(Map::open(BRICKS).unwrap())];
    let mut coverage = Coverage::default();
    for seed in 0..400 {
        walk(seed, bundled.get(seed as usize % 6), &mut coverage);
    }
    let Coverage { whole_frames, interrupted_frames, frames_with_two_scrolls } = coverage;
    assert!(whole_frames > 10_000 && interrupted_frames > 200 && frames_with_two_scrolls > 500, "{coverage:?}");
}
