//! Groups a map's layers into planes: runs of layers that move together.

use crate::map::{Area, Map, Parallax};

pub(super) struct Plane {
    pub parallax: Option<Parallax>,
    /// The map pixels that it shows in, wherever parallax has moved its content.
    pub frame: Area,
    /// For each level, which of its layers are in this plane.
    layers: foldhash::HashMap<usize, std::ops::Range<usize>>,
}

impl Plane {
    fn new(parallax: Option<Parallax>) -> Self {
        Self { parallax, frame: Area::default(), layers: foldhash::HashMap::default() }
    }

    pub fn layers_of(&self, level: usize) -> std::ops::Range<usize> {
        self.layers.get(&level).cloned().unwrap_or_default()
    }
}

/// Back to front. Levels share planes as far as the order of their layers allows. The last plane has no parallax
/// if `ends_fixed`.
pub(super) fn planes(map: &Map, still: bool, ends_fixed: bool) -> Vec<Plane> {
    let mut planes: Vec<Plane> = Vec::new();
    for (level_index, level) in map.levels.items().iter().enumerate() {
        let mut current: Option<usize> = None;
        for (index, layer) in level.layers.iter().enumerate().filter(|(_, layer)| layer.visible) {
            let (parallax, from) = (layer.parallax.filter(|_| !still), current.unwrap_or(0));
            let found = planes[from..].iter().position(|plane| plane.parallax == parallax).map(|offset| from + offset);
            let at = found.unwrap_or_else(|| {
                let at = current.map_or(0, |current| current + 1);
                planes.insert(at, Plane::new(parallax));
                at
            });
            planes[at].layers.entry(level_index).or_insert(index..index).end = index + 1;
            planes[at].frame = planes[at].frame.union(level.bounds);
            current = Some(at);
        }
    }
    if planes.last().is_none_or(|plane| ends_fixed && plane.parallax.is_some()) {
        planes.push(Plane::new(None));
    }
    planes.iter_mut().filter(|plane| plane.parallax.is_none()).for_each(|plane| plane.frame = map.bounds);
    planes
}
