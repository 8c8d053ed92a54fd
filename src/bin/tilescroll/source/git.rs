//! This module reads files as they were in a git revision.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tilescroll::load::{Disk, Entry, Reader, read_within_limit};

use super::folder::was_a_map;

/// A file that the revision does not have, such as an ignored image or one in a submodule, is read from the disk.
pub(crate) struct Revision {
    root: PathBuf,
    tree: String,
    /// These paths start at the root.
    files: BTreeSet<PathBuf>,
    /// These files may differ on the disk. The others are read from there, which is far quicker than asking git.
    changed: BTreeSet<PathBuf>,
}

impl Revision {
    /// Opens the revision `name` of the repository that holds `path`.
    pub fn open(name: &str, path: &Path) -> Result<Self> {
        let real = resolved(path);
        let folder = real.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        let root = line(git(folder, &["rev-parse", "--show-toplevel"]).with_context(|| path.display().to_string())?);
        let root = PathBuf::from(root);
        let tree = git(&root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{tree}}")]);
        let tree = line(tree.ok().with_context(|| format!("git has no revision called {name}"))?).display().to_string();
        let files = paths(&git(&root, &["ls-tree", "-r", "-z", "--name-only", &tree])?);
        let changed = paths(&git(&root, &["diff-index", "-z", "--name-only", &tree, "--"])?);
        Ok(Self { root, tree, files, changed })
    }

    /// Tells whether the revision has this very file.
    pub fn has(&self, path: &Path) -> bool {
        self.inside(path).is_some_and(|path| self.files.contains(&path))
    }

    /// Lists the editors' maps that a folder had in the revision, and has no more.
    pub fn deleted_maps(&self, folder: &Path) -> Vec<PathBuf> {
        let is_deleted_map = |file: &&Path| {
            let path = folder.join(file);
            !path.exists() && was_a_map(file, || self.read(&path).unwrap_or_default())
        };
        self.below(folder).into_iter().filter(is_deleted_map).map(|file| folder.join(file)).collect()
    }

    fn inside(&self, path: &Path) -> Option<PathBuf> {
        Some(resolved(path).strip_prefix(&self.root).ok()?.to_owned())
    }

    /// Lists the revision's files below a folder, by their paths from that folder.
    fn below(&self, folder: &Path) -> Vec<&Path> {
        let Some(folder) = self.inside(folder) else { return Vec::new() };
        self.files.range(folder.clone()..).map_while(|file| file.strip_prefix(&folder).ok()).collect()
    }
}

impl Reader for Revision {
    fn entry(&self, path: &Path) -> Option<Entry> {
        if self.has(path) {
            return Some(Entry::File);
        }
        Disk::default().entry(path).or_else(|| (!self.below(path).is_empty()).then_some(Entry::Folder))
    }

    fn read(&self, path: &Path) -> tilescroll::Result<Vec<u8>> {
        // A sparse checkout leaves out files that have not changed.
        let needs_git =
            |inside: &PathBuf| self.files.contains(inside) && (self.changed.contains(inside) || !path.exists());
        let Some(inside) = self.inside(path).filter(needs_git) else {
            return Disk::default().read(path);
        };
        let mut object = OsString::from(format!("{}:", self.tree));
        object.push(inside);
        // The filters give what a checkout would, such as the image behind a pointer of Git LFS.
        let content = git(&self.root, &[OsStr::new("cat-file"), OsStr::new("--filters"), &object]);
        read_within_limit(&content.map_err(io::Error::other)?[..], 0)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let names = self.below(folder).into_iter().filter_map(|file| file.iter().next()?.to_str());
        let names: BTreeSet<&str> = names.filter(|name| !name.starts_with('.')).collect();
        if names.is_empty() { Disk::default().list(folder) } else { Ok(names.into_iter().map(str::to_owned).collect()) }
    }
}

/// Makes a path absolute and follows its links, as far as it exists today.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_default();
    let through =
        |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?).components().collect());
    path.ancestors().find_map(through).unwrap_or_default()
}

fn paths(listing: &[u8]) -> BTreeSet<PathBuf> {
    let names = listing.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    names.map(|name| OsString::from_vec(name.to_vec()).into()).collect()
}

fn line(output: Vec<u8>) -> OsString {
    OsString::from_vec(output.trim_ascii_end().to_vec())
}

fn git(folder: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
    let output = Command::new("git").arg("-C").arg(folder).args(arguments).output().context("--rev needs git")?;
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "git: {}",
        message.lines().next().unwrap_or_default().trim_start_matches("fatal: ")
    );
    Ok(output.stdout)
}
