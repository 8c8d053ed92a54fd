//! Splits a row at its separators, and reads its fields as numbers.

use crate::load::numbers;
use crate::load::place::excerpt;
use crate::map::TileRef;

pub(super) const IS_EMPTY: &str = "is empty: write -1 for an empty tile";

/// How a row of numbers is laid out. All rows must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct RowShape {
    /// This many empty spreadsheet columns come before the first number.
    pub indent: usize,
    pub width: usize,
}

/// What lies between the fields of a row.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    /// Any amount of white space separates the fields.
    WhiteSpace,
    Mark(char),
}

impl Separator {
    /// A semicolon wins over a comma, which may then be a decimal comma. A mark at the very end does not count.
    pub fn of(line: &str) -> Self {
        let inner = line.trim_end().trim_end_matches([',', ';', '|']);
        [';', ',', '|'].into_iter().find(|&mark| inner.contains(mark)).map_or(Self::WhiteSpace, Self::Mark)
    }

    /// The fields without white space and quotes around them. A separator inside double quotes does not split.
    pub fn split(self, line: &str) -> impl Iterator<Item = &str> {
        let mut is_quoted = false;
        let has_paired_quotes = line.bytes().filter(|&byte| byte == b'"').count() % 2 == 0;
        let splits_at = move |character: char| {
            is_quoted ^= character == '"' && has_paired_quotes;
            !is_quoted && if let Self::Mark(mark) = self { character == mark } else { character.is_whitespace() }
        };
        line.split(splits_at).filter(move |part| self != Self::WhiteSpace || !part.is_empty()).map(|part| {
            let part = part.trim();
            unquoted(part).unwrap_or(part)
        })
    }
}

pub(super) fn unquoted(text: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

/// A line without separators at its end, and without the quotes that a spreadsheet puts around a lone cell.
pub(super) fn unwrapped(line: &str) -> &str {
    let line = line.trim().trim_end_matches([',', ';', '|']);
    unquoted(line).filter(|inner| !inner.contains(['"', '\''])).unwrap_or(line)
}

/// The fields of a line, at whichever separator it has.
pub(super) fn fields_of(line: &str) -> impl Iterator<Item = &str> {
    let line = unwrapped(line);
    Separator::of(line).split(line)
}

/// Whether a line has only white space and separators, as an empty row of a spreadsheet does.
pub(super) fn is_blank(line: &str) -> bool {
    line.chars().all(|character| character.is_whitespace() || matches!(character, ',' | ';'))
}

/// Adds a row's tiles, or says what keeps it from being a row.
pub(super) fn read_row(line: &str, tiles: &mut Vec<TileRef>) -> Result<RowShape, String> {
    let before = tiles.len();
    if read_plain_row(line, tiles) {
        return Ok(RowShape { indent: 0, width: tiles.len() - before });
    }
    read_fields(line, tiles).inspect_err(|_| tiles.truncate(before))
}

/// Nearly every row is plain numbers with one separator throughout, and is read in a single pass. Returns whether
/// this one was.
pub(super) fn read_plain_row(line: &str, tiles: &mut Vec<TileRef>) -> bool {
    let before = tiles.len();
    let first_separator = line.bytes().take(64).find(|byte| b",;|".contains(byte));
    let is_plain = numbers::scan(line.as_bytes(), first_separator.unwrap_or(b' '), tiles, usize::MAX, tile).is_ok();
    if !is_plain {
        tiles.truncate(before);
    }
    is_plain
}

/// Empty fields may come before and after the numbers, and not among them.
fn read_fields(line: &str, tiles: &mut Vec<TileRef>) -> Result<RowShape, String> {
    let mut shape = RowShape { indent: 0, width: 0 };
    for (column, field) in (1..).zip(fields_of(line).map(str::trim)) {
        let expected_column = shape.indent + shape.width + 1;
        if field.is_empty() {
            shape.indent += usize::from(shape.width == 0);
        } else if column > expected_column {
            return Err(format!("column {expected_column} {IS_EMPTY}"));
        } else {
            tiles.push(read_tile(field, column)?);
            shape.width += 1;
        }
    }
    Ok(shape)
}

pub(super) fn read_tile(field: &str, column: usize) -> Result<TileRef, String> {
    let fault = |what: &str| format!("{} in column {column} is {what}", excerpt(field));
    let number = whole_number(field).ok_or_else(|| fault("not a whole number"))?;
    tile(number).ok_or_else(|| fault("out of range for a tile"))
}

/// Parses a number, also as programs and spreadsheets spell it: `0x1f`, `3.0`, `3,0`, `3.000e+00`, or with a
/// typographic minus.
pub(super) fn whole_number(field: &str) -> Option<i64> {
    if let Ok(number) = field.parse() {
        return Some(number);
    }
    let field = field.replace('−', "-").to_ascii_lowercase();
    if let Some((sign @ ("" | "-"), digits)) = field.split_once("0x") {
        return i64::from_str_radix(&format!("{sign}{digits}"), 16).ok();
    }
    // "1,000" and "1.000" are one thousand in some countries and one in others.
    let is_ambiguous = field.rsplit_once([',', '.']).is_some_and(|(whole, rest)| rest.len() == 3 && whole != "0");
    let number: f64 = field.replace(',', ".").parse().ok().filter(|_| !is_ambiguous)?;
    (number.fract() == 0.0).then_some(number as i64)
}

/// Whether a field is a number of any kind, or one with a typo in it, such as `2O`. A date or a time is not.
pub(super) fn is_numeric(field: &str) -> bool {
    let digits = field.trim().trim_start_matches(['-', '−', '+']);
    let is_plain = |character: char| character.is_alphanumeric() || matches!(character, '.' | ',');
    digits.starts_with(|first: char| first.is_ascii_digit())
        && (digits.parse::<f64>().is_ok() || (digits.len() <= 12 && digits.chars().all(is_plain)))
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

/// The fields of a line that are not empty.
pub(super) struct FieldCount {
    pub numbers: usize,
    pub others: usize,
    /// How many numbers the others count as, when the file's kind is decided.
    pub weight_of_others: usize,
}

pub(super) fn count(line: &str) -> FieldCount {
    let mut count = FieldCount { numbers: 0, others: 0, weight_of_others: 0 };
    let is_single = fields_of(line).nth(1).is_none();
    for field in fields_of(line).filter(|field| !field.is_empty()) {
        if is_numeric(field) && !is_single {
            count.numbers += 1;
        } else {
            count.others += 1;
            count.weight_of_others += field.chars().count().div_ceil(2);
        }
    }
    // A line of one repeated character is as often a ruler in a comment as a wall.
    if is_single && line.trim().chars().all(|character| line.trim().starts_with(character)) {
        count.weight_of_others = count.weight_of_others.min(2);
    }
    count
}
