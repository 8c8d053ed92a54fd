#![doc = include_str!("../docs/library.md")]

#[cfg(feature = "cli")]
mod app;
mod camera;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod diff;
mod error;
mod geometry;
mod load;
mod map;
mod paint;
mod search;
#[cfg(feature = "terminal")]
mod sharpen;
#[cfg(feature = "cli")]
mod source;
mod terminal;
#[cfg(test)]
mod testing;
mod text;
mod view;

pub use self::camera::Camera;
pub use self::error::{Error, ErrorKind, Result};
pub use self::geometry::TilePos;
pub use self::load::LoadOptions;
pub use self::map::{Background, Glyph, Map, Problem, Rgb, SkippedLine, Tileset};
pub use self::paint::{Colors, Glyphs, Look};
#[cfg(feature = "terminal")]
pub use self::terminal::backend::{DefaultTerminal, ScrollBackend, init, run, try_init};
pub use self::terminal::{Capabilities, Presenter, Scroll};
pub use self::view::MapView;

/// The viewer's link to its terminal. It is public for the tests, and may still change.
#[cfg(feature = "terminal")]
#[doc(hidden)]
pub mod link {
    pub use crate::sharpen::Sharpener;
    pub use crate::terminal::graphics::Pictures;
    pub use crate::terminal::input::Input;
    pub use crate::terminal::link::{Frame, GlyphChoice, Link, LinkOptions, Sent};
    pub use crate::terminal::pacer::Urgency;
    pub use crate::terminal::probe::{Environment, Multiplexer, Pane};
    pub use crate::terminal::session::{Ended, Session};
}
