//! Finds how far a resize or a shift has moved the content of a level.
//!
//! No file records that offset. A few likely offsets are tried on a sample of the old tiles, and the one that finds most
//! of them again wins, so the time is linear in the size of the level.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::pairing::{Pair, Pairing};
use super::settings::finite_size;
use super::shift::Shift;
use super::tiles::{each_row, is_equal, row};
use super::{Edit, LEAST_TILES_OF_CAUSE};
use crate::geometry::{Area, AreaExt, ExactPointExt, MapTile, Point, Size, TilePos, Vector};
use crate::map::{Content, Layer, Level, Object, TileGrid, TileRef, Tileset};

/// Each layer is sampled at no more than this many tiles.
const MOST_SAMPLES: usize = 1024;
/// If the smaller level fits into the larger in no more than this many ways, all of them are tried.
const MOST_FITS: i64 = 1024;
/// A run of tiles that the new layer has more often than this says nothing of the offset.
const MOST_REPEATS: usize = 8;
/// This many of the offsets with the most votes are tried.
const FAVORITES: usize = 8;
/// In a level whose size has stayed, every offset of up to this many tiles is tried, since a narrow one has few runs.
const NEARBY: i64 = 8;

/// A tile that differs from its left neighbour. Within a flat area, every offset would fit.
#[derive(Clone, Copy)]
struct Edge {
    at: Point<MapTile>,
    /// The keys of the left neighbour and of the tile.
    keys: [u64; 2],
    /// The hash of the 16 tiles that end with this one.
    run: u64,
}

/// How the content of a level has moved.
#[derive(Clone, Copy, Default)]
pub(super) struct Movement {
    pub shift: Shift,
    /// Whether the objects went along with the tiles.
    pub takes_objects: bool,
    /// The number of tiles that a shift with no resize has pushed over the level's edge.
    pub lost: usize,
}

impl Movement {
    pub fn edit(self) -> Edit<'static> {
        let Self { shift, takes_objects, lost } = self;
        Edit::Shifted { by: shift.by, wraps: shift.period != Size::zero(), takes_objects, lost }
    }
}

/// The old and the new grid of a layer.
type Grids<'a> = [&'a TileGrid; 2];
type Votes = HashMap<Vector<MapTile>, usize>;

/// Some edges of each old grid, with the new grid to look for them in.
struct Samples<'a>(Vec<(Vec<Edge>, &'a TileGrid)>);

pub(super) fn find(old: &Level, new: &Level, layers: &Pairing<Layer>) -> Movement {
    // Tiles that a level gives to its own layer, and those that an instance brings, do not shift as one.
    let has_instanced_tiles = |level: &Level| {
        let nodes = level.tree.iter().flat_map(|tree| &tree.nodes);
        nodes.filter_map(|node| node.giver_of_tiles()).any(|giver| giver.file > 0 && giver.text.has_tiles)
    };
    if (old.layout.tile, old.layout.orientation) != (new.layout.tile, new.layout.orientation)
        || has_instanced_tiles(new)
    {
        return Movement::default();
    }
    let grids = Vec::from_iter(layers.pairs().filter_map(|(_, pair)| {
        let Pair::Both(old, new) = pair else { return None };
        // LDtk lays auto-tiles anew when their IntGrid moves.
        new.source.is_none().then_some([old.grid()?, new.grid()?])
    }));
    match [old, new].map(finite_size) {
        [before, after] if before == after => of_same_size(old, new, &grids).unwrap_or_default(),
        [Some(before), Some(after)] => {
            let growth = (after - before).to_vector();
            let anchors = (0..9).map(|index| Vector::new(growth.x * (index % 3) / 2, growth.y * (index / 3) / 2));
            let fits =
                Area::new(growth.min(Vector::zero()).to_point(), growth.max(Vector::zero()).to_point() + Vector::one());
            let all_fits = (fits.area() <= MOST_FITS).then(|| offsets_in(fits)).into_iter().flatten();
            // The first anchor is zero.
            let by = Samples::new(&grids, new).best(&object_votes(old, new), anchors, all_fits);
            Movement { shift: Shift::straight(by), takes_objects: true, lost: 0 }
        }
        _ => Movement::default(),
    }
}

