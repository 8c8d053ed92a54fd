//! The objects of a whole map.

use super::{Content, Level, Map, Object};
use crate::geometry::{Area, ExactPoint, MapPixel};

impl Map {
    /// The objects and entities of all the map's layers and levels, in the file's order.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.levels().iter().flat_map(Level::objects)
    }

    /// The first object that has this name. An LDtk entity's name is its identifier.
    pub fn object(&self, name: &str) -> Option<&Object> {
        self.objects().find(|object| object.name == name)
    }

    /// The first object that has this id, such as the one that a [`Value::Object`](super::Value::Object) means. Each
    /// map of a Tiled world has its own ids, so in a world use [`Location::of_id`](crate::search::Location::of_id).
    pub fn object_with_id(&self, id: &str) -> Option<&Object> {
        self.objects().find(|object| object.id == id && !id.is_empty())
    }

    /// The objects that [`Layer::objects_at`](super::Layer::objects_at) finds in all layers, the topmost first.
    pub fn objects_at(&self, pixel: ExactPoint<MapPixel>) -> Vec<&Object> {
        let mut found = Vec::new();
        self.each_level_near(self.tile_bounds(self.tile_at_pixel(pixel)), |_, level| {
            for layer in &level.layers {
                found.extend(layer.objects_at(pixel, level.layout).into_iter().rev().map(|(_, object)| object));
            }
        });
        found.reverse();
        found
    }

    /// Removes the chosen objects and their pictures, such as a coin that has been picked up. Returns how many were
    /// removed.
    pub fn remove_objects(&mut self, mut is_chosen: impl FnMut(&Object) -> bool) -> usize {
        let mut count = 0;
        for layer in self.levels.items_mut().iter_mut().flat_map(|level| &mut level.layers) {
            let Content::Objects { objects, images } = &mut layer.content else { continue };
            let stays = |object: &Object| {
                if !is_chosen(object) {
                    return true;
                }
                // The image is made empty rather than removed, since the other objects refer to their images by index.
                if let Some(index) = object.image {
                    images.items_mut()[index as usize].bounds = Area::zero();
                }
                count += 1;
                false
            };
            objects.retain(stays, Object::bounds);
        }
        count
    }
}
