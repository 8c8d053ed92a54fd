//! Reads and writes the terminal device without ever blocking, and asks for its size.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Instant;

use nix::sys::select::{FdSet, select};
use nix::sys::signal::Signal::{SIGCONT, SIGSTOP, SIGTSTP};
use nix::sys::time::{TimeVal, TimeValLike};
use ratatui::layout::Size;
use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl};
use rustix::io::Errno;
use rustix::process::{Signal, getpgrp, kill_current_process_group};
use rustix::stdio::stdout;
use rustix::termios::{tcgetpgrp, tcgetwinsize};

use super::signals::Signals;

/// Wakes a [`Session`](super::session::Session) from another thread. The session has an example.
#[derive(Clone, Debug)]
pub struct Waker(Arc<UnixStream>);

impl Waker {
    /// Makes the session's loop call [`App::poll`](crate::runtime::App::poll) soon.
    pub fn wake(&self) {
        // If the socket is full, a wake-up is on its way already.
        let _ = (&*self.0).write(&[0]);
    }
}

pub(super) struct Tty {
    keyboard: OwnedFd,
    /// Signals and wakers write to the other end of this socket, which ends a wait.
    wake_ups: UnixStream,
    waker: Waker,
    pub signals: Signals,
}

/// Opens the source of keys: standard input, or the controlling terminal if standard input is a pipe.
fn keyboard() -> io::Result<OwnedFd> {
    if io::stdin().is_terminal() {
        io::stdin().as_fd().try_clone_to_owned()
    } else {
        Ok(File::open("/dev/tty")?.into())
    }
}

/// Returns whether there is a terminal to draw on and to take keys from.
pub fn has_terminal() -> bool {
    io::stdout().is_terminal() && keyboard().is_ok()
}

/// Returns whether standard input is a pipe or a file, and not a terminal or /dev/null.
pub fn has_piped_input() -> bool {
    rustix::fs::fstat(io::stdin()).is_ok_and(|status| !FileType::from_raw_mode(status.st_mode).is_char_device())
}

/// Returns the size of the terminal on standard output, if there is one. A serial line or a container may say 0x0.
pub fn terminal_size() -> Option<Size> {
    tcgetwinsize(stdout()).ok().map(|size| Size::new(size.ws_col, size.ws_row))
}

/// Returns a cell's size in pixels, for the terminal on standard output. Many terminals do not say.
pub fn cell_size() -> Option<Size> {
    let size = tcgetwinsize(stdout()).ok()?;
    let width = size.ws_xpixel.checked_div(size.ws_col)?;
    let height = size.ws_ypixel.checked_div(size.ws_row)?;
    super::graphics::plausible_cell_size(width.into(), height.into())
}

impl Tty {
    pub fn new() -> io::Result<Self> {
        let (wake_ups, sender) = UnixStream::pair()?;
        wake_ups.set_nonblocking(true)?;
        sender.set_nonblocking(true)?;
        let signals = Signals::catch(&sender)?;
        Ok(Self { keyboard: keyboard()?, wake_ups, waker: Waker(Arc::new(sender)), signals })
    }

    pub fn waker(&self) -> Waker {
        self.waker.clone()
    }

    /// Returns a function that tells whether there is input, a signal or a wake-up, and takes none of them.
    pub fn input_check(&self) -> io::Result<impl Fn() -> bool + Send + Sync + 'static> {
        let sources = [self.keyboard.try_clone()?, self.wake_ups.try_clone()?.into()];
        Ok(move || {
            let mut readable = FdSet::new();
            sources.iter().for_each(|source| readable.insert(source.as_fd()));
            select(None, &mut readable, None, None, &mut TimeVal::zero()) != Ok(0)
        })
    }

    /// Writes as much as the terminal takes at once, and returns how much that was.
    pub fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        // The shell shares these flags, so they are changed only for the moment of the write.
        let flags = fcntl_getfl(stdout())?;
        fcntl_setfl(stdout(), flags | OFlags::NONBLOCK)?;
        let written = rustix::io::write(stdout(), bytes);
        fcntl_setfl(stdout(), flags)?;
        match written {
            Err(Errno::AGAIN | Errno::INTR) => Ok(0),
            other => Ok(other?),
        }
    }

    /// Sleeps until there is input, a signal or a wake-up, until a time, or if `has_output` until more can be
    /// written. Returns the input, which it reads into `buffer`.
    pub fn wait<'a>(&self, until: Option<Instant>, has_output: bool, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        let mut readable = FdSet::new();
        readable.insert(self.keyboard.as_fd());
        readable.insert(self.wake_ups.as_fd());
        let mut writable = FdSet::new();
        if has_output {
            writable.insert(stdout());
        }
        // The timeout is rounded up, so that it never ends early, and capped, so that it fits a `TimeVal`.
        let micros = |until: Instant| until.saturating_duration_since(Instant::now()).as_micros() + 1;
        let mut timeout = until.map(|until| TimeVal::microseconds(micros(until).min(1 << 40) as i64));
        // `poll` does not work on /dev/tty on macOS.
        match select(None, &mut readable, &mut writable, None, &mut timeout) {
            Ok(_) => {}
            Err(nix::Error::EINTR) => return Ok(&[]),
            Err(error) => return Err(error.into()),
        }
        if readable.contains(self.wake_ups.as_fd()) {
            let _ = (&self.wake_ups).read(&mut [0; 64]);
        }
        if !readable.contains(self.keyboard.as_fd()) {
            return Ok(&[]);
        }
        match rustix::io::read(&self.keyboard, &mut *buffer) {
            // The terminal has hung up.
            Ok(0) => Err(Errno::IO.into()),
            Ok(count) => Ok(&buffer[..count]),
            Err(Errno::AGAIN | Errno::INTR) => Ok(&[]),
            Err(error) => Err(error.into()),
        }
    }

    /// Stops the job, as Ctrl-Z does outside raw mode, and returns when it goes on.
    pub fn stop(&self) -> io::Result<()> {
        if tcgetpgrp(&self.keyboard).ok() == Some(getpgrp()) {
            // The rest of a pipeline, or a wrapper such as `cargo run`, must stop too for the shell to notice.
            kill_current_process_group(Signal::TSTP)?;
        }
        nix::sys::signal::raise(SIGSTOP)?;
        // Both signals came from this stop, so the session has nothing more to do about them.
        self.signals.take(SIGTSTP);
        self.signals.take(SIGCONT);
        Ok(())
    }
}
