//! Catches signals while a session lasts, and lets them act as before once it has ended.
//!
//! signal-hook never removes a handler that it has installed, and only unsafe code could. So a signal that had its
//! default action keeps a handler for good, which takes that action whenever no session is open.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use rustix::process::{getpgrp, getsid};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
use signal_hook::{SigId, flag, low_level};

const TERMINATING: [i32; 4] = [SIGHUP, SIGINT, SIGTERM, SIGQUIT];

/// What the process does with a signal, apart from our catching it.
#[derive(Clone, Copy, PartialEq)]
enum Disposition {
    Default,
    Ignored,
    Handled,
}

impl Disposition {
    /// Reads it from the text of `/proc/self/status`. A system without that file gives `Default`.
    fn read(status: &str, signal: i32) -> Self {
        let is_listed = |label: &str| {
            let mask = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix(label)?.trim(), 16).ok());
            mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
        };
        match (is_listed("SigIgn:"), is_listed("SigCgt:")) {
            (true, _) => Self::Ignored,
            (_, true) => Self::Handled,
            _ => Self::Default,
        }
    }
}

/// The state that all the sessions of a process share.
struct Process {
    /// The signals that have been caught at some time, each with the disposition that it had before that.
    dispositions: Vec<(i32, Disposition)>,
    open_sessions: usize,
    /// The handlers that stand in for default actions act only while this is true.
    has_no_session: Arc<AtomicBool>,
}

impl Process {
    fn lock() -> MutexGuard<'static, Self> {
        static PROCESS: LazyLock<Mutex<Process>> = LazyLock::new(|| {
            Mutex::new(Process { dispositions: Vec::new(), open_sessions: 0, has_no_session: Arc::default() })
        });
        PROCESS.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set_open_sessions(&mut self, count: usize) {
        self.open_sessions = count;
        self.has_no_session.store(count == 0, Ordering::SeqCst);
    }

    /// Finds out a signal's disposition. If it is the default, this installs the handler that stands in for it.
    fn prepare(&mut self, signal: i32, status: &str) -> io::Result<Disposition> {
        if let Some(&(_, known)) = self.dispositions.iter().find(|(number, _)| *number == signal) {
            return Ok(known);
        }
        let disposition = Disposition::read(status, signal);
        // The kernel discards SIGTSTP where no shell could continue the job, but the stand-in would stop it for good.
        let has_effect = TERMINATING.contains(&signal) || (signal == SIGTSTP && has_job_control());
        if disposition == Disposition::Default && has_effect {
            flag::register_conditional_default(signal, self.has_no_session.clone())?;
        }
        if disposition != Disposition::Ignored {
            self.dispositions.push((signal, disposition));
        }
        Ok(disposition)
    }
}

/// Whether a shell could continue us after a stop. One that has job control gives each job a process group of its own.
/// Under `ssh -t`, `xterm -e` or `docker exec` we are still in the group of the session's leader.
pub(super) fn has_job_control() -> bool {
    getsid(None).is_ok_and(|leader| leader != getpgrp())
}

struct CaughtSignal {
    number: i32,
    disposition: Disposition,
    is_pending: Arc<AtomicBool>,
}

/// The signals that one session catches. Dropping it ends the process if a signal has asked for that meanwhile, unless
/// the program has a handler of its own for that signal.
pub(super) struct Signals {
    caught: Vec<CaughtSignal>,
    actions: Vec<SigId>,
}

impl Signals {
    /// Starts to catch signals. Each one that comes writes a byte to `wake_ups`.
    pub fn catch(wake_ups: &UnixStream) -> io::Result<Self> {
        let status = std::fs::read("/proc/self/status").unwrap_or_default();
        let status = String::from_utf8_lossy(&status);
        // This is declared before the lock is taken, so that an error releases the lock before dropping it.
        let mut signals = Self { caught: Vec::new(), actions: Vec::new() };
        let mut process = Process::lock();
        let count = process.open_sessions + 1;
        process.set_open_sessions(count);
        for number in TERMINATING.into_iter().chain([SIGTSTP, SIGCONT, SIGWINCH]) {
            let disposition = process.prepare(number, &status)?;
            // An ignored signal stays so, as under `nohup`. These two only bring news, so catching them harms no one.
            if disposition == Disposition::Ignored && !matches!(number, SIGCONT | SIGWINCH) {
                continue;
            }
            let is_pending = Arc::new(AtomicBool::new(false));
            signals.actions.push(flag::register(number, is_pending.clone())?);
            signals.actions.push(low_level::pipe::register(number, wake_ups.try_clone()?)?);
            signals.caught.push(CaughtSignal { number, disposition, is_pending });
        }
        Ok(signals)
    }

    fn pending_flag(&self, number: i32) -> Option<&AtomicBool> {
        self.caught.iter().find(|signal| signal.number == number).map(|signal| &*signal.is_pending)
    }

    /// Returns whether this signal has come since it was last taken.
    pub fn take(&self, number: i32) -> bool {
        self.pending_flag(number).is_some_and(|is_pending| is_pending.swap(false, Ordering::SeqCst))
    }

    /// Acts as if SIGHUP had come. A terminal may go away without that signal ever being sent.
    pub fn note_hang_up(&self) {
        if let Some(is_pending) = self.pending_flag(SIGHUP) {
            is_pending.store(true, Ordering::SeqCst);
        }
    }

    /// The signals that have asked the program to end. They stay pending, so that dropping `self` acts on them.
    fn terminating(&self) -> impl Iterator<Item = &CaughtSignal> {
        self.caught.iter().filter(|it| TERMINATING.contains(&it.number) && it.is_pending.load(Ordering::SeqCst))
    }

    /// The first signal that has asked the program to end.
    pub fn termination(&self) -> Option<i32> {
        self.terminating().next().map(|signal| signal.number)
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        let mut process = Process::lock();
        let count = process.open_sessions - 1;
        process.set_open_sessions(count);
        // Unregistering also closes each action's copy of the socket.
        for &action in &self.actions {
            low_level::unregister(action);
        }
        if let Some(signal) = self.terminating().find(|signal| signal.disposition == Disposition::Default) {
            // Dying of the signal tells the parent what happened.
            let _ = low_level::emulate_default_handler(signal.number);
        }
    }
}
