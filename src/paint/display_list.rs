//! Lists what must be drawn, back to front, to fill a window of the map.

use std::hash::{Hash, Hasher};

use super::deadline::{Deadline, SAMPLES_PER_UNIT};
use super::shapes::{DrawShape, ShapeSizes};
use super::sprites::Placed;
use super::tints::DrawTint;
use super::typed::DrawTyped;
use super::{Scale, earliest};
use crate::geometry::{Area, AreaExt, ExactPointExt, MapCell, MapPixel, MapTile, Placement, PlacementExt};
use crate::geometry::{Point, Size};
use crate::map::{
    Content, Flips, Image, ImageSource, Layer, Modulation, PictureRef, PlacedImage, Rgba, StackedTile, TileGrid,
    Tileset,
};

pub(super) enum Command<'a> {
    Image(DrawImage<'a>),
    Mosaic(DrawMosaic<'a>),
    Shape(DrawShape<'a>),
    Typed(DrawTyped<'a>),
    Tint(DrawTint<'a>),
}

#[derive(Clone, Copy)]
pub(super) struct DrawImage<'a> {
    pub picture: PictureRef<'a>,
    pub mapping: Mapping,
    /// The map pixels that the image may touch.
    pub area: Area<MapPixel>,
    pub tint: Rgba,
    pub modulation: Modulation,
}

/// An image to draw, and when its animation shows another.
pub(super) struct TimedDraw<'a> {
    pub image: DrawImage<'a>,
    pub changes_at: Option<u64>,
}

/// A grid whose tiles are too small to be more than one colour each.
pub(super) struct DrawMosaic<'a> {
    pub grid: &'a TileGrid,
    pub area: Area<MapPixel>,
    pub tint: Rgba,
}

/// Which of a picture's pixels lands on each of the map's.
#[derive(Clone, Copy)]
pub(super) enum Mapping {
    /// The picture is copied pixel for pixel, with its top left at `corner`.
    Unscaled { corner: Point<MapPixel>, flips: Flips },
    /// The picture is tiled without end, unscaled, in both directions.
    Repeated { corner: Point<MapPixel> },
    /// A picture of one pixel fills the whole area.
    Fill,
    /// The picture is scaled or rotated.
    Transformed(Placement),
}

impl Mapping {
    /// The simplest mapping that puts a picture where `placement` does.
    #[inline]
    pub fn of(picture: PictureRef, placement: Placement) -> Self {
        let Placement { m11, m12, m21, m22, .. } = placement;
        let (width, height) = picture.size().to_f64().to_tuple();
        let is_upright = m12 == 0.0 && m21 == 0.0;
        if is_upright && (m11.abs(), m22.abs()) == (width, height) {
            Self::Unscaled { corner: placement.covered().min, flips: Flips::of(m11 < 0.0, m22 < 0.0, false) }
        } else if (m11, m22) == (0.0, 0.0) && (m12.abs(), m21.abs()) == (width, height) {
            Self::Unscaled { corner: placement.covered().min, flips: Flips::of(m21 < 0.0, m12 < 0.0, true) }
        } else if is_upright && picture.size() == Size::splat(1) {
            Self::Fill
        } else {
            Self::Transformed(placement)
        }
    }
}

impl DrawImage<'_> {
    /// Hashes all that decides the drawn pixels, measured from `origin`, so that like blocks hash alike.
    pub fn hash_relative_to(&self, origin: Point<MapPixel>, hasher: &mut impl Hasher) {
        let to_local = -origin.to_vector();
        (self.picture.image.id, self.picture.area, self.area.translate(to_local), self.tint, self.modulation)
            .hash(hasher);
        std::mem::discriminant(&self.mapping).hash(hasher);
        match self.mapping {
            Mapping::Unscaled { corner, flips } => (corner + to_local, flips).hash(hasher),
            Mapping::Repeated { corner } => {
                let offset = corner + to_local;
                let size = self.picture.size();
                (offset.x.rem_euclid(size.width), offset.y.rem_euclid(size.height)).hash(hasher);
            }
            Mapping::Fill => {}
            Mapping::Transformed(placement) => {
                placement.then_translate(to_local.to_f64()).to_array().map(f64::to_bits).hash(hasher);
            }
        }
    }
}

/// The picture that a tile shows now, and when it shows another.
struct TileFrame<'a> {
    picture: PictureRef<'a>,
    changes_at: Option<u64>,
}

/// Lists the commands that draw a window. The list is never stored: each command goes straight to `take`. It ends early
/// if the deadline is missed.
pub(super) struct DisplayList<'list, F> {
    pub scale: Scale,
    /// The sprites that have not been listed yet, back to front.
    pub waiting_sprites: &'list [Placed],
    /// The layer that is being listed, as sprites number it, if any sprites may stand among its tiles.
    pub layer_with_sprites: Option<usize>,
    /// The map pixels in an output pixel, if that is more than a tile.
    pub far_pixel: Option<f64>,
    pub shape_sizes: ShapeSizes,
    /// The animation's clock, in milliseconds.
    pub time: u64,
    /// When the first of the animated tiles that were listed shows another frame.
    pub changes_at: Option<u64>,
    /// The most samples that `take` draws for one command.
    pub most_samples: u64,
    pub deadline: &'list mut Deadline,
    pub take: F,
}

