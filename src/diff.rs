//! This module compares two versions of a map by meaning. It answers with data, and leaves the words to its caller.
//!
//! Each type of the model is taken apart with every field named and no `..`, so a new field does not compile until it is
//! compared, or a comment says why it need not be.

mod changed_tiles;
mod edit;
mod images;
mod layer_edits;
mod marks;
mod object_edits;
mod objects;
mod pairing;
mod properties;
mod settings;
mod stacking;
mod tiles;
mod tilesets;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use self::changed_tiles::ChangedTiles;
pub use self::changed_tiles::Region;
pub use self::edit::{Edit, ObjectEdit, OldNew, PropertyEdit};
pub use self::objects::{Change, ObjectChange};
use self::pairing::{Pair, Pairing};
pub use self::settings::OtherChange;
use self::tilesets::TilesetPairs;
use crate::debug::short_debug;
use crate::geometry::{Area, MapPixel, MapTile, TilePos, Vector};
use crate::map::{GridLayout, Layer, Level, Map, TileGrid, TileRef};
use crate::search::Location;

/// The differences between an old map and a new one.
///
/// ```
/// use tilescroll::{Map, TilePos, Tileset, diff::Diff};
///
/// let old = Map::new(4, 4, Tileset::builtin());
/// let mut new = old.clone();
/// assert!(Diff::new(&old, &new).is_empty());
/// new.set_tile(0, TilePos::new(1, 2), Some(7))?;
/// assert!(!Diff::new(&old, &new).is_empty());
/// # anyhow::Ok(())
/// ```
#[non_exhaustive]
pub struct Diff<'a> {
    /// There is one entry for each layer whose tiles differ.
    pub tiles: Vec<LayerChange<'a>>,
    /// These objects were added, removed, moved or edited.
    pub objects: Vec<ObjectChange<'a>>,
    /// These changes concern levels, layers, tilesets, properties and sizes.
    pub other: Vec<OtherChange<'a>>,
}

short_debug!(Diff<'_>, |it| { layers: it.tiles.len(), objects: it.objects.len(), other: it.other.len() });

/// The tiles of one layer that differ.
///
/// ```
/// use tilescroll::{Map, TilePos, Tileset, diff::Diff};
///
/// let old = Map::new(4, 4, Tileset::builtin());
/// let mut new = old.clone();
/// new.set_tile(0, TilePos::new(1, 2), Some(7))?;
/// assert_eq!(Diff::new(&old, &new).tiles[0].layer, "tiles");
/// # anyhow::Ok(())
/// ```
#[non_exhaustive]
pub struct LayerChange<'a> {
    /// The name of the level, in a world.
    pub level: Option<&'a str>,
    /// The name of the layer.
    pub layer: &'a str,
    /// The layer's grid in each map that has it.
    pub grids: OldNew<Option<&'a TileGrid>>,
    level_index: usize,
    /// The layout of the newer grid.
    layout: GridLayout,
    changed: ChangedTiles,
}

short_debug!(LayerChange<'_>, |it| { level: it.level, layer: it.layer });

/// A tile that differs. Its two numbers may be equal, if it was flipped or the tilesets were renumbered.
///
/// ```
/// use tilescroll::{Map, TilePos, Tileset, diff::Diff};
///
/// let old = Map::new(4, 4, Tileset::builtin());
/// let mut new = old.clone();
/// new.set_tile(0, TilePos::new(1, 2), Some(7))?;
/// let change = Diff::new(&old, &new).tiles[0].tiles().next().unwrap();
/// assert_eq!((change.at, change.old, change.new), (TilePos::new(1, 2), -1, 7));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TileChange {
    /// The tile's place in its layer.
    pub at: TilePos,
    /// The tile's number in the old map, or -1 if the place was empty.
    pub old: i32,
    /// The tile's number in the new map, or -1 if the place is empty.
    pub new: i32,
}

/// A level that both maps have.
#[derive(Clone, Copy)]
struct LevelPair<'a> {
    old: &'a Level,
    new: &'a Level,
    /// The level's index in the new map.
    index: usize,
    /// The level's name, if the map is a world.
    name: Option<&'a str>,
}

impl<'a> LevelPair<'a> {
    /// Returns how far the level's content has moved in the pixels of the whole map.
    fn moved(self) -> Vector<MapPixel> {
        self.new.layout.origin - self.old.layout.origin
    }

    fn change(self, layer: Option<&'a str>, edit: Edit<'a>) -> OtherChange<'a> {
        OtherChange { level: self.name, layer, ..OtherChange::of_map(edit) }
    }
}

