//! Names the programs that stand between us and the user's terminal.

/// A multiplexer stands between us and the user's terminal. It keeps a screen of its own and answers queries itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Multiplexer {
    /// tmux.
    Tmux,
    /// GNU screen.
    Screen,
    /// mosh.
    Mosh,
    /// Zellij does not count as one if it is at the user's end of SSH.
    Zellij,
}

/// Our pane's place in a multiplexer decides which shifts it can pass on to the user's terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pane {
    /// The pane is as wide as the terminal, so every shift is passed on.
    FullWidth,
    /// The pane lies beside another, so no shift is passed on.
    Narrow,
    /// The pane lies beside another, but the terminal has left and right margins, so shifts up and down are passed on.
    NarrowWithMargins,
}
