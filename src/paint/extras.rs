//! Changes a painter's sprites and tints, and notes which pixels that makes stale.

use super::{Painter, Tint};
use crate::geometry::{Area, AreaExt, MapTile, Point, Size};
use crate::map::Map;
use crate::sprite::{Sprite, SpriteId};

/// With more changes than this between two frames, it is quicker to look at every block again.
const MOST_STALE_AREAS: usize = 4096;

impl Painter {
    pub fn add_sprite(&mut self, map: &Map, sprite: Sprite) -> SpriteId {
        let is_first = !self.scene.extras.sprites.has_ever_had_any();
        let id = self.scene.extras.sprites.add(sprite);
        if is_first {
            // The planes are built again, since they have no place for sprites until there is one.
            self.map_changed(map);
        }
        id
    }

    #[cfg(feature = "terminal")]
    pub fn has_sprites(&self) -> bool {
        !self.scene.extras.sprites.is_empty()
    }

    pub fn sprite(&self, id: SpriteId) -> Option<&Sprite> {
        self.scene.extras.sprites.get(id)
    }

    pub fn sprite_mut(&mut self, id: SpriteId) -> Option<&mut Sprite> {
        self.scene.extras.sprites.get_mut(id, &mut self.stale)
    }

    pub fn remove_sprite(&mut self, id: SpriteId) -> Option<Sprite> {
        self.scene.extras.sprites.remove(id, &mut self.stale)
    }

    pub fn tint(&self, tile: Point<MapTile>) -> Tint {
        self.scene.extras.tints.of(tile)
    }

    pub fn set_tint(&mut self, map: &Map, tile: Point<MapTile>, tint: Option<Tint>) {
        let by_tile = &mut self.scene.extras.tints.by_tile;
        let before = match tint {
            Some(tint) => by_tile.insert(tile, tint),
            None => by_tile.remove(&tile),
        };
        if before != tint {
            let pixels = map.layout.tile_box(tile);
            // A skewed tile leans out of its box, and a diamond of odd size by a pixel.
            let leaning = || pixels.union(&map.layout.bounds(Area::at(tile, Size::splat(1)))).inflate(1, 1);
            self.stale.push(if map.layout.has_rectangular_tiles() { pixels } else { leaning() });
        }
        if self.stale.len() > MOST_STALE_AREAS {
            self.forget_places();
        }
    }

    pub fn clear_tints(&mut self, map: &Map) {
        for tile in Vec::from_iter(self.scene.extras.tints.by_tile.keys().copied()) {
            self.set_tint(map, tile, None);
        }
    }

    pub fn set_ambient_tint(&mut self, tint: Tint) {
        if std::mem::replace(&mut self.scene.extras.tints.ambient, tint) != tint {
            self.forget_places();
        }
    }
}
