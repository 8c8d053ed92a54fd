//! The storage of a layer's tile numbers: in rows, or in chunks for sparse and infinite grids.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;

use super::Flips;
use crate::geometry::{Area, AreaExt, MapTile, Point, Size, union_of};

/// A tile number and its flips, packed as Tiled packs them: the number plus one, under four flag bits.
///
/// ```text
/// bit  31      30    29        28       27 to 0
///      ACROSS  DOWN  DIAGONAL  HEX_120  number + 1, or 0 for no tile
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct TileRef(pub u32);

impl TileRef {
    pub const EMPTY: Self = Self(0);
    pub const NUMBERS: std::ops::RangeInclusive<i64> = -65_536..=(Self::MASK as i64 - 65_536);
    /// Loaders clamp a damaged tile number to this value, which is valid but too high for a real tileset to have.
    pub const OUT_OF_RANGE: i32 = 0x00ff_ffff;
    /// The bits of the number. Its highest values stand for the negative numbers.
    const MASK: u32 = 0x0fff_ffff;

    /// Packs a tile number, which must be in [`Self::NUMBERS`]. The number -1 gives the empty tile.
    #[inline]
    pub const fn new(number: i32) -> Self {
        Self(number.wrapping_add(1) as u32 & Self::MASK)
    }

    #[inline]
    pub const fn number(self) -> i32 {
        let number = (self.0 & Self::MASK) as i32 - 1;
        if number as i64 > *Self::NUMBERS.end() { number - Self::MASK as i32 - 1 } else { number }
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 & Self::MASK == 0
    }

    pub const fn flips(self) -> Flips {
        Flips((self.0 >> 28) as u8)
    }

    pub const fn flipped(self, flips: Flips) -> Self {
        Self(self.0 & Self::MASK | (flips.0 as u32) << 28)
    }
}

/// Every grid that a program makes or widens stays within this area, so that its pixels can be counted exactly.
pub(super) const ALL_PLACES: Area<MapTile> = Area::new(Point::new(-1 << 30, -1 << 30), Point::new(1 << 30, 1 << 30));

const MOST_TILES_IN_ROWS: i64 = 1 << 20;
/// The most chunks that `may_have_tiles_in` checks: a quarter of the look-ups that painting one block takes when zoomed
/// far out.
const MOST_CHUNKS_TO_TRY: usize = 1 << 10;
const CHUNK_SIDE: i64 = 16;
type Chunk = [TileRef; (CHUNK_SIDE * CHUNK_SIDE) as usize];

#[derive(Clone, Debug)]
pub(crate) struct Grid {
    area: Area<MapTile>,
    /// Whether `area` widens, by whole chunks, to hold what is set.
    grows: bool,
    store: Store,
    /// The bounding box of all the chunks that the grid has ever had.
    ever_stored: Area<MapTile>,
}

#[derive(Clone, Debug)]
enum Store {
    Rows(Vec<TileRef>),
    /// Empty space takes no memory: a chunk is freed when its last tile goes.
    Chunks(HashMap<Point<MapTile>, Box<Chunk>>),
}

impl Grid {
    pub fn from_rows(width: usize, tiles: Vec<TileRef>) -> Self {
        let height = tiles.len().checked_div(width).unwrap_or(0);
        Self { store: Store::Rows(tiles), ..Self::sparse(Area::from_size(Size::new(width as i64, height as i64))) }
    }

    /// An empty grid that takes memory only where tiles are set.
    pub fn sparse(area: Area<MapTile>) -> Self {
        Self { area, grows: false, store: Store::Chunks(HashMap::default()), ever_stored: Area::zero() }
    }

    /// An empty grid. A small one has all its memory at once, which makes it quicker to read.
    pub fn empty(area: Area<MapTile>) -> Self {
        if area.min == Point::zero() && area.area() <= MOST_TILES_IN_ROWS {
            Self { store: Store::Rows(bytemuck::zeroed_vec(area.area() as usize)), ..Self::sparse(area) }
        } else {
            Self::sparse(area)
        }
    }

    pub fn unbounded() -> Self {
        Self { grows: true, ..Self::sparse(Area::default()) }
    }

