//! Paints the queued cells in few bytes, as runs: cells in a row that one pen paints.

use crate::Capabilities;
use crate::encoder::{Encoder, sequence_length};
use crate::fingerprint::{Fingerprint, Tally};
use crate::order::PenOrder;
use crate::pen::Pen;
use crate::screen::Screen;
use crate::update::Status;

/// The shortest move to the right takes this many bytes, so a gap of no more is printed over.
const GAP_BYTES: usize = 3;
/// About what is saved on each run that a fill takes care of. A run of blanks counts for more, since it tends to
/// be longer.
const BLANK_RUN_SAVING: i32 = 5;
const GLYPH_RUN_SAVING: i32 = 4;
/// About what a fill costs if it is printed and repeated, since its pen may have to be selected once more.
const REPEAT_COST: i32 = 20;

#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub x: usize,
    pub y: usize,
    length: usize,
    pub pen: Pen,
}

#[derive(Default)]
pub(crate) struct RunPainter {
    /// Stretches that are erased or repeated with their first cell, whatever the other cells are. Runs are painted on
    /// top.
    fills: Vec<Run>,
    /// Symbols that may run over the cells after them in some terminals, and so are painted before the other runs.
    overrunning: Vec<Run>,
    runs: Vec<Run>,
    /// The columns of one row that are to be painted.
    columns: Vec<usize>,
    /// How many runs each kind of cell has in the row that is being planned.
    tally: Tally,
    order: PenOrder,
}

impl RunPainter {
    /// Paints the cells in `queue`, which is in rising order, and makes their status `Right`.
    pub fn paint(&mut self, queue: &[usize], status: &mut [Status], next: &Screen, encoder: &mut Encoder) {
        let can = encoder.capabilities;
        self.fills.clear();
        self.runs.clear();
        let width = next.width();
        let mut rest = queue;
        while let Some(first) = rest.first() {
            let y = first / width;
            let count = rest.partition_point(|&index| index < (y + 1) * width);
            self.columns.clear();
            self.columns.extend(rest[..count].iter().map(|index| index - y * width));
            rest = &rest[count..];
            let row_status = &mut status[y * width..][..width];
            if (can.erase || can.repeat) && count > 2 && next.row_is_regular(y) {
                self.plan_fill(y, row_status, next, can);
            }
            self.plan_runs(y, row_status, next);
        }
        paint_all(&self.fills, &mut self.order, encoder, |fill, encoder| paint_fill(fill, next, encoder));
        self.overrunning.drain(..).for_each(|run| paint_run(&run, status, next, encoder));
        paint_all(&self.runs, &mut self.order, encoder, |run, encoder| paint_run(run, status, next, encoder));
    }

    /// Where one cell comes again and again in a row, plans to erase or repeat across all of it at once.
    fn plan_fill(&mut self, y: usize, status: &mut [Status], next: &Screen, can: Capabilities) {
        let row = next.row(y);
        let cells = &next.buffer.content[y * row.len()..];
        self.tally.clear();
        let mut filler = Fingerprint::UNKNOWN;
        let mut saving = 0;
        for run in self.columns.chunk_by(|&a, &b| a + 1 == b && row[a] == row[b]) {
            let cell = row[run[0]];
            let saved = self.tally.count(cell) * if cell.is_blank() { BLANK_RUN_SAVING } else { GLYPH_RUN_SAVING };
            self.tally.add(cell);
            if saved > saving && (cell.is_blank() || (can.repeats(cells[run[0]].symbol()) && !cell.is_placeholder())) {
                filler = cell;
                saving = saved;
            }
        }
        let mut columns = self.columns.iter().copied().filter(|&x| row[x] == filler);
        let (Some(first), Some(last)) = (columns.next(), columns.next_back()) else { return };

        // Cells that were right, and that the fill wipes, must be painted again.
        let wiped = (first..last).filter(|&x| status[x] == Status::Right && row[x] != filler && row[x] != row[x - 1]);
        let overhead = if filler.is_blank() { 0 } else { REPEAT_COST };
        if saving <= overhead + wiped.map(|x| row[x].cost()).sum::<i32>()
            || status[first..last].contains(&Status::Wrong)
            // Printing a cell again does not bring back a picture that was drawn in it.
            || (first..last).any(|x| row[x].is_placeholder() && status[x] == Status::Right)
        {
            return;
        }
        let is_filled = |x: usize| row[x] == filler && cells[x] == cells[first];
        // Erasing to the end of the row is the shorter sequence.
        let reaches_end =
            filler.is_blank() && (last + 1..row.len()).all(|x| is_filled(x) && status[x] != Status::Wrong);
        let end = if reaches_end { row.len() } else { last + 1 };
        self.fills.push(Run { x: first, y, length: end - first, pen: Pen::of(&cells[first]) });
        for (x, status) in (first..).zip(&mut status[first..end]) {
            if *status != Status::AwaitsCopy {
                *status = if is_filled(x) { Status::Right } else { Status::Queued };
            }
        }
        self.columns.clear();
        self.columns.extend((0..row.len()).filter(|&x| status[x] == Status::Queued));
    }

