//! What the doors need to know of a level. A whole game's facts fit in memory, and its maps may not.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use tilescroll::geometry::{Area, AreaExt, MapPixel, MapTile, Point, TilePos};
use tilescroll::map::{Anchor, Format, GridLayout, Layer, Level, Map, Property};
use tilescroll::search::Location;

use super::Spot;

pub(crate) struct LevelFacts {
    /// The index of the level's map in the catalog.
    pub map: usize,
    /// The level's index in its map.
    pub index: usize,
    /// The map's file, or the level's own if it is a map of a Tiled world.
    pub file: PathBuf,
    /// The file that the lines of the level's things are in. It differs from `file` where LDtk saves levels apart.
    pub text_file: PathBuf,
    /// The folder in which the level's `res://` paths start, if that is known.
    pub project_folder: Option<PathBuf>,
    /// A level has a name only if it is one of several in `file`, as in LDtk.
    pub name: Option<String>,
    /// Whether the level is a part of a world, whose levels lie side by side.
    pub is_in_world: bool,
    /// The level's own `name` property.
    pub title: Option<String>,
    /// A map that did not load has no grid.
    pub grid: Option<Grid>,
    pub things: Vec<Thing>,
    /// The indexes of the things, by their names in lower case.
    by_name: HashMap<String, Vec<usize>>,
    by_id: HashMap<String, Vec<usize>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub layout: GridLayout,
    pub area: Area<MapTile>,
    pub bounds: Area<MapPixel>,
    /// Whether a position in pixels is in the map's own, and is not measured along this grid.
    pub has_absolute_positions: bool,
}

/// Something that may be a door, or a place to land.
pub(crate) struct Thing {
    pub kind: ThingKind,
    pub name: String,
    pub class: String,
    /// A layer is at its first tile or object. The level itself and an empty layer are nowhere.
    pub spot: Option<Spot>,
    pub line: Option<usize>,
    pub properties: Vec<Property>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum ThingKind {
    Object,
    Layer,
    Anchor,
    Level,
}

impl Thing {
    /// Returns what the thing is called in messages.
    pub fn label(&self) -> &str {
        let kind = if self.kind == ThingKind::Level { "map" } else { "door" };
        [self.name.as_str(), &self.class].into_iter().find(|name| !name.is_empty()).unwrap_or(kind)
    }
}

impl LevelFacts {
    /// Returns the facts of each level of the catalog's map `index`. A map that did not load is `None`: doors may still
    /// name it.
    pub fn of_map(index: usize, file: &Path, map: Option<&Map>) -> Vec<Arc<Self>> {
        match map {
            Some(map) => (0..map.levels().len()).map(|level| Self::of_level(index, file, map, level).into()).collect(),
            None => vec![Self::empty(index, file).into()],
        }
    }

    fn empty(map: usize, file: &Path) -> Self {
        let (by_name, by_id) = Default::default();
        let (file, things) = (file.to_owned(), Vec::new());
        Self {
            map,
            index: 0,
            text_file: PathBuf::clone(&file),
            file,
            project_folder: None,
            name: None,
            is_in_world: false,
            title: None,
            grid: None,
            things,
            by_name,
            by_id,
        }
    }

