//! Where each tile of a grid lies among the map's pixels, in every orientation.

use super::{Affine, Area, Point, TilePos};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Orientation {
    Orthogonal(DrawOrder),
    /// Orthogonal, with each row moved across by `skew.x` and each column down by `skew.y`.
    Oblique {
        order: DrawOrder,
        skew: Point,
    },
    Isometric,
    Staggered(Stagger),
    Hexagonal(Stagger),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DrawOrder {
    pub leftwards: bool,
    pub upwards: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stagger {
    /// Every other column is lowered. Otherwise every other row is moved right.
    pub columns: bool,
    /// The parity of the columns or rows that are moved.
    pub parity: i64,
    /// The length of a hexagon's side along the stagger axis; 0 for diamonds.
    pub side: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lattice {
    pub orientation: Orientation,
    /// The size of the box around one tile.
    pub tile: Point,
    /// The top left of tile 0,0's box, before any stagger or skew.
    pub origin: Point,
}

impl Lattice {
    pub fn orthogonal(tile: Point) -> Self {
        Self { orientation: Orientation::Orthogonal(DrawOrder::default()), tile, origin: Point::default() }
    }

    pub fn moved(self, by: Point) -> Self {
        Self { origin: self.origin + by, ..self }
    }

    pub fn name(&self) -> &'static str {
        match self.orientation {
            Orientation::Orthogonal(_) => "orthogonal",
            Orientation::Oblique { .. } => "oblique",
            Orientation::Isometric => "isometric",
            Orientation::Staggered(_) => "staggered",
            Orientation::Hexagonal(_) => "hexagonal",
        }
    }

    pub fn is_hexagonal(&self) -> bool {
        matches!(self.orientation, Orientation::Hexagonal(_))
    }

    /// From one staggered column to the next, and from one row to the next.
    fn pitch(&self, stagger: Stagger) -> Point {
        let interlocked = |size: i64| ((size - stagger.side) / 2 + stagger.side).max(1);
        match stagger.columns {
            true => Point::new(interlocked(self.tile.x), self.tile.y),
            false => Point::new(self.tile.x, interlocked(self.tile.y)),
        }
    }

    #[inline]
    pub fn tile_box(&self, TilePos { x, y }: TilePos) -> Area {
        let Point { x: width, y: height } = self.tile;
        let corner = match self.orientation {
            Orientation::Orthogonal(_) => Point::new(x * width, y * height),
            Orientation::Oblique { skew, .. } => Point::new(x * width + skew.x * (y + 1), y * height + skew.y * x),
            // Tiled draws tiles of odd height one pixel lower.
            Orientation::Isometric => Point::new(((x - y) * width) >> 1, (((x + y) * height) >> 1) + (height & 1)),
            Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger) => {
                let pitch = self.pitch(stagger);
                let moved = |line: i64| i64::from(line & 1 == stagger.parity);
                match stagger.columns {
                    true => Point::new(x * pitch.x, y * pitch.y + moved(x) * (height / 2)),
                    false => Point::new(x * pitch.x + moved(y) * (width / 2), y * pitch.y),
                }
            }
        };
        Area::at(self.origin + corner, width, height)
    }

    /// The pixels that an area of tiles takes up.
    pub fn bounds(&self, tiles: Area) -> Area {
        if tiles.is_empty() {
            return Area::default();
        }
        match self.orientation {
            Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger) => {
                // As Tiled measures it: the last line's tip, and half a tile unless there is a single line.
                let (tip, half) =
                    (|size: i64| (size - stagger.side) / 2, |size: i64, lines: i64| i64::from(lines > 1) * size / 2);
                let (right, bottom) = match stagger.columns {
                    true => (tip(self.tile.x), half(self.tile.y, tiles.width())),
                    false => (half(self.tile.x, tiles.height()), tip(self.tile.y)),
                };
                Affine::onto_area(tiles).then(self.to_pixels()).bounds().stretched(Area::sized(right, bottom))
            }
            Orientation::Isometric => {
                let left = self.tile_box(TilePos::new(tiles.left, tiles.bottom - 1)).left;
                let top = self.tile_box(TilePos::new(tiles.left, tiles.top)).top - (self.tile.y & 1);
                let side = tiles.width() + tiles.height();
                Area::at(Point::new(left, top), side * self.tile.x / 2, side * self.tile.y / 2)
            }
            Orientation::Orthogonal(_) | Orientation::Oblique { .. } => {
                Affine::onto_area(tiles).then(self.to_pixels()).bounds()
            }
        }
    }

    /// From fractional tiles to pixels. Staggered lattices are not affine: they get their mean spacing.
    pub fn to_pixels(self) -> Affine {
        let ([width, height], [x, y]) = (self.tile.exact(), self.origin.exact());
        match self.orientation {
            Orientation::Orthogonal(_) => Affine::onto([x, y], [width, height]),
            Orientation::Oblique { skew, .. } => {
                Affine { origin: [x, y], across: [width, skew.y as f64], down: [skew.x as f64, height] }
            }
            Orientation::Isometric => Affine {
                origin: [x + width / 2.0, y],
                across: [width / 2.0, height / 2.0],
                down: [-width / 2.0, height / 2.0],
            },
            Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger) => {
                Affine::onto([x, y], self.pitch(stagger).exact())
            }
        }
    }

    /// The tile whose own shape (square, diamond or hexagon) holds a point.
    pub fn tile_at(&self, point: [f64; 2]) -> TilePos {
        let rough = Point::containing(self.to_pixels().inverse().map_or(point, |to_tiles| to_tiles.apply(point)));
        let (Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger)) = self.orientation else {
            return TilePos::new(rough.x, rough.y);
        };
        // How far the tile's outline must be scaled about its centre to reach the point.
        let reach = |at: &TilePos| {
            let (centre, size) = (self.tile_box(*at).centre(), self.tile.exact());
            let [along, across] = if stagger.columns { [0, 1] } else { [1, 0] };
            let away = |axis: usize| (point[axis] - centre[axis]).abs() / (size[axis] / 2.0);
            away(across).max(away(along) + away(across) * (1.0 - stagger.side as f64 / size[along]))
        };
        let near = [(0, 0), (-1, 0), (0, -1), (-1, -1)].map(|(x, y)| TilePos::new(rough.x + x, rough.y + y));
        near.into_iter().min_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap_or_default()
    }

    /// Visits, in drawing order, at least those of the tiles in `limit` whose boxes overlap `pixels`.
    #[inline]
    pub fn each_tile(&self, pixels: Area, limit: Area, mut visit: impl FnMut(TilePos)) {
        let local = pixels.relative_to(self.origin);
        // The tiles that may overlap, if they stand `pitch` apart and are `size` big.
        let span = |pitch: Point, size: Point| Area {
            left: (local.left - size.x).div_euclid(pitch.x) + 1,
            top: (local.top - size.y).div_euclid(pitch.y) + 1,
            right: (local.right - 1).div_euclid(pitch.x) + 1,
            bottom: (local.bottom - 1).div_euclid(pitch.y) + 1,
        };
        match self.orientation {
            Orientation::Orthogonal(order) => order.walk(span(self.tile, self.tile).intersection(limit), visit),
            Orientation::Oblique { order, .. } => {
                let corner = (pixels.corner() - self.tile).exact();
                let size = [pixels.width() + self.tile.x, pixels.height() + 2 * self.tile.y].map(|side| side as f64);
                let Some(to_tiles) = self.to_pixels().inverse() else { return };
                let near = Affine::onto(corner, size).then(to_tiles).bounds();
                let near = Area { left: near.left - 1, top: near.top - 2, right: near.right + 1, ..near };
                order.walk(Area { bottom: near.bottom + 1, ..near }.intersection(limit), visit);
            }
            Orientation::Isometric => {
                let halves = |pixels: i64, size: i64| (2 * pixels).div_euclid(size);
                let differences = halves(local.left, self.tile.x) - 1..=halves(local.right, self.tile.x);
                let first_sum = (halves(local.top - 1, self.tile.y) - 1).max(limit.left + limit.top);
                for sum in first_sum..=halves(local.bottom, self.tile.y).min(limit.right + limit.bottom) {
                    let first = ((sum + differences.start() + 1) >> 1).max(limit.left).max(sum - limit.bottom + 1);
                    let last = ((sum + differences.end()) >> 1).min(limit.right - 1).min(sum - limit.top);
                    (first..=last).for_each(|x| visit(TilePos::new(x, sum - x)));
                }
            }
            Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger) => {
                let moved =
                    if stagger.columns { Point::new(0, self.tile.y / 2) } else { Point::new(self.tile.x / 2, 0) };
                let tiles = span(self.pitch(stagger), self.tile + moved).intersection(limit);
                if !stagger.columns {
                    return DrawOrder::default().walk(tiles, visit);
                }
                for y in tiles.top..tiles.bottom {
                    for parity in [1 - stagger.parity, stagger.parity] {
                        let first = tiles.left + ((tiles.left ^ parity) & 1);
                        (first..tiles.right).step_by(2).for_each(|x| visit(TilePos::new(x, y)));
                    }
                }
            }
        }
    }
}

