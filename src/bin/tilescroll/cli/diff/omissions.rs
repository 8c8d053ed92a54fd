//! This module says what `diff` has not compared, and keeps the exit status from calling that the same.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::versions::Versions;
use crate::cli::{ExitStatus, note};

#[derive(Default)]
pub(super) struct Omissions {
    has_faults: bool,
    /// These files have been named already. Many maps may share one.
    unversioned: BTreeSet<PathBuf>,
}

impl Omissions {
    /// Reports something that is missing, broken or closed to us.
    pub fn add_fault(&mut self, what: impl std::fmt::Display) {
        note(format_args!("not compared: {what:#}"));
        self.has_faults = true;
    }

    /// Reports what could not be compared in one map.
    pub fn add(&mut self, versions: &Versions) {
        versions.faults.iter().for_each(|fault| self.add_fault(fault));
        for file in &versions.unversioned {
            if self.unversioned.insert(file.clone()) {
                note(format_args!("not compared: {}: git has no version of this file", file.display()));
            }
        }
    }

    /// A fault is always trouble. A file that git does not keep is no fault, since bought art often must stay out of
    /// git. Maps that differ do so whatever became of that file, but without it nothing is known to be the same.
    pub fn status(&self, is_same: bool) -> ExitStatus {
        match is_same {
            _ if self.has_faults => ExitStatus::Trouble,
            false => ExitStatus::No,
            true if self.unversioned.is_empty() => ExitStatus::Yes,
            true => {
                note("no change was found in what could be compared");
                ExitStatus::Trouble
            }
        }
    }
}
