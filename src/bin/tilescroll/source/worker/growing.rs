//! A store of maps that grows when a map is made in one of the command line's folders.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anyhow::Result;
use foldhash::HashSet;
use tilescroll::Map;
use tilescroll::load::{Likelihood, Reader};

use super::{BATCH_INTERVAL, Shown, Store};
use crate::source::{Catalog, MapSource, Recorder, Selection, Source, without_dots};

/// New maps go after the others, and none is ever taken out, so that an index always means the same map.
pub(crate) struct Growing {
    first: Arc<Source>,
    folders: Vec<PathBuf>,
    /// Each new map is given by a source, which knows its Tiled project, and by its index there.
    added: Mutex<Vec<(Arc<Source>, usize)>>,
    is_partial: AtomicBool,
}

impl Growing {
    /// `is_partial` says that some of the folders' files have not been judged yet.
    pub fn new(first: Source, folders: Vec<PathBuf>, is_partial: bool) -> Self {
        Self { first: first.into(), folders, added: Mutex::default(), is_partial: is_partial.into() }
    }

    fn added(&self) -> MutexGuard<'_, Vec<(Arc<Source>, usize)>> {
        self.added.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the source that has a map, and the map's index there.
    fn source_of(&self, map: usize) -> (Arc<Source>, usize) {
        match map.checked_sub(self.first.maps.len()) {
            Some(index) => self.added()[index].clone(),
            None => (self.first.clone(), map),
        }
    }

    fn add(&self, maps: Vec<MapSource>) {
        let source = Source::new(maps, self.first.loader.clone(), self.first.choices.clone());
        let source = Arc::new(source.with_tiled_projects());
        self.added().extend((0..source.maps.len()).map(|index| (source.clone(), index)));
    }
}

impl Store for Growing {
    fn catalog(&self) -> Catalog {
        let added = self.added();
        let maps = self.first.maps.iter().chain(added.iter().map(|(source, index)| &source.maps[*index]));
        let mut catalog = Catalog::new(maps.map(|map| map.path().to_owned()).collect());
        catalog.is_partial = self.is_partial.load(Ordering::Relaxed);
        catalog
    }

    fn recorder(&self) -> Recorder {
        self.first.recorder()
    }

    fn show(&self, map: usize, recorder: &Recorder) -> Result<Shown> {
        let (source, map) = self.source_of(map);
        source.show(map, recorder)
    }

    fn skim(&self, map: usize, reader: &dyn Reader) -> Result<Map> {
        let (source, map) = self.source_of(map);
        source.skim(map, reader)
    }

    fn shortened(&self, map: usize, message: &str) -> String {
        let (source, map) = self.source_of(map);
        source.shortened(map, message)
    }

    fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    fn add_new_maps(&self, tell: &dyn Fn()) {
        let mut known = HashSet::from_iter(self.catalog().paths().iter().map(|path| without_dots(path)));
        let (mut new_maps, mut told_at) = (Vec::new(), Instant::now());
        // A map that is listed is not read again. The others join the list in batches, while the rest are being read.
        let mut reading = |file: &Path, read: &dyn Fn() -> Likelihood| {
            let likelihood = if known.contains(&without_dots(file)) { Likelihood::Sure } else { read() };
            if likelihood == Likelihood::Sure && known.insert(without_dots(file)) {
                new_maps.push(MapSource::File(file.to_owned()));
            }
            if !new_maps.is_empty() && told_at.elapsed() >= BATCH_INTERVAL {
                self.add(std::mem::take(&mut new_maps));
                tell();
                told_at = Instant::now();
            }
            Some(likelihood)
        };
        // A folder that is gone for the moment must not be taken for the name of a map.
        let folders = Vec::from_iter(self.folders.iter().filter(|folder| folder.is_dir()).cloned());
        let all = Selection::by_reading(&folders, &mut reading).unwrap_or_default().maps;
        new_maps
            .extend(all.into_iter().filter(|map| !known.contains(&without_dots(map.path())) && map.path().is_file()));
        if self.is_partial.swap(false, Ordering::Relaxed) || !new_maps.is_empty() {
            self.add(new_maps);
            tell();
        }
    }
}
