//! This module allocates the buffer for a decoded image.

use anyhow::{Context, Result};
use image::RgbaImage;

use crate::load::limits::Budget;
use crate::load::memory;

/// Charges the budget for an image, and then allocates it with every pixel transparent.
pub(super) fn transparent_image(width: u32, height: u32, budget: &mut Budget) -> Result<RgbaImage> {
    budget.spend(u64::from(width) * u64::from(height))?;
    let length = width as usize * height as usize * 4;
    RgbaImage::from_raw(width, height, memory::zeroed(length)?).context("the image is too large")
}
