//! This module reads any number of files from one `git cat-file --batch`.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;
use tilescroll::limits::FILE_BYTES;

use super::Repository;

/// The cache holds this many bytes, so that the sheets which many maps share are fetched once.
const MOST_CACHED_BYTES: usize = 64 << 20;

/// This struct gives the files of one tree as a checkout would, such as the image behind a pointer of Git LFS.
pub(super) struct Blobs {
    pub repository: Repository,
    /// The filters are chosen by this tree's `.gitattributes`, or by those on the disk if there is no tree.
    tree: Option<String>,
    state: Mutex<State>,
}

struct State {
    batch: Option<Batch>,
    cache: LruCache<PathBuf, Arc<Vec<u8>>>,
    cached_bytes: usize,
}

impl Blobs {
    pub fn new(repository: Repository, tree: Option<&str>) -> Self {
        let state = State { batch: None, cache: LruCache::unbounded(), cached_bytes: 0 };
        Self { repository, tree: tree.map(str::to_owned), state: Mutex::new(state) }
    }

    /// Reads the blob `id`, which lies at the absolute `path`.
    pub fn read(&self, id: &str, path: &Path) -> io::Result<Arc<Vec<u8>>> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(bytes) = state.cache.get(path) {
            return Ok(bytes.clone());
        }
        // A filter that fails ends git, so the next file gets a new batch.
        let mut batch = state.batch.take().map_or_else(|| Batch::start(self), Ok)?;
        let bytes = Arc::new(batch.read(id, path.strip_prefix(&self.repository.root).unwrap_or(path))?);
        state.batch = Some(batch);
        state.cached_bytes += bytes.len();
        state.cache.put(path.to_owned(), bytes.clone());
        while state.cached_bytes > MOST_CACHED_BYTES
            && let Some((_, oldest)) = state.cache.pop_lru()
        {
            state.cached_bytes -= oldest.len();
        }
        Ok(bytes)
    }
}

struct Batch {
    git: Child,
    answers: BufReader<ChildStdout>,
    /// Standard error goes to a file, since a talkative filter would fill a pipe.
    messages: File,
}

impl Batch {
    fn start(blobs: &Blobs) -> io::Result<Self> {
        let messages = tempfile::tempfile()?;
        let mut git = blobs.repository.git();
        git.args(["cat-file", "--batch", "--filters"]).envs(blobs.tree.iter().map(|tree| ("GIT_ATTR_SOURCE", tree)));
        let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(messages.try_clone()?).spawn()?;
        let answers = BufReader::new(git.stdout.take().expect("it is piped"));
        Ok(Self { git, answers, messages })
    }

    /// The size that git announces is the one before filtering. So each request is followed by one for a random name,
    /// and the answer that this name is missing marks the end of the content.
    fn read(&mut self, id: &str, path: &Path) -> io::Result<Vec<u8>> {
        let marker = format!("end-{:x}", RandomState::new().hash_one(id));
        let mut request = format!("{id} ").into_bytes();
        // The path only picks the filters, and a line end would end the request.
        request.extend(path.as_os_str().as_bytes().iter().map(|&byte| if byte == b'\n' { b'?' } else { byte }));
        request.extend(format!("\n{marker}\n").bytes());
        self.git.stdin.as_mut().expect("it is piped").write_all(&request).map_err(|_| self.failure())?;

        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        if header.ends_with(" missing\n") {
            return Err(io::Error::other(format!("git lacks the object {id}")));
        }
        let end = format!("\n{marker} missing\n");
        let mut content = self.answers.by_ref().take(FILE_BYTES.most + end.len() as u64);
        let mut bytes = Vec::new();
        while !bytes.ends_with(end.as_bytes()) {
            if content.read_until(b'\n', &mut bytes)? == 0 {
                return Err(if content.limit() == 0 { io::ErrorKind::FileTooLarge.into() } else { self.failure() });
            }
        }
        bytes.truncate(bytes.len() - end.len());
        Ok(bytes)
    }

    /// Makes an error of git's last message.
    fn failure(&mut self) -> io::Error {
        let messages = self.messages.rewind().and_then(|()| io::read_to_string(&self.messages)).unwrap_or_default();
        let last = messages.lines().last().unwrap_or("it ended early");
        io::Error::other(format!("git: {}", last.trim_start_matches("fatal: ")))
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // git may be in the middle of an answer that nobody will read.
        let _ = self.git.kill().and_then(|()| self.git.wait());
    }
}
