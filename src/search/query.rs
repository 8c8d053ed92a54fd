//! This module parses what the user is looking for, and tests whether one thing fits it.

use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::geometry::TilePos;
use crate::map::{Map, Object, Property, Tileset, Value};

/// A query says what to look for. Letter case never matters.
///
/// | Text | What fits |
/// |---|---|
/// | `door` | Part of a name, a class, a property's name or value, or the name of an IntGrid value |
/// | `locked=true` | A property with this whole name and this whole value. With no value, any fits. |
/// | `tile:12` | The tiles with this number, and the animated tiles that have it as a frame |
/// | `tile:walls/12` | The same, by the id in this tileset, in whatever map |
/// | `tile:walls/3,4` | The same, by its [label](Tileset::label_of) |
/// | `3,4` | The tiles at this place |
///
/// ```
/// use std::ops::ControlFlow::Break;
/// use tilescroll::search::Query;
///
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let first = "speed=12".parse::<Query>()?.each_match(&map, |found| Break(found.name.to_owned()));
/// assert_eq!(first, Break("Fox".to_owned()));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub(super) pattern: Pattern,
}

/// A pattern is a parsed query. Its texts are in lower case.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Pattern {
    Text(String),
    Property { name: String, value: String },
    TileNumber(i32),
    TileOfSet { tileset: String, label: String },
    Place(TilePos),
}

/// Closeness ranks how well a thing fits a query. The best comes first.
///
/// ```
/// use tilescroll::search::Closeness;
///
/// assert_eq!(Closeness::of("Hut door", "hut"), Some(Closeness::Start));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    /// The query is the thing's whole name or class, or names the very property or tile.
    Whole,
    /// The query is the start of the thing's name or class.
    Start,
    /// The query is another part of the thing's name or class.
    Part,
    /// The query is part of one of the thing's properties.
    InProperty,
}

#[derive(Clone, Copy)]
pub(super) struct Hit<'a> {
    pub closeness: Closeness,
    pub property: Option<&'a Property>,
}

impl Hit<'_> {
    pub const EXACT: Self = Self { closeness: Closeness::Whole, property: None };
}

impl FromStr for Query {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_lowercase();
        let pattern = if text.is_empty() {
            return Err(Error::invalid("there is nothing to look for"));
        } else if let Ok(place) = text.parse() {
            Pattern::Place(place)
        } else if let Some(tile) = text.strip_prefix("tile:") {
            tile_pattern(tile).ok_or_else(|| Error::invalid("write a tile as tile:N or tile:TILESET/ID"))?
        } else if let Some((name, value)) = text.split_once('=').filter(|(name, _)| !name.is_empty()) {
            Pattern::Property { name: name.trim().to_owned(), value: value.trim().to_owned() }
        } else {
            Pattern::Text(text)
        };
        Ok(Self { pattern })
    }
}

fn tile_pattern(text: &str) -> Option<Pattern> {
    Some(match text.rsplit_once('/') {
        Some((tileset, label)) => {
            let label =
                label.trim().parse::<u32>().map_or_else(|_| label.trim().replace(", ", ","), |id| id.to_string());
            // Every label ends in a number, and none has a sign.
            let is_label = label.ends_with(|last: char| last.is_ascii_digit()) && !label.contains('-');
            Pattern::TileOfSet { tileset: tileset.trim().to_owned(), label: is_label.then_some(label)? }
        }
        None => Pattern::TileNumber(text.trim().parse().ok()?),
    })
}

impl Closeness {
    /// Returns how well a name fits `wanted`, which must be in lower case.
    pub fn of(name: &str, wanted: &str) -> Option<Self> {
        let name = name.to_lowercase();
        match name.find(wanted)? {
            0 if name.len() == wanted.len() => Some(Self::Whole),
            0 => Some(Self::Start),
            _ => Some(Self::Part),
        }
    }
}

impl Query {
    /// Returns the tile that the query names, if it is a place such as `3,4`.
    pub fn place(&self) -> Option<TilePos> {
        if let Pattern::Place(place) = self.pattern { Some(place) } else { None }
    }

    /// Returns the tileset that a `tile:TILESET/ID` query names, unless the map has that tileset.
    pub fn tileset_missing_from(&self, map: &Map) -> Option<&str> {
        let Pattern::TileOfSet { tileset: wanted, .. } = &self.pattern else { return None };
        // The values of an IntGrid are a tileset that only its layer lists.
        let of_layers = map.layers().filter_map(|layer| layer.grid()).flat_map(|grid| &grid.tilesets.sets);
        let mut tilesets = map.tilesets.iter().chain(of_layers.map(|(_, tileset)| tileset));
        (!tilesets.any(|tileset| is_called(tileset, wanted))).then_some(wanted)
    }

    /// Returns how well a map fits by its file's name alone. The extension counts only as part of the whole name.
    pub fn closeness_of_file(&self, path: &Path) -> Option<Closeness> {
        let Pattern::Text(wanted) = &self.pattern else { return None };
        let name = path.file_name().filter(|_| wanted.contains('.'));
        let names = [path.file_stem(), name].into_iter().flatten();
        names.filter_map(|name| Closeness::of(&name.to_string_lossy(), wanted)).min()
    }

