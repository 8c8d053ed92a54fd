//! A map or a part of it as lines of text or as a PNG, of any size. Only a band of it is in memory at a time.

mod caption;
mod png;

use std::io::{self, Write};

use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::{Rect, Size as ScreenSize};
use ratatui_scroll::stream::Pen;

pub use self::png::write_png;
use crate::camera::{Camera, blocks_of, cells_of};
use crate::debug::short_debug;
use crate::error::{Error, Result};
use crate::geometry::{Area, AreaExt, BLOCK_ROWS, ExactPointExt, MapCell, MapPixel, Point, Size};
use crate::limits;
use crate::map::Map;
use crate::paint::{Look, Painter, SharpView, Viewport};
use crate::sharpen::{self, Showing};
use crate::terminal::environment::Environment;
use crate::terminal::graphics::{Pictures, Placeholders};

/// The most columns that are painted at once.
const PIECE_COLUMNS: i64 = 2048;

/// The area in which pixels may be rendered. No map has pixels outside it.
const REACH: Area<MapPixel> = Area::new(Point::new(-1 << 44, -1 << 44), Point::new(1 << 44, 1 << 44));

/// A map or a part of it, with a look, ready to be written as text or as a PNG.
///
/// ```
/// use tilescroll::geometry::Size;
/// use tilescroll::render::Rendering;
/// use tilescroll::{Camera, Look, Map};
///
/// let (map, mut text) = (Map::island(), Vec::new());
/// Rendering::new(&map, Look::default(), Camera::new(490, 340), Some(Size::new(40, 10)))?.print(&mut text, |_| {})?;
/// assert_eq!(String::from_utf8(text)?.lines().count(), 10);
/// # anyhow::Ok(())
/// ```
pub struct Rendering<'a> {
    map: &'a Map,
    painter: Painter,
    viewport: Viewport,
    /// The cells of the viewport that are on the map.
    cells: Area<MapCell>,
    /// The height of `cells` in pixels: two for each row of cells, but the last row may have only one.
    pixel_rows: i64,
    pictures: Option<Placeholders>,
    caption: String,
}

