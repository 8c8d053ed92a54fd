//! Takes the terminal's bytes: input is queued for the app, and answers go to the probe and the pacer.

use std::time::Instant;

use crossterm::event::{Event, KeyboardEnhancementFlags};

use super::{Link, State};
use crate::terminal::ack::AckQuery;
use crate::terminal::decoder::{Answer, Decoded};
use crate::terminal::input::Input;
use crate::terminal::multiplexer::Multiplexer;
use crate::terminal::pacer::{FixedRate, Pacer};

impl Link {
    /// Takes bytes from the terminal, and does whatever is due by now.
    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.received_at = now;
        self.decoder.feed(bytes, now);
        let mut has_news = false;
        for decoded in self.decoder.take(now) {
            match decoded {
                Decoded::Answer(answer) => has_news |= self.handle_answer(answer, now),
                Decoded::Input(input) if self.is_open() => {
                    self.pacer.user_acted(now);
                    if input.event == Event::FocusGained {
                        self.check_outer_terminal();
                    }
                    if self.is_in_zellij() {
                        let read_at = self.pacer.answered_at().filter(|_| self.pacer.is_all_answered());
                        self.drawing_pause.extend(read_at, now, &mut self.output);
                    }
                    self.inputs.push_back(input);
                }
                Decoded::Input(_) => {}
            }
        }
        if self.drawing_pause.ends_at.is_some_and(|ends_at| now >= ends_at) {
            self.drawing_pause.end(&mut self.output);
        }
        if has_news && self.probe.is_complete() && self.is_open() {
            self.ask_outer_terminal();
            self.apply_probe(now);
        }
        if self.is_open() && self.pacer.retry_at().is_some_and(|retry_at| now >= retry_at) {
            let query = self.write_query(self.pacer.retry_query());
            self.pacer.retried(query, now);
        }
    }

    /// Returns whether the answer told the probe anything new.
    fn handle_answer(&mut self, answer: Answer, now: Instant) -> bool {
        if let Some(query) = AckQuery::answered_by(&answer) {
            self.pacer.answered(query, now);
        }
        if let (Answer::KeyboardFlags(flags), Some(keyboard)) = (&answer, &mut self.keyboard) {
            *keyboard = KeyboardEnhancementFlags::from_bits_truncate(*flags as u8);
        }
        self.graphics.handle_answer(&answer);
        match answer {
            // tmux has given its own name by then, so this names the terminal that it runs in.
            Answer::Version(name) if self.probe.is_complete() && self.multiplexer() == Some(Multiplexer::Tmux) => {
                self.set_outer_terminal(&name);
            }
            Answer::CellSize { .. } | Answer::TextAreaSize { .. } | Answer::GraphicsSupported => self.request_frame(),
            _ => {
                let (size, colors, glyphs) = (self.size(), self.colors(), self.glyphs());
                let is_news = self.probe.handle_answer(answer);
                self.report_resize(size);
                if (size, colors, glyphs) != (self.size(), self.colors(), self.glyphs()) {
                    self.repaint();
                }
                return is_news;
            }
        }
        false
    }

    pub(super) fn apply_probe(&mut self, now: Instant) {
        self.follow_glyph_choice();
        self.enable_keyboard_protocol();
        if self.probe.forwards_palette_queries() {
            // The answers so far were tmux's own. From here on they come from across the link.
            self.pacer = Pacer::new(now);
            let query = self.write_query(AckQuery::Attributes);
            self.pacer.sent(0, query, now);
        } else {
            self.pacer.answers_are_local = self.probe.multiplexer().is_some();
            if self.is_in_zellij() {
                self.pacer.fixed_rate = FixedRate::OF_DELIVERED_BYTES;
            }
        }
    }

    /// Takes the oldest input that has not been taken yet.
    pub(crate) fn next_input(&mut self) -> Option<Input> {
        self.inputs.pop_front()
    }

    /// Returns when [`receive`](Self::receive) should be called even if no bytes have come.
    pub fn deadline(&self) -> Option<Instant> {
        match self.state {
            State::Open { .. } => {
                [self.decoder.deadline(), self.pacer.retry_at(), self.drawing_pause.ends_at].into_iter().flatten().min()
            }
            State::Closed { drained_at } => Some(self.done_at(drained_at)),
        }
    }

    /// Whether input that arrives now may have been typed long ago, and held up by a stall.
    pub(crate) fn has_just_stalled(&self, now: Instant) -> bool {
        self.pacer.has_just_stalled(now)
    }
}
