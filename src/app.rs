//! The viewer. This file connects it to the process's terminal and files. Nothing below it does I/O.

mod clock;
mod document;
mod effort;
mod frames;
mod glide;
mod goto;
mod keymap;
mod motion;
mod outlines;
mod overlay;
mod panels;
mod pointer;
mod prompt;
mod status;
#[cfg(test)]
mod tests;
mod viewer;
mod zoom;

use std::sync::mpsc::Receiver;
use std::time::Instant;

use anyhow::Result;
use signal_hook::consts::SIGHUP;

use self::frames::FrameLoop;
use self::viewer::{Request, Viewer};
use crate::camera::Camera;
use crate::geometry::TilePos;
use crate::map::Problem;
use crate::paint::Look;
use crate::source::{Loaded, Recorder, Source, watch};
use crate::terminal::link::LinkOptions;
use crate::terminal::session::{Ended, Session};

/// What the command line has chosen.
pub(crate) struct Settings {
    pub look: Look,
    pub link: LinkOptions,
    /// The zoom starts out fitted to the screen.
    pub fits: bool,
    pub start: Start,
    /// Columns a second while a key is held.
    pub speed: f64,
    pub has_status: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Start {
    Corner(Camera),
    Center(TilePos),
}

/// Shows a map, which was loaded through `recorder`, until the user quits. Returns the problems that it last had.
pub(crate) fn run(source: Source, loaded: Loaded, recorder: Recorder, settings: &Settings) -> Result<Vec<Problem>> {
    let mut session = Session::open(settings.link)?;
    let waker = session.waker();
    let reloads = watch::spawn(source, recorder, move || waker.wake());
    let now = Instant::now();
    let mut frames = FrameLoop::new(Viewer::new(loaded, settings, now), now);
    frames.input_check = session.input_check()?;
    match run_until_quit(&mut frames, &mut session, &reloads) {
        Ok(()) => Ok(frames.viewer.view().map().problems().to_vec()),
        Err(Ended::Failed(error)) => Err(error.into()),
        Err(Ended::Signal(signal)) => {
            if signal == SIGHUP {
                session.abandon();
            } else {
                drop(session);
            }
            // Dying of the signal tells the parent what happened.
            signal_hook::low_level::emulate_default_handler(signal)?;
            Ok(Vec::new())
        }
    }
}

fn run_until_quit(
    frames: &mut FrameLoop,
    session: &mut Session,
    reloads: &Receiver<watch::Reload>,
) -> Result<(), Ended> {
    loop {
        session.wait(frames.next_frame_at(&session.link, Instant::now()))?;
        for reload in reloads.try_iter() {
            frames.viewer.reload(reload);
            session.link.request_frame();
        }
        while let Some(request) = frames.handle_input(&mut session.link, Instant::now()) {
            match request {
                Request::Redraw => {
                    session.link.resend_pictures();
                    session.redraw();
                }
                Request::Suspend => session.suspend()?,
                Request::Quit => return Ok(()),
            }
        }
        frames.send_frame_if_due(&mut session.link, Instant::now);
        session.flush()?;
    }
}
