//! Decides when a program draws: input comes in, and the newest state goes out whenever the link has room.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::layout::Rect;
use ratatui_scroll::Scroll;

use super::clock::AnimationClock;
use super::effort::Effort;
use super::first_picture::FirstPicture;
use super::frame::{Drawn, Frame, ViewMemories};
use super::glide::Glide;
use super::keys::Keystroke;
use super::motion::Motion;
use super::timestep::FixedUpdates;
use super::{App, Movement, Outcome, Request};
use crate::geometry::{MapCell, Size, Vector};
use crate::paint::InputCheck;
use crate::terminal::graphics::Patience;
use crate::terminal::input::Input;
use crate::terminal::link::{Link, Sent};
use crate::terminal::pacer::Urgency;

/// The view is at rest when it has not moved for this long. That is longer than the gap between a key's repeats.
const REST: Duration = Duration::from_millis(100);
/// The first frame of a refinement paints for this long. Each one after it may take longer, so that even a picture that
/// is too large to cache gets finished.
const FIRST_REFINEMENT_TIME: Duration = Duration::from_millis(50);

/// The reason for a frame decides how urgent it is, and how long it may take to paint.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    /// The user is waiting for the result of a key, a glide, news from another thread or a new size.
    Change,
    /// The frame for a change did not fit in one piece.
    RestOfChange,
    /// The app has changed by itself, in a tick or a fixed update.
    Tick,
    Animation,
    /// The last frame was not as sharp as it can be.
    Refinement,
}

impl Cause {
    fn is_awaited(self) -> bool {
        matches!(self, Self::Change | Self::RestOfChange)
    }
}

/// Drives an [`App`] on a [`Link`]. It does no I/O, so a server can keep one for each connection.
///
/// ```
/// use std::time::Instant;
///
/// use ratatui::layout::Size;
/// use tilescroll::link::{Environment, Input, Link, LinkOptions};
/// use tilescroll::runtime::{App, Frame, FrameLoop, Outcome, Request};
///
/// struct Hello;
///
/// impl App for Hello {
///     fn handle(&mut self, _: &Input, _: &mut Link) -> Outcome {
///         Outcome::Unchanged
///     }
///
///     fn draw(&mut self, frame: &mut Frame) {
///         frame.render_widget("hello", frame.area());
///     }
/// }
///
/// let mut link = Link::new(Environment::default(), LinkOptions::default(), Size::new(80, 24), Instant::now());
/// let mut frames = FrameLoop::new(Hello, Instant::now());
/// let mut sent = Vec::new();
/// // The terminal answers the link's queries, and later the user presses Ctrl-C.
/// for received in [&b""[..], b"\x1b[2;6R\x1b[?62c", b"\x03"] {
///     link.receive(received, Instant::now());
///     if frames.handle_input(&mut link, Instant::now()) == Some(Request::Quit) {
///         link.close(Instant::now());
///     }
///     frames.send_frame_if_due(&mut link, Instant::now);
///     sent.extend_from_slice(link.output());
///     link.consume(link.output().len());
///     // A server now waits for bytes, until `link.deadline()` or `frames.next_frame_at(..)` at the latest.
/// }
/// assert!(String::from_utf8_lossy(&sent).contains("hello") && !link.is_open());
/// ```
pub struct FrameLoop<A> {
    /// The loop drives this app.
    pub app: A,
    /// This tells whether input is waiting, so that slow painting can give way to a key.
    pub(super) input_check: InputCheck,
    clock: AnimationClock,
    /// The animation's clock showed this time at its last tick.
    animation_time: Duration,
    motion: Motion,
    glide: Glide,
    updates: FixedUpdates,
    /// A fixed update has changed the app since it was last drawn.
    has_updated: bool,
    /// This is the cause of the frame that is going out, perhaps in several pieces. Between frames it is `Change`.
    cause: Cause,
    last_drawn: Drawn,
    views: ViewMemories,
    ratatui: Option<Terminal<TestBackend>>,
    /// How many frames in a row have been unfinished, since the last change.
    unfinished_frames: u32,
    rests_at: Instant,
    first_picture: FirstPicture,
    /// The picture was last changed by animation, which then pays for sharpening it too.
    is_animating: bool,
    /// The app's request waits here until [`Self::handle_input`] returns it.
    request: Option<Request>,
}

