//! This module holds the two versions of one map, however they were found.

use anyhow::{Result, bail};
use tilescroll::diff::Change;
use tilescroll::map::Map;

use crate::cli::{ExitStatus, missing_among, note};

pub(super) struct Versions {
    pub old: Map,
    pub new: Map,
    /// The file is on both sides, or it was added or removed.
    pub change: Change,
    /// The list has a message for each missing or broken file that either map needs.
    faults: Vec<String>,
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
        Ok(Self { old, new, change, faults })
    }

    /// Says what could not be compared, and returns the least exit status that follows from that.
    pub fn report_faults(&self) -> ExitStatus {
        self.faults.iter().map(not_compared).max().unwrap_or(ExitStatus::Yes)
    }
}

/// Says that something was not compared, which is trouble.
pub(super) fn not_compared(what: impl std::fmt::Display) -> ExitStatus {
    note(format_args!("not compared: {what:#}"));
    ExitStatus::Trouble
}

/// Runs two loads on two threads.
pub(super) fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}
