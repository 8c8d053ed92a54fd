//! A program on a pseudo-terminal, with an emulator at the other end.

use std::io::{Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::{Child, ExitStatus};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use nix::sys::select::{FdSet, select};
use nix::sys::time::{TimeVal, TimeValLike};
use pty_process::Size;
use pty_process::blocking::{Command, Pty};
use rustix::process::{Pid, Signal};
use rustix::termios::{LocalModes, tcgetattr};

use super::emulator::{Emulator, Kind, cells_of_text, difference};
use super::{Folder, PROGRAM};

pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// This byte marks the end of the output. Terminals ignore it, and the program never sends it.
const END_MARK: u8 = 0;

/// Under `nohup` or a script's `&` some signals are ignored, and children inherit that. A handler is not inherited.
fn stop_ignoring_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let ignored =
            status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
        for signal in [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TSTP].map(Signal::as_raw) {
            if ignored.is_some_and(|mask| mask >> (signal - 1) & 1 == 1) {
                signal_hook::flag::register(signal, Arc::default()).unwrap();
            }
        }
    });
}

pub struct Screen {
    pub emulator: Emulator,
    pub output: Vec<u8>,
    pub child: Child,
    pty: Option<Pty>,
    pts: OwnedFd,
}

impl Screen {
    pub fn viewer(kind: Kind, size: (u16, u16), arguments: &[&str]) -> Self {
        Self::spawn(kind, size, Command::new(PROGRAM).args(arguments).env_clear().env("TERM", "xterm-256color"))
    }

    pub fn spawn(kind: Kind, (columns, rows): (u16, u16), command: Command) -> Self {
        Self::spawn_on(Emulator::new(kind, columns, rows), (columns, rows), command)
    }

    /// The device reports `size`, whatever the emulator's is.
    pub fn spawn_on(emulator: Emulator, (columns, rows): (u16, u16), command: Command) -> Self {
        stop_ignoring_signals();
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(rows, columns)).unwrap();
        let kept = pts.as_fd().try_clone_to_owned().unwrap();
        Self { emulator, output: Vec::new(), child: command.spawn(pts).unwrap(), pty: Some(pty), pts: kept }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.pty.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, columns: u16, rows: u16) {
        self.emulator.resize(columns, rows);
        self.pty.as_ref().unwrap().resize(Size::new(rows, columns)).unwrap();
    }

    pub fn signal(&self, signal: Signal) {
        rustix::process::kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn hang_up(&mut self) {
        self.pty = None;
    }

    /// Takes what output there is, waiting no longer than `wait` for some. Returns whether anything came.
    fn pump(&mut self, wait: Duration) -> bool {
        let mut readable = FdSet::new();
        if let Some(pty) = &self.pty {
            readable.insert(pty.as_fd());
        }
        if select(None, &mut readable, None, None, &mut TimeVal::milliseconds(wait.as_millis() as i64)) != Ok(1) {
            return false;
        }
        let mut pty = self.pty.as_ref().unwrap();
        let mut bytes = [0; 1 << 16];
        let count = pty.read(&mut bytes).unwrap_or(0);
        self.output.extend_from_slice(&bytes[..count]);
        let answers = self.emulator.feed(&bytes[..count]);
        self.send(&answers.concat());
        count > 0
    }

    /// Reads all that an ended program wrote. No end of file comes while we hold the device open to look at its modes,
    /// so a mark is sent after the output instead.
    #[track_caller]
    fn read_to_end(&mut self) {
        // This makes room for the mark.
        while self.pump(Duration::ZERO) {}
        let start = self.output.len();
        // A device that was hung up takes no mark, and has no more output.
        if self.pty.is_some() && rustix::io::write(&self.pts, &[END_MARK]).is_ok() {
            self.wait(|screen| (!screen.output[start..].contains(&END_MARK)).then(|| "output is missing".to_owned()));
        }
    }

    /// Reads output until `fault`, which says what is still wrong, returns `None`.
    #[track_caller]
    pub fn wait(&mut self, mut fault: impl FnMut(&mut Self) -> Option<String>) -> &mut Self {
        let start = Instant::now();
        while let Some(fault) = fault(self) {
            assert!(start.elapsed() < PATIENCE, "{fault}\n{}", self.emulator.text());
            self.pump(Duration::from_millis(10));
        }
        self
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        self.wait(|screen| (!screen.emulator.text().contains(text)).then(|| format!("{text:?} is not shown")))
    }

    #[track_caller]
    pub fn hides(&mut self, text: &str) -> &mut Self {
        self.wait(|screen| screen.emulator.text().contains(text).then(|| format!("{text:?} is still shown")))
    }

    /// Waits until the screen starts with the cells that `render` prints for a place and a size.
    #[track_caller]
    pub fn matches_at(&mut self, look: &[&str], (x, y): (i64, i64), (columns, rows): (u16, u16)) -> &mut Self {
        let (at, size) = (format!("{x},{y}"), format!("{columns}x{rows}"));
        let output = Folder::new().run(&[&["render", "--at", &at, "--size", &size], look].concat());
        assert_eq!(output.status, 0, "{}", output.err);
        let expected = cells_of_text(&output.out, columns);
        self.wait(|screen| difference(&screen.emulator.cells(), &expected))
    }

    #[track_caller]
    pub fn matches(&mut self, look: &[&str], at: (i64, i64)) -> &mut Self {
        let (columns, rows) = self.emulator.terminal.size();
        self.matches_at(look, at, (columns as u16, rows as u16))
    }

    /// Waits for the program to end, and reads the rest of its output.
    #[track_caller]
    pub fn exit(&mut self) -> ExitStatus {
        self.wait(|screen| screen.child.try_wait().unwrap().is_none().then(|| "it is still running".to_owned()));
        self.read_to_end();
        self.child.wait().unwrap()
    }

    pub fn is_raw(&self) -> bool {
        !tcgetattr(&self.pts).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO)
    }

    /// Returns a mode that the program has set, and not put back.
    pub fn mode_left_set(&self) -> Option<String> {
        let output = String::from_utf8_lossy(&self.output);
        let modes =
            ["?1049", "?1004", "?1002", "?1006", "?2004"].map(|mode| (format!("[{mode}h"), format!("[{mode}l")));
        let mut undone = modes.into_iter().chain(["?25", "?7"].map(|mode| (format!("[{mode}l"), format!("[{mode}h"))));
        let left = undone.find(|(set, unset)| output.rfind(set) > output.rfind(unset)).map(|(set, _)| set);
        left.or_else(|| self.is_raw().then(|| "raw mode".to_owned()))
    }

    /// Returns whatever keeps the terminal from being as a shell expects it.
    pub fn leftover(&self) -> Option<String> {
        let output = String::from_utf8_lossy(&self.output);
        let faults = [
            self.mode_left_set(),
            (!output.contains("\x1b[r\x1b[?7h\x1b[m")).then(|| "the scroll region".to_owned()),
            (!self.emulator.keyboard_flags.is_empty()).then(|| "the keyboard protocol".to_owned()),
            // An answer that came too late would be echoed.
            output.contains("^[").then(|| "an answer to a query".to_owned()),
            (rustix::io::ioctl_fionread(&self.pts).unwrap() > 0).then(|| "unread input".to_owned()),
        ];
        faults.into_iter().flatten().next()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
