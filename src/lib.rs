#![doc = include_str!("../docs/library.md")]

mod camera;
mod debug;
pub mod diff;
mod error;
pub mod geometry;
pub mod limits;
#[cfg(feature = "terminal")]
pub mod link;
pub mod load;
pub mod map;
mod marks;
mod open;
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
#[cfg(feature = "terminal")]
mod terminal;
#[cfg(test)]
mod testing;
mod text;
mod view;

pub use self::camera::Camera;
pub use self::error::{Error, ErrorKind, Result};
pub use self::geometry::TilePos;
pub use self::load::LoadOptions;
pub use self::map::{Background, Glyph, Map, Picture, Problem, Rgb, SkippedLine, Tileset};
pub use self::marks::Marks;
pub use self::paint::{Look, Scale, Tint};
pub use self::repertoire::{Colors, Glyphs};
pub use self::sprite::{Sorting, Sprite, SpriteId, SpriteImage};
pub use self::view::MapView;
pub use ratatui_scroll::{Capabilities, Presenter, Scroll};
#[cfg(feature = "terminal")]
pub use ratatui_scroll::{DefaultTerminal, ScrollBackend, init, run, try_init};
