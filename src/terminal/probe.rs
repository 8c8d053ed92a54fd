//! What the environment and the terminal's own answers say about it.

use super::Capabilities;
use super::input::Reply;
use crate::paint::{Colors, Glyphs};

/// The first number of the secondary device attributes.
const SCREEN: i64 = 83;
const TMUX: i64 = 84;
const URXVT: i64 = 85;

/// Terminals that show RGB colours, as `TERM` or their version string names them.
const TRUE_COLOR: [&str; 10] =
    ["kitty", "ghostty", "alacritty", "foot", "wezterm", "konsole", "vte", "iterm2", "xterm.js", "contour"];

#[derive(Clone, Default)]
pub(crate) struct Environment {
    term: String,
    colorterm: String,
    lc_terminal: String,
    locale: String,
    no_color: bool,
}

impl Environment {
    pub fn read() -> Self {
        Self::from_fn(|name| std::env::var(name).ok())
    }

    fn from_fn(variable: impl Fn(&str) -> Option<String>) -> Self {
        let value = |name: &str| variable(name).unwrap_or_default().to_lowercase();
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
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Probe {
    environment: Environment,
    primary: Option<Vec<i64>>,
    secondary: Vec<i64>,
    version: String,
    /// Where the cursor stood after one half block and four repeats of it, from 1.
    column_after_repeat: Option<i64>,
}

impl Probe {
    pub fn new(environment: Environment) -> Self {
        Self { environment, ..Self::default() }
    }

    /// Every terminal answers the last two, and prints nothing for the others. st takes `CSI ? u` for "restore
    /// cursor", so the cursor is placed after it. ASCII would mislead the repeat test: tmux repeats `a` but not `▀`.
    pub fn queries(ascii_only: bool) -> String {
        format!("\x1b[>c\x1b[>0q\x1b[?u\x1b[2H{}\x1b[4b\x1b[6n\r\x1b[K\x1b[c", if ascii_only { "." } else { "▀" })
    }

    pub fn hear(&mut self, reply: Reply) {
        match reply {
            Reply::Primary(numbers) => self.primary = Some(numbers),
            Reply::Secondary(numbers) => self.secondary = numbers,
            Reply::Version(version) => self.version = version.to_lowercase(),
            Reply::Cursor { column } => self.column_after_repeat = self.column_after_repeat.or(Some(column)),
            Reply::KeyboardFlags(_) => {}
        }
    }

    pub fn is_complete(&self) -> bool {
        self.primary.is_some()
    }

    fn family(&self) -> Option<i64> {
        self.secondary.first().copied()
    }

    /// 28 alone is not enough: xterm as a VT340 lists it, and ignores the copy.
    fn copies(&self) -> bool {
        self.primary.as_ref().is_some_and(|numbers| {
            [21, 28].iter().all(|feature| numbers.iter().skip(1).any(|number| number == feature))
        })
    }

    pub fn capabilities(&self) -> Capabilities {
        let may_be_screen =
            self.family().map_or(self.environment.term.starts_with("screen"), |family| family == SCREEN);
        Capabilities {
            shift: true,
            erase: self.is_complete() && !may_be_screen,
            repeat: self.column_after_repeat == Some(6),
            copy: self.copies(),
        }
    }

    /// tmux, screen and mosh answer at once for themselves, which says nothing of the link beyond them.
    pub fn is_relay(&self) -> bool {
        let is_mosh = self.secondary == [1, 10, 0] && self.primary.as_deref() == Some(&[62]);
        is_mosh || matches!(self.family(), Some(SCREEN | TMUX))
    }

    /// Whether an answer that has not come yet is likely to change [`Self::colors`].
    pub fn colors_are_open(&self) -> bool {
        !self.is_complete() && self.colors_from_environment().is_none()
    }

    fn colors_from_environment(&self) -> Option<Colors> {
        let Environment { term, colorterm, lc_terminal, no_color, .. } = &self.environment;
        let name = term.split('-').next().unwrap_or_default();
        // screen garbles RGB, and urxvt's depends on the order of painting, whatever COLORTERM says.
        let garbles = self
            .family()
            .map_or(name.starts_with("screen") || name == "rxvt", |family| matches!(family, SCREEN | URXVT));
        let named = term.ends_with("-direct")
            || matches!(name, "st" | "stterm")
            || TRUE_COLOR.iter().any(|known| term.contains(known));
        match () {
            () if *no_color => Some(Colors::None),
            () if garbles => Some(Colors::Ansi256),
            () => (matches!(colorterm.as_str(), "truecolor" | "24bit") || named || lc_terminal == "iterm2")
                .then_some(Colors::True),
        }
    }

    /// SSH seldom carries `COLORTERM`, so its absence means nothing. When in doubt, 256 colours are safe.
    pub fn colors(&self) -> Colors {
        let xterm_patch =
            self.version.strip_prefix("xterm(").and_then(|rest| rest.trim_end_matches(')').parse::<u32>().ok());
        let answers_say_true = self.family() == Some(TMUX)
            || TRUE_COLOR.iter().any(|known| self.version.starts_with(known))
            || xterm_patch.is_some_and(|patch| patch >= 379)
            // Windows Terminal and recent VTE; then VTE from 0.70.
            || (self.copies() && self.primary.as_ref().is_some_and(|numbers| numbers[0] == 61))
            || matches!(self.secondary[..], [61 | 65, version, 1] if version >= 7006);
        self.colors_from_environment().unwrap_or(if answers_say_true { Colors::True } else { Colors::Ansi256 })
    }

    /// A bare login has no locale, or "C", on a terminal that reads UTF-8 all the same. Only a locale that names
    /// another encoding, or a half block that took three columns, says otherwise.
    pub fn glyphs(&self, columns: u16) -> Glyphs {
        let encoding = self.environment.locale.split_once('.').map(|(_, encoding)| encoding);
        let is_utf8 = match self.column_after_repeat.filter(|_| columns > 8) {
            Some(2 | 6) => true,
            Some(4 | 8) => false,
            _ => encoding.is_none_or(|encoding| encoding.starts_with("utf")),
        };
        if is_utf8 { Glyphs::Half } else { Glyphs::Ascii }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn probe(variables: &[(&str, &str)], primary: &[i64], secondary: &[i64], version: &str) -> Probe {
        let variable = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
        let mut probe = Probe::new(Environment::from_fn(variable));
        probe.hear(Reply::Secondary(secondary.to_vec()));
        probe.hear(Reply::Version(version.to_owned()));
        probe.hear(Reply::Primary(primary.to_vec()));
        probe
    }

    #[test]
    fn colours_follow_the_environment_and_then_the_answers() {
        let bare = [("TERM", "xterm-256color")];
        let cases = [
            (probe(&bare, &[64, 1, 21, 28], &[41, 379, 0], "XTerm(379)"), Colors::True),
            (probe(&bare, &[64, 1, 21, 28], &[41, 330, 0], "XTerm(330)"), Colors::Ansi256),
            (probe(&bare, &[6], &[0, 136, 0], ""), Colors::Ansi256),
            (probe(&bare, &[65, 1, 9], &[65, 7006, 1], ""), Colors::True),
            (probe(&bare, &[61, 4, 21, 28], &[0, 10, 1], ""), Colors::True),
            (probe(&[("TERM", "screen")], &[1, 2], &[84, 0, 0], "tmux 3.3a"), Colors::True),
            (probe(&[("COLORTERM", "truecolor")], &[1, 2], &[83, 40900, 0], ""), Colors::Ansi256),
            (probe(&[("COLORTERM", "truecolor")], &[1, 2], &[85, 95, 0], ""), Colors::Ansi256),
            (probe(&[("TERM", "st-256color")], &[6], &[], ""), Colors::True),
            (probe(&[("COLORTERM", "truecolor"), ("NO_COLOR", "1")], &[6], &[], ""), Colors::None),
            (probe(&[("COLORTERM", "truecolor"), ("NO_COLOR", "")], &[6], &[], ""), Colors::True),
        ];
        for (index, (probe, colors)) in cases.iter().enumerate() {
            assert_eq!(probe.colors(), *colors, "case {index}");
        }
    }

    #[test]
    fn copying_needs_both_features_and_screen_does_not_erase() {
        assert!(probe(&[], &[64, 21, 28], &[], "").capabilities().copy);
        assert!(!probe(&[], &[63, 28], &[], "").capabilities().copy);
        assert!(!probe(&[], &[1, 2], &[83, 40900, 0], "").capabilities().erase);
    }

    #[test]
    fn ghostty_is_not_taken_for_mosh() {
        assert!(probe(&[], &[62], &[1, 10, 0], "").is_relay());
        assert!(!probe(&[], &[62, 22], &[1, 10, 0], "ghostty 1.2").is_relay());
    }

    #[test]
    fn only_evidence_turns_block_glyphs_off() {
        assert_eq!(probe(&[], &[], &[], "").glyphs(80), Glyphs::Half);
        assert_eq!(probe(&[("LANG", "C")], &[], &[], "").glyphs(80), Glyphs::Half);
        assert_eq!(probe(&[("LANG", "de_DE.ISO-8859-1")], &[], &[], "").glyphs(80), Glyphs::Ascii);
        let mut latin = probe(&[], &[], &[], "");
        latin.hear(Reply::Cursor { column: 4 });
        assert_eq!(latin.glyphs(80), Glyphs::Ascii);
    }
}
