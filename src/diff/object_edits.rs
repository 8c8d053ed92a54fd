//! Finds what differs between two versions of one object.

use super::objects::Placed;
use super::properties::{self, NewIds};
use super::tilesets::TilesetPairs;
use super::{ObjectEdit, OldNew, images};
use crate::geometry::{ExactPoint, ExactVector, MapPixel, TilePos, rotation};
use crate::map::{Object, Text};

/// Lists every edit but a change of layer or of order. `moved` is how far the object's layer has taken it along.
pub(super) fn compare<'a>(
    [before, after]: [&Placed<'a>; 2],
    moved: ExactVector<MapPixel>,
    tilesets: &TilesetPairs,
    new_ids: &NewIds,
) -> Vec<ObjectEdit<'a>> {
    let (old, new) = (before.object, after.object);
    let Object {
        // The id serves to pair objects, and means nothing else.
        id: _,
        name,
        class,
        shape,
        position,
        // `is_same_when_turned` compares the outline.
        outline: _,
        color,
        visible,
        properties,
        rotation,
        opacity,
        is_hollow,
        tile,
        text,
        picture,
        // These are where the picture comes from, and the picture itself is compared.
        covered_tiles: _,
        // `Placed::image` looks the index up.
        image: _,
        // The place in the file is no part of the map.
        line: _,
        // The `nodes` module compares the node, and which file has made it.
        node: _,
        is_part: _,
    } = old;
    let mut edits = Vec::new();
    if !is_near(*position + moved, new.position) {
        // A borrowed layout may be another layer's in each version, and both places must count in one grid.
        let layout = if after.level.borrows_layout { after.level.layout } else { before.level.layout };
        let from = TilePos::of(old.tile_in(layout));
        let is_in_place =
            old.tile_in(after.level.layout.moved(-moved.round().to_i64())) == new.tile_in(after.level.layout);
        // An object that a shift has left behind has the tile that it had, so that tile would say nothing.
        let is_left_behind = from == TilePos::of(new.tile_in(after.level.layout));
        edits.push(if is_in_place || is_left_behind {
            ObjectEdit::MovedBy(new.position - *position - moved)
        } else {
            ObjectEdit::MovedFrom(from)
        });
    }
    edits.extend(OldNew::differing([name.as_str(), &new.name]).map(ObjectEdit::Name));
    edits.extend(OldNew::differing([class.as_str(), &new.class]).map(ObjectEdit::Class));

    let degrees = 180.0 - (180.0 - (new.rotation - rotation)).rem_euclid(360.0);
    // TMX keeps six figures of an angle, and JSON keeps them all.
    let is_turned = degrees.abs() > 1e-3;
    edits.extend(is_turned.then_some(ObjectEdit::Rotated(degrees)));
    let is_reshaped = !is_same_when_turned(old, new, degrees) || text.is_some() != new.text.is_some();
    if is_reshaped {
        let sizes = OldNew::differing([old.bounds().size(), new.bounds().size()]);
        edits.push(sizes.filter(|_| *shape == new.shape && !is_turned).map_or(ObjectEdit::Reshaped, ObjectEdit::Size));
    }

    let has_same_tile = match (tile, &new.tile) {
        (Some(old), Some(new)) => tilesets.is_same_tile(old, new),
        (old, new) => old.is_none() == new.is_none(),
    };
    edits.extend((!has_same_tile).then_some(ObjectEdit::Tile));
    // The image of a tile object follows from the object and its tileset. That of an entity has settings of its own.
    let has_same_image = match (before.image(), after.image()) {
        _ if picture.is_none() => true,
        (Some(old), Some(new)) if is_reshaped => images::has_same_look(old, new),
        (Some(old), Some(image)) => images::is_same(old, image, new.position - *position),
        (old, new) => old.is_none() == new.is_none(),
    };
    if !has_same_image || !images::is_same_picture(picture.as_deref(), new.picture.as_deref()) {
        edits.push(ObjectEdit::Picture);
    }

    edits.extend((*visible != new.visible).then_some(ObjectEdit::Visible(new.visible)));
    let opacities = OldNew { old: *opacity, new: new.opacity };
    edits.extend(((opacity - new.opacity).abs() > 1e-5).then_some(ObjectEdit::Opacity(opacities)));
    // A colour that comes from the layer is reported for the layer.
    edits.extend(OldNew::differing([*color, new.color]).filter(|_| after.layer.color.is_none()).map(ObjectEdit::Color));
    // A Tiled object is hollow just when it is a tile.
    edits.extend((*is_hollow != new.is_hollow && has_same_tile).then_some(ObjectEdit::Hollow(new.is_hollow)));
    if let (Some(old), Some(new)) = (text, &new.text) {
        edits.extend(text_edits(old, new));
    }
    edits.extend(properties::compare(properties, &new.properties, new_ids).into_iter().map(ObjectEdit::Property));
    edits
}

fn text_edits<'a>(old: &'a Text, new: &'a Text) -> impl Iterator<Item = ObjectEdit<'a>> {
    // The lines and their places follow from the words, the style and the outline.
    let Text { lines: _, to_map: _, color, style } = old;
    let settings = style.iter().zip(&new.style).filter_map(|((name, old), (_, new))| {
        Some(ObjectEdit::TextStyle(name, OldNew::differing([old.as_str(), new])?))
    });
    OldNew::differing([*color, new.color]).map(ObjectEdit::TextColor).into_iter().chain(settings)
}

/// TMX keeps six figures of a coordinate, and JSON keeps them all.
pub(super) fn is_near(a: ExactPoint<MapPixel>, b: ExactPoint<MapPixel>) -> bool {
    (a - b).length() <= (1e-5 * a.to_vector().length()).clamp(0.01, 0.4)
}

/// Lists an object's corners, measured from its position.
fn corners(object: &Object) -> impl Iterator<Item = ExactPoint<MapPixel>> {
    object.outline.iter().map(|&corner| corner - object.position.to_vector())
}

/// Whether two objects have the same shape, wherever they lie, once the old one is turned clockwise.
fn is_same_when_turned(old: &Object, new: &Object, degrees: f64) -> bool {
    let turn = rotation(degrees, ExactPoint::<MapPixel>::zero());
    old.shape == new.shape
        && old.outline.len() == new.outline.len()
        && corners(old).zip(corners(new)).all(|(old, new)| is_near(turn.transform_point(old), new))
}

/// Whether two collision shapes of a tile are the same.
pub(super) fn is_same_collision_shape(old: &Object, new: &Object) -> bool {
    let Object {
        name,
        class,
        position,
        color,
        properties,
        text,
        // `is_same_when_turned` compares the geometry.
        shape: _,
        outline: _,
        rotation: _,
        // Loaders give a collision shape none of these.
        id: _,
        visible: _,
        opacity: _,
        is_hollow: _,
        is_part: _,
        tile: _,
        picture: _,
        covered_tiles: _,
        line: _,
        image: _,
        node: _,
    } = old;
    (name, class, color) == (&new.name, &new.class, &new.color)
        && is_near(*position, new.position)
        && is_same_when_turned(old, new, 0.0)
        && properties::compare(properties, &new.properties, &NewIds::default()).is_empty()
        && match (text, &new.text) {
            (Some(old), Some(new)) => old.lines == new.lines && text_edits(old, new).next().is_none(),
            (old, new) => old.is_none() == new.is_none(),
        }
}
