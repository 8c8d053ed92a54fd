//! Escape sequences, with the state that they leave the terminal in: cursor, pen and scroll region.

use std::ops::Range;

use crate::terminal::pen::Pen;

#[derive(Clone, Copy, PartialEq)]
enum Column {
    At(usize),
    /// The last column has just been written. Terminals agree that the next character goes there too, but not on
    /// where a relative move or an erase would start.
    Pinned,
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct State {
    column: Column,
    row: Option<usize>,
    pub pen: Pen,
}

/// A way to move along one axis.
#[derive(Clone, Copy)]
enum Step {
    /// These bytes, so many times.
    Repeat(&'static [u8], usize),
    /// A sequence with one parameter.
    Sequence(usize, u8),
}

impl Step {
    const STAY: Self = Self::Repeat(b"", 0);

    #[inline]
    fn length(self) -> usize {
        match self {
            Self::Repeat(bytes, count) => bytes.len() * count,
            Self::Sequence(parameter, _) => sequence_length(parameter),
        }
    }

    /// Of equals, the first.
    #[inline]
    fn or(self, other: Self) -> Self {
        if other.length() < self.length() { other } else { self }
    }
}

/// The length of a parameter, where 1 is the default and is left out.
#[inline]
fn parameter_length(value: usize) -> usize {
    [2, 10, 100, 1000, 10_000].into_iter().filter(|&threshold| value >= threshold).count()
}

#[inline]
pub(super) fn sequence_length(parameter: usize) -> usize {
    3 + parameter_length(parameter)
}

pub(super) struct Wire {
    pub out: Vec<u8>,
    pub state: State,
    pub width: usize,
    height: usize,
    /// The rows that a line feed scrolls.
    pub region: Range<usize>,
    /// See [`super::ShiftRules::needs_default_pen`].
    pub shifts_with_default_pen: bool,
}

impl Wire {
    pub fn new() -> Self {
        Self {
            out: Vec::new(),
            state: State { column: Column::Unknown, row: None, pen: Pen::DEFAULT },
            width: 0,
            height: 0,
            region: 0..0,
            shifts_with_default_pen: false,
        }
    }

    /// Takes over a terminal in any state. With autowrap off, the last column is safe to write.
    pub fn reset(&mut self, width: usize, height: usize) {
        self.out.extend_from_slice(b"\x1b[r\x1b[?7l\x1b[m");
        *self = Self { out: std::mem::take(&mut self.out), width, height, region: 0..height, ..Self::new() };
    }

    /// `CSI parameters end`, where parameters of 1 are left to their default.
    #[inline]
    pub fn sequence(&mut self, parameters: &[usize], end: &[u8]) {
        self.out.extend_from_slice(b"\x1b[");
        let given = parameters.iter().rposition(|&value| value != 1).map_or(0, |last| last + 1);
        for (index, &value) in parameters[..given].iter().enumerate() {
            if index > 0 {
                self.out.push(b';');
            }
            if value != 1 {
                self.out.extend_from_slice(itoa::Buffer::new().format(value as u32).as_bytes());
            }
        }
        self.out.extend_from_slice(end);
    }

    /// The cheapest two steps to a cell, or `None` if one absolute move is as cheap. Also the cost.
    #[inline]
    fn route(&self, x: usize, y: usize, to_print: bool) -> (Option<[Step; 2]>, usize) {
        let absolute =
            if x == 0 { sequence_length(y + 1) } else { sequence_length(y + 1) + 1 + parameter_length(x + 1) };
        let Some(row) = self.state.row else { return (None, absolute) };
        let home = if x == 0 { Step::Repeat(b"\r", 1) } else { Step::Sequence(x + 1, b'G') };
        let across = match self.state.column {
            Column::At(column) if column == x => Step::STAY,
            Column::At(column) if column < x => Step::Sequence(x - column, b'C'),
            Column::At(column) => Step::Repeat(b"\x08", column - x).or(home).or(Step::Sequence(column - x, b'D')),
            Column::Pinned if to_print && x + 1 == self.width && row != y => Step::STAY,
            Column::Pinned | Column::Unknown => home,
        };
        let down = match y {
            _ if y == row => Step::STAY,
            // At the region's edge a relative move would stop or scroll.
            _ if !self.region.contains(&row) || !self.region.contains(&y) => Step::Sequence(y + 1, b'd'),
            _ if y > row => Step::Repeat(b"\n", y - row).or(Step::Sequence(y - row, b'B')),
            _ => Step::Repeat(b"\x1bM", row - y).or(Step::Sequence(row - y, b'A')).or(Step::Sequence(y + 1, b'd')),
        };
        match across.length() + down.length() {
            relative if relative < absolute => (Some([across, down]), relative),
            _ => (None, absolute),
        }
    }

    #[inline]
    pub fn distance(&self, x: usize, y: usize) -> usize {
        self.route(x, y, true).1
    }

