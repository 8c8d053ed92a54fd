//! Everything about terminals: modes, input, capabilities, encoding and pacing. It knows nothing of maps.

mod capabilities;
#[cfg(feature = "cli")]
pub(crate) mod input;
#[cfg(feature = "cli")]
pub(crate) mod pacer;
pub(crate) mod pen;
mod presenter;
#[cfg(feature = "cli")]
pub(crate) mod probe;
#[cfg(feature = "cli")]
pub(crate) mod session;
#[cfg(feature = "cli")]
pub(crate) mod text;
#[cfg(feature = "cli")]
pub(crate) mod tty;

pub use self::capabilities::Capabilities;
pub use self::presenter::{Presenter, Scroll};
