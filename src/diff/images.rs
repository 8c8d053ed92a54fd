//! Compares two versions of an image that is placed on a map.

use crate::geometry::{Area, ExactPoint, ExactVector, MapPixel, UNIT_CORNERS};
use crate::map::{ImageSource, Picture, PlacedImage};

/// Whether the new image is the old one, moved by `moved`.
pub(super) fn is_same(old: &PlacedImage, new: &PlacedImage, moved: ExactVector<MapPixel>) -> bool {
    has_same_look(old, new) && is_in_place(old, new, moved)
}

/// Whether the new image lies where the old one does, once that is moved by `moved`.
pub(super) fn is_in_place(old: &PlacedImage, new: &PlacedImage, moved: ExactVector<MapPixel>) -> bool {
    let PlacedImage { source: _, placement, repeats: _, bounds, alpha: _, modulation: _, depth: _ } = old;
    // An image is placed on whole pixels, though its layer's offset may have a fraction.
    let is_near = |old: ExactPoint<MapPixel>, new: ExactPoint<MapPixel>| {
        let error = (old + moved - new).abs();
        error.x.max(error.y) < 1.0
    };
    let is_in_place = |corner| is_near(placement.transform_point(corner), new.placement.transform_point(corner));
    // The bounds of an image that repeats have no end along one axis or both.
    let has_same_edges = |old: Area<MapPixel>, new: Area<MapPixel>| {
        let edges = |area: Area<MapPixel>| [area.min.x, area.min.y, area.max.x, area.max.y];
        let steps = [moved.x, moved.y, moved.x, moved.y];
        let is_kept =
            |((old, new), step): ((i64, i64), f64)| old == new || (old as f64 + step - new as f64).abs() < 1.0;
        edges(old).into_iter().zip(edges(new)).zip(steps).all(is_kept)
    };
    UNIT_CORNERS.into_iter().all(is_in_place) && has_same_edges(*bounds, new.bounds)
}

/// Whether two images show the same, wherever they lie and however large they are.
pub(super) fn has_same_look(old: &PlacedImage, new: &PlacedImage) -> bool {
    let PlacedImage { source, placement: _, repeats, bounds: _, alpha, modulation, depth } = old;
    let has_same_source = match (source, &new.source) {
        (ImageSource::Picture(old), ImageSource::Picture(new)) => is_same_picture(Some(old), Some(new)),
        // The tile of an object is compared with its object, and the tile's picture with its tileset.
        (ImageSource::Tile { tileset: _, id: _ }, other) | (other, ImageSource::Tile { tileset: _, id: _ }) => {
            matches!(other, ImageSource::Tile { .. })
        }
    };
    has_same_source && (*repeats, *alpha, *modulation, depth.z) == (new.repeats, new.alpha, new.modulation, new.depth.z)
}

pub(super) fn is_same_picture(old: Option<&Picture>, new: Option<&Picture>) -> bool {
    old.zip(new).map_or(old.is_none() == new.is_none(), |(old, new)| old.as_ref().looks_like(new.as_ref()))
}
