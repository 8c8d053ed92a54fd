//! Turns a part of a [`Map`] into cells, by way of cached 8x4 blocks. It knows nothing of formats or terminals.

mod brush;
mod cache;
mod canvas;
mod cells;
mod flatten;
mod look;
mod palette;
mod planes;
mod sampling;
mod scene;
mod swatches;

use std::num::NonZeroU16;
use std::ops::Range;

use ratatui::buffer::{Buffer, CellDiffOption};
use ratatui::layout::Rect;

use self::brush::{Brush, Source, Subject};
use self::cache::Cache;
pub(crate) use self::cells::plain;
use self::cells::{CellMaker, PaintedCell, Patch};
pub(crate) use self::flatten::flatten;
pub(crate) use self::look::Scale;
pub use self::look::{Colors, Glyphs, Look};
pub(crate) use self::palette::Palette;
use self::planes::Plane;
use crate::camera::{BLOCK_COLUMNS, BLOCK_ROWS, Camera};
use crate::map::{Affine, Area, Background, Map, Point, Rgb, Rgba};

/// A whole picture of the map, of which the painter may be asked for one part at a time.
#[derive(Clone, Copy)]
pub(crate) struct Shot {
    pub camera: Camera,
    /// In cells.
    pub size: (i64, i64),
    /// In milliseconds.
    pub time: u64,
}

pub(crate) struct Painter {
    stage: Stage,
    brush: Brush,
    maker: CellMaker,
    /// With one plane on a plain colour, blocks are kept as finished cells.
    cells: Cache<PaintedCell>,
    /// Otherwise they keep their alpha, and are put together in `stack` for each frame.
    patches: Cache<Patch>,
    stack: Vec<Patch>,
    /// The size of the shot that the cached blocks of the backdrop were scaled for.
    backdrop_size: (i64, i64),
    /// Given to every cell that is drawn.
    diff_option: CellDiffOption,
}

/// What stands behind what.
struct Stage {
    look: Look,
    scale: Scale,
    background: Background,
    planes: Vec<Plane>,
}

/// One plane, as one shot sees it.
struct Cut<'a> {
    subject: Subject<'a>,
    /// The plane's cell at the top left of the shot.
    camera: Camera,
    /// The cells of the shot that the plane shows in.
    frame: Area,
}

impl Painter {
    pub fn new(map: &Map, look: Look) -> Self {
        Self {
            maker: CellMaker::new(look.glyphs, look.colors),
            stage: Stage::new(map, look),
            brush: Brush::default(),
            cells: Cache::default(),
            patches: Cache::default(),
            stack: Vec::new(),
            backdrop_size: (0, 0),
            diff_option: CellDiffOption::None,
        }
    }

    pub fn look(&self) -> &Look {
        &self.stage.look
    }

    pub fn scale(&self) -> Scale {
        self.stage.scale
    }

    pub fn background(&self) -> Rgb {
        self.stage.background.color
    }

    /// Marks cells as one column wide, which halves the time of ratatui's diff. Wide text drawn over such a
    /// cell goes wrong unless the cell is reset first, so only our own viewer turns this on.
    pub fn mark_widths(&mut self, marks: bool) {
        self.diff_option = if marks { CellDiffOption::ForcedWidth(NonZeroU16::MIN) } else { CellDiffOption::None };
    }

    /// Takes note of changed tiles or layers.
    pub fn map_changed(&mut self, map: &Map) {
        let stage = Stage::new(map, self.stage.look.clone());
        if stage.background.color != self.stage.background.color || stage.scale.cell != self.stage.scale.cell {
            (self.cells, self.patches) = Default::default();
        }
        self.stage = stage;
        self.brush.map_changed();
        self.cells.forget_places();
        self.patches.forget_places();
    }

