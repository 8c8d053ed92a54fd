//! Reads what environment variables say about a terminal, before it has answered anything.

use ratatui::layout::Size;

use super::graphics::Route;
use crate::repertoire::{Colors, Glyphs};

/// A `TERM` that holds one of these names a terminal with true colour.
const TRUE_COLOR_TERMS: [&str; 10] =
    ["kitty", "ghostty", "alacritty", "foot", "wezterm", "konsole", "vte", "iterm2", "xterm.js", "contour"];

/// This holds the environment variables that describe a terminal, such as `TERM` and `COLORTERM`.
///
/// ```
/// use tilescroll::link::Environment;
///
/// // An SSH server takes these from its client.
/// let environment = Environment::from_fn(|name| (name == "COLORTERM").then(|| "truecolor".to_owned()));
/// assert_eq!(environment.colors(), tilescroll::Colors::True);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub(super) term: String,
    pub(super) colorterm: String,
    lc_terminal: String,
    pub(super) locale: String,
    no_color: bool,
    /// We run in a tmux on this machine, which can be asked with its own command.
    pub(super) has_local_tmux: bool,
    /// We were started by an SSH login, and not by a Zellij on this machine.
    pub(super) is_zellij_beyond_link: bool,
    columns: Option<u16>,
    lines: Option<u16>,
}

impl Environment {
    /// Returns the colours that the terminal has, as far as these variables tell.
    pub fn colors(&self) -> Colors {
        self.stated_colors(self.may_garble_true_color()).unwrap_or(Colors::Ansi256)
    }

    /// Returns the glyphs that are safe on the terminal: half blocks, or ASCII if the locale is not UTF-8.
    pub fn glyphs(&self) -> Glyphs {
        // A bare login has no locale, or "C", on a terminal that reads UTF-8 all the same. Only a locale that names
        // another encoding says otherwise.
        let is_utf8 = self.locale.split_once('.').is_none_or(|(_, encoding)| encoding.starts_with("utf"));
        if is_utf8 { Glyphs::Half } else { Glyphs::Ascii }
    }

    /// Reads this process's own environment.
    pub fn read() -> Self {
        Self::from_fn(|name| std::env::var(name).ok())
    }

    /// Reads variables through a lookup by name, such as those that an SSH client has sent.
    pub fn from_fn(variable: impl Fn(&str) -> Option<String>) -> Self {
        let value = |name: &str| variable(name).unwrap_or_default().to_lowercase();
        let side = |name: &str| value(name).parse().ok().filter(|side| (1..=2000).contains(side));
        Self {
            term: value("TERM"),
            colorterm: value("COLORTERM"),
            lc_terminal: value("LC_TERMINAL"),
            locale: ["LC_ALL", "LC_CTYPE", "LANG"]
                .map(value)
                .into_iter()
                .find(|value| !value.is_empty())
                .unwrap_or_default(),
            no_color: !value("NO_COLOR").is_empty(),
            has_local_tmux: !value("TMUX").is_empty(),
            is_zellij_beyond_link: value("ZELLIJ").is_empty() && !value("SSH_CONNECTION").is_empty(),
            columns: side("COLUMNS"),
            lines: side("LINES"),
        }
    }

    /// Returns the size that `COLUMNS` and `LINES` give, or else 80x24.
    pub(super) fn size(&self) -> Size {
        Size::new(self.columns.unwrap_or(80), self.lines.unwrap_or(24))
    }

    /// How graphics commands reach the user's terminal, as far as these variables tell.
    pub(crate) fn route(&self) -> Route {
        if self.has_local_tmux || self.term.starts_with("tmux") { Route::ThroughTmux } else { Route::Direct }
    }

    /// Whether `TERM` names GNU screen or urxvt. tmux borrows screen's name, so the terminal's answers count for more.
    pub(super) fn may_garble_true_color(&self) -> bool {
        self.term.starts_with("screen") || self.term.split('-').next() == Some("rxvt")
    }

    /// Returns the colours, if these variables settle them. SSH seldom carries `COLORTERM`, so its absence means
    /// nothing.
    pub(super) fn stated_colors(&self, garbles_true_color: bool) -> Option<Colors> {
        let has_true_color = matches!(self.colorterm.as_str(), "truecolor" | "24bit")
            || self.lc_terminal == "iterm2"
            || self.term.ends_with("-direct")
            || matches!(self.term.split('-').next(), Some("st" | "stterm"))
            || TRUE_COLOR_TERMS.iter().any(|name| self.term.contains(name));
        if self.no_color {
            Some(Colors::None)
        } else if garbles_true_color {
            Some(Colors::Ansi256)
        } else {
            has_true_color.then_some(Colors::True)
        }
    }
}
