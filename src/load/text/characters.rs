//! This module parses maps with one character or digit to a tile, as roguelikes and Sokoban have them.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use ratatui::buffer::CellWidth;

use super::fields::{self, Separator};
use super::header::{GridSize, declared_sizes};
use super::lines::{Line, LineKind, starts_as_comment};
use super::{TextMap, line_error};
use crate::load::limits::{self, Budget};
use crate::load::memory;
use crate::load::place::excerpt;
use crate::map::{Grid, TileRef};

const TAB_WIDTH: usize = 8;
/// Letters that are typed or scanned in place of 0 and 1.
const LOOK_ALIKES: [char; 4] = ['O', 'o', 'l', 'I'];

/// A row with its separators taken out, and the number of its line.
pub(super) struct Row {
    pub line: usize,
    pub tiles: String,
}

pub(super) fn parse(lines: &[Line], budget: &mut Budget) -> Result<TextMap> {
    let mut body = without_titles(lines)?;
    // Lines of numbers above the rows are a header if they give the size of the rest.
    let header_length = body.iter().take(3).take_while(|line| is_short_numbers(line)).count();
    for length in (1..=header_length).rev() {
        let rest = without_titles(&body[length..]).and_then(split_rows).map(without_remarks).unwrap_or_default();
        let width = rest.iter().map(|row| row.tiles.chars().count()).max().unwrap_or(0);
        let is_a_row = |line: &Line| line.kind == LineKind::Digits && line.text.trim().len() == width;
        let size = GridSize { width, height: rest.len() };
        if width > 0 && declared_sizes(body[..length].iter()).contains(&size) && !body[..length].iter().any(is_a_row) {
            body = without_titles(&body[length..])?;
            break;
        }
    }
    if let Some(line) = body.first().filter(|line| matches!(line.kind, LineKind::Numbers(row) if row.width == 2))
        && body.len() > 1
        && !matches!(body[1].kind, LineKind::Numbers(_))
    {
        return Err(line_error(line.number, format!("{} is neither a row nor the map's size", excerpt(line.text))));
    }
    to_map(split_rows(body)?, budget)
}

fn is_short_numbers(line: &Line) -> bool {
    matches!(line.kind, LineKind::Numbers(_)) || (line.kind == LineKind::Digits && line.text.trim().len() < 6)
}

