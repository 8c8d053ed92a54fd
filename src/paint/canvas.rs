//! Composites pictures at the sampled pixels.

use std::ops::Range;

use super::display_list::{DrawImage, DrawMosaic, Mapping};
use super::mean_colors::MeanColors;
use super::rasterizer::Rasterizer;
use super::sampling::Sampling;
use super::shapes::DrawShape;
use super::tints::{DrawTint, TintSource};
use crate::geometry::{
    Area, AreaExt, BLOCK_CELLS, BLOCK_COLUMNS, ExactPoint, ExactVector, ImagePixel, MapPixel, Placement, Point, Size,
};
use crate::geometry::{Vector, middle_of, upright};
use crate::map::{Flips, Glyph, Modulation, PictureRef, Rgb, Rgba, TileRef};

/// A character of a glyph tile, which stands on top of its cell's pixels.
#[derive(Clone, Copy)]
pub(super) struct TypedCharacter {
    pub symbol: char,
    pub color: Rgb,
}

#[derive(Default)]
pub(super) struct Canvas {
    /// The composited colours, one for each sampled column of each sampled row.
    pub samples: Vec<Rgba>,
    /// The typed character, if any, in each cell of a block.
    pub typed: [Option<TypedCharacter>; BLOCK_CELLS],
    pub mean_colors: MeanColors,
    rasterizer: Rasterizer,
}

impl Canvas {
    pub fn clear(&mut self, sampling: &Sampling) {
        self.samples.clear();
        self.samples.resize(sampling.sample_count(), Rgba::CLEAR);
        self.typed.fill(None);
    }

    pub fn draw(&mut self, sampling: &Sampling, draw: &DrawImage) {
        let DrawImage { picture, tint, modulation, .. } = *draw;
        let Some(mut target) = Target::new(&mut self.samples, sampling, draw.area) else { return };
        let longest_side = picture.size().width.max(picture.size().height) as f64;
        if sampling.across.sparse_step.is_some_and(|step| longest_side <= 2.0 * step) {
            // A few samples of a small texture would be noise, so its mean colour is drawn. Its own alpha keeps the
            // edges tight.
            let mean = modulation.apply(self.mean_colors.of_picture(picture).color.into()).tinted(tint);
            return target.draw_shaded(draw, |pixel| mean.faded(pixel.alpha()));
        }
        match draw.mapping {
            _ if modulation != Modulation::NONE => {
                target.draw_shaded(draw, |pixel| modulation.apply(pixel).tinted(tint))
            }
            _ if tint != Rgba::WHITE => target.draw_shaded(draw, |pixel| pixel.tinted(tint)),
            Mapping::Unscaled { corner, flips: Flips::NONE } if sampling.across.is_dense => {
                target.copy(picture, corner)
            }
            _ => target.draw_shaded(draw, |pixel| pixel),
        }
    }

    /// Draws into a block at one map pixel a column, where glyph tiles keep their characters.
    pub fn draw_keeping_typed(&mut self, sampling: &Sampling, draw: &DrawImage) {
        let origin = sampling.window().min;
        // The picture's corner, if it has characters and they line up with the cells.
        let typed_corner = match draw.mapping {
            Mapping::Unscaled { corner, flips: Flips::NONE } => {
                Some(corner).filter(|corner| !draw.picture.image.glyphs.is_empty() && (corner.y - origin.y) % 2 == 0)
            }
            _ => None,
        };
        if typed_corner.is_none() {
            self.draw(sampling, draw);
        }
        for y in draw.area.y_range().step_by(2) {
            for x in draw.area.x_range() {
                let pixel = Point::new(x, y);
                let cell = (y - origin.y) as usize / 2 * BLOCK_COLUMNS + (x - origin.x) as usize;
                match typed_corner {
                    Some(corner) => self.draw_glyph(sampling, draw.picture.glyph(pixel - corner), pixel, cell),
                    None => self.typed[cell] = None,
                }
            }
        }
    }

