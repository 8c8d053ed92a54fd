//! Moves what the terminal already shows, wherever that is cheaper than painting it again.
//!
//! Costs and savings are estimates, in bytes. A positive distance moves the content up or to the left.

use std::ops::Range;

use super::encoder::{Encoder, RectCopy, RowEdit, sequence_length};
use super::fingerprint::Fingerprint;
use super::screen::Screen;

/// About what a change of the scroll region, and a cursor move within a row, cost.
const REGION_COST: i32 = 12;
const MOVE_COST: i32 = 5;

/// A stretch of a row to shift, the cells that this exposes included.
struct Span {
    y: usize,
    columns: Range<usize>,
    /// Bytes saved in painting.
    saving: i32,
    /// Bytes spent on deleting and inserting characters.
    cost: i32,
}

/// What a scroll would save on one row, against painting it in place.
struct RowSaving {
    /// If it gets the content of another row.
    moved: i32,
    /// If it is left empty. This is never more than 0.
    exposed: i32,
}

#[derive(Default)]
pub(super) struct Shifter {
    spans: Vec<Span>,
    row_savings: Vec<RowSaving>,
    /// For each cell of one row, what shifting saves on it.
    cell_savings: Vec<i32>,
}

/// What each cell costs when `shown` is turned into `next`. A run of like cells costs as much as its first.
#[inline]
fn cell_costs(next: &[Fingerprint], shown: &[Fingerprint]) -> impl Iterator<Item = i32> {
    let first = if next[0] == shown[0] { 0 } else { next[0].cost() };
    let rest = next.windows(2).zip(shown.windows(2)).map(|(next, shown)| {
        // There are no branches here, so that the compiler prices several cells at a time.
        let continues_a_run = (next[0] == next[1]) & (next[0] != shown[0]);
        i32::from((next[1] != shown[1]) & !continues_a_run) * next[1].cost()
    });
    std::iter::once(first).chain(rest)
}

fn repaint_cost(next: &[Fingerprint], shown: &[Fingerprint]) -> i32 {
    cell_costs(next, shown).sum()
}

