//! Where a `PathFollow2D` stands. Godot puts it on its parent's curve, whatever position the file has for it.

use anyhow::Result;

use super::files::Files;
use super::settings::Settings;
use super::tree::Node;
use crate::geometry::{ExactPoint, ExactVector, MapPixel};

/// Each Bézier segment is measured as this many straight lines.
const LINES_IN_A_SEGMENT: u32 = 16;

/// A point on a curve, and the direction that the curve has there.
pub(super) struct OnCurve {
    pub position: ExactVector<MapPixel>,
    pub direction: ExactVector<MapPixel>,
}

pub(super) fn place(follower: &Node, path: &Node, files: &mut Files) -> Result<Option<OnCurve>> {
    let Some(curve) = files.resource(path.get("curve"))? else { return Ok(None) };
    let numbers = curve.get("_data").and_then(|data| Some(data.get("points")?.points())).unwrap_or_default();
    files.pictures.spend(numbers.len() as u64)?;
    // Each point is saved as its handle on the way in, its handle on the way out, and its position.
    let segments = numbers.as_chunks::<3>().0.windows(2).map(|ends| {
        let [[_, out, start], [into, _, end]] = [ends[0], ends[1]];
        [start, start + out.to_vector(), end + into.to_vector(), end]
    });
    let along = |controls| {
        (0..=LINES_IN_A_SEGMENT).map(move |step| bezier(controls, f64::from(step) / f64::from(LINES_IN_A_SEGMENT)))
    };
    let mut points = Vec::from_iter(segments.flat_map(along));
    points.dedup();

    let mut left = follower.number(if follower.is_godot_3() { "offset" } else { "progress" }, 0.0).max(0.0);
    let mut found = None;
    for line in points.windows(2) {
        let (direction, length) = ((line[1] - line[0]).normalize(), (line[1] - line[0]).length());
        found = Some(OnCurve { position: line[0].to_vector() + direction * left.min(length), direction });
        left -= length;
        if left <= 0.0 {
            break;
        }
    }
    Ok(found)
}

fn bezier([a, b, c, d]: [ExactPoint<MapPixel>; 4], share: f64) -> ExactPoint<MapPixel> {
    let [ab, bc, cd] = [a.lerp(b, share), b.lerp(c, share), c.lerp(d, share)];
    ab.lerp(bc, share).lerp(bc.lerp(cd, share), share)
}
