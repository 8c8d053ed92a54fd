//! `render`: the cells as lines of text, a band at a time.

use std::io::{IsTerminal, Write};

use anyhow::{Context, Result};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::progress::Progress;
use crate::camera::{BLOCK_ROWS, Camera};
use crate::load::limits;
use crate::map::{Map, Point};
use crate::paint::{Look, Painter, Shot};
use crate::terminal::pen::Pen;

/// The widest piece that is painted at once.
const PIECE_COLUMNS: i64 = 2048;

/// What is to be rendered.
pub(super) struct Job<'a> {
    pub map: &'a Map,
    pub painter: Painter,
    pub shot: Shot,
    /// The cells of the shot that are on the map.
    pub columns: i64,
    pub rows: i64,
}

impl<'a> Job<'a> {
    /// With no size, it is all of the map from `at` on.
    pub fn new(map: &'a Map, look: Look, at: Camera, size: Option<(i64, i64)>) -> Result<Self> {
        let painter = Painter::new(map, look);
        let extent = painter.scale().size(map);
        let camera = at.clamped(extent, size.unwrap_or((1, 1)));
        let rest = (extent.0 - camera.x, extent.1 - camera.y);
        let size = size.unwrap_or(rest);
        let (columns, rows) = (size.0.min(rest.0), size.1.min(rest.1));
        let fits =
            limits::OUTPUT.check(columns.saturating_mul(rows) as u64).and(limits::OUTPUT_SIDE.check(columns as u64));
        fits.with_context(|| {
            format!("{}: the picture is {columns}x{rows} cells: give --size or a smaller --zoom", map.name)
        })?;
        Ok(Self { map, painter, shot: Shot { camera, size, time: 0 }, columns, rows })
    }
}

pub(super) fn print(
    Job { map, mut painter, shot, columns, rows }: Job,
    out: &mut (impl Write + IsTerminal),
) -> Result<()> {
    let progress = Progress::start("rendering", !out.is_terminal());
    let mut buffer = Buffer::empty(Rect::new(0, 0, columns.min(PIECE_COLUMNS) as u16, BLOCK_ROWS as u16));
    let mut lines: [(Vec<u8>, Pen); BLOCK_ROWS] = std::array::from_fn(|_| (Vec::new(), Pen::DEFAULT));
    let mut top = 0;
    while top < rows {
        // A band ends where the blocks do, so that each is painted once.
        let height = (BLOCK_ROWS - shot.camera.moved(0, top).fine().1).min((rows - top) as usize);
        for left in (0..columns).step_by(PIECE_COLUMNS as usize) {
            let width = (columns - left).min(PIECE_COLUMNS) as usize;
            painter.draw(map, shot, Point::new(left, top), Rect::new(0, 0, width as u16, height as u16), &mut buffer);
            for (cells, (line, pen)) in buffer.content.chunks(buffer.area.width.into()).zip(&mut lines[..height]) {
                for cell in &cells[..width] {
                    pen.change(Pen::of(cell), line);
                    line.extend_from_slice(cell.symbol().as_bytes());
                }
            }
        }
        for (line, pen) in &mut lines[..height] {
            pen.change(Pen::DEFAULT, line);
            line.push(b'\n');
            out.write_all(line)?;
            line.clear();
        }
        top += height as i64;
        progress.set(top, rows);
    }
    Ok(out.flush()?)
}
