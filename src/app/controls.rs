//! What each key and mouse event does.

use std::time::Instant;

use ratatui::layout::{Position, Rect};

use super::goto;
use super::motion::offset;
use super::viewer::{Grip, Panel, Viewer};
use crate::camera::Camera;
use crate::paint::LEAST_GRID_ZOOM;
use crate::terminal::input::{Action, Direction, Event, Key, Mouse};

const WHEEL_ROWS: i64 = 3;
const LONGEST_QUERY: usize = 200;

/// What an event asks of the loop.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Nothing,
    Draw,
    Redraw,
    Suspend,
    Quit,
}

/// The direction of a movement key, and whether it moves by whole tiles.
fn movement(key: Key) -> Option<(Direction, bool)> {
    match key {
        Key::Arrow(direction) => Some((direction, false)),
        Key::ShiftArrow(direction) => Some((direction, true)),
        Key::Char(letter) => {
            let direction = match letter.to_ascii_lowercase() {
                'h' | 'a' => Direction::Left,
                'j' | 's' => Direction::Down,
                'k' | 'w' => Direction::Up,
                'l' | 'd' => Direction::Right,
                _ => return None,
            };
            Some((direction, letter.is_ascii_uppercase()))
        }
        _ => None,
    }
}

impl Viewer {
    pub fn handle(&mut self, event: Event, reports_releases: bool, now: Instant) -> Outcome {
        match event {
            Event::Key(key, Action::Release) => {
                // Shift may have gone down since the arrow did.
                movement(key).map(|(direction, _)| self.motion.key(direction, Action::Release, true, now));
                Outcome::Nothing
            }
            Event::Key(Key::Ctrl('c'), _) => Outcome::Quit,
            Event::Key(Key::Ctrl('z'), _) => Outcome::Suspend,
            Event::Key(Key::Ctrl('l'), _) => Outcome::Redraw,
            Event::Key(key, _) if self.prompt.is_some() => self.type_in_prompt(key),
            Event::Key(key, action) => self.key(key, action, reports_releases, now),
            Event::Mouse(mouse, at) => self.mouse(mouse, at),
            Event::FocusLost => {
                self.motion.let_go();
                Outcome::Nothing
            }
            Event::Reply(_) => Outcome::Nothing,
        }
    }

    fn key(&mut self, key: Key, action: Action, reports_releases: bool, now: Instant) -> Outcome {
        let had_message = self.message.take().is_some();
        if self.is_open(Panel::Layers) && self.key_in_layer_list(key) {
            return Outcome::Draw;
        }
        let page = i64::from(self.view.area().height.saturating_sub(2).max(1));
        match (movement(key), key) {
            (Some((direction, true)), _) => {
                let (tile, (across, down)) = (self.view.map().lattice.tile.exact(), offset(direction));
                let cells = |axis: usize| ((tile[axis] / self.view.scale().cell[axis]).round() as i64).max(1);
                self.view.scroll(across * cells(0), down * cells(1));
            }
            // Letters come as plain text even where arrows come with releases.
            (Some((direction, false)), _) => {
                match self.motion.key(direction, action, reports_releases && matches!(key, Key::Arrow(_)), now) {
                    true => self.view.scroll(offset(direction).0, offset(direction).1),
                    false if had_message => {}
                    false => return Outcome::Nothing,
                }
            }
            (_, Key::PageUp) => self.view.scroll(0, -page),
            (_, Key::PageDown) => self.view.scroll(0, page),
            (_, Key::Home) => self.view.set_camera(Camera::default()),
            (_, Key::End) => self.view.set_camera(Camera::new(i64::MAX, i64::MAX)),
            (_, Key::Esc) if self.panels.pop().is_some() => {}
            (_, Key::Esc | Key::Char('q' | 'Q')) => return Outcome::Quit,
            (_, Key::Char(letter)) => self.command(letter),
            _ => {}
        }
        Outcome::Draw
    }

    fn command(&mut self, letter: char) {
        match letter {
            '+' | '=' => self.zoom.step(&mut self.view, true),
            '-' | '_' => self.zoom.step(&mut self.view, false),
            '0' => self.zoom.toggle_fit(&mut self.view),
            '1'..='9' => self.toggle_layer(letter as usize - '1' as usize),
            '?' => self.toggle(Panel::Help),
            'v' => self.toggle(Panel::Layers),
            'm' => self.toggle(Panel::Minimap),
            'i' => self.toggle(Panel::Inspector),
            '[' => self.inspector.scroll_by(-4),
            ']' => self.inspector.scroll_by(4),
            ' ' => self.is_paused ^= true,
            'g' => {
                self.motion.let_go();
                self.prompt = Some(String::new());
            }
            '#' => {
                self.restyle(|look| look.grid ^= true);
                let is_too_fine = self.view.look().grid
                    && (self.view.map().lattice.tile.x as f64) < LEAST_GRID_ZOOM * self.view.scale().cell[0];
                self.message = is_too_fine.then(|| Ok("the grid shows when you zoom in".to_owned()));
            }
            'o' => {
                self.shows_outlines ^= true;
                let has_none = self.view.map().layers().all(|layer| layer.objects.items().is_empty());
                self.message = (self.shows_outlines && has_none).then(|| Ok("this map has no objects".to_owned()));
            }
            _ => {}
        }
    }

