//! Lists the layers of a level whose tiles and pictures are sorted across layers.

use super::display_list::{Command, DisplayList, DrawImage, Mapping, TimedDraw};
use crate::geometry::{Area, AreaExt, MapPixel, MapTile, PlacementExt, Point};
use crate::map::{Arrangement, Content, Depth, Image, Layer, SortKey, TileGrid};

/// A layer, and the number by which sprites know it.
type Numbered<'a> = (usize, &'a Layer);

impl<'a, F: FnMut(Command<'_>)> DisplayList<'_, F> {
    /// Lists the tiles and pictures of some layers by depth, with the sprites in `sprite_window` among them.
    pub fn add_by_depth(
        &mut self,
        layers: impl Iterator<Item = Numbered<'a>> + Clone,
        window: Area<MapPixel>,
        sprite_window: Area<MapPixel>,
    ) {
        let mut draws: Vec<(SortKey, TimedDraw)> = Vec::new();
        for (_, layer) in layers.clone() {
            match &layer.content {
                Content::Tiles(grid @ TileGrid { arrangement: Some(_), .. }) if self.is_mosaic(grid) => {
                    self.add_mosaic(grid, layer.tint, window);
                }
                Content::Tiles(grid @ TileGrid { arrangement: Some(arrangement), .. }) => {
                    grid.layout.each_tile(grid.boxes_reaching(window), grid.numbers.area(), |at| {
                        draws.extend(self.arranged_tile(layer, grid, arrangement, at, window));
                    });
                }
                Content::Images(images) | Content::Objects { images, .. } => images.each_near(window, |_, image| {
                    draws.extend(self.image_draw(image, layer.tint, window).map(|draw| ((image.depth, [0; 4]), draw)));
                }),
                _ => {}
            }
        }
        draws.sort_by_key(|(key, _)| *key);
        let has_sprites = !self.waiting_sprites.is_empty();
        let sorted_layers = Vec::from_iter(layers.clone().filter(|(_, layer)| has_sprites && has_depth(layer)));
        for ((depth, _), draw) in draws {
            self.reach_depth(depth, &sorted_layers, sprite_window);
            self.push(draw.image, window, draw.changes_at);
        }
        for (number, layer) in layers.filter(|(_, layer)| !has_depth(layer)) {
            self.start_layer(number, sprite_window);
            self.add_layer(layer, window);
        }
    }

    /// Lists the sprites that lie under a depth. A sprite's layer reaches from its own depth to that of the next layer.
    /// Layers that are sorted together count as one.
    ///
    /// This must not depend on what is in the window, or a sprite would be behind a thing in one block and in front of it
    /// in the next.
    fn reach_depth(&mut self, depth: Depth, layers: &[Numbered], sprite_window: Area<MapPixel>) {
        let started = &layers[..layers.partition_point(|(_, layer)| layer.depth <= depth)];
        let Some(&(last, _)) = started.last() else { return };
        // The layers that are sorted together start at the very back of their group.
        let back = Depth { y: i64::MIN, order: 0, ..depth };
        let first = started.get(started.partition_point(|(_, layer)| layer.depth < back));
        let first = first.filter(|(_, layer)| layer.depth.y == back.y).map_or(last, |&(number, _)| number);
        self.start_layer(first, sprite_window);
        self.layer_with_sprites = Some(last);
    }

    #[inline]
    fn arranged_tile(
        &mut self,
        layer: &Layer,
        grid: &'a TileGrid,
        arrangement: &Arrangement,
        at: Point<MapTile>,
        window: Area<MapPixel>,
    ) -> Option<(SortKey, TimedDraw<'a>)> {
        let tile = self.has_time().then(|| grid.numbers.get(at)).filter(|tile| !tile.is_empty())?;
        let (tileset, id) = grid.tilesets.find(tile.number())?;
        let (frame, changes_at) = tileset.frame(id, self.time);
        let placeholder = Image::placeholder().as_ref();
        // A number that names no tile draws nothing here, as in Godot.
        let picture = if tileset.is_missing() { placeholder } else { tileset.picture(frame)? };
        let look = tileset.look_of(id);
        let placement = if picture.image.id == placeholder.image.id {
            grid.layout.tile_box(at).placement()
        } else {
            arrangement.placement(grid.layout.center(at), look, tile.flips(), picture.size())
        };
        let area = placement.covered();
        if !area.overlaps(window) {
            return None;
        }
        let image = DrawImage {
            picture,
            mapping: Mapping::of(picture, placement),
            area,
            tint: layer.tint,
            modulation: arrangement.modulation.times(look.modulation),
        };
        Some((arrangement.sort_key(&grid.layout, at, look), TimedDraw { image, changes_at }))
    }
}

/// A layer that a program has added has no depth, and lies over the others.
fn has_depth(layer: &Layer) -> bool {
    layer.grid().is_none_or(|grid| grid.arrangement.is_some())
}
