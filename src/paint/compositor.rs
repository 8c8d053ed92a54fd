//! Paints the pixels of some cells of one plane, at any resolution. It knows nothing of glyphs' shapes.
//!
//! The layers are composited first, in the map's own pixels, and then scaled. Scaling each tile first would leave
//! seams. If a [`Deadline`] is missed, what was hashed or painted under it is incomplete, and must be thrown away.

use std::hash::Hasher;
use std::ops::Range;

use super::Scale;
use super::canvas::{Canvas, TypedCharacter};
use super::deadline::{Deadline, SAMPLES_PER_UNIT};
use super::display_list::{Command, DisplayList, DrawImage, Mapping};
use super::look::Look;
use super::planes::Plane;
use super::sampling::{AxisRequest, Sampling};
use super::scene::Extras;
use super::shapes::ShapeSizes;
use super::sprites::Placed;
use super::tints::DrawTint;
use super::typed::TypedCells;
use crate::geometry::{
    Area, AreaExt, BLOCK_CELLS, BLOCK_COLUMNS, BLOCK_SIZE, ExactPointExt, MapCell, MapPixel, Point, Vector, middle_of,
};
use crate::map::{Flips, Layer, Level, Map, Modulation, Picture, Rgba};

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
    /// The animation's clock, in milliseconds. With `None`, each animation stays on its first frame.
    pub time: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) enum SubjectKind<'a> {
    /// One plane of a map. The front plane also carries what is drawn over the whole map: the grid's lines, and marks.
    Plane {
        map: &'a Map,
        plane: &'a Plane,
        is_front: bool,
        has_grid: bool,
        look: &'a Look,
        extras: &'a Extras,
        /// The colour that shows through the plane. It is clear unless the plane lies directly on a plain background.
        backdrop: Rgba,
    },
    Background(&'a Picture),
}

#[derive(Default)]
pub(super) struct Compositor {
    sampling: Sampling,
    canvas: Canvas,
    pixels: Vec<Rgba>,
    /// The selected cells, if they are one block. Only a block can have typed sprites.
    block: Option<Area<MapCell>>,
    sprite_glyphs: TypedCells,
    /// All that has been drawn since the last typed sprite. It decides which of `sprite_glyphs` are hidden.
    cover: Canvas,
}

/// What has just been painted.
pub(super) struct Composited<'a> {
    /// The output pixels, row by row.
    pub pixels: &'a [Rgba],
    /// For a block, the characters that stand on top of its pixels.
    pub typed: &'a [Option<TypedCharacter>; BLOCK_CELLS],
    /// For a block, the glyphs of typed sprites. They are not in the pixels.
    pub sprite_glyphs: &'a TypedCells,
    /// When animation makes the pixels stale, in milliseconds.
    pub changes_at: Option<u64>,
}

