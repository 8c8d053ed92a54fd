//! Moves what the terminal already shows, wherever that is cheaper than painting it again.

use std::ops::Range;

use super::screen::{Print, Screen};
use super::wire::{Wire, sequence_length};

/// About what a rectangle copy, a change of the scroll region, and a cursor move within a row cost in bytes.
pub(super) const COPY_COST: i32 = 22;
const REGION_COST: i32 = 12;
const MOVE_COST: i32 = 5;

/// A stretch of a row to shift, the cells that this exposes included.
#[derive(Clone)]
struct Span {
    y: usize,
    columns: Range<usize>,
    /// Bytes saved in painting, and bytes spent on deleting and inserting characters.
    saving: i32,
    cost: i32,
}

#[derive(Default)]
pub(super) struct Shifter {
    spans: Vec<Span>,
    /// For each row, the bytes saved if it moves, and if it is exposed.
    savings: Vec<[i32; 2]>,
}

/// About how many bytes it takes to turn `shown` into `next`. A run of like cells costs as much as one.
#[inline]
fn repaint_cost(next: &[Print], shown: &[Print]) -> i32 {
    let (Some(&first), Some(&first_shown)) = (next.first(), shown.first()) else { return 0 };
    let pairs = next.iter().zip(shown);
    let rest = pairs
        .clone()
        .zip(pairs.skip(1))
        .map(|((&left, &left_shown), (&cell, &cell_shown))| cell_cost([left, cell], [left_shown, cell_shown]));
    rest.sum::<i32>() + i32::from(first != first_shown) * first.weight()
}

/// The cost of the second of two neighbours.
#[inline]
fn cell_cost(next: [Print; 2], shown: [Print; 2]) -> i32 {
    let continues_a_run = (next[0] == next[1]) & (next[0] != shown[0]);
    i32::from((next[1] != shown[1]) & !continues_a_run) * next[1].weight()
}

fn fresh_cost(next: &[Print]) -> i32 {
    next.chunk_by(|a, b| a == b).map(|run| run[0].weight()).sum()
}

/// For a row whose content moves left by `distance`: the columns that get moved cells, and where those come from.
fn moved_columns(width: usize, distance: isize) -> (Range<usize>, Range<usize>) {
    let (first, rest) = (0..width - distance.unsigned_abs(), distance.unsigned_abs()..width);
    if distance > 0 { (first, rest) } else { (rest, first) }
}

/// The cost of a row after the whole of it is shifted, without the shift itself and the cells that it exposes.
fn shifted_cost(next: &[Print], shown: &[Print], distance: isize) -> i32 {
    let (to, from) = moved_columns(next.len(), distance);
    repaint_cost(&next[to], &shown[from])
}

impl Shifter {
    /// Scrolls the run of rows that gains most from it. That leaves out a status line, or a fixed sky.
    pub fn down(&mut self, shown: &mut Screen, next: &Screen, wire: &mut Wire, distance: isize, across: isize) {
        let (height, length) = (next.height(), distance.unsigned_abs());
        let cost = |y: usize, from: usize| match repaint_cost(next.row(y), shown.row(from)) {
            cost if across == 0 => cost,
            cost => cost.min(shifted_cost(next.row(y), shown.row(from), across) + MOVE_COST),
        };
        // Counted from the edge that the content moves towards, so that both directions are one case.
        let row = |index: usize| if distance > 0 { index } else { height - 1 - index };
        self.savings.clear();
        self.savings.extend((0..height).map(|index| {
            let staying = cost(row(index), row(index));
            let moving = if index + length < height { cost(row(index), row(index + length)) } else { 0 };
            [staying - moving, staying]
        }));
        let exposure = |end: usize| {
            (end - length..end).map(|index| self.savings[index][1] - fresh_cost(next.row(row(index)))).sum::<i32>()
        };
        let on_screen = |rows: Range<usize>| if distance > 0 { rows } else { height - rows.end..height - rows.start };

        let current = on_screen(wire.region.clone());
        let mut best = (MOVE_COST + length as i32, None);
        if current.len() > length {
            let saving = self.savings[current.start..current.end - length].iter().map(|saving| saving[0]).sum::<i32>()
                + exposure(current.end);
            best = if saving > best.0 { (saving, Some(current)) } else { best };
        }
        let (mut start, mut sum) = (0, 0);
        for last in 0..height - length {
            (start, sum) = if sum < 0 { (last, 0) } else { (start, sum) };
            sum += self.savings[last][0];
            // Exposing rows never saves anything, so it need not be priced for a run that cannot win.
            let end = last + 1 + length;
            if sum - REGION_COST > best.0 && sum + exposure(end) - REGION_COST > best.0 {
                best = (sum + exposure(end) - REGION_COST, Some(start..end));
            }
        }
        if let Some(rows) = best.1.map(on_screen) {
            let width = next.width();
            let exposed = shown.slide(rows.start * width..rows.end * width, distance * width as isize);
            shown.forget(exposed);
            wire.scroll(rows, distance);
        }
    }

