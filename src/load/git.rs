//! These checks recognise what git leaves in place of a file's content.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::error::Place;

/// Whether a file is the pointer that a checkout holds until Git LFS has fetched the content.
pub(super) fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.github.com/spec/")
}

pub(super) fn refuse_lfs_pointer(bytes: &[u8]) -> Result<()> {
    ensure!(!is_lfs_pointer(bytes), "this is a Git LFS pointer, not the file itself: run `git lfs pull`");
    Ok(())
}

/// Fails at the first marker of a merge conflict. All three markers must come in order and as git spells them, since a
/// map of characters may have rows of arrows.
pub(super) fn refuse_conflict(path: &Path, text: &str) -> Result<()> {
    // This search is much quicker than going through a large file by lines.
    if !text.contains("<<<<<<< ") {
        return Ok(());
    }
    let is_marker = |line: &str, run: &str| {
        line.starts_with(run)
            && line.trim_start_matches(&run[..1]).strip_prefix(' ').is_some_and(|it| !it.trim().is_empty())
    };
    let mut lines = text.lines();
    if let Some(start) = lines.position(|line| is_marker(line, "<<<<<<<"))
        && lines.any(|line| line.starts_with("=======") && line.bytes().all(|byte| byte == b'='))
        && lines.any(|line| is_marker(line, ">>>>>>>"))
    {
        return Err(Place::line(path, start + 1).error("this is an unresolved merge conflict: resolve it first"));
    }
    Ok(())
}
