//! Holds back the messages of panics while a session lasts, since they would vanish with the alternate screen.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{self, PanicHookInfo};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

/// A program that catches panics may have any number of them, so only the latest are kept.
const MOST_PANICS: usize = 16;

type Hook = Box<dyn Fn(&PanicHookInfo) + Send + Sync>;

/// Stands in for the process's panic hook. Dropping it puts that hook back, and calls it for each panic that came meanwhile.
pub(super) struct HeldPanics {
    earlier_hook: Option<Hook>,
    messages: Arc<Mutex<Vec<String>>>,
}

impl HeldPanics {
    pub fn start() -> Self {
        let messages = Arc::new(Mutex::new(Vec::new()));
        // A panic that aborts never drops the session, so its message would be lost.
        if cfg!(panic = "abort") || thread::panicking() {
            return Self { earlier_hook: None, messages };
        }
        let earlier_hook = Some(panic::take_hook());
        let held = messages.clone();
        panic::set_hook(Box::new(move |panic| {
            let mut held = held.lock().unwrap_or_else(PoisonError::into_inner);
            if held.len() == MOST_PANICS {
                held.remove(0);
            }
            held.push(describe(panic));
        }));
        Self { earlier_hook, messages }
    }
}

/// The panic's message, with the place and any backtrace, which the hook could not find out later.
fn describe(panic: &PanicHookInfo) -> String {
    let mut text = panic.payload_as_str().unwrap_or("a panic with no message").to_owned();
    if let Some(location) = panic.location() {
        text += &format!(", at {location}");
    }
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        text += &format!("\n{backtrace}");
    }
    text
}

impl Drop for HeldPanics {
    fn drop(&mut self) {
        let Some(earlier_hook) = self.earlier_hook.take() else { return };
        let held = self.messages.clone();
        let report = move || {
            panic::set_hook(earlier_hook);
            let messages = std::mem::take(&mut *held.lock().unwrap_or_else(PoisonError::into_inner));
            for message in messages {
                // Only a real panic can call a hook.
                let _ = panic::catch_unwind(|| panic!("{message}"));
            }
        };
        if !thread::panicking() {
            return report();
        }
        // A thread that is unwinding may not set the hook, so another of the same name does it.
        let name = thread::current().name().unwrap_or("<unnamed>").to_owned();
        let _ = thread::Builder::new().name(name).spawn(report).map(thread::JoinHandle::join);
    }
}