    /// Narrows an unbounded grid's area from whole chunks to its tiles.
    pub fn trimmed(self) -> Self {
        Self { area: union_of(self.tiles().map(|(at, _)| Area::at(at, Size::splat(1)))), ..self }
    }

    pub fn is_unbounded(&self) -> bool {
        self.grows
    }

    pub fn area(&self) -> Area<MapTile> {
        self.area
    }

    /// Whether a tile can be set at `at`.
    pub fn has_place(&self, at: Point<MapTile>) -> bool {
        if self.grows { ALL_PLACES.contains(at) } else { self.area.contains(at) }
    }

    #[inline]
    pub fn get(&self, at: Point<MapTile>) -> TileRef {
        match &self.store {
            Store::Rows(tiles) => row_index(self.area, at).map_or(TileRef::EMPTY, |index| tiles[index]),
            Store::Chunks(chunks) => {
                let (corner, index) = chunk_index(at);
                chunks.get(&corner).map_or(TileRef::EMPTY, |chunk| chunk[index])
            }
        }
    }

    /// Sets one tile. A bounded grid ignores a place beyond its edges.
    pub fn set(&mut self, at: Point<MapTile>, tile: TileRef) {
        if self.grows || self.area.contains(at) {
            self.set_row(at, &[tile]);
        }
    }

    /// Sets tiles from `start` rightwards. In a bounded grid, the caller must keep them within its edges.
    pub fn set_row(&mut self, mut start: Point<MapTile>, mut row: &[TileRef]) {
        while !row.is_empty() {
            let (corner, index) = chunk_index(start);
            let (part, rest) = row.split_at(row.len().min((corner.x + CHUNK_SIDE - start.x) as usize));
            match &mut self.store {
                Store::Rows(tiles) => {
                    if let Some(index) = row_index(self.area, start) {
                        tiles[index..index + part.len()].copy_from_slice(part);
                    }
                }
                Store::Chunks(chunks) if has_tiles(part) || chunks.contains_key(&corner) => {
                    let chunk = chunks.entry(corner).or_insert_with(|| Box::new(Chunk::zeroed()));
                    chunk[index..index + part.len()].copy_from_slice(part);
                    if !has_tiles(part) && !has_tiles(&chunk[..]) {
                        chunks.remove(&corner);
                        // A hash map does not shrink by itself, and would keep the capacity that it had at its fullest.
                        if chunks.len() < chunks.capacity() / 8 {
                            chunks.shrink_to_fit();
                        }
                    } else {
                        self.ever_stored = self.ever_stored.union(&Area::at(corner, Size::splat(CHUNK_SIDE)));
                        if self.grows {
                            self.area = self.ever_stored;
                        }
                    }
                }
                Store::Chunks(_) => {}
            }
            start.x += part.len() as i64;
            row = rest;
        }
    }

    /// Whether an area may hold a tile. The answer is `true` if finding out would take long.
    pub fn may_have_tiles_in(&self, area: Area<MapTile>) -> bool {
        let Store::Chunks(chunks) = &self.store else { return true };
        let area = area.clip(self.ever_stored);
        if area.is_empty() {
            return false;
        }
        let corners = Area::new(chunk_index(area.min).0, area.max);
        if corners.width().max(corners.height()) <= CHUNK_SIDE * MOST_CHUNKS_TO_TRY.isqrt() as i64 {
            let every_chunk = |tiles: std::ops::Range<i64>| tiles.step_by(CHUNK_SIDE as usize);
            let has_chunk = |y| every_chunk(corners.x_range()).any(|x| chunks.contains_key(&Point::new(x, y)));
            return every_chunk(corners.y_range()).any(has_chunk);
        }
        chunks.len() > MOST_CHUNKS_TO_TRY || chunks.keys().any(|&corner| corners.contains(corner))
    }

    /// Whether the grid is stored in chunks, and has no chunk.
    pub fn stores_nothing(&self) -> bool {
        matches!(&self.store, Store::Chunks(chunks) if chunks.is_empty())
    }

