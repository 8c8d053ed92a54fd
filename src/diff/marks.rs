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
    /// Makes the marks for both maps: green for what was added, red for what was removed, and yellow for what was
    /// changed.
    pub fn marks(&self) -> Marks {
        // Layers that share a grid share their marks, or a tile that changed in several would be blotted out.
        let mut grids: Vec<TileGrid> = Vec::new();
        let yellow = Tilesets::single(Tileset::of_colors("changed", [(0, Change::Changed.color().into())]));
        for layer in &self.tiles {
            let layout = layer.layout;
            if grids.last().is_none_or(|grid| grid.layout != layout) {
                grids.push(TileGrid::new(Grid::unbounded(), layout, yellow.clone()));
            }
            let last = grids.len() - 1;
            layer.changed.places().for_each(|at| grids[last].numbers.set(at, TileRef::new(0)));
        }

        let mark = |object: &Object, change: Change| Object {
            color: change.color(),
            ..Object::new(object.shape, object.position, object.outline.clone())
        };
        let mut shapes = Vec::new();
        for changed in &self.objects {
            shapes.extend(changed.moved_from.map(|old| Object { is_hollow: true, ..mark(old, Change::Changed) }));
            shapes.push(mark(changed.object, changed.change));
        }
        for other in &self.other {
            let Some(location) = other.location else { continue };
            let change = match other.edit {
                Edit::Added => Change::Added,
                Edit::Removed => Change::Removed,
                _ => Change::Changed,
            };
            let frame = Object::new(Shape::Rectangle, ExactPoint::zero(), rectangle(location.bounds.placement()));
            shapes.push(Object { is_hollow: true, color: change.color(), ..frame });
        }
        let contents = grids.into_iter().map(Content::Tiles).chain([Content::objects(shapes, Vec::new())]);
        Marks { layers: contents.map(|content| Layer::new("changes", content)).collect() }
    }
}
