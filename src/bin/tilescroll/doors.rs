//! A game's doors. Games have no standard for those, and one property cannot show whether it is a door. So this module
//! counts over all the maps to learn the game's conventions, and then holds every door to them.
//!
//! ```text
//! Map ─facts─▶ LevelFacts ─mentions─▶ values that may name a map ─conventions─▶ Convention ─landings─▶ Door
//! ```
//!
//! | Word | Meaning |
//! |---|---|
//! | thing | An object, a tile layer or a level itself: whatever has properties or can be landed on |
//! | mention | One value, or one part of a value, that may name a map |
//! | group | The mentions of one property of one class, or of one command. They are all doors, or none is. |
//! | convention | A group that has turned out to be doors |
//! | landing | Where in the other map a door comes out |

mod conventions;
mod facts;
mod landings;
mod mentions;
mod names;
mod references;
mod targets;
mod unlisted;
mod values;
mod words;

use std::sync::Arc;

use tilescroll::geometry::{ExactPoint, MapPixel, TilePos};
use tilescroll::search::Location;

pub(crate) use self::conventions::{Convention, Count};
pub(crate) use self::facts::{LevelFacts, Thing};
use self::names::{Names, Naming};
pub(crate) use self::unlisted::Unlisted;
use crate::source::Catalog;

/// All the doors of some maps, and the conventions that they follow.
pub(crate) struct Doors {
    /// The levels of all the maps, in the catalog's order. Everywhere in this module, a level is an index into these.
    pub levels: Vec<Arc<LevelFacts>>,
    pub conventions: Vec<Convention>,
    /// These properties name some maps, but the evidence is too thin to call them doors.
    pub doubtful: Vec<Convention>,
    /// The doors are sorted by their level and their thing.
    pub all: Vec<Door>,
    names: Names,
}

/// A property that leads somewhere.
pub(crate) struct Door {
    pub level: usize,
    /// The index of the object, layer or map that has the property, among its level's things.
    pub thing: usize,
    /// The map's name or the object's id, as the property spells it.
    pub written: String,
    /// A dead door has no destination. A door has several if several maps fit equally well.
    pub destinations: Vec<Destination>,
    /// A door with no destination is not dead if it names a file that is on the disk.
    pub unlisted: Option<Unlisted>,
    /// Whether the property is a reference of a kind that stays within a level, as a lever's to its gate does. The viewer
    /// follows those, but they do not connect maps.
    pub is_local_reference: bool,
}

/// Where a [`Door`] leads.
pub(crate) struct Destination {
    pub level: usize,
    pub landing: Landing,
}

/// Where in its level a [`Door`] comes out.
#[derive(Clone)]
pub(crate) enum Landing {
    /// The door names no place, or its map did not load.
    Unnamed,
    At(Spot),
    /// Several objects have this name or id.
    Ambiguous(String, Vec<Spot>),
    /// No object or layer has this name or id.
    Missing(String),
    /// The door's coordinates give this tile, which is outside the level.
    Outside(TilePos),
}

/// A place in a level.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Spot {
    pub location: Location,
    /// The tile is counted in the level's own grid.
    pub tile: TilePos,
    /// The pixel on which the player would stand.
    pub pixel: ExactPoint<MapPixel>,
}

impl Doors {
    /// Learns the conventions, and finds the doors. If `chosen` has any names, those properties are the doors.
    pub fn learn(levels: Vec<Arc<LevelFacts>>, chosen: &[String]) -> Self {
        let names = Names::new(&levels);
        let conventions::Learned { mut conventions, doubtful, mut doors } = conventions::learn(&levels, &names, chosen);
        if chosen.is_empty() {
            references::add(&levels, &mut conventions, &mut doors);
        }
        doors.sort_by_key(|door| (door.level, door.thing));
        Self { levels, conventions, doubtful, all: doors, names }
    }

    pub fn thing_of(&self, door: &Door) -> &Thing {
        &self.levels[door.level].things[door.thing]
    }

    /// The doors that start in one level.
    pub fn out_of(&self, level: usize) -> &[Door] {
        let start = self.all.partition_point(|door| door.level < level);
        &self.all[start..self.all.partition_point(|door| door.level <= level)]
    }

