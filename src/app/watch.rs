//! Loads the map again when one of its files is saved. It works on a thread of its own, which sleeps until then.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::load::{Files, Loaded, Source};
use crate::map::Problem;
use crate::terminal::tty::Waker;

/// How long the files must be left alone before they are read: after a finished save, and while a writer still has
/// one open. Half a text grid may be a valid map.
const QUIET_AFTER_SAVE: Duration = Duration::from_millis(40);
const QUIET_WHILE_WRITING: Duration = Duration::from_millis(400);
/// Files that never rest are read this often.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub(super) type Reload = Result<Loaded, String>;

/// `files` are those of a load that began at `since`.
pub(super) fn spawn(source: Source, files: BTreeSet<PathBuf>, since: SystemTime, waker: Waker) -> Receiver<Reload> {
    let (results, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let report = |result: Reload| {
            let is_heard = results.send(result).is_ok();
            waker.wake();
            is_heard
        };
        let (events, changes) = mpsc::channel();
        match Watch::new(events, changes) {
            Ok(watch) => watch.run(&source, files, since, report),
            Err(error) => drop(report(Err(format!("saves will not reload the map: {error}")))),
        }
    });
    receiver
}

struct Watch {
    watcher: RecommendedWatcher,
    changes: Receiver<notify::Event>,
    /// As events name them. A folder stands for all that is in it.
    paths: BTreeSet<PathBuf>,
}

impl Watch {
    fn new(events: Sender<notify::Event>, changes: Receiver<notify::Event>) -> notify::Result<Self> {
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let is_a_read =
                |kind: EventKind| kind.is_access() && kind != EventKind::Access(AccessKind::Close(AccessMode::Write));
            event.into_iter().filter(|event| !is_a_read(event.kind)).for_each(|event| drop(events.send(event)));
        })?;
        Ok(Self { watcher, changes, paths: BTreeSet::new() })
    }

    fn run(
        mut self,
        source: &Source,
        mut files: BTreeSet<PathBuf>,
        mut since: SystemTime,
        report: impl Fn(Reload) -> bool,
    ) {
        let mut present: BTreeSet<PathBuf> = files.iter().filter(|path| path.exists()).cloned().collect();
        while self.add(&files, since) || self.wait_for_a_save().is_some() {
            let mut read = Files::default();
            since = SystemTime::now();
            let loaded = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| source.load(&mut read)));
            let result =
                loaded.unwrap_or_else(|_| Err(anyhow::anyhow!("internal error while reloading"))).and_then(|loaded| {
                    // Some editors delete a file before they write it.
                    match loaded
                        .map
                        .problems()
                        .iter()
                        .find(|problem| matches!(problem, Problem::MissingFile(path) if present.contains(path)))
                    {
                        Some(problem) => anyhow::bail!("{problem}"),
                        None => Ok(loaded),
                    }
                });
            files = read.touched;
            present.extend(files.iter().filter(|path| path.exists()).cloned());
            if !report(result.map_err(|error| source.shortened(&format!("{error:#}")))) {
                return;
            }
        }
    }

    /// Watches folders and not files, since a save by rename replaces the file. Returns whether a file that was
    /// not watched until now has changed since it was read.
    fn add(&mut self, files: &BTreeSet<PathBuf>, since: SystemTime) -> bool {
        let mut is_missed = false;
        for file in files {
            // A link may be replaced, and so may the file behind it.
            for path in [real_place(file), file.canonicalize().ok()].into_iter().flatten() {
                let folders = [path.parent(), Some(path.as_path()).filter(|path| path.is_dir())];
                // A folder that cannot be watched costs only the reloads from it.
                folders
                    .into_iter()
                    .flatten()
                    .for_each(|folder| drop(self.watcher.watch(folder, RecursiveMode::NonRecursive)));
                let changed_at = path.metadata().and_then(|metadata| metadata.modified());
                is_missed |=
                    self.paths.insert(path) && changed_at.is_ok_and(|time| (since..SystemTime::now()).contains(&time));
            }
        }
        is_missed
    }

    fn wait_for_a_save(&self) -> Option<()> {
        let matters = |event: &notify::Event| {
            event.need_rescan()
                || event.paths.iter().any(|path| {
                    self.paths.contains(path) || path.parent().is_some_and(|folder| self.paths.contains(folder))
                })
        };
        let mut last = self.changes.iter().find(matters)?;
        let (give_up_at, mut last_at) = (Instant::now() + LONGEST_WAIT, Instant::now());
        loop {
            let is_writing = matches!(
                last.kind,
                EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Data(_))
            );
            let until = give_up_at.min(last_at + if is_writing { QUIET_WHILE_WRITING } else { QUIET_AFTER_SAVE });
            match until.checked_duration_since(Instant::now()).map(|left| self.changes.recv_timeout(left)) {
                Some(Ok(event)) if matters(&event) => (last, last_at) = (event, Instant::now()),
                Some(Ok(_)) => {}
                Some(Err(_)) | None => return Some(()),
            }
        }
    }
}

/// The first part of a path that is not there, or else its last part, in a folder with no links in its name.
fn real_place(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors().find_map(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
}
