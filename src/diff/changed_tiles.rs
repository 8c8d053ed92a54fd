//! A set of tiles' places, and the regions that they form.

use foldhash::HashMap;

use crate::geometry::{Area, AreaExt, MapTile, Point, Size, Vector};

/// The set is kept in squares of 8x8 tiles, with a bit for each.
const SIDE: i64 = 8;
/// Squares whose changes are no more than this many tiles apart belong to one region.
const GAP: i64 = 2;

/// Changed tiles that lie close together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Region {
    /// The smallest rectangle around the region's tiles.
    pub area: Area<MapTile>,
    /// The number of changed tiles in the region.
    pub count: usize,
}

#[derive(Default)]
pub(super) struct ChangedTiles {
    /// The key is a square's top left corner. The lowest byte of the value is the square's top row.
    squares: HashMap<Point<MapTile>, u64>,
}

impl ChangedTiles {
    pub fn is_empty(&self) -> bool {
        self.squares.is_empty()
    }

    pub fn insert(&mut self, at: Point<MapTile>) {
        self.insert_row(at, [true]);
    }

    /// Adds tiles from `start` rightwards, wherever `are_changed` says.
    pub fn insert_row(&mut self, start: Point<MapTile>, are_changed: impl IntoIterator<Item = bool>) {
        let row = start.y.rem_euclid(SIDE);
        let mut add = |x: i64, bits: u64| {
            if bits != 0 {
                *self.squares.entry(Point::new(x - x.rem_euclid(SIDE), start.y - row)).or_default() |=
                    bits << (row * SIDE);
            }
        };
        let mut x = start.x;
        let mut bits = 0;
        for is_changed in are_changed {
            bits |= u64::from(is_changed) << x.rem_euclid(SIDE);
            if x.rem_euclid(SIDE) == SIDE - 1 {
                add(x, std::mem::take(&mut bits));
            }
            x += 1;
        }
        add(x, bits);
    }

    /// Takes out the tiles that lie in or beside a square in which `other` has any. That is all within 8 tiles of those.
    pub fn remove_near(&mut self, other: &Self) {
        self.squares.retain(|&corner, _| !squares_around(corner).any(|near| other.squares.contains_key(&near)));
    }

    /// Moves tiles out of several sets. `take` gets each place that two or more sets have, with the indexes of those
    /// sets, and says whether to take it. Returns what was taken from each set.
    pub fn take_shared(sets: &mut [&mut Self], mut take: impl FnMut(Point<MapTile>, &[usize]) -> bool) -> Vec<Self> {
        let mut by_corner = HashMap::<_, Vec<_>>::default();
        for (index, set) in sets.iter().enumerate() {
            set.squares.iter().for_each(|(&corner, &bits)| by_corner.entry(corner).or_default().push((index, bits)));
        }
        let mut taken = Vec::from_iter(sets.iter().map(|_| Self::default()));
        let mut owners = Vec::new();
        for (corner, squares) in by_corner.into_iter().filter(|(_, squares)| squares.len() > 1) {
            let mut chosen = 0;
            for bit in 0..SIDE * SIDE {
                owners.clear();
                owners.extend(squares.iter().filter(|(_, bits)| bits >> bit & 1 == 1).map(|(index, _)| *index));
                let is_taken = owners.len() > 1 && take(corner + Vector::new(bit % SIDE, bit / SIDE), &owners);
                chosen |= u64::from(is_taken) << bit;
            }
            for (index, bits) in squares.into_iter().filter(|(_, bits)| bits & chosen != 0) {
                taken[index].squares.insert(corner, bits & chosen);
                if bits & !chosen == 0 {
                    sets[index].squares.remove(&corner);
                } else {
                    sets[index].squares.insert(corner, bits & !chosen);
                }
            }
        }
        taken
    }

    fn sorted_corners(&self) -> Vec<Point<MapTile>> {
        let mut corners = Vec::from_iter(self.squares.keys().copied());
        corners.sort_unstable_by_key(|corner| (corner.y, corner.x));
        corners
    }

    /// Lists the places of the tiles in reading order.
    pub fn places(&self) -> impl Iterator<Item = Point<MapTile>> {
        let corners = self.sorted_corners();
        let with_bits =
            |band: &[Point<MapTile>]| Vec::from_iter(band.iter().map(|&corner| (corner, self.squares[&corner])));
        let bands = Vec::from_iter(corners.chunk_by(|a, b| a.y == b.y).map(with_bits));
        bands.into_iter().flat_map(|band| {
            let mut places = Vec::new();
            for row in 0..SIDE {
                for &(corner, bits) in &band {
                    let columns = (0..SIDE).filter(|column| bits >> (row * SIDE + column) & 1 == 1);
                    places.extend(columns.map(|column| corner + Vector::new(column, row)));
                }
            }
            places
        })
    }

    /// Lists the regions in the reading order of their first squares.
    pub fn regions(&self) -> Vec<Region> {
        let mut unvisited = self.squares.clone();
        let mut regions = Vec::new();
        for first in self.sorted_corners() {
            let Some(bits) = unvisited.remove(&first) else { continue };
            let mut region = Region { area: Area::zero(), count: 0 };
            let mut to_visit = vec![(first, bits)];
            while let Some((corner, bits)) = to_visit.pop() {
                let area = area_of(corner, bits);
                region = Region { area: region.area.union(&area), count: region.count + bits.count_ones() as usize };
                for neighbor in squares_around(corner) {
                    let is_near = |bits: &u64| area_of(neighbor, *bits).overlaps(area.inflate(GAP + 1, GAP + 1));
                    if unvisited.get(&neighbor).is_some_and(is_near) {
                        to_visit.extend(unvisited.remove_entry(&neighbor));
                    }
                }
            }
            regions.push(region);
        }
        regions
    }
}

/// Lists the corners of a square and of its eight neighbours.
fn squares_around(corner: Point<MapTile>) -> impl Iterator<Item = Point<MapTile>> {
    [-SIDE, 0, SIDE].into_iter().flat_map(move |y| [-SIDE, 0, SIDE].map(|x| corner + Vector::new(x, y)))
}

/// The smallest rectangle around the tiles of one square.
fn area_of(corner: Point<MapTile>, bits: u64) -> Area<MapTile> {
    let columns = bits.to_le_bytes().into_iter().fold(0, |all, row| all | row);
    let first = Vector::new(columns.trailing_zeros().into(), i64::from(bits.trailing_zeros()) / SIDE);
    let spare = Vector::new(columns.leading_zeros().into(), i64::from(bits.leading_zeros()) / SIDE);
    Area::new(corner + first, corner + Size::splat(SIDE) - spare)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn it_holds_what_was_put_in_and_its_regions_cover_that(
            rows in prop::collection::vec((-30..30_i64, -30..30_i64, prop::collection::vec(any::<bool>(), 0..20)), 0..12),
        ) {
            let mut set = ChangedTiles::default();
            let mut expected = BTreeSet::new();
            for (x, y, row) in rows {
                expected.extend((x..).zip(&row).filter(|(_, is_changed)| **is_changed).map(|(x, _)| (y, x)));
                set.insert_row(Point::new(x, y), row);
            }
            prop_assert_eq!(Vec::from_iter(set.places().map(|at| (at.y, at.x))), Vec::from_iter(expected.clone()));
            let regions = set.regions();
            prop_assert_eq!(regions.iter().map(|region| region.count).sum::<usize>(), expected.len());
            prop_assert!(set.places().all(|at| regions.iter().any(|region| region.area.contains(at))));
        }
    }
}
