//! The central property: whatever happens on the link, two independent terminals fed its bytes show a fresh render.
//!
//! A [`Walk`] is plain data, so a failing one shrinks to a few steps and is printed.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::style::{Color, Style, Stylize};
use ratatui::widgets::{Block, Clear, Paragraph, Widget};
use tilescroll::link::{GlyphChoice, Input, Link, LinkOptions, Pane};
use tilescroll::runtime::{App, Frame, FrameLoop, Outcome};
use tilescroll::{Camera, Colors, Glyph, Glyphs, Look, Map, MapView, Rgb, Scroll, TilePos, Tileset};

use crate::support::emulator::{Cells, Kind, MISSING_PICTURE, cells_of_buffer, difference};
use crate::support::graphics::PLACEHOLDER;
use crate::support::network::{Network, millis};
use crate::support::{BRICKS, VILLAGE, check};

#[derive(Clone, Debug)]
enum MapChoice {
    Island,
    Bricks,
    Village,
    /// `numbers` are the tiles, row by row. Those outside `tiles` are holes.
    Generated {
        tiles: Vec<Vec<Glyph>>,
        columns: u16,
        numbers: Vec<i32>,
    },
}

impl MapChoice {
    fn map(&self) -> Arc<Map> {
        static ISLAND_MAP: LazyLock<Arc<Map>> = LazyLock::new(|| Map::island().into());
        static BRICKS_MAP: LazyLock<Arc<Map>> = LazyLock::new(|| Map::open(BRICKS).unwrap().into());
        static VILLAGE_MAP: LazyLock<Arc<Map>> = LazyLock::new(|| Map::open(VILLAGE).unwrap().into());
        let (tiles, columns, numbers) = match self {
            Self::Island => return ISLAND_MAP.clone(),
            Self::Bricks => return BRICKS_MAP.clone(),
            Self::Village => return VILLAGE_MAP.clone(),
            Self::Generated { tiles, columns, numbers } => (tiles, *columns, numbers),
        };
        let mut tileset = Tileset::new("generated");
        for (number, cells) in (0..).zip(tiles) {
            tileset.add_cells(number, std::array::from_fn(|y| std::array::from_fn(|x| cells[y * 8 + x]))).unwrap();
        }
        let mut map = Map::new(columns, (numbers.len() as u16).div_ceil(columns), tileset);
        for (index, &number) in (0..).zip(numbers) {
            map.set_tile(0, TilePos::new(index % i64::from(columns), index / i64::from(columns)), Some(number))
                .unwrap();
        }
        map.into()
    }
}

/// Makes a tile of one colour, with other cells at the rate of `detail`.
fn tile(colors: Vec<Rgb>, detail: f64) -> impl Strategy<Value = Vec<Glyph>> {
    let color = select(colors);
    let symbol = select(&[' ', '▀', '▀', '▄', '█', '#', '.', 'é'][..]);
    let glyph = (symbol, color.clone(), weighted(0.88, color.clone()));
    let glyph = glyph.prop_map(|(symbol, fg, bg)| Glyph { symbol, fg, bg });
    (color, vec(weighted(detail, glyph), 32)).prop_map(|(paper, cells)| {
        cells.into_iter().map(|cell| cell.unwrap_or(Glyph { bg: Some(paper), ..Glyph::CLEAR })).collect()
    })
}

/// Makes maps from nearly flat to noise, in a few colours, with holes.
fn generated_map() -> impl Strategy<Value = MapChoice> {
    let colors = vec(any::<[u8; 3]>().prop_map(|[r, g, b]| Rgb(r, g, b)), 1..7);
    (colors, 0.01..0.99, 0.01..0.99, 1..30_u16).prop_flat_map(|(colors, detail, variety, columns): (_, f64, _, _)| {
        let number = weighted(variety, -1..6).prop_map(Option::unwrap_or_default);
        (vec(tile(colors, detail * detail), 5), vec(number, 1..30 * usize::from(columns)))
            .prop_map(move |(tiles, numbers)| MapChoice::Generated { tiles, columns, numbers })
    })
}

