//! Tells which object of one version of a map is which object of another. `diff`, searches and the history all go by it.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::geometry::{ExactPointExt, MapPixel, Point, Vector};
use crate::map::{Layer, Level, Object, Property, PropertyKind};

/// What an object is known by, apart from its index. Its parts are hashes, so it is small and outlives its map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Identity {
    /// The hash of the object's id. Old files have no ids.
    id: Option<u64>,
    /// The hash of the object's name and class.
    names: u64,
    /// The position counts from the layer's origin, so that moving a level or a layer does not move its objects.
    position: Point<MapPixel>,
    /// The hash of the object's size.
    size: u64,
    /// The hash of the object's layer, tile and properties, which tell two doors on one tile apart.
    content: u64,
    /// The hashes of the objects before and after it in its layer. One of those gets its id when the ids shift.
    neighbors: [u64; 2],
}

/// What two versions of an object may have in common. A spot is a position and a size.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Likeness {
    Everything,
    /// The object was renumbered, or was deleted and made again.
    AllButId,
    AllButContent,
    AllButSpot,
    NamesAndSpot,
    Id,
    /// This likeness counts only where ids do not, as do the two after it.
    NamesAndContent,
    Names,
    Spot,
}

impl Likeness {
    /// The likenesses are tried in this order, the surest first.
    pub const ALL: [Self; 9] = [
        Self::Everything,
        Self::AllButId,
        Self::AllButContent,
        Self::AllButSpot,
        Self::NamesAndSpot,
        Self::Id,
        Self::NamesAndContent,
        Self::Names,
        Self::Spot,
    ];
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl Identity {
    /// Returns the identity of the object that has this index in a layer of a level.
    pub fn of(level: &Level, layer: &Layer, index: usize) -> Self {
        let origin = level.origin().to_f64().to_vector() + layer.offset;
        let position = |object: &Object| (object.position - origin).nearest();
        let names = |object: &Object| hash((&object.name, &object.class));
        let neighbor = |index: usize| layer.objects().get(index).map_or(0, |it| hash((names(it), position(it))));
        let object = &layer.objects()[index];
        // References change with the ids, and the order of properties changes with the format.
        let values = object.properties.iter().filter(|property| !matches!(property.kind, PropertyKind::Object));
        let properties = values.map(|Property { name, text, .. }| hash((name, text))).fold(0, u64::wrapping_add);
        Self {
            id: (!object.id.is_empty()).then(|| hash(&object.id)),
            names: names(object),
            position: position(object),
            // A tile object may take its size from its image, which a search does not read. Only tile objects and
            // entities are hollow.
            size: if object.is_hollow { 0 } else { hash(object.bounds().size()) },
            content: hash((&layer.name, object.tile.as_ref().map(|tile| (tile.id, tile.flips.0)), properties)),
            neighbors: [index.wrapping_sub(1), index + 1].map(neighbor),
        }
    }

    /// Returns the identity that the object has once its level's whole content has been moved.
    pub fn moved(self, by: Vector<MapPixel>) -> Self {
        Self { position: self.position + by, ..self }
    }

    fn spot(self) -> u64 {
        hash((self.position, self.size))
    }

    /// Two objects are alike in this way if they both have a key, and it is the same.
    pub fn key(self, likeness: Likeness, trusts_ids: bool) -> Option<[u64; 4]> {
        let Self { names, content, .. } = self;
        let (id, spot) = (self.id.filter(|_| trusts_ids), self.spot());
        match likeness {
            Likeness::Everything => Some([id.unwrap_or(0), names, spot, content]),
            Likeness::AllButId => Some([0, names, spot, content]),
            Likeness::AllButContent => id.map(|id| [id, names, spot, 0]),
            Likeness::AllButSpot => id.map(|id| [id, names, 0, content]),
            Likeness::NamesAndSpot => Some([0, names, spot, 0]),
            Likeness::Id => id.map(|id| [id, 0, 0, 0]),
            Likeness::NamesAndContent => id.is_none().then_some([0, names, 0, content]),
            Likeness::Names => id.is_none().then_some([0, names, 0, 0]),
            Likeness::Spot => id.is_none().then_some([0, 0, spot, 0]),
        }
    }

    /// Whether ids mean the same objects in two versions of a level.
    ///
    /// Editors never give one object's id to another, but scripts number objects by their order. That shows in an
    /// object that is unmistakable without its id, and has lost that id to another object or taken another's.
    pub fn keep_their_ids(old: &[Self], new: &[Self]) -> bool {
        let [old_ids, new_ids] = [old, new].map(|all| unique_by(all, |identity| identity.id));
        let is_renumbered = |was: Self, is: Self| {
            // An id that has stayed in one spot belongs to an object that was renamed.
            let is_reused = |own: Self, ids: &HashMap<u64, Option<Self>>| {
                own.id
                    .and_then(|id| *ids.get(&id)?)
                    .is_some_and(|other| other.spot() != own.spot() || was.spot() == is.spot())
            };
            was.id != is.id && (is_reused(was, &new_ids) || is_reused(is, &old_ids))
        };
        let shows_renumbering = |likeness| {
            let [old, new] = [old, new].map(|all| unique_by(all, |identity| identity.key(likeness, false)));
            old.iter().filter_map(|(key, was)| was.zip(*new.get(key)?)).any(|(was, is)| is_renumbered(was, is))
        };
        old_ids.is_empty() == new_ids.is_empty()
            && ![Likeness::AllButId, Likeness::NamesAndSpot, Likeness::Names].into_iter().any(shows_renumbering)
    }

    /// Returns the index of this object among those of a later version of its level.
    pub fn find_among(self, new: &[Self]) -> Option<usize> {
        let is_neighbor = |other: &Self| self.neighbors.contains(&hash((other.names, other.position)));
        let is_self = |other: &Self| (other.names, other.position) == (self.names, self.position);
        let has_lost_id =
            new.iter().any(|other| other.id.is_some() && other.id == self.id && is_neighbor(other) && !is_self(other));
        let has_namesake_neighbor =
            new.iter().any(|other| other.names == self.names && is_neighbor(other) && !is_self(other));
        let trusts_ids = !has_lost_id && Self::keep_their_ids(&[self], new);
        Likeness::ALL.into_iter().find_map(|likeness| {
            let key = self.key(likeness, trusts_ids)?;
            let mut alike = (0..new.len()).filter(|&index| new[index].key(likeness, trusts_ids) == Some(key));
            match likeness {
                // With no old map to pair the others with, a name would take any coin for the one that was deleted.
                Likeness::NamesAndContent | Likeness::Names => {
                    alike.next().filter(|_| alike.next().is_none() && !has_namesake_neighbor)
                }
                Likeness::Spot => alike.find(|&index| !is_neighbor(&new[index])),
                _ => alike.next(),
            }
        })
    }
}

/// Indexes identities by a key. A key that several share has `None`.
fn unique_by<K: std::hash::Hash + Eq>(
    all: &[Identity],
    key: impl Fn(Identity) -> Option<K>,
) -> HashMap<K, Option<Identity>> {
    let mut found = HashMap::default();
    for (key, identity) in all.iter().filter_map(|&identity| Some((key(identity)?, identity))) {
        found.entry(key).and_modify(|shared| *shared = None).or_insert(Some(identity));
    }
    found
}
