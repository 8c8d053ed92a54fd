//! Our backend beside ratatui's stock one: the same screens, in no more bytes.

mod scene;

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::num::NonZeroU16;
use std::rc::Rc;

use proptest::collection::vec;
use proptest::prelude::*;
use pty_process::blocking::Command;
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::{Buffer, CellDiffOption, CellWidth};
use ratatui::layout::{Position, Rect, Size};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Widget};
use ratatui::{Frame, Terminal, TerminalOptions, Viewport};
use tilescroll::{Capabilities, Presenter, Scroll, ScrollBackend};

use self::scene::{Change, Scene, change, scene, size};
use crate::support::check;
use crate::support::emulator::{Emulator, Kind};
use crate::support::pty::Screen;
use crate::support::second_emulator::{Alacritty, Detail};

/// Output that a test can take while a backend holds it.
#[derive(Clone, Default)]
struct Wire {
    bytes: Rc<RefCell<Vec<u8>>>,
    is_broken: Rc<Cell<bool>>,
}

impl Wire {
    fn take(&self) -> String {
        String::from_utf8(self.bytes.take()).unwrap()
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_broken.get() { Err(io::ErrorKind::BrokenPipe.into()) } else { self.bytes.borrow_mut().write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn fixed<B: Backend>(backend: B, area: Rect) -> Terminal<B> {
    Terminal::with_options(backend, TerminalOptions { viewport: Viewport::Fixed(area) }).unwrap()
}

fn emulator(size: Size) -> Alacritty {
    Alacritty::new(size.width.into(), size.height.into())
}

/// One program on both backends, each with a terminal of its own.
struct Pair {
    ours: Terminal<ScrollBackend<Wire>>,
    stock: Terminal<CrosstermBackend<Wire>>,
    wires: [Wire; 2],
    screens: [Alacritty; 2],
    /// Refuses output that real terminals disagree on.
    strict: Emulator,
    /// Stands for a terminal that draws `⚠️` two columns wide, which Alacritty does not.
    widens_emoji: bool,
}

impl Pair {
    /// The backend is told the capabilities of a `known` terminal, and nothing otherwise.
    fn new(size: Size, known: Option<Kind>, widens_emoji: bool) -> Self {
        let capabilities = known.map(Kind::capabilities).unwrap_or_default();
        let wires = [Wire::default(), Wire::default()];
        let backend = ScrollBackend::new(wires[0].clone()).with_size(size).with_capabilities(capabilities);
        Self {
            ours: Terminal::new(backend).unwrap(),
            stock: fixed(CrosstermBackend::new(wires[1].clone()), size.into()),
            wires,
            screens: [emulator(size), emulator(size)],
            strict: Emulator::strict(known.unwrap_or(Kind::Basic), size.width, size.height),
            widens_emoji,
        }
    }

    fn plain(width: u16, height: u16) -> Self {
        Self::new(Size::new(width, height), None, false)
    }

    /// The stock backend can only be resized on a real terminal, so it starts again on a clear one.
    fn resize(&mut self, size: Size) {
        self.ours.backend_mut().set_size(size);
        self.ours.autoresize().unwrap();
        self.screens[0].resize(size.width.into(), size.height.into());
        self.strict.resize(size.width, size.height);
        self.stock = fixed(CrosstermBackend::new(self.wires[1].clone()), size.into());
        self.screens[1] = emulator(size);
        self.deliver();
    }

    fn widen(&self, text: &str) -> String {
        text.replace("⚠️", if self.widens_emoji { "🚧" } else { "⚠️" })
    }

    fn deliver(&mut self) -> [String; 2] {
        let sent = self.wires.each_ref().map(Wire::take);
        for (index, text) in sent.iter().map(|text| self.widen(text)).collect::<Vec<_>>().into_iter().enumerate() {
            self.screens[index].feed(&text);
        }
        // Its first emulator must agree with ratatui on widths, to know where the cursor is.
        self.strict.feed(sent[0].replace("⚠️", "🚧").replace('\u{301}', "").as_bytes());
        sent
    }

    /// Returns what ours and the stock backend sent, and the frame.
    fn draw(&mut self, render: impl Fn(&mut Frame)) -> ([String; 2], Buffer) {
        self.ours.draw(&render).unwrap();
        let buffer = self.stock.draw(&render).unwrap().buffer.clone();
        (self.deliver(), buffer)
    }

    /// What a terminal shows if each symbol is sent to a clear screen with an address of its own.
    fn fresh(&self, buffer: &Buffer) -> Vec<Detail> {
        let mut bytes = Vec::new();
        for row in buffer.area.rows() {
            let mut x = 0;
            while let Some(cell) = buffer.cell((x, row.y)) {
                let mut blank = cell.clone();
                blank.set_symbol(" ");
                let under = (x..x + cell.cell_width()).map(|x| (x, row.y, &blank));
                CrosstermBackend::new(&mut bytes).draw(under.chain([(x, row.y, cell)])).unwrap();
                x += cell.cell_width();
            }
        }
        let mut screen = emulator(buffer.area.as_size());
        screen.feed(&self.widen(&String::from_utf8(bytes).unwrap()));
        screen.details()
    }

    fn text(&self) -> String {
        self.screens[0].details().into_iter().map(|cell| cell.text).collect()
    }
}

/// Two blanks, and two cursor addresses on a screen of under 100 columns and rows.
const BYTES_PER_EMOJI: usize = 2 + 2 * "\x1b[99;99H".len();

#[derive(Debug, Default)]
struct Coverage {
    frames: usize,
    scrolled: usize,
    shifted_with_wide_symbols: usize,
    with_links: usize,
}

fn compare(mut pair: Pair, mut scene: Scene, changes: &[Change], coverage: &mut Coverage) {
    for (step, change) in changes.iter().enumerate() {
        if let Change::Resize(size) = change {
            pair.resize(*size);
        }
        scene.apply(change);
        let ([ours, stock], buffer) = pair.draw(|frame| scene.render(frame));
        // The stock backend is short, and wrong, where it prints the tail of an emoji.
        let allowance = BYTES_PER_EMOJI * stock.matches("⚠️").count();
        assert!(ours.len() <= stock.len() + allowance, "step {step}: {ours:?} against {stock:?}");
        assert_eq!(pair.screens[0].cursor(), pair.screens[1].cursor(), "step {step}");
        assert!(pair.strict.is_clean(), "step {step}: {ours:?}");

        // ratatui's diff misses some cells beside wide symbols. There, either what it meant or what it shows will do.
        let [shown, by_stock] = pair.screens.each_ref().map(Alacritty::details);
        if shown != by_stock {
            for (index, fresh) in pair.fresh(&buffer).iter().enumerate() {
                let (cell, by_stock) = (&shown[index], &by_stock[index]);
                let is_missed_by_both = by_stock != fresh && [&by_stock.text, &fresh.text].contains(&&cell.text);
                let place = buffer.pos_of(index);
                assert!(
                    cell == fresh || cell == by_stock || is_missed_by_both,
                    "step {step}, {place:?}: {cell:?}, not {fresh:?} or {by_stock:?}, after {ours:?}"
                );
            }
        }
        coverage.frames += 1;
        coverage.scrolled += usize::from(ours.contains("\x1b[r"));
        coverage.shifted_with_wide_symbols += usize::from(ours.contains("\x1b[P") && stock.contains('地'));
        coverage.with_links += usize::from(ours.contains("\x1b]8;"));
    }
}

#[test]
fn any_program_shows_what_the_stock_backend_shows_in_no_more_bytes() {
    let coverage = RefCell::new(Coverage::default());
    let programs = (vec(change(), 1..30), scene(), size(), any::<[bool; 2]>());
    check(300, programs, |(changes, scene, size, [is_known, widens_emoji])| {
        let known = is_known.then_some(Kind::Tmux);
        compare(Pair::new(size, known, widens_emoji), scene, &changes, &mut coverage.borrow_mut());
    });
    let coverage = coverage.into_inner();
    assert!(coverage.frames > 4000 && coverage.scrolled > 500, "{coverage:?}");
    assert!(coverage.shifted_with_wide_symbols > 50 && coverage.with_links > 200, "{coverage:?}");
}

/// The presenter sees whole frames, so it has no cell to miss.
#[test]
fn the_presenter_shows_exactly_the_frame_of_any_program() {
    check(100, (vec(change(), 1..30), scene(), size(), any::<bool>()), |(changes, mut scene, size, widens_emoji)| {
        let mut pair = Pair::new(size, None, widens_emoji);
        let mut presenter = Presenter::new(Capabilities::default());
        for (step, change) in changes.iter().enumerate() {
            scene.apply(change);
            let frame = pair.stock.draw(|frame| scene.render(frame)).unwrap().buffer.clone();
            let render = |buffer: &mut Buffer| {
                buffer.clone_from(&frame);
                if let Change::Scroll(x, y) = *change { Scroll::new(x.into(), y.into()) } else { Scroll::new(1, 0) }
            };
            presenter.draw(&mut pair.wires[0], size, render).unwrap();
            let [sent, _] = pair.deliver();
            let (shown, fresh) = (pair.screens[0].details(), pair.fresh(&frame));
            let wrong = (0..fresh.len()).find(|&index| shown[index] != fresh[index]);
            assert_eq!(
                wrong.map(|index| (frame.pos_of(index), &shown[index], &fresh[index])),
                None,
                "step {step}: {sent:?}"
            );
        }
    });
}

/// Lines that are all unlike.
fn page(top: u16, left: u16) -> Paragraph<'static> {
    let line = |row: u64| {
        String::from_iter((1..30_u64).map(|word| format!("{:x} ", (row * 31 + word).pow(3) % 65_521))) + "\n"
    };
    Paragraph::new(String::from_iter((0..99).map(line))).scroll((top, left))
}

fn show_page(top: u16, left: u16) -> impl Fn(&mut Frame) {
    move |frame| frame.render_widget(page(top, left), frame.area())
}

#[test]
fn a_scroll_of_any_length_and_direction_is_found() {
    let mut pair = Pair::plain(100, 40);
    pair.draw(show_page(0, 0));
    for (top, left, share) in [(1, 0, 30), (4, 0, 10), (4, 1, 10), (4, 12, 4), (2, 11, 6), (22, 11, 1), (21, 11, 30)] {
        let ([ours, stock], _) = pair.draw(show_page(top, left));
        assert!(ours.len() * share < stock.len(), "to {top},{left}: {} against {}", ours.len(), stock.len());
        assert_eq!(pair.screens[0].details(), pair.screens[1].details());
    }
}

#[test]
fn two_panes_may_scroll_different_ways() {
    let mut pair = Pair::plain(100, 40);
    let sent = [0, 1].map(|step| {
        pair.draw(|frame| {
            frame.render_widget(page(step, 0), Rect::new(0, 0, 100, 20));
            frame.render_widget(page(60 - 2 * step, 0), Rect::new(0, 20, 100, 20));
        })
    });
    // Three new rows.
    assert!(sent[1].0[0].len() < 360, "{:?}", sent[1].0[0]);
}

#[test]
fn an_icon_in_a_sidebar_costs_nothing() {
    let [plain, wide] = ["ab", "📁"].map(|icon| {
        let mut pair = Pair::plain(100, 20);
        let sent = [0, 1].map(|left| {
            pair.draw(|frame| {
                frame.render_widget(Paragraph::new(format!("{icon} item\n").repeat(20)), frame.area());
                frame.render_widget(page(0, left), Rect::new(10, 0, 90, 20));
            })
        });
        sent[1].0[0].len()
    });
    assert!(wide == plain && wide < 250, "{wide} against {plain}");
}

#[test]
fn an_emoji_leaves_nothing_behind_however_wide_it_is_drawn() {
    for (widens_emoji, expected) in [(false, "a⚠️ b    "), (true, "a🚧b    ")] {
        let mut pair = Pair::new(Size::new(8, 1), None, widens_emoji);
        for text in ["XXXXXXXX", "a⚠️b"] {
            pair.draw(|frame| frame.render_widget(text, frame.area()));
        }
        assert_eq!(pair.text(), expected);
    }
}

/// Draws rows of text, each with a popup's corner in a column if it has one, and expects the last to be exact.
fn assert_ends_right(frames: &[(Line, Option<u16>)]) {
    for widens_emoji in [false, true] {
        let mut pair = Pair::new(Size::new(8, 1), None, widens_emoji);
        let mut last = Buffer::default();
        for (line, corner) in frames {
            (_, last) = pair.draw(|frame| {
                frame.render_widget(line, frame.area());
                if let Some(x) = *corner {
                    frame.buffer_mut().set_string(x, 0, "┌─", Style::new());
                }
            });
        }
        assert_eq!(pair.screens[0].details(), pair.fresh(&last), "widens_emoji: {widens_emoji}");
    }
}

#[test]
fn an_underlined_emoji_leaves_no_underline_on_a_blank() {
    assert_ends_right(&[(Line::from_iter(["a".into(), "⚠️".underlined()]), None), ("地".into(), None)]);
}

#[test]
fn a_corner_comes_back_from_under_an_emoji() {
    assert_ends_right(&[("ab".into(), Some(2)), ("a⚠️".into(), Some(2)), ("ab".into(), Some(2))]);
    assert_ends_right(&[("a⚠️".into(), Some(2)), ("ab".into(), Some(2))]);
}

#[test]
fn a_corner_that_has_gone_from_under_an_emoji_stays_away() {
    assert_ends_right(&[("a⚠️".into(), Some(2)), ("a⚠️".into(), None), ("ab".into(), None)]);
}

#[test]
fn a_cluster_that_is_drawn_too_wide_does_not_cover_its_neighbours() {
    let mut pair = Pair::plain(8, 1);
    for text in ["XXabcdef", "👩‍🔬abcdef"] {
        pair.ours.draw(|frame| frame.render_widget(text.red(), frame.area())).unwrap();
        pair.screens[0].feed(&pair.wires[0].take());
    }
    assert_eq!(pair.text(), "👩\u{200d}abcdef");
}

#[test]
fn no_change_sends_nothing() {
    for cursor in [None, Some((3, 2))] {
        let mut pair = Pair::plain(40, 10);
        let render = |frame: &mut Frame| {
            show_page(0, 0)(frame);
            cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
        };
        pair.draw(render);
        assert_eq!(pair.draw(render).0[0], "");
    }
}

#[test]
fn an_image_is_drawn_as_the_stock_backend_draws_it_until_it_is_gone() {
    let mut pair = Pair::plain(60, 20);
    for (top, has_image, is_as_stock) in [(0, true, true), (1, true, true), (2, false, true), (3, false, false)] {
        let render = |frame: &mut Frame| {
            show_page(top, 0)(frame);
            if has_image {
                let one_column = CellDiffOption::ForcedWidth(NonZeroU16::MIN);
                frame.buffer_mut()[(5, 5)].set_symbol("\x1bPq#0~\x1b\\").set_diff_option(one_column);
            }
        };
        pair.ours.draw(render).unwrap();
        pair.stock.draw(render).unwrap();
        let [ours, stock] = pair.wires.each_ref().map(|wire| wire.take().replace("\x1b[?25l", ""));
        assert!(if is_as_stock { ours == stock } else { ours.len() * 10 < stock.len() }, "at {top}: {ours:?}");
    }
}

#[test]
fn a_fixed_viewport_is_shifted_only_if_the_size_is_given() {
    let area = Rect::new(0, 0, 60, 20);
    let wires = [(); 3].map(|()| Wire::default());
    let mut stock = fixed(CrosstermBackend::new(wires[0].clone()), area);
    let mut unsized_ = fixed(ScrollBackend::new(wires[1].clone()), area);
    let mut sized = fixed(ScrollBackend::new(wires[2].clone()).with_size(area.as_size()), area);
    sized.draw(show_page(9, 9)).unwrap();
    sized.clear().unwrap();
    let mut screen = emulator(area.as_size());
    for top in [0, 1] {
        stock.draw(show_page(top, 0)).unwrap();
        unsized_.draw(show_page(top, 0)).unwrap();
        sized.draw(show_page(top, 0)).unwrap();
        let [stock, unsized_, sized] = wires.each_ref().map(|wire| wire.take().replace("\x1b[?25l", ""));
        assert_eq!(unsized_, stock);
        assert!(top == 0 || sized.len() < 80, "{sized:?}");
        screen.feed(&sized);
    }
    let mut pair = Pair::plain(60, 20);
    pair.draw(show_page(1, 0));
    assert_eq!(screen.details(), pair.screens[1].details());
}

#[test]
fn an_inline_viewport_leaves_the_lines_above_it_alone() {
    let (wire, size) = (Wire::default(), Size::new(9, 6));
    let mut backend = ScrollBackend::new(wire.clone()).with_size(size);
    write!(backend, "$ prompt").unwrap();
    backend.set_cursor_position(Position::new(0, 1)).unwrap();
    let mut terminal = Terminal::with_options(backend, TerminalOptions { viewport: Viewport::Inline(2) }).unwrap();
    terminal.draw(show_page(0, 0)).unwrap();
    terminal.insert_before(1, |buffer| "inserted".render(buffer.area, buffer)).unwrap();
    terminal.draw(show_page(1, 0)).unwrap();
    let mut screen = Emulator::new(Kind::Basic, size.width, size.height);
    screen.feed(wire.take().as_bytes());
    let text = screen.text();
    assert_eq!(
        Vec::from_iter(text.lines().map(str::trim_end)),
        ["$ prompt", "inserted", "8000 8c61", "d0ec 3c 3", "", ""]
    );
}

#[test]
fn the_frame_after_a_failed_write_paints_everything() {
    let mut pair = Pair::plain(40, 10);
    pair.draw(show_page(0, 0));
    pair.wires[0].is_broken.set(true);
    assert!(pair.ours.draw(show_page(1, 0)).is_err());
    pair.wires[0].is_broken.set(false);
    pair.draw(show_page(1, 0));
    assert_eq!(pair.screens[0].details(), pair.screens[1].details());
}

#[test]
fn the_presenter_leaves_the_terminal_clean_and_takes_any_cell() {
    let (mut presenter, mut screen) = (Presenter::new(Capabilities::default()), Emulator::strict(Kind::Basic, 40, 10));
    for top in 0..3 {
        let mut bytes = Vec::new();
        let render = |buffer: &mut Buffer| {
            page(top, 0).on_blue().render(Rect::new(0, 1, 40, 8), buffer);
            buffer[(0, 0)].set_symbol("\x07");
            buffer[(39, 9)].set_symbol("地").set_bg(ratatui::style::Color::Red);
            Scroll::new(0, 1)
        };
        presenter.draw(&mut bytes, Size::new(40, 10), render).unwrap();
        screen.feed(&bytes);
        assert!(screen.is_clean() && screen.text().starts_with("? "));
    }
    let shrink = |buffer: &mut Buffer| {
        buffer.resize(Rect::ZERO);
        Scroll::default()
    };
    assert_eq!(
        presenter.draw(&mut io::sink(), Size::new(40, 10), shrink).unwrap_err().kind(),
        io::ErrorKind::InvalidInput
    );
}

/// The variable that makes the test below a program, and says how it ends.
const ENDING: &str = "TILESCROLL_TEST_ENDING";

/// It does nothing unless [`on_a_terminal`] has started it.
#[test]
fn program_on_a_terminal() {
    let Ok(ending) = std::env::var(ENDING) else { return };
    let mut terminal = match ending.as_str() {
        "without raw mode" => Terminal::new(ScrollBackend::new(io::stdout())).unwrap(),
        _ => tilescroll::init(),
    };
    if ending == "start again" {
        ratatui::restore();
        terminal = tilescroll::init();
    }
    terminal.clear().unwrap();
    for (top, left) in [(0, 0), (1, 0), (1, 1)] {
        terminal.draw(|frame| frame.render_widget(page(top, left).red().bold(), Rect::new(5, 1, 50, 18))).unwrap();
    }
    io::stdin().read_line(&mut String::new()).unwrap();
    match ending.as_str() {
        "panic" => panic!("on purpose"),
        "restore" => ratatui::restore(),
        _ => {}
    }
}

/// Runs that program until it has drawn its last frame.
fn on_a_terminal(ending: &str, no_color: &str) -> Screen {
    let command = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "backend::program_on_a_terminal", "--nocapture"])
        .env(ENDING, ending)
        .env("NO_COLOR", no_color);
    let mut screen = Screen::spawn(Kind::Basic, (60, 20), command);
    let mut pair = Pair::plain(60, 20);
    pair.draw(|frame| frame.render_widget(page(1, 1), Rect::new(5, 1, 50, 18)));
    screen.shows(&pair.strict.text());
    screen
}

#[test]
fn the_terminal_is_put_back_once_however_the_program_ends() {
    for (ending, times) in [("drop", 1), ("panic", 1), ("restore", 1), ("start again", 2), ("without raw mode", 0)] {
        let mut screen = on_a_terminal(ending, "");
        assert_eq!(screen.is_raw(), times > 0, "{ending}");
        assert_eq!(screen.send("\n").exit().success(), ending != "panic");
        let output = String::from_utf8_lossy(&screen.output);
        assert!(output.contains("\x1b[P"), "{ending}: nothing was shifted");
        assert_eq!(output.matches("\x1b[?1049l").count(), times, "{ending}");
        assert!(output.find("on purpose").is_none_or(|message| Some(message) > output.find("\x1b[?1049l")));
        assert_eq!(screen.mode_left_set(), None, "{ending}");
    }
}

#[test]
fn no_color_turns_off_colours_and_keeps_bold() {
    for (no_color, pen) in [("", "\x1b[1;38;5;1m"), ("1", "\x1b[1m")] {
        let screen = on_a_terminal("drop", no_color);
        assert!(String::from_utf8_lossy(&screen.output).contains(pen));
    }
}
