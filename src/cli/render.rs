//! `render`: the cells as lines of text, a band at a time.

use std::io::{IsTerminal, Write};

use anyhow::{Context, Result};
use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::Rect;

use super::progress::Progress;
use crate::camera::{BLOCK_ROWS, Camera, blocks_of, cells_of};
use crate::geometry::{Area, AreaExt, ExactPointExt, MapCell, MapPixel, Point, Size};
use crate::load::limits;
use crate::map::Map;
use crate::paint::{Look, Painter, SharpView, Viewport};
use crate::sharpen::{self, Showing};
use crate::terminal::graphics::Pictures;
use crate::terminal::pen::Pen;

/// The widest piece that is painted at once.
const PIECE_COLUMNS: i64 = 2048;

/// What is to be rendered.
pub(super) struct Job<'a> {
    pub map: &'a Map,
    pub painter: Painter,
    pub viewport: Viewport,
    /// The cells of the viewport that are on the map.
    pub cells: Area<MapCell>,
    /// The rows of pixels that those hold. That is two for each row of cells, but the last may have only one.
    pub pixel_rows: i64,
}

impl<'a> Job<'a> {
    /// With no size, it is all of the map from `at` on.
    pub fn new(map: &'a Map, look: Look, at: Camera, size: Option<Size<MapCell>>) -> Result<Self> {
        // Without this, a map whose collision layer is hidden would seem to have no walls.
        for layer in map.hidden_shape_layers().into_iter().filter(|_| look.objects) {
            super::note(format_args!("the map hides the layer {layer}: give --show to draw its shapes"));
        }
        let painter = Painter::new(map, look);
        let whole = Area::from_size(painter.scale().size_of(map));
        let corner = at.clamped(whole.size(), size.unwrap_or(Size::splat(1))).cell();
        let viewport =
            Viewport { cells: size.map_or(Area::new(corner, whole.max), |size| Area::at(corner, size)), time: 0 };
        let cells = viewport.cells.clip(whole);
        let pixel_rows = (2 * cells.height()).min(painter.scale().columns_for(map.bounds.height()) - 2 * cells.min.y);
        Self { map, painter, viewport, cells, pixel_rows }.within_limits()
    }

    /// Some pixels of a map, which may reach beyond its edges.
    pub fn of_pixels(map: &'a Map, look: Look, pixels: Area<MapPixel>) -> Result<Self> {
        let painter = Painter::new(map, look);
        let scale = painter.scale();
        let pixel_rows = scale.columns_for(pixels.height());
        let size = Size::new(scale.columns_for(pixels.width()), (pixel_rows + 1) / 2);
        let cells = Area::at(scale.to_cells(pixels.min.to_f64()).containing(), size);
        Self { map, painter, viewport: Viewport { cells, time: 0 }, cells, pixel_rows }.within_limits()
    }

    fn within_limits(self) -> Result<Self> {
        let Size { width, height, .. } = self.cells.size();
        let fits =
            limits::OUTPUT.check(width.saturating_mul(height) as u64).and(limits::OUTPUT_SIDE.check(width as u64));
        fits.with_context(|| {
            format!("{}: the picture is {width}x{height} cells: give --size or a smaller --zoom", self.map.name)
        })?;
        Ok(self)
    }
}

/// A row of cells on its way to text.
struct TextLine {
    bytes: Vec<u8>,
    pen: Pen,
}

pub(super) fn print(job: Job, mut pictures: Option<Pictures>, out: &mut (impl Write + IsTerminal)) -> Result<()> {
    let Job { map, mut painter, viewport, cells, .. } = job;
    // On a terminal, the picture itself shows how far it has come.
    let progress = (!out.is_terminal()).then(|| Progress::percent("rendering", cells.height()));
    let mut buffer = Buffer::empty(Rect::new(0, 0, cells.width().min(PIECE_COLUMNS) as u16, BLOCK_ROWS as u16));
    let mut lines: [TextLine; BLOCK_ROWS] = std::array::from_fn(|_| TextLine { bytes: Vec::new(), pen: Pen::DEFAULT });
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
            if let Some(pictures) = &mut pictures {
                let view = SharpView { map, viewport, is_at_rest: true };
                pictures.allow(usize::MAX);
                for block in blocks_of(piece).x_range().map(|x| Point::new(x, block_row)) {
                    if let Showing::Picture(id) = sharpen::find_or_upload(&mut painter, view, block, pictures) {
                        sharpen::place(id, block, piece.min, target, &mut buffer);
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
        if let Some(progress) = &progress {
            progress.set(top - cells.min.y);
        }
    }
    out.flush()?;
    if pictures.is_some_and(|pictures| pictures.is_full()) {
        super::note(
            "a terminal keeps only so many pictures, and the rest is in half blocks: give --size or a smaller --zoom",
        );
    }
    Ok(())
}
