//! Chooses how many cells one frame of a glide moves, from what the last step cost.

use std::time::Duration;

use super::frame::Drawn;
use super::motion::{StepLimit, StepLimits};
use crate::geometry::{MapCell, Size};
use crate::terminal::link::{Link, Sent};

/// A changed cell costs about this many bytes.
const BYTES_PER_CELL: usize = 10;
/// A step of one cell that takes the link longer than this cannot keep up with a held key.
const AFFORDABLE: Duration = Duration::from_millis(20);
/// One frame leaps at most this many columns, since the eye loses its place over more.
const LONGEST_LEAP: u32 = 32;

#[derive(Default)]
pub(super) enum Glide {
    /// A step paints only the row or column that it exposes, so joining steps saves nothing. On a slow link the glide slows down.
    #[default]
    ByCells,
    /// A step repaints much more than the strip that it exposes, as over a fixed sky, so up to this many steps share a
    /// frame. Steps are not joined where there are sprites, since those and their light repaint more the further they
    /// go.
    Joined(u32),
    /// The terminal cannot shift, as in a tmux pane beside another, and the link cannot carry a plain diff for each
    /// cell. After a whole tile's step equal tiles land on each other, so that diff is far smaller.
    ByTiles,
}

impl Glide {
    /// Chooses the next way to glide, from the cost of a frame in which the camera moved.
    pub fn measure(&mut self, drawn: Drawn, sent: Sent, link: &Link) {
        let scroll = drawn.scroll;
        let size = link.size();
        let strip = usize::from(size.height) * usize::from(scroll.columns != 0)
            + usize::from(size.width) * usize::from(scroll.rows != 0);
        let is_too_slow = link.time_for(sent.bytes.max(sent.changed_cells * BYTES_PER_CELL)) > AFFORDABLE;
        // A tile's step being cheap is no reason to go back to single cells.
        let was_leap = matches!(self, Self::ByTiles) && scroll.columns.abs().max(scroll.rows.abs()) > 1;
        let steps_worth = sent.changed_cells / (2 * strip).max(1);
        *self = if !link.can_shift(scroll) && (is_too_slow || was_leap) {
            Self::ByTiles
        } else if steps_worth > 1 && !drawn.has_sprites {
            Self::Joined(steps_worth as u32)
        } else {
            Self::ByCells
        };
    }

    /// Returns the limits for the next frame, on a map whose tiles have this size.
    pub fn limits(&self, tile: Size<MapCell>) -> StepLimits {
        let whole_tiles = |side: i64, most: u32| StepLimit { multiple: side.min(most.into()) as u32, most };
        match *self {
            Self::ByCells => StepLimits::up_to(1),
            Self::Joined(most) => StepLimits::up_to(most),
            Self::ByTiles => StepLimits {
                across: whole_tiles(tile.width, LONGEST_LEAP),
                down: whole_tiles(tile.height, LONGEST_LEAP / 2),
            },
        }
    }
}
