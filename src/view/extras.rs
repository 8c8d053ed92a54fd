//! What a program puts on its view of a map: sprites, light and fog. Only the blocks that they touch are painted again.

use super::MapView;
use crate::geometry::TilePos;
use crate::paint::Tint;
use crate::sprite::{Sprite, SpriteId};

impl MapView {
    /// Adds a sprite. It stays through changes of the map and of the look.
    pub fn add_sprite(&mut self, sprite: Sprite) -> SpriteId {
        self.painter.add_sprite(&self.map, sprite)
    }

    #[cfg(feature = "terminal")]
    pub(crate) fn has_sprites(&self) -> bool {
        self.painter.has_sprites()
    }

    /// A sprite, unless it has been removed.
    pub fn sprite(&self, id: SpriteId) -> Option<&Sprite> {
        self.painter.sprite(id)
    }

    /// Gives a sprite for moving or changing, unless it has been removed.
    pub fn sprite_mut(&mut self, id: SpriteId) -> Option<&mut Sprite> {
        self.painter.sprite_mut(id)
    }

    /// Takes a sprite away. Its id is never used again.
    pub fn remove_sprite(&mut self, id: SpriteId) -> Option<Sprite> {
        self.painter.remove_sprite(id)
    }

    /// The tint that a tile has: its own, or else the ambient one.
    pub fn tint(&self, tile: TilePos) -> Tint {
        self.painter.tint(tile.point())
    }

    /// Gives a tile a tint in place of the ambient one, or with `None` returns it to the ambient tint. Layers with
    /// parallax have only the ambient tint, and a background image has none.
    pub fn set_tint(&mut self, tile: TilePos, tint: Option<Tint>) {
        self.painter.set_tint(&self.map, tile.point(), tint);
    }

    /// Takes every tile's own tint away.
    pub fn clear_tints(&mut self) {
        self.painter.clear_tints(&self.map);
    }

    /// Sets the tint of all tiles that have none of their own, such as the dark around a torch.
    pub fn set_ambient_tint(&mut self, tint: Tint) {
        self.painter.set_ambient_tint(tint);
    }
}
