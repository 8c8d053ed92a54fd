//! This module decodes image files.
//!
//! Each decoder gives straight (not premultiplied) RGBA, and charges the budget before it allocates.

mod aseprite;
mod buffer;
mod common;
mod pcx;

use anyhow::{Result, ensure};
use image::RgbaImage;

use super::limits::{self, Budget};
use super::raster;
use crate::error::Error;
use crate::map::{Image, Picture, Rgb, Rgba};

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

/// `extension` is the file's, in lower case. It decides only for formats that have no signature.
pub(super) fn decode(bytes: &[u8], extension: &str, options: ImageOptions, budget: &mut Budget) -> Result<Image> {
    let decoded = if raster::is_pcx(bytes) {
        pcx::decode(bytes, budget)?
    } else if aseprite::has_signature(bytes) {
        aseprite::decode(bytes, options.frame_grid_width, budget)?
    } else {
        common::decode(bytes, extension, budget)?
    };
    ensure!(!decoded.is_empty(), "the image has no pixels");
    Ok(premultiply(decoded, options.color_key))
}

impl Picture {
    /// Decodes a PNG, or any other image that a map can use except a TGA.
    ///
    /// # Errors
    /// Fails if the bytes are no image, or if the image is over the limit on pixels.
    pub fn decode(bytes: &[u8]) -> crate::error::Result<Self> {
        let image = decode(bytes, "", ImageOptions::default(), &mut Budget::new(limits::PIXELS));
        Ok(image.map_err(|error| Error::from_chain(&error))?.into())
    }
}

/// Whether the content alone shows that a file is an image.
pub(super) fn is_image(bytes: &[u8]) -> bool {
    raster::is_pcx(bytes) || aseprite::has_signature(bytes) || common::has_signature(bytes)
}

/// Premultiplies alpha in place, so that a big image is never held twice.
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
