//! Things that lie anywhere, found by place and kept in their drawing order.

use super::Area;

const FAN_OUT: usize = 16;

/// A list with boxes around runs of neighbours, boxes around runs of those, and so on.
/// Editors write things roughly in order of place, so the boxes are small, and no search needs sorting.
#[derive(Clone, Debug)]
pub(crate) struct Scatter<T> {
    items: Vec<T>,
    /// Smallest runs first. The last tier has one box at most.
    tiers: Vec<Vec<Area>>,
}

impl<T> Scatter<T> {
    pub fn new(items: Vec<T>, bounds: impl Fn(&T) -> Area) -> Self {
        let runs = items.chunks(FAN_OUT).map(|run| run.iter().map(&bounds).fold(Area::default(), Area::union));
        let mut tiers = vec![runs.collect::<Vec<Area>>()];
        while let Some(tier) = tiers.last().filter(|tier| tier.len() > 1) {
            tiers
                .push(tier.chunks(FAN_OUT).map(|run| run.iter().copied().fold(Area::default(), Area::union)).collect());
        }
        Self { items, tiers }
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// For changes that leave everything in its place.
    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    pub fn into_items(self) -> Vec<T> {
        self.items
    }

    pub fn bounds(&self) -> Area {
        self.tiers.last().and_then(|tier| tier.first()).copied().unwrap_or_default()
    }

    /// Visits, in order and with their indexes, at least the items that overlap `area`.
    pub fn each_near<'a>(&'a self, area: Area, mut visit: impl FnMut(usize, &'a T)) {
        self.descend(self.tiers.len(), 0, area, &mut visit);
    }

    fn descend<'a>(&'a self, depth: usize, run: usize, area: Area, visit: &mut impl FnMut(usize, &'a T)) {
        let first = run * FAN_OUT;
        let Some(tier) = depth.checked_sub(1) else {
            return (first..self.items.len().min(first + FAN_OUT)).for_each(|index| visit(index, &self.items[index]));
        };
        for (index, bounds) in self.tiers[tier].iter().enumerate().skip(first).take(FAN_OUT) {
            if bounds.overlaps(area) {
                self.descend(tier, index, area, visit);
            }
        }
    }
}

impl<T> Default for Scatter<T> {
    fn default() -> Self {
        Self { items: Vec::new(), tiers: vec![Vec::new()] }
    }
}