    /// The doors that connect the game's maps, each counted once.
    pub fn between_maps(&self) -> impl Iterator<Item = &Door> {
        self.all.iter().filter(|door| !door.is_local_reference && self.original_of(door.level) == door.level)
    }

    /// Finds a level by the index of its map in the catalog, and its own index in that map.
    pub fn level_index(&self, map: usize, level: usize) -> Option<usize> {
        self.levels.binary_search_by_key(&(map, level), |facts| (facts.map, facts.index)).ok()
    }

    /// A Tiled world repeats maps that may be in the catalog themselves. This returns the level that stands for all copies.
    pub fn original_of(&self, level: usize) -> usize {
        self.names.original_of(level)
    }

    /// Returns the level whose name is nearest to a dead door's, if one is near enough to be a slip.
    pub fn nearest_level(&self, door: &Door) -> Option<usize> {
        self.names.nearest(&door.written, door.level)
    }

    /// The levels that have a path which ends in a name, or else that have it as their title.
    pub fn levels_called(&self, name: &str) -> Vec<usize> {
        let found = [Naming::Anywhere, Naming::Title].map(|naming| self.names.look_up(name, naming, 0));
        let levels = found.into_iter().find(|levels| !levels.is_empty()).unwrap_or_default();
        levels.into_iter().map(|level| self.original_of(level)).collect()
    }

    /// Returns as much of a level's path as tells it from the others.
    pub fn name_of(&self, level: usize, catalog: &Catalog) -> String {
        let LevelFacts { file, name, .. } = &*self.levels[level];
        match name {
            Some(name) if catalog.paths().len() == 1 => name.clone(),
            Some(name) => format!("{}/{name}", catalog.name_of_path(file)),
            None => catalog.name_of_path(file),
        }
    }

    /// Says why a door to an unlisted file cannot be followed.
    pub fn not_followed(door: &Door) -> Option<String> {
        door.unlisted.map(|unlisted| match unlisted {
            Unlisted::Map => format!("{} is not among the maps: open its folder", door.written),
            Unlisted::OtherFile => format!("{} is no map", door.written),
        })
    }

    /// Says that a door names no map. `nearest` is the [level that it may be meant for](Self::nearest_level).
    pub fn dead_end(&self, door: &Door, nearest: Option<usize>, catalog: &Catalog) -> String {
        if names::is_uid(&door.written) {
            return format!("no file has the uid {}", door.written);
        }
        let advice = nearest.map(|level| match &self.levels[level].title {
            Some(title) => format!(": did you mean {} ({title})?", self.name_of(level, catalog)),
            None => format!(": did you mean {}?", self.name_of(level, catalog)),
        });
        format!("{} is not among the maps{}", door.written, advice.unwrap_or_default())
    }

    /// Says what is wrong with a landing, if anything is.
    pub fn landing_fault(&self, destination: &Destination, catalog: &Catalog) -> Option<String> {
        let (level, level_name) = (&self.levels[destination.level], self.name_of(destination.level, catalog));
        match &destination.landing {
            Landing::Unnamed | Landing::At(_) => None,
            Landing::Ambiguous(name, spots) => Some(format!("{level_name} has {} places called {name}", spots.len())),
            Landing::Missing(name) => {
                let nearest = words::nearest(name, level.things.iter().map(|thing| (thing.name.as_str(), &thing.name)));
                let advice = nearest.map(|near| format!(": did you mean {near}?")).unwrap_or_default();
                Some(format!("{level_name} has no place called {name}{advice}"))
            }
            Landing::Outside(tile) => {
                let area = level.grid?.area;
                let range = format!("{},{} to {},{}", area.min.x, area.min.y, area.max.x - 1, area.max.y - 1);
                Some(format!("{tile} is outside {level_name}, which runs from {range}"))
            }
        }
    }
}

impl Landing {
    /// The places that the door may come out at.
    pub fn spots(&self) -> &[Spot] {
        match self {
            Self::At(spot) => std::slice::from_ref(spot),
            Self::Ambiguous(_, spots) => spots,
            Self::Unnamed | Self::Missing(_) | Self::Outside(_) => &[],
        }
    }
}
