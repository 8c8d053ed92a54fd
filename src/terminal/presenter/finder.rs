//! Finds pieces of the next frame that are on the screen already, or soon will be.

use super::screen::{Print, Screen};
use super::shift::COPY_COST;

const BUCKET_BITS: u32 = 12;
const END: u32 = u32::MAX;
/// How many cells one search may compare. It bounds the time for maps that repeat themselves most.
const EFFORT: usize = 6000;

/// Where a piece may come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Search {
    /// Large pieces, from cells that are about to be painted over.
    Stale,
    /// Anything on the screen now.
    Shown,
    /// Also what will be there once some more of it is painted.
    Ahead,
}

/// A rectangle whose cells are to be copied. Places are indexes into the screen.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub from: usize,
    pub to: usize,
    pub size: [usize; 2],
    /// The source is as the next frame has it, and some of it may have to be painted first.
    pub from_next: bool,
    saving: i32,
}

/// Places, chained by what lies at them and next to them, newest first.
#[derive(Default)]
struct Chains {
    heads: Vec<u32>,
    earlier: Vec<u32>,
}

impl Chains {
    fn reset(&mut self, places: usize) {
        self.heads.clear();
        self.heads.resize(1 << BUCKET_BITS, END);
        self.earlier.resize(places, END);
    }

    #[inline]
    fn bucket(prints: &[Print], place: usize, stride: usize) -> usize {
        let neighbour = prints.get(place + stride).map_or(0, |print| print.0);
        ((prints[place].0 ^ neighbour.rotate_left(13)).wrapping_mul(0x9e37_79b1) >> (32 - BUCKET_BITS)) as usize
    }

    #[inline]
    fn add(&mut self, prints: &[Print], place: usize, stride: usize) {
        self.earlier[place] = std::mem::replace(&mut self.heads[Self::bucket(prints, place, stride)], place as u32);
    }

    fn places(&self, bucket: usize) -> impl Iterator<Item = usize> {
        let known = |place: u32| (place != END).then_some(place as usize);
        std::iter::successors(known(self.heads[bucket]), move |&place| known(self.earlier[place]))
    }
}

#[derive(Default)]
pub(super) struct Finder {
    /// Cells that are right, and cells that are yet to be painted over.
    settled: Chains,
    stale: Chains,
    /// For each cell, what painting it would cost; 0 if it is right.
    worth: Vec<u8>,
    /// From a cell to the neighbour that it is chained by: along the strip that is to be painted.
    stride: usize,
}

impl Finder {
    pub fn start(&mut self, changed: &[usize], shown: &Screen, next: &Screen) {
        let (width, prints) = (next.width(), &next.prints[..]);
        let in_a_row = changed.windows(2).filter(|pair| pair[0] + 1 == pair[1]).count();
        self.stride = if 2 * in_a_row < changed.len() { width } else { 1 };
        self.worth.clear();
        self.worth.resize(prints.len(), 0);
        self.settled.reset(prints.len());
        self.stale.reset(prints.len());
        for &place in changed {
            let continues_a_run = place
                .checked_sub(self.stride)
                .is_some_and(|before| prints[before] == prints[place] && self.worth[before] > 0);
            self.worth[place] = match continues_a_run {
                true if self.stride == 1 => 1,
                true => 3,
                false => prints[place].weight() as u8,
            };
            if shown.prints[place] != Print::UNKNOWN {
                self.stale.add(&shown.prints, place, self.stride);
            }
        }
        (0..prints.len())
            .filter(|&place| self.worth[place] == 0)
            .for_each(|place| self.settled.add(prints, place, self.stride));
    }

    /// Takes note that a cell is now right.
    #[inline]
    pub fn settle(&mut self, place: usize, next: &Screen) {
        if std::mem::take(&mut self.worth[place]) > 0 {
            self.settled.add(&next.prints, place, self.stride);
        }
    }

    /// The piece with its corner at `to` that saves most.
    pub fn find(&self, to: usize, shown: &Screen, next: &Screen, search: Search) -> Option<Piece> {
        let bucket = Chains::bucket(&next.prints, to, self.stride);
        let least = if search == Search::Stale { 20 * COPY_COST } else { COPY_COST + 4 };
        let mut best = Piece { from: to, to, size: [0, 0], from_next: false, saving: least };
        let sources = [(&self.stale, false), (&self.settled, search == Search::Ahead)];
        for &(chains, from_next) in &sources[..if search == Search::Stale { 1 } else { 2 }] {
            let (source, mut effort) = (if from_next { &next.prints } else { &shown.prints }, 0);
            for from in chains.places(bucket) {
                effort += 4;
                if source[from] == next.prints[to] {
                    effort += self.grow(Piece { from, from_next, ..best }, source, next, &mut best);
                }
                if effort > if search == Search::Stale { EFFORT / 50 } else { EFFORT } {
                    break;
                }
            }
        }
        (best.size[0] > 0).then_some(best)
    }

    /// Tries every height, each as wide as it matches. Returns how many cells it compared.
    #[inline]
    fn grow(&self, seed: Piece, source: &[Print], next: &Screen, best: &mut Piece) -> usize {
        let (width, Piece { from, to, .. }) = (next.width(), seed);
        let apart = [(from % width).abs_diff(to % width), (from / width).abs_diff(to / width)];
        let mut columns = width - (from % width).max(to % width);
        // Nothing is gained beyond the last cell of the first row that is still to be painted.
        if self.stride > 1 {
            columns = columns.min(self.worth[to..to + columns].iter().take_while(|&&worth| worth > 0).count());
        }
        let (mut saving, mut compared, mut idle) = (0, 0, 0);
        let worth =
            |start: usize, end: usize| self.worth[start..end].iter().map(|&worth| i32::from(worth)).sum::<i32>();
        for row in 0..next.height() - from.max(to) / width {
            let (from_row, to_row) = (from + row * width, to + row * width);
            // A source that is not painted yet cannot be its own target.
            let allowed = if seed.from_next && row >= apart[1] { columns.min(apart[0]) } else { columns };
            let pairs = source[from_row..from_row + allowed].iter().zip(&next.prints[to_row..to_row + allowed]);
            let matching = pairs.take_while(|(a, b)| a == b && !a.is_irregular()).count();
            compared += matching + 1;
            if matching == 0 {
                break;
            }
            if matching < columns {
                saving -= (0..row)
                    .map(|above| worth(to + above * width + matching, to + above * width + columns))
                    .sum::<i32>();
                columns = matching;
            }
            let gained = worth(to_row, to_row + columns);
            saving += gained;
            if saving > best.saving {
                *best = Piece { size: [columns, row + 1], saving, ..seed };
            }
            idle = if gained == 0 { idle + 1 } else { 0 };
            if idle > self.stride.min(8) - 1 {
                break;
            }
        }
        compared
    }
}
