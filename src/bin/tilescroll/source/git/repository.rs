//! This module finds the repository that holds a path, and runs git in it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};

/// git sets these variables for a hook. They describe one repository, and hold only in the hook's own folder.
const LOCAL_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Repository {
    /// The root is absolute, and has no symbolic links in it.
    pub(super) root: PathBuf,
    pub(super) is_bare: bool,
    /// A repository with no `.git` in its root is found by git itself, from the environment and the working folder.
    has_dot_git: bool,
}

impl Repository {
    /// Returns the repository whose `.git` lies in this very folder.
    pub(super) fn at(root: &Path) -> Option<Self> {
        let has_dot_git = root.join(".git").is_file() || root.join(".git/HEAD").exists();
        has_dot_git.then(|| Self { root: root.to_owned(), is_bare: false, has_dot_git })
    }

    fn of_environment() -> Option<Self> {
        let here = Self { root: PathBuf::new(), is_bare: false, has_dot_git: false };
        let answers = here.line(&["rev-parse", "--is-bare-repository", "--show-cdup"]).ok()?;
        let root = Path::new(".").join(answers.lines().nth(1).unwrap_or_default()).canonicalize().ok()?;
        Some(Self { root, is_bare: answers.starts_with("true"), ..here })
    }

    pub(super) fn git(&self) -> Command {
        let mut git = Command::new("git");
        // Some front ends set GIT_LITERAL_PATHSPECS for their hooks, and `:/` would then match no file.
        git.arg("--no-literal-pathspecs");
        if self.has_dot_git {
            git.current_dir(&self.root);
            for name in LOCAL_VARIABLES {
                git.env_remove(name);
            }
        }
        git
    }

    fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.git().args(arguments).output().context("--rev needs git")?;
        let message = String::from_utf8_lossy(&output.stderr);
        let message = message.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
        ensure!(output.status.success(), "git: {message}");
        Ok(output.stdout)
    }

    fn line(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.output(arguments)?).trim_end().to_owned())
    }

    /// Returns the id of a revision's tree.
    pub(super) fn tree(&self, revision: &str) -> Result<String> {
        self.object(revision, "tree")
    }

    fn object(&self, revision: &str, kind: &str) -> Result<String> {
        self.line(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{{kind}}}")]).or_else(|_| {
            // The repository itself may be at fault, and git has the words for that.
            self.output(&["rev-parse", "--git-dir"])?;
            Err(anyhow!("git has no revision called {revision}"))
        })
    }

    pub(super) fn merge_base(&self, first: &str, second: &str) -> Result<String> {
        let base = self.line(&["merge-base", &self.object(first, "commit")?, &self.object(second, "commit")?]);
        base.map_err(|_| anyhow!("{first} and {second} have no merge base: fetch more history, or write A..B"))
    }

    /// Runs a `-z` listing of `FIELDS<tab>PATH` records, and returns the fields with the absolute path.
    pub(super) fn records(&self, arguments: &[&str]) -> Result<Vec<(String, PathBuf)>> {
        let record = |bytes: &[u8]| {
            let tab = bytes.iter().position(|&byte| byte == b'\t')?;
            Some((String::from_utf8_lossy(&bytes[..tab]).into(), self.root.join(OsStr::from_bytes(&bytes[tab + 1..]))))
        };
        Ok(self.output(arguments)?.split(|&byte| byte == 0).filter_map(record).collect())
    }

    /// Lists the files and the whole folders on the disk that git ignores. A bare repository has none.
    pub(super) fn ignored(&self) -> Vec<PathBuf> {
        let flags =
            ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--full-name", ":/"];
        let listing = self.output(&flags).unwrap_or_default();
        let names = listing.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        names.map(|name| self.root.join(OsStr::from_bytes(name))).collect()
    }

    fn superproject(&self) -> Option<Self> {
        let root = self.output(&["rev-parse", "--show-superproject-working-tree"]).ok()?;
        Self::at(Path::new(OsStr::from_bytes(root.strip_suffix(b"\n")?)))
    }
}

/// This struct tells which repository's revisions apply to a path, and remembers what it had to ask git.
#[derive(Default)]
pub(crate) struct Repositories {
    superprojects: Mutex<BTreeMap<Repository, Option<Repository>>>,
    of_environment: OnceLock<Option<Repository>>,
}

impl Repositories {
    /// Finds the repository for a map or a folder. A link to a map belongs to the repository that holds the link.
    pub fn holding(&self, path: &Path) -> Option<Repository> {
        let of_link = || self.holding_real(&real(path.parent().filter(|_| path.is_symlink() && !path.is_dir())?));
        of_link().or_else(|| self.holding_real(&real(path)))
    }

    /// Finds the repository for a path with no links in it. A submodule counts as a part of the repository that holds
    /// the working folder, since a revision on the command line is one of that repository's.
    pub(super) fn holding_real(&self, path: &Path) -> Option<Repository> {
        let nearest = |path: &Path| path.ancestors().find_map(Repository::at);
        let of_environment = |path: &Path| {
            self.of_environment.get_or_init(Repository::of_environment).clone().filter(|it| path.starts_with(&it.root))
        };
        let Some(own) = nearest(path) else { return of_environment(path) };
        let home = nearest(&real(Path::new("."))).filter(|home| own.root.starts_with(&home.root));
        let mut known = self.superprojects.lock().unwrap_or_else(PoisonError::into_inner);
        let mut outer = Some(own.clone());
        while let Some(inner) = outer.take_if(|outer| home.as_ref() != Some(outer)).filter(|_| home.is_some()) {
            outer = known.entry(inner).or_insert_with_key(Repository::superproject).clone();
        }
        outer.or(Some(own))
    }
}

/// Makes a path absolute and follows its links, as far as it exists today.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_default();
    let through = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(through).unwrap_or_default()
}