    /// The tiles in reading order, or no tiles if the grid is stored in chunks.
    pub fn into_rows(self) -> Vec<TileRef> {
        match self.store {
            Store::Rows(tiles) => tiles,
            Store::Chunks(_) => Vec::new(),
        }
    }

    /// All the tiles that are stored, a run at a time, in no order.
    pub fn stored_runs(&self) -> Vec<&[TileRef]> {
        match &self.store {
            Store::Rows(tiles) => vec![tiles],
            Store::Chunks(chunks) => chunks.values().map(|chunk| &chunk[..]).collect(),
        }
    }

    /// The parts of the grid that may hold tiles, in reading order.
    pub fn stored_areas(&self) -> Vec<Area<MapTile>> {
        let Store::Chunks(chunks) = &self.store else { return vec![self.area] };
        let mut areas: Vec<_> = chunks.keys().map(|&corner| Area::at(corner, Size::splat(CHUNK_SIDE))).collect();
        areas.sort_unstable_by_key(|area| (area.min.y, area.min.x));
        areas
    }

    /// The `length` tiles from `start` rightwards, if they are contiguous in memory.
    #[inline]
    pub fn stored_row(&self, start: Point<MapTile>, length: i64) -> Option<&[TileRef]> {
        let (tiles, index, end) = match &self.store {
            Store::Rows(tiles) => (&tiles[..], row_index(self.area, start)?, self.area.max.x),
            Store::Chunks(chunks) => {
                let (corner, index) = chunk_index(start);
                (&chunks.get(&corner)?[..], index, corner.x + CHUNK_SIDE)
            }
        };
        (start.x + length <= end).then(|| &tiles[index..index + length as usize])
    }

    /// The tiles that are not empty, in reading order within each of the [stored areas](Self::stored_areas).
    pub fn tiles(&self) -> impl Iterator<Item = (Point<MapTile>, TileRef)> {
        let rows = self.stored_areas().into_iter().flat_map(|area| area.y_range().map(move |y| (area, y)));
        rows.flat_map(|(area, y)| {
            let row = self.stored_row(Point::new(area.min.x, y), area.width()).unwrap_or_default();
            (area.min.x..).zip(row).filter(|(_, tile)| !tile.is_empty()).map(move |(x, &tile)| (Point::new(x, y), tile))
        })
    }

    /// The distinct tile numbers in the grid, without the empty tile's.
    pub fn distinct_numbers(&self) -> foldhash::HashSet<i32> {
        // A map repeats a few numbers millions of times. This small cache saves nearly all insertions into the set.
        let mut recent = [TileRef::EMPTY; 4096];
        let mut numbers = foldhash::HashSet::default();
        for run in self.stored_runs() {
            for &tile in run {
                let slot = &mut recent[tile.0 as usize % 4096];
                if *slot != tile && !tile.is_empty() {
                    *slot = tile;
                    numbers.insert(tile.number());
                }
            }
        }
        numbers
    }
}

fn has_tiles(run: &[TileRef]) -> bool {
    run.iter().any(|tile| !tile.is_empty())
}

#[inline]
fn row_index(area: Area<MapTile>, at: Point<MapTile>) -> Option<usize> {
    area.contains(at).then(|| (at.y * area.width() + at.x) as usize)
}

/// The corner of the chunk that a tile is in, and the tile's index there.
#[inline]
fn chunk_index(at: Point<MapTile>) -> (Point<MapTile>, usize) {
    let x = at.x.rem_euclid(CHUNK_SIDE);
    let y = at.y.rem_euclid(CHUNK_SIDE);
    (Point::new(at.x - x, at.y - y), (y * CHUNK_SIDE + x) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chunk_is_freed_with_its_last_tile() {
        let mut grid = Grid::empty(Area::from_size(Size::splat(65_535)));
        let places = [(0, 0), (15, 15), (60_000, 3)].map(Point::from);
        places.into_iter().for_each(|at| grid.set(at, TileRef::new(4)));
        assert_eq!(grid.stored_areas().len(), 2);
        let chunks_left = places.map(|at| {
            grid.set(at, TileRef::EMPTY);
            grid.stored_areas().len()
        });
        assert_eq!(chunks_left, [2, 1, 0]);
    }
}