fn look() -> impl Strategy<Value = Look> {
    let zoom = select(&[8.0, 8.0, 8.0, 8.0, 3.0, 5.5, 16.0][..]);
    let colors = select(&[Colors::True, Colors::True, Colors::Ansi256, Colors::Ansi16, Colors::None][..]);
    let glyphs = select(&[Glyphs::Half, Glyphs::Half, Glyphs::Quad, Glyphs::Sextant, Glyphs::Ascii][..]);
    (zoom, colors, glyphs).prop_map(|(zoom, colors, glyphs)| Look { zoom, colors, glyphs, ..Look::default() })
}

fn size() -> impl Strategy<Value = Size> {
    // Frames for the larger ones go in pieces.
    prop_oneof![3 => (2..70_u16, 1..26_u16), 2 => (90..160_u16, 25..45_u16)].prop_map(Size::from)
}

fn scroll(columns: i64, rows: i64) -> impl Strategy<Value = Scroll> {
    (-columns..=columns, -rows..=rows).prop_map(|(columns, rows)| Scroll::new(columns, rows))
}

fn draw_panel(area: Rect, text: &str, buffer: &mut Buffer) {
    Clear.render(area, buffer);
    let block = Block::bordered().border_style(Style::new().reversed()).bg(Color::Blue);
    Paragraph::new(text).bold().block(block).render(area, buffer);
}

/// A map, a band of it that moves at half the speed, a panel, and room for a status line.
struct Scene {
    view: MapView,
    far_view: MapView,
    far_rows: u16,
    status_rows: u16,
    panel: Rect,
    text: &'static str,
    /// Only `draw_map` shows pictures. Without them the map is drawn as a widget, so that it keeps its own look.
    has_pictures: bool,
    /// These take no cells. The loop takes their movement for the picture's, so they carry each camera's hint.
    decoys: [MapView; 2],
    shown_cameras: [Camera; 2],
    lies: [Option<Scroll>; 2],
    frames_drawn: usize,
    frames_with_two_scrolls: usize,
}

impl Scene {
    fn new(map: Arc<Map>, look: Look, kind: Kind) -> Self {
        let decoy = |_| {
            let mut decoy = MapView::new(MapChoice::Island.map(), Look { zoom: 64.0, still: true, ..Look::default() });
            decoy.set_camera(Camera::new(4000, 2000));
            decoy
        };
        Self {
            view: MapView::new(map.clone(), look.clone()),
            far_view: MapView::new(map, look),
            far_rows: 0,
            status_rows: 0,
            panel: Rect::ZERO,
            text: "",
            has_pictures: kind.shows_pictures(),
            decoys: std::array::from_fn(decoy),
            shown_cameras: Default::default(),
            lies: [None; 2],
            frames_drawn: 0,
            frames_with_two_scrolls: 0,
        }
    }

    fn map_area(&self, screen: Rect) -> Rect {
        Rect { height: screen.height - self.status_rows, ..screen }
    }

    fn draw_over_map(&mut self, buffer: &mut Buffer) {
        let area = self.map_area(buffer.area);
        self.far_view.set_camera(Camera::new(self.view.camera().x / 2, self.view.camera().y / 2));
        self.far_view.render(Rect { height: self.far_rows.min(area.height), ..area }, buffer);
        draw_panel(self.panel.intersection(buffer.area), self.text, buffer);
    }

    fn give_hints(&mut self, frame: &mut Frame) {
        let cameras = [self.view.camera(), self.far_view.camera()];
        let scrolls = [0, 1].map(|index| {
            let (now, before) = (cameras[index], self.shown_cameras[index]);
            self.lies[index].unwrap_or(Scroll::new(now.x - before.x, now.y - before.y))
        });
        self.shown_cameras = cameras;
        for (decoy, scroll) in self.decoys.iter_mut().zip(scrolls) {
            decoy.scroll(scroll.columns, scroll.rows);
            frame.draw_map(decoy, Rect::ZERO);
        }
        let has_two = scrolls[0] != scrolls[1] && !scrolls.contains(&Scroll::default());
        self.frames_with_two_scrolls += usize::from(has_two && self.far_rows > 0);
    }

