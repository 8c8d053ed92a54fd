//! Grids of numbers in text files, as editors, spreadsheets and people write them.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::files::excerpt;
use super::limits::Budget;
use super::memory;
use super::numbers;
use crate::map::{Grid, TileRef};

/// How a row of numbers is laid out. All rows must agree.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    /// Empty spreadsheet columns before the first number.
    indent: usize,
    width: usize,
}

/// A line that is not a row of numbers: a title, a comment, a trailer or a typo.
struct Prose<'a> {
    number: usize,
    line: &'a str,
    fault: String,
}

pub(super) fn parse(path: &Path, text: &str, budget: &mut Budget) -> Result<Grid> {
    let file = path.display();
    ensure!(
        !text.bytes().take(1 << 16).any(|byte| byte == 0),
        "{file}: not a map in any known format: it is binary, or UTF-16 with no byte-order mark"
    );
    let typo = |prose: &Prose| anyhow!("{file}:{}: {}", prose.number, prose.fault);
    let mut tiles = Vec::new();
    let mut first_row: Option<(usize, Shape)> = None;
    let mut above: Vec<Prose> = Vec::new();
    let mut below: Option<Prose> = None;
    let mut lines = (1..).zip(text.split(if text.contains('\n') { '\n' } else { '\r' }));
    while let Some((number, line)) = lines.next() {
        let (before, here) = (tiles.len(), || format!("{file}:{number}"));
        memory::reserve(&mut tiles, line.len() / 2 + 1).with_context(here)?;
        match (read_row(line, &mut tiles), first_row) {
            (Ok(Shape { width: 0, .. }), _) => {}
            (Ok(shape), None) => {
                if let Some(prose) = above.iter().find(|prose| looks_like_a_row(prose.line, shape.width)) {
                    return Err(typo(prose));
                }
                first_row = Some((number, shape));
            }
            // A trailer may hold a few numbers, but what comes between two rows of the map is a mistake.
            (Ok(shape), Some((_, expected))) if below.is_some() && shape.width < expected.width => {
                tiles.truncate(before)
            }
            (Ok(_), Some(_)) if below.is_some() => return Err(below.as_ref().map(typo).context("no trailer")?),
            (Ok(shape), Some((_, expected))) if shape == expected => {}
            (Ok(shape), Some((first, expected))) => {
                let only_one_row = before == expected.width;
                let next = lines
                    .map(|(_, line)| read_row(line, &mut Vec::new()))
                    .find(|row| !matches!(row, Ok(Shape { width: 0, .. })));
                let first_is_odd = only_one_row
                    && next.and_then(Result::ok).map_or(expected.width < shape.width, |next| next == shape);
                let (number, odd, usual) =
                    if first_is_odd { (first, expected, shape) } else { (number, shape, expected) };
                ensure!(odd.width != usual.width, "{file}:{number}: the row starts in another column than the others");
                bail!("{file}:{number}: the row has {} numbers, but the others have {}", odd.width, usual.width);
            }
            (Err(fault), _) => {
                tiles.truncate(before);
                let prose = Prose { number, line, fault };
                match first_row {
                    Some((_, shape)) if below.is_none() && looks_like_a_row(line, shape.width) => {
                        return Err(typo(&prose));
                    }
                    Some(_) if is_comment(line) => {}
                    Some(_) => below = below.or(Some(prose)),
                    None if is_mostly_numbers(line) && above.len() < 1000 => above.push(prose),
                    None => {}
                }
            }
        }
        budget.spend((tiles.len() - before) as u64).with_context(here)?;
    }
    match (first_row, above.first()) {
        (Some((_, shape)), _) => Ok(Grid::from_rows(shape.width, tiles)),
        (None, Some(prose)) => Err(typo(prose)),
        (None, None) => bail!("{file}: no line is a row of tile numbers, and the file is in no other known format"),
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
            (_, Some(column)) => return Err(format!("column {column} is empty: write -1 for an empty tile")),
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
