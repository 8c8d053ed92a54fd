//! Finds the objects that differ between two versions of a level.

use foldhash::HashMap;

use super::pairing::{Pair, Pairing};
use super::settings::property_edits;
use super::tilesets::TilesetPairs;
use super::{LevelPair, ObjectEdit, OldNew};
use crate::geometry::{ExactPoint, MapPixel, TilePos, rotation};
use crate::map::{Layer, Level, Object};
use crate::search::{Likeness, Location, objects_in};

/// Whether something was added, removed or changed.
///
/// ```
/// use tilescroll::{Map, diff::Change, diff::Diff};
///
/// let old = Map::open("maps/glade/glade.tmx")?;
/// let mut new = old.clone();
/// new.remove_objects(|object| object.name == "Fox");
/// assert_eq!(Diff::new(&old, &new).objects[0].change, Change::Removed);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// Only the new map has the thing.
    Added,
    /// Only the old map has the thing.
    Removed,
    /// The thing was moved or edited.
    Changed,
}

/// An object that differs.
///
/// ```
/// use tilescroll::{Map, diff::Diff};
///
/// let old = Map::open("maps/glade/glade.tmx")?;
/// let mut new = old.clone();
/// new.remove_objects(|object| object.name == "Fox");
/// assert_eq!(Diff::new(&old, &new).objects[0].object.name, "Fox");
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObjectChange<'a> {
    /// Whether the object was added, removed or changed.
    pub change: Change,
    /// The name of the object's level, if the map is a world.
    pub level: Option<&'a str>,
    /// The name of the object's layer.
    pub layer: &'a str,
    /// The object as it is now, or as it was if it has been removed.
    pub object: &'a Object,
    /// The object's place in its level's own tiles.
    pub tile: TilePos,
    /// The edits list each thing that differs in a changed object.
    pub edits: Vec<ObjectEdit<'a>>,
    /// The old version of the object, if it has been moved.
    pub(super) moved_from: Option<&'a Object>,
    /// The place in the new map that shows the change.
    pub location: Location,
}

/// An object, with the level and the layer that hold it.
struct Placed<'a> {
    level: &'a Level,
    layer: &'a Layer,
    object: &'a Object,
    location: Location,
}

impl Placed<'_> {
    /// The position counts from the level's own origin, so that moving a level does not move its objects.
    fn position(&self) -> ExactPoint<MapPixel> {
        self.object.position - self.level.layout.origin.to_f64().to_vector()
    }

    fn tile(&self) -> TilePos {
        TilePos::of(self.object.tile_in(self.level.layout))
    }
}

fn all_of(level: &Level, level_index: usize) -> Vec<Placed<'_>> {
    let placed = |(location, object): (Location, _)| {
        Some(Placed { level, layer: &level.layers[location.layer?], object, location })
    };
    objects_in(level, level_index).filter_map(placed).collect()
}

/// `new_layer_names` has the new name of each old layer that is still there.
pub(super) fn compare<'a>(
    level: LevelPair<'a>,
    new_layer_names: &HashMap<&str, &str>,
    tilesets: &TilesetPairs,
) -> Vec<ObjectChange<'a>> {
    let old = all_of(level.old, level.index);
    let new = all_of(level.new, level.index);
    let pairing = Likeness::ALL.into_iter().fold(Pairing::new(&old, &new), |pairing, likeness| {
        pairing.by(|placed| placed.location.identity?.key(likeness))
    });
    let change_of = |pair: Pair<&Placed<'a>>| {
        let (change, edits) = match pair {
            Pair::Added(_) => (Change::Added, Vec::new()),
            Pair::Removed(_) => (Change::Removed, Vec::new()),
            Pair::Both(old, new) => (Change::Changed, edits(old, new, new_layer_names, tilesets)),
        };
        let latest = pair.latest();
        let moved_from = pair.before().filter(|old| !is_near(old.position(), latest.position()));
        (change != Change::Changed || !edits.is_empty()).then(|| ObjectChange {
            change,
            level: level.name,
            layer: &latest.layer.name,
            object: latest.object,
            tile: latest.tile(),
            edits,
            moved_from: moved_from.map(|old| old.object),
            location: pair.after().map_or(Location::in_level(level.index, latest.location.bounds), |new| new.location),
        })
    };
    pairing.pairs().filter_map(|(_, pair)| change_of(pair)).collect()
}