    /// What a terminal shows that has never had another frame, of the same picture with nothing cached.
    fn fresh_cells(&self, kind: Kind, size: Size) -> Cells {
        let mut scene = Self {
            far_view: MapView::new(self.far_view.map().clone(), self.far_view.look().clone()),
            far_rows: self.far_rows,
            status_rows: self.status_rows,
            panel: self.panel,
            text: self.text,
            ..Self::new(self.view.map().clone(), self.view.look().clone(), kind)
        };
        scene.view.set_camera(self.view.camera());
        if !kind.shows_pictures() {
            let mut buffer = Buffer::empty(Rect::from(size));
            let area = scene.map_area(buffer.area);
            scene.view.render(area, &mut buffer);
            scene.draw_over_map(&mut buffer);
            return cells_of_buffer(&buffer);
        }
        let mut network = Network::new(kind, size, options_for(kind), 1_000_000, millis(1));
        network.pass(millis(10));
        draw_until_sharp(&mut FrameLoop::new(scene, network.now), &mut network);
        network.emulator.cells()
    }
}

impl App for Scene {
    fn handle(&mut self, _: &Input, _: &mut Link) -> Outcome {
        Outcome::Unchanged
    }

    fn is_paused(&self) -> bool {
        true
    }

    fn draw(&mut self, frame: &mut Frame) {
        let area = self.map_area(frame.area());
        if self.has_pictures {
            frame.draw_map(&mut self.view, area);
        } else {
            self.view.render(area, frame.buffer_mut());
        }
        self.draw_over_map(frame.buffer_mut());
        frame.send_first(self.panel);
        self.give_hints(frame);
        self.frames_drawn += 1;
    }
}

/// Draws a piece of a frame if one is due, and returns whether it was.
fn draw_if_due(frames: &mut FrameLoop<Scene>, network: &mut Network) -> bool {
    let (now, frames_before) = (network.now, frames.app.frames_drawn);
    assert_eq!(frames.handle_input(&mut network.link, now), None);
    frames.send_frame_if_due(&mut network.link, || now);
    frames.app.frames_drawn > frames_before
}

/// Whether the loop has nothing more to send, and is not merely waiting for an answer.
fn is_sharp(frames: &FrameLoop<Scene>, Network { link, now, .. }: &Network) -> bool {
    !link.needs_frame() && frames.next_frame_at(link, *now).is_none() && link.deadline().is_none()
}

fn draw_until_sharp(frames: &mut FrameLoop<Scene>, network: &mut Network) {
    network.link.request_frame();
    while !is_sharp(frames, network) {
        network.pass(millis(500));
        draw_if_due(frames, network);
        network.flush();
    }
}

