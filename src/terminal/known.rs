//! The table of known terminals: how each is recognised, and what it gets beyond the base. No query reveals these
//! things. A terminal that is not in the table gets the base, which costs bytes and never a cell.

use ratatui_scroll::Capabilities;

use super::graphics::StripFormat;
use super::identity::Identity;
use super::multiplexer::Multiplexer;

/// How we know that a row of the table is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evidence {
    /// The terminal itself was run.
    Run,
    /// Its emulator was run, without its window.
    Emulated,
    /// Its source was read.
    Read,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TrueColor {
    Shown,
    /// The terminal gets true colour only if the environment asks for it.
    Unknown,
    /// The terminal garbles true colour, so it gets that only if the options force it, whatever `COLORTERM` says.
    Garbled,
}

/// The sharpest way in which a terminal draws a map, whatever its font. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sharpest {
    HalfBlocks,
    Sextants,
    /// The Unicode placeholders of kitty's graphics protocol. Konsole and WezTerm take its pictures, but draw boxes.
    Placeholders,
}

/// Whether a terminal shifts pictures with its cells, and so can be sent strips.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StripSupport {
    None,
    /// The terminal gets strips unless the user asks for something else.
    Default(StripFormat),
    /// The terminal gets strips only if the user asks for them.
    Offered(StripFormat),
    /// The terminal cannot show pictures as it is, and this tells the user what would change that.
    Off(&'static str),
}

pub(super) struct KnownTerminal {
    pub name: &'static str,
    matches: fn(&Identity) -> bool,
    pub evidence: Evidence,
    /// The probe has the last word on `repeat`, which it measures, and on `copy`, which the terminal must also offer.
    pub capabilities: Capabilities,
    pub true_color: TrueColor,
    pub sharpest: Sharpest,
    pub strips: fn(&Identity) -> StripSupport,
    pub multiplexer: Option<Multiplexer>,
}

/// Returns the first row of the table that fits the terminal's answers.
pub(super) fn look_up(identity: &Identity) -> Option<&'static KnownTerminal> {
    TABLE.iter().find(|terminal| (terminal.matches)(identity))
}

/// The shortcuts that most terminals get right.
const COMMON: Capabilities = Capabilities {
    shift: true,
    erase: true,
    last_column: true,
    line_feed: true,
    repeat: true,
    repeat_to_edge: true,
    repeat_astral: true,
    ..Capabilities::PLAIN
};
/// A multiplexer spells repeats out, which would hide their true cost from the pacer.
const NO_REPEAT: Capabilities = Capabilities { repeat: false, ..COMMON };
const COPYING: Capabilities = Capabilities { copy: true, ..COMMON };

/// Makes a row with the common shortcuts, true colour and half blocks.
const fn row(name: &'static str, evidence: Evidence, matches: fn(&Identity) -> bool) -> KnownTerminal {
    KnownTerminal {
        name,
        matches,
        evidence,
        capabilities: COMMON,
        true_color: TrueColor::Shown,
        sharpest: Sharpest::HalfBlocks,
        strips: |_| StripSupport::None,
        multiplexer: None,
    }
}

fn strips_in_xterm_js(identity: &Identity) -> StripSupport {
    const BETA: &str = "xterm.js(6.1.0-beta.";
    // The add-on that shows pictures also lists sixels.
    if !identity.offers_sixels() {
        StripSupport::Off("real pixels need VS Code's terminal.integrated.enableImages")
    } else if identity.is(BETA) && !identity.is_at_least(BETA, &[303]) {
        // In these betas, a picture goes on hiding the text that is written over it.
        StripSupport::Off("real pixels need a newer VS Code, with xterm.js 6.1.0-beta.303")
    } else {
        StripSupport::Default(StripFormat::Png { is_xterm_js: true })
    }
}

fn offer_sixels(identity: &Identity, most_rows: u16) -> StripSupport {
    if identity.offers_sixels() { StripSupport::Offered(StripFormat::Sixel { most_rows }) } else { StripSupport::None }
}