    pub(super) fn hit<'a>(&self, names: &[&str], properties: &'a [Property]) -> Option<Hit<'a>> {
        let first = |closeness: Closeness, fits: &dyn Fn(&Property) -> bool| {
            properties
                .iter()
                .find(|property| fits(property))
                .map(|property| Hit { closeness, property: Some(property) })
        };
        let has = |text: &str, wanted: &str| Closeness::of(text, wanted).is_some();
        match &self.pattern {
            Pattern::Text(wanted) => {
                let by_name = names.iter().filter_map(|name| Closeness::of(name, wanted)).min();
                by_name.map(|closeness| Hit { closeness, property: None }).or_else(|| {
                    first(Closeness::InProperty, &|property| has(&property.name, wanted) || has(&property.text, wanted))
                })
            }
            Pattern::Property { name, value } => {
                let is_exact = |property: &Property| has_name(property, name) && has_value(property, value);
                // Scripts in a property's text often have the same form.
                let spelled_out = format!("{name}={value}");
                first(Closeness::Whole, &is_exact)
                    .or_else(|| first(Closeness::InProperty, &|property| has_as_words(&property.text, &spelled_out)))
            }
            Pattern::TileNumber(_) | Pattern::TileOfSet { .. } | Pattern::Place(_) => None,
        }
    }

    pub(super) fn object_hit<'a>(&self, object: &'a Object) -> Option<Hit<'a>> {
        match (&self.pattern, &object.tile) {
            (Pattern::TileNumber(wanted), Some(tile)) => {
                shows_number(&tile.tileset, tile.id, tile.number?, *wanted).then_some(Hit::EXACT)
            }
            (Pattern::TileOfSet { .. }, Some(tile)) => self.tile_hit(&tile.tileset, tile.id),
            (Pattern::TileOfSet { tileset, label }, None) => {
                let covered = object.covered_tiles.as_ref().filter(|covered| is_called(&covered.tileset, tileset))?;
                covered.ids().any(|id| covered.tileset.label_of(id) == *label).then_some(Hit::EXACT)
            }
            (Pattern::Property { name, value }, _) if has_attribute(object, name, value) => Some(Hit::EXACT),
            _ => self.hit(&[&object.name, &object.class], &object.properties),
        }
    }

    pub(super) fn tile_hit<'a>(&self, tileset: &'a Tileset, id: u32) -> Option<Hit<'a>> {
        let properties = tileset.properties_of(id);
        match &self.pattern {
            Pattern::TileOfSet { tileset: wanted, label } => {
                (ids_shown_by(tileset, id).any(|id| tileset.label_of(id) == *label) && is_called(tileset, wanted))
                    .then_some(Hit::EXACT)
            }
            // Loaders keep a tile's name or class as a property, but the word "name" is no part of that name.
            Pattern::Text(_) => match tileset.name_of(id) {
                Some(name) => self.hit(&[name], &properties[1..]),
                None => self.hit(&[], properties),
            },
            _ => self.hit(&[], properties),
        }
    }
}

/// Returns a tile's own id, and those of its animation's frames. A tile that is only a frame is in use all the same.
pub(super) fn ids_shown_by(tileset: &Tileset, id: u32) -> impl Iterator<Item = u32> {
    std::iter::once(id).chain(tileset.animations.get(&id).into_iter().flatten().map(|frame| frame.id))
}

/// Whether the tile that has `id` in its tileset and `number` in the map is the `wanted` number, or has it as a frame.
pub(super) fn shows_number(tileset: &Tileset, id: u32, number: i32, wanted: i32) -> bool {
    ids_shown_by(tileset, id).any(|shown| i64::from(number) - i64::from(id) + i64::from(shown) == i64::from(wanted))
}

/// Whether `tile:TILESET/ID` takes this name for a tileset. A tileset goes by its name, or by that of its file or its
/// image, with or without the folder and the extension.
pub fn is_called(tileset: &Tileset, name: &str) -> bool {
    let wanted = name.trim().to_lowercase();
    let stems = [&tileset.file_stem, &tileset.image_stem].map(|stem| stem.to_lowercase());
    let path = Path::new(&wanted);
    let is_its_file = [path.file_name(), path.file_stem()]
        .into_iter()
        .flatten()
        .any(|name| stems.iter().any(|stem| name == stem.as_str()));
    // A name may end in its part of a larger set, as `grass (source 2)` does.
    let name = tileset.name.to_lowercase();
    is_its_file || name == wanted || name == format!("{wanted} ({})", stems[0])
}

/// Matches only whole words, so that `hp=1` is found neither in `maxhp=1` nor in `hp=10`.
fn has_as_words(text: &str, wanted: &str) -> bool {
    let text = text.to_lowercase();
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(wanted).any(|(start, _)| {
        let runs_on = wanted.ends_with(is_in_word) && text[start + wanted.len()..].starts_with(is_in_word);
        !text[..start].ends_with(is_in_word) && !runs_on
    })
}

/// Editors list an object's name, class and id among its properties, so queries treat them as such.
fn has_attribute(object: &Object, name: &str, value: &str) -> bool {
    let actual = match name {
        "name" => &object.name,
        "class" | "type" => &object.class,
        "id" => &object.id,
        _ => return false,
    };
    !actual.is_empty() && (value.is_empty() || actual.to_lowercase() == value)
}

/// Loaders keep the class of a tile as a property, and older versions of Tiled call that its type.
fn has_name(property: &Property, wanted: &str) -> bool {
    property.name.to_lowercase() == wanted || (property.name == "class" && wanted == "type")
}

/// A list has a value if any of its items has it.
fn has_value(property: &Property, wanted: &str) -> bool {
    let is_equal = |item: &Property| match item.value() {
        Value::Float(number) => wanted.parse() == Ok(number),
        _ => item.text.trim().to_lowercase() == wanted,
    };
    wanted.is_empty() || is_equal(property) || property.items().iter().any(is_equal)
}
