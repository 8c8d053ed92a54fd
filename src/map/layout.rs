//! Where each tile of a grid lies among the map's pixels, in every orientation.

use super::Lattice;
use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, MapTile, Margins, Point, Size};
use crate::geometry::{Transform, UNIT_CORNERS, Vector, middle_of, transform_area, union_of, upright};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Orientation {
    Orthogonal(DrawOrder),
    /// Orthogonal, with each row moved across by `skew.x` and each column down by `skew.y`.
    Oblique {
        order: DrawOrder,
        skew: Vector<MapPixel>,
    },
    Isometric,
    Staggered(Stagger),
    Hexagonal(Stagger),
    /// Any other grid. The lattice's pixels count from the layout's origin.
    Lattice(Lattice),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DrawOrder {
    pub leftwards: bool,
    pub upwards: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stagger {
    /// Whether every other column is lowered. If not, every other row is moved right.
    pub by_columns: bool,
    /// 1 if the odd columns or rows are the ones that are moved, and 0 if the even ones are.
    pub parity: i64,
    /// The length of a hexagon's side along the stagger axis; 0 for diamonds.
    pub side: i64,
}

/// Converts between the tiles of a grid and the map's pixels.
///
/// ```
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// assert_eq!(map.layout().tile_at((40.0, 8.0).into()).to_tuple(), (2, 0));
/// assert_eq!(map.layout().tile_box((2, 0).into()).min.to_tuple(), (32, 0));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridLayout {
    pub(crate) orientation: Orientation,
    /// The size of the box around one tile.
    pub(crate) tile: Size<MapPixel>,
    /// The top left of tile 0,0's box, before any stagger or skew.
    pub(crate) origin: Point<MapPixel>,
}

impl GridLayout {
    pub(crate) fn orthogonal(tile: Size<MapPixel>) -> Self {
        Self { orientation: Orientation::Orthogonal(DrawOrder::default()), tile, origin: Point::zero() }
    }

    /// The layout of a lattice. One that is orthogonal and lies on whole pixels gets the quicker orientation.
    pub(crate) fn of_lattice(lattice: Lattice) -> Self {
        let (tile, corner) = (lattice.tile_size(), lattice.to_pixels.transform_point(ExactPoint::zero()));
        let origin = corner.nearest();
        if lattice.is_orthogonal() && lattice.to_pixels == upright(origin.to_f64(), tile.to_f64()) {
            return Self { origin, ..Self::orthogonal(tile) };
        }
        let to_pixels = lattice.to_pixels.then_translate(-origin.to_f64().to_vector());
        Self { orientation: Orientation::Lattice(Lattice { to_pixels, ..lattice }), tile, origin }
    }

    /// The middle of a tile, not rounded.
    #[inline]
    pub(crate) fn center(&self, tile: Point<MapTile>) -> ExactPoint<MapPixel> {
        match &self.orientation {
            Orientation::Lattice(lattice) => lattice.center(tile) + self.origin.to_f64().to_vector(),
            _ => self.tile_box(tile).exact_center(),
        }
    }

    pub(crate) fn moved(self, by: Vector<MapPixel>) -> Self {
        Self { origin: self.origin + by, ..self }
    }

    /// The size of the box around one tile.
    pub fn tile_size(&self) -> Size<MapPixel> {
        self.tile
    }

    /// The top left of tile 0,0's box, before any stagger or skew.
    pub fn origin(&self) -> Point<MapPixel> {
        self.origin
    }

    /// Tiled's name for the grid's orientation, such as `isometric`.
    pub fn orientation_name(&self) -> &'static str {
        self.orientation.name()
    }

    pub(crate) fn has_rectangular_tiles(&self) -> bool {
        matches!(self.orientation, Orientation::Orthogonal(_))
    }

    /// Whether the grid's tiles are hexagons.
    pub fn is_hexagonal(&self) -> bool {
        matches!(self.orientation, Orientation::Hexagonal(_))
    }

    /// The distance from one staggered column to the next, and from one row to the next. Along the stagger axis the
    /// tips of neighbours interlock, so the distance is one tip and the flat side.
    fn pitch(&self, stagger: Stagger) -> Size<MapPixel> {
        let interlocked = |length: i64| ((length - stagger.side) / 2 + stagger.side).max(1);
        let Size { width, height, .. } = self.tile;
        if stagger.by_columns { Size::new(interlocked(width), height) } else { Size::new(width, interlocked(height)) }
    }

    /// How far every other column or row is moved.
    fn stagger_offset(&self, stagger: Stagger) -> Vector<MapPixel> {
        if stagger.by_columns { Vector::new(0, self.tile.height / 2) } else { Vector::new(self.tile.width / 2, 0) }
    }

    /// A tile's bounding box in the map's pixels.
    #[inline]
    pub fn tile_box(&self, tile: Point<MapTile>) -> Area<MapPixel> {
        let Point { x, y, .. } = within_reach(tile);
        let Size { width, height, .. } = self.tile;
        let offset = match self.orientation {
            Orientation::Orthogonal(_) => Vector::new(x * width, y * height),
            Orientation::Oblique { skew, .. } => Vector::new(x * width + skew.x * (y + 1), y * height + skew.y * x),
            // Tiled draws tiles of odd height one pixel lower.
            Orientation::Isometric => Vector::new(((x - y) * width) >> 1, (((x + y) * height) >> 1) + (height & 1)),
            Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger) => {
                let pitch = self.pitch(stagger);
                let line = if stagger.by_columns { x } else { y };
                let is_moved = line & 1 == stagger.parity;
                Vector::new(x * pitch.width, y * pitch.height) + self.stagger_offset(stagger) * i64::from(is_moved)
            }
            Orientation::Lattice(ref lattice) => {
                (lattice.center(Point::new(x, y)) - self.tile.to_f64() / 2.0).nearest().to_vector()
            }
        };
        Area::at(self.origin + offset, self.tile)
    }

    /// The corners of a tile's own shape, measured from the top left of its box.
    pub(crate) fn tile_outline(&self) -> Vec<ExactPoint<MapPixel>> {
        let size = self.tile.to_f64();
        let (side, by_columns) = match self.orientation {
            Orientation::Orthogonal(_) | Orientation::Oblique { .. } => (size.width, true),
            Orientation::Isometric => (0.0, true),
            Orientation::Lattice(ref lattice) => {
                return lattice.outline().into_iter().map(|corner| corner.to_point() + size / 2.0).collect();
            }
            Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger) => {
                (stagger.side as f64, stagger.by_columns)
            }
        };
        // A rectangle and a diamond are hexagons too: one has no tips, and the other no flat sides.
        let (length, breadth) = if by_columns { (size.width, size.height) } else { (size.height, size.width) };
        let tip = (length - side) / 2.0;
        let middle = breadth / 2.0;
        let corners =
            [(0.0, middle), (tip, 0.0), (tip + side, 0.0), (length, middle), (tip + side, breadth), (tip, breadth)];
        corners.map(|(along, across)| if by_columns { (along, across) } else { (across, along) }.into()).into()
    }

    /// The pixels that an area of tiles takes up, as Tiled measures them.
    pub fn bounds(&self, tiles: Area<MapTile>) -> Area<MapPixel> {
        let tiles = Area::new(within_reach(tiles.min), within_reach(tiles.max));
        if tiles.is_empty() {
            return Area::zero();
        }
        let Size { width, height, .. } = self.tile;
        match self.orientation {
            Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger) => {
                // The last line's tip sticks out, and so do the moved lines unless there is only one line.
                let tip = |length: i64| (length - stagger.side) / 2;
                let overhang = if stagger.by_columns {
                    Vector::new(tip(width), 0) + self.stagger_offset(stagger) * i64::from(tiles.width() > 1)
                } else {
                    Vector::new(0, tip(height)) + self.stagger_offset(stagger) * i64::from(tiles.height() > 1)
                };
                let body = transform_area(tiles, &self.to_pixels());
                Area::new(body.min, body.max + overhang)
            }
            Orientation::Isometric => {
                let left = self.tile_box(Point::new(tiles.min.x, tiles.max.y - 1)).min.x;
                let top = self.tile_box(tiles.min).min.y - (height & 1);
                Area::at(Point::new(left, top), self.tile * (tiles.width() + tiles.height()) / 2)
            }
            Orientation::Orthogonal(_) | Orientation::Oblique { .. } => transform_area(tiles, &self.to_pixels()),
            Orientation::Lattice(_) => {
                // With a stagger, the outermost tile may be the last line's or that of the line before.
                let ends = |min: i64, max: i64| [min, (min + 1).min(max - 1), (max - 2).max(min), max - 1];
                let (columns, rows) = (ends(tiles.min.x, tiles.max.x), ends(tiles.min.y, tiles.max.y));
                union_of(rows.into_iter().flat_map(|y| columns.map(|x| self.tile_box(Point::new(x, y)))))
            }
        }
    }

    /// The transform from fractional tiles to pixels. Staggered grids are not affine, so they get their mean spacing.
    pub(crate) fn to_pixels(self) -> Transform<MapTile, MapPixel> {
        let tile = self.tile.to_f64();
        let origin = self.origin.to_f64();
        match self.orientation {
            Orientation::Orthogonal(_) => upright(origin, tile),
            Orientation::Oblique { skew, .. } => {
                let skew = skew.to_f64();
                Transform::new(tile.width, skew.y, skew.x, tile.height, origin.x, origin.y)
            }
            Orientation::Isometric => {
                let half = tile / 2.0;
                Transform::new(half.width, half.height, -half.width, half.height, origin.x + half.width, origin.y)
            }
            Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger) => {
                upright(origin, self.pitch(stagger).to_f64())
            }
            Orientation::Lattice(ref lattice) => lattice.to_pixels.then_translate(origin.to_vector()),
        }
    }

    /// The tile whose own shape (square, diamond or hexagon) holds a point.
    pub fn tile_at(&self, point: ExactPoint<MapPixel>) -> Point<MapTile> {
        if let Orientation::Lattice(lattice) = &self.orientation {
            return lattice.tile_at(point - self.origin.to_f64().to_vector());
        }
        let to_tiles = self.to_pixels().inverse().unwrap_or_default();
        let rough = to_tiles.transform_point(point).containing();
        let (Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger)) = self.orientation else {
            return rough;
        };
        // How far a tile's outline must be scaled about its centre to reach the point. It is 1 on the outline.
        let distance = |tile: &Point<MapTile>| {
            let size = self.tile.to_f64();
            let away = (point - self.tile_box(*tile).exact_center()).abs().component_div(size.to_vector() / 2.0);
            // With the axes swapped where need be, x runs along the stagger axis.
            let away = if stagger.by_columns { away } else { away.yx() };
            let length = if stagger.by_columns { size.width } else { size.height };
            away.y.max(away.x + away.y * (1.0 - stagger.side as f64 / length))
        };
        // A tile reaches right and down beyond its place in the plain grid, so only these four can hold the point.
        let near = [(0, 0), (-1, 0), (0, -1), (-1, -1)].map(|offset| rough + Vector::from(offset));
        near.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(rough)
    }

    /// The smallest area of tiles that covers an area of pixels.
    pub(crate) fn tiles_under(&self, pixels: Area<MapPixel>) -> Area<MapTile> {
        if pixels.is_empty() {
            return Area::zero();
        }
        // The tiles under the four corner pixels bound all the others.
        let to_corner_pixel = upright(middle_of(pixels.min), (pixels.size() - Size::splat(1)).to_f64());
        Area::around(UNIT_CORNERS.map(|corner| self.tile_at(to_corner_pixel.transform_point(corner)).to_f64()))
    }

    /// Visits, in drawing order, at least those of the tiles in `limit` whose boxes overlap `pixels`.
    #[inline]
    pub(crate) fn each_tile(
        &self,
        pixels: Area<MapPixel>,
        limit: Area<MapTile>,
        mut visit: impl FnMut(Point<MapTile>),
    ) {
        let local = pixels.translate(-self.origin.to_vector());
        match self.orientation {
            Orientation::Orthogonal(order) => order.walk(overlapping(local, self.tile, self.tile).clip(limit), visit),
            Orientation::Oblique { order, .. } => {
                let Some(to_tiles) = self.to_pixels().inverse() else { return };
                // A skewed tile is placed by its bottom left corner, so the search is generous above and to the left.
                let Size { width, height, .. } = self.tile;
                let corners = pixels.outer_box(Margins::new(height, 0, height, width));
                let near = transform_area(corners, &to_tiles).outer_box(Margins::new(2, 1, 1, 1));
                order.walk(near.clip(limit), visit);
            }
            Orientation::Isometric => self.each_isometric_tile(local, limit, visit),
            Orientation::Lattice(ref lattice) => {
                DrawOrder::default().walk(lattice.tiles_near(local).clip(limit), visit)
            }
            Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger) => {
                let reach = self.tile + self.stagger_offset(stagger).to_size();
                let tiles = overlapping(local, self.pitch(stagger), reach).clip(limit);
                if !stagger.by_columns {
                    return DrawOrder::default().walk(tiles, visit);
                }
                // In each row, the raised columns are drawn before the lowered ones.
                for y in tiles.y_range() {
                    for parity in [1 - stagger.parity, stagger.parity] {
                        tiles.x_range().filter(|x| x & 1 == parity).for_each(|x| visit(Point::new(x, y)));
                    }
                }
            }
        }
    }

    /// On the screen, a tile's `x + y` counts half tiles down, and its `x - y` counts half tiles across.
    #[inline]
    fn each_isometric_tile(&self, local: Area<MapPixel>, limit: Area<MapTile>, mut visit: impl FnMut(Point<MapTile>)) {
        let halves = |pixels: i64, length: i64| (2 * pixels).div_euclid(length);
        let least_difference = halves(local.min.x, self.tile.width) - 1;
        let most_difference = halves(local.max.x, self.tile.width);
        let least_sum = (halves(local.min.y - 1, self.tile.height) - 1).max(limit.min.x + limit.min.y);
        let most_sum = halves(local.max.y, self.tile.height).min(limit.max.x + limit.max.y);
        for sum in least_sum..=most_sum {
            let first_x = ((sum + least_difference + 1) >> 1).max(limit.min.x).max(sum - limit.max.y + 1);
            let last_x = ((sum + most_difference) >> 1).min(limit.max.x - 1).min(sum - limit.min.y);
            (first_x..=last_x).for_each(|x| visit(Point::new(x, sum - x)));
        }
    }
}

