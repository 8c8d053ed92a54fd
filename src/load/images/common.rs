//! This module handles the formats that the `image` crate decodes.

use std::io::Cursor;

use anyhow::{Result, ensure};
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage};

use super::EXTENSIONS;
use super::buffer::transparent_image;
use crate::error::{Error, ErrorKind};
use crate::load::limits::Budget;

/// TGA has no signature at its start. Files of its second version end with this.
const TGA_FOOTER: &[u8] = b"TRUEVISION-XFILE.\0";

pub(super) fn has_signature(bytes: &[u8]) -> bool {
    // BMP's signature is just "BM", and PNM's "P1". A title may begin with those too, but text has no zero bytes.
    let is_binary = bytes.iter().take(64).any(|&byte| byte == 0);
    bytes.ends_with(TGA_FOOTER) || (is_binary && image::guess_format(bytes).is_ok())
}

pub(super) fn decode(bytes: &[u8], extension: &str, budget: &mut Budget) -> Result<RgbaImage> {
    let format = detect_format(bytes, extension).ok_or_else(|| unknown_format(bytes, extension))?;
    ensure!(!is_cut_short(bytes, format), "the image is cut short");
    let without_causes = |error| without_causes(error, format);
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(without_causes)?;
    let (width, height) = decoder.dimensions();
    let pixel_count = u64::from(width) * u64::from(height);
    match decoder.color_type() {
        ColorType::Rgba8 => {
            let mut image = transparent_image(width, height, budget)?;
            decoder.read_image(&mut image).map_err(without_causes)?;
            Ok(image)
        }
        ColorType::Rgb8 => {
            let mut image = transparent_image(width, height, budget)?;
            let channels: &mut [u8] = &mut image;
            decoder.read_image(&mut channels[..pixel_count as usize * 3]).map_err(without_causes)?;
            widen_rgb_to_rgba(channels);
            Ok(image)
        }
        other => {
            // Deep colours take the room of several pixels while they are decoded.
            let weight = u64::from(other.bytes_per_pixel()).div_ceil(4);
            budget.spend(pixel_count.saturating_mul(weight))?;
            Ok(DynamicImage::from_decoder(decoder).map_err(without_causes)?.into_rgba8())
        }
    }
}

fn detect_format(bytes: &[u8], extension: &str) -> Option<ImageFormat> {
    match image::guess_format(bytes) {
        Ok(format) if format.reading_enabled() => Some(format),
        _ if extension == "tga" || bytes.ends_with(TGA_FOOTER) => Some(ImageFormat::Tga),
        _ => None,
    }
}

/// A file is damaged if its extension promises a format that is read, and its content has no format's signature.
fn unknown_format(bytes: &[u8], extension: &str) -> Error {
    let is_damaged = EXTENSIONS.contains(&extension) && image::guess_format(bytes).is_err();
    let kind = if is_damaged { ErrorKind::Invalid } else { ErrorKind::Unsupported };
    Error::new(kind, "not a PNG, JPEG, GIF, BMP, WebP, TGA, TIFF, ICO, PNM, PCX or Aseprite image")
}

/// The JPEG and WebP decoders fill in what a cut file lacks, and report nothing.
fn is_cut_short(bytes: &[u8], format: ImageFormat) -> bool {
    match (format, bytes) {
        (ImageFormat::Jpeg, _) => !has_jpeg_end(bytes),
        // The RIFF header gives the length of the rest.
        (ImageFormat::WebP, &[_, _, _, _, a, b, c, d, ref rest @ ..]) => {
            rest.len() < u32::from_le_bytes([a, b, c, d]) as usize
        }
        _ => false,
    }
}

/// Whether a JPEG reaches its end marker (EOI).
fn has_jpeg_end(mut bytes: &[u8]) -> bool {
    loop {
        bytes = match bytes {
            [0xff, 0xd9, ..] => return true,
            // A segment is skipped whole, since it may hold a thumbnail that has an end marker of its own.
            [0xff, 0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => {
                bytes.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, rest @ ..] => rest,
            [] => return false,
        };
    }
}

/// The crate's messages already hold their causes, which a chain of errors would print twice.
fn without_causes(error: ImageError, format: ImageFormat) -> Error {
    let is_unsupported = match format {
        // TGA has no signature, so any other bytes look like a variant of it that is not supported.
        ImageFormat::Tga => false,
        // Pillow writes icons with no alpha, which the crate refuses as if they were damaged.
        ImageFormat::Ico if error.to_string().contains("not in RGBA") => true,
        _ => matches!(error, ImageError::Unsupported(_)),
    };
    Error::new(if is_unsupported { ErrorKind::Unsupported } else { ErrorKind::Invalid }, error.to_string())
}

/// Spreads the RGB pixels at the start of a buffer over all of it. Going backwards overwrites none that is unread.
fn widen_rgb_to_rgba(channels: &mut [u8]) {
    for index in (0..channels.len() / 4).rev() {
        let pixel = [channels[3 * index], channels[3 * index + 1], channels[3 * index + 2], u8::MAX];
        channels[4 * index..4 * index + 4].copy_from_slice(&pixel);
    }
}
