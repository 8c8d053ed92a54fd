//! Decides which glyphs a link's frames use, and when they may have pictures instead.

use std::time::{Duration, Instant};

use ratatui::layout::Size;

use super::Link;
use crate::repertoire::{Colors, Glyphs};
use crate::terminal::graphics::{Allowance, Patience, Protocol, Route};
use crate::terminal::known::{Sharpest, StripSupport};

/// While the view moves, uploads fill only the time that the link would idle before the next step.
const UPLOAD_TIME_IN_MOTION: Duration = Duration::from_millis(10);
/// At rest, uploads may keep the link busy for this long, which is as long as a key may have to wait.
const UPLOAD_TIME_AT_REST: Duration = Duration::from_millis(60);

/// A link is fast if it has at most this round trip, and carries a screen of pictures in this time.
const FAST_ROUND_TRIP: Duration = Duration::from_millis(30);
const FAST_SCREEN_TIME: Duration = Duration::from_millis(200);
/// A screen of pictures takes about this many bytes a cell.
const PICTURE_BYTES_PER_CELL: usize = 12;

/// A map is drawn either in real pixels or in characters.
///
/// ```
/// # use std::time::Instant;
/// # use ratatui::layout::Size;
/// # use tilescroll::link::*;
/// # let mut link = Link::new(Environment::default(), LinkOptions::default(), Size::new(80, 24), Instant::now());
/// link.choose_glyphs(GlyphChoice::Text(tilescroll::Glyphs::Quad));
/// assert_eq!(link.glyphs(), tilescroll::Glyphs::Quad);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlyphChoice {
    /// The map is shown in real pixels, and in half blocks until those have arrived.
    Image,
    /// The map is drawn in these characters alone.
    Text(Glyphs),
}

/// How long the terminal that tmux runs in may take to give its name. Without passthrough it never does.
const WAIT_FOR_NAME: Duration = Duration::from_millis(500);

/// This records how sure we are of which terminal tmux runs in.
#[derive(Default)]
pub(super) struct OuterTerminal {
    /// The outer terminal may have changed, so it gets no new pictures until it has been named again.
    is_in_doubt: bool,
    /// The session should run tmux's own command, to ask for the outer terminal's name.
    needs_inquiry: bool,
    /// We have asked for the name through tmux. Quitting before this time could leave the answer for the shell.
    pub name_due_by: Option<Instant>,
}

impl Link {
    /// Returns the glyphs that frames should keep to.
    pub fn glyphs(&self) -> Glyphs {
        match self.glyph_choice() {
            _ if self.probe.has_wide_blocks() => Glyphs::Ascii,
            GlyphChoice::Image => Glyphs::Half,
            GlyphChoice::Text(glyphs) => glyphs,
        }
    }

    /// Returns the user's choice of glyphs, or else the sharpest that the terminal is known to draw.
    pub fn glyph_choice(&self) -> GlyphChoice {
        self.switched_to.or(self.options.glyphs).unwrap_or_else(|| match self.colors() {
            // Whoever asks for fewer colours does not want pictures in all of them.
            Colors::True if self.probe.draws(Sharpest::Placeholders) => GlyphChoice::Image,
            Colors::True if matches!(self.probe.strip_support(), StripSupport::Default(_)) => GlyphChoice::Image,
            Colors::True | Colors::Ansi256 if self.probe.draws(Sharpest::Sextants) => {
                GlyphChoice::Text(Glyphs::Sextant)
            }
            _ => GlyphChoice::Text(self.probe.glyphs()),
        })
    }

    /// Lists the choices that are known to work in this terminal, or that the options name, sharpest first.
    pub fn glyph_choices(&self) -> Vec<GlyphChoice> {
        let has_blocks = self.probe.glyphs() != Glyphs::Ascii;
        let takes_strips = matches!(self.protocol(), Some(Protocol::Strips(_)));
        let all = [
            (GlyphChoice::Image, self.probe.draws(Sharpest::Placeholders) || takes_strips),
            (GlyphChoice::Text(Glyphs::Octant), false),
            (GlyphChoice::Text(Glyphs::Sextant), self.probe.draws(Sharpest::Sextants)),
            (GlyphChoice::Text(Glyphs::Quad), has_blocks),
            (GlyphChoice::Text(Glyphs::Half), has_blocks),
            (GlyphChoice::Text(Glyphs::Ascii), true),
        ];
        let works = |&(choice, is_known): &(GlyphChoice, bool)| is_known || self.options.glyphs == Some(choice);
        all.into_iter().filter(works).map(|(choice, _)| choice).collect()
    }

