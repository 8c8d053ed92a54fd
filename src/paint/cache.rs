//! Painted blocks, found by their place or by what is in them.

use foldhash::HashMap;

use crate::geometry::{Area, BLOCK_CELLS, BLOCK_COLUMNS, BLOCK_ROWS, MapBlock, MapCell, Point, Size};

/// The fewest blocks that a cache has room for: a dozen screens of 200x50. Larger screens get more.
const LEAST_CAPACITY: usize = 4096;
/// The most planes that have their own slots in the table of places. Further planes share those slots.
pub(super) const MOST_PLANES: usize = 16;
/// How many more columns and rows of blocks the table of places has than are in view.
const SPARE_BLOCKS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct BlockPlace {
    /// The plane's index, counted from the back.
    pub plane: usize,
    pub block: Point<MapBlock>,
}

#[derive(Clone, Copy)]
pub(super) struct CacheEntry {
    /// The index for [`BlockCache::block`]. It is valid only until another block is added, which may clear the cache.
    pub index: usize,
    /// The time, in milliseconds, when animation makes the block stale.
    pub changes_at: Option<u64>,
    /// Whether the block is one flat colour, which stands in until there is time to paint it.
    pub is_coarse: bool,
}

/// The size of the table of places. Each number is a power of two.
#[derive(Clone, Copy, Default, PartialEq)]
struct TableSize {
    columns: usize,
    rows: usize,
    planes: usize,
}

/// A cache of painted blocks. When it is full it is cleared: that costs one screen's painting, and needs no bookkeeping
/// until then.
pub(super) struct BlockCache<T> {
    blocks: Vec<[T; BLOCK_CELLS]>,
    by_content: HashMap<u64, usize>,
    /// The block at each place. The table wraps round at its edges, so that a frame reads it in order and scrolling
    /// moves nothing.
    by_place: Vec<Option<(BlockPlace, CacheEntry)>>,
    table: TableSize,
}

impl<T> Default for BlockCache<T> {
    fn default() -> Self {
        Self { blocks: Vec::new(), by_content: HashMap::default(), by_place: Vec::new(), table: TableSize::default() }
    }
}

impl<T> BlockCache<T> {
    /// Allocates for a view now, so that painting a block never does.
    pub fn make_room(&mut self, view: Size<MapCell>, planes: usize) {
        let columns = view.width as usize / BLOCK_COLUMNS + SPARE_BLOCKS;
        let rows = view.height as usize / BLOCK_ROWS + SPARE_BLOCKS;
        let planes = planes.min(MOST_PLANES);
        let table = TableSize {
            columns: columns.next_power_of_two().max(self.table.columns),
            rows: rows.next_power_of_two().max(self.table.rows),
            planes: planes.next_power_of_two().max(self.table.planes),
        };
        if table != self.table {
            self.table = table;
            self.by_place = vec![None; table.columns * table.rows * table.planes];
            let capacity = LEAST_CAPACITY.max(2 * columns * rows * planes);
            self.blocks.reserve_exact(capacity.saturating_sub(self.blocks.len()));
            self.by_content.reserve(capacity);
        }
    }

    /// Forgets which block lies where, after the map has changed. The blocks stay, and can be found again by their
    /// content.
    pub fn forget_places(&mut self) {
        self.by_place.fill(None);
    }

    /// Forgets which blocks lie in an area, on every plane, after something there has changed.
    pub fn forget_blocks(&mut self, blocks: Area<MapBlock>) {
        let TableSize { columns, rows, planes } = self.table;
        // The table wraps round, so more blocks than this would only name the same places again.
        for y in blocks.y_range().take(rows) {
            for x in blocks.x_range().take(columns) {
                for plane in 0..planes {
                    let index = self.table_index(BlockPlace { plane, block: Point::new(x, y) });
                    self.by_place[index].take_if(|(place, _)| blocks.contains(place.block));
                }
            }
        }
    }

    fn table_index(&self, BlockPlace { plane, block }: BlockPlace) -> usize {
        let TableSize { columns, rows, planes } = self.table;
        ((plane & (planes - 1)) * rows + (block.y as usize & (rows - 1))) * columns + (block.x as usize & (columns - 1))
    }

    pub fn find_by_place(&self, place: BlockPlace, time: u64) -> Option<CacheEntry> {
        let (known_place, entry) = self.by_place[self.table_index(place)]?;
        (known_place == place && entry.changes_at.is_none_or(|change| time < change)).then_some(entry)
    }

    /// Records which block lies at a place, and returns `entry` for convenience.
    pub fn assign(&mut self, place: BlockPlace, entry: CacheEntry) -> CacheEntry {
        let index = self.table_index(place);
        self.by_place[index] = Some((place, entry));
        entry
    }

    pub fn find_by_content(&self, hash: u64) -> Option<usize> {
        self.by_content.get(&hash).copied()
    }

    /// Adds a block, and returns its index. A full cache is cleared first.
    pub fn add(&mut self, content_hash: Option<u64>, block: [T; BLOCK_CELLS]) -> usize {
        if self.blocks.len() == self.blocks.capacity() {
            self.blocks.clear();
            self.by_content.clear();
            self.forget_places();
        }
        let index = self.blocks.len();
        self.by_content.extend(content_hash.map(|hash| (hash, index)));
        self.blocks.push(block);
        index
    }

    pub fn block(&self, index: usize) -> &[T; BLOCK_CELLS] {
        &self.blocks[index]
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.blocks.len()
    }
}
