//! Symbols that are not one plain character of one column: wide ones, clusters of characters, and links.

use ratatui_core::buffer::{Cell, CellDiffOption, CellWidth};

/// How many columns ratatui gives a cell, and at least one.
#[inline]
pub(crate) fn columns(cell: &Cell) -> usize {
    match cell.diff_option {
        _ if is_skipped(cell) => 1,
        CellDiffOption::ForcedWidth(width) => width.get().into(),
        _ if cell.symbol().len() > 1 => cell.cell_width().max(1).into(),
        _ => 1,
    }
}

/// Whether the program paints this cell by some other means.
#[inline]
#[expect(deprecated, reason = "the diff still obeys `skip`")]
pub(crate) fn is_skipped(cell: &Cell) -> bool {
    cell.diff_option == CellDiffOption::Skip || (cell.skip && cell.diff_option == CellDiffOption::None)
}

/// The text of a cell that holds one whole OSC 8 link, and says how wide it is.
pub(crate) fn link_text(cell: &Cell) -> Option<&str> {
    let CellDiffOption::ForcedWidth(_) = cell.diff_option else { return None };
    let rest = cell.symbol().strip_prefix("\x1b]8;")?;
    ["\x07", "\x1b\\"].into_iter().find_map(|end| {
        let (address, text) = rest.strip_suffix(end)?.strip_suffix("\x1b]8;;")?.split_once(end)?;
        (!address.contains(char::is_control) && !text.contains(char::is_control)).then_some(text)
    })
}

/// Whether a cell holds control characters whose effect we cannot know, such as those of an image.
#[inline]
pub(crate) fn has_unknown_effect(cell: &Cell) -> bool {
    cell.symbol().contains(char::is_control) && link_text(cell).is_none()
}

/// How many columns a cell takes in a terminal that measures each character alone, as many do. That makes `⚠️`
/// narrower than ratatui has it, and a family of emoji wider.
pub(crate) fn columns_by_character(cell: &Cell) -> usize {
    if has_unknown_effect(cell) {
        return columns(cell);
    }
    let width = |character: char| usize::from(character.encode_utf8(&mut [0; 4]).cell_width());
    link_text(cell).unwrap_or(cell.symbol()).chars().map(width).sum()
}

/// Whether terminals are known to disagree on a cell's width, as on that of `⚠️` or of a family of emoji.
#[cfg(feature = "crossterm")]
pub(crate) fn has_disputed_width(cell: &Cell) -> bool {
    columns(cell) != columns_by_character(cell) || (columns(cell) > 1 && cell.symbol().contains('\u{fe0f}'))
}

/// Whether every terminal moves its cursor by [`columns`] when it prints the cell.
pub(crate) fn has_agreed_width(cell: &Cell) -> bool {
    // Of the wide characters, only kana, ideographs and Hangul are trusted. Emoji were narrow before Unicode 9, and
    // still are in some terminals.
    let is_east_asian =
        |character| matches!(character, '\u{3041}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}');
    let columns = columns(cell);
    columns == columns_by_character(cell)
        && !has_unknown_effect(cell)
        && (columns == 1 || cell.symbol().parse().is_ok_and(is_east_asian))
}
