//! Finds what each file has changed in the nodes of a scene tree.
//!
//! One such change may move, hide or reshape many objects and layers. It is told once, where it was made, and the
//! differences that follow from it are left out. A difference that no change accounts for is told as in any map.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::node_pairs::{NEW, NodePairs, OLD};
use super::pairing::{Pair, Pairing};
use super::{Change, Edit, InScene, OldNew, OtherChange, SettingEdit, images};
use crate::geometry::{Area, ExactVector, MapPixel};
use crate::map::{Content, Definition, ImageSource, Level, NodeSetting, PlacedImage, SettingRole};
use crate::search::Location;

/// An edit that one file has made to a node.
pub(super) struct NodeEdit<'a> {
    pub edit: Edit<'a>,
    pub role: SettingRole,
}

/// What is known of one node on one side.
#[derive(Clone, Default)]
pub(super) struct Facts<'a> {
    /// Whether the node was added, removed or edited.
    is_edited: bool,
    /// Whether that holds for the node or for one above it, and for the node or for one under it.
    pub follows_edit: bool,
    pub holds_edit: bool,
    is_object: bool,
    pictures: Vec<&'a PlacedImage>,
    /// The pixels of the objects and pictures of the node and of those under it.
    bounds: Area<MapPixel>,
}

/// Each array has the old side first.
pub(super) struct NodeChanges<'a> {
    pub pairs: NodePairs<'a>,
    pub facts: [Vec<Facts<'a>>; 2],
    /// The level's own edits that have not been told yet, by the side and the index of their node.
    pub own: BTreeMap<(usize, usize), Vec<NodeEdit<'a>>>,
    /// The edits of instanced scenes, once for each instance, with the side and the index of their node.
    instanced: Vec<(InScene<'a>, Edit<'a>, (usize, usize))>,
}

