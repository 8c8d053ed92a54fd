//! This module compares two versions of a map by meaning. It answers with data, and leaves the words to its caller.
//!
//! Each type of the model is taken apart with every field named and no `..`, so a new field does not compile until it is
//! compared, or a comment says why it need not be.

mod changed_tiles;
mod edit;
mod entities;
mod images;
mod layer_edits;
mod marks;
mod moves;
mod node_effects;
mod node_pairs;
mod nodes;
mod object_edits;
mod objects;
mod pairing;
mod properties;
mod settings;
mod shift;
mod shift_search;
mod stacking;
mod stacks;
mod swaps;
mod tiles;
mod tilesets;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use self::changed_tiles::ChangedTiles;
pub use self::changed_tiles::Region;
pub use self::edit::{Edit, ObjectEdit, OldNew, PropertyEdit, SettingEdit};
use self::nodes::NodeChanges;
pub use self::objects::{Change, ObjectChange};
use self::pairing::{Pair, Pairing};
use self::properties::NewIds;
use self::settings::finite_size;
pub use self::settings::{InScene, OtherChange};
use self::shift::Shift;
use self::shift_search::Movement;
use self::swaps::Swap;
use self::tilesets::TilesetPairs;
use crate::debug::short_debug;
use crate::geometry::{Area, MapPixel, MapTile, Point, Size, TilePos, Vector};
use crate::map::{GridLayout, Layer, Level, Map, Object, TileGrid, TileRef};
use crate::search::Location;

/// Where nothing else shows a cause, it must account for this many tiles. Fewer are as well told one by one.
const LEAST_TILES_OF_CAUSE: usize = 8;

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
    /// These changes concern levels, layers, tilesets, properties and sizes. The [causes](Edit::is_cause) come first.
    pub other: Vec<OtherChange<'a>>,
    /// These tiles are marked, and another change reports them: a move between layers, or that of an instance.
    marked_tiles: Vec<LayerChange<'a>>,
    /// A change to a scene has the location of one instance. The others are marked at these places.
    other_instances: Vec<(Change, Area<MapPixel>)>,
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
    /// The instanced scene that the tiles were changed in. The layer is that of its first instance.
    pub scene: Option<InScene<'a>>,
    /// The layer's grid in each map that has it.
    pub grids: OldNew<Option<&'a TileGrid>>,
    /// How far a resize or a shift has moved the layer's tiles. The places of changes are those of the new map, and
    /// [`old_place`](Self::old_place) leads back.
    pub shift: Vector<MapTile>,
    /// The [`Shift::period`] of that shift.
    period: Size<MapTile>,
    level_index: usize,
    /// The layout that the layer has, or would have, in the new map.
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
    /// How the level's content has moved, in its own tiles.
    movement: Movement,
}

impl<'a> LevelPair<'a> {
    /// Returns how far the level itself has moved in the pixels of the whole map.
    fn moved(self) -> Vector<MapPixel> {
        self.new.origin() - self.old.origin()
    }

    fn is_resized(self) -> bool {
        finite_size(self.old) != finite_size(self.new)
    }

    fn is_shifted(self) -> bool {
        self.movement.shift.by != Vector::zero()
    }

    /// Returns how far a resize has moved the level's content within the level.
    fn resize_offset(self) -> Vector<MapPixel> {
        if self.is_resized() { self.in_pixels(self.movement.shift.by) } else { Vector::zero() }
    }

    /// Returns how far a resize or a shift has taken an old object along within the level.
    fn carried(self, object: &Object) -> Vector<MapPixel> {
        if !self.movement.takes_objects {
            return Vector::zero();
        }
        let tile = object.tile_in(self.old.layout);
        self.in_pixels(self.movement.shift.new_place(tile) - tile)
    }

    fn in_pixels(self, offset: Vector<MapTile>) -> Vector<MapPixel> {
        self.new.layout.tile_box(offset.to_point()).min - self.new.layout.tile_box(Point::zero()).min
    }

    fn shift_of(self, layer: Pair<&Layer>) -> Shift {
        let shift = self.movement.shift;
        layer.latest().grid().map_or(shift, |grid| shift.in_tiles_of(grid, self.new))
    }

