//! Lists the layers of a level whose tiles and pictures are sorted across layers.

use super::display_list::{Command, DisplayList, DrawImage, Mapping, TimedDraw};
use crate::geometry::{Area, AreaExt, MapPixel, MapTile, PlacementExt, Point};
use crate::map::{Arrangement, Content, Image, Layer, SortKey, TileGrid};

/// One picture that waits for its turn. `layer` is the number by which sprites know its layer.
struct Item<'a> {
    key: SortKey,
    layer: usize,
    draw: TimedDraw<'a>,
}

impl<'a, F: FnMut(Command<'_>)> DisplayList<'_, F> {
    /// Lists some layers by depth. Each comes with its number. `before` is called with that before each picture is listed.
    pub fn add_by_depth(
        &mut self,
        layers: impl Iterator<Item = (usize, &'a Layer)>,
        window: Area<MapPixel>,
        mut before: impl FnMut(&mut Self, usize),
    ) {
        let mut items = Vec::new();
        // A layer that a program has added has no depth, and lies over the others.
        let mut unsorted = Vec::new();
        for (number, layer) in layers {
            match &layer.content {
                Content::Tiles(grid @ TileGrid { arrangement: Some(_), .. }) if self.is_mosaic(grid) => {
                    self.add_mosaic(grid, layer.tint, window);
                }
                Content::Tiles(grid @ TileGrid { arrangement: Some(arrangement), .. }) => {
                    grid.layout.each_tile(grid.boxes_reaching(window), grid.numbers.area(), |at| {
                        items.extend(
                            self.arranged_tile(layer, grid, arrangement, at, window).map(|(key, draw)| Item {
                                key,
                                layer: number,
                                draw,
                            }),
                        );
                    });
                }
                Content::Images(images) | Content::Objects { images, .. } => images.each_near(window, |_, image| {
                    let draw = self.image_draw(image, layer.tint, window);
                    items.extend(draw.map(|draw| Item { key: (image.depth, [0; 4]), layer: number, draw }));
                }),
                _ => unsorted.push((number, layer)),
            }
        }
        items.sort_by_key(|item| item.key);
        for Item { layer, draw, .. } in items {
            before(self, layer);
            self.push(draw.image, window, draw.changes_at);
        }
        for (number, layer) in unsorted {
            before(self, number);
            self.add_layer(layer, window);
        }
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
