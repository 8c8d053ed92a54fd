//! These tests tell whether a text file that was found in a folder looks like a map.

use crate::load::formats::SNIFFED_BYTES;

/// Notes and tables of items have words on most of their lines, and saved games are not text. A map may have a long
/// header above its rows and a list of things below them, so only the start counts, and so does each line's length.
pub(in crate::load) fn is_grid(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(SNIFFED_BYTES)];
    // The branch names of a merge conflict must not turn a map into notes, or it would not be reported.
    let is_marker = |line: &str| ["<<<<<<<", "|||||||", ">>>>>>>"].iter().any(|marker| line.starts_with(marker));
    let has_words = |line: &&str| !is_marker(line) && line.split(|c: char| !c.is_alphabetic()).any(is_word);
    let (prose, rows): (Vec<_>, Vec<_>) = start.lines().filter(|line| !line.trim().is_empty()).partition(has_words);
    (rows.len() > prose.len() || rows.concat().len() > prose.concat().len()) && !start.contains('\0')
}

pub(in crate::load) fn is_json_grid(text: &str) -> bool {
    text.trim_start().starts_with('[') && is_grid(text)
}

/// The letters of a map, such as `wwwgggaw`, come in longer runs than those of a word.
fn is_word(letters: &str) -> bool {
    let letters = Vec::from_iter(letters.to_lowercase().chars());
    let has_run = letters.windows(3).any(|run| run[0] == run[1] && run[1] == run[2]);
    (3..=14).contains(&letters.len()) && !has_run && letters.iter().any(|&letter| "aeiou".contains(letter))
}
