//! A reader that remembers what it was asked and what it answered, and so can tell when an answer has changed.
//!
//! The recorder polls files by their paths. Unlike the system's notifications (inotify), that still works when a folder
//! is replaced or a symbolic link is pointed elsewhere, and on network file systems.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use tilescroll::load::{Disk, Entry, Memo, Reader};

use super::OnePass;

/// Some file systems keep modification times this coarsely. A second save within this time may leave a file's metadata
/// as it was.
const TIME_RESOLUTION: Duration = Duration::from_secs(2);

/// The metadata that a change to a file, or to the names in a folder, changes.
#[derive(Clone, Copy, PartialEq, Hash)]
struct Version {
    device: u64,
    inode: u64,
    bytes: u64,
    modified: SystemTime,
    status_changed: (i64, i64),
}

impl Version {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self {
            device: metadata.dev(),
            inode: metadata.ino(),
            bytes: metadata.len(),
            modified: metadata.modified().ok()?,
            status_changed: (metadata.ctime(), metadata.ctime_nsec()),
        })
    }

    fn is_recent(self) -> bool {
        self.modified.elapsed().is_ok_and(|age| age < TIME_RESOLUTION)
    }
}

#[derive(Clone, PartialEq)]
enum Question {
    Entry,
    Content,
    Listing,
    NameIgnoringCase(String),
}

/// What was asked about one path.
struct Record {
    /// The path, joined to the working folder.
    path: PathBuf,
    /// The path's metadata. It is taken before the first question, so that a change during the load is noticed.
    version: Option<Version>,
    /// Whether the version was too recent to be relied on.
    is_unsure: bool,
    answers: Vec<Answer>,
}

/// What a question about a path gave during the load.
struct Answer {
    question: Question,
    /// The answer's hash. It is `None` for the content of a file whose version can be relied on, which need not be
    /// hashed.
    hash: Option<u64>,
}

pub(crate) struct Recorder {
    disk: Disk,
    memo: Option<Arc<Memo>>,
    records: RefCell<Vec<Record>>,
    index_of_path: RefCell<HashMap<PathBuf, usize>>,
}

fn hash(answer: impl std::hash::Hash) -> Option<u64> {
    Some(FixedState::default().hash_one(answer))
}

impl Recorder {
    pub fn new(disk: Disk) -> Self {
        Self { disk, memo: None, records: RefCell::default(), index_of_path: RefCell::default() }
    }

    /// Makes a recorder for one of the loads of a pass.
    pub fn in_pass(pass: &OnePass) -> Self {
        Self { memo: Some(pass.memo.clone()), ..Self::new(pass.disk.clone()) }
    }

    /// Asks a question about a path, and records the answer. `ask` is told whether the path's version is unsure, and
    /// returns the answer and its hash.
    fn record<T>(&self, path: &Path, question: Question, ask: impl FnOnce(bool) -> (T, Option<u64>)) -> T {
        let mut records = self.records.borrow_mut();
        let index = *self.index_of_path.borrow_mut().entry(path.to_owned()).or_insert_with(|| {
            let path = self.disk.base.join(path);
            let version = Version::of(&path);
            records.push(Record {
                path,
                version,
                is_unsure: version.is_some_and(Version::is_recent),
                answers: Vec::new(),
            });
            records.len() - 1
        });
        let record = &mut records[index];
        let (answer, hash) = ask(record.is_unsure);
        if record.answers.iter().all(|known| known.question != question) {
            record.answers.push(Answer { question, hash });
        }
        answer
    }

    /// Takes over the records of a recorder that served another part of the same load.
    pub fn absorb(&self, other: Self) {
        self.records.borrow_mut().extend(other.records.into_inner());
    }

    /// How many paths were looked at.
    pub fn path_count(&self) -> usize {
        self.records.borrow().len()
    }

    /// Whether this very file was read, under any name.
    pub fn has_read(&self, path: &Path) -> bool {
        let identity = |version: Version| (version.device, version.inode);
        let wanted = Version::of(path).map(identity);
        let was_read = |record: &Record| record.answers.iter().any(|answer| answer.question == Question::Content);
        wanted.is_some()
            && self.records.borrow().iter().any(|record| was_read(record) && record.version.map(identity) == wanted)
    }

