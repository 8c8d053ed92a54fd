//! Where the program's map comes from, and loading it again when its files change.

mod recorder;
pub(crate) mod watch;

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::Context;

pub(crate) use self::recorder::Recorder;
use crate::error::Result;
use crate::load::reader::{Disk, read_within_limit};
use crate::load::{self, LoadOptions};
use crate::map::{Background, Map, Rgb};

/// All that is needed to load a map, again and again.
pub(crate) struct Source {
    pub map: MapSource,
    pub options: LoadOptions,
    pub background: Option<BackgroundChoice>,
    disk: Disk,
}

pub(crate) enum MapSource {
    Island,
    File(PathBuf),
    /// What came through a pipe, which can be read only once.
    Piped {
        name: PathBuf,
        bytes: Vec<u8>,
    },
}

/// A background that is asked for in place of the map's own.
#[derive(Clone)]
pub(crate) enum BackgroundChoice {
    Color(Rgb),
    Image(PathBuf),
}

pub(crate) struct Loaded {
    pub map: Map,
    pub background: Option<Background>,
}

impl MapSource {
    /// `-` is standard input. That and a pipe are read to their end at once.
    pub fn named(path: PathBuf) -> anyhow::Result<Self> {
        let is_pipe = |kind: fs::FileType| kind.is_fifo() || kind.is_socket();
        let (name, bytes) = if path == Path::new("-") || path == Path::new("/dev/stdin") {
            ("standard input".into(), read_within_limit(io::stdin(), 0))
        } else if path.metadata().is_ok_and(|metadata| is_pipe(metadata.file_type())) {
            let bytes = File::open(&path).map_err(Into::into).and_then(|pipe| read_within_limit(pipe, 0));
            (path, bytes)
        } else {
            return Ok(Self::File(path));
        };
        Ok(Self::Piped { bytes: bytes.with_context(|| name.display().to_string())?, name })
    }
}

impl Source {
    pub fn new(map: MapSource, options: LoadOptions, background: Option<BackgroundChoice>) -> Self {
        Self { map, options, background, disk: Disk { base: working_folder() } }
    }

    /// A reader for one load, which remembers what that load has looked at.
    pub fn recorder(&self) -> Recorder {
        Recorder::new(self.disk.clone())
    }

    pub fn load(&self, reader: &Recorder) -> Result<Loaded> {
        let map = match &self.map {
            MapSource::Island => load::island(reader, &self.options)?,
            MapSource::File(path) => load::open(reader, path, &self.options)?,
            MapSource::Piped { name, bytes } => load::parse(reader, name, bytes.clone(), &self.options)?,
        };
        let background = match &self.background {
            Some(BackgroundChoice::Image(path)) => Some(load::background(reader, path)?),
            Some(BackgroundChoice::Color(color)) => Some((*color).into()),
            None => None,
        };
        Ok(Loaded { map, background })
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.map {
            MapSource::Island => None,
            MapSource::File(path) | MapSource::Piped { name: path, .. } => Some(path),
        }
    }

    /// A message without the map's folder, so that it fits the status line.
    pub fn shortened(&self, message: &str) -> String {
        match self.path().and_then(Path::parent).filter(|folder| folder.file_name().is_some()) {
            Some(folder) => message.replace(&format!("{}/", folder.display()), ""),
            None => message.to_owned(),
        }
    }
}

/// The working folder, by the name that the shell has for it. Unlike `.`, that name still leads to the map when the
/// folder is made anew, or when a link in it is pointed elsewhere.
fn working_folder() -> PathBuf {
    let identity = |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
    let is_current = |path: &PathBuf| path.is_absolute() && identity(path) == identity(Path::new("."));
    let by_shell = std::env::var_os("PWD").map(PathBuf::from).filter(is_current);
    let named = by_shell.or_else(|| std::env::current_dir().ok());
    // The folders above this one may be closed to us.
    named.filter(is_current).unwrap_or_default()
}
