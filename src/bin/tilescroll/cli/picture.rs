//! This module saves the picture of `-o`, so that no file is ever lost or left in part.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufWriter, Seek};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nix::sys::signal::{SigSet, SigmaskHow, Signal};
use rustix::fs::{Access, AtFlags, CWD, access, linkat};
use tempfile::{Builder, TempPath};
use tilescroll::render::{Rendering, write_png};

use super::args::BadFlags;
use super::progress::Progress;

pub(super) fn would_replace_input(path: &Path) -> BadFlags {
    BadFlags(format!("{} is part of the map, and would be lost: give -o another name", path.display()))
}

/// Saves some pictures of one size side by side. The file has no name until it is whole, so whatever ends the
/// program leaves the folder as it was.
pub(super) fn save(pictures: &mut [Rendering], path: &Path) -> Result<()> {
    write_or_replace(pictures, path).with_context(|| path.display().to_string())
}

fn write_or_replace(pictures: &mut [Rendering], path: &Path) -> Result<()> {
    let old = match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        found => Some(found?),
    };
    if let Some(old) = &old {
        // A rename asks only for the folder's permission, and root passes every check of access.
        ensure!(
            !old.permissions().readonly() && access(path, Access::WRITE_OK).is_ok(),
            "the file is read-only: make it writable, or give -o another name"
        );
        // A device or a pipe is written to, not replaced.
        if !old.is_file() {
            return write(pictures, &File::create(path)?);
        }
    }
    let target = behind_links(path)?;
    let folder = target.parent().context("this is not the name of a file")?;
    let picture =
        tempfile::tempfile_in(folder).with_context(|| format!("cannot make a file in {}", folder.display()))?;
    write(pictures, &picture)?;
    finish_like(&picture, old.as_ref())?;

    // The draft has a name for a moment. Signals wait until it is in place, and then still stop a run of pictures.
    let endings = SigSet::from_iter([Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM]);
    let mask = endings.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let draft = linked(&picture, folder).or_else(|_| copied(&picture, folder, old.as_ref()));
    let placed = draft.and_then(|draft| draft.persist(&target).map_err(|failure| failure.error));
    mask.thread_set_mask()?;
    Ok(placed?)
}

/// Finds where a chain of symbolic links ends, whether or not a file is there. The chain must not be a loop.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    while path.is_symlink() {
        path = path.with_file_name(fs::read_link(&path)?);
    }
    Ok(path)
}

/// Gives a file the owner and permissions of the one that it replaces, and finds out if the disk had room for it.
fn finish_like(file: &File, old: Option<&Metadata>) -> io::Result<()> {
    if let Some(old) = old {
        // Only root may give a file away.
        let _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
        file.set_permissions(old.permissions())?;
    }
    file.sync_data()
}

/// Names an unnamed file, which only Linux can do, and not on every file system.
fn linked(file: &File, folder: &Path) -> io::Result<TempPath> {
    let source = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |name: &Path| Ok(linkat(CWD, &source, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
    Ok(Builder::new().make_in(folder, link)?.into_temp_path())
}

/// Copies an unnamed file to a named one.
fn copied(mut file: &File, folder: &Path, old: Option<&Metadata>) -> io::Result<TempPath> {
    let before_umask = old.map_or(Permissions::from_mode(0o666), Metadata::permissions);
    let mut copy = Builder::new().permissions(before_umask).tempfile_in(folder)?;
    file.rewind()?;
    io::copy(&mut file, copy.as_file_mut())?;
    finish_like(copy.as_file(), old)?;
    Ok(copy.into_temp_path())
}

fn write(pictures: &mut [Rendering], file: &File) -> Result<()> {
    let progress = Progress::percent("rendering", pictures[0].rows());
    Ok(write_png(pictures, BufWriter::new(file), |rows| progress.set(rows))?)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// On Linux the program seldom calls `copied`, so the tests of the whole program miss it.
    #[test]
    fn a_copy_has_the_content_and_the_permissions_of_the_old_file_or_of_a_new_one() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let mut picture = tempfile::tempfile_in(&folder)?;
        picture.write_all(b"whole")?;
        let other = File::create(folder.path().join("other"))?;

        let new = copied(&picture, folder.path(), None)?;
        assert_eq!(fs::read(&new)?, b"whole");
        assert_eq!(new.metadata()?.mode(), other.metadata()?.mode());

        other.set_permissions(Permissions::from_mode(0o662))?;
        let replacement = copied(&picture, folder.path(), Some(&other.metadata()?))?;
        assert_eq!(replacement.metadata()?.mode() & 0o777, 0o662);
        Ok(())
    }
}
