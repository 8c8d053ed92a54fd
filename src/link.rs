//! The conversation with a terminal: probing, input and pacing. Most programs use it through [`runtime`](crate::runtime).

pub use crate::sharpen::Sharpener;
pub use crate::terminal::environment::Environment;
pub use crate::terminal::graphics::Pictures;
pub use crate::terminal::input::Input;
pub use crate::terminal::link::{DrawTarget, GlyphChoice, Link, LinkOptions, Sent};
pub use crate::terminal::multiplexer::{Multiplexer, Pane};
pub use crate::terminal::pacer::Urgency;
pub use crate::terminal::session::Session;
pub use crate::terminal::tty::{Waker, cell_size, has_piped_input, has_terminal, terminal_size};
