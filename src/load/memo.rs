//! The memo keeps what has been found out about a whole project, for as long as its files are taken not to change.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::Likelihood;
use super::godot::{SharedFiles, Uids};
use crate::debug::short_debug;

/// A memo lets many loads share one search of a project, and one parse of its tile sets. A [`Reader`](super::Reader) holds it, and not a loader, since
/// it is true only of one version of the files.
///
/// ```
/// use std::path::Path;
/// use tilescroll::load::{Disk, Entry, Memo, Reader};
///
/// /// A reader for files that do not change while it is in use.
/// struct Assets(Disk, Memo);
///
/// impl Reader for Assets {
///     fn entry(&self, path: &Path) -> Option<Entry> { self.0.entry(path) }
///     fn read(&self, path: &Path) -> tilescroll::Result<Vec<u8>> { self.0.read(path) }
///     fn list(&self, folder: &Path) -> std::io::Result<Vec<String>> { self.0.list(folder) }
///     fn memo(&self) -> Option<&Memo> { Some(&self.1) }
/// }
/// ```
#[derive(Default)]
pub struct Memo {
    /// The uids of each Godot project, by its folder.
    pub(super) uids: ByPath<Arc<Uids>>,
    pub(super) files: SharedFiles,
    /// What each file that was read whole has turned out to be.
    pub(super) likelihoods: ByPath<Likelihood>,
}

short_debug!(Memo, |_| {});

pub(super) struct ByPath<T>(Mutex<HashMap<PathBuf, T>>);

impl<T> Default for ByPath<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> ByPath<T> {
    /// No lock is held while `find_out` runs, so it may ask about other paths.
    pub fn get_or(&self, path: &Path, find_out: impl FnOnce() -> T) -> T {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(path).cloned();
        known.unwrap_or_else(|| {
            let found = find_out();
            lock().insert(path.to_owned(), found.clone());
            found
        })
    }
}
