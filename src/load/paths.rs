//! Finds the file that another one names.

use std::path::{Component, Path, PathBuf};

use super::reader::Reader;

/// Finds the file that `from` names. The error is the path at which it should have been. Names may have been saved on
/// Windows: with backslashes, in another letter case, or from a drive letter.
pub(super) fn find(reader: &dyn Reader, from: &Path, name: &str) -> Result<PathBuf, PathBuf> {
    let folder = folder_of(from);
    let name = name.replace('\\', "/");
    if matches!(name.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic()) {
        // This system has no such drive. The end of the path may exist in the file's folder or in the one above.
        let tails = name.match_indices('/').map(|(at, _)| &name[at + 1..]);
        let mut guesses = tails.flat_map(|tail| [folder.join(tail), folder.join("..").join(tail)]);
        return guesses.find_map(|guess| in_any_case(reader, &guess)).ok_or(name.into());
    }
    // Editors drop `folder/..` as text. The system would go to the parent of wherever a linked folder leads.
    let as_written = folder.join(&name);
    let expected = without_parents(&as_written);
    let by_the_system = || in_any_case(reader, &as_written);
    in_any_case(reader, &expected).or_else(by_the_system).ok_or(expected)
}

/// Resolves `.` and `..` as text, without looking at the file system.
pub(super) fn without_parents(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if clean.file_name().is_some() => {
                clean.pop();
            }
            _ => clean.push(part),
        }
    }
    clean
}

fn in_any_case(reader: &dyn Reader, path: &Path) -> Option<PathBuf> {
    if reader.entry(path).is_some() {
        return Some(path.to_owned());
    }
    let mut found = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) if reader.entry(&found.join(name)).is_none() => {
                found.push(reader.find_ignoring_case(&found, &name.to_string_lossy())?);
            }
            _ => found.push(part),
        }
    }
    Some(found)
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// Returns a path's extension in lower case.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Returns the stem of a path that a file names, which may have been saved with backslashes.
pub(super) fn stem_of_name(name: &str) -> String {
    stem(name.replace('\\', "/").as_ref())
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
