//! Finds the place that the user has typed.

use crate::map::{Map, TilePos};

pub(super) struct Found {
    pub pixel: [f64; 2],
    /// The level to bring to the front, since levels may lie on top of each other.
    pub level: Option<usize>,
    pub message: String,
}

/// A tile as `x,y`, or else a name: whole if any matches, then by its start, then by any part. Asking again from
/// one of several matches goes on to the next.
pub(super) fn find(map: &Map, query: &str, from: [f64; 2]) -> Result<Found, String> {
    let numbers: Option<Vec<i32>> =
        query.split([',', ' ', ';']).filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect();
    if let Some(&[x, y]) = numbers.as_deref() {
        let (tile, area) = (TilePos::new(x.into(), y.into()), map.tile_area);
        if !map.has_tile(tile) {
            return Err(format!(
                "{x},{y} is outside the map, which runs from {},{} to {},{}",
                area.left,
                area.top,
                area.right - 1,
                area.bottom - 1
            ));
        }
        return Ok(Found { pixel: map.lattice.tile_box(tile).centre(), level: None, message: String::new() });
    }

    let wanted = query.trim().to_lowercase();
    let rank = |name: &str| {
        let name = name.to_lowercase();
        [name == wanted, name.starts_with(&wanted), name.contains(&wanted)].iter().position(|&matches| matches)
    };
    let mut matches = Vec::new();
    for (index, level) in map.levels.items().iter().enumerate() {
        let objects = level.layers.iter().flat_map(|layer| layer.objects.items());
        let named = objects.flat_map(|object| {
            Some((rank(&object.name).into_iter().chain(rank(&object.class)).min()?, object.label(), object.bounds()))
        });
        let own = rank(&level.name).filter(|_| map.is_world()).map(|rank| (rank, level.name.as_str(), level.bounds));
        matches.extend(own.into_iter().chain(named).map(|(rank, name, bounds)| (rank, bounds.centre(), name, index)));
    }
    let best = matches
        .iter()
        .map(|found| found.0)
        .min()
        .ok_or_else(|| format!("no tile, level or object is called {}", query.trim()))?;
    matches.retain(|found| found.0 == best);
    matches.sort_by(|a, b| a.1[1].total_cmp(&b.1[1]).then(a.1[0].total_cmp(&b.1[0])));
    let next = matches.iter().rposition(|found| found.1 == from).map_or(0, |current| (current + 1) % matches.len());
    let (_, pixel, name, level) = matches[next];
    let more = if matches.len() > 1 {
        format!(", {} of {}: g and Enter for the next", next + 1, matches.len())
    } else {
        String::new()
    };
    Ok(Found { pixel, level: Some(level), message: format!("{name}{more}") })
}
