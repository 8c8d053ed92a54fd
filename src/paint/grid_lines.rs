//! The lines between tiles, at any resolution.

use super::Scale;
use super::compositor::Resolution;
use crate::geometry::{Area, ExactPointExt, ExactVector, MapCell};
use crate::map::{Map, Orientation, Rgba, TileShape};

/// Visits the index of each output pixel of some cells that is in another tile than the one left of it or above it.
pub(super) fn each_on_a_line(
    map: &Map,
    scale: Scale,
    cells: Area<MapCell>,
    Resolution { across, down }: Resolution,
    mut visit: impl FnMut(usize),
) {
    let width = cells.width() * across as i64;
    let center = |x: i64, y: i64| {
        let offset = ExactVector::new((x as f64 + 0.5) / across as f64, (y as f64 + 0.5) / down as f64);
        scale.to_pixels(cells.min.to_f64() + offset)
    };
    let tile_at = |x: i64, y: i64| map.layout.tile_at(center(x, y));
    // A diamond's shallow edges are whole without the comparison to the left, which would only thicken them.
    let has_diamonds = match map.layout.orientation {
        Orientation::Lattice(lattice) => lattice.shape == TileShape::Diamond,
        orientation => matches!(orientation, Orientation::Isometric | Orientation::Staggered(_)),
    };
    let height = cells.height() * down as i64;
    // The loop goes column by column, so that the tile above is known already.
    for x in 0..width {
        let mut above = tile_at(x, -1);
        for y in 0..height {
            let tile = tile_at(x, y);
            let differs = tile != above || (!has_diamonds && tile != tile_at(x - 1, y));
            if differs && map.tile_area.contains(tile) && map.bounds.contains(center(x, y).containing()) {
                visit((y * width + x) as usize);
            }
            above = tile;
        }
    }
}

/// Darkens a light pixel and lightens a dark one.
pub(super) fn with_line(pixel: Rgba) -> Rgba {
    let [r, g, b, _] = pixel.0.map(u32::from);
    let is_light = (2 * r + 5 * g + b) > 8 * 80;
    (if is_light { Rgba([0, 0, 0, 120]) } else { Rgba([80; 4]) }).over(pixel)
}
