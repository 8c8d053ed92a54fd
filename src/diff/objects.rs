//! Finds the objects that differ between two versions of a level.

use foldhash::{HashMap, HashSet};

use super::nodes::NodeChanges;
use super::object_edits::{self, is_near};
use super::pairing::{Pair, Pairing};
use super::properties::NewIds;
use super::tilesets::TilesetPairs;
use super::{Edit, LevelPair, ObjectEdit, stacking};
use crate::geometry::{Area, AreaExt, ExactVector, MapPixel, TilePos, Vector};
use crate::map::{Content, Layer, Level, Object, PlacedImage, Shape};
use crate::search::{Identity, Likeness, Location, objects_in};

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

impl Change {
    pub(super) fn of(edit: &Edit) -> Self {
        match edit {
            Edit::Added => Self::Added,
            Edit::Removed => Self::Removed,
            _ => Self::Changed,
        }
    }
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
    /// How far the content of the object's level has moved from the old map to the new.
    pub(super) level_moved: Vector<MapPixel>,
    /// The place in the new map that shows the change.
    pub location: Location,
}

/// An object, with the level and the layer that hold it.
pub(super) struct Placed<'a> {
    pub level: &'a Level,
    pub layer: &'a Layer,
    pub object: &'a Object,
    /// The index of the layer in the new level. It is `None` if the layer was removed.
    new_layer: Option<usize>,
    location: Location,
    identity: Identity,
}

impl<'a> Placed<'a> {
    pub fn image(&self) -> Option<&'a PlacedImage> {
        let Content::Objects { images, .. } = &self.layer.content else { return None };
        images.items().get(self.object.image? as usize)
    }

    /// Returns the pixels at which the object is drawn, or at which the inspector lists it.
    fn reach(&self) -> Area<MapPixel> {
        let (layout, bounds) = (self.level.layout, self.object.bounds());
        let margin = match self.object.shape {
            Shape::Point => layout.tile / 3,
            Shape::Polyline => layout.tile,
            _ => Default::default(),
        };
        let own_tile = layout.tile_box(layout.tile_at(bounds.exact_center()));
        let drawn = self.image().map_or(bounds, |image| image.bounds);
        bounds.inflate(margin.width, margin.height).union(&own_tile).union(&drawn)
    }
}

fn all_of(level: &Level, level_index: usize, new_layer: impl Fn(usize) -> Option<usize>) -> Vec<Placed<'_>> {
    let placed = |(location, object): (Location, _)| {
        let (index, identity) = location.layer.zip(location.identity)?;
        Some(Placed { level, layer: &level.layers[index], object, new_layer: new_layer(index), location, identity })
    };
    objects_in(level, level_index).filter_map(placed).collect()
}

/// Returns the objects that differ, and the ids that references to the level's objects must now have.
pub(super) fn compare<'a>(
    level: LevelPair<'a>,
    layers: &Pairing<Layer>,
    tilesets: &TilesetPairs,
    mut nodes: Option<&mut NodeChanges<'a>>,
) -> (Vec<ObjectChange<'a>>, NewIds<'a>) {
    let new_layers: HashMap<usize, usize> = layers.indexes().map(Into::into).collect();
    let mut old = all_of(level.old, level.index, |index| new_layers.get(&index).copied());
    old.iter_mut().for_each(|placed| placed.identity = placed.identity.moved(level.carried(placed.object)));
    let new = all_of(level.new, level.index, Some);
    let pairing = pair(&old, &new, nodes.as_deref());
    let new_ids = new_ids(&pairing, &new);
    let mut restacked = restacked(&pairing, &old, &new);

    // An object that stays in its layer goes along with that layer's offset.
    let moved = |old: &Placed, new: &Placed| {
        let along =
            if old.new_layer == new.new_layer { new.layer.offset - old.layer.offset } else { ExactVector::zero() };
        (level.moved() + level.carried(old.object)).to_f64() + along
    };
    let change_of = |(index, pair): (usize, Pair<&Placed<'a>>)| {
        let (change, mut edits, moved_from) = match pair {
            Pair::Added(_) => (Change::Added, Vec::new(), None),
            Pair::Removed(_) => (Change::Removed, Vec::new(), None),
            Pair::Both(old, new) => {
                let moved = moved(old, new);
                let mut edits = object_edits::compare([old, new], moved, tilesets, &new_ids);
                edits.extend((old.new_layer != new.new_layer).then_some(ObjectEdit::MovedFromLayer(&old.layer.name)));
                edits.extend(restacked.remove(&index));
                let is_moved = !is_near(old.object.position + moved, new.object.position);
                (Change::Changed, edits, is_moved.then_some(old.object))
            }
        };
        let latest = pair.latest();
        if let Some(nodes) = &mut nodes {
            let objects = Pair::of(pair.before().map(|it| it.object), pair.after().map(|it| it.object))?;
            nodes.retell_object(objects, level.movement.takes_objects, &mut edits).then_some(())?;
        }
        let level_moved = level.moved() + level.carried(pair.before().unwrap_or(latest).object);
        let former_place = || Location::in_level(level.index, latest.location.bounds.translate(level_moved));
        (change != Change::Changed || !edits.is_empty()).then(|| ObjectChange {
            change,
            level: level.name,
            layer: &latest.layer.name,
            object: latest.object,
            tile: TilePos::of(
                latest.object.tile_in(if level.new.borrows_layout { level.new } else { latest.level }.layout),
            ),
            edits,
            moved_from,
            level_moved,
            location: pair.after().map_or_else(former_place, |new| new.location),
        })
    };
    let changes = pairing.pairs().filter_map(change_of).collect();
    (changes, new_ids)
}

