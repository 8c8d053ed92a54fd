//! Brings the cells that differ up to date, by rectangle copies (DECCRA) where the terminal has them, and by painting
//! elsewhere.
//!
//! A frame's bytes go out in three stages:
//!
//! 1. Copies of what the terminal shows now, before painting destroys it.
//! 2. All the painting, in one go, so that each colour is selected once.
//! 3. Copies of cells that are right by then, in the order in which they were planned.

use ratatui_core::layout::{Position, Rect};

use crate::copies::{CopyFinder, CopySource};
use crate::encoder::{Encoder, RectCopy};
use crate::fingerprint::{Fingerprint, Tally};
use crate::runs::RunPainter;
use crate::screen::Screen;

/// A frame with no more runs than this is encoded both with and without its late copies, and the shorter output is
/// kept.
const FEW_RUNS: usize = 80;

/// How far a cell has come in this frame.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Status {
    Right,
    /// The cell differs, and nothing is planned for it. If the budget runs out it stays so.
    Wrong,
    /// The cell will be painted.
    Queued,
    /// The cell will be covered by a copy, after the painting.
    AwaitsCopy,
}

/// Memory that is kept from frame to frame.
#[derive(Default)]
pub(crate) struct Scratch {
    /// The cells that differed after the shift, in rising order.
    pub changed: Vec<usize>,
    status: Vec<Status>,
    status_without_copies: Vec<Status>,
    /// The cells that are painted or copied in the last two stages, and those of them that are painted.
    planned: Vec<usize>,
    queue: Vec<usize>,
    late_copies: Vec<RectCopy>,
    /// How many runs of each kind of cell are in the queue.
    queued_runs: Tally,
    finder: CopyFinder,
    painter: RunPainter,
}

pub(crate) struct Update<'a> {
    pub shown: &'a mut Screen,
    pub next: &'a Screen,
    pub encoder: &'a mut Encoder,
    pub scratch: &'a mut Scratch,
    /// For each row, whether the stock backend paints it. The list is read only for the backend, whose `shown` has no
    /// cells.
    pub stock_rows: &'a [bool],
    /// About how many more bytes may be sent.
    pub budget: isize,
}

