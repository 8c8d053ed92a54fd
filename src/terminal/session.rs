//! A [`Link`] on this process's own terminal. Dropping the session puts the terminal back, on a panic too.

use std::io;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGTSTP, SIGWINCH};

use super::environment::Environment;
use super::link::{Link, LinkOptions};
use super::multiplexer::Pane;
use super::pane::{self, Surroundings};
use super::tty::{self, Tty, Waker};
use crate::debug::short_debug;

/// Why a session cannot go on. [`Session`] has an example.
#[derive(Debug)]
pub enum Ended {
    /// A signal asks the program to end. A terminal that is gone counts as `SIGHUP`.
    Signal(i32),
    /// The terminal could not be read or written.
    Failed(io::Error),
}

impl From<io::Error> for Ended {
    fn from(error: io::Error) -> Self {
        // The signal may never come, but this means the same.
        let is_hang_up = error.raw_os_error() == Some(rustix::io::Errno::IO.raw_os_error());
        if is_hang_up { Self::Signal(SIGHUP) } else { Self::Failed(error) }
    }
}

/// Where we are in finding out how our pane lies in a multiplexer.
enum PaneInquiry {
    Due,
    Running(Receiver<Option<Surroundings>>),
    Done,
}

/// Owns the terminal of standard output, and carries the link's bytes.
///
/// ```no_run
/// use tilescroll::link::{Ended, LinkOptions, Session};
///
/// let mut session = Session::open(LinkOptions::default())?;
/// let waker = session.waker();
/// std::thread::spawn(move || waker.wake());
/// if let Err(Ended::Signal(number)) = session.wait(None) {
///     drop(session);
///     eprintln!("ended by signal {number}");
/// }
/// # std::io::Result::Ok(())
/// ```
pub struct Session {
    /// Draw on it, and take input from it.
    pub link: Link,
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
        let mut session = Self { link, tty, pane_inquiry: PaneInquiry::Due };
        session.flush()?;
        Ok(session)
    }

    /// Lets another thread end a [`wait`](Self::wait).
    pub fn waker(&self) -> Waker {
        self.tty.waker()
    }

    /// A function that tells whether [`wait`](Self::wait) has input, a signal or a wake-up to return at once.
    pub(crate) fn input_check(&self) -> io::Result<impl Fn() -> bool + Send + Sync + 'static> {
        self.tty.input_check()
    }

    /// Writes as much of the link's output as the terminal takes at once.
    ///
    /// # Errors
    /// If the write fails.
    pub fn flush(&mut self) -> io::Result<()> {
        if !self.link.output().is_empty() {
            let written = self.tty.write(self.link.output())?;
            self.link.consume(written);
        }
        Ok(())
    }

    /// Sleeps until something happens, or until a time, and passes on to the link whatever did.
    ///
    /// # Errors
    /// If the program should end.
    pub fn wait(&mut self, until: Option<Instant>) -> Result<(), Ended> {
        self.exchange(until)?;
        while let Some(signal) = self.tty.take_signal() {
            match signal {
                SIGWINCH => self.redraw(),
                SIGTSTP => self.suspend()?,
                // We were stopped from outside, and the shell may have changed any mode since.
                SIGCONT => disable_raw_mode().and_then(|()| self.resume())?,
                _ => return Err(Ended::Signal(signal)),
            }
        }
        self.follow_pane();
        Ok(())
    }

    fn exchange(&mut self, until: Option<Instant>) -> io::Result<()> {
        let mut buffer = [0; 4096];
        let until = until.into_iter().chain(self.link.deadline()).min();
        let bytes = self.tty.wait(until, !self.link.output().is_empty(), &mut buffer)?;
        self.link.receive(bytes, Instant::now());
        self.flush()
    }

    /// Reads the terminal's size again, and paints everything.
    pub fn redraw(&mut self) {
        self.link.set_reported_cell_size(tty::cell_size());
        self.link.resize(tty::terminal_size().unwrap_or_default());
        // Splitting or zooming a pane shows only as a new size.
        self.pane_inquiry = PaneInquiry::Due;
    }

    /// Asks on another thread, so that a busy multiplexer cannot hold up the keys.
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
    ///
    /// # Errors
    /// If the terminal cannot be written.
    pub fn suspend(&mut self) -> io::Result<()> {
        if Tty::can_stop() {
            self.close()?;
            self.tty.stop()?;
            self.resume()?;
        }
        Ok(())
    }

    fn resume(&mut self) -> io::Result<()> {
        enable_raw_mode()?;
        self.link.reopen(Instant::now());
        self.redraw();
        self.flush()
    }

    /// Raw mode ends last, or the shell would read the answers that are still on their way.
    fn close(&mut self) -> io::Result<()> {
        if !self.link.is_open() {
            return Ok(());
        }
        self.link.close(Instant::now());
        let mut drained = self.flush();
        while drained.is_ok() && !self.link.is_done(Instant::now()) {
            drained = self.exchange(None);
        }
        disable_raw_mode().and(drained)
    }

    /// Ends without waiting for answers. After a hang-up there is no one to give them.
    pub fn abandon(mut self) {
        self.link.close(Instant::now());
        let _ = self.flush();
        let _ = disable_raw_mode();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // If this fails the terminal is gone, and there is nowhere to say so.
        let _ = self.close();
    }
}
