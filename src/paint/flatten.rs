//! A whole map as one image.

use super::{Look, Painter, Viewport};
use crate::geometry::{Area, AreaExt, Point, Size};
use crate::map::{Image, Map, Rgb, Rgba};

/// The rows of cells that are painted at once, which bounds the painter's memory.
const BAND_ROWS: i64 = 64;

/// Paints a whole map at full size, over its background colour if it has one. Pixels of `color_key` are made clear.
pub(crate) fn flatten(map: &Map, color_key: Option<Rgb>) -> Image {
    let mut painter = Painter::new(map, Look { zoom: map.zoom_unit, still: true, ..Look::default() });
    let size = painter.scale().size_of(map);
    let viewport = Viewport { cells: Area::from_size(size), time: 0 };
    let behind = map.background.as_ref().map_or(Rgba::CLEAR, |background| background.color.into());
    let mut pixels = Vec::new();
    let mut band = Vec::new();
    for top in (0..size.height).step_by(BAND_ROWS as usize) {
        let cells = Area::at(Point::new(0, top), Size::new(size.width, BAND_ROWS)).clip(viewport.cells);
        painter.pixels(map, viewport, cells, &mut band);
        let opaque = band.iter().map(|pixel| pixel.over(behind));
        pixels.extend(opaque.map(|pixel| if Some(pixel) == color_key.map(Rgba::from) { Rgba::CLEAR } else { pixel }));
    }
    // A cell is two pixels high, so there may be one row too many.
    pixels.truncate((size.width * map.bounds.height()) as usize);
    Image::new(size.width as usize, pixels)
}
