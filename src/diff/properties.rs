//! Finds the properties that differ between two versions of a thing.

use foldhash::HashMap;

use super::pairing::{Pair, Pairing};
use super::{OldNew, PropertyEdit};
use crate::map::{Property, PropertyKind};

/// The new id of each object whose id has changed. An object that is gone has `None` if another has taken its id.
pub(super) type NewIds<'a> = HashMap<&'a str, Option<&'a str>>;

/// Lists the properties that were added, removed or changed. Their order does not matter, and a reference that still
/// means the same object is no change.
pub(super) fn compare<'a>(old: &'a [Property], new: &'a [Property], new_ids: &NewIds) -> Vec<PropertyEdit<'a>> {
    if old.len() == new.len() && old.iter().zip(new).all(|(old, new)| edit(old, new, new_ids).is_none()) {
        return Vec::new();
    }
    let edit_of = |(_, pair)| match pair {
        Pair::Both(old, new) => edit(old, new, new_ids),
        _ => Some(PropertyEdit::Value(OldNew { old: pair.before(), new: pair.after() })),
    };
    Pairing::new(old, new).by(|property| Some(&property.name)).pairs().filter_map(edit_of).collect()
}

fn edit<'a>(old: &'a Property, new: &'a Property, new_ids: &NewIds) -> Option<PropertyEdit<'a>> {
    if has_same_value(old, new, new_ids) {
        old.differing_types(new)
            .map(|[before, after]| PropertyEdit::Type(&new.name, OldNew { old: before, new: after }))
    } else if old == new {
        Some(PropertyEdit::Target(&new.name))
    } else {
        Some(PropertyEdit::Value(OldNew { old: Some(old), new: Some(new) }))
    }
}

fn has_same_value(old: &Property, new: &Property, new_ids: &NewIds) -> bool {
    match (&old.kind, &new.kind) {
        (PropertyKind::List(before), PropertyKind::List(after)) => {
            old.name == new.name
                && before.len() == after.len()
                && before.iter().zip(after).all(|(old, new)| has_same_value(old, new, new_ids))
        }
        (PropertyKind::Object, _) | (_, PropertyKind::Object) if new_ids.contains_key(old.text.as_str()) => {
            old.name == new.name && new_ids[old.text.as_str()] == Some(&new.text)
        }
        _ => old == new,
    }
}