    /// Moves for a character to be printed if `to_print`, and otherwise for anything.
    #[inline]
    pub fn move_to(&mut self, x: usize, y: usize, to_print: bool) {
        if self.state.column == Column::At(x) && self.state.row == Some(y) {
            return;
        }
        match self.route(x, y, to_print).0 {
            Some(steps) => steps.into_iter().for_each(|step| match step {
                Step::Repeat(bytes, count) => (0..count).for_each(|_| self.out.extend_from_slice(bytes)),
                Step::Sequence(parameter, end) => self.sequence(&[parameter], &[end]),
            }),
            None => self.sequence(&[y + 1, x + 1], b"H"),
        }
        (self.state.column, self.state.row) = (Column::At(x), Some(y));
    }

    #[inline]
    pub fn set_pen(&mut self, pen: Pen) {
        self.state.pen.change(pen, &mut self.out);
    }

    /// Prints a one-column symbol `count` times from column `x`, where the cursor is.
    #[inline]
    pub fn print(&mut self, symbol: &str, x: usize, count: usize, may_repeat: bool) {
        self.out.extend_from_slice(symbol.as_bytes());
        if may_repeat && (count - 1) * symbol.len() > sequence_length(count - 1) {
            self.sequence(&[count - 1], b"b");
        } else {
            (1..count).for_each(|_| self.out.extend_from_slice(symbol.as_bytes()));
        }
        self.state.column = if x + count < self.width { Column::At(x + count) } else { Column::Pinned };
    }

    /// Prints a symbol whose width terminals may not agree on.
    pub fn print_irregular(&mut self, symbol: &str) {
        self.out.extend_from_slice(if symbol.contains(char::is_control) { b"?" } else { symbol.as_bytes() });
        self.state.column = Column::Unknown;
    }

    /// Blanks `count` cells from column `x`, where the cursor is and stays.
    pub fn erase(&mut self, x: usize, count: usize) {
        if x + count == self.width { self.sequence(&[], b"K") } else { self.sequence(&[count], b"X") }
    }

    fn set_region(&mut self, rows: Range<usize>) {
        if rows == self.region {
            return;
        }
        if rows == (0..self.height) {
            self.out.extend_from_slice(b"\x1b[r");
        } else {
            // Both are spelled out, since not every terminal reads an empty first parameter as 1.
            self.out.extend_from_slice(format!("\x1b[{};{}r", rows.start + 1, rows.end).as_bytes());
        }
        self.region = rows;
        self.state.column = Column::Unknown;
        self.state.row = None;
    }

    /// Deletes (`P`) or inserts (`@`) `count` characters at a cell, which moves the rest of its row.
    pub fn edit_row(&mut self, x: usize, y: usize, count: usize, edit: &[u8]) {
        // libvterm, the terminal in Vim and Neovim, ignores both on rows outside the scroll region.
        if !self.region.contains(&y) {
            self.set_region(0..self.height);
        }
        self.set_pen_for_shift();
        self.move_to(x, y, false);
        self.sequence(&[count], edit);
    }

    fn set_pen_for_shift(&mut self) {
        if self.shifts_with_default_pen {
            self.set_pen(Pen::DEFAULT);
        }
    }

    /// Moves the cursor to the start of its row.
    pub fn carriage_return(&mut self) {
        self.out.push(b'\r');
        self.state.column = Column::At(0);
    }

    /// Moves the content of some rows up by `distance`, or down if that is negative.
    pub fn scroll(&mut self, rows: Range<usize>, distance: isize) {
        self.set_region(rows.clone());
        self.set_pen_for_shift();
        let (row, feed): (usize, &[u8]) = if distance > 0 { (rows.end - 1, b"\n") } else { (rows.start, b"\x1bM") };
        if self.state.row != Some(row) {
            self.move_to(0, row, false);
        }
        (0..distance.unsigned_abs()).for_each(|_| self.out.extend_from_slice(feed));
    }

    /// Copies a rectangle, which may overlap its target. The whole target must be on the screen: xterm corrupts
    /// its rows otherwise.
    pub fn copy(&mut self, from: [usize; 2], to: [usize; 2], [width, height]: [usize; 2]) {
        debug_assert!(to[0] + width <= self.width);
        // The bottom and right default to the screen's edge, not to 1, so they are never left out.
        let mut put = |value: usize, default: usize, after: &[u8]| {
            if value != default {
                self.out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
            }
            self.out.extend_from_slice(after);
        };
        put(0, 0, b"\x1b[");
        put(from[1] + 1, 1, b";");
        put(from[0] + 1, 1, b";");
        put(from[1] + height, 0, b";");
        put(from[0] + width, 0, b";;");
        put(to[1] + 1, 0, b";");
        put(to[0] + 1, 0, b"$v");
    }
}
