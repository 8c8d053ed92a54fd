//! Decides whether the first map may wait for its real pixels. On a fast link, glyphs would be replaced before anyone
//! had looked at them, and they cost as many bytes as the pixels do.

use std::time::{Duration, Instant};

/// The first map waits this long at most. What is still missing then is sent in glyphs.
const LONGEST_WAIT: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum FirstPicture {
    #[default]
    NotBegun,
    Arriving {
        due_by: Instant,
    },
    /// The picture is complete, or has stopped waiting.
    Done,
}

impl FirstPicture {
    pub fn may_wait(self, now: Instant) -> bool {
        match self {
            Self::NotBegun => true,
            Self::Arriving { due_by } => now < due_by,
            Self::Done => false,
        }
    }

    /// Takes note of a frame that showed a map.
    pub fn note_frame(&mut self, has_gaps: bool, now: Instant) {
        match self {
            _ if !has_gaps => *self = Self::Done,
            Self::NotBegun => *self = Self::Arriving { due_by: now + LONGEST_WAIT },
            Self::Arriving { .. } | Self::Done => {}
        }
    }

    /// Ends the wait, since the user or the camera has moved on.
    pub fn interrupt(&mut self) {
        if *self != Self::NotBegun {
            *self = Self::Done;
        }
    }
}
