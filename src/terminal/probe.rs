//! Asks a terminal about itself, and decides from its answers and the environment what it gets.

use ratatui::layout::Size;
use ratatui_scroll::Capabilities;

use super::ack::AckQuery;
use super::decoder::Answer;
use super::environment::Environment;
use super::graphics::Route;
use super::identity::Identity;
use super::known::{self, KnownTerminal, Sharpest, StripSupport, TrueColor};
use super::multiplexer::Multiplexer;
use crate::repertoire::{Colors, Glyphs};

/// The repeat test leaves the cursor in this column at most, which is after five glyphs of two columns.
const LAST_TEST_COLUMN: i64 = 11;

/// The repeat test prints one half block, repeats it four times (REP), and reads this result from the cursor's column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RepeatTest {
    Repeats,
    DoesNotRepeat,
    /// The block took two columns.
    WideBlocks,
    /// Each of its three bytes took a column.
    NotUtf8,
    Unclear,
}

impl RepeatTest {
    /// Columns count from 1. The repeats add nothing, four columns, or four times the glyph's width.
    fn of(column: i64) -> Self {
        match column {
            2 => Self::DoesNotRepeat,
            6 => Self::Repeats,
            3 | 7 | 11 => Self::WideBlocks,
            4 | 8 => Self::NotUtf8,
            _ => Self::Unclear,
        }
    }
}

#[derive(Default)]
pub(super) struct Probe {
    pub environment: Environment,
    pub identity: Identity,
    /// This is the terminal's row in the table of known terminals, if it has one.
    pub terminal: Option<&'static KnownTerminal>,
    /// The name of the terminal that tmux runs in, if tmux passes commands on to it.
    pub outer_name: String,
    outer_terminal: Option<&'static KnownTerminal>,
    pub offers_keyboard_protocol: bool,
    /// The screen is wide enough for the repeat test to give its true result.
    has_room_for_test: bool,
    /// The test repeated a full stop in place of a half block.
    is_test_in_ascii: bool,
    /// This is `None` until the terminal reports its cursor.
    pub repeat_test: Option<RepeatTest>,
    primary_answers: usize,
    /// Where the cursor stopped on its way to the far corner.
    measured_size: Option<Size>,
}

impl Probe {
    pub fn new(environment: Environment) -> Self {
        Self { environment, ..Self::default() }
    }

    /// Writes the queries, and returns those that serve as acknowledgements. No terminal prints any of them.
    pub fn ask(&mut self, size: Size, is_ascii_only: bool, out: &mut Vec<u8>) -> Vec<AckQuery> {
        // These ask for the secondary attributes, the name, and kitty's keyboard protocol.
        out.extend_from_slice(b"\x1b[>c\x1b[>0q\x1b[?u");
        AckQuery::Attributes.write(out);
        let mut queries = vec![AckQuery::Attributes];
        if size.width == 0 || size.height == 0 {
            out.extend_from_slice(b"\x1b[999;999H\x1b[6n");
            queries.push(AckQuery::Cursor);
        }
        // st takes the keyboard query for "restore cursor", so the repeat test places the cursor after that.
        out.extend_from_slice(if is_ascii_only { "\r." } else { "\r▀" }.as_bytes());
        out.extend_from_slice(b"\x1b[4b\x1b[6n\r\x1b[K");
        queries.push(AckQuery::Cursor);
        self.has_room_for_test = size.width == 0 || i64::from(size.width) >= LAST_TEST_COLUMN;
        self.is_test_in_ascii = is_ascii_only;
        queries
    }

