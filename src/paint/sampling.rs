//! Which of the map's pixels are composited for each output pixel, and how they are averaged.
//!
//! When magnifying, an output pixel takes the nearest map pixel. When reducing, it averages all its map pixels by area,
//! or an even spread of them once there are too many to afford. Each sample is composited whole, through all layers, so
//! no scale has seams.
//!
//! The two axes are independent: every sampled column meets every sampled row.

use std::hash::Hasher;
use std::ops::Range;

use crate::geometry::{Area, MapPixel, Point};
use crate::map::Rgba;

/// The most samples along an output pixel. Up to this many map pixels, every one is used.
const MOST_SAMPLES: f64 = 16.0;
/// The samples along an output pixel that spans a tile or more. They are fewer, since each sample that meets a new tile
/// costs a look-up.
const FAR_SAMPLES: f64 = 8.0;
/// The weight of a map pixel that lies wholly in an output pixel.
const WHOLE_WEIGHT: f64 = 256.0;

/// The output pixels that are wanted along one axis. All lengths are in map pixels.
pub(super) struct AxisRequest {
    /// Where output pixel 0 starts.
    pub origin: f64,
    /// The length of an output pixel.
    pub step: f64,
    pub outputs: Range<i64>,
    /// Where the map ends. An output pixel that this edge cuts is the average of the part inside.
    pub end: f64,
    pub tile_length: f64,
}

/// One sample's share in one output pixel.
#[derive(Clone, Copy)]
struct Tap {
    sample: u32,
    weight: u32,
}

/// One output pixel. Its taps start where those of the one before end.
#[derive(Clone, Copy)]
struct OutputPixel {
    taps_end: u32,
    total_weight: u32,
}

#[derive(Default)]
pub(super) struct Axis {
    /// The map coordinate of each sample, rising.
    pub coordinates: Vec<i64>,
    taps: Vec<Tap>,
    outputs: Vec<OutputPixel>,
    /// Whether the coordinates count up by one.
    pub is_dense: bool,
    /// The length of an output pixel, if only some of its map pixels are sampled.
    pub sparse_step: Option<f64>,
}

impl Axis {
    pub fn choose_samples(&mut self, request: AxisRequest) {
        let AxisRequest { origin, step, tile_length, .. } = request;
        self.coordinates.clear();
        self.taps.clear();
        self.outputs.clear();
        self.sparse_step = (step > MOST_SAMPLES.min(FAR_SAMPLES * tile_length)).then_some(step);
        for output in request.outputs {
            let start = origin + output as f64 * step;
            let end = if start < request.end { request.end.min(start + step) } else { start + step };
            let first_tap = self.taps.len();
            if step <= 1.0 {
                self.tap(start.midpoint(end).floor() as i64, 1);
            } else if self.sparse_step.is_none() {
                self.tap_every_pixel(start, end);
            } else {
                self.tap_evenly(start, end, if step < tile_length { MOST_SAMPLES } else { FAR_SAMPLES });
            }
            if self.taps.len() == first_tap {
                self.tap(start.floor() as i64, 1);
            }
            let total_weight = self.taps[first_tap..].iter().map(|tap| tap.weight).sum();
            self.outputs.push(OutputPixel { taps_end: self.taps.len() as u32, total_weight });
        }
        self.is_dense = self.coordinates.windows(2).all(|pair| pair[1] == pair[0] + 1);
    }

    fn tap_every_pixel(&mut self, start: f64, end: f64) {
        for pixel in start.floor() as i64..end.ceil() as i64 {
            let share = end.min(pixel as f64 + 1.0) - start.max(pixel as f64);
            self.tap(pixel, (share * WHOLE_WEIGHT + 0.5) as u32);
        }
    }

    fn tap_evenly(&mut self, start: f64, end: f64, count: f64) {
        for index in (0..count as u32).map(f64::from) {
            // Golden-ratio offsets keep the samples from all meeting the same spot of their tiles.
            let offset = (0.5 + index * 0.618_034).fract();
            self.tap((start + (index + offset) / count * (end - start)).floor() as i64, 1);
        }
    }

    /// Adds a map pixel to the current output pixel. A pixel that two outputs share is sampled once.
    fn tap(&mut self, pixel: i64, weight: u32) {
        if weight > 0 {
            if self.coordinates.last().is_none_or(|&last| last < pixel) {
                self.coordinates.push(pixel);
            }
            self.taps.push(Tap { sample: self.coordinates.len() as u32 - 1, weight });
        }
    }

    pub fn output_count(&self) -> usize {
        self.outputs.len()
    }

    /// The indexes of the samples that lie in a range of map coordinates.
    #[inline]
    pub fn samples_in(&self, pixels: Range<i64>) -> Range<usize> {
        let count_before = |edge: i64| {
            if self.is_dense {
                (edge - self.coordinates[0]).clamp(0, self.coordinates.len() as i64) as usize
            } else {
                self.coordinates.partition_point(|&coordinate| coordinate < edge)
            }
        };
        count_before(pixels.start)..count_before(pixels.end)
    }

