//! Drives a program on this process's own terminal.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use super::{App, FrameLoop, Request};
use crate::terminal::link::LinkOptions;
use crate::terminal::session::Session;

/// Runs a program until it quits, and returns it. The terminal is put back however it ends, and a panic's message is
/// printed after that, where it can be read. For other [`LinkOptions`], or a waker, use [`Session::run`].
///
/// # Errors
/// If there is no terminal, or it cannot be read or written.
pub fn run<A: App>(app: A) -> io::Result<A> {
    Session::open(LinkOptions::default())?.run(app)
}

impl Session {
    /// Runs a program until it quits, puts the terminal back, and returns the program.
    ///
    /// SIGHUP, SIGINT, SIGTERM and SIGQUIT end the process once the terminal is put back. If the process has a handler of
    /// its own for the signal, that is called and this function returns. A signal that is ignored stays so.
    ///
    /// # Errors
    /// If the terminal cannot be read or written.
    pub fn run<A: App>(mut self, app: A) -> io::Result<A> {
        let mut frames = FrameLoop::new(app, Instant::now());
        frames.input_check = Arc::new(self.input_check()?);
        self.run_until_quit(&mut frames).inspect_err(|error| self.note_error(error))?;
        Ok(frames.app)
    }

    fn run_until_quit(&mut self, frames: &mut FrameLoop<impl App>) -> io::Result<()> {
        while !self.is_asked_to_end() {
            while let Some(request) = frames.handle_input(&mut self.link, Instant::now()) {
                match request {
                    Request::Redraw => {
                        self.link.redraw();
                        self.follow_size();
                    }
                    Request::Suspend => self.suspend()?,
                    Request::Quit => return Ok(()),
                }
            }
            frames.send_frame_if_due(&mut self.link, Instant::now);
            self.flush()?;
            self.wait(frames.next_frame_at(&self.link, Instant::now()))?;
        }
        Ok(())
    }
}
