//! Measures the bytes and the time of one scroll step in ordinary text programs, on the stock backend and on
//! `ScrollBackend`. Both draw the same widgets, and write to memory.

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
use ratatui_scroll::{Scroll, ScrollBackend};

/// How many steps a walk takes in each direction: down, right, left and up.
const SIDE: usize = 30;
const LEGS: [Scroll; 4] = [Scroll::new(0, 1), Scroll::new(1, 0), Scroll::new(-1, 0), Scroll::new(0, -1)];
/// How many times each walk is timed.
const ROUNDS: usize = 7;
/// The area of the page that a pane scrolls over.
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

/// A random number generator that gives the same numbers on every run.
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

/// Makes a page of real source code, in the true colours of a syntax highlighter.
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

/// Draws a sidebar, a part of the page in a border, and a status line.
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

/// What one step has cost.
#[derive(Clone, Copy)]
struct Cost {
    is_across: bool,
    bytes: usize,
    time: Duration,
}

/// Scrolls along [`LEGS`], and returns the cost of each step. `frame` draws the page at a given offset.
fn walk(sent: &Cell<usize>, mut frame: impl FnMut(Scroll) -> io::Result<()>) -> io::Result<Vec<Cost>> {
    let mut at = Scroll::default();
    frame(at)?;
    sent.take();
    let take_step = |step: Scroll| {
        at = Scroll::new(at.columns + step.columns, at.rows + step.rows);
        let start = Instant::now();
        frame(at)?;
        Ok(Cost { is_across: step.columns != 0, time: start.elapsed(), bytes: sent.take() })
    };
    LEGS.into_iter().flat_map(|step| [step; SIDE]).map(take_step).collect()
}

fn walk_on(
    backend: impl Backend<Error = io::Error>,
    page: &Buffer,
    size: Size,
    sent: &Cell<usize>,
) -> io::Result<Vec<Cost>> {
    let mut terminal = Terminal::with_options(backend, TerminalOptions { viewport: Viewport::Fixed(size.into()) })?;
    terminal.backend_mut().clear()?;
    walk(sent, |at| terminal.draw(|frame| draw(page, at, frame.buffer_mut())).map(drop))
}

/// Walks on the stock backend and on `ScrollBackend` in turn. Each step counts with its shortest time, since other
/// programs can only have made it longer.
fn walk_on_both(page: &Buffer, size: Size) -> io::Result<[Vec<Cost>; 2]> {
    let sent = &Cell::new(0);
    let round = || -> io::Result<_> {
        let stock = walk_on(CrosstermBackend::new(io::BufWriter::new(Counter(sent))), page, size, sent)?;
        Ok([stock, walk_on(ScrollBackend::new(Counter(sent)).with_size(size), page, size, sent)?])
    };
    let mut best = round()?;
    for _ in 1..ROUNDS {
        for (best, cost) in best.iter_mut().flatten().zip(round()?.into_iter().flatten()) {
            best.time = best.time.min(cost.time);
        }
    }
    Ok(best)
}

/// The costs of the steps along one axis.
struct Summary {
    mean_bytes: f64,
    most_bytes: usize,
    mean_micros: f64,
}

impl Summary {
    fn of(costs: &[Cost], is_across: bool) -> Self {
        let costs = Vec::from_iter(costs.iter().filter(|cost| cost.is_across == is_across));
        let mean = |value: fn(&Cost) -> f64| costs.iter().map(|cost| value(cost)).sum::<f64>() / costs.len() as f64;
        Self {
            mean_bytes: mean(|cost| cost.bytes as f64),
            most_bytes: costs.iter().map(|cost| cost.bytes).max().unwrap_or(0),
            mean_micros: mean(|cost| cost.time.as_secs_f64() * 1e6),
        }
    }

    fn columns(&self) -> String {
        format!("{:>8.0}{:>7}{:>6.0}", self.mean_bytes, self.most_bytes, self.mean_micros)
    }
}

fn main() -> io::Result<()> {
    println!("{:16}{:>21}{:>21}{:>13}{:>13}", "", "stock", "ScrollBackend", "times fewer", "times as");
    for size in [Size::new(200, 50), Size::new(80, 24)] {
        println!("{:16}{}{:>13}{:>13}", size.to_string(), "  mean B  worst    us".repeat(2), "bytes", "long");
        let random = &mut Random(1);
        for (name, page) in [("table", table(random)), ("log", log(random)), ("code", code(random))] {
            let walks = walk_on_both(&page, size)?;
            for (axis, is_across) in [("up/down", false), ("across", true)] {
                let [stock, ours] = walks.each_ref().map(|costs| Summary::of(costs, is_across));
                let (bytes, time) = (stock.mean_bytes / ours.mean_bytes, ours.mean_micros / stock.mean_micros);
                println!("  {name:6}{axis:8}{}{}{bytes:>13.1}{time:>13.2}", stock.columns(), ours.columns());
            }
        }
    }
    Ok(())
}
