//! Notices when any file of the open map has changed, and loads it again.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use foldhash::HashSet;
use tilescroll::map::Problem;

use super::Recorder;
use super::worker::{Shown, Store, attempt};

pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(300);
/// How many paths are checked in every poll: the first ones, which are the map and its tilesets. Of the others,
/// `POLLED_IN_TURN` are checked in each poll. This keeps an idle viewer under a thousandth of a core.
const ALWAYS_POLLED: usize = 32;
const POLLED_IN_TURN: usize = 64;
/// The debounce time: the files must be left alone this long before they are read, since half a text grid may be a
/// valid map. Files that never rest are read after `MOST_TRIES` waits.
const QUIET: Duration = Duration::from_millis(60);
const MOST_TRIES: usize = 25;

pub(crate) struct Watch {
    pub(super) map: usize,
    recorder: Recorder,
    once_found: HashSet<PathBuf>,
    /// These files are broken in the version that is on the screen, so they do not hold back a reload.
    broken: HashSet<PathBuf>,
    /// How many of the rarely checked paths have been polled so far.
    turns: usize,
}

impl Watch {
    /// Watches the files that `recorder` saw while this map was loaded. Returns `None` if the load read no file.
    pub fn new(map: usize, shown: &Shown, recorder: Recorder) -> Option<Self> {
        let once_found = HashSet::from_iter(recorder.found_paths());
        (recorder.path_count() > 0).then_some(Self { map, recorder, once_found, broken: broken_files(shown), turns: 0 })
    }

    pub(super) fn has_changed(&mut self) -> bool {
        let always = self.recorder.path_count().min(ALWAYS_POLLED);
        let others = self.recorder.path_count() - always;
        let first_turn = self.turns;
        self.turns += POLLED_IN_TURN.min(others);
        let in_turn = (first_turn..self.turns).map(|turn| always + turn % others);
        (0..always).chain(in_turn).any(|index| self.recorder.has_changed(index))
    }

    /// Loads the map again. Returns the new map, or why the old one stays.
    pub(super) fn reload(&mut self, store: &dyn Store) -> Result<Shown, String> {
        self.wait_for_quiet();
        self.recorder = store.recorder();
        let loaded = attempt(store, self.map, || store.show(self.map, &self.recorder));
        // Some editors delete a file before they write it, and others write it slowly. The last picture is better
        // than a flash of placeholders.
        let is_new_fault = |problem: &&Problem| match problem {
            Problem::MissingFile(path) => self.once_found.contains(&self.recorder.full_path(path)),
            Problem::BrokenFile { path, .. } => !self.broken.contains(path),
            _ => false,
        };
        let problem = loaded.iter().flat_map(Shown::problems).find(is_new_fault);
        let fault = problem.map(|problem| store.shortened(self.map, &problem.to_string()));
        self.once_found.extend(self.recorder.found_paths());
        fault.map_or(loaded, Err).inspect(|shown| self.broken = broken_files(shown))
    }

    fn wait_for_quiet(&self) {
        for _ in 0..MOST_TRIES {
            let before = self.recorder.fingerprint();
            sleep(QUIET);
            if self.recorder.fingerprint() == before {
                return;
            }
        }
    }
}

fn broken_files(shown: &Shown) -> HashSet<PathBuf> {
    let broken = shown.problems().filter(|problem| matches!(problem, Problem::BrokenFile { .. }));
    broken.filter_map(Problem::file).map(PathBuf::from).collect()
}

#[cfg(test)]
mod tests {
    use tilescroll::load::Loader;

    use super::*;
    use crate::source::{Choices, MapSource, Source};

    #[test]
    fn only_a_file_that_is_newly_broken_holds_back_a_reload() {
        const WHOLE: &str = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8"/>"#;
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        write("w.world", r#"{"maps":[{"fileName":"a.tmx","x":0,"y":0},{"fileName":"b.tmx","x":8,"y":0}]}"#);
        write("a.tmx", WHOLE);
        write("b.tmx", &WHOLE[..30]);
        let maps = vec![MapSource::File(folder.path().join("w.world"))];
        let source = Source::new(maps, Loader::default(), Choices::default());
        let recorder = source.recorder();
        let mut watch = Watch::new(0, &source.show(0, &recorder).unwrap(), recorder).unwrap();
        assert!(watch.reload(&source).is_ok());
        write("b.tmx", WHOLE);
        assert!(watch.reload(&source).is_ok());
        write("b.tmx", &WHOLE[..30]);
        for _ in 0..2 {
            assert!(watch.reload(&source).is_err_and(|fault| fault.starts_with("broken file: b.tmx")));
        }
    }
}
