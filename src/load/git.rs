//! These checks recognise what git leaves in place of a file's content.

use anyhow::{Result, ensure};

/// Whether a file is the pointer that a checkout holds until Git LFS has fetched the content.
pub(super) fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.github.com/spec/")
}

pub(super) fn refuse_lfs_pointer(bytes: &[u8]) -> Result<()> {
    ensure!(!is_lfs_pointer(bytes), "this is a Git LFS pointer, not the file itself: run `git lfs pull`");
    Ok(())
}
