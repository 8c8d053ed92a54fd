//! This module lists the maps that `--rev` compares. The list holds no loaded map, and can be sent to another thread.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tilescroll::diff::Change;
use tilescroll::load::{Entry, Loader, Reader};

use super::omissions::Omissions;
use super::read_log::ReadLog;
use super::versions::{Versions, both};
use crate::cli::note;
use crate::source::git::{Repositories, Repository, Sides, Snapshot};
use crate::source::{MapSource, Selection, without_dots};
use crate::text::counted;

/// A pair is one map on the two sides. It has one path if it was added or removed, and two others if it was renamed.
pub(super) struct Pair {
    pub old: Option<PathBuf>,
    pub new: Option<PathBuf>,
    pub sides: Arc<Sides>,
}

impl Pair {
    pub fn path(&self) -> &Path {
        self.new.as_ref().or(self.old.as_ref()).expect("a pair has a path")
    }

    pub fn renamed_from(&self) -> Option<&Path> {
        self.old.as_deref().filter(|&old| old != self.path())
    }

    pub fn load(&self, loader: &Loader) -> Result<Versions> {
        self.load_with(loader, self.new.as_deref(), &self.sides.new)
    }

    /// Loads the two versions, with the new one from the given path and reader.
    pub fn load_with(&self, loader: &Loader, new_path: Option<&Path>, new_reader: &dyn Reader) -> Result<Versions> {
        let load = |path: Option<&Path>, reader: &dyn Reader, side: &Snapshot| {
            let log = ReadLog::new(reader);
            let map = path.map(|path| loader.open(&log, path)).transpose();
            (map, Vec::from_iter(log.into_paths().iter().filter_map(|path| side.unversioned(path))))
        };
        let ((old, old_unversioned), (new, new_unversioned)) = both(
            || load(self.old.as_deref(), &self.sides.old, &self.sides.old),
            || load(new_path, new_reader, &self.sides.new),
        );
        let new = new?;
        let mut versions = Versions::new(old.context("in the old revision")?, new)?;
        // A map that only one side has leaves nothing to compare.
        if versions.change == Change::Changed {
            versions.unversioned = [old_unversioned, new_unversioned].concat();
        }
        Ok(versions)
    }

    pub fn has_used(&self, path: &Path) -> bool {
        self.sides.old.has_used(path) || self.sides.new.has_used(path)
    }
}

pub(super) struct Review {
    /// The pairs are sorted by path, with the removed maps last.
    pub pairs: Vec<Pair>,
    pub has_folders: bool,
    /// These have been told of what had to be left out of the list.
    pub omissions: Omissions,
}

impl Review {
    /// Lists the maps that some paths cover on either side. What cannot be listed is reported, and does not stop the rest.
    pub fn new(range: &str, paths: &[PathBuf]) -> Self {
        let review = Self { pairs: Vec::new(), has_folders: false, omissions: Omissions::default() };
        let mut finder = Finder { range, repositories: Arc::default(), sides: BTreeMap::new(), review };
        paths.iter().for_each(|path| finder.add_or_report(path));
        let mut review = finder.review;
        let key = |pair: &Pair| (pair.new.is_none(), without_dots(pair.path()));
        review.pairs.sort_by_cached_key(key);
        review.pairs.dedup_by_key(|pair| key(pair));
        review
    }
}

struct Finder<'a> {
    range: &'a str,
    repositories: Arc<Repositories>,
    sides: BTreeMap<Repository, Arc<Sides>>,
    review: Review,
}

impl Finder<'_> {
    fn add_or_report(&mut self, path: &Path) {
        if let Err(error) = self.add(path) {
            self.review.omissions.add_fault(error.context(path.display().to_string()));
        }
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        let repository = self.repositories.holding(path).context("not a git repository, nor in one")?;
        if !self.sides.contains_key(&repository) {
            let sides = Sides::open(self.range, &repository, &self.repositories)?;
            self.sides.insert(repository.clone(), sides.into());
        }
        let sides = self.sides[&repository].clone();
        let absent = sides.absent_submodules(path);
        for (root, _) in absent.iter().filter(|(_, is_same)| !is_same) {
            let advice = "is not checked out, or lacks a commit: run `git submodule update --init`, or fetch in it";
            self.review.omissions.add_fault(format_args!("the submodule {} {advice}", root.display()));
        }
        let mut maps = if [&sides.old, &sides.new].iter().any(|side| side.entry(path) == Some(Entry::Folder)) {
            self.review.has_folders = true;
            self.maps_in(path, &repository, &sides)?
        } else {
            let is_tracked = sides.old.has(path) || (sides.new.is_revision() && sides.new.has(path));
            ensure!(is_tracked || !sides.new.ignores(path), "git ignores this file, so it has no old version");
            ensure!(is_tracked || sides.new.has(path), "neither side has this file");
            BTreeSet::from([path.to_owned()])
        };
        maps.retain(|map| absent.is_empty() || sides.absent_submodules(map).is_empty());
        for map in maps {
            let old = sides.old.has(&map).then(|| map.clone());
            // A link that leads nowhere is on neither side. Loading it reports that.
            let new = (sides.new.has(&map) || old.is_none()).then_some(map);
            self.review.pairs.push(Pair { old, new, sides: sides.clone() });
        }
        Ok(())
    }

    /// Lists a folder's maps on both sides. A second repository inside it is added by itself, with its own revisions.
    fn maps_in(&mut self, folder: &Path, repository: &Repository, sides: &Sides) -> Result<BTreeSet<PathBuf>> {
        let mut maps = BTreeSet::from_iter([&sides.old, &sides.new].into_iter().flat_map(|side| side.maps_in(folder)));
        let (mut ignored, mut inner_roots) = (0, BTreeSet::new());
        let is_on_disk = !sides.new.is_revision() && folder.is_dir();
        let on_disk = if is_on_disk { Selection::possibly_empty(&[folder.to_owned()])? } else { Selection::default() };
        on_disk.unreadable.iter().for_each(|message| self.review.omissions.add_fault(message));
        for map in on_disk.maps.iter().map(MapSource::path) {
            let is_foreign = |inner: &&Path| self.repositories.holding(inner).as_ref() != Some(repository);
            if sides.old.ignores(map) {
                ignored += 1;
            } else if !maps.contains(map)
                && let Some(root) = map.ancestors().skip(1).take_while(|it| *it != folder).filter(is_foreign).last()
            {
                inner_roots.insert(root);
            } else {
                maps.insert(map.to_owned());
            }
        }
        if ignored > 0 {
            note(format_args!("{}: passed over {} that git ignores", folder.display(), counted(ignored, "map")));
        }
        let is_empty = maps.is_empty() && inner_roots.is_empty() && on_disk.unreadable.is_empty();
        ensure!(!is_empty, "there are no maps in this folder on either side");
        inner_roots.into_iter().for_each(|root| self.add_or_report(root));
        Ok(maps)
    }
}
