//! Paints the textures that a scene describes as gradients. Games use them for skies, shadows and marks.

use anyhow::Result;

use super::files::{Files, Section};
use super::settings::{Setting, Settings};
use crate::geometry::{ExactVector, MapPixel};
use crate::map::{Image, Rgba};

/// The colours of a `Gradient`, by their offsets from 0 to 1.
struct Gradient {
    stops: Vec<(f64, [f64; 4])>,
    is_stepped: bool,
}

/// `texture` is a `GradientTexture1D` or a `GradientTexture2D`.
pub(super) fn paint(texture: &Section, files: &mut Files) -> Result<Option<Image>> {
    let Some(gradient) = files.resource(texture.get("gradient"))?.as_ref().map(Gradient::of) else { return Ok(None) };
    let is_2d = texture.class().ends_with("2D");
    let side = |key: &str, default: f64| texture.number(key, default).clamp(1.0, 16384.0) as usize;
    let (width, height) = if is_2d { (side("width", 64.0), side("height", 64.0)) } else { (side("width", 256.0), 1) };
    files.context.pixels.spend((width * height) as u64)?;
    let from = texture.vector("fill_from", 0.0);
    let to: ExactVector<MapPixel> = texture.get("fill_to").and_then(Setting::numbers).unwrap_or([1.0, 0.0]).into();
    let (span, fill, repeat) = (to - from, texture.number("fill", 0.0) as i64, texture.number("repeat", 0.0) as i64);
    let color_at = |index: usize| {
        let share = |pixel: usize, length: usize| pixel as f64 / (length - 1).max(1) as f64;
        let at = ExactVector::new(share(index % width, width), share(index / width, height)) - from;
        let offset = match fill {
            _ if span == ExactVector::zero() => 0.0,
            1 => at.length() / span.length(),
            2 => at.x.abs().max(at.y.abs()) / span.x.abs().max(span.y.abs()),
            _ => at.dot(span) / span.square_length(),
        };
        gradient.color_at(match repeat {
            1 => offset.rem_euclid(1.0),
            2 => 1.0 - (offset.abs() % 2.0 - 1.0).abs(),
            _ => offset.clamp(0.0, 1.0),
        })
    };
    Ok(Some(Image::new(width, (0..width * height).map(color_at).collect())))
}

impl Gradient {
    fn of(resource: &Section) -> Self {
        let numbers = |key: &str, default: &[f64]| {
            resource.get(key).map_or(default.to_vec(), |list| list.items().filter_map(Setting::number).collect())
        };
        let (offsets, channels) =
            (numbers("offsets", &[0.0, 1.0]), numbers("colors", &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0]));
        let mut stops = Vec::from_iter(offsets.into_iter().zip(channels.as_chunks().0.iter().copied()));
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { stops, is_stepped: resource.number("interpolation_mode", 0.0) == 1.0 }
    }

    fn color_at(&self, offset: f64) -> Rgba {
        let next = self.stops.partition_point(|&(own, _)| own <= offset);
        let channels = match (next.checked_sub(1).map(|last| self.stops[last]), self.stops.get(next)) {
            (Some((start, before)), Some(&(end, after))) if !self.is_stepped => std::array::from_fn(|index| {
                before[index] + (after[index] - before[index]) * (offset - start) / (end - start)
            }),
            (Some((_, color)), _) | (None, Some(&(_, color))) => color,
            (None, None) => [0.0, 0.0, 0.0, 1.0],
        };
        Rgba::from_straight(channels.map(|channel| (channel * 255.0).round() as u8))
    }
}
