//! Shifts sideways, by deleting and inserting characters (DCH, ICH) or columns (DECDC, DECIC), or by a rectangle copy
//! (DECCRA).

use std::ops::Range;

use super::{Columns, MOVE_COST, REGION_COST, cell_costs, fresh_cost, repaint_cost, shifted_cost};
use crate::encoder::{Encoder, RectCopy, RowEdit, sequence_length};
use crate::fingerprint::Fingerprint;
use crate::pen::Pen;
use crate::screen::Screen;

/// About what an exposed cell of a flat row costs, when the cells above and below it are painted too.
const FLAT_CELL_COST: i32 = 2;

/// A stretch of a row to shift, the cells that this exposes included.
struct Span {
    y: usize,
    columns: Range<usize>,
    /// Bytes saved in painting.
    saving: i32,
    /// Bytes spent on deleting and inserting characters.
    edit_cost: i32,
    /// Bytes spent on the exposed cells, which a copy would leave as they were.
    exposure_cost: i32,
}

impl Span {
    /// Prices a span, assuming that its edits are a line feed away from the edits of the row above. Also returns what
    /// its cells cost to paint, with the shift or without, whichever is less.
    fn priced(
        y: usize,
        columns: Range<usize>,
        next: &[Fingerprint],
        shown: &[Fingerprint],
        distance: isize,
    ) -> (Self, i32) {
        let edits = if columns.end < next.len() { 2 } else { 1 };
        let (next, shown) = (&next[columns.clone()], &shown[columns.clone()]);
        let Columns { to, exposed, .. } = Columns::shifted(next.len(), distance);
        let cost_in_place = repaint_cost(&next[to.clone()], &shown[to]);
        let cost_shifted = shifted_cost(next, shown, distance);
        let exposure_cost = fresh_cost(&next[exposed.clone()]) - repaint_cost(&next[exposed.clone()], &shown[exposed]);
        let edit_cost = edits * (sequence_length(distance.unsigned_abs()) as i32 + 1);
        (
            Self { y, columns, saving: cost_in_place - cost_shifted, edit_cost, exposure_cost },
            cost_in_place.min(cost_shifted),
        )
    }

    /// Bytes saved in all, if the span is shifted by deleting and inserting characters.
    fn gain(&self) -> i32 {
        self.saving - self.edit_cost - self.exposure_cost
    }
}

#[derive(Default)]
pub(crate) struct HorizontalShifter {
    spans: Vec<Span>,
    /// For each cell of one row, what shifting saves on it.
    cell_savings: Vec<i32>,
}

impl HorizontalShifter {
    /// Shifts each row, or the parts of it between panels, or leaves it to be painted in place.
    pub fn shift(
        &mut self,
        shown: &mut Screen,
        next: &Screen,
        fixed_rows: &[bool],
        encoder: &mut Encoder,
        distance: isize,
    ) {
        self.spans.clear();
        for y in (0..next.height()).filter(|&y| !fixed_rows[y]) {
            self.plan_row(y, next.row(y), shown.row(y), distance);
        }
        self.align_with_pane(shown, next, fixed_rows, distance);
        if encoder.capabilities.copy || encoder.capabilities.columns {
            // One sequence shifts a whole stack: spans that have the same columns, on rows that follow each other.
            let shift_stack = if encoder.capabilities.copy { try_copy } else { try_columns };
            self.spans.sort_unstable_by_key(|span| (span.columns.start, span.columns.end, span.y));
            for stack in
                self.spans.chunk_by_mut(|above, below| above.columns == below.columns && above.y + 1 == below.y)
            {
                // A span that is shifted here loses its saving, so that it is not shifted again row by row.
                shift_stack(stack, distance, shown, encoder).iter_mut().for_each(|span| span.saving = 0);
            }
            // The cursor's moves are shortest in reading order.
            self.spans.sort_unstable_by_key(|span| (span.y, span.columns.start));
        }
        self.spans.retain(|span| span.gain() > 0);
        for stack in self.spans.chunk_by(|above, below| above.columns == below.columns) {
            delete_and_insert(stack, distance, shown, next, encoder);
        }
    }

