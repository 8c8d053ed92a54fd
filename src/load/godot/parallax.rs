//! Layers that lag behind the camera, and repeat so that they never end.

use anyhow::Result;

use super::SceneLayer;
use super::files::Files;
use super::settings::Settings;
use super::tree::Node;
use crate::geometry::{Area, ExactVector, MapPixel, PlacementExt, union_of};
use crate::map::{Content, Parallax, PlacedImage};

/// A layer is repeated at most this many times along each axis, and in all.
const MOST_REPEATS: f64 = 256.0;
const MOST_COPIES: usize = 1 << 14;

#[derive(Clone, Copy)]
pub(super) struct Scrolling {
    pub parallax: Option<Parallax>,
    /// The distance from one copy of the layer to the next. It is 0 along an axis that does not repeat.
    period: ExactVector<MapPixel>,
}

impl Scrolling {
    pub fn of(node: &Node, files: &Files) -> Option<Self> {
        let (factor, period) = match node.class.as_str() {
            "Parallax2D" => (node.vector("scroll_scale", 1.0), node.vector("repeat_size", 0.0)),
            "ParallaxLayer" => (node.vector("motion_scale", 1.0), node.vector("motion_mirroring", 0.0)),
            _ => return None,
        };
        // A layer is where the scene has it when the game's view has its top left corner at 0,0.
        let view_center = files.viewport(node.is_godot_3()).to_vector().to_point() / 2.0;
        Some(Self {
            parallax: Parallax::new(factor, view_center),
            period: period.component_mul(node.vector("scale", 1.0)).abs(),
        })
    }
}

/// Adds copies of each repeating layer's pictures, over all that a view of the map can show of that layer.
pub(super) fn repeat(layers: &mut [SceneLayer], bounds: Area<MapPixel>, files: &mut Files) -> Result<()> {
    for SceneLayer { layer, scrolling, .. } in layers {
        let Some(Scrolling { parallax, period }) = scrolling.filter(|it| it.period != ExactVector::zero()) else {
            continue;
        };
        let Content::Objects { objects, images } = &layer.content else {
            files.context.not_drawn(format!("the repeats of the layer {}", layer.name));
            continue;
        };
        if images.items().is_empty() {
            continue;
        }
        let corners = [bounds.min, bounds.max].map(|corner| corner.to_f64());
        let displacements = corners.map(|corner| parallax.map_or(ExactVector::zero(), |it| it.displacement(corner)));
        let seen = displacements.iter().fold(bounds.to_f64(), |seen, &by| seen.union(&bounds.to_f64().translate(-by)));
        let own = union_of(images.items().iter().map(|image| image.bounds)).to_f64();
        let steps = |from: f64, to: f64, period: f64| {
            let step = |distance: f64| (distance / period).clamp(-MOST_REPEATS, MOST_REPEATS) as i64;
            if period > 0.0 { step(from).min(0)..=step(to).max(0) } else { 0..=0 }
        };
        let (back, forth) = (seen.min - own.max, seen.max - own.min);
        let shifts =
            steps(back.y, forth.y, period.y).flat_map(|y| steps(back.x, forth.x, period.x).map(move |x| (x, y)));
        let mut shifts = Vec::from_iter(shifts);
        // The original stays first, since its objects know their pictures by index.
        shifts.sort_by_key(|&(x, y)| x.abs().max(y.abs()));
        files.pictures.spend(shifts.len() as u64 / 16)?;
        shifts.truncate((MOST_COPIES / images.items().len().max(1)).max(1));
        let copy = |(x, y): (i64, i64), image: &PlacedImage| {
            let placement = image.placement.then_translate(period.component_mul((x as f64, y as f64).into()));
            PlacedImage { placement, bounds: placement.covered(), ..image.clone() }
        };
        let copies = Vec::from_iter(
            shifts.into_iter().flat_map(|shift| images.items().iter().map(move |image| copy(shift, image))),
        );
        files.pictures.spend(copies.len() as u64)?;
        layer.content = Content::objects(objects.items().to_vec(), copies);
    }
    Ok(())
}
