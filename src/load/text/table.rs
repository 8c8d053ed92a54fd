//! This module parses numbers between separators, one row to a line.

use anyhow::Result;
use foldhash::HashMap;

use super::fields::{self, IS_EMPTY, RowShape, Separator, fields_of, is_numeric, whole_number};
use super::header::{GridSize, declared_sizes};
use super::lines::{Line, LineKind, is_words, starts_as_comment};
use super::{TextMap, line_error};
use crate::load::limits::Budget;
use crate::map::{Grid, TileRef};

/// `tiles` holds the numbers of all the lines that have only numbers.
pub(super) fn parse(lines: &[Line], mut tiles: Vec<TileRef>, budget: &mut Budget) -> Result<TextMap> {
    let lines = with_digits_as_numbers(lines, &mut tiles);
    let Some(shape) = commonest_shape(&lines) else {
        let first = lines.iter().find(|line| fields::count(line.text).numbers > 0).unwrap_or(&lines[0]);
        return Err(fault(first, RowShape { indent: 0, width: 0 }));
    };
    let is_row = |line: &Line| line.kind == LineKind::Numbers(shape);
    let first = lines.iter().position(is_row).unwrap_or_default();
    let last = lines.iter().rposition(is_row).unwrap_or_default();
    let above = &lines[..first];
    let body = &lines[first..=last];
    let below = &lines[last + 1..];
    let rows: Vec<&Line> = body.iter().filter(|line| is_row(line)).collect();
    let table = Table { shape, separator: Separator::of(fields::unwrapped(rows[0].text)) };

    let labels = above.iter().rposition(|line| line.kind != LineKind::Blank);
    let has_index = labels.is_some_and(|at| table.is_index_header(&above[at], &rows, &tiles));
    let above = &above[..labels.filter(|_| has_index).unwrap_or(above.len())];
    let numbers_above = || above.iter().filter(|line| matches!(line.kind, LineKind::Numbers(_)));
    let has_size = numbers_above().all(|line| table.cells(line).len() != shape.width)
        && declared_sizes(numbers_above()).contains(&GridSize { width: shape.width, height: rows.len() });

    table.check_outside(above.iter().rev(), Side::Above, has_size)?;
    if let Some(line) =
        body.iter().find(|line| !is_row(line) && line.kind != LineKind::Blank && !table.is_comment(line))
    {
        return Err(fault(line, shape));
    }
    if let Some(line) = rows.iter().find(|line| has_moved_blanks(rows[0].text, line.text)) {
        return Err(line_error(line.number, format!("a column {IS_EMPTY}")));
    }
    table.check_outside(below.iter(), Side::Below, has_size)?;

    let width = shape.width - usize::from(has_index);
    budget.spend((width * rows.len()) as u64)?;
    let row_tiles = |row: &Line| row.first_tile + usize::from(has_index)..row.first_tile + shape.width;
    if rows.is_sorted_by_key(|row| row.first_tile) {
        // The rows are moved up in place, so that a large table is never held twice.
        for (y, row) in rows.iter().enumerate() {
            tiles.copy_within(row_tiles(row), y * width);
        }
        tiles.truncate(width * rows.len());
    } else {
        tiles = rows.iter().flat_map(|row| &tiles[row_tiles(row)]).copied().collect();
    }
    let used_lines = rows.iter().map(|row| row.number..=row.number).collect();
    Ok(TextMap { grid: Grid::from_rows(width, tiles), characters: None, used_lines })
}

/// In a table, a line of digits is one number.
fn with_digits_as_numbers<'a>(lines: &[Line<'a>], tiles: &mut Vec<TileRef>) -> Vec<Line<'a>> {
    let mut lines = lines.to_vec();
    for line in lines.iter_mut().filter(|line| line.kind == LineKind::Digits) {
        line.first_tile = tiles.len();
        line.kind = fields::read_row(line.text, tiles).map_or(LineKind::Other, LineKind::Numbers);
    }
    lines
}

/// The shape that holds most of the file's numbers.
fn commonest_shape(lines: &[Line]) -> Option<RowShape> {
    let mut numbers = HashMap::<RowShape, usize>::default();
    for line in lines {
        if let LineKind::Numbers(shape) = line.kind {
            *numbers.entry(shape).or_default() += shape.width;
        }
    }
    let rank = |&(shape, count): &(RowShape, usize)| (count, shape.width, std::cmp::Reverse(shape.indent));
    numbers.into_iter().max_by_key(rank).map(|(shape, _)| shape)
}

/// Why a line is not a row of the `usual` shape.
fn fault(line: &Line, usual: RowShape) -> anyhow::Error {
    let cause = match fields::read_row(line.text, &mut Vec::new()) {
        Ok(shape) if shape.indent > usual.indent => format!("column {} {IS_EMPTY}", shape.indent),
        Ok(shape) if shape.indent < usual.indent => "the row starts further left than the others".to_owned(),
        Ok(shape) => format!("the row has {} numbers, but the others have {}", shape.width, usual.width),
        Err(cause) if line.kind == LineKind::Words => format!("{cause}; if the line is not a row, start it with #"),
        Err(cause) => cause,
    };
    line_error(line.number, cause)
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Above,
    Below,
}