    /// Returns whether the answer told anything new.
    pub fn handle_answer(&mut self, answer: Answer) -> bool {
        match answer {
            Answer::PrimaryAttributes(numbers) if !self.is_complete() || self.primary_answers == 0 => {
                self.identity.primary = numbers;
                self.primary_answers += 1;
            }
            Answer::SecondaryAttributes(numbers) => self.identity.secondary = numbers,
            Answer::Version(name) => self.identity.name = name,
            Answer::KeyboardFlags(_) if !self.offers_keyboard_protocol => self.offers_keyboard_protocol = true,
            Answer::Cursor { .. } if self.is_complete() => return false,
            Answer::Cursor { row, column } if column > LAST_TEST_COLUMN => {
                self.measured_size = Some(Size::new(column.min(999) as u16, row.clamp(1, 999) as u16));
            }
            Answer::Cursor { column, .. } => {
                self.repeat_test =
                    Some(if self.has_room_for_test { RepeatTest::of(column) } else { RepeatTest::Unclear });
            }
            _ => return false,
        }
        self.terminal = known::look_up(&self.identity);
        true
    }

    /// Whether all the answers that the terminal will give have come. It answers in order, so that is so once the last
    /// query has its answer, or a query that followed the probe has.
    pub fn is_complete(&self) -> bool {
        self.repeat_test.is_some() || self.primary_answers > 1
    }

    /// Whether a query may be sent as an acknowledgement. Terminals exist that ignore either kind, so it must be of a
    /// kind that the probe saw answered. Until then, a cursor report would be taken for the repeat test's.
    pub fn may_ask(&self, query: AckQuery) -> bool {
        match query {
            AckQuery::Cursor => self.repeat_test.is_some(),
            AckQuery::Attributes => self.primary_answers > 0 || !self.is_complete(),
            AckQuery::Palette(_) => self.forwards_palette_queries(),
        }
    }

    /// Returns the size that the device reports. If that is 0, it falls back on the measured size, and then on the
    /// environment.
    pub fn size(&self, reported: Size) -> Size {
        if reported.width > 0 && reported.height > 0 {
            return reported;
        }
        self.measured_size.unwrap_or(self.environment.size())
    }

    pub fn capabilities(&self) -> Capabilities {
        let repeats = self.repeat_test == Some(RepeatTest::Repeats);
        match self.terminal {
            Some(&KnownTerminal { capabilities: listed, .. }) => Capabilities {
                repeat: listed.repeat && repeats,
                copy: listed.copy && self.identity.offers_copy(),
                ..listed
            },
            // Some terminals repeat ASCII and no block glyphs, so a test in ASCII proves too little.
            None => Capabilities { repeat: repeats && !self.is_test_in_ascii, ..Capabilities::default() },
        }
    }

    pub fn multiplexer(&self) -> Option<Multiplexer> {
        // A Zellij at the user's end of the link is just their terminal: what it sends again crosses no link.
        let is_beyond_link = |it: &Multiplexer| *it == Multiplexer::Zellij && self.environment.is_zellij_beyond_link;
        self.terminal?.multiplexer.filter(|multiplexer| !is_beyond_link(multiplexer))
    }

    /// tmux passes palette queries on to the user's terminal from 3.6.
    pub fn forwards_palette_queries(&self) -> bool {
        self.is_complete() && self.identity.is_at_least("tmux ", &[3, 6])
    }

    /// Asks the terminal that tmux runs in for its name, unless tmux's own command can tell. That way is better, since
    /// tmux gives this answer to whichever pane is active.
    pub fn ask_outer_terminal(&self, out: &mut Vec<u8>) {
        if self.multiplexer() == Some(Multiplexer::Tmux) && !self.environment.has_local_tmux {
            Route::ThroughTmux.write(b"\x1b[>0q", out);
        }
    }

    /// Names the terminal that tmux runs in, and returns whether the name has changed.
    pub fn set_outer_terminal(&mut self, name: &str) -> bool {
        self.outer_terminal = known::look_up(&Identity { name: name.to_owned(), ..Identity::default() });
        std::mem::replace(&mut self.outer_name, name.to_owned()) != name
    }

    /// How graphics commands reach the user's terminal.
    pub fn route(&self) -> Route {
        match self.multiplexer() {
            Some(Multiplexer::Tmux) => Route::ThroughTmux,
            _ if self.identity.secondary.is_empty() => self.environment.route(),
            _ => Route::Direct,
        }
    }