impl Update<'_> {
    /// Plans and encodes the update, the `urgent` areas first. Returns whether the budget had room for every cell.
    pub fn run(mut self, urgent: &[Rect]) -> bool {
        let mut changed = std::mem::take(&mut self.scratch.changed);
        self.shown.forget_overruns(self.next);
        self.diff(&mut changed);
        self.scratch.queued_runs.clear();
        self.queue_urgent(&changed, urgent);
        let is_copying = self.encoder.capabilities.copy
            && self.scratch.finder.start(&changed, &self.scratch.status, self.shown, self.next);
        if is_copying {
            self.copy_large_pieces(&changed);
        }
        let mut is_complete = true;
        let mut has_begun = false;
        for &index in &changed {
            if !self.is_wrong(index) {
                continue;
            }
            // Every frame gets somewhere, however small its budget.
            if has_begun && self.budget < 0 {
                is_complete = false;
                break;
            }
            has_begun = true;
            if is_copying { self.copy_or_queue(index, CopySource::Next) } else { self.queue(index) }
        }
        self.send(&changed);
        self.scratch.changed = changed;
        is_complete
    }

    /// Lists the cells that differ, and sets every cell's status.
    fn diff(&mut self, changed: &mut Vec<usize>) {
        let Self { shown, next, .. } = self;
        changed.clear();
        if shown.has_cells() {
            let indexes = shown.buffer.diff_iter(&next.buffer).map(|(x, y, _)| next.buffer.index_of(x, y));
            changed.extend(indexes.filter(|&index| !shown.has_same_blank(index, next)));
        } else {
            for y in (0..next.height()).filter(|&y| !self.stock_rows[y] && shown.row(y) != next.row(y)) {
                let cells = (y * next.width()..).zip(shown.row(y).iter().zip(next.row(y)));
                changed.extend(cells.filter(|(_, (old, new))| old != new).map(|(index, _)| index));
            }
        }
        // To paint the tail of a wide symbol would wipe the symbol.
        changed.retain(|&index| next.fingerprints[index] != Fingerprint::TAIL);
        let status = &mut self.scratch.status;
        status.clear();
        status.resize(next.fingerprints.len(), Status::Right);
        changed.iter().for_each(|&index| status[index] = Status::Wrong);
    }

    fn is_wrong(&self, index: usize) -> bool {
        self.scratch.status[index] == Status::Wrong
    }

    /// Queues the changed cells of the `urgent` areas first, but only if much else is waiting, since a queued cell can
    /// no longer be filled by a copy.
    fn queue_urgent(&mut self, changed: &[usize], urgent: &[Rect]) {
        let urgent_cells: usize = urgent.iter().map(|area| area.area() as usize).sum();
        if urgent_cells == 0 || changed.len() <= 2 * urgent_cells {
            return;
        }
        let cost: isize = runs(changed, self.next).map(|run| self.next.fingerprints[run[0]].cost() as isize).sum();
        if cost <= self.budget {
            return;
        }
        let width = self.next.width();
        for &index in changed {
            let position = Position::new((index % width) as u16, (index / width) as u16);
            if urgent.iter().any(|area| area.contains(position)) {
                self.queue(index);
            }
        }
    }

    #[inline]
    fn queue(&mut self, index: usize) {
        let Scratch { status, queued_runs, .. } = self.scratch;
        let fingerprint = self.next.fingerprints[index];
        let continues_a_run =
            index > 0 && status[index - 1] == Status::Queued && self.next.fingerprints[index - 1] == fingerprint;
        let cost = if continues_a_run {
            if self.encoder.capabilities.repeat { 0 } else { fingerprint.symbol_cost() }
        } else if self.encoder.capabilities.shift {
            // Runs are painted pen by pen, so only the first of each pays for the colours.
            queued_runs.add(fingerprint);
            fingerprint.run_cost() + if queued_runs.count(fingerprint) == 1 { fingerprint.pen_cost() } else { 0 }
        } else {
            fingerprint.cost()
        };
        self.budget -= cost as isize;
        status[index] = Status::Queued;
    }

    /// Copies back a panel that a scroll has carried along, before smaller copies can destroy it.
    fn copy_large_pieces(&mut self, changed: &[usize]) {
        for &index in changed {
            if self.is_wrong(index)
                && let Some(copy) = self.scratch.finder.find_large(index, self.shown, self.next)
            {
                self.copy_now(copy);
            }
        }
    }

    /// Plans for one wrong cell, and with it for any that one copy can take along.
    fn copy_or_queue(&mut self, index: usize, source: CopySource) {
        if let Some(found) = self.scratch.finder.find(index, source, self.shown, self.next) {
            match found.source {
                CopySource::Shown => self.copy_now(found.copy),
                // The copy waits until after the painting even if its source is right already, so that fills and spaces
                // are free to cross its target.
                CopySource::Planned | CopySource::Next => self.copy_later(found.copy),
            }
        }
        if self.is_wrong(index) {
            self.queue(index);
            self.scratch.finder.settle(index, self.next);
        }
    }

    fn copy_now(&mut self, copy: RectCopy) {
        if !self.is_exact(copy, self.shown) {
            return;
        }
        self.encoder.copy(copy);
        self.budget -= RectCopy::COST as isize;
        for offset in copy.offsets(self.next.width()) {
            let index = copy.to + offset;
            if std::mem::replace(&mut self.scratch.status[index], Status::Right) != Status::Right {
                self.shown.adopt(index, self.next);
                self.scratch.finder.settle(index, self.next);
            }
        }
    }

    fn copy_later(&mut self, copy: RectCopy) {
        if !self.is_exact(copy, self.next) {
            return;
        }
        let width = self.next.width();
        copy.offsets(width).for_each(|offset| {
            if self.is_wrong(copy.from + offset) {
                self.copy_or_queue(copy.from + offset, CopySource::Planned);
            }
        });
        self.scratch.late_copies.push(copy);
        self.budget -= RectCopy::COST as isize;
        // A queued cell stays queued, since an earlier copy may read it.
        copy.offsets(width).for_each(|offset| {
            if self.is_wrong(copy.to + offset) {
                self.scratch.status[copy.to + offset] = Status::AwaitsCopy;
                self.scratch.finder.settle(copy.to + offset, self.next);
            }
        });
    }

    /// Whether the cells that a copy reads equal the ones wanted at its target. The finder compares only fingerprints,
    /// which may collide.
    fn is_exact(&self, copy: RectCopy, source: &Screen) -> bool {
        if !source.has_cells() {
            return true;
        }
        let from = &source.buffer.content[copy.from..];
        let to = &self.next.buffer.content[copy.to..];
        copy.offsets(self.next.width()).all(|offset| from[offset] == to[offset])
    }

    /// Encodes what has been planned, and records it as shown.
    fn send(&mut self, changed: &[usize]) {
        let Scratch { status, status_without_copies, planned, queue, late_copies, painter, .. } = self.scratch;
        planned.clear();
        planned.extend(changed.iter().filter(|&&index| matches!(status[index], Status::Queued | Status::AwaitsCopy)));
        planned.iter().for_each(|&index| self.shown.adopt(index, self.next));
        queue.clear();
        queue.extend(planned.iter().filter(|&&index| status[index] == Status::Queued));

        // In a frame of few runs the estimates may be out by as much as a copy saves, and it is quick to find out.
        let tries_painting_all = !late_copies.is_empty() && runs(planned, self.next).nth(FEW_RUNS).is_none();
        if tries_painting_all {
            status_without_copies.clone_from(status);
            planned.iter().for_each(|&index| status_without_copies[index] = Status::Queued);
        }
        let start = self.encoder.checkpoint();
        painter.paint(queue, status, self.next, self.encoder);
        late_copies.drain(..).for_each(|copy| self.encoder.copy(copy));
        if tries_painting_all {
            self.encoder.try_instead(start, |encoder, _| {
                painter.paint(planned, status_without_copies, self.next, encoder);
            });
        }
    }
}

/// Splits a rising list of cells into runs of like neighbours.
fn runs<'a>(cells: &'a [usize], screen: &Screen) -> impl Iterator<Item = &'a [usize]> {
    cells.chunk_by(|&a, &b| a + 1 == b && screen.fingerprints[a] == screen.fingerprints[b])
}
