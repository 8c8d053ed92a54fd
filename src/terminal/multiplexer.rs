//! Programs that stand between us and the user's terminal.

/// A program between us and the user's terminal, which keeps a screen of its own and answers queries itself.
///
/// ```
/// # use std::time::Instant;
/// # use ratatui::layout::Size;
/// # use tilescroll::link::*;
/// # let mut link = Link::new(Environment::default(), LinkOptions::default(), Size::new(80, 24), Instant::now());
/// link.receive(b"\x1b[>84;0;0c", Instant::now());
/// assert_eq!(link.multiplexer(), Some(Multiplexer::Tmux));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Multiplexer {
    /// tmux.
    Tmux,
    /// GNU screen.
    Screen,
    /// mosh.
    Mosh,
    /// Zellij, unless it is at the user's end of SSH.
    Zellij,
}

/// How our pane lies in a multiplexer, which decides the shifts that it can pass on to the user's terminal.
///
/// ```
/// # use std::time::Instant;
/// # use ratatui::layout::Size;
/// # use tilescroll::link::*;
/// # let mut link = Link::new(Environment::default(), LinkOptions::default(), Size::new(80, 24), Instant::now());
/// link.set_pane(Pane::Narrow);
/// assert!(!link.can_shift(tilescroll::Scroll::new(1, 0)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pane {
    /// As wide as the terminal: all shifts.
    FullWidth,
    /// Beside another pane: none.
    Narrow,
    /// Beside another pane, on a terminal with left and right margins: up and down only.
    NarrowWithMargins,
}