    /// The taps of each output pixel, and their total weight.
    #[inline]
    fn each_output(&self) -> impl Iterator<Item = (&[Tap], u32)> {
        let starts = std::iter::once(0).chain(self.outputs.iter().map(|output| output.taps_end));
        starts
            .zip(&self.outputs)
            .map(|(start, output)| (&self.taps[start as usize..output.taps_end as usize], output.total_weight))
    }

    /// Whether each output pixel is exactly two whole samples of its own.
    fn is_halved(&self) -> bool {
        let is_in_order = |(index, tap): (u32, &Tap)| tap.sample == index && tap.weight == WHOLE_WEIGHT as u32;
        (0..).zip(&self.taps).all(is_in_order) && self.each_output().all(|(taps, _)| taps.len() == 2)
    }

    /// Whether each output pixel is a single sample, so that nothing needs averaging.
    fn has_single_taps(&self) -> bool {
        self.taps.len() == self.outputs.len()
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
    pub fn window(&self) -> Area<MapPixel> {
        let first = |axis: &Axis| axis.coordinates[0];
        let end = |axis: &Axis| axis.coordinates[axis.coordinates.len() - 1] + 1;
        Area::new(Point::new(first(&self.across), first(&self.down)), Point::new(end(&self.across), end(&self.down)))
    }

    pub fn sample_count(&self) -> usize {
        self.across.coordinates.len() * self.down.coordinates.len()
    }

    /// Hashes the samples' spacing and weights, but not where on the map they are.
    pub fn hash_pattern(&self, hasher: &mut impl Hasher) {
        for axis in [&self.across, &self.down] {
            axis.coordinates.iter().for_each(|coordinate| hasher.write_i64(coordinate - axis.coordinates[0]));
            axis.taps.iter().for_each(|tap| hasher.write_u64(u64::from(tap.sample) << 32 | u64::from(tap.weight)));
        }
    }

    /// Averages composited samples into output pixels, row by row: first down each column, and then across.
    pub fn average(&mut self, samples: &[Rgba], pixels: &mut Vec<Rgba>) {
        pixels.clear();
        let width = self.across.coordinates.len();
        if self.across.has_single_taps() && self.down.has_single_taps() {
            // At full size each sample is exactly one output pixel, so one copy does it all.
            if samples.len() == self.across.taps.len() * self.down.taps.len() {
                return pixels.extend_from_slice(samples);
            }
            for row_tap in &self.down.taps {
                let row = &samples[row_tap.sample as usize * width..][..width];
                pixels.extend(self.across.taps.iter().map(|tap| row[tap.sample as usize]));
            }
            return;
        }
        if self.across.is_halved() && self.down.is_halved() {
            return average_squares(samples, width, pixels);
        }
        for (row_taps, row_weight) in self.down.each_output() {
            self.sums.clear();
            self.sums.resize(4 * width, 0);
            for tap in row_taps {
                let channels: &[u8] = bytemuck::cast_slice(&samples[tap.sample as usize * width..][..width]);
                // A weight is 256 at most, and 16-bit products vectorise well.
                for (sum, &channel) in self.sums.iter_mut().zip(channels) {
                    *sum += u32::from(u16::from(channel) * tap.weight as u16);
                }
            }
            let sums: &[[u32; 4]] = self.sums.as_chunks().0;
            for (column_taps, column_weight) in self.across.each_output() {
                // Plain loops over the channels become vector instructions in any build. `array::map` needs LTO for
                // that.
                let mut totals = [0_f32; 4];
                for tap in column_taps {
                    for (total, &sum) in totals.iter_mut().zip(&sums[tap.sample as usize]) {
                        // By way of i32, the conversion is one instruction.
                        *total += sum as i32 as f32 * tap.weight as f32;
                    }
                }
                let share = 1.0 / (row_weight as f32 * column_weight as f32);
                let channel = |index: usize| (totals[index] * share + 0.5) as u8;
                pixels.push(Rgba([channel(0), channel(1), channel(2), channel(3)]));
            }
        }
    }
}

/// Averages each square of 2x2 samples. This is what 16-pixel tiles need at the default zoom, and it is several times
/// quicker than the general loop.
fn average_squares(samples: &[Rgba], width: usize, pixels: &mut Vec<Rgba>) {
    const LANES: u32 = 0x00ff_00ff;
    for rows in samples.chunks_exact(2 * width) {
        let (upper, lower) = rows.split_at(width);
        for ([a, b], [c, d]) in upper.as_chunks().0.iter().zip(lower.as_chunks().0) {
            let word = |pixel: &Rgba| u32::from_le_bytes(pixel.0);
            // The mean is taken of two channels at a time, with 16 bits for each.
            let mean = |shift: u32| {
                let lanes = |pixel: &Rgba| word(pixel) >> shift & LANES;
                (lanes(a) + lanes(b) + lanes(c) + lanes(d) + 0x0002_0002) >> 2 & LANES
            };
            pixels.push(Rgba((mean(0) | mean(8) << 8).to_le_bytes()));
        }
    }
}
