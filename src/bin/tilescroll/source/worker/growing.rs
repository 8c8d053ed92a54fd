//! A store of maps that grows when a map is made in one of the command line's folders.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use foldhash::HashSet;
use tilescroll::Map;

use super::{Shown, Store};
use crate::source::{Catalog, Recorder, Selection, Source};

/// New maps go after the others, and none is ever taken out, so that an index always means the same map.
pub(crate) struct Growing {
    first: Arc<Source>,
    folders: Vec<PathBuf>,
    /// Each new map has a source of its own, which knows its Tiled project.
    added: Mutex<Vec<Arc<Source>>>,
}

impl Growing {
    pub fn new(first: Source, folders: Vec<PathBuf>) -> Self {
        Self { first: first.into(), folders, added: Mutex::default() }
    }

    fn added(&self) -> MutexGuard<'_, Vec<Arc<Source>>> {
        self.added.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the source that has a map, and the map's index there.
    fn source_of(&self, map: usize) -> (Arc<Source>, usize) {
        match map.checked_sub(self.first.maps.len()) {
            Some(index) => (self.added()[index].clone(), 0),
            None => (self.first.clone(), map),
        }
    }
}

impl Store for Growing {
    fn catalog(&self) -> Catalog {
        let added = self.added();
        let maps = self.first.maps.iter().chain(added.iter().flat_map(|source| &source.maps));
        Catalog::new(maps.map(|map| map.path().to_owned()).collect())
    }

    fn recorder(&self) -> Recorder {
        self.first.recorder()
    }

    fn show(&self, map: usize, recorder: &Recorder) -> Result<Shown> {
        let (source, map) = self.source_of(map);
        source.show(map, recorder)
    }

    fn skim(&self, map: usize) -> Result<Map> {
        let (source, map) = self.source_of(map);
        source.skim(map)
    }

    fn shortened(&self, map: usize, message: &str) -> String {
        let (source, map) = self.source_of(map);
        source.shortened(map, message)
    }

    fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    fn add_new_maps(&self) -> bool {
        let catalog = self.catalog();
        let known = HashSet::from_iter(catalog.paths().iter().map(|path| without_dot(path)));
        // A folder that is gone for the moment must not be taken for the name of a map.
        let folders = Vec::from_iter(self.folders.iter().filter(|folder| folder.is_dir()).cloned());
        let mut maps = Selection::of(&folders).unwrap_or_default().maps;
        maps.retain(|map| !known.contains(without_dot(map.path())) && map.path().is_file());
        let has_grown = !maps.is_empty();
        let Source { loader, choices, disk, .. } = &*self.first;
        for map in maps {
            let source =
                Source { maps: vec![map], loader: loader.clone(), choices: choices.clone(), disk: disk.clone() };
            let source = source.with_tiled_projects();
            self.added().push(source.into());
        }
        has_grown
    }
}

fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}
