//! The choices that a program makes for a link.

use super::GlyphChoice;
use crate::repertoire::Colors;

/// These options override what a [`Link`](super::Link) would find out, and limit its memory.
///
/// ```
/// # use std::time::Instant;
/// # use ratatui::layout::Size;
/// use tilescroll::Colors;
/// use tilescroll::link::{Environment, Link, LinkOptions};
///
/// let mut options = LinkOptions::default();
/// options.colors = Some(Colors::Ansi16);
/// assert_eq!(Link::new(Environment::default(), options, Size::new(80, 24), Instant::now()).colors(), Colors::Ansi16);
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Frames use these colours, whatever the terminal seems to have.
    pub colors: Option<Colors>,
    /// Maps use these glyphs, unless the terminal draws them two columns wide.
    pub glyphs: Option<GlyphChoice>,
    /// Frames go as plain diffs with no shifts, for a terminal that shifts wrongly.
    pub plain_diff: bool,
    /// A frame has at most this many cells, since a server's client may claim any size and each cell takes memory. The
    /// default is 500,000, which is more than an 8K screen holds in a font of 6x12 pixels.
    ///
    /// Frames use only the top rows of a larger terminal. Their cells are right, but they are sent as plain diffs.
    pub max_cells: u32,
}

impl Default for LinkOptions {
    fn default() -> Self {
        Self { colors: None, glyphs: None, plain_diff: false, max_cells: 500_000 }
    }
}
