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

use foldhash::HashSet;
use ratatui::buffer::{Cell, CellDiffOption};
use ratatui::layout::Size;
use ratatui_scroll::stream::PictureStage;

use self::cells::{CellStore, glyph_of, is_glyph_of};
use self::plan::Planner;
use super::{Allowance, Patience, Pictures};

/// Glyphs take about this many bytes for each pair of colours among them, and for each run of like cells. Both are
/// generous, since glyphs would later be followed by the picture anyway.
const COLOR_PAIR_BYTES: usize = 28;
const RUN_BYTES: usize = 8;
/// One frame packs the pixels of at most this many cells, since a key may be waiting for it.
const MOST_CELLS_IN_MOTION: usize = 1000;
const MOST_CELLS_AT_REST: usize = 5000;
/// The first try takes at least this many cells, so that a step's strip stays in one picture whatever the estimate says.
const STRIP_CELLS: usize = 500;
/// A frame at rest may always spend this many bytes. A terminal takes some time for each picture however small, which
/// looks like a slow link, and would otherwise make the next picture smaller still.
const LEAST_BYTES_AT_REST: usize = 4000;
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

/// Which of the cells that lack their pictures are sent together.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    /// These cells do not even show their glyphs.
    Exposed,
    InGlyphs,
    All,
}