    /// Fills `area` with the part of the shot that starts at its cell `corner`. Returns the time of the next change.
    pub fn draw(&mut self, map: &Map, shot: Shot, corner: Point, area: Rect, buffer: &mut Buffer) -> Option<u64> {
        let diff_option = self.diff_option;
        let Self { stage, brush, maker, cells, patches, stack, .. } = self;
        let part = Area::at(corner, area.width.into(), area.height.into());
        let (width, stride) = (usize::from(area.width), usize::from(buffer.area.width));
        let target = buffer.index_of(area.x, area.y);
        let (target, ground) = (&mut buffer.content[target..], Patch::solid(stage.background.color));
        let mut changes_at = None;
        let mut note = |change: Option<u64>| changes_at = changes_at.into_iter().chain(change).min();

        if let ([Plane { parallax: None, .. }], None) = (&stage.planes[..], &stage.background.image) {
            cells.make_room(width, area.height.into(), 1);
            for Cut { subject, camera, .. } in stage.cuts(map, shot) {
                each_block(camera, part, |block, piece| {
                    let slot = brush.block(subject, (0, block), cells, |patch, column| {
                        let mut whole = ground;
                        whole.cover(patch);
                        maker.cell(&whole, column)
                    });
                    note(slot.changes_at);
                    let block = cells.block(slot.block);
                    piece.each_row(corner, stride, |from, to| {
                        for (cell, painted) in target[to].iter_mut().zip(&block[from]) {
                            painted.write_to(cell, diff_option);
                        }
                    });
                });
            }
            return changes_at;
        }

        if std::mem::replace(&mut self.backdrop_size, shot.size) != shot.size {
            patches.forget_places();
        }
        patches.make_room(width, area.height.into(), stage.planes.len() + 1);
        stack.clear();
        stack.resize(area.area() as usize, ground);
        for (index, Cut { subject, camera, frame }) in stage.cuts(map, shot).enumerate() {
            each_block(camera, part.intersection(frame), |block, piece| {
                let slot = brush.block(subject, (index, block), patches, |patch, _| *patch);
                note(slot.changes_at);
                piece.each_row(corner, width, |from, to| {
                    stack[to]
                        .iter_mut()
                        .zip(&patches.block(slot.block)[from])
                        .for_each(|(behind, front)| behind.cover(front));
                });
            });
        }
        for (patches, cells) in stack.chunks(width).zip(target.chunks_mut(stride)) {
            let columns = shot.camera.moved(corner.x, 0).fine().0..;
            for ((cell, patch), column) in cells.iter_mut().zip(patches).zip(columns) {
                maker.cell(patch, column).write_to(cell, diff_option);
            }
        }
        changes_at
    }

    pub fn plane_cameras<'a>(&'a self, map: &'a Map, shot: Shot) -> impl Iterator<Item = Camera> {
        let whole = Area::sized(shot.size.0, shot.size.1);
        self.stage.cuts(map, shot).filter(move |cut| cut.frame.overlaps(whole)).map(|cut| cut.camera)
    }

    /// The same picture as pixels, two to a cell. The background's colour is left to the caller. For still looks.
    pub fn pixels(&mut self, map: &Map, shot: Shot, part: Area, pixels: &mut Vec<Rgba>) {
        pixels.clear();
        for Cut { subject, camera, .. } in self.stage.cuts(map, shot) {
            let front = self.brush.pixels(
                Subject { pixels: Glyphs::Half.pixels(), ..subject },
                part.moved(Point::new(camera.x, camera.y)),
            );
            match pixels.is_empty() {
                true => pixels.extend_from_slice(front),
                false => pixels.iter_mut().zip(front).for_each(|(behind, front)| *behind = front.over(*behind)),
            }
        }
    }
}

impl Stage {
    fn new(map: &Map, look: Look) -> Self {
        Self {
            scale: Scale::of(map, look.zoom),
            background: look.background.clone().or_else(|| map.background.clone()).unwrap_or(Rgb::default().into()),
            planes: planes::planes(map, look.still, look.grid),
            look,
        }
    }

