//! Where an object leads. Games have no standard for that, so this reads its properties as a person would.

use std::cmp::Reverse;
use std::path::{Component, Path, PathBuf};

use super::{Location, objects};
use crate::geometry::{Area, ExactVector, MapPixel, TilePos};
use crate::map::{Level, Map, Object, Property, Value};

/// Games often name the file that a map is exported to, so any of these may follow its name.
const MAP_EXTENSIONS: [&str; 9] = ["tmx", "tmj", "json", "xml", "lua", "ldtk", "ldtkl", "world", "map"];
/// A longer text is a story or a script, and only its start is read.
const MOST_BYTES: usize = 4096;

/// The way from an object to another place.
#[derive(Clone, Debug)]
pub(crate) struct Door {
    /// The map or level, or the very object, that it leads to.
    pub target: DoorTarget,
    /// What may say where to land there, the likeliest first.
    clues: Vec<Clue>,
}

/// What a [`Door`] leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DoorTarget {
    /// Another object of the same map.
    Object(Location),
    /// A level of the same map.
    Level(usize),
    /// An index into the files that were offered.
    File(usize),
}

/// Why an object is no [`Door`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum DeadEnd {
    /// No property names a map or an object.
    NothingNamed,
    /// It names this map, which is not among the files that were offered.
    UnknownMap(String),
    /// It refers to an object with this id, and there is none.
    UnknownObject(String),
}

#[derive(Clone, Debug)]
enum Clue {
    /// A tile, or else a pixel.
    Position([f64; 2]),
    /// In lower case.
    ObjectName(String),
}

/// A map's name in a property's text.
struct Mention<'a> {
    target: DoorTarget,
    property: &'a Property,
    /// The text after the name, in lower case.
    rest: String,
    rank: Rank,
}

/// The greatest is the likeliest to be meant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    has_extension: bool,
    /// It is not just a word in a sentence: it is all of the text, or has an `=` before it or a place after it.
    stands_out: bool,
    earliness: Reverse<usize>,
    length: usize,
    /// Among namesakes, how many of the folders before the name fit.
    folders_in_common: usize,
    is_level: bool,
    nearness: Reverse<usize>,
}

/// A level or a file that a door could lead to.
struct Candidate<'a> {
    target: DoorTarget,
    /// In lower case.
    stem: String,
    path: Option<&'a Path>,
}

impl Door {
    /// The door that an object is. It can lead only within `map`, or to one of `files`, of which `map` is `files[here]`.
    ///
    /// # Errors
    /// If the object leads nowhere.
    pub fn of(map: &Map, location: Location, files: &[PathBuf], here: usize) -> Result<Self, DeadEnd> {
        let object = location.object_in(map).ok_or(DeadEnd::NothingNamed)?;
        let levels = map.levels().iter().enumerate().filter(|_| map.names_levels()).map(|(index, level)| Candidate {
            target: DoorTarget::Level(index),
            stem: level.name.to_lowercase(),
            path: level.file.as_deref(),
        });
        let of_files = files.iter().enumerate().map(|(index, path)| Candidate {
            target: DoorTarget::File(index),
            stem: path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase(),
            path: Some(path),
        });
        let candidates: Vec<Candidate> =
            levels.chain(of_files).filter(|candidate| !candidate.stem.is_empty()).collect();
        let folder = files.get(here).and_then(|file| file.parent()).unwrap_or(Path::new(""));
        let items = || object.properties.iter().flat_map(Property::items);
        let mentions = items().enumerate().filter_map(|(order, item)| best_mention(item, order, &candidates, folder));
        let mention = mentions.max_by_key(|mention| mention.rank);
        let door_to = |mention: &Mention| Self { target: mention.target, clues: clues(object, mention) };
        if let Some(mention) = mention.as_ref().filter(|mention| mention.rank.has_extension) {
            return Ok(door_to(mention));
        }

        let mut dead_end = items().find_map(file_named_in).map(DeadEnd::UnknownMap);
        for item in items() {
            let Value::Object(id) = item.value() else { continue };
            // Tiled numbers objects map by map. LDtk's ids hold for a whole project.
            let namesakes = objects(map).filter(|(_, other)| other.id == id);
            let is_in_reach = |found: &Location| found.level == location.level || id.parse::<u32>().is_err();
            match namesakes.map(|(found, _)| found).find(is_in_reach) {
                Some(found) => return Ok(Self { target: DoorTarget::Object(found), clues: Vec::new() }),
                None => dead_end = dead_end.or(Some(DeadEnd::UnknownObject(id.to_owned()))),
            }
        }
        dead_end.map_or_else(|| mention.as_ref().map(door_to).ok_or(DeadEnd::NothingNamed), Err)
    }

