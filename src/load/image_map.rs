//! This module loads an image as a map.

use anyhow::{Result, ensure};

use super::context::LoadContext;
use super::formats::MapFile;
use super::images::{self, ImageOptions};
use super::{paths, raster, tileset};
use crate::geometry::{Point, Size};
use crate::map::{Content, Format, GridLayout, Layer, Map, PlacedImage, Tileset};

/// The indexes of an image with a palette are tile numbers. In any other, each pixel is a tile of its own colour.
/// An image that is given a tile size, and no tileset for that to belong to, is a sheet.
pub(super) fn load(file: MapFile, context: &mut LoadContext) -> Result<Map> {
    let decode = |context: &mut LoadContext| {
        images::decode(&file.bytes, &paths::extension(file.path), ImageOptions::default(), &mut context.pixels)
    };
    if file.options.tile_size.is_some() && tileset::path_for(file.path, file.options, context).is_none() {
        return tileset::as_map(&tileset::sheet(file.path, decode(context)?.into(), file.options)?);
    }
    if let Some(indexed) = raster::indexed(&file.bytes, &mut context.pixels)? {
        let palette = || Tileset::of_colors("palette", (0..).zip(indexed.palette));
        let chosen = tileset::choose(file.path, file.options, context, palette)?;
        return Ok(chosen.into_map(Format::IndexedImage, indexed.grid));
    }
    ensure!(file.options.tileset.is_none(), "a true-colour image has no tile numbers to look up in a tileset");
    let image = decode(context)?;
    let area = image.area().cast_unit();
    let layer = Layer::new("pixels", Content::images(vec![PlacedImage::at(Point::zero(), image.into())]));
    Ok(Map::of_layers(Format::TrueColorImage, GridLayout::orthogonal(Size::splat(1)), area, vec![layer]))
}