/// With no resize to show that anything has moved, a shift must be borne out by a count of all tiles: it leaves no layer
/// with more differences, and accounts for most of them.
fn of_same_size(old: &Level, new: &Level, grids: &[Grids]) -> Option<Movement> {
    let differences = |shift| Vec::from_iter(grids.iter().map(|&grids| count_differences(grids, shift)));
    let in_place = differences(Shift::default());
    let total: usize = in_place.iter().sum();
    if total < LEAST_TILES_OF_CAUSE {
        return None;
    }
    let samples = Samples::new(grids, new);
    // A shift moves most edges, and an ordinary edit ends the search here.
    if samples.0.iter().all(|(edges, grid)| 8 * count_in_place(edges, grid) >= 7 * edges.len()) {
        return None;
    }
    let mut nearby = Vec::from_iter(offsets_in(Area::at(Point::splat(-NEARBY), Size::splat(2 * NEARBY + 1))));
    nearby.sort_by_key(|by| by.square_length());
    let by = samples.best(&Votes::default(), nearby.into_iter(), std::iter::empty());
    let pixels = by.component_mul(new.layout.tile.to_vector().cast_unit());
    let is_whole = |grid: &TileGrid| pixels.x % grid.layout.tile.width == 0 && pixels.y % grid.layout.tile.height == 0;
    let all_layers = || old.layers.iter().chain(&new.layers).filter(|layer| layer.grid().is_some());
    if by == Vector::zero() || !all_layers().filter_map(Layer::grid).all(is_whole) {
        return None;
    }

    let size = finite_size(new).unwrap_or_default();
    let can_wrap = |layer: &Layer| matches!(&layer.content, Content::Tiles(grid) if grid.area() == Area::from_size(size) && grid.layout.tile == new.layout.tile);
    let periods = [Size::zero(), Size::new(size.width, 0), Size::new(0, size.height), size];
    let tried = periods.into_iter().take(if all_layers().all(can_wrap) { 4 } else { 1 }).filter_map(|period| {
        let shift = Shift::wrapping(by, period);
        let (mut left, mut lost) = (0, 0);
        for (&[before, after], &limit) in grids.iter().zip(&in_place) {
            let own = shift.in_tiles_of(after, new);
            left += Some(count_differences([before, after], own)).filter(|count| *count <= limit)?;
            lost += before.numbers.tiles().filter(|(at, _)| !after.numbers.has_place(own.new_place(*at))).count();
        }
        (2 * left < total && left + lost + LEAST_TILES_OF_CAUSE <= total).then_some((left, shift, lost))
    });
    let (_, shift, lost) = tried.min_by_key(|&(left, _, lost)| (left, lost))?;

    let votes = object_votes(old, new);
    let votes_for = |by: Vector<MapTile>| -> usize {
        let is_it = |offset| Shift::wrapping(offset, shift.period).by == by;
        votes.iter().filter(|(offset, _)| is_it(**offset)).map(|(_, count)| count).sum()
    };
    Some(Movement { shift, takes_objects: votes_for(shift.by) > votes_for(Vector::zero()), lost })
}

fn offsets_in(area: Area<MapTile>) -> impl Iterator<Item = Vector<MapTile>> {
    TilePos::all_in(area).map(|at| at.point().to_vector())
}

fn count_differences([old, new]: Grids, shift: Shift) -> usize {
    let mut count = 0;
    each_row(old, new, shift, |_, before, after| {
        if !is_equal(before, after) {
            count += before.iter().zip(after).filter(|&(&was, &is)| was != is && key(old, was) != key(new, is)).count();
        }
    });
    count
}

fn count_in_place(edges: &[Edge], grid: &TileGrid) -> usize {
    let keys_at = |at: Point<MapTile>| [at - Vector::new(1, 0), at].map(|at| key(grid, grid.numbers.get(at)));
    edges.iter().filter(|edge| keys_at(edge.at) == edge.keys).count()
}

impl<'a> Samples<'a> {
    fn new(grids: &[Grids<'a>], level: &Level) -> Self {
        let usable = grids.iter().filter(|grids| grids.iter().all(|grid| grid.layout.tile == level.layout.tile));
        Self(usable.map(|&[old, new]| (sample(old), new)).collect())
    }

    /// Returns the offset that finds most samples again. It tries `first`, the offsets with the most votes, and `last`.
    /// The earliest of equals wins.
    fn best(
        &self,
        of_objects: &Votes,
        first: impl Iterator<Item = Vector<MapTile>>,
        last: impl Iterator<Item = Vector<MapTile>>,
    ) -> Vector<MapTile> {
        let mut votes = of_objects.clone();
        self.0.iter().for_each(|(samples, grid)| add_votes(samples, grid, &mut votes));
        let mut favorites = Vec::from_iter(votes);
        favorites.sort_unstable_by_key(|&(shift, votes)| (Reverse(votes), shift.to_tuple()));
        let score = |shift: Vector<MapTile>| {
            let (mut found, mut missed) = (of_objects.get(&shift).copied().unwrap_or(0), 0);
            for (samples, grid) in &self.0 {
                for Edge { at, keys, .. } in samples {
                    // The left neighbour may lie beyond the edge of either map, where there was no tile to move.
                    let places = [*at + shift - Vector::new(1, 0), *at + shift];
                    for (place, &old_key) in
                        places.into_iter().zip(keys).filter(|(at, key)| **key != 0 && grid.numbers.has_place(*at))
                    {
                        *if key(grid, grid.numbers.get(place)) == old_key { &mut found } else { &mut missed } += 1;
                    }
                }
            }
            // An offset that misses as many tiles as it finds is a coincidence.
            found.saturating_sub(missed)
        };
        let candidates = first.chain(favorites.iter().take(FAVORITES).map(|(shift, _)| *shift)).chain(last);
        candidates.min_by_key(|&shift| Reverse(score(shift))).unwrap_or_default()
    }
}

/// Returns a number for a tile that outlives a renumbered or replaced tileset. It is 0 for an empty place.
pub(super) fn key(grid: &TileGrid, tile: TileRef) -> u64 {
    let lasting_id = |(tileset, id): (&Arc<Tileset>, u32)| {
        tileset.labels.of(id).map_or(id, |label| FixedState::default().hash_one(label) as u32)
    };
    let id = || grid.tilesets.find(tile.number()).map_or(tile.0, lasting_id);
    if tile.is_empty() { 0 } else { (u64::from(id()) + 1) << 4 | u64::from(tile.flips().0) }
}

/// Only the stored parts of the grid are read, since those of an infinite map may lie far apart.
fn each_edge(grid: &TileGrid, mut visit: impl FnMut(Edge)) {
    let (areas, mut copy) = (grid.numbers.stored_areas(), Vec::new());
    for joined in areas.chunk_by(|left, right| left.min.y == right.min.y && left.max.x == right.min.x) {
        let area = Area::new(joined[0].min, joined[joined.len() - 1].max).clip(grid.area());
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
fn add_votes(samples: &[Edge], grid: &TileGrid, votes: &mut Votes) {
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
fn object_votes(old: &Level, new: &Level) -> Votes {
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
