//! Grids whose tiles do not lie on whole pixels in one of Tiled's ways: scaled, turned, or counted along other axes.

use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, ExactVector, MapPixel, MapTile, Point, Size};
use crate::geometry::{Transform, UnitSquare, Vector, middle_of};

/// The centres of a grid's tiles, and the shape around each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lattice {
    /// This takes the middle of a tile to its centre in pixels, before any stagger.
    pub to_pixels: Transform<MapTile, MapPixel>,
    /// The odd columns are moved by the first of these, and the odd rows by the second.
    pub stagger: [ExactVector<MapPixel>; 2],
    /// This takes the square from -1,-1 to 1,1 to the box of a tile that is centred on 0,0.
    pub frame: Transform<UnitSquare, MapPixel>,
    pub shape: TileShape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TileShape {
    Rectangle,
    Diamond,
    /// The tips point left and right, or else up and down.
    Hexagon {
        has_tips_across: bool,
    },
}

impl Lattice {
    /// The lattice of a grid that has been scaled, turned or moved.
    pub fn then(self, transform: &Transform<MapPixel, MapPixel>) -> Self {
        let linear = Transform { m31: 0.0, m32: 0.0, ..*transform };
        Self {
            to_pixels: self.to_pixels.then(transform),
            stagger: self.stagger.map(|shift| transform.transform_vector(shift)),
            frame: self.frame.then(&linear),
            shape: self.shape,
        }
    }

    #[inline]
    pub fn center(&self, tile: Point<MapTile>) -> ExactPoint<MapPixel> {
        let [of_columns, of_rows] = self.stagger;
        self.to_pixels.transform_point(middle_of(tile))
            + of_columns * (tile.x & 1) as f64
            + of_rows * (tile.y & 1) as f64
    }

    /// The size of the box around one tile, in whole pixels.
    pub fn tile_size(&self) -> Size<MapPixel> {
        let Transform { m11, m12, m21, m22, .. } = self.frame;
        let size = ExactPoint::<MapPixel>::new(m11.abs() + m21.abs(), m12.abs() + m22.abs()) * 2.0;
        size.nearest().to_vector().to_size().max(Size::splat(1))
    }

    /// Whether the tiles are upright rectangles in plain rows and columns.
    pub fn is_orthogonal(&self) -> bool {
        let Transform { m11, m12, m21, m22, .. } = self.to_pixels;
        let is_upright = m11 > 0.0 && m22 > 0.0 && m12 == 0.0 && m21 == 0.0;
        is_upright && self.shape == TileShape::Rectangle && self.stagger == [ExactVector::zero(); 2]
    }

    /// The corners of a tile, measured from its centre.
    pub fn outline(&self) -> Vec<ExactVector<MapPixel>> {
        let corners: &[(f64, f64)] = match self.shape {
            TileShape::Rectangle => &[(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)],
            TileShape::Diamond => &[(-1.0, 0.0), (0.0, -1.0), (1.0, 0.0), (0.0, 1.0)],
            TileShape::Hexagon { .. } => &[(-1.0, 0.0), (-0.5, -1.0), (0.5, -1.0), (1.0, 0.0), (0.5, 1.0), (-0.5, 1.0)],
        };
        let has_tips_down = self.shape == TileShape::Hexagon { has_tips_across: false };
        let corners = corners.iter().map(|&(x, y)| if has_tips_down { (y, x) } else { (x, y) });
        corners.map(|corner| self.frame.transform_vector(corner.into())).collect()
    }

    /// The tile whose own shape holds a point.
    pub fn tile_at(&self, point: ExactPoint<MapPixel>) -> Point<MapTile> {
        let to_frame = self.frame.inverse().unwrap_or_default();
        // How far a tile's outline must be scaled about its centre to reach the point. It is 1 on the outline.
        let distance = |tile: Point<MapTile>| {
            let away = to_frame.transform_vector(point - self.center(tile)).abs();
            match self.shape {
                TileShape::Rectangle => away.x.max(away.y),
                TileShape::Diamond => away.x + away.y,
                TileShape::Hexagon { has_tips_across: true } => away.y.max(away.x + away.y / 2.0),
                TileShape::Hexagon { has_tips_across: false } => away.x.max(away.y + away.x / 2.0),
            }
        };
        let rough = self.to_pixels.inverse().unwrap_or_default().transform_point(point).containing();
        if distance(rough) <= 1.0 {
            return rough;
        }
        let near = (-2..=2).flat_map(|y| (-2..=2).map(move |x| rough + Vector::new(x, y)));
        near.map(|tile| (distance(tile), tile)).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(rough, |(_, tile)| tile)
    }

    /// An area that holds at least the tiles whose boxes overlap some pixels.
    pub fn tiles_near(&self, pixels: Area<MapPixel>) -> Area<MapTile> {
        let [of_columns, of_rows] = self.stagger;
        let reach = self.tile_size().to_f64().to_vector() / 2.0 + of_columns.abs() + of_rows.abs() + ExactVector::one();
        let centers = self
            .to_pixels
            .inverse()
            .unwrap_or_default()
            .outer_transformed_box(&pixels.to_f64().inflate(reach.x, reach.y));
        Area::new(centers.min.nearest(), centers.max.nearest()).clip(Area::EVERYWHERE)
    }

    /// Tiled's name for the orientation that is most like this one.
    pub fn name(&self) -> &'static str {
        match self.shape {
            TileShape::Rectangle if self.stagger != [ExactVector::zero(); 2] => "staggered",
            TileShape::Rectangle => "orthogonal",
            TileShape::Diamond => "isometric",
            TileShape::Hexagon { .. } => "hexagonal",
        }
    }
}