    /// The tile or object to land on in the map that the door leads to, if the door says.
    pub fn landing_in(&self, map: &Map) -> Option<Location> {
        let level = match self.target {
            DoorTarget::Object(location) => return Some(location),
            DoorTarget::Level(level) => level,
            DoorTarget::File(_) => 0,
        };
        self.clues.iter().find_map(|clue| match clue {
            Clue::Position(position) => {
                tile_at(map.levels().get(level)?, *position).map(|bounds| Location::in_level(level, bounds))
            }
            Clue::ObjectName(name) => {
                // A door to a whole world may name an object in any of its levels.
                let is_in_reach = |found: &Location| found.level == level || matches!(self.target, DoorTarget::File(_));
                let mut named = objects(map).filter(|(_, object)| object.name.to_lowercase() == *name);
                named.find(|(found, _)| is_in_reach(found)).map(|(found, _)| found)
            }
        })
    }
}

/// Numbers that are too large for tiles are pixels.
fn tile_at(level: &Level, [x, y]: [f64; 2]) -> Option<Area<MapPixel>> {
    let as_tile = TilePos::new(x.floor() as i64, y.floor() as i64).point();
    let as_pixel = || level.layout.tile_at(level.layout.origin.to_f64() + ExactVector::new(x, y));
    let tile = if level.tile_area.contains(as_tile) { as_tile } else { as_pixel() };
    level.tile_area.contains(tile).then(|| level.layout.tile_box(tile))
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

/// `None` for a property that cannot hold a name, such as a number.
fn searchable_text(property: &Property) -> Option<String> {
    let text = &property.text[..property.text.floor_char_boundary(MOST_BYTES)];
    let can_name = match property.value() {
        Value::Text(_) | Value::File(_) => true,
        Value::Int(_) => ["map", "level", "room"].iter().any(|word| property.name.to_lowercase().ends_with(word)),
        _ => false,
    };
    can_name.then(|| text.trim().to_lowercase().replace('\\', "/"))
}

/// `order` is the property's place among the object's. `folder` holds the object's own map.
fn best_mention<'a>(
    property: &'a Property,
    order: usize,
    candidates: &[Candidate],
    folder: &Path,
) -> Option<Mention<'a>> {
    let text = searchable_text(property)?;
    let mention_at = |candidate: &Candidate, start: usize| {
        let before = &text[..start];
        let after = &text[start + candidate.stem.len()..];
        let extension =
            after.strip_prefix('.').map_or("", |rest| rest.split(|c| !is_in_word(c)).next().unwrap_or_default());
        let own_extension = candidate.path.and_then(Path::extension).unwrap_or_default();
        let is_of_map = extension.is_empty()
            || MAP_EXTENSIONS.contains(&extension)
            || own_extension.eq_ignore_ascii_case(extension);
        if before.ends_with(|c| is_in_word(c) || c == '.') || after.starts_with(is_in_word) || !is_of_map {
            return None;
        }
        let has_extension = !extension.is_empty();
        let rest = if has_extension { &after[1 + extension.len()..] } else { after };
        let stands_out =
            (before.is_empty() && rest.is_empty()) || before.ends_with(['=', ':', '/']) || position_in(rest).is_some();
        // A number among other words is a coordinate, though a map may be called `1`.
        if !has_extension && candidate.stem.parse::<f64>().is_ok() && !(before.is_empty() || before.ends_with('=')) {
            return None;
        }
        let rank = Rank {
            has_extension,
            stands_out,
            earliness: Reverse(order),
            length: candidate.stem.len(),
            folders_in_common: candidate.path.map_or(Some(0), |path| folders_in_common(before, path))?,
            is_level: matches!(candidate.target, DoorTarget::Level(_)),
            nearness: Reverse(candidate.path.map_or(0, |path| {
                2 * steps_between(folder, path) + usize::from(!own_extension.eq_ignore_ascii_case(extension))
            })),
        };
        Some(Mention { target: candidate.target, property, rest: rest.to_owned(), rank })
    };
    let each_start = candidates
        .iter()
        .flat_map(|candidate| text.match_indices(candidate.stem.as_str()).map(move |(start, _)| (candidate, start)));
    each_start.filter_map(|(candidate, start)| mention_at(candidate, start)).max_by_key(|mention| mention.rank)
}