/// Brings a tile that lies far beyond every map nearer, so that its pixels cannot overflow at any size or skew.
#[inline]
fn within_reach(tile: Point<MapTile>) -> Point<MapTile> {
    tile.clamp(Point::splat(-3 << 30), Point::splat(3 << 30))
}

/// The tiles that may overlap some pixels, if the tiles stand `pitch` apart from the origin on and are `size` big.
#[inline]
fn overlapping(pixels: Area<MapPixel>, pitch: Size<MapPixel>, size: Size<MapPixel>) -> Area<MapTile> {
    let after =
        |pixel: Point<MapPixel>| Point::new(pixel.x.div_euclid(pitch.width) + 1, pixel.y.div_euclid(pitch.height) + 1);
    Area::new(after(pixels.min - size), after(pixels.max - Size::splat(1)))
}

impl Orientation {
    /// Tiled's name for the orientation.
    pub fn name(self) -> &'static str {
        match self {
            Self::Orthogonal(_) => "orthogonal",
            Self::Oblique { .. } => "oblique",
            Self::Isometric => "isometric",
            Self::Staggered(_) => "staggered",
            Self::Hexagonal(_) => "hexagonal",
            Self::Lattice(lattice) => lattice.name(),
        }
    }
}

impl DrawOrder {
    #[inline]
    fn walk(self, tiles: Area<MapTile>, mut visit: impl FnMut(Point<MapTile>)) {
        for row in 0..tiles.height() {
            let y = if self.upwards { tiles.max.y - 1 - row } else { tiles.min.y + row };
            for column in 0..tiles.width() {
                visit(Point::new(if self.leftwards { tiles.max.x - 1 - column } else { tiles.min.x + column }, y));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn layouts() -> Vec<GridLayout> {
        let mut orientations = vec![
            Orientation::Orthogonal(DrawOrder { leftwards: true, upwards: true }),
            Orientation::Oblique { order: DrawOrder::default(), skew: Vector::new(6, -3) },
            Orientation::Isometric,
        ];
        for (by_columns, parity) in [(false, 0), (false, 1), (true, 0), (true, 1)] {
            orientations.push(Orientation::Staggered(Stagger { by_columns, parity, side: 0 }));
            orientations.push(Orientation::Hexagonal(Stagger { by_columns, parity, side: 6 }));
        }
        let layout = |orientation| GridLayout { orientation, tile: Size::new(20, 14), origin: Point::new(-7, 3) };
        let hexagons = Lattice {
            to_pixels: Transform::scale(20.0, 10.5),
            stagger: [(0.0, 0.0).into(), (10.0, 0.0).into()],
            frame: Transform::scale(10.0, 7.0),
            shape: crate::map::TileShape::Hexagon { has_tips_across: false },
        };
        let turned =
            [0.0, 33.0, 180.0].map(|degrees| hexagons.then(&crate::geometry::rotation(degrees, (3.5, 9.0).into())));
        orientations.into_iter().map(layout).chain(turned.map(GridLayout::of_lattice)).collect()
    }

    fn tiles() -> impl Iterator<Item = Point<MapTile>> {
        (-9..9).flat_map(|y| (-9..9).map(move |x| Point::new(x, y)))
    }

    #[test]
    fn the_center_of_a_tile_is_in_that_tile() {
        for layout in layouts() {
            for tile in tiles() {
                assert_eq!(layout.tile_at(layout.tile_box(tile).exact_center()), tile, "{layout:?}");
            }
        }
    }

    #[test]
    fn the_corner_of_a_hexagons_box_belongs_to_a_neighbor() {
        let orientation = Orientation::Hexagonal(Stagger { by_columns: false, parity: 1, side: 6 });
        let layout = GridLayout { orientation, tile: Size::new(20, 14), origin: Point::zero() };
        assert_eq!(layout.tile_at(ExactPoint::new(20.5, 20.5)), Point::new(0, 1));
        assert_eq!(layout.tile_at(ExactPoint::new(20.5, 24.5)), Point::new(1, 2));
        assert_eq!(layout.tile_at(ExactPoint::new(29.5, 20.5)), Point::new(1, 2));
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn every_overlapping_tile_is_visited_once(
            layout in prop::sample::select(layouts()),
            corner in (-150..150_i64, -150..150_i64),
            size in (1..40_i64, 1..40_i64),
        ) {
            let pixels = Area::at(corner.into(), size.into());
            let mut visited = Vec::new();
            layout.each_tile(pixels, Area::at(Point::splat(-9), Size::splat(18)), |tile| visited.push(tile));
            for tile in tiles().filter(|&tile| layout.tile_box(tile).overlaps(pixels)) {
                prop_assert_eq!(visited.iter().filter(|&&seen| seen == tile).count(), 1, "{:?}", tile);
            }
        }
    }
}
