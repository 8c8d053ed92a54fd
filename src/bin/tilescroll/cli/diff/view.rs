//! This module starts `diff --view`, and loads its comparisons for the viewer.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use tilescroll::Map;
use tilescroll::diff::Change;
use tilescroll::load::Reader;

use super::live::Live;
use super::review::Pair;
use super::versions::{Versions, both};
use super::{comparison, files, loading, still_look};
use crate::app::{Content, Files};
use crate::cli::args::DiffArgs;
use crate::cli::{ExitStatus, note, viewer};
use crate::source::worker::{Shown, Store, Watch};
use crate::source::{Catalog, Recorder, Source};

/// The origin says where the two versions of each map come from.
pub(super) enum Origin {
    /// The versions are the source's two maps, which are read as if they lay at `place`, if that is given.
    Files {
        place: Option<PathBuf>,
    },
    Revisions(Vec<Pair>),
}

struct Comparisons {
    source: Source,
    origin: Origin,
}

/// Shows one map's changes. The exit status tells of the versions that were there at the start.
pub(super) fn one(args: &DiffArgs, source: Source, origin: Origin) -> Result<ExitStatus> {
    let store = Comparisons { source, origin };
    let recorder = store.recorder();
    let versions = loading(|| store.versions(0, &recorder))?;
    let least = versions.report_faults();
    let renamed_from = store.pair(0).and_then(Pair::renamed_from);
    renamed_from.into_iter().for_each(|old| note(format_args!("renamed from {}", old.display())));
    args.look.check_layers(&[&versions.old, &versions.new])?;
    let is_kept = versions.change == Change::Changed && renamed_from.is_none();
    let comparison = comparison(&store.source, versions)?;
    let status = if is_kept && comparison.changes.is_empty() { ExitStatus::Yes } else { ExitStatus::No };
    start(args, store, 0, Shown::Comparison(comparison.into()), recorder)?;
    Ok(least.max(status))
}

fn start(args: &DiffArgs, store: Comparisons, map: usize, shown: Shown, recorder: Recorder) -> Result<()> {
    let watch = Watch::new(map, &shown, recorder);
    let content = Content { catalog: store.catalog(), open: Some((map, shown)) };
    viewer::compare(content, Files { store: Arc::new(store), watch }, still_look(args), &args.look, &args.viewer)
}

impl Comparisons {
    fn pair(&self, map: usize) -> Option<&Pair> {
        if let Origin::Revisions(pairs) = &self.origin { pairs.get(map) } else { None }
    }

    fn versions(&self, map: usize, recorder: &Recorder) -> Result<Versions> {
        let pair = match &self.origin {
            Origin::Files { place } => return files::load(&self.source, place.as_deref(), recorder),
            Origin::Revisions(pairs) => &pairs[map],
        };
        let loader = &self.source.loader;
        if pair.sides.new.is_revision() {
            return pair.load(loader);
        }
        let live = Live { disk: recorder, snapshot: &pair.sides.new };
        // A map that was removed may have been put back since.
        let path = Some(pair.path()).filter(|path| pair.new.is_some() || live.entry(path).is_some());
        let (old, new) = both(
            || pair.old.as_ref().map(|path| loader.open(&pair.sides.old, path)).transpose(),
            || path.map(|path| loader.open(&live, path)).transpose(),
        );
        let new = new?;
        Versions::new(old.context("in the old revision")?, new)
    }
}

impl Store for Comparisons {
    fn catalog(&self) -> Catalog {
        Catalog::new(match &self.origin {
            Origin::Files { .. } => vec![self.source.maps[1].path().to_owned()],
            Origin::Revisions(pairs) => pairs.iter().map(|pair| pair.path().to_owned()).collect(),
        })
    }

    fn recorder(&self) -> Recorder {
        self.source.recorder()
    }

    fn show(&self, map: usize, recorder: &Recorder) -> Result<Shown> {
        Ok(Shown::Comparison(comparison(&self.source, self.versions(map, recorder)?)?.into()))
    }

    fn skim(&self, map: usize) -> Result<Map> {
        Ok(match self.pair(map) {
            Some(pair) => pair.load(&self.source.loader.without_images())?.new,
            None => self.versions(map, &self.recorder())?.new,
        })
    }
}
