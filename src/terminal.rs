//! This module deals with terminals: their modes, their input, probing and pacing. It knows nothing of maps.

mod ack;
mod decoder;
pub(crate) mod environment;
pub(crate) mod graphics;
mod identity;
pub(crate) mod input;
mod known;
pub(crate) mod link;
pub(crate) mod multiplexer;
pub(crate) mod pacer;
mod pane;
mod panics;
mod probe;
pub(crate) mod session;
mod signals;
pub(crate) mod tty;
mod zellij;
