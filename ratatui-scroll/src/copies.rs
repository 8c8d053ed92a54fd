//! Finds rectangles of the next frame that are on the screen already, or soon will be, for a rectangle copy (DECCRA).
//!
//! The search works as LZ77 does, in two dimensions: a hash chain lists the places that start like the cell to be
//! painted, and each is grown into the rectangle that saves most.
//!
//! A *place* is a cell's index in reading order. A cell is *settled* once it is right, or planned for.

use std::ops::RangeInclusive;

use crate::encoder::RectCopy;
use crate::fingerprint::{Fingerprint, Tally};
use crate::screen::Screen;
use crate::update::Status;

const BUCKET_BITS: u32 = 12;
/// A copy must save this much, since estimates are rough.
const LEAST_SAVING: i32 = RectCopy::COST + 4;
/// What a copy must save to go before all others.
const LARGE_SAVING: i32 = 8 * RectCopy::COST;
/// A rectangle does not grow across more than this many cells in a line that need no painting.
const LONGEST_GAP: usize = 8;

/// The work that a frame's searches start with. One unit is about the work of trying one place.
///
/// Searches spend effort, and the bytes that they save earn more of it. So the time goes where copies are found,
/// and a picture that has none is soon left alone.
const EFFORT_PER_FRAME: i32 = 20_000;
const EFFORT_PER_BYTE_SAVED: i32 = 20;
/// The effort that each cell earns, so that a search that has run out takes up again further down.
const EFFORT_PER_CELL: i32 = 2;
/// The least and the most effort for following one hash chain.
const CHAIN_EFFORT: RangeInclusive<i32> = 120..=3000;
/// The effort of setting up a search, a chain or a rectangle.
const SETUP_EFFORT: i32 = 16;

/// Which picture a copy reads.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CopySource {
    /// What the terminal shows now.
    Shown,
    /// The cells of the next frame that are right, or are planned for already.
    Planned,
    /// The whole of the next frame. Some of the source may have to be planned for first.
    Next,
}

pub(crate) struct Found {
    pub copy: RectCopy,
    pub source: CopySource,
}

/// Lists of places, newest first, by the hash of what starts there.
struct HashChains {
    heads: [u32; 1 << BUCKET_BITS],
    /// For each place, the one before it in its list.
    earlier: Vec<u32>,
}

impl Default for HashChains {
    fn default() -> Self {
        Self { heads: [Self::END; 1 << BUCKET_BITS], earlier: Vec::new() }
    }
}

impl HashChains {
    const END: u32 = u32::MAX;

    fn reset(&mut self, places: usize) {
        self.heads.fill(Self::END);
        self.earlier.resize(places, Self::END);
    }

    #[inline]
    fn add(&mut self, place: usize, bucket: usize) {
        self.earlier[place] = std::mem::replace(&mut self.heads[bucket], place as u32);
    }

    fn places(&self, bucket: usize) -> impl Iterator<Item = usize> {
        let known = |place: u32| (place != Self::END).then_some(place as usize);
        std::iter::successors(known(self.heads[bucket]), move |&place| known(self.earlier[place]))
    }
}

/// Hashes a cell with its neighbour, `stride` cells on.
#[inline]
fn bucket(cells: &[Fingerprint], place: usize, stride: usize) -> usize {
    let neighbor = cells.get(place + stride).map_or(0, |cell| cell.bits());
    ((cells[place].bits() ^ neighbor.rotate_left(13)).wrapping_mul(0x9e37_79b1) >> (32 - BUCKET_BITS)) as usize
}

#[derive(Default)]
pub(crate) struct CopyFinder {
    /// The cells that are right or planned for, as the next frame has them.
    settled: HashChains,
    /// The cells that are wrong, as the terminal shows them.
    stale: HashChains,
    /// The next frame, with `UNKNOWN` for each cell that is not settled.
    planned: Vec<Fingerprint>,
    /// For each cell, the bytes saved if it need not be painted.
    savings: Vec<u8>,
    /// For each row, whether copies may touch it. A copy's edge must not cut a wide symbol.
    is_regular: Vec<bool>,
    /// The step in index from a cell to its neighbour along the strip that is to be painted: 1 for rows, the width for
    /// columns.
    stride: usize,
    /// The cells that were wrong at the start of the frame.
    wrong: Vec<usize>,
    /// How many runs each kind of wrong cell makes.
    runs: Tally,
    /// How much more work the searches of this frame may do. See [`EFFORT_PER_FRAME`].
    effort: i32,
}

/// One search, for a rectangle with its top left corner at `to`.
struct Search {
    to: usize,
    /// The cell whose hash chain is followed. A run of like cells matches almost anywhere, so the anchor is the run's
    /// last cell.
    anchor: usize,
    best: Option<Found>,
    /// What a rectangle must save to be the new best.
    saving_to_beat: i32,
    /// How much more work the search may do on its current chain.
    effort: i32,
}

