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
use ratatui::widgets::{Paragraph, Widget};
use ratatui::{Frame, Terminal, TerminalOptions, Viewport};
use ratatui_scroll::{Capabilities, Presenter, Scroll, ScrollBackend};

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
}

#[derive(Debug, Default)]
struct Coverage {
    frames: usize,
    scrolled: usize,
    shifted_with_wide_symbols: usize,
    with_links: usize,
}

fn compare(mut pair: Pair, mut scene: Scene, changes: &[Change], coverage: &mut Coverage) {
    for (step, change) in changes.iter().enumerate() {
        // ratatui clears the screen only if the size has really changed.
        if let Change::Resize(size) = change
            && *size != pair.ours.size().unwrap()
        {
            pair.resize(*size);
        }
        scene.apply(change);
        let ([ours, stock], buffer) = pair.draw(|frame| scene.render(frame));
        assert!(ours.len() <= stock.len(), "step {step}: {ours:?} against {stock:?}");
        assert_eq!(pair.screens[0].cursor(), pair.screens[1].cursor(), "step {step}");
        assert!(pair.strict.is_clean(), "step {step}: {ours:?}");

        let [shown, by_stock] = pair.screens.each_ref().map(Alacritty::details);
        if let Some(index) = (0..shown.len()).find(|&index| shown[index] != by_stock[index]) {
            panic!(
                "step {step}, {:?}: {:?}, not {:?}, after {ours:?}",
                buffer.pos_of(index),
                shown[index],
                by_stock[index]
            );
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
    let known = proptest::option::of(Just(Kind::Tmux));
    let programs = (vec(change(), 1..30), scene(), size(), known, any::<bool>());
    check(300, programs, |(changes, scene, size, known, widens_emoji)| {
        compare(Pair::new(size, known, widens_emoji), scene, &changes, &mut coverage.borrow_mut());
    });
    let coverage = coverage.into_inner();
    assert!(coverage.frames > 3000 && coverage.scrolled > 200, "{coverage:?}");
    assert!(coverage.shifted_with_wide_symbols > 10 && coverage.with_links > 100, "{coverage:?}");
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
fn a_row_with_an_emoji_is_drawn_as_the_stock_backend_draws_it_and_the_others_still_scroll() {
    for emoji in ["⚠️", "👩‍🔬"] {
        let mut pair = Pair::new(Size::new(100, 40), None, true);
        let mut draw = |top: u16, title: &str| {
            let render = |frame: &mut Frame| {
                frame.render_widget(page(top, 0), Rect::new(0, 1, 100, 39));
                frame.render_widget(title, frame.area());
            };
            pair.ours.draw(render).unwrap();
            pair.stock.draw(render).unwrap();
            let sent = pair.wires.each_ref().map(|wire| wire.take().replace("⚠️", "🚧"));
            pair.screens.iter_mut().zip(&sent).for_each(|(screen, text)| screen.feed(text));
            assert_eq!(pair.screens[0].details(), pair.screens[1].details(), "{title}");
            sent[0].len()
        };
        draw(0, "a title");
        for (top, title) in [(1, format!("a{emoji}b c")), (2, format!("{emoji} b c")), (3, "a".to_owned())] {
            assert!(draw(top, &title) < 250, "{title}");
        }
    }
}

#[test]
fn rows_that_an_emoji_has_scrolled_through_are_taken_back() {
    let mut pair = Pair::plain(100, 20);
    let sent = Vec::from_iter((0..20).map(|top| {
        let ([ours, _], _) = pair.draw(|frame| {
            show_page(top, 0)(frame);
            if let Some(y) = 12_u16.checked_sub(top) {
                frame.buffer_mut().set_string(7, y, "⚠️", Style::new());
            }
        });
        ours.len()
    }));
    assert!(sent[19] < 130, "{sent:?}");
}

/// A page of text, with a picture's place marked as skipped beside it.
fn page_beside_picture(top: u16, buffer: &mut Buffer) {
    page(top, 0).render(Rect::new(0, 0, 50, 20), buffer);
    for position in Rect::new(52, 5, 7, 1).positions() {
        buffer[position].set_diff_option(CellDiffOption::Skip);
    }
}

const PICTURE: &str = "\x1b[6;53Hpicture";

#[test]
fn skipped_cells_stay_where_the_program_has_painted_them() {
    let size = Size::new(60, 20);
    let (wire, mut presenter) = (Wire::default(), Presenter::new(Capabilities::default()));
    let mut terminal = Terminal::new(ScrollBackend::new(wire.clone()).with_size(size)).unwrap();
    let mut screens = [(); 2].map(|()| Emulator::new(Kind::Basic, size.width, size.height));
    for top in 0..3 {
        terminal.draw(|frame| page_beside_picture(top, frame.buffer_mut())).unwrap();
        let mut presented = Vec::new();
        let render = |buffer: &mut Buffer| {
            page_beside_picture(top, buffer);
            Scroll::new(0, 1)
        };
        presenter.draw(&mut presented, size, render).unwrap();
        if top == 0 {
            write!(terminal.backend_mut(), "{PICTURE}").unwrap();
            presented.extend_from_slice(PICTURE.as_bytes());
        }
        screens[0].feed(wire.take().as_bytes());
        screens[1].feed(&presented);
    }
    assert_eq!(screens[0].text(), screens[1].text());
    assert_eq!(screens[0].text().lines().position(|row| row.contains("picture")), Some(5));
}

#[test]
fn commands_that_draw_nothing_cost_no_savings() {
    use ratatui::crossterm::{cursor, event, execute, terminal};
    let mut pair = Pair::plain(60, 20);
    pair.draw(show_page(0, 0));
    let title = terminal::SetTitle("a title");
    execute!(pair.ours.backend_mut(), title, event::EnableMouseCapture, cursor::SetCursorStyle::SteadyBar).unwrap();
    pair.wires[0].take();
    assert!(pair.draw(show_page(1, 0)).0[0].len() < 100);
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
    for (top, has_image, is_as_stock) in
        [(0, true, true), (1, true, true), (2, false, true), (3, false, false), (4, false, false)]
    {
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
        // The first frame after it paints the rows that the image may have drawn on.
        let share = if top == 3 { 1 } else { 10 };
        assert!(if is_as_stock { ours == stock } else { ours.len() * share < stock.len() }, "at {top}: {ours:?}");
    }
}

#[test]
fn a_fixed_viewport_of_a_given_size_is_shifted() {
    let (wire, area) = (Wire::default(), Rect::new(0, 0, 60, 20));
    let mut terminal = fixed(ScrollBackend::new(wire.clone()).with_size(area.as_size()), area);
    terminal.draw(show_page(9, 9)).unwrap();
    terminal.clear().unwrap();
    let mut screen = emulator(area.as_size());
    for top in [0, 1] {
        terminal.draw(show_page(top, 0)).unwrap();
        let sent = wire.take();
        assert!(top == 0 || sent.len() < 80, "{sent:?}");
        screen.feed(&sent);
    }
    let mut pair = Pair::plain(60, 20);
    pair.draw(show_page(1, 0));
    assert_eq!(screen.details(), pair.screens[1].details());
}

/// The variable that makes the test below a program, and gives the width of its viewport.
const VIEWPORT_WIDTH: &str = "TILESCROLL_TEST_VIEWPORT_WIDTH";

/// It does nothing unless the test below has started it.
#[test]
fn program_in_a_part_of_the_screen() {
    let Ok(width) = std::env::var(VIEWPORT_WIDTH) else { return };
    let viewport = Viewport::Fixed(Rect::new(0, 5, 60, 10));
    let mut terminal = ratatui_scroll::init_with_options(TerminalOptions { viewport });
    if width != "60" {
        // ratatui clears the whole screen when any viewport narrows.
        terminal.draw(show_page(9, 0)).unwrap();
        terminal.resize(Rect::new(0, 5, width.parse().unwrap(), 10)).unwrap();
    }
    (1..=20).for_each(|row| print!("\x1b[{row}H{:.>60}", format!("row {row}")));
    for top in 0..4 {
        // To ask for the size must not be taken for owning the screen.
        assert_eq!(terminal.size().unwrap(), terminal.size().unwrap());
        terminal.draw(|frame| frame.render_widget(page(top, 0).on_blue(), frame.area())).unwrap();
    }
    io::stdin().read_line(&mut String::new()).unwrap();
}

#[test]
fn a_fixed_viewport_moves_nothing_outside_itself() {
    // ratatui also moves a viewport to the top when it narrows.
    for (width, top) in [(50, 0), (60, 5)] {
        let command = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "backend::program_in_a_part_of_the_screen", "--nocapture"])
            .env(VIEWPORT_WIDTH, width.to_string());
        let mut screen = Screen::spawn(Kind::Basic, (60, 20), command);
        let mut pair = Pair::plain(60, 20);
        pair.draw(|frame| {
            (0..20).for_each(|y| {
                frame.buffer_mut().set_string(0, y, format!("{:.>60}", format!("row {}", y + 1)), Style::new())
            });
            frame.render_widget(page(3, 0), Rect::new(0, top, width, 10));
        });
        screen.shows(&pair.strict.text());
        assert_eq!(String::from_utf8_lossy(&screen.output).contains("\x1b[6;15r"), width == 60);
        screen.wait(|screen| {
            (screen.emulator.terminal.cursor().row != usize::from(top) + 9)
                .then(|| "the cursor is elsewhere".to_owned())
        });
        assert!(screen.send("\n").exit().success());
        assert!(!String::from_utf8_lossy(&screen.output).contains("?1049"));
        assert_eq!(screen.mode_left_set(), None);
    }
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
fn a_cell_of_a_failed_frame_does_not_come_back() {
    let mut pair = Pair::plain(40, 10);
    let show = |first: &'static str, second: &'static str| {
        move |frame: &mut Frame| frame.render_widget(Paragraph::new(format!("{first}\n{second}")), frame.area())
    };
    pair.draw(show("a", "a"));
    pair.wires[0].is_broken.set(true);
    assert!(pair.ours.draw(show("b", "a")).is_err());
    pair.wires[0].is_broken.set(false);
    pair.draw(show("a", "c"));
    assert_eq!(pair.screens[0].details(), pair.screens[1].details());
}

#[test]
fn clearing_after_a_write_that_was_cut_off_puts_the_scroll_region_back() {
    let mut pair = Pair::plain(40, 10);
    pair.draw(show_page(0, 0));
    pair.wires[0].is_broken.set(true);
    assert!(pair.ours.draw(show_page(1, 0)).is_err());
    pair.wires[0].is_broken.set(false);
    pair.screens[0].feed("\x1b[2;5r\x1b[44m");
    pair.ours.clear().unwrap();
    pair.draw(show_page(1, 0));
    assert_eq!(pair.screens[0].details(), pair.screens[1].details());
}

#[test]
fn a_colour_that_the_program_sets_lasts_no_longer_than_with_the_stock_backend() {
    let mut pair = Pair::plain(40, 10);
    pair.draw(show_page(0, 0));
    write!(pair.ours.backend_mut(), "\x1b[44m").unwrap();
    write!(pair.stock.backend_mut(), "\x1b[44m").unwrap();
    (1..4).for_each(|top| drop(pair.draw(show_page(top, 0))));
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
        _ => ratatui_scroll::init(),
    };
    if ending == "start again" {
        ratatui::restore();
        terminal = ratatui_scroll::init();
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

#[test]
fn cells_stay_right_while_the_colours_keep_changing() {
    let mut pair = Pair::plain(30, 8);
    for top in 0..40_u16 {
        pair.draw(|frame| {
            show_page(top, 0)(frame);
            for position in frame.area().positions() {
                // The right half scrolls with the text, and the left half has new colours in every frame.
                let blue = if position.x < 15 { top } else { 0 };
                let color = ratatui::style::Color::Rgb(position.x as u8, (position.y + top) as u8, blue as u8);
                frame.buffer_mut()[position].set_bg(color);
            }
        });
        assert_eq!(pair.screens[0].details(), pair.screens[1].details(), "at {top}");
    }
}
