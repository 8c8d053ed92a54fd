//! One tile of a layer, as a program reads it.

use std::sync::Arc;

use super::{
    Content, Flips, Image, ImageSource, Layer, Object, Picture, PictureRef, Property, TileGrid, TileImages, TileRef,
    Tileset, builtin, find_property,
};
use crate::debug::short_debug;
use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, Size};

/// A tile that lies somewhere in a layer.
///
/// ```
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let fox = map.tilesets()[0].tile(2);
/// assert_eq!((fox.name(), fox.picture().unwrap().size().width), (Some("fox"), 16));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Tile<'a> {
    /// The tile's number in its layer, which is what `tilescroll dump` prints.
    pub number: i32,
    /// How the tile is mirrored or turned.
    pub flips: Flips,
    /// The tileset that the tile's number falls in.
    pub tileset: Option<&'a Tileset>,
    /// The tile's id within its tileset.
    pub id: u32,
}

short_debug!(Tile<'_>, |it| { number: it.number, flips: it.flips, tileset: it.tileset.map(Tileset::name), id: it.id });

impl<'a> Tile<'a> {
    pub(super) fn in_grid(grid: &'a TileGrid, tile: TileRef) -> Self {
        let source = grid.tilesets.find(tile.number());
        let (tileset, id) = source.map_or((None, 0), |(tileset, id)| (Some(tileset.as_ref()), id));
        Self { number: tile.number(), flips: tile.flips(), tileset, id }
    }

    /// Whether the tile's tileset has a picture for it.
    pub fn has_picture(self) -> bool {
        self.tileset.is_some_and(|tileset| tileset.picture(self.id).is_some())
    }

    /// The tile's picture, not flipped. An animated tile gives its own picture, and not the current frame.
    pub fn picture(self) -> Option<Picture> {
        let tileset = self.tileset?;
        let area = tileset.picture(self.id)?.area;
        match &tileset.images {
            TileImages::Sheet(sheet) => Some(Picture::cropped(sheet.image.clone(), area)),
            TileImages::Pictures(pictures) => pictures.get(&self.id).cloned(),
            TileImages::Builtin => Some(builtin::tile(self.id).clone()),
            TileImages::Missing => None,
        }
        .filter(|picture| !picture.area.is_empty())
    }

    /// The tile's name: its class in Tiled, the name of its IntGrid value or glyph tile, or its character.
    pub fn name(self) -> Option<&'a str> {
        self.tileset?.name_of(self.id)
    }

    /// The tile's custom properties. Its class or name comes first, if it has one.
    pub fn properties(self) -> &'a [Property] {
        self.tileset.map_or(&[], |tileset| tileset.properties_of(self.id))
    }

    /// The first of the tile's properties that has this name.
    pub fn property(self, name: &str) -> Option<&'a Property> {
        find_property(self.properties(), name)
    }

    /// The tile's collision shapes, in the pixels of its own picture, and not flipped.
    /// [`Map::collision_shapes`](super::Map::collision_shapes) gives them as they lie on a map.
    pub fn shapes(self) -> &'a [Object] {
        self.tileset.and_then(|tileset| tileset.shapes.get(&self.id)).map_or(&[], Vec::as_slice)
    }
}

impl Layer {
    /// The layer's tiles at a pixel: the one in its grid, and then any of LDtk's stacked tiles, from the top down.
    pub fn tiles_at(&self, pixel: ExactPoint<MapPixel>) -> Vec<Tile<'_>> {
        let Some(grid) = self.grid() else { return Vec::new() };
        let mut in_grid = grid.tile(grid.layout.tile_at(pixel));
        let mut stack = Vec::new();
        if let Content::StackedTiles { tileset, tiles, .. } = &self.content {
            tiles.each_near(Area::at(pixel.containing(), Size::splat(1)), |stacked| {
                if stacked.bounds(tileset.tile_size).contains(pixel.containing()) {
                    let number = stacked.tile.number();
                    stack.push(Tile { number, flips: stacked.tile.flips(), tileset: Some(tileset), id: number as u32 });
                }
            });
            // Unless the grid holds IntGrid values, it only repeats the top of the stack.
            let is_repeat = |tile: &mut Tile| tile.tileset.is_some_and(|own| std::ptr::eq(own, Arc::as_ptr(tileset)));
            in_grid.take_if(|tile| !stack.is_empty() && is_repeat(tile));
        }
        in_grid.into_iter().chain(stack.into_iter().rev()).collect()
    }

    /// Whether the layer draws magenta checks in place of a tile or an image whose file is missing or broken.
    pub fn has_placeholders(&self) -> bool {
        let is_placeholder = |picture: PictureRef| picture.image.id == Image::placeholder().image.id;
        let lacks_art =
            |tileset: &Tileset, id: u32| tileset.is_missing() || tileset.picture(id).is_some_and(is_placeholder);
        match &self.content {
            Content::Tiles(grid) => {
                let mut used =
                    grid.numbers.distinct_numbers().into_iter().filter_map(|number| grid.tilesets.find(number));
                used.any(|(tileset, id)| lacks_art(tileset, id))
            }
            Content::StackedTiles { tileset, .. } => tileset.is_missing(),
            Content::Images(images) | Content::Objects { images, .. } => {
                images.items().iter().any(|image| match &image.source {
                    ImageSource::Picture(picture) => is_placeholder(picture.as_ref()),
                    ImageSource::Tile { tileset, id } => lacks_art(tileset, *id),
                })
            }
            Content::TextArt { .. } => false,
        }
    }

    /// The tile numbers in the layer that no tileset has, in no order.
    pub fn unknown_numbers(&self) -> Vec<i32> {
        let numbers: foldhash::HashSet<i32> = match &self.content {
            Content::Tiles(grid) => {
                grid.numbers.distinct_numbers().into_iter().filter(|&number| grid.tilesets.lacks(number)).collect()
            }
            Content::StackedTiles { tileset, tiles, .. } if !matches!(tileset.images, TileImages::Missing) => {
                let numbers = tiles.iter().map(|stacked| stacked.tile.number());
                numbers.filter(|&number| tileset.picture(number as u32).is_none()).collect()
            }
            _ => Default::default(),
        };
        numbers.into_iter().collect()
    }
}
