//! Tells which object of one version of a map is which object of another. `diff`, searches and the history all go by it.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::geometry::ExactPointExt;
use crate::map::{Level, Object};

/// What an object is known by, apart from its index. Its parts are hashes, so it is small and outlives its map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Identity {
    /// The hash of the object's id. Old files have no ids.
    id: Option<u64>,
    /// The hash of the object's name and class.
    names: u64,
    /// The hash of the object's size and its position within its level, so that moving a level does not move its
    /// objects.
    spot: u64,
}

/// What two versions of an object may have in common.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Likeness {
    Everything,
    Id,
    /// An object that was deleted and made again has another id.
    NamesAndSpot,
    /// This likeness counts only for objects with no id.
    Names,
    /// This likeness counts only for objects with no id.
    Spot,
}

impl Likeness {
    /// The likenesses are tried in this order, the surest first.
    pub const ALL: [Self; 5] = [Self::Everything, Self::Id, Self::NamesAndSpot, Self::Names, Self::Spot];
}

impl Identity {
    pub fn of(object: &Object, level: &Level) -> Self {
        let hasher = FixedState::default();
        let position = object.position - level.layout.origin.to_f64().to_vector();
        Self {
            id: (!object.id.is_empty()).then(|| hasher.hash_one(&object.id)),
            names: hasher.hash_one((&object.name, &object.class)),
            spot: hasher.hash_one((position.nearest(), object.bounds().size())),
        }
    }

    /// Two objects are alike in this way if they both have a key, and it is the same.
    pub fn key(self, likeness: Likeness) -> Option<[u64; 3]> {
        let Self { id, names, spot } = self;
        match likeness {
            Likeness::Everything => Some([id.unwrap_or(0), names, spot]),
            Likeness::Id => id.map(|id| [id, 0, 0]),
            Likeness::NamesAndSpot => Some([0, names, spot]),
            Likeness::Names => id.is_none().then_some([0, names, 0]),
            Likeness::Spot => id.is_none().then_some([0, 0, spot]),
        }
    }
}