    fn change(self, layer: Option<&'a str>, edit: Edit<'a>) -> OtherChange<'a> {
        OtherChange { level: self.name, layer, ..OtherChange::of_map(edit) }
    }
}

impl<'a> Diff<'a> {
    /// Compares two maps. Another encoding, or other numbers for the same tiles, is no change.
    pub fn new(old: &'a Map, new: &'a Map) -> Self {
        let mut diff = Self {
            tiles: Vec::new(),
            objects: Vec::new(),
            other: Vec::new(),
            marked_tiles: Vec::new(),
            other_instances: Vec::new(),
        };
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
                    diff.compare_level(
                        LevelPair { old: old_level, new: new_level, index, name, movement: Movement::default() },
                        &mut tilesets,
                    );
                }
                Pair::Removed(level) => diff.note_level(level, Edit::Removed, 0),
                Pair::Added(level) => diff.note_level(level, Edit::Added, index),
            }
        }
        diff.take_renamed_entities(old, new);
        diff.other.extend(tilesets.edits(old, new));
        diff.other.sort_by_key(|change| !change.edit.is_cause());
        diff
    }

    fn compare_level(&mut self, mut level: LevelPair<'a>, tilesets: &mut TilesetPairs<'a>) {
        // A second layer of one name is numbered, and its number changes when the first is removed.
        let plain_name = |layer: &'a Layer| layer.name.split(" (").next();
        let mut nodes = NodeChanges::new([level.old, level.new]);
        let has_no_node = |layer: &Layer| nodes.is_none() || layer.node.is_none();
        let layers = Pairing::new(&level.old.layers, &level.new.layers)
            .by_each(
                |old| Some((nodes.as_ref()?.new_index(old.node)?, old.grid().is_some())),
                |new| Some((new.node?, new.grid().is_some())),
            )
            // A root that held layers may have become a layer itself.
            .by_each(
                |old| old.node.and(old.grid()).map(|_| 0),
                |new| new.grid().and(new.node).filter(|_| nodes.is_some()),
            )
            .by(|layer| layer.id.zip(plain_name(layer)))
            .by(|layer| has_no_node(layer).then_some(&layer.name))
            .by(|layer| layer.id)
            // Old files have no ids, so only its content tells that a layer was renamed.
            .by(|layer| (layer.id.is_none() && has_no_node(layer)).then(|| fingerprint(layer)));
        if nodes.is_some() {
            tilesets.pair_by_layers(&layers);
        }
        level.movement = shift_search::find(level.old, level.new, &layers);
        layers.pairs().for_each(|(_, pair)| tilesets.pair_values(pair));
        tilesets.swaps.clear();
        let swaps = swaps::find(level, &layers, tilesets);
        tilesets.swaps = swaps.iter().map(|swap| swap.tilesets).collect();
        for Swap { tilesets: [old, new], layer, is_listed } in swaps {
            // One replacement may show in every level of a world. A tileset that is still listed may be in use in others.
            let change = OtherChange {
                level: level.name.filter(|_| is_listed),
                layer,
                tileset: Some(&new.name),
                ..OtherChange::of_map(Edit::Replaced(&old.name))
            };
            let subject = |it: &OtherChange<'a>| (it.level, it.layer, it.tileset);
            if !self.other.iter().any(|told| subject(told) == subject(&change) && told.edit == change.edit) {
                self.other.push(change);
            }
        }
        let (objects, new_ids) = objects::compare(level, &layers, tilesets, nodes.as_mut());
        self.objects.extend(objects);
        self.compare_level_settings(level, &layers, &new_ids, nodes.as_mut());
        self.compare_layers(level, &layers, tilesets, &new_ids, nodes.as_mut());
        if let Some((changes, marks)) = nodes.map(NodeChanges::into_rest) {
            self.other.extend(changes);
            self.other_instances.extend(marks);
        }
    }

    fn compare_layers(
        &mut self,
        level: LevelPair<'a>,
        layers: &Pairing<'a, Layer>,
        tilesets: &TilesetPairs,
        new_ids: &NewIds,
        mut nodes: Option<&mut NodeChanges<'a>>,
    ) {
        let mut changes = Vec::new();
        let mut told_in_scenes = foldhash::HashSet::default();
        for (_, pair) in layers.pairs() {
            let shift = level.shift_of(pair);
            let changed = tiles::compare(pair, shift, tilesets);
            let mut edits = match pair {
                Pair::Added(_) => vec![Edit::Added],
                Pair::Removed(_) => vec![Edit::Removed],
                Pair::Both(old, new) => layer_edits::compare(level, [old, new], new_ids),
            };
            if let Pair::Both(old, new) = pair
                && new.grid().is_some_and(|grid| grid.holds_values)
                && !level.is_resized()
            {
                let mut auto_tiles = stacks::compare(old, new, shift.by, tilesets);
                auto_tiles.remove_near(&changed);
                self.other.extend(LayerChange::new(level, pair, auto_tiles).map(|it| it.as_auto_tiles(level)));
            }
            let has_own_tiles = nodes.as_mut().is_none_or(|nodes| nodes.retell_layer(pair, &mut edits));
            self.other.extend(edits.into_iter().map(|edit| level.change(Some(&pair.latest().name), edit)));
            let Some(mut change) = LayerChange::new(level, pair, changed) else { continue };
            change.scene = nodes.as_ref().and_then(|nodes| nodes.scene_of_tiles(pair));
            let is_first = |scene: InScene<'a>| told_in_scenes.insert((scene.name, scene.node));
            if has_own_tiles && change.scene.is_none_or(is_first) {
                changes.push((pair, change));
            } else {
                self.marked_tiles.push(change);
            }
        }
        // An auto layer follows from its IntGrid as far as a rule can see, and LDtk lays all of it anew after a resize.
        for index in 0..changes.len() {
            let Pair::Both(_, Layer { source: source @ Some(_), .. }) = changes[index].0 else { continue };
            let mut changed = std::mem::take(&mut changes[index].1.changed);
            if let Some((_, values)) = changes.iter().find(|(pair, _)| pair.latest().id == *source) {
                changed.remove_near(&values.changed);
            }
            if !level.is_resized() {
                changes[index].1.changed = changed;
            }
        }
        self.take_moves(level, &mut changes, tilesets);
        self.tiles.extend(changes.into_iter().map(|(_, change)| change).filter(|change| !change.changed.is_empty()));
    }

    /// Whether the two maps mean the same.
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty() && self.objects.is_empty() && self.other.is_empty()
    }
}

