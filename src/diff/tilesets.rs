//! Finds which tile of the old map's tilesets is which tile of the new map's.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;

use super::nodes::compare_settings;
use super::object_edits::is_same_collision_shape;
use super::pairing::{Pair, Pairing};
use super::properties::{self, NewIds};
use super::{Edit, OtherChange};
use crate::map::{Content, Image, Layer, Map, ObjectTile, Picture, Sheet, TileImages, TileRef, Tileset, Tilesets};

/// This number stands for a tile that the new map has no number for. It equals no tile that a map can hold.
const GONE: TileRef = TileRef(u32::MAX - 0xffff);

/// The number that a map gives a tileset's first tile, and that tileset.
type Numbered = (i32, Arc<Tileset>);

pub(super) struct TilesetPairs<'a> {
    /// Each pair has the old tileset first.
    pairs: Vec<[&'a Tileset; 2]>,
    /// The name of each IntGrid, with the new tileset that holds its colours.
    int_grids: Vec<(&'a str, &'a Tileset)>,
    /// The tilesets that were replaced in the level that is being compared, each with its replacement.
    pub swaps: Vec<[&'a Tileset; 2]>,
}

impl<'a> TilesetPairs<'a> {
    pub fn new(old: &'a Map, new: &'a Map) -> Self {
        let pixels = |tileset: &'a Arc<Tileset>| match &tileset.images {
            TileImages::Sheet(sheet) => Some(Pixels(&sheet.image)),
            _ => None,
        };
        let is_ambiguous = has_namesakes(old.tilesets.iter()) || has_namesakes(new.tilesets.iter());
        let pairing = Pairing::new(&old.tilesets, &new.tilesets)
            .by(|tileset| is_ambiguous.then(|| (&tileset.name, &tileset.file_stem, pixels(tileset))))
            .by(|tileset| Some(&tileset.name))
            .by(|tileset| Some(&tileset.file_stem).filter(|stem| !stem.is_empty()))
            .by(pixels);
        let both = |(_, pair): (usize, Pair<&'a Arc<Tileset>>)| Some([pair.before()?.as_ref(), pair.after()?.as_ref()]);
        Self { pairs: pairing.pairs().filter_map(both).collect(), int_grids: Vec::new(), swaps: Vec::new() }
    }

    /// Pairs the colours of two versions of an IntGrid, which are in no list of tilesets.
    pub fn pair_values(&mut self, layers: Pair<&'a Layer>) {
        let values = |layer: Option<&'a Layer>| layer?.grid().filter(|grid| grid.holds_values)?.tilesets().next();
        if let Some((old, new)) = values(layers.before()).zip(values(layers.after()))
            && !self.has_partner(old)
        {
            self.pairs.push([old, new]);
            self.int_grids.push((&layers.latest().name, new));
        }
    }

    /// Pairs tilesets by the layers that use them, where each layer has its own list. Many of those may have one name,
    /// and two layers may share a list in only one of the maps.
    pub fn pair_by_layers(&mut self, layers: &Pairing<'a, Layer>) {
        self.pairs.clear();
        let mut known = HashSet::default();
        for (_, pair) in layers.pairs() {
            let [Some(old), Some(new)] = [pair.before(), pair.after()].map(|layer| layer?.grid()) else { continue };
            let has_one = [old, new].iter().all(|grid| grid.tilesets().filter(|it| it.source.is_some()).count() == 1);
            let (old, new) = (&old.tilesets.sets, &new.tilesets.sets);
            let pairing = Pairing::new(old, new)
                .by(|(_, tileset)| Some(&tileset.name))
                .by(|(_, tileset)| Some(&tileset.file_stem).filter(|stem| !stem.is_empty()))
                .by(|(_, tileset)| Some(&tileset.image_stem).filter(|stem| !stem.is_empty()))
                .by(|(_, tileset)| (has_one && tileset.source.is_some()).then_some(()));
            let pairs = pairing.indexes().map(|[was, is]| [old[was].1.as_ref(), new[is].1.as_ref()]);
            self.pairs.extend(pairs.filter(|pair| known.insert(pair.map(std::ptr::from_ref))));
        }
    }

    /// Whether the new map still has a tileset of the old one.
    pub fn has_partner(&self, old: &Tileset) -> bool {
        self.pairs.iter().any(|pair| std::ptr::eq(pair[0], old))
    }

    /// The maps of a world may each have a copy of one tileset.
    pub fn is_same(&self, old: &Tileset, new: &Tileset) -> bool {
        let is_old = |pair: &&[&Tileset; 2]| std::ptr::eq(pair[0], old);
        match self.pairs.iter().find(is_old) {
            Some([_, partner]) => {
                self.pairs.iter().filter(is_old).any(|pair| std::ptr::eq(pair[1], new))
                    || (partner.name == new.name && partner.labels == new.labels && has_same_pixels(partner, new))
            }
            None => old.name == new.name,
        }
    }

    fn is_swap(&self, old: &Tileset, new: &Tileset) -> bool {
        self.swaps.iter().any(|swap| std::ptr::eq(swap[0], old) && std::ptr::eq(swap[1], new))
    }

    /// Returns the tileset of a list that has replaced an old one.
    fn replacement<'n>(&self, old: &Tileset, among: &'n Tilesets) -> Option<&'n Numbered> {
        among.sets.iter().find(|(_, new)| self.is_swap(old, new))
    }

    /// The id that an old tile has in a new tileset, if it is there.
    pub fn id_in(&self, old: &Tileset, id: u32, new: &Tileset) -> Option<u32> {
        if self.is_swap(old, new) {
            namesake_id(old, id, new)
        } else {
            self.is_same(old, new).then(|| moved_id(old, id, new))?
        }
    }

    /// Whether every number means the same tile in both lists of tilesets.
    pub fn keeps_numbers(&self, old: &Tilesets, new: &Tilesets) -> bool {
        let is_in_place = |((old_first, old), (new_first, new)): (&Numbered, &Numbered)| {
            old_first == new_first
                && self.is_same(old, new)
                && old.labels == new.labels
                && column_counts(old, new).is_none_or(|[a, b]| a == b)
        };
        // The numbers of a plain grid are its meaning, whatever it is drawn with.
        let are_plain = old.is_plain && new.is_plain;
        let has_swap = old.sets.iter().any(|(_, tileset)| self.replacement(tileset, new).is_some());
        are_plain || (!has_swap && old.sets.len() == new.sets.len() && old.sets.iter().zip(&new.sets).all(is_in_place))
    }

    /// Returns the number that the new map would give an old tile.
    pub fn renumbered(&self, tile: TileRef, old: &Tilesets, new: &Tilesets) -> TileRef {
        let Some((tileset, id)) = old.find(tile.number()).filter(|_| !tile.is_empty()) else { return tile };
        let in_new = |(first, other): &Numbered| first.checked_add_unsigned(self.id_in(tileset, id, other)?);
        self.replacement(tileset, new)
            .into_iter()
            .chain(&new.sets)
            .find_map(in_new)
            .map_or(GONE, |number| TileRef::new(number).flipped(tile.flips()))
    }

    /// Whether two numbers name one tile, in whichever copy of its tileset.
    pub fn is_same_number(&self, [old, new]: [TileRef; 2], [old_sets, new_sets]: [&Tilesets; 2]) -> bool {
        let Some(((old_set, old_id), (new_set, new_id))) = old_sets.find(old.number()).zip(new_sets.find(new.number()))
        else {
            return false;
        };
        old.flips() == new.flips() && self.id_in(old_set, old_id, new_set) == Some(new_id)
    }

    pub fn is_same_tile(&self, old: &ObjectTile, new: &ObjectTile) -> bool {
        // The number follows from the tileset and the id.
        let ObjectTile { tileset, id, number: _, flips } = old;
        *flips == new.flips && self.id_in(tileset, *id, &new.tileset) == Some(new.id)
    }

    /// Lists the changes to the tiles that the map uses. The rest of a tileset does not affect the map.
    pub fn edits(&self, old_map: &Map, new_map: &Map) -> Vec<OtherChange<'a>> {
        let mut changes = Vec::new();
        for &[old, new] in &self.pairs {
            let layer = self.int_grids.iter().find(|(_, colors)| std::ptr::eq(*colors, new)).map(|(name, _)| *name);
            let change = |edit| match (layer, edit) {
                (None, edit) => {
                    OtherChange { tileset: Some(&new.name), tiles_in: Some(new), ..OtherChange::of_map(edit) }
                }
                (_, Edit::TilePictures(values)) => {
                    OtherChange { layer, ..OtherChange::of_map(Edit::ValueColors(values)) }
                }
                (_, edit) => OtherChange { layer, ..OtherChange::of_map(edit) },
            };
            for edit in edits_of([old, new], [old_map, new_map]) {
                // The tilesets of one tile set share its settings, and a tileset may be in two pairs.
                let is_shared = matches!(edit, Edit::Setting(_));
                let is_repeat = |told: &OtherChange| {
                    told.edit == edit && (is_shared || told.tiles_in.is_some_and(|it| std::ptr::eq(it, new)))
                };
                if !(new.has_labels() && changes.iter().any(is_repeat)) {
                    changes.push(change(edit));
                }
            }
        }
        changes
    }
}

