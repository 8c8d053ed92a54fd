//! Runs a [`Link`] on this process's own terminal. Dropping the session puts the terminal back, on a panic too.

use std::io;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use nix::sys::signal::Signal::{SIGCONT, SIGHUP, SIGTSTP, SIGWINCH};

use super::environment::Environment;
use super::link::{Link, LinkOptions};
use super::multiplexer::Pane;
use super::pane::{self, Surroundings};
use super::panics::HeldPanics;
use super::signals;
use super::tty::{self, Tty, Waker};
use crate::debug::short_debug;

/// This is how far we are in finding out how our pane lies in a multiplexer.
enum PaneInquiry {
    Due,
    Running(Receiver<Option<Surroundings>>),
    Done,
}

/// A session holds this process's own terminal in raw mode, with a [`Link`] to it. Dropping the session puts the
/// terminal back.
///
/// While a session is open, a panic on any thread is not reported. The process's panic hook is called for it once the
/// terminal is put back, where its message can be read.
///
/// ```no_run
/// use tilescroll::link::{LinkOptions, Session};
/// use tilescroll::runtime::App;
///
/// fn play(game: impl App) -> std::io::Result<()> {
///     let session = Session::open(LinkOptions::default())?;
///     let waker = session.waker();
///     // This makes the loop call `App::poll`.
///     std::thread::spawn(move || waker.wake());
///     session.run(game).map(drop)
/// }
/// ```
pub struct Session {
    /// The link knows the terminal's size and colours.
    pub link: Link,
    /// This is dropped before `tty`, which may end the process for a signal.
    _held_panics: HeldPanics,
    tty: Tty,
    pane_inquiry: PaneInquiry,
}

short_debug!(Session, |it| { link: it.link });

impl Session {
    /// Puts the terminal in raw mode and starts the link.
    ///
    /// # Errors
    /// If there is no terminal.
    pub fn open(options: LinkOptions) -> io::Result<Self> {
        let tty = Tty::new()?;
        enable_raw_mode()?;
        let mut link =
            Link::new(Environment::read(), options, tty::terminal_size().unwrap_or_default(), Instant::now());
        link.set_reported_cell_size(tty::cell_size());
        let mut session = Self { link, _held_panics: HeldPanics::start(), tty, pane_inquiry: PaneInquiry::Due };
        session.flush()?;
        Ok(session)
    }

    /// Lets another thread make the loop call [`App::poll`](crate::runtime::App::poll).
    pub fn waker(&self) -> Waker {
        self.tty.waker()
    }

    /// Returns a function that tells whether [`wait`](Self::wait) has input, a signal or a wake-up to return at once.
    pub(crate) fn input_check(&self) -> io::Result<impl Fn() -> bool + Send + Sync + 'static> {
        self.tty.input_check()
    }

    /// Writes as much of the link's output as the terminal takes at once.
    pub(crate) fn flush(&mut self) -> io::Result<()> {
        if !self.link.output().is_empty() {
            let written = self.tty.write(self.link.output())?;
            self.link.consume(written);
        }
        Ok(())
    }

    /// Sleeps until something happens, or until a time, and passes on to the link whatever did.
    pub(crate) fn wait(&mut self, until: Option<Instant>) -> io::Result<()> {
        self.exchange(until)?;
        if self.is_asked_to_end() {
            return Ok(());
        }
        if self.tty.signals.take(SIGTSTP) {
            self.suspend()?;
        }
        if self.tty.signals.take(SIGCONT) {
            // We were stopped from outside, and the shell may have changed any mode since.
            disable_raw_mode()?;
            self.resume()?;
        }
        if self.tty.signals.take(SIGWINCH) {
            self.follow_size();
        }
        self.follow_pane();
        Ok(())
    }

    /// Whether a signal such as SIGTERM has come. It takes effect when the session is dropped.
    pub(crate) fn is_asked_to_end(&self) -> bool {
        self.tty.signals.termination().is_some()
    }

    /// Takes note of an error from the terminal. EIO means a hang-up, for which SIGHUP itself may never come.
    pub(crate) fn note_error(&self, error: &io::Error) {
        if error.raw_os_error() == Some(rustix::io::Errno::IO.raw_os_error()) {
            self.tty.signals.note_hang_up();
        }
    }

    fn exchange(&mut self, until: Option<Instant>) -> io::Result<()> {
        let mut buffer = [0; 4096];
        let until = until.into_iter().chain(self.link.deadline()).min();
        let bytes = self.tty.wait(until, !self.link.output().is_empty(), &mut buffer)?;
        self.link.receive(bytes, Instant::now());
        self.flush()
    }

    /// Reads the terminal's size again, and paints everything.
    pub(crate) fn follow_size(&mut self) {
        self.link.set_reported_cell_size(tty::cell_size());
        self.link.resize(tty::terminal_size().unwrap_or_default());
        // Splitting or zooming a pane shows only as a new size.
        self.pane_inquiry = PaneInquiry::Due;
    }

    /// Asks the multiplexer about our pane on another thread, so that a busy multiplexer cannot hold up the keys.
    fn follow_pane(&mut self) {
        if self.link.take_inquiry_request() {
            self.pane_inquiry = PaneInquiry::Due;
        }
        match &self.pane_inquiry {
            PaneInquiry::Due => {
                let Some(multiplexer) = self.link.multiplexer() else { return };
                self.pane_inquiry = PaneInquiry::Done;
                if pane::can_ask(multiplexer) {
                    let (sender, receiver) = mpsc::channel();
                    let columns = self.link.size().width;
                    let waker = self.waker();
                    let report = move |answer| {
                        // If no one listens, a newer inquiry has taken this one's place.
                        let _ = sender.send(answer);
                        waker.wake();
                    };
                    std::thread::spawn(move || pane::inquire(multiplexer, columns, report));
                    self.pane_inquiry = PaneInquiry::Running(receiver);
                }
            }
            PaneInquiry::Running(receiver) => {
                for answer in receiver.try_iter() {
                    self.link.set_pane(answer.as_ref().map_or(Pane::FullWidth, |answer| answer.pane));
                    self.link.set_outer_terminal(answer.as_ref().map_or("", |answer| &answer.outer_terminal));
                }
            }
            PaneInquiry::Done => {}
        }
    }

    /// Gives the shell back until the job goes on. It does nothing where there is no shell.
    pub(crate) fn suspend(&mut self) -> io::Result<()> {
        if signals::has_job_control() {
            self.close()?;
            self.tty.stop()?;
            self.resume()?;
        }
        Ok(())
    }

    fn resume(&mut self) -> io::Result<()> {
        enable_raw_mode()?;
        self.link.reopen(Instant::now());
        self.follow_size();
        self.flush()
    }

    /// Puts the terminal back. Raw mode ends last, or the shell would read the answers that are still on their way.
    fn close(&mut self) -> io::Result<()> {
        if !self.link.is_open() {
            return Ok(());
        }
        self.link.close(Instant::now());
        let mut drained = self.flush();
        // After a hang-up there is no one to give the answers.
        let is_hung_up = self.tty.signals.termination() == Some(SIGHUP);
        while drained.is_ok() && !is_hung_up && !self.link.is_done(Instant::now()) {
            drained = self.exchange(None);
        }
        disable_raw_mode().and(drained)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // If this fails the terminal is gone, and there is nowhere to say so.
        let _ = self.close();
    }
}
