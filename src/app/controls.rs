//! What each key and mouse event does.

use std::time::Instant;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::goto;
use super::motion::{Direction, offset};
use super::viewer::{Grip, Panel, Viewer};
use crate::camera::Camera;
use crate::terminal::input::Input;
use crate::terminal::link::Link;
use crate::terminal::pacer::Urgency;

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

/// What the mouse has done, as far as the viewer cares.
#[derive(Clone, Copy)]
enum Mouse {
    Press,
    Drag,
    Release,
    Wheel(Direction),
}

impl Mouse {
    fn of(event: MouseEvent) -> Option<Self> {
        let has_shift = event.modifiers.contains(KeyModifiers::SHIFT);
        Some(match event.kind {
            MouseEventKind::Down(MouseButton::Left) => Self::Press,
            MouseEventKind::Drag(MouseButton::Left) => Self::Drag,
            MouseEventKind::Up(MouseButton::Left) => Self::Release,
            MouseEventKind::ScrollUp => Self::Wheel(if has_shift { Direction::Left } else { Direction::Up }),
            MouseEventKind::ScrollDown => Self::Wheel(if has_shift { Direction::Right } else { Direction::Down }),
            MouseEventKind::ScrollLeft => Self::Wheel(Direction::Left),
            MouseEventKind::ScrollRight => Self::Wheel(Direction::Right),
            _ => return None,
        })
    }
}

fn movement(key: KeyEvent) -> Option<(Direction, Stride)> {
    let stride = if key.modifiers.contains(KeyModifiers::SHIFT) { Stride::Tile } else { Stride::Cell };
    match key.code {
        KeyCode::Left | KeyCode::Char('h' | 'H' | 'a' | 'A') => Some((Direction::Left, stride)),
        KeyCode::Down | KeyCode::Char('j' | 'J' | 's' | 'S') => Some((Direction::Down, stride)),
        KeyCode::Up | KeyCode::Char('k' | 'K' | 'w' | 'W') => Some((Direction::Up, stride)),
        KeyCode::Right | KeyCode::Char('l' | 'L' | 'd' | 'D') => Some((Direction::Right, stride)),
        KeyCode::PageUp => Some((Direction::Up, Stride::Page)),
        KeyCode::PageDown => Some((Direction::Down, Stride::Page)),
        _ => None,
    }
}

impl Viewer {
    pub fn handle(&mut self, input: &Input, link: &Link, now: Instant) -> Outcome {
        let has_control = |key: KeyEvent| key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::SUPER);
        match input.as_shortcut() {
            Event::Key(key) if key.is_release() => {
                // Shift may have gone down since the arrow did.
                movement(key).map(|(direction, _)| self.motion.key(direction, KeyEventKind::Release, true, now));
                Outcome::Nothing
            }
            Event::Key(key) if has_control(key) && matches!(key.code, KeyCode::Char(_)) => self.control_key(key),
            Event::Key(_) | Event::Paste(_) if self.prompt.is_some() => self.type_in_prompt(&input.event),
            Event::Key(key) => self.key(key, link, now),
            Event::Mouse(event) => Mouse::of(event)
                .map_or(Outcome::Nothing, |mouse| self.mouse(mouse, Position::new(event.column, event.row))),
            Event::FocusLost => {
                self.motion.let_go();
                Outcome::Nothing
            }
            Event::FocusGained | Event::Paste(_) | Event::Resize(..) => Outcome::Nothing,
        }
    }

    fn control_key(&mut self, key: KeyEvent) -> Outcome {
        if !key.modifiers.contains(KeyModifiers::CONTROL) {
            return Outcome::Nothing;
        }
        match key.code {
            KeyCode::Char('c') => Outcome::Quit,
            KeyCode::Char('z') => Outcome::Suspend,
            KeyCode::Char('l') => Outcome::Redraw,
            KeyCode::Char('u') => {
                self.prompt.iter_mut().for_each(String::clear);
                Outcome::Draw
            }
            _ => Outcome::Nothing,
        }
    }

    /// Returns whether the view has moved.
    fn stride(&mut self, (direction, stride): (Direction, Stride), key: KeyEvent, link: &Link, now: Instant) -> bool {
        let moves = match stride {
            Stride::Cell => self.motion.key(direction, key.kind, link.reports_release_of(key.code), now),
            Stride::Tile | Stride::Page => {
                let is_behind = link.needs_frame() || !link.is_ready(Urgency::Stream, now);
                !(self.motion.is_repeated_leap(direction, key.kind, now) && is_behind)
            }
        };
        let [columns, rows] = match stride {
            Stride::Cell => [1, 1],
            Stride::Tile => self.tile_size_in_cells(),
            Stride::Page => [0, self.view.area().height.saturating_sub(2).max(1).into()],
        };
        if moves {
            self.view.scroll(columns * offset(direction).0, rows * offset(direction).1);
        }
        moves
    }

    fn key(&mut self, key: KeyEvent, link: &Link, now: Instant) -> Outcome {
        let had_message = self.message.take().is_some();
        if self.is_open(Panel::Layers) && self.key_in_layer_list(key) {
            return Outcome::Draw;
        }
        match (movement(key), key.code) {
            (Some(movement), _) if self.stride(movement, key, link, now) || had_message => {}
            (Some(_), _) => return Outcome::Nothing,
            (_, KeyCode::Home) => self.view.set_camera(Camera::default()),
            (_, KeyCode::End) => self.view.set_camera(Camera::new(i64::MAX, i64::MAX)),
            (_, KeyCode::Esc) if self.panels.pop().is_some() => {}
            (_, KeyCode::Esc | KeyCode::Char('q' | 'Q')) => return Outcome::Quit,
            (_, KeyCode::Char(letter)) => self.command(letter),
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
    fn key_in_layer_list(&mut self, key: KeyEvent) -> bool {
        match (movement(key), key.code) {
            (Some((direction, Stride::Page)), _) => self.layers.select_by(10 * offset(direction).1 as isize),
            (Some((direction @ (Direction::Up | Direction::Down), _)), _) => {
                self.layers.select_by(offset(direction).1 as isize)
            }
            (_, KeyCode::Home) => self.layers.select_by(isize::MIN),
            (_, KeyCode::End) => self.layers.select_by(isize::MAX),
            (_, KeyCode::Enter | KeyCode::Char(' ')) => self.toggle_layer(self.layers.selected()),
            _ => return false,
        }
        true
    }

    fn type_in_prompt(&mut self, event: &Event) -> Outcome {
        let Some(typed) = &mut self.prompt else { return Outcome::Nothing };
        // A pasted line break must not act as Enter.
        let pasted = event.as_paste_event().unwrap_or_default().trim();
        typed.extend(pasted.chars().map(|character| if character.is_control() { ' ' } else { character }));
        match event.as_key_event().map(|key| key.code) {
            Some(KeyCode::Char(letter)) => typed.push(letter),
            Some(KeyCode::Backspace) => drop(typed.pop()),
            Some(KeyCode::Esc) => self.prompt = None,
            Some(KeyCode::Enter) => {
                // Nothing typed asks for the last thing again.
                if let Some(query) = self.prompt.take().filter(|typed| !typed.trim().is_empty()) {
                    self.last_query = query;
                }
                self.go_to_last_query();
            }
            _ => {}
        }
        if let Some(typed) = &mut self.prompt {
            typed.truncate(typed.floor_char_boundary(LONGEST_QUERY));
        }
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
