//! Finds the name of a map or a level in an object's properties.

use std::cmp::Reverse;
use std::path::{Component, Path, PathBuf};

use tilescroll::map::{Map, Object, Property, Value};

use super::clues::position_at_start;
use super::{DoorTarget, is_in_word, speaks_of_going, values};

/// Games often name the file that a map is exported to, so any of these may follow its name.
const MAP_EXTENSIONS: [&str; 13] =
    ["tmx", "tmj", "json", "xml", "lua", "ldtk", "ldtkl", "world", "map", "lvl", "tscn", "unity", "tbin"];
/// A longer text is a story or a script, and only its start is read.
const MOST_BYTES: usize = 4096;

/// A map's name in a property's text.
pub(super) struct Mention<'a> {
    pub target: DoorTarget,
    pub property_name: &'a str,
    /// The text on each side of the name, in lower case.
    pub before: String,
    pub after: String,
    rank: Rank,
}

impl Mention<'_> {
    pub fn is_certain(&self) -> bool {
        self.rank.has_extension || (self.rank.speaks_of_going && self.rank.stands_out)
    }
}

/// How likely a mention is to be the door's target. The fields are compared in order, and the greatest rank wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    has_extension: bool,
    /// Whether the property's name, or the text before the map's name, has a word such as `warp`.
    speaks_of_going: bool,
    /// Whether the name is more than a word in a sentence: it is the whole text, or follows `=`, `:` or `/`, or has a
    /// position after it.
    stands_out: bool,
    earliness: Reverse<usize>,
    length: usize,
    // The remaining fields choose among maps of one name.
    folders_in_common: usize,
    is_level: bool,
    nearness: Reverse<usize>,
    has_own_extension: bool,
}

/// A level or a file that a door could lead to.
struct Candidate<'a> {
    target: DoorTarget,
    /// The level's name, or the file's name without its extension, in lower case.
    stem: String,
    path: Option<&'a Path>,
}

/// One property, ready to be searched.
struct Text<'a> {
    property_name: &'a str,
    /// The property's index among the object's properties.
    order: usize,
    /// The property's value, in lower case and with forward slashes.
    text: String,
}

/// The likeliest mention of a level or a file in an object's properties. `folder` holds the object's own map.
pub(super) fn best<'a>(object: &'a Object, map: &Map, files: &[PathBuf], folder: &Path) -> Option<Mention<'a>> {
    let levels = map.levels().iter().enumerate().filter(|_| map.names_levels()).map(|(index, level)| Candidate {
        target: DoorTarget::Level(index),
        stem: level.name.to_lowercase(),
        path: level.file.as_deref(),
    });
    let files = files.iter().enumerate().map(|(index, path)| Candidate {
        target: DoorTarget::File(index),
        stem: path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase(),
        path: Some(path),
    });
    let candidates: Vec<Candidate> = levels.chain(files).filter(|candidate| !candidate.stem.is_empty()).collect();
    let mut mentions = Vec::new();
    for (order, (property_name, value)) in
        values(object).enumerate().filter(|(_, (name, value))| can_name_a_map(name, value))
    {
        let text = value.text[..value.text.floor_char_boundary(MOST_BYTES)].trim().to_lowercase().replace('\\', "/");
        let text = Text { property_name, order, text };
        for candidate in &candidates {
            let starts = text.text.match_indices(&candidate.stem).map(|(start, _)| start);
            mentions.extend(
                starts.filter_map(|start| mention_at(&text, start, candidate, folder)).max_by_key(|it| it.rank),
            );
        }
    }
    mentions.into_iter().max_by_key(|mention| mention.rank)
}

fn can_name_a_map(name: &str, value: &Property) -> bool {
    match value.value() {
        Value::Text(_) | Value::File(_) => true,
        Value::Int(_) => ["map", "level", "room"].iter().any(|word| name.to_lowercase().ends_with(word)),
        _ => false,
    }
}

/// Ranks the candidate's name at `start` in a text. Returns `None` if the letters there are part of another word, or
/// name another file.
fn mention_at<'a>(text: &Text<'a>, start: usize, candidate: &Candidate, folder: &Path) -> Option<Mention<'a>> {
    let before = &text.text[..start];
    let after = &text.text[start + candidate.stem.len()..];
    if before.ends_with(|c| is_in_word(c) || c == '.') || after.starts_with(is_in_word) {
        return None;
    }
    let extension = after.strip_prefix('.').and_then(|rest| rest.split(|c| !is_in_word(c)).next()).unwrap_or_default();
    let has_extension = !extension.is_empty();
    let has_own_extension =
        candidate.path.and_then(Path::extension).is_some_and(|own| own.eq_ignore_ascii_case(extension));
    if has_extension && !has_own_extension && !MAP_EXTENSIONS.contains(&extension) {
        return None;
    }
    // A number among other words is a coordinate, though a map may be called `1`.
    if !has_extension && candidate.stem.parse::<f64>().is_ok() && !(before.is_empty() || before.ends_with('=')) {
        return None;
    }
    // A game may know its folder by another name. But a path that leaves the folder means just what it says.
    let folders_in_common = candidate.path.map_or(0, |path| folders_in_common(before, path));
    let path_start = before.rsplit(' ').next().unwrap_or_default();
    if folders_in_common == 0 && path_start.contains("../") && !path_start.ends_with("../") {
        return None;
    }
    let after = if has_extension { &after[1 + extension.len()..] } else { after };
    let is_whole_text = before.is_empty() && after.is_empty();
    let rank = Rank {
        has_extension,
        speaks_of_going: speaks_of_going(text.property_name) || speaks_of_going(before),
        stands_out: is_whole_text || before.ends_with(['=', ':', '/']) || position_at_start(after).is_some(),
        earliness: Reverse(text.order),
        length: candidate.stem.len(),
        folders_in_common,
        is_level: matches!(candidate.target, DoorTarget::Level(_)),
        nearness: Reverse(candidate.path.map_or(0, |path| steps_between(folder, path))),
        has_own_extension,
    };
    Some(Mention {
        target: candidate.target,
        property_name: text.property_name,
        before: before.to_owned(),
        after: after.to_owned(),
        rank,
    })
}

/// How many of the folders that are written before a name are those of a file, from the innermost on.
fn folders_in_common(before: &str, file: &Path) -> usize {
    let written = before.split('/').rev().skip(1).take_while(|folder| !matches!(*folder, "" | "." | ".."));
    let file = std::path::absolute(file).unwrap_or_default();
    let actual = file.components().rev().skip(1).filter(|part| matches!(part, Component::Normal(_)));
    // The outermost folder that is written may have other words before it.
    let fits = |(written, actual): &(&str, Component)| {
        let prefix = written.strip_suffix(&actual.as_os_str().to_string_lossy().to_lowercase());
        prefix.is_some_and(|prefix| !prefix.ends_with(is_in_word))
    };
    written.zip(actual).take_while(fits).count()
}

/// How many folders one must leave and enter on the way from a folder to a file.
fn steps_between(folder: &Path, file: &Path) -> usize {
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    folder.components().count() + file.components().count() - 2 * shared
}

/// The first word in a property that is plainly a map's file name, such as `cave.tmx`.
pub(super) fn file_named_in(property: &Property) -> Option<String> {
    let mut words = property.text.split(|c: char| !is_in_word(c) && !matches!(c, '.' | '/' | '\\'));
    let is_map =
        |word: &&str| [".tmx", ".tmj", ".ldtk"].iter().any(|extension| word.to_lowercase().ends_with(extension));
    words.find(is_map).map(str::to_owned)
}
