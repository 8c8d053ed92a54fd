//! Decides when the viewer draws: input comes in, and the newest state goes out whenever the link has room.

use std::time::Instant;

use crossterm::event::Event;

use super::clock::AnimationClock;
use super::glide::Glide;
use super::viewer::{Outcome, Request, Viewer};
use crate::terminal::Scroll;
use crate::terminal::link::Link;
use crate::terminal::pacer::Urgency;

pub(super) struct FrameLoop {
    pub viewer: Viewer,
    clock: AnimationClock,
    glide: Glide,
    /// The frame that is going out is one of animation alone, so no one is waiting for it.
    is_animating: bool,
}

impl FrameLoop {
    pub fn new(viewer: Viewer, now: Instant) -> Self {
        Self { viewer, clock: AnimationClock::new(now), glide: Glide::default(), is_animating: false }
    }

    /// Handles the link's input, up to the first event that asks for something that only the session can do.
    pub fn handle_input(&mut self, link: &mut Link, now: Instant) -> Option<Request> {
        self.follow_terminal(link);
        while let Some(input) = link.next_input() {
            if input.event == Event::FocusLost {
                self.clock.rest(now);
            } else {
                self.clock.wake(now);
            }
            match self.viewer.handle(&input, link, now) {
                Outcome::Unchanged => {}
                Outcome::Changed => {
                    link.request_frame();
                    self.is_animating = false;
                }
                Outcome::Request(request) => return Some(request),
            }
        }
        self.clock.set_paused(self.viewer.is_paused(), now);
        None
    }

    fn follow_terminal(&mut self, link: &mut Link) {
        if self.viewer.follow_terminal(link) {
            link.request_frame();
        }
    }

    fn animation_due_at(&self) -> Option<Instant> {
        self.clock.due_at(self.viewer.view().next_change())
    }

    /// When there is something to send and room for it. With nothing to send it is `None`, so idling is free.
    pub fn next_frame_at(&self, link: &Link, now: Instant) -> Option<Instant> {
        if link.needs_frame() {
            return link.ready_at(if self.is_animating { Urgency::Stream } else { Urgency::Awaited }, now);
        }
        let due_at = self.viewer.glide_due_at(now).into_iter().chain(self.animation_due_at()).min()?;
        Some(due_at.max(link.ready_at(Urgency::Stream, now)?))
    }

    /// `time` is asked again after drawing, because animation is charged for the processor's time too.
    pub fn send_frame_if_due(&mut self, link: &mut Link, time: impl Fn() -> Instant) {
        let now = time();
        if self.next_frame_at(link, now).is_none_or(|due_at| due_at > now) {
            return;
        }
        // A glide or an animation goes on only from a whole picture, or the bottom of the screen might never be sent.
        let has_news = link.needs_frame() || self.viewer.glide(&self.glide, now) || self.advance_animation(now);
        if !has_news {
            return;
        }
        self.follow_terminal(link);
        let mut scroll = Scroll::default();
        let sent = link.draw(now, |frame| scroll = self.viewer.draw(frame));
        if self.is_animating {
            self.clock.charge(sent.bytes, link.time_for(sent.bytes).max(time() - now));
            self.is_animating = link.needs_frame();
        }
        if scroll != Scroll::default() {
            self.clock.note_movement(now);
            self.glide.measure(scroll, sent, link);
        }
    }

    /// Returns whether the picture may have changed.
    fn advance_animation(&mut self, now: Instant) -> bool {
        self.is_animating = self.animation_due_at().is_some_and(|due_at| due_at <= now);
        if self.is_animating {
            self.viewer.set_time(self.clock.tick(now));
        }
        self.is_animating
    }
}