    /// Draws one typed cell. `pixel` is the upper of the two pixels that the glyph covers.
    fn draw_glyph(&mut self, sampling: &Sampling, glyph: Glyph, pixel: Point<MapPixel>, cell: usize) {
        if glyph.symbol == ' ' && glyph.bg.is_none() {
            return;
        }
        self.typed[cell] = Some(TypedCharacter { symbol: glyph.symbol, color: glyph.fg });
        let halves = glyph.pixels_behind();
        if let Some(mut target) = Target::new(&mut self.samples, sampling, Area::at(pixel, Size::new(1, 2))) {
            target.blend(|y| move |_| halves[(y - pixel.y) as usize]);
        }
    }

    pub fn draw_shape(&mut self, sampling: &Sampling, draw: &DrawShape) {
        if let Some(mut target) = Target::new(&mut self.samples, sampling, draw.area) {
            self.rasterizer.draw(draw, target.xs(), target.rows());
        }
    }

    pub fn draw_tint(&mut self, sampling: &Sampling, draw: &DrawTint) {
        let Some(mut target) = Target::new(&mut self.samples, sampling, draw.area) else { return };
        let xs = target.xs();
        for (y, row) in target.rows() {
            match draw.source {
                // An even tint has its own loop, which is several times faster without a look-up for each pixel.
                TintSource::Even(tint) => {
                    row.iter_mut().for_each(|sample| *sample = tint.apply(sample.over(draw.backdrop)))
                }
                TintSource::ByPixel(..) => row.iter_mut().zip(xs).for_each(|(sample, &x)| {
                    *sample = draw.at(Point::new(x, y)).apply(sample.over(draw.backdrop));
                }),
            }
        }
    }

    pub fn draw_mosaic(&mut self, sampling: &Sampling, &DrawMosaic { grid, area, tint }: &DrawMosaic) {
        let Some(mut target) = Target::new(&mut self.samples, sampling, area) else { return };
        // Which of two staggered neighbours a sample falls in makes no difference this far out.
        let Some(to_tiles) = grid.layout.to_pixels().inverse() else { return };
        // Counted from one before the grid's first tile, no tile is negative, so a cast rounds down. `floor` is slower.
        let base = grid.numbers.area().min - Vector::one();
        let to_tiles = to_tiles.pre_translate(ExactVector::splat(0.5)).then_translate(-base.to_vector().to_f64());
        let per_column = to_tiles.transform_vector(ExactVector::new(1.0, 0.0));
        let xs = target.xs();
        let modulation = grid.arrangement.as_ref().map_or(Modulation::NONE, |arrangement| arrangement.modulation);
        let mut last_tile = TileRef::EMPTY;
        let mut color = Rgba::CLEAR;
        for (y, row) in target.rows() {
            let row_start = to_tiles.transform_point(ExactPoint::new(0.0, y as f64));
            for (sample, &x) in row.iter_mut().zip(xs) {
                let offset = row_start + per_column * x as f64;
                let tile = grid.numbers.get(base + Vector::new(offset.x as i64, offset.y as i64));
                if tile != last_tile {
                    last_tile = tile;
                    color = modulation.apply(self.mean_colors.of_tile(grid, tile)).tinted(tint);
                }
                *sample = color.over(*sample);
            }
        }
    }
}

/// The samples that lie in one area of the map. There is at least one.
struct Target<'a, 'sampling> {
    samples: &'a mut [Rgba],
    sampling: &'sampling Sampling,
    columns: Range<usize>,
    rows: Range<usize>,
}

impl<'a, 'sampling> Target<'a, 'sampling> {
    #[inline]
    fn new(samples: &'a mut [Rgba], sampling: &'sampling Sampling, area: Area<MapPixel>) -> Option<Self> {
        let columns = sampling.across.samples_in(area.x_range());
        let rows = sampling.down.samples_in(area.y_range());
        (!columns.is_empty() && !rows.is_empty()).then_some(Self { samples, sampling, columns, rows })
    }

