//! Image files as pixels.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, ensure};
use image::{ColorType, DynamicImage, ImageDecoder, ImageReader};

use super::limits::{self, Budget};
use super::memory;
use super::raster;
use crate::map::{Image, Rgb, Rgba};

pub(super) const EXTENSIONS: [&str; 9] = ["png", "jpg", "jpeg", "gif", "bmp", "webp", "pcx", "ase", "aseprite"];

/// What a map says about how one of its images is to be read.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct ImageOptions {
    /// Pixels of this colour are made clear.
    pub color_key: Option<Rgb>,
    /// LDtk lays the frames of an Aseprite file out in a grid, of this width in pixels. `None` takes the first frame.
    pub frame_grid_width: Option<u32>,
}

/// `extension` is the file's, in small letters. It decides only for formats that have no signature.
pub(super) fn decode(bytes: &[u8], _extension: &str, options: ImageOptions, budget: &mut Budget) -> Result<Image> {
    let key = options.color_key;
    let (width, mut pixels) = if raster::is_pcx(bytes) {
        raster::pcx_pixels(bytes, budget)?
    } else if is_aseprite(bytes) {
        aseprite(bytes, budget)?
    } else {
        // These errors repeat their causes, so the chain is cut.
        common(bytes, budget).map_err(|error| anyhow!("{error}"))?
    };
    ensure!(!pixels.is_empty(), "the image has no pixels");
    let key = key.map(Rgba::from);
    for pixel in &mut pixels {
        *pixel = if Some(*pixel) == key { Rgba::CLEAR } else { Rgba::from_straight(pixel.0) };
    }
    Ok(Image::new(width, pixels))
}

pub(super) fn is_image(bytes: &[u8]) -> bool {
    // BMP's mark is just "BM", which a title may begin with too, but text has no zero bytes.
    let binary = bytes.iter().take(64).any(|&byte| byte == 0);
    raster::is_pcx(bytes) || is_aseprite(bytes) || (binary && image::guess_format(bytes).is_ok())
}

fn is_aseprite(bytes: &[u8]) -> bool {
    bytes.len() >= 128 && bytes[4..6] == [0xe0, 0xa5]
}

/// The width, and pixels that are not yet premultiplied.
fn common(bytes: &[u8], budget: &mut Budget) -> Result<(usize, Vec<Rgba>)> {
    let format = image::guess_format(bytes).ok().context("not a PNG, JPEG, GIF, BMP, WebP, PCX or Aseprite image")?;
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    let count = u64::from(width) * u64::from(height);
    // Deep colours take twice the room while they are decoded.
    budget.spend(count * u64::from(decoder.color_type().bytes_per_pixel()).div_ceil(4))?;
    let channels = match decoder.color_type() {
        ColorType::Rgb8 => 3,
        ColorType::Rgba8 => 4,
        _ => {
            let raw = DynamicImage::from_decoder(decoder)?.into_rgba8().into_raw();
            return Ok((width as usize, bytemuck::cast_slice(&raw).to_vec()));
        }
    };
    let count = count as usize;
    memory::reserve(&mut Vec::<Rgba>::new(), count)?;
    let mut raw = vec![0_u8; count * 4];
    decoder.read_image(&mut raw[..count * channels])?;
    if channels == 3 {
        // Widened where it lies, from the end, so that a big image is never held twice.
        for i in (0..count).rev() {
            let pixel = [raw[3 * i], raw[3 * i + 1], raw[3 * i + 2], u8::MAX];
            raw[4 * i..4 * i + 4].copy_from_slice(&pixel);
        }
    }
    Ok((width as usize, bytemuck::cast_vec(raw)))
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
