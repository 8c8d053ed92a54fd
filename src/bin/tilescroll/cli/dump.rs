//! `dump`: one layer's tile numbers as CSV.

use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use tilescroll::geometry::Point;
use tilescroll::limits;
use tilescroll::map::{Format, Map, TileGrid};

use super::args::{BadFlags, listed};
use super::note;
use crate::layers::{Naming, named};

const BYTES_PER_WRITE: usize = 1 << 16;

/// A layer that has tile numbers.
#[derive(Clone)]
struct Candidate<'a> {
    /// The layer's name in messages. Only in a world does it start with the level's name.
    name: String,
    /// The layer's name with its level's name before it, even outside a world.
    path: String,
    numbers: &'a TileGrid,
}

pub(super) fn print(map: &Map, wanted: Option<&str>, out: &mut impl Write) -> Result<()> {
    let grid = choose(map, wanted)?;
    // All the layers of an infinite map are printed over the same area, so that their rows line up.
    let area = if map.format() == Format::Tiled { map.tile_area().union(&grid.area()) } else { grid.area() };
    limits::OUTPUT
        .check(area.width().saturating_mul(area.height()) as u64)
        .with_context(|| format!("{}: the layer spans {}x{} tiles", map.name(), area.width(), area.height()))?;
    if area.min != Point::zero() {
        note(format_args!("the first number is that of tile {},{}", area.min.x, area.min.y));
    }
    let mut text = Vec::new();
    let mut digits = itoa::Buffer::new();
    for y in area.y_range() {
        for x in area.x_range() {
            text.extend_from_slice(digits.format(grid.number_at(Point::new(x, y))).as_bytes());
            text.push(if x + 1 < area.max.x { b',' } else { b'\n' });
            if text.len() >= BYTES_PER_WRITE {
                out.write_all(&text)?;
                text.clear();
            }
        }
    }
    out.write_all(&text)?;
    Ok(out.flush()?)
}

/// The first layer whose name fits best, or the first of all.
fn choose<'a>(map: &'a Map, wanted: Option<&str>) -> Result<&'a TileGrid> {
    let mut layers = candidates(map);
    if map.format() == Format::TrueColorImage {
        bail!("{}: a true-colour image has no tile numbers, only colours: save it with a palette", map.name());
    }
    if layers.is_empty() {
        bail!("{}: the map has no tile layer", map.name());
    }
    if let Some(wanted) = wanted {
        let mut chosen = named(&names(&layers), wanted, Naming::Layer);
        // Outside a world, the wanted name may still start with the name of the only level.
        if chosen.is_empty() {
            chosen.extend(layers.iter().position(|layer| layer.path == wanted));
        }
        // A node that holds layers, as a TileMap does, stands for them.
        if chosen.is_empty() {
            chosen = named(&names(&layers), wanted, Naming::LayerOrGroup);
        }
        let choices = listed(&names(&layers));
        ensure!(
            !chosen.is_empty(),
            BadFlags(format!("{} has no tile layer called {wanted}; choose from: {choices}", map.name()))
        );
        layers = chosen.into_iter().map(|index| layers[index].clone()).collect();
    }
    if layers.len() > 1 {
        note(format_args!("this is {}; --layer can also name {}", layers[0].name, listed(&names(&layers[1..]))));
    }
    Ok(layers[0].numbers)
}

fn candidates(map: &Map) -> Vec<Candidate<'_>> {
    let mut candidates = Vec::new();
    for level in map.levels() {
        for layer in &level.layers {
            let Some(grid) = layer.grid() else { continue };
            let path = format!("{}/{}", level.name, layer.name);
            let name = if map.is_world() { path.clone() } else { layer.name.clone() };
            candidates.push(Candidate { name, path, numbers: grid });
        }
    }
    candidates
}

fn names<'a>(layers: &'a [Candidate]) -> Vec<&'a str> {
    layers.iter().map(|layer| layer.name.as_str()).collect()
}
