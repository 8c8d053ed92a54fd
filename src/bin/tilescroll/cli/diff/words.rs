//! This module puts the changes of one map or many into lines of text.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tilescroll::Map;
use tilescroll::diff::{Change, Diff, Edit, InScene, OtherChange};

use crate::comparison::wording;
use crate::source::without_dots;
use crate::text::{counted, printable};

/// A report is printed at the end, since it starts with the changes to tilesets, which any map may add to.
#[derive(Default)]
pub(super) struct Report {
    /// With `--stat`, each map has one line that counts its changes.
    is_brief: bool,
    tilesets: BTreeMap<TilesetKey, TilesetChange>,
    /// The changes to each instanced scene, by its file.
    scenes: BTreeMap<PathBuf, SceneChanges>,
    /// The files of the maps that have been added, which tell their own changes.
    files: BTreeSet<PathBuf>,
    lines: Vec<String>,
}

/// Each change to a scene in words, with its rank among those changes and the maps that it touches.
type SceneChanges = BTreeMap<String, (usize, BTreeSet<String>)>;

/// The key of a change to a tileset is the same in every map that has that tileset.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TilesetKey {
    name: String,
    /// The art tells tilesets of one name apart. A file would not do, since each map may embed its own copy.
    art: Vec<u64>,
    /// An IntGrid's colours are in no list of tilesets, and belong to this one map.
    owner: Option<PathBuf>,
    /// These are the change's words without its tiles.
    words: String,
}

#[derive(Default)]
struct TilesetChange {
    words: String,
    /// Each map knows only of the tiles that it uses, so these are gathered from all the maps.
    tiles: BTreeSet<u32>,
    maps: BTreeSet<String>,
}

impl Report {
    pub fn new(is_brief: bool) -> Self {
        Self { is_brief, ..Self::default() }
    }

    /// Takes the changes to tilesets out of a diff, to tell each of them once for all the maps.
    pub fn take_tilesets(&mut self, diff: &mut Diff, new: &Map, file: &Path) {
        let mut digests = BTreeMap::new();
        for mut change in diff.other.extract_if(.., |change| change.tileset.is_some()) {
            let name = change.tileset.unwrap_or_default();
            // A change borrows its tileset's name, so the address picks the tileset even if the map has two of that name.
            let own = new.tilesets().iter().filter(|tileset| std::ptr::eq(tileset.name(), name));
            let digest = || Vec::from_iter(own.map(|tileset| tileset.art_digest()));
            let art = digests.entry(name.as_ptr()).or_insert_with(digest).clone();
            let owner = art.is_empty().then(|| file.to_owned());
            let tiles = tiles_of(&mut change).map(std::mem::take).unwrap_or_default();
            let key = TilesetKey { name: name.to_owned(), art, owner, words: wording::other_change(&change) };
            let known = self.tilesets.entry(key).or_default();
            known.tiles.extend(tiles);
            tiles_of(&mut change).into_iter().for_each(|tiles| tiles.extend(&known.tiles));
            known.words = wording::other_change(&change);
            known.maps.insert(file.display().to_string());
        }
    }

    /// Takes the changes to instanced scenes out of a diff, to tell each of them once for all the maps.
    pub fn take_scenes(&mut self, diff: &mut Diff, file: &Path) {
        self.files.insert(without_dots(file));
        let mut add = |scene: Option<InScene>, words: String| {
            let Some(scene) = scene else { return };
            let known = self.scenes.entry(without_dots(scene.file)).or_default();
            let rank = known.len();
            known.entry(words).or_insert((rank, BTreeSet::new())).1.insert(file.display().to_string());
        };
        for change in diff.tiles.extract_if(.., |change| change.scene.is_some()) {
            wording::layer_summaries(&change).into_iter().for_each(|summary| add(change.scene, summary.text));
        }
        for change in diff.other.extract_if(.., |change| change.scene.is_some()) {
            add(change.scene, wording::other_change(&change));
        }
    }

    /// Adds a map's changes. Each of its lines starts with `file`, if that is given.
    pub fn add(&mut self, file: Option<&Path>, renamed_from: Option<&Path>, change: Change, diff: &Diff) {
        let mut lines = Vec::from_iter(fate(change, renamed_from));
        match change {
            Change::Added | Change::Removed => {}
            Change::Changed if self.is_brief => {
                let tiles = diff.tiles.iter().map(|layer| layer.tiles().count()).sum();
                let counts = [(tiles, "tile"), (diff.objects.len(), "object"), (diff.other.len(), "other change")];
                lines.extend(counts.into_iter().filter(|it| it.0 > 0).map(|(count, what)| counted(count, what)));
            }
            Change::Changed => lines.extend(wording::summaries(diff).into_iter().map(|summary| summary.text)),
        }
        if self.is_brief && !lines.is_empty() {
            lines = vec![lines.join(", ")];
        }
        let prefix = file.map_or(String::new(), |file| format!("{}: ", file.display()));
        self.lines.extend(lines.iter().map(|line| format!("{prefix}{line}")));
    }

    pub fn print(self, out: &mut impl Write) -> io::Result<()> {
        let has_namesake = |key: &TilesetKey| self.tilesets.keys().any(|it| it.name == key.name && it.art != key.art);
        let line = |(key, TilesetChange { words, maps, .. }): (&TilesetKey, &TilesetChange)| match maps.first() {
            Some(only) if maps.len() == 1 => format!("{words} (in {only})"),
            Some(first) if has_namesake(key) => {
                format!("{words} (in {first} and {})", counted(maps.len() - 1, "other map"))
            }
            _ => format!("{words} (in {} maps)", maps.len()),
        };
        // The order of digests means nothing to a reader.
        let mut tilesets = Vec::from_iter(self.tilesets.iter().map(line));
        tilesets.sort();
        let mut scenes = Vec::new();
        for (_, changes) in self.scenes.iter().filter(|(file, _)| !self.files.contains(*file)) {
            let mut changes = Vec::from_iter(changes);
            changes.sort_by_key(|(_, (rank, _))| rank);
            scenes.extend(changes.into_iter().map(|(words, (_, maps))| match maps.first() {
                Some(only) if maps.len() == 1 => format!("{words} (in {only})"),
                _ => format!("{words} (in {} maps)", maps.len()),
            }));
        }
        let text =
            String::from_iter(tilesets.into_iter().chain(scenes).chain(self.lines).map(|line| printable(&line) + "\n"));
        out.write_all(text.as_bytes()).and_then(|()| out.flush())
    }
}

/// Says what became of a map's file, unless it has stayed where it was.
pub(super) fn fate(change: Change, renamed_from: Option<&Path>) -> Option<String> {
    match change {
        Change::Added => Some("the map was added".to_owned()),
        Change::Removed => Some("the map was removed".to_owned()),
        Change::Changed => renamed_from.map(|old| format!("renamed from {}", old.display())),
    }
}

fn tiles_of<'a>(change: &'a mut OtherChange) -> Option<&'a mut Vec<u32>> {
    match &mut change.edit {
        Edit::TilePictures(tiles)
        | Edit::TileAnimations(tiles)
        | Edit::TileShapes(tiles)
        | Edit::TileSettings(tiles) => Some(tiles),
        _ => None,
    }
}
