//! `dump`: one layer's tile numbers as CSV.

use std::io::Write;

use anyhow::{Context, Result, bail};
use tilescroll::geometry::Point;
use tilescroll::limits;
use tilescroll::map::{Format, Map, TileGrid};

use super::args::{BadFlags, listed};
use super::note;

const BYTES_PER_WRITE: usize = 1 << 16;

/// A layer that has tile numbers.
struct Candidate<'a> {
    /// As messages give it. Only in a world does it start with the level's name.
    name: String,
    /// With the level's name, always.
    path: String,
    numbers: &'a TileGrid,
}

/// How well a layer's name fits the one that was asked for, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    Whole,
    /// Without the level or the groups before it.
    End,
    EndInOtherCase,
    /// With the name of the only level before it.
    Path,
}

pub(super) fn print(map: &Map, wanted: Option<&str>, out: &mut impl Write) -> Result<()> {
    let grid = choose(map, wanted)?;
    // All the layers of an infinite map are cut alike, so that their rows line up.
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
        let Some(best) = layers.iter().filter_map(|layer| closeness(layer, wanted)).min() else {
            bail!(BadFlags(format!(
                "{} has no tile layer called {wanted}; choose from: {}",
                map.name(),
                names(&layers)
            )));
        };
        layers.retain(|layer| closeness(layer, wanted) == Some(best));
    }
    if layers.len() > 1 {
        note(format_args!("this is {}; --layer can also name {}", layers[0].name, names(&layers[1..])));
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

fn closeness(layer: &Candidate, wanted: &str) -> Option<Closeness> {
    let ends_with = |name: &str, end: &str| name == end || name.ends_with(&format!("/{end}"));
    if layer.name == wanted {
        Some(Closeness::Whole)
    } else if ends_with(&layer.name, wanted) {
        Some(Closeness::End)
    } else if ends_with(&layer.name.to_lowercase(), &wanted.to_lowercase()) {
        Some(Closeness::EndInOtherCase)
    } else {
        (layer.path == wanted).then_some(Closeness::Path)
    }
}

fn names(layers: &[Candidate]) -> String {
    listed(&Vec::from_iter(layers.iter().map(|layer| layer.name.as_str())))
}
