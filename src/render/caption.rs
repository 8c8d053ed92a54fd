//! Writes a line of text above each picture of a PNG.

use crate::paint::font;

const PAPER: [u8; 4] = [32, 32, 32, 255];
const INK: [u8; 4] = [255; 4];
/// The space around the text, in the font's pixels.
const PADDING: usize = 2;
/// A picture of at least this many pixels across gets letters of twice the size.
const WIDE_PICTURE: usize = 640;

/// Returns the rows of pixels that hold the captions, or none if there are no captions. Each picture is `columns`
/// wide, and the next starts `stride` pixels after it.
pub(super) fn band(captions: &[&str], columns: usize, stride: usize, width: usize) -> Vec<[u8; 4]> {
    if captions.iter().all(|caption| caption.is_empty()) {
        return Vec::new();
    }
    let scale = if columns >= WIDE_PICTURE { 2 } else { 1 };
    let (side, padding) = (font::SIDE * scale, PADDING * scale);
    let mut pixels = vec![PAPER; (side + 2 * padding) * width];
    for (caption, start) in captions.iter().zip((padding..).step_by(stride)) {
        let room = columns.saturating_sub(padding) / side;
        for (character, left) in caption.chars().take(room).zip((start..).step_by(side)) {
            for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
                if font::is_ink(character, x / scale, y / scale) {
                    pixels[(padding + y) * width + left + x] = INK;
                }
            }
        }
    }
    pixels
}
