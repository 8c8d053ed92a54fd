//! This module holds the two versions of one map, however they were found.

use std::path::PathBuf;

use anyhow::{Result, bail};
use tilescroll::diff::Change;
use tilescroll::map::Map;

use crate::cli::missing_among;

pub(super) struct Versions {
    pub old: Map,
    pub new: Map,
    /// The file is on both sides, or it was added or removed.
    pub change: Change,
    /// The list has a message for each missing or broken file that either map needs.
    pub faults: Vec<String>,
    /// A revision has read these files from the disk, so a change to them cannot be seen.
    pub unversioned: Vec<PathBuf>,
}

impl Versions {
    /// A file that one side lacks is compared with a map that has nothing in it.
    pub fn new(old: Option<Map>, new: Option<Map>) -> Result<Self> {
        let (old, new, change) = match (old, new) {
            (Some(old), Some(new)) => (old, new, Change::Changed),
            (None, Some(new)) => (new.clone().emptied(|_| true), new, Change::Added),
            (Some(old), None) => (old.clone(), old.emptied(|_| true), Change::Removed),
            (None, None) => bail!("neither side is a map"),
        };
        let mut faults = Vec::new();
        for (side, map) in [("old", &old), ("new", &new)] {
            faults.extend(missing_among(map.problems()).map(|problem| format!("the {side} {}: {problem}", map.name())));
        }
        Ok(Self { old, new, change, faults, unversioned: Vec::new() })
    }

    /// Whether everything that the two maps need could be compared.
    pub fn is_complete(&self) -> bool {
        self.faults.is_empty() && self.unversioned.is_empty()
    }
}

/// Runs two loads on two threads.
pub(super) fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}
