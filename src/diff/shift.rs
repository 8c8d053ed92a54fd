//! Finds how far a resize has moved the content of a level.
//!
//! No file records that offset. A few likely offsets are tried on a sample of the old tiles, and the one that finds most
//! of them again wins, so the time is linear in the size of the level.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::pairing::{Pair, Pairing};
use super::settings::finite_size;
use super::tiles::row;
use crate::geometry::{Area, ExactPointExt, MapTile, Point, TilePos, Vector};
use crate::limits;
use crate::map::{Layer, Level, Object, TileGrid, TileRef};

/// Each layer is sampled at no more than this many tiles.
const MOST_SAMPLES: usize = 1024;
/// If the smaller level fits into the larger in no more than this many ways, all of them are tried.
const MOST_FITS: i64 = 1024;
/// A run of tiles that the new layer has more often than this says nothing of the offset.
const MOST_REPEATS: usize = 8;
/// This many of the offsets with the most votes are tried.
const FAVORITES: usize = 8;

/// A tile that differs from its left neighbour. Within a flat area, every offset would fit.
#[derive(Clone, Copy)]
struct Edge {
    at: Point<MapTile>,
    /// The keys of the left neighbour and of the tile.
    keys: [u64; 2],
    /// The hash of the 16 tiles that end with this one.
    run: u64,
}

/// Returns the offset from a tile of the old level to the same tile of the new one. It is zero unless the size differs.
pub(super) fn find(old: &Level, new: &Level, layers: &Pairing<Layer>) -> Vector<MapTile> {
    let Some((before, after)) = finite_size(old).zip(finite_size(new)) else { return Vector::zero() };
    if before == after || (old.layout.tile, old.layout.orientation) != (new.layout.tile, new.layout.orientation) {
        return Vector::zero();
    }
    let is_usable =
        |grid: &&TileGrid| grid.layout.tile == new.layout.tile && grid.area().area() as u64 <= limits::TILES.most;
    let sampled = Vec::from_iter(layers.pairs().filter_map(|(_, pair)| {
        let Pair::Both(old, new) = pair else { return None };
        let (old, grid) = (old.grid().filter(is_usable)?, new.grid().filter(is_usable)?);
        // LDtk lays auto-tiles anew after a resize.
        new.source.is_none().then(|| (sample(old), grid))
    }));
    let of_objects = object_votes(old, new);
    let mut votes = of_objects.clone();
    sampled.iter().for_each(|(samples, grid)| add_votes(samples, grid, &mut votes));
    let mut favorites = Vec::from_iter(votes);
    favorites.sort_unstable_by_key(|&(shift, votes)| (Reverse(votes), shift.to_tuple()));

    let growth = (after - before).to_vector();
    let anchors = (0..9).map(|index| Vector::new(growth.x * (index % 3) / 2, growth.y * (index / 3) / 2));
    let fits = Area::new(growth.min(Vector::zero()).to_point(), growth.max(Vector::zero()).to_point() + Vector::one());
    let all_fits = (fits.area() <= MOST_FITS).then(|| TilePos::all_in(fits).map(|fit| fit.point().to_vector()));
    let candidates =
        anchors.chain(favorites.iter().take(FAVORITES).map(|(shift, _)| *shift)).chain(all_fits.into_iter().flatten());
    let score = |shift: Vector<MapTile>| {
        let (mut found, mut missed) = (of_objects.get(&shift).copied().unwrap_or(0), 0);
        for (samples, grid) in &sampled {
            for Edge { at, keys, .. } in samples {
                // The left neighbour may lie beyond the edge of either map, where there was no tile to move.
                let places = [*at + shift - Vector::new(1, 0), *at + shift];
                for (place, &old_key) in
                    places.into_iter().zip(keys).filter(|(at, key)| **key != 0 && grid.area().contains(*at))
                {
                    *if key(grid, grid.numbers.get(place)) == old_key { &mut found } else { &mut missed } += 1;
                }
            }
        }
        // An offset that misses as many tiles as it finds is a coincidence.
        found.saturating_sub(missed)
    };
    // The first of equals wins, and the first anchor is zero.
    candidates.min_by_key(|&shift| Reverse(score(shift))).unwrap_or_default()
}

/// Returns a number for a tile that outlives a renumbered or replaced tileset. It is 0 for an empty place.
fn key(grid: &TileGrid, tile: TileRef) -> u64 {
    let id = || grid.tilesets.find(tile.number()).map_or(tile.0, |(_, id)| id);
    if tile.is_empty() { 0 } else { (u64::from(id()) + 1) << 4 | u64::from(tile.flips().0) }
}

fn each_edge(grid: &TileGrid, mut visit: impl FnMut(Edge)) {
    let (area, mut copy) = (grid.area(), Vec::new());
    for y in area.y_range() {
        let (mut left, mut run) = (0, 0_u64);
        for (x, &tile) in area.x_range().zip(row(grid, Point::new(area.min.x, y), area.width(), &mut copy)) {
            let key = key(grid, tile);
            // After 16 steps of 4 bits, a tile has left the hash.
            run = (run << 4).wrapping_add(key.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32));
            if key != left {
                visit(Edge { at: Point::new(x, y), keys: [left, key], run });
            }
            left = key;
        }
    }
}

/// Picks edges from all over a grid.
fn sample(grid: &TileGrid) -> Vec<Edge> {
    let (mut samples, mut stride, mut count) = (Vec::new(), 1, 0_usize);
    each_edge(grid, |edge| {
        if count.is_multiple_of(stride) {
            samples.push(edge);
        }
        count += 1;
        // With a power of two as the stride, every sample of a map that is as wide would be in its first column.
        if samples.len() > MOST_SAMPLES {
            samples = samples.iter().copied().step_by(3).collect();
            stride *= 3;
        }
    });
    samples
}

/// Looks for the samples' runs in the new grid. Each that is found votes for its offset.
fn add_votes(samples: &[Edge], grid: &TileGrid, votes: &mut HashMap<Vector<MapTile>, usize>) {
    let mut places: HashMap<u64, Vec<Point<MapTile>>> = samples.iter().map(|edge| (edge.run, Vec::new())).collect();
    each_edge(grid, |edge| {
        if let Some(found) = places.get_mut(&edge.run).filter(|found| found.len() <= MOST_REPEATS) {
            found.push(edge.at);
        }
    });
    for edge in samples.iter().filter(|edge| places[&edge.run].len() <= MOST_REPEATS) {
        places[&edge.run].iter().for_each(|&at| *votes.entry(at - edge.at).or_default() += 1);
    }
}

/// Each object that has kept its id and its name, and has moved by whole tiles, votes for that offset.
fn object_votes(old: &Level, new: &Level) -> HashMap<Vector<MapTile>, usize> {
    let [before, after] = [old, new].map(|level| Vec::from_iter(level.objects()));
    let mut votes = HashMap::default();
    for (_, pair) in Pairing::new(&before, &after).by(|object| Some((&object.id, &object.name))).pairs() {
        let Pair::Both(was, is) = pair else { continue };
        let place = |object: &Object, level: &Level| {
            let tile = object.tile_in(level.layout);
            (tile, object.position.nearest() - level.layout.tile_box(tile).min)
        };
        let [(from, within_old), (to, within_new)] = [place(was, old), place(is, new)];
        if within_old == within_new {
            *votes.entry(to - from).or_default() += 1;
        }
    }
    votes
}
