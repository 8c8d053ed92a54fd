//! Tells a missing or broken file once, however many maps use it.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::Problem;
use crate::source::without_dots;
use crate::text::counted;

/// What the problems say of one file that is at fault.
struct FaultyFile {
    /// The index of the problem that is kept: the file's own if it is a map, or else that of the first map that uses it.
    kept: usize,
    users: HashSet<PathBuf>,
}

/// Keeps one problem for each file at fault, and adds to it how many maps use that file.
pub(super) fn merged(problems: Vec<Problem>) -> Vec<Problem> {
    let mut files: HashMap<PathBuf, FaultyFile> = HashMap::default();
    for (index, problem) in problems.iter().enumerate() {
        let Some(path) = problem.at_fault.as_deref().map(without_dots) else { continue };
        let is_own = path == without_dots(&problem.file);
        let file = files.entry(path).or_insert_with(|| FaultyFile { kept: index, users: HashSet::default() });
        if is_own {
            file.kept = index;
        } else {
            file.users.insert(problem.file.clone());
        }
    }
    let merge = |(index, mut problem): (usize, Problem)| {
        let Some(path) = &problem.at_fault else { return Some(problem) };
        let FaultyFile { kept, users } = &files[&without_dots(path)];
        if users.iter().any(|user| *user != problem.file) {
            problem.message += &format!(" (needed by {})", counted(users.len(), "map"));
        }
        (index == *kept).then_some(problem)
    };
    problems.into_iter().enumerate().filter_map(merge).collect()
}
