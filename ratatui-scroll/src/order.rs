//! The order in which runs are painted.
//!
//! A change of colour costs up to 36 bytes and a cursor move 9 at most, and a screen often has few colours in many
//! places. So the runs of one pen are painted together, and the next pen keeps one of the two colours if it can.

use foldhash::HashMap;

use crate::encoder::Encoder;
use crate::pen::Pen;
use crate::runs::Run;

/// Each run is in four circular lists, each in reading order: of all runs, of those with its pen, with its
/// background, and with its foreground.
const LISTS: usize = 4;

/// A run's neighbours in one list.
#[derive(Clone, Copy)]
struct Neighbors {
    before: u32,
    after: u32,
}

#[derive(Default)]
pub(crate) struct PenOrder {
    links: Vec<[Neighbors; LISTS]>,
    /// The first run of each list, by the list's key.
    firsts: HashMap<u64, u32>,
}

impl PenOrder {
    /// Paints every run. The next run is always the cheapest of the runs that follow the last one in its four lists.
    pub fn paint(&mut self, runs: &[Run], encoder: &mut Encoder, mut paint: impl FnMut(&Run, &mut Encoder)) {
        self.link(runs);
        let mut candidates = keys(encoder.state.pen).map(|key| self.firsts.get(&key).copied().unwrap_or(0));
        let mut last = None;
        for _ in runs {
            let chosen = cheapest(candidates, last, runs, encoder);
            paint(&runs[chosen as usize], encoder);
            candidates = self.unlink(chosen);
            last = Some(chosen);
        }
    }

    fn link(&mut self, runs: &[Run]) {
        self.links.clear();
        self.firsts.clear();
        for (index, run) in (0..).zip(runs) {
            self.links.push([Neighbors { before: index, after: index }; LISTS]);
            for (list, key) in keys(run.pen).into_iter().enumerate() {
                let first = if key == ALL_RUNS { 0 } else { *self.firsts.entry(key).or_insert(index) };
                let last = self.links[first as usize][list].before;
                self.links[index as usize][list] = Neighbors { before: last, after: first };
                self.links[last as usize][list].after = index;
                self.links[first as usize][list].before = index;
            }
        }
    }

    /// Takes a run out of its lists, and returns the runs that followed it.
    fn unlink(&mut self, index: u32) -> [u32; LISTS] {
        let links = self.links[index as usize];
        for (list, Neighbors { before, after }) in links.into_iter().enumerate() {
            self.links[before as usize][list].after = after;
            self.links[after as usize][list].before = before;
        }
        links.map(|link| link.after)
    }
}

const ALL_RUNS: u64 = 0;

/// Names the lists that a pen's runs are in.
fn keys(pen: Pen) -> [u64; LISTS] {
    // The top bits tell the lists apart. A packed colour has 29 bits, so no colour equals the value that stands for a
    // pen with no foreground.
    let fg = pen.fg.map_or(1 << 29, |fg| u64::from(fg.0));
    let bg = u64::from(pen.bg.0);
    [ALL_RUNS, 1 << 60 | fg << 30 | bg, 2 << 60 | bg, 3 << 60 | fg]
}

/// Returns the candidate that takes fewest bytes to reach, in pen change and cursor move. A list in which the `last`
/// run was alone offers that run again, so `last` is passed over.
#[inline]
fn cheapest(candidates: [u32; LISTS], last: Option<u32>, runs: &[Run], encoder: &Encoder) -> u32 {
    let mut best = u32::MAX;
    let mut best_cost = usize::MAX;
    for index in candidates {
        if Some(index) == last || index == best {
            continue;
        }
        let run = &runs[index as usize];
        let pen_cost = encoder.state.pen.distance(run.pen);
        // The move takes longer to price, and seldom needs to be.
        if pen_cost < best_cost {
            let cost = pen_cost + encoder.distance(run.x, run.y);
            if cost < best_cost {
                best = index;
                best_cost = cost;
            }
        }
    }
    best
}
