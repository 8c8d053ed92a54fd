//! Shows real pixels through the Unicode placeholders of kitty's graphics protocol.
//!
//! A picture is uploaded once, under an id. Any cell can then show a part of it: the cell's text is a placeholder
//! character, with marks for the part's row and column, and its foreground colour is the id. So pictures are shifted
//! and diffed as all other text is.

mod protocol;

use std::hash::{BuildHasher, RandomState};

use foldhash::HashMap;
use ratatui::buffer::Cell;
use ratatui::layout::Size;

pub(crate) use self::protocol::Route;
pub(super) use self::protocol::SUPPORT_QUERY;
use self::protocol::{IDS_PER_PAGE, PAGES, PictureId};
use super::Pictures;
use crate::geometry::BLOCK_CELLS;

/// kitty gets slow with many more pictures than this.
const MOST_PICTURES: usize = 4000;
/// Terminals keep 320 MB of pixels, four bytes each, and drop pictures without a word after that.
const MOST_BYTES: usize = 128 << 20;

struct Slot {
    key: u64,
    /// The picture was last in view in the frame with this number.
    used_in: u64,
}

/// Keeps track of which pictures the terminal has, and how many bytes the frame may still spend on more.
pub(crate) struct Placeholders {
    route: Route,
    cell_size: Size,
    /// Slot 0 has the id with this index, and the others follow it.
    first_id: usize,
    slots: Vec<Slot>,
    slot_by_key: HashMap<u64, usize>,
    /// How many slots may have a picture in the terminal, forgotten ones included.
    slots_to_delete: usize,
    frame: u64,
    /// The last frame that went out whole. A picture that was last used before it is not on the screen.
    last_whole_frame: u64,
    /// The bytes that this frame may still spend. The last upload may overdraw it.
    allowance: isize,
    commands: Vec<u8>,
}

impl Placeholders {
    /// Makes a store for the alternate screen, whose pictures are ours alone unless tmux's other panes share it.
    pub(crate) fn new(route: Route) -> Self {
        let pictures = Self::shared(route, None);
        if route == Route::Direct { Self { first_id: 0, ..pictures } } else { pictures }
    }

    /// Makes a store for a screen that keeps other runs' pictures, as `render`'s does. Its ids start at a random place,
    /// so that they seldom meet. Until a frame has ended, no picture is replaced.
    pub(crate) fn shared(route: Route, cell_size: Option<Size>) -> Self {
        Self {
            route,
            cell_size: cell_size.unwrap_or(super::USUAL_CELL_SIZE),
            first_id: RandomState::new().hash_one(()) as usize % (PAGES * IDS_PER_PAGE),
            slots: Vec::new(),
            slot_by_key: HashMap::default(),
            slots_to_delete: 0,
            frame: 0,
            last_whole_frame: 0,
            allowance: 0,
            commands: Vec::new(),
        }
    }

    /// Sets a cell's size in pixels. Returns whether a new size has deleted any pictures, so that the screen must be
    /// painted afresh.
    pub(in crate::terminal) fn set_cell_size(&mut self, size: Size) -> bool {
        let is_new = std::mem::replace(&mut self.cell_size, size) != size;
        let has_stale_pictures = is_new && self.slots_to_delete > 0;
        if has_stale_pictures {
            self.delete_all();
        }
        has_stale_pictures
    }

    pub(crate) fn allow(&mut self, bytes: usize) {
        self.allowance = bytes.try_into().unwrap_or(isize::MAX);
    }

    /// Returns the slot for a new picture: an unused one, or else that of the picture which has been out of view
    /// longest.
    fn free_slot(&self) -> Option<usize> {
        let picture_bytes = 4 * BLOCK_CELLS * usize::from(self.cell_size.width) * usize::from(self.cell_size.height);
        if self.slots.len() < MOST_PICTURES.min(MOST_BYTES / picture_bytes) {
            return Some(self.slots.len());
        }
        let oldest = (0..self.slots.len()).min_by_key(|&slot| self.slots[slot].used_in)?;
        (self.slots[oldest].used_in < self.last_whole_frame).then_some(oldest)
    }

    /// Deletes every picture from the terminal. After this the screen must be painted afresh, or left.
    pub(in crate::terminal) fn delete_all(&mut self) {
        for slot in 0..std::mem::take(&mut self.slots_to_delete) {
            PictureId::nth(self.first_id + slot).delete(self.route, &mut self.commands);
        }
        self.forget_all();
    }

    /// Forgets every picture, for when the terminal may have lost some. New pictures then take over the old ids.
    pub(in crate::terminal) fn forget_all(&mut self) {
        self.slots.clear();
        self.slot_by_key.clear();
    }

    /// Moves the commands so far to `out`. They must go before the cells that show their pictures.
    pub(crate) fn take_commands(&mut self, out: &mut Vec<u8>) {
        out.append(&mut self.commands);
    }

    /// Goes back to the frame that ended last, whose pictures the next piece still shows.
    pub(in crate::terminal) fn resume_frame(&mut self) {
        self.frame -= 1;
    }

    pub(in crate::terminal) fn end_frame(&mut self, is_whole: bool) {
        if is_whole {
            self.last_whole_frame = self.frame;
        }
        self.frame += 1;
        self.allowance = 0;
    }
}

impl Pictures for Placeholders {
    fn cell_size(&self) -> Size {
        self.cell_size
    }

    /// tmux may change the colours of text.
    fn has_exact_colors(&self) -> bool {
        self.route == Route::Direct
    }

    fn has_allowance(&self) -> bool {
        self.allowance > 0
    }

    fn charge(&mut self, bytes: usize) {
        self.allowance = self.allowance.saturating_sub_unsigned(bytes);
    }

    fn is_full(&self) -> bool {
        self.free_slot().is_none()
    }

    fn find(&mut self, key: u64) -> Option<usize> {
        let slot = *self.slot_by_key.get(&key)?;
        self.slots[slot].used_in = self.frame;
        Some(slot)
    }

    fn add(&mut self, key: u64, rgb: &[u8]) -> Option<usize> {
        let slot = self.free_slot()?;
        let filled = Slot { key, used_in: self.frame };
        match self.slots.get_mut(slot) {
            Some(old) => {
                self.slot_by_key.remove(&old.key);
                *old = filled;
            }
            None => self.slots.push(filled),
        }
        self.slot_by_key.insert(key, slot);
        self.slots_to_delete = self.slots_to_delete.max(slot + 1);
        let id = PictureId::nth(self.first_id + slot);
        let length_before = self.commands.len();
        id.upload(rgb, self.cell_size, self.route, &mut self.commands);
        self.charge(self.commands.len() - length_before);
        Some(slot)
    }

    fn write(&mut self, slot: usize, column: usize, row: usize, cell: &mut Cell) {
        *cell = PictureId::nth(self.first_id + slot).cell(column, row);
    }
}
