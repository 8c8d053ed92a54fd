//! Moves what the terminal already shows, wherever that is cheaper than painting it again.
//!
//! Costs and savings are estimates, in bytes. A positive distance moves the content up or to the left.

mod horizontal;
mod vertical;

use std::ops::Range;

pub(crate) use self::horizontal::HorizontalShifter;
pub(crate) use self::vertical::VerticalShifter;
use crate::fingerprint::{Fingerprint, with_previous};

/// About how many bytes a change of the scroll region (DECSTBM) takes.
const REGION_COST: i32 = 12;
/// About how many bytes a cursor move within a row takes.
const MOVE_COST: i32 = 5;

/// What each cell costs when `shown` is turned into `next`. A run of like cells costs as much as its first.
#[inline]
fn cell_costs(next: &[Fingerprint], shown: &[Fingerprint]) -> impl Iterator<Item = i32> {
    let first = if next[0] == shown[0] { 0 } else { next[0].cost() };
    let rest = with_previous(next).zip(with_previous(shown)).map(|((next_before, next), (shown_before, shown))| {
        // The price is computed without branches, so that the compiler prices several cells at a time.
        let continues_a_run = (next_before == next) & (next_before != shown_before);
        i32::from((next != shown) & !continues_a_run) * next.cost()
    });
    std::iter::once(first).chain(rest)
}

fn repaint_cost(next: &[Fingerprint], shown: &[Fingerprint]) -> i32 {
    cell_costs(next, shown).sum()
}

/// What it costs to paint every cell.
fn fresh_cost(next: &[Fingerprint]) -> i32 {
    next[0].cost() + with_previous(next).map(|(before, cell)| i32::from(before != cell) * cell.cost()).sum::<i32>()
}

/// What a shift does to the columns of a row.
struct Columns {
    from: Range<usize>,
    to: Range<usize>,
    exposed: Range<usize>,
}

impl Columns {
    fn shifted(width: usize, distance: isize) -> Self {
        let length = distance.unsigned_abs();
        if distance > 0 {
            Self { from: length..width, to: 0..width - length, exposed: width - length..width }
        } else {
            Self { from: 0..width - length, to: length..width, exposed: 0..length }
        }
    }
}

/// The cost of a row after the whole of it is shifted, without the shift itself and the cells that it exposes.
fn shifted_cost(next: &[Fingerprint], shown: &[Fingerprint], distance: isize) -> i32 {
    let Columns { from, to, .. } = Columns::shifted(next.len(), distance);
    repaint_cost(&next[to], &shown[from])
}