/// What `hash_selected` has learned about a display list while hashing it.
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

    /// Paints the pixels of some cells, with no deadline. Typed characters count as the colour that they give their
    /// cells.
    pub fn composite(&mut self, subject: Subject, cells: Area<MapCell>, resolution: Resolution) -> Composited<'_> {
        self.select(subject, cells, resolution);
        self.paint_selected(subject, false, &mut Deadline::default())
    }

    /// Chooses the cells that the next calls work on.
    pub fn select(&mut self, subject: Subject, cells: Area<MapCell>, resolution: Resolution) {
        self.block = Some(cells).filter(|cells| cells.size() == BLOCK_SIZE);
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
        self.block = None;
        let pixel = subject.scale.to_pixels(cells.exact_center()).containing();
        for (axis, at) in [(&mut self.sampling.across, pixel.x), (&mut self.sampling.down, pixel.y)] {
            let outputs = at..at + 1;
            axis.choose_samples(AxisRequest { origin: 0.0, step: 1.0, outputs, end: f64::INFINITY, tile_length: 1.0 });
        }
    }

    /// Hashes all that decides the selected pixels, but not where on the map they are. So blocks that hold the same
    /// tiles hash alike.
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
                Command::Typed(draw) => draw.hash_relative_to(self.block.unwrap_or_default().min, hasher),
                Command::Tint(draw) => draw.hash_relative_to(window.min, subject.is_far(), hasher),
                Command::Mosaic(_) => {}
            }
        });
        Listing { changes_at, is_empty, has_typed_images }
    }

    /// Paints the selected cells. With `keeps_typed`, the selection must be a block, of a subject that [has typed
    /// cells](Subject::has_typed_cells).
    pub fn paint_selected(&mut self, subject: Subject, keeps_typed: bool, deadline: &mut Deadline) -> Composited<'_> {
        debug_assert!(!keeps_typed || self.sampling.window().width() == BLOCK_SIZE.width);
        self.canvas.clear(&self.sampling);
        self.sprite_glyphs.fill(None);
        let mut has_sprite_glyphs = false;
        let sample_count = self.sampling.sample_count() as u64;
        let changes_at = subject.list(self.sampling.window(), sample_count, deadline, |command| {
            let Self { sampling, canvas, .. } = self;
            match command {
                Command::Image(draw) => {
                    if keeps_typed {
                        canvas.draw_keeping_typed(sampling, &draw)
                    } else {
                        canvas.draw(sampling, &draw)
                    }
                    if has_sprite_glyphs {
                        self.cover.draw(sampling, &draw);
                    }
                }
                Command::Shape(draw) => canvas.draw_shape(sampling, &draw),
                Command::Mosaic(mosaic) => canvas.draw_mosaic(sampling, &mosaic),
                Command::Typed(draw) => {
                    let Some(block) = self.block else { return };
                    if std::mem::replace(&mut has_sprite_glyphs, true) {
                        self.drop_covered_glyphs();
                    }
                    self.cover.clear(&self.sampling);
                    draw.draw(block, &mut self.sprite_glyphs);
                }
                Command::Tint(draw) => {
                    canvas.draw_tint(sampling, &draw);
                    if keeps_typed || has_sprite_glyphs {
                        self.tint_glyphs(&draw, subject.scale);
                    }
                }
            }
        });
        if has_sprite_glyphs {
            self.drop_covered_glyphs();
        }
        deadline.spend(sample_count / SAMPLES_PER_UNIT);
        self.sampling.average(&self.canvas.samples, &mut self.pixels);
        Composited { pixels: &self.pixels, typed: &self.canvas.typed, sprite_glyphs: &self.sprite_glyphs, changes_at }
    }

    /// Removes each sprite glyph whose cell is at least half covered, since a character cannot be hidden in part.
    fn drop_covered_glyphs(&mut self) {
        self.sampling.average(&self.cover.samples, &mut self.pixels);
        let across = self.sampling.across.output_count() / BLOCK_COLUMNS;
        let down = self.pixels.len() / (BLOCK_CELLS * across);
        for (cell, glyph) in self.sprite_glyphs.iter_mut().enumerate() {
            let rows = self.pixels.chunks(BLOCK_COLUMNS * across).skip(cell / BLOCK_COLUMNS * down).take(down);
            let own_pixels = rows.flat_map(|row| &row[cell % BLOCK_COLUMNS * across..][..across]).copied();
            glyph.take_if(|_| Rgba::mean(own_pixels).alpha() >= 128);
        }
    }

    /// Tints the typed characters. Each takes the tint at the middle of its cell.
    fn tint_glyphs(&mut self, draw: &DrawTint, scale: Scale) {
        let Some(block) = self.block else { return };
        for (index, (sprite_glyph, typed)) in (0..).zip(self.sprite_glyphs.iter_mut().zip(&mut self.canvas.typed)) {
            let cell = block.min + Vector::new(index % BLOCK_SIZE.width, index / BLOCK_SIZE.width);
            let pixel = scale.to_pixels(middle_of(cell)).containing();
            if draw.area.contains(pixel) {
                let glyph_colors =
                    sprite_glyph.iter_mut().flat_map(|glyph| std::iter::once(&mut glyph.fg).chain(&mut glyph.bg));
                let colors = glyph_colors.chain(typed.iter_mut().map(|typed| &mut typed.color));
                let tint = draw.at(pixel);
                colors.for_each(|color| *color = tint.apply_to_color(*color));
                // A hidden character is removed. Otherwise it would show on a terminal with no colours, or when the
                // user selects the text.
                if tint.hides_all() {
                    *sprite_glyph = None;
                    *typed = None;
                }
            }
        }
    }
}

