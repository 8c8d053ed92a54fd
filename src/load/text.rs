//! Grids of numbers in text files, as editors, spreadsheets and people write them.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::files::excerpt;
use super::limits::Budget;
use super::memory;
use super::numbers;
use crate::map::{Grid, TileRef};

const IS_EMPTY: &str = "is empty: write -1 for an empty tile";
const MOST_DOUBTFUL_LINES: usize = 1000;

/// How a row of numbers is laid out. All rows must agree.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    /// Empty spreadsheet columns before the first number.
    indent: usize,
    width: usize,
}

#[derive(Clone, Copy)]
struct Row<'a> {
    number: usize,
    line: &'a str,
    shape: Shape,
}

/// Why a line is not a row of the map.
struct Fault<'a> {
    number: usize,
    line: &'a str,
    cause: String,
}

/// Takes a file line by line, and keeps the rows.
#[derive(Default)]
struct Reader<'a> {
    tiles: Vec<TileRef>,
    first_row: Option<Row<'a>>,
    /// Lines above the first row that may turn out to be rows with typos, once the width is known.
    above: Vec<Fault<'a>>,
    /// The line that ended the rows.
    below: Option<Fault<'a>>,
}

pub(super) fn parse(path: &Path, text: &str, budget: &mut Budget) -> Result<Grid> {
    let file = path.display();
    let is_text = !text.bytes().take(1 << 16).any(|byte| byte == 0);
    ensure!(is_text, "{file}: not a map in any known format: it is binary, or UTF-16 with no byte-order mark");
    let placed = |fault: Fault| anyhow!("{file}:{}: {}", fault.number, fault.cause);
    let mut reader = Reader::default();
    let mut lines = (1..).zip(text.split(if text.contains('\n') { '\n' } else { '\r' }));
    while let Some((number, line)) = lines.next() {
        let (before, here) = (reader.tiles.len(), || format!("{file}:{number}"));
        memory::reserve(&mut reader.tiles, line.len() / 2 + 1).with_context(here)?;
        let is_kept = match read_row(line, &mut reader.tiles) {
            Ok(Shape { width: 0, .. }) => Ok(false),
            Ok(shape) => reader.row(Row { number, line, shape }, before, lines.clone().map(|(_, line)| line)),
            Err(cause) => reader.prose(Fault { number, line, cause }).map(|()| false),
        };
        if !is_kept.map_err(placed)? {
            reader.tiles.truncate(before);
        }
        budget.spend((reader.tiles.len() - before) as u64).with_context(here)?;
    }
    match (reader.first_row, reader.above.into_iter().next()) {
        (Some(first), _) => Ok(Grid::from_rows(first.shape.width, reader.tiles)),
        (None, Some(fault)) => Err(placed(fault)),
        (None, None) => bail!("{file}: no line is a row of tile numbers, and the file is in no other known format"),
    }
}

impl<'a> Reader<'a> {
    /// Whether a line of numbers belongs to the map, which had `before` tiles without it.
    fn row(&mut self, row: Row<'a>, before: usize, rest: impl Iterator<Item = &'a str>) -> Result<bool, Fault<'a>> {
        let Some(first) = self.first_row else {
            self.first_row = Some(row);
            return self
                .above
                .drain(..)
                .find(|fault| looks_like_a_row(fault.line, row.shape.width))
                .map_or(Ok(true), Err);
        };
        // A trailer may hold a few numbers, but what comes between two rows of the map is a mistake.
        if self.below.is_some() {
            return self.below.take_if(|_| row.shape.width >= first.shape.width).map_or(Ok(false), Err);
        }
        let fault = |row: Row<'a>, cause: String| Err(Fault { number: row.number, line: row.line, cause });
        if row.shape == first.shape {
            return if has_moved_blanks(first.line, row.line) {
                fault(row, format!("a column {IS_EMPTY}"))
            } else {
                Ok(true)
            };
        }
        // Of two rows that disagree, the next one tells which is odd. With no next one, it is the shorter.
        let next =
            rest.map(|line| read_row(line, &mut Vec::new())).find(|shape| !matches!(shape, Ok(Shape { width: 0, .. })));
        let sides_with_row =
            next.and_then(Result::ok).map_or(first.shape.width < row.shape.width, |next| next == row.shape);
        match if before == first.shape.width && sides_with_row { (first, row.shape) } else { (row, first.shape) } {
            (odd, usual) if odd.shape.indent > usual.indent => {
                fault(odd, format!("column {} {IS_EMPTY}", odd.shape.indent))
            }
            (odd, usual) if odd.shape.indent < usual.indent => {
                fault(odd, "the row starts further left than the others".to_owned())
            }
            (odd, usual) => {
                fault(odd, format!("the row has {} numbers, but the others have {}", odd.shape.width, usual.width))
            }
        }
    }

    /// Takes a line that is not all numbers: a title, a comment, a trailer or a typo.
    fn prose(&mut self, fault: Fault<'a>) -> Result<(), Fault<'a>> {
        match self.first_row {
            Some(_) if self.below.is_some() => {}
            Some(first) if looks_like_a_row(fault.line, first.shape.width) => return Err(fault),
            Some(_) => self.below = Some(fault).filter(|fault| !is_comment(fault.line)),
            None if is_mostly_numbers(fault.line) && self.above.len() < MOST_DOUBTFUL_LINES => self.above.push(fault),
            None => {}
        }
        Ok(())
    }
}

/// Several tabs in a row may align columns. But where two rows have as many tabs, in different places, they are a
/// spreadsheet's empty cells.
fn has_moved_blanks(first: &str, line: &str) -> bool {
    let blanks = |line: &str| Vec::from_iter(line.split('\t').map(|field| field.trim().is_empty()));
    let has_blanks =
        |line: &str| line.starts_with('\t') || line.contains("\t\t") || line.trim_end_matches('\r').ends_with('\t');
    first[..first.floor_char_boundary(64)].contains('\t') && has_blanks(first) && !line.contains(' ') && {
        let (first, line) = (blanks(first), blanks(line));
        first.len() == line.len() && first != line
    }
}

