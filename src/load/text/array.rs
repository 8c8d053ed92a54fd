//! This module parses rows in brackets, as JSON, Python, numpy and C spell them, with any code around them.

mod brackets;

use anyhow::Result;

use self::brackets::{Group, GroupList, Item, items};
use super::characters::{self, Row};
use super::fields::{self, is_numeric, unquoted};
use super::lines::{LineKind, classify};
use super::{TextMap, line_error};
use crate::load::limits::Budget;
use crate::load::memory;
use crate::load::place::excerpt;
use crate::map::{Grid, TileRef};

/// Returns `None` if the text holds no array that could be a map.
pub(super) fn parse(text: &str, budget: &mut Budget) -> Result<Option<TextMap>> {
    let mut lists = brackets::group_lists(text)?;
    lists.retain(|list| could_be_map(list, text));
    let Some(largest) = (0..lists.len()).max_by_key(|&index| lists[index].span.len()) else { return Ok(None) };
    let list = lists.remove(largest);
    if let Some(line) = list.unclosed_on {
        return Err(line_error(line, "a bracket is opened here and never closed"));
    }
    if let Some(line) = list.stray_on {
        return Err(line_error(line, "something stands between the rows' brackets"));
    }

    let mut map = if is_text(&list.groups[0]) { text_rows(&list, budget)? } else { number_rows(&list, text, budget)? };
    let width = map.grid.area().width() as usize;
    if let Some(other) = lists.iter().find(|other| other.groups.len() > 1 || items(&other.groups[0]).count() == width) {
        let cause = format!("this could be part of the map too, beside the array on line {}", list.groups[0].line);
        return Err(line_error(other.groups[0].line, cause));
    }
    check_lines_outside(text, &list)?;
    map.used_lines = std::iter::once(list.first_line..=list.last_line).collect();
    Ok(Some(map))
}

/// Tells a map from the other things that stand in brackets: subscripts, a remark in a title, a block of settings.
fn could_be_map(list: &GroupList, text: &str) -> bool {
    let sample: Vec<Item> = list.groups.iter().flat_map(items).take(200).collect();
    let values = sample
        .iter()
        .filter(|item| is_numeric(item.text) || unquoted(item.text).is_some() || constant(item.text).is_some());
    let is_mostly_values = 2 * values.count() > sample.len();
    let is_wide = list.groups.iter().take(200).any(|group| items(group).nth(1).is_some());
    let has_rows = list.groups.len() > 1 || sample.first().map(|item| item.line) != sample.last().map(|item| item.line);
    let is_whole_file =
        text.trim_end()[list.span.end..].len() < 4 && !text[..list.span.start].trim_start().contains('\n');
    let is_list_of_rows = is_text(&list.groups[0]) && sample.iter().all(|item| item.text.len() == sample[0].text.len());
    let is_object = sample.iter().any(|item| item.text.starts_with(':'));
    is_mostly_values && !is_object && (list.is_nested || (is_wide && (has_rows || is_whole_file || is_list_of_rows)))
}

/// Whether a group holds strings that are not all numbers. `"00100"` is a row of digits, and `"12"` is a number.
fn is_text(group: &Group) -> bool {
    let mut strings = items(group).take(200).filter_map(|item| unquoted(item.text));
    strings.any(|string| fields::whole_number(string).is_none() || (!group.is_nested && string.len() > 1))
}

/// Languages print these words for an empty cell, and for the two values of a mask.
fn constant(word: &str) -> Option<&'static str> {
    match word {
        "null" | "None" | "nil" => Some("-1"),
        "false" | "False" => Some("0"),
        "true" | "True" => Some("1"),
        _ => None,
    }
}