/// Returns the lines from the first row to the last. Text between them is in the map, where it can be seen.
fn without_titles<'a>(lines: &'a [Line<'a>]) -> Result<&'a [Line<'a>]> {
    let is_empty = |line: &Line| line.text.trim().is_empty();
    let has_marks = lines.iter().any(|line| line.kind == LineKind::Other && line.text.contains([',', ';']));
    // Rows of letters look like words. They have no spaces, and are as long as the row next to them.
    let is_title = |index: usize| {
        let line = &lines[index];
        let text = line.text.trim();
        let is_as_long =
            |other: Option<&Line>| other.is_some_and(|other| other.text.trim().chars().count() == text.chars().count());
        let fits = is_as_long(lines.get(index + 1)) || is_as_long(index.checked_sub(1).map(|above| &lines[above]));
        // A row may have spaces if it starts and ends with the same wall, as in `# shop #`.
        let is_walled = !text.starts_with(char::is_alphanumeric) && text.ends_with(|last: char| text.starts_with(last));
        let is_row = fits && (!text.contains(' ') || is_walled);
        let is_fence = matches!(text, "\"\"\"" | "'''" | "```");
        // Sokoban collections number their levels in this way.
        let is_level_number = text.strip_prefix(';').is_some_and(|rest| rest.trim().parse::<u32>().is_ok());
        let is_empty_spreadsheet_row = line.kind == LineKind::Blank && has_marks;
        is_empty(line)
            || is_empty_spreadsheet_row
            || is_fence
            || is_level_number
            || (line.kind == LineKind::Words && !is_row)
    };
    let first = (0..lines.len()).find(|&index| !is_title(index));
    let last = (0..lines.len()).rfind(|&index| !is_title(index));
    let (Some(first), Some(last)) = (first, last) else {
        bail!("no line is a row of tiles, and the file is in no other known format");
    };
    let words = (first..=last).filter(|&index| lines[index].kind == LineKind::Words && is_title(index)).count();
    let outside = (lines[..first].iter().chain(&lines[last + 1..])).filter(|line| line.kind == LineKind::Words).count();
    let rows = (first..=last).filter(|&index| !is_title(index)).count();
    // Prose and source code have lines of punctuation among their words.
    if words > rows || (outside > 0 && rows == 1 && lines[first].text.trim().chars().count() < 3) {
        bail!("this is mostly words, not a map, and the file is in no other known format");
    }
    Ok(&lines[first..=last])
}

/// Takes out the separators, if every row has them.
fn split_rows(lines: &[Line]) -> Result<Vec<Row>> {
    let filled = || lines.iter().filter(|line| !line.text.trim().is_empty());
    let rows = |tiles: &dyn Fn(&Line) -> Result<String>| {
        lines.iter().map(|line| Ok(Row { line: line.number, tiles: tiles(line)?.trim_end().to_owned() })).collect()
    };
    if filled().all(|line| line.kind == LineKind::Digits) {
        return rows(&|line| Ok(fields::unwrapped(line.text).to_owned()));
    }
    if let Some(mark) = [',', ';', '\t', '|'].into_iter().find(|&mark| is_spreadsheet(filled(), mark)) {
        // An empty row of a spreadsheet still has its separators, so a line with none is no row.
        let row = |line: &Line| {
            let cells = Separator::Mark(mark)
                .split(line.text)
                .zip(1..)
                .map(|(cell, column)| spreadsheet_cell(cell, column, line));
            Ok(Row { line: line.number, tiles: cells.collect::<Result<String>>()?.trim_end().to_owned() })
        };
        return lines.iter().filter(|line| line.text.contains(mark)).map(row).collect();
    }
    // Spaces are separators if they fill every other column.
    let is_spaced = |parity: usize| {
        filled().all(|line| line.text.chars().skip(parity).step_by(2).all(|character| character == ' '))
    };
    if let Some(parity) = [1, 0].into_iter().find(|&parity| is_spaced(parity)) {
        return rows(&|line| Ok(line.text.chars().skip(1 - parity).step_by(2).collect()));
    }
    rows(&|line| Ok(with_tabs_expanded(line.text)))
}

/// Whether a mark separates cells, and is no tile: every row has it, and nearly every cell is one character or none.
/// Longer cells are allowed if all rows have the same three or more cells, since those can only be typos or names.
/// That does not hold for `|`, which is as often a wall.
fn is_spreadsheet<'a>(lines: impl Iterator<Item = &'a Line<'a>>, mark: char) -> bool {
    let mut short = 0;
    let mut long = 0;
    let mut widths = BTreeSet::new();
    for line in lines {
        let mut width = 0;
        for cell in Separator::Mark(mark).split(line.text) {
            width += 1;
            if visible(cell).count() > 1 {
                long += 1;
            } else {
                short += 1;
            }
        }
        // The spaces that follow the mark are trimmed, so a room between two walls would pass for an empty cell.
        if mark == '|' && line.text.contains("  ") {
            return false;
        }
        widths.insert(width);
    }
    let is_aligned = widths.len() == 1 && mark != '|' && widths.first() > Some(&2);
    widths.first() > Some(&1) && (short > 4 * long || is_aligned)
}

fn spreadsheet_cell(cell: &str, column: usize, line: &Line) -> Result<char> {
    // CSV doubles a quote.
    let mut characters = visible(if cell == "\"\"" { "\"" } else { cell });
    match (characters.next(), characters.next()) {
        (only, None) => Ok(only.unwrap_or(' ')),
        _ => Err(line_error(
            line.number,
            format!("{} in column {column} is neither one character nor a number", excerpt(cell)),
        )),
    }
}

/// Leaves out marks that take no column, such as the selector after an emoji.
fn visible(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|&character| {
        character.is_ascii() || character.is_control() || character.encode_utf8(&mut [0; 4]).cell_width() > 0
    })
}

