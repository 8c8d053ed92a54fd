//! A whole map as one image.

use super::{Look, Painter, Shot};
use crate::camera::Camera;
use crate::map::{Area, Image, Map, Point, Rgb, Rgba};

/// The rows of cells that are painted at once, which bounds the painter's memory.
const BAND_ROWS: i64 = 64;

/// At full size, over the map's background colour if it has one. Pixels of `color_key` are made clear.
pub(crate) fn flatten(map: &Map, color_key: Option<Rgb>) -> Image {
    let mut painter = Painter::new(map, Look { zoom: map.zoom_unit, still: true, ..Look::default() });
    let (columns, rows) = painter.scale().size(map);
    let shot = Shot { camera: Camera::default(), size: (columns, rows), time: 0 };
    let behind = map.background.as_ref().map_or(Rgba::CLEAR, |background| background.color.into());
    let (mut pixels, mut band) = (Vec::new(), Vec::new());
    for top in (0..rows).step_by(BAND_ROWS as usize) {
        painter.pixels(map, shot, Area::at(Point::new(0, top), columns, BAND_ROWS.min(rows - top)), &mut band);
        let opaque = band.iter().map(|pixel| pixel.over(behind));
        pixels.extend(opaque.map(|pixel| if Some(pixel) == color_key.map(Rgba::from) { Rgba::CLEAR } else { pixel }));
    }
    // A cell is two pixels high, so there may be one row too many.
    pixels.truncate((columns * map.bounds.height()) as usize);
    Image::new(columns as usize, pixels)
}