    fn of_level(map_index: usize, file: &Path, map: &Map, index: usize) -> Self {
        let level = &map.levels()[index];
        let title = level.properties.iter().find(|property| property.name.eq_ignore_ascii_case("name"));
        let own_map = level.file.as_deref().filter(|_| map.format() != Format::Ldtk);
        let mut facts = Self {
            index,
            text_file: level.file.as_deref().unwrap_or(file).to_owned(),
            name: (map.names_levels() && own_map.is_none()).then(|| level.name.clone()),
            project_folder: level.project_folder.clone(),
            is_in_world: map.is_world(),
            title: title.map(|title| title.text.trim().to_owned()),
            grid: Some(Grid {
                layout: level.layout,
                area: level.tile_area,
                bounds: level.bounds,
                has_absolute_positions: level.has_absolute_positions,
            }),
            ..Self::empty(map_index, own_map.unwrap_or(file))
        };
        let (name, class) = Default::default();
        let properties = level.properties.clone();
        facts.add(Thing { kind: ThingKind::Level, name, class, spot: None, line: None, properties }, "");
        for (layer_index, layer) in level.layers.iter().enumerate() {
            let first_object = facts.things.len();
            for (object_index, object) in layer.objects().iter().enumerate() {
                let tile = object.tile_in(level.layout);
                let spot = Location::of_object(map, index, layer_index, object_index).map(|location| Spot {
                    location,
                    tile: TilePos::new(tile.x, tile.y),
                    pixel: object.center(),
                });
                let (name, class, properties) = (object.name.clone(), object.class.clone(), object.properties.clone());
                facts.add(
                    Thing { kind: ThingKind::Object, name, class, spot, line: object.line, properties },
                    &object.id,
                );
            }
            let on_tile = first_tile(level, index, layer, layer_index);
            facts.add(
                Thing {
                    kind: ThingKind::Layer,
                    name: layer.name.rsplit('/').next().unwrap_or_default().to_owned(),
                    class: String::new(),
                    spot: on_tile.or_else(|| facts.things.get(first_object)?.spot),
                    line: layer.line,
                    // A layer is a door only where it has a tile to step on.
                    properties: on_tile.map_or(Vec::new(), |_| layer.properties.clone()),
                },
                "",
            );
        }
        level.anchors.iter().for_each(|anchor| facts.add_anchor(anchor));
        facts
    }

    fn add_anchor(&mut self, Anchor { path, position, .. }: &Anchor) {
        let on_tile = self.grid.map(|grid| grid.spot_at(self.index, grid.layout.tile_at(*position)));
        let thing = Thing {
            kind: ThingKind::Anchor,
            name: path.rsplit('/').next().unwrap_or_default().to_owned(),
            class: String::new(),
            spot: on_tile.map(|spot| Spot { pixel: *position, ..spot }),
            line: None,
            properties: Vec::new(),
        };
        self.add(thing, path);
    }

    fn add(&mut self, thing: Thing, id: &str) {
        for (index, key) in [(&mut self.by_name, thing.name.trim().to_lowercase()), (&mut self.by_id, id.to_owned())] {
            if !key.is_empty() {
                index.entry(key).or_default().push(self.things.len());
            }
        }
        self.things.push(thing);
    }

    /// The objects, layers and anchors that have a name, in any letter case.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Thing> {
        self.by_name.get(&name.to_lowercase()).into_iter().flatten().map(|&index| &self.things[index])
    }

    pub fn with_id(&self, id: &str) -> impl Iterator<Item = &Thing> {
        self.by_id.get(id).into_iter().flatten().map(|&index| &self.things[index])
    }

    /// Where objects lie in a tree, an object's id is its path there, which ends in its name.
    pub fn at_path(&self, path: &str) -> impl Iterator<Item = &Thing> {
        self.with_id(path).filter(move |thing| path.rsplit('/').next() == Some(&thing.name))
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.by_id.keys().map(String::as_str)
    }
}

impl Grid {
    /// The middle of a tile of the level that has this index in its map.
    pub fn spot_at(self, level: usize, tile: Point<MapTile>) -> Spot {
        let bounds = self.layout.tile_box(tile);
        Spot {
            location: Location::in_level(level, bounds),
            tile: TilePos::new(tile.x, tile.y),
            pixel: bounds.exact_center(),
        }
    }
}

fn first_tile(level: &Level, level_index: usize, layer: &Layer, layer_index: usize) -> Option<Spot> {
    let grid = layer.grid()?;
    let (tile, _) = grid.tiles().next()?;
    let own_grid = Grid {
        layout: grid.layout(),
        area: grid.area(),
        bounds: level.bounds,
        has_absolute_positions: level.has_absolute_positions,
    };
    let mut spot = own_grid.spot_at(level_index, tile.point());
    spot.location.layer = Some(layer_index);
    Some(spot)
}