impl Subject<'_> {
    /// Whether typed characters can stay characters at this scale. Each is one pixel wide and two high, which must be
    /// exactly one cell.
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

    /// The area outside which nothing is painted.
    fn limit(self) -> Area<MapPixel> {
        match self.kind {
            // A plane with parallax is clipped later, once it has been displaced.
            SubjectKind::Plane { plane: Plane { parallax: Some(_), .. }, .. } => Area::EVERYWHERE,
            SubjectKind::Plane { map, plane, .. } => map.bounds.union(&plane.off_map),
            SubjectKind::Background(picture) => Area::from_size(picture.as_ref().size()),
        }
    }

    /// Gives `take` the commands that draw a window, back to front. Returns when animation next changes them.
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
        let mut list = DisplayList {
            scale: self.scale,
            waiting_sprites: &[],
            layer_with_sprites: None,
            far_pixel,
            shape_sizes,
            time,
            changes_at: None,
            most_samples,
            deadline,
            take,
        };
        match self.kind {
            SubjectKind::Background(picture) => {
                let mapping = Mapping::Unscaled { corner: Point::zero(), flips: Flips::NONE };
                list.push(
                    DrawImage {
                        picture: picture.as_ref(),
                        mapping,
                        area: window,
                        tint: Rgba::WHITE,
                        modulation: Modulation::NONE,
                    },
                    window,
                    None,
                );
            }
            SubjectKind::Plane { map, plane, is_front, look, extras, backdrop, .. } => {
                let has_shapes = look.objects;
                let sprites = extras.sprites.in_view();
                if map.is_world() && plane.sprites.get(&0).is_some_and(|layers| layers.drawn.start == 0) {
                    // Sprites are drawn first so that they show between the levels. Each level covers its part of them,
                    // and draws that part again.
                    list.waiting_sprites = over_layers(sprites, &(0..usize::MAX));
                    list.add_waiting_sprites(window, |_| true);
                }
                let reach = if has_shapes { shape_sizes.around(window) } else { window };
                map.each_level_behind(look.front_level, reach, |index, level| {
                    let Some(window) = window.intersection(&level.clip) else { return };
                    // In a world, each level draws its own part of a sprite.
                    let sprite_window = if map.is_world() { window.clip(level.bounds) } else { window };
                    let sprite_layers = plane.sprites.get(&index);
                    list.waiting_sprites = sprite_layers.map_or(&[], |layers| over_layers(sprites, &layers.drawn));
                    let numbered = |&own: &usize| (sprite_layers.map_or(0, |it| it.numbers[own]), &level.layers[own]);
                    let layers = plane.layers_of(index).iter().map(numbered);
                    if level.is_drawn_by_depth {
                        list.add_by_depth(layers, window, sprite_window);
                    } else {
                        for (number, layer) in layers {
                            list.start_layer(number, sprite_window);
                            list.add_layer(layer, window);
                        }
                    }
                    list.layer_with_sprites = None;
                    list.add_waiting_sprites(sprite_window, |_| true);
                    // Shapes go over all of a level's tiles, or a roof would hide the wall under it.
                    shown_layers(level, plane, index)
                        .filter(|_| has_shapes)
                        .for_each(|layer| list.add_shapes(layer, window));
                });
                if is_front {
                    list.waiting_sprites = &sprites[sprites.partition_point(|sprite| sprite.layer() < usize::MAX)..];
                    list.add_waiting_sprites(window, |_| true);
                }
                list.add_tints(&extras.tints, plane.parallax.is_none().then_some(map.layout), backdrop, window);
                look.marks.layers.iter().filter(|_| is_front).for_each(|marks| list.add_marks(marks, window));
            }
        }
        list.changes_at.filter(|_| self.time.is_some())
    }
}

/// The shown layers of a level that are in this plane, bottom first. `index` is the level's index in the map.
fn shown_layers<'a>(level: &'a Level, plane: &'a Plane, index: usize) -> impl Iterator<Item = &'a Layer> {
    plane.layers_of(index).iter().map(|&own| &level.layers[own])
}

/// The sprites that lie over a range of layers. `sprites` must be sorted by layer.
fn over_layers<'a>(sprites: &'a [Placed], layers: &Range<usize>) -> &'a [Placed] {
    let count_below = |layer: usize| sprites.partition_point(|sprite| sprite.layer() < layer);
    &sprites[count_below(layers.start)..count_below(layers.end)]
}
