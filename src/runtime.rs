#![doc = include_str!("../docs/games.md")]

mod clock;
mod effort;
mod frame;
mod frame_loop;
mod glide;
mod keys;
mod local;
mod motion;
mod timestep;

use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent};

pub use self::frame::{Frame, Painted};
pub use self::frame_loop::FrameLoop;
pub use self::keys::Keys;
pub use self::local::run;
pub use self::motion::Direction;
use crate::geometry::{MapCell, Vector};
use crate::terminal::input::Input;
use crate::terminal::link::Link;

/// A program that a [`FrameLoop`] drives. The [module](self) has an example.
pub trait App {
    /// Takes a key, a mouse event or pasted text. If Ctrl-C, Ctrl-Z or Ctrl-L changes nothing, it does what is usual.
    fn handle(&mut self, input: &Input, link: &mut Link) -> Outcome;

    /// Draws the newest state. It is called only when the link has room, so some states are never drawn.
    fn draw(&mut self, frame: &mut Frame);

    /// Which keys move. It is asked about releases too. By default the arrows glide.
    fn movement(&self, key: KeyEvent) -> Option<Movement> {
        let direction = match key.code {
            KeyCode::Left => Direction::Left,
            KeyCode::Right => Direction::Right,
            KeyCode::Up => Direction::Up,
            KeyCode::Down => Direction::Down,
            _ => return None,
        };
        Some(Movement::Glide(direction))
    }

    /// Moves by some cells, for a key that [glides](Movement::Glide). That is one cell for a tap, and usually one for each
    /// frame of a glide. It is more at high speeds, or where the terminal cannot shift, so test each cell on the way for walls.
    fn step(&mut self, _by: Vector<MapCell>) -> Outcome {
        Outcome::Unchanged
    }

    /// The time between two calls of [`Self::fixed_update`], which is 1 ms at least. Return `None` while nothing moves, as
    /// in a pause, and the loop sleeps.
    fn timestep(&self) -> Option<Duration> {
        None
    }

    /// Advances the app by one [`Self::timestep`]. It is called by the clock, however slow or stalled the link is. If the
    /// loop itself was held up, it catches up by one second at most, and not at all for the time after Ctrl-Z.
    fn fixed_update(&mut self, _keys: &Keys) -> Outcome {
        Outcome::Unchanged
    }

    /// When the program next changes by itself, if it does.
    fn next_tick(&self) -> Option<Instant> {
        None
    }

    /// Called once [`Self::next_tick`] has come and the link has room. On a slow link that is later, so go by `now`.
    fn tick(&mut self, _now: Instant) -> Outcome {
        Outcome::Unchanged
    }

    /// Called before and after each batch of input, and when a [`Waker`](crate::link::Waker) is used. Take up what other
    /// threads have done here, and what the link has found out.
    fn poll(&mut self, _link: &mut Link) -> Outcome {
        Outcome::Unchanged
    }

    /// Whether animated tiles stand still.
    fn is_paused(&self) -> bool {
        false
    }

    /// Columns a second while a key is held, and half as many rows. 0 moves one cell for each key event. It is asked once.
    fn speed(&self) -> f64 {
        60.0
    }
}

/// How a key moves.
///
/// ```
/// use crossterm::event::{KeyCode, KeyEvent};
/// use tilescroll::runtime::{Direction, Movement};
///
/// /// As an `App` might have it.
/// fn movement(key: KeyEvent) -> Option<Movement> {
///     match key.code {
///         KeyCode::Char('d') => Some(Movement::Glide(Direction::Right)),
///         KeyCode::PageDown => Some(Movement::Leap(Direction::Down)),
///         _ => None,
///     }
/// }
/// assert_eq!(movement(KeyCode::Char('d').into()), Some(Movement::Glide(Direction::Right)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Movement {
    /// A tap is one cell, and a hold glides. The key goes to [`App::step`].
    Glide(Direction),
    /// It moves far, as Page Down does. The key goes to [`App::handle`], but repeats are dropped while the screen is behind.
    Leap(Direction),
}

/// What an event has done to the picture. The [module](self) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// No frame is needed.
    Unchanged,
    /// A frame is needed.
    Changed,
    /// Something more is.
    Request(Request),
}

/// What only the owner of the terminal can do. [`FrameLoop`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    /// Paint everything again.
    Redraw,
    /// Give the shell back, as Ctrl-Z does.
    Suspend,
    /// End the loop.
    Quit,
}