    /// Whether the user's own terminal is known to draw a map in this way.
    pub fn draws(&self, way: Sharpest) -> bool {
        let terminal = if self.multiplexer().is_some() { self.outer_terminal } else { self.terminal };
        self.glyphs() != Glyphs::Ascii && terminal.is_some_and(|terminal| terminal.sharpest >= way)
    }

    /// Whether the terminal takes strips. No multiplexer does, since none shifts a picture with its cells.
    pub fn strip_support(&self) -> StripSupport {
        match self.terminal {
            Some(terminal) if self.glyphs() != Glyphs::Ascii => (terminal.strips)(&self.identity),
            _ => StripSupport::None,
        }
    }

    pub fn answers_may_change_colors(&self) -> bool {
        !self.is_complete() && self.stated_colors().is_none()
    }

    fn stated_colors(&self) -> Option<Colors> {
        let garbles = if self.identity.secondary.is_empty() {
            self.environment.may_garble_true_color()
        } else {
            self.has_true_color(TrueColor::Garbled)
        };
        self.environment.stated_colors(garbles)
    }

    fn has_true_color(&self, how: TrueColor) -> bool {
        self.terminal.is_some_and(|terminal| terminal.true_color == how)
    }

    /// Returns the terminal's colours. When in doubt it gives 256, which are safe.
    pub fn colors(&self) -> Colors {
        let by_table = if self.has_true_color(TrueColor::Shown) { Colors::True } else { Colors::Ansi256 };
        self.stated_colors().unwrap_or(by_table)
    }

    /// Where characters of ambiguous width take two columns, as with many East Asian settings, block glyphs do.
    pub fn has_wide_blocks(&self) -> bool {
        self.repeat_test == Some(RepeatTest::WideBlocks)
    }

