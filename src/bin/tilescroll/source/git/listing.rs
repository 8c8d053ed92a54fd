//! This module decides which of the files that git has in a folder are maps.

use std::cell::Cell;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use tilescroll::load::{Entry, Likelihood, Reader};

use super::Snapshot;
use crate::source::folder::{is_passed_over, was_a_map};

impl Snapshot {
    /// Lists the maps that git supplies below a folder. A grid counts if it has a glyph tileset, or if there are no
    /// editors' maps. A file that might be a map and cannot be read is listed too, so that its fault is reported.
    pub fn maps_in(&self, folder: &Path) -> Vec<PathBuf> {
        self.maps_among(folder, self.files_in(folder))
    }

    /// Lists the maps of the whole repository that the other side lacks. Their paths start at the working folder, or
    /// are absolute.
    pub fn maps_missing_from(&self, other: &Self) -> Vec<PathBuf> {
        let mut files = self.files_in(self.root());
        files.retain(|file| !other.has(&self.root().join(file)));
        let shortened = |map: PathBuf| map.strip_prefix(&self.working_folder).unwrap_or(&map).to_owned();
        self.maps_among(self.root(), files).into_iter().map(shortened).collect()
    }

    fn maps_among(&self, folder: &Path, files: Vec<&Path>) -> Vec<PathBuf> {
        let mut has_editors_maps = false;
        let mut judged = Vec::new();
        for file in files.into_iter().filter(|file| !file.iter().any(is_passed_over)) {
            let path = folder.join(file);
            let is_unreadable = Cell::new(false);
            let content = || self.read(&path).inspect_err(|_| is_unreadable.set(true)).unwrap_or_default();
            let has_tileset = self.entry(&path.with_extension("toml")).is_some();
            let likelihood = Likelihood::of(file, has_tileset, || io::Result::Ok(Cursor::new(content())));
            has_editors_maps = has_editors_maps || was_a_map(file, content);
            let likelihood = if is_unreadable.get() { Likelihood::Sure } else { likelihood };
            if likelihood != Likelihood::No && self.entry(&path) == Some(Entry::File) {
                judged.push((likelihood, path));
            }
        }
        let least = if has_editors_maps { Likelihood::Sure } else { Likelihood::Likely };
        judged.into_iter().filter(|(likelihood, _)| *likelihood >= least).map(|(_, path)| path).collect()
    }
}
