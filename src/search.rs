//! Finds things in a map. It knows nothing of formats or cells.

mod identity;
mod query;
mod uses;

use std::ops::ControlFlow;
use std::path::Path;

use foldhash::HashMap;

pub(crate) use self::identity::{Identity, Likeness};
pub use self::query::{Closeness, Query, is_called};
use self::query::{Hit, Pattern, shows_number};
pub use self::uses::each_tile_use;
use crate::geometry::{Area, AreaExt, MapPixel, MapTile, Point, TilePos};
use crate::map::{Content, Layer, Level, Map, Object, Property, StackedTile, TileGrid, Tileset};

/// A location says where a level, a layer, an object or a tile is in one map.
///
/// ```
/// use tilescroll::search::Location;
///
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let door = Location::of_id(&map, 0, "3").unwrap();
/// assert_eq!(door.object_in(&map).unwrap().name, "Hut door");
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location {
    /// The level is an index into the map's levels.
    pub level: usize,
    /// The layer is an index into that level's layers.
    pub layer: Option<usize>,
    /// The object is an index into that layer's objects.
    pub object: Option<usize>,
    /// The bounds are the map's pixels that the thing takes up.
    pub bounds: Area<MapPixel>,
    /// For an object, what finds it again once the indexes have changed.
    pub(crate) identity: Option<Identity>,
}

impl Location {
    /// Returns the location of some pixels of a level.
    pub fn in_level(level: usize, bounds: Area<MapPixel>) -> Self {
        Self { level, layer: None, object: None, bounds, identity: None }
    }

    /// Locates an object by the indexes of its level, of its layer in that level, and of itself in that layer.
    pub fn of_object(map: &Map, level: usize, layer: usize, object: usize) -> Option<Self> {
        let own_level = map.levels().get(level)?;
        let found = own_level.layers.get(layer)?.objects().get(object)?;
        Some(Self::of_indexed(found, own_level, [level, layer, object]))
    }

    fn of_indexed(object: &Object, own_level: &Level, [level, layer, index]: [usize; 3]) -> Self {
        let identity = Some(Identity::of(own_level, &own_level.layers[layer], index));
        Self { level, layer: Some(layer), object: Some(index), bounds: object.bounds(), identity }
    }

    /// Locates the object that has an id, for a reference that is made in `level`.
    pub fn of_id(map: &Map, level: usize, id: &str) -> Option<Self> {
        // Tiled numbers objects map by map. LDtk's ids hold for a whole project.
        let mut in_reach =
            map.levels().iter().enumerate().filter(|(index, _)| *index == level || id.parse::<u32>().is_err());
        in_reach.find_map(|(level, Level { layers, .. })| {
            layers.iter().enumerate().find_map(|(index, layer)| {
                Self::of_object(map, level, index, layer.objects().iter().position(|object| object.id == id)?)
            })
        })
    }

    /// The same thing in a map that may have been saved since. An object is known as [`Diff`](crate::diff::Diff) knows
    /// it, and not by its indexes, which may now be another's. If it is gone, only the place is left.
    #[must_use]
    pub fn found_again_in(self, map: &Map) -> Self {
        let Some(identity) = self.identity else { return self };
        let at_its_indexes = || Self::of_object(map, self.level, self.layer?, self.object?);
        if let Some(unchanged) = at_its_indexes().filter(|found| found.identity == self.identity) {
            return unchanged;
        }
        // Its level may have another index by now.
        let is_near = |found: &Self| found.level == self.level || found.bounds == self.bounds;
        let (near, identities): (Vec<_>, Vec<_>) =
            objects(map).filter_map(|(found, _)| Some((found, found.identity.filter(|_| is_near(&found))?))).unzip();
        identity.find_among(&identities).map_or(Self::in_level(self.level, self.bounds), |index| near[index])
    }

    /// Returns the location's layer, if the map still has it.
    pub fn layer_in(self, map: &Map) -> Option<&Layer> {
        map.levels().get(self.level)?.layers.get(self.layer?)
    }

    /// Returns the location's object, if the map still has it.
    pub fn object_in(self, map: &Map) -> Option<&Object> {
        self.layer_in(map)?.objects().get(self.object?)
    }
}

/// The kind of thing that a [`Match`] has found.
///
/// ```
/// use std::ops::ControlFlow::Break;
/// use tilescroll::search::{MatchKind, Query};
///
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// assert_eq!("treetops".parse::<Query>()?.each_match(&map, |found| Break(found.kind)), Break(MatchKind::Layer));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MatchKind {
    /// A whole map matches, by its file's name or its properties.
    Map,
    /// A level of a world matches.
    Level,
    /// A layer or a group matches.
    Layer,
    /// An object or an entity matches.
    Object,
    /// The tile at one place in a layer's grid matches.
    Tile,
}

