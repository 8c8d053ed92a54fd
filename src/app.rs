//! The viewer's loop: events in, and the newest state out whenever the link has room.

mod clock;
mod controls;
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
mod watch;
mod zoom;

use std::sync::mpsc::Receiver;
use std::time::{Instant, SystemTime};

use anyhow::Result;
use signal_hook::consts::SIGHUP;

use self::clock::Clock;
use self::controls::{Outcome, Situation};
use self::viewer::{Hints, Viewer};
use crate::camera::Camera;
use crate::load::{Files, Loaded, Source};
use crate::map::TilePos;
use crate::paint::{Colors, Glyphs, Look};
use crate::terminal::pacer::Urgency;
use crate::terminal::session::{Ended, Options, Session};

pub(crate) struct Settings {
    pub look: Look,
    /// `None` leaves the choice to the terminal's answers.
    pub colors: Option<Colors>,
    pub glyphs: Option<Glyphs>,
    pub fits: bool,
    pub start: Start,
    pub speed: f64,
    pub has_status: bool,
    pub may_shift: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Start {
    Corner(Camera),
    Centre(TilePos),
}

/// Shows a map, which `files` held at `loaded_at`, until the user quits. Returns the problems that it last had.
pub(crate) fn run(
    source: Source,
    loaded: Loaded,
    files: Files,
    loaded_at: SystemTime,
    settings: &Settings,
) -> Result<Vec<crate::Problem>> {
    let options = Options {
        may_shift: settings.may_shift,
        ascii_only: settings.glyphs == Some(Glyphs::Ascii),
        colors_are_chosen: settings.colors.is_some(),
    };
    let session = Session::open(options)?;
    let reloads = if files.touched.is_empty() {
        None
    } else {
        Some(watch::spawn(source, files.touched, loaded_at, session.waker()?))
    };
    let viewer = Viewer::new(loaded, settings);
    let mut app = App {
        session,
        viewer,
        settings,
        reloads,
        clock: Clock::new(Instant::now()),
        hints: Hints::default(),
        is_animating: false,
        glide_steps: 1,
    };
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

struct App<'a> {
    session: Session,
    viewer: Viewer,
    settings: &'a Settings,
    reloads: Option<Receiver<watch::Reload>>,
    clock: Clock,
    hints: Hints,
    /// The frame that is going out is one of animation alone.
    is_animating: bool,
    /// How many steps of a glide one frame may join.
    glide_steps: u32,
}

impl App<'_> {
    fn run(&mut self) -> Result<(), Ended> {
        let (mut events, mut wake_at) = (Vec::new(), Some(Instant::now()));
        loop {
            self.session.wait(wake_at, &mut events)?;
            for reload in self.reloads.iter().flat_map(Receiver::try_iter) {
                self.viewer.reload(reload);
                self.session.is_stale = true;
            }
            self.follow_terminal();
            let now = Instant::now();
            let situation =
                Situation { now, reports_releases: self.session.reports_releases, is_behind: self.session.is_stale };
            for event in events.drain(..) {
                match self.viewer.handle(event, situation) {
                    Outcome::Nothing => {}
                    Outcome::Draw => (self.session.is_stale, self.is_animating) = (true, false),
                    Outcome::Redraw => self.session.redraw(),
                    Outcome::Suspend => {
                        self.viewer.motion.let_go();
                        self.session.suspend()?;
                    }
                    Outcome::Quit => return Ok(()),
                }
            }
            self.clock.set_paused(self.viewer.is_paused, now);
            self.step(Instant::now())?;
            wake_at = self.next_step_at(Instant::now());
        }
    }

    fn follow_terminal(&mut self) {
        let Session { probe, size, .. } = &self.session;
        let (colors, glyphs) = (
            self.settings.colors.unwrap_or_else(|| probe.colors()),
            self.settings.glyphs.unwrap_or_else(|| probe.glyphs(size.width)),
        );
        self.session.is_stale |= self.viewer.fit_to(*size, colors, glyphs);
    }

    /// When there is something to send and room for it. With nothing to send, never: idling is free.
    fn next_step_at(&self, now: Instant) -> Option<Instant> {
        if self.session.is_stale {
            return Some(self.session.ready_at(if self.is_animating { Urgency::Stream } else { Urgency::Asked }, now));
        }
        let due_at = self
            .viewer
            .motion
            .due_at(now)
            .into_iter()
            .chain(self.clock.due_at(self.viewer.view.next_change()))
            .min()?;
        Some(due_at.max(self.session.ready_at(Urgency::Stream, now)))
    }

    fn step(&mut self, now: Instant) -> Result<(), Ended> {
        if self.next_step_at(now).is_none_or(|at| at > now) {
            return Ok(());
        }
        // A glide or an animation goes on only from a whole picture, or the bottom of the screen might never be sent.
        if !self.session.is_stale {
            let (before, (columns, rows)) =
                (self.viewer.view.camera(), self.viewer.motion.advance(now, self.glide_steps));
            if (columns, rows) != (0, 0) {
                self.viewer.view.scroll(columns, rows);
                self.viewer.message = None;
            }
            self.is_animating = false;
            if self.viewer.view.camera() == before {
                if self.clock.due_at(self.viewer.view.next_change()).is_none_or(|at| at > now) {
                    return Ok(());
                }
                self.viewer.view.set_time(self.clock.tick(now));
                self.is_animating = true;
            }
        }
        self.follow_terminal();
        self.viewer.draw(self.session.buffer(), &mut self.hints);
        let sent = self.session.present(&self.hints.scrolls, &self.hints.urgent)?;
        if self.is_animating {
            self.clock.charge(self.session.pacer.time_for(sent.bytes).max(now.elapsed()));
            self.is_animating = !sent.is_complete;
        }
        if let Some(scroll) = self.hints.scrolls.first() {
            self.clock.note_movement(now);
            // Where a step repaints much more than its strip, as over a fixed sky, a longer step costs little more.
            let size = self.session.size;
            let strip = if scroll.columns != 0 { size.height } else { 0 } as usize
                + if scroll.rows != 0 { size.width } else { 0 } as usize;
            self.glide_steps = (sent.changed / (2 * strip).max(1)).max(1) as u32;
        }
        Ok(())
    }
}