    /// The backdrop, if there is one, and then each plane.
    fn cuts<'a>(&'a self, map: &'a Map, shot: Shot) -> impl Iterator<Item = Cut<'a>> {
        let (pixels, size) = (self.look.glyphs.pixels(), [shot.size.0 as f64, shot.size.1 as f64]);
        let backdrop = self.background.image.as_ref().map(|picture| {
            // Scaled to cover the shot, with what is left over cut from both sides.
            let own = picture.sprite().size();
            let step = (own[0] / size[0]).min(own[1] / (2.0 * size[1]));
            let scale = Scale::new([(own[0] - step * size[0]) / 2.0, (own[1] - 2.0 * step * size[1]) / 2.0], step);
            let subject = Subject { source: Source::Backdrop(picture), scale, pixels, time: None, grid: None };
            Cut { subject, camera: Camera::default(), frame: Area::EVERYWHERE }
        });
        let corner = [shot.camera.x as f64, shot.camera.y as f64];
        let extent = self.scale.size(map);
        let seen = [size[0].min(extent.0 as f64), size[1].min(extent.1 as f64)];
        let centre = self.scale.to_pixels([0, 1].map(|axis| corner[axis] + seen[axis] / 2.0));
        // A tile smaller than a column has no frames that could be seen.
        let time = (!self.look.still && self.scale.cell[0] <= map.zoom_unit).then_some(shot.time);
        let has_grid = self.look.grid && self.scale.has_room_for_grid(map);
        let planes = self.planes.iter().enumerate().map(move |(index, plane)| {
            let lag = plane.parallax.map_or([0.0; 2], |parallax| {
                [0, 1].map(|axis| {
                    (1.0 - parallax.factor[axis]) * (centre[axis] - parallax.origin[axis]) / self.scale.cell[axis]
                })
            });
            let lag = Point::nearest(lag);
            let grid = (has_grid && index + 1 == self.planes.len()).then_some(map);
            let frame =
                Affine::onto_area(plane.frame).then(self.scale.affine()).bounds().relative_to(Point::nearest(corner));
            Cut {
                subject: Subject { source: Source::Plane(map, plane), scale: self.scale, pixels, time, grid },
                camera: shot.camera.moved(-lag.x, -lag.y),
                frame: if plane.parallax.is_some() { frame } else { Area::EVERYWHERE },
            }
        });
        backdrop.into_iter().chain(planes)
    }
}

/// The part of a block that is in view.
struct Piece {
    /// Which of the shot's cells it covers.
    cells: Area,
    /// Where it starts in its block.
    fine: (usize, usize),
}

impl Piece {
    /// For each row, its cells in the block, and in rows `stride` apart that start at the shot's cell `corner`.
    #[inline]
    fn each_row(&self, corner: Point, stride: usize, mut copy: impl FnMut(Range<usize>, Range<usize>)) {
        let (start, width) = (self.cells.corner() - corner, self.cells.width() as usize);
        for row in 0..self.cells.height() as usize {
            let from = (self.fine.1 + row) * BLOCK_COLUMNS + self.fine.0;
            let to = (start.y as usize + row) * stride + start.x as usize;
            copy(from..from + width, to..to + width);
        }
    }
}

/// Splits some cells of a shot along the edges of blocks.
#[inline]
fn each_block(camera: Camera, cells: Area, mut visit: impl FnMut(Point, Piece)) {
    let mut top = cells.top;
    while top < cells.bottom && !cells.is_empty() {
        let bottom = cells.bottom.min(top + (BLOCK_ROWS - camera.moved(0, top).fine().1) as i64);
        let mut left = cells.left;
        while left < cells.right {
            let ((x, y), fine) = (camera.moved(left, top).coarse(), camera.moved(left, top).fine());
            let right = cells.right.min(left + (BLOCK_COLUMNS - fine.0) as i64);
            visit(Point::new(x, y), Piece { cells: Area { left, top, right, bottom }, fine });
            left = right;
        }
        top = bottom;
    }
}
