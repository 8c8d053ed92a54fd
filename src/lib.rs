#![doc = include_str!("../docs/library.md")]

mod camera;
mod debug;
pub mod diff;
mod error;
pub mod geometry;
pub mod load;
pub mod map;
mod paint;
#[cfg(feature = "terminal")]
pub mod render;
mod repertoire;
#[cfg(feature = "terminal")]
pub mod runtime;
pub mod search;
#[cfg(feature = "terminal")]
mod sharpen;
mod sprite;
mod terminal;
#[cfg(test)]
mod testing;
pub mod text;
mod view;

pub use self::camera::Camera;
pub use self::error::{Error, ErrorKind, Result};
pub use self::geometry::TilePos;
pub use self::load::LoadOptions;
pub use self::map::{Background, Glyph, Map, Picture, Problem, Rgb, SkippedLine, Tileset};
pub use self::paint::{Look, Scale, Tint};
pub use self::repertoire::{Colors, Glyphs};
pub use self::sprite::{Sorting, Sprite, SpriteId, SpriteImage};
#[cfg(feature = "terminal")]
pub use self::terminal::backend::{DefaultTerminal, ScrollBackend, init, run, try_init};
pub use self::terminal::{Capabilities, Presenter, Scroll};
pub use self::view::MapView;

/// The conversation with a terminal: probing, input and pacing. Most programs use it through [`runtime`].
#[cfg(feature = "terminal")]
pub mod link {
    pub use crate::sharpen::Sharpener;
    pub use crate::terminal::environment::Environment;
    pub use crate::terminal::graphics::Pictures;
    pub use crate::terminal::input::Input;
    pub use crate::terminal::link::{Frame, GlyphChoice, Link, LinkOptions, Sent};
    pub use crate::terminal::multiplexer::{Multiplexer, Pane};
    pub use crate::terminal::pacer::Urgency;
    pub use crate::terminal::session::{Ended, Session};
    pub use crate::terminal::tty::{Waker, cell_size, has_piped_input, has_terminal, terminal_size};
}
