//! Programs that stand between us and the user's terminal.

/// A program between us and the user's terminal, which keeps a screen of its own and answers queries itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Multiplexer {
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
