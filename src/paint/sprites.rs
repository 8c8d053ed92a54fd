//! A view's sprites: where each was last drawn, and those that are in view in the order of drawing.

use std::collections::BTreeMap;

use super::Scale;
use super::display_list::{Command, DisplayList, DrawImage, Mapping};
use super::typed::DrawTyped;
use crate::geometry::{Area, AreaExt, ExactPointExt, ExactVector, MapCell, MapPixel, Point, Size};
use crate::map::{Flips, Image, Modulation, PictureRef, Rgba};
use crate::sprite::{Sorting, Sprite, SpriteId, SpriteImage};

#[derive(Default)]
pub(crate) struct Sprites {
    all: BTreeMap<SpriteId, Slot>,
    added: u64,
    /// The sprites that are in view, back to front.
    in_view: Vec<Placed>,
}

struct Slot {
    sprite: Sprite,
    /// Where the sprite was last placed, or `None` if it may have changed since.
    place: Option<Place>,
}

#[derive(Clone, Copy)]
struct Place {
    pixels: Area<MapPixel>,
    /// The top left cell of a sprite of typed glyphs.
    first_cell: Option<Point<MapCell>>,
}

/// A sprite that is in view.
#[derive(Clone)]
pub(super) struct Placed {
    id: SpriteId,
    sprite: Sprite,
    place: Place,
}

impl Sprites {
    pub fn has_ever_had_any(&self) -> bool {
        self.added > 0
    }

    #[cfg(feature = "terminal")]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn add(&mut self, sprite: Sprite) -> SpriteId {
        self.added += 1;
        self.all.insert(SpriteId(self.added), Slot { sprite, place: None });
        SpriteId(self.added)
    }

    pub fn get(&self, id: SpriteId) -> Option<&Sprite> {
        self.all.get(&id).map(|slot| &slot.sprite)
    }

    /// Gives a sprite for changing, and adds the pixels that it has covered to `stale`.
    pub fn get_mut(&mut self, id: SpriteId, stale: &mut Vec<Area<MapPixel>>) -> Option<&mut Sprite> {
        let slot = self.all.get_mut(&id)?;
        stale.extend(slot.place.take().map(|place| place.pixels));
        Some(&mut slot.sprite)
    }

    pub fn remove(&mut self, id: SpriteId, stale: &mut Vec<Area<MapPixel>>) -> Option<Sprite> {
        self.get_mut(id, stale)?;
        self.all.remove(&id).map(|slot| slot.sprite)
    }

    /// Makes every sprite be placed again, since typed glyphs cover other pixels at another scale.
    pub fn forget_places(&mut self) {
        self.all.values_mut().for_each(|slot| slot.place = None);
    }

    /// Lists the sprites in a window, in drawing order. The pixels that changed sprites now cover are added to `stale`.
    pub fn prepare(&mut self, scale: Scale, window: Area<MapPixel>, stale: &mut Vec<Area<MapPixel>>) {
        self.in_view.clear();
        for (&id, Slot { sprite, place }) in self.all.iter_mut().filter(|(_, slot)| slot.sprite.visible) {
            let place = *place.get_or_insert_with(|| {
                let place = Place::of(sprite, scale);
                stale.push(place.pixels);
                place
            });
            if place.pixels.overlaps(window) {
                self.in_view.push(Placed { id, sprite: sprite.clone(), place });
            }
        }
        self.in_view.sort_unstable_by_key(|placed| {
            let bottom = (placed.sprite.sorting != Sorting::AsAdded).then_some(placed.place.pixels.max.y);
            (placed.layer(), placed.sprite.sorting != Sorting::ByYWithTiles, bottom, placed.id)
        });
    }

    pub(super) fn in_view(&self) -> &[Placed] {
        &self.in_view
    }
}

impl Place {
    fn of(sprite: &Sprite, scale: Scale) -> Self {
        let picture = picture_of(&sprite.image, 0).0;
        let Size { width, height, .. } = picture.size();
        let anchor = sprite.anchor.to_vector();
        if picture.image.glyphs.is_empty() {
            let size = if sprite.flips.has(Flips::DIAGONAL) { Size::new(height, width) } else { picture.size() };
            let corner = sprite.position - anchor.cast_unit().component_mul(size.to_f64().to_vector());
            return Self { pixels: Area::at(corner.nearest(), size), first_cell: None };
        }
        let size = Size::<MapCell>::new(width, (height + 1) / 2);
        // A typed sprite is anchored to the cell that shows its position. The margin keeps a rounding error from
        // choosing the cell before.
        let anchor_cell = (scale.to_cells(sprite.position) + ExactVector::splat(1e-6)).containing();
        let to_anchor = anchor.cast_unit().component_mul(size.to_f64().to_vector()).to_point().containing();
        let cells = Area::at(anchor_cell - to_anchor.to_vector(), size);
        Self { pixels: scale.pixels_of(cells), first_cell: Some(cells.min) }
    }
}

impl Placed {
    /// The index of the layer that the sprite is over, or `usize::MAX` if it is over all layers.
    pub fn layer(&self) -> usize {
        self.sprite.layer.map_or(usize::MAX, |layer| layer.min(usize::MAX - 1))
    }

    /// Whether the sprite is behind a tile of its own layer that has this bottom edge.
    pub fn is_behind_tile(&self, bottom: i64) -> bool {
        self.sprite.sorting == Sorting::ByYWithTiles && self.place.pixels.max.y < bottom
    }

    #[inline]
    pub fn overlaps(&self, window: Area<MapPixel>) -> bool {
        self.place.pixels.intersects(&window)
    }
}

/// The picture that a sprite's image shows at a time in milliseconds, and when that picture changes.
fn picture_of(image: &SpriteImage, time: u64) -> (PictureRef<'_>, Option<u64>) {
    match image {
        SpriteImage::Picture(picture) => (picture.as_ref(), None),
        SpriteImage::Tile(tileset, id) => {
            let (id, changes_at) = tileset.frame(*id, time);
            (tileset.picture(id).unwrap_or(Image::placeholder().as_ref()), changes_at)
        }
    }
}

impl<'a, F: FnMut(Command<'_>)> DisplayList<'a, F> {
    /// Lists waiting sprites in order, and stops at the first one in the window for which `is_due` is false.
    pub fn add_waiting_sprites(&mut self, window: Area<MapPixel>, is_due: impl Fn(&Placed) -> bool) {
        while let Some((next, rest)) = self.waiting_sprites.split_first() {
            let shows = next.overlaps(window);
            if shows && !is_due(next) {
                return;
            }
            self.waiting_sprites = rest;
            if shows {
                self.add_sprite(next, window);
            }
        }
    }

    fn add_sprite(&mut self, Placed { sprite, place, .. }: &Placed, window: Area<MapPixel>) {
        let (picture, changes_at) = picture_of(&sprite.image, self.time);
        self.note_change(changes_at);
        let flips = sprite.flips;
        match place.first_cell.filter(|_| !picture.image.glyphs.is_empty()) {
            Some(first_cell) => (self.take)(Command::Typed(DrawTyped { picture, first_cell, flips })),
            None => {
                let Size { width, height, .. } = picture.size();
                let size = if flips.has(Flips::DIAGONAL) { Size::new(height, width) } else { picture.size() };
                // A later frame of an animation is cut to the size of the first.
                let area = Area::at(place.pixels.min, size).clip(place.pixels);
                let mapping = Mapping::Unscaled { corner: place.pixels.min, flips };
                self.emit(
                    DrawImage { picture, mapping, area, tint: Rgba::WHITE, modulation: Modulation::NONE },
                    window,
                );
            }
        }
    }
}