struct Table {
    shape: RowShape,
    separator: Separator,
}

impl Table {
    /// The fields that a line would have as a row.
    fn cells<'a>(&self, line: &Line<'a>) -> Vec<&'a str> {
        self.separator.split(fields::unwrapped(line.text)).filter(|field| !field.is_empty()).collect()
    }

    /// A row may start with a comment's mark too, as in `#,1,2` and `#REF!,1,2`.
    fn is_comment(&self, line: &Line) -> bool {
        let cells = self.cells(line);
        let has_many_numbers = 2 * cells.iter().filter(|cell| is_numeric(cell)).count() >= cells.len();
        let is_like_a_row =
            cells.len() == self.shape.width && cells.len() > 1 && (has_many_numbers || !is_words(line.text));
        starts_as_comment(line.text) && !is_like_a_row
    }

    /// Fails if any of these lines, which lead away from the rows, could be one more row.
    fn check_outside<'a>(&self, lines: impl Iterator<Item = &'a Line<'a>>, side: Side, has_size: bool) -> Result<()> {
        let mut is_past_blank = false;
        let mut is_past_text = false;
        for line in lines {
            let is_numbers = matches!(line.kind, LineKind::Numbers(_));
            let cells = self.cells(line);
            let count = fields::count(line.text);
            let is_mostly_numbers = is_numbers || count.numbers > count.others;
            let could_be_row = if line.kind == LineKind::Blank || self.is_comment(line) {
                false
            } else if has_size && is_numbers {
                // The header says that all the rows are there. Fewer numbers are settings, such as a start position.
                cells.len() > self.shape.width && side == Side::Below
            } else if is_past_text {
                is_mostly_numbers && cells.len() >= self.shape.width
            } else {
                let is_as_wide = cells.len() == self.shape.width && cells.len() > 1 && !is_past_blank;
                is_mostly_numbers
                    || cells.first().is_some_and(|first| is_numeric(first))
                    || (is_as_wide && !(side == Side::Above && are_column_names(&cells)))
            };
            if could_be_row {
                return Err(fault(line, self.shape));
            }
            is_past_blank |= line.kind == LineKind::Blank;
            is_past_text |= matches!(line.kind, LineKind::Words | LineKind::Other) && !starts_as_comment(line.text);
        }
        Ok(())
    }

    /// Whether the line labels the columns of rows that each start with their own number, as pandas and R write them.
    fn is_index_header(&self, line: &Line, rows: &[&Line], tiles: &[TileRef]) -> bool {
        let mut labels: Vec<&str> = fields_of(line.text).collect();
        let has_corner = labels.len() == self.shape.width;
        let corner = if has_corner { labels.remove(0) } else { "" };
        let are_numbered = counts_up(labels.iter().map(|label| whole_number(label)));
        let are_named = corner.is_empty() && are_column_names(&labels);
        // With no corner, as pandas prints a frame, the labels are indented over the columns. A short row is not.
        let is_placed = has_corner || line.text.starts_with(char::is_whitespace);
        let index = rows.iter().map(|row| Some(tiles[row.first_tile].number().into()));
        labels.len() + 1 == self.shape.width
            && !labels.is_empty()
            && !is_numeric(corner)
            && is_placed
            && (are_numbered || are_named)
            && counts_up(index)
    }
}

/// Whether these are 0, 1, 2 and so on, or 1, 2, 3.
fn counts_up(numbers: impl Iterator<Item = Option<i64>>) -> bool {
    let mut numbers = numbers.peekable();
    let Some(&Some(first @ (0 | 1))) = numbers.peek() else { return false };
    numbers.zip(first..).all(|(number, expected)| number == Some(expected))
}

/// The names of columns all differ, and each starts with a letter.
fn are_column_names(cells: &[&str]) -> bool {
    let distinct: foldhash::HashSet<&str> = cells.iter().copied().collect();
    distinct.len() == cells.len() && cells.iter().all(|cell| cell.starts_with(char::is_alphabetic))
}

/// Several tabs in a row may align columns. But where two rows have as many tabs, in different places, they are a
/// spreadsheet's empty cells.
fn has_moved_blanks(first: &str, line: &str) -> bool {
    let has_tabs = first[..first.floor_char_boundary(64)].contains('\t');
    let has_blanks = || first.starts_with('\t') || first.contains("\t\t") || first.ends_with('\t');
    if !has_tabs || !has_blanks() || line.contains(' ') {
        return false;
    }
    let [first, line] = [first, line].map(|line| Vec::from_iter(line.split('\t').map(|field| field.trim().is_empty())));
    first.len() == line.len() && first != line
}
