//! A line on standard error for work that turns out to be long. It shows only on a terminal.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::text::printable;

const SHOW_AFTER: Duration = Duration::from_millis(300);
const INTERVAL: Duration = Duration::from_millis(100);
const LONGEST_LABEL: usize = 50;

/// A progress line, which is wiped when this value is dropped.
pub(super) struct Progress {
    bar: ProgressBar,
    /// indicatif cannot delay a bar, so this thread shows it, unless `cancel` has been dropped by then.
    revealer: Option<JoinHandle<()>>,
    cancel: Option<Sender<()>>,
}

impl Progress {
    /// A progress line that shows the elapsed time, for work of unknown length.
    pub fn timer(label: &str) -> Self {
        Self::start(label, "{msg}... {elapsed}", None)
    }

    pub fn percent(label: &str, total: i64) -> Self {
        Self::start(label, "{msg}... {percent}%", Some(total as u64))
    }

    fn start(label: &str, template: &str, total: Option<u64>) -> Self {
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).expect("the templates are constants"))
            .with_message(String::from_iter(printable(label).chars().take(LONGEST_LABEL)));
        let (cancel, cancelled) = mpsc::channel();
        let target = ProgressDrawTarget::stderr();
        let revealer = (!target.is_hidden()).then(|| {
            let bar = bar.clone();
            std::thread::spawn(move || {
                if cancelled.recv_timeout(SHOW_AFTER) == Err(RecvTimeoutError::Timeout) {
                    bar.set_draw_target(target);
                    bar.enable_steady_tick(INTERVAL);
                }
            })
        });
        Self { bar, revealer, cancel: Some(cancel) }
    }

    /// Takes the line away while something else is written.
    pub fn suspend(&self, write: impl FnOnce()) {
        self.bar.suspend(write);
    }

    pub fn set(&self, done: i64) {
        self.bar.set_position(done as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.cancel = None;
        if let Some(revealer) = self.revealer.take() {
            // A panic in the thread has been reported already.
            let _ = revealer.join();
        }
        self.bar.finish_and_clear();
    }
}
