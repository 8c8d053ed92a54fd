//! Two versions of a map, ready to be looked at.

pub(crate) mod wording;

use tilescroll::diff::Diff;
use tilescroll::{Background, Map};

use self::wording::{Summary, summaries};
use crate::source::{Choices, Loaded};

/// Both versions of a map with marks on their differences, and those differences in words.
pub(crate) struct Comparison {
    pub old: Loaded,
    pub new: Loaded,
    pub changes: Vec<Summary>,
    /// This is false if a file that the maps need could not be compared.
    pub is_complete: bool,
}

impl Comparison {
    pub fn new(old: Map, new: Map, choices: &Choices, background: Option<Background>) -> Self {
        let diff = Diff::new(&old, &new);
        let (changes, old_marks, new_marks) = (summaries(&diff), diff.old_marks(), diff.marks());
        let marked = |map, marks| Loaded { marks, ..Loaded::new(map, choices, background.clone()) };
        Self { old: marked(old, old_marks), new: marked(new, new_marks), changes, is_complete: true }
    }
}
