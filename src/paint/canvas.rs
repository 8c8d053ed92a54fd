//! Composites sprites at the sampled pixels.

use std::ops::Range;

use super::sampling::Sampling;
use super::scene::{Draw, Mapping};
use super::swatches::Swatches;
use crate::camera::{BLOCK_COLUMNS, BLOCK_ROWS};
use crate::map::{Affine, Area, Flips, Glyph, Point, Rgb, Rgba, Sprite, TilePos, TileRef, Tiles};

/// A typed character and its colour.
pub(super) type Typed = (char, Rgb);

#[derive(Default)]
pub(super) struct Canvas {
    pub samples: Vec<Rgba>,
    /// The characters on top of one block.
    pub typed: [Option<Typed>; BLOCK_COLUMNS * BLOCK_ROWS],
    pub swatches: Swatches,
}

impl Canvas {
    pub fn clear(&mut self, sampling: &Sampling) {
        self.samples.clear();
        self.samples.resize(sampling.len(), Rgba::CLEAR);
        self.typed.fill(None);
    }

    pub fn draw(&mut self, sampling: &Sampling, draw: &Draw) {
        let Draw { sprite, area, tint, .. } = *draw;
        let (columns, rows) =
            (sampling.across.between(area.left, area.right), sampling.down.between(area.top, area.bottom));
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let is_tiny = sampling.across.thinned.is_some_and(|step| sprite.size().iter().all(|&side| side <= 2.0 * step));
        // A few samples of a texture would be noise. Its mean colour is not, and its own alpha keeps the edges tight.
        let mean = is_tiny.then(|| Rgba::from(self.swatches.of_sprite(sprite).0).tinted(tint));
        let mut target = Target { samples: &mut self.samples, sampling, columns, rows };
        match (mean, draw.mapping) {
            (Some(mean), _) => target.map(draw, |pixel| mean.faded(pixel.alpha())),
            (_, Mapping::Whole(corner, Flips(0))) if tint == Rgba::WHITE && sampling.across.is_dense => {
                target.copy(sprite, corner)
            }
            _ if tint == Rgba::WHITE => target.map(draw, |pixel| pixel),
            _ => target.map(draw, |pixel| pixel.tinted(tint)),
        }
    }

    /// Draws into a block at one map pixel a column, where glyph art keeps its characters.
    pub fn draw_as_typed(&mut self, sampling: &Sampling, draw: &Draw) {
        let (origin, area) = (sampling.window().corner(), draw.area);
        let typed_from = match draw.mapping {
            Mapping::Whole(corner, Flips(0))
                if !draw.sprite.image.glyphs.is_empty() && (corner.y - origin.y) % 2 == 0 =>
            {
                Some(corner)
            }
            _ => None,
        };
        if typed_from.is_none() {
            self.draw(sampling, draw);
        }
        for y in (area.top..area.bottom).step_by(2) {
            for x in area.left..area.right {
                let typed = &mut self.typed[(y - origin.y) as usize / 2 * BLOCK_COLUMNS + (x - origin.x) as usize];
                let Some(corner) = typed_from else {
                    *typed = None;
                    continue;
                };
                let glyph = draw.sprite.glyph(x - corner.x, y - corner.y);
                if glyph.symbol == ' ' && glyph.bg.is_none() {
                    continue;
                }
                *typed = Some((glyph.symbol, glyph.fg));
                // Block elements are their pixels. Behind any other character there is only its paper.
                let paper =
                    if matches!(glyph.symbol, '▀' | '▄' | '█') { glyph } else { Glyph { symbol: ' ', ..glyph } };
                let (columns, rows) = (sampling.across.between(x, x + 1), sampling.down.between(y, y + 2));
                let mut target = Target { samples: &mut self.samples, sampling, columns, rows };
                let halves = paper.pixels();
                target.blend(|sample_y| move |_| halves[(sample_y - y) as usize]);
            }
        }
    }

    pub fn draw_mosaic(&mut self, sampling: &Sampling, tiles: &Tiles, tint: Rgba, area: Area) {
        let (columns, rows) =
            (sampling.across.between(area.left, area.right), sampling.down.between(area.top, area.bottom));
        // Which of two staggered neighbours a sample falls in makes no difference this far out.
        let Some(to_tiles) = tiles.lattice.to_pixels().inverse().filter(|_| !area.is_empty()) else { return };
        let (xs, first) = (&sampling.across.coordinates[columns.clone()], tiles.grid.area().corner());
        let to_tiles = Affine::moving([0.5; 2]).then(to_tiles).then(Affine::moving(first.exact().map(|at| 1.0 - at)));
        let mut last = (TileRef::EMPTY, Rgba::CLEAR);
        for (y, row) in (Target { samples: &mut self.samples, sampling, columns, rows }).each_row() {
            let start = to_tiles.apply([0.0, y as f64]);
            for (sample, &x) in row.iter_mut().zip(xs) {
                // Counted from one before the grid's first tile, so that cutting off the fraction rounds down.
                let along = |axis: usize| (start[axis] + x as f64 * to_tiles.across[axis]) as i64 - 1;
                let tile = tiles.grid.get(TilePos::new(first.x + along(0), first.y + along(1)));
                if tile != last.0 {
                    last = (tile, self.swatches.of_tile(tiles, tile).tinted(tint));
                }
                *sample = last.1.over(*sample);
            }
        }
    }
}

