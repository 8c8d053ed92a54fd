//! Finds how far the content has moved, for a program that does not say.
//!
//! A few short *windows* of changed cells are looked up in what the terminal shows. Each place where one is found is
//! a vote for a scroll. Text repeats itself, so the leaders are then checked against every changed cell.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::fingerprint::{Fingerprint, with_previous};
use crate::screen::Screen;

/// How many cells a window has.
const WINDOW: usize = 5;
/// About how many windows are looked up.
const SAMPLES: usize = 64;
const START_BITS: u32 = 12;
/// How many of the scrolls with most votes are checked.
const LEADERS: usize = 8;
/// A scroll that puts fewer cells right cannot repay its own bytes.
const FEWEST_CELLS: usize = 8;
/// The scrolls by one cell are always checked, since a picture with little detail gives few votes.
const SINGLE_STEPS: [Scroll; 4] = [Scroll::new(0, 1), Scroll::new(0, -1), Scroll::new(1, 0), Scroll::new(-1, 0)];

/// How far the view has scrolled since the last frame. The content has moved the other way on the screen.
///
/// A scroll is only a hint: a wrong one may cost bytes, but never makes a cell wrong. The encoder finds for itself
/// which parts of the screen have moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scroll {
    /// How many columns the view has moved to the right, or to the left if negative.
    pub columns: i64,
    /// How many rows the view has moved down, or up if negative.
    pub rows: i64,
}

impl Scroll {
    /// Makes a scroll of the view by `columns` to the right and `rows` down.
    pub const fn new(columns: i64, rows: i64) -> Self {
        Self { columns, rows }
    }
}

#[derive(Default)]
pub(crate) struct ScrollFinder {
    /// The first scroll that the last frame was shifted by.
    pub likely: Option<Scroll>,
    changed_rows: Vec<usize>,
    /// The column and row of each window, by its hash.
    samples: HashMap<u64, (usize, usize)>,
    /// For each hash of two cells, whether a sampled window starts with them. Testing it rules out most places faster
    /// than a look-up in `samples` would.
    starts: Vec<bool>,
    votes: HashMap<(i64, i64), u32>,
}

impl ScrollFinder {
    /// The likeliest scrolls from `shown` to `next`, best first.
    pub fn find(&mut self, shown: &Screen, next: &Screen) -> Vec<Scroll> {
        self.changed_rows.clear();
        let mut changed_runs = 0;
        for y in 0..next.height() {
            let runs = with_previous(next.row(y))
                .zip(shown.row(y))
                .map(|((cell, after), old)| (cell != after) & (cell != old));
            let runs = runs.map(u32::from).sum::<u32>() as usize;
            // A row in which only an exposed cell or two differ has nothing to find.
            if runs > 2 {
                self.changed_rows.push(y);
                changed_runs += runs;
            }
        }
        if changed_runs < FEWEST_CELLS {
            return Vec::new();
        }
        // A key that is held, or a wheel, scrolls as it did the last time. If that explains the frame, no search is needed.
        let explains_frame = |&scroll: &Scroll| 4 * self.cells_put_right(scroll, shown, next) > 3 * changed_runs;
        if let Some(scroll) = self.likely.filter(explains_frame) {
            return vec![scroll];
        }
        self.take_samples(changed_runs, shown, next);
        self.vote(shown);

        let mut votes = Vec::from_iter(self.votes.drain());
        let rank =
            |&((columns, rows), count): &((i64, i64), u32)| (Reverse(count), columns.abs() + rows.abs(), columns, rows);
        if votes.len() > LEADERS {
            votes.select_nth_unstable_by_key(LEADERS, rank);
            votes.truncate(LEADERS);
        }
        votes.sort_unstable_by_key(rank);
        let leaders = votes.into_iter().map(|((columns, rows), _)| Scroll::new(columns, rows));
        let mut scored: Vec<_> = SINGLE_STEPS
            .into_iter()
            .chain(leaders.filter(|scroll| *scroll != Scroll::default() && !SINGLE_STEPS.contains(scroll)))
            .map(|scroll| (self.cells_put_right(scroll, shown, next), scroll))
            .filter(|&(cells, _)| cells >= FEWEST_CELLS)
            .collect();
        // The sort is stable, so a tie goes to a single step, or else to the scroll with most votes.
        scored.sort_by_key(|&(cells, _)| Reverse(cells));
        scored.into_iter().map(|(_, scroll)| scroll).collect()
    }

    /// Takes windows that start at changed cells, evenly spread over them.
    fn take_samples(&mut self, changed_runs: usize, shown: &Screen, next: &Screen) {
        let spacing = changed_runs / SAMPLES;
        self.samples.clear();
        self.starts.clear();
        self.starts.resize(1 << START_BITS, false);
        let mut wait = 0;
        for &y in &self.changed_rows {
            let row = next.row(y);
            for (x, _) in row.iter().zip(shown.row(y)).enumerate().filter(|(_, (new, old))| new != old) {
                if wait > 0 {
                    wait -= 1;
                } else if let Some(window) = row.get(x..x + WINDOW).filter(|window| window[0] != window[1]) {
                    // A window that starts with two like cells is passed over, since it would be found almost anywhere.
                    self.samples.entry(hash(window)).or_insert((x, y));
                    self.starts[start_slot(&window[0], &window[1])] = true;
                    wait = spacing;
                }
            }
        }
    }

    fn vote(&mut self, shown: &Screen) {
        // Only changed rows are searched, since content that has moved has left its old row changed too.
        for &y in &self.changed_rows {
            let row = shown.row(y);
            for (x, (first, second)) in with_previous(row).enumerate() {
                if self.starts[start_slot(first, second)]
                    && let Some(window) = row.get(x..x + WINDOW)
                    && let Some(&(to_x, to_y)) = self.samples.get(&hash(window))
                {
                    *self.votes.entry((x as i64 - to_x as i64, y as i64 - to_y as i64)).or_default() += 1;
                }
            }
        }
    }

    /// How many changed cells a scroll would put right. A run of like cells counts once, since it is cheap to paint.
    fn cells_put_right(&self, scroll: Scroll, shown: &Screen, next: &Screen) -> usize {
        if scroll.columns.unsigned_abs() >= next.width() as u64 {
            return 0;
        }
        let from = scroll.columns.max(0) as usize;
        let to = (-scroll.columns).max(0) as usize;
        let in_row = |&y: &usize| {
            let source = y.checked_add_signed(scroll.rows as isize).filter(|&source| source < next.height())?;
            let wanted = with_previous(&next.row(y)[to..]);
            let cells = wanted.zip(&shown.row(y)[to..]).zip(&shown.row(source)[from..]);
            let put_right =
                cells.map(|(((cell, after), old), moved)| (cell != after) & (cell != old) & (cell == moved));
            Some(put_right.map(u32::from).sum::<u32>() as usize)
        };
        self.changed_rows.iter().filter_map(in_row).sum()
    }
}

#[inline]
fn start_slot(first: &Fingerprint, second: &Fingerprint) -> usize {
    ((first.bits() ^ second.bits() << 7) >> (32 - START_BITS)) as usize
}

#[inline]
fn hash(window: &[Fingerprint]) -> u64 {
    window.iter().fold(0, |hash, cell| hash.rotate_left(13) ^ u64::from(cell.bits()))
}
