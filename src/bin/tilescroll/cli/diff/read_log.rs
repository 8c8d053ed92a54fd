//! This module finds out which files one load reads.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};

use tilescroll::load::{Entry, Memo, Reader};

/// This reader passes every call on, and keeps the paths of the files that were read.
pub(super) struct ReadLog<'a> {
    reader: &'a dyn Reader,
    paths: RefCell<Vec<PathBuf>>,
}

impl<'a> ReadLog<'a> {
    pub fn new(reader: &'a dyn Reader) -> Self {
        Self { reader, paths: RefCell::default() }
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        self.paths.into_inner()
    }
}

impl Reader for ReadLog<'_> {
    fn entry(&self, path: &Path) -> Option<Entry> {
        self.reader.entry(path)
    }

    fn read(&self, path: &Path) -> tilescroll::Result<Vec<u8>> {
        self.reader.read(path).inspect(|_| self.paths.borrow_mut().push(path.to_owned()))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.reader.list(folder)
    }

    fn find_ignoring_case(&self, folder: &Path, name: &str) -> Option<String> {
        self.reader.find_ignoring_case(folder, name)
    }

    fn memo(&self) -> Option<&Memo> {
        self.reader.memo()
    }

    fn unrecorded(&self) -> Option<&dyn Reader> {
        Some(self.reader.unrecorded().unwrap_or(self.reader))
    }
}