impl<A: App> FrameLoop<A> {
    /// Makes a loop that has drawn nothing yet.
    pub fn new(app: A, now: Instant) -> Self {
        Self {
            motion: Motion::new(app.speed(), now),
            app,
            input_check: Arc::new(|| false),
            clock: AnimationClock::new(now),
            animation_time: Duration::ZERO,
            glide: Glide::default(),
            updates: FixedUpdates::new(now),
            has_updated: false,
            cause: Cause::Change,
            last_drawn: Drawn::default(),
            views: ViewMemories::default(),
            ratatui: None,
            unfinished_frames: 0,
            rests_at: now,
            first_picture: FirstPicture::default(),
            is_animating: false,
            request: None,
        }
    }

    /// Handles the link's input and runs the fixed updates that are due, until the app asks for something that only the
    /// caller can do. Call it each time that you wake, until it returns `None`.
    pub fn handle_input(&mut self, link: &mut Link, now: Instant) -> Option<Request> {
        let outcome = self.app.poll(link);
        self.follow(outcome, link);
        while self.request.is_none()
            && let Some(input) = link.next_input()
        {
            let outcome = self.handle(&input, link, now);
            self.follow(outcome, link);
        }
        if self.request.is_none() {
            let outcome = self.app.poll(link);
            self.follow(outcome, link);
        }
        self.run_updates(link, now);
        self.clock.set_paused(self.app.is_paused(), now);
        self.request.take()
    }

    /// Runs the fixed updates that are due. They come after the input, since a repeat that was waiting to be read shows
    /// that its key stayed down meanwhile.
    fn run_updates(&mut self, link: &Link, now: Instant) {
        while self.request.is_none()
            && let Some(opened_at) = link.opened_at()
            && let Some(outcome) = self.updates.run_next(&mut self.app, opened_at, now)
        {
            match outcome {
                Outcome::Unchanged => {}
                Outcome::Changed => self.has_updated = true,
                Outcome::Request(request) => self.request = Some(request),
            }
        }
    }

    fn follow(&mut self, outcome: Outcome, link: &mut Link) {
        match outcome {
            Outcome::Unchanged => {}
            Outcome::Changed => {
                link.request_frame();
                self.cause = Cause::Change;
            }
            Outcome::Request(request) => self.request = Some(request),
        }
    }

    fn handle(&mut self, input: &Input, link: &mut Link, now: Instant) -> Outcome {
        match input.event {
            Event::FocusLost => {
                self.clock.rest(now);
                self.motion.release_all();
                self.updates.keys.release_all(now);
            }
            // A window manager may resize a terminal that no one is looking at.
            Event::Resize(..) => {}
            _ => self.clock.wake(now),
        }
        if matches!(input.event, Event::Key(_) | Event::Mouse(_)) {
            self.first_picture.interrupt();
        }
        let Event::Key(key) = input.as_shortcut() else { return self.app.handle(input, link) };
        self.motion.has_link_stalled = link.has_just_stalled(now);
        let movement = self.app.movement(key);
        let will_be_released = link.reports_release_of(key.code);
        let unshifted = input
            .unshifted
            .map(KeyCode::Char)
            .or(input.event.as_key_event().map(|typed| typed.code))
            .unwrap_or(key.code);
        let stroke = Keystroke { event: key, unshifted, is_movement: movement.is_some(), will_be_released };
        self.updates.keys.note(stroke, self.updates.late_since(now), now);
        match movement {
            // Either kind counts, since Shift may have gone down after the arrow did.
            Some(Movement::Glide(direction) | Movement::Leap(direction)) if key.is_release() => {
                self.motion.release(direction);
                Outcome::Unchanged
            }
            Some(Movement::Glide(direction)) => {
                let is_tap = self.motion.press(direction, key.kind, will_be_released, now);
                if is_tap { self.app.step(direction.step()) } else { Outcome::Unchanged }
            }
            Some(Movement::Leap(direction)) => {
                let is_repeat = self.motion.press_far(direction, key.kind, now);
                let is_behind = link.needs_frame() || !link.is_ready(Urgency::Stream, now);
                if is_repeat && is_behind { Outcome::Unchanged } else { self.app.handle(input, link) }
            }
            None => match self.app.handle(input, link) {
                Outcome::Unchanged => usual_request(key).map_or(Outcome::Unchanged, Outcome::Request),
                outcome => outcome,
            },
        }
    }