#[derive(Clone, Debug)]
enum Change {
    Scroll(i64, i64),
    Resize(Size),
    Look(Look),
    /// The left, top, width and height, each as a share of the room that there is.
    PanelArea([Index; 4]),
    PanelText(&'static str),
    Tile(i32),
    LoseAnswers(usize),
    Stall {
        milliseconds: u64,
    },
    /// A change of pane counts only in tmux.
    Pane(Pane),
}

fn change() -> impl Strategy<Value = Change> {
    let by = |columns: i64, rows: i64| (-columns..=columns, -rows..=rows).prop_map(|(x, y)| Change::Scroll(x, y));
    let texts = &["", "plain text\nand more", "地図と地図\n a地図 b\n地地地地地地地地"][..];
    prop_oneof![
        14 => by(1, 1),
        4 => by(9, 5),
        3 => by(80, 30),
        1 => size().prop_map(Change::Resize),
        1 => look().prop_map(Change::Look),
        2 => any::<[Index; 4]>().prop_map(Change::PanelArea),
        2 => select(texts).prop_map(Change::PanelText),
        1 => (0..5).prop_map(Change::Tile),
        1 => (1..4_usize).prop_map(Change::LoseAnswers),
        1 => (0..5000_u64).prop_map(|milliseconds| Change::Stall { milliseconds }),
        1 => select(&[Pane::FullWidth, Pane::Narrow, Pane::NarrowWithMargins][..]).prop_map(Change::Pane),
    ]
}

impl Change {
    fn apply(&self, scene: &mut Scene, network: &mut Network) {
        match *self {
            Self::Scroll(columns, rows) => scene.view.scroll(columns, rows),
            Self::Resize(size) => {
                network.emulator.resize(size.width, size.height);
                network.link.resize(size);
            }
            Self::Look(ref look) => scene.view.set_look(look.clone()),
            Self::PanelArea([left, top, width, height]) => {
                let below = |share: Index, end: u16| share.index(end.into()) as u16;
                let size = network.link.size();
                let (x, y) = (below(left, size.width), below(top, size.height));
                scene.panel = Rect::new(x, y, below(width, size.width - x + 1), below(height, size.height - y + 1));
            }
            Self::PanelText(text) => scene.text = text,
            Self::Tile(number) => {
                let (column, row) = scene.view.camera().coarse();
                let _ = scene.view.map_mut().set_tile(0, TilePos::new(column + 1, row), Some(number));
            }
            Self::LoseAnswers(count) => network.answers_to_lose = count,
            Self::Stall { milliseconds } => network.stalled_until = network.now + millis(milliseconds),
            Self::Pane(pane) if network.emulator.kind.is_tmux() => network.link.set_pane(pane),
            Self::Pane(_) => {}
        }
        network.link.request_frame();
    }
}

/// A change, and what happens until the terminal has caught up with it.
#[derive(Clone, Debug)]
struct Step {
    change: Change,
    /// What changes after each of the first pieces, if the frame is split.
    interruptions: Vec<Option<Change>>,
    /// For each camera, a scroll that the link is told of in place of the true one.
    lies: [Option<Scroll>; 2],
    pause_ms: u64,
}

fn step() -> impl Strategy<Value = Step> {
    let lies = proptest::array::uniform2(weighted(0.08, scroll(9, 9)));
    (change(), vec(weighted(0.7, change().boxed()), 1..5), lies, 0..40_u64)
        .prop_map(|(change, interruptions, lies, pause_ms)| Step { change, interruptions, lies, pause_ms })
}

/// The terminal, and the network on the way to it.
#[derive(Clone, Debug)]
struct Connection {
    kind: Kind,
    size: Size,
    plain_diff: bool,
    kilobits: u32,
    round_trip_ms: u64,
    /// Even the probe's answers may be lost.
    answers_to_lose: usize,
}

prop_compose! {
    fn connection()(
        kind in prop_oneof![
            6 => select(&[Kind::Basic, Kind::Vt420, Kind::Windows, Kind::Kitty, Kind::Silent, Kind::Tmux, Kind::Screen][..]),
            3 => select(&[Kind::Libvterm, Kind::Libvterm, Kind::WezTerm, Kind::XtermJs, Kind::Zellij][..]),
            2 => select(&[Kind::Pictures, Kind::TmuxWithPictures][..]),
        ],
        size in size(),
        plain_diff in proptest::bool::weighted(0.08),
        kilobits in select(&[50_000_u32, 2000, 500, 100, 100][..]),
        round_trip_ms in 1..600_u64,
        answers_to_lose in select(&[0_usize, 0, 0, 1, 2, 3][..]),
    ) -> Connection {
        Connection { kind, size, plain_diff, kilobits, round_trip_ms, answers_to_lose }
    }
}

fn options_for(kind: Kind) -> LinkOptions {
    let mut options = LinkOptions::default();
    options.glyphs = kind.shows_pictures().then_some(GlyphChoice::Image);
    options
}

impl Connection {
    fn open(&self) -> Network {
        let mut options = options_for(self.kind);
        options.plain_diff = self.plain_diff;
        let mut network = Network::new(self.kind, self.size, options, self.kilobits, millis(self.round_trip_ms));
        // Pictures have the size that the terminal's answer gives.
        while self.kind.shows_pictures() && network.now < network.drained_at + 3 * network.round_trip {
            network.pass(millis(25));
        }
        network.answers_to_lose = self.answers_to_lose;
        network
    }
}

#[derive(Clone, Debug)]
struct Walk {
    steps: Vec<Step>,
    connection: Connection,
    look: Look,
    center: TilePos,
    status_rows: u16,
    far_rows: u16,
    map: MapChoice,
}

prop_compose! {
    // The steps come first, so that they shrink first.
    fn walk()(
        steps in vec(step(), 1..80),
        connection in connection(),
        look in look(),
        (x, y) in (0..90_i64, 0..90_i64),
        status_rows in 0..2_u16,
        far_rows in select(&[0_u16, 0, 3, 9][..]),
        map in prop_oneof![1 => Just(MapChoice::Island), 1 => Just(MapChoice::Bricks), 1 => Just(MapChoice::Village), 4 => generated_map()],
    ) -> Walk {
        Walk { steps, connection, look, center: TilePos::new(x, y), status_rows, far_rows, map }
    }
}

/// How often the walks met each of the things that they are meant to try.
#[derive(Debug, Default)]
struct Coverage {
    whole_frames: usize,
    /// Pieces after which the rest of the frame was still to be sent.
    splits: usize,
    interrupted_frames: usize,
    frames_with_two_scrolls: usize,
    frames_with_pictures: usize,
    frames_with_strips: usize,
    frames_with_margins: usize,
    frames_with_column_edits: usize,
}

fn take_walk(walk: &Walk, coverage: &mut Coverage) {
    let kind = walk.connection.kind;
    let mut scene = Scene::new(walk.map.map(), walk.look.clone(), kind);
    scene.view.center_on(walk.center);
    scene.status_rows = walk.status_rows;
    scene.far_rows = walk.far_rows;
    let mut network = walk.connection.open();
    let mut frames = FrameLoop::new(scene, network.now);

    for (index, step) in walk.steps.iter().enumerate() {
        step.change.apply(&mut frames.app, &mut network);
        frames.app.lies = step.lies;
        let mut interruptions = step.interruptions.iter();
        let mut drawn_at = network.now;
        // Most steps follow each other before the pictures have all arrived.
        let rests = !kind.shows_pictures() || index % 5 == 4;
        while network.link.needs_frame() || (rests && kind.shows_pictures() && !is_sharp(&frames, &network)) {
            if !draw_if_due(&mut frames, &mut network) {
                assert!(network.now - drawn_at < millis(120_000), "step {index}: the link has stopped");
                network.pass(millis(25));
                continue;
            }
            drawn_at = network.now;
            // A lie looks like movement, and the loop sharpens little until the view is at rest.
            if kind.shows_pictures() {
                frames.app.lies = [None; 2];
            }
            let is_split = network.link.needs_frame();
            let sent = String::from_utf8_lossy(network.link.output());
            coverage.frames_with_margins += usize::from(sent.contains("\x1b[?69h"));
            coverage.frames_with_column_edits += usize::from(sent.contains("'~"));
            coverage.frames_with_strips += usize::from(sent.contains("\x1b]1337;") || sent.contains("\x1bPq"));
            network.flush();
            if kind.shows_pictures() {
                assert_eq!(network.emulator.count(MISSING_PICTURE), 0, "step {index}");
                coverage.frames_with_pictures += usize::from(network.emulator.count(PLACEHOLDER) > 0);
            }
            coverage.splits += usize::from(is_split);
            if is_split && let Some(Some(change)) = interruptions.next() {
                coverage.interrupted_frames += 1;
                change.apply(&mut frames.app, &mut network);
            }
        }

        if rests {
            let expected = frames.app.fresh_cells(kind, network.link.size());
            for (name, shown) in [("avt", network.emulator.cells()), ("Alacritty", network.emulator.second_opinion())] {
                assert_eq!(difference(&shown, &expected), None, "step {index}, in {name}");
            }
            coverage.whole_frames += 1;
        }
        network.pass(millis(step.pause_ms));
    }
    coverage.frames_with_two_scrolls += frames.app.frames_with_two_scrolls;
}

#[test]
fn after_any_walk_the_terminal_shows_a_fresh_render() {
    let coverage = RefCell::new(Coverage::default());
    check(400, walk(), |walk| take_walk(&walk, &mut coverage.borrow_mut()));
    let coverage = coverage.into_inner();
    assert!(coverage.whole_frames > 10_000 && coverage.frames_with_two_scrolls > 500, "{coverage:?}");
    assert!(coverage.frames_with_pictures > 500, "{coverage:?}");
    assert!(coverage.splits > 400 && coverage.interrupted_frames > 200, "too few frames were split: {coverage:?}");
}

#[test]
fn a_walk_beside_a_panel_is_right_with_margins_and_column_edits() {
    let coverage = RefCell::new(Coverage::default());
    check(120, (walk(), any::<[Index; 4]>(), 12..40_u16), |(mut walk, panel, rows)| {
        walk.connection = Connection { kind: Kind::Libvterm, size: Size::new(3 * rows, rows), ..walk.connection };
        walk.steps[0].change = Change::PanelArea(panel);
        take_walk(&walk, &mut coverage.borrow_mut());
    });
    let coverage = coverage.into_inner();
    assert!(coverage.frames_with_margins > 0 && coverage.frames_with_column_edits > 0, "{coverage:?}");
}

#[test]
fn after_any_walk_strips_show_the_pixels_of_a_fresh_screen() {
    for kind in Kind::WITH_STRIPS {
        let coverage = RefCell::new(Coverage::default());
        check(25, walk(), |mut walk| {
            walk.connection.kind = kind;
            take_walk(&walk, &mut coverage.borrow_mut());
        });
        let coverage = coverage.into_inner();
        assert!(coverage.frames_with_strips > 100 && coverage.whole_frames > 50, "{kind:?}: {coverage:?}");
    }
}

/// At this zoom hardly two blocks are alike.
fn zoomed_village() -> Scene {
    Scene::new(MapChoice::Village.map(), Look { zoom: 29.3, ..Look::default() }, Kind::Pictures)
}

#[test]
fn a_long_walk_reuses_the_ids_of_pictures_and_the_screen_stays_right() {
    let size = Size::new(200, 50);
    let mut network = Network::new(Kind::Pictures, size, options_for(Kind::Pictures), 1_000_000, millis(1));
    let mut frames = FrameLoop::new(zoomed_village(), network.now);
    network.pass(millis(10));
    for place in (0..30).chain([0]) {
        frames.app.view.set_camera(Camera::new(place % 5 * 200, place / 5 * 50));
        draw_until_sharp(&mut frames, &mut network);
        assert_eq!(network.emulator.count(MISSING_PICTURE), 0);
    }
    assert_eq!(difference(&network.emulator.cells(), &frames.app.fresh_cells(Kind::Pictures, size)), None);
    let graphics = &network.emulator.graphics;
    assert!(graphics.uploads > 5000 && graphics.pictures.len() == 4000, "{} uploads", graphics.uploads);
}

#[test]
fn closing_waits_until_the_pictures_are_deleted_however_slow_the_link_has_become() {
    let mut network = Network::new(Kind::Pictures, Size::new(300, 80), options_for(Kind::Pictures), 50_000, millis(1));
    let mut frames = FrameLoop::new(zoomed_village(), network.now);
    network.pass(millis(10));
    draw_until_sharp(&mut frames, &mut network);
    network.pass(millis(500));
    network.bytes_per_second = 4000.0;
    network.link.close(network.now);
    network.flush();
    assert!(network.drained_at > network.now + millis(3000));
    while !network.link.is_done(network.now) {
        network.pass(millis(25));
    }
    assert!(network.now >= network.drained_at && network.emulator.graphics.pictures.is_empty());
}