impl<'a> LayerChange<'a> {
    /// Returns `None` if no tile has changed.
    fn new(level: LevelPair<'a>, pair: Pair<&'a Layer>, changed: ChangedTiles) -> Option<Self> {
        let grids = OldNew { old: pair.before().and_then(Layer::grid), new: pair.after().and_then(Layer::grid) };
        let carried_over = |old: &TileGrid| old.layout.moved(level.moved());
        let layout = grids.new.map(|new| new.layout).or(grids.old.map(carried_over)).filter(|_| !changed.is_empty())?;
        let (layer, Shift { by: shift, period }) = (&pair.latest().name, level.shift_of(pair));
        Some(Self {
            level: level.name,
            layer,
            scene: None,
            grids,
            shift,
            period,
            level_index: level.index,
            layout,
            changed,
        })
    }

    /// Sums up the cells in which an IntGrid has the same values and other auto-tiles.
    fn as_auto_tiles(&self, level: LevelPair<'a>) -> OtherChange<'a> {
        let regions = self.regions();
        let area = regions.iter().fold(Area::zero(), |all, region| all.union(&region.area));
        let edit = Edit::AutoTiles(regions.iter().map(|region| region.count).sum());
        OtherChange { location: Some(self.location_of(area)), ..level.change(Some(self.layer), edit) }
    }

    /// Returns the place in the old map that a place of the new one is compared with.
    pub fn old_place(&self, at: Point<MapTile>) -> Point<MapTile> {
        Shift { by: self.shift, period: self.period }.old_place(at)
    }

    /// Lists the tiles that differ, in reading order.
    pub fn tiles(&self) -> impl Iterator<Item = TileChange> {
        self.changed.places().map(|at| {
            let number =
                |grid: Option<&TileGrid>, at| grid.map_or(TileRef::EMPTY, |grid| grid.numbers.get(at)).number();
            TileChange {
                at: TilePos::of(at),
                old: number(self.grids.old, self.old_place(at)),
                new: number(self.grids.new, at),
            }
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
