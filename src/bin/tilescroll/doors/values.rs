//! Splits a property's text into names and numbers. A name is never split at its spaces or slashes, so `Town Square`
//! does not hold `Town`, and `scripts/cave/run.lua` does not hold `cave`.

use super::names::has_map_extension;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field<'a> {
    Name(&'a str),
    Number(f64),
}

/// Splits a command such as `teleport cave.tmx,4,6` or `go("cave")` into its first word and the rest.
pub(super) fn command_in(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_')?;
    let (word, rest) = text.split_at(end);
    let rest = rest.strip_prefix([' ', '(', ':', '=']).filter(|rest| !rest.starts_with("//"))?;
    word.starts_with(char::is_alphabetic).then(|| (word, rest.trim()))
}

pub(super) fn fields(text: &str) -> Vec<Field<'_>> {
    let mut fields = Vec::new();
    let mut start = 0;
    for (index, separator) in text.match_indices([',', ';', '|', '#', ':', '=', '(', ')', '[', ']', '"', '\t']) {
        // The colon of `res://` is a part of the path.
        if !(separator == ":" && text[index + 1..].starts_with("//")) {
            split_at_spaces(&text[start..index], &mut fields);
            start = index + 1;
        }
    }
    split_at_spaces(&text[start..], &mut fields);
    // The `x` and `y` of `x=4, y=6` only label the numbers.
    let is_axis = |index: usize| matches!(fields[index..], [Field::Name("x" | "y" | "X" | "Y"), Field::Number(_), ..]);
    (0..fields.len()).filter(|&index| !is_axis(index)).map(|index| fields[index]).collect()
}

/// A space ends a name only after a map's extension, or beside a run of numbers. A lone number belongs to the name, as
/// in `Floor 2`.
fn split_at_spaces<'a>(text: &'a str, fields: &mut Vec<Field<'a>>) {
    let text = text.trim().trim_matches('\'');
    let words = Vec::from_iter(text.split_inclusive(' '));
    let is_number = |index: usize| words.get(index).and_then(|word| number(word)).is_some();
    let (mut start, mut end) = (0, 0);
    for (index, word) in words.iter().enumerate() {
        let is_apart = words.len() == 1 || is_number(index + 1) || is_number(index.wrapping_sub(1));
        let lone_number = number(word).filter(|_| is_apart);
        let name_end = if lone_number.is_some() { end } else { end + word.len() };
        end += word.len();
        if lone_number.is_some() || has_map_extension(word.trim()) || end == text.len() {
            let name = text[start..name_end].trim();
            fields.extend((!name.is_empty()).then_some(Field::Name(name)));
            fields.extend(lone_number.map(Field::Number));
            start = end;
        }
    }
}

/// The two numbers that some fields start with.
pub(super) fn position_in(fields: &[Field]) -> Option<[f64; 2]> {
    match *fields {
        [Field::Number(x), Field::Number(y), ..] => Some([x, y]),
        _ => None,
    }
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.abs() < 1e12)
}
