//! This module finds the removed maps that came back under another name.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use tilescroll::diff::Diff;
use tilescroll::load::{Loader, Reader};
use tilescroll::map::{Level, Map};

use super::review::Pair;
use crate::cli::note;

/// Each removed map is compared with each added one, unless that makes more comparisons than this.
const MOST_COMPARISONS: usize = 10_000;

/// A candidate is a map that only one side has.
struct Candidate {
    /// This is the index of the map's pair.
    index: usize,
    map: Map,
    file_hash: u64,
    /// The size counts the map's tiles and objects.
    size: usize,
}

/// Joins each removed map with the added one that it became. That one has the same bytes, or else keeps more than half
/// of the tiles and objects. Packed tiles make git's own measure of similar text useless.
pub(super) fn join(pairs: &mut Vec<Pair>, loader: &Loader) {
    if pairs.iter().all(|pair| pair.old.is_some()) || pairs.iter().all(|pair| pair.new.is_some()) {
        return;
    }
    let candidates = (0..pairs.len()).filter_map(|index| Candidate::of(index, &pairs[index], loader));
    let (mut removed, mut added): (Vec<_>, Vec<_>) = candidates.partition(|it| pairs[it.index].new.is_none());
    // The quick tests come first, so that moving a whole folder leaves little for the last one.
    let passes: [fn(&Candidate, &Candidate) -> bool; 3] =
        [|old, new| old.file_hash == new.file_hash, |old, new| old.map.name() == new.map.name(), |_, _| true];
    for is_tried in passes {
        let all = removed.iter().flat_map(|old| added.iter().map(move |new| (old, new)));
        let is_in_one_repository = |old: usize, new: usize| Arc::ptr_eq(&pairs[old].sides, &pairs[new].sides);
        let tried = all.filter(|(old, new)| is_tried(old, new) && is_in_one_repository(old.index, new.index));
        if tried.clone().count() > MOST_COMPARISONS {
            note("too many maps were added and removed to find every rename");
            break;
        }
        let ranked = |(old, new): (&Candidate, &Candidate)| {
            Some((distance(old, new)?, old.map.name() != new.map.name(), old.index, new.index))
        };
        let mut matches = Vec::from_iter(tried.filter_map(ranked));
        matches.sort_unstable();
        for (.., old, new) in matches {
            if pairs[new].old.is_none() {
                pairs[new].old = pairs[old].old.take();
            }
        }
        removed.retain(|it| pairs[it.index].old.is_some());
        added.retain(|it| pairs[it.index].old.is_none());
    }
    pairs.retain(|pair| pair.old.is_some() || pair.new.is_some());
}

/// Looks through the whole repository for the old name of one map that seems to be added, as `git log --follow` does.
pub(super) fn follow(pairs: &mut Vec<Pair>, loader: &Loader) {
    let [Pair { old: None, sides, .. }] = &pairs[..] else { return };
    let sides = sides.clone();
    let removed = sides.old.maps_missing_from(&sides.new);
    pairs.extend(removed.into_iter().map(|old| Pair { old: Some(old), new: None, sides: sides.clone() }));
    join(pairs, loader);
    pairs.truncate(1);
}

impl Candidate {
    /// Returns `None` for a map that both sides have, and for one that cannot be loaded, which is reported later.
    fn of(index: usize, pair: &Pair, loader: &Loader) -> Option<Self> {
        let (side, path) = match (&pair.old, &pair.new) {
            (Some(path), None) => (&pair.sides.old, path),
            (None, Some(path)) => (&pair.sides.new, path),
            _ => return None,
        };
        let bytes = side.read(path).ok()?;
        let mut hasher = DefaultHasher::new();
        bytes.hash(&mut hasher);
        let map = loader.parse(side, path, bytes).ok()?;
        Some(Self { index, file_hash: hasher.finish(), size: map.layers().map(|layer| layer.count()).sum(), map })
    }
}

/// Counts the tiles and objects that differ, or returns `None` if they are too many for a rename.
fn distance(old: &Candidate, new: &Candidate) -> Option<usize> {
    if old.file_hash == new.file_hash {
        return Some(0);
    }
    let size = old.size.max(new.size);
    if 2 * old.size.min(new.size) <= size {
        return None;
    }
    let diff = Diff::new(&old.map, &new.map);
    // A level that came or went is one change in a diff, however much it holds.
    let is_new = |level: &&Level| new.map.is_world() && old.map.level(&level.name).is_none();
    let in_new_levels = new.map.levels().iter().filter(is_new).flat_map(|level| &level.layers).map(|it| it.count());
    let tiles = diff.tiles.iter().map(|layer| layer.tiles().count());
    let changed = diff.objects.len() + tiles.chain(in_new_levels).sum::<usize>();
    (2 * changed < size).then_some(changed)
}
