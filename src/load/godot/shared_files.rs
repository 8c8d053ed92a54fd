//! Keeps the tile sets and the scenes that many levels use, so that a pass over a project parses each of them once.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use foldhash::quality::FixedState;
use lru::LruCache;

use super::files::{File, Files};
use crate::load::place::within;

/// Files of this many bytes in all are kept. Once parsed, they take up to forty times as much memory.
const MOST_BYTES: usize = 2 << 20;

pub(in crate::load) struct SharedFiles(Mutex<Entries>);

struct Entries {
    /// Each file comes with the length of its text. The key has a hash of that text, since a save may come in the middle
    /// of a pass.
    files: LruCache<(PathBuf, u64), (File, usize)>,
    byte_count: usize,
}

impl Default for SharedFiles {
    fn default() -> Self {
        Self(Mutex::new(Entries { files: LruCache::unbounded(), byte_count: 0 }))
    }
}

impl SharedFiles {
    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep(&self, key: (PathBuf, u64), file: &File, length: usize) {
        let mut entries = self.lock();
        entries.byte_count += length;
        entries.byte_count -= entries.files.put(key, (file.clone(), length)).map_or(0, |(_, old)| old);
        while entries.byte_count > MOST_BYTES
            && let Some((_, (_, oldest))) = entries.files.pop_lru()
        {
            entries.byte_count -= oldest;
        }
    }
}

/// Parses a file that a scene uses, unless an earlier load has. It is read either way, so that the reader knows of it.
pub(super) fn parse(path: &Path, files: &mut Files) -> Result<Rc<File>> {
    let bytes = files.context.read(path)?;
    let Some(shared) = files.context.reader.memo().map(|memo| &memo.files) else { return files.parse(path, bytes) };
    let (key, length) = ((path.to_owned(), FixedState::default().hash_one(&bytes)), bytes.len());
    let known = shared.lock().files.get(&key).cloned();
    match known {
        Some((file, _)) => within(path, || files.count_file(&bytes)).map(|()| Rc::new(file)),
        None => files.parse(path, bytes).inspect(|file| shared.keep(key, file, length)),
    }
}
