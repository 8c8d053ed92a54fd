//! This module starts `diff --view`, and loads its comparisons for the viewer.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use tilescroll::Map;
use tilescroll::diff::{Change, Diff};
use tilescroll::load::Reader;

use super::live::Live;
use super::omissions::Omissions;
use super::review::Pair;
use super::versions::Versions;
use super::{comparison, files, loading, still_look, without_listed_levels, words};
use crate::app::{Content, Files};
use crate::cli::args::DiffArgs;
use crate::cli::progress::Progress;
use crate::cli::{ExitStatus, note, viewer};
use crate::comparison::Comparison;
use crate::comparison::wording::Summary;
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
pub(super) fn one(args: &DiffArgs, source: Source, origin: Origin, mut omissions: Omissions) -> Result<ExitStatus> {
    let store = Comparisons { source, origin };
    let recorder = store.recorder();
    let versions = loading(|| store.versions(0, &recorder))?;
    omissions.add(&versions);
    args.look.check_layers(&[&versions.old, &versions.new])?;
    let is_kept = versions.change == Change::Changed;
    let comparison = store.compare(0, versions)?;
    let status = omissions.status(is_kept && comparison.changes.is_empty());
    start(args, store, 0, Shown::Comparison(comparison.into()), recorder)?;
    Ok(status)
}

/// Shows the maps that have changed, from the first that loads. Each is loaded again when it is opened, so that only one
/// is in memory.
pub(super) fn many(
    args: &DiffArgs,
    source: Source,
    mut pairs: Vec<Pair>,
    mut omissions: Omissions,
) -> Result<ExitStatus> {
    keep_changed(&source, &mut pairs, &mut omissions);
    let count = pairs.len();
    let status = omissions.status(count == 0);
    let store = Comparisons { source, origin: Origin::Revisions(pairs) };
    if count == 0 {
        if status == ExitStatus::Yes {
            note("no map has changed");
        }
        return Ok(status);
    }
    let load = |map| {
        let recorder = store.recorder();
        store.show(map, &recorder).map(|shown| (map, shown, recorder))
    };
    let (map, shown, recorder) = loading(|| (1..count).fold(load(0), |first, map| first.or_else(|_| load(map))))?;
    start(args, store, map, shown, recorder)?;
    Ok(status)
}

/// Drops the pairs that are the same. One that does not load stays, so that the list shows it as broken.
fn keep_changed(source: &Source, pairs: &mut Vec<Pair>, omissions: &mut Omissions) {
    let catalog = source.catalog();
    let progress = Progress::percent("comparing", pairs.len() as i64);
    let mut done = 0;
    pairs.retain(|pair| {
        progress.set(done);
        done += 1;
        let versions = match pair.load(&source.loader) {
            Ok(versions) => versions,
            Err(error) => {
                progress.suspend(|| omissions.add_fault(error));
                return true;
            }
        };
        progress.suspend(|| omissions.add(&versions));
        let [old, new] = [versions.old, versions.new].map(|map| without_listed_levels(map, &catalog));
        versions.change != Change::Changed || pair.renamed_from().is_some() || !Diff::new(&old, &new).is_empty()
    });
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

    /// What became of a revision's file counts as its first change, since a renamed map may have no other.
    fn compare(&self, map: usize, versions: Versions) -> Result<Comparison> {
        let fate = self.pair(map).and_then(|pair| words::fate(versions.change, pair.renamed_from()));
        let mut comparison = comparison(&self.source, versions)?;
        comparison.changes.splice(..0, fate.map(|text| Summary { text, location: None }));
        Ok(comparison)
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
        pair.load_with(loader, path, &live)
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
        let versions = self.versions(map, recorder)?;
        self.compare(map, versions).map(|comparison| Shown::Comparison(comparison.into()))
    }

    fn skim(&self, map: usize, _reader: &dyn Reader) -> Result<Map> {
        Ok(match self.pair(map) {
            Some(pair) => pair.load(&self.source.loader.without_images())?.new,
            None => self.versions(map, &self.recorder())?.new,
        })
    }
}