    /// Where a pane moves between fixed columns, gives its rows the same span. Their edits then lie one below the
    /// other, and the cursor goes from each to the next by a line feed.
    fn align_with_pane(&mut self, shown: &Screen, next: &Screen, fixed_rows: &[bool], distance: isize) {
        let width = next.width();
        let has_fixed_edge = self.spans.iter().all(|span| next.row(span.y)[0] == shown.row(span.y)[0]);
        if !has_fixed_edge || self.spans.iter().all(|span| span.columns.len() == width) {
            return;
        }
        let rows = self.spans[0].y..=self.spans[self.spans.len() - 1].y;
        let rows = || rows.clone().filter(|&y| !fixed_rows[y]);
        self.cell_savings.clear();
        rows().for_each(|y| self.add_cell_savings(next.row(y), shown.row(y), distance));
        let Some(stretch) = best_stretch(&self.cell_savings) else { return };
        // Whichever way the content moves, the exposed cells make up the difference at the end.
        let pane = stretch.start..stretch.end + distance.unsigned_abs();

        // A span that goes on to the right edge takes one edit fewer, but carries along whatever is there.
        let span =
            |y: usize, columns: &Range<usize>| Span::priced(y, columns.clone(), next.row(y), shown.row(y), distance).0;
        let gain = |columns: &Range<usize>| rows().map(|y| span(y, columns).gain().max(0)).sum::<i32>();
        let to_edge = pane.start..width;
        let columns = if gain(&to_edge) >= gain(&pane) { to_edge } else { pane };

        let mut unaligned = std::mem::take(&mut self.spans).into_iter().peekable();
        for y in rows() {
            let own: Vec<Span> = std::iter::from_fn(|| unaligned.next_if(|span| span.y == y)).collect();
            let aligned = span(y, &columns);
            // A row that steps out of line costs a move for itself, and one for the row after it.
            let own_gain = own.iter().map(|span| span.gain().max(0)).sum::<i32>() - 2 * MOVE_COST;
            if aligned.saving >= 0 && aligned.gain().max(0) >= own_gain {
                self.spans.push(aligned);
            } else {
                self.spans.extend(own);
            }
        }
    }

    /// Adds what shifting a row saves on each cell that it does not expose.
    fn add_cell_savings(&mut self, next: &[Fingerprint], shown: &[Fingerprint], distance: isize) {
        let Columns { from, to, .. } = Columns::shifted(next.len(), distance);
        self.cell_savings.resize(to.len(), 0);
        cell_costs(&next[to.clone()], &shown[to.clone()])
            .enumerate()
            .for_each(|(x, cost)| self.cell_savings[x] += cost);
        cell_costs(&next[to], &shown[from]).enumerate().for_each(|(x, cost)| self.cell_savings[x] -= cost);
    }

    /// Adds the spans of one row that may be worth shifting.
    fn plan_row(&mut self, y: usize, next: &[Fingerprint], shown: &[Fingerprint], distance: isize) {
        let (whole, least_cost) = Span::priced(y, 0..next.len(), next, shown, distance);
        let first_part = self.spans.len();
        self.plan_parts(y, next, shown, distance, least_cost);
        let in_parts: i32 = self.spans[first_part..].iter().map(Span::gain).sum();
        // A row that gains nothing is listed too, since it may join the rows above and below in one copy.
        if (in_parts == 0 && whole.saving >= 0) || whole.gain() > in_parts {
            self.spans.truncate(first_part);
            self.spans.push(whole);
        }
    }

    /// Adds the stretches of a row on which shifting saves more than it costs, for when a part of the row stays put. No
    /// stretch can save more than `row_cost`, which is what the row costs without them.
    fn plan_parts(&mut self, y: usize, next: &[Fingerprint], shown: &[Fingerprint], distance: isize, row_cost: i32) {
        let length = distance.unsigned_abs();
        // A part takes an edit at each end, and exposes cells of its own.
        let edit_cost = 2 * (sequence_length(length) as i32 + MOVE_COST);
        let exposure_cost = next[0].cost() * length.min(4) as i32;
        let cost = edit_cost + exposure_cost;
        if row_cost <= cost {
            return;
        }
        let Columns { to, .. } = Columns::shifted(next.len(), distance);
        self.cell_savings.clear();
        self.add_cell_savings(next, shown, distance);

        // A stretch ends where its running sum was highest. The end is known once the sum has fallen below 0, or so far
        // below its peak that a new stretch would be cheaper.
        let mut stretch = to.start..to.start;
        let mut sum = 0;
        let mut peak = 0;
        // Spans must not overlap, so none may start before this column.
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
                    self.spans.push(Span { y, columns, saving: peak, edit_cost, exposure_cost });
                }
                stretch = x + 1..x + 1;
                sum = 0;
                peak = 0;
            }
        }
    }
}

