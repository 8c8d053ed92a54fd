//! The pictures of sprites, at the frame that the scene was saved with.

use anyhow::Result;

use super::files::Files;
use super::settings::{ExactArea, Setting, Settings};
use super::state::State;
use super::textures::{self, Texture};
use super::tree::Node;
use crate::geometry::{ExactPoint, ExactVector, MapPixel, upright};
use crate::map::{Depth, Flips, PlacedImage};

/// A region may repeat its texture this many times. A game may make one all but endless, for a sea or a sky.
const MOST_REPEATS: f64 = 65_536.0;

/// Returns a sprite's picture. One whose region repeats its texture has a picture for each repeat.
pub(super) fn images(sprite: &Node, state: &State, depth: Depth, files: &mut Files) -> Result<Vec<PlacedImage>> {
    let texture = if sprite.class.starts_with("Animated") {
        frame(sprite, files)?
    } else {
        textures::load(sprite.get("texture"), files)?.texture
    };
    let Some(texture) = texture else { return Ok(Vec::new()) };
    let region = region(sprite, &texture);
    let size = region.size().to_vector();
    let corner =
        sprite.vector("offset", 0.0) - if sprite.flag("centered", true) { size / 2.0 } else { ExactVector::zero() };
    let flips = Flips::of(sprite.flag("flip_h", false), sprite.flag("flip_v", false), false);
    // This takes the texture's pixels to the scene's. A flip turns the region in its place.
    let to_scene = flips
        .about_origin()
        .pre_translate(-region.center().to_vector())
        .then_translate(corner + size / 2.0)
        .then(&state.transform);

    let modulation = state.modulation.times(sprite.modulation("self_modulate"));
    let is_repeated = sprite.flag("region_enabled", false) && (state.repeats_textures || texture.repeats);
    let period = texture.frame.size().to_vector().max(ExactVector::one());
    let copies = if is_repeated {
        let in_copies = |corner: ExactPoint<MapPixel>| corner.to_vector().component_div(period).to_point();
        ExactArea::new(in_copies(region.min), in_copies(region.max)).round_out()
    } else {
        ExactArea::from_size((1.0, 1.0).into())
    };
    if copies.is_empty() {
        return Ok(Vec::new());
    }
    if copies.area() > MOST_REPEATS {
        files.context.not_drawn(format!("the sprite {}, which repeats its texture too often", sprite.name));
        return Ok(Vec::new());
    }
    let copies = copies.to_i64();
    let mut images = Vec::new();
    for (x, y) in copies.y_range().flat_map(|y| copies.x_range().map(move |x| (x, y))) {
        let shift = period.component_mul((x as f64, y as f64).into());
        files.pictures.spend(1)?;
        if let Some((picture, shown)) = texture.part(region.translate(-shift)).picture() {
            let placement = upright(region.min + shown.min.to_vector(), shown.size()).then(&to_scene);
            images.push(PlacedImage { modulation, depth, ..PlacedImage::new(picture, placement) });
        }
    }
    Ok(images)
}

/// The texture of an animated sprite's frame.
fn frame(sprite: &Node, files: &mut Files) -> Result<Option<Texture>> {
    let Some(resource) = files.resource(sprite.get("sprite_frames").or(sprite.get("frames")))? else { return Ok(None) };
    let name = sprite.string("animation").unwrap_or("default");
    let mut animations = resource.get("animations").into_iter().flat_map(Setting::items);
    let Some(animation) = animations.find(|animation| animation.string("name") == Some(name)) else { return Ok(None) };
    let frames = animation.get("frames").into_iter().flat_map(Setting::items);
    let Some(frame) = frames.take(sprite.number("frame", 0.0) as usize + 1).last() else { return Ok(None) };
    // A frame of Godot 3 is a bare texture.
    Ok(textures::load(frame.get("texture").or(Some(frame)), files)?.texture)
}

/// The part of its texture that a sprite shows.
fn region(sprite: &Node, texture: &Texture) -> ExactArea {
    let whole = if sprite.flag("region_enabled", false) {
        sprite.rectangle("region_rect")
    } else {
        ExactArea::from_size(texture.frame.size())
    };
    if sprite.class.starts_with("Animated") {
        return whole;
    }
    let [columns, rows] = ["hframes", "vframes"].map(|key| sprite.number(key, 1.0).floor().max(1.0));
    let frame = sprite.number("frame", 0.0).floor();
    let size = whole.size().to_vector().component_div(ExactVector::new(columns, rows));
    let corner = whole.min + size.component_mul(ExactVector::new(frame % columns, (frame / columns).floor()));
    ExactArea::from_origin_and_size(corner, size.to_size())
}
