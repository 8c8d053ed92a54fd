//! Finds which node of an old scene tree is which node of a new one.

use foldhash::HashMap;

use super::pairing::Pairing;
use super::shift_search::key;
use crate::map::{Definition, Level, SceneNode, SceneTree, TileGrid};

/// Among more layers than this that have lost their names, none is looked for by its tiles, which bounds the time.
const MOST_NAMELESS_LAYERS: usize = 32;

pub(super) const OLD: usize = 0;
pub(super) const NEW: usize = 1;

/// Each array has the old side first.
pub(super) struct NodePairs<'a> {
    pub trees: [&'a SceneTree; 2],
    /// For each node, the index of its partner on the other side.
    pub partners: [Vec<Option<usize>>; 2],
    /// For each file, a number that it shares with its partner. The level's own file has 0.
    file_ids: [Vec<usize>; 2],
}

impl<'a> NodePairs<'a> {
    pub fn new(levels: [&'a Level; 2]) -> Option<Self> {
        let trees = [levels[OLD].tree.as_deref()?, levels[NEW].tree.as_deref()?];
        let [old, new] = trees.map(|tree| &tree.files);
        let mut old_ids = Vec::from_iter(new.len()..new.len() + old.len());
        old_ids[0] = 0;
        let files = Pairing::new(&old[1..], &new[1..]).by(|file| Some(&file.name)).by(|file| file.uid.as_ref());
        files.indexes().for_each(|[was, is]| old_ids[was + 1] = is + 1);
        let partners = trees.map(|tree| vec![None; tree.nodes.len()]);
        let mut pairs = Self { trees, partners, file_ids: [old_ids, (0..new.len()).collect()] };
        pairs.join([0, 0]);
        pairs.join_moved();
        pairs.join_by_tiles(levels);
        pairs.join_moved();
        Some(pairs)
    }

    pub fn node(&self, side: usize, index: usize) -> &'a SceneNode {
        &self.trees[side].nodes[index]
    }

    pub fn file_id(&self, side: usize, definition: &Definition) -> usize {
        self.file_ids[side][definition.file]
    }

    /// The definition that has put a node under its parent. The root and a tile have none.
    pub fn maker(&self, side: usize, index: usize) -> Option<&'a Definition> {
        self.node(side, index).definitions.iter().rfind(|definition| definition.text.adds_node)
    }

    /// Whether the instance that a definition belongs to is one of the same file on the other side too.
    pub fn keeps_instance(&self, side: usize, definition: &Definition) -> bool {
        let is_same_file = |other: &Definition| self.file_id(1 - side, other) == self.file_id(side, definition);
        let root = self.partners[side][definition.root];
        root.is_some_and(|root| self.node(1 - side, root).definitions.iter().any(is_same_file))
    }

    /// Pairs two nodes, and then their children by name, or else by their settings.
    fn join(&mut self, nodes: [usize; 2]) {
        let mut pending = vec![nodes];
        while let Some([old, new]) = pending.pop() {
            (self.partners[OLD][old], self.partners[NEW][new]) = (Some(new), Some(old));
            let [old, new] =
                [(OLD, old), (NEW, new)].map(|(side, it)| self.unpaired(side, self.node(side, it).children.clone()));
            let children = Pairing::new(&old, &new)
                .by(|&(side, index)| Some((&self.node(side, index).name, self.node(side, index).is_tile_layer)))
                .by(|&(side, index)| self.settings_key(side, index).filter(|_| !self.node(side, index).is_tile_layer));
            pending.extend(children.indexes().map(|[was, is]| [old[was].1, new[is].1]));
        }
    }

    fn unpaired(&self, side: usize, nodes: impl IntoIterator<Item = usize>) -> Vec<(usize, usize)> {
        nodes.into_iter().filter(|&index| self.partners[side][index].is_none()).map(|index| (side, index)).collect()
    }

    /// Two nodes share this key if one file has made both with the same settings, in one instance.
    fn settings_key(&self, side: usize, index: usize) -> Option<(usize, usize, u64)> {
        let maker = self.maker(side, index)?;
        let root = if side == OLD { self.partners[OLD][maker.root]? } else { maker.root };
        let digest = maker.text.settings.iter().map(|setting| setting.digests[0]).fold(0, u64::wrapping_add);
        Some((self.file_id(side, maker), root, digest))
    }

    /// Pairs the nodes that have kept their names under another parent. Many nodes have the names of their classes, so
    /// the name is enough only for a layer, or where a node's settings or its old and new parents are still there.
    fn join_moved(&mut self) {
        let [old, new] = [OLD, NEW].map(|side| self.unpaired(side, 0..self.partners[side].len()));
        let has_paired_parent = |(side, index): (usize, usize)| {
            self.node(side, index).parent.is_some_and(|it| self.partners[side][it].is_some())
        };
        let name_key = |&(side, index): &(usize, usize)| {
            let (node, (file, root, _)) = (self.node(side, index), self.settings_key(side, index)?);
            let kind = self.maker(side, index)?.text.settings.first()?.digests[0];
            Some((&node.name, file, root, kind))
        };
        let moved = Pairing::new(&old, &new).by(|it| name_key(it).zip(self.settings_key(it.0, it.1))).by(name_key);
        let is_likely = |&[was, is]: &[(usize, usize); 2]| {
            self.node(NEW, is.1).is_tile_layer || has_paired_parent(was) || has_paired_parent(is)
        };
        let found = Vec::from_iter(moved.indexes().map(|[was, is]| [old[was], new[is]]).filter(is_likely));
        found.into_iter().for_each(|[(_, was), (_, is)]| self.join_if_free([was, is]));
    }

    fn join_if_free(&mut self, [old, new]: [usize; 2]) {
        if self.partners[OLD][old].is_none() && self.partners[NEW][new].is_none() {
            self.join([old, new]);
        }
    }

    /// Pairs the layers that have other names, and more than half of their tiles in common.
    fn join_by_tiles(&mut self, levels: [&Level; 2]) {
        let [old, new] = [OLD, NEW].map(|side| {
            let grids = levels[side].layers.iter().filter_map(|layer| layer.node.zip(layer.grid()));
            // The layers of an instance that was added or removed come and go with it.
            let is_sought = |&(node, _): &(usize, &TileGrid)| {
                self.partners[side][node].is_none()
                    && self.node(side, node).giver_of_tiles().is_some_and(|giver| self.keeps_instance(side, giver))
            };
            HashMap::from_iter(grids.filter(is_sought))
        });
        if old.len().max(new.len()) > MOST_NAMELESS_LAYERS {
            return;
        }
        let mut candidates = Vec::new();
        for (&was, before) in &old {
            for (&is, after) in &new {
                let is_kept = |&(at, tile): &(_, _)| key(before, tile) == key(after, after.numbers.get(at));
                let kept = before.numbers.tiles().filter(is_kept).count();
                let most = before.numbers.tiles().count().max(after.numbers.tiles().count());
                candidates.extend((2 * kept > most || most == 0).then_some((most - kept, [was, is])));
            }
        }
        candidates.sort_unstable();
        candidates.into_iter().for_each(|(_, nodes)| self.join_if_free(nodes));
    }
}