/// Adds a line's tiles, or says what keeps it from being a row.
fn read_row(line: &str, tiles: &mut Vec<TileRef>) -> Result<Shape, String> {
    // Nearly every line is plain numbers with one separator throughout, and is read in a single pass.
    let (before, first_separator) = (tiles.len(), line.bytes().take(64).find(|byte| b",;|".contains(byte)));
    if numbers::scan(line.as_bytes(), first_separator.unwrap_or(b' '), tiles, usize::MAX, tile).is_ok() {
        return Ok(Shape { indent: 0, width: tiles.len() - before });
    }
    tiles.truncate(before);
    let (line, separator) = unwrapped(line);
    let (mut indent, mut gap) = (0, None);
    for (column, field) in (1..).zip(fields(line, separator)) {
        match (field, gap) {
            ("", _) if tiles.len() == before => indent += 1,
            ("", _) => gap = gap.or(Some(column)),
            (_, Some(column)) => return Err(format!("column {column} {IS_EMPTY}")),
            _ => {
                let number = whole_number(field)
                    .ok_or_else(|| format!("{} in column {column} is not a whole number", excerpt(field)))?;
                tiles.push(
                    tile(number)
                        .ok_or_else(|| format!("{} in column {column} is out of range for a tile", excerpt(field)))?,
                );
            }
        }
    }
    Ok(Shape { indent, width: tiles.len() - before })
}

/// A line without the brackets of an array or the quotes of a single spreadsheet cell, and its separator.
fn unwrapped(line: &str) -> (&str, u8) {
    // DOS editors end a file with Ctrl-Z.
    let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\x1a');
    let line = match line.trim_end_matches([',', ';']) {
        bracketed if bracketed.ends_with([']', '}']) => bracketed.trim_end_matches([']', '}']),
        _ => line,
    };
    let line = line.trim_start_matches(['[', '{']);
    let line = line
        .strip_prefix('"')
        .and_then(|line| line.strip_suffix('"'))
        .filter(|line| !line.contains('"'))
        .unwrap_or(line);
    let line = line.strip_suffix(';').filter(|line| !line.contains(';')).unwrap_or(line);
    // A separator at the very end says nothing about the others.
    let inner = line.trim_end_matches([',', ';', '|']);
    let separator = [b';', b',', b'|'].into_iter().find(|&separator| inner.contains(char::from(separator)));
    (inner, separator.unwrap_or(b' '))
}

fn fields(line: &str, separator: u8) -> impl Iterator<Item = &str> {
    let parts =
        line.split(move |c: char| if separator == b' ' { c.is_whitespace() } else { c == char::from(separator) });
    parts.filter(move |part| separator != b' ' || !part.is_empty()).map(|part| {
        let unquoted = |quote: char| part.trim().strip_prefix(quote)?.strip_suffix(quote);
        unquoted('"').or_else(|| unquoted('\'')).unwrap_or(part).trim()
    })
}

/// Also as spreadsheets and numpy spell them: `3.0`, `3,0`, `3.000e+00`, or with a typographic minus.
fn whole_number(field: &str) -> Option<i64> {
    if let Ok(number) = field.parse() {
        return Some(number);
    }
    // "1,000" and "1.000" are one thousand in some countries and one in others.
    let ambiguous = field.rsplit_once([',', '.']).is_some_and(|(whole, rest)| rest.len() == 3 && whole != "0");
    let number: f64 = field.replace('−', "-").replace(',', ".").parse().ok().filter(|_| !ambiguous)?;
    (number.fract() == 0.0).then_some(number as i64)
}

#[inline]
fn tile(number: i64) -> Option<TileRef> {
    if TileRef::NUMBERS.contains(&number) {
        return Some(TileRef::new(number as i32));
    }
    // Tiled's CSV export keeps the flip bits above the tile's id.
    let bits = u32::try_from(number).ok().or(i32::try_from(number).ok().map(i32::cast_unsigned))?;
    let id = bits & 0x0fff_ffff;
    (id < 1 << 20).then(|| TileRef::new(id as i32).flipped(TileRef(bits).flips()))
}

fn is_comment(line: &str) -> bool {
    ["#", "//"].iter().any(|mark| line.trim_start().starts_with(mark))
}

/// For each word of a line, whether it starts as a number does.
fn numeric_words(line: &str) -> impl Iterator<Item = bool> {
    let words = line.split(|c: char| c.is_whitespace() || ",;|\"'[]{}".contains(c)).filter(|word| !word.is_empty());
    words.map(|word| word.trim_start_matches(['-', '−']).starts_with(|c: char| c.is_ascii_digit()))
}

fn is_mostly_numbers(line: &str) -> bool {
    numeric_words(line).map(|numeric| if numeric { 1 } else { -1 }).sum::<i64>() >= 0
}

/// Tells a row with a typo, which must be reported, from a title or a trailer, which is passed over.
fn looks_like_a_row(line: &str, width: usize) -> bool {
    let (words, numbers) = (numeric_words(line).count(), numeric_words(line).filter(|&numeric| numeric).count());
    let starts_with_number = numeric_words(line).next() == Some(true);
    if words == width {
        return 2 * numbers >= words;
    }
    let nearly_whole = numbers >= 3 && numbers + 2 >= width;
    // A lone date or version is a title.
    !is_comment(line)
        && words > 1
        && 2 * numbers > words
        && (starts_with_number || nearly_whole)
        && 3 * words >= width.min(9)
}
