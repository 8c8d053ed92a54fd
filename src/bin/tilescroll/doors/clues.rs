//! What an object's properties say about where to land in the map that they name.

use tilescroll::map::{Object, Property};

use super::mentions::Mention;
use super::{is_in_word, speaks_of_going};

/// The words that two properties differ by if they are the two halves of a position.
const AXES: [(&str, &str); 3] = [("x", "y"), ("column", "row"), ("col", "row")];
/// A property whose name contains one of these words is never taken for a position.
const NOT_PLACES: [&str; 4] = ["offset", "size", "scale", "speed"];

#[derive(Clone, Debug)]
pub(super) enum Clue {
    /// Coordinates, which are tried as a tile and then as a pixel.
    Position([f64; 2]),
    /// The name of an object to land on, in lower case.
    ObjectName(String),
}

/// An object's clues, the likeliest first: what stands beside the map's name, and then the object's other properties.
pub(super) fn of(object: &Object, mention: &Mention) -> Vec<Clue> {
    let beside = position_at_start(&mention.after).or_else(|| position_at_end(&mention.before));
    let mut clues = Vec::from_iter(beside.map(Clue::Position));
    let all_after = mention.after.trim_matches(|c| !is_in_word(c));
    let words = std::iter::once(all_after).chain(all_after.split(|c| !is_in_word(c)));
    clues.extend(words.filter(|word| !word.is_empty()).map(|word| Clue::ObjectName(word.to_owned())));

    let may_be_a_place = |other: &&Property| {
        other.name != mention.property_name && !NOT_PLACES.iter().any(|word| other.name.to_lowercase().contains(word))
    };
    let mut others: Vec<&Property> = object.properties.iter().filter(may_be_a_place).collect();
    others.sort_by_key(|other| !speaks_of_going(&other.name));
    for other in others.iter().filter(|other| !other.text.is_empty()) {
        clues.push(
            match position_with_partner(other, &others).or_else(|| position_at_start(&other.text.to_lowercase())) {
                Some(position) => Clue::Position(position),
                None => Clue::ObjectName(other.text.trim().to_lowercase()),
            },
        );
    }
    clues
}

/// The position that two properties give together, such as `dest_x` with `dest_y`, `xTarget` with `yTarget`, or `col`
/// with `row`.
fn position_with_partner(first: &Property, others: &[&Property]) -> Option<[f64; 2]> {
    let name = first.name.to_lowercase();
    let partner_names = AXES.iter().flat_map(|(across, down)| {
        [
            name.strip_suffix(across).map(|start| format!("{start}{down}")),
            name.strip_prefix(across).map(|end| format!("{down}{end}")),
        ]
    });
    let named = |wanted: String| others.iter().find(|other| other.name.to_lowercase() == wanted);
    let partner = partner_names.flatten().find_map(named)?;
    Some([number(&first.text)?, number(&partner.text)?])
}

/// The two numbers that a text starts with, as in `,4,6` or ` (x=4, y=6)`.
pub(super) fn position_at_start(text: &str) -> Option<[f64; 2]> {
    let mut numbers = words_of(text).map(number);
    Some([numbers.next()??, numbers.next()??])
}

/// The two numbers that a text ends with, as in `warp 4 6 `.
fn position_at_end(text: &str) -> Option<[f64; 2]> {
    let mut numbers = words_of(text).rev().map(number);
    let y = numbers.next()??;
    Some([numbers.next()??, y])
}

fn words_of(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !is_in_word(c) && c != '.').filter(|word| !matches!(*word, "" | "x" | "y" | "at"))
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.abs() < 1e12)
}
