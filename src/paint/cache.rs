//! Painted blocks, found by place or by what is in them.

use foldhash::HashMap;

use crate::camera::{BLOCK_COLUMNS, BLOCK_ROWS};
use crate::map::Point;

const BLOCK_CELLS: usize = BLOCK_COLUMNS * BLOCK_ROWS;

/// Room for a dozen screens of 200x50. Larger screens get more.
const LEAST_ROOM: usize = 4096;
/// More planes than this share their places.
const MOST_PLANES: usize = 16;

/// Which plane a block is of, and where in it.
pub(super) type Place = (usize, Point);

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub block: usize,
    /// The time, in milliseconds, when animation makes it stale.
    pub changes_at: Option<u64>,
}

/// When it is full it starts afresh: that costs one screen's painting, and needs no bookkeeping until then.
pub(super) struct Cache<T> {
    blocks: Vec<[T; BLOCK_CELLS]>,
    by_content: HashMap<u64, usize>,
    /// A box of places that wraps round at its edges, so that a frame reads it in order.
    by_place: Vec<Option<(Place, Slot)>>,
    /// Its columns, rows and planes, each a power of two.
    shape: [usize; 3],
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { blocks: Vec::new(), by_content: HashMap::default(), by_place: Vec::new(), shape: [0; 3] }
    }
}

impl<T> Cache<T> {
    /// Allocates for a view of some cells now, so that painting a block never does.
    pub fn make_room(&mut self, columns: usize, rows: usize, planes: usize) {
        let needed = [columns / BLOCK_COLUMNS + 8, rows / BLOCK_ROWS + 8, planes.min(MOST_PLANES)];
        if (0..3).any(|axis| needed[axis] > self.shape[axis]) {
            self.shape = std::array::from_fn(|axis| needed[axis].next_power_of_two().max(self.shape[axis]));
            self.by_place = vec![None; self.shape.iter().product()];
            let room = LEAST_ROOM.max(2 * needed.iter().product::<usize>());
            self.blocks.reserve_exact(room.saturating_sub(self.blocks.len()));
            self.by_content.reserve(room);
        }
    }

    /// After the map has changed. The blocks themselves are still right for what they hold.
    pub fn forget_places(&mut self) {
        self.by_place.fill(None);
    }

    fn index(&self, (plane, Point { x, y }): Place) -> usize {
        let [columns, rows, planes] = self.shape;
        ((plane & (planes - 1)) * rows + (y as usize & (rows - 1))) * columns + (x as usize & (columns - 1))
    }

    pub fn at(&self, place: Place, time: u64) -> Option<Slot> {
        let (known, slot) = self.by_place[self.index(place)]?;
        (known == place && slot.changes_at.is_none_or(|change| time < change)).then_some(slot)
    }

    pub fn assign(&mut self, place: Place, slot: Slot) {
        let index = self.index(place);
        self.by_place[index] = Some((place, slot));
    }

    pub fn holding(&self, content: u64) -> Option<usize> {
        self.by_content.get(&content).copied()
    }

    pub fn add(&mut self, content: Option<u64>, block: [T; BLOCK_CELLS]) -> usize {
        if self.blocks.len() == self.blocks.capacity() {
            self.blocks.clear();
            self.by_content.clear();
            self.forget_places();
        }
        self.by_content.extend(content.map(|content| (content, self.blocks.len())));
        self.blocks.push(block);
        self.blocks.len() - 1
    }

    pub fn block(&self, index: usize) -> &[T; BLOCK_CELLS] {
        &self.blocks[index]
    }
}
