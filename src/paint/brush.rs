//! Paints one rectangle of one plane: layers first, in the map's own pixels, and then the scaling.

use std::hash::{BuildHasher, Hasher};

use super::Scale;
use super::cache::{Cache, Place, Slot};
use super::canvas::Canvas;
use super::cells::Patch;
use super::planes::Plane;
use super::sampling::{Run, Sampling};
use super::scene::{Draw, Item, Mapping, Scene};
use crate::camera::{BLOCK_COLUMNS, BLOCK_ROWS};
use crate::map::{Area, Flips, Map, Orientation, Picture, Point, Rgba};

/// What is painted.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub source: Source<'a>,
    pub scale: Scale,
    /// Output pixels in a cell, across and down.
    pub pixels: [usize; 2],
    /// In milliseconds. `None` shows the first frame of each animation, for good.
    pub time: Option<u64>,
    /// Draws the lines between this map's tiles.
    pub grid: Option<&'a Map>,
}

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Plane(&'a Map, &'a Plane),
    Backdrop(&'a Picture),
}

#[derive(Default)]
pub(super) struct Brush {
    sampling: Sampling,
    canvas: Canvas,
    pixels: Vec<Rgba>,
    hashing: foldhash::quality::RandomState,
}

impl Brush {
    pub fn map_changed(&mut self) {
        self.canvas.swatches.forget_grids();
    }

    /// Finds a block in the cache, or else paints it and lets `finish` give each patch, with its column, the form
    /// that is cached.
    pub fn block<T>(
        &mut self,
        subject: Subject,
        place: Place,
        cache: &mut Cache<T>,
        mut finish: impl FnMut(&Patch, usize) -> T,
    ) -> Slot {
        if let Some(slot) = cache.at(place, subject.time.unwrap_or(0)) {
            return slot;
        }
        let cells = Area::at(Point::new(place.1.x << 3, place.1.y << 2), BLOCK_COLUMNS as i64, BLOCK_ROWS as i64);
        self.aim(subject, cells);
        let lines = subject.grid.map_or(0, |map| grid_lines(map, subject, cells));
        // Far out, no two blocks are alike, and listing their tiles twice would be the main cost.
        let mut known = None;
        if subject.far().is_none() {
            let (mut hasher, origin) = (self.hashing.build_hasher(), self.sampling.window().corner());
            self.sampling.hash_pattern(&mut hasher);
            hasher.write_u64(lines);
            let changes_at = subject.list(&self.sampling, |item| {
                if let Item::Sprite(draw) = item {
                    draw.hash_from(origin, &mut hasher);
                }
            });
            known = Some((hasher.finish(), changes_at));
        }
        let slot = known.and_then(|(content, changes_at)| Some(Slot { block: cache.holding(content)?, changes_at }));
        let slot = slot.unwrap_or_else(|| {
            let changes_at = self.paint(subject, subject.scale.cell[0] == 1.0);
            let block = std::array::from_fn(|cell| finish(&self.patch(subject, lines, cell), cell % BLOCK_COLUMNS));
            Slot { block: cache.add(known.map(|(content, _)| content), block), changes_at }
        });
        cache.assign(place, slot);
        slot
    }

    /// The output pixels of any rectangle of cells, row by row.
    pub fn pixels(&mut self, subject: Subject, cells: Area) -> &[Rgba] {
        self.aim(subject, cells);
        self.paint(subject, false);
        &self.pixels
    }

    fn aim(&mut self, subject: Subject, cells: Area) {
        let end = subject.limit();
        let axes = [
            (&mut self.sampling.across, cells.left, cells.width(), end.right),
            (&mut self.sampling.down, cells.top, cells.height(), end.bottom),
        ];
        for (index, (axis, first, count, end)) in axes.into_iter().enumerate() {
            let per_cell = subject.pixels[index];
            axis.aim(Run {
                origin: subject.scale.origin[index],
                step: subject.scale.cell[index] / per_cell as f64,
                first: first * per_cell as i64,
                count: count as usize * per_cell,
                end: end as f64,
                tile: subject.tile_side(),
            });
        }
    }

    fn paint(&mut self, subject: Subject, as_typed: bool) -> Option<u64> {
        let Self { sampling, canvas, .. } = self;
        canvas.clear(sampling);
        let changes_at = subject.list(sampling, |item| match item {
            Item::Sprite(draw) if as_typed => canvas.draw_as_typed(sampling, &draw),
            Item::Sprite(draw) => canvas.draw(sampling, &draw),
            Item::Mosaic(tiles, tint, area) => canvas.draw_mosaic(sampling, tiles, tint, area),
        });
        sampling.reduce(&canvas.samples, &mut self.pixels);
        changes_at
    }