short_debug!(Rendering<'_>, |it| { cells: it.cells });

impl<'a> Rendering<'a> {
    /// Prepares to render `size` cells, with the camera at `at`. With no size, the rendering reaches to the map's right
    /// and bottom edges.
    ///
    /// # Errors
    /// If the picture would be over the limit on output.
    pub fn new(map: &'a Map, look: Look, at: Camera, size: Option<Size<MapCell>>) -> Result<Self> {
        let size = size.map(|size| size.clamp(Size::splat(1), Size::splat(limits::OUTPUT.most as i64)));
        let painter = Painter::new(map, look);
        let whole = Area::from_size(painter.scale().size_of(map));
        let corner = at.clamped(whole.size(), size.unwrap_or(Size::splat(1))).cell();
        let viewport =
            Viewport { cells: size.map_or(Area::new(corner, whole.max), |size| Area::at(corner, size)), time: 0 };
        let cells = viewport.cells.clip(whole);
        let pixel_rows = (2 * cells.height()).min(painter.scale().columns_for(map.bounds.height()) - 2 * cells.min.y);
        Self { map, painter, viewport, cells, pixel_rows, pictures: None, caption: String::new() }.within_limits()
    }

    /// Prepares to render an area of a map's pixels, which may reach beyond the map's edges.
    ///
    /// # Errors
    /// As for [`Self::new`], and if the pixels lie more than 2<sup>44</sup> from 0,0.
    pub fn of_pixels(map: &'a Map, look: Look, pixels: Area<MapPixel>) -> Result<Self> {
        if !REACH.contains_box(&pixels) {
            return Err(Error::invalid("the pixels to render lie too far from any map"));
        }
        // An empty area may have its corners anywhere.
        let pixels = if pixels.is_empty() { Area::at(map.bounds.min, Size::zero()) } else { pixels };
        let painter = Painter::new(map, look);
        let scale = painter.scale();
        let pixel_rows = scale.columns_for(pixels.height());
        let size = Size::new(scale.columns_for(pixels.width()), (pixel_rows + 1) / 2);
        let cells = Area::at(scale.to_cells(pixels.min.to_f64()).containing(), size);
        Self {
            map,
            painter,
            viewport: Viewport { cells, time: 0 },
            cells,
            pixel_rows,
            pictures: None,
            caption: String::new(),
        }
        .within_limits()
    }

    fn within_limits(self) -> Result<Self> {
        let Size { width, height, .. } = self.cells.size();
        let fits =
            limits::OUTPUT.check(width.saturating_mul(height) as u64).and(limits::OUTPUT_SIDE.check(width as u64));
        fits.map_err(|over| {
            Error::new(over.kind(), format!("{}: the picture is {width}x{height} cells: {over}", self.map.name))
        })?;
        Ok(self)
    }

    /// The rendering's height in rows of cells.
    pub fn rows(&self) -> i64 {
        self.cells.height()
    }

    /// Makes [`Self::print`] write real pixels with the kitty graphics protocol, for kitty or Ghostty. `cell_size` is
    /// the size of the terminal's cells in pixels.
    pub fn use_real_pixels(&mut self, environment: Environment, cell_size: Option<ScreenSize>) {
        self.pictures = Some(Placeholders::shared(environment.route(), cell_size));
    }

    /// Whether more pictures were needed than a terminal keeps, so that the rest was printed in glyphs.
    pub fn has_run_out_of_pictures(&self) -> bool {
        self.pictures.as_ref().is_some_and(Pictures::is_full)
    }
}

/// A row of cells on its way to text.
struct TextLine {
    bytes: Vec<u8>,
    pen: Pen,
}

impl Rendering<'_> {
    /// Gives a line of text that [`write_png`] puts above the picture. Its letters are Latin-1's. A picture that is
    /// narrower than the text gets empty space on its right.
    pub fn set_caption(&mut self, caption: &str) {
        caption.clone_into(&mut self.caption);
    }

    /// Writes one line a row, with colour codes. `progress` is told how many rows are done.
    ///
    /// # Errors
    /// If a write fails.
    pub fn print(&mut self, out: &mut impl Write, mut progress: impl FnMut(i64)) -> io::Result<()> {
        let Self { map, ref mut painter, viewport, cells, ref mut pictures, .. } = *self;
        let mut buffer = Buffer::empty(Rect::new(0, 0, cells.width().min(PIECE_COLUMNS) as u16, BLOCK_ROWS as u16));
        let mut lines: [TextLine; BLOCK_ROWS] =
            std::array::from_fn(|_| TextLine { bytes: Vec::new(), pen: Pen::DEFAULT });
        let has_labels = painter.look().objects;
        let mut uploads = Vec::new();
        // A band is a row of blocks, so that each block is painted once.
        for block_row in blocks_of(cells).y_range() {
            let block = cells_of(Point::new(0, block_row));
            let top = block.min.y.max(cells.min.y);
            let height = (block.max.y.min(cells.max.y) - top) as usize;
            for left in cells.x_range().step_by(PIECE_COLUMNS as usize) {
                let width = (cells.max.x - left).min(PIECE_COLUMNS) as usize;
                let piece = Area::at(Point::new(left, top), Size::new(width as i64, height as i64));
                let target = Rect::new(0, 0, width as u16, height as u16);
                painter.draw(map, viewport, piece.min, target, &mut buffer);
                if let Some(pictures) = pictures {
                    let view = SharpView { map, viewport, is_at_rest: true };
                    pictures.allow(usize::MAX);
                    for block in blocks_of(piece).x_range().map(|x| Point::new(x, block_row)) {
                        if let Showing::Picture(picture) = sharpen::find_or_upload(painter, view, block, pictures) {
                            sharpen::place(picture, block, piece.min, target, pictures, &mut buffer);
                        }
                    }
                    pictures.take_commands(&mut uploads);
                    out.write_all(&uploads)?;
                    uploads.clear();
                }
                painter.draw_labels(map, viewport, piece.min, target, &mut buffer);
                for (row, line) in buffer.content.chunks(buffer.area.width.into()).zip(&mut lines[..height]) {
                    let mut cells = row[..width].iter();
                    while let Some(cell) = cells.next() {
                        line.pen.change(Pen::of(cell), &mut line.bytes);
                        line.bytes.extend_from_slice(cell.symbol().as_bytes());
                        // A wide character in a label covers the next cells too.
                        if has_labels && cell.cell_width() > 1 {
                            cells.nth(usize::from(cell.cell_width()) - 2);
                        }
                    }
                }
            }
            for line in &mut lines[..height] {
                line.pen.change(Pen::DEFAULT, &mut line.bytes);
                line.bytes.push(b'\n');
                out.write_all(&line.bytes)?;
                line.bytes.clear();
            }
            progress(top + height as i64 - cells.min.y);
        }
        out.flush()
    }
}
