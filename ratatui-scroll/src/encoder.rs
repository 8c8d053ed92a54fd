//! Escape sequences, with the state that they leave the terminal in: cursor, pen and scroll region.

use std::ops::Range;

use ratatui_core::buffer::Cell;

use crate::Capabilities;
use crate::pen::Pen;
use crate::symbols;

/// Turns left and right margins off (DECLRMM).
pub(crate) const MARGINS_OFF: &[u8] = b"\x1b[?69l";

/// A rectangle to copy with DECCRA. `from` and `to` are the indexes of its top left cell before and after, in reading
/// order.
#[derive(Clone, Copy)]
pub(crate) struct RectCopy {
    pub from: usize,
    pub to: usize,
    pub columns: usize,
    pub rows: usize,
}

impl RectCopy {
    /// About how many bytes a copy takes.
    pub const COST: i32 = 22;

    /// The offsets of the rectangle's cells from its top left corner, on a screen of this width.
    pub fn offsets(self, width: usize) -> impl Iterator<Item = usize> {
        (0..self.rows).flat_map(move |row| row * width..row * width + self.columns)
    }
}

/// A rectangle that scrolls up or down by itself.
pub(crate) struct ScrollArea {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    At(usize),
    /// The last column has just been written, in a terminal that puts the next character there too. Even such terminals
    /// do not agree on where a relative move or an erase would start.
    Pinned,
    Unknown,
}

/// The cursor and the pen.
#[derive(Clone, Copy)]
pub(crate) struct State {
    column: Column,
    row: Option<usize>,
    pub pen: Pen,
}

impl Default for State {
    fn default() -> Self {
        Self { column: Column::Unknown, row: None, pen: Pen::DEFAULT }
    }
}

pub(crate) struct Checkpoint {
    length: usize,
    state: State,
}

/// A way to move along one axis.
#[derive(Clone, Copy)]
enum Step {
    /// Bytes that move by one cell, and how many times to send them.
    Repeat(&'static [u8], usize),
    /// A CSI sequence, as its one parameter and its final byte.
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

    /// The shorter of two steps, or `self` if they are equally long.
    #[inline]
    fn or(self, other: Self) -> Self {
        if other.length() < self.length() { other } else { self }
    }
}

/// A way to move the cursor to a cell.
#[derive(Clone, Copy)]
enum Route {
    Absolute,
    Relative { across: Step, down: Step },
}

/// An edit that moves the rest of a row sideways: DCH or ICH, or for whole columns DECDC or DECIC.
#[derive(Clone, Copy)]
pub(crate) enum RowEdit {
    Delete,
    Insert,
}

/// The length of a parameter, where 1 is the default and is left out.
#[inline]
fn parameter_length(value: usize) -> usize {
    [2, 10, 100, 1000, 10_000].into_iter().filter(|&threshold| value >= threshold).count()
}

/// The length of a sequence with one parameter.
#[inline]
pub(crate) fn sequence_length(parameter: usize) -> usize {
    3 + parameter_length(parameter)
}

#[inline]
fn absolute_move_length(x: usize, y: usize) -> usize {
    sequence_length(y + 1) + if x == 0 { 0 } else { 1 + parameter_length(x + 1) }
}

#[derive(Default)]
pub(crate) struct Encoder {
    pub capabilities: Capabilities,
    pub out: Vec<u8>,
    pub state: State,
    pub width: usize,
    height: usize,
    /// The scroll region (DECSTBM): the rows that a line feed scrolls.
    pub region: Range<usize>,
    /// Whether the pen is reset before each shift.
    pub shifts_with_default_pen: bool,
    /// Whether a line feed may take the cursor to the first column too.
    pub line_feed_returns: bool,
    has_autowrap: bool,
}

impl Encoder {
    /// Resets the scroll region and the pen of a terminal in any state. Also turns autowrap off, so that the last
    /// column is safe to write.
    pub fn reset(&mut self, width: usize, height: usize) {
        // A write that failed may have left margins set. The first frame ever follows no such write.
        if self.capabilities.margins && self.width > 0 {
            self.out.extend_from_slice(MARGINS_OFF);
        }
        self.out.extend_from_slice(b"\x1b[r\x1b[?7l\x1b[m");
        self.assume_clean(width, height);
        self.has_autowrap = false;
    }

    /// Assumes, without sending anything, that the terminal is as [`Self::leave_clean`] leaves it.
    pub fn assume_clean(&mut self, width: usize, height: usize) {
        self.state = State::default();
        self.width = width;
        self.height = height;
        self.region = 0..height;
        self.has_autowrap = true;
    }

