//! Puts what a link has found out about its terminal into words, for a bug report.

use ratatui_scroll::Capabilities;

use super::{GlyphChoice, Link};
use crate::repertoire::Colors;
use crate::terminal::known::{Evidence, KnownTerminal};
use crate::terminal::probe::{Probe, RepeatTest};

impl Link {
    /// Returns lines that say what the terminal has answered, what it is taken for, and which shortcuts it gets. They
    /// hold no control characters.
    pub fn report(&self) -> Vec<String> {
        let Probe { environment, identity, outer_name, .. } = &self.probe;
        let quoted = |text: &str| if text.is_empty() { "none".to_owned() } else { format!("{text:?}") };
        let numbers = |numbers: &[i64]| quoted(&Vec::from_iter(numbers.iter().map(i64::to_string)).join(";"));
        let shortcuts = |are_on: bool| {
            let names = named(self.capabilities()).into_iter().filter(|&(_, is_on)| is_on == are_on);
            let list = Vec::from_iter(names.map(|(name, _)| name)).join(" ");
            if list.is_empty() { "none".to_owned() } else { list }
        };
        let facts = [
            ("terminal", describe(self.probe.terminal)),
            ("shortcuts on", shortcuts(true)),
            ("shortcuts off", shortcuts(false)),
            ("colours", self.describe_colors().to_owned()),
            ("glyphs", self.describe_glyphs()),
            ("size", self.size().to_string()),
            ("key releases", if self.keyboard.is_some() { "offered" } else { "not offered" }.to_owned()),
            ("pacing", self.describe_pacing()),
            ("XTVERSION", quoted(&identity.name)),
            ("DA1", numbers(&identity.primary)),
            ("DA2", numbers(&identity.secondary)),
            ("repeat test", describe_test(self.probe.repeat_test).to_owned()),
            ("TERM", quoted(&environment.term)),
            ("COLORTERM", quoted(&environment.colorterm)),
            ("locale", quoted(&environment.locale)),
        ];
        let outer = self.multiplexer().map(|_| ("outer terminal", quoted(outer_name)));
        facts.into_iter().chain(outer).map(|(label, value)| format!("{label:15}{value}")).collect()
    }

    fn describe_colors(&self) -> &'static str {
        match self.colors() {
            Colors::True => "true",
            Colors::Ansi256 => "256",
            Colors::Ansi16 => "16",
            Colors::None => "none",
        }
    }

    fn describe_glyphs(&self) -> String {
        match self.glyph_choice() {
            GlyphChoice::Image => "image".to_owned(),
            GlyphChoice::Text(_) => format!("{:?}", self.glyphs()).to_lowercase(),
        }
    }

    fn describe_pacing(&self) -> String {
        if self.pacer.answers_are_local || self.pacer.answered_at().is_none() {
            "at a fixed rate, since no answer comes from across the link".to_owned()
        } else {
            format!("by its answers, with a round trip of {} ms", self.pacer.round_trip().as_millis())
        }
    }
}

fn describe(terminal: Option<&KnownTerminal>) -> String {
    let Some(KnownTerminal { name, evidence, .. }) = terminal else {
        return "unknown, so it gets only the base and what was measured".to_owned();
    };
    match evidence {
        Evidence::Run => format!("{name}, known from running it"),
        Evidence::Emulated => format!("{name}, known from running its emulator"),
        Evidence::Read => format!("{name}, known only from reading its source"),
    }
}

fn describe_test(result: Option<RepeatTest>) -> &'static str {
    match result {
        Some(RepeatTest::Repeats) => "it repeats",
        Some(RepeatTest::DoesNotRepeat) => "it does not repeat",
        Some(RepeatTest::WideBlocks) => "a block takes two columns",
        Some(RepeatTest::NotUtf8) => "it does not read UTF-8",
        Some(RepeatTest::Unclear) => "unclear",
        None => "no answer",
    }
}

/// The pattern lists every field, so that a new capability cannot be left out of the report.
fn named(capabilities: Capabilities) -> [(&'static str, bool); 10] {
    let Capabilities {
        shift,
        erase,
        last_column,
        line_feed,
        repeat,
        repeat_to_edge,
        repeat_astral,
        columns,
        margins,
        copy,
    } = capabilities;
    [
        ("shift", shift),
        ("erase", erase),
        ("last_column", last_column),
        ("line_feed", line_feed),
        ("repeat", repeat),
        ("repeat_to_edge", repeat && repeat_to_edge),
        ("repeat_astral", repeat && repeat_astral),
        ("columns", columns),
        ("margins", margins),
        ("copy", copy),
    ]
}
