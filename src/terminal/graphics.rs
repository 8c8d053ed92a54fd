//! Shows real pixels through the Unicode placeholders of kitty's graphics protocol.
//!
//! A picture is uploaded once, under an id. Any cell can then show a part of it: the cell's text is a placeholder
//! character, with marks for the part's row and column, and its foreground colour is the id. So pictures are shifted
//! and diffed as all other text is.

mod protocol;
mod store;

use ratatui::layout::Size;

pub(crate) use self::protocol::{PictureId, Route};
pub(crate) use self::store::Pictures;
use super::decoder::Answer;

/// This size is assumed if the user forces pictures on a terminal that does not tell the size of its cells.
const USUAL_CELL_SIZE: Size = Size::new(8, 16);
/// No font is larger or smaller than these, in pixels. Some terminals report nonsense.
const LARGEST_CELL: Size = Size::new(128, 256);
const SMALLEST_CELL: Size = Size::new(2, 4);

#[derive(Clone, Copy, PartialEq)]
enum Inquiry {
    NotMade,
    Open,
    Confirmed,
}

/// Finds out whether a terminal that should show pictures really does, and at what size.
pub(super) struct Graphics {
    inquiry: Inquiry,
    answered_cell_size: Option<Size>,
    /// The tty device gave this size, which not all terminals set rightly.
    pub reported_cell_size: Option<Size>,
    pub pictures: Pictures,
}

/// Returns `None` for a size that no real cell has.
pub(crate) fn plausible_cell_size(width: i64, height: i64) -> Option<Size> {
    let size = Size::new(width.try_into().ok()?, height.try_into().ok()?);
    let fits_within = |small: Size, large: Size| small.width <= large.width && small.height <= large.height;
    (fits_within(SMALLEST_CELL, size) && fits_within(size, LARGEST_CELL)).then_some(size)
}

impl Graphics {
    pub fn new() -> Self {
        let pictures = Pictures::new(Route::Direct);
        Self { inquiry: Inquiry::NotMade, answered_cell_size: None, reported_cell_size: None, pictures }
    }

    /// Asks the terminal whether it shows pictures, unless that has been done. Some terminals print graphics commands,
    /// so call this only for one that is known or chosen.
    pub fn ask(&mut self, route: Route, out: &mut Vec<u8>) {
        if self.inquiry != Inquiry::NotMade {
            return;
        }
        self.pictures = Pictures::new(route);
        out.extend_from_slice(protocol::CELL_SIZE_QUERY);
        self.inquiry = match route {
            Route::Direct => {
                out.extend_from_slice(protocol::SUPPORT_QUERY);
                Inquiry::Open
            }
            // tmux would type the answer into whichever pane is active.
            Route::ThroughTmux => Inquiry::Confirmed,
        };
    }

    /// Asks for the size of a cell again, since a new size of the window may come from a new font.
    pub fn ask_cell_size_again(&self, out: &mut Vec<u8>) {
        if self.inquiry != Inquiry::NotMade {
            out.extend_from_slice(protocol::CELL_SIZE_QUERY);
        }
    }

    pub fn handle_answer(&mut self, answer: &Answer) {
        match *answer {
            Answer::GraphicsSupported if self.inquiry == Inquiry::Open => self.inquiry = Inquiry::Confirmed,
            Answer::CellSize { width, height } => self.answered_cell_size = plausible_cell_size(width, height),
            _ => {}
        }
    }

    /// Returns a cell's size in pixels, once pictures can be sent. `is_forced` does without the terminal's answers.
    pub fn cell_size(&self, is_forced: bool) -> Option<Size> {
        let known = self.answered_cell_size.or(self.reported_cell_size);
        match self.inquiry {
            Inquiry::NotMade => None,
            _ if is_forced => known.or(Some(USUAL_CELL_SIZE)),
            Inquiry::Open => None,
            Inquiry::Confirmed => known,
        }
    }
}
