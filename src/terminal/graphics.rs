//! Shows real pixels, in whichever way the terminal takes them: as kitty's placeholders, or as strips of PNG or sixel.

mod placeholders;
mod strips;

use ratatui::buffer::Cell;
use ratatui::layout::Size;

pub(crate) use self::placeholders::{Placeholders, Route};
pub(super) use self::strips::StripFormat;
use self::strips::Strips;
use super::decoder::Answer;

const CELL_SIZE_QUERY: &[u8] = b"\x1b[16t";
const TEXT_AREA_QUERY: &[u8] = b"\x1b[14t";

/// This size is assumed if the user forces pictures on a terminal that does not tell the size of its cells.
const USUAL_CELL_SIZE: Size = Size::new(8, 16);
/// No font is larger or smaller than these, in pixels. Some terminals report nonsense.
const LARGEST_CELL: Size = Size::new(128, 256);
const SMALLEST_CELL: Size = Size::new(2, 4);

/// A way to send pictures. Each picture is the size of a block of cells, and has a key that stands for its pixels.
pub(crate) trait Pictures {
    /// Returns a cell's size in pixels.
    fn cell_size(&self) -> Size;

    /// Whether a space has the same colour as a picture would give it, so that no seam shows between the two.
    fn has_exact_colors(&self) -> bool;

    /// Whether this frame may spend more bytes on pictures.
    fn has_allowance(&self) -> bool;

    fn charge(&mut self, bytes: usize);

    /// Whether every picture may be on the screen, so that no other can be added.
    fn is_full(&self) -> bool;

    /// Returns the slot of the picture with this key. This also keeps the picture, since it is about to be shown.
    fn find(&mut self, key: u64) -> Option<usize>;

    /// Adds a picture, and returns its slot. `rgb` is the pixels of a block, row by row.
    fn add(&mut self, key: u64, rgb: &[u8]) -> Option<usize>;

    /// Makes a cell show one place of the picture in a slot.
    fn write(&mut self, slot: usize, column: usize, row: usize, cell: &mut Cell);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Protocol {
    Placeholders(Route),
    Strips(StripFormat),
}

/// What a frame shows where it has no room for a picture.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Patience {
    /// It shows glyphs, so that the frame is complete at once.
    #[default]
    None,
    /// It may go on showing the last picture, since an animation that is a little late looks better than one that blurs.
    KeepsOldPictures,
    /// It shows nothing, since the link is fast and the glyphs would be replaced in a moment.
    LeavesGaps,
}

/// What one frame may spend on pictures.
#[derive(Clone, Copy, Default)]
pub(crate) struct Allowance {
    /// These bytes come on top of what the frame would take in glyphs.
    pub bytes: usize,
    pub is_at_rest: bool,
    pub patience: Patience,
}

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
    /// The terminal gave this width and height for all its cells together, in pixels.
    answered_text_area: Option<(i64, i64)>,
    /// The tty device gave this size, which not all terminals set rightly.
    pub reported_cell_size: Option<Size>,
    /// The store of placeholders stays empty if the terminal takes strips.
    pub placeholders: Placeholders,
    pub strips: Option<Strips>,
}

/// Returns `None` for a size that no real cell has.
pub(crate) fn plausible_cell_size(width: i64, height: i64) -> Option<Size> {
    let size = Size::new(width.try_into().ok()?, height.try_into().ok()?);
    let fits_within = |small: Size, large: Size| small.width <= large.width && small.height <= large.height;
    (fits_within(SMALLEST_CELL, size) && fits_within(size, LARGEST_CELL)).then_some(size)
}

impl Graphics {
    pub fn new() -> Self {
        Self {
            inquiry: Inquiry::NotMade,
            answered_cell_size: None,
            answered_text_area: None,
            reported_cell_size: None,
            placeholders: Placeholders::new(Route::Direct),
            strips: None,
        }
    }

    /// Asks the terminal whether it shows pictures, unless that has been done. Some terminals print graphics commands,
    /// so call this only for one that is known or chosen.
    pub fn ask(&mut self, protocol: Protocol, out: &mut Vec<u8>) {
        if self.inquiry != Inquiry::NotMade {
            return;
        }
        match protocol {
            Protocol::Placeholders(route) => self.placeholders = Placeholders::new(route),
            Protocol::Strips(format) => self.strips = Some(Strips::new(format)),
        }
        // Only kitty's protocol has a query, and tmux would type its answer into whichever pane is active.
        let has_query = protocol == Protocol::Placeholders(Route::Direct);
        self.inquiry = if has_query { Inquiry::Open } else { Inquiry::Confirmed };
        self.ask_cell_size(out);
        if has_query {
            out.extend_from_slice(placeholders::SUPPORT_QUERY);
        }
    }

    /// Asks for the size of a cell, if pictures have been asked for. A new size of the window may come from a new font.
    pub fn ask_cell_size(&self, out: &mut Vec<u8>) {
        if self.is_xterm_js() {
            out.extend_from_slice(TEXT_AREA_QUERY);
        }
        if self.inquiry != Inquiry::NotMade {
            out.extend_from_slice(CELL_SIZE_QUERY);
        }
    }

    pub fn is_xterm_js(&self) -> bool {
        self.strips.as_ref().is_some_and(|strips| strips.format == StripFormat::Png { is_xterm_js: true })
    }

    pub fn handle_answer(&mut self, answer: &Answer) {
        match *answer {
            Answer::GraphicsSupported if self.inquiry == Inquiry::Open => self.inquiry = Inquiry::Confirmed,
            Answer::CellSize { width, height } => self.answered_cell_size = plausible_cell_size(width, height),
            Answer::TextAreaSize { width, height } => self.answered_text_area = Some((width, height)),
            _ => {}
        }
    }

    /// Returns a cell's size in pixels, once pictures can be sent. `is_forced` does without the terminal's answers.
    pub fn cell_size(&self, is_forced: bool) -> Option<Size> {
        let known = self.answered_cell_size.or(self.reported_cell_size);
        match self.inquiry {
            Inquiry::NotMade => None,
            // A strip of the wrong size would cover other cells, and WezTerm drops pictures if it has no size itself.
            _ if self.strips.is_some() => self.answered_cell_size,
            _ if is_forced => known.or(Some(USUAL_CELL_SIZE)),
            Inquiry::Open => None,
            Inquiry::Confirmed => known,
        }
    }

    /// Begins a frame with pictures. Returns whether the screen must be painted afresh, since its pictures have another
    /// size.
    pub fn begin_frame(&mut self, cell_size: Size, screen: Size) -> bool {
        // xterm.js rounds a cell's size in its answer, so only the size of all the cells shows a fraction.
        let in_pixels = |cells: u16, pixels: u16| i64::from(cells) * i64::from(pixels);
        let whole_pixels = (in_pixels(screen.width, cell_size.width), in_pixels(screen.height, cell_size.height));
        let has_seams = self.is_xterm_js() && self.answered_text_area != Some(whole_pixels);
        match &mut self.strips {
            Some(strips) => strips.begin_frame(cell_size, has_seams),
            None => self.placeholders.set_cell_size(cell_size),
        }
    }

    pub fn allow(&mut self, allowance: Allowance) {
        match &mut self.strips {
            Some(strips) => strips.allowance = allowance,
            None => self.placeholders.allow(allowance.bytes),
        }
    }

    pub fn pictures(&mut self) -> &mut (dyn Pictures + 'static) {
        match &mut self.strips {
            Some(strips) => strips,
            None => &mut self.placeholders,
        }
    }
}
