//! Shifts up and down, by scrolling a scroll region (DECSTBM).

use std::ops::Range;

use super::{Columns, MOVE_COST, REGION_COST, fresh_cost, repaint_cost, shifted_cost};
use crate::encoder::{Encoder, ScrollArea};
use crate::fingerprint::Fingerprint;
use crate::screen::Screen;

/// About how many bytes it takes to turn left and right margins (DECLRMM) on and off.
const MARGIN_MODE_COST: i64 = 20;
/// About how many bytes it takes to set the margins (DECSLRM) for one area.
const MARGINS_COST: i64 = 16;
/// The least width of a band. A narrower strip beside a panel is painted again with the panel's own columns.
const LEAST_BAND_COLUMNS: usize = 4;
/// More bands than this mean that nothing like a panel is there.
const MOST_BANDS: usize = 9;

/// How far the content moves: by this scroll, and by the horizontal shift that will follow it.
#[derive(Clone, Copy)]
struct Motion {
    distance: isize,
    across: isize,
}

impl Motion {
    /// Converts between the search's indexes and the screen's rows, in either direction. The search knows only scrolls
    /// towards index 0, so for the other way it sees the screen upside down.
    fn orient(self, rows: Range<usize>, height: usize) -> Range<usize> {
        if self.distance > 0 { rows } else { height - rows.end..height - rows.start }
    }
}

/// Rows to scroll, and the bytes that this saves.
struct Region {
    rows: Range<usize>,
    saving: i64,
}

/// What a scroll would save on one row, against painting it in place.
struct RowSaving {
    /// The saving if the row gets the content of another row.
    moved: i64,
    /// The saving if the row is left empty, which is never more than 0.
    exposed: i64,
}

impl RowSaving {
    /// The price of a row that must not move. No other rows can make up for it, so no region holds such a row.
    const FORBIDDEN: Self = Self { moved: -(1 << 40), exposed: -(1 << 40) };
}

#[derive(Default)]
pub(crate) struct VerticalShifter {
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
    ///
    /// With left and right margins, the same is tried for each of the [`bands`] by itself, so that a panel can stay.
    pub fn shift(
        &mut self,
        shown: &mut Screen,
        next: &Screen,
        fixed_rows: &[bool],
        encoder: &mut Encoder,
        distance: isize,
        across: isize,
    ) {
        let motion = Motion { distance, across };
        self.price_rows(0..next.width(), shown, next, fixed_rows, motion);
        let current = motion.orient(encoder.region.clone(), next.height());
        let whole_rows = best_region(&self.row_savings, distance.unsigned_abs(), current);

        // A terminal with rectangle copy (DECCRA) puts a panel back for less than margins cost.
        if encoder.capabilities.margins && !encoder.capabilities.copy {
            let mut areas = Vec::new();
            let mut saving = -MARGIN_MODE_COST;
            for band in bands(shown, next, motion) {
                self.price_rows(band.clone(), shown, next, fixed_rows, motion);
                for region in best_regions(&self.row_savings, distance.unsigned_abs()) {
                    saving += region.saving - MARGINS_COST;
                    areas.push(ScrollArea { columns: band.clone(), rows: motion.orient(region.rows, next.height()) });
                }
            }
            if saving > whole_rows.as_ref().map_or(0, |region| region.saving) {
                encoder.scroll_between_margins(&areas, distance);
                return areas.iter().for_each(|area| shown.scroll_area(area, distance));
            }
        }
        if let Some(region) = whole_rows {
            let rows = motion.orient(region.rows, next.height());
            encoder.scroll(rows.clone(), distance);
            shown.scroll(rows, distance, encoder.state.pen);
        }
    }

    /// Prices some columns of each row, in the order of [`Motion::orient`].
    fn price_rows(
        &mut self,
        columns: Range<usize>,
        shown: &Screen,
        next: &Screen,
        fixed_rows: &[bool],
        motion: Motion,
    ) {
        let (height, length) = (next.height(), motion.distance.unsigned_abs());
        let row = |index: usize| motion.orient(index..index + 1, height).start;
        self.row_savings.clear();
        for index in 0..height {
            if fixed_rows[row(index)] {
                self.row_savings.push(RowSaving::FORBIDDEN);
                continue;
            }
            let wanted = &next.row(row(index))[columns.clone()];
            let cost_from = |source: usize| row_cost(wanted, &shown.row(row(source))[columns.clone()], motion.across);
            let cost_in_place = cost_from(index);
            // The last rows have nothing to move into them. They can only be exposed, so their `moved` is never read.
            let cost_moved = if index + length < height { cost_from(index + length) } else { 0 };
            let [moved, exposed] = [cost_moved, fresh_cost(wanted)].map(|cost| i64::from(cost_in_place - cost));
            self.row_savings.push(RowSaving { moved, exposed });
        }
    }
}