static TABLE: [KnownTerminal; 22] = {
    use Evidence::{Emulated, Read, Run};
    use Sharpest::{Placeholders, Sextants};
    [
        // tmux itself reduces true colour for a terminal that lacks it.
        KnownTerminal {
            capabilities: NO_REPEAT,
            multiplexer: Some(Multiplexer::Tmux),
            ..row("tmux", Run, |it| matches!(it.secondary[..], [84, ..]))
        },
        KnownTerminal {
            capabilities: Capabilities { erase: false, ..NO_REPEAT },
            true_color: TrueColor::Garbled,
            multiplexer: Some(Multiplexer::Screen),
            ..row("GNU screen", Run, |it| matches!(it.secondary[..], [83, ..]))
        },
        // Ghostty has the same secondary attributes as mosh.
        KnownTerminal {
            capabilities: NO_REPEAT,
            true_color: TrueColor::Unknown,
            multiplexer: Some(Multiplexer::Mosh),
            ..row("mosh", Run, |it| matches!(it.unnamed(), Some([1, 10, 0])) && it.primary == [62])
        },
        KnownTerminal {
            capabilities: Capabilities { shift: true, ..Capabilities::PLAIN },
            multiplexer: Some(Multiplexer::Zellij),
            ..row("Zellij", Run, |it| it.is("zellij("))
        },
        KnownTerminal { capabilities: COPYING, ..row("xterm", Run, |it| it.is_at_least("xterm(", &[379])) },
        KnownTerminal {
            capabilities: COPYING,
            true_color: TrueColor::Unknown,
            ..row("xterm", Run, |it| it.is("xterm(") || matches!(it.unnamed(), Some([41, _, 0])))
        },
        KnownTerminal { sharpest: Placeholders, ..row("kitty", Run, |it| it.is_at_least("kitty(", &[0, 28])) },
        KnownTerminal { sharpest: Sextants, ..row("kitty", Run, |it| it.is("kitty(")) },
        KnownTerminal {
            capabilities: COPYING,
            sharpest: Sextants,
            ..row("VTE", Run, |it| it.is("vte(") || matches!(it.unnamed(), Some([61 | 65, 7006..=i64::MAX, 1])))
        },
        KnownTerminal { sharpest: Sextants, ..row("foot", Run, |it| it.is("foot(")) },
        KnownTerminal { sharpest: Sextants, ..row("Konsole", Run, |it| it.is("konsole")) },
        // The version is that of Alacritty's emulator. Zellij answers in the same form, with higher numbers.
        row("Alacritty", Run, |it| matches!(it.unnamed(), Some([0, 1700..4000, 1]))),
        KnownTerminal {
            true_color: TrueColor::Unknown,
            ..row("PuTTY", Run, |it| matches!(it.unnamed(), Some([0, 136, 0])))
        },
        // st gives no secondary attributes.
        KnownTerminal {
            true_color: TrueColor::Unknown,
            ..row("st", Run, |it| matches!(it.unnamed(), Some([])) && it.primary == [6])
        },
        // In urxvt, true colour depends on the order of painting.
        KnownTerminal {
            true_color: TrueColor::Garbled,
            ..row("urxvt", Run, |it| matches!(it.secondary[..], [85, ..]))
        },
        KnownTerminal {
            capabilities: Capabilities { columns: true, margins: true, ..COMMON },
            true_color: TrueColor::Unknown,
            ..row("libvterm", Run, |it| it.is("libvterm(") || matches!(it.unnamed(), Some([0, 100, 0])))
        },
        // xterm.js draws sextants too, but VS Code's rule of least contrast turns them into noise.
        KnownTerminal {
            capabilities: Capabilities { line_feed: false, columns: true, ..COMMON },
            strips: strips_in_xterm_js,
            ..row("xterm.js", Run, |it| it.is("xterm.js") || matches!(it.unnamed(), Some([0, 276, 0])))
        },
        KnownTerminal {
            capabilities: Capabilities { repeat_to_edge: false, margins: true, ..COMMON },
            sharpest: Sextants,
            strips: |_| StripSupport::Default(StripFormat::Png { is_xterm_js: false }),
            ..row("WezTerm", Emulated, |it| it.is("wezterm"))
        },
        KnownTerminal {
            capabilities: Capabilities { margins: true, ..COMMON },
            sharpest: Placeholders,
            ..row("Ghostty", Emulated, |it| it.is("ghostty"))
        },
        KnownTerminal {
            capabilities: Capabilities { repeat_astral: false, ..COPYING },
            strips: |it| offer_sixels(it, u16::MAX),
            ..row("Windows Terminal", Read, |it| {
                matches!(it.unnamed(), Some([0, 10, 1])) && it.primary.first() == Some(&61)
            })
        },
        // mlterm misdraws neighbours that were copied from different rows of one picture.
        KnownTerminal {
            capabilities: Capabilities { shift: true, repeat: true, ..Capabilities::PLAIN },
            true_color: TrueColor::Unknown,
            strips: |it| offer_sixels(it, 1),
            ..row("mlterm", Run, |it| it.is("mlterm(") || matches!(it.unnamed(), Some([24, 279, 0])))
        },
        // iTerm2 has DECCRA, but swaps the target's row and column.
        row("iTerm2", Read, |it| it.is("iterm2")),
    ]
};
