//! This module saves the picture of `diff -o`.

use std::path::Path;

use anyhow::Result;
use tilescroll::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapCell, Size};
use tilescroll::render::Rendering;
use tilescroll::{Look, Scale};

use crate::cli::args::{DiffArgs, ZoomArg};
use crate::cli::picture;
use crate::cli::render::with_advice;
use crate::comparison::Comparison;

/// The picture shows this many tiles around the changes.
const MARGIN_TILES: i64 = 8;
/// Unless a zoom is given, each side of the picture is at full size, or as large as fits in this many cells.
const PICTURE_ROOM: Size<MapCell> = Size::new(1600, 800);

/// Saves a picture with the old map on the left and the new one on the right, each cut to the changes and their surroundings.
/// The two `captions` may be empty.
pub(super) fn save(
    comparison: &Comparison,
    args: &DiffArgs,
    look: Look,
    captions: [&str; 2],
    output: &Path,
) -> Result<()> {
    let (old, new) = (&comparison.old.map, &comparison.new.map);
    let margin = new.layout().tile_size() * MARGIN_TILES;
    let mut shown = comparison.bounds().inflate(margin.width, margin.height).clip(old.bounds().union(&new.bounds()));
    let zoom = match args.look.zoom {
        Some(ZoomArg::Columns(zoom)) => zoom,
        _ => Scale::zoom_to_fit(new, shown.size(), PICTURE_ROOM).min(new.full_size_zoom()),
    };
    if let Some(at) = args.look.at {
        let corner = Scale::of(new, zoom).to_pixels(ExactPoint::new(at.x as f64, at.y as f64)).containing();
        shown = Area::new(corner.clamp(new.bounds().min, new.bounds().max - Size::splat(1)), new.bounds().max);
    }
    // Tiles of another size must still come out at one scale.
    let [old_picture, new_picture] = [&comparison.old, &comparison.new].map(|side| {
        let zoom = zoom * side.map.full_size_zoom() / new.full_size_zoom();
        with_advice(Rendering::of_pixels(&side.map, Look { zoom, ..side.look(&look) }, shown))
    });
    let mut pictures = [old_picture?, new_picture?];
    pictures.iter_mut().zip(captions).for_each(|(picture, caption)| picture.set_caption(caption));
    picture::save(&mut pictures, output)
}
