//! Decides when the viewer draws: input comes in, and the newest state goes out whenever the link has room.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyModifiers};

use super::clock::AnimationClock;
use super::effort::Effort;
use super::glide::Glide;
use super::keymap::{self, Command};
use super::viewer::{Drawn, Outcome, Request, Viewer};
use crate::paint::InputCheck;
use crate::terminal::Scroll;
use crate::terminal::input::Input;
use crate::terminal::link::Link;
use crate::terminal::pacer::Urgency;

/// The view is at rest when it has not moved for this long. That is longer than the gap between a key's repeats.
const REST: Duration = Duration::from_millis(100);
/// How long the first frame of a refinement paints. Each one after it may take longer, so that even a picture that is
/// too large to cache gets finished.
const FIRST_REFINEMENT_TIME: Duration = Duration::from_millis(50);

/// So many events are kept while a map loads. Any more are those of a held key.
const MOST_TYPED_AHEAD: usize = 256;

/// Why a frame is drawn.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    /// A key, a held key, a reload or a new size.
    Change,
    /// The frame for a change did not fit in one piece.
    RestOfChange,
    Animation,
    /// The last frame was not as sharp as it can be.
    Refinement,
}

impl Cause {
    fn is_awaited(self) -> bool {
        matches!(self, Self::Change | Self::RestOfChange)
    }
}

pub(super) struct FrameLoop {
    pub viewer: Viewer,
    /// Lets long painting give way to a key.
    pub input_check: InputCheck,
    /// What came while the viewer was waiting for the disk.
    typed_ahead: VecDeque<Input>,
    clock: AnimationClock,
    glide: Glide,
    /// That of the frame which is going out, perhaps in several pieces.
    cause: Cause,
    /// How many frames in a row have been unfinished, since the last change.
    unfinished_frames: u32,
    rests_at: Instant,
    /// The picture was last changed by animation, which then pays for sharpening it too.
    is_animating: bool,
}

impl FrameLoop {
    pub fn new(viewer: Viewer, now: Instant) -> Self {
        Self {
            viewer,
            input_check: Arc::new(|| false),
            typed_ahead: VecDeque::new(),
            clock: AnimationClock::new(now),
            glide: Glide::default(),
            cause: Cause::Change,
            unfinished_frames: 0,
            rests_at: now,
            is_animating: false,
        }
    }

    /// Handles the link's input, up to the first event that asks for something that only the session can do.
    pub fn handle_input(&mut self, link: &mut Link, now: Instant) -> Option<Request> {
        self.follow_terminal(link);
        while let Some(input) = self.next_input(link) {
            if input.event == Event::FocusLost {
                self.clock.rest(now);
            } else {
                self.clock.wake(now);
            }
            match self.viewer.handle(&input, link, now) {
                Outcome::Unchanged => {}
                Outcome::Changed => {
                    link.request_frame();
                    self.cause = Cause::Change;
                }
                Outcome::Request(request) => return Some(request),
            }
        }
        self.clock.set_paused(self.viewer.is_paused(), now);
        None
    }

    /// While the viewer waits, input is put by, unless it asks to stop.
    fn next_input(&mut self, link: &mut Link) -> Option<Input> {
        while self.viewer.is_waiting() {
            let input = link.next_input()?;
            let key = input.as_shortcut().as_key_press_event();
            // A plain `q` may be part of a name that is typed ahead, so it waits its turn.
            let is_shortcut = key.is_some_and(|key| key.modifiers == KeyModifiers::CONTROL);
            match key.and_then(keymap::command_for) {
                Some(Command::Request(_)) if is_shortcut => return Some(input),
                Some(Command::Cancel)
                    if !self.typed_ahead.iter().any(|input| input.event.is_key_press())
                        && self.viewer.stop_waiting() =>
                {
                    return Some(input);
                }
                _ if self.typed_ahead.len() < MOST_TYPED_AHEAD => self.typed_ahead.push_back(input),
                _ => {}
            }
        }
        self.typed_ahead.pop_front().or_else(|| link.next_input())
    }

    fn follow_terminal(&mut self, link: &mut Link) {
        if self.viewer.follow_terminal(link) {
            link.request_frame();
        }
    }

    fn animation_due_at(&self) -> Option<Instant> {
        self.clock.due_at(self.viewer.next_change())
    }

    fn refinement_due_at(&self) -> Option<Instant> {
        (self.unfinished_frames > 0).then_some(self.rests_at)
    }

    /// When there is something to send and room for it. With nothing to send it is `None`, so idling is free.
    pub fn next_frame_at(&self, link: &Link, now: Instant) -> Option<Instant> {
        if link.needs_frame() {
            return link.ready_at(if self.cause.is_awaited() { Urgency::Awaited } else { Urgency::Stream }, now);
        }
        let wishes = [self.viewer.glide_due_at(now), self.refinement_due_at(), self.animation_due_at()];
        Some(wishes.into_iter().flatten().min()?.max(link.ready_at(Urgency::Stream, now)?))
    }

    /// `time` is asked again after drawing, which may have taken long.
    pub fn send_frame_if_due(&mut self, link: &mut Link, time: impl Fn() -> Instant) {
        let now = time();
        if self.next_frame_at(link, now).is_none_or(|due_at| due_at > now) {
            return;
        }
        // A glide or an animation goes on only from a whole picture, or the bottom of the screen might never be sent.
        if !link.needs_frame() {
            let Some(cause) = self.advance(now) else { return };
            self.cause = cause;
        }
        self.follow_terminal(link);
        let effort = self.effort();
        let is_at_rest = !self.cause.is_awaited() && now >= self.rests_at;
        link.allow_uploads(is_at_rest, now);
        let mut drawn = Drawn::default();
        let sent = link.draw(now, |frame| drawn = self.viewer.draw(frame, &effort, is_at_rest));
        link.finish_drawing(sent, time());

        if self.cause != Cause::Refinement {
            self.is_animating = self.cause == Cause::Animation;
        }
        if self.is_animating {
            self.clock.charge(sent.bytes, link.time_for(sent.bytes).max(time() - now));
        }
        self.unfinished_frames = match self.cause {
            _ if !drawn.is_unfinished => 0,
            Cause::Change | Cause::RestOfChange => 1,
            Cause::Animation | Cause::Refinement => self.unfinished_frames.saturating_add(1),
        };
        if !link.needs_frame() {
            // Whoever requests the next frame has changed something, unless `advance` says otherwise.
            self.cause = Cause::Change;
        } else if self.cause == Cause::Change {
            self.cause = Cause::RestOfChange;
        }
        if drawn.scroll != Scroll::default() {
            self.rests_at = time() + REST;
            self.clock.note_movement(now);
            self.glide.measure(drawn.scroll, sent, link);
        }
    }

    /// Does the most urgent thing that is due. Returns `None` if that leaves nothing new to draw.
    fn advance(&mut self, now: Instant) -> Option<Cause> {
        let is_due = |due_at: Option<Instant>| due_at.is_some_and(|due_at| due_at <= now);
        if self.viewer.glide(&self.glide, now) {
            Some(Cause::Change)
        } else if is_due(self.refinement_due_at()) {
            Some(Cause::Refinement)
        } else if is_due(self.animation_due_at()) {
            self.viewer.set_time(self.clock.tick(now));
            Some(Cause::Animation)
        } else {
            None
        }
    }

    fn effort(&self) -> Effort {
        if self.cause == Cause::Change {
            return Effort::Quick;
        }
        let time = FIRST_REFINEMENT_TIME * self.unfinished_frames.max(1);
        Effort::Thorough { time, input_check: self.input_check.clone() }
    }
}
