//! The levels of a map, and which of them shows where.

use super::{Format, LayerList, Level, Map};
use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, Size};

impl Map {
    /// The map's levels, in the order in which they are drawn. A plain map has one.
    pub fn levels(&self) -> &[Level] {
        self.levels.items()
    }

    /// The index of the first level that has this name.
    pub fn level_index(&self, name: &str) -> Option<usize> {
        self.levels().iter().position(|level| level.name == name)
    }

    /// The first level that has this name.
    pub fn level(&self, name: &str) -> Option<&Level> {
        self.levels().get(self.level_index(name)?)
    }

    /// Whether the map has several levels.
    pub fn is_world(&self) -> bool {
        self.levels().len() > 1
    }

    /// Whether the map's format gives levels names of their own, as LDtk and Tiled's worlds do.
    pub fn names_levels(&self) -> bool {
        matches!(self.format, Format::Ldtk | Format::TiledWorld)
    }

    /// Visits at least the levels that may draw in a window, back to front, with their indexes.
    pub(crate) fn each_level_near<'a>(&'a self, window: Area<MapPixel>, visit: impl FnMut(usize, &'a Level)) {
        self.each_level_behind(None, window, visit);
    }

    /// Visits levels as [`Self::each_level_near`] does, but ends with the level `front`, which a view draws over the
    /// others.
    pub(crate) fn each_level_behind<'a>(
        &'a self,
        front: Option<usize>,
        window: Area<MapPixel>,
        mut visit: impl FnMut(usize, &'a Level),
    ) {
        let front = front.filter(|&front| front < self.levels().len());
        let top = self.top_level.filter(|&top| Some(top) != front);
        self.levels.each_near(window, |index, level| {
            if Some(index) != top && Some(index) != front {
                visit(index, level);
            }
        });
        top.into_iter().chain(front).for_each(|index| visit(index, &self.levels()[index]));
    }

    /// The index of the topmost level at a pixel. A plain map's one level is everywhere.
    pub fn level_at(&self, pixel: ExactPoint<MapPixel>) -> Option<usize> {
        let pixel = pixel.containing();
        let mut topmost = (!self.is_world()).then_some(0);
        self.each_level_near(Area::at(pixel, Size::splat(1)), |index, level| {
            if level.bounds.contains(pixel) {
                topmost = Some(index);
            }
        });
        topmost
    }

    /// Puts a level on top of the others, so that a `TilePos` or a pixel where they overlap means that level. No index
    /// changes. To only see a level in one view, set [`Look::front_level`](crate::Look::front_level).
    pub fn bring_to_front(&mut self, level: usize) {
        self.top_level = Some(level).filter(|&level| level < self.levels().len());
    }

    /// Copies one level into a map of its own. Returns `None` if there is no such level.
    pub fn only_level(&self, level: usize) -> Option<Self> {
        let level = self.levels().get(level)?;
        let alone = Self::of_levels(self.format, level.layout, vec![level.clone()]);
        Some(Self { background: self.background.clone(), ..alone })
    }

    /// The map with the layers and properties taken out of some levels, and with no problems. A version that lacks
    /// those levels' content can then be compared with one that has it.
    #[must_use]
    pub fn emptied(mut self, is_chosen: impl Fn(&Level) -> bool) -> Self {
        for level in self.levels.items_mut().iter_mut().filter(|level| is_chosen(level)) {
            level.layers.clear();
            level.groups.clear();
            level.anchors.clear();
            level.tree = None;
            level.properties.clear();
        }
        Self { layer_list: LayerList::of(self.levels()), problems: Vec::new(), ..self }
    }
}
