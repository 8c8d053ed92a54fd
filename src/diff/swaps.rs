//! Finds the tilesets that were replaced by others, tile for tile.

use std::sync::Arc;

use foldhash::HashMap;

use super::LevelPair;
use super::pairing::{Pair, Pairing};
use super::tilesets::TilesetPairs;
use crate::map::{Content, Layer, Tileset};

/// A tileset of the old map, and the one that has replaced it.
pub(super) struct Swap<'a> {
    pub tilesets: [&'a Tileset; 2],
    /// The name of the layer, where it has a tileset of its own, as in LDtk.
    pub layer: Option<&'a str>,
}

/// A tileset counts as replaced if it is gone, and most of its tiles have become those of one other with the same ids.
pub(super) fn find<'a>(level: LevelPair<'a>, layers: &Pairing<'a, Layer>, tilesets: &TilesetPairs) -> Vec<Swap<'a>> {
    let mut swaps = Vec::new();
    // Each key is the address of an old tileset, and that of what one of its tiles has become.
    let mut tally = HashMap::default();
    let mut count = |old: &'a Arc<Tileset>, new: Option<&'a Arc<Tileset>>| {
        tally.entry((Arc::as_ptr(old), new.map(Arc::as_ptr))).or_insert((old, new, 0_usize)).2 += 1;
    };
    for (_, pair) in layers.pairs() {
        let Pair::Both(old, new) = pair else { continue };
        match (&old.content, &new.content) {
            (Content::StackedTiles { tileset: before, .. }, Content::StackedTiles { tileset: after, .. })
                if !tilesets.is_same(before, after) =>
            {
                swaps.push(Swap { tilesets: [before, after], layer: Some(&new.name) });
            }
            (Content::Tiles(before), Content::Tiles(after))
                if !(before.tilesets.is_plain && after.tilesets.is_plain) =>
            {
                let is_gone = |old: &&Arc<Tileset>| !after.tilesets().any(|new| tilesets.is_same(old, new));
                let gone = Vec::from_iter(before.tilesets().filter(is_gone).map(Arc::as_ptr));
                if gone.is_empty() {
                    continue;
                }
                let shift = level.shift_of(pair);
                for (at, tile) in before.numbers.tiles().filter(|(at, _)| after.numbers.has_place(shift.new_place(*at)))
                {
                    let found = before.tilesets.find(tile.number());
                    let Some((tileset, id)) = found.filter(|(old, _)| gone.contains(&Arc::as_ptr(old))) else {
                        continue;
                    };
                    let now = after.tilesets.find(after.number_at(shift.new_place(at))).filter(|(_, now)| *now == id);
                    count(tileset, now.map(|(tileset, _)| tileset));
                }
            }
            _ => {
                for (_, pair) in Pairing::new(old.objects(), new.objects()).by(|object| Some(&object.id)).pairs() {
                    if let Pair::Both(old, new) = pair
                        && let Some(tile) = old.tile.as_ref().filter(|tile| !tilesets.has_partner(&tile.tileset))
                    {
                        count(&tile.tileset, new.tile.as_ref().filter(|now| now.id == tile.id).map(|now| &now.tileset));
                    }
                }
            }
        }
    }
    let mut totals = HashMap::<_, usize>::default();
    tally.iter().for_each(|((old, _), (_, _, count))| *totals.entry(*old).or_default() += count);
    for (old, new, count) in tally.into_values() {
        let new = new.filter(|new| 2 * count > totals[&Arc::as_ptr(old)] && !tilesets.is_same(old, new));
        swaps.extend(new.map(|new| Swap { tilesets: [old, new], layer: None }));
    }
    swaps.sort_by_key(|swap| (swap.layer, &swap.tilesets[0].name));
    swaps
}
