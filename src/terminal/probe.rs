//! What the environment and the terminal's own answers say about it.

use ratatui::layout::Size;

use super::Capabilities;
use super::decoder::Answer;
use super::graphics::Route;
use super::identity::Identity;
use super::query::Query;
use crate::paint::{Colors, Glyphs};

/// The first number of the secondary device attributes.
const SCREEN: i64 = 83;
const TMUX: i64 = 84;
const URXVT: i64 = 85;

/// Terminals that show RGB colours, as `TERM` or their version string names them.
const TRUE_COLOR: [&str; 10] =
    ["kitty", "ghostty", "alacritty", "foot", "wezterm", "konsole", "vte", "iterm2", "xterm.js", "contour"];

/// The size of a terminal that tells none in any way.
const DEFAULT_SIZE: Size = Size::new(80, 24);
/// The furthest column that the repeat test can leave the cursor in: after five glyphs of two columns.
const LAST_TEST_COLUMN: i64 = 11;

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

/// The environment variables that describe a terminal.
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
    term: String,
    colorterm: String,
    lc_terminal: String,
    locale: String,
    no_color: bool,
    /// We run in a tmux on this machine, which can be asked with its own command.
    has_local_tmux: bool,
    columns: Option<u16>,
    lines: Option<u16>,
}

impl Environment {
    /// The colours that a terminal has, as far as these variables tell.
    pub fn colors(&self) -> Colors {
        Probe::new(self.clone()).colors()
    }

    /// The glyphs that are safe on it: half blocks, or ASCII.
    pub fn glyphs(&self) -> Glyphs {
        Probe::new(self.clone()).glyphs()
    }

    /// This process's own.
    pub fn read() -> Self {
        Self::from_fn(|name| std::env::var(name).ok())
    }

    /// From a lookup of variables by name, such as those that an SSH client has sent.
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
            columns: side("COLUMNS"),
            lines: side("LINES"),
        }
    }
}

/// What the cursor's column shows, after one half block and a request to repeat it four times.
#[derive(Clone, Copy, PartialEq)]
enum RepeatTest {
    Repeats,
    DoesNotRepeat,
    /// The block took two columns.
    WideBlocks,
    /// Each of its three bytes took a column.
    NotUtf8,
    Unclear,
}