/// The samples that one sprite covers.
struct Target<'a> {
    samples: &'a mut [Rgba],
    sampling: &'a Sampling,
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Target<'_> {
    /// The map's y of each row, and its samples.
    #[inline]
    fn each_row(&mut self) -> impl Iterator<Item = (i64, &mut [Rgba])> {
        let (width, columns) = (self.sampling.across.coordinates.len(), &self.columns);
        let rows = self.samples[self.rows.start * width..self.rows.end * width].chunks_exact_mut(width);
        self.sampling.down.coordinates[self.rows.clone()]
            .iter()
            .zip(rows)
            .map(|(&y, row)| (y, &mut row[columns.clone()]))
    }

    /// The common case: whole rows, most of them opaque or clear all along.
    fn copy(&mut self, sprite: Sprite, corner: Point) {
        let first = (self.sampling.across.coordinates[self.columns.start] - corner.x) as usize;
        for (y, row) in self.each_row() {
            let source = &sprite.row(y - corner.y)[first..first + row.len()];
            let packed = source.iter().map(|pixel| u32::from_le_bytes(pixel.0));
            match packed.fold((u32::MAX, 0), |(all, any), pixel| (all & pixel, any | pixel)) {
                (0xff00_0000.., _) => row.copy_from_slice(source),
                (_, 0) => {}
                _ => row.iter_mut().zip(source).for_each(|(sample, pixel)| *sample = pixel.over(*sample)),
            }
        }
    }

    /// `source` takes a y, and gives the function from x to a pixel.
    #[inline]
    fn blend<Row: Fn(i64) -> Rgba>(&mut self, source: impl Fn(i64) -> Row) {
        let xs = &self.sampling.across.coordinates[self.columns.clone()];
        for (y, row) in self.each_row() {
            let pixel_at = source(y);
            for (sample, &x) in row.iter_mut().zip(xs) {
                let pixel = pixel_at(x);
                *sample = if pixel.alpha() == u8::MAX { pixel } else { pixel.over(*sample) };
            }
        }
    }

    #[inline]
    fn map(&mut self, draw: &Draw, shade: impl Fn(Rgba) -> Rgba + Copy) {
        let sprite = draw.sprite;
        let (width, height) = (sprite.area.width(), sprite.area.height());
        match draw.mapping {
            Mapping::Whole(corner, flips) => {
                let mirrored = move |offset: i64, flip: Flips, length: i64| {
                    if flips.has(flip) { length - 1 - offset } else { offset }
                };
                if flips.has(Flips::DIAGONAL) {
                    self.blend(|y| {
                        let column = mirrored(y - corner.y, Flips::DOWN, width) as usize;
                        move |x| shade(sprite.row(mirrored(x - corner.x, Flips::ACROSS, height))[column])
                    });
                } else {
                    self.blend(|y| {
                        let row = sprite.row(mirrored(y - corner.y, Flips::DOWN, height));
                        move |x| shade(row[mirrored(x - corner.x, Flips::ACROSS, width) as usize])
                    });
                }
            }
            Mapping::Repeated(corner) => self.blend(|y| {
                let row = sprite.row((y - corner.y).rem_euclid(height));
                move |x| shade(row[(x - corner.x).rem_euclid(width) as usize])
            }),
            Mapping::Fill => {
                let color = shade(sprite.row(0)[0]);
                self.blend(|_| move |_| color);
            }
            Mapping::Free(place) => {
                // Measured from nearby, so that far coordinates lose no precision.
                let near = draw.area.corner();
                let Some(to_unit) = place.then(Affine::moving(near.exact().map(|at| -at - 0.5))).inverse() else {
                    return;
                };
                // A centre exactly on an edge takes the pixel before it, as it does in Tiled.
                let to_sprite = to_unit.then(Affine::onto([-1e-6; 2], sprite.size()));
                self.blend(|y| {
                    move |x| {
                        let [u, v] = to_sprite.apply([(x - near.x) as f64, (y - near.y) as f64]);
                        let inside = u > -1e-3 && v > -1e-3 && (u as i64) < width && (v as i64) < height;
                        if inside { shade(sprite.row(v as i64)[u as usize]) } else { Rgba::CLEAR }
                    }
                });
            }
        }
    }
}
