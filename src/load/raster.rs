//! This module reads PCX and PNG files whose palette indexes are tile numbers.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use png::ColorType;

use super::limits::Budget;
use super::memory;
use crate::map::{Grid, Rgb, Rgba, TileRef};

pub(super) const PCX_DAMAGED: &str = "the PCX file is damaged or cut short";
const PCX_DEPTH_OFFSET: usize = 3;
pub(super) const PCX_PLANES_OFFSET: usize = 65;

pub(super) struct Indexed {
    pub grid: Grid,
    pub palette: Vec<Rgba>,
}

pub(super) fn is_pcx(bytes: &[u8]) -> bool {
    matches!(bytes, [0x0a, 0..=5, 0 | 1, 1 | 2 | 4 | 8, ..])
}

/// Whether a PCX file has planes of red, green, blue and perhaps alpha, in place of a palette.
pub(super) fn is_true_color_pcx(bytes: &[u8]) -> bool {
    bytes.get(PCX_DEPTH_OFFSET) == Some(&8) && matches!(bytes.get(PCX_PLANES_OFFSET), Some(3 | 4))
}

/// Reads an image's palette indexes. Returns `None` for a true-colour image, which has none.
pub(super) fn indexed(bytes: &[u8], budget: &mut Budget) -> Result<Option<Indexed>> {
    if is_pcx(bytes) && !is_true_color_pcx(bytes) {
        pcx_indexes(bytes, budget).map(Some)
    } else if bytes.starts_with(b"\x89PNG") {
        png_indexes(bytes, budget)
    } else {
        Ok(None)
    }
}

/// Charges the budget for an image, and reserves an item for each of its pixels.
fn reserve_pixels<T>(width: usize, height: usize, budget: &mut Budget) -> Result<Vec<T>> {
    budget.spend(width as u64 * height as u64)?;
    let mut items = Vec::new();
    memory::reserve(&mut items, width * height).map(|()| items)
}

pub(super) fn pcx_indexes(bytes: &[u8], budget: &mut Budget) -> Result<Indexed> {
    let mut reader = pcx::Reader::from_mem(bytes).context(PCX_DAMAGED)?;
    let width = usize::from(reader.width());
    let height = usize::from(reader.height());
    let mut tiles = reserve_pixels(width, height, budget)?;
    let mut row = vec![0; width];
    for _ in 0..height {
        reader.next_row_paletted(&mut row).context(PCX_DAMAGED)?;
        tiles.extend(row.iter().map(|&index| TileRef::new(index.into())));
    }
    let mut colors = [0; 768];
    let count = reader.read_palette(&mut colors).context(PCX_DAMAGED)?;
    Ok(Indexed { grid: Grid::from_rows(width, tiles), palette: opaque(&colors).take(count).collect() })
}

fn opaque(channels: &[u8]) -> impl Iterator<Item = Rgba> {
    channels.as_chunks().0.iter().map(|&[red, green, blue]| Rgb(red, green, blue).into())
}

fn png_indexes(bytes: &[u8], budget: &mut Budget) -> Result<Option<Indexed>> {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info()?;
    let info = reader.info();
    let width = info.width as usize;
    let height = info.height as usize;
    let depth = info.bit_depth as usize;
    let channels = info.color_type.samples();
    let palette: Vec<Rgba> = match info.color_type {
        ColorType::Rgb | ColorType::Rgba => return Ok(None),
        ColorType::Indexed => {
            let alphas = info.trns.as_deref().unwrap_or_default().iter().chain(std::iter::repeat(&u8::MAX));
            let colors = opaque(info.palette.as_deref().context("the PNG file has no palette")?);
            colors.zip(alphas).map(|(color, &alpha)| color.faded(alpha)).collect()
        }
        ColorType::Grayscale | ColorType::GrayscaleAlpha => {
            let top = (1_usize << depth) - 1;
            (0..=top).map(|level| (level * 255 / top) as u8).map(|gray| Rgb(gray, gray, gray).into()).collect()
        }
    };
    let mut tiles = reserve_pixels(width, height, budget)?;
    let size = reader.output_buffer_size().context("the PNG file is too large")?;
    let mut packed = memory::zeroed(size)?;
    let frame = reader.next_frame(&mut packed)?;
    ensure!((frame.width as usize, frame.height as usize) == (width, height), "the PNG file is an animation");
    for row in packed.chunks_exact(frame.line_size) {
        let sample = |index: usize| match depth {
            8 => i32::from(row[index]),
            16 => i32::from(u16::from_be_bytes([row[2 * index], row[2 * index + 1]])),
            // Samples of 1, 2 or 4 bits fill each byte from its high end.
            _ => i32::from(row[index * depth / 8] >> (8 - depth - index * depth % 8)) & ((1 << depth) - 1),
        };
        let clear = |x: usize| channels == 2 && sample(2 * x + 1) == 0;
        tiles.extend((0..width).map(|x| if clear(x) { TileRef::EMPTY } else { TileRef::new(sample(x * channels)) }));
    }
    Ok(Some(Indexed { grid: Grid::from_rows(width, tiles), palette }))
}