/// The shortest stretch with the highest sum, if any sum is above 0.
fn best_stretch(savings: &[i32]) -> Option<Range<usize>> {
    let (mut best, mut best_sum) = (None, 0);
    let (mut start, mut sum) = (0, 0);
    for (index, saving) in savings.iter().enumerate() {
        if sum <= 0 {
            (start, sum) = (index, 0);
        }
        sum += saving;
        if sum > best_sum {
            (best, best_sum) = (Some(start..index + 1), sum);
        }
    }
    best
}

/// The columns at which to delete and to insert, in order to shift a span.
///
/// Deleting pulls the rest of the row to the left, and inserting pushes it back, so only the span moves. Deleting goes
/// first, so that nothing falls off the right edge. A span that reaches that edge needs no edit there.
///
/// ```text
/// ab[cdef]gh   delete at c: abdefgh   insert after f: ab[def ]gh
/// ```
struct Edits {
    delete_at: Option<usize>,
    insert_at: Option<usize>,
}

impl Edits {
    fn of(columns: &Range<usize>, distance: isize, width: usize) -> Self {
        let start = Some(columns.start);
        let end = (columns.end < width).then(|| columns.end - distance.unsigned_abs());
        if distance > 0 { Self { delete_at: start, insert_at: end } } else { Self { delete_at: end, insert_at: start } }
    }
}

/// Shifts a stack of spans with one rectangle copy (DECCRA), if that is cheaper than row by row. Returns the spans that
/// it has shifted.
fn try_copy<'a>(stack: &'a mut [Span], distance: isize, shown: &mut Screen, encoder: &mut Encoder) -> &'a mut [Span] {
    let by_edits: i32 = stack.iter().map(|span| span.gain().max(0)).sum();
    let by_copy = stack.iter().map(|span| span.saving).sum::<i32>() - RectCopy::COST;
    // The edges of a copy must not cut a wide symbol.
    let is_regular = |span: &Span| Fingerprint::all_regular(&shown.row(span.y)[span.columns.clone()]);
    if by_copy <= by_edits || !stack.iter().all(is_regular) {
        return &mut [];
    }
    let width = shown.width();
    let start = |span: &Span| span.y * width + span.columns.start;
    let Columns { from, to, .. } = Columns::shifted(stack[0].columns.len(), distance);
    let corner = start(&stack[0]);
    encoder.copy(RectCopy { from: corner + from.start, to: corner + to.start, columns: to.len(), rows: stack.len() });
    for span in &*stack {
        shown.shift_by_copy(start(span)..start(span) + span.columns.len(), distance);
    }
    stack
}

/// Deletes and inserts whole columns (DECDC, DECIC) to shift those rows of a stack that gain from it, and returns their
/// spans.
fn try_columns<'a>(
    stack: &'a mut [Span],
    distance: isize,
    shown: &mut Screen,
    encoder: &mut Encoder,
) -> &'a mut [Span] {
    let (top, width, length) = (stack[0].y, shown.width(), distance.unsigned_abs());
    // A row that would be shifted anyway is spared its own edits. Any other gets exposed cells that it would not have had.
    let saving = |span: &Span| match span.gain() {
        1.. => span.edit_cost,
        _ => span.saving - span.exposure_cost.min(FLAT_CELL_COST * length as i32),
    };
    let savings = Vec::from_iter(stack.iter().map(saving));
    let rows_of = |part: &Range<usize>| top + part.start..top + part.end;
    let gain = |part: &Range<usize>| {
        let region_cost = if rows_of(part) == encoder.region { 0 } else { REGION_COST + MOVE_COST };
        savings[part.clone()].iter().sum::<i32>() - region_cost - 2 * stack[0].edit_cost
    };
    // A scroll region has at least two rows, and an edit must not cut a wide symbol.
    let is_possible = |part: &Range<usize>| part.len() > 1 && rows_of(part).all(|y| shown.row_is_regular(y));
    let parts = best_stretch(&savings).into_iter().chain(std::iter::once(0..stack.len()));
    let Some(part) = parts.filter(|part| gain(part) > 0 && is_possible(part)).max_by_key(gain) else { return &mut [] };

    let columns = stack[0].columns.clone();
    let Edits { delete_at, insert_at } = Edits::of(&columns, distance, width);
    if let Some(x) = delete_at {
        encoder.edit_columns(x, rows_of(&part), length, RowEdit::Delete);
    }
    if let Some(x) = insert_at {
        encoder.edit_columns(x, rows_of(&part), length, RowEdit::Insert);
    }
    for y in rows_of(&part) {
        shown.shift(y * width + columns.start..y * width + columns.end, distance, encoder.state.pen);
    }
    &mut stack[part]
}

