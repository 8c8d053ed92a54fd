//! Image files as pixels.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, ensure};
use image::{ColorType, DynamicImage, ImageDecoder, ImageReader};

use super::limits::Budget;
use super::memory;
use super::raster;
use crate::map::{Image, Rgb, Rgba};

pub(super) const EXTENSIONS: [&str; 9] = ["png", "jpg", "jpeg", "gif", "bmp", "webp", "pcx", "ase", "aseprite"];

pub(super) fn decode(bytes: &[u8], key: Option<Rgb>, budget: &mut Budget) -> Result<Image> {
    let (width, mut pixels) = if raster::is_pcx(bytes) {
        raster::pcx_pixels(bytes, budget)?
    } else if is_aseprite(bytes) {
        aseprite(bytes, budget)?
    } else {
        common(bytes, budget)?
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
    let word = |at: usize| u64::from(u16::from_le_bytes([bytes[at], bytes[at + 1]]));
    budget.spend(word(8) * word(10))?;
    ensure!(word(0) | word(2) << 16 <= bytes.len() as u64, "the Aseprite file is cut short");
    // The decoder panics on some damaged files.
    let flatten = || anyhow::Ok(asefile::AsepriteFile::read(bytes)?.frame(0).image().into_raw());
    let raw = std::panic::catch_unwind(flatten).map_err(|_| anyhow!("the Aseprite file is damaged"))??;
    Ok((word(8) as usize, bytemuck::cast_slice(&raw).to_vec()))
}
