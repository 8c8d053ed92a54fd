//! What the names of properties say. Counting decides what a door is, and these words only back up a thin count.

/// A name that ends in one of these words speaks of going to a map, or to a place in one.
#[rustfmt::skip]
const GOING: [&str; 33] = [
    "map", "level", "lvl", "room", "scene", "stage", "world", "area", "zone", "location", "place", "target", "dest",
    "destination", "door", "exit", "entry", "entrance", "warp", "teleport", "portal", "transition", "link", "goto",
    "next", "spawn", "spawnpoint", "marker", "arrive", "arrival", "landing", "start", "to",
];
/// These words say only what kind of value a property has, as in `exit_url`.
const KINDS: [&str; 13] =
    ["name", "id", "file", "path", "url", "object", "point", "pos", "position", "tile", "cell", "px", "coords"];

/// Splits a name such as `TargetPortalID` or `dest_x2` into words in lower case, without its digits.
pub(super) fn of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        spaced.extend((previous.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
        previous = letter;
    }
    spaced.to_lowercase().split_whitespace().map(str::to_owned).collect()
}

/// A word in one letter case may be several run together, as `nextlevel` is.
fn is_going(word: &str) -> bool {
    let is_known = |word: &str| GOING.contains(&word) || KINDS.contains(&word);
    GOING.iter().any(|first| word.strip_prefix(first).is_some_and(|rest| rest.is_empty() || is_known(rest)))
}

fn last_telling_word(name: &str) -> Option<String> {
    of(name).into_iter().rfind(|word| !KINDS.contains(&word.as_str()))
}

/// Whether a name speaks of going somewhere. The last word decides, so `next_level` does and `level_music` does not.
pub(super) fn speaks_of_going(name: &str) -> bool {
    last_telling_word(name).is_some_and(|word| is_going(&word))
}

/// Whether a name says that its scene is one to go to, as `next_scene` and `scene_path` do, and `enemy_scene` does not.
pub(super) fn speaks_of_a_scene_to_go_to(name: &str) -> bool {
    let last = of(name).into_iter().rfind(|word| word != "scene" && !KINDS.contains(&word.as_str()));
    last.map_or_else(|| speaks_of_going(name), |word| word != "spawn" && is_going(&word))
}

/// Whether a name says that its position counts tiles.
pub(super) fn speaks_of_tiles(name: &str) -> bool {
    of(name).iter().any(|word| matches!(word.as_str(), "tile" | "cell" | "col" | "column" | "row"))
}

/// Whether a name fits a position, as `dest` and `pos` do, and `offset` and `speed` do not.
pub(super) fn may_be_position(name: &str) -> bool {
    last_telling_word(name).is_none_or(|word| is_going(&word) || word == "player")
}

/// Counts the words of some names that speak of going.
pub(super) fn count_going(names: &[&str]) -> usize {
    names.iter().flat_map(|name| of(name)).filter(|word| is_going(word)).count()
}

/// Of some names, each with a value, returns the value of the one that `wanted` is likeliest to be a slip for. A name
/// with other digits is another of a series, and no slip.
pub(super) fn nearest<'a, T>(wanted: &str, known: impl Iterator<Item = (&'a str, T)>) -> Option<T> {
    let wanted = wanted.to_lowercase();
    let most_edits = (wanted.len() / 3).clamp(1, 3);
    let is_comparable = |name: &str| {
        let [own_digits, digits] = [&wanted, name].map(|name| name.bytes().filter(u8::is_ascii_digit));
        !name.is_empty() && name.len().abs_diff(wanted.len()) <= most_edits && digits.eq(own_digits)
    };
    let comparable = known.filter(|(name, _)| is_comparable(name));
    let with_edits = comparable.map(|(name, value)| (strsim::osa_distance(&wanted, &name.to_lowercase()), name, value));
    let near = with_edits.filter(|(edits, ..)| *edits <= most_edits);
    near.min_by_key(|&(edits, name, _)| (edits, name)).map(|(.., value)| value)
}
