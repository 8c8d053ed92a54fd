//! This module reads maps from git. It starts git a fixed number of times for each repository, whatever the number of
//! files, and never asks git what has changed: the index may be wrong about that.

mod blobs;
mod listing;
mod repository;
mod snapshot;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

pub(crate) use self::repository::{Repositories, Repository};
pub(crate) use self::snapshot::Snapshot;

/// These are the two states of one repository that `--rev` compares.
pub(crate) struct Sides {
    pub old: Snapshot,
    pub new: Snapshot,
}

impl Sides {
    /// Opens `REV`, `A..B` or `A...B`, which mean what they mean to `git diff`.
    pub fn open(range: &str, repository: &Repository, repositories: &Arc<Repositories>) -> Result<Self> {
        let revision = |name: &str| Snapshot::of_revision(repository, &repository.tree(name)?, repositories);
        let Some((old, rest)) = range.split_once("..") else {
            ensure!(!repository.is_bare, "a bare repository has no files on the disk: give two revisions, as in A..B");
            return Ok(Self { old: revision(range)?, new: Snapshot::of_disk(repository, repositories)? });
        };
        let after_third_dot = rest.strip_prefix('.');
        let [old, new] = [old, after_third_dot.unwrap_or(rest)].map(|name| if name.is_empty() { "HEAD" } else { name });
        let new_side = revision(new)?;
        let base = after_third_dot.map(|_| repository.merge_base(old, new)).transpose()?;
        Ok(Self { old: revision(base.as_deref().unwrap_or(old))?, new: new_side })
    }

    /// Lists the submodules in or above a path that one side cannot read. Each comes with whether both sides name the
    /// same commit, so that nothing in it has changed.
    pub fn absent_submodules(&self, path: &Path) -> Vec<(&Path, bool)> {
        let [old, new] = [&self.old, &self.new].map(|side| side.absent_submodules(path));
        let roots = BTreeSet::from_iter(old.keys().chain(new.keys()));
        roots.into_iter().map(|&root| (root, old.get(root) == new.get(root))).collect()
    }
}
