//! Bytes and processor time for a step in ordinary text programs: on the stock backend, on ours, and on a presenter
//! that is told the true scroll. All three draw the same widgets, and write to memory.

use std::cell::Cell;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect, Size};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, List, Paragraph, Row, Table, Widget};
use ratatui::{Terminal, TerminalOptions, Viewport};
use ratatui_scroll::{Capabilities, Presenter, Scroll, ScrollBackend};

/// The walk goes so many steps down, right, left and up.
const SIDE: usize = 30;
const LEGS: [Scroll; 4] = [Scroll::new(0, 1), Scroll::new(1, 0), Scroll::new(-1, 0), Scroll::new(0, -1)];
/// All that a pane can be scrolled to.
const PAGE: Rect = Rect::new(0, 0, 240, 100);

const WORDS: [&str; 16] = [
    "request",
    "cache",
    "upstream",
    "session",
    "timeout",
    "worker",
    "index",
    "payment",
    "retry",
    "queue",
    "user",
    "shard",
    "connection",
    "token",
    "backup",
    "gateway",
];

/// The same numbers on every run.
struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % end
    }

    fn words(&mut self, count: usize, separator: &str) -> String {
        Vec::from_iter((0..count).map(|_| WORDS[self.below(WORDS.len())])).join(separator)
    }
}

fn page_of(widget: impl Widget) -> Buffer {
    let mut page = Buffer::empty(PAGE);
    widget.render(PAGE, &mut page);
    page
}

fn table(random: &mut Random) -> Buffer {
    let rows = (0..PAGE.height).map(|index| {
        let states = ["running".green(), "running".green(), "waiting".yellow(), "failed".red()];
        Row::new([
            Span::from(format!("{}", 4100 + index)),
            random.words(2, "-").cyan(),
            states[random.below(4)].clone(),
            format!("{}.{}%", random.below(100), random.below(10)).into(),
            format!("{} MB", random.below(8000)).into(),
            format!("10.{}.{}.{}", random.below(4), random.below(256), random.below(256)).into(),
            format!("2026-{:02}-{:02}", 1 + random.below(12), 1 + random.below(28)).dark_gray(),
            format!("/srv/{}", random.words(3, "/")).into(),
            random.words(12, " ").into(),
        ])
    });
    page_of(Table::new(rows, [6, 22, 9, 7, 9, 15, 12, 36, 100]))
}

fn log(random: &mut Random) -> Buffer {
    let lines = (0..PAGE.height).map(|index| {
        let levels = ["INFO ".green(), "INFO ".green(), "DEBUG".blue(), "WARN ".yellow(), "ERROR".red().bold()];
        let length = 4 + random.below(18);
        Line::from_iter([
            format!("12:{:02}:{:02}.{:03} ", index / 20, index * 3 % 60, random.below(1000)).dark_gray(),
            levels[random.below(5)].clone(),
            format!(" {} ", random.words(2, "::")).magenta(),
            format!("{} id={}", random.words(length, " "), random.below(1 << 20)).into(),
        ])
    });
    page_of(Paragraph::new(Vec::from_iter(lines)))
}

/// Real source, in the true colours of a syntax highlighter.
fn code(_: &mut Random) -> Buffer {
    let color = |token: &str| match token.trim_end_matches(|character: char| !character.is_alphanumeric()) {
        "let" | "fn" | "pub" | "use" | "mut" | "if" | "else" | "for" | "impl" | "self" | "match" => {
            Color::Rgb(198, 120, 221)
        }
        word if word.starts_with(char::is_uppercase) => Color::Rgb(229, 192, 123),
        word if word.starts_with(char::is_numeric) => Color::Rgb(209, 154, 102),
        _ if token.ends_with('(') => Color::Rgb(97, 175, 239),
        _ => Color::Rgb(171, 178, 191),
    };
    let line = |line: &'static str| {
        if line.trim_start().starts_with("//") {
            return Line::from(line.fg(Color::Rgb(92, 99, 112)).italic());
        }
        let tokens = line.split_inclusive(|character: char| !character.is_alphanumeric() && character != '_');
        Line::from_iter(tokens.map(|token| token.fg(color(token))))
    };
    page_of(Paragraph::new(Vec::from_iter(include_str!("source.txt").lines().map(line))))
}