    /// One cell of the block that was just painted.
    fn patch(&self, subject: Subject, lines: u64, cell: usize) -> Patch {
        let ([across, down], column, row) = (subject.pixels, cell % BLOCK_COLUMNS, cell / BLOCK_COLUMNS);
        let mut patch = Patch { typed: self.canvas.typed[cell], ..Patch::default() };
        for y in 0..down {
            let is_line = lines >> ((2 * row + usize::from(2 * y >= down)) * BLOCK_COLUMNS + column) & 1 == 1;
            for x in 0..across {
                let pixel = self.pixels[((row * down + y) * BLOCK_COLUMNS + column) * across + x];
                patch.pixels[y * across + x] = if is_line { line_over(pixel) } else { pixel };
            }
            patch.typed = patch.typed.filter(|_| !is_line);
        }
        patch
    }
}

impl<'a> Subject<'a> {
    fn tile_side(self) -> f64 {
        match self.source {
            Source::Plane(map, _) => map.zoom_unit,
            Source::Backdrop(_) => f64::INFINITY,
        }
    }

    fn far(self) -> Option<f64> {
        Some(self.scale.cell[0]).filter(|&column| column > self.tile_side())
    }

    /// Nothing is painted outside this. A plane with parallax is cut to its frame later, once it has moved.
    fn limit(self) -> Area {
        match self.source {
            Source::Plane(map, plane) => {
                if plane.parallax.is_some() {
                    Area::EVERYWHERE
                } else {
                    map.bounds
                }
            }
            Source::Backdrop(picture) => picture.area,
        }
    }

    /// Hands over each sprite in the sampled window, and returns when that list changes.
    fn list(self, sampling: &Sampling, take: impl FnMut(Item<'a>)) -> Option<u64> {
        let window = sampling.window().intersection(self.limit());
        let mut scene = Scene::new(self.far(), self.time.unwrap_or(0), take);
        match self.source {
            Source::Backdrop(picture) => {
                let mapping = Mapping::Whole(picture.area.corner(), Flips::default());
                scene.emit(
                    Draw { sprite: picture.sprite(), mapping, area: picture.area, tint: Rgba::WHITE },
                    window,
                    None,
                );
            }
            Source::Plane(map, plane) => map.levels.each_near(window, |index, level| {
                let window = window.intersection(level.clip);
                if !window.is_empty() {
                    level.layers[plane.layers_of(index)]
                        .iter()
                        .filter(|layer| layer.visible)
                        .for_each(|layer| scene.layer(layer, window));
                }
            }),
        }
        scene.changes_at.filter(|_| self.time.is_some())
    }
}

/// A bit for each half cell of a block that is in another tile than the one left of it or above it.
fn grid_lines(map: &Map, subject: Subject, cells: Area) -> u64 {
    let point = |x: i64, y: i64| {
        subject.scale.to_pixels([(cells.left + x) as f64 + 0.5, cells.top as f64 + (y as f64 + 0.5) / 2.0])
    };
    let tiles: [[_; 9]; 9] =
        std::array::from_fn(|y| std::array::from_fn(|x| map.lattice.tile_at(point(x as i64 - 1, y as i64 - 1))));
    let is_line = |x: usize, y: usize| {
        let (tile, left, above) = (tiles[y + 1][x + 1], tiles[y + 1][x], tiles[y][x + 1]);
        // A diamond's shallow edges are whole without the comparison to the left, which would only thicken them.
        let differs = tile != above
            || (tile != left && !matches!(map.lattice.orientation, Orientation::Isometric | Orientation::Staggered(_)));
        differs && map.has_tile(tile) && map.bounds.contains(Point::containing(point(x as i64, y as i64)))
    };
    (0..64).fold(0, |lines, bit| lines | u64::from(is_line(bit % 8, bit / 8)) << bit)
}

/// Darkens a light pixel and lightens a dark one.
fn line_over(pixel: Rgba) -> Rgba {
    let [r, g, b, _] = pixel.0.map(u32::from);
    (if 2 * r + 5 * g + b > 8 * 80 { Rgba([0, 0, 0, 120]) } else { Rgba([80; 4]) }).over(pixel)
}
