//! Where Godot puts the cells of a layer, in the layer's own coordinates.

use super::files::Section;
use super::settings::{Setting, Settings};
use super::tree::Node;
use crate::geometry::{ExactVector, MapPixel, Transform};
use crate::map::{Lattice, TileShape};

type Vector = ExactVector<MapPixel>;

/// Makes a lattice from the centre of cell 0,0, and the steps to the next column and the next row.
fn lattice(
    first: Vector,
    [across, down]: [Vector; 2],
    stagger: [Vector; 2],
    sides: [Vector; 2],
    shape: TileShape,
) -> Lattice {
    let corner = first - (across + down) / 2.0;
    let [width, height] = sides.map(|side| side / 2.0);
    Lattice {
        to_pixels: Transform::new(across.x, across.y, down.x, down.y, corner.x, corner.y),
        stagger,
        frame: Transform::new(width.x, width.y, height.x, height.y, 0.0, 0.0),
        shape,
    }
}

fn sides_of(size: Vector) -> [Vector; 2] {
    [Vector::new(size.x, 0.0), Vector::new(0.0, size.y)]
}

/// In Godot 4 the tile set has the grid.
pub(super) fn of_tile_set(tile_set: Option<&Section>) -> Lattice {
    let number = |key: &str| tile_set.map_or(0, |set| set.number(key, 0.0) as i64);
    let size = tile_set.map_or(Vector::splat(16.0), |set| set.vector("tile_size", 16.0));
    let is_vertical = number("tile_offset_axis") == 1;
    // Along the other axis, the lines of tiles overlap by all but this share of a tile.
    let (shape, spacing) = match number("tile_shape") {
        1 => (TileShape::Diamond, 0.5),
        2 => (TileShape::Rectangle, 1.0),
        3 => (TileShape::Hexagon { has_tips_across: is_vertical }, 0.75),
        _ => return lattice(size / 2.0, sides_of(size), [Vector::zero(); 2], sides_of(size), TileShape::Rectangle),
    };
    // These are the steps to the next column and row, in tiles, and how far the even lines and the odd ones are moved.
    let (steps, [even, odd]) = match (number("tile_layout"), is_vertical) {
        (1, _) => ([(1.0, 0.0), (0.0, 1.0)], [0.5, 0.0]),
        (2, false) => ([(1.0, 0.0), (0.5, 1.0)], [0.0; 2]),
        (2, true) => ([(2.0, 0.0), (1.0, 0.5)], [0.0; 2]),
        (3, false) => ([(0.5, 1.0), (0.0, 2.0)], [0.0; 2]),
        (3, true) => ([(1.0, 0.5), (0.0, 1.0)], [0.0; 2]),
        (4, false) => ([(0.5, -1.0), (0.5, 1.0)], [0.0; 2]),
        (4, true) => ([(1.0, -0.5), (1.0, 0.5)], [0.0; 2]),
        (5, false) => ([(0.5, 1.0), (-0.5, 1.0)], [0.0; 2]),
        (5, true) => ([(1.0, 0.5), (-1.0, 0.5)], [0.0; 2]),
        _ => ([(1.0, 0.0), (0.0, 1.0)], [0.0, 0.5]),
    };
    let pitch = size.component_mul(if is_vertical { (spacing, 1.0) } else { (1.0, spacing) }.into());
    let along_line = sides_of(size)[usize::from(is_vertical)];
    let shift = along_line * (odd - even);
    let stagger = if is_vertical { [shift, Vector::zero()] } else { [Vector::zero(), shift] };
    let steps = steps.map(|step| pitch.component_mul(step.into()));
    lattice(size / 2.0 + along_line * even, steps, stagger, sides_of(size), shape)
}

/// In Godot 3 the `TileMap` has the grid.
pub(super) fn of_tile_map(node: &Node) -> Lattice {
    let size = node.vector("cell_size", 64.0);
    let custom = node.get("cell_custom_transform").and_then(Setting::numbers::<6>);
    let (steps, sides, shape) = match (node.number("mode", 0.0) as i64, custom) {
        (1, _) => ([size / 2.0, Vector::new(-size.x, size.y) / 2.0], sides_of(size), TileShape::Diamond),
        (2, Some([xx, xy, yx, yy, ..])) => {
            let steps = [Vector::new(xx, xy), Vector::new(yx, yy)];
            (steps, steps, TileShape::Rectangle)
        }
        _ => (sides_of(size), sides_of(size), TileShape::Rectangle),
    };
    let [across, down] = steps;
    let stagger = match node.number("cell_half_offset", 2.0) as i64 {
        0 => [Vector::zero(), across / 2.0],
        1 => [down / 2.0, Vector::zero()],
        3 => [Vector::zero(), -across / 2.0],
        4 => [-down / 2.0, Vector::zero()],
        _ => [Vector::zero(); 2],
    };
    lattice((across + down) / 2.0, steps, stagger, sides, shape)
}

/// How far the top left corner of a cell's box lies from its centre.
pub(super) fn to_corner(lattice: &Lattice) -> Vector {
    lattice.outline().into_iter().fold(Vector::zero(), Vector::min)
}
