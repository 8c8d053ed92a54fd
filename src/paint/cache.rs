//! Painted blocks, found by place or by what is in them.

use foldhash::HashMap;

use crate::camera::{BLOCK_COLUMNS, BLOCK_ROWS};
use crate::map::Point;

const BLOCK_CELLS: usize = BLOCK_COLUMNS * BLOCK_ROWS;

/// Room for a dozen screens of 200x50. Larger screens get more.
const LEAST_ROOM: usize = 4096;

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
    by_place: HashMap<Place, Slot>,
    by_content: HashMap<u64, usize>,
    room: usize,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { blocks: Vec::new(), by_place: HashMap::default(), by_content: HashMap::default(), room: 0 }
    }
}

impl<T> Cache<T> {
    /// Allocates now, so that painting a block never does.
    pub fn make_room(&mut self, blocks_in_view: usize) {
        self.room = self.room.max(LEAST_ROOM).max(4 * blocks_in_view);
        self.blocks.reserve(self.room - self.blocks.len());
        self.by_place.reserve(self.room - self.by_place.len());
        self.by_content.reserve(self.room - self.by_content.len());
    }

    /// After the map has changed. The blocks themselves are still right for what they hold.
    pub fn forget_places(&mut self) {
        self.by_place.clear();
    }

    pub fn at(&self, place: Place, time: u64) -> Option<Slot> {
        self.by_place.get(&place).copied().filter(|slot| slot.changes_at.is_none_or(|change| time < change))
    }

    pub fn holding(&self, content: u64) -> Option<usize> {
        self.by_content.get(&content).copied()
    }

    pub fn add(&mut self, content: Option<u64>, block: [T; BLOCK_CELLS]) -> usize {
        if self.blocks.len() >= self.room {
            self.blocks.clear();
            self.by_place.clear();
            self.by_content.clear();
        }
        self.by_content.extend(content.map(|content| (content, self.blocks.len())));
        self.blocks.push(block);
        self.blocks.len() - 1
    }

    pub fn assign(&mut self, place: Place, slot: Slot) {
        if self.by_place.len() >= self.room {
            self.by_place.clear();
        }
        self.by_place.insert(place, slot);
    }

    pub fn block(&self, index: usize) -> &[T; BLOCK_CELLS] {
        &self.blocks[index]
    }
}
