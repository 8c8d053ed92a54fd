//! `terminal`: scrolls a test pattern beside a plainly drawn one, and prints what was found out about the terminal.

mod pattern;

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::widgets::{Clear, Paragraph};
use tilescroll::geometry::{MapCell, Vector};
use tilescroll::link::{self, Input, Link, LinkOptions, Session};
use tilescroll::runtime::{App, Frame, Outcome, Request};

use self::pattern::{Pattern, Style};

/// The moves that the pattern makes by itself, once bare and once under a panel. Each entry is a step and how often it
/// is made.
const TOUR: [((i64, i64), usize); 7] =
    [((1, 0), 6), ((0, 1), 4), ((-1, 0), 4), ((0, -1), 3), ((1, 1), 3), ((5, 0), 1), ((0, -3), 1)];
const STEP_TIME: Duration = Duration::from_millis(60);
/// The plain half is sent whole for each step, so a taller pattern would crawl on a slow link.
const PATTERN_ROWS: u16 = 20;
/// How many lines of the report show above the pattern: the terminal's name and its shortcuts.
const REPORT_LINES_SHOWN: usize = 2;

pub(super) fn run(out: &mut impl Write) -> Result<()> {
    ensure!(
        link::has_terminal(),
        "there is no terminal to test: over SSH use `ssh -t`, and do not redirect the output"
    );
    let session = Session::open(LinkOptions::default())?;
    let test = Test::new(&session.link);
    let test = session.run(test)?;
    writeln!(out, "tilescroll {}", env!("CARGO_PKG_VERSION"))?;
    for line in &test.report {
        writeln!(out, "{line}")?;
    }
    let verdict = match test.looks_same {
        Some(true) => "the halves look the same",
        Some(false) => "THE HALVES DIFFER; --no-shift avoids every shortcut",
        None => "not judged",
    };
    Ok(writeln!(out, "{:15}{verdict}", "test pattern")?)
}

struct Test {
    pattern: Pattern,
    steps_made: usize,
    next_step_at: Instant,
    report: Vec<String>,
    /// Whether the user said that the two halves look the same, or `None` if there was no answer.
    looks_same: Option<bool>,
}

impl Test {
    fn new(link: &Link) -> Self {
        Self {
            pattern: Pattern { offset: Vector::zero(), has_panel: false, style: Style::of(link) },
            steps_made: 0,
            next_step_at: Instant::now(),
            report: Vec::new(),
            looks_same: None,
        }
    }

    /// The tour's next step, and whether it is made under the panel.
    fn next_step(&self) -> Option<(Vector<MapCell>, bool)> {
        let round = |has_panel| TOUR.into_iter().flat_map(move |(step, count)| vec![(step.into(), has_panel); count]);
        round(false).chain(round(true)).nth(self.steps_made)
    }
}

/// The areas of the text and of the pattern. The pattern reaches the last row and column, where terminals differ most.
fn layout(screen: Rect) -> [Rect; 2] {
    Layout::vertical([Constraint::Min(4), Constraint::Length(PATTERN_ROWS)]).areas(screen)
}

impl App for Test {
    fn handle(&mut self, input: &Input, _: &mut Link) -> Outcome {
        match input.as_shortcut().as_key_press_event().map(|key| key.code) {
            Some(KeyCode::Char(answer @ ('y' | 'n'))) => self.looks_same = Some(answer == 'y'),
            Some(KeyCode::Char('q') | KeyCode::Esc | KeyCode::Enter) => {}
            _ => return Outcome::Unchanged,
        }
        Outcome::Request(Request::Quit)
    }

    fn poll(&mut self, link: &mut Link) -> Outcome {
        let [_, area] = layout(link.size().into());
        link.set_plain_area(Pattern::plain_half(area));
        // No redraw is asked for here: the link itself asks for a frame when it learns anything that would change the
        // report or the style.
        self.report = link.report();
        self.pattern.style = Style::of(link);
        Outcome::Unchanged
    }

    fn step(&mut self, by: Vector<MapCell>) -> Outcome {
        self.pattern.offset += by;
        Outcome::Changed
    }

    fn next_tick(&self) -> Option<Instant> {
        self.next_step().map(|_| self.next_step_at)
    }

    fn tick(&mut self, now: Instant) -> Outcome {
        let Some((step, has_panel)) = self.next_step() else { return Outcome::Unchanged };
        self.pattern.has_panel = has_panel;
        self.steps_made += 1;
        self.next_step_at = now + STEP_TIME;
        self.step(step)
    }

    fn draw(&mut self, frame: &mut Frame) {
        let [text, area] = layout(frame.area());
        let mut lines = Vec::from_iter(self.report.iter().take(REPORT_LINES_SHOWN).map(String::as_str));
        lines.push("Do the two halves look the same? y, n, or q to quit. Arrows scroll.");
        frame.render_widget(Paragraph::new(lines.join("\n")), text);
        if let Some(labels) = text.rows().next_back() {
            let plain = Pattern::plain_half(labels);
            frame.render_widget(Clear, labels);
            frame.render_widget("| drawn plainly", plain);
            frame.render_widget("| scrolled with shortcuts", Rect { x: plain.right(), ..labels });
        }
        frame.render_widget(&self.pattern, area);
    }
}
