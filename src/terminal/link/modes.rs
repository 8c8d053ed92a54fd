//! Sets the terminal's modes and undoes them. A closed link waits for the answers that are still on their way, so that
//! the shell does not take them for typing.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyboardEnhancementFlags};
use ratatui_scroll::stream::RESTORE;

use super::cursor::Cursor;
use super::{Link, State};
use crate::terminal::ack::AckQuery;
use crate::terminal::input::Input;

/// These select the alternate screen, hide the cursor, and turn on reports of focus, drags, far mouse positions and
/// pastes. crossterm's own mouse capture would report every move of the pointer.
pub(super) const MODES_ON: &[u8] = b"\x1b[?1049h\x1b[?25l\x1b[?1004h\x1b[?1002h\x1b[?1006h\x1b[?2004h";
/// These undo the modes. They clear the screen first, because stock GNU screen has no alternate one.
const MODES_OFF: &[u8] = b"\x1b[?2004l\x1b[?1006l\x1b[?1002l\x1b[?1004l\x1b[H\x1b[J\x1b[?25h\x1b[?1049l";
/// Turns on all of kitty's keyboard protocol, and asks which parts took. It reports releases, and which key is behind
/// a letter. Terminals that have not offered it would take these two for "restore cursor".
const PUSH_KEYBOARD: &[u8] = b"\x1b[>31u\x1b[?u";
const POP_KEYBOARD: &[u8] = b"\x1b[<u";

/// A closed link waits this long for the last answers, from a terminal that has answered before and from one that has
/// not. tmux 3.6 may hold an answer back for three seconds.
const WAIT_FOR_ANSWERS: Duration = Duration::from_millis(3500);
const WAIT_FOR_SILENT: Duration = Duration::from_millis(500);
/// A terminal that has not answered a palette query this long after the first one never will.
const WAIT_FOR_PALETTE: Duration = Duration::from_secs(1);
/// Closing allows for a link of this many bytes a second. Deleting all pictures may take 120 kB, and the last answers
/// come only after that.
const SLOWEST_RATE: f64 = 3000.0;

impl Link {
    /// Turns kitty's keyboard protocol on, if the terminal has offered it.
    pub(super) fn enable_keyboard_protocol(&mut self) {
        if self.probe.offers_keyboard_protocol && self.keyboard.is_none() {
            self.output.extend_from_slice(PUSH_KEYBOARD);
            self.keyboard = Some(KeyboardEnhancementFlags::empty());
        }
    }

    /// Returns whether a press of this key will be followed by a release.
    pub fn reports_release_of(&self, key: KeyCode) -> bool {
        let mut needed = KeyboardEnhancementFlags::REPORT_EVENT_TYPES;
        let is_text = matches!(key, KeyCode::Char(_) | KeyCode::Enter | KeyCode::Tab | KeyCode::Backspace);
        needed.set(KeyboardEnhancementFlags::REPORT_ALL_KEYS_AS_ESCAPE_CODES, is_text);
        self.keyboard.is_some_and(|flags| flags.contains(needed))
    }

    /// Returns whether the terminal is set up for frames.
    pub fn is_open(&self) -> bool {
        self.opened_at().is_some()
    }

    /// When the terminal was last set up, unless the link is closed.
    pub(crate) fn opened_at(&self) -> Option<Instant> {
        match self.state {
            State::Open { since } => Some(since),
            State::Closed { .. } => None,
        }
    }

    /// Outputs the sequences that put the terminal back as it was. Input that has not been taken is dropped, as a
    /// terminal driver drops it on Ctrl-C or Ctrl-Z.
    pub fn close(&mut self, now: Instant) {
        if !self.is_open() {
            return;
        }
        self.inputs.clear();
        self.drawing_pause.end(&mut self.output);
        if self.keyboard.take().is_some() {
            self.output.extend_from_slice(POP_KEYBOARD);
        }
        let length_before = self.output.len();
        if self.protocol().is_some() {
            self.graphics.placeholders.delete_all();
            self.graphics.placeholders.take_commands(&mut self.output);
        }
        let deleting = Duration::from_secs_f64((self.output.len() - length_before) as f64 / SLOWEST_RATE);
        self.state = State::Closed { drained_at: now + deleting };
        self.output.extend_from_slice(RESTORE);
        self.output.extend_from_slice(MODES_OFF);
        // tmux would hold its own answers back for seconds, behind the palette queries that get none.
        if self.awaits_first_palette() {
            return;
        }
        // The answers to these last queries come after all earlier ones, and after the last key's release. With one of
        // each kind, an earlier answer that was lost cannot be waited for in vain.
        for query in [AckQuery::Cursor, AckQuery::Attributes].into_iter().filter(|&query| self.probe.may_ask(query)) {
            query.write(&mut self.output);
            self.pacer.sent(0, query, now);
        }
    }

    /// When a closed link stops waiting for the terminal's last answers.
    pub(super) fn done_at(&self, drained_at: Instant) -> Instant {
        if self.pacer.is_all_answered() {
            return self.outer.name_due_by.unwrap_or(self.received_at);
        }
        if self.awaits_first_palette() {
            let gives_up_at = self.pacer.started_at + WAIT_FOR_PALETTE;
            return self.outer.name_due_by.map_or(gives_up_at, |due_by| due_by.max(gives_up_at));
        }
        let heard_at = self.pacer.answered_at().map_or(drained_at, |answered_at| answered_at.max(drained_at));
        let wait = if self.pacer.answered_at().is_none() { WAIT_FOR_SILENT } else { WAIT_FOR_ANSWERS };
        heard_at + wait + 2 * self.pacer.round_trip()
    }

    /// Whether tmux passes our palette queries on to a terminal that has answered none. mosh never does.
    fn awaits_first_palette(&self) -> bool {
        self.probe.forwards_palette_queries() && self.pacer.answered_at().is_none()
    }

    /// Returns whether the link is closed, and no answer is left that a shell would take for typing.
    pub fn is_done(&self, now: Instant) -> bool {
        !self.is_open() && self.deadline().is_some_and(|deadline| now >= deadline)
    }

    /// Sets the terminal up again, after a shell has had it.
    pub fn reopen(&mut self, now: Instant) {
        self.state = State::Open { since: now };
        self.output.extend_from_slice(MODES_ON);
        self.cursor = Cursor::default();
        // A key may have been let go meanwhile. Programs forget the keys that are down when the focus is lost.
        self.inputs.extend([Event::FocusLost, Event::FocusGained].map(Input::from));
        if self.probe.is_complete() {
            self.apply_probe(now);
        }
        self.redraw();
    }
}