/// What it costs to paint every cell.
fn fresh_cost(next: &[Fingerprint]) -> i32 {
    next[0].cost() + next.windows(2).map(|pair| i32::from(pair[0] != pair[1]) * pair[1].cost()).sum::<i32>()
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

impl Shifter {
    /// Scrolls the range of rows that gains most from it. That leaves out a status line, or a fixed sky. `across`
    /// is the sideways shift that will follow.
    pub fn down(&mut self, shown: &mut Screen, next: &Screen, encoder: &mut Encoder, distance: isize, across: isize) {
        let height = next.height();
        let length = distance.unsigned_abs();
        // Rows are counted from the edge that the content moves towards, so that both directions are one case.
        let row = |index: usize| if distance > 0 { index } else { height - 1 - index };
        let flipped = |rows: Range<usize>| if distance > 0 { rows } else { height - rows.end..height - rows.start };
        let cost = |y: usize, from: usize| match repaint_cost(next.row(y), shown.row(from)) {
            cost if across == 0 => cost,
            cost => cost.min(shifted_cost(next.row(y), shown.row(from), across) + MOVE_COST),
        };
        self.row_savings.clear();
        self.row_savings.extend((0..height).map(|index| {
            let in_place = cost(row(index), row(index));
            let moved = if index + length < height { cost(row(index), row(index + length)) } else { 0 };
            RowSaving { moved: in_place - moved, exposed: in_place - fresh_cost(next.row(row(index))) }
        }));
        if let Some(rows) = best_region(&self.row_savings, length, flipped(encoder.region.clone())).map(flipped) {
            shown.scroll(rows.clone(), distance);
            encoder.scroll(rows, distance);
        }
    }

    /// Shifts each row, or the parts of it between panels, or leaves it to be painted in place.
    pub fn across(
        &mut self,
        shown: &mut Screen,
        next: &Screen,
        encoder: &mut Encoder,
        distance: isize,
        can_copy: bool,
    ) {
        self.spans.clear();
        for y in (0..next.height()).filter(|&y| shown.row_is_regular(y)) {
            self.plan_row(y, next.row(y), shown.row(y), distance);
        }
        if can_copy {
            // One copy shifts a whole stack of spans that have the same columns.
            self.spans.sort_unstable_by_key(|span| (span.columns.start, span.columns.end, span.y));
            for stack in
                self.spans.chunk_by_mut(|above, below| above.columns == below.columns && above.y + 1 == below.y)
            {
                let by_edits: i32 = stack.iter().map(|span| (span.saving - span.cost).max(0)).sum();
                if stack.iter().map(|span| span.saving).sum::<i32>() - RectCopy::COST > by_edits {
                    copy(stack, distance, shown, encoder);
                    stack.iter_mut().for_each(|span| span.saving = 0);
                }
            }
            // The cursor's moves are shortest in reading order.
            self.spans.sort_unstable_by_key(|span| (span.y, span.columns.start));
        }
        for span in self.spans.iter().filter(|span| span.saving > span.cost) {
            delete_and_insert(span, distance, shown, encoder);
        }
    }

    /// Adds the spans of one row that may be worth shifting.
    fn plan_row(&mut self, y: usize, next: &[Fingerprint], shown: &[Fingerprint], distance: isize) {
        let length = distance.unsigned_abs();
        let Columns { to, exposed, .. } = Columns::shifted(next.len(), distance);
        let cost_in_place = repaint_cost(&next[to.clone()], &shown[to]);
        let cost_shifted = shifted_cost(next, shown, distance);
        let edit = sequence_length(length) as i32;
        // A copy leaves the exposed cells as they were; deleting or inserting does not.
        let lost = fresh_cost(&next[exposed.clone()]) - repaint_cost(&next[exposed.clone()], &shown[exposed]);
        let whole = Span { y, columns: 0..next.len(), saving: cost_in_place - cost_shifted, cost: edit + 1 + lost };

        // A part takes an edit at each end, and exposes cells of its own.
        let part_cost = 2 * (edit + MOVE_COST) + next[0].cost() * length.min(4) as i32;
        let first_part = self.spans.len();
        if cost_shifted.min(cost_in_place) > part_cost {
            self.plan_parts(y, next, shown, distance, part_cost);
        }
        let in_parts: i32 = self.spans[first_part..].iter().map(|span| span.saving - span.cost).sum();
        // A row that gains nothing is listed too, since it may join the rows above and below in one copy.
        if (in_parts == 0 && whole.saving >= 0) || whole.saving - whole.cost > in_parts {
            self.spans.truncate(first_part);
            self.spans.push(whole);
        }
    }

    /// For a row in which something stays put: adds the stretches on which shifting saves more than it costs.
    fn plan_parts(&mut self, y: usize, next: &[Fingerprint], shown: &[Fingerprint], distance: isize, cost: i32) {
        let length = distance.unsigned_abs();
        let Columns { from, to, .. } = Columns::shifted(next.len(), distance);
        self.cell_savings.clear();
        self.cell_savings.extend(cell_costs(&next[to.clone()], &shown[to.clone()]));
        cell_costs(&next[to.clone()], &shown[from]).enumerate().for_each(|(x, cost)| self.cell_savings[x] -= cost);

        // A stretch ends where its running sum was highest. That is known once the sum has fallen below 0, or so
        // far below its peak that a new stretch would be cheaper.
        let mut stretch = to.start..to.start;
        let mut sum = 0;
        let mut peak = 0;
        let mut first_free = 0;
        for (x, saving) in to.clone().zip(&self.cell_savings) {
            sum += saving;
            if sum >= peak {
                peak = sum;
                stretch.end = x + 1;
            }
            if sum < 0.max(peak - cost) || x + 1 == to.end {
                let columns = if distance > 0 {
                    stretch.start..stretch.end + length
                } else {
                    stretch.start - length..stretch.end
                };
                if peak > cost && columns.start >= first_free {
                    first_free = columns.end;
                    self.spans.push(Span { y, columns, saving: peak, cost });
                }
                stretch = x + 1..x + 1;
                sum = 0;
                peak = 0;
            }
        }
    }
}

/// The rows that save most if they scroll towards row 0 by `length`, if any save enough.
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

fn delete_and_insert(Span { y, columns, .. }: &Span, distance: isize, shown: &mut Screen, encoder: &mut Encoder) {
    let width = shown.width();
    let length = distance.unsigned_abs();
    // The edit at the span's end keeps the rest of the row in its place. Deleting goes first, so nothing falls off.
    let start = Some(columns.start);
    let end = (columns.end < width).then(|| columns.end - length);
    if let Some(x) = if distance > 0 { start } else { end } {
        encoder.edit_row(x, *y, length, RowEdit::Delete);
    }
    if let Some(x) = if distance > 0 { end } else { start } {
        encoder.edit_row(x, *y, length, RowEdit::Insert);
    }
    shown.shift(y * width + columns.start..y * width + columns.end, distance);
}

fn copy(stack: &[Span], distance: isize, shown: &mut Screen, encoder: &mut Encoder) {
    let width = shown.width();
    let start = |span: &Span| span.y * width + span.columns.start;
    let Columns { from, to, .. } = Columns::shifted(stack[0].columns.len(), distance);
    let corner = start(&stack[0]);
    encoder.copy(RectCopy { from: corner + from.start, to: corner + to.start, columns: to.len(), rows: stack.len() });
    for span in stack {
        shown.shift_by_copy(start(span)..start(span) + span.columns.len(), distance);
    }
}
