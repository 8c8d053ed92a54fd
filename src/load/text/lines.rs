//! Says what each line is, judged by itself.

use anyhow::Result;

use super::fields::{self, RowShape};
use crate::load::{limits, memory};
use crate::map::TileRef;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LineKind {
    /// The line has only white space and separators.
    Blank,
    /// The line has two or more digits and nothing else, which may be one number or as many tiles.
    Digits,
    /// The line has only numbers.
    Numbers(RowShape),
    /// The line is mostly letters, with a word among them: a title, a comment or a setting.
    Words,
    /// The line is a row of characters, or a row of numbers with a typo.
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// The line's number counts from 1.
    pub number: usize,
    pub text: &'a str,
    pub kind: LineKind,
    /// Where a line of numbers starts among the tiles that [`classify`] has read.
    pub first_tile: usize,
}

/// Adds the numbers of each line of numbers to `tiles`, so that a large table is read only once.
pub(super) fn classify<'a>(text: &'a str, tiles: &mut Vec<TileRef>) -> Result<Vec<Line<'a>>> {
    let mut lines = Vec::new();
    for (number, text) in (1..).zip(text.lines()) {
        limits::TILES.check(tiles.len() as u64)?;
        memory::reserve(tiles, text.len() / 2 + 1)?;
        let first_tile = tiles.len();
        lines.push(Line { number, text, kind: kind(text, tiles), first_tile });
    }
    Ok(lines)
}

fn kind(text: &str, tiles: &mut Vec<TileRef>) -> LineKind {
    let bare = fields::unwrapped(text);
    if fields::is_blank(text) {
        LineKind::Blank
    } else if bare.len() > 1 && bare.bytes().all(|byte| byte.is_ascii_digit()) {
        LineKind::Digits
    } else if let Ok(shape @ RowShape { width: 1.., .. }) = fields::read_row(text, tiles) {
        LineKind::Numbers(shape)
    } else if is_words(text) {
        LineKind::Words
    } else {
        LineKind::Other
    }
}

/// A word has three different letters in a row, so `www` and `xx,yy` are none. Letters are at least a quarter of the
/// line, so a name written inside a room does not make its row a title.
pub(super) fn is_words(text: &str) -> bool {
    let has_word = text.split(|character: char| !character.is_alphabetic()).any(|run| {
        let mut letters: Vec<char> = run.chars().take(64).collect();
        letters.sort_unstable();
        letters.dedup();
        letters.len() >= 3
    });
    let visible = || text.chars().filter(|character| !character.is_whitespace() && !matches!(character, ',' | ';'));
    has_word && 4 * visible().filter(|character| character.is_alphabetic()).count() >= visible().count()
}

pub(super) fn starts_as_comment(text: &str) -> bool {
    let text = text.trim_start().trim_start_matches('"');
    ["#", "//", "/*", "; ", "% ", "-- "].iter().any(|mark| text.starts_with(mark))
}