/// A match is a map, level, layer, object or tile that fits a [`Query`].
///
/// ```
/// use std::ops::ControlFlow::Break;
/// use tilescroll::{TilePos, search::Query};
///
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let first = "spawn".parse::<Query>()?.each_match(&map, |found| Break(found.tile));
/// assert_eq!(first, Break(Some(TilePos::new(16, 20))));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Match<'a> {
    /// The kind says what sort of thing was found.
    pub kind: MatchKind,
    /// The name is that of the thing found. A tile goes by its name or class, or else by its tileset and id.
    pub name: &'a str,
    /// In a world, the match lies in the level of this name.
    pub level: Option<&'a str>,
    /// The match lies in the layer of this name.
    pub layer: Option<&'a str>,
    /// An object or a tile lies at this place, counted in its level's own tiles.
    pub tile: Option<TilePos>,
    /// This property fits the query. It is `None` where a name or a class fits.
    pub property: Option<&'a Property>,
    /// The closeness says how well the match fits the query.
    pub closeness: Closeness,
    /// The location says where the match is in the map.
    pub location: Location,
}

impl Query {
    /// Visits the map itself, its levels, objects and layers, and last its tiles, until `visit` breaks.
    pub fn each_match<B>(&self, map: &Map, mut visit: impl FnMut(Match) -> ControlFlow<B>) -> ControlFlow<B> {
        let by_name = self.closeness_of_file(Path::new(&map.name)).map(|closeness| Hit { closeness, property: None });
        let by_tileset = || map.tilesets.iter().find_map(|tileset| self.hit(&[], &tileset.own_properties));
        if let Some(hit) = by_name.or_else(|| self.hit(&[], map.properties())).or_else(by_tileset) {
            let whole = Location::in_level(0, map.bounds);
            visit(Match { level: None, ..found(map, MatchKind::Map, &map.name, hit, whole) })?;
        }
        for (index, level) in map.levels().iter().enumerate().filter(|_| map.names_levels()) {
            if let Some(hit) = self.hit(&[&level.name], &level.properties) {
                visit(found(map, MatchKind::Level, &level.name, hit, Location::in_level(index, level.bounds)))?;
            }
        }
        for (location, object) in objects(map) {
            if let Some(hit) = self.object_hit(object) {
                let tile = Some(TilePos::of(object.tile_in(map.levels()[location.level].layout)));
                visit(Match { tile, ..found(map, MatchKind::Object, object.label(), hit, location) })?;
            }
        }
        for (location, layer) in layers(map).filter(|(_, layer)| !layer.is_implied()) {
            let own_name = layer.name.rsplit('/').next().unwrap_or_default();
            if let Some(hit) = self.hit(&[own_name, &layer.name], &layer.properties) {
                visit(found(map, MatchKind::Layer, &layer.name, hit, location))?;
            }
        }
        for (index, level) in map.levels().iter().enumerate() {
            for group in &level.groups {
                if let Some(hit) = self.hit(&[], &group.properties) {
                    let found = found(map, MatchKind::Layer, &group.name, hit, Location::in_level(index, level.bounds));
                    visit(Match { layer: Some(&group.name), ..found })?;
                }
            }
        }
        layers(map).try_for_each(|(location, layer)| self.each_tile(map, location, layer, &mut visit))
    }

