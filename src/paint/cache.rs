//! Painted blocks, found by their place or by what is in them.

use foldhash::HashMap;

use crate::geometry::{Area, BLOCK_CELLS, BLOCK_COLUMNS, BLOCK_ROWS, MapBlock, MapCell, Point, Size};

/// Room for a dozen screens of 200x50. Larger screens get more.
const LEAST_CAPACITY: usize = 4096;
/// More planes than this share their places.
pub(super) const MOST_PLANES: usize = 16;
/// Places are remembered for so many more columns and rows of blocks than are in view.
const SPARE_BLOCKS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct BlockPlace {
    /// Counted from the back.
    pub plane: usize,
    pub block: Point<MapBlock>,
}

#[derive(Clone, Copy)]
pub(super) struct CacheEntry {
    /// Give it to [`BlockCache::block`] before any other block is added.
    pub index: usize,
    /// The time, in milliseconds, when animation makes it stale.
    pub changes_at: Option<u64>,
    /// It is one flat colour, which stands in until there is time to paint the block.
    pub is_coarse: bool,
}

/// The size of the table of places. Each number is a power of two.
#[derive(Clone, Copy, Default, PartialEq)]
struct TableSize {
    columns: usize,
    rows: usize,
    planes: usize,
}

/// When it is full it starts afresh: that costs one screen's painting, and needs no bookkeeping until then.
pub(super) struct BlockCache<T> {
    blocks: Vec<[T; BLOCK_CELLS]>,
    by_content: HashMap<u64, usize>,
    /// A table that wraps round at its edges, so that a frame reads it in order and scrolling moves nothing.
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

    /// After the map has changed. The blocks themselves are still right for what they hold.
    pub fn forget_places(&mut self) {
        self.by_place.fill(None);
    }

    /// After something has changed in some blocks, on every plane.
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

    /// Returns the same entry.
    pub fn assign(&mut self, place: BlockPlace, entry: CacheEntry) -> CacheEntry {
        let index = self.table_index(place);
        self.by_place[index] = Some((place, entry));
        entry
    }

    pub fn find_by_content(&self, hash: u64) -> Option<usize> {
        self.by_content.get(&hash).copied()
    }

    /// Returns the block's index.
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
