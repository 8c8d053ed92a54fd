//! Shows real pixels in terminals that keep a picture in its cells. The encoder shifts those cells as it does text, and
//! only the strip that a step exposes is sent, as a small PNG or sixel image.
//!
//! What the link has no room for is sent as glyphs instead, and later frames draw pictures over those.

mod bitmap;
mod cells;
mod copies;
mod cover;
mod plan;
mod png;
mod sixel;

use ratatui::buffer::Cell;
use ratatui::layout::Size;
use ratatui_scroll::stream::PictureStage;

use self::cells::{CellStore, glyph_of, is_glyph_of};
use self::plan::Planner;
use super::{Allowance, Patience, Pictures};

/// About how many bytes a cell takes as a glyph, which a picture in its place saves.
const GLYPH_BYTES: usize = 12;
/// One frame packs the pixels of at most this many cells, since a key may be waiting for it.
const MOST_CELLS_IN_MOTION: usize = 1000;
const MOST_CELLS_AT_REST: usize = 5000;
/// The first try takes at least this many cells, so that a step's strip stays in one picture whatever the estimate says.
const STRIP_CELLS: usize = 500;
/// Fewer cells than this do not repay a picture's header, unless they are all that is left.
const FEWEST_CELLS: usize = 16;

/// How a terminal takes strips.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StripFormat {
    /// iTerm2's inline images. xterm.js needs more care than the others: it loses pictures if the top row scrolls, and
    /// its cells may be a fraction of a pixel wide.
    Png { is_xterm_js: bool },
    /// Sixel images, with rectangle copy (DECCRA) for what the screen shows already. No image has more rows of cells than
    /// `most_rows`.
    Sixel { most_rows: u16 },
}

pub(in crate::terminal) struct Strips {
    pub format: StripFormat,
    store: CellStore,
    /// Cells are no whole number of pixels, so gaps show between pictures. Glyphs go under them first, and fill the gaps.
    has_seams: bool,
    pub allowance: Allowance,
    /// The last picture took this many bytes a cell, by which the next one is sized.
    bytes_per_cell: f64,
}

/// What one frame has left to spend.
struct Budget {
    bytes: usize,
    cells: usize,
    /// The frame must send something, however little room there is.
    owes_progress: bool,
}

impl Strips {
    pub fn new(format: StripFormat) -> Self {
        let store = CellStore::default();
        Self { format, store, has_seams: false, allowance: Allowance::default(), bytes_per_cell: 8.0 }
    }

    /// Begins a frame for cells of this size. Returns whether the screen must be painted afresh, because that has changed.
    pub fn begin_frame(&mut self, cell_size: Size, has_seams: bool) -> bool {
        let has_changed = (cell_size, has_seams) != (self.store.cell_size, self.has_seams);
        if cell_size != self.store.cell_size {
            self.store = CellStore::new(cell_size);
        }
        self.has_seams = has_seams;
        self.store.begin_frame();
        has_changed
    }

    /// Brings the frame's picture cells up to date, as far as the allowance goes, and leaves the others to glyphs.
    /// Returns whether a later frame could be sharper.
    pub fn send(&mut self, stage: &mut PictureStage) -> bool {
        let Allowance { bytes, is_at_rest, patience } = std::mem::take(&mut self.allowance);
        let cells = if is_at_rest { MOST_CELLS_AT_REST } else { MOST_CELLS_IN_MOTION };
        let mut budget = Budget { bytes, cells, owes_progress: is_at_rest };
        // A cell that shows no glyph yet costs bytes either way, so its picture is the cheapest now.
        if !self.has_seams {
            self.send_group(false, &mut budget, stage);
        }
        self.send_group(true, &mut budget, stage);

        let mut is_unfinished = false;
        for index in stage.wrong_cells() {
            let (cell, shown) = (&stage.frame().content[index], &stage.shown().content[index]);
            is_unfinished |= self.can_draw(index, stage);
            let substitute = match patience {
                _ if is_glyph_of(cell, shown) => shown.clone(),
                // The glyph must go first, or the picture could never follow.
                _ if self.has_seams => glyph_of(cell),
                Patience::KeepsOldPictures if self.store.pixels_of(shown).is_some() => shown.clone(),
                Patience::LeavesGaps => Cell::EMPTY,
                Patience::KeepsOldPictures | Patience::None => glyph_of(cell),
            };
            stage.substitute(index, substitute);
        }
        is_unfinished
    }

    /// A program may have kept a cell from an earlier frame, whose pixels are gone. And a sixel needs a row below it.
    fn can_draw(&self, index: usize, stage: &PictureStage) -> bool {
        let has_room = stage.frame().area.height > 1 || matches!(self.format, StripFormat::Png { .. });
        has_room && self.store.pixels_of(&stage.frame().content[index]).is_some()
    }