impl RepeatTest {
    /// Columns count from 1. Where there are two, the second is with the repeats.
    fn of(column: i64) -> Self {
        match column {
            2 => Self::DoesNotRepeat,
            6 => Self::Repeats,
            3 | 11 => Self::WideBlocks,
            4 | 8 => Self::NotUtf8,
            _ => Self::Unclear,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Probe {
    environment: Environment,
    primary: Option<Vec<i64>>,
    secondary: Vec<i64>,
    identity: Identity,
    /// That of the terminal which tmux runs in, if tmux passes commands on to it.
    outer_identity: Identity,
    offers_keyboard_protocol: bool,
    /// The repeat test has room to give its true result.
    is_testing_repeat: bool,
    repeat_test: Option<RepeatTest>,
    /// Where the cursor stopped on its way to the far corner.
    measured_size: Option<Size>,
}

impl Probe {
    pub fn new(environment: Environment) -> Self {
        Self { environment, ..Self::default() }
    }

    /// Writes the queries, and returns those that every terminal answers. They print nothing for the others.
    pub(super) fn ask(&mut self, size: Size, is_ascii_only: bool, out: &mut Vec<u8>) -> Vec<Query> {
        // Secondary attributes, version and keyboard protocol. st takes the last for "restore cursor", so the cursor
        // is placed after it.
        out.extend_from_slice(b"\x1b[>c\x1b[>0q\x1b[?u\x1b[2H");
        // The repeat test. ASCII misleads it a little, since tmux repeats `a` but not `▀`.
        out.extend_from_slice(if is_ascii_only { "." } else { "▀" }.as_bytes());
        out.extend_from_slice(b"\x1b[4b\x1b[6n\r\x1b[K");
        self.is_testing_repeat = size.width == 0 || i64::from(size.width) >= LAST_TEST_COLUMN;
        let mut queries = vec![Query::Cursor];
        if size.width == 0 || size.height == 0 {
            out.extend_from_slice(b"\x1b[999;999H\x1b[6n");
            queries.push(Query::Cursor);
        }
        Query::Attributes.write(out);
        queries.push(Query::Attributes);
        queries
    }

    pub(super) fn handle_answer(&mut self, answer: Answer) {
        match answer {
            Answer::PrimaryAttributes(numbers) => self.primary = Some(numbers),
            Answer::SecondaryAttributes(numbers) => self.secondary = numbers,
            Answer::Version(version) => self.identity = Identity::new(&version),
            Answer::Cursor { row, column } if column > LAST_TEST_COLUMN => {
                self.measured_size = Some(Size::new(column.min(999) as u16, row.clamp(1, 999) as u16));
            }
            Answer::Cursor { column, .. } if self.is_testing_repeat => {
                self.repeat_test.get_or_insert(RepeatTest::of(column));
            }
            Answer::KeyboardFlags(_) => self.offers_keyboard_protocol = true,
            _ => {}
        }
    }

    /// The size that the device reports, or else the best that is known.
    pub fn size(&self, reported: Size) -> Size {
        if reported.width > 0 && reported.height > 0 {
            return reported;
        }
        let Environment { columns, lines, .. } = self.environment;
        let from_environment = Size::new(columns.unwrap_or(DEFAULT_SIZE.width), lines.unwrap_or(DEFAULT_SIZE.height));
        self.measured_size.unwrap_or(from_environment)
    }

    pub fn offers_keyboard_protocol(&self) -> bool {
        self.offers_keyboard_protocol
    }

    /// The primary attributes are asked for last.
    pub fn is_complete(&self) -> bool {
        self.primary.is_some()
    }

    fn family(&self) -> Option<i64> {
        self.secondary.first().copied()
    }

    /// Feature 28 is rectangular editing, and 21 is horizontal scrolling. 28 alone is not enough:
    /// xterm as a VT340 lists it, and ignores the copy.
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
            // A multiplexer spells repeats out, which would hide their true cost from the pacer.
            repeat: self.repeat_test == Some(RepeatTest::Repeats) && self.multiplexer().is_none(),
            copy: self.copies(),
        }
    }

    pub fn multiplexer(&self) -> Option<Multiplexer> {
        // Ghostty has the same secondary attributes.
        let is_mosh = self.secondary == [1, 10, 0] && self.primary.as_deref() == Some(&[62]);
        match self.family() {
            Some(TMUX) => Some(Multiplexer::Tmux),
            Some(SCREEN) => Some(Multiplexer::Screen),
            _ => is_mosh.then_some(Multiplexer::Mosh),
        }
    }

    /// tmux does from 3.6. It gives its version as `tmux 3.6a` or `tmux next-3.7`.
    pub fn forwards_palette_queries(&self) -> bool {
        self.is_complete() && self.identity.is_at_least("tmux ", &[3, 6])
    }

    /// Asks the terminal that tmux runs in for its name, unless tmux's own command can tell. That way is better, since
    /// tmux gives this answer to whichever pane is active.
    pub(super) fn ask_outer_terminal(&self, out: &mut Vec<u8>) {
        if self.multiplexer() == Some(Multiplexer::Tmux) && !self.environment.has_local_tmux {
            Route::ThroughTmux.write(b"\x1b[>0q", out);
        }
    }

    /// Returns whether it is another terminal than before.
    pub(super) fn set_outer_terminal(&mut self, name: &str) -> bool {
        let before = std::mem::replace(&mut self.outer_identity, Identity::new(name));
        before != self.outer_identity
    }

    /// How graphics commands reach the user's terminal.
    pub fn route(&self) -> Route {
        let Environment { term, has_local_tmux, .. } = &self.environment;
        let is_tmux = self.family().map_or(*has_local_tmux || term.starts_with("tmux"), |family| family == TMUX);
        if is_tmux { Route::ThroughTmux } else { Route::Direct }
    }

    fn users_terminal(&self) -> &Identity {
        if self.multiplexer().is_some() { &self.outer_identity } else { &self.identity }
    }

    pub fn draws_placeholders(&self) -> bool {
        self.glyphs() != Glyphs::Ascii && self.users_terminal().draws_placeholders()
    }

    pub fn draws_sextants(&self) -> bool {
        self.glyphs() != Glyphs::Ascii && (self.users_terminal().draws_sextants() || self.is_recent_vte())
    }

    /// From 0.70.
    fn is_recent_vte(&self) -> bool {
        matches!(self.secondary[..], [61 | 65, version, 1] if version >= 7006)
    }

    pub fn answers_may_change_colors(&self) -> bool {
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
        if *no_color {
            Some(Colors::None)
        } else if garbles {
            Some(Colors::Ansi256)
        } else {
            (matches!(colorterm.as_str(), "truecolor" | "24bit") || named || lc_terminal == "iterm2")
                .then_some(Colors::True)
        }
    }

    /// SSH seldom carries `COLORTERM`, so its absence means nothing. When in doubt, 256 colours are safe.
    pub fn colors(&self) -> Colors {
        let answers_say_true = self.family() == Some(TMUX)
            || TRUE_COLOR.iter().any(|known| self.identity.is(known))
            || self.identity.is_at_least("xterm(", &[379])
            // Windows Terminal and recent VTE.
            || (self.copies() && self.primary.as_ref().is_some_and(|numbers| numbers[0] == 61))
            || self.is_recent_vte();
        self.colors_from_environment().unwrap_or(if answers_say_true { Colors::True } else { Colors::Ansi256 })
    }

    /// Where characters of ambiguous width take two columns, as with many East Asian settings, block glyphs do.
    pub fn has_wide_blocks(&self) -> bool {
        self.repeat_test == Some(RepeatTest::WideBlocks)
    }

    /// A bare login has no locale, or "C", on a terminal that reads UTF-8 all the same. Only a locale that names
    /// another encoding, or a half block whose three bytes took a column each, says otherwise.
    pub fn glyphs(&self) -> Glyphs {
        let encoding = self.environment.locale.split_once('.').map(|(_, encoding)| encoding);
        let is_utf8 = match self.repeat_test {
            Some(RepeatTest::Repeats | RepeatTest::DoesNotRepeat) => true,
            Some(RepeatTest::NotUtf8) => false,
            _ => encoding.is_none_or(|encoding| encoding.starts_with("utf")),
        };
        if is_utf8 && !self.has_wide_blocks() { Glyphs::Half } else { Glyphs::Ascii }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn probe(variables: &[(&str, &str)], primary: &[i64], secondary: &[i64], version: &str) -> Probe {
        let variable = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
        let mut probe = Probe::new(Environment::from_fn(variable));
        probe.handle_answer(Answer::SecondaryAttributes(secondary.to_vec()));
        probe.handle_answer(Answer::Version(version.to_owned()));
        probe.handle_answer(Answer::PrimaryAttributes(primary.to_vec()));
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
        assert_eq!(probe(&[], &[62], &[1, 10, 0], "").multiplexer(), Some(Multiplexer::Mosh));
        assert_eq!(probe(&[], &[62, 22], &[1, 10, 0], "ghostty 1.2").multiplexer(), None);
    }

    #[test]
    fn only_evidence_turns_block_glyphs_off() {
        assert_eq!(probe(&[], &[], &[], "").glyphs(), Glyphs::Half);
        assert_eq!(probe(&[("LANG", "C")], &[], &[], "").glyphs(), Glyphs::Half);
        assert_eq!(probe(&[("LANG", "de_DE.ISO-8859-1")], &[], &[], "").glyphs(), Glyphs::Ascii);
        for (column, glyphs) in
            [(2, Glyphs::Half), (6, Glyphs::Half), (4, Glyphs::Ascii), (3, Glyphs::Ascii), (11, Glyphs::Ascii)]
        {
            let mut probe = Probe::default();
            probe.ask(DEFAULT_SIZE, false, &mut Vec::new());
            probe.handle_answer(Answer::Cursor { row: 2, column });
            assert_eq!(probe.glyphs(), glyphs, "column {column}");
        }
    }

    #[test]
    fn tmux_forwards_palette_queries_from_3_6() {
        let forwards = |version| probe(&[], &[1, 2], &[84, 0, 0], version).forwards_palette_queries();
        assert!(["tmux 3.6", "tmux 3.6a", "tmux next-3.7", "tmux 3.10", "tmux 4.0"].into_iter().all(forwards));
        assert!(!["tmux 3.5a", "tmux 2.9", "tmux openbsd-7.4", "XTerm(379)", ""].into_iter().any(forwards));
    }
}
