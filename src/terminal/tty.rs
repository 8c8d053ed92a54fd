//! The terminal device: its modes and their undoing, signals, and reads and writes that never block.

use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use crossterm::{cursor, queue};
use ratatui::layout::Size;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};
use rustix::io::Errno;
use rustix::stdio::{stdin, stdout};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP, SIGWINCH};

use super::presenter::RESTORE;

/// Focus changes, drags, and mouse positions past column 223. crossterm's own would report every move of the pointer.
const REPORTS_ON: &[u8] = b"\x1b[?1004h\x1b[?1002h\x1b[?1006h";
const REPORTS_OFF: &[u8] = b"\x1b[?1006l\x1b[?1002l\x1b[?1004l";
/// Turns on the kitty keyboard protocol with releases, and asks which parts of it took.
const PUSH_KEYBOARD: &[u8] = b"\x1b[>3u\x1b[?u";
const POP_KEYBOARD: &[u8] = b"\x1b[<u";

/// Wakes [`Tty::wait`] from another thread.
pub(crate) struct Waker(UnixStream);

impl Waker {
    pub fn wake(&self) {
        // If the socket is full, the wake-up is on its way already.
        let _ = (&self.0).write(&[0]);
    }
}

pub(super) struct Tty {
    /// What the terminal has not taken yet.
    outbox: Vec<u8>,
    alarm: UnixStream,
    alarm_handle: UnixStream,
    signals: Vec<(i32, Arc<AtomicBool>)>,
    has_pushed_keyboard: bool,
}

pub(crate) fn is_present() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// The size of the terminal on standard output, if there is one.
pub(crate) fn size() -> Option<Size> {
    rustix::termios::tcgetwinsize(stdout()).ok().map(|size| Size::new(size.ws_col, size.ws_row))
}

impl Tty {
    pub fn new() -> io::Result<Self> {
        let (alarm, alarm_handle) = UnixStream::pair()?;
        alarm.set_nonblocking(true)?;
        alarm_handle.set_nonblocking(true)?;
        let mut signals = Vec::new();
        for signal in [SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGTSTP, SIGCONT, SIGWINCH] {
            let flag = Arc::new(AtomicBool::new(false));
            signal_hook::flag::register(signal, flag.clone())?;
            signal_hook::low_level::pipe::register(signal, alarm_handle.try_clone()?)?;
            signals.push((signal, flag));
        }
        Ok(Self { outbox: Vec::new(), alarm, alarm_handle, signals, has_pushed_keyboard: false })
    }

    pub fn waker(&self) -> io::Result<Waker> {
        self.alarm_handle.try_clone().map(Waker)
    }

    /// Queues the modes that the viewer needs.
    pub fn enter(&mut self) -> io::Result<()> {
        enable_raw_mode()?;
        queue!(self.outbox, EnterAlternateScreen, cursor::Hide)?;
        self.queue(REPORTS_ON);
        Ok(())
    }

    /// Only for a terminal that has said that it knows the protocol: others take this for "restore cursor".
    pub fn push_keyboard(&mut self) {
        if !std::mem::replace(&mut self.has_pushed_keyboard, true) {
            self.queue(PUSH_KEYBOARD);
        }
    }

    /// Queues the undoing of every mode, after any half-written frame. Raw mode stays, for the last replies.
    pub fn leave_screen(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.has_pushed_keyboard) {
            self.queue(POP_KEYBOARD);
        }
        self.queue(REPORTS_OFF);
        self.queue(RESTORE);
        queue!(self.outbox, cursor::Show, LeaveAlternateScreen)
    }

    pub fn leave_raw_mode(&mut self) -> io::Result<()> {
        self.outbox.clear();
        disable_raw_mode()
    }

    pub fn queue(&mut self, bytes: &[u8]) {
        self.outbox.extend_from_slice(bytes);
    }

    pub fn is_backed_up(&self) -> bool {
        !self.outbox.is_empty()
    }

    /// Writes as much as the terminal takes.
    pub fn flush(&mut self) -> io::Result<()> {
        if self.outbox.is_empty() {
            return Ok(());
        }
        // The shell shares these flags, so they are changed only for the moment of the write.
        let flags = fcntl_getfl(stdout())?;
        fcntl_setfl(stdout(), flags | OFlags::NONBLOCK)?;
        let written = rustix::io::write(stdout(), &self.outbox);
        fcntl_setfl(stdout(), flags)?;
        match written {
            Ok(count) => drop(self.outbox.drain(..count)),
            Err(Errno::AGAIN | Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// Sleeps until there is input, a signal or a wake-up, or until a time. Returns the input.
    pub fn wait<'a>(&mut self, until: Option<Instant>, input: &'a mut [u8]) -> io::Result<&'a [u8]> {
        let timeout = until.and_then(|until| Timespec::try_from(until.saturating_duration_since(Instant::now())).ok());
        let mut waits = [
            PollFd::from_borrowed_fd(stdin(), PollFlags::IN),
            PollFd::new(&self.alarm, PollFlags::IN),
            PollFd::from_borrowed_fd(stdout(), PollFlags::OUT),
        ];
        match poll(&mut waits[..2 + usize::from(self.is_backed_up())], timeout.as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let [readable, woken, writable] = waits.map(|wait| !wait.revents().is_empty());
        if woken {
            let _ = self.alarm.read(&mut [0; 64]);
        }
        if writable {
            self.flush()?;
        }
        match readable.then(|| rustix::io::read(stdin(), &mut *input)) {
            Some(Ok(0)) => Err(Errno::IO.into()),
            Some(Ok(count)) => Ok(&input[..count]),
            None | Some(Err(Errno::AGAIN | Errno::INTR)) => Ok(&[]),
            Some(Err(error)) => Err(error.into()),
        }
    }

    /// A signal that has come since it was last taken.
    pub fn take_signal(&self) -> Option<i32> {
        self.signals.iter().find(|(_, flag)| flag.swap(false, Ordering::Relaxed)).map(|(signal, _)| *signal)
    }

    /// False where ssh started the program itself, with no shell that could bring it back.
    pub fn can_stop() -> bool {
        std::env::var_os("SSH_CONNECTION").is_none()
            || rustix::process::getsid(None).ok() != Some(rustix::process::getpgrp())
    }

    /// Stops the job, as Ctrl-Z does outside raw mode, and returns when it goes on.
    pub fn stop(&self) -> io::Result<()> {
        if rustix::termios::tcgetpgrp(stdin()).ok() == Some(rustix::process::getpgrp()) {
            rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
        }
        signal_hook::low_level::raise(SIGSTOP)?;
        let of_this_stop = self.signals.iter().filter(|(signal, _)| matches!(*signal, SIGTSTP | SIGCONT));
        of_this_stop.for_each(|(_, flag)| flag.store(false, Ordering::Relaxed));
        Ok(())
    }
}
