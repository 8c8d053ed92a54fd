//! This module loads REXPaint's .xp images, each of whose cells is one terminal cell.

use std::io::{BufReader, Read};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::context::LoadContext;
use super::formats::MapFile;
use super::limits::{self, Budget};
use super::memory;
use crate::geometry::{Area, Point, Size};
use crate::map::{
    CODE_PAGE, Content, Format, Glyph, Grid, GridLayout, Image, Layer, Map, PlacedImage, Rgb, TileGrid, TileRef,
};

const TRANSPARENT: Rgb = Rgb(255, 0, 255);
/// A cell is a 32-bit code, a foreground and a background.
const CELL_BYTES: usize = 10;
const DAMAGED: &str = "the file is cut short, or is not a REXPaint image";

pub(super) fn load(file: MapFile, context: &mut LoadContext) -> Result<Map> {
    let mut data = BufReader::new(flate2::bufread::GzDecoder::new(&file.bytes[..]));
    // A file starts with its version, which is negative, and then the count of layers. The oldest have only the count.
    let count = match integer(&mut data)? {
        ..0 => integer(&mut data)?,
        count => count,
    };
    ensure!(count > 0, "the image has {count} layers");
    context.layers.spend(count as u64)?;
    let layout = GridLayout::orthogonal(Size::new(1, 2));
    let mut layers = Vec::new();
    let mut area = Area::zero();
    let mut budget = Budget::new(limits::TYPED_CELLS);
    for number in 1..=count {
        let width = integer(&mut data)?;
        let height = integer(&mut data)?;
        ensure!(width > 0 && height > 0, "layer {number} is {width}x{height} cells");
        budget.spend(width as u64 * height as u64)?;
        let width = width as usize;
        let height = height as usize;
        let mut columns = Vec::new();
        (&mut data).take((width * height * CELL_BYTES) as u64).read_to_end(&mut columns).context(DAMAGED)?;
        ensure!(columns.len() == width * height * CELL_BYTES, DAMAGED);
        let mut glyphs = Vec::new();
        let mut codes = Vec::new();
        // The image's pixels need their room too.
        memory::reserve(&mut glyphs, 2 * width * height)?;
        // The file has the cells column by column.
        for index in (0..height).flat_map(|y| (0..width).map(move |x| x * height + y)) {
            let cell = &columns[CELL_BYTES * index..][..CELL_BYTES];
            let code = u32::from_le_bytes([cell[0], cell[1], cell[2], cell[3]]);
            let fg = Rgb(cell[4], cell[5], cell[6]);
            let bg = Rgb(cell[7], cell[8], cell[9]);
            let symbol = CODE_PAGE.get(code as usize).copied().unwrap_or_else(|| {
                context.not_drawn("glyphs above 255, which come from a custom font, show as ?".to_owned());
                '?'
            });
            glyphs.push(if bg == TRANSPARENT { Glyph::CLEAR } else { Glyph { symbol, fg, bg: Some(bg) } });
            codes.push(if bg == TRANSPARENT {
                TileRef::EMPTY
            } else {
                TileRef::new(code.min(TileRef::OUT_OF_RANGE as u32) as i32)
            });
        }
        drop(columns);
        let grid = TileGrid::new(Grid::from_rows(width, codes), layout, Arc::default());
        area = area.union(&grid.numbers.area());
        let image = PlacedImage::at(Point::zero(), Image::from_glyphs(width, glyphs).into());
        layers.push(Layer::new(&format!("Layer {number}"), Content::TextArt { grid, image }));
    }
    // Reading on to the end also checks the gzip checksum.
    ensure!(data.read(&mut [0]).context(DAMAGED)? == 0, "there is more data than the layers' sizes declare");
    Ok(Map { zoom_unit: 8.0, ..Map::of_layers(Format::Rexpaint, layout, area, layers) })
}

fn integer(data: &mut impl Read) -> Result<i32> {
    let mut bytes = [0; 4];
    data.read_exact(&mut bytes).context(DAMAGED)?;
    Ok(i32::from_le_bytes(bytes))
}