    /// Returns the glyphs that are safe. What the repeat test saw counts for more than the locale.
    pub fn glyphs(&self) -> Glyphs {
        match self.repeat_test {
            Some(RepeatTest::Repeats | RepeatTest::DoesNotRepeat) => Glyphs::Half,
            Some(RepeatTest::NotUtf8 | RepeatTest::WideBlocks) => Glyphs::Ascii,
            Some(RepeatTest::Unclear) | None => self.environment.glyphs(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn probe_with(variables: &[(&str, &str)], identity: (&[i64], &[i64], &str), test_column: i64) -> Probe {
        let variable = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
        let mut probe = Probe::new(Environment::from_fn(variable));
        let (primary, secondary, name) = identity;
        probe.ask(Size::new(80, 24), false, &mut Vec::new());
        probe.handle_answer(Answer::SecondaryAttributes(secondary.to_vec()));
        probe.handle_answer(Answer::Version(name.to_owned()));
        probe.handle_answer(Answer::PrimaryAttributes(primary.to_vec()));
        probe.handle_answer(Answer::Cursor { row: 1, column: test_column });
        probe
    }

    fn probe(variables: &[(&str, &str)], primary: &[i64], secondary: &[i64], name: &str) -> Probe {
        probe_with(variables, (primary, secondary, name), 6)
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
            (probe(&bare, &[1, 2], &[0, 276, 0], ""), Colors::True),
            (probe(&bare, &[62, 4], &[0, 4301, 1], "Zellij(4301)"), Colors::True),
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
    fn each_terminal_is_recognised_by_its_real_answers() {
        let cases: [(&[i64], &[i64], &str, &str); 19] = [
            (&[64, 1, 21, 28], &[41, 379, 0], "XTerm(379)", "xterm"),
            (&[62], &[1, 4000, 26], "kitty(0.26.5)", "kitty"),
            (&[6], &[0, 1700, 1], "", "Alacritty"),
            (&[6], &[], "", "st"),
            (&[1, 2], &[85, 95, 0], "", "urxvt"),
            (&[6], &[0, 136, 0], "", "PuTTY"),
            (&[65, 1, 9], &[65, 7006, 1], "", "VTE"),
            (&[62, 1, 4], &[1, 115, 0], "Konsole 22.12.3", "Konsole"),
            (&[62, 4, 22], &[1, 11301, 0], "foot(1.13.1)", "foot"),
            (&[1, 2], &[84, 0, 0], "tmux 3.3a", "tmux"),
            (&[1, 2], &[83, 40900, 0], "", "GNU screen"),
            (&[62], &[1, 10, 0], "", "mosh"),
            (&[62, 22], &[1, 10, 0], "ghostty 1.2", "Ghostty"),
            (&[62, 4], &[0, 4301, 1], "Zellij(4301)", "Zellij"),
            (&[1, 2], &[0, 100, 0], "", "libvterm"),
            (&[1, 2], &[0, 276, 0], "", "xterm.js"),
            (&[65, 4, 6, 18, 22], &[1, 277, 0], "WezTerm 20240203", "WezTerm"),
            (&[61, 4, 21, 28], &[0, 10, 1], "", "Windows Terminal"),
            (&[64, 1, 21], &[64, 2500, 0], "iTerm2 3.6.7", "iTerm2"),
        ];
        for (primary, secondary, name, expected) in cases {
            assert_eq!(probe(&[], primary, secondary, name).terminal.map(|terminal| terminal.name), Some(expected));
        }
    }

    #[test]
    fn an_unknown_terminal_gets_only_what_was_measured_whatever_it_claims() {
        for (secondary, name) in [(&[41, 379, 0], "newterm 1.0"), (&[0, 4301, 1], ""), (&[7, 7, 7], "")] {
            let capabilities = |column| probe_with(&[], (&[64, 21, 28], secondary, name), column).capabilities();
            assert_eq!(capabilities(2), Capabilities::default());
            assert_eq!(capabilities(6), Capabilities { repeat: true, ..Capabilities::default() });
        }
    }

    #[test]
    fn xterm_copies_only_if_it_lists_both_features() {
        assert!(probe(&[], &[64, 21, 28], &[41, 379, 0], "XTerm(379)").capabilities().copy);
        assert!(!probe(&[], &[63, 28], &[19, 379, 0], "XTerm(379)").capabilities().copy);
    }

    #[test]
    fn zellij_is_a_multiplexer_unless_it_is_at_the_users_end_of_ssh() {
        let multiplexer = |variables| probe(variables, &[62, 4], &[0, 4301, 1], "Zellij(4301)").multiplexer();
        assert_eq!(multiplexer(&[]), Some(Multiplexer::Zellij));
        assert_eq!(multiplexer(&[("SSH_CONNECTION", "::1 1 ::1 22"), ("ZELLIJ", "0")]), Some(Multiplexer::Zellij));
        assert_eq!(multiplexer(&[("SSH_CONNECTION", "::1 1 ::1 22")]), None);
    }

    #[test]
    fn only_evidence_turns_block_glyphs_off() {
        let glyphs = |variables, column| probe_with(variables, (&[], &[], ""), column).glyphs();
        assert_eq!(glyphs(&[], 1), Glyphs::Half);
        assert_eq!(glyphs(&[("LANG", "C")], 1), Glyphs::Half);
        assert_eq!(glyphs(&[("LANG", "de_DE.ISO-8859-1")], 1), Glyphs::Ascii);
        assert_eq!([2, 6].map(|column| glyphs(&[], column)), [Glyphs::Half; 2]);
        assert_eq!([3, 4, 7, 8, 11].map(|column| glyphs(&[], column)), [Glyphs::Ascii; 5]);
    }

    #[test]
    fn tmux_forwards_palette_queries_from_3_6() {
        let forwards = |version| probe(&[], &[1, 2], &[84, 0, 0], version).forwards_palette_queries();
        assert!(["tmux 3.6", "tmux 3.6a", "tmux next-3.7", "tmux 3.10", "tmux 4.0"].into_iter().all(forwards));
        assert!(!["tmux 3.5a", "tmux 2.9", "tmux openbsd-7.4", "XTerm(379)", ""].into_iter().any(forwards));
    }
}