/// How many of the folders that are written before a name are those of a file. `None` if the nearest is not.
fn folders_in_common(before: &str, file: &Path) -> Option<usize> {
    let written = before.split('/').rev().skip(1).take_while(|folder| !matches!(*folder, "" | "." | ".."));
    let file = std::path::absolute(file).ok()?;
    let actual = file.parent()?.components().rev().filter(|part| matches!(part, Component::Normal(_)));
    // The outermost folder that is written may have other words before it.
    let fits = |(written, actual): &(&str, Component)| {
        let prefix = written.strip_suffix(&actual.as_os_str().to_string_lossy().to_lowercase());
        prefix.is_some_and(|prefix| !prefix.ends_with(is_in_word))
    };
    let count = written.clone().zip(actual).take_while(fits).count();
    (count > 0 || written.count() == 0).then_some(count)
}

/// How many folders one must leave and enter on the way from a folder to a file.
fn steps_between(folder: &Path, file: &Path) -> usize {
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    folder.components().count() + file.components().count() - 2 * shared
}

/// A word that is plainly a map's file.
fn file_named_in(property: &Property) -> Option<String> {
    let mut words = property.text.split(|c: char| !is_in_word(c) && !matches!(c, '.' | '/' | '\\'));
    let is_map =
        |word: &&str| [".tmx", ".tmj", ".ldtk"].iter().any(|extension| word.to_lowercase().ends_with(extension));
    words.find(is_map).map(str::to_owned)
}

/// The two numbers that a text starts with, as in `,4,6` or ` (x=4, y=6)`.
fn position_in(text: &str) -> Option<[f64; 2]> {
    let words = text.split(|c: char| !is_in_word(c) && c != '.');
    let mut numbers = words.filter(|word| !matches!(*word, "" | "x" | "y" | "at")).map(number);
    Some([numbers.next()??, numbers.next()??])
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.abs() < 1e12)
}

/// What follows the map's name comes first, and then the object's other properties.
fn clues(object: &Object, mention: &Mention) -> Vec<Clue> {
    let mut clues = Vec::from_iter(position_in(&mention.rest).map(Clue::Position));
    let whole_rest = mention.rest.trim_matches(|c| !is_in_word(c));
    let words = std::iter::once(whole_rest).chain(whole_rest.split(|c| !is_in_word(c)));
    clues.extend(words.filter(|word| !word.is_empty()).map(|word| Clue::ObjectName(word.to_owned())));

    let others = || object.properties.iter().filter(|other| !std::ptr::eq(*other, mention.property));
    let named = |wanted: &str| others().find(|other| other.name.to_lowercase() == wanted);
    for other in others() {
        // Such as `dest_x` with `dest_y`, or `targetX` with `targetY`.
        let partner = other.name.to_lowercase().strip_suffix('x').and_then(|prefix| named(&format!("{prefix}y")));
        let pair = partner.and_then(|partner| Some([number(&other.text)?, number(&partner.text)?]));
        clues.extend(pair.map(Clue::Position));
    }
    for other in others() {
        match other.text.parse::<TilePos>() {
            Ok(tile) => clues.push(Clue::Position([tile.x as f64, tile.y as f64])),
            Err(_) if other.text.is_empty() => {}
            Err(_) => clues.push(Clue::ObjectName(other.text.trim().to_lowercase())),
        }
    }
    clues
}