/// What one frame has left to spend.
struct Budget {
    /// Pictures may take this many bytes more than the glyphs that they spare.
    extra_bytes: usize,
    /// Pictures may take this many bytes in all, since a key waits for the piece that is on its way.
    piece_bytes: usize,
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
    pub fn send(&mut self, piece_bytes: usize, stage: &mut PictureStage) -> bool {
        let Allowance { bytes, is_at_rest, patience } = std::mem::take(&mut self.allowance);
        let cells = if is_at_rest { MOST_CELLS_AT_REST } else { MOST_CELLS_IN_MOTION };
        let extra_bytes = if is_at_rest { bytes.max(LEAST_BYTES_AT_REST) } else { bytes };
        let mut budget = Budget { extra_bytes, piece_bytes, cells, owes_progress: is_at_rest };
        let groups = match (self.has_seams, is_at_rest) {
            (true, _) => &[Group::InGlyphs][..],
            // One picture of both kinds takes fewer bytes than one of each.
            (false, true) => &[Group::All],
            // An exposed cell costs bytes either way, so its picture is the cheapest now.
            (false, false) => &[Group::Exposed, Group::InGlyphs],
        };
        groups.iter().for_each(|&group| self.send_group(group, &mut budget, stage));

        let mut is_unfinished = false;
        for index in stage.wrong_cells() {
            let (cell, shown) = (&stage.frame().content[index], &stage.shown().content[index]);
            let can_draw = self.can_draw(index, stage);
            is_unfinished |= can_draw;
            let substitute = match patience {
                _ if is_glyph_of(cell, shown) => shown.clone(),
                // There is nothing to wait for if no picture will come, or none can until the glyph is there.
                _ if !can_draw || self.has_seams => glyph_of(cell),
                Patience::KeepsOldPictures if self.store.pixels_of(shown).is_some() => shown.clone(),
                Patience::LeavesGaps if is_blank(shown) => shown.clone(),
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

    fn send_group(&mut self, group: Group, budget: &mut Budget, stage: &mut PictureStage) {
        if group == Group::InGlyphs && budget.extra_bytes == 0 {
            return;
        }
        let is_in_group = |index: usize| group == Group::All || (group == Group::InGlyphs) == shows_glyph(index, stage);
        let mut cells = stage.wrong_cells();
        cells.retain(|&index| is_in_group(index) && self.can_draw(index, stage));

        // A sixel in the bottom row overwrites cells of the row above, so it goes first, and those cells join the rest.
        let screen = stage.frame().area;
        let bottom_row = stage.frame().index_of(0, screen.height - 1);
        if matches!(self.format, StripFormat::Sixel { .. }) && cells.last() >= Some(&bottom_row) {
            let in_bottom_row = cells.split_off(cells.partition_point(|&index| index < bottom_row));
            self.send_cells(&in_bottom_row, budget, stage);
            let row_above = bottom_row - usize::from(screen.width)..bottom_row;
            cells.retain(|index| !row_above.contains(index));
            let overwritten = stage.wrong_cells().into_iter().filter(|index| row_above.contains(index));
            cells.extend(overwritten.filter(|&index| self.can_draw(index, stage)));
        }
        self.send_cells(&cells, budget, stage);
    }

    /// Sends as many of these cells as the budget allows, from the first on.
    fn send_cells(&mut self, mut cells: &[usize], budget: &mut Budget, stage: &mut PictureStage) {
        let width = usize::from(stage.frame().area.width);
        let spared_per_cell = spared_bytes(cells, stage) as f64 / cells.len().max(1) as f64;
        let mut count = STRIP_CELLS.max(self.affordable_cells(budget, spared_per_cell));
        while !cells.is_empty() && (budget.cells > 0 || budget.owes_progress) {
            let batch = first_rows(cells, count.min(budget.cells.max(STRIP_CELLS)).max(FEWEST_CELLS), width);
            let planner = Planner { format: self.format, store: &self.store, has_seams: self.has_seams };
            let plan = planner.plan(batch, stage);
            let (bytes, extra_bytes) = (plan.bytes(), plan.bytes().saturating_sub(spared_bytes(batch, stage)));
            self.bytes_per_cell = bytes as f64 / batch.len() as f64;
            budget.cells = budget.cells.saturating_sub(batch.len());
            let fits = extra_bytes <= budget.extra_bytes && bytes <= budget.piece_bytes;
            if fits || (budget.owes_progress && batch.len() <= FEWEST_CELLS) {
                plan.send(stage);
                budget.extra_bytes = budget.extra_bytes.saturating_sub(extra_bytes);
                budget.piece_bytes = budget.piece_bytes.saturating_sub(bytes);
                budget.owes_progress = false;
                cells = &cells[batch.len()..];
                count = self.affordable_cells(budget, spared_per_cell);
            } else {
                count = self.affordable_cells(budget, spared_per_cell).min(batch.len() / 2);
            }
            // A part of a row or of a strip is not worth a picture of its own.
            if !budget.owes_progress && count < cells.len().min(width) {
                return;
            }
        }
    }

    /// Estimates how many cells the budget pays for. It errs on the low side, since a picture that turns out too large
    /// has been packed in vain.
    fn affordable_cells(&self, budget: &Budget, spared_per_cell: f64) -> usize {
        let bytes_per_cell = 1.25 * self.bytes_per_cell;
        let by_piece = budget.piece_bytes as f64 / bytes_per_cell;
        if bytes_per_cell <= spared_per_cell {
            return by_piece as usize;
        }
        by_piece.min(budget.extra_bytes as f64 / (bytes_per_cell - spared_per_cell)) as usize
    }
}

/// Returns at most `count` of the first cells. It stops at the end of a row if it can, which makes fewer rectangles.
fn first_rows(cells: &[usize], count: usize, width: usize) -> &[usize] {
    let Some(next) = cells.get(count) else { return cells };
    let in_whole_rows = cells.partition_point(|index| index / width < next / width);
    &cells[..if in_whole_rows >= FEWEST_CELLS { in_whole_rows } else { count }]
}

fn shows_glyph(index: usize, stage: &PictureStage) -> bool {
    is_glyph_of(&stage.frame().content[index], &stage.shown().content[index])
}

/// Whether a cell on the screen is known to be a space.
fn is_blank(shown: &Cell) -> bool {
    shown.symbol() == " " && shown.diff_option != CellDiffOption::AlwaysUpdate
}

/// Estimates the bytes of the glyphs that pictures of these cells would spare.
fn spared_bytes(cells: &[usize], stage: &PictureStage) -> usize {
    let exposed = Vec::from_iter(cells.iter().copied().filter(|&index| !shows_glyph(index, stage)));
    let colors = |index: usize| (stage.frame().content[index].fg, stage.frame().content[index].bg);
    let runs = exposed.chunk_by(|&left, &right| left + 1 == right && colors(left) == colors(right));
    let pairs = HashSet::from_iter(runs.clone().map(|run| colors(run[0])));
    COLOR_PAIR_BYTES * pairs.len() + RUN_BYTES * runs.count()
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