fn pair<'p, 'a>(old: &'p [Placed<'a>], new: &'p [Placed<'a>], nodes: Option<&NodeChanges>) -> Pairing<'p, Placed<'a>> {
    let identities = |objects: &[Placed]| Vec::from_iter(objects.iter().map(|placed| placed.identity));
    let trusts_ids = Identity::keep_their_ids(&identities(old), &identities(new));
    let by_node = Pairing::new(old, new).by_each(|old| nodes?.new_index(old.object.node), |new| new.object.node);
    let has_node = |placed: &Placed| nodes.is_some() && placed.object.node.is_some();
    let by = |pairing: Pairing<'p, Placed<'a>>, likeness| {
        pairing.by(|placed| placed.identity.key(likeness, trusts_ids).filter(|_| !has_node(placed)))
    };
    Likeness::ALL.into_iter().fold(by_node, by)
}

fn new_ids<'a>(pairing: &Pairing<Placed<'a>>, new: &[Placed<'a>]) -> NewIds<'a> {
    let taken: HashSet<&str> = new.iter().map(|placed| placed.object.id.as_str()).collect();
    let entry = |(_, pair): (usize, Pair<&Placed<'a>>)| {
        let (old, new) = (pair.before()?.object.id.as_str(), pair.after().map(|new| new.object.id.as_str()));
        (!old.is_empty() && new.map_or(taken.contains(old), |new| new != old)).then_some((old, new))
    };
    pairing.pairs().filter_map(entry).collect()
}

/// Finds the objects that have passed one that they overlap in their layer's order. The keys are indexes into `new`.
fn restacked<'a>(
    pairing: &Pairing<Placed<'a>>,
    old: &[Placed<'a>],
    new: &[Placed<'a>],
) -> HashMap<usize, ObjectEdit<'a>> {
    let kept = Vec::from_iter(pairing.indexes().filter(|&[was, is]| old[was].new_layer == new[is].new_layer));
    let mut edits = HashMap::default();
    for layer in kept.chunk_by(|&[_, a], &[_, b]| new[a].new_layer == new[b].new_layer).filter(|it| !it.is_sorted()) {
        let mut old_order = Vec::from_iter(layer.iter().map(|&[was, _]| was));
        old_order.sort_unstable();
        let rank = |was: usize| old_order.partition_point(|&other| other < was);
        let things = Vec::from_iter(layer.iter().map(|&[was, is]| (rank(was), new[is].reach())));
        for [upper, lower] in stacking::swaps(&things) {
            // Of the two, the one that has travelled further through the order is the one that was moved.
            let distance = |index: usize| things[index].0.abs_diff(index);
            let is_raised = distance(upper) >= distance(lower);
            let [upper, lower] = [upper, lower].map(|index| layer[index][1]);
            if is_raised {
                edits.insert(upper, ObjectEdit::RaisedOver(new[lower].object.label()));
            } else {
                edits.insert(lower, ObjectEdit::LoweredUnder(new[upper].object.label()));
            }
        }
    }
    edits
}
