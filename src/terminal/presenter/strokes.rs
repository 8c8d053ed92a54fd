//! Paints a set of cells in few bytes.
//!
//! A change of colour costs up to 36 bytes and a cursor move 9 at most, and a tile map has few colours in many
//! places. So the cells of one pen are painted together, wherever they are.

use foldhash::HashMap;

use super::screen::{Print, Screen};
use super::wire::{Wire, sequence_length};
use crate::terminal::Capabilities;
use crate::terminal::pen::Pen;

/// Unchanged cells are painted over, rather than skipped, up to this many bytes.
const GAP_BYTES: usize = 3;
/// About what a stroke of a colour that is in use anyway costs.
const STROKE_COST: i32 = 7;

/// Cells in a row that one pen paints.
#[derive(Clone, Copy)]
struct Stroke {
    x: usize,
    y: usize,
    length: usize,
    pen: Pen,
    /// It is erased with the pen's background, whatever its cells are. Those that differ are painted afterwards.
    is_wash: bool,
}

#[derive(Default)]
pub(super) struct Strokes {
    washes: Vec<Stroke>,
    strokes: Vec<Stroke>,
    /// The columns of one row that are to be painted.
    columns: Vec<usize>,
    blanks: Vec<Print>,
    rings: Rings,
}

impl Strokes {
    /// Paints cells of `next`, given by rising indexes. Between two of them in a row, `shown` tells which are right.
    pub fn paint(&mut self, cells: &[usize], shown: &Screen, next: &Screen, wire: &mut Wire, can: Capabilities) {
        self.washes.clear();
        self.strokes.clear();
        let width = next.width();
        let mut rest = cells;
        while let Some(first) = rest.first() {
            let y = first / width;
            let row;
            (row, rest) = rest.split_at(rest.partition_point(|&index| index < (y + 1) * width));
            self.columns.clear();
            self.columns.extend(row.iter().map(|index| index - y * width));
            if can.erase && row.len() > 2 && next.row_is_regular(y) {
                self.wash(y, shown, next);
            }
            self.gather(y, shown, next);
        }
        for strokes in [&self.washes, &self.strokes] {
            let (start, state) = (wire.out.len(), wire.state);
            strokes.iter().for_each(|stroke| draw(stroke, next, wire, can));
            if can.shift && strokes.len() > 2 {
                // Where no colour comes twice, reading order is best. Keep the shorter.
                let (middle, state_after) = (wire.out.len(), std::mem::replace(&mut wire.state, state));
                self.rings.tour(strokes, wire, |stroke, wire| draw(stroke, next, wire, can));
                if wire.out.len() - middle < middle - start {
                    wire.out.drain(start..middle);
                } else {
                    wire.out.truncate(middle);
                    wire.state = state_after;
                }
            }
        }
    }

    /// Where one flat colour comes again and again in a row, erases across all of it at once.
    fn wash(&mut self, y: usize, shown: &Screen, next: &Screen) {
        let row = next.row(y);
        let runs = || self.columns.chunk_by(|&a, &b| a + 1 == b && row[a] == row[b]);
        self.blanks.clear();
        self.blanks.extend(runs().map(|run| row[run[0]]).filter(|print| print.is_blank()));
        self.blanks.sort_unstable_by_key(|print| print.0);
        let Some(most) =
            self.blanks.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).filter(|same| same.len() > 1)
        else {
            return;
        };
        let mut of_that_color = self.columns.iter().copied().filter(|&x| row[x] == most[0]);
        let (Some(first), Some(last)) = (of_that_color.next(), of_that_color.next_back()) else { return };
        let spoiled = (first..last)
            .filter(|&x| row[x] != most[0] && row[x] != row[x - 1] && self.columns.binary_search(&x).is_err());
        // Each run that is skipped in place of being painted still costs a move.
        let saving = (most.len() as i32 - 1) * (STROKE_COST - 3) - spoiled.map(|x| row[x].weight()).sum::<i32>();
        let cells = &next.buffer.content[y * row.len()..];
        let is_sound =
            || (first..=last).all(|x| row[x] == shown.row(y)[x] && (row[x] != most[0] || cells[x] == cells[first]));
        if saving > 0 && is_sound() {
            let length =
                if cells[last..row.len()].iter().all(|cell| *cell == cells[first]) { row.len() } else { last + 1 }
                    - first;
            self.washes.push(Stroke { x: first, y, length, pen: Pen::of(&cells[first]), is_wash: true });
            let inside = self.columns.partition_point(|&x| x < first)..self.columns.partition_point(|&x| x <= last);
            self.columns.splice(inside, (first..last).filter(|&x| row[x] != most[0]));
        }
    }

    fn gather(&mut self, y: usize, shown: &Screen, next: &Screen) {
        let (row, cells) = (next.row(y), &next.buffer.content[y * next.width()..]);
        // Painting over a washed gap is as right as skipping it: both leave what `next` has.
        let widened = |stroke: &Stroke, x: usize| {
            let gap = stroke.x + stroke.length..x;
            let is_short =
                gap.len() <= GAP_BYTES && gap.clone().map(|x| cells[x].symbol().len()).sum::<usize>() <= GAP_BYTES;
            let is_plain = || {
                !row[gap.start - 1..=x].iter().any(|print| print.is_irregular())
                    && row[gap.clone()] == shown.row(y)[gap.clone()]
            };
            let pen = (is_short && is_plain())
                .then(|| (gap.start..=x).try_fold(stroke.pen, |pen, x| pen.shared(Pen::of(&cells[x]))))??;
            Some(Stroke { length: x + 1 - stroke.x, pen, ..*stroke })
        };
        for &x in &self.columns {
            match self.strokes.last_mut().filter(|last| last.y == y).and_then(|last| Some((widened(last, x)?, last))) {
                Some((wider, last)) => *last = wider,
                None => self.strokes.push(Stroke { x, y, length: 1, pen: Pen::of(&cells[x]), is_wash: false }),
            }
        }
    }
}

