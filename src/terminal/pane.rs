//! Finds out whether our pane in tmux or GNU screen is as wide as the user's terminal, and which terminal that is. No
//! escape sequence tells the width, so this runs a program.

use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::fs::{Mode, OFlags};

use super::multiplexer::{Multiplexer, Pane};

pub(super) struct Surroundings {
    pub pane: Pane,
    /// The name that the user's terminal gave tmux. It is empty unless tmux passes commands on.
    pub outer_terminal: String,
    /// tmux has only just started, or its terminal gives no name.
    awaits_name: bool,
}

/// Whether the multiplexer runs on this machine, where it can be asked.
pub(super) fn can_ask(multiplexer: Multiplexer) -> bool {
    match multiplexer {
        Multiplexer::Tmux => std::env::var_os("TMUX").is_some(),
        Multiplexer::Screen => std::env::var_os("STY").is_some(),
        Multiplexer::Mosh | Multiplexer::Zellij => false,
    }
}

/// Asks the multiplexer about our pane, which is `columns` wide. It gives `report` the first answer after some
/// milliseconds, and perhaps a fuller one within seconds. An answer is `None` if there is no telling.
pub(super) fn inquire(multiplexer: Multiplexer, columns: u16, mut report: impl FnMut(Option<Surroundings>)) {
    // The terminal's name takes a round trip to reach a new tmux.
    for wait in [0, 100, 200, 400, 800, 1600].map(Duration::from_millis) {
        std::thread::sleep(wait);
        let answer = ask(multiplexer, columns);
        let is_final = answer.as_ref().is_none_or(|answer| !answer.awaits_name);
        report(answer);
        if is_final {
            break;
        }
    }
}

fn ask(multiplexer: Multiplexer, columns: u16) -> Option<Surroundings> {
    match multiplexer {
        Multiplexer::Tmux => ask_tmux(columns),
        Multiplexer::Screen => {
            ask_screen(columns).map(|pane| Surroundings { pane, outer_terminal: String::new(), awaits_name: false })
        }
        Multiplexer::Mosh | Multiplexer::Zellij => None,
    }
}

fn ask_tmux(columns: u16) -> Option<Surroundings> {
    const FORMAT: &str = "#{client_width}|#{client_termfeatures}|#{allow-passthrough}|#{client_termtype}";
    // tmux finds our pane from the environment.
    let answer = output_of("tmux", &["display-message", "-p", FORMAT])?;
    let fields: Vec<&str> = answer.trim_end_matches('\n').splitn(4, '|').collect();
    let [width, features, passthrough, terminal] = fields[..] else { return None };
    let pane = if width.parse::<u16>().ok()? == columns {
        Pane::FullWidth
    } else if features.split(',').any(|feature| feature == "margins") {
        Pane::NarrowWithMargins
    } else {
        Pane::Narrow
    };
    // tmux 3.3 gives the option as a number.
    let passes_on = matches!(passthrough, "on" | "all" | "1");
    let outer_terminal = if passes_on { terminal.to_owned() } else { String::new() };
    Some(Surroundings { pane, outer_terminal, awaits_name: passes_on && terminal.is_empty() })
}

/// screen has no command that prints its terminal's size. So this looks at the terminals that its clients run on.
fn ask_screen(columns: u16) -> Option<Pane> {
    let processes = output_of("ps", &["-x", "-o", "tty=", "-o", "comm="])?;
    let client_width = |line: &str| {
        let (tty, program) = line.trim().split_once(' ')?;
        program.trim().rsplit('/').next().filter(|name| name.starts_with("screen"))?;
        let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let device = rustix::fs::open(format!("/dev/{tty}"), flags, Mode::empty()).ok()?;
        Some(rustix::termios::tcgetwinsize(device).ok()?.ws_col)
    };
    let nearest = processes.lines().filter_map(client_width).filter(|&width| width >= columns).min()?;
    Some(if nearest == columns { Pane::FullWidth } else { Pane::Narrow })
}

fn output_of(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}
