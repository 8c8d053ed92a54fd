//! This module decodes PCX files.

use std::io::Read;

use anyhow::{Context, Result};
use image::RgbaImage;
use pcx::low_level::Header;
use pcx::low_level::rle::Decompressor;

use super::buffer::transparent_image;
use crate::load::limits::Budget;
use crate::load::raster::{self, Indexed, PCX_DAMAGED, PCX_PLANES_OFFSET};

const HEADER_LENGTH: usize = 128;

pub(super) fn decode(bytes: &[u8], budget: &mut Budget) -> Result<RgbaImage> {
    if raster::is_true_color_pcx(bytes) { true_color(bytes, budget) } else { paletted(bytes, budget) }
}

fn paletted(bytes: &[u8], budget: &mut Budget) -> Result<RgbaImage> {
    let (width, height) = pcx::Reader::from_mem(bytes).context(PCX_DAMAGED)?.dimensions();
    let Indexed { grid, palette } = raster::pcx_indexes(bytes, budget)?;
    // A PCX palette is opaque, so its premultiplied colours are also its straight ones.
    let color_of = |index: usize| palette.get(index).copied().unwrap_or_default().0;
    let pixels: Vec<[u8; 4]> = grid.into_rows().into_iter().map(|tile| color_of(tile.number() as usize)).collect();
    RgbaImage::from_raw(width.into(), height.into(), pixels.into_flattened()).context(PCX_DAMAGED)
}

/// Each row is a line of red, of green, of blue and perhaps of alpha, one after another.
fn true_color(bytes: &[u8], budget: &mut Budget) -> Result<RgbaImage> {
    let (header_bytes, body) = bytes.split_first_chunk::<HEADER_LENGTH>().context(PCX_DAMAGED)?;
    let planes = usize::from(header_bytes[PCX_PLANES_OFFSET]);
    let header = read_header(*header_bytes)?;
    let (width, height) = header.size;
    let mut image = transparent_image(width.into(), height.into(), budget)?;

    let width = usize::from(width);
    let line_length = usize::from(header.lane_length);
    let mut stream: Box<dyn Read> =
        if header.is_compressed { Box::new(Decompressor::new(body)) } else { Box::new(body) };
    let mut lines = vec![0; planes * line_length];
    for (y, row) in image.rows_mut().enumerate() {
        // Some writers leave out the padding of the very last line.
        let is_last_row = y + 1 == usize::from(height);
        let length = if is_last_row { (planes - 1) * line_length + width } else { lines.len() };
        stream.read_exact(&mut lines[..length]).context(PCX_DAMAGED)?;
        for (x, pixel) in row.enumerate() {
            let sample = |plane: usize| lines[plane * line_length + x];
            let alpha = if planes == 4 { sample(3) } else { u8::MAX };
            pixel.0 = [sample(0), sample(1), sample(2), alpha];
        }
    }
    Ok(image)
}

/// The `pcx` crate refuses an alpha plane, so it is shown a header without one. No other field depends on that.
fn read_header(mut bytes: [u8; HEADER_LENGTH]) -> Result<Header> {
    bytes[PCX_PLANES_OFFSET] = 3;
    Header::load(&mut bytes.as_slice()).context(PCX_DAMAGED)
}
