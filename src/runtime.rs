#![doc = include_str!("../docs/games.md")]

mod clock;
mod effort;
mod first_picture;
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

/// A [`FrameLoop`] drives a program through this trait. The [module](self) has an example.
pub trait App {
    /// Handles a key, a mouse event, pasted text, a resize or a change of focus. If it returns [`Outcome::Unchanged`]
    /// for Ctrl-C, Ctrl-Z or Ctrl-L, the loop quits, suspends or redraws.
    fn handle(&mut self, input: &Input, link: &mut Link) -> Outcome;

    /// Draws the newest state. It is called only when the link has room, so some states are never drawn.
    fn draw(&mut self, frame: &mut Frame);

    /// Says whether a key is a movement key, and how it moves. The loop asks about releases too. By default the arrows
    /// glide.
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

    /// Returns the time between two calls of [`Self::fixed_update`], which is 1 ms at least. Return `None` while
    /// nothing moves, as in a pause, and the loop sleeps.
    fn timestep(&self) -> Option<Duration> {
        None
    }

    /// Advances the app by one [`Self::timestep`]. It is called by the clock, however slow or stalled the link is. If the
    /// loop itself was held up, it catches up by one second at most, and not at all for the time after Ctrl-Z.
    fn fixed_update(&mut self, _keys: &Keys) -> Outcome {
        Outcome::Unchanged
    }

    /// Returns the time at which the app next changes by itself, or `None` if it does not.
    fn next_tick(&self) -> Option<Instant> {
        None
    }

    /// Lets the app change by itself, once [`Self::next_tick`] has come and the link has room. On a slow link that is
    /// later, so go by `now`.
    fn tick(&mut self, _now: Instant) -> Outcome {
        Outcome::Unchanged
    }

    /// Lets the app take up what other threads have done, and what the link has found out. It is called before and
    /// after each batch of input, and when a [`Waker`](crate::link::Waker) is used.
    fn poll(&mut self, _link: &mut Link) -> Outcome {
        Outcome::Unchanged
    }

    /// Returns whether animated tiles should stand still. It has no effect on ticks or fixed updates.
    fn is_paused(&self) -> bool {
        false
    }

    /// Returns a glide's speed in columns a second; rows go half as fast. A speed of 0 moves one cell for each key
    /// event. The loop asks only once, when it starts.
    fn speed(&self) -> f64 {
        60.0
    }
}

/// A movement key either glides or leaps, as [`App::movement`] says.
///
/// ```
/// use crossterm::event::{KeyCode, KeyEvent};
/// use tilescroll::runtime::{Direction, Movement};
///
/// /// An `App` might implement `movement` like this.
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
    /// The key moves far, as Page Down does. The key goes to [`App::handle`], but repeats are dropped while the screen
    /// is behind.
    Leap(Direction),
}

/// An app returns this to tell the loop whether it needs a new frame. The [module](self) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// No frame is needed.
    Unchanged,
    /// A frame is needed.
    Changed,
    /// The app asks the loop to act, for example to quit or suspend.
    Request(Request),
}

/// An app makes a request for what only the terminal's owner can do. [`FrameLoop`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    /// The whole screen should be sent again, as for Ctrl-L.
    Redraw,
    /// The job should stop and give the shell back, as for Ctrl-Z.
    Suspend,
    /// The loop should end.
    Quit,
}
