//! This module reads a Tiled map's orientation, which decides where its tiles lie.

use anyhow::Result;

use super::document::Node;
use super::tilesets::tile_size;
use crate::geometry::{ExactPointExt, MapPixel, Size, Vector};
use crate::map::{DrawOrder, GridLayout, Orientation, Stagger};

const DRAW_ORDERS: [(&str, DrawOrder); 4] = [
    ("right-down", DrawOrder { leftwards: false, upwards: false }),
    ("right-up", DrawOrder { leftwards: false, upwards: true }),
    ("left-down", DrawOrder { leftwards: true, upwards: false }),
    ("left-up", DrawOrder { leftwards: true, upwards: true }),
];

/// A skew may be at most this many tiles long, and may shrink a tile's area by at most this factor.
const MOST_SKEW: i64 = 16;

/// `rows` is the map's declared height.
pub(super) fn of_map(map: Node, rows: i64) -> Result<GridLayout> {
    let tile = tile_size(map)?;
    let order = map.choice("renderorder", &DRAW_ORDERS)?;
    let by_columns = map.choice("staggeraxis", &[("y", false), ("x", true)])?;
    let diamonds = Stagger { by_columns, parity: map.choice("staggerindex", &[("odd", 1), ("even", 0)])?, side: 0 };
    let side = map.integer("hexsidelength")?.unwrap_or(0).clamp(0, if by_columns { tile.width } else { tile.height });
    let skew = map.vector(["skewx", "skewy"], 0.0)?.to_point().nearest().to_vector();
    let orientations = [
        ("orthogonal", Orientation::Orthogonal(order)),
        ("isometric", Orientation::Isometric),
        ("staggered", Orientation::Staggered(diamonds)),
        ("hexagonal", Orientation::Hexagonal(Stagger { side, ..diamonds })),
        ("oblique", Orientation::Oblique { order, skew }),
    ];
    let orientation = map.choice("orientation", &orientations)?;
    let layout = GridLayout { orientation, ..GridLayout::orthogonal(tile) };
    match orientation {
        // The bottom left tile touches the picture's left edge.
        Orientation::Isometric => Ok(layout.moved(Vector::new(rows * tile.width / 2 - tile.width / 2, 0))),
        Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger) => {
            Ok(GridLayout { tile: staggered_size(tile, stagger), ..layout })
        }
        Orientation::Oblique { .. } if is_too_skewed(tile, skew) => {
            Err(map.error(format!("a skew of {},{} leaves the tiles no room", skew.x, skew.y)))
        }
        Orientation::Oblique { .. } | Orientation::Orthogonal(_) | Orientation::Lattice(_) => Ok(layout),
    }
}

/// Tiled builds a tile from its flat side and two tips of whole pixels, which may leave it one pixel smaller.
fn staggered_size(tile: Size<MapPixel>, stagger: Stagger) -> Size<MapPixel> {
    let sides = if stagger.by_columns { Size::new(stagger.side, 0) } else { Size::new(0, stagger.side) };
    ((tile - sides) / 2 * 2 + sides).max(Size::splat(2))
}

fn is_too_skewed(tile: Size<MapPixel>, skew: Vector<MapPixel>) -> bool {
    let leans_too_far = skew.x.abs() > MOST_SKEW * tile.width || skew.y.abs() > MOST_SKEW * tile.height;
    leans_too_far || MOST_SKEW * (tile.area() - skew.x * skew.y).abs() < tile.area()
}
