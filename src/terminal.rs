//! Everything about terminals: modes, input, capabilities, encoding and pacing. It knows nothing of maps.

mod capabilities;
#[cfg(feature = "cli")]
mod decoder;
#[cfg(feature = "cli")]
pub(crate) mod graphics;
#[cfg(feature = "cli")]
mod identity;
#[cfg(feature = "cli")]
pub(crate) mod input;
#[cfg(feature = "cli")]
pub(crate) mod link;
#[cfg(feature = "cli")]
pub(crate) mod pacer;
#[cfg(feature = "cli")]
mod pane;
pub(crate) mod pen;
mod presenter;
#[cfg(feature = "cli")]
pub(crate) mod probe;
#[cfg(feature = "cli")]
mod query;
#[cfg(feature = "cli")]
pub(crate) mod session;
#[cfg(feature = "cli")]
pub(crate) mod tty;

pub use self::capabilities::Capabilities;
pub use self::presenter::{Presenter, Scroll};
