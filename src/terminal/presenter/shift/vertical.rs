//! Shifts up and down, by scrolling a region.

use std::ops::Range;

use super::{MOVE_COST, REGION_COST, fresh_cost, repaint_cost, shifted_cost};
use crate::terminal::presenter::encoder::Encoder;
use crate::terminal::presenter::fingerprint::Fingerprint;
use crate::terminal::presenter::screen::Screen;

/// What a scroll would save on one row, against painting it in place.
struct RowSaving {
    /// If it gets the content of another row.
    moved: i32,
    /// If it is left empty. This is never more than 0.
    exposed: i32,
}

#[derive(Default)]
pub(in crate::terminal::presenter) struct VerticalShifter {
    row_savings: Vec<RowSaving>,
}

impl VerticalShifter {
    /// Scrolls the range of rows that gains most from it. That leaves out a status line, or a fixed sky.
    ///
    /// Each row is priced in place, with the content that a scroll would bring it, and empty. [`best_region`] then
    /// picks the scroll region whose rows save most in sum. With a `distance` of 1:
    ///
    /// ```text
    /// shown    next     after the scroll
    /// sky      sky      sky       outside the region
    /// A        B        B       ┐ moved
    /// B        C        C       │ moved
    /// C        D                ┘ exposed, and left to be painted
    /// status   status   status    outside the region
    /// ```
    ///
    /// `across` is the horizontal shift that will follow. On a diagonal, rows match only after both.
    pub fn shift(&mut self, shown: &mut Screen, next: &Screen, encoder: &mut Encoder, distance: isize, across: isize) {
        let height = next.height();
        let length = distance.unsigned_abs();
        // The search knows only scrolls towards index 0. For the other way it sees the screen upside down. Each of
        // these two converts from its indexes to the screen's rows, and back.
        let orient_row = |index: usize| if distance > 0 { index } else { height - 1 - index };
        let orient_range =
            |rows: Range<usize>| if distance > 0 { rows } else { height - rows.end..height - rows.start };

        self.row_savings.clear();
        for index in 0..height {
            let wanted = next.row(orient_row(index));
            let cost_from = |source: usize| row_cost(wanted, shown.row(orient_row(source)), across);
            let cost_in_place = cost_from(index);
            // The last rows have nothing to move into them. They can only be exposed, so this is never read.
            let cost_moved = if index + length < height { cost_from(index + length) } else { 0 };
            self.row_savings
                .push(RowSaving { moved: cost_in_place - cost_moved, exposed: cost_in_place - fresh_cost(wanted) });
        }

        let current_region = orient_range(encoder.region.clone());
        if let Some(region) = best_region(&self.row_savings, length, current_region) {
            let rows = orient_range(region);
            encoder.scroll(rows.clone(), distance);
            shown.scroll(rows, distance, encoder.state.pen);
        }
    }
}

/// What it costs to turn one row into another, with a horizontal shift by `across` first if that is cheaper.
fn row_cost(next: &[Fingerprint], shown: &[Fingerprint], across: isize) -> i32 {
    let unshifted = repaint_cost(next, shown);
    if across == 0 { unshifted } else { unshifted.min(shifted_cost(next, shown, across) + MOVE_COST) }
}

/// The rows that save most if they scroll towards row 0 by `length`, if any save more than the scroll costs.
///
/// A region saves `exposed` on its last `length` rows and `moved` on the rest. The `current` region costs nothing to
/// set, and the whole screen nothing to undo, so those two are tried besides the ones that the search finds.
fn best_region(rows: &[RowSaving], length: usize, current: Range<usize>) -> Option<Range<usize>> {
    let exposed = |end: usize| rows[end - length..end].iter().map(|row| row.exposed).sum::<i32>();
    let mut best = None;
    let mut best_saving = MOVE_COST + length as i32;
    let mut consider = |region: Range<usize>, moved: i32| {
        // A region that leaves rows out will have to be undone before those can shift sideways.
        let changes = i32::from(region != current) + i32::from(region.len() < rows.len());
        let saving = moved + exposed(region.end) - changes * REGION_COST;
        if saving > best_saving {
            best_saving = saving;
            best = Some(region);
        }
    };
    for region in [current.clone(), 0..rows.len()].into_iter().filter(|region| region.len() > length) {
        consider(region.clone(), rows[region.start..region.end - length].iter().map(|row| row.moved).sum());
    }
    // Kadane's algorithm: the best region that ends at each row starts after the last point where the sum was negative.
    let mut start = 0;
    let mut sum = 0;
    for (last, row) in rows[..rows.len() - length].iter().enumerate() {
        if sum < 0 {
            start = last;
            sum = 0;
        }
        sum += row.moved;
        consider(start..last + 1 + length, sum);
    }
    best
}
