//! Writes renderings as a PNG, one band of rows at a time.

use std::io::{self, Write};

use super::{Rendering, caption};
use crate::camera::Camera;
use crate::geometry::{Area, AreaExt, MapCell, Size, Vector};
use crate::map::{Rgb, Rgba};
use crate::paint::Palette;
use crate::repertoire::Colors;

/// About how many map pixels are composited at once, along a side: small enough for the processor's cache.
const PIECE_SIDE: f64 = 256.0;
/// About how many pixels a band holds.
const BAND_PIXELS: i64 = 1 << 20;

/// The gap between pictures that stand side by side, in pixels.
const GAP: i64 = 8;

/// Writes some pictures side by side, with two pixels to a cell. `progress` is told how many rows are done.
///
/// # Errors
/// If there are no pictures, or they differ in size, or a write fails.
pub fn write_png(pictures: &mut [Rendering], out: impl Write, mut progress: impl FnMut(i64)) -> io::Result<()> {
    if pictures.is_empty() || pictures.iter().any(|picture| picture.cells.size() != pictures[0].cells.size()) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "a PNG takes one or more pictures of one size"));
    }
    let Size { width: columns, height: rows, .. } = pictures[0].cells.size();
    let height = pictures[0].pixel_rows;
    let side = |pixels: i64| u32::try_from(pixels).map_err(io::Error::other);
    let captions = Vec::from_iter(pictures.iter().map(|picture| picture.caption.as_str()));
    let room = columns.max(caption::least_width(&captions) as i64);
    let width = (room + GAP) * pictures.len() as i64 - GAP;
    let captions = caption::band(&captions, room as usize, (room + GAP) as usize, width as usize);
    let caption_rows = captions.len().checked_div(width as usize).unwrap_or(0) as i64;
    let mut encoder = png::Encoder::new(out, side(width)?, side(caption_rows + height)?);
    encoder.set_color(png::ColorType::Rgba);
    // Tiles repeat along a row, which plain deflate finds quickly and filters only hide.
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    stream.write_all(captions.as_flattened())?;

    let mut palette = Palette::new(pictures[0].painter.look().colors);
    let piece_columns = (PIECE_SIDE / pictures[0].painter.scale().cell.width.clamp(1.0, 16.0)) as i64;
    let band_rows = (BAND_PIXELS / (2 * width)).clamp(1, piece_columns / 2);
    let mut band = vec![[0; 4]; (2 * band_rows * width) as usize];
    let mut piece = Vec::new();
    for top in (0..rows).step_by(band_rows as usize) {
        for (picture, start) in pictures.iter_mut().zip((0..).step_by((room + GAP) as usize)) {
            for left in (0..columns).step_by(piece_columns as usize) {
                let corner = picture.cells.min + Vector::new(left, top);
                let part = Area::at(corner, Size::new(piece_columns, band_rows)).clip(picture.cells);
                paint(picture, part, &mut palette, &mut piece);
                for (from, to) in piece.chunks(part.width() as usize).zip(band.chunks_mut(width as usize)) {
                    to[start + left as usize..].iter_mut().zip(from).for_each(|(to, from)| *to = from.0);
                }
            }
        }
        stream.write_all(band[..((2 * band_rows).min(height - 2 * top) * width) as usize].as_flattened())?;
        progress((top + band_rows).min(rows));
    }
    stream.finish()?;
    Ok(writer.finish()?)
}

/// The pixels of some cells, as the file holds them: not premultiplied, and in the palette's colours.
fn paint(picture: &mut Rendering, cells: Area<MapCell>, palette: &mut Palette, pixels: &mut Vec<Rgba>) {
    picture.painter.pixels(picture.map, picture.viewport, cells, pixels);
    // As in an editor's export, the map's own background stays transparent. One that was asked for is painted.
    let background = picture.painter.background();
    let backdrop = if picture.painter.look().background.is_some() { background.into() } else { Rgba::CLEAR };
    for pixel in pixels.iter_mut().filter(|pixel| pixel.alpha() != u8::MAX) {
        *pixel = Rgba(pixel.over(backdrop).straight(background));
    }
    if palette.colors != Colors::True {
        for (y, row) in pixels.chunks_mut(cells.width() as usize).enumerate() {
            for (x, pixel) in (Camera::at(cells.min).fine().0..).zip(row) {
                let Rgb(r, g, b) = palette.shown(pixel.rgb(), x, y);
                *pixel = Rgba([r, g, b, pixel.alpha()]);
            }
        }
    }
}