    /// Resets the scroll region, autowrap and the pen, as other programs expect. Also forgets the cursor, since they
    /// may move it.
    pub fn leave_clean(&mut self) {
        self.set_region(0..self.height);
        self.set_autowrap(true);
        self.set_pen(Pen::DEFAULT);
        self.forget_cursor();
    }

    /// Makes the next move an absolute one.
    pub fn forget_cursor(&mut self) {
        self.state.column = Column::Unknown;
        self.state.row = None;
    }

    pub fn set_autowrap(&mut self, is_on: bool) {
        if is_on != self.has_autowrap {
            self.out.extend_from_slice(if is_on { b"\x1b[?7h" } else { b"\x1b[?7l" });
            self.has_autowrap = is_on;
            self.state.column = Column::Unknown;
        }
    }

    /// The point that the output has reached, from which to try two ways of going on.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { length: self.out.len(), state: self.state }
    }

    /// Lets `encode` do again what has been done since `start`, and keeps the shorter of the two outputs. `encode` is
    /// told the length of `out` beyond which it has lost, and may stop there.
    pub fn try_instead(&mut self, start: Checkpoint, encode: impl FnOnce(&mut Self, usize)) {
        let first = self.checkpoint();
        let limit = first.length + (first.length - start.length);
        self.state = start.state;
        encode(self, limit);
        if self.out.len() > limit {
            self.out.truncate(first.length);
            self.state = first.state;
        } else {
            self.out.drain(start.length..first.length);
        }
    }

    #[inline]
    fn number(&mut self, value: usize) {
        // Byte by byte, which for so few is faster than a call to copy them.
        itoa::Buffer::new().format(value as u32).bytes().for_each(|digit| self.out.push(digit));
    }

    /// Writes a parameter, unless it is 1, the default.
    #[inline]
    fn parameter(&mut self, value: usize) {
        if value != 1 {
            self.number(value);
        }
    }

    /// Writes `CSI parameter end`.
    #[inline]
    fn sequence(&mut self, parameter: usize, end: u8) {
        self.out.extend_from_slice(b"\x1b[");
        self.parameter(parameter);
        self.out.push(end);
    }

    /// The shortest way to a cell. See [`Self::move_to`] for `to_print`.
    #[inline]
    fn route(&self, x: usize, y: usize, to_print: bool) -> Route {
        let Some(row) = self.state.row else { return Route::Absolute };
        let home = if x == 0 { Step::Repeat(b"\r", 1) } else { Step::Sequence(x + 1, b'G') };
        let across = match self.state.column {
            Column::At(column) if column == x => Step::STAY,
            Column::At(column) if column < x => Step::Sequence(x - column, b'C'),
            Column::At(column) => Step::Repeat(b"\x08", column - x).or(Step::Sequence(column - x, b'D').or(home)),
            Column::Pinned if to_print && x + 1 == self.width && row != y => Step::STAY,
            Column::Pinned | Column::Unknown => home,
        };
        let down = match y {
            _ if y == row => Step::STAY,
            // At the region's edge a relative move would stop or scroll.
            _ if !self.region.contains(&row) || !self.region.contains(&y) => Step::Sequence(y + 1, b'd'),
            _ if y > row && self.line_feed_returns && x > 0 => Step::Sequence(y - row, b'B'),
            _ if y > row => Step::Repeat(b"\n", y - row).or(Step::Sequence(y - row, b'B')),
            _ => Step::Repeat(b"\x1bM", row - y).or(Step::Sequence(row - y, b'A')).or(Step::Sequence(y + 1, b'd')),
        };
        // A tie goes to the relative move, whose bytes recur where the picture repeats, and so compress better under
        // `ssh -C`.
        let is_short = across.length() + down.length() <= absolute_move_length(x, y);
        if is_short { Route::Relative { across, down } } else { Route::Absolute }
    }

    /// How many bytes it takes to move to a cell in order to print there.
    #[inline]
    pub fn distance(&self, x: usize, y: usize) -> usize {
        match self.route(x, y, true) {
            Route::Absolute => absolute_move_length(x, y),
            Route::Relative { across, down } => across.length() + down.length(),
        }
    }

    /// The cursor's column, if it is known to be in row `y`.
    #[inline]
    pub fn column_in_row(&self, y: usize) -> Option<usize> {
        match self.state.column {
            Column::At(x) if self.state.row == Some(y) => Some(x),
            _ => None,
        }
    }

