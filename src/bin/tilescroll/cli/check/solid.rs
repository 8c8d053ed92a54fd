//! Finds the landings on tiles or in shapes that the user calls solid.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use tilescroll::geometry::{ExactPoint, MapPixel, Size};
use tilescroll::map::Map;
use tilescroll::search::{Match, MatchKind, Query};

use super::{Game, Kind, Problem};
use crate::doors::{Destination, Door, Landing, Spot};
use crate::source::Source;

/// An object that is landed in is tried at this many points along each side, at most.
const MOST_SAMPLES: i64 = 8;

/// A door's landing, and how much of it is still free.
struct Arrival<'a> {
    door: &'a Door,
    level: usize,
    spot: Spot,
    /// The pixels of the landing that nothing solid has been found on. A player who lands in an object may be put
    /// anywhere in it, so it is blocked only if all of it is.
    free: Vec<ExactPoint<MapPixel>>,
    /// The name of the solid thing that took the last free pixel.
    obstacle: Option<String>,
}

impl<'a> Arrival<'a> {
    fn new(door: &'a Door, level: usize, spot: Spot, tile_size: Size<MapPixel>) -> Self {
        let bounds = spot.location.bounds;
        let samples = |start: i64, length: i64, tile: i64| {
            let count = (length / tile.max(1)).clamp(1, MOST_SAMPLES);
            (0..count).map(move |index| start as f64 + length as f64 * (index as f64 + 0.5) / count as f64)
        };
        let rows = samples(bounds.min.y, bounds.height(), tile_size.height);
        let all_over =
            rows.flat_map(|y| samples(bounds.min.x, bounds.width(), tile_size.width).map(move |x| (x, y).into()));
        let free = if spot.location.object.is_some() { all_over.collect() } else { vec![spot.pixel] };
        Self { door, level, spot, free, obstacle: None }
    }

    fn meet(&mut self, solid: &Match, map: &Map) {
        let (own, other) = (self.spot.location, solid.location);
        let is_itself = own.object.is_some() && (own.layer, own.object) == (other.layer, other.object);
        if self.obstacle.is_none() && own.level == other.level && !is_itself {
            self.free.retain(|&pixel| !covers(solid, pixel, map));
            self.obstacle = self.free.is_empty().then(|| solid.name.to_owned());
        }
    }
}

/// Each search in `solids` matches tiles, objects or whole layers.
pub(super) fn blocked_landings(game: &Game, source: &Source, solids: &[String]) -> Result<Vec<Problem>> {
    let mut by_map: BTreeMap<usize, Vec<Arrival>> = BTreeMap::new();
    for door in game.doors.between_maps() {
        if let [Destination { level, landing: Landing::At(spot) }] = door.destinations[..] {
            let facts = &game.doors.levels[level];
            let arrival = facts.grid.map(|grid| Arrival::new(door, level, spot, grid.layout.tile_size()));
            by_map.entry(facts.map).or_default().extend(arrival);
        }
    }
    let loader = source.loader.without_images();
    for what in solids {
        let query: Query = what.parse()?;
        let mut has_match = false;
        for (index, map) in source.maps.iter().enumerate() {
            let arrivals = by_map.get_mut(&index).map_or(&mut [][..], Vec::as_mut_slice);
            // A map that does not load is a problem already.
            let Some(Ok(map)) = (!arrivals.is_empty() || !has_match).then(|| map.load(&loader, &source.disk)) else {
                continue;
            };
            let _: ControlFlow<()> = query.each_match(&map, |found| {
                has_match |= found.layer.is_some();
                arrivals.iter_mut().for_each(|arrival| arrival.meet(&found, &map));
                ControlFlow::Continue(())
            });
        }
        // A misspelt search would pass every landing.
        ensure!(has_match, "--solid {what}: no tile, object or layer matches");
    }
    let problem = |Arrival { door, level, spot, obstacle, .. }: Arrival| {
        let message = format!("{} in {} is on {}, which is solid", spot.tile, game.name_of(level), obstacle?);
        Some(Problem::at_door(Kind::Landing, &game.doors, door, &message))
    };
    Ok(by_map.into_values().flatten().filter_map(problem).collect())
}

fn covers(solid: &Match, pixel: ExactPoint<MapPixel>, map: &Map) -> bool {
    let Some(layer) = solid.location.layer_in(map) else { return false };
    match solid.kind {
        MatchKind::Tile => {
            solid.location.bounds.to_f64().contains(pixel)
                && layer.grid().zip(solid.tile).is_some_and(|(grid, tile)| grid.layout().tile_at(pixel) == tile.point())
        }
        MatchKind::Object => solid.location.object_in(map).is_some_and(|object| object.contains(pixel)),
        MatchKind::Layer => !layer.tiles_at(pixel).is_empty() || layer.objects().iter().any(|it| it.contains(pixel)),
        MatchKind::Map | MatchKind::Level => false,
    }
}