    fn plan_runs(&mut self, y: usize, status: &[Status], next: &Screen) {
        let row = next.row(y);
        let cells = &next.buffer.content[y * row.len()..];
        // The pen that paints a run, the cell at `x` and the gap between them, if they can be one run.
        let shared_pen = |run: &Run, x: usize, pen: Pen| {
            let gap = run.x + run.length..x;
            if gap.len() > GAP_BYTES || !Fingerprint::all_regular(&row[gap.start - 1..=x]) {
                return None;
            }
            let pen = run.pen.shared(pen)?;
            let gap_bytes: usize = cells[gap.clone()].iter().map(|cell| cell.symbol().len()).sum();
            // A cell that is left for a later frame must stay as it is.
            if gap_bytes > GAP_BYTES || status[gap.clone()].contains(&Status::Wrong) {
                return None;
            }
            cells[gap].iter().try_fold(pen, |pen, cell| pen.shared(Pen::of(cell)))
        };
        for &x in &self.columns {
            let pen = Pen::of(&cells[x]);
            if let Some(run) = self.runs.last_mut().filter(|run| run.y == y)
                && let Some(shared) = shared_pen(run, x, pen)
            {
                run.length = x + 1 - run.x;
                run.pen = shared;
            } else if next.overrun(y * row.len() + x) > 0 {
                self.overrunning.push(Run { x, y, length: 1, pen });
            } else {
                self.runs.push(Run { x, y, length: 1, pen });
            }
        }
    }
}

/// Paints runs pen by pen or in reading order, whichever is shorter.
fn paint_all(runs: &[Run], order: &mut PenOrder, encoder: &mut Encoder, mut paint: impl FnMut(&Run, &mut Encoder)) {
    if !encoder.capabilities.shift || runs.len() <= 2 {
        return runs.iter().for_each(|run| paint(run, encoder));
    }
    let start = encoder.checkpoint();
    order.paint(runs, encoder, &mut paint);
    // Reading order wins where few colours come twice. Elsewhere it soon falls behind, and is given up.
    encoder.try_instead(start, |encoder, limit| {
        for run in runs {
            if encoder.out.len() > limit {
                break;
            }
            paint(run, encoder);
        }
    });
}

fn paint_fill(fill: &Run, next: &Screen, encoder: &mut Encoder) {
    let first = fill.y * encoder.width + fill.x;
    encoder.set_pen(fill.pen);
    encoder.move_to(fill.x, fill.y, false);
    if encoder.capabilities.erase && next.fingerprints[first].is_blank() {
        encoder.erase(fill.x, fill.length);
    } else {
        encoder.print(next.buffer.content[first].symbol(), fill.x, fill.length, true);
    }
}

#[inline]
fn paint_run(run: &Run, status: &mut [Status], next: &Screen, encoder: &mut Encoder) {
    let Run { mut x, y, length, pen } = *run;
    let can = encoder.capabilities;
    let row_start = y * encoder.width;
    let status = &mut status[row_start..];
    encoder.set_pen(pen);
    // Spaces are the shortest way across a few cells, if those will be painted over later anyway.
    if let Some(column) = encoder.column_in_row(y)
        && (column + 1..=column + GAP_BYTES).contains(&x)
        && status[column..x].iter().all(|status| matches!(status, Status::Queued | Status::AwaitsCopy))
    {
        encoder.print(" ", column, x - column, false);
    }
    status[x..x + length].fill(Status::Right);

    for same in next.buffer.content[row_start + x..][..length].chunk_by(|a, b| a.symbol() == b.symbol()) {
        let fingerprint = next.fingerprints[row_start + x];
        let count = same.len();
        // An erase leaves the cursor behind, so it pays only for long runs or at the row's end.
        let erasing = if x + count == encoder.width { 3 } else { 2 * sequence_length(count) };
        let printing = if can.repeat { count.min(1 + sequence_length(count - 1)) } else { count };
        let can_erase = can.erase || (can.shift && pen.leaves_plain_blanks());
        let erases = can_erase && fingerprint.is_blank() && erasing < printing;
        encoder.move_to(x, y, !erases);
        match same[0].symbol() {
            _ if erases => encoder.erase(x, count),
            _ if fingerprint.is_irregular() => encoder.print_irregular(&same[0], x, y),
            symbol => encoder.print(symbol, x, count, !fingerprint.is_placeholder()),
        }
        x += count;
    }
}