    /// Moves the cursor to a cell. `to_print` promises that a character is printed next, so that a cursor pinned in the
    /// last column may stay there.
    #[inline]
    pub fn move_to(&mut self, x: usize, y: usize, to_print: bool) {
        if self.column_in_row(y) == Some(x) {
            return;
        }
        match self.route(x, y, to_print) {
            Route::Relative { across, down } => {
                self.step(across);
                self.step(down);
            }
            Route::Absolute => {
                self.out.extend_from_slice(b"\x1b[");
                self.parameter(y + 1);
                if x > 0 {
                    self.out.push(b';');
                    self.number(x + 1);
                }
                self.out.push(b'H');
            }
        }
        self.state.column = Column::At(x);
        self.state.row = Some(y);
    }

    #[inline]
    fn step(&mut self, step: Step) {
        match step {
            Step::Repeat(bytes, count) => (0..count).for_each(|_| self.out.extend_from_slice(bytes)),
            Step::Sequence(parameter, end) => self.sequence(parameter, end),
        }
    }

    #[inline]
    pub fn set_pen(&mut self, pen: Pen) {
        self.state.pen.change(pen, &mut self.out);
    }

    /// Prints a one-column symbol `count` times from column `x`, where the cursor is.
    #[inline]
    pub fn print(&mut self, symbol: &str, x: usize, count: usize, may_repeat: bool) {
        self.out.extend_from_slice(symbol.as_bytes());
        let mut left = count - 1;
        if left > 0 && may_repeat && self.capabilities.repeats(symbol) {
            let must_spell_last = x + count == self.width && !self.capabilities.repeat_to_edge;
            let repeats = left - usize::from(must_spell_last);
            if repeats * symbol.len() > sequence_length(repeats) {
                self.sequence(repeats, b'b');
                left -= repeats;
            }
        }
        (0..left).for_each(|_| self.out.extend_from_slice(symbol.as_bytes()));
        self.advance_to(x + count);
    }

    #[inline]
    fn advance_to(&mut self, end: usize) {
        self.state.column = match end {
            _ if end < self.width => Column::At(end),
            _ if self.capabilities.last_column && !self.has_autowrap => Column::Pinned,
            // The next character might go on the next row, or nowhere, so the column must be set first.
            _ => Column::Unknown,
        };
    }

    /// Prints a cell whose width terminals may not agree on, where the cursor is.
    pub fn print_irregular(&mut self, cell: &Cell, x: usize, y: usize) {
        let columns = symbols::columns(cell);
        if symbols::columns_by_character(cell) < columns {
            // A terminal that draws it narrower would go on showing what was there before.
            self.print(" ", x, columns, false);
            self.move_to(x, y, true);
        }
        self.out.extend_from_slice(cell.symbol().as_bytes());
        if x + columns < self.width && symbols::has_agreed_width(cell) {
            self.advance_to(x + columns);
        } else {
            self.state.column = Column::Unknown;
        }
        if symbols::has_unknown_effect(cell) {
            self.state.row = None;
        }
    }

    /// Blanks `count` cells (ECH or EL) from column `x`, where the cursor is and stays.
    pub fn erase(&mut self, x: usize, count: usize) {
        if x + count == self.width { self.out.extend_from_slice(b"\x1b[K") } else { self.sequence(count, b'X') }
    }

    /// Erases the screen from the top left on (`CSI J`). VS Code takes `CSI 2J` for "scroll the screen away", and
    /// leaves the screen without colour.
    pub fn erase_screen(&mut self) {
        self.move_to(0, 0, false);
        self.out.extend_from_slice(b"\x1b[J");
    }

    fn set_region(&mut self, rows: Range<usize>) {
        if rows == self.region {
            return;
        }
        if rows == (0..self.height) {
            self.out.extend_from_slice(b"\x1b[r");
        } else {
            // Both rows of DECSTBM are spelled out, since not every terminal reads an empty first parameter as 1.
            self.out.extend_from_slice(format!("\x1b[{};{}r", rows.start + 1, rows.end).as_bytes());
        }
        self.region = rows;
        self.forget_cursor();
    }

    /// Deletes (DCH) or inserts (ICH) `count` characters at a cell, which moves the rest of its row.
    pub fn edit_row(&mut self, x: usize, y: usize, count: usize, edit: RowEdit) {
        // libvterm, the terminal in Vim and Neovim, ignores DCH and ICH on rows outside the scroll region.
        if !self.region.contains(&y) {
            self.set_region(0..self.height);
        }
        self.set_pen_for_shift();
        self.move_to(x, y, false);
        match edit {
            RowEdit::Delete => self.sequence(count, b'P'),
            RowEdit::Insert => self.sequence(count, b'@'),
        }
    }

