//! Scrolling panes, a status line and a popup, for `benches/random_walks.py` to compare two backends with.
//!
//! `panes ours SEED` and `panes stock SEED` show the same screens. Space takes a random step, and q quits.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::time::Duration;

use ratatui::backend::Backend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{self, KeyCode};
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Paragraph, Widget};
use ratatui::{Frame, Terminal};

const STEPS_IN_A_LAYOUT: u64 = 10;
const LAYOUTS: u64 = 4;
const MOVES: [(i64, i64); 10] = [(1, 0), (-1, 0), (0, 1), (0, -1), (4, 0), (-7, 0), (0, 3), (0, -2), (1, 1), (-2, -1)];
const GLYPHS: [char; 8] = ['a', 'Z', '7', '#', 'é', '─', '▀', '▚'];
const COLORS: [Color; 6] = [
    Color::Reset,
    Color::Blue,
    Color::LightYellow,
    Color::Rgb(0, 0, 128),
    Color::Rgb(200, 90, 30),
    Color::Rgb(9, 99, 9),
];

/// A number below `limit` that looks random, and is always the same for the same `key`.
fn random(key: impl Hash, limit: usize) -> usize {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    (hasher.finish() % limit as u64) as usize
}

fn pick<T: Copy>(key: impl Hash, choices: &[T]) -> T {
    choices[random(key, choices.len())]
}

/// A window on an endless pattern.
struct Pane {
    seed: (u64, usize),
    left: i64,
    top: i64,
}

impl Pane {
    fn draw(&self, area: Rect, buffer: &mut Buffer) {
        for at in area.positions() {
            let (x, y) = (self.left + i64::from(at.x), self.top + i64::from(at.y));
            // The pattern has runs of blanks and of equal glyphs, because a backend may erase or repeat those.
            let run = (self.seed, x.div_euclid(pick((self.seed, y), &[3, 11, 40])), y);
            let glyph = pick((run, "kind"), &[' ', pick(run, &GLYPHS), pick((run, x), &GLYPHS), pick((x, y), &GLYPHS)]);
            buffer[at].set_char(glyph).set_fg(pick((run, "fg"), &COLORS)).set_bg(pick((run, "bg"), &COLORS));
        }
    }
}

struct Scene {
    seed: u64,
    step: u64,
    panes: [Pane; 2],
    has_popup: bool,
}

impl Scene {
    fn new(seed: u64) -> Self {
        let panes = [0, 1].map(|index| Pane { seed: (seed, index), left: 0, top: 0 });
        Self { seed, step: 0, panes, has_popup: false }
    }

    fn advance(&mut self) {
        self.step += 1;
        let key = (self.seed, self.step);
        self.has_popup ^= random((key, "popup"), 6) == 0;
        let moving = pick((key, "panes"), &[1, 1, 2]);
        for pane in &mut self.panes[..moving] {
            let (across, down) = pick((key, pane.seed), &MOVES);
            pane.left += across;
            pane.top += down;
        }
    }

    /// The areas of the status line and of the two panes.
    fn layout(&self, screen: Rect) -> (Rect, [Rect; 2]) {
        let [top_row, below] = screen.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
        let [above, bottom_row] = screen.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]));
        let shares = [Constraint::Fill(3), Constraint::Fill(1)];
        match self.step / STEPS_IN_A_LAYOUT % LAYOUTS {
            0 => (top_row, [below, Rect::ZERO]),
            1 => (bottom_row, above.layout(&Layout::vertical(shares))),
            2 => (top_row, below.layout(&Layout::horizontal(shares))),
            _ => (bottom_row, [above.inner(Margin::new(3, 2)), Rect::ZERO]),
        }
    }

    fn draw(&self, frame: &mut Frame) {
        let (screen, buffer) = (frame.area(), frame.buffer_mut());
        let (status, areas) = self.layout(screen);
        buffer.set_style(screen, Style::new().bg(Color::Rgb(40, 0, 40)));
        for (pane, area) in self.panes.iter().zip(areas) {
            pane.draw(area, buffer);
        }
        Line::from(format!(" step {} at {screen}  q quit", self.step)).white().reversed().render(status, buffer);
        if self.has_popup {
            let area = screen.centered(Constraint::Length(24), Constraint::Length(5));
            Clear.render(area, buffer);
            Paragraph::new("This stays in place.").block(Block::bordered()).on_red().render(area, buffer);
        }
    }
}

fn walk(terminal: &mut Terminal<impl Backend<Error = io::Error>>, mut scene: Scene) -> io::Result<()> {
    // crossterm listens for resizes (SIGWINCH) only from its first poll on. Zellij starts a pane at 0x0 and resizes it
    // a moment later, so a program that drew first could miss that, and stay blank until a key is pressed.
    event::poll(Duration::ZERO)?;
    loop {
        terminal.draw(|frame| scene.draw(frame))?;
        match event::read()?.as_key_press_event().map(|key| key.code) {
            Some(KeyCode::Char(' ')) => scene.advance(),
            Some(KeyCode::Char('q')) => return Ok(()),
            _ => {}
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    const USAGE: &str = "usage: panes ours|stock SEED";
    let mut arguments = std::env::args().skip(1);
    let backend = arguments.next().ok_or(USAGE)?;
    let scene = Scene::new(arguments.next().ok_or(USAGE)?.parse()?);
    match backend.as_str() {
        "ours" => Ok(ratatui_scroll::run(|terminal| walk(terminal, scene))?),
        "stock" => Ok(ratatui::run(|terminal| walk(terminal, scene))?),
        _ => Err(USAGE.into()),
    }
}
