//! Groups a map's layers into planes: runs of layers that move together, and so can be painted together.

use std::ops::Range;

use foldhash::HashMap;

use super::Look;
use crate::geometry::{Area, MapPixel};
use crate::map::{Map, Parallax};

pub(super) struct Plane {
    pub parallax: Option<Parallax>,
    /// The bounds of the levels that the plane shows in. Content that parallax moves beyond them is cut off.
    pub clip: Area<MapPixel>,
    /// These pixels are painted as well as the map's own, since they hold marks that lie off the map.
    pub off_map: Area<MapPixel>,
    /// For the index of each level, the indexes of its shown layers that are in this plane, bottom first.
    layers: HashMap<usize, Vec<usize>>,
    /// For the index of each level, the sprites that this plane draws there.
    pub sprites: HashMap<usize, SpriteLayers>,
}

/// The sprites that one plane draws in one level. Sprites number the layers as [`Map::layer_names`] does, which in a
/// world differs from each level's own order.
pub(super) struct SpriteLayers {
    /// The plane draws the sprites that are over these layers.
    pub drawn: Range<usize>,
    /// The map-wide index of each of the level's layers.
    pub numbers: Vec<usize>,
}

impl Plane {
    fn new(parallax: Option<Parallax>, off_map: Area<MapPixel>) -> Self {
        Self { parallax, clip: Area::zero(), off_map, layers: HashMap::default(), sprites: HashMap::default() }
    }

    pub fn layers_of(&self, level: usize) -> &[usize] {
        self.layers.get(&level).map_or(&[], Vec::as_slice)
    }
}

/// A map's planes, back to front. There is at least one. Levels share planes as far as the order of their layers
/// allows.
pub(super) fn of_map(map: &Map, look: &Look, has_sprites: bool) -> Vec<Plane> {
    let off_map = marks_off_map(map, look);
    let mut planes: Vec<Plane> = Vec::new();
    for (level_index, level) in map.levels.items().iter().enumerate() {
        // The plane of this level's last layer. The next layer goes in that one, or in one in front of it.
        let mut current: Option<usize> = None;
        for (layer_index, layer) in level.layers.iter().enumerate().filter(|(_, layer)| look.shows(layer)) {
            let parallax = layer.parallax.filter(|_| !look.still);
            let existing = (current.unwrap_or(0)..planes.len()).find(|&index| planes[index].parallax == parallax);
            let index = existing.unwrap_or(current.map_or(0, |current| current + 1));
            if existing.is_none() {
                planes.insert(index, Plane::new(parallax, off_map));
            }
            let plane = &mut planes[index];
            plane.layers.entry(level_index).or_default().push(layer_index);
            plane.clip = plane.clip.union(&level.bounds);
            current = Some(index);
        }
    }
    // The grid's lines, marks and the topmost sprites are drawn on the front plane, and must move with the map.
    let has_overlay = look.grid || has_sprites || !look.marks.layers.is_empty();
    if planes.last().is_none_or(|front| has_overlay && front.parallax.is_some()) {
        planes.push(Plane::new(None, off_map));
    }
    if has_sprites {
        share_out_sprites(map, &mut planes);
    }
    planes
}

/// Returns the pixels around the marks of objects, or an empty area if all of those lie on the map.
fn marks_off_map(map: &Map, look: &Look) -> Area<MapPixel> {
    let (marks, tile) = (look.marks.bounds_of_shapes(), map.layout.tile);
    // A point is drawn larger than it is.
    if map.bounds.contains_box(&marks) { Area::zero() } else { marks.inflate(tile.width, tile.height) }
}

/// Decides which plane draws which sprites. Sprites move with the map, so one that is over a layer with parallax goes
/// into the next plane that has none.
fn share_out_sprites(map: &Map, planes: &mut [Plane]) {
    let front = planes.len() - 1;
    for (level_index, level) in map.levels().iter().enumerate() {
        let numbers: Vec<usize> = level.layers.iter().filter_map(|layer| map.layer_index(&layer.name)).collect();
        let mut first = 0;
        for (index, plane) in planes.iter_mut().enumerate().filter(|(_, plane)| plane.parallax.is_none()) {
            let last_layer = plane.layers_of(level_index).iter().map(|&own| numbers[own]).max();
            let end = if index == front { usize::MAX } else { last_layer.map_or(first, |last| first.max(last + 1)) };
            plane.sprites.insert(level_index, SpriteLayers { drawn: first..end, numbers: numbers.clone() });
            first = end;
        }
    }
}
