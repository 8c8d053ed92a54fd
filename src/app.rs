//! The viewer. This file connects it to the process's terminal and files. Nothing below it does I/O.

mod clock;
mod cursor;
mod document;
mod effort;
mod frames;
mod glide;
mod history;
mod keymap;
mod list;
mod motion;
mod overlay;
mod panels;
mod pointer;
mod search;
mod status;
#[cfg(test)]
mod tests;
mod text_field;
mod thumbnail;
mod viewer;
mod zoom;

use std::time::Instant;

use anyhow::Result;
use signal_hook::consts::SIGHUP;

use self::frames::FrameLoop;
use self::viewer::{Request, Viewer};
use crate::camera::Camera;
use crate::diff::Comparison;
use crate::geometry::TilePos;
use crate::map::Problem;
use crate::paint::Look;
use crate::source::worker::{Watch, Worker};
use crate::source::{Catalog, Loaded, Source};
use crate::terminal::link::LinkOptions;
use crate::terminal::session::{Ended, Session};

/// What the command line has chosen.
pub(crate) struct Settings {
    pub look: Look,
    pub link: LinkOptions,
    /// The zoom starts out fitted to the screen.
    pub fits: bool,
    /// The cell at the top left of each map when it is first opened.
    pub corner: Option<Camera>,
    pub start: Start,
    /// Columns a second while a key is held.
    pub speed: f64,
    pub has_status: bool,
}

/// What is on the screen first.
#[derive(Clone)]
pub(crate) enum Start {
    /// A part of the map that has something to look at.
    Anywhere,
    Center(TilePos),
    /// The first match of this text.
    Search(String),
    /// The list of maps.
    List,
    FirstChange,
}

/// What there is to see.
pub(crate) enum Content {
    /// `open` is the one that is loaded already, with its index.
    Maps {
        catalog: Catalog,
        open: Option<(usize, Loaded)>,
    },
    Comparison(Comparison),
}

/// Where more maps come from.
pub(crate) struct Files {
    pub source: Source,
    /// That of the map which is open already.
    pub watch: Option<Watch>,
}

/// Runs the viewer until the user quits. Returns the problems of the map that was open last.
pub(crate) fn run(content: Content, files: Option<Files>, settings: &Settings) -> Result<Vec<Problem>> {
    let mut session = Session::open(settings.link)?;
    let waker = session.waker();
    let worker = files.map(|Files { source, watch }| Worker::spawn(source, watch, move || waker.wake()));
    let now = Instant::now();
    let mut frames = FrameLoop::new(Viewer::new(content, settings, now), now);
    frames.input_check = session.input_check()?;
    match run_until_quit(&mut frames, &mut session, worker.as_ref()) {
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

fn run_until_quit(frames: &mut FrameLoop, session: &mut Session, worker: Option<&Worker>) -> Result<(), Ended> {
    loop {
        session.wait(frames.next_frame_at(&session.link, Instant::now()))?;
        for report in worker.iter().flat_map(|worker| worker.reports.try_iter()) {
            frames.viewer.receive(report);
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
        for job in frames.viewer.take_jobs() {
            if let Some(worker) = worker {
                worker.start(job);
            }
        }
        frames.send_frame_if_due(&mut session.link, Instant::now);
        session.flush()?;
    }
}
