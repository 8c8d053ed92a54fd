//! Loads the map again when any of its files has changed. It works on a thread of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread::sleep;
use std::time::Duration;

use foldhash::HashSet;

use super::{Loaded, Recorder, Source};
use crate::map::Problem;

const POLL_INTERVAL: Duration = Duration::from_millis(300);
/// Each poll looks at so many paths at most, which keeps an idle viewer under a thousandth of a core. The first are
/// the map and its tilesets, and are looked at every time. The rest take turns.
const ALWAYS_POLLED: usize = 32;
const POLLED_IN_TURN: usize = 64;
/// The files must be left alone this long before they are read, since half a text grid may be a valid map. Files
/// that never rest are read after so many tries.
const QUIET: Duration = Duration::from_millis(60);
const MOST_TRIES: usize = 25;

/// The new map, or why the old one stays.
pub(crate) type Reload = Result<Loaded, String>;

/// `recorder` has recorded the load of the map that is shown. `wake` is called after each reload is sent.
pub(crate) fn spawn(source: Source, mut recorder: Recorder, wake: impl Fn() + Send + 'static) -> Receiver<Reload> {
    let (sender, receiver) = mpsc::channel();
    if recorder.path_count() == 0 {
        return receiver;
    }
    std::thread::spawn(move || {
        let mut once_found = HashSet::from_iter(recorder.found_paths());
        loop {
            wait_for_change(&mut recorder);
            wait_for_quiet(&recorder);
            recorder = source.recorder();
            let reload = reload(&source, &recorder, &once_found).map_err(|message| source.shortened(&message));
            once_found.extend(recorder.found_paths());
            if sender.send(reload).is_err() {
                return;
            }
            wake();
        }
    });
    receiver
}

fn wait_for_change(recorder: &mut Recorder) {
    let count = recorder.path_count();
    let always = count.min(ALWAYS_POLLED);
    let mut turns = (always..count).cycle();
    loop {
        sleep(POLL_INTERVAL);
        let in_turn = turns.by_ref().take(POLLED_IN_TURN.min(count - always));
        if (0..always).chain(in_turn).any(|index| recorder.has_changed(index)) {
            return;
        }
    }
}

fn wait_for_quiet(recorder: &Recorder) {
    for _ in 0..MOST_TRIES {
        let before = recorder.fingerprint();
        sleep(QUIET);
        if recorder.fingerprint() == before {
            return;
        }
    }
}

fn reload(source: &Source, recorder: &Recorder, once_found: &HashSet<PathBuf>) -> Reload {
    let attempt = catch_unwind(AssertUnwindSafe(|| source.load(recorder)));
    let loaded = attempt.map_err(|_| "internal error while reloading")?.map_err(|error| error.to_string())?;
    // Some editors delete a file before they write it. The last picture is better than a flash of placeholders.
    let has_vanished = |problem: &&Problem| match problem {
        Problem::MissingFile(path) => once_found.contains(&recorder.full_path(path)),
        _ => false,
    };
    match loaded.map.problems().iter().find(has_vanished) {
        Some(problem) => Err(problem.to_string()),
        None => Ok(loaded),
    }
}
