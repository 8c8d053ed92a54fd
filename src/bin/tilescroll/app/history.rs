//! Where the user has been: the last place in each map, and the way back.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::document::Bookmark;

const MOST_STEPS_BACK: usize = 1000;

#[derive(Default)]
pub(super) struct History {
    /// Where the user last was in each map, by the map's index.
    last_places: HashMap<usize, Bookmark>,
    /// The places that Backspace returns to, with the latest last.
    jumped_from: VecDeque<Bookmark>,
}

impl History {
    pub fn leave_map(&mut self, place: Bookmark) {
        self.last_places.insert(place.map, place);
    }

    pub fn last_place_in(&self, map: usize) -> Option<Bookmark> {
        self.last_places.get(&map).copied()
    }

    pub fn push(&mut self, place: Bookmark) {
        if self.jumped_from.len() == MOST_STEPS_BACK {
            self.jumped_from.pop_front();
        }
        self.jumped_from.push_back(place);
    }

    pub fn latest(&self) -> Option<Bookmark> {
        self.jumped_from.back().copied()
    }

    pub fn pop(&mut self) {
        self.jumped_from.pop_back();
    }
}
