//! This module saves the picture of `diff -o`.

use std::path::Path;

use anyhow::Result;
use tilescroll::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapCell, MapPixel, Size, Vector};
use tilescroll::render::Rendering;
use tilescroll::{Look, Scale};

use crate::cli::args::{DiffArgs, ZoomArg};
use crate::cli::picture;
use crate::cli::render::with_advice;
use crate::comparison::Comparison;

/// The picture shows this many tiles around the changes.
const MARGIN_TILES: i64 = 8;
/// The picture reaches at most this many tiles beyond the maps, or one stray object would shrink them to nothing.
const MOST_TILES_OFF_MAP: i64 = 64;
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
    let new = &comparison.new.map;
    let Crop { mut shown, shift } = Crop::of(comparison);
    let zoom = match args.look.zoom {
        Some(ZoomArg::Columns(zoom)) => zoom,
        _ => Scale::zoom_to_fit(new, shown.size(), PICTURE_ROOM).min(new.full_size_zoom()),
    };
    if let Some(at) = args.look.at {
        let corner = Scale::of(new, zoom).to_pixels(ExactPoint::new(at.x as f64, at.y as f64)).containing();
        shown = Area::new(corner.clamp(new.bounds().min, new.bounds().max - Size::splat(1)), new.bounds().max);
    }
    let sides = [(&comparison.old, shown.translate(-shift)), (&comparison.new, shown)];
    // Tiles of another size must still come out at one scale.
    let [old_picture, new_picture] = sides.map(|(side, shown)| {
        let zoom = zoom * side.map.full_size_zoom() / new.full_size_zoom();
        with_advice(Rendering::of_pixels(&side.map, Look { zoom, ..side.look(&look) }, shown))
    });
    let mut pictures = [old_picture?, new_picture?];
    pictures.iter_mut().zip(captions).for_each(|(picture, caption)| picture.set_caption(caption));
    picture::save(&mut pictures, output)
}

/// A crop is the part of the two maps that the picture shows.
struct Crop {
    /// These are pixels of the new map.
    shown: Area<MapPixel>,
    /// The marked content has moved this far from the old map to the new, as it does in a resize with an offset.
    shift: Vector<MapPixel>,
}

impl Crop {
    /// Takes in the marks of both sides, or the whole of both maps if no change has a place.
    fn of(Comparison { old, new, .. }: &Comparison) -> Self {
        let (old_marks, new_marks) = (old.marks.bounds(), new.marks.bounds());
        let shift = new_marks.min - old_marks.min;
        let maps = new.map.bounds().union(&old.map.bounds().translate(shift));
        let tile = new.map.layout().tile_size();
        let reach = tile * MOST_TILES_OFF_MAP;
        let marks = new_marks.union(&old_marks.translate(shift)).clip(maps.inflate(reach.width, reach.height));
        if marks.is_empty() {
            return Self { shown: maps, shift };
        }
        // A mark beyond the maps gets a tile of room, since a point is drawn larger than it is.
        let room = if maps.contains_box(&marks) { maps } else { maps.union(&marks.inflate(tile.width, tile.height)) };
        let margin = tile * MARGIN_TILES;
        Self { shown: marks.inflate(margin.width, margin.height).clip(room), shift }
    }
}
