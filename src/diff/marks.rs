//! The changes as shapes to be drawn over a map.

use super::{Change, Diff, Edit};
use crate::geometry::{AreaExt, ExactPoint};
use crate::map::{Content, Grid, Layer, Object, Rgb, Shape, TileGrid, TileRef, Tileset, Tilesets, rectangle};
use crate::marks::Marks;

impl Change {
    fn color(self) -> Rgb {
        match self {
            Self::Added => Rgb(40, 255, 90),
            Self::Removed => Rgb(255, 40, 40),
            Self::Changed => Rgb(255, 225, 0),
        }
    }
}

impl Diff<'_> {
    /// Makes the marks for the new map: green for what was added, red for what was removed, and yellow for what was
    /// changed.
    pub fn marks(&self) -> Marks {
        self.marks_on(false)
    }

    /// Makes the same marks for the old map. They lie elsewhere if a level was moved, or its content was shifted.
    pub fn old_marks(&self) -> Marks {
        self.marks_on(true)
    }

    fn marks_on(&self, is_old: bool) -> Marks {
        // Layers that share a grid share their marks, so that a region has one outline however many layers it is in.
        let mut grids: Vec<TileGrid> = Vec::new();
        let yellow = Tilesets::single(Tileset::of_colors("changed", [(0, Change::Changed.color().into())]));
        for layer in self.tiles.iter().chain(&self.marked_tiles) {
            let old = layer.grids.old.filter(|_| is_old);
            let layout = old.map_or(layer.layout, |grid| grid.layout);
            let index = grids.iter().position(|grid| grid.layout == layout).unwrap_or(grids.len());
            if index == grids.len() {
                grids.push(TileGrid::new(Grid::unbounded(), layout, yellow.clone()));
            }
            let place = |at| if is_old { layer.old_place(at) } else { at };
            layer.changed.places().for_each(|at| grids[index].numbers.set(place(at), TileRef::new(0)));
        }

        let mut shapes = Vec::new();
        for changed in &self.objects {
            // An object of one map is carried over to the other along with its level.
            let mark = |object: &Object, is_from_old: bool| {
                let by = changed.level_moved.to_f64() * (f64::from(is_from_old) - f64::from(is_old));
                let outline = object.outline.iter().map(|&corner| corner + by).collect();
                Object {
                    color: changed.change.color(),
                    is_hollow: true,
                    ..Object::new(object.shape, object.position + by, outline)
                }
            };
            shapes.extend(changed.moved_from.map(|old| mark(old, true)));
            shapes.push(mark(changed.object, changed.change == Change::Removed));
        }
        let others = self.other.iter().filter(|other| !matches!(other.edit, Edit::TilesMovedFrom(..)));
        let frames = others.filter_map(|other| Some((Change::of(&other.edit), other.location?.bounds)));
        for (change, bounds) in frames.chain(self.other_instances.iter().copied()) {
            let frame = Object::new(Shape::Rectangle, ExactPoint::zero(), rectangle(bounds.placement()));
            shapes.push(Object { is_hollow: true, color: change.color(), ..frame });
        }
        let contents = grids.into_iter().map(Content::Tiles).chain([Content::objects(shapes, Vec::new())]);
        Marks { layers: contents.map(|content| Layer::new("changes", content)).collect() }
    }
}
