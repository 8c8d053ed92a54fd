//! Which of the map's pixels are composited for each output pixel, and how they are averaged.
//!
//! Going up it is the nearest one. Going down it is all of them, by area, until there are too many to afford;
//! then it is an even spread. Each sample is composited whole, through all layers, so no scale has seams.

use std::ops::Range;

use crate::map::{Area, Rgba};

/// The most samples along an output pixel. Up to this many map pixels, every one is used.
const MOST_SAMPLES: f64 = 16.0;
/// The same where an output pixel spans a tile or more. Beyond this many tiles, pixels are sampled too.
const FAR_SAMPLES: f64 = 8.0;
const WHOLE_WEIGHT: f64 = 256.0;

/// Output pixels along one axis.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// Where output pixel 0 starts, in map pixels.
    pub origin: f64,
    /// Map pixels to an output pixel.
    pub step: f64,
    pub first: i64,
    pub count: usize,
    /// The map ends here. An output pixel that it cuts is the average of the part inside.
    pub end: f64,
    /// The length of a tile, in map pixels.
    pub tile: f64,
}

#[derive(Default)]
pub(super) struct Axis {
    /// The map coordinate of each sample, never falling.
    pub coordinates: Vec<i64>,
    /// A sample's index and weight, for one output pixel after another.
    taps: Vec<(u32, u32)>,
    /// Where each output pixel's taps end, and their total weight.
    outputs: Vec<(u32, u32)>,
    /// The coordinates count up by one.
    pub is_dense: bool,
    /// Map pixels to an output pixel, where only some of them are sampled.
    pub thinned: Option<f64>,
}

impl Axis {
    pub fn aim(&mut self, run: Run) {
        self.coordinates.clear();
        self.taps.clear();
        self.outputs.clear();
        self.thinned = (run.step > MOST_SAMPLES.min(FAR_SAMPLES * run.tile)).then_some(run.step);
        for output in run.first..run.first + run.count as i64 {
            let start = run.origin + output as f64 * run.step;
            let end = if start < run.end { run.end.min(start + run.step) } else { start + run.step };
            let first_tap = self.taps.len();
            if run.step <= 1.0 {
                self.taps.push((self.coordinates.len() as u32, 1));
                self.coordinates.push(((start + end) / 2.0).floor() as i64);
            } else if self.thinned.is_none() {
                for pixel in start.floor() as i64..end.ceil() as i64 {
                    let share = end.min(pixel as f64 + 1.0) - start.max(pixel as f64);
                    self.tap(pixel, (share * WHOLE_WEIGHT + 0.5) as u32);
                }
            } else {
                // Each sample that meets a new tile costs a look-up, so far out there are fewer.
                let count = if run.step < run.tile { MOST_SAMPLES } else { FAR_SAMPLES };
                for index in 0..count as u32 {
                    // Golden-ratio offsets keep the samples from all meeting the same spot of their tiles.
                    let offset = (0.5 + f64::from(index) * 0.618_034).fract();
                    self.tap((start + (f64::from(index) + offset) / count * (end - start)).floor() as i64, 1);
                }
            }
            if self.taps.len() == first_tap {
                self.tap(start.floor() as i64, 1);
            }
            self.outputs.push((self.taps.len() as u32, self.taps[first_tap..].iter().map(|(_, weight)| weight).sum()));
        }
        self.is_dense = self.coordinates.windows(2).all(|pair| pair[1] == pair[0] + 1);
    }

    fn tap(&mut self, pixel: i64, weight: u32) {
        if weight > 0 {
            if self.coordinates.last().is_none_or(|&last| last < pixel) {
                self.coordinates.push(pixel);
            }
            self.taps.push((self.coordinates.len() as u32 - 1, weight));
        }
    }

    /// The indexes of the samples that lie in a range of map coordinates.
    #[inline]
    pub fn between(&self, start: i64, end: i64) -> Range<usize> {
        let before = |edge: i64| match self.is_dense {
            true => (edge - self.coordinates[0]).clamp(0, self.coordinates.len() as i64) as usize,
            false => self.coordinates.partition_point(|&coordinate| coordinate < edge),
        };
        before(start)..before(end)
    }

    /// The taps of each output pixel, and their total weight.
    fn each_output(&self) -> impl Iterator<Item = (&[(u32, u32)], u32)> {
        let starts = std::iter::once(0).chain(self.outputs.iter().map(|(end, _)| *end));
        starts.zip(&self.outputs).map(|(start, &(end, total))| (&self.taps[start as usize..end as usize], total))
    }

    fn is_one_to_one(&self) -> bool {
        self.coordinates.len() == self.outputs.len() && self.taps.len() == self.outputs.len()
    }
}

#[derive(Default)]
pub(super) struct Sampling {
    pub across: Axis,
    pub down: Axis,
    /// One row of weighted sums, four channels a sample.
    sums: Vec<u32>,
}

impl Sampling {
    /// The map pixels that hold all the samples.
    pub fn window(&self) -> Area {
        let ends = |axis: &Axis| (axis.coordinates[0], axis.coordinates[axis.coordinates.len() - 1] + 1);
        let ((left, right), (top, bottom)) = (ends(&self.across), ends(&self.down));
        Area { left, top, right, bottom }
    }

    pub fn len(&self) -> usize {
        self.across.coordinates.len() * self.down.coordinates.len()
    }

    /// Feeds all that shapes the result, but not where on the map it is.
    pub fn hash_pattern(&self, hasher: &mut impl std::hash::Hasher) {
        for axis in [&self.across, &self.down] {
            axis.coordinates.iter().for_each(|coordinate| hasher.write_i64(coordinate - axis.coordinates[0]));
            axis.taps.iter().for_each(|&(index, weight)| hasher.write_u64(u64::from(index) << 32 | u64::from(weight)));
        }
    }

    /// Averages composited samples into output pixels, row by row.
    pub fn reduce(&mut self, samples: &[Rgba], pixels: &mut Vec<Rgba>) {
        pixels.clear();
        if self.across.is_one_to_one() && self.down.is_one_to_one() {
            return pixels.extend_from_slice(samples);
        }
        let width = self.across.coordinates.len();
        for (rows, row_total) in self.down.each_output() {
            self.sums.clear();
            self.sums.resize(4 * width, 0);
            for &(row, weight) in rows {
                let channels: &[u8] = bytemuck::cast_slice(&samples[row as usize * width..][..width]);
                // A weight is 256 at most, and 16-bit products vectorise well.
                self.sums
                    .iter_mut()
                    .zip(channels)
                    .for_each(|(sum, &channel)| *sum += u32::from(u16::from(channel) * weight as u16));
            }
            pixels.extend(self.across.each_output().map(|(columns, column_total)| {
                let mut sums = [0_f32; 4];
                for &(column, weight) in columns {
                    let sample = &self.sums[4 * column as usize..][..4];
                    sums = std::array::from_fn(|channel| sums[channel] + sample[channel] as i32 as f32 * weight as f32);
                }
                let share = 1.0 / (row_total as f32 * column_total as f32);
                Rgba(sums.map(|sum| (sum * share + 0.5) as u8))
            }));
        }
    }
}
