//! A bounding volume hierarchy, which finds items by place and keeps them in their drawing order.

use crate::geometry::{Area, AreaExt, MapPixel, union_of};

/// How many items, or boxes of the level below, one box is drawn around.
const FAN_OUT: usize = 16;

/// A list with a bounding box around each run of neighbours, a box around each run of those, and so on.
/// Editors write things roughly in order of place, so the boxes are small, and no search needs sorting.
#[derive(Clone, Debug)]
pub(crate) struct SpatialIndex<T> {
    items: Vec<T>,
    /// Each item's own box, which keeps a search quick where the items are in no order of place, as objects often are.
    /// It is left empty for small items, of which there may be millions.
    boxes: Vec<Area<MapPixel>>,
    /// The levels of bounding boxes, starting with those around the shortest runs. The last level has one box at most.
    levels: Vec<Vec<Area<MapPixel>>>,
}

impl<T> SpatialIndex<T> {
    pub fn new(items: Vec<T>, bounds: impl Fn(&T) -> Area<MapPixel>) -> Self {
        let mut index = Self { items, boxes: Vec::new(), levels: Vec::new() };
        index.reindex(bounds);
        index
    }

    /// Rebuilds all boxes. Call this after items have moved, or have changed places in the list.
    fn reindex(&mut self, bounds: impl Fn(&T) -> Area<MapPixel>) {
        if size_of::<T>() > size_of::<Area<MapPixel>>() {
            self.boxes = self.items.iter().map(&bounds).collect();
        }
        self.levels = vec![self.items.chunks(FAN_OUT).map(|run| union_of(run.iter().map(&bounds))).collect()];
        while let Some(below) = self.levels.last().filter(|boxes| boxes.len() > 1) {
            self.levels.push(below.chunks(FAN_OUT).map(|run| union_of(run.iter().copied())).collect());
        }
    }

    /// Updates the index after one item has moved or grown. The boxes around the item only widen, which is all that a
    /// search needs.
    pub fn widen(&mut self, mut index: usize, bounds: Area<MapPixel>) {
        if let Some(own) = self.boxes.get_mut(index) {
            *own = own.union(&bounds);
        }
        for boxes in &mut self.levels {
            index /= FAN_OUT;
            boxes[index] = boxes[index].union(&bounds);
        }
    }

    pub fn retain(&mut self, keep: impl FnMut(&T) -> bool, bounds: impl Fn(&T) -> Area<MapPixel>) {
        let count = self.items.len();
        self.items.retain(keep);
        if self.items.len() < count {
            self.reindex(bounds);
        }
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    pub fn bounds(&self) -> Area<MapPixel> {
        self.levels.last().and_then(|boxes| boxes.first()).copied().unwrap_or_default()
    }

    /// Visits, in order and with their indexes, at least the items that overlap `area`.
    pub fn each_near<'a>(&'a self, area: Area<MapPixel>, mut visit: impl FnMut(usize, &'a T)) {
        self.descend(self.levels.len(), 0, area, &mut visit);
    }

    /// Looks into one run. At `depth` 0 that is a run of items, and above that a run of boxes.
    fn descend<'a>(&'a self, depth: usize, run: usize, area: Area<MapPixel>, visit: &mut impl FnMut(usize, &'a T)) {
        let first = run * FAN_OUT;
        let Some(level) = depth.checked_sub(1) else {
            for (index, item) in self.items.iter().enumerate().skip(first).take(FAN_OUT) {
                if self.boxes.get(index).is_none_or(|bounds| bounds.overlaps(area)) {
                    visit(index, item);
                }
            }
            return;
        };
        for (index, bounds) in self.levels[level].iter().enumerate().skip(first).take(FAN_OUT) {
            if bounds.overlaps(area) {
                self.descend(level, index, area, visit);
            }
        }
    }
}
