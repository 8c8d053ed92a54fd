//! The disk, as one pass over many maps reads it.

use std::io;
use std::path::Path;
use std::sync::Arc;

use tilescroll::load::{Disk, Entry, Memo, Reader};

/// This reader lets the loads of one command or one scan share what they find out about a project. It does not see
/// that change, so the viewer makes a new one for each pass.
#[derive(Clone)]
pub(crate) struct OnePass {
    pub(super) disk: Disk,
    pub(super) memo: Arc<Memo>,
}

impl Default for OnePass {
    fn default() -> Self {
        Self { disk: Disk { base: super::working_folder() }, memo: Arc::default() }
    }
}

impl Reader for OnePass {
    fn entry(&self, path: &Path) -> Option<Entry> {
        self.disk.entry(path)
    }

    fn read(&self, path: &Path) -> tilescroll::Result<Vec<u8>> {
        self.disk.read(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.disk.list(folder)
    }

    fn memo(&self) -> Option<&Memo> {
        Some(&self.memo)
    }
}
