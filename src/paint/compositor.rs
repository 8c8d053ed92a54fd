//! Paints the pixels of some cells of one plane, at any resolution. It knows nothing of glyphs' shapes.
//!
//! The layers are composited first, in the map's own pixels, and then scaled. Scaling each tile first would leave seams.
//! If a [`Deadline`] is missed, what was hashed or painted under it is incomplete, and must be thrown away.

use std::hash::Hasher;

use super::Scale;
use super::canvas::{Canvas, TypedCharacter};
use super::deadline::{Deadline, SAMPLES_PER_UNIT};
use super::display_list::{Command, DisplayList, DrawImage, Mapping};
use super::planes::Plane;
use super::sampling::{AxisRequest, Sampling};
use super::shapes::ShapeSizes;
use crate::camera::{BLOCK_CELLS, BLOCK_SIZE};
use crate::geometry::{Area, AreaExt, ExactPointExt, MapCell, MapPixel, Point};
use crate::map::{Flips, Map, Picture, Rgba};

/// The output pixels in one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Resolution {
    pub across: usize,
    pub down: usize,
}

impl Resolution {
    pub const HALF_BLOCKS: Self = Self { across: 1, down: 2 };
}

/// A plane of a map, or a background image, with the scale and the time at which it is painted.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub kind: SubjectKind<'a>,
    pub scale: Scale,
    /// The map pixels across the smallest thing that can be told apart. With glyphs, that is taken to be a column.
    pub pixel_width: f64,
    /// In milliseconds. `None` shows the first frame of each animation, for good.
    pub time: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) enum SubjectKind<'a> {
    /// The front plane carries what is drawn over the whole map: the grid's lines, and marks.
    Plane {
        map: &'a Map,
        plane: &'a Plane,
        is_front: bool,
        has_grid: bool,
        has_shapes: bool,
    },
    Background(&'a Picture),
}

#[derive(Default)]
pub(super) struct Compositor {
    sampling: Sampling,
    canvas: Canvas,
    pixels: Vec<Rgba>,
}

/// What has just been painted.
pub(super) struct Composited<'a> {
    /// Row by row.
    pub pixels: &'a [Rgba],
    /// For a block, the characters that stand on top of its pixels.
    pub typed: &'a [Option<TypedCharacter>; BLOCK_CELLS],
    /// When animation makes it stale, in milliseconds.
    pub changes_at: Option<u64>,
}

/// What was found while hashing.
#[cfg_attr(not(feature = "terminal"), expect(dead_code, reason = "only real pixels need all of it"))]
pub(super) struct Listing {
    /// When animation changes the pixels, in milliseconds.
    pub changes_at: Option<u64>,
    pub is_empty: bool,
    pub has_typed_images: bool,
}

impl Compositor {
    pub fn map_changed(&mut self) {
        self.canvas.mean_colors.forget_grids();
    }

