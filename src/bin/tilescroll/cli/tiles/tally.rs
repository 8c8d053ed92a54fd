//! The tally adds up the uses of tiles over many maps, and decides which of their tilesets are one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use tilescroll::map::{Level, Map, Tileset, TilesetSource};
use tilescroll::search::{each_tile_use, is_called};

/// A damaged file may state any size. A sheet that seems to have more tiles than this is not taken at its word.
const MOST_TILES: u64 = 1 << 24;

/// How often one tile is used.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Uses {
    pub count: usize,
    pub maps: usize,
}

/// The uses of one tileset, however many maps have a copy of it.
pub(super) struct Usage {
    /// The first copy that was met.
    pub tileset: Arc<Tileset>,
    /// The index of the map that has that copy, and the copy's index in that map's list of tilesets.
    pub map: usize,
    pub index_in_map: Option<usize>,
    /// The names of all the copies.
    pub names: BTreeSet<String>,
    /// The tileset's source, with its links resolved and its sheet measured. Equal sources are one tileset.
    pub resolved: Option<TilesetSource>,
    /// Whether any copy goes by the name that was asked for.
    pub is_named: bool,
    pub tiles: BTreeMap<u32, Uses>,
}

impl Usage {
    /// Whether any map uses a tile. In a glyph tileset, tiles 0 to 9 also stand for the characters `0` to `9`.
    pub fn is_in_use(&self, id: u32) -> bool {
        let is_glyph_tileset = matches!(self.resolved, Some(TilesetSource::File { part: None, .. }));
        let digit = char::from_digit(id, 10).map(u32::from).filter(|_| is_glyph_tileset);
        [id].into_iter().chain(digit).any(|id| self.tiles.contains_key(&id))
    }

    /// The labels of the tiles that have an alternative in use. Deleting such a tile would delete that too.
    pub fn bases_in_use(&self) -> BTreeSet<String> {
        let base = |&id: &u32| Some(self.tileset.label_of(id).split_once(" alt ")?.0.to_owned());
        self.tiles.keys().filter_map(base).collect()
    }

    /// Returns the file that should hold the tileset's pictures, if it is missing.
    pub fn missing_file(&self) -> Option<&Path> {
        match self.resolved.as_ref()? {
            TilesetSource::Sheet { image: path, .. } | TilesetSource::File { path, part: None } => {
                (!path.exists()).then_some(path)
            }
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Tally {
    pub usages: Vec<Usage>,
    /// The name that `--tileset` gives.
    wanted: Option<String>,
    /// Each of these three gives an index into `usages`. The first saves resolving a source again for every map.
    by_source: HashMap<TilesetSource, usize>,
    by_resolved: HashMap<TilesetSource, usize>,
    /// The tilesets that are in no file, such as the built-in one, are known by their names.
    by_name: HashMap<String, usize>,
}

impl Tally {
    pub fn new(wanted: Option<&str>) -> Self {
        Self { wanted: wanted.map(str::to_owned), ..Self::default() }
    }

    /// Adds a map's tilesets, and the uses in some of its levels. Each level counts as one map.
    pub fn add<'a>(&mut self, map_index: usize, map: &Map, levels: impl Iterator<Item = &'a Level>) {
        let mut indexes = HashMap::default();
        for (index, tileset) in map.tilesets().iter().enumerate() {
            indexes.insert(Arc::as_ptr(tileset), self.register(tileset, map_index, Some(index)));
        }
        for level in levels {
            let mut counts = HashMap::<(usize, u32), usize>::default();
            for layer in &level.layers {
                each_tile_use(layer, |tileset, id, count| {
                    // These cells name no tile of any tileset, and each layer labels them anew.
                    if tileset.has_labels() && tileset.source().is_none() {
                        return;
                    }
                    // The values of an IntGrid are a tileset that only its layer lists.
                    let unlisted = || self.register(tileset, map_index, None);
                    let usage = *indexes.entry(Arc::as_ptr(tileset)).or_insert_with(unlisted);
                    *counts.entry((usage, id)).or_default() += count;
                });
            }
            for ((usage, id), count) in counts {
                let uses = self.usages[usage].tiles.entry(id).or_default();
                uses.count += count;
                uses.maps += 1;
            }
        }
    }

    /// Returns the index of a tileset's usage, which is added if it is new.
    fn register(&mut self, tileset: &Arc<Tileset>, map: usize, index_in_map: Option<usize>) -> usize {
        let next = self.usages.len();
        let mut resolved = None;
        let index = match tileset.source() {
            None => *self.by_name.entry(tileset.name().to_owned()).or_insert(next),
            Some(source) => self.by_source.get(source).copied().unwrap_or_else(|| {
                let index = *self.by_resolved.entry(resolved.insert(resolve(source)).clone()).or_insert(next);
                self.by_source.insert(source.clone(), index);
                index
            }),
        };
        if index == next {
            let (names, tiles) = Default::default();
            let tileset = tileset.clone();
            self.usages.push(Usage { tileset, map, index_in_map, names, resolved, is_named: false, tiles });
        }
        let usage = &mut self.usages[index];
        if !usage.names.contains(tileset.name()) {
            usage.names.insert(tileset.name().to_owned());
        }
        usage.is_named = usage.is_named || self.wanted.as_ref().is_some_and(|name| is_called(tileset, name));
        index
    }
}

fn resolve(source: &TilesetSource) -> TilesetSource {
    let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
    match source {
        TilesetSource::Sheet { image, cut, grid } => {
            let grid = grid.or_else(|| Some(cut.grid(size_in_header(image)?)));
            let grid = grid.filter(|&(columns, rows)| u64::from(columns) * u64::from(rows) <= MOST_TILES);
            TilesetSource::Sheet { image: real(image), cut: *cut, grid }
        }
        TilesetSource::Images(images) => {
            TilesetSource::Images(images.iter().map(|(&id, image)| (id, real(image))).collect())
        }
        TilesetSource::File { path, part } => TilesetSource::File { path: real(path), part: part.clone() },
        other => other.clone(),
    }
}

/// Reads an image's size without decoding it. The size that a Tiled tileset states may be out of date, or absent.
fn size_in_header(image: &Path) -> Option<(u32, u32)> {
    // Opening a pipe (FIFO) would wait for its writer.
    let reader = image.is_file().then(|| image::ImageReader::open(image))?.ok()?;
    reader.with_guessed_format().ok()?.into_dimensions().ok()
}