impl<'a> Diff<'a> {
    /// Compares two maps. Another encoding, or other numbers for the same tiles, is no change.
    pub fn new(old: &'a Map, new: &'a Map) -> Self {
        let mut diff = Self { tiles: Vec::new(), objects: Vec::new(), other: Vec::new() };
        let mut tilesets = TilesetPairs::new(old, new);
        let levels = Pairing::new(old.levels(), new.levels())
            .by(|level| Some(&level.id).filter(|id| !id.is_empty()))
            .by(|level| Some(&level.name))
            // A map of one level may have been saved under any name.
            .by(|_| (!old.is_world() && !new.is_world()).then_some(()));
        diff.compare_map_settings(old, new, &levels);
        for (index, level) in levels.pairs() {
            match level {
                Pair::Both(old_level, new_level) => {
                    let name = new.names_levels().then_some(new_level.name.as_str());
                    diff.compare_level(LevelPair { old: old_level, new: new_level, index, name }, &mut tilesets);
                }
                Pair::Removed(level) => diff.note_level(level, Edit::Removed, 0),
                Pair::Added(level) => diff.note_level(level, Edit::Added, index),
            }
        }
        diff.other.extend(tilesets.edits(old, new));
        diff
    }

    fn compare_level(&mut self, level: LevelPair<'a>, tilesets: &mut TilesetPairs<'a>) {
        // A second layer of one name is numbered, and its number changes when the first is removed.
        let plain_name = |layer: &'a Layer| layer.name.split(" (").next();
        let layers = Pairing::new(&level.old.layers, &level.new.layers)
            .by(|layer| layer.id.zip(plain_name(layer)))
            .by(|layer| Some(&layer.name))
            .by(|layer| layer.id)
            // Old files have no ids, so only its content tells that a layer was renamed.
            .by(|layer| layer.id.is_none().then(|| fingerprint(layer)));
        layers.pairs().for_each(|(_, pair)| tilesets.pair_values(pair));
        let (objects, new_ids) = objects::compare(level, &layers, tilesets);
        self.objects.extend(objects);
        self.compare_level_settings(level, &layers, &new_ids);
        for (_, pair) in layers.pairs() {
            let changed = tiles::compare(pair, tilesets);
            let edits = match pair {
                Pair::Added(_) => vec![Edit::Added],
                Pair::Removed(_) => vec![Edit::Removed],
                Pair::Both(old, new) => {
                    let has_other_auto_tiles =
                        changed.is_empty() && !tiles::differing_stacks(old, new, tilesets).is_empty();
                    layer_edits::compare(level, [old, new], has_other_auto_tiles, &new_ids)
                }
            };
            self.other.extend(edits.into_iter().map(|edit| level.change(Some(&pair.latest().name), edit)));
            if let Some(grids) = Pair::of(pair.before().and_then(Layer::grid), pair.after().and_then(Layer::grid))
                && !changed.is_empty()
            {
                let layer = &pair.latest().name;
                let (layout, grids) = (grids.latest().layout, OldNew { old: grids.before(), new: grids.after() });
                self.tiles.push(LayerChange {
                    level: level.name,
                    layer,
                    grids,
                    level_index: level.index,
                    layout,
                    changed,
                });
            }
        }
    }

    /// Whether the two maps mean the same.
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty() && self.objects.is_empty() && self.other.is_empty()
    }
}

impl LayerChange<'_> {
    /// Lists the tiles that differ, in reading order.
    pub fn tiles(&self) -> impl Iterator<Item = TileChange> {
        self.changed.places().map(|at| {
            let number = |grid: Option<&TileGrid>| grid.map_or(TileRef::EMPTY, |grid| grid.numbers.get(at)).number();
            TileChange { at: TilePos::of(at), old: number(self.grids.old), new: number(self.grids.new) }
        })
    }

    /// Groups the tiles that differ into regions, in reading order.
    pub fn regions(&self) -> Vec<Region> {
        self.changed.regions()
    }

    /// Returns the place in the new map that shows some of the layer's tiles.
    pub fn location_of(&self, tiles: Area<MapTile>) -> Location {
        let layout = self.layout;
        Location::in_level(self.level_index, layout.bounds(tiles).union(&layout.tile_box(tiles.min)))
    }
}

/// Hashes a layer's tiles and its objects' places.
fn fingerprint(layer: &Layer) -> u64 {
    let mut hasher = DefaultHasher::new();
    discriminant(&layer.content).hash(&mut hasher);
    layer.grid().iter().flat_map(|grid| grid.numbers.tiles()).for_each(|(at, tile)| (at, tile.0).hash(&mut hasher));
    layer.objects().iter().for_each(|object| object.bounds().hash(&mut hasher));
    hasher.finish()
}