/// Each group is a row. The rows of a flat array are its lines.
fn number_rows(list: &GroupList, whole_text: &str, budget: &mut Budget) -> Result<TextMap> {
    let mut rows = NumberRows::default();
    if let [group] = &list.groups[..]
        && !list.is_nested
    {
        for (line, text) in (group.line..).zip(brackets::without_comments(group.text).lines()) {
            rows.add(&Group { text, line, is_nested: false }, budget)?;
        }
        // One long line after a name is more likely all the rows than one.
        let is_one_line = rows.width == Some(rows.tiles.len()) && !whole_text[..list.span.start].trim().is_empty();
        if rows.width == Some(1) || is_one_line {
            return Err(line_error(
                group.line,
                "the list is flat, so its width is not known: put each row in brackets",
            ));
        }
    } else {
        for group in &list.groups {
            if !rows.add(group, budget)? {
                return Err(line_error(group.line, "the row is empty"));
            }
        }
    }
    Ok(TextMap { grid: Grid::from_rows(rows.width.unwrap_or(0), rows.tiles), characters: None, used_lines: Vec::new() })
}

#[derive(Default)]
struct NumberRows {
    tiles: Vec<TileRef>,
    width: Option<usize>,
}

impl NumberRows {
    /// Returns whether the group had any numbers.
    fn add(&mut self, group: &Group, budget: &mut Budget) -> Result<bool> {
        let before = self.tiles.len();
        memory::reserve(&mut self.tiles, group.text.len() / 2 + 1)?;
        if !fields::read_plain_row(group.text, &mut self.tiles) {
            self.add_items(group)?;
        }
        let width = self.tiles.len() - before;
        budget.spend(width as u64)?;
        if width == 0 {
            return Ok(false);
        }
        let first = *self.width.get_or_insert(width);
        if width != first {
            return Err(line_error(group.line, format!("the row has {width} numbers, but the first has {first}")));
        }
        Ok(true)
    }

    fn add_items(&mut self, group: &Group) -> Result<()> {
        for (column, Item { text, line }) in (1..).zip(items(group)) {
            if text == "..." {
                return Err(line_error(line, "numpy has left rows or columns out: write the array with numpy.savetxt"));
            }
            // C marks unsigned and long numbers with a letter.
            let bare = if is_numeric(text) { text.trim_end_matches(['u', 'U', 'L']) } else { text };
            let field = constant(text).or(unquoted(text)).unwrap_or(bare);
            self.tiles.push(fields::read_tile(field, column).map_err(|cause| line_error(line, cause))?);
        }
        Ok(())
    }
}

/// A list of strings has a row in each. A list of lists has a character in each string.
fn text_rows(list: &GroupList, budget: &mut Budget) -> Result<TextMap> {
    let string = |item: &Item| match unquoted(item.text) {
        // Escaping backslashes are dropped. A NUL stands in meanwhile for a doubled one, which stays.
        Some(string) => Ok(string.replace("\\\\", "\0").replace('\\', "").replace('\0', "\\")),
        None => Err(line_error(item.line, format!("{} is not in quotes, as the others are", excerpt(item.text)))),
    };
    let mut rows = Vec::new();
    for group in &list.groups {
        let strings = items(group).map(|item| Ok(Row { line: item.line, tiles: string(&item)? }));
        let strings: Vec<Row> = strings.collect::<Result<_>>()?;
        let long = strings.iter().find(|string| string.tiles.chars().count() > 1);
        match long {
            Some(_) if list.groups.len() == 1 => rows = strings,
            Some(Row { line, tiles }) => {
                return Err(line_error(*line, format!("{} is neither one character nor a number", excerpt(tiles))));
            }
            None => {
                let tiles = strings.iter().map(|cell| cell.tiles.chars().next().unwrap_or(' ')).collect();
                rows.push(Row { line: group.line, tiles });
            }
        }
    }
    characters::to_map(rows, budget)
}

/// A row of bare numbers beside an array may have lost its brackets.
fn check_lines_outside(text: &str, list: &GroupList) -> Result<()> {
    let before = &text[..text[..list.span.start].rfind('\n').unwrap_or(0)];
    let after = &text[text[list.span.end..].find('\n').map_or(text.len(), |end| list.span.end + end)..];
    for (part, lines_before) in [(before, 0), (after, list.last_row_line - 1)] {
        let lines = classify(part, &mut Vec::new())?;
        if let Some(line) = lines.iter().find(|line| matches!(line.kind, LineKind::Numbers(row) if row.width > 2)) {
            return Err(line_error(lines_before + line.number, "this row of numbers is outside the array's brackets"));
        }
    }
    Ok(())
}