/// A sidebar, a part of the page in a border, and a status line.
fn draw(page: &Buffer, at: Scroll, buffer: &mut Buffer) {
    let [body, status] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(buffer.area);
    let [side, main] = Layout::horizontal([Constraint::Length(18), Constraint::Fill(1)]).areas(body);
    let items = ["📁 Overview", "Services", "Logs", "Source", "Alerts", "Settings"];
    List::new(items).block(Block::bordered().title("Menu")).render(side, buffer);
    let border = Block::bordered().title("View");
    let pane = border.inner(main);
    border.render(main, buffer);
    for cell in pane.positions() {
        buffer[cell] = page[(cell.x - pane.x + at.columns as u16, cell.y - pane.y + at.rows as u16)].clone();
    }
    Line::styled(format!(" line {}, column {}", at.rows + 1, at.columns + 1), Style::new().reversed())
        .render(status, buffer);
}

/// Counts the bytes that are written to it.
struct Counter<'a>(&'a Cell<usize>);

impl Write for Counter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.set(self.0.get() + std::hint::black_box(bytes).len());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The bytes of the steps along one axis, and the time that they took.
#[derive(Clone, Default)]
struct Steps {
    bytes: Vec<usize>,
    time: Duration,
}

impl Steps {
    fn mean(&self) -> usize {
        self.bytes.iter().sum::<usize>() / self.bytes.len()
    }

    fn columns(&self) -> String {
        let worst = self.bytes.iter().max().unwrap_or(&0);
        format!("{:>8}{worst:>7}{:>6}", self.mean(), self.time.as_micros() / self.bytes.len() as u128)
    }
}

/// The steps up and down, and those across. `frame` is given the place, and the step that led there.
fn walk(sent: &Cell<usize>, mut frame: impl FnMut(Scroll, Scroll) -> io::Result<()>) -> io::Result<[Steps; 2]> {
    let mut at = Scroll::default();
    let mut by_axis = [Steps::default(), Steps::default()];
    frame(at, at)?;
    sent.take();
    for step in LEGS.into_iter().flat_map(|step| [step; SIDE]) {
        at = Scroll::new(at.columns + step.columns, at.rows + step.rows);
        let start = Instant::now();
        frame(at, step)?;
        let steps = &mut by_axis[usize::from(step.columns != 0)];
        steps.time += start.elapsed();
        steps.bytes.push(sent.take());
    }
    Ok(by_axis)
}

fn walk_on(
    backend: impl Backend<Error = io::Error>,
    page: &Buffer,
    size: Size,
    sent: &Cell<usize>,
) -> io::Result<[Steps; 2]> {
    let mut terminal = Terminal::with_options(backend, TerminalOptions { viewport: Viewport::Fixed(size.into()) })?;
    walk(sent, |at, _| terminal.draw(|frame| draw(page, at, frame.buffer_mut())).map(drop))
}

fn main() -> io::Result<()> {
    let sent = &Cell::new(0);
    println!("{:16}{:>21}{:>21}{:>21}{:>8}{:>8}", "", "stock", "ScrollBackend", "perfect hint", "stock", "ours");
    for size in [Size::new(200, 50), Size::new(80, 24)] {
        println!("{:16}{}{:>8}{:>8}", size.to_string(), "  mean B  worst    us".repeat(3), "/ ours", "/ hint");
        let random = &mut Random(1);
        for (name, page) in [("table", table(random)), ("log", log(random)), ("code", code(random))] {
            let stock = walk_on(CrosstermBackend::new(io::BufWriter::new(Counter(sent))), &page, size, sent)?;
            let ours = walk_on(ScrollBackend::new(Counter(sent)).with_size(size), &page, size, sent)?;
            let mut presenter = Presenter::new(Capabilities::default());
            let hinted = walk(sent, |at, step| {
                presenter.draw(&mut Counter(sent), size, |buffer| {
                    draw(&page, at, buffer);
                    step
                })
            })?;
            for (index, axis) in ["up/down", "across"].into_iter().enumerate() {
                let [stock, ours, hinted] = [&stock[index], &ours[index], &hinted[index]];
                let ratio = |more: &Steps, fewer: &Steps| more.mean() as f64 / fewer.mean() as f64;
                let columns = [stock, ours, hinted].map(Steps::columns).concat();
                println!("  {name:6}{axis:8}{columns}{:>8.1}{:>8.2}", ratio(stock, ours), ratio(ours, hinted));
            }
        }
    }
    Ok(())
}