    /// Typed characters count as the colour that they give their cells.
    pub fn composite(&mut self, subject: Subject, cells: Area<MapCell>, resolution: Resolution) -> Composited<'_> {
        self.select(subject, cells, resolution);
        self.paint_selected(subject, false, &mut Deadline::default())
    }

    /// Chooses the cells that the next calls work on.
    pub fn select(&mut self, subject: Subject, cells: Area<MapCell>, resolution: Resolution) {
        let Scale { origin, cell } = subject.scale;
        let end = subject.limit().max.to_f64();
        let tile_length = subject.tile_length();
        let across = resolution.across as i64;
        let down = resolution.down as i64;
        self.sampling.across.choose_samples(AxisRequest {
            origin: origin.x,
            step: cell.width / across as f64,
            outputs: cells.min.x * across..cells.max.x * across,
            end: end.x,
            tile_length,
        });
        self.sampling.down.choose_samples(AxisRequest {
            origin: origin.y,
            step: cell.height / down as f64,
            outputs: cells.min.y * down..cells.max.y * down,
            end: end.y,
            tile_length,
        });
    }

    /// Chooses a single sample, in the middle of some cells.
    pub fn select_middle(&mut self, subject: Subject, cells: Area<MapCell>) {
        let pixel = subject.scale.to_pixels(cells.exact_center()).containing();
        for (axis, at) in [(&mut self.sampling.across, pixel.x), (&mut self.sampling.down, pixel.y)] {
            let outputs = at..at + 1;
            axis.choose_samples(AxisRequest { origin: 0.0, step: 1.0, outputs, end: f64::INFINITY, tile_length: 1.0 });
        }
    }

    /// Feeds `hasher` all that decides the selected pixels, but not where on the map they are. So blocks that hold the
    /// same tiles hash alike.
    pub fn hash_selected(&self, subject: Subject, hasher: &mut impl Hasher, deadline: &mut Deadline) -> Listing {
        let window = self.sampling.window();
        self.sampling.hash_pattern(hasher);
        let mut is_empty = true;
        let mut has_typed_images = false;
        let changes_at = subject.list(window, 0, deadline, |command| {
            is_empty = false;
            match command {
                Command::Image(draw) => {
                    has_typed_images |= !draw.picture.image.glyphs.is_empty();
                    draw.hash_relative_to(window.min, hasher);
                }
                Command::Shape(draw) => draw.hash_relative_to(window.min, hasher),
                Command::Mosaic(_) => {}
            }
        });
        Listing { changes_at, is_empty, has_typed_images }
    }

    /// With `keeps_typed`, the selection must be a block, of a subject that [has typed cells](Subject::has_typed_cells).
    pub fn paint_selected(&mut self, subject: Subject, keeps_typed: bool, deadline: &mut Deadline) -> Composited<'_> {
        let Self { sampling, canvas, pixels } = self;
        debug_assert!(!keeps_typed || sampling.window().width() == BLOCK_SIZE.width);
        canvas.clear(sampling);
        let changes_at =
            subject.list(sampling.window(), sampling.sample_count() as u64, deadline, |command| match command {
                Command::Image(draw) if keeps_typed => canvas.draw_keeping_typed(sampling, &draw),
                Command::Image(draw) => canvas.draw(sampling, &draw),
                Command::Shape(draw) => canvas.draw_shape(sampling, &draw),
                Command::Mosaic(mosaic) => canvas.draw_mosaic(sampling, &mosaic),
            });
        deadline.spend(sampling.sample_count() as u64 / SAMPLES_PER_UNIT);
        sampling.average(&canvas.samples, pixels);
        Composited { pixels, typed: &canvas.typed, changes_at }
    }
}

impl Subject<'_> {
    /// A typed character is one pixel wide and two high. It can stay a character only where that is exactly one cell.
    pub fn has_typed_cells(self) -> bool {
        matches!(self.kind, SubjectKind::Plane { .. }) && self.scale.cell.width == 1.0
    }

    /// Whether an output pixel holds more than a whole tile.
    pub fn is_far(self) -> bool {
        self.pixel_width > self.tile_length()
    }

    fn tile_length(self) -> f64 {
        match self.kind {
            SubjectKind::Plane { map, .. } => map.zoom_unit,
            SubjectKind::Background(_) => f64::INFINITY,
        }
    }

    /// Nothing is painted outside this.
    fn limit(self) -> Area<MapPixel> {
        match self.kind {
            // It is clipped later, once it has moved.
            SubjectKind::Plane { plane: Plane { parallax: Some(_), .. }, .. } => Area::EVERYWHERE,
            SubjectKind::Plane { map, .. } => map.bounds,
            SubjectKind::Background(picture) => Area::from_size(picture.as_ref().size()),
        }
    }

    /// Hands over what is to be drawn in a window, back to front, and returns when that list changes.
    fn list(
        self,
        window: Area<MapPixel>,
        most_samples: u64,
        deadline: &mut Deadline,
        take: impl FnMut(Command<'_>),
    ) -> Option<u64> {
        let window = window.clip(self.limit());
        let far_pixel = self.is_far().then_some(self.pixel_width);
        let time = self.time.unwrap_or(0);
        let shape_sizes = ShapeSizes::new(self.pixel_width, self.tile_length());
        let mut list = DisplayList { far_pixel, shape_sizes, time, changes_at: None, most_samples, deadline, take };
        match self.kind {
            SubjectKind::Background(picture) => {
                let mapping = Mapping::Unscaled { corner: Point::zero(), flips: Flips::NONE };
                list.push(
                    DrawImage { picture: picture.as_ref(), mapping, area: window, tint: Rgba::WHITE },
                    window,
                    None,
                );
            }
            SubjectKind::Plane { map, plane, is_front, has_shapes, .. } => {
                map.each_level_near(if has_shapes { shape_sizes.around(window) } else { window }, |index, level| {
                    let Some(window) = window.intersection(&level.clip) else { return };
                    let layers = level.layers[plane.layers_of(index)].iter().filter(|layer| layer.visible);
                    layers.clone().for_each(|layer| list.add_layer(layer, window));
                    // Shapes go over all of a level's tiles, or a roof would hide the wall under it.
                    layers.filter(|_| has_shapes).for_each(|layer| list.add_shapes(layer, window));
                });
                map.marks.iter().filter(|_| is_front).for_each(|marks| list.add_marks(marks, window));
            }
        }
        list.changes_at.filter(|_| self.time.is_some())
    }
}