fn with_tabs_expanded(text: &str) -> String {
    let mut expanded = String::new();
    let mut column = 0;
    for character in visible(text) {
        let count = if character == '\t' { TAB_WIDTH - column % TAB_WIDTH } else { 1 };
        expanded.extend(std::iter::repeat_n(if character == '\t' { ' ' } else { character }, count));
        column += count;
    }
    expanded
}

/// Rows of digits give numbers. Any others give code points, where a space is empty and rows may be ragged.
pub(super) fn to_map(rows: Vec<Row>, budget: &mut Budget) -> Result<TextMap> {
    let rows = without_remarks(rows);
    let are_digits = is_digit_grid(&rows);
    if are_digits {
        check_digit_rows(&rows)?;
    }
    let width = rows.iter().map(|row| row.tiles.chars().count()).max().unwrap_or(0);
    budget.spend(width as u64 * rows.len() as u64)?;
    let mut tiles = Vec::new();
    let mut characters = BTreeSet::new();
    let mut previous = ' ';
    memory::reserve(&mut tiles, width * rows.len())?;
    for (y, row) in rows.iter().enumerate() {
        for character in row.tiles.chars() {
            // Most characters repeat the one before, and need no look-up.
            if character != previous {
                let is_new = characters.insert(character);
                if is_new {
                    check_character(character, row)?;
                    limits::CHARACTERS.check(characters.len() as u64)?;
                }
            }
            previous = character;
            tiles.push(match character {
                _ if are_digits => TileRef::new(character as i32 - '0' as i32),
                ' ' => TileRef::EMPTY,
                _ => TileRef::new(character as i32),
            });
        }
        tiles.resize((y + 1) * width, TileRef::EMPTY);
    }
    characters.remove(&' ');
    Ok(TextMap {
        grid: Grid::from_rows(width, tiles),
        characters: (!are_digits).then_some(characters),
        used_lines: rows.iter().map(|row| row.line..=row.line).collect(),
    })
}

/// Among digits, a blank line or a comment cannot be a row. Among other characters, either can.
fn without_remarks(mut rows: Vec<Row>) -> Vec<Row> {
    if is_digit_grid(&rows) {
        rows.retain(|row| !row.tiles.is_empty() && !is_comment(row));
    }
    rows
}

fn is_comment(row: &Row) -> bool {
    starts_as_comment(&row.tiles) && super::lines::is_words(&row.tiles)
}

/// A game may put a few letters among its digits, for a player and an exit. One alone is taken for a typo, and so are
/// letters that look like digits.
fn is_digit_grid(rows: &[Row]) -> bool {
    let characters = || rows.iter().filter(|row| !is_comment(row)).flat_map(|row| row.tiles.chars());
    let mut others = characters().filter(|character| !character.is_ascii_digit() && *character != ' ');
    let first_others: Vec<char> = others.by_ref().take(8).collect();
    let are_typos = first_others.len() <= 1 || first_others.iter().all(|other| LOOK_ALIKES.contains(other));
    let digits = characters().filter(char::is_ascii_digit).take(100).count();
    are_typos && others.next().is_none() && digits > 2 * first_others.len()
}

fn check_digit_rows(rows: &[Row]) -> Result<()> {
    let mut widths: Vec<usize> = rows.iter().map(|row| row.tiles.chars().count()).collect();
    widths.sort_unstable();
    let usual = widths[widths.len() / 2];
    for row in rows {
        if let Some((column, stray)) = (1..).zip(row.tiles.chars()).find(|(_, character)| !character.is_ascii_digit()) {
            return Err(line_error(
                row.line,
                format!("\"{}\" in column {column} is not a digit", stray.escape_debug()),
            ));
        }
        if row.tiles.len() != usual {
            return Err(line_error(
                row.line,
                format!("the row has {} digits, but the others have {usual}", row.tiles.len()),
            ));
        }
    }
    Ok(())
}

fn check_character(character: char, row: &Row) -> Result<()> {
    let fault = match character {
        char::REPLACEMENT_CHARACTER => "the line is not UTF-8: save the file in that encoding".to_owned(),
        _ if character.is_control() => format!("U+{:04X} is a control character, not a tile", u32::from(character)),
        _ => return Ok(()),
    };
    Err(line_error(row.line, fault))
}