/// Shifts spans that have the same columns, row by row.
fn delete_and_insert(stack: &[Span], distance: isize, shown: &mut Screen, next: &Screen, encoder: &mut Encoder) {
    let width = shown.width();
    let length = distance.unsigned_abs();
    let columns = &stack[0].columns;
    let inner_edge = if distance > 0 { columns.start + length } else { columns.end - length };
    for span in stack {
        [columns.start, inner_edge, columns.end].into_iter().for_each(|x| blank_if_cut(x, span.y, shown, encoder));
    }
    let Edits { delete_at, insert_at } = Edits::of(columns, distance, width);
    if let Some(x) = delete_at {
        stack.iter().for_each(|span| encoder.edit_row(x, span.y, length, RowEdit::Delete));
    }
    // Inserting leaves the cursor on the exposed cell, so painting that cell at once saves a move back to it.
    let paints = length == 1 && columns.end < width && !encoder.shifts_with_default_pen;
    let pen = insert_at.filter(|_| paints).and_then(|x| commonest_pen(stack, x, next));
    if let Some(pen) = pen {
        encoder.set_pen(pen);
    }
    for &Span { y, .. } in stack {
        if let Some(x) = insert_at {
            encoder.edit_row(x, y, length, RowEdit::Insert);
        }
        shown.shift(y * width + columns.start..y * width + columns.end, distance, encoder.state.pen);
        if let Some(x) = insert_at.filter(|&x| pen.is_some() && plain_pen(y * width + x, next) == pen) {
            encoder.print(next.buffer.content[y * width + x].symbol(), x, 1, false);
            shown.adopt(y * width + x, next);
        }
    }
}

/// The pen of a cell, if the cell is an ordinary character and inserting with that pen leaves plain blanks.
fn plain_pen(index: usize, next: &Screen) -> Option<Pen> {
    let (fingerprint, pen) = (next.fingerprints[index], Pen::of(&next.buffer.content[index]));
    let is_ordinary = !fingerprint.is_blank() && !fingerprint.is_irregular() && !fingerprint.is_placeholder();
    (is_ordinary && pen.leaves_plain_blanks()).then_some(pen)
}

/// The plain pen that most rows need in column `x`, if at least three rows need it, and at least half of the rows that
/// need any plain pen. With fewer, the gaps that they leave make the moves between the others longer.
fn commonest_pen(stack: &[Span], x: usize, next: &Screen) -> Option<Pen> {
    let mut pens = Vec::from_iter(stack.iter().filter_map(|span| plain_pen(span.y * next.width() + x, next)));
    // Plain pens differ only in their foreground.
    pens.sort_unstable_by_key(|pen| pen.fg.map(|fg| fg.0));
    let commonest = pens.chunk_by(Pen::eq).max_by_key(|same| same.len())?;
    (commonest.len() >= 3 && 2 * commonest.len() >= pens.len()).then_some(commonest[0])
}

/// Blanks a wide symbol that lies on both sides of the left edge of a cell. Terminals disagree on what is left of
/// one that is cut.
fn blank_if_cut(x: usize, y: usize, shown: &mut Screen, encoder: &mut Encoder) {
    if shown.row(y).get(x) == Some(&Fingerprint::TAIL) {
        let row_start = y * shown.width();
        let cells = shown.symbol_at(row_start + x);
        encoder.move_to(cells.start - row_start, y, true);
        encoder.print(" ", cells.start - row_start, cells.len(), false);
        shown.forget_symbol(cells.start);
    }
}
