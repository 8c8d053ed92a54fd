//! Text from files on its way to a terminal: made safe, and fitted into so many columns.
//!
//! The program compiles this file too, so it imports nothing from the library.

use ratatui::buffer::CellWidth;

/// The most bytes of one line that are looked at. No screen is wide enough to show more.
const MOST_BYTES: usize = 4096;

/// Whether a character must not reach the terminal: a control, a line separator, a bidirectional (bidi) override, or
/// kitty's image placeholder.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{10eeee}')
}

/// Escapes every character that a terminal would obey, in text from a file or in a file's name.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe
}

/// As much of a text as could be on one line of a screen, made [`printable`].
pub fn screen_line(text: &str) -> String {
    printable(&text[..text.floor_char_boundary(MOST_BYTES)])
}

/// The columns that a text takes as a [`screen_line`].
pub fn columns(text: &str) -> usize {
    screen_line(text).cell_width().into()
}

/// Breaks a [`screen_line`] at spaces. A word that is wider than a line is broken after a comma or the like, or else
/// beside a number, and only then anywhere.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let text = screen_line(text);
    let mut pieces = Vec::new();
    split_to_fit(&text, width, &[after_space, after_separator, beside_number, anywhere], &mut pieces);
    let mut lines = vec![String::new()];
    let mut used = 0;
    for piece in pieces {
        if used > 0 && used + columns(piece.trim_end()) > width {
            lines.push(String::new());
            used = 0;
        }
        used += columns(piece);
        let last = lines.len() - 1;
        lines[last].push_str(piece);
    }
    lines.into_iter().map(|line| line.trim_end().to_owned()).collect()
}

/// Truncates a text to `width` columns. A text that had to be cut ends with an ellipsis, where [`wrap`] would break it.
pub fn shortened(text: &str, width: usize) -> String {
    match width {
        _ if columns(text) <= width => screen_line(text),
        0 => String::new(),
        1 => "…".to_owned(),
        _ => wrap(text, width - 1).swap_remove(0) + "…",
    }
}

/// Whether a line may end between two characters.
type BreakRule = fn(char, char) -> bool;

fn after_space(before: char, after: char) -> bool {
    before == ' ' && after != ' '
}

fn after_separator(before: char, _: char) -> bool {
    matches!(before, ',' | ';' | ':' | '/' | '_' | '=')
}

fn beside_number(before: char, after: char) -> bool {
    let is_numeric = |c: char| c.is_ascii_digit() || matches!(c, '.' | '-');
    is_numeric(before) != is_numeric(after)
}

fn anywhere(_: char, _: char) -> bool {
    true
}

/// Splits by the first rule, and each piece that is still too wide by the next.
fn split_to_fit<'a>(text: &'a str, width: usize, rules: &[BreakRule], pieces: &mut Vec<&'a str>) {
    let Some((may_break, finer_rules)) = rules.split_first() else { return pieces.push(text) };
    let pairs = text.chars().zip(text.char_indices().skip(1));
    let ends = pairs.filter(|&(before, (_, after))| may_break(before, after)).map(|(_, (end, _))| end);
    let mut start = 0;
    for end in ends.chain([text.len()]) {
        let piece = &text[start..end];
        if columns(piece.trim_end()) <= width {
            pieces.push(piece);
        } else {
            split_to_fit(piece, width, finer_rules, pieces);
        }
        start = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_at_the_best_place_that_fits() {
        let cases: [(&str, &[&str]); 6] = [
            ("", &[""]),
            ("go to the well", &["go to the", "well"]),
            ("house.tmx,1234,5678,0.25", &["house.tmx,", "1234,5678,", "0.25"]),
            ("abcdefgh-12.5abc", &["abcdefgh", "-12.5abc"]),
            ("abcdefghijkl", &["abcdefghij", "kl"]),
            ("地図地図地図", &["地図地図地", "図"]),
        ];
        for (text, lines) in cases {
            assert_eq!(wrap(text, 10), lines);
        }
        assert_eq!(shortened("go to the well", 9), "go to…");
    }

    #[test]
    fn a_shortened_text_is_safe_and_short_at_any_width() {
        for text in ["", "a", "地\u{301}\x1b\n İ"].map(|part| part.repeat(3000)) {
            for width in [0, 1, 2, 3, usize::MAX] {
                let short = shortened(&text, width);
                assert!(!short.contains(is_unsafe) && columns(&short) <= width.max(3), "{short:?} in {width}");
            }
        }
    }
}
