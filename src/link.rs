//! A [`Link`] probes a terminal, decodes its input and paces its frames. Most programs use it through
//! [`runtime`](crate::runtime).

pub use crate::terminal::environment::Environment;
pub use crate::terminal::input::Input;
pub use crate::terminal::link::{GlyphChoice, Link, LinkOptions};
pub use crate::terminal::multiplexer::Pane;
pub use crate::terminal::session::Session;
pub use crate::terminal::tty::{Waker, cell_size, has_piped_input, has_terminal, terminal_size};
