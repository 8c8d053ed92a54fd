//! The catalog lists the maps that the command line covers. No other map is ever opened.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::ops::ControlFlow;
use std::os::unix::fs::FileTypeExt;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use foldhash::{HashMap, HashSet};
use tilescroll::Result;
use tilescroll::geometry::TilePos;
use tilescroll::load::Loader;
use tilescroll::load::{Reader, read_within_limit};
use tilescroll::map::{Level, Map};
use tilescroll::search::{Closeness, Location, Match, MatchKind, Query};

use super::folder::{self, Reading};
use crate::text::counted;

pub(crate) enum MapSource {
    Island,
    File(PathBuf),
    /// The map came through a pipe, which can be read only once, so its bytes are kept.
    Piped {
        name: PathBuf,
        bytes: Vec<u8>,
    },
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

    /// Refuses a name that is no file at all. Among many maps a broken one stops nothing, but that is a slip, such as
    /// forgotten quotes.
    pub fn require_file(&self) -> anyhow::Result<()> {
        let is_absent = matches!(self, Self::File(path) if path.symlink_metadata().is_err());
        ensure!(!is_absent, "{}: there is no such file or folder", self.path().display());
        Ok(())
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Island => Path::new("island.pcx"),
            Self::File(path) | Self::Piped { name: path, .. } => path,
        }
    }

    pub fn load(&self, loader: &Loader, reader: &dyn Reader) -> Result<Map> {
        match self {
            Self::Island => loader.island(reader),
            Self::File(path) => loader.open(reader, path),
            Self::Piped { name, bytes } => loader.parse(reader, name, bytes.clone()),
        }
    }
}

/// A selection holds the maps that some files and folders stand for, and what was left out of the folders.
#[derive(Default)]
pub(crate) struct Selection {
    pub maps: Vec<MapSource>,
    /// These messages name the folders that have no maps, and count the files that were passed over.
    pub remarks: Vec<String>,
    /// These messages name what could not be read.
    pub unreadable: Vec<String>,
    /// Whether some files have not been judged yet.
    pub is_partial: bool,
}

impl Selection {
    /// Each folder stands for the maps in it, and a map that is named twice counts once. Fails if there is no map at all.
    pub fn of(paths: &[PathBuf]) -> anyhow::Result<Self> {
        Self::possibly_empty(paths)?.unless_empty()
    }

    /// Selects as [`Self::of`] does, but leaves for later the files that there is no time to read.
    pub fn within(paths: &[PathBuf], time: Duration) -> anyhow::Result<Self> {
        let start = Instant::now();
        Self::by_reading(paths, &mut |_, read| (start.elapsed() < time).then(read))?.unless_empty()
    }

    fn unless_empty(self) -> anyhow::Result<Self> {
        ensure!(!self.maps.is_empty() || self.is_partial, "{}", [self.unreadable, self.remarks].concat().join("; "));
        Ok(self)
    }

    pub fn possibly_empty(paths: &[PathBuf]) -> anyhow::Result<Self> {
        Self::by_reading(paths, &mut folder::read_all)
    }

    pub(super) fn by_reading(paths: &[PathBuf], reading: &mut Reading) -> anyhow::Result<Self> {
        let mut selection = Self::default();
        let mut seen = HashSet::default();
        for path in paths {
            if !path.is_dir() {
                if seen.insert(without_dots(path)) {
                    selection.maps.push(MapSource::named(path.clone())?);
                }
                continue;
            }
            let folder::Contents { maps, passed_over, unreadable, is_partial, .. } = folder::contents(path, reading);
            selection.is_partial |= is_partial;
            if passed_over > 0 && !is_partial {
                let files = counted(passed_over, "file");
                selection
                    .remarks
                    .push(format!("{}: passed over {files}: name one to open it as a map", path.display()));
            }
            if maps.is_empty() && unreadable.is_empty() && !is_partial {
                selection.remarks.push(format!("{}: there are no maps in this folder", path.display()));
            }
            selection.unreadable.extend(unreadable.iter().map(|message| format!("could not read {message}")));
            selection.maps.extend(maps.into_iter().filter(|map| seen.insert(without_dots(map))).map(MapSource::File));
        }
        Ok(selection)
    }
}

/// Returns a path without its `.` components, which is how loaders spell paths.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// The catalog holds the maps' paths. Everywhere else, a map is an index into them.
#[derive(Clone)]
pub(crate) struct Catalog {
    paths: Vec<PathBuf>,
    /// The root is the deepest folder that holds all the maps.
    root: PathBuf,
    indexes: HashMap<PathBuf, usize>,
    /// These are the file names that several maps have.
    shared_names: HashSet<OsString>,
    /// Whether the folders are still being read for the first time, so that more maps may come.
    pub is_partial: bool,
}

