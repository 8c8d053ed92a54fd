//! The viewer on a link with no terminal, and a clock that the tests set.

mod reports;

use std::io::Cursor;
use std::sync::Arc;
use std::time::{Duration, Instant};

use image::{ImageFormat, Rgb, RgbImage};
use insta::assert_snapshot;
use ratatui::layout::{Margin, Position, Rect, Size};
use tilescroll::Camera;
use tilescroll::link::Environment;
use tilescroll::link::{Link, LinkOptions};
use tilescroll::load::{Disk, Loader};
use tilescroll::map::Map;
use tilescroll::runtime::{FrameLoop, Request};
use tilescroll::search::Location;
use tilescroll::{Colors, Look};

use super::keymap::KEYMAP;
use super::viewer::Viewer;
use super::{Content, Settings, Start};
use crate::comparison::Comparison;
use crate::source::worker::Shown;
use crate::source::{Catalog, Choices, Loaded};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const YELLOW: [u8; 3] = [255, 255, 0];
const GREEN: [u8; 3] = [0, 255, 0];

const ESC: &str = "\x1b";
const SECOND: Duration = Duration::from_secs(1);

/// 80x80 red tiles of 8x4 cells. At 30,10 is a tile that turns from blue to green and back, and at 20,20 a yellow well.
fn town(object_layer_attributes: &str) -> Map {
    let layer = |attributes: &str, gid: &dyn Fn(u32, u32) -> u32| {
        let gids = Vec::from_iter((0..80 * 80).map(|index| gid(index % 80, index / 80).to_string()));
        format!(r#"<layer {attributes}><data encoding="csv">{}</data></layer>"#, gids.join(","))
    };
    let ground = layer(r#"name="ground""#, &|_, _| 1);
    let signs = layer(r#"name="signs""#, &|x, y| if (x, y) == (30, 10) { 2 } else { 0 });
    let secret = layer(r#"name="secret" visible="0""#, &|_, _| 4);
    let text = format!(
        r#"<map orientation="orthogonal" width="80" height="80" tilewidth="8" tileheight="8">
          <tileset firstgid="1" name="paints" tilewidth="8" tileheight="8">
            <image source="paints.png"/>
            <tile id="0"><properties><property name="solid" value="no"/></properties></tile>
            <tile id="1"><animation><frame tileid="1" duration="200"/><frame tileid="3" duration="200"/></animation></tile>
          </tileset>
          {ground}{signs}{secret}
          <objectgroup name="things" {object_layer_attributes}>
            <object name="Well" type="water" gid="3" x="160" y="168" width="8" height="8">
              <properties><property name="depth" value="9"/></properties>
            </object>
          </objectgroup>
        </map>"#
    );
    let mut sheet = Cursor::new(Vec::new());
    let paints = RgbImage::from_fn(32, 8, |x, _| Rgb([RED, BLUE, YELLOW, GREEN][x as usize / 8]));
    paints.write_to(&mut sheet, ImageFormat::Png).unwrap();
    Map::from_memory("town.tmx", &[("town.tmx", text.as_bytes()), ("paints.png", sheet.get_ref())]).unwrap()
}

fn compared(comparison: Comparison) -> Content {
    let catalog = Catalog::new(vec![comparison.new.map.name().into()]);
    Content { catalog, open: Some((0, Shown::Comparison(comparison.into()))) }
}

fn settings() -> Settings {
    let mut link = LinkOptions::default();
    link.colors = Some(Colors::True);
    Settings {
        look: Look::default(),
        link,
        fits: false,
        corner: Some(Camera::default()),
        start: Start::Anywhere,
        speed: 60.0,
        has_status: true,
        door_properties: Vec::new(),
    }
}

/// The viewer's loop, with an emulator that answers at once in place of the session.
struct Rig {
    frames: FrameLoop<Viewer>,
    link: Link,
    terminal: avt::Terminal,
    /// Whether the emulated terminal reports key releases, with kitty's keyboard protocol.
    reports_releases: bool,
    now: Instant,
    bytes_sent: usize,
    requests: Vec<Request>,
}

impl Rig {
    fn new(map: Map, size: (u16, u16)) -> Self {
        Self::with(map, size, &settings(), false)
    }

    fn with(map: Map, size: (u16, u16), settings: &Settings, reports_releases: bool) -> Self {
        let catalog = Catalog::new(vec![map.name().into()]);
        let content = Content { catalog, open: Some((0, Shown::Map(Loaded::new(map, &Choices::default(), None)))) };
        Self::of(Viewer::new(content, None, settings), size, settings, reports_releases)
    }

    fn of(viewer: Viewer, (columns, rows): (u16, u16), settings: &Settings, reports_releases: bool) -> Self {
        let now = Instant::now();
        let mut rig = Self {
            frames: FrameLoop::new(viewer, now),
            link: Link::new(Environment::default(), settings.link, Size::new(columns, rows), now),
            terminal: avt::Terminal::new(columns.into(), rows.into()).unwrap(),
            reports_releases,
            now,
            bytes_sent: 0,
            requests: Vec::new(),
        };
        rig.pass(SECOND);
        rig
    }

    /// Shows the link's output, and answers the queries in it.
    fn flush(&mut self) {
        while !self.link.output().is_empty() {
            let output = String::from_utf8(self.link.output().to_vec()).unwrap();
            self.link.consume(output.len());
            self.bytes_sent += output.len();
            for piece in output.split_inclusive(ESC) {
                let cursor = self.terminal.cursor();
                let answer = match piece.as_bytes() {
                    [b'[', b'6', b'n', ..] => &format!("\x1b[{};{}R", cursor.row + 1, cursor.col + 1),
                    [b'[', b'c', ..] => "\x1b[?62;22c",
                    [b'[', b'?', b'u', ..] if self.reports_releases && output.contains("[>31u") => "\x1b[?31u",
                    [b'[', b'?', b'u', ..] if self.reports_releases => "\x1b[?0u",
                    _ => "",
                };
                self.link.receive(answer.as_bytes(), self.now);
                self.terminal.feed(piece);
            }
        }
    }

    /// When the program would next wake up by itself. `None` means that it sleeps until there is input.
    fn wakes_at(&self) -> Option<Instant> {
        self.frames.next_frame_at(&self.link, self.now).into_iter().chain(self.link.deadline()).min()
    }

    /// Runs the loop for a time, and returns how many bytes it sent.
    fn pass(&mut self, time: Duration) -> usize {
        let (end, sent_before) = (self.now + time, self.bytes_sent);
        for _ in 0..100_000 {
            self.flush();
            self.link.receive(&[], self.now);
            while let Some(request) = self.frames.handle_input(&mut self.link, self.now) {
                self.requests.push(request);
            }
            self.frames.send_frame_if_due(&mut self.link, || self.now);
            self.flush();
            let Some(next) = self.wakes_at().filter(|&next| next <= end) else {
                self.now = end;
                return self.bytes_sent - sent_before;
            };
            self.now = self.now.max(next);
        }
        panic!("the loop spins");
    }

    fn send_and_pass(&mut self, bytes: &str, time: Duration) -> &mut Self {
        self.link.receive(bytes.as_bytes(), self.now);
        self.pass(time);
        self
    }

    fn send(&mut self, bytes: &str) -> &mut Self {
        self.send_and_pass(bytes, SECOND)
    }

    fn click(&mut self, Position { x, y }: Position) -> &mut Self {
        self.send(&format!("\x1b[<0;{0};{1}M\x1b[<0;{0};{1}m", x + 1, y + 1))
    }

    fn resize(&mut self, columns: u16, rows: u16) {
        self.terminal.resize(columns.max(1).into(), rows.max(1).into());
        self.link.resize(Size::new(columns, rows));
        self.pass(SECOND);
    }

    #[track_caller]
    fn assert_idle(&mut self) {
        assert_eq!(self.wakes_at(), None);
        assert_eq!(self.pass(600 * SECOND), 0);
    }

    fn camera(&self) -> Camera {
        self.frames.app.view().camera()
    }

    fn text_in(&self, area: Rect) -> String {
        let rows = self.terminal.screen().visible_rows().skip(area.y.into()).take(area.height.into());
        let columns = usize::from(area.left())..usize::from(area.right());
        let lines = rows.map(|row| String::from_iter(row.cells()[columns.clone()].iter().map(avt::Cell::char)));
        Vec::from_iter(lines).join("\n")
    }

    fn screen(&self) -> Rect {
        Rect::from((Position::ORIGIN, self.link.size()))
    }

    fn text(&self) -> String {
        self.text_in(self.screen())
    }

    #[track_caller]
    fn assert_shows(&self, text: &str) {
        assert!(self.text().contains(text), "{text:?} is not in\n{}", self.text());
    }

    /// The smallest area that holds every cell with this background.
    fn area_of(&self, [r, g, b]: [u8; 3]) -> Option<Rect> {
        let mut found = Vec::new();
        for (y, row) in (0..).zip(self.terminal.screen().visible_rows()) {
            let cells = (0..).zip(row.cells());
            let colored = cells.filter(|(_, cell)| cell.pen().background() == Some(avt::Color::rgb(r, g, b)));
            found.extend(colored.map(|(x, _)| Rect::new(x, y, 1, 1)));
        }
        found.into_iter().reduce(Rect::union)
    }

    /// Where the one open panel is.
    fn panel_area(&self) -> Rect {
        self.frames.app.panels.areas().next().unwrap()
    }
}

#[test]
fn left_alone_it_sends_nothing() {
    let mut rig = Rig::new(Map::island(), (80, 24));
    rig.assert_shows("q quit");
    rig.assert_idle();
    rig.send("lmi");
    assert_eq!(rig.camera(), Camera::new(1, 0));
    rig.assert_idle();
}

#[test]
fn an_arrow_split_across_packets_is_still_an_arrow() {
    let mut rig = Rig::new(town(""), (40, 12));
    for part in [ESC, "[", "C"] {
        rig.send_and_pass(part, Duration::from_millis(100));
    }
    assert_eq!(rig.camera(), Camera::new(1, 0));
    assert_eq!(rig.requests, []);
}

#[test]
fn a_held_key_glides_at_the_set_speed_and_stops_on_release() {
    let mut rig = Rig::with(town(""), (40, 12), &settings(), true);
    rig.send_and_pass("\x1b[C", Duration::from_millis(200));
    assert_eq!(rig.camera(), Camera::new(1, 0), "a short press is one cell");
    rig.pass(SECOND);
    let before = rig.camera();
    rig.pass(SECOND);
    let held = rig.camera();
    assert!((59..=61).contains(&(held.x - before.x)) && held.y == 0, "from {before:?} to {held:?}");
    rig.send("\x1b[1;1:3C").assert_idle();
    assert_eq!(rig.camera(), held);
}

#[test]
fn two_held_keys_glide_diagonally_into_the_corner() {
    let mut rig = Rig::with(town(""), (40, 13), &settings(), true);
    let Camera { x, y } = rig.send_and_pass("\x1b[C\x1b[B", 2 * SECOND).camera();
    assert!(y > 20 && (x - 2 * y).abs() <= 2, "{x},{y} is off the diagonal");
    rig.pass(20 * SECOND);
    assert_eq!(rig.camera(), Camera::new(640 - 40, 320 - 12));
    rig.send("\x1b[1;1:3C\x1b[1;1:3B\x1b[D\x1b[1;1:3D").assert_idle();
    assert_eq!(rig.camera(), Camera::new(640 - 41, 320 - 12));
}

#[test]
fn animation_plays_only_in_view_and_unless_it_is_paused() {
    let mut rig = Rig::new(town(""), (80, 24));
    rig.assert_idle();
    rig.send("g30,10\r");
    let assert_plays = |rig: &mut Rig| {
        let mut was_blue = rig.area_of(BLUE).is_some();
        for _ in 0..4 {
            rig.pass(Duration::from_millis(200));
            assert_eq!((rig.area_of(BLUE).is_some(), rig.area_of(GREEN).is_some()), (!was_blue, was_blue));
            was_blue = !was_blue;
        }
    };
    assert_plays(&mut rig);
    rig.send(" ").assert_shows("paused");
    rig.assert_idle();
    assert_plays(rig.send(" "));
    rig.send("\x1b[H").assert_idle();
}

#[test]
fn a_still_look_shows_the_first_frame_and_sends_no_more() {
    let still = Settings { look: Look { still: true, ..Look::default() }, ..settings() };
    let mut rig = Rig::with(town(""), (80, 24), &still, false);
    rig.send("g30,10\r").assert_idle();
    assert!(rig.area_of(BLUE).is_some());
}

#[test]
fn an_object_on_a_parallax_layer_is_found_framed_and_inspected_where_it_is_drawn() {
    for factors in [r#"parallaxx="0.5" parallaxy="0.5""#, r#"parallaxx="2" parallaxy="0.75""#] {
        let mut rig = Rig::new(town(factors), (80, 25));
        let found = rig.send("gwell\r").area_of(YELLOW);
        assert_eq!(found, Some(Rect::new(36, 10, 8, 4)), "{factors}");
        rig.send("i").assert_shows("object Well (water)");

        let well = rig.send("iLLJ").area_of(YELLOW).unwrap();
        assert_ne!(well.x, 36 - 16, "it has moved with the ground");
        let frame = rig.text_in(well.outer(Margin::new(1, 1)));
        assert!(frame.starts_with("┌────────┐") && frame.ends_with("└────────┘"), "{frame}");

        let (first, last) = (well.as_position(), Position::new(well.right() - 1, well.bottom() - 1));
        let (left, below) = (Position::new(first.x - 1, first.y), Position::new(last.x, last.y + 1));
        for (cell, is_on_well) in [(first, true), (last, true), (left, false), (below, false)] {
            let text = rig.click(cell).send("i").text();
            assert_eq!(text.contains("object Well"), is_on_well, "{factors} at {cell}:\n{text}");
            rig.send("i");
        }
    }
}

#[test]
fn esc_closes_the_panel_in_front_whichever_was_opened_first() {
    const KEYS: [&str; 4] = ["?", "v", "m", "i"];
    // The screen is so small that every panel overlaps every other.
    let opened = |keys: &str| {
        let mut rig = Rig::new(town(""), (24, 7));
        rig.send(keys);
        rig
    };
    for back in KEYS {
        for front in KEYS.into_iter().filter(|&front| front != back) {
            let (back_alone, front_alone) = (opened(back), opened(front));
            let area = front_alone.panel_area();
            assert!(area.intersects(back_alone.panel_area()), "{front} and {back} are apart");

            let mut both = opened(&[back, front].concat());
            assert_eq!(both.text_in(area), front_alone.text_in(area), "{front} is not in front of {back}");
            assert_eq!(both.send(ESC).text(), back_alone.text(), "{front} over {back}");
            assert_eq!(both.send(ESC).text(), opened("").text());
            assert_eq!(both.requests, []);
            assert_eq!(both.send(ESC).requests, [Request::Quit]);
        }
    }
}

#[test]
fn a_layer_that_is_hidden_in_a_comparison_stays_so_on_both_sides_and_neither_map_is_copied() {
    let comparison = Comparison::new(town(""), town(r#"opacity="0.5""#), &Choices::default(), None);
    let sides = [comparison.new.map.clone(), comparison.old.map.clone()];
    let viewer = Viewer::new(compared(comparison), None, &settings());
    let mut rig = Rig::of(viewer, (80, 24), &settings(), false);
    assert!(rig.area_of(RED).is_some());
    for (keys, side) in ["1", "\t"].into_iter().zip(sides) {
        assert_eq!(rig.send(keys).area_of(RED), None);
        assert!(Arc::ptr_eq(rig.frames.app.view().map(), &side));
    }
}

#[test]
fn panels_survive_any_size() {
    let mut rig = Rig::new(town(""), (80, 24));
    for keys in ["o#miv?", "?v/e", "\rf"] {
        let before = rig.send(keys).text();
        for (columns, rows) in [(1, 1), (2, 2), (3, 30), (30, 3), (5, 5), (0, 0), (0, 9), (12, 4), (70, 2), (80, 24)] {
            rig.resize(columns, rows);
        }
        assert!(rig.text() == before, "after {keys:?}:\n{}", rig.text());
    }
}

#[test]
fn help_shows_every_key_at_once_on_80x24_and_by_scrolling_on_a_narrow_screen() {
    let at_once = Rig::new(town(""), (80, 24)).send("?").text();
    let mut narrow = Rig::new(town(""), (40, 24));
    let scrolled = narrow.send("?").text() + &narrow.send(&"j".repeat(20)).text();
    for text in [at_once, scrolled] {
        for row in KEYMAP {
            assert!(text.contains(&format!(" {:11}{} ", row.label, row.meaning)), "{:?} is not in\n{text}", row.label);
        }
    }
}

#[test]
fn the_inspectors_cursor_moves_on_a_map_that_fits_and_takes_the_view_along_on_one_that_does_not() {
    let mut rig = Rig::new(town(""), (80, 24));
    rig.send("g19,20\ril").assert_shows("object Well");
    rig.send("0");
    let fitted = rig.camera();
    rig.send("l").assert_shows("─ tile 22,20 ─");
    assert_eq!(rig.camera(), fitted);

    rig.send("0").send(&"L".repeat(30)).send(&"k".repeat(30)).assert_shows("─ tile 79,0 ─");
    assert_eq!(rig.camera(), Camera::new(640 - 80, 0));
}

#[test]
fn the_inspector_lists_only_the_layers_that_have_something_at_the_cursor() {
    let mut rig = Rig::new(town(""), (80, 24));
    rig.send("g30,10\ri").assert_shows("│ signs ");
    let text = rig.send("l").text();
    assert!(text.contains("│ ground ") && !text.contains("signs") && !text.contains("things"), "{text}");
}

#[test]
fn each_panel_is_as_its_snapshot() {
    for (name, keys) in [
        ("help", "?"),
        ("layers", "v"),
        ("inspector", "gwell\ri"),
        ("minimap", "gwell\rm"),
        ("matches", "/ing"),
        ("maps", "f"),
    ] {
        assert_snapshot!(name, Rig::new(town(""), (80, 24)).send(keys).text());
    }
}

#[test]
fn the_status_line_is_as_its_snapshot() {
    let cases = [
        ("at the start", ""),
        ("moved", "gwell\rlll"),
        ("zoomed and paused", "gwell\r- "),
        ("a note", "gwell\r"),
        ("an error", "g99,1\r"),
    ];
    for columns in [80, 40] {
        let lines = cases.map(|(name, keys)| {
            let rows = Rig::new(town(""), (columns, 24)).send(keys).text_in(Rect::new(0, 22, columns, 2));
            format!("{name}:\n|{}|", rows.replace('\n', "|\n|"))
        });
        assert_snapshot!(format!("status_{columns}"), lines.join("\n"));
    }
}

/// Makes a level of 4x4 tiles, whose layer Walls has 8x8 smaller ones with these values.
fn with_fine_walls(walls: [u8; 64]) -> Map {
    let project = format!(
        r#"{{"__header__":{{"app":"LDtk"}},"jsonVersion":"1.5.3","defaultGridSize":16,"defs":{{"tilesets":[],
        "layers":[{{"uid":1,"identifier":"Walls"}},{{"uid":2,"identifier":"Ground"}}]}},
        "levels":[{{"identifier":"A","pxWid":64,"pxHei":64,"worldX":0,"worldY":0,"layerInstances":[
        {{"__identifier":"Walls","layerDefUid":1,"__type":"IntGrid","__gridSize":8,"__cWid":8,"__cHei":8,"intGridCsv":{:?}}},
        {{"__identifier":"Ground","layerDefUid":2,"__type":"IntGrid","__gridSize":16,"__cWid":4,"__cHei":4,"intGridCsv":{:?}}}]}}]}}"#,
        walls, [1; 16]
    );
    Map::from_memory("a.ldtk", &[("a.ldtk", project.as_bytes())]).unwrap()
}

#[test]
fn the_place_of_a_change_in_a_finer_layer_is_found_though_the_level_has_such_a_tile_too() {
    let walls = std::array::from_fn(|index| u8::from(index == 2 * 8 + 2));
    let comparison = Comparison::new(with_fine_walls([0; 64]), with_fine_walls(walls), &Choices::default(), None);
    let mut rig = Rig::of(Viewer::new(compared(comparison), None, &settings()), (80, 24), &settings(), false);
    rig.send("g2,2\r").assert_shows("2,2 in the finer grid of Walls");
    rig.send("g3,3\r").assert_shows("tile 3,3");
}

#[test]
fn a_place_beyond_the_levels_grid_is_found_in_a_finer_layer() {
    let mut rig = Rig::new(with_fine_walls([1; 64]), (80, 24));
    rig.send("g6,6\r").assert_shows("tile 3,3   6,6 in the finer grid of Walls");
    rig.send("g8,6\r").assert_shows("runs from 0,0 to 7,7");
}

#[test]
fn a_tile_object_with_no_size_is_found_again() {
    let text = br#"<map orientation="orthogonal" width="9" height="9" tilewidth="8" tileheight="8">
        <tileset firstgid="1" name="paints" tilewidth="8" tileheight="8"><image source="paints.png"/></tileset>
        <objectgroup name="things"><object name="gem" gid="1" x="16" y="24"/></objectgroup></map>"#;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tmx");
    std::fs::write(&path, text).unwrap();
    RgbImage::new(8, 8).save(folder.path().join("paints.png")).unwrap();
    // A scan reads no images, so it may give the object other bounds than the open map does.
    let scanned = Loader::default().without_images().open(&Disk::default(), &path).unwrap();
    let (location, map) = (Location::of_object(&scanned, 0, 0, 0).unwrap(), Map::open(&path).unwrap());
    assert!(location.found_again_in(&map).object_in(&map).is_some());
}

#[test]
fn marks_are_hidden_on_both_sides_and_shown_again_and_esc_clears_them_before_it_quits() {
    let map = |x: u32| {
        let text = format!(
            r#"<map orientation="orthogonal" width="9" height="5" tilewidth="8" tileheight="8"><objectgroup name="a">
            <object id="1" x="{x}" y="8" width="8" height="8"/></objectgroup></map>"#
        );
        Map::from_memory("a.tmx", &[("a.tmx", text.as_bytes())]).unwrap()
    };
    let picture = |rig: &mut Rig| {
        Vec::from_iter(
            rig.terminal
                .screen()
                .visible_rows()
                .take(23)
                .flat_map(|row| row.cells())
                .map(|cell| (cell.char(), cell.pen().background())),
        )
    };
    let bare = picture(&mut Rig::new(map(8), (80, 24)));
    let comparison = Comparison::new(map(8), map(32), &Choices::default(), None);
    let viewer = Viewer::new(compared(comparison), None, &settings());
    let mut rig = Rig::of(viewer, (80, 24), &settings(), false);
    for (keys, is_bare) in [("", false), ("x", true), ("\t", true), ("x", false), (ESC, true)] {
        assert!((picture(rig.send(keys)) == bare) == is_bare, "after {keys:?}");
    }
    assert_eq!(rig.requests, []);
    assert_eq!(rig.send(ESC).requests, [Request::Quit]);
}
