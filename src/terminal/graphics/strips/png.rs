//! Writes a picture as a small PNG, in iTerm2's sequence for inline images.

use std::io::Write;

use base64::Engine;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use png::{BitDepth, ColorType};
use ratatui::layout::Size;

use super::bitmap::Bitmap;

/// A picture of up to this many pixels is packed in several ways, with the most effort, and the shortest is kept.
const SMALL_PIXELS: usize = 60_000;
const NO_FILTER: u8 = 0;
const UP_FILTER: u8 = 2;

/// One way to store the pixels.
struct Layout<'a> {
    depth: BitDepth,
    /// The palette is empty for RGB.
    palette: &'a [u8],
    rows: &'a [u8],
}

/// Returns the sequence that shows the bitmap in so many cells.
pub(super) fn sequence(bitmap: &Bitmap, cells: Size, is_xterm_js: bool) -> Vec<u8> {
    let file = smallest_file(bitmap);
    let payload = base64::engine::general_purpose::STANDARD.encode(&file);
    // xterm.js 6.0 ignores a picture that does not give its size in bytes.
    let size = if is_xterm_js { format!("size={};", file.len()) } else { String::new() };
    let (columns, rows) = (cells.width, cells.height);
    format!("\x1b]1337;File=inline=1;{size}width={columns};height={rows};preserveAspectRatio=0:{payload}\x07")
        .into_bytes()
}

fn smallest_file(bitmap: &Bitmap) -> Vec<u8> {
    let is_small = bitmap.pixels.len() <= SMALL_PIXELS;
    let indexed = bitmap.indexed(|color| color);
    let packed = indexed.as_ref().filter(|indexed| is_small && indexed.palette.len() <= 16).map(|indexed| {
        let pack = |pair: &[u8]| pair[0] << 4 | pair.get(1).unwrap_or(&0);
        Vec::from_iter(indexed.places.chunks(bitmap.width).flat_map(|row| row.chunks(2).map(pack)))
    });

    let mut layouts = Vec::new();
    if let Some(indexed) = &indexed {
        let palette = indexed.palette.as_flattened();
        layouts.push(Layout { depth: BitDepth::Eight, palette, rows: &indexed.places });
        layouts.extend(packed.iter().map(|rows| Layout { depth: BitDepth::Four, palette, rows }));
    }
    if is_small || layouts.is_empty() {
        layouts.push(Layout { depth: BitDepth::Eight, palette: &[], rows: bitmap.pixels.as_flattened() });
    }
    let (level, choices) =
        if is_small { (Compression::best(), &[true, false][..]) } else { (Compression::default(), &[true][..]) };
    let ways = layouts.iter().flat_map(|layout| choices.iter().map(move |&zeroes_repeats| (layout, zeroes_repeats)));
    let files = ways.map(|(layout, zeroes_repeats)| file(bitmap, layout, zeroes_repeats, level));
    files.min_by_key(Vec::len).expect("there is a layout")
}

/// Writes a PNG. Enlarged pixel art repeats most of its rows. With `zeroes_repeats` those become zeros, by the Up filter,
/// while the others stay unfiltered, so that equal tiles stay equal bytes. The `png` crate has no such choice of filters.
fn file(bitmap: &Bitmap, layout: &Layout, zeroes_repeats: bool, level: Compression) -> Vec<u8> {
    let row_bytes = layout.rows.len() / bitmap.height();
    let mut filtered = Vec::with_capacity(layout.rows.len() + bitmap.height());
    let mut above = None;
    for row in layout.rows.chunks(row_bytes) {
        if zeroes_repeats && above.replace(row) == Some(row) {
            filtered.push(UP_FILTER);
            filtered.resize(filtered.len() + row_bytes, 0);
        } else {
            filtered.push(NO_FILTER);
            filtered.extend_from_slice(row);
        }
    }
    let mut deflater = ZlibEncoder::new(Vec::new(), level);
    let data = deflater.write_all(&filtered).and_then(|()| deflater.finish()).expect("a Vec takes any write");

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, bitmap.width as u32, bitmap.height() as u32);
    encoder.set_depth(layout.depth);
    encoder.set_color(if layout.palette.is_empty() { ColorType::Rgb } else { ColorType::Indexed });
    if !layout.palette.is_empty() {
        encoder.set_palette(layout.palette);
    }
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_chunk(png::chunk::IDAT, &data)?;
        writer.finish()
    });
    written.expect("the header is valid, and a Vec takes any write");
    file
}
