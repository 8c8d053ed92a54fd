#![doc = include_str!("../README.md")]

#[cfg(feature = "crossterm")]
mod backend;
mod capabilities;
mod copies;
mod encoder;
mod fingerprint;
mod frame_encoder;
mod order;
mod pen;
mod pictures;
mod presenter;
mod runs;
mod screen;
mod scrolls;
mod shift;
mod symbols;
mod update;

#[cfg(feature = "crossterm")]
pub use self::backend::{
    DefaultTerminal, ScrollBackend, init, init_with_options, run, try_init, try_init_with_options,
};
pub use self::capabilities::Capabilities;
pub use self::presenter::Presenter;
pub use self::scrolls::Scroll;

/// The encoder under the backend, for a program that sends its frames in pieces, as fast as its link takes them.
pub mod stream {
    pub use crate::frame_encoder::{EncodeOptions, FrameEncoder, Piece, RESTORE};
    pub use crate::pen::Pen;
    pub use crate::pictures::PictureStage;
}
