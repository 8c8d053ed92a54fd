//! Finds the tilesets that were replaced by others, tile for tile.

use std::sync::Arc;

use foldhash::HashMap;

use super::pairing::{Pair, Pairing};
use super::tiles::{each_row, is_equal};
use super::tilesets::{TilesetPairs, namesake_id};
use super::{LEAST_TILES_OF_CAUSE, LevelPair};
use crate::geometry::Vector;
use crate::map::{Content, Layer, Tileset};

/// A tileset of the old map, and the one that has replaced it.
pub(super) struct Swap<'a> {
    pub tilesets: [&'a Tileset; 2],
    /// The name of the layer, where it has a tileset of its own, as in LDtk.
    pub layer: Option<&'a str>,
    /// Whether the level still lists the old tileset beside the new one.
    pub is_listed: bool,
}

/// What has become of the tiles of one old tileset.
struct Fate<'a> {
    tileset: &'a Tileset,
    is_listed: bool,
    total: usize,
    /// Each entry is a new tileset, and the number of tiles that have become its tile with the same id.
    successors: Vec<(&'a Tileset, usize)>,
}

/// A tileset counts as replaced if most of its tiles have become those of one other with the same ids. If it is still
/// listed, none of its tiles may have stayed, since that tile would then count as changed.
pub(super) fn find<'a>(level: LevelPair<'a>, layers: &Pairing<'a, Layer>, tilesets: &TilesetPairs) -> Vec<Swap<'a>> {
    let swaps_among = |reads_all| {
        let fates = fates(level, layers, tilesets, reads_all).into_values();
        Vec::from_iter(fates.filter_map(|fate| fate.swap(tilesets)))
    };
    // Most rows of most maps are unchanged, and need to be read only if the others suggest a swap.
    let mut swaps = swaps_among(false);
    if swaps.iter().any(|swap| swap.is_listed) {
        swaps = swaps_among(true);
    }
    for (_, pair) in layers.pairs() {
        if let Pair::Both(old, new) = pair
            && let (Content::StackedTiles { tileset: before, .. }, Content::StackedTiles { tileset: after, .. }) =
                (&old.content, &new.content)
            && !tilesets.is_same(before, after)
        {
            swaps.push(Swap { tilesets: [before, after], layer: Some(&new.name), is_listed: false });
        }
    }
    swaps.sort_by_key(|swap| (swap.layer, &swap.tilesets[0].name));
    swaps
}

impl<'a> Fate<'a> {
    fn swap(self, tilesets: &TilesetPairs) -> Option<Swap<'a>> {
        let Self { tileset, is_listed, total, successors } = self;
        let is_itself = |new| tilesets.is_same(tileset, new);
        let &(new, count) = successors.iter().find(|&&(new, count)| 2 * count > total && !is_itself(new))?;
        let is_sure =
            !is_listed || (count >= LEAST_TILES_OF_CAUSE && !successors.iter().any(|(new, _)| is_itself(new)));
        is_sure.then_some(Swap { tilesets: [tileset, new], layer: None, is_listed })
    }
}

/// Follows the tiles of Tiled's layers and objects. Rows that have not changed are left out unless `reads_all` is set.
fn fates<'a>(
    level: LevelPair<'a>,
    layers: &Pairing<'a, Layer>,
    tilesets: &TilesetPairs,
    reads_all: bool,
) -> HashMap<*const Tileset, Fate<'a>> {
    let listed = level.new.layers.iter().find_map(Layer::grid);
    let is_listed = |old: &Tileset| match listed {
        Some(grid) => grid.tilesets().any(|new| tilesets.is_same(old, new)),
        None => tilesets.has_partner(old),
    };
    let mut fates = HashMap::default();
    let mut count = |(tileset, id): (&'a Arc<Tileset>, u32), now: Option<(&'a Arc<Tileset>, u32)>| {
        let unread = || Fate { tileset, is_listed: is_listed(tileset), total: 0, successors: Vec::new() };
        let fate = fates.entry(Arc::as_ptr(tileset)).or_insert_with(unread);
        fate.total += 1;
        let Some((new, _)) = now.filter(|(new, new_id)| namesake_id(tileset, id, new) == Some(*new_id)) else { return };
        match fate.successors.iter_mut().find(|(other, _)| std::ptr::eq(*other, new.as_ref())) {
            Some((_, count)) => *count += 1,
            None => fate.successors.push((new, 1)),
        }
    };
    for (_, pair) in layers.pairs() {
        let Pair::Both(old, new) = pair else { continue };
        if let (Content::Tiles(before), Content::Tiles(after)) = (&old.content, &new.content)
            && !(before.tilesets.is_plain && after.tilesets.is_plain)
            && !after.holds_values
        {
            let may_skip = !reads_all && tilesets.keeps_numbers(&before.tilesets, &after.tilesets);
            each_row(before, after, level.shift_of(pair), |start, old_row, new_row| {
                if may_skip && is_equal(old_row, new_row) {
                    return;
                }
                for (x, (was, is)) in (0..).zip(old_row.iter().zip(new_row)) {
                    if !was.is_empty()
                        && after.numbers.has_place(start + Vector::new(x, 0))
                        && let Some(tile) = before.tilesets.find(was.number())
                    {
                        count(tile, after.tilesets.find(is.number()));
                    }
                }
            });
        }
        for (_, pair) in Pairing::new(old.objects(), new.objects()).by(|object| Some(&object.id)).pairs() {
            if let Pair::Both(old, new) = pair
                && let Some(tile) = &old.tile
            {
                count((&tile.tileset, tile.id), new.tile.as_ref().map(|now| (&now.tileset, now.id)));
            }
        }
    }
    fates
}