fn edits_of<'a>([old, new]: [&'a Tileset; 2], [old_map, new_map]: [&Map; 2]) -> Vec<Edit<'a>> {
    let no_ids = NewIds::default();
    let own_properties = properties::compare(&old.own_properties, &new.own_properties, &no_ids);
    let mut edits = Vec::from_iter(own_properties.into_iter().map(Edit::Property));
    edits.extend(compare_settings(&old.settings, &new.settings).into_iter().map(|(edit, _)| Edit::Setting(edit)));
    // Finding which tiles are used reads the whole map, so it waits until it is known to matter.
    let used = if may_be_edited(old, new) { used_ids(new_map, new) } else { BTreeSet::new() };
    if used.is_empty() {
        return edits;
    }
    edits.extend((old.offset != new.offset).then_some(Edit::TilesetOffset));
    edits.extend((old.fit != new.fit).then_some(Edit::TilesetFit));
    edits.extend((old.anchor != new.anchor).then_some(Edit::TilesetAlignment));
    // A tile that the old map neither had nor used is new, and is reported where it is placed.
    let once_used = LazyCell::new(|| used_ids(old_map, old));
    let old_id = |id: u32| moved_id(new, id, old).filter(|was| old.picture(*was).is_some() || once_used.contains(was));
    let kept = || used.iter().filter_map(|&id| Some((old_id(id)?, id)));
    for Aspect { edit, differs } in ASPECTS {
        let ids: Vec<u32> = kept().filter(|&(was, id)| differs(old, was, new, id)).map(|(_, id)| id).collect();
        edits.extend((!ids.is_empty()).then(|| edit(ids)));
    }
    for (was, id) in kept() {
        let properties = properties::compare(old.properties_of(was), new.properties_of(id), &no_ids);
        edits.extend(properties.into_iter().map(|property| Edit::TileProperty(id, property)));
    }
    edits
}

