//! Writes a line of text above each picture of a PNG.

use crate::paint::font;

const PAPER: [u8; 4] = [32, 32, 32, 255];
const INK: [u8; 4] = [255; 4];
/// The space around the text, in the font's pixels.
const PADDING: usize = 2;
/// A picture of at least this many pixels across gets letters of twice the size, if they fit.
const WIDE_PICTURE: usize = 640;

/// Returns how many pixels across the longest caption needs, in small letters.
pub(super) fn least_width(captions: &[&str]) -> usize {
    let letters = captions.iter().map(|caption| caption.chars().count()).max().unwrap_or(0);
    if letters == 0 { 0 } else { letters * font::SIDE + 2 * PADDING }
}

/// Returns the rows of pixels that hold the captions, or none if there are no captions. Each caption has `columns`
/// pixels, which is at least [`least_width`], and the next starts `stride` pixels after it.
pub(super) fn band(captions: &[&str], columns: usize, stride: usize, width: usize) -> Vec<[u8; 4]> {
    if captions.iter().all(|caption| caption.is_empty()) {
        return Vec::new();
    }
    let scale = if columns >= WIDE_PICTURE.max(2 * least_width(captions)) { 2 } else { 1 };
    let (side, padding) = (font::SIDE * scale, PADDING * scale);
    let mut pixels = vec![PAPER; (side + 2 * padding) * width];
    for (caption, start) in captions.iter().zip((padding..).step_by(stride)) {
        for (character, left) in caption.chars().zip((start..).step_by(side)) {
            for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
                if font::is_ink(character, x / scale, y / scale) {
                    pixels[(padding + y) * width + left + x] = INK;
                }
            }
        }
    }
    pixels
}
