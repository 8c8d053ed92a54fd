//! The cache keeps the images and tilesets that a game's maps share from one load to the next.

use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::quality::RandomState;
use lru::LruCache;

use crate::map::{Image, Tileset};

/// The cache holds 64 MB of pixels, which is more than all the sheets of most games.
const MOST_PIXELS: usize = 1 << 24;
const MOST_IMAGES: usize = 1 << 14;
const MOST_TILESETS: usize = 256;

pub(super) struct Cache {
    hashing: RandomState,
    entries: Mutex<Entries>,
}

struct Entries {
    /// Images are keyed by a hash of the file's content, so that an entry is never stale.
    images: LruCache<u64, Arc<Image>>,
    pixel_count: usize,
    /// A tileset is cached only if it was loaded without its images. The key is its path and its project's.
    tilesets: LruCache<[PathBuf; 2], Arc<Tileset>>,
}

impl Default for Cache {
    fn default() -> Self {
        let entries = Entries { images: LruCache::unbounded(), pixel_count: 0, tilesets: LruCache::unbounded() };
        Self { hashing: RandomState::default(), entries: Mutex::new(entries) }
    }
}

impl Cache {
    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns an image's key. `content` must hold everything that decides the image's pixels.
    pub fn image_key(&self, content: impl Hash) -> u64 {
        self.hashing.hash_one(content)
    }

    pub fn image(&self, key: u64) -> Option<Arc<Image>> {
        self.lock().images.get(&key).cloned()
    }

    pub fn keep_image(&self, key: u64, image: Arc<Image>) {
        let mut entries = self.lock();
        entries.pixel_count += image.pixels.len();
        let replaced = entries.images.put(key, image);
        entries.pixel_count -= replaced.map_or(0, |image| image.pixels.len());
        while entries.pixel_count > MOST_PIXELS || entries.images.len() > MOST_IMAGES {
            let oldest = entries.images.pop_lru();
            entries.pixel_count -= oldest.map_or(0, |(_, image)| image.pixels.len());
        }
    }

    pub fn tileset(&self, path: &Path, project: &Path) -> Option<Arc<Tileset>> {
        self.lock().tilesets.get(&[path, project].map(Path::to_owned)).cloned()
    }

    pub fn keep_tileset(&self, path: &Path, project: &Path, tileset: Arc<Tileset>) {
        let mut entries = self.lock();
        entries.tilesets.put([path, project].map(Path::to_owned), tileset);
        if entries.tilesets.len() > MOST_TILESETS {
            entries.tilesets.pop_lru();
        }
    }
}