#[inline]
fn draw(stroke: &Stroke, next: &Screen, wire: &mut Wire, can: Capabilities) {
    let Stroke { mut x, y, length, pen, is_wash } = *stroke;
    wire.set_pen(pen);
    if is_wash {
        wire.move_to(x, y, false);
        return wire.erase(x, length);
    }
    let start = y * wire.width + x;
    for run in next.buffer.content[start..start + length].chunk_by(|a, b| a.symbol() == b.symbol()) {
        let (print, count) = (next.prints[y * wire.width + x], run.len());
        // An erase leaves the cursor behind, so it pays only for long runs or at the row's end.
        let erasing = if x + count == wire.width { 3 } else { 2 * sequence_length(count) };
        let printing = if can.repeat { count.min(1 + sequence_length(count - 1)) } else { count };
        let erases = can.erase && print.is_blank() && erasing < printing;
        wire.move_to(x, y, !erases);
        match run[0].symbol() {
            _ if erases => wire.erase(x, count),
            symbol if print.is_irregular() => wire.print_irregular(symbol),
            symbol => wire.print(symbol, x, count, can.repeat),
        }
        x += count;
    }
}

/// The strokes that are left, linked in rings: all of them, and those that share a pen, a background or a foreground.
#[derive(Default)]
struct Rings {
    /// For each stroke and ring, the stroke before it and the one after.
    links: Vec<[[u32; 2]; 4]>,
    first: HashMap<u64, u32>,
}

impl Rings {
    /// Visits every stroke, each time the cheapest of those that follow the last one in its rings.
    fn tour(&mut self, strokes: &[Stroke], wire: &mut Wire, mut visit: impl FnMut(&Stroke, &mut Wire)) {
        self.link(strokes);
        let mut candidates = [0, self.first.get(&Self::keys(wire.state.pen)[1]).copied().unwrap_or(0), 0, 0];
        let mut current = u32::MAX;
        for _ in strokes {
            let cost = |index: &u32| {
                let stroke = &strokes[*index as usize];
                wire.distance(stroke.x, stroke.y) + wire.state.pen.distance(stroke.pen)
            };
            current = candidates.into_iter().filter(|&index| index != current).min_by_key(cost).unwrap_or(0);
            visit(&strokes[current as usize], wire);
            let links = self.links[current as usize];
            for (ring, [before, after]) in links.into_iter().enumerate() {
                self.links[before as usize][ring][1] = after;
                self.links[after as usize][ring][0] = before;
            }
            candidates = links.map(|[_, after]| after);
        }
    }

    fn keys(pen: Pen) -> [u64; 4] {
        let (fg, bg) = (pen.fg.map_or(1 << 26, |fg| u64::from(fg.0)), u64::from(pen.bg.0));
        [0, 1 << 60 | fg << 30 | bg, 2 << 60 | bg, 3 << 60 | fg]
    }

    fn link(&mut self, strokes: &[Stroke]) {
        self.links.clear();
        self.first.clear();
        for (index, stroke) in (0..).zip(strokes) {
            self.links.push([[index; 2]; 4]);
            for (ring, key) in Self::keys(stroke.pen).into_iter().enumerate() {
                let first = if ring == 0 { 0 } else { *self.first.entry(key).or_insert(index) };
                let last = self.links[first as usize][ring][0];
                self.links[index as usize][ring] = [last, first];
                self.links[last as usize][ring][1] = index;
                self.links[first as usize][ring][0] = index;
            }
        }
    }
}
