//! This module decides which of the files that git has in a folder are maps.

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use tilescroll::load::{Entry, Reader};

use super::Snapshot;
use crate::source::folder::{is_passed_over, judge, read_all};

impl Snapshot {
    /// Lists the maps that git supplies below a folder. A file that might be a map and cannot be read is listed too, so
    /// that its fault is reported.
    pub fn maps_in(&self, folder: &Path) -> Vec<PathBuf> {
        self.maps_among(folder, self.files_in(folder))
    }

    /// Lists the maps of the whole repository that the other side lacks. Their paths start at the working folder, or
    /// are absolute.
    pub fn maps_missing_from(&self, other: &Self) -> Vec<PathBuf> {
        let mut files = self.files_in(self.root());
        files.retain(|file| !other.has(&self.root().join(file)));
        self.maps_among(self.root(), files).iter().map(|map| self.shortened(map)).collect()
    }

    fn maps_among(&self, folder: &Path, files: Vec<&Path>) -> Vec<PathBuf> {
        let files = files.into_iter().filter(|file| !file.iter().any(is_passed_over)).map(|file| folder.join(file));
        let files = Vec::from_iter(files.filter(|path| self.entry(path) == Some(Entry::File)));
        let open = |path: &Path| self.read(path).map(Cursor::new).map_err(io::Error::other);
        let contents = judge(folder, &files, self, open, &mut read_all);
        [contents.maps, contents.unreadable_files].concat()
    }
}
