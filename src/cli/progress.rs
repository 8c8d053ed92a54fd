//! A line on standard error for work that turns out to be long.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::terminal::text::printable;

const SHOW_AFTER: Duration = Duration::from_millis(300);
const INTERVAL: Duration = Duration::from_millis(100);
const UNKNOWN: u32 = u32::MAX;

/// The line is wiped when this is dropped.
pub(super) struct Progress {
    percent: Arc<AtomicU32>,
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// Shows nothing unless standard error is a terminal and `is_wanted`.
    pub fn start(label: &str, is_wanted: bool) -> Self {
        let percent = Arc::new(AtomicU32::new(UNKNOWN));
        let ticker = (is_wanted && io::stderr().is_terminal()).then(|| {
            let (stop, stopped) = mpsc::channel::<()>();
            let (label, percent, start) =
                (String::from_iter(printable(label).chars().take(50)), percent.clone(), Instant::now());
            let tick = move || {
                let mut wait = SHOW_AFTER;
                while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                    let _ = match percent.load(Ordering::Relaxed) {
                        UNKNOWN => write!(io::stderr(), "\r{label}... {:.1} s\x1b[K", start.elapsed().as_secs_f64()),
                        percent => write!(io::stderr(), "\r{label}... {percent}%\x1b[K"),
                    };
                    wait = INTERVAL;
                }
                if wait == INTERVAL {
                    let _ = write!(io::stderr(), "\r\x1b[K");
                }
            };
            (stop, std::thread::spawn(tick))
        });
        Self { percent, ticker }
    }

    pub fn set(&self, done: i64, total: i64) {
        self.percent.store((100.0 * done as f64 / total as f64) as u32, Ordering::Relaxed);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, ticker)) = self.ticker.take() {
            drop(stop);
            let _ = ticker.join();
        }
    }
}
