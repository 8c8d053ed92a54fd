//! This module shows the loaders a file system in which one repository is as it was in a revision.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::io;
use std::ops::Bound;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::Result;
use foldhash::HashMap;
use tilescroll::load::{Disk, Entry, Memo, Reader};

use super::blobs::Blobs;
use super::{Repositories, Repository};

/// Linux follows this many symbolic links in one path before it assumes a loop.
const MOST_LINKS: usize = 40;
const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

/// A snapshot is a repository with its submodules, either in a revision or on the disk.
///
/// A revision takes from the disk only what git does not keep: ignored files, and those outside the repository. The disk
/// takes from git only what a sparse checkout has left out.
pub(crate) struct Snapshot {
    is_revision: bool,
    /// The first store is the repository's, and the others are its submodules'.
    stores: Vec<Blobs>,
    /// Here and below, a real path is absolute and has none of this snapshot's links in it.
    files: BTreeMap<PathBuf, Blob>,
    /// These submodules are not checked out, or lack their commit. Each has that commit's id.
    absent_submodules: BTreeMap<PathBuf, String>,
    ignored: OnceLock<BTreeSet<PathBuf>>,
    repositories: Arc<Repositories>,
    working_folder: PathBuf,
    /// This cache holds what each path that was asked about leads to, and its real path.
    resolved: Mutex<HashMap<PathBuf, Option<(Entry, PathBuf)>>>,
    memo: Memo,
}

struct Blob {
    id: String,
    store: usize,
    is_link: bool,
}

enum Node {
    Plain(Entry),
    Link(PathBuf),
}

impl Snapshot {
    pub(super) fn of_revision(repository: &Repository, tree: &str, all: &Arc<Repositories>) -> Result<Self> {
        Self::new(repository, Some(tree), all)
    }

    pub(super) fn of_disk(repository: &Repository, all: &Arc<Repositories>) -> Result<Self> {
        Self::new(repository, None, all)
    }

    fn new(repository: &Repository, tree: Option<&str>, repositories: &Arc<Repositories>) -> Result<Self> {
        let mut snapshot = Self {
            is_revision: tree.is_some(),
            stores: Vec::new(),
            files: BTreeMap::new(),
            absent_submodules: BTreeMap::new(),
            ignored: OnceLock::new(),
            repositories: repositories.clone(),
            working_folder: std::env::current_dir()?,
            resolved: Mutex::default(),
            memo: Memo::default(),
        };
        snapshot.add(repository, tree)?;
        Ok(snapshot)
    }

    /// Adds the files of a tree, or those that only the index has, and then the submodules in the same way.
    fn add(&mut self, repository: &Repository, tree: Option<&str>) -> Result<()> {
        let records = match tree {
            Some(tree) => repository.records(&["ls-tree", "-r", "-z", "--full-tree", tree])?,
            None => repository.records(&["ls-files", "-z", "-t", "--stage", "--full-name", ":/"])?,
        };
        let store = self.stores.len();
        self.stores.push(Blobs::new(repository.clone(), tree));
        for (fields, path) in records {
            let (mode, id, is_from_git) = match Vec::from_iter(fields.split(' '))[..] {
                [mode, _, id] => (mode, id, true),
                // The tag S stands for skip-worktree, which a sparse checkout sets.
                [tag, mode, id, _] => (mode, id, tag == "S" && path.symlink_metadata().is_err()),
                _ => anyhow::bail!("git listed a file in an unknown form: {fields}"),
            };
            if mode == SUBMODULE_MODE {
                if Repository::at(&path).is_none_or(|submodule| self.add(&submodule, tree.map(|_| id)).is_err()) {
                    self.absent_submodules.insert(path, id.to_owned());
                }
            } else if is_from_git {
                self.files.insert(path, Blob { id: id.to_owned(), store, is_link: mode == LINK_MODE });
            }
        }
        Ok(())
    }

    pub(super) fn root(&self) -> &Path {
        &self.stores[0].repository.root
    }

    pub fn is_revision(&self) -> bool {
        self.is_revision
    }

    /// Tells whether a map is on this side. A revision does not have the ignored files that it reads from the disk.
    pub fn has(&self, path: &Path) -> bool {
        self.entry(path) == Some(Entry::File) && !(self.is_revision && self.ignores(path))
    }

    /// Tells whether git ignores a file on the disk, and this side has no version of it.
    pub fn ignores(&self, path: &Path) -> bool {
        let real = || Some(self.resolve(path.parent()?)?.1.join(path.file_name()?));
        real().is_some_and(|real| !self.files.contains_key(&real) && self.is_ignored(&real))
    }

    /// Names a file that this revision must read from the disk, since git has no version of it. The name is the same
    /// by whichever path the file is asked for.
    pub fn unversioned(&self, path: &Path) -> Option<PathBuf> {
        let (_, real) = self.resolve(path).filter(|(_, real)| self.is_revision && !self.files.contains_key(real))?;
        Some(self.shortened(&real))
    }

    /// Makes a real path start at the working folder, if it lies there.
    pub(super) fn shortened(&self, real: &Path) -> PathBuf {
        real.strip_prefix(&self.working_folder).unwrap_or(real).to_owned()
    }

