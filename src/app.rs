//! The viewer's loop: events in, and the newest state out whenever the link has room.

mod clock;
mod controls;
mod glide;
mod goto;
mod help;
mod ink;
mod inspector;
mod layers;
mod minimap;
mod motion;
mod outlines;
mod status;
mod viewer;
mod zoom;

use std::sync::mpsc::Receiver;
use std::time::Instant;

use anyhow::Result;
use crossterm::event::Event;
use signal_hook::consts::SIGHUP;

use self::clock::Clock;
use self::controls::Outcome;
use self::glide::Glide;
use self::viewer::Viewer;
use crate::camera::Camera;
use crate::map::TilePos;
use crate::paint::Look;
use crate::source::{Loaded, Recorder, Source, watch};
use crate::terminal::Scroll;
use crate::terminal::link::LinkOptions;
use crate::terminal::pacer::Urgency;
use crate::terminal::session::{Ended, Session};

pub(crate) struct Settings {
    pub look: Look,
    pub link: LinkOptions,
    pub fits: bool,
    pub start: Start,
    pub speed: f64,
    pub has_status: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Start {
    Corner(Camera),
    Centre(TilePos),
}

/// Shows a map, which was loaded through `recorder`, until the user quits. Returns the problems that it last had.
pub(crate) fn run(
    source: Source,
    loaded: Loaded,
    recorder: Recorder,
    settings: &Settings,
) -> Result<Vec<crate::Problem>> {
    let session = Session::open(settings.link)?;
    let waker = session.waker();
    let reloads = watch::spawn(source, recorder, move || waker.wake());
    let viewer = Viewer::new(loaded, settings);
    let clock = Clock::new(Instant::now());
    let mut app = App { session, viewer, reloads, clock, glide: Glide::default(), is_animating: false };
    match app.run() {
        Ok(()) => Ok(app.viewer.view.map().problems().to_vec()),
        Err(Ended::Failed(error)) => Err(error.into()),
        Err(Ended::Signal(signal)) => {
            if signal == SIGHUP {
                app.session.abandon()
            } else {
                drop(app.session)
            }
            // Dying of the signal tells the parent what happened.
            signal_hook::low_level::emulate_default_handler(signal)?;
            Ok(Vec::new())
        }
    }
}

struct App {
    session: Session,
    viewer: Viewer,
    reloads: Receiver<watch::Reload>,
    clock: Clock,
    glide: Glide,
    /// The frame that is going out is one of animation alone.
    is_animating: bool,
}

impl App {
    fn run(&mut self) -> Result<(), Ended> {
        loop {
            self.session.wait(self.next_frame_at(Instant::now()))?;
            for reload in self.reloads.try_iter() {
                self.viewer.reload(reload);
                self.session.link.request_frame();
            }
            self.follow_terminal();
            let now = Instant::now();
            self.viewer.motion.has_link_stalled = self.session.link.has_just_stalled(now);
            while let Some(input) = self.session.link.next_input() {
                if input.event == Event::FocusLost {
                    self.clock.rest(now);
                } else {
                    self.clock.wake(now);
                }
                match self.viewer.handle(&input, &self.session.link, now) {
                    Outcome::Nothing => {}
                    Outcome::Draw => {
                        self.session.link.request_frame();
                        self.is_animating = false;
                    }
                    Outcome::Redraw => self.session.redraw(),
                    Outcome::Suspend => self.session.suspend()?,
                    Outcome::Quit => return Ok(()),
                }
            }
            self.clock.set_paused(self.viewer.is_paused, now);
            self.send_frame_if_due(Instant::now())?;
        }
    }

    fn follow_terminal(&mut self) {
        let link = &mut self.session.link;
        if self.viewer.fit_to(link.size(), link.colors(), link.glyphs()) {
            link.request_frame();
        }
    }

    fn animation_due_at(&self) -> Option<Instant> {
        self.clock.due_at(self.viewer.view.next_change())
    }

    /// When there is something to send and room for it. With nothing to send, never: idling is free.
    fn next_frame_at(&self, now: Instant) -> Option<Instant> {
        let link = &self.session.link;
        if link.needs_frame() {
            return link.ready_at(if self.is_animating { Urgency::Stream } else { Urgency::Awaited }, now);
        }
        let due_at = self.viewer.motion.due_at(now).into_iter().chain(self.animation_due_at()).min()?;
        Some(due_at.max(link.ready_at(Urgency::Stream, now)?))
    }

    fn send_frame_if_due(&mut self, now: Instant) -> Result<(), Ended> {
        if self.next_frame_at(now).is_none_or(|due_at| due_at > now) {
            return Ok(());
        }
        // A glide or an animation goes on only from a whole picture, or the bottom of the screen might never be sent.
        if !self.session.link.needs_frame() && !self.advance_glide(now) && !self.advance_animation(now) {
            return Ok(());
        }
        self.follow_terminal();
        let link = &mut self.session.link;
        let mut scroll = Scroll::default();
        let sent = link.draw(now, |frame| scroll = self.viewer.draw(frame));
        if self.is_animating {
            self.clock.charge(sent.bytes, link.time_for(sent.bytes).max(now.elapsed()));
            self.is_animating = link.needs_frame();
        }
        if scroll != Scroll::default() {
            self.clock.note_movement(now);
            self.glide.measure(scroll, sent, link);
        }
        Ok(self.session.flush()?)
    }

    /// Returns whether the view has moved.
    fn advance_glide(&mut self, now: Instant) -> bool {
        let steps = self.glide.steps(self.viewer.tile_size_in_cells());
        let Viewer { view, motion, message, .. } = &mut self.viewer;
        let before = view.camera();
        let (columns, rows) = motion.advance(now, steps);
        if (columns, rows) != (0, 0) {
            view.scroll(columns, rows);
            *message = None;
        }
        view.camera() != before
    }

    /// Returns whether the picture may have changed.
    fn advance_animation(&mut self, now: Instant) -> bool {
        self.is_animating = self.animation_due_at().is_some_and(|due_at| due_at <= now);
        if self.is_animating {
            self.viewer.view.set_time(self.clock.tick(now));
        }
        self.is_animating
    }
}
