//! Draws the cels of a frame, from the bottom up.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::Read;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use flate2::bufread::ZlibDecoder;
use image::{GenericImage, GenericImageView, Rgba, RgbaImage, SubImage};

use super::DAMAGED;
use super::blend::multiply_alpha;
use super::palette::ColorTable;
use super::sprite::{Cel, CelContent, ColorMode, Frame, Header, Layer, Packed, Size, Sprite, Tilemap, Tileset};
use crate::error::{Error, ErrorKind};
use crate::load::limits::Budget;

const TRANSPARENT: [u8; 4] = [0; 4];

/// The part of the sheet that one frame is drawn on.
type Canvas<'a> = SubImage<&'a mut RgbaImage>;

/// The renderer charges the budget for all that it unpacks and draws, which bounds its time as well as its memory.
pub(super) struct Renderer<'a> {
    sprite: &'a Sprite<'a>,
    budget: &'a mut Budget,
    /// The pixels of the tilesets that have been needed so far, by their ids.
    unpacked_tilesets: BTreeMap<u32, Vec<u8>>,
}

impl<'a> Renderer<'a> {
    pub fn new(sprite: &'a Sprite<'a>, budget: &'a mut Budget) -> Self {
        Self { sprite, budget, unpacked_tilesets: BTreeMap::new() }
    }

    pub fn draw_frame(&mut self, frame: &Frame, canvas: &mut Canvas) -> Result<()> {
        let mut cels: Vec<&Cel> = frame.cels.values().collect();
        // A cel that is moved up to another layer goes above that layer's cel, and one moved down goes below it.
        cels.sort_by_key(|cel| (i32::from(cel.layer_index) + i32::from(cel.z_index), cel.z_index));
        for cel in cels {
            let layer = self.sprite.layers.get(usize::from(cel.layer_index)).context(DAMAGED)?;
            if !layer.is_drawn {
                continue;
            }
            let painter = CelPainter { header: &self.sprite.header, palette: &frame.palette, layer, cel };
            match cel.content {
                CelContent::Image { size, pixels } => self.draw_image(&painter, size, pixels, canvas)?,
                CelContent::Tilemap(tilemap) => self.draw_tilemap(&painter, &tilemap, canvas)?,
            }
        }
        Ok(())
    }

    fn draw_image(&mut self, painter: &CelPainter, size: Size, pixels: Packed, canvas: &mut Canvas) -> Result<()> {
        let pixels = unpack(pixels, size.area(), self.sprite.header.color_mode.bytes_per_pixel(), self.budget)?;
        let visible = painter.visible_part(size.width, size.height);
        painter.paint(&visible, canvas, |x, y| painter.color(&pixels, (y * size.width + x) as usize));
        Ok(())
    }

    fn draw_tilemap(&mut self, painter: &CelPainter, tilemap: &Tilemap, canvas: &mut Canvas) -> Result<()> {
        let tileset_id = painter.layer.tileset_id.context(DAMAGED)?;
        let tileset = self.sprite.tilesets.get(&tileset_id).context(DAMAGED)?;
        let tile_size = tileset.tile_size;
        let visible =
            painter.visible_part(tilemap.size.width * tile_size.width, tilemap.size.height * tile_size.height);
        // A few cells can stand for many pixels, so the pixels are charged too.
        self.budget.spend(visible.columns.len() as u64 * visible.rows.len() as u64)?;
        let cells = unpack(tilemap.cells, tilemap.size.area(), size_of::<u32>(), self.budget)?;
        let (cells, _) = cells.as_chunks();
        let pixels = self.tileset_pixels(tileset_id, tileset)?;
        painter.paint(&visible, canvas, |x, y| {
            let cell_index = y / tile_size.height * tilemap.size.width + x / tile_size.width;
            let cell = u32::from_le_bytes(cells[cell_index as usize]);
            let pixel_index = tile_pixel_index(tilemap, tileset, cell, x % tile_size.width, y % tile_size.height);
            pixel_index.map_or(TRANSPARENT, |index| painter.color(pixels, index))
        });
        Ok(())
    }

    fn tileset_pixels(&mut self, id: u32, tileset: &Tileset) -> Result<&[u8]> {
        match self.unpacked_tilesets.entry(id) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(entry) => {
                let is_elsewhere =
                    || Error::new(ErrorKind::Unsupported, "the Aseprite file keeps a tileset in another file");
                let packed = tileset.pixels.ok_or_else(is_elsewhere)?;
                let pixel_count = tileset.tile_size.area() * u64::from(tileset.tile_count);
                let pixel_length = self.sprite.header.color_mode.bytes_per_pixel();
                Ok(entry.insert(unpack(packed, pixel_count, pixel_length, self.budget)?))
            }
        }
    }
}