impl CopyFinder {
    /// Prepares for a frame. Returns whether there is enough to paint for a copy to be worth looking for.
    pub fn start(&mut self, changed: &[usize], status: &[Status], shown: &Screen, next: &Screen) -> bool {
        let cells = &next.fingerprints[..];
        // If most changed cells have no changed neighbour in their row, the strip is a column.
        let in_a_row = changed.windows(2).filter(|pair| pair[0] + 1 == pair[1]).count();
        let stride = if 2 * in_a_row < changed.len() { next.width() } else { 1 };
        self.stride = stride;
        self.wrong.clear();
        self.wrong.extend(changed.iter().filter(|&&place| status[place] == Status::Wrong));
        if self.estimate_savings(status, cells) <= 2 * RectCopy::COST {
            return false;
        }
        self.is_regular.clear();
        self.is_regular.extend((0..next.height()).map(|y| shown.row_is_regular(y) && next.row_is_regular(y)));
        self.planned.clone_from(&next.fingerprints);
        self.stale.reset(cells.len());
        for &place in &self.wrong {
            self.planned[place] = Fingerprint::UNKNOWN;
            if shown.fingerprints[place] != Fingerprint::UNKNOWN {
                self.stale.add(place, bucket(&shown.fingerprints, place, stride));
            }
        }
        self.settled.reset(cells.len());
        for (place, &cell) in self.planned.iter().enumerate() {
            if cell != Fingerprint::UNKNOWN {
                self.settled.add(place, bucket(cells, place, stride));
            }
        }
        self.effort = EFFORT_PER_FRAME;
        true
    }

    /// Fills in `savings`, and returns their sum.
    fn estimate_savings(&mut self, status: &[Status], cells: &[Fingerprint]) -> i32 {
        let stride = self.stride;
        let continues_a_run = |place: usize| {
            place >= stride && cells[place - stride] == cells[place] && status[place - stride] == Status::Wrong
        };
        self.runs.clear();
        self.wrong.iter().filter(|&&place| !continues_a_run(place)).for_each(|&place| self.runs.add(cells[place]));
        self.savings.clear();
        self.savings.resize(cells.len(), 0);
        let mut sum = 0;
        let mut run_length = 0;
        for &place in &self.wrong {
            let cell = cells[place];
            let is_in_run = continues_a_run(place);
            run_length = if is_in_run { run_length + 1 } else { 1 };
            let saving = match is_in_run {
                // Beyond a few cells, a run in a row is repeated or erased, and its length is free.
                true if stride == 1 => i32::from(run_length <= 3),
                // Each further cell of a run in a column takes a line feed and the symbol.
                true => 1 + cell.symbol_cost(),
                // A pen is selected once for all its runs, so each has only a share in that cost. A byte is
                // taken off, so that a close call goes to painting.
                false => cell.run_cost() + cell.pen_cost() / self.runs.count(cell) - 1,
            };
            self.savings[place] = saving as u8;
            sum += saving;
        }
        sum
    }

    #[inline]
    fn is_settled(&self, place: usize) -> bool {
        self.planned[place] != Fingerprint::UNKNOWN
    }

    /// Takes note that a cell is now right, or planned for.
    #[inline]
    pub fn settle(&mut self, place: usize, next: &Screen) {
        if !self.is_settled(place) {
            self.savings[place] = 0;
            self.planned[place] = next.fingerprints[place];
            self.settled.add(place, bucket(&next.fingerprints, place, self.stride));
        }
    }

    /// Finds a large rectangle that belongs at `to`, and that the terminal shows in a wrong place.
    pub fn find_large(&mut self, to: usize, shown: &Screen, next: &Screen) -> Option<RectCopy> {
        let is_wrong = |place: usize| place < self.planned.len() && !self.is_settled(place);
        // A large rectangle needs wrong cells both to the right and below, which a strip one cell thick does not have.
        if !self.is_worth_a_search(to) || !is_wrong(to + 1) || !is_wrong(to + next.width()) {
            return None;
        }
        let mut search = self.begin_search(to, LARGE_SAVING, next);
        self.follow_chain(&mut search, CopySource::Shown, *CHAIN_EFFORT.start(), shown, next);
        search.best.map(|found| found.copy)
    }

    /// Finds the rectangle at `to` that saves most, copied from what is shown or from `source`.
    #[inline]
    pub fn find(&mut self, to: usize, source: CopySource, shown: &Screen, next: &Screen) -> Option<Found> {
        self.effort += EFFORT_PER_CELL;
        if !self.is_worth_a_search(to) {
            return None;
        }
        let mut search = self.begin_search(to, LEAST_SAVING, next);
        for source in [CopySource::Shown, source] {
            // No one search may starve those after it.
            let effort = (self.effort / 8).clamp(*CHAIN_EFFORT.start(), *CHAIN_EFFORT.end());
            self.follow_chain(&mut search, source, effort, shown, next);
        }
        let found = search.best?;
        self.effort += (search.saving_to_beat - RectCopy::COST) * EFFORT_PER_BYTE_SAVED;
        Some(found)
    }

    fn is_worth_a_search(&self, to: usize) -> bool {
        // A cell that saves a byte at most is inside a run, whose start has been searched for already.
        self.effort > 0 && self.savings[to] > 1
    }

