//! A store is where the worker gets its maps from, so that it loads and reloads maps and comparisons alike.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use tilescroll::load::Reader;
use tilescroll::map::{Map, Problem};

use crate::comparison::Comparison;
use crate::source::{Catalog, Loaded, Recorder, Source};

/// The viewer shows either a map, or two versions of one.
#[derive(Clone)]
pub(crate) enum Shown {
    Map(Loaded),
    Comparison(Arc<Comparison>),
}

impl Shown {
    /// Returns the map, or the new version of it.
    pub fn latest(&self) -> &Loaded {
        match self {
            Self::Map(loaded) => loaded,
            Self::Comparison(comparison) => &comparison.new,
        }
    }

    /// Lists the problems of every version.
    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        let old = if let Self::Comparison(comparison) = self { comparison.old.map.problems() } else { &[] };
        self.latest().map.problems().iter().chain(old)
    }
}

/// A store loads each map by its index in the catalog.
pub(crate) trait Store: Send + Sync {
    fn catalog(&self) -> Catalog;

    fn recorder(&self) -> Recorder;

    /// Loads a map, ready to be drawn. The recorder learns which files to watch, even if the load fails.
    fn show(&self, map: usize, recorder: &Recorder) -> Result<Shown>;

    /// Loads a map for a search, which needs no images.
    fn skim(&self, map: usize, reader: &dyn Reader) -> Result<Map>;

    /// Shortens a message about a map, so that it fits the status line.
    fn shortened(&self, _map: usize, message: &str) -> String {
        message.to_owned()
    }

    /// Returns the folders in which new maps are looked for.
    fn folders(&self) -> &[PathBuf] {
        &[]
    }

    /// Adds the folders' new maps to the end of the catalog. `tell` is called each time that the catalog has changed.
    fn add_new_maps(&self, _tell: &dyn Fn()) {}
}

impl Store for Source {
    fn catalog(&self) -> Catalog {
        Source::catalog(self)
    }

    fn recorder(&self) -> Recorder {
        Source::recorder(self)
    }

    fn show(&self, map: usize, recorder: &Recorder) -> Result<Shown> {
        Ok(Shown::Map(self.load(map, recorder)?))
    }

    fn skim(&self, map: usize, reader: &dyn Reader) -> Result<Map> {
        Ok(self.maps[map].load(&self.loader.without_images(), reader)?)
    }

    fn shortened(&self, map: usize, message: &str) -> String {
        Source::shortened(self, map, message)
    }
}