    fn animation_due_at(&self) -> Option<Instant> {
        self.clock.due_at(self.last_drawn.next_change)
    }

    fn refinement_due_at(&self) -> Option<Instant> {
        (self.unfinished_frames > 0).then_some(self.rests_at)
    }

    /// Returns when the loop must next run: for a frame that the link has room for, or for a fixed update. If there is
    /// nothing to do it is `None`, so idling is free.
    pub fn next_frame_at(&self, link: &Link, now: Instant) -> Option<Instant> {
        let update_due_at = self.updates.due_at(&self.app, now).filter(|_| link.is_open());
        self.frame_due_at(link, now).into_iter().chain(update_due_at).min()
    }

    fn frame_due_at(&self, link: &Link, now: Instant) -> Option<Instant> {
        if self.request.is_some() {
            return Some(now);
        }
        if link.needs_frame() {
            return link.ready_at(if self.cause.is_awaited() { Urgency::Awaited } else { Urgency::Stream }, now);
        }
        let wishes = [
            self.has_updated.then_some(now),
            self.motion.due_at(now),
            self.app.next_tick(),
            self.refinement_due_at(),
            self.animation_due_at(),
        ];
        Some(wishes.into_iter().flatten().min()?.max(link.ready_at(Urgency::Stream, now)?))
    }

    /// Draws a frame into the link's output, if one is due. `time` is asked again after drawing, which may have taken long.
    pub fn send_frame_if_due(&mut self, link: &mut Link, time: impl Fn() -> Instant) {
        let now = time();
        if self.request.is_some() || self.frame_due_at(link, now).is_none_or(|due_at| due_at > now) {
            return;
        }
        // A glide or an animation goes on only from a whole picture, or the bottom of the screen might never be sent.
        let limits = self.glide.limits(self.last_drawn.tile.unwrap_or(Size::splat(1)));
        // Where every step repaints the screen, there may be room for only one frame. So the glide shares a key's frame.
        let shares_frame =
            matches!(self.glide, Glide::ByTiles) && self.cause == Cause::Change && !link.is_frame_in_part();
        let step = if !link.needs_frame() || shares_frame { self.motion.advance(now, limits) } else { Vector::zero() };
        if !link.needs_frame() {
            let Some(cause) = self.advance(step, now) else { return };
            self.cause = cause;
        } else if self.cause == Cause::Change {
            self.is_animating = false;
            if step != Vector::zero() {
                let outcome = self.app.step(step);
                self.follow(outcome, link);
            }
        }
        // Fixed updates cannot wait as a glide does, so their frames are finished as they were drawn.
        let rest = self.app.timestep().and_then(|_| link.send_rest(now));
        let sent = rest.unwrap_or_else(|| self.draw(link, now));
        self.last_drawn.is_unfinished |= sent.could_be_sharper;
        let drawn = self.last_drawn;
        link.finish_drawing(sent, time());

        if self.is_animating {
            self.clock.charge(sent.bytes, link.time_for(sent.bytes).max(time() - now));
        }
        self.unfinished_frames = match self.cause {
            _ if !drawn.is_unfinished => 0,
            Cause::Change | Cause::RestOfChange => 1,
            Cause::Tick | Cause::Animation | Cause::Refinement => self.unfinished_frames.saturating_add(1),
        };
        if !link.needs_frame() {
            // Whoever requests the next frame has changed something, unless `advance` says otherwise.
            self.cause = Cause::Change;
        } else if self.cause == Cause::Change {
            self.cause = Cause::RestOfChange;
        }
        if step != Vector::zero() {
            self.motion.step_time = link.time_for(sent.bytes);
        }
        if drawn.scroll != Scroll::default() {
            self.rests_at = time() + REST;
            self.first_picture.interrupt();
            self.clock.note_movement(now);
            self.glide.measure(drawn, sent, link);
        }
    }