    fn begin_search(&mut self, to: usize, saving_to_beat: i32, next: &Screen) -> Search {
        self.effort -= SETUP_EFFORT;
        Search { to, anchor: self.end_of_run(to, next), best: None, saving_to_beat, effort: 0 }
    }

    /// Tries the places in `source` that are like the search's anchor, for as long as `effort` lasts.
    fn follow_chain(&mut self, search: &mut Search, source: CopySource, effort: i32, shown: &Screen, next: &Screen) {
        let chains = if source == CopySource::Shown { &self.stale } else { &self.settled };
        let mut places = chains.places(bucket(&next.fingerprints, search.anchor, self.stride)).peekable();
        if places.peek().is_none() {
            return;
        }
        let cells = match source {
            CopySource::Shown => &shown.fingerprints,
            CopySource::Planned => &self.planned,
            CopySource::Next => &next.fingerprints,
        };
        let target = &next.fingerprints[search.to..];
        let lead = search.anchor - search.to;
        let mut probes = self.probes(search, next);
        search.effort = effort - SETUP_EFFORT;
        for from in places.filter_map(|place| place.checked_sub(lead)) {
            if search.effort < 0 || probes == [None; 2] {
                break;
            }
            search.effort -= 1;
            let matches = |offset: usize| cells.get(from + offset) == Some(&target[offset]);
            if probes.into_iter().flatten().any(matches) && matches(0) && self.grow(search, from, source, cells, next) {
                probes = self.probes(search, next);
            }
        }
        self.effort -= effort - search.effort;
    }

    /// The last cell of the run at `start`, if an unlike cell is to be painted right after it. Otherwise `start`.
    fn end_of_run(&self, start: usize, next: &Screen) -> usize {
        let cells = &next.fingerprints;
        let end = if self.stride == 1 { (start / next.width() + 1) * next.width() } else { cells.len() };
        let unlike =
            (start..end).step_by(self.stride).find(|&place| cells[place] != cells[start] || self.is_settled(place));
        unlike.filter(|&place| !self.is_settled(place)).map_or(start, |place| place - self.stride)
    }

    /// The nearest unsettled cells to the right of the best rectangle and below it, as offsets from its corner.
    /// A place that matches neither is unlikely to do better, and most are ruled out by that alone.
    fn probes(&self, search: &Search, next: &Screen) -> [Option<usize>; 2] {
        let width = next.width();
        let probe = |stride: usize, length: usize, covered: usize| {
            let mut offsets = (covered..length).take(LONGEST_GAP).map(|step| step * stride);
            offsets.find(|&offset| !self.is_settled(search.to + offset))
        };
        let best = search.best.as_ref().map(|found| found.copy);
        [
            probe(1, width - search.to % width, best.map_or(1, |copy| copy.columns)),
            probe(width, next.height() - search.to / width, best.map_or(1, |copy| copy.rows)),
        ]
    }

    /// Grows a rectangle from `from` downwards, a row at a time. A row that matches for fewer columns narrows the whole
    /// rectangle, and what the rows above saved in the lost columns is taken back. Returns whether any of these
    /// rectangles is the new best.
    fn grow(&self, search: &mut Search, from: usize, source: CopySource, cells: &[Fingerprint], next: &Screen) -> bool {
        let width = next.width();
        let to = search.to;
        let columns_apart = (from % width).abs_diff(to % width);
        let rows_apart = (from / width).abs_diff(to / width);
        let mut columns = width - (from % width).max(to % width);
        // In a column, nothing is gained beyond the last cell of the first row that is still to be painted.
        if self.stride > 1 {
            columns = self.savings[to..to + columns].iter().take_while(|&&saving| saving > 0).count();
        }
        let sum = |start: usize, count: usize| {
            self.savings[start..start + count].iter().map(|&saving| i32::from(saving)).sum::<i32>()
        };
        let mut saving = 0;
        let mut idle_rows = 0;
        let mut is_best = false;
        search.effort -= SETUP_EFFORT;
        let regular_rows = self.is_regular[from / width..].iter().zip(&self.is_regular[to / width..]);
        for (row, _) in regular_rows.take_while(|(from, to)| **from && **to).enumerate() {
            let start = row * width;
            // A source that is not painted yet cannot be its own target.
            let allowed =
                if source == CopySource::Next && row >= rows_apart { columns.min(columns_apart) } else { columns };
            let pairs = cells[from + start..][..allowed].iter().zip(&next.fingerprints[to + start..]);
            let matching = pairs.take_while(|(a, b)| a == b).count();
            search.effort -= 4 + matching as i32 / 2;
            if matching == 0 {
                break;
            }
            if matching < columns {
                saving -= (0..row).map(|above| sum(to + above * width + matching, columns - matching)).sum::<i32>();
                columns = matching;
            }
            let gained = sum(to + start, columns);
            saving += gained;
            if saving > search.saving_to_beat {
                search.saving_to_beat = saving;
                search.best = Some(Found { copy: RectCopy { from, to, columns, rows: row + 1 }, source });
                is_best = true;
            }
            idle_rows = if gained == 0 { idle_rows + 1 } else { 0 };
            if idle_rows >= self.stride.min(LONGEST_GAP) {
                break;
            }
        }
        is_best
    }
}