impl<'a> NodeChanges<'a> {
    /// Returns `None` unless both levels have trees.
    pub fn new(levels: [&'a Level; 2]) -> Option<Self> {
        let pairs = NodePairs::new(levels)?;
        let facts = [OLD, NEW].map(|side| facts_of(levels[side], &pairs, side));
        let mut all = Self { pairs, facts, own: BTreeMap::new(), instanced: Vec::new() };
        let kept = all.pairs.partners[NEW].iter().enumerate().filter_map(|(new, old)| Some([(*old)?, new]));
        let kept = Vec::from_iter(kept);
        let mut known_pictures = HashMap::default();
        for &nodes in &kept {
            let keeps_picture_settings = all.compare_definitions(nodes);
            all.compare_place(nodes);
            all.compare_order(nodes);
            if keeps_picture_settings && !all.has_same_pixels(nodes, &mut known_pictures) {
                all.note_picture(nodes[NEW]);
            }
        }
        [OLD, NEW].into_iter().for_each(|side| all.note_unpaired(side));
        all.spread();
        for [old, new] in kept {
            let [before, after] = [(OLD, old), (NEW, new)].map(|(side, index)| all.facts[side][index].pictures.first());
            let is_same = match before.zip(after) {
                _ if all.facts[NEW][new].follows_edit => true,
                Some((before, after)) => images::is_in_place(before, after, ExactVector::zero()),
                None => before.is_none() == after.is_none(),
            };
            if !is_same {
                all.note_picture(new);
            }
        }
        Some(all)
    }

    pub fn in_scene(&self, side: usize, definition: &'a Definition) -> Option<InScene<'a>> {
        let file = &self.pairs.trees[side].files[definition.file];
        (definition.file > 0).then(|| InScene { name: &file.name, file: &file.path, node: &definition.text.path })
    }

    fn note(&mut self, (side, index): (usize, usize), scene: Option<InScene<'a>>, edit: Edit<'a>, role: SettingRole) {
        self.facts[side][index].is_edited = true;
        if let Some(partner) = self.pairs.partners[side][index] {
            self.facts[1 - side][partner].is_edited = true;
        }
        match scene {
            Some(scene) => self.instanced.push((scene, edit, (side, index))),
            None => self.own.entry((side, index)).or_default().push(NodeEdit { edit, role }),
        }
    }

    /// Notes the settings that differ. Returns whether those that may choose the node's picture are the same.
    fn compare_definitions(&mut self, [old, new]: [usize; 2]) -> bool {
        let [before, after] = [(OLD, old), (NEW, new)]
            .map(|(side, index)| Vec::from_iter(self.pairs.node(side, index).definitions.iter().map(|it| (side, it))));
        let definitions = Pairing::new(&before, &after).by(|&(side, it)| Some(self.pairs.file_id(side, it)));
        let mut keeps_picture = true;
        for (_, pair) in definitions.pairs() {
            let &(side, latest) = pair.latest();
            // The instance is of another scene now, which the file that names that scene tells.
            if !matches!(pair, Pair::Both(..)) && !self.pairs.keeps_instance(side, latest) {
                keeps_picture = false;
                continue;
            }
            let [before, after] =
                [pair.before(), pair.after()].map(|it| it.map_or(&[][..], |(_, it)| &it.text.settings));
            for (edit, role) in compare_settings(before, after) {
                keeps_picture &= matches!(role, SettingRole::Position | SettingRole::Rotation);
                self.note((NEW, new), self.in_scene(side, latest), Edit::Setting(edit), role);
            }
        }
        keeps_picture
    }

    fn compare_place(&mut self, [old, new]: [usize; 2]) {
        let Some((was, is)) = self.pairs.maker(OLD, old).zip(self.pairs.maker(NEW, new)) else { return };
        let (before, after) = (self.pairs.node(OLD, old), self.pairs.node(NEW, new));
        // A layer may have been made by one scene, and now be made by another, with the level's own tiles in both.
        let own = before.own_definition().zip(after.own_definition());
        let (was, is) =
            own.filter(|_| self.pairs.file_id(OLD, was) != self.pairs.file_id(NEW, is)).unwrap_or((was, is));
        let keeps_parent = before.parent.and_then(|parent| self.pairs.partners[OLD][parent]) == after.parent;
        if !keeps_parent || before.name != after.name {
            let edit = if keeps_parent {
                Edit::Name(OldNew { old: &before.name, new: &after.name })
            } else {
                Edit::MovedInTree(&was.text.path)
            };
            self.note((NEW, new), self.in_scene(NEW, is), edit, SettingRole::Other);
        }
    }

    /// A new order among the children that one file has made is that file's edit.
    fn compare_order(&mut self, [old, new]: [usize; 2]) {
        let children = self.pairs.node(OLD, old).children.iter().enumerate();
        let ranks = HashMap::from_iter(children.filter_map(|(rank, &it)| Some((self.pairs.partners[OLD][it]?, rank))));
        let mut by_file = BTreeMap::<usize, Vec<usize>>::new();
        let mut all = Vec::new();
        for child in &self.pairs.node(NEW, new).children {
            if let Some((&rank, maker)) = ranks.get(child).zip(self.pairs.maker(NEW, *child)) {
                by_file.entry(maker.file).or_default().push(rank);
                all.push(rank);
            }
        }
        if all.is_sorted() {
            return;
        }
        let mut files = Vec::from_iter(by_file.iter().filter(|(_, ranks)| !ranks.is_sorted()).map(|(&file, _)| file));
        if files.is_empty() {
            files.extend(by_file.keys().next());
        }
        for file in files {
            let definition = self.pairs.node(NEW, new).definitions.iter().find(|it| it.file == file);
            self.note(
                (NEW, new),
                definition.and_then(|it| self.in_scene(NEW, it)),
                Edit::ChildOrder,
                SettingRole::Other,
            );
        }
    }

    /// `known` saves comparing one pair of pictures again for each instance.
    fn has_same_pixels(&self, [old, new]: [usize; 2], known: &mut HashMap<[(u64, [i64; 4]); 2], bool>) -> bool {
        // How often a parallax layer is repeated follows from the level's size, so the lists may differ in length.
        self.facts[OLD][old].pictures.iter().zip(&self.facts[NEW][new].pictures).all(|(old, new)| {
            let (ImageSource::Picture(old), ImageSource::Picture(new)) = (&old.source, &new.source) else {
                return true;
            };
            let key = [old, new].map(|it| (it.image.id, [it.area.min.x, it.area.min.y, it.area.max.x, it.area.max.y]));
            *known.entry(key).or_insert_with(|| images::is_same_picture(Some(old), Some(new)))
        })
    }

    /// A picture belongs to the last file that chooses it.
    fn note_picture(&mut self, node: usize) {
        let definitions = &self.pairs.node(NEW, node).definitions;
        let chooses = |it: &&Definition| it.text.settings.iter().any(|setting| setting.role == SettingRole::Picture);
        let owner = definitions.iter().rfind(chooses).or(definitions.first());
        self.note((NEW, node), owner.and_then(|it| self.in_scene(NEW, it)), Edit::Picture, SettingRole::Picture);
    }

    /// Notes the nodes that only one side has. An object stands for all that is under it, and a node that only holds
    /// others is told beside the objects and layers in it.
    fn note_unpaired(&mut self, side: usize) {
        let nodes = &self.pairs.trees[side].nodes;
        let mut is_in_object = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            let Some(parent) = node.parent.filter(|_| self.pairs.partners[side][index].is_none()) else { continue };
            let is_topmost = self.pairs.partners[side][parent].is_some();
            is_in_object[index] = !is_topmost && (is_in_object[parent] || self.facts[side][parent].is_object);
            self.facts[side][index].is_edited = true;
            let Some(maker) = self.pairs.maker(side, index) else { continue };
            let scene = self.in_scene(side, maker);
            // The nodes that were moved out of a bare group or into it tell of that group.
            let is_bare_group = maker.text.settings.len() == 1
                && !node.is_tile_layer
                && node.children.iter().any(|&child| self.pairs.partners[side][child].is_some());
            let is_shown = node.is_tile_layer || (self.facts[side][index].is_object && !is_in_object[index]);
            let edit = if side == OLD { Edit::Removed } else { Edit::Added };
            if node.giver_of_tiles().is_some_and(|giver| giver.file == 0) {
                self.note((side, index), None, edit, SettingRole::Other);
            } else if self.pairs.keeps_instance(side, maker)
                && ((is_topmost && !is_bare_group) || (is_shown && scene.is_none()))
            {
                self.note((side, index), scene, edit, SettingRole::Other);
            }
        }
    }

    fn spread(&mut self) {
        // A tile that is another scene now was told as a tile.
        for (new, node) in self.pairs.trees[NEW].nodes.iter().enumerate().filter(|(_, node)| node.is_tile) {
            self.facts[NEW][new].is_edited |= node.definitions.iter().any(|it| !self.pairs.keeps_instance(NEW, it));
        }
        for (tree, facts) in self.pairs.trees.iter().zip(&mut self.facts) {
            for (index, node) in tree.nodes.iter().enumerate() {
                facts[index].follows_edit =
                    facts[index].is_edited || node.parent.is_some_and(|it| facts[it].follows_edit);
            }
            for (index, node) in tree.nodes.iter().enumerate().rev() {
                facts[index].holds_edit |= facts[index].is_edited;
                if let Some(parent) = node.parent {
                    facts[parent].holds_edit |= facts[index].holds_edit;
                    facts[parent].bounds = facts[parent].bounds.union(&facts[index].bounds);
                }
            }
        }
    }

    /// Returns the edits that no object or layer has told, and the places of the further instances that they touch.
    pub fn into_rest(self) -> (Vec<OtherChange<'a>>, Vec<(Change, Area<MapPixel>)>) {
        let place = |(side, index): (usize, usize)| {
            Some(self.facts[side][index].bounds).filter(|bounds| index > 0 && !bounds.is_empty())
        };
        let change = |node, edit| OtherChange {
            location: place(node).map(|bounds| Location::in_level(0, bounds)),
            ..OtherChange::of_map(edit)
        };
        let (mut changes, mut marks) = (Vec::new(), Vec::new());
        let mut told = HashMap::<_, Vec<_>>::default();
        for (scene, edit, node) in self.instanced.iter().cloned() {
            let edits = told.entry((scene.name, scene.node)).or_default();
            if edits.contains(&edit) {
                marks.extend(place(node).map(|bounds| (Change::of(&edit), bounds)));
            } else {
                edits.push(edit.clone());
                changes.push(OtherChange { scene: Some(scene), ..change(node, edit) });
            }
        }
        for (&(side, index), edits) in &self.own {
            let node = self.pairs.node(side, index);
            let path = node.own_definition().map_or(node.name.as_str(), |own| &own.text.path);
            let node = (index > 0).then_some(path);
            changes.extend(edits.iter().map(|it| OtherChange { node, ..change((side, index), it.edit.clone()) }));
        }
        (changes, marks)
    }
}

fn facts_of<'a>(level: &'a Level, pairs: &NodePairs, side: usize) -> Vec<Facts<'a>> {
    let nodes = &pairs.trees[side].nodes;
    let by_order = HashMap::from_iter(nodes.iter().enumerate().map(|(index, node)| (node.order, index)));
    let mut all = vec![Facts::default(); nodes.len()];
    for layer in &level.layers {
        let Content::Objects { objects, images } = &layer.content else { continue };
        for (node, object) in objects.items().iter().filter_map(|object| Some((object.node?, object))) {
            all[node].is_object = true;
            all[node].bounds = all[node].bounds.union(&object.bounds());
        }
        for (&node, image) in images.items().iter().filter_map(|it| Some((by_order.get(&it.depth.order)?, it))) {
            // A node's further pictures are repeats of the first, and may reach far beyond the level.
            if all[node].pictures.is_empty() {
                all[node].bounds = all[node].bounds.union(&image.bounds);
            }
            all[node].pictures.push(image);
        }
    }
    all
}

/// Lists the settings that differ. A resource that is new or gone stands for its own settings.
pub(super) fn compare_settings<'a>(
    old: &'a [NodeSetting],
    new: &'a [NodeSetting],
) -> Vec<(SettingEdit<'a>, SettingRole)> {
    let is_kept = |(old, new): (&NodeSetting, &NodeSetting)| old.name == new.name && old.has_value_of(new);
    if old.len() == new.len() && old.iter().zip(new).all(is_kept) {
        return Vec::new();
    }
    let (mut edits, mut changed) = (Vec::new(), HashSet::default());
    for (_, pair) in Pairing::new(old, new).by(|setting| Some(&setting.name)).pairs() {
        let NodeSetting { name, role, .. } = pair.latest();
        if !pair.before().zip(pair.after()).is_some_and(is_kept) {
            changed.insert(name.as_str());
            let [old, new] = [pair.before(), pair.after()].map(|setting| setting.map(|it| it.text.as_str()));
            edits.push((SettingEdit { name, values: OldNew { old, new } }, *role));
        }
    }
    edits.retain(|(edit, _)| !edit.name.rsplit_once('/').is_some_and(|(holder, _)| changed.contains(holder)));
    edits
}