fn edits<'a>(
    before: &Placed<'a>,
    after: &Placed<'a>,
    new_layer_names: &HashMap<&str, &str>,
    tilesets: &TilesetPairs,
) -> Vec<ObjectEdit<'a>> {
    let both @ [old, new] = [before.object, after.object];
    let mut edits = Vec::new();
    if !is_near(before.position(), after.position()) {
        let (from, by) = (before.tile(), after.position() - before.position());
        edits.push(if from == after.tile() { ObjectEdit::MovedBy(by) } else { ObjectEdit::MovedFrom(from) });
    }
    if new_layer_names.get(before.layer.name.as_str()) != Some(&after.layer.name.as_str()) {
        edits.push(ObjectEdit::MovedFromLayer(&before.layer.name));
    }
    edits.extend(OldNew::differing(both.map(|object| object.name.as_str())).map(ObjectEdit::Name));
    edits.extend(OldNew::differing(both.map(|object| object.class.as_str())).map(ObjectEdit::Class));
    if let Some(degrees) = turn(old, new) {
        edits.push(ObjectEdit::Rotated(degrees));
    } else if !is_same_shape(old, new) {
        let sizes = OldNew::differing(both.map(|object| object.bounds().size())).filter(|_| old.shape == new.shape);
        edits.push(sizes.map_or(ObjectEdit::Reshaped, ObjectEdit::Size));
    }
    let has_same_tile = match (&old.tile, &new.tile) {
        (Some(old), Some(new)) => tilesets.is_same_tile(old, new),
        (old, new) => old.is_none() == new.is_none(),
    };
    if !has_same_tile {
        edits.push(ObjectEdit::Tile);
    }
    if old.visible != new.visible {
        edits.push(ObjectEdit::Visible(new.visible));
    }
    edits.extend(property_edits(&old.properties, &new.properties).map(ObjectEdit::Property));
    edits
}

/// TMX keeps six figures of a coordinate, and JSON keeps them all.
fn is_near(a: ExactPoint<MapPixel>, b: ExactPoint<MapPixel>) -> bool {
    (a - b).length() <= (1e-5 * a.to_vector().length()).clamp(0.01, 0.4)
}

/// Lists an object's corners, measured from its position.
fn corners(object: &Object) -> impl Iterator<Item = ExactPoint<MapPixel>> {
    object.outline.iter().map(|&corner| corner - object.position.to_vector())
}

/// Whether two objects have the same shape, wherever they lie.
fn is_same_shape(old: &Object, new: &Object) -> bool {
    is_same_when_turned(old, new, 0.0)
}

fn is_same_when_turned(old: &Object, new: &Object, degrees: f64) -> bool {
    let turn = rotation(degrees, ExactPoint::<MapPixel>::zero());
    old.shape == new.shape
        && old.outline.len() == new.outline.len()
        && corners(old).zip(corners(new)).all(|(old, new)| is_near(turn.transform_point(old), new))
}

/// How many degrees clockwise an object has turned about its position, if that is all that its shape has done.
fn turn(old: &Object, new: &Object) -> Option<f64> {
    let (before, after) = corners(old).zip(corners(new)).find(|(old, new)| !is_near(*old, *new))?;
    let (before, after) = (before.to_vector(), after.to_vector());
    let degrees = before.cross(after).atan2(before.dot(after)).to_degrees();
    is_same_when_turned(old, new, degrees).then_some(degrees)
}

pub(super) fn is_same_outline(old: &Object, new: &Object) -> bool {
    is_near(old.position, new.position) && is_same_shape(old, new)
}