    /// Deletes (DECDC) or inserts (DECIC) `count` columns at column `x`, which moves the rest of all these rows.
    pub fn edit_columns(&mut self, x: usize, rows: Range<usize>, count: usize, edit: RowEdit) {
        self.set_region(rows.clone());
        let y = self.state.row.filter(|row| rows.contains(row)).unwrap_or(rows.start);
        self.move_to(x, y, false);
        self.sequence(count, b'\'');
        self.out.push(match edit {
            RowEdit::Delete => b'~',
            RowEdit::Insert => b'}',
        });
    }

    fn set_pen_for_shift(&mut self) {
        if self.shifts_with_default_pen {
            self.set_pen(Pen::DEFAULT);
        }
    }

    /// Scrolls each area between left and right margins (DECSLRM), as [`Self::scroll`] does whole rows. No margins are
    /// left set.
    pub fn scroll_between_margins(&mut self, areas: &[ScrollArea], distance: isize) {
        self.out.extend_from_slice(b"\x1b[?69h");
        for ScrollArea { columns, rows } in areas {
            self.set_margins(columns.clone());
            self.scroll_from_column(columns.start, rows.clone(), distance);
        }
        // Some terminals remember the margins while the mode is off.
        self.set_margins(0..self.width);
        self.out.extend_from_slice(MARGINS_OFF);
    }

    fn set_margins(&mut self, columns: Range<usize>) {
        self.out.extend_from_slice(format!("\x1b[{};{}s", columns.start + 1, columns.end).as_bytes());
        self.forget_cursor();
    }

    /// Moves the content of some rows up by `distance`, or down if that is negative.
    pub fn scroll(&mut self, rows: Range<usize>, distance: isize) {
        self.scroll_from_column(0, rows, distance);
    }

    /// Scrolls by line feeds or reverse indexes at the region's edge. If the cursor must move, it goes to column `x`.
    fn scroll_from_column(&mut self, x: usize, rows: Range<usize>, distance: isize) {
        self.set_region(rows.clone());
        self.set_pen_for_shift();
        if distance > 0 && rows.start == 0 && !self.capabilities.line_feed {
            // Deleting lines (DL) has the same effect as line feeds. Only some terminals then move the cursor to the
            // left margin, so the cursor is put there first.
            self.move_to(x, 0, false);
            return self.sequence(distance.unsigned_abs(), b'M');
        }
        let row = if distance > 0 { rows.end - 1 } else { rows.start };
        let feed: &[u8] = if distance > 0 { b"\n" } else { b"\x1bM" };
        if self.state.row != Some(row) || self.line_feed_returns {
            self.move_to(x, row, false);
        }
        self.step(Step::Repeat(feed, distance.unsigned_abs()));
    }

    /// Sends a rectangle copy (DECCRA), whose source may overlap its target. The whole target must be on the screen:
    /// xterm corrupts its rows otherwise.
    pub fn copy(&mut self, copy: RectCopy) {
        self.copy_on_page(copy, b"");
    }

    /// Sends a copy that spells out its page numbers, without which mlterm moves no picture.
    pub fn copy_pictures(&mut self, copy: RectCopy) {
        self.copy_on_page(copy, b"1");
    }

    /// Sends a picture from a cell, during which the cursor stays above row `bottom`.
    pub fn draw_picture(&mut self, x: usize, y: usize, bottom: usize, sequence: &[u8]) {
        // A picture that passes the bottom of the scroll region would scroll it.
        if bottom > self.region.end {
            self.set_region(0..self.height);
        }
        self.move_to(x, y, false);
        self.out.extend_from_slice(sequence);
        self.forget_cursor();
    }

    fn copy_on_page(&mut self, RectCopy { from, to, columns, rows }: RectCopy, page: &[u8]) {
        let width = self.width;
        debug_assert!(to % width + columns <= width);
        self.out.extend_from_slice(b"\x1b[");
        self.parameter(from / width + 1);
        self.out.push(b';');
        self.parameter(from % width + 1);
        self.out.push(b';');
        // The bottom and right default to the screen's edge, not to 1, so they are never left out.
        self.number(from / width + rows);
        self.out.push(b';');
        self.number(from % width + columns);
        self.out.push(b';');
        self.out.extend_from_slice(page);
        self.out.push(b';');
        self.number(to / width + 1);
        self.out.push(b';');
        self.number(to % width + 1);
        if !page.is_empty() {
            self.out.push(b';');
            self.out.extend_from_slice(page);
        }
        self.out.extend_from_slice(b"$v");
    }
}