    /// The map's x of each column.
    #[inline]
    fn xs(&self) -> &'sampling [i64] {
        &self.sampling.across.coordinates[self.columns.clone()]
    }

    /// The map's y of each row, and its samples.
    #[inline]
    fn rows(&mut self) -> impl Iterator<Item = (i64, &mut [Rgba])> {
        let width = self.sampling.across.coordinates.len();
        let ys = &self.sampling.down.coordinates[self.rows.clone()];
        let rows = self.samples[self.rows.start * width..self.rows.end * width].chunks_exact_mut(width);
        ys.iter().zip(rows).map(|(&y, row)| (y, &mut row[self.columns.clone()]))
    }

    /// Draws an unscaled, unflipped picture row by row. This is the fast path, since most rows are wholly opaque or
    /// wholly clear.
    fn copy(&mut self, picture: PictureRef, corner: Point<MapPixel>) {
        let first = (self.xs()[0] - corner.x) as usize;
        for (y, row) in self.rows() {
            let source = &picture.row(y - corner.y)[first..first + row.len()];
            // As whole words and with no early exit, this loop vectorises. Alpha is the top byte.
            let words = source.iter().map(|pixel| u32::from_le_bytes(pixel.0));
            let (in_all, in_any) = words.fold((u32::MAX, 0), |(all, any), word| (all & word, any | word));
            if in_all >> 24 == 0xff {
                row.copy_from_slice(source);
            } else if in_any != 0 {
                row.iter_mut().zip(source).for_each(|(sample, pixel)| *sample = pixel.over(*sample));
            }
        }
    }

    /// Composites a source over the samples. `source` takes a y and gives a function from x to a pixel, so that the
    /// work for a row is done once.
    #[inline]
    fn blend<Row: Fn(i64) -> Rgba>(&mut self, source: impl Fn(i64) -> Row) {
        let xs = self.xs();
        for (y, row) in self.rows() {
            let pixel_at = source(y);
            for (sample, &x) in row.iter_mut().zip(xs) {
                let pixel = pixel_at(x);
                *sample = if pixel.alpha() == u8::MAX { pixel } else { pixel.over(*sample) };
            }
        }
    }

    /// Draws a picture with `shade` applied to each of its pixels.
    #[inline]
    fn draw_shaded(&mut self, draw: &DrawImage, shade: impl Fn(Rgba) -> Rgba + Copy) {
        let picture = draw.picture;
        let Size { width, height, .. } = picture.size();
        match draw.mapping {
            Mapping::Unscaled { corner, flips } => {
                let mirrored = move |offset: i64, flip: Flips, length: i64| {
                    if flips.has(flip) { length - 1 - offset } else { offset }
                };
                if flips.has(Flips::DIAGONAL) {
                    self.blend(|y| {
                        let column = mirrored(y - corner.y, Flips::DOWN, width) as usize;
                        move |x| shade(picture.row(mirrored(x - corner.x, Flips::ACROSS, height))[column])
                    });
                } else {
                    self.blend(|y| {
                        let row = picture.row(mirrored(y - corner.y, Flips::DOWN, height));
                        move |x| shade(row[mirrored(x - corner.x, Flips::ACROSS, width) as usize])
                    });
                }
            }
            Mapping::Repeated { corner } => self.blend(|y| {
                let row = picture.row((y - corner.y).rem_euclid(height));
                move |x| shade(row[(x - corner.x).rem_euclid(width) as usize])
            }),
            Mapping::Fill => {
                let color = shade(picture.row(0)[0]);
                self.blend(|_| move |_| color);
            }
            Mapping::Transformed(placement) => self.draw_transformed(picture, placement, draw.area.min, shade),
        }
    }

    /// Draws a scaled or rotated picture. Positions are measured from the pixel `near`, so that far coordinates lose no
    /// precision.
    #[inline]
    fn draw_transformed(
        &mut self,
        picture: PictureRef,
        placement: Placement,
        near: Point<MapPixel>,
        shade: impl Fn(Rgba) -> Rgba + Copy,
    ) {
        let Some(to_unit) = placement.then_translate(-middle_of(near).to_vector()).inverse() else { return };
        let size = picture.area.size();
        // A centre that lies exactly on an edge takes the pixel before it, as it does in Tiled.
        let to_picture = to_unit.then(&upright::<_, ImagePixel>(ExactPoint::splat(-1e-6), size.to_f64()));
        self.blend(|y| {
            move |x| {
                let at = to_picture.transform_point(ExactPoint::new((x - near.x) as f64, (y - near.y) as f64));
                let is_inside =
                    at.x > -1e-3 && at.y > -1e-3 && (at.x as i64) < size.width && (at.y as i64) < size.height;
                if is_inside { shade(picture.row(at.y as i64)[at.x as usize]) } else { Rgba::CLEAR }
            }
        });
    }
}
