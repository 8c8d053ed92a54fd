//! Readers supply a map's files, from the disk or from memory.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::paths::without_parents;
use super::{Memo, limits, memory};
use crate::error::{Error, ErrorKind, Result};

/// An entry is the kind of thing that a path names.
///
/// ```
/// use tilescroll::load::{Disk, Entry, Reader};
///
/// assert_eq!(Disk::default().entry("maps/glade".as_ref()), Some(Entry::Folder));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// The path names a file, or anything else that is not a folder.
    File,
    /// The path names a folder.
    Folder,
}

/// A reader is the loaders' only access to a file system.
pub trait Reader {
    /// Returns what a path names, or `None` if nothing is there.
    fn entry(&self, path: &Path) -> Option<Entry>;

    /// Reads a whole file, if it is within the limit on size. An [`io::Error`] converts to the error with `?`.
    fn read(&self, path: &Path) -> Result<Vec<u8>>;

    /// Lists the names in a folder that are not hidden, sorted.
    fn list(&self, folder: &Path) -> io::Result<Vec<String>>;

    /// Finds the name in a folder that differs from `name` at most in letter case.
    fn find_ignoring_case(&self, folder: &Path, name: &str) -> Option<String> {
        let wanted = name.to_lowercase();
        self.list(folder).ok()?.into_iter().find(|name| name.to_lowercase() == wanted)
    }

    /// Returns where loads keep what they find out about a whole project. Only a reader whose files do not change may
    /// have a memo. Without one, each load that needs to searches the project afresh.
    fn memo(&self) -> Option<&Memo> {
        None
    }

    /// A reader that records which files a map uses returns one that does not. A whole project is searched through that.
    fn unrecorded(&self) -> Option<&dyn Reader> {
        None
    }
}

/// This reader reads the real file system.
///
/// ```
/// use tilescroll::load::{Disk, Reader};
///
/// assert_eq!(Disk { base: "maps".into() }.list("glade".as_ref())?[0], "glade.tmx");
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Disk {
    /// Relative paths start here. If it is empty, they start in the working folder.
    pub base: PathBuf,
}

impl Reader for Disk {
    fn entry(&self, path: &Path) -> Option<Entry> {
        let metadata = fs::metadata(self.base.join(path)).ok()?;
        Some(if metadata.is_dir() { Entry::Folder } else { Entry::File })
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let path = self.base.join(path);
        // The file's type is checked first, since opening a pipe (FIFO) waits for its writer.
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() {
            let what = if metadata.is_dir() { "a folder" } else { "a device, pipe or socket" };
            return Err(Error::new(ErrorKind::Unreadable, format!("this is {what}, not a file")));
        }
        read_within_limit(fs::File::open(path)?, metadata.len())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(self.base.join(folder).join("."))?;
        let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let mut names: Vec<String> = names.filter(|name| !name.starts_with('.')).collect();
        names.sort();
        Ok(names)
    }
}

/// Reads a file or a stream to its end. `expected_bytes` is 0 where the length is not known.
pub fn read_within_limit(stream: impl Read, expected_bytes: u64) -> Result<Vec<u8>> {
    limits::FILE_BYTES.check(expected_bytes)?;
    let mut bytes = Vec::new();
    memory::reserve(&mut bytes, expected_bytes as usize + 1).map_err(io::Error::other)?;
    stream.take(limits::FILE_BYTES.most + 1).read_to_end(&mut bytes)?;
    limits::FILE_BYTES.check(bytes.len() as u64)?;
    Ok(bytes)
}

/// This reader looks files up by their paths in memory.
pub(crate) struct Memory<'a>(BTreeMap<PathBuf, &'a [u8]>);

impl<'a> Memory<'a> {
    /// Makes a reader from paths and their bytes. `.` and `..` are resolved as text.
    pub fn new(files: impl IntoIterator<Item = (impl AsRef<Path>, &'a [u8])>) -> Self {
        Self(files.into_iter().map(|(path, bytes)| (without_parents(path.as_ref()), bytes)).collect())
    }
}

impl Reader for Memory<'_> {
    fn entry(&self, path: &Path) -> Option<Entry> {
        let path = without_parents(path);
        let inside = self.0.keys().find(|file| file.starts_with(&path))?;
        Some(if *inside == path { Entry::File } else { Entry::Folder })
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        read_within_limit(*self.0.get(&without_parents(path)).ok_or(io::Error::from(io::ErrorKind::NotFound))?, 0)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let folder = without_parents(folder);
        let names = self.0.keys().filter_map(|file| file.strip_prefix(&folder).ok()?.iter().next()?.to_str());
        let mut names: Vec<String> = names.filter(|name| !name.starts_with('.')).map(str::to_owned).collect();
        names.dedup();
        Ok(names)
    }
}
