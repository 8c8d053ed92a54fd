//! Tiles that have an origin of their own, and that are sorted among the tiles and pictures of other layers.

use super::{Flips, GridLayout, Modulation};
use crate::geometry::{ExactPoint, ExactVector, MapPixel, MapTile, Placement, Point, Size, Transform, upright};

/// Depths are compared to this fraction of a pixel, so that rounding errors do not break ties.
const STEPS_IN_A_PIXEL: f64 = 16.0;

/// Where something comes in a level that is drawn by depth. The fields are compared in order, and the least is behind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Depth {
    pub z: i32,
    /// Only the things of one group are sorted by `y`.
    pub group: u32,
    pub y: i64,
    pub order: u32,
}

impl Depth {
    /// Converts a coordinate in pixels to the units of [`Self::y`].
    pub fn steps(pixels: f64) -> i64 {
        (pixels * STEPS_IN_A_PIXEL).round() as i64
    }
}

/// What one tile of a tileset adds to its picture, in a grid that has an [`Arrangement`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TileLook {
    /// These flips turn the picture about its own middle.
    pub flips: Flips,
    /// How far the picture is then moved. The flips of the tile's place turn this too.
    pub offset: ExactVector<MapPixel>,
    pub modulation: Modulation,
    /// This is added to the layer's [`Depth::z`].
    pub z: i32,
    /// How far below its place's centre the tile counts as standing, where tiles are sorted by y.
    pub sort_offset: f64,
}

impl TileLook {
    pub const PLAIN: Self = Self {
        flips: Flips::NONE,
        offset: ExactVector::new(0.0, 0.0),
        modulation: Modulation::NONE,
        z: 0,
        sort_offset: 0.0,
    };

    /// Where a picture lies about the centre of an unflipped place.
    pub fn placement(&self, picture: Size<MapPixel>) -> Placement {
        let size = picture.to_f64();
        upright(ExactPoint::zero() - size / 2.0, size).then(&self.flips.about_origin()).then_translate(self.offset)
    }
}

/// How a grid's pictures are placed and ordered. Without one, they stand on their boxes' bottom left corners, and are
/// drawn in the order of the grid's layout, as in Tiled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Arrangement {
    /// This scales and turns a picture as the layer is, and moves it from its place's centre to its anchor.
    pub transform: Transform<MapPixel, MapPixel>,
    /// Whether a picture has its top left corner on the anchor, and not its middle.
    pub is_by_corner: bool,
    /// The layer's colour. Its opacity is in the layer's own tint.
    pub modulation: Modulation,
    pub depth: Depth,
    pub order: TileOrder,
}

/// The order of the tiles of one layer and one z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TileOrder {
    /// Square blocks of this many tiles a side go downwards and then leftwards on the screen. In each, tiles go by column.
    BlocksOfColumns(i64),
    /// Square blocks of this many tiles a side go by row, and so do the tiles in each.
    BlocksOfRows(i64),
    ByY {
        /// This is added to each tile's own [`TileLook::sort_offset`].
        offset: f64,
        /// Whether tiles of one y go from right to left.
        leftwards: bool,
        /// Whether the tiles are sorted among the other things of their [`Depth::group`], and not only among themselves.
        joins_group: bool,
    },
}

/// A [`Depth`], and what orders the tiles that share it.
pub(crate) type SortKey = (Depth, [i64; 4]);

impl Arrangement {
    /// The depth at which the layer starts. One that is sorted among others starts at the very back of its group.
    pub fn first_depth(&self) -> Depth {
        let joins_group = matches!(self.order, TileOrder::ByY { joins_group: true, .. });
        if joins_group { Depth { y: i64::MIN, ..self.depth } } else { self.depth }
    }

    #[inline]
    pub fn placement(
        &self,
        center: ExactPoint<MapPixel>,
        look: &TileLook,
        flips: Flips,
        picture: Size<MapPixel>,
    ) -> Placement {
        let mut placement = look.placement(picture).then(&flips.about_origin());
        if self.is_by_corner {
            let half_size = placement.transform_vector((0.5, 0.5).into()).abs();
            placement = placement.then_translate(half_size);
        }
        placement.then(&self.transform).then_translate(center.to_vector())
    }

    #[inline]
    pub fn sort_key(&self, layout: &GridLayout, at: Point<MapTile>, look: &TileLook) -> SortKey {
        let depth = Depth { z: self.depth.z.saturating_add(look.z), ..self.depth };
        let block = |side: i64| Point::new(at.x.div_euclid(side), at.y.div_euclid(side));
        match self.order {
            TileOrder::BlocksOfColumns(side) => {
                let center = layout.center(block(side));
                (depth, [Depth::steps(center.y), -Depth::steps(center.x), at.x, at.y])
            }
            TileOrder::BlocksOfRows(side) => (depth, [block(side).y, block(side).x, at.y, at.x]),
            TileOrder::ByY { offset, leftwards, joins_group } => {
                let center = layout.center(at);
                let y = Depth::steps(center.y + (offset + look.sort_offset) * self.transform.m22);
                let x = Depth::steps(if leftwards { -center.x } else { center.x });
                (if joins_group { Depth { y, ..depth } } else { depth }, [y, x, 0, 0])
            }
        }
    }
}