impl DrawOrder {
    #[inline]
    fn walk(self, tiles: Area, mut visit: impl FnMut(TilePos)) {
        for row in 0..tiles.height() {
            let y = if self.upwards { tiles.bottom - 1 - row } else { tiles.top + row };
            for column in 0..tiles.width() {
                visit(TilePos::new(if self.leftwards { tiles.right - 1 - column } else { tiles.left + column }, y));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lattices() -> Vec<Lattice> {
        let mut orientations = vec![
            Orientation::Orthogonal(DrawOrder { leftwards: true, upwards: true }),
            Orientation::Oblique { order: DrawOrder::default(), skew: Point::new(6, -3) },
            Orientation::Isometric,
        ];
        for (columns, parity) in [(false, 0), (false, 1), (true, 0), (true, 1)] {
            orientations.push(Orientation::Staggered(Stagger { columns, parity, side: 0 }));
            orientations.push(Orientation::Hexagonal(Stagger { columns, parity, side: 6 }));
        }
        let lattice = |orientation| Lattice { orientation, tile: Point::new(20, 14), origin: Point::new(-7, 3) };
        orientations.into_iter().map(lattice).collect()
    }

    fn tiles() -> impl Iterator<Item = TilePos> {
        (-9..9).flat_map(|y| (-9..9).map(move |x| TilePos::new(x, y)))
    }

    #[test]
    fn the_centre_of_a_tile_is_in_that_tile() {
        for lattice in lattices() {
            for at in tiles() {
                assert_eq!(lattice.tile_at(lattice.tile_box(at).centre()), at, "{lattice:?}");
            }
        }
    }

    #[test]
    fn the_corner_of_a_hexagons_box_belongs_to_a_neighbour() {
        let orientation = Orientation::Hexagonal(Stagger { columns: false, parity: 1, side: 6 });
        let lattice = Lattice { orientation, tile: Point::new(20, 14), origin: Point::default() };
        assert_eq!(lattice.tile_at([20.5, 20.5]), TilePos::new(0, 1));
        assert_eq!(lattice.tile_at([20.5, 24.5]), TilePos::new(1, 2));
        assert_eq!(lattice.tile_at([29.5, 20.5]), TilePos::new(1, 2));
    }

    #[test]
    fn every_overlapping_tile_is_visited_once() {
        let mut random = fastrand::Rng::with_seed(1);
        for lattice in lattices() {
            for _ in 0..200 {
                let corner = Point::new(random.i64(-150..150), random.i64(-150..150));
                let pixels = Area::at(corner, random.i64(1..40), random.i64(1..40));
                let mut visited = Vec::new();
                lattice.each_tile(pixels, Area::at(Point::new(-9, -9), 18, 18), |at| visited.push(at));
                for at in tiles().filter(|&at| lattice.tile_box(at).overlaps(pixels)) {
                    assert_eq!(visited.iter().filter(|&&seen| seen == at).count(), 1, "{at:?} {pixels:?} {lattice:?}");
                }
            }
        }
    }
}
