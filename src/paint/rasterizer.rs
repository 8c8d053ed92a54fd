//! Finds which samples of a row lie inside a shape, and which on its line.

use super::shapes::DrawShape;
use crate::geometry::{ExactPoint, MapPixel};
use crate::map::{Rgba, crossing};

type Edge = [ExactPoint<MapPixel>; 2];

/// A scanline rasterizer for shapes. It keeps its lists between calls only to save allocations.
#[derive(Default)]
pub(super) struct Rasterizer {
    /// The shape's edges that come near the rows to be drawn.
    edges: Vec<Edge>,
    /// For each sample of the row, whether an odd number of edges pass between it and the sample before.
    is_past_edge: Vec<bool>,
    is_on_line: Vec<bool>,
}

impl Rasterizer {
    /// Draws a shape. `xs` is the map's x of each sample in a row. `rows` gives the map's y of each row, and its
    /// samples.
    pub fn draw<'a>(&mut self, draw: &DrawShape, xs: &[i64], rows: impl Iterator<Item = (i64, &'a mut [Rgba])>) {
        let reach = draw.line_width;
        let area = draw.area.to_f64();
        self.edges.clear();
        self.edges.extend(draw.edges().filter(|&edge| meets_band(edge, area.min.y - reach, area.max.y + reach)));
        let count_left_of = |x: f64| xs.partition_point(|&sample| sample as f64 + 0.5 < x);
        for (y, row) in rows {
            let y = y as f64 + 0.5;
            for flags in [&mut self.is_past_edge, &mut self.is_on_line] {
                flags.clear();
                flags.resize(xs.len() + 1, false);
            }
            for &edge in &self.edges {
                if let Some(x) = crossing(edge, y) {
                    self.is_past_edge[count_left_of(x)] ^= true;
                }
                // The line is what a square pen would draw along the edge.
                if reach > 0.0 && meets_band(edge, y - reach, y + reach) {
                    let [left, right] = extent_in_band(edge, y - reach, y + reach);
                    self.is_on_line[count_left_of(left - reach)..count_left_of(right + reach)].fill(true);
                }
            }
            let is_closed = draw.shape.is_closed();
            let mut is_inside = false;
            for ((sample, is_past_edge), &is_on_line) in row.iter_mut().zip(&self.is_past_edge).zip(&self.is_on_line) {
                is_inside ^= is_closed && *is_past_edge;
                if is_on_line && (is_inside || !is_closed) {
                    *sample = draw.line.over(*sample);
                } else if is_inside {
                    *sample = draw.fill.over(*sample);
                }
            }
        }
    }
}

fn meets_band([from, to]: Edge, top: f64, bottom: f64) -> bool {
    from.y.max(to.y) > top && from.y.min(to.y) < bottom
}

/// The least and the greatest x of the part of an edge that lies between two horizontal lines.
fn extent_in_band([from, to]: Edge, top: f64, bottom: f64) -> [f64; 2] {
    let x_at = |end: ExactPoint<MapPixel>| match end.y.clamp(top, bottom) {
        y if y == end.y => end.x,
        y => from.lerp(to, (y - from.y) / (to.y - from.y)).x,
    };
    [x_at(from).min(x_at(to)), x_at(from).max(x_at(to))]
}
