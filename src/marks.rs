//! Shapes that point things out on a view of a map.

use std::sync::Arc;

use crate::debug::short_debug;
use crate::geometry::{Area, AreaExt, MapPixel, Size};
use crate::map::Layer;

/// Coloured shapes that are drawn over a map without being part of it. [`Diff::marks`](crate::diff::Diff::marks) makes
/// them, and [`Look::marks`](crate::Look::marks) shows them. The default has none, and a clone shares them.
#[derive(Clone, Default)]
pub struct Marks {
    /// Each layer is a grid of flat colours, or a list of shapes.
    pub(crate) layers: Arc<[Layer]>,
}

short_debug!(Marks, |it| { layers: it.layers.len() });

impl Marks {
    /// Returns the pixels that hold all the marks, which may lie beyond the map. The area is empty if there are none.
    pub fn bounds(&self) -> Area<MapPixel> {
        let grids = self.layers.iter().filter_map(Layer::grid);
        let tiles = grids.flat_map(|grid| grid.numbers.tiles().map(|(at, _)| grid.layout.tile_box(at)));
        tiles.fold(self.bounds_of_shapes(), |all, tile| all.union(&tile))
    }

    pub(crate) fn bounds_of_shapes(&self) -> Area<MapPixel> {
        let shapes = self.layers.iter().flat_map(Layer::objects).map(|shape| shape.bounds());
        // A point or a straight line has no area, and a union would drop it.
        let with_area = |area: Area<MapPixel>| Area::at(area.min, area.size().max(Size::splat(1)));
        shapes.map(with_area).fold(Area::zero(), |all, area| all.union(&area))
    }
}