/// A [`Match`] that outlives its map.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Found {
    pub map: usize,
    pub kind: MatchKind,
    pub name: String,
    pub level: Option<String>,
    pub layer: Option<String>,
    pub tile: Option<TilePos>,
    /// The matching property is spelled as `name = value`.
    pub property: Option<String>,
    pub closeness: Closeness,
    /// The location is `None` for a whole map.
    pub location: Option<Location>,
}

impl Found {
    pub fn new(map: usize, found: Match) -> Self {
        /// A property may hold a whole script.
        const MOST_BYTES: usize = 300;
        let property = found.property.map(|property| {
            format!("{} = {}", property.name, &property.text[..property.text.floor_char_boundary(MOST_BYTES)])
        });
        Self {
            map,
            kind: found.kind,
            name: found.name.to_owned(),
            level: found.level.map(str::to_owned),
            layer: found.layer.map(str::to_owned),
            tile: found.tile,
            property,
            closeness: found.closeness,
            location: (found.kind != MatchKind::Map).then_some(found.location),
        }
    }

    /// Matches a map by its file's name, which is known without reading the map.
    pub fn by_file_name(map: usize, path: &Path, query: &Query) -> Option<Self> {
        Some(Self {
            map,
            kind: MatchKind::Map,
            name: path.file_name()?.to_string_lossy().into_owned(),
            level: None,
            layer: None,
            tile: None,
            property: None,
            closeness: query.closeness_of_file(path)?,
            location: None,
        })
    }

    /// Returns the word for the kind of match, such as "object".
    pub fn kind_name(&self) -> &'static str {
        match self.kind {
            MatchKind::Map => "map",
            MatchKind::Level => "level",
            MatchKind::Layer => "layer",
            MatchKind::Object => "object",
            MatchKind::Tile => "tile",
        }
    }

    /// Maps and levels come first, then what is in the map `home`, and then what is in the others. Tiles come last in each.
    pub fn rank(&self, home: Option<usize>) -> impl Ord + use<> {
        let is_elsewhere = Some(self.map) != home;
        let is_inside = !is_place(self.kind);
        (is_inside, is_inside && is_elsewhere, self.kind == MatchKind::Tile, self.closeness, is_elsewhere, self.map)
    }
}

/// Whether a match is a whole map or level, and not something in one.
pub(super) fn is_place(kind: MatchKind) -> bool {
    matches!(kind, MatchKind::Map | MatchKind::Level)
}

impl Catalog {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        let folders = paths.first().into_iter().flat_map(|first| first.ancestors().skip(1));
        let mut shared = folders.filter(|folder| paths.iter().all(|path| path.starts_with(folder)));
        let root = shared.next().map(Path::to_owned).unwrap_or_default();
        let indexes = paths.iter().enumerate().map(|(index, path)| (without_dots(path), index)).collect();
        let mut seen = HashSet::default();
        let names = paths.iter().filter_map(|path| path.file_name());
        let shared_names = names.filter(|name| !seen.insert(*name)).map(OsStr::to_owned).collect();
        Self { paths, root, indexes, shared_names, is_partial: false }
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Returns as much of a map's path as tells it from the others.
    pub fn name(&self, map: usize) -> String {
        self.name_of_path(&self.paths[map])
    }

    /// Returns a path without the folders that all the maps share.
    pub fn name_of_path(&self, path: &Path) -> String {
        let path = without_dots(path);
        path.strip_prefix(without_dots(&self.root)).unwrap_or(&path).display().to_string()
    }

    /// Whether a map in another folder has the same file name.
    pub fn has_namesake(&self, map: usize) -> bool {
        self.paths[map].file_name().is_some_and(|name| self.shared_names.contains(name))
    }

    /// The index of a world's level, if that is a map of its own in the catalog.
    pub fn index_of_level(&self, level: &Level) -> Option<usize> {
        self.indexes.get(&without_dots(level.file.as_ref()?)).copied()
    }

    /// Visits matches as [`Query::each_match`] does, but leaves out a world's level whose own file is in the catalog.
    pub fn each_match<B>(
        &self,
        query: &Query,
        map: &Map,
        mut visit: impl FnMut(Match) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let is_listed = |level: &Level| self.index_of_level(level).is_some();
        let is_repeated: Vec<bool> = map.levels().iter().map(is_listed).collect();
        query.each_match(map, |found| match found.kind {
            kind if kind != MatchKind::Map && is_repeated[found.location.level] => ControlFlow::Continue(()),
            _ => visit(found),
        })
    }
}