    /// Tells what the user could change to get real pixels, in a terminal that has them turned off.
    pub fn advice_on_pixels(&self) -> Option<&'static str> {
        match self.probe.strip_support() {
            StripSupport::Off(advice) => Some(advice),
            _ => None,
        }
    }

    /// Switches to one of the [choices](Self::glyph_choices).
    pub fn choose_glyphs(&mut self, choice: GlyphChoice) {
        // Strips cover some cells that count as spaces, and only a new screen is sure to be rid of them.
        if self.graphics.strips.is_some() && self.glyph_choice() == GlyphChoice::Image {
            self.repaint();
        }
        self.switched_to = Some(choice);
        self.follow_glyph_choice();
    }

    pub(super) fn follow_glyph_choice(&mut self) {
        let is_wanted = self.glyph_choice() == GlyphChoice::Image && self.probe.is_complete() && self.is_open();
        if is_wanted && let Some(protocol) = self.protocol() {
            self.graphics.ask(protocol, &mut self.output);
        }
        self.request_frame();
    }

    /// Returns a cell's size in pixels, if frames are to show pictures.
    pub(super) fn cell_size(&self) -> Option<Size> {
        self.graphics.cell_size(self.forces_pictures()).filter(|_| self.wants_pictures() && !self.outer.is_in_doubt)
    }

    /// Whether real pixels have been chosen, in a terminal that takes them.
    fn wants_pictures(&self) -> bool {
        self.glyph_choice() == GlyphChoice::Image && self.protocol().is_some()
    }

    fn forces_pictures(&self) -> bool {
        self.options.glyphs == Some(GlyphChoice::Image)
    }

    /// Returns how the terminal takes pictures, if it is known to or the user says that it does.
    pub(super) fn protocol(&self) -> Option<Protocol> {
        match self.probe.strip_support() {
            StripSupport::Default(format) | StripSupport::Offered(format) => Some(Protocol::Strips(format)),
            StripSupport::Off(_) => None,
            StripSupport::None => {
                let takes_placeholders = self.forces_pictures() || self.probe.draws(Sharpest::Placeholders);
                takes_placeholders.then(|| Protocol::Placeholders(self.probe.route()))
            }
        }
    }

    /// Whether pictures are wanted, and wait only for the terminal to tell the size of its cells.
    pub(super) fn awaits_cell_size(&self) -> bool {
        self.wants_pictures() && self.cell_size().is_none()
    }

    /// Whether frames show pictures, on a link that may carry a screen of them before a user would miss it. Until the
    /// link's rate has been measured, a short round trip is enough.
    pub(crate) fn is_fast_for_pictures(&self) -> bool {
        let screen_time = self.pacer.time_for(PICTURE_BYTES_PER_CELL * self.size().area() as usize);
        let is_near = self.pacer.answered_at().is_some() && self.pacer.round_trip() <= FAST_ROUND_TRIP;
        let may_be_wide = !self.pacer.has_measured_rate() || screen_time <= FAST_SCREEN_TIME;
        self.cell_size().is_some() && !self.pacer.answers_are_local && is_near && may_be_wide
    }

    /// Lets the next frame send pictures, in the time that the link has to spare.
    pub(crate) fn allow_pictures(&mut self, is_at_rest: bool, patience: Patience, now: Instant) {
        let time = if is_at_rest { UPLOAD_TIME_AT_REST } else { UPLOAD_TIME_IN_MOTION };
        // The last upload of a frame may overdraw, so at rest one byte is enough to make sure of progress.
        let least = if is_at_rest { 1 } else { 0 };
        let room = self.pacer.room_within(time, now).min(self.piece_budget()).max(least);
        // The rest of a frame that went in part comes first.
        let bytes = if self.is_frame_in_part { 0 } else { room };
        self.graphics.allow(Allowance { bytes, is_at_rest, patience });
    }

    /// Takes note of a cell's size in pixels as the tty device or an SSH client gives it. The terminal's own answer
    /// counts for more.
    pub fn set_reported_cell_size(&mut self, size: Option<Size>) {
        self.graphics.reported_cell_size = size;
    }

    /// Assumes that the terminal has lost its pictures, so that the next frames upload them again.
    pub(super) fn resend_pictures(&mut self) {
        self.graphics.placeholders.forget_all();
        if self.cell_size().is_some() {
            self.repaint();
        }
    }

    /// Asks again which terminal tmux runs in. After a new size or focus, tmux may have been attached from another. It
    /// has also dropped any pictures that were sent while our pane was hidden.
    pub(super) fn check_outer_terminal(&mut self) {
        if self.is_open() && self.probe.is_complete() && self.probe.route() == Route::ThroughTmux {
            self.resend_pictures();
            self.outer.is_in_doubt = self.probe.draws(Sharpest::Placeholders) && !self.forces_pictures();
            self.outer.needs_inquiry = true;
            self.ask_outer_terminal();
        }
    }

    pub(super) fn ask_outer_terminal(&mut self) {
        let length_before = self.output.len();
        self.probe.ask_outer_terminal(&mut self.output);
        if self.output.len() > length_before {
            self.outer.name_due_by = Some(self.received_at + WAIT_FOR_NAME);
        }
    }

    /// Whether tmux should be asked again which terminal it runs in. Taking the request clears it.
    pub(crate) fn take_inquiry_request(&mut self) -> bool {
        std::mem::take(&mut self.outer.needs_inquiry)
    }

    /// Names the terminal that tmux passes commands on to. An empty name means that it passes none.
    pub(crate) fn set_outer_terminal(&mut self, name: &str) {
        let was_in_doubt = std::mem::take(&mut self.outer).is_in_doubt;
        if self.probe.set_outer_terminal(name) || was_in_doubt {
            self.graphics.placeholders.forget_all();
            self.follow_glyph_choice();
        }
    }
}
