//! Image files as pixels.
//!
//! Each decoder gives straight (not premultiplied) RGBA, and charges the budget before it allocates.

mod buffer;
mod common;
mod pcx;

use anyhow::{Context, Result, anyhow, ensure};
use image::RgbaImage;

use super::limits::{self, Budget};
use super::raster;
use crate::map::{Image, Rgb, Rgba};

pub(super) const EXTENSIONS: [&str; 17] = [
    "png", "jpg", "jpeg", "gif", "bmp", "webp", "tga", "tif", "tiff", "ico", "pbm", "pgm", "ppm", "pnm", "pcx", "ase",
    "aseprite",
];

/// What a map says about how one of its images is to be read.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct ImageOptions {
    /// Pixels of this colour are made clear.
    pub color_key: Option<Rgb>,
    /// LDtk lays the frames of an Aseprite file out in a grid, of this width in pixels. `None` takes the first frame.
    pub frame_grid_width: Option<u32>,
}

/// `extension` is the file's, in small letters. It decides only for formats that have no signature.
pub(super) fn decode(bytes: &[u8], extension: &str, options: ImageOptions, budget: &mut Budget) -> Result<Image> {
    let decoded = if raster::is_pcx(bytes) {
        pcx::decode(bytes, budget)?
    } else if is_aseprite(bytes) {
        to_image(aseprite(bytes, budget)?)?
    } else {
        common::decode(bytes, extension, budget)?
    };
    ensure!(!decoded.is_empty(), "the image has no pixels");
    Ok(premultiply(decoded, options.color_key))
}

/// Whether the content alone shows that a file is an image.
pub(super) fn is_image(bytes: &[u8]) -> bool {
    raster::is_pcx(bytes) || is_aseprite(bytes) || common::has_signature(bytes)
}

/// Works in place, so that a big image is never held twice.
fn premultiply(decoded: RgbaImage, color_key: Option<Rgb>) -> Image {
    let width = decoded.width() as usize;
    let color_key = color_key.map(Rgba::from);
    // A boxed slice has no spare capacity, which the cast would refuse unless it were whole pixels.
    let channels = decoded.into_raw().into_boxed_slice();
    let mut pixels: Vec<Rgba> = bytemuck::cast_slice_box(channels).into_vec();
    for pixel in &mut pixels {
        *pixel = if Some(*pixel) == color_key { Rgba::CLEAR } else { Rgba::from_straight(pixel.0) };
    }
    Image::new(width, pixels)
}

fn is_aseprite(bytes: &[u8]) -> bool {
    bytes.len() >= 128 && bytes[4..6] == [0xe0, 0xa5]
}

/// The first frame, flattened.
fn aseprite(bytes: &[u8], budget: &mut Budget) -> Result<(usize, Vec<Rgba>)> {
    const DAMAGED: &str = "the Aseprite file is damaged or cut short";
    let word = |at: usize| {
        anyhow::Ok(u64::from(u16::from_le_bytes(*bytes.get(at..).and_then(<[u8]>::first_chunk).context(DAMAGED)?)))
    };
    let long = |at: usize| anyhow::Ok(word(at)? | word(at + 2)? << 16);
    let width = word(8)?;
    budget.spend(width * word(10)?)?;

    // The decoder allocates whatever a chunk declares, so the chunks of every frame are measured first.
    let (mut at, mut unpacked) = (128, Budget::new(limits::PIXELS));
    for _ in 0..word(6)? {
        let chunks = if long(at + 12)? > 0 { long(at + 12)? } else { word(at + 6)? };
        at += 16;
        for _ in 0..chunks {
            unpacked.spend(match word(at + 4)? {
                // A cel that is not a link, a list of external files, and a tileset.
                0x2005 if word(at + 13)? != 1 => word(at + 22)? * word(at + 24)?,
                0x2008 => 8 * long(at + 6)?,
                0x2023 => long(at + 14)? * word(at + 18)? * word(at + 20)?,
                _ => 0,
            })?;
            at += long(at)?.max(6) as usize;
            ensure!(at <= bytes.len(), DAMAGED);
        }
    }
    // It also panics on some damaged files.
    let flatten = || anyhow::Ok(asefile::AsepriteFile::read(bytes)?.frame(0).image().into_raw());
    let raw = std::panic::catch_unwind(flatten).map_err(|_| anyhow!(DAMAGED))??;
    Ok((width as usize, bytemuck::cast_slice(&raw).to_vec()))
}

fn to_image((width, pixels): (usize, Vec<Rgba>)) -> Result<RgbaImage> {
    let height = pixels.len() / width.max(1);
    RgbaImage::from_raw(width as u32, height as u32, bytemuck::cast_vec(pixels)).context("the image is too large")
}
