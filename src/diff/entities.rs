//! Finds the kinds of LDtk entity that were renamed.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::{Change, Diff, Edit, ObjectEdit, OldNew, OtherChange};
use crate::map::{Format, Map};

impl<'a> Diff<'a> {
    /// An entity's name and class are both the identifier of its definition, so a new identifier is one change.
    pub(super) fn take_renamed_entities(&mut self, old: &'a Map, new: &'a Map) {
        if [old, new].iter().any(|map| map.format != Format::Ldtk) {
            return;
        }
        let renaming = |edit: &ObjectEdit<'a>| match edit {
            ObjectEdit::Name(names) => Some([names.old, names.new]),
            _ => None,
        };
        let mut counts = BTreeMap::<_, usize>::new();
        for change in &mut self.objects {
            change.edits.retain(|edit| !matches!(edit, ObjectEdit::Class(_)));
            change.edits.iter().filter_map(renaming).for_each(|names| *counts.entry(names).or_default() += 1);
        }
        // A definition was renamed if its old name is gone, its new name is new, and all its entities went one way.
        let [before, after] = [old, new].map(|map| HashSet::from_iter(map.objects().map(|it| it.name.as_str())));
        let mut targets = BTreeMap::<_, usize>::new();
        counts.keys().for_each(|[was, _]| *targets.entry(*was).or_default() += 1);
        counts
            .retain(|[was, is], count| *count > 1 && targets[was] == 1 && !after.contains(was) && !before.contains(is));
        self.objects.retain_mut(|change| {
            change.edits.retain(|edit| renaming(edit).is_none_or(|names| !counts.contains_key(&names)));
            change.change != Change::Changed || !change.edits.is_empty()
        });
        let edits = counts.into_iter().map(|([old, new], count)| Edit::EntitiesRenamed(OldNew { old, new }, count));
        self.other.extend(edits.map(OtherChange::of_map));
    }
}
