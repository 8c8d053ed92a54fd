//! Where an object leads. Games have no standard for that, so this reads its properties as a person would.

mod clues;
mod mentions;

use std::path::{Path, PathBuf};

use tilescroll::geometry::{ExactVector, TilePos};
use tilescroll::map::{Map, Object, Property, Value};
use tilescroll::search::{Location, objects};

use self::clues::Clue;
use self::mentions::Mention;

/// The way from an object to another place.
#[derive(Clone, Debug)]
pub(crate) struct Door {
    /// The map, level or object that the door leads to.
    pub target: DoorTarget,
    /// The name of the property that names the target.
    pub property: String,
    /// Whether the property is plainly meant as a door, and does not just happen to hold a map's name.
    pub is_certain: bool,
    /// The clues to where in the target the door comes out, the likeliest first.
    clues: Vec<Clue>,
}

/// What a [`Door`] leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DoorTarget {
    /// Another object of the same map.
    Object(Location),
    /// A level of the same map.
    Level(usize),
    /// Another map, by its index in the files that were offered.
    File(usize),
}

/// Why an object is no [`Door`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum DeadEnd {
    /// No property names a map or an object.
    NothingNamed,
    /// A property names this map, which is not among the files that were offered.
    UnknownMap(String),
    /// A property refers to an object with this id, and there is none.
    UnknownObject(String),
}

/// Where a [`Door`] comes out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Landing {
    /// The tile or the object that the door names.
    At(Location),
    /// The door's two coordinates are outside the level as a tile, and were taken for a pixel.
    AtPixel(Location, [f64; 2]),
    /// The door's two coordinates lie outside the level, even as pixels.
    Outside([f64; 2]),
    /// The door names no place that its target has.
    Anywhere,
}

impl Landing {
    /// The place, if there is one.
    pub fn location(self) -> Option<Location> {
        match self {
            Self::At(location) | Self::AtPixel(location, _) => Some(location),
            Self::Outside(_) | Self::Anywhere => None,
        }
    }
}

impl Door {
    /// Reads an object as a door. The door can lead only within `map`, or to one of `files`, of which `map` is
    /// `files[here]`.
    ///
    /// A map that is plainly named comes first, then a reference to an object, and last a map's name among other words.
    pub fn of(map: &Map, location: Location, files: &[PathBuf], here: usize) -> Result<Self, DeadEnd> {
        let object = location.object_in(map).ok_or(DeadEnd::NothingNamed)?;
        let folder = files.get(here).and_then(|file| file.parent()).unwrap_or(Path::new(""));
        let by_name = mentions::best(object, map, files, folder).map(|mention| Self::by_name(object, &mention));
        if let Some(door) = by_name.clone().filter(|door| door.is_certain) {
            return Ok(door);
        }
        let by_reference = Self::by_reference(map, location, object);
        if let Some(Ok(door)) = by_reference {
            return Ok(door);
        }
        if let Some(file) = values(object).find_map(|(_, value)| mentions::file_named_in(value)) {
            return Err(DeadEnd::UnknownMap(file));
        }
        // A sign with the name of its own town is no door.
        let is_here = |target| target == DoorTarget::File(here) || target == DoorTarget::Level(location.level);
        by_reference.or(by_name.filter(|door| !is_here(door.target)).map(Ok)).unwrap_or(Err(DeadEnd::NothingNamed))
    }

    fn by_name(object: &Object, mention: &Mention) -> Self {
        let property = mention.property_name.to_owned();
        Self { target: mention.target, property, is_certain: mention.is_certain(), clues: clues::of(object, mention) }
    }

    /// The door through an object's first valid reference to another object, or else the dead end of its first broken
    /// one.
    fn by_reference(map: &Map, location: Location, object: &Object) -> Option<Result<Self, DeadEnd>> {
        let doors = values(object).filter_map(|(name, value)| {
            let Value::Object(id) = value.value() else { return None };
            let door_to = |found| Self {
                target: DoorTarget::Object(found),
                property: name.to_owned(),
                is_certain: true,
                clues: Vec::new(),
            };
            Some(
                Location::of_id(map, location.level, id)
                    .map(door_to)
                    .ok_or_else(|| DeadEnd::UnknownObject(id.to_owned())),
            )
        });
        doors.min_by_key(Result::is_err)
    }

    /// Where the door comes out in the map that it leads to.
    pub fn landing_in(&self, map: &Map) -> Landing {
        let level = match self.target {
            DoorTarget::Object(location) => return Landing::At(location),
            DoorTarget::Level(level) => level,
            DoorTarget::File(_) => 0,
        };
        let landings = self.clues.iter().filter_map(|clue| match clue {
            Clue::Position(position) => landing_at(map, level, *position),
            Clue::ObjectName(name) => {
                // A door to a whole world may name an object in any of its levels.
                let is_in_reach = |found: &Location| found.level == level || matches!(self.target, DoorTarget::File(_));
                let named = objects(map).filter(|(_, object)| object.name.to_lowercase() == *name);
                named.map(|(found, _)| found).find(is_in_reach).map(Landing::At)
            }
        });
        landings.min_by_key(|landing| landing.location().is_none()).unwrap_or(Landing::Anywhere)
    }
}

fn landing_at(map: &Map, index: usize, position @ [x, y]: [f64; 2]) -> Option<Landing> {
    let level = map.levels().get(index)?;
    let location_of =
        |tile| level.tile_area.contains(tile).then(|| Location::in_level(index, level.layout.tile_box(tile)));
    let as_tile = location_of(TilePos::new(x.floor() as i64, y.floor() as i64).point());
    let as_pixel = location_of(level.layout.tile_at(level.layout.origin().to_f64() + ExactVector::new(x, y)));
    let as_pixel = as_pixel.map(|location| Landing::AtPixel(location, position));
    Some(as_tile.map(Landing::At).or(as_pixel).unwrap_or(Landing::Outside(position)))
}

/// An object's properties as pairs of a name and a value. The items of a list all have the list's name.
fn values(object: &Object) -> impl Iterator<Item = (&str, &Property)> {
    object.properties.iter().flat_map(|property| items_of(property).iter().map(|item| (property.name.as_str(), item)))
}

/// The items of a list, or else the property itself.
fn items_of(property: &Property) -> &[Property] {
    if let Value::List(items) = property.value() { items } else { std::slice::from_ref(property) }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

/// Whether a name such as `destMap`, or a command such as `fade_and_warp`, speaks of going somewhere.
fn speaks_of_going(text: &str) -> bool {
    const PARTS: [&str; 15] = [
        "map", "level", "room", "scene", "target", "dest", "door", "exit", "warp", "teleport", "portal", "goto",
        "lead", "next", "spawn",
    ];
    let text = text.to_lowercase();
    PARTS.iter().any(|part| text.contains(part)) || text.split(|c: char| !c.is_alphabetic()).any(|word| word == "to")
}
