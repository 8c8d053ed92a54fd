//! Brings the cells that differ up to date, by copying where the terminal can and by painting elsewhere.

use ratatui::layout::{Position, Rect};

use super::finder::{Finder, Piece, Search};
use super::screen::Screen;
use super::shift::COPY_COST;
use super::strokes::Strokes;
use super::wire::Wire;
use crate::terminal::Capabilities;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Right,
    Wrong,
    /// `shown` has it already, but its bytes wait, so that cells of one colour can go together.
    Queued,
}

/// Memory that is kept from frame to frame.
#[derive(Default)]
pub(super) struct Scratch {
    changed: Vec<usize>,
    status: Vec<Status>,
    queue: Vec<usize>,
    finder: Finder,
    strokes: Strokes,
}

pub(super) struct Update<'a> {
    pub shown: &'a mut Screen,
    pub next: &'a Screen,
    pub wire: &'a mut Wire,
    pub can: Capabilities,
    pub scratch: &'a mut Scratch,
    /// About how many more bytes may be sent.
    pub budget: isize,
}

impl Update<'_> {
    /// Returns how many cells differed, and whether all of them are now right.
    pub fn run(mut self, urgent: &[Rect]) -> (usize, bool) {
        let (width, mut changed) = (self.next.width(), std::mem::take(&mut self.scratch.changed));
        changed.clear();
        let differing =
            self.shown.buffer.diff_iter(&self.next.buffer).map(|(x, y, _)| usize::from(y) * width + usize::from(x));
        // The diff also lists the tail of some emoji, and painting that would wipe them.
        changed.extend(differing.filter(|&index| index % width == 0 || self.next.columns(index - 1) == 1));
        self.scratch.status.clear();
        self.scratch.status.resize(self.next.prints.len(), Status::Right);
        changed.iter().for_each(|&index| self.scratch.status[index] = Status::Wrong);

        let cost: isize = changed.iter().map(|&index| self.cost(index)).sum();
        // Panels go first only if much else is waiting, since this way they cannot be copied.
        if cost > self.budget && changed.len() > 2 * urgent.iter().map(|area| area.area() as usize).sum::<usize>() {
            let is_urgent = |index: usize| {
                urgent.iter().any(|area| area.contains(Position::new((index % width) as u16, (index / width) as u16)))
            };
            changed.iter().filter(|&&index| is_urgent(index)).for_each(|&index| self.queue(index));
            self.flush();
            changed.retain(|&index| self.scratch.status[index] == Status::Wrong);
        }
        self.can.copy &= cost > 2 * COPY_COST as isize;
        if self.can.copy {
            self.scratch.finder.start(&changed, self.shown, self.next);
            // A panel that a scroll has carried along is copied back before painting destroys it.
            for &index in &changed {
                let is_wrong = self.scratch.status[index] == Status::Wrong;
                if let Some(piece) =
                    is_wrong.then(|| self.scratch.finder.find(index, self.shown, self.next, Search::Stale)).flatten()
                {
                    self.copy(piece);
                }
            }
        }
        let (mut is_complete, mut may_stop) = (true, false);
        for &index in &changed {
            if self.scratch.status[index] == Status::Wrong {
                is_complete = !(may_stop && self.budget < 0);
                if !is_complete {
                    break;
                }
                self.settle(index, Search::Ahead);
                may_stop = true;
            }
        }
        self.flush();
        self.scratch.changed = changed;
        (self.scratch.changed.len(), is_complete)
    }

    fn cost(&self, index: usize) -> isize {
        let prints = &self.next.prints;
        let continues_a_run = index > 0 && prints[index - 1] == prints[index];
        if continues_a_run { isize::from(!self.can.repeat) } else { prints[index].weight() as isize }
    }

    fn queue(&mut self, index: usize) {
        self.budget -= self.cost(index);
        self.shown.take(index, self.next);
        self.scratch.status[index] = Status::Queued;
        self.scratch.queue.push(index);
    }

    fn flush(&mut self) {
        let Scratch { queue, status, strokes, .. } = self.scratch;
        queue.retain(|&index| std::mem::replace(&mut status[index], Status::Right) == Status::Queued);
        queue.sort_unstable();
        strokes.paint(queue, self.shown, self.next, self.wire, self.can);
        queue.clear();
    }

    /// Makes one wrong cell right, and with it any that one copy can take along.
    fn settle(&mut self, index: usize, search: Search) {
        if !self.can.copy {
            return self.queue(index);
        }
        if let Some(piece) = self.scratch.finder.find(index, self.shown, self.next, search) {
            if piece.from_next {
                for source in cells(piece, piece.from, self.next.width()) {
                    if self.scratch.status[source] == Status::Wrong {
                        self.settle(source, Search::Shown);
                    }
                }
            }
            self.copy(piece);
        }
        if self.scratch.status[index] == Status::Wrong {
            self.queue(index);
            self.scratch.finder.settle(index, self.next);
        }
    }

    fn copy(&mut self, piece: Piece) {
        let width = self.next.width();
        let (shown, next) = (&self.shown.buffer.content, &self.next.buffer.content);
        let is_true = cells(piece, 0, width).all(|offset| shown[piece.from + offset] == next[piece.to + offset]);
        // A copy's edge must not cut a wide symbol.
        let rows = || (0..piece.size[1]).map(|row| piece.to / width + row);
        if !is_true || !rows().all(|y| self.shown.row_is_regular(y) && self.next.row_is_regular(y)) {
            return;
        }
        if cells(piece, piece.from, width).any(|index| self.scratch.status[index] == Status::Queued) {
            self.flush();
        }
        self.wire.copy([piece.from % width, piece.from / width], [piece.to % width, piece.to / width], piece.size);
        self.budget -= COPY_COST as isize;
        for index in cells(piece, piece.to, width) {
            if std::mem::replace(&mut self.scratch.status[index], Status::Right) == Status::Wrong {
                self.shown.take(index, self.next);
                self.scratch.finder.settle(index, self.next);
            }
        }
    }
}

/// The indexes of a piece's cells, if its corner were at `corner`.
fn cells(piece: Piece, corner: usize, width: usize) -> impl Iterator<Item = usize> {
    (0..piece.size[1]).map(move |row| corner + row * width).flat_map(move |start| start..start + piece.size[0])
}