pub(super) fn has_namesakes<'a>(mut tilesets: impl Iterator<Item = &'a Arc<Tileset>>) -> bool {
    let mut names = BTreeSet::new();
    tilesets.any(|tileset| !names.insert(&tileset.name))
}

/// One way in which a tile can be edited.
struct Aspect {
    /// Makes the edit that reports the tiles with these ids.
    edit: fn(Vec<u32>) -> Edit<'static>,
    /// Whether a tile of the old tileset and one of the new differ in this way.
    differs: fn(&Tileset, u32, &Tileset, u32) -> bool,
}

const ASPECTS: [Aspect; 4] = [
    Aspect {
        edit: Edit::TilePictures,
        differs: |old, was, new, id| match (old.picture(was), new.picture(id)) {
            (Some(before), Some(after)) => !before.looks_like(after) || old.look_of(was) != new.look_of(id),
            // Nothing is known of a tileset whose file is missing.
            (before, after) => before.is_some() != after.is_some() && !old.is_missing() && !new.is_missing(),
        },
    },
    Aspect {
        edit: Edit::TileAnimations,
        differs: |old, was, new, id| {
            let frames = |tileset: &Tileset, id: u32| tileset.animations.get(&id).cloned().unwrap_or_default();
            let moved = frames(old, was).into_iter().map(|frame| (moved_id(old, frame.id, new), frame.millis));
            moved.ne(frames(new, id).into_iter().map(|frame| (Some(frame.id), frame.millis)))
        },
    },
    Aspect {
        edit: Edit::TileShapes,
        differs: |old, was, new, id| {
            let [before, after] =
                [old.shapes.get(&was), new.shapes.get(&id)].map(|shapes| shapes.map_or(&[][..], Vec::as_slice));
            before.len() != after.len() || before.iter().zip(after).any(|(old, new)| !is_same_collision_shape(old, new))
        },
    },
    Aspect {
        edit: Edit::TileSettings,
        differs: |old, was, new, id| old.tile_digests.get(&was) != new.tile_digests.get(&id),
    },
];

