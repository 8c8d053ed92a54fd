//! Notices when a file may have been made in some folders, at any depth.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use crate::source::folder::is_passed_over;

const LEAST_INTERVAL: Duration = Duration::from_secs(1);
/// A large tree is polled less often, so that an idle viewer costs the same in any tree.
const INTERVAL_PER_FOLDER: Duration = Duration::from_millis(10);

pub(super) struct FolderWatch<'a> {
    roots: &'a [PathBuf],
    /// Each folder comes with its modification time, which a new name in it changes.
    folders: Vec<(PathBuf, Option<SystemTime>)>,
    /// A change is told twice, since a new file may be too short at first to be known as a map.
    is_settling: bool,
}

impl<'a> FolderWatch<'a> {
    /// The first poll tells of a change, since the maps were listed before the watch began.
    pub fn new(roots: &'a [PathBuf]) -> Self {
        Self { roots, folders: folders_in(roots), is_settling: true }
    }

    /// Returns how long to wait before the next poll.
    pub fn interval(&self) -> Duration {
        match self.folders.len() {
            0 => Duration::MAX,
            count => LEAST_INTERVAL.max(INTERVAL_PER_FOLDER * count as u32),
        }
    }

    pub fn has_changed(&mut self) -> bool {
        let has_changed = self.folders.iter().any(|(folder, time)| modified(folder) != *time);
        if has_changed {
            self.folders = folders_in(self.roots);
        }
        std::mem::replace(&mut self.is_settling, has_changed) || has_changed
    }
}

/// Lists the roots and the folders below them. A root is listed even if it is gone, so that its return is noticed.
fn folders_in(roots: &[PathBuf]) -> Vec<(PathBuf, Option<SystemTime>)> {
    let below = roots.iter().flat_map(|root| {
        let entries = WalkDir::new(root).min_depth(1).into_iter();
        entries.filter_entry(|entry| entry.file_type().is_dir() && !is_passed_over(entry.file_name())).flatten()
    });
    let with_time = |folder: PathBuf| {
        let time = modified(&folder);
        (folder, time)
    };
    roots.iter().cloned().chain(below.map(|entry| entry.into_path())).map(with_time).collect()
}

fn modified(folder: &Path) -> Option<SystemTime> {
    folder.metadata().ok()?.modified().ok()
}
