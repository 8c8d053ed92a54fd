//! Finds the place that the user has typed.

use crate::geometry::{Area, AreaExt, ExactPoint, MapPixel, MapTile, Point, Vector};
use crate::map::{Map, Parallax};
use crate::view::MapView;

pub(super) struct Destination {
    pub pixel: ExactPoint<MapPixel>,
    /// That of the layer which the pixel is in.
    pub parallax: Option<Parallax>,
    pub level: Option<usize>,
    /// What was found, if it was asked for by name.
    pub description: Option<String>,
}

/// How well a name fits the query, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    Whole,
    Start,
    Part,
}

/// A level or an object whose name fits.
struct Match<'a> {
    name: &'a str,
    closeness: Closeness,
    center: ExactPoint<MapPixel>,
    parallax: Option<Parallax>,
    level: usize,
}

/// The query is a tile as `x,y`, or else a name. The error is for the user to read.
pub(super) fn find(view: &MapView, query: &str) -> Result<Destination, String> {
    let words = query.split([',', ' ', ';']).filter(|word| !word.is_empty());
    let numbers: Option<Vec<i32>> = words.map(|word| word.parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y]) => find_tile(view.map(), Point::new(x.into(), y.into())),
        _ => find_name(view, query.trim()),
    }
}

fn find_tile(map: &Map, tile: Point<MapTile>) -> Result<Destination, String> {
    if !map.tile_area.contains(tile) {
        let first = map.tile_area.min;
        let last = map.tile_area.max - Vector::one();
        let range = format!("{},{} to {},{}", first.x, first.y, last.x, last.y);
        return Err(format!("{},{} is outside the map, which runs from {range}", tile.x, tile.y));
    }
    Ok(Destination { pixel: map.layout.tile_box(tile).exact_center(), parallax: None, level: None, description: None })
}

/// Only the matches that fit best count. Asking again from one of them goes on to the next, in reading order.
fn find_name(view: &MapView, query: &str) -> Result<Destination, String> {
    let mut matches = matches_in(view.map(), &query.to_lowercase());
    let best = matches.iter().map(|found| found.closeness).min();
    let best = best.ok_or_else(|| format!("no tile, level or object is called {query}"))?;
    matches.retain(|found| found.closeness == best);
    matches.sort_by(|a, b| a.center.y.total_cmp(&b.center.y).then(a.center.x.total_cmp(&b.center.x)));

    let current = matches.iter().rposition(|found| view.center_showing(found.center, found.parallax) == view.center());
    let next = current.map_or(0, |current| (current + 1) % matches.len());
    let found = &matches[next];
    let description = match matches.len() {
        1 => found.name.to_owned(),
        count => format!("{}, {} of {count}: g and Enter for the next", found.name, next + 1),
    };
    Ok(Destination {
        pixel: found.center,
        parallax: found.parallax,
        level: Some(found.level),
        description: Some(description),
    })
}

fn matches_in<'a>(map: &'a Map, query: &str) -> Vec<Match<'a>> {
    let mut matches = Vec::new();
    for (index, level) in map.levels.items().iter().enumerate() {
        let mut add = |name: &'a str, closeness: Closeness, bounds: Area<MapPixel>, parallax: Option<Parallax>| {
            matches.push(Match { name, closeness, center: bounds.exact_center(), parallax, level: index });
        };
        if let Some(closeness) = closeness(&level.name, query).filter(|_| map.is_world()) {
            add(&level.name, closeness, level.bounds, None);
        }
        for layer in &level.layers {
            for object in layer.objects() {
                if let Some(closeness) =
                    closeness(&object.name, query).into_iter().chain(closeness(&object.class, query)).min()
                {
                    add(object.label(), closeness, object.bounds(), layer.parallax);
                }
            }
        }
    }
    matches
}

/// The query is in lower case.
fn closeness(name: &str, query: &str) -> Option<Closeness> {
    let name = name.to_lowercase();
    match name.find(query)? {
        0 if name.len() == query.len() => Some(Closeness::Whole),
        0 => Some(Closeness::Start),
        _ => Some(Closeness::Part),
    }
}
