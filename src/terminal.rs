//! Everything about terminals: modes, input, capabilities, encoding and pacing. It knows nothing of maps.

#[cfg(feature = "terminal")]
pub(crate) mod backend;
mod capabilities;
#[cfg(feature = "terminal")]
mod decoder;
#[cfg(feature = "terminal")]
pub(crate) mod environment;
#[cfg(feature = "terminal")]
pub(crate) mod graphics;
#[cfg(feature = "terminal")]
mod identity;
#[cfg(feature = "terminal")]
pub(crate) mod input;
#[cfg(feature = "terminal")]
mod known;
#[cfg(feature = "terminal")]
pub(crate) mod link;
#[cfg(feature = "terminal")]
pub(crate) mod multiplexer;
#[cfg(feature = "terminal")]
pub(crate) mod pacer;
#[cfg(feature = "terminal")]
mod pane;
pub(crate) mod pen;
mod presenter;
#[cfg(feature = "terminal")]
mod probe;
#[cfg(feature = "terminal")]
mod query;
#[cfg(feature = "terminal")]
pub(crate) mod session;
#[cfg(feature = "terminal")]
pub(crate) mod tty;
#[cfg(feature = "terminal")]
mod zellij;

pub use self::capabilities::Capabilities;
pub use self::presenter::{Presenter, Scroll};
