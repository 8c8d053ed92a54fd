//! This module reads the disk's side of `--rev` afresh for each reload, and records the files to watch.

use std::io;
use std::path::Path;

use tilescroll::load::{Entry, Reader};

use crate::source::Recorder;
use crate::source::git::Snapshot;

/// A snapshot remembers which files it has found, so this reader asks the disk first. The snapshot supplies what a
/// sparse checkout has left out.
pub(super) struct Live<'a> {
    pub disk: &'a Recorder,
    pub snapshot: &'a Snapshot,
}

impl Reader for Live<'_> {
    fn entry(&self, path: &Path) -> Option<Entry> {
        self.disk.entry(path).or_else(|| self.snapshot.entry(path))
    }

    fn read(&self, path: &Path) -> tilescroll::Result<Vec<u8>> {
        self.disk.read(path).or_else(|error| self.snapshot.read(path).map_err(|_| error))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        // The snapshot's listing is always fresh. The disk is asked only so that the folder is watched.
        drop(self.disk.list(folder));
        self.snapshot.list(folder)
    }

    fn find_ignoring_case(&self, folder: &Path, name: &str) -> Option<String> {
        self.disk.find_ignoring_case(folder, name).or_else(|| self.snapshot.find_ignoring_case(folder, name))
    }

    fn unrecorded(&self) -> Option<&dyn Reader> {
        Some(self.snapshot)
    }
}
