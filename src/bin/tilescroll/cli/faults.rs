//! What is wrong with one map by itself. `info` and `check` both report these.

use std::collections::BTreeSet;
use std::path::PathBuf;

use tilescroll::geometry::TilePos;
use tilescroll::map::{Layer, Level, Map};

use super::args::listed;
use crate::text::counted;

pub(super) struct Fault {
    pub cause: Cause,
    pub message: String,
}

pub(super) enum Cause {
    /// This file is missing or broken.
    File(PathBuf),
    /// A level has tiles that no tileset has. The first is in this layer, and at this place if it is in the layer's grid.
    Tiles { level: usize, layer: usize, first: Option<TilePos> },
}

pub(super) fn of(map: &Map) -> Vec<Fault> {
    let problems = map.problems().iter();
    let files =
        problems.filter_map(|it| Some(Fault { cause: Cause::File(it.file()?.to_owned()), message: it.to_string() }));
    files.chain(map.levels().iter().enumerate().filter_map(|(index, level)| unknown_tiles(level, index))).collect()
}

fn unknown_tiles(level: &Level, level_index: usize) -> Option<Fault> {
    let by_layer = Vec::from_iter(level.layers.iter().map(|layer| BTreeSet::from_iter(layer.unknown_numbers())));
    let layer = by_layer.iter().position(|numbers| !numbers.is_empty())?;
    let mut tiles = level.layers[layer].grid().into_iter().flat_map(|grid| grid.tiles());
    let first = tiles.find(|(_, tile)| by_layer[layer].contains(&tile.number)).map(|(at, _)| at);
    let numbers = Vec::from_iter(BTreeSet::from_iter(by_layer.iter().flatten()).iter().map(ToString::to_string));
    let labels = Vec::from_iter(unknown_labels(&level.layers));
    let (names, noun) = if labels.is_empty() { (numbers, "tile number") } else { (labels, "tile") };
    let list = listed(&Vec::from_iter(names.iter().map(String::as_str)));
    Some(Fault {
        cause: Cause::Tiles { level: level_index, layer, first },
        message: format!("{} that no tileset has: {list}", counted(names.len(), noun)),
    })
}

/// The labels of the tiles that no tileset has, where tiles go by labels. Their numbers then mean nothing in the editor,
/// and differ from layer to layer.
pub(super) fn unknown_labels<'a>(layers: impl IntoIterator<Item = &'a Layer>) -> BTreeSet<String> {
    let mut labels = BTreeSet::new();
    for layer in layers {
        let Some(grid) = layer.grid().filter(|grid| grid.tilesets().any(|set| set.has_labels())) else { continue };
        let mut numbers = BTreeSet::from_iter(layer.unknown_numbers());
        if !numbers.is_empty() {
            let unknown = grid.tiles().filter(|(_, tile)| numbers.remove(&tile.number));
            labels.extend(unknown.filter_map(|(_, tile)| Some(tile.tileset?.label_of(tile.id))));
        }
    }
    labels
}