    fn is_open(&self, wanted: Panel) -> bool {
        self.panels.iter().any(|(panel, _)| *panel == wanted)
    }

    fn toggle(&mut self, wanted: Panel) {
        match self.is_open(wanted) {
            true => self.panels.retain(|(panel, _)| *panel != wanted),
            false => self.panels.push((wanted, Rect::ZERO)),
        }
        if wanted == Panel::Inspector && !self.is_open(wanted) {
            self.picked = None;
        }
    }

    fn toggle_layer(&mut self, index: usize) {
        self.message = Some(Ok(self.layers.toggle(index, self.view.map_mut())));
        self.minimap.invalidate();
    }

    /// Returns whether the list has taken the key.
    fn key_in_layer_list(&mut self, key: Key) -> bool {
        match (movement(key), key) {
            (Some((Direction::Up, _)), _) => self.layers.select_by(-1),
            (Some((Direction::Down, _)), _) => self.layers.select_by(1),
            (_, Key::PageUp) => self.layers.select_by(-10),
            (_, Key::PageDown) => self.layers.select_by(10),
            (_, Key::Home) => self.layers.select_by(isize::MIN),
            (_, Key::End) => self.layers.select_by(isize::MAX),
            (_, Key::Enter | Key::Char(' ')) => self.toggle_layer(self.layers.selected()),
            _ => return false,
        }
        true
    }

    fn type_in_prompt(&mut self, key: Key) -> Outcome {
        let Some(mut typed) = self.prompt.take() else { return Outcome::Nothing };
        match key {
            Key::Esc => return Outcome::Draw,
            Key::Enter => {
                // Nothing typed asks for the last thing again.
                if !typed.trim().is_empty() {
                    self.last_query = typed;
                }
                self.go_to_last_query();
                return Outcome::Draw;
            }
            Key::Backspace => drop(typed.pop()),
            Key::Ctrl('u') => typed.clear(),
            Key::Char(letter) if typed.len() < LONGEST_QUERY => typed.push(letter),
            _ => {}
        }
        self.prompt = Some(typed);
        Outcome::Draw
    }

    fn go_to_last_query(&mut self) {
        if self.last_query.is_empty() {
            return;
        }
        self.message = Some(goto::find(self.view.map(), &self.last_query, self.view.centre()).map(|found| {
            if let Some(level) = found.level.filter(|&level| self.view.map().is_covered(level)) {
                self.view.map_mut().bring_to_front(level);
                self.minimap.invalidate();
            }
            self.view.centre_on_pixel(found.pixel);
            self.picked = None;
            found.message
        }));
    }

    fn mouse(&mut self, mouse: Mouse, at: Position) -> Outcome {
        let front_first = [Panel::Help, Panel::Layers, Panel::Minimap, Panel::Inspector];
        let under = front_first
            .iter()
            .find_map(|wanted| self.panels.iter().copied().find(|(panel, area)| panel == wanted && area.contains(at)));
        match (mouse, under, self.grip) {
            (Mouse::Wheel(direction), Some((Panel::Layers, _)), _) => {
                self.layers.select_by(offset(direction).1 as isize)
            }
            (Mouse::Wheel(direction), Some((Panel::Inspector, _)), _) => {
                self.inspector.scroll_by(offset(direction).1 as isize)
            }
            (Mouse::Wheel(direction), ..) => {
                self.view.scroll(2 * WHEEL_ROWS * offset(direction).0, WHEEL_ROWS * offset(direction).1)
            }
            (Mouse::Press, Some((Panel::Layers, area)), _) if self.layers.select_at(area, at) => {
                self.toggle_layer(self.layers.selected())
            }
            (Mouse::Press, Some((Panel::Minimap, _)), _) | (Mouse::Drag, _, Some(Grip::Minimap)) => {
                self.grip = Some(Grip::Minimap);
                if let Some(pixel) = self.minimap.pixel_at(at) {
                    self.view.centre_on_pixel(pixel);
                }
            }
            (Mouse::Press, None, _) if self.view.area().contains(at) => {
                self.grip = Some(Grip::Map { at, camera: self.view.camera(), has_moved: false })
            }
            (Mouse::Drag, _, Some(Grip::Map { at: from, camera, has_moved })) => {
                self.view
                    .set_camera(camera.moved(i64::from(from.x) - i64::from(at.x), i64::from(from.y) - i64::from(at.y)));
                self.grip = Some(Grip::Map { at: from, camera, has_moved: has_moved || at != from });
            }
            (Mouse::Release, _, Some(Grip::Map { at: from, has_moved: false, .. })) if at == from => {
                (self.grip, self.picked) = (None, Some(self.view.pixel_at(at)));
                let tile = self.view.tile_at(at).filter(|_| !self.is_open(Panel::Inspector));
                self.message = tile.map(|tile| Ok(format!("picked {},{}: i inspects it", tile.x, tile.y)));
            }
            (Mouse::Press | Mouse::Release, ..) => self.grip = None,
            (Mouse::Drag, ..) => return Outcome::Nothing,
        }
        Outcome::Draw
    }
}