impl<'a, F: FnMut(Command<'_>)> DisplayList<'_, F> {
    #[inline]
    pub fn push(&mut self, draw: DrawImage<'a>, window: Area<MapPixel>, changes_at: Option<u64>) {
        // Even if this frame of the animation misses the window, the next frame may be larger and reach it.
        self.note_change(changes_at);
        if let Some(layer) = self.layer_with_sprites.filter(|_| draw.area.overlaps(window)) {
            self.add_waiting_sprites(window, |sprite| {
                sprite.layer() <= layer && sprite.is_behind_tile(draw.area.max.y)
            });
        }
        self.emit(draw, window);
    }

    /// Lists the sprites that lie under a layer, which has this number, and lets its own stand among its tiles.
    #[inline]
    pub fn start_layer(&mut self, number: usize, window: Area<MapPixel>) {
        self.add_waiting_sprites(window, |sprite| sprite.layer() < number);
        self.layer_with_sprites = (!self.waiting_sprites.is_empty()).then_some(number);
    }

    #[inline]
    pub fn note_change(&mut self, changes_at: Option<u64>) {
        if changes_at.is_some() {
            self.changes_at = earliest(self.changes_at, changes_at);
        }
    }

    #[inline]
    pub fn emit(&mut self, draw: DrawImage<'_>, window: Area<MapPixel>) {
        if let Some(area) = draw.area.intersection(&window) {
            self.spend_on(area);
            (self.take)(Command::Image(DrawImage { area, ..draw }));
        }
    }

    /// Counts the work of drawing an area.
    #[inline]
    pub fn spend_on(&mut self, area: Area<MapPixel>) {
        let pixels = area.width().saturating_mul(area.height()) as u64;
        self.deadline.spend(pixels.min(self.most_samples) / SAMPLES_PER_UNIT);
    }

    /// Counts one look-up, and returns whether to go on with it.
    #[inline]
    pub fn has_time(&mut self) -> bool {
        self.deadline.spend(1);
        !self.deadline.is_missed()
    }

    pub fn add_layer(&mut self, layer: &'a Layer, window: Area<MapPixel>) {
        if !self.has_time() {
            return;
        }
        let tint = layer.tint;
        match &layer.content {
            Content::Tiles(grid) => self.add_grid(grid, tint, window),
            Content::StackedTiles { tileset, tiles, .. } => {
                tiles.each_near(window, |tile| self.add_stacked_tile(tileset, tile, tint, window));
                if let Some(values) = tiles.flat_values() {
                    self.add_grid(values, tint, window);
                }
            }
            Content::TextArt { image, .. } => self.add_image(image, tint, window),
            Content::Images(images) | Content::Objects { images, .. } => {
                images.each_near(window, |_, image| self.add_image(image, tint, window));
            }
        }
    }

    pub fn is_mosaic(&self, grid: &TileGrid) -> bool {
        self.far_pixel.is_some_and(|pixel| pixel > mosaic_threshold(grid))
    }

    pub fn add_mosaic(&mut self, grid: &TileGrid, tint: Rgba, window: Area<MapPixel>) {
        // Most of a huge map may be empty. The margin is for staggered grids, which a mosaic samples roughly.
        if !grid.numbers.may_have_tiles_in(grid.layout.tiles_under(window).inflate(2, 2)) {
            return;
        }
        // Each sample is a look-up, though a quick one.
        self.deadline.spend(self.most_samples / 4);
        (self.take)(Command::Mosaic(DrawMosaic { grid, area: window.clip(grid.bounds()), tint }));
    }

    fn add_grid(&mut self, grid: &'a TileGrid, tint: Rgba, window: Area<MapPixel>) {
        if self.is_mosaic(grid) {
            return self.add_mosaic(grid, tint, window);
        }
        let boxes = grid.boxes_reaching(window);
        grid.layout.each_tile(boxes, grid.numbers.area(), |at| self.add_tile(grid, at, tint, window));
    }

    #[inline]
    fn add_tile(&mut self, grid: &'a TileGrid, at: Point<MapTile>, tint: Rgba, window: Area<MapPixel>) {
        if !self.has_time() {
            return;
        }
        let tile = grid.numbers.get(at);
        if grid.tilesets.is_blank(tile.number()) {
            return;
        }
        let tile_box = grid.layout.tile_box(at);
        let found =
            grid.tilesets.find(tile.number()).and_then(|(tileset, id)| Some((tileset, self.frame(tileset, id)?)));
        let Some((tileset, TileFrame { picture, changes_at })) = found else {
            return self.add_placeholder(tile_box.placement(), tint, window);
        };
        let flips = tile.flips();
        let own_size = picture.size();
        let size = if tileset.fit.scaled { grid.layout.tile } else { own_size };
        if size != own_size
            && let Some(first_cell) = self.cell_that_fits_glyphs(picture, tile_box)
        {
            self.note_change(changes_at);
            return (self.take)(Command::Typed(DrawTyped { picture, first_cell, flips }));
        }
        let is_turned_hexagon = grid.layout.is_hexagonal() && (flips.has(Flips::DIAGONAL) || flips.has(Flips::HEX_120));
        let draw = if size == own_size && !is_turned_hexagon {
            let size = if flips.has(Flips::DIAGONAL) { Size::new(size.height, size.width) } else { size };
            let corner = Point::new(tile_box.min.x, tile_box.max.y - size.height) + tileset.offset;
            DrawImage {
                picture,
                mapping: Mapping::Unscaled { corner, flips },
                area: Area::at(corner, size),
                tint,
                modulation: Modulation::NONE,
            }
        } else {
            let placement = grid.placement(at, tileset, own_size);
            DrawImage {
                picture,
                mapping: Mapping::of(picture, placement),
                area: placement.covered(),
                tint,
                modulation: Modulation::NONE,
            }
        };
        self.push(draw, window, changes_at);
    }

    /// The top left cell of a glyph tile that is stretched over exactly as many cells as it has glyphs, or else `None`.
    fn cell_that_fits_glyphs(&self, picture: PictureRef, tile_box: Area<MapPixel>) -> Option<Point<MapCell>> {
        let cells = self.scale.distance_in_cells(tile_box.size().to_f64().to_vector());
        let fits = cells.x == picture.size().width as f64 && 2.0 * cells.y == picture.size().height as f64;
        (fits && !picture.image.glyphs.is_empty()).then(|| self.scale.to_cells(tile_box.min.to_f64()).nearest())
    }

    fn add_stacked_tile(&mut self, tileset: &'a Tileset, stacked: &StackedTile, tint: Rgba, window: Area<MapPixel>) {
        let bounds = stacked.bounds(tileset.tile_size);
        if !self.has_time() || !bounds.overlaps(window) {
            return;
        }
        let Some(picture) = tileset.picture(stacked.tile.number() as u32) else {
            return self.add_placeholder(bounds.placement(), tint, window);
        };
        let mapping = Mapping::Unscaled { corner: bounds.min, flips: stacked.tile.flips() };
        let area = Area::at(bounds.min, picture.size());
        self.push(
            DrawImage { picture, mapping, area, tint: tint.faded(stacked.alpha), modulation: Modulation::NONE },
            window,
            None,
        );
    }

    fn add_image(&mut self, image: &'a PlacedImage, tint: Rgba, window: Area<MapPixel>) {
        if let Some(TimedDraw { image, changes_at }) = self.image_draw(image, tint, window) {
            self.push(image, window, changes_at);
        }
    }

    /// Returns how to draw an image, unless it misses the window.
    pub fn image_draw(&mut self, image: &'a PlacedImage, tint: Rgba, window: Area<MapPixel>) -> Option<TimedDraw<'a>> {
        if !self.has_time() || !image.bounds.overlaps(window) {
            return None;
        }
        let frame = match &image.source {
            ImageSource::Picture(picture) => Some(TileFrame { picture: picture.as_ref(), changes_at: None }),
            ImageSource::Tile { tileset, id } => self.frame(tileset, *id),
        };
        let Some(TileFrame { picture, changes_at }) = frame else {
            return Some(TimedDraw { image: placeholder(image.placement, tint), changes_at: None });
        };
        let mapping = if image.repeats {
            Mapping::Repeated { corner: image.placement.origin().nearest() }
        } else {
            Mapping::of(picture, image.placement)
        };
        Some(TimedDraw {
            image: DrawImage {
                picture,
                mapping,
                area: image.bounds,
                tint: tint.faded(image.alpha),
                modulation: image.modulation,
            },
            changes_at,
        })
    }

    #[inline]
    fn frame(&self, tileset: &'a Tileset, id: u32) -> Option<TileFrame<'a>> {
        let (id, changes_at) = tileset.frame(id, self.time);
        // The stand-in for a missing image has no size of its own, so it is drawn as any missing tile is.
        let picture = tileset.picture(id).filter(|picture| picture.image.id != Image::placeholder().image.id)?;
        Some(TileFrame { picture, changes_at })
    }

    fn add_placeholder(&mut self, placement: Placement, tint: Rgba, window: Area<MapPixel>) {
        self.push(placeholder(placement, tint), window, None);
    }
}

fn placeholder(placement: Placement, tint: Rgba) -> DrawImage<'static> {
    let picture = Image::placeholder().as_ref();
    DrawImage {
        picture,
        mapping: Mapping::of(picture, placement),
        area: placement.covered(),
        tint,
        modulation: Modulation::NONE,
    }
}

/// The number of map pixels in an output pixel beyond which a grid is drawn as a mosaic. A mosaic shrinks a large tile
/// to its own box, so it is used only once the largest tile is about one output pixel, or else at four tiles to an
/// output pixel.
fn mosaic_threshold(grid: &TileGrid) -> f64 {
    let tile = grid.layout.tile;
    let largest = tile.width.max(tile.height) + grid.overhang.horizontal().max(grid.overhang.vertical());
    (largest as f64 / 2.0).clamp(tile.width as f64, 4.0 * tile.width as f64)
}
