//! Turns mouse events into what the user means by them.

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tilescroll::Camera;
use tilescroll::MapView;
use tilescroll::geometry::{ExactPoint, MapCell, MapPixel, Vector, screen_cell};
use tilescroll::runtime::Direction;

use super::keymap::Command;
use super::panels::{Panel, Panels};

/// How far one notch of the mouse wheel scrolls. The step looks as long across as it does down.
const WHEEL_STEP: Vector<MapCell> = Vector::new(6, 3);

pub(super) enum Gesture {
    /// A gesture that does the same as a key.
    Command(Command),
    Scroll(Vector<MapCell>),
    DragTo(Camera),
    CenterOn(ExactPoint<MapPixel>),
    ClickList(Position),
    ClickMap(Position),
}

/// What the left mouse button is being held down on.
#[derive(Clone, Copy, Default)]
pub(super) enum Pointer {
    #[default]
    Nothing,
    Map {
        /// Where the pointer and the camera were when the button went down.
        start: Position,
        camera: Camera,
        has_moved: bool,
    },
    Minimap,
}

impl Pointer {
    pub fn gesture(&mut self, event: MouseEvent, panels: &Panels, view: &MapView) -> Option<Gesture> {
        let position = Position::new(event.column, event.row);
        let has_shift = event.modifiers.contains(KeyModifiers::SHIFT);
        let turn = |direction: Direction| Some(wheel(direction, panels.at(position)));
        match event.kind {
            MouseEventKind::Down(MouseButton::Left) => self.press(position, panels, view),
            MouseEventKind::Drag(MouseButton::Left) => self.drag(position, panels),
            MouseEventKind::Up(MouseButton::Left) => self.release(position),
            MouseEventKind::ScrollUp => turn(if has_shift { Direction::Left } else { Direction::Up }),
            MouseEventKind::ScrollDown => turn(if has_shift { Direction::Right } else { Direction::Down }),
            MouseEventKind::ScrollLeft => turn(Direction::Left),
            MouseEventKind::ScrollRight => turn(Direction::Right),
            _ => None,
        }
    }

    fn press(&mut self, position: Position, panels: &Panels, view: &MapView) -> Option<Gesture> {
        let panel = panels.at(position);
        *self = match panel {
            Some(Panel::Minimap) => Self::Minimap,
            None if view.area().contains(position) => {
                Self::Map { start: position, camera: view.camera(), has_moved: false }
            }
            _ => Self::Nothing,
        };
        match panel? {
            Panel::List(_) => Some(Gesture::ClickList(position)),
            Panel::Minimap => self.drag(position, panels),
            Panel::Help | Panel::Inspector => None,
        }
    }

    fn drag(&mut self, position: Position, panels: &Panels) -> Option<Gesture> {
        match self {
            Self::Nothing => None,
            Self::Minimap => panels.minimap.pixel_at(position).map(Gesture::CenterOn),
            Self::Map { start, camera, has_moved } => {
                *has_moved |= position != *start;
                // The map follows the pointer, so the camera goes the other way.
                let back = screen_cell(*start) - screen_cell(position);
                Some(Gesture::DragTo(camera.moved(back.x, back.y)))
            }
        }
    }

    fn release(&mut self, position: Position) -> Option<Gesture> {
        let held = std::mem::take(self);
        let is_click = matches!(held, Self::Map { start, has_moved: false, .. } if start == position);
        is_click.then_some(Gesture::ClickMap(position))
    }
}

fn wheel(direction: Direction, over: Option<Panel>) -> Gesture {
    let rows = direction.step().y as isize;
    match over {
        Some(Panel::List(_)) => Gesture::Command(Command::MoveSelection { rows }),
        Some(Panel::Inspector | Panel::Help) => Gesture::Command(Command::ScrollText { lines: rows }),
        _ => Gesture::Scroll(direction.step().component_mul(WHEEL_STEP)),
    }
}
