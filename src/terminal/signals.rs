//! Catches signals while a session lasts, and gives each its earlier action back when the session ends.
//!
//! signal-hook can neither read an action nor restore one, so this calls `sigaction` itself.

#![expect(unsafe_code, reason = "no safe library restores a signal's action")]

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicI32, AtomicU64, AtomicUsize, Ordering::SeqCst};

use nix::errno::Errno;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction};
use rustix::process::{getpgrp, getsid};

const TERMINATING: [Signal; 4] = [Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM, Signal::SIGQUIT];
/// These two only bring news, so they are caught even if the program ignores them.
const NEWS: [Signal; 2] = [Signal::SIGCONT, Signal::SIGWINCH];
const NO_SOCKET: i32 = -1;

/// This has a bit for each signal that has come, by the signal's number.
static PENDING: AtomicU64 = AtomicU64::new(0);
/// The handler wakes the session by writing to this socket.
static SOCKET: AtomicI32 = AtomicI32::new(NO_SOCKET);
/// The socket must stay open while any thread is in the handler.
static RUNNING_HANDLERS: AtomicUsize = AtomicUsize::new(0);

/// A function may have several addresses, so the one that is installed is kept here.
static HANDLER: extern "C" fn(i32) = handle;

extern "C" fn handle(number: i32) {
    let errno = Errno::last_raw();
    RUNNING_HANDLERS.fetch_add(1, SeqCst);
    PENDING.fetch_or(1 << number, SeqCst);
    let socket = SOCKET.load(SeqCst);
    if socket != NO_SOCKET {
        // SAFETY: `Signals::drop` withdraws the socket, and waits for this handler to end, before it is closed.
        let socket = unsafe { BorrowedFd::borrow_raw(socket) };
        // If the socket is full, a wake-up is on its way already.
        let _ = rustix::io::write(socket, &[0]);
    }
    RUNNING_HANDLERS.fetch_sub(1, SeqCst);
    Errno::set_raw(errno);
}

/// Returns the action that the signal had until now.
fn replace_action(signal: Signal, action: &SigAction) -> nix::Result<SigAction> {
    // SAFETY: Each action is either one that the signal had before, or `handle`, which uses only atomics and `write`.
    unsafe { sigaction(signal, action) }
}

fn is_ours(action: &SigAction) -> bool {
    let SigHandler::Handler(handler) = action.handler() else { return false };
    std::ptr::fn_addr_eq(handler, HANDLER)
}

fn bit(signal: Signal) -> u64 {
    1 << signal as i32
}

/// Whether a shell could continue us after a stop. One that has job control gives each job a process group of its own.
/// Under `ssh -t`, `xterm -e` or `docker exec` we are still in the group of the session's leader.
pub(super) fn has_job_control() -> bool {
    getsid(None).is_ok_and(|leader| leader != getpgrp())
}

/// The signals that a session catches. Dropping this raises again any that asked the program to end, which then has
/// its earlier action: it ends the process, or calls the program's own handler.
pub(super) struct Signals {
    earlier_actions: Vec<(Signal, SigAction)>,
    /// The handler writes to this socket, which is kept here so that it stays open.
    _socket: UnixStream,
}

impl Signals {
    /// Starts to catch signals. Each one that comes writes a byte to `wake_ups`.
    ///
    /// # Errors
    /// If another session is open. A process has only one terminal.
    pub fn catch(wake_ups: &UnixStream) -> io::Result<Self> {
        let socket = wake_ups.try_clone()?;
        if SOCKET.compare_exchange(NO_SOCKET, socket.as_raw_fd(), SeqCst, SeqCst).is_err() {
            return Err(io::Error::new(io::ErrorKind::ResourceBusy, "another session has the terminal"));
        }
        PENDING.store(0, SeqCst);
        let mut signals = Self { earlier_actions: Vec::new(), _socket: socket };
        let ours = SigAction::new(SigHandler::Handler(HANDLER), SaFlags::SA_RESTART, SigSet::empty());
        for signal in TERMINATING.into_iter().chain([Signal::SIGTSTP]).chain(NEWS) {
            let earlier = replace_action(signal, &ours)?;
            // An ignored signal stays so, as under `nohup`.
            if matches!(earlier.handler(), SigHandler::SigIgn) && !NEWS.contains(&signal) {
                replace_action(signal, &earlier)?;
                signals.take(signal);
            } else {
                signals.earlier_actions.push((signal, earlier));
            }
        }
        Ok(signals)
    }

    /// Returns whether this signal has come since it was last taken.
    pub fn take(&self, signal: Signal) -> bool {
        PENDING.fetch_and(!bit(signal), SeqCst) & bit(signal) != 0
    }

    /// Acts as if SIGHUP had come. A terminal may go away without that signal ever being sent.
    pub fn note_hang_up(&self) {
        PENDING.fetch_or(bit(Signal::SIGHUP), SeqCst);
    }

    /// The first signal that has asked the program to end. It stays pending, so that dropping `self` acts on it.
    pub fn termination(&self) -> Option<Signal> {
        TERMINATING.into_iter().find(|&signal| PENDING.load(SeqCst) & bit(signal) != 0)
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        for (signal, earlier) in &self.earlier_actions {
            // A handler that the program has installed meanwhile stays.
            if let Ok(current) = replace_action(*signal, earlier)
                && !is_ours(&current)
            {
                let _ = replace_action(*signal, &current);
            }
        }
        SOCKET.store(NO_SOCKET, SeqCst);
        while RUNNING_HANDLERS.load(SeqCst) > 0 {
            std::thread::yield_now();
        }
        let pending = PENDING.load(SeqCst);
        for signal in TERMINATING.into_iter().filter(|&signal| pending & bit(signal) != 0) {
            // Dying of the signal tells the parent what happened.
            let _ = raise(signal);
        }
    }
}