/// Whether any tile of a tileset may have been edited, used or not.
fn may_be_edited(old: &Tileset, new: &Tileset) -> bool {
    let is_missing = |tileset: &Tileset| matches!(tileset.images, TileImages::Missing) && tileset.properties.is_empty();
    let Tileset {
        tile_size,
        offset,
        fit,
        anchor,
        animations,
        properties,
        shapes,
        looks,
        labels,
        tile_digests,
        // The name of the image file is no part of the map: the same pixels under another name are no change.
        image_stem: _,
        source: _,
        // `has_same_pixels` compares the images, and the caller the tileset's own properties and settings.
        images: _,
        settings: _,
        own_properties: _,
        // These serve to pair tilesets. A tileset that was renamed or moved draws the same map.
        name: _,
        file_stem: _,
    } = old;
    let keeps_properties =
        |&id: &u32| properties::compare(old.properties_of(id), new.properties_of(id), &NewIds::default()).is_empty();
    let is_same = has_same_pixels(old, new)
        && (*tile_size, *offset, *fit, *anchor) == (new.tile_size, new.offset, new.fit, new.anchor)
        && properties.keys().chain(new.properties.keys()).all(keeps_properties)
        && *animations == new.animations
        && (looks, labels, tile_digests) == (&new.looks, &new.labels, &new.tile_digests)
        && shapes.is_empty()
        && new.shapes.is_empty();
    !is_same && !is_missing(old) && !is_missing(new)
}

fn has_same_pixels(old: &Tileset, new: &Tileset) -> bool {
    match (&old.images, &new.images) {
        (TileImages::Sheet(Sheet { image, margin, spacing, columns, rows }), TileImages::Sheet(new)) => {
            (*margin, *spacing, *columns, *rows) == (new.margin, new.spacing, new.columns, new.rows)
                && Pixels(image) == Pixels(&new.image)
        }
        (TileImages::Pictures(old), TileImages::Pictures(new)) => {
            let is_kept =
                |(id, old): (&u32, &Picture)| new.get(id).is_some_and(|new| old.as_ref().looks_like(new.as_ref()));
            old.len() == new.len() && old.iter().all(is_kept)
        }
        (TileImages::Builtin, TileImages::Builtin) | (TileImages::Missing, TileImages::Missing) => true,
        _ => false,
    }
}

fn column_counts(old: &Tileset, new: &Tileset) -> Option<[u32; 2]> {
    let (TileImages::Sheet(before), TileImages::Sheet(after)) = (&old.images, &new.images) else { return None };
    (old.tile_size == new.tile_size).then_some([before.columns, after.columns])
}

/// The id of the tile that the editor calls the same in another tileset.
pub(super) fn namesake_id(from: &Tileset, id: u32, to: &Tileset) -> Option<u32> {
    from.labels.of(id).map_or(Some(id), |label| to.labels.id_of(label))
}

/// When a sheet is made wider, editors renumber its tiles so that each keeps its column and row.
fn moved_id(from: &Tileset, id: u32, to: &Tileset) -> Option<u32> {
    match column_counts(from, to) {
        Some([before, after]) if before > 0 && before != after => {
            (id % before < after).then(|| (id / before).checked_mul(after)?.checked_add(id % before))?
        }
        _ => namesake_id(from, id, to),
    }
}

/// Lists the tiles of a tileset that a map shows, with the frames of their animations.
fn used_ids(map: &Map, tileset: &Tileset) -> BTreeSet<u32> {
    let is_it = |other: &Arc<Tileset>| std::ptr::eq(other.as_ref(), tileset);
    let mut ids = BTreeSet::new();
    for layer in map.layers() {
        if let Some(grid) = layer.grid().filter(|grid| grid.tilesets().any(is_it)) {
            let found = grid.numbers.distinct_numbers().into_iter().filter_map(|number| grid.tilesets.find(number));
            ids.extend(found.filter(|(other, _)| is_it(other)).map(|(_, id)| id));
        }
        if let Content::StackedTiles { tileset, tiles, .. } = &layer.content
            && is_it(tileset)
        {
            ids.extend(tiles.iter().map(|stacked| stacked.tile.number() as u32));
        }
        let tiles = layer.objects().iter().filter_map(|object| object.tile.as_ref());
        ids.extend(tiles.filter(|tile| is_it(&tile.tileset)).map(|tile| tile.id));
    }
    let frames = Vec::from_iter(ids.iter().filter_map(|id| tileset.animations.get(id)).flatten().map(|frame| frame.id));
    ids.extend(frames);
    ids
}

/// An image that serves as a hash key. Only its size is hashed, since comparing two is quicker than hashing both.
struct Pixels<'a>(&'a Image);

impl PartialEq for Pixels<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.id == other.0.id || (self.0.width == other.0.width && self.0.pixels == other.0.pixels)
    }
}

impl Eq for Pixels<'_> {}

impl std::hash::Hash for Pixels<'_> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        (self.0.width, self.0.height).hash(hasher);
    }
}