    /// Tells whether a file on the disk is one that a map has named, by any path.
    pub fn has_used(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.cache().values().flatten().any(|(_, real)| *real == path))
    }

    /// Lists the files that git supplies below a folder, by their paths from that folder.
    pub(super) fn files_in(&self, folder: &Path) -> Vec<&Path> {
        self.resolve(folder).map_or(Vec::new(), |(_, real)| self.below(&real).collect())
    }

    /// Returns the absent submodules that lie in or above a path, with their commits.
    pub(super) fn absent_submodules(&self, path: &Path) -> BTreeMap<&Path, &str> {
        let Some(real) = self.real_path(path) else { return BTreeMap::new() };
        let all = self.absent_submodules.iter().map(|(root, id)| (root.as_path(), id.as_str()));
        all.filter(|(root, _)| root.starts_with(&real) || real.starts_with(root)).collect()
    }

    /// Resolves as much of a path as exists.
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        path.ancestors().find_map(|start| Some(self.resolve(start)?.1.join(path.strip_prefix(start).ok()?)))
    }

    fn below<'a>(&'a self, folder: &Path) -> impl Iterator<Item = &'a Path> {
        let after = self.files.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.map_while(move |(file, _)| file.strip_prefix(folder).ok())
    }

    fn ignored(&self) -> &BTreeSet<PathBuf> {
        self.ignored.get_or_init(|| self.stores.iter().flat_map(|store| store.repository.ignored()).collect())
    }

    fn is_ignored(&self, real: &Path) -> bool {
        real.ancestors().any(|path| self.ignored().contains(path))
    }

    /// Tells whether something on the disk belongs to this side, as a folder with an ignored file in it does.
    fn takes_from_disk(&self, real: &Path) -> bool {
        let repository = &self.stores[0].repository;
        let holds_ignored = || self.ignored().range(real.to_owned()..).next().is_some_and(|it| it.starts_with(real));
        !self.is_revision
            || !real.starts_with(&repository.root)
            || real == repository.root
            || self.is_ignored(real)
            || holds_ignored()
            || self.repositories.holding_real(real).as_ref() != Some(repository)
    }

    fn node(&self, real: &Path) -> Option<Node> {
        match self.files.get(real) {
            Some(Blob { id, store, is_link: true }) => {
                // A link that cannot be read counts as a file, so that reading it reports the fault.
                let target = self.stores[*store].read(id, real);
                Some(target.map_or(Node::Plain(Entry::File), |it| Node::Link(OsStr::from_bytes(&it).into())))
            }
            Some(_) => Some(Node::Plain(Entry::File)),
            None if self.below(real).next().is_some() => Some(Node::Plain(Entry::Folder)),
            None => match real.symlink_metadata() {
                // What lies in a closed folder is not gone, and reading it reports the fault.
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied && !self.is_revision => {
                    Some(Node::Plain(Entry::File))
                }
                Ok(found) if self.takes_from_disk(real) => Some(match found.file_type() {
                    kind if kind.is_symlink() => Node::Link(real.read_link().ok()?),
                    kind if kind.is_dir() => Node::Plain(Entry::Folder),
                    _ => Node::Plain(Entry::File),
                }),
                _ => None,
            },
        }
    }

    fn cache(&self) -> MutexGuard<'_, HashMap<PathBuf, Option<(Entry, PathBuf)>>> {
        self.resolved.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn resolve(&self, path: &Path) -> Option<(Entry, PathBuf)> {
        let mut cache = self.cache();
        let follow = || self.follow(self.working_folder.clone(), path, &mut 0);
        cache.entry(path.to_owned()).or_insert_with(follow).clone()
    }

    /// Walks a path from a real folder as the system would, but through this side's links.
    fn follow(&self, mut real: PathBuf, path: &Path, links: &mut usize) -> Option<(Entry, PathBuf)> {
        let mut entry = Entry::Folder;
        for part in path.components() {
            match part {
                Component::Normal(name) => match self.node(&real.join(name))? {
                    Node::Plain(found) => (entry, real) = (found, real.join(name)),
                    Node::Link(_) if *links == MOST_LINKS => return None,
                    Node::Link(target) => {
                        *links += 1;
                        (entry, real) = self.follow(real, &target, links)?;
                    }
                },
                Component::ParentDir => (entry, _) = (Entry::Folder, real.pop()),
                Component::RootDir => real = "/".into(),
                _ => {}
            }
        }
        Some((entry, real))
    }
}

impl Reader for Snapshot {
    fn entry(&self, path: &Path) -> Option<Entry> {
        Some(self.resolve(path)?.0)
    }

    fn read(&self, path: &Path) -> tilescroll::Result<Vec<u8>> {
        let (entry, real) = self.resolve(path).ok_or(io::Error::from(rustix::io::Errno::NOENT))?;
        match self.files.get(&real) {
            Some(blob) => Ok(self.stores[blob.store].read(&blob.id, &real)?.to_vec()),
            None if entry == Entry::Folder => Err(io::Error::from(io::ErrorKind::IsADirectory).into()),
            None => Disk::default().read(&real),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let (_, real) = self.resolve(folder).ok_or(io::ErrorKind::NotFound)?;
        let names = self.below(&real).filter_map(|file| file.iter().next()?.to_str());
        let mut names = BTreeSet::from_iter(names.filter(|name| !name.starts_with('.')).map(str::to_owned));
        match Disk::default().list(&real) {
            Ok(on_disk) => names.extend(on_disk.into_iter().filter(|name| self.node(&real.join(name)).is_some())),
            Err(error) if names.is_empty() => return Err(error),
            Err(_) => {}
        }
        Ok(names.into_iter().collect())
    }

    fn memo(&self) -> Option<&Memo> {
        Some(&self.memo)
    }
}
