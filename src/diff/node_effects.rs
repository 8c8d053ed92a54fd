//! Joins the edits of a scene tree's nodes with the differences of the objects and layers that those nodes make.

use super::node_pairs::{NEW, OLD};
use super::nodes::{NodeChanges, NodeEdit};
use super::pairing::Pair;
use super::{Edit, InScene, ObjectEdit, PropertyEdit, SettingEdit};
use crate::map::{Layer, Object, SettingRole};

/// What a difference in an object or a layer may come from.
enum Origin<'a> {
    /// A setting of this role, in the node itself or in one above it.
    Role(SettingRole),
    /// The setting of this name.
    Setting(&'a str),
    /// The node's name or its place in the tree.
    Path,
    /// Any setting of the node, or of one above it or under it.
    Parts,
}

impl<'a> Origin<'a> {
    fn of_property(edit: &PropertyEdit<'a>) -> Self {
        match *edit {
            PropertyEdit::Value(versions) => Self::Setting(versions.new.or(versions.old).map_or("", |it| &it.name)),
            PropertyEdit::Type(name, _) | PropertyEdit::Target(name) => Self::Setting(name),
        }
    }

    fn of_object_edit(edit: &ObjectEdit<'a>) -> Self {
        match edit {
            ObjectEdit::MovedFrom(_) | ObjectEdit::MovedBy(_) => Self::Role(SettingRole::Position),
            ObjectEdit::Rotated(_) => Self::Role(SettingRole::Rotation),
            ObjectEdit::Visible(_) => Self::Role(SettingRole::Visibility),
            ObjectEdit::Property(edit) => Self::of_property(edit),
            ObjectEdit::Name(_) => Self::Path,
            _ => Self::Parts,
        }
    }

    fn of_edit(edit: &Edit<'a>) -> Self {
        match edit {
            Edit::Offset(_) => Self::Role(SettingRole::Position),
            Edit::Visible(_) => Self::Role(SettingRole::Visibility),
            Edit::Property(edit) => Self::of_property(edit),
            Edit::Name(_) => Self::Path,
            _ => Self::Parts,
        }
    }

    fn is(&self, own: &NodeEdit) -> bool {
        match (self, &own.edit) {
            (Self::Role(role), _) => own.role == *role,
            // A property's name leaves out the section that its setting is in, as in `metadata/key`.
            (Self::Setting(wanted), Edit::Setting(SettingEdit { name, .. })) => {
                name == wanted || name.split_once('/').is_some_and(|(_, rest)| rest == *wanted)
            }
            (Self::Path, Edit::Name(_) | Edit::MovedInTree(_)) => true,
            _ => false,
        }
    }
}

impl<'a> NodeChanges<'a> {
    /// The index that an old node has in the new tree.
    pub fn new_index(&self, old: Option<usize>) -> Option<usize> {
        self.pairs.partners[OLD][old?]
    }

    /// Whether a difference is to be told. It is if it words an edit of the level's own, which is then taken, or if no
    /// edit accounts for it.
    fn tells(&mut self, node: usize, origin: &Origin) -> bool {
        let own = self.own.get_mut(&(NEW, node));
        let is_own = own.is_some_and(|own| own.extract_if(.., |edit| origin.is(edit)).count() > 0);
        let old = self.pairs.partners[NEW][node];
        let holds_edit = self.facts[NEW][node].holds_edit || old.is_some_and(|old| self.facts[OLD][old].holds_edit);
        is_own || !(self.facts[NEW][node].follows_edit || (matches!(origin, Origin::Parts) && holds_edit))
    }

    /// Whether to tell of an object or a layer that only one side has.
    fn tells_unpaired(&mut self, side: usize, node: usize) -> bool {
        match self.pairs.partners[side][node] {
            None => self.own.remove(&(side, node)).is_some(),
            Some(_) => !self.facts[side][node].follows_edit && !self.facts[side][node].holds_edit,
        }
    }

    /// Leaves an object the edits that the level has made to it. Returns `false` if it came or went with something else.
    /// `is_carried` says that a shift of the whole level has taken the object along.
    pub fn retell_object(&mut self, pair: Pair<&Object>, is_carried: bool, edits: &mut Vec<ObjectEdit<'a>>) -> bool {
        let Some(node) = pair.latest().node else { return true };
        match pair {
            Pair::Removed(_) => return self.tells_unpaired(OLD, node),
            Pair::Added(_) => return self.tells_unpaired(NEW, node),
            Pair::Both(..) => {}
        }
        let is_moved_in_tree = self.is_moved_in_tree(node);
        edits.retain(|edit| self.tells(node, &Origin::of_object_edit(edit)));
        let Some(own) = self.own.get_mut(&(NEW, node)) else { return true };
        own.retain(|NodeEdit { edit, role }| {
            match *edit {
                _ if *role == SettingRole::Position && (is_carried || is_moved_in_tree) => {}
                Edit::Setting(setting) => edits.push(ObjectEdit::Setting(setting)),
                Edit::MovedInTree(path) => edits.push(ObjectEdit::MovedInTree(path)),
                Edit::Picture => edits.push(ObjectEdit::Picture),
                _ => return true,
            }
            false
        });
        true
    }

    /// A node that keeps its place in the level under another parent has another position.
    fn is_moved_in_tree(&self, node: usize) -> bool {
        self.own.get(&(NEW, node)).is_some_and(|own| own.iter().any(|it| matches!(it.edit, Edit::MovedInTree(_))))
    }

    /// Leaves a layer the edits that the level has made to it. Returns whether its tiles are to be told.
    pub fn retell_layer(&mut self, pair: Pair<&Layer>, edits: &mut Vec<Edit<'a>>) -> bool {
        let (layer, side) = (pair.latest(), if pair.after().is_some() { NEW } else { OLD });
        let Some(node) = layer.node else { return true };
        let is_told = match (pair, layer.grid()) {
            (Pair::Both(..), None) => {
                edits.retain(|_| !self.facts[NEW][node].follows_edit);
                true
            }
            // A layer of objects is there only for as long as it has some.
            (_, None) => false,
            (Pair::Both(..), Some(_)) => {
                let is_moved_in_tree = self.is_moved_in_tree(node);
                edits.retain(|edit| self.tells(node, &Origin::of_edit(edit)));
                let own = self.own.remove(&(NEW, node)).into_iter().flatten();
                edits.extend(own.filter(|it| !is_moved_in_tree || it.role != SettingRole::Position).map(|it| it.edit));
                true
            }
            (_, Some(_)) => self.tells_unpaired(side, node),
        };
        edits.retain(|_| is_told);
        is_told
    }

    /// Whether an edit of the level as a whole is to be told.
    pub fn tells_of_level(&mut self, edit: &Edit<'a>) -> bool {
        !matches!(edit, Edit::Property(_) | Edit::LayerOrder) || self.tells(0, &Origin::of_edit(edit))
    }

    /// The instanced scene that gives both versions of a layer their tiles.
    pub fn scene_of_tiles(&self, pair: Pair<&Layer>) -> Option<InScene<'a>> {
        let giver = |side: usize, layer: &Layer| self.pairs.node(side, layer.node?).giver_of_tiles();
        let (old, new) = (giver(OLD, pair.before()?)?, giver(NEW, pair.after()?)?);
        self.in_scene(NEW, new).filter(|_| self.pairs.file_id(OLD, old) == self.pairs.file_id(NEW, new))
    }
}