    /// Sends the wrong cells that show their glyph already, or else those that do not.
    fn send_group(&mut self, shows_glyph: bool, budget: &mut Budget, stage: &mut PictureStage) {
        let saving = if shows_glyph { 0 } else { GLYPH_BYTES };
        let list = |this: &Self, stage: &PictureStage| {
            let (frame, shown) = (&stage.frame().content, &stage.shown().content);
            let mut cells = stage.wrong_cells();
            cells.retain(|&index| is_glyph_of(&frame[index], &shown[index]) == shows_glyph);
            cells.retain(|&index| this.can_draw(index, stage));
            cells
        };
        let mut cells = list(self, stage);
        if matches!(self.format, StripFormat::Sixel { .. }) {
            // The bottom row goes first, since its pictures overwrite cells of the row above.
            let bottom_row = stage.frame().index_of(0, stage.frame().area.height - 1);
            let in_bottom_row = cells.split_off(cells.partition_point(|&index| index < bottom_row));
            if !in_bottom_row.is_empty() {
                self.send_cells(&in_bottom_row, saving, budget, stage);
                let row_above = bottom_row - usize::from(stage.frame().area.width);
                cells = stage
                    .wrong_cells()
                    .into_iter()
                    .filter(|index| cells.binary_search(index).is_ok() || (row_above..bottom_row).contains(index))
                    .collect();
                cells.retain(|&index| self.can_draw(index, stage));
            }
        }
        self.send_cells(&cells, saving, budget, stage);
    }

    /// Sends as many of these cells as the budget allows, from the first on. Each one spares `saving` bytes of glyphs.
    fn send_cells(&mut self, mut cells: &[usize], saving: usize, budget: &mut Budget, stage: &mut PictureStage) {
        let width = usize::from(stage.frame().area.width);
        let mut count = STRIP_CELLS.max(self.affordable_cells(budget.bytes, saving));
        while !cells.is_empty() && budget.cells > 0 && (budget.bytes + saving > 0 || budget.owes_progress) {
            count = count.min(budget.cells).max(FEWEST_CELLS).min(cells.len());
            // Whole rows make fewer rectangles.
            if let Some(next) = cells.get(count) {
                let whole_rows = cells.partition_point(|index| index / width < next / width);
                count = if whole_rows >= FEWEST_CELLS { whole_rows } else { count };
            }
            let planner = Planner { format: self.format, store: &self.store, has_seams: self.has_seams };
            let plan = planner.plan(&cells[..count], stage);
            self.bytes_per_cell = plan.bytes() as f64 / count as f64;
            budget.cells = budget.cells.saturating_sub(count);
            let cost = plan.bytes().saturating_sub(saving * count);
            if cost <= budget.bytes || (budget.owes_progress && count <= FEWEST_CELLS) {
                plan.send(stage);
                budget.bytes = budget.bytes.saturating_sub(cost);
                budget.owes_progress = false;
                cells = &cells[count..];
                count = self.affordable_cells(budget.bytes, saving);
            } else {
                count = self.affordable_cells(budget.bytes, saving).min(count / 2);
            }
            if budget.owes_progress {
                budget.cells = budget.cells.max(count).max(FEWEST_CELLS);
            } else if count < cells.len().min(width) {
                return;
            }
        }
    }

    /// Estimates how many cells these bytes pay for. It errs on the low side, since a picture that turns out too large
    /// has been packed in vain.
    fn affordable_cells(&self, bytes: usize, saving: usize) -> usize {
        let cost = (1.25 * self.bytes_per_cell - saving as f64).max(0.01);
        (bytes as f64 / cost) as usize
    }
}

/// A block's pixels cost nothing until its cells are sent, so any number of blocks may be added.
impl Pictures for Strips {
    fn cell_size(&self) -> Size {
        self.store.cell_size
    }

    fn has_exact_colors(&self) -> bool {
        matches!(self.format, StripFormat::Png { .. })
    }

    fn has_allowance(&self) -> bool {
        true
    }

    fn charge(&mut self, _: usize) {}

    fn is_full(&self) -> bool {
        false
    }

    fn find(&mut self, key: u64) -> Option<usize> {
        self.store.find(key)
    }

    fn add(&mut self, key: u64, rgb: &[u8]) -> Option<usize> {
        Some(self.store.add(key, rgb))
    }

    fn write(&mut self, slot: usize, column: usize, row: usize, cell: &mut Cell) {
        self.store.write(slot, column, row, cell);
    }
}