    /// Whether loading again would give the same map.
    pub fn is_current(&mut self) -> bool {
        !(0..self.path_count()).any(|index| self.has_changed(index))
    }

    /// Whether loading again could give another map, going by the path with this index.
    pub fn has_changed(&mut self, index: usize) -> bool {
        let record = &mut self.records.get_mut()[index];
        let version = Version::of(&record.path);
        let is_new_version = version != record.version;
        let is_recent = version.is_some_and(Version::is_recent);
        // An unsure version is checked once, when it has become old enough to be relied on afterwards.
        let is_due = record.is_unsure && !is_recent;
        if !is_new_version && !is_due {
            return false;
        }
        record.version = version;
        record.is_unsure = is_recent;
        let disk = Disk::default();
        let path = &record.path;
        record.answers.iter().any(|answer| match &answer.question {
            Question::Content => is_new_version || answer.hash != hash(disk.read(path).ok()),
            // A folder's answers are compared, and not its version: editors keep swap files and backups beside a map,
            // and those must not reload it.
            Question::Entry => answer.hash != hash(disk.entry(path)),
            Question::Listing => answer.hash != hash(disk.list(path).ok()),
            Question::NameIgnoringCase(name) => answer.hash != hash(disk.find_ignoring_case(path, name)),
        })
    }

    /// A number that changes while any of the files is being written.
    pub fn fingerprint(&self) -> Option<u64> {
        let records = self.records.borrow();
        let files = records.iter().filter(|record| !record.path.is_dir());
        hash(Vec::from_iter(files.map(|record| Version::of(&record.path))))
    }

    /// The paths at which something was found, joined to the working folder.
    pub fn found_paths(&self) -> Vec<PathBuf> {
        self.records
            .borrow()
            .iter()
            .filter(|record| record.version.is_some())
            .map(|record| record.path.clone())
            .collect()
    }

    pub fn full_path(&self, path: &Path) -> PathBuf {
        self.disk.base.join(path)
    }
}

fn hashed<T: std::hash::Hash>(answer: T) -> (T, Option<u64>) {
    let hash = hash(&answer);
    (answer, hash)
}

impl Reader for Recorder {
    fn entry(&self, path: &Path) -> Option<Entry> {
        self.record(path, Question::Entry, |_| hashed(self.disk.entry(path)))
    }

    fn read(&self, path: &Path) -> tilescroll::Result<Vec<u8>> {
        self.record(path, Question::Content, |is_unsure| {
            let content = self.disk.read(path);
            let hash = if is_unsure { hash(content.as_ref().ok()) } else { None };
            (content, hash)
        })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.record(folder, Question::Listing, |_| {
            let names = self.disk.list(folder);
            let hash = hash(names.as_ref().ok());
            (names, hash)
        })
    }

    fn find_ignoring_case(&self, folder: &Path, name: &str) -> Option<String> {
        let question = Question::NameIgnoringCase(name.to_owned());
        self.record(folder, question, |_| hashed(self.disk.find_ignoring_case(folder, name)))
    }

    fn memo(&self) -> Option<&Memo> {
        self.memo.as_deref()
    }

    fn unrecorded(&self) -> Option<&dyn Reader> {
        Some(&self.disk)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tilescroll::load::Loader;

    #[test]
    fn only_the_files_that_a_map_could_use_count_as_changes() {
        for (name, is_a_change) in [("notes.txt", false), (".a.txt.swp", false), ("A.toml", true), ("a.txt", true)] {
            let folder = tempfile::tempdir().unwrap();
            std::fs::write(folder.path().join("a.txt"), "1 2").unwrap();
            // The folder is backdated so that the next write changes its time, however coarse the clock is.
            std::fs::File::open(folder.path()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            let mut recorder = Recorder::new(Disk { base: folder.path().to_owned() });
            Loader::default().open(&recorder, Path::new("a.txt")).unwrap();
            std::fs::write(folder.path().join(name), "1 2 3").unwrap();
            assert_eq!(!recorder.is_current(), is_a_change, "{name}");
        }
    }
}