    fn each_tile<B>(
        &self,
        map: &Map,
        location: Location,
        layer: &Layer,
        visit: &mut impl FnMut(Match) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Some(grid) = layer.grid() else { return ControlFlow::Continue(()) };
        let mut report = |at: Point<MapTile>, (name, hit): &(String, Hit)| {
            let location = Location { bounds: grid.layout.tile_box(at), ..location };
            visit(Match { tile: Some(TilePos::of(at)), ..found(map, MatchKind::Tile, name, *hit, location) })
        };
        if let Pattern::Place(place) = self.pattern {
            let tile = grid.numbers.get(place.point());
            if !tile.is_empty() {
                report(place.point(), &(tile_name(grid, tile.number()), Hit::EXACT))?;
            }
            return ControlFlow::Continue(());
        }
        let wanted = self.numbers_wanted(grid);
        if !wanted.is_empty() {
            // Most tiles fail this test, which is quicker than a look-up.
            let range = wanted.keys().min().copied().unwrap_or(0)..=wanted.keys().max().copied().unwrap_or(0);
            let mut candidates = grid.numbers.tiles().filter(|(_, tile)| range.contains(&tile.number()));
            candidates.try_for_each(|(at, tile)| {
                wanted.get(&tile.number()).map_or(ControlFlow::Continue(()), |found| report(at, found))
            })?;
        }
        // The grid has only the top of each stack, or the values that the tiles were made from.
        let Content::StackedTiles { tileset, tiles, .. } = &layer.content else { return ControlFlow::Continue(()) };
        let mut hits = HashMap::default();
        for stacked in tiles.iter() {
            let id = stacked.tile.number() as u32;
            let hit = hits.entry(id).or_insert_with(|| Some((name_in(tileset, id), self.tile_hit(tileset, id)?)));
            let Some(found) = hit else { continue };
            let at = place_of(&stacked, grid);
            if !wanted.contains_key(&grid.numbers.get(at).number()) {
                report(at, found)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Returns the numbers in a grid whose tiles fit, each with its name.
    fn numbers_wanted<'a>(&self, grid: &'a TileGrid) -> HashMap<i32, (String, Hit<'a>)> {
        let hit_of = |number: i32| grid.tilesets.find(number).and_then(|(tileset, id)| self.tile_hit(tileset, id));
        let hits: Vec<(i32, Hit)> = match self.pattern {
            Pattern::TileNumber(wanted) => {
                let animated = grid.tilesets.sets.iter().flat_map(|(first, tileset)| {
                    tileset.animations.keys().filter_map(move |&id| first.checked_add_unsigned(id))
                });
                let has_frame = |&number: &i32| {
                    grid.tilesets.find(number).is_some_and(|(tileset, id)| shows_number(tileset, id, number, wanted))
                };
                animated.filter(has_frame).chain([wanted]).map(|number| (number, Hit::EXACT)).collect()
            }
            Pattern::Text(_) | Pattern::Property { .. }
                if grid.tilesets.sets.iter().all(|(_, tileset)| tileset.properties.is_empty()) =>
            {
                Vec::new()
            }
            _ => grid
                .numbers
                .distinct_numbers()
                .into_iter()
                .filter_map(|number| Some((number, hit_of(number)?)))
                .collect(),
        };
        hits.into_iter().map(|(number, hit)| (number, (tile_name(grid, number), hit))).collect()
    }
}

fn found<'a>(map: &'a Map, kind: MatchKind, name: &'a str, hit: Hit<'a>, location: Location) -> Match<'a> {
    Match {
        kind,
        name,
        level: map.names_levels().then(|| map.levels()[location.level].name.as_str()),
        layer: location.layer_in(map).map(|layer| layer.name.as_str()),
        tile: None,
        property: hit.property,
        closeness: hit.closeness,
        location,
    }
}

/// Returns the place in the grid that holds the middle of one of LDtk's tiles.
fn place_of(stacked: &StackedTile, grid: &TileGrid) -> Point<MapTile> {
    grid.layout.tile_at(stacked.bounds(grid.layout.tile).exact_center())
}

fn tile_name(grid: &TileGrid, number: i32) -> String {
    grid.tilesets.find(number).map_or_else(|| number.to_string(), |(tileset, id)| name_in(tileset, id))
}

fn name_in(tileset: &Tileset, id: u32) -> String {
    tileset.name_of(id).map_or_else(|| format!("{}/{}", tileset.name, tileset.label_of(id)), str::to_owned)
}

fn layers(map: &Map) -> impl Iterator<Item = (Location, &Layer)> {
    fn of_level((index, level): (usize, &Level)) -> impl Iterator<Item = (Location, &Layer)> {
        let whole = Location::in_level(index, level.bounds);
        level.layers.iter().enumerate().map(move |(index, layer)| (Location { layer: Some(index), ..whole }, layer))
    }
    map.levels().iter().enumerate().flat_map(of_level)
}

/// Returns all the objects of a map, in the file's order.
pub fn objects(map: &Map) -> impl Iterator<Item = (Location, &Object)> {
    map.levels().iter().enumerate().flat_map(|(index, level)| objects_in(level, index))
}

/// Returns the objects of one level, which has this index in its map.
pub(crate) fn objects_in(level: &Level, level_index: usize) -> impl Iterator<Item = (Location, &Object)> {
    level.layers.iter().enumerate().flat_map(move |(layer_index, layer)| {
        let located =
            move |(index, object)| (Location::of_indexed(object, level, [level_index, layer_index, index]), object);
        layer.objects().iter().enumerate().map(located)
    })
}