/// Gives exactly `count` pixels or cells, of `item_length` bytes each.
fn unpack(packed: Packed, count: u64, item_length: usize, budget: &mut Budget) -> Result<Vec<u8>> {
    budget.spend(count)?;
    let length = count * item_length as u64;
    // The buffer grows as data arrives, so a false size reserves nothing.
    let mut bytes = Vec::new();
    let outcome = match packed {
        Packed::Raw(data) => data.take(length).read_to_end(&mut bytes),
        Packed::Zlib(data) => ZlibDecoder::new(data).take(length).read_to_end(&mut bytes),
    };
    ensure!(outcome.context(DAMAGED)? as u64 == length, DAMAGED);
    Ok(bytes)
}

/// Which of the tileset's pixels a cell shows at `x`, `y` within the cell, if any.
fn tile_pixel_index(tilemap: &Tilemap, tileset: &Tileset, cell: u32, mut x: u32, mut y: u32) -> Option<usize> {
    let Size { width, height } = tileset.tile_size;
    // A tile is flipped diagonally first. This goes from the result back to the tile, so it undoes that last.
    if cell & tilemap.x_flip_mask != 0 {
        x = width - 1 - x;
    }
    if cell & tilemap.y_flip_mask != 0 {
        y = height - 1 - y;
    }
    if cell & tilemap.diagonal_flip_mask != 0 {
        std::mem::swap(&mut x, &mut y);
    }
    let tile_id = cell & tilemap.tile_id_mask;
    let exists = tile_id < tileset.tile_count && x < width && y < height;
    exists.then(|| ((tile_id * height + y) * width + x) as usize)
}

/// The pixels of a cel that lie on the canvas, counted from the cel's own corner.
struct VisiblePart {
    columns: Range<u32>,
    rows: Range<u32>,
}

/// These settings decide where and how the pixels of one cel are drawn.
struct CelPainter<'a> {
    header: &'a Header,
    palette: &'a ColorTable,
    layer: &'a Layer,
    cel: &'a Cel<'a>,
}

impl CelPainter<'_> {
    fn visible_part(&self, cel_width: u32, cel_height: u32) -> VisiblePart {
        let clip = |cel_start: i16, cel_length: u32, canvas_length: u32| {
            let to_cel = |position: u32| position.saturating_add_signed(-i32::from(cel_start)).min(cel_length);
            to_cel(0)..to_cel(canvas_length)
        };
        VisiblePart {
            columns: clip(self.cel.left, cel_width, self.header.size.width),
            rows: clip(self.cel.top, cel_height, self.header.size.height),
        }
    }

    /// `color_at` takes a position in the cel.
    fn paint(&self, visible: &VisiblePart, canvas: &mut Canvas, color_at: impl Fn(u32, u32) -> [u8; 4]) {
        // Walking empty rows takes time that the budget was not charged for.
        if visible.columns.is_empty() {
            return;
        }
        let opacity = multiply_alpha(self.cel.opacity, self.layer.opacity);
        for y in visible.rows.clone() {
            let canvas_y = y.saturating_add_signed(self.cel.top.into());
            for x in visible.columns.clone() {
                let canvas_x = x.saturating_add_signed(self.cel.left.into());
                let backdrop = canvas.get_pixel(canvas_x, canvas_y).0;
                let color = self.layer.blend_mode.composite(backdrop, color_at(x, y), opacity);
                canvas.put_pixel(canvas_x, canvas_y, Rgba(color));
            }
        }
    }

    /// Returns the colour of one unpacked pixel.
    fn color(&self, pixels: &[u8], index: usize) -> [u8; 4] {
        let pixel = &pixels[index * self.header.color_mode.bytes_per_pixel()..];
        match self.header.color_mode {
            ColorMode::Rgba => [pixel[0], pixel[1], pixel[2], pixel[3]],
            ColorMode::Grayscale => [pixel[0], pixel[0], pixel[0], pixel[1]],
            // On the background layer, the transparent index is a colour like any other.
            ColorMode::Indexed if pixel[0] == self.header.transparent_index && !self.layer.is_background => TRANSPARENT,
            ColorMode::Indexed => self.palette.color(pixel[0]),
        }
    }
}
