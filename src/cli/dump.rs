//! `dump`: one layer's tile numbers as CSV.

use std::io::Write;

use anyhow::{Context, Result, bail};

use super::args::BadFlags;
use super::note;
use crate::load::limits;
use crate::map::{Format, Map, TilePos, Tiles};

/// How many names a message lists.
const MOST_NAMES: usize = 12;

pub(super) fn print(map: &Map, wanted: Option<&str>, out: &mut impl Write) -> Result<()> {
    let Tiles { grid, .. } = choose(map, wanted)?;
    // All the layers of an infinite map are cut alike, so that their rows line up.
    let area = if map.format == Format::Tiled { map.tile_area.union(grid.area()) } else { grid.area() };
    let (width, height) = (area.width(), area.height());
    limits::OUTPUT
        .check(width.saturating_mul(height) as u64)
        .with_context(|| format!("{}: the layer spans {width}x{height} tiles", map.name))?;
    if (area.left, area.top) != (0, 0) {
        note(format_args!("the first number is that of tile {},{}", area.left, area.top));
    }
    let (mut text, mut digits) = (Vec::new(), itoa::Buffer::new());
    for y in area.top..area.bottom {
        for x in area.left..area.right {
            text.extend_from_slice(digits.format(grid.get(TilePos::new(x, y)).number()).as_bytes());
            text.push(if x + 1 < area.right { b',' } else { b'\n' });
            if text.len() >= 1 << 16 {
                out.write_all(&text)?;
                text.clear();
            }
        }
    }
    Ok(out.write_all(&text).and_then(|()| out.flush())?)
}

/// A name may leave out the level and the groups before it, and be in any letter case.
fn choose<'a>(map: &'a Map, wanted: Option<&str>) -> Result<&'a Tiles> {
    let mut layers: Vec<(String, &Tiles)> = Vec::new();
    for level in map.levels.items() {
        let prefix = if map.is_world() { format!("{}/", level.name) } else { String::new() };
        layers.extend(
            level.layers.iter().filter_map(|layer| Some((format!("{prefix}{}", layer.name), layer.tiles.as_ref()?))),
        );
    }
    match layers.is_empty() {
        true if map.format == Format::TrueColorImage => {
            bail!("{}: a true-colour image has no tile numbers, only colours: save it with a palette", map.name)
        }
        true => bail!("{}: the map has no tile layer", map.name),
        false => {}
    }
    let listed = |layers: &[(String, &Tiles)]| {
        let names: Vec<&str> = layers.iter().take(MOST_NAMES).map(|(name, _)| name.as_str()).collect();
        names.join(", ") + if layers.len() > MOST_NAMES { ", ..." } else { "" }
    };
    if let Some(wanted) = wanted {
        let is_tail = |name: &str, wanted: &str| {
            name.strip_suffix(wanted).is_some_and(|head| head.is_empty() || head.ends_with('/'))
        };
        let in_level = |name: &str| map.levels.items().iter().any(|level| format!("{}/{name}", level.name) == wanted);
        let rank = |name: &str| {
            [
                name == wanted,
                is_tail(name, wanted),
                is_tail(&name.to_lowercase(), &wanted.to_lowercase()),
                !map.is_world() && in_level(name),
            ]
            .iter()
            .position(|&matches| matches)
        };
        let Some(best) = layers.iter().filter_map(|(name, _)| rank(name)).min() else {
            bail!(BadFlags(format!("{} has no tile layer called {wanted}; it has {}", map.name, listed(&layers))));
        };
        layers.retain(|(name, _)| rank(name) == Some(best));
    }
    if layers.len() > 1 {
        note(format_args!("this is {}; --layer can also name {}", layers[0].0, listed(&layers[1..])));
    }
    Ok(layers[0].1)
}