    fn draw(&mut self, link: &mut Link, now: Instant) -> Sent {
        self.has_updated = false;
        let patience = self.patience(link, now);
        let leaves_gaps = patience == Patience::LeavesGaps;
        let effort = self.effort(leaves_gaps);
        let is_at_rest = leaves_gaps || (!self.cause.is_awaited() && now >= self.rests_at);
        link.allow_pictures(is_at_rest, patience, now);
        // A map says how it has moved, and other widgets do not.
        link.set_finds_scrolls(self.last_drawn.tile.is_none());
        let (colors, glyphs) = (link.colors(), link.glyphs());
        let sent = link.draw(now, |target| {
            let mut frame = Frame {
                target,
                effort,
                is_at_rest,
                leaves_gaps,
                colors,
                glyphs,
                time: self.animation_time,
                drawn: Drawn::default(),
                views: &mut self.views,
                ratatui: &mut self.ratatui,
            };
            self.app.draw(&mut frame);
            frame.clear_around(Rect::ZERO);
            self.last_drawn = frame.drawn;
        });
        if self.views.has_drawn_any() {
            let has_gaps = leaves_gaps && (self.last_drawn.is_unfinished || sent.could_be_sharper);
            self.first_picture.note_frame(has_gaps, now);
        }
        self.views.end_frame();
        sent
    }

    /// Makes a glide's step, or else does the most urgent thing that is due. Returns `None` if that leaves nothing new to draw.
    fn advance(&mut self, step: Vector<MapCell>, now: Instant) -> Option<Cause> {
        let is_due = |due_at: Option<Instant>| due_at.is_some_and(|due_at| due_at <= now);
        let stepped = if step == Vector::zero() { Outcome::Unchanged } else { self.app.step(step) };
        // A tick shares the frame of a step, so that neither holds the other up.
        let ticked = if is_due(self.app.next_tick()) { self.app.tick(now) } else { Outcome::Unchanged };
        for outcome in [stepped, ticked] {
            if let Outcome::Request(request) = outcome {
                self.request = Some(request);
            }
        }
        let is_animation_due = is_due(self.animation_due_at());
        let ticked = if self.has_updated { Outcome::Changed } else { ticked };
        let cause = match (stepped, ticked) {
            (Outcome::Changed, _) => Cause::Change,
            // While updates move the camera, their frames must be as quick as those of a glide.
            _ if self.has_updated && now < self.rests_at => Cause::Change,
            (_, Outcome::Changed) => Cause::Tick,
            _ if is_due(self.refinement_due_at()) => return Some(Cause::Refinement),
            _ if is_animation_due => Cause::Animation,
            _ => return None,
        };
        // Ticks may leave no frame free, so animation goes along with them.
        self.is_animating = is_animation_due && (cause == Cause::Animation || ticked == Outcome::Changed);
        if self.is_animating {
            self.animation_time = self.clock.tick(now);
        }
        Some(cause)
    }

    fn patience(&self, link: &Link, now: Instant) -> Patience {
        if self.first_picture.may_wait(now) && link.is_fast_for_pictures() {
            Patience::LeavesGaps
        } else if self.is_animating && matches!(self.cause, Cause::Animation | Cause::Refinement) {
            Patience::KeepsOldPictures
        } else {
            Patience::None
        }
    }

    fn effort(&self, leaves_gaps: bool) -> Effort {
        if self.cause == Cause::Change && !leaves_gaps {
            return Effort::Quick;
        }
        let time = FIRST_REFINEMENT_TIME * self.unfinished_frames.max(1);
        Effort::Thorough { time, input_check: self.input_check.clone() }
    }
}

/// Returns the request that Ctrl-C, Ctrl-Z or Ctrl-L usually stands for, since raw mode delivers them as plain keys.
fn usual_request(key: KeyEvent) -> Option<Request> {
    match key.code {
        _ if key.is_release() || !key.modifiers.contains(KeyModifiers::CONTROL) => None,
        KeyCode::Char('c') => Some(Request::Quit),
        KeyCode::Char('z') => Some(Request::Suspend),
        KeyCode::Char('l') => Some(Request::Redraw),
        _ => None,
    }
}

impl<A> fmt::Debug for FrameLoop<A> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("FrameLoop").finish_non_exhaustive()
    }
}