    /// Shifts each row, or the parts of it between panels, or leaves it to be painted in place.
    pub fn across(&mut self, shown: &mut Screen, next: &Screen, wire: &mut Wire, distance: isize, can_copy: bool) {
        self.spans.clear();
        for y in (0..next.height()).filter(|&y| shown.row_is_regular(y)) {
            self.plan_row(y, next.row(y), shown.row(y), distance);
        }
        if can_copy {
            self.spans.sort_unstable_by_key(|span| (span.columns.start, span.columns.end, span.y));
        }
        for stack in self.spans.chunk_by(|above, below| above.columns == below.columns && above.y + 1 == below.y) {
            let singly: i32 = stack.iter().map(|span| (span.saving - span.cost).max(0)).sum();
            if can_copy && stack.iter().map(|span| span.saving).sum::<i32>() - COPY_COST > singly {
                copy(stack, distance, shown, wire);
            } else {
                stack
                    .iter()
                    .filter(|span| span.saving > span.cost)
                    .for_each(|span| delete_and_insert(span, distance, shown, wire));
            }
        }
    }

    fn plan_row(&mut self, y: usize, next: &[Print], shown: &[Print], distance: isize) {
        let (width, length) = (next.len(), distance.unsigned_abs());
        let (to, from) = moved_columns(width, distance);
        let exposed = if distance > 0 { to.end..width } else { 0..to.start };
        let left_over = shifted_cost(next, shown, distance);
        let edit = sequence_length(length) as i32;
        // A copy leaves the exposed cells as they were; deleting or inserting does not.
        let lost = fresh_cost(&next[exposed.clone()]) - repaint_cost(&next[exposed.clone()], &shown[exposed]);
        let saving = repaint_cost(&next[to.clone()], &shown[to.clone()]) - left_over;
        let whole = Span { y, columns: 0..width, saving, cost: edit + 1 + lost };
        let part_cost = 2 * (edit + MOVE_COST) + next[0].weight() * length.min(4) as i32;
        if left_over <= part_cost {
            return self.spans.extend((saving >= 0).then_some(whole));
        }

        // Something in the row stays put. Find the stretches over which the saving climbs by more than a shift costs.
        let first_part = self.spans.len();
        let (mut start, mut sum, mut peak) = (to.start, 0, (0, to.start));
        for x in to.clone() {
            let left = x.max(to.start + 1) - 1;
            let cell = [if x == left { Print::UNKNOWN } else { next[left] }, next[x]];
            let source = |x: usize| shown[x - to.start + from.start];
            sum += cell_cost(cell, [shown[left], shown[x]]) - cell_cost(cell, [source(left), source(x)]);
            peak = if sum >= peak.0 { (sum, x + 1) } else { peak };
            if sum < 0 || sum < peak.0 - part_cost || x + 1 == to.end {
                let columns = if distance > 0 { start..peak.1 + length } else { start - length..peak.1 };
                let is_clear =
                    self.spans[first_part..].last().is_none_or(|previous| previous.columns.end <= columns.start);
                if peak.0 > part_cost && is_clear {
                    self.spans.push(Span { y, columns, saving: peak.0, cost: part_cost });
                }
                (start, sum, peak) = (x + 1, 0, (0, x + 1));
            }
        }
        let in_parts: i32 = self.spans[first_part..].iter().map(|span| span.saving - span.cost).sum();
        if whole.saving - whole.cost > in_parts {
            self.spans.truncate(first_part);
            self.spans.push(whole);
        }
    }
}

fn delete_and_insert(Span { y, columns, .. }: &Span, distance: isize, shown: &mut Screen, wire: &mut Wire) {
    let (width, length) = (shown.width(), distance.unsigned_abs());
    // The edit at the span's end keeps the rest of the row in its place. Deleting goes first, so nothing falls off.
    let (start, end) = (Some(columns.start), (columns.end < width).then(|| columns.end - length));
    let (delete, insert) = if distance > 0 { (start, end) } else { (end, start) };
    for (x, edit) in [(delete, b"P"), (insert, b"@")] {
        if let Some(x) = x {
            wire.edit_row(x, *y, length, edit);
        }
    }
    let exposed = shown.slide(y * width + columns.start..y * width + columns.end, distance);
    shown.forget(exposed);
}

fn copy(stack: &[Span], distance: isize, shown: &mut Screen, wire: &mut Wire) {
    let (Span { y: top, columns, .. }, width) = (&stack[0], shown.width());
    let (to, from) = moved_columns(columns.len(), distance);
    wire.copy([columns.start + from.start, *top], [columns.start + to.start, *top], [to.len(), stack.len()]);
    for Span { y, .. } in stack {
        let start = y * width + columns.start;
        shown.slide_keeping(start..start + columns.len(), distance);
    }
}