/// Splits the screen's columns into bands, at the sides of whatever does not move with the rest, such as a panel.
/// Returns no bands if everything moves together, or if there would be too many.
fn bands(shown: &Screen, next: &Screen, Motion { distance, across }: Motion) -> Vec<Range<usize>> {
    let (width, height) = (next.width(), next.height());
    let Columns { from, to, .. } = Columns::shifted(width, across);
    let mut is_missed = vec![false; width];
    for y in 0..height {
        let Some(source) = y.checked_add_signed(distance).filter(|&source| source < height) else { continue };
        let misses =
            || next.row(y)[to.clone()].iter().zip(&shown.row(source)[from.clone()]).map(|(new, old)| new != old);
        // A row that the scroll gets wrong nearly everywhere, such as a status line, says nothing about columns.
        if (1..to.len() * 7 / 8).contains(&misses().map(usize::from).sum()) {
            is_missed[to.clone()].iter_mut().zip(misses()).for_each(|(column, miss)| *column |= miss);
        }
    }

    // A run of columns that move well becomes a band if it is wide enough. What lies between those is a band too.
    let least_width = LEAST_BAND_COLUMNS.max(across.unsigned_abs() + 1);
    let mut edges = vec![0, width];
    let mut x = 0;
    for run in is_missed.chunk_by(bool::eq) {
        if !run[0] && run.len() >= least_width {
            edges.extend([x, x + run.len()]);
        }
        x += run.len();
    }
    edges.sort_unstable();
    edges.dedup();
    let cuts_symbol = |&x: &usize| (0..height).any(|y| shown.row(y).get(x) == Some(&Fingerprint::TAIL));
    if !(2..=MOST_BANDS).contains(&(edges.len() - 1)) || edges.iter().any(cuts_symbol) {
        return Vec::new();
    }
    // Margins need two columns, and pricing needs more than the shift across takes away.
    edges.windows(2).map(|pair| pair[0]..pair[1]).filter(|band| band.len() > across.unsigned_abs().max(1)).collect()
}

/// What it costs to turn one row into another, with a horizontal shift by `across` first if that is cheaper.
fn row_cost(next: &[Fingerprint], shown: &[Fingerprint], across: isize) -> i32 {
    let unshifted = repaint_cost(next, shown);
    if across == 0 { unshifted } else { unshifted.min(shifted_cost(next, shown, across) + MOVE_COST) }
}

/// The best region, and the best above and below it, since content may scroll on both sides of a band's panel.
fn best_regions(rows: &[RowSaving], length: usize) -> Vec<Region> {
    let best_within = |part: Range<usize>| {
        let region = (part.len() > length).then(|| best_region(&rows[part.clone()], length, 0..0))??;
        let rows = part.start + region.rows.start..part.start + region.rows.end;
        (region.saving > MARGINS_COST).then_some(Region { rows, ..region })
    };
    let Some(best) = best_within(0..rows.len()) else { return Vec::new() };
    let sides = [0..best.rows.start, best.rows.end..rows.len()].map(best_within);
    sides.into_iter().flatten().chain([best]).collect()
}

/// The rows that save most if they scroll towards row 0 by `length`, if any save more than the scroll costs.
///
/// A region saves `exposed` on its last `length` rows and `moved` on the rest. The `current` region costs nothing to
/// set, and the whole screen nothing to undo, so those two are tried besides the ones that the search finds.
fn best_region(rows: &[RowSaving], length: usize, current: Range<usize>) -> Option<Region> {
    let exposed = |end: usize| rows[end - length..end].iter().map(|row| row.exposed).sum::<i64>();
    let mut best = None;
    let mut best_saving = i64::from(MOVE_COST) + length as i64;
    let mut consider = |region: Range<usize>, moved: i64| {
        // A region that leaves rows out will have to be undone before those can shift sideways.
        let changes = i32::from(region != current) + i32::from(region.len() < rows.len());
        let saving = moved + exposed(region.end) - i64::from(changes * REGION_COST);
        if saving > best_saving {
            best_saving = saving;
            best = Some(Region { rows: region, saving });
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
