//! What each key and mouse event does.

use std::time::Instant;

use ratatui::layout::{Position, Rect};

use super::goto;
use super::motion::offset;
use super::viewer::{Grip, Panel, Viewer};
use crate::camera::Camera;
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

#[derive(Clone, Copy)]
enum Stride {
    Cell,
    Tile,
    Page,
}

/// What the loop knows of the terminal.
#[derive(Clone, Copy)]
pub(super) struct Situation {
    pub now: Instant,
    pub reports_releases: bool,
    /// The link has had no room yet for the last change.
    pub is_behind: bool,
}

fn movement(key: Key) -> Option<(Direction, Stride)> {
    match key {
        Key::Arrow(direction) => Some((direction, Stride::Cell)),
        Key::ShiftArrow(direction) => Some((direction, Stride::Tile)),
        Key::PageUp => Some((Direction::Up, Stride::Page)),
        Key::PageDown => Some((Direction::Down, Stride::Page)),
        Key::Char(letter) => {
            let direction = match letter.to_ascii_lowercase() {
                'h' | 'a' => Direction::Left,
                'j' | 's' => Direction::Down,
                'k' | 'w' => Direction::Up,
                'l' | 'd' => Direction::Right,
                _ => return None,
            };
            Some((direction, if letter.is_ascii_uppercase() { Stride::Tile } else { Stride::Cell }))
        }
        _ => None,
    }
}

impl Viewer {
    pub fn handle(&mut self, event: Event, situation: Situation) -> Outcome {
        match event {
            Event::Key(key, Action::Release) => {
                // Shift may have gone down since the arrow did.
                movement(key).map(|(direction, _)| self.motion.key(direction, Action::Release, true, situation.now));
                Outcome::Nothing
            }
            Event::Key(Key::Ctrl('c'), _) => Outcome::Quit,
            Event::Key(Key::Ctrl('z'), _) => Outcome::Suspend,
            Event::Key(Key::Ctrl('l'), _) => Outcome::Redraw,
            Event::Key(key, _) if self.prompt.is_some() => self.type_in_prompt(key),
            Event::Key(key, action) => self.key(key, action, situation),
            Event::Mouse(mouse, at) => self.mouse(mouse, at),
            Event::FocusLost => {
                self.motion.let_go();
                Outcome::Nothing
            }
            Event::Reply(_) => Outcome::Nothing,
        }
    }

    /// Returns whether the view has moved.
    fn stride(
        &mut self,
        (direction, stride): (Direction, Stride),
        key: Key,
        action: Action,
        situation: Situation,
    ) -> bool {
        let moves = match stride {
            // Letters come as plain text even where arrows come with releases.
            Stride::Cell => self.motion.key(
                direction,
                action,
                situation.reports_releases && matches!(key, Key::Arrow(_)),
                situation.now,
            ),
            Stride::Tile | Stride::Page => {
                !(self.motion.is_repeated_leap(direction, action, situation.now) && situation.is_behind)
            }
        };
        let [columns, rows] = match stride {
            Stride::Cell => [1, 1],
            Stride::Tile => [0, 1].map(|axis| {
                ((self.view.map().lattice.tile.exact()[axis] / self.view.scale().cell[axis]).round() as i64).max(1)
            }),
            Stride::Page => [0, self.view.area().height.saturating_sub(2).max(1).into()],
        };
        if moves {
            self.view.scroll(columns * offset(direction).0, rows * offset(direction).1);
        }
        moves
    }

    fn key(&mut self, key: Key, action: Action, situation: Situation) -> Outcome {
        let had_message = self.message.take().is_some();
        if self.is_open(Panel::Layers) && self.key_in_layer_list(key) {
            return Outcome::Draw;
        }
        match (movement(key), key) {
            (Some(movement), _) if self.stride(movement, key, action, situation) || had_message => {}
            (Some(_), _) => return Outcome::Nothing,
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
                let is_too_fine = self.view.look().grid && !self.view.scale().has_room_for_grid(self.view.map());
                self.message = is_too_fine.then(|| Ok("the grid shows when you zoom in".to_owned()));
            }
            'o' => {
                self.shows_outlines ^= true;
                let has_none = !self.view.map().is_world()
                    && self.view.map().layers().all(|layer| layer.objects.items().is_empty());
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
            (Some((direction, Stride::Page)), _) => self.layers.select_by(10 * offset(direction).1 as isize),
            (Some((direction @ (Direction::Up | Direction::Down), _)), _) => {
                self.layers.select_by(offset(direction).1 as isize)
            }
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
