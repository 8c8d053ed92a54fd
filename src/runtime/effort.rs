//! Limits how long a frame may take to paint. Blocks that miss the deadline are drawn coarsely, and later frames finish
//! them.

use std::time::Duration;

use crate::paint::{Deadline, InputCheck};

const GLYPH_TIME: Duration = Duration::from_millis(50);
const THUMBNAIL_TIME: Duration = Duration::from_millis(20);
/// New pictures are begun only for a part of a glide's step. Finding those that were sent before may take longer.
const NEW_PICTURE_TIME: Duration = Duration::from_millis(6);
const PICTURE_TIME: Duration = Duration::from_millis(15);

pub(super) enum Effort {
    /// The frame answers a key, or is a step of a glide.
    Quick,
    /// No one is waiting for the frame. It starts new blocks for `time`, and stops as soon as input arrives.
    Thorough { time: Duration, input_check: InputCheck },
}

impl Effort {
    pub fn for_glyphs(&self) -> Deadline {
        self.deadline(GLYPH_TIME, GLYPH_TIME)
    }

    pub fn for_pictures(&self) -> Deadline {
        self.deadline(NEW_PICTURE_TIME, PICTURE_TIME)
    }

    pub fn for_thumbnail(&self) -> Deadline {
        self.deadline(THUMBNAIL_TIME, THUMBNAIL_TIME)
    }

    fn deadline(&self, start_within: Duration, finish_within: Duration) -> Deadline {
        match self {
            Self::Quick => Deadline::firm(start_within, finish_within),
            Self::Thorough { time, input_check } => Deadline::until_input(*time, input_check.clone()),
        }
    }
}
