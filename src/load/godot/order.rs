//! Gives each node the depth at which Godot draws it: by z-index, then by y where a parent sorts so, then by the tree.

use super::settings::Settings;
use super::state::State;
use super::tree::{Node, Tree};
use crate::load::context::LoadContext;
use crate::map::Depth;

#[derive(Clone, Copy, Default)]
pub(super) struct NodeDepth {
    pub depth: Depth,
    /// Whether the node's tiles are sorted by y among other nodes.
    pub joins_group: bool,
}

/// One of the things that a node sorts by y.
#[derive(Clone, Copy)]
struct Member {
    node: usize,
    /// A node that does not sort its own children moves as a whole with them.
    is_whole: bool,
}

struct Walk<'a> {
    tree: &'a Tree,
    states: &'a [State],
    depths: Vec<NodeDepth>,
    /// The depth of the next node, but for its z.
    next: Depth,
    /// Whether the walk is in a group that is sorted while it is painted, because tiles are among its members.
    is_among_tiles: bool,
    /// The nodes whose tiles could not be sorted with their other members.
    sorted_apart: Vec<usize>,
}

pub(super) fn sorts_by_y(node: &Node) -> bool {
    node.flag("y_sort_enabled", false)
        || node.flag("cell_y_sort", false)
        || (node.class == "YSort" && node.flag("sort_enabled", true))
}

pub(super) fn of_all(tree: &Tree, states: &[State], context: &mut LoadContext) -> Vec<NodeDepth> {
    let depths = vec![NodeDepth::default(); states.len()];
    let mut walk =
        Walk { tree, states, depths, next: Depth::default(), is_among_tiles: false, sorted_apart: Vec::new() };
    let mut pending = vec![0];
    while let Some(node) = pending.pop() {
        if !states[node].follows_parent {
            walk.visit(node);
        }
        pending.extend(tree.nodes[node].children.iter().rev());
    }
    for node in walk.sorted_apart {
        context.not_drawn(format!(
            "the order of tiles and sprites in {}, which is itself sorted among tiles",
            tree.path(node)
        ));
    }
    walk.depths
}

impl<'a> Walk<'a> {
    fn children(&self, node: usize) -> impl Iterator<Item = usize> + use<'a> {
        let states = self.states;
        self.tree.nodes[node].children.iter().copied().filter(move |&child| states[child].follows_parent)
    }

    fn visit(&mut self, node: usize) {
        if sorts_by_y(&self.tree.nodes[node]) {
            return self.visit_by_y(node);
        }
        let tree = self.tree;
        let is_behind = |child: &usize| tree.nodes[*child].flag("show_behind_parent", false);
        self.children(node).filter(is_behind).for_each(|child| self.visit(child));
        self.assign(node, false);
        self.children(node).filter(|child| !is_behind(child)).for_each(|child| self.visit(child));
    }

    fn visit_by_y(&mut self, node: usize) {
        let (tree, states) = (self.tree, self.states);
        let mut members = Vec::new();
        self.collect(node, &mut members);
        let y_of = |member: &Member| Depth::steps(states[member.node].transform.m32);
        let has_tiles = members.iter().any(|member| !member.is_whole && tree.nodes[member.node].is_tile_layer());
        // Each tile has a y of its own, so a group with tiles is sorted by the painter. Any other is sorted now.
        let starts_group = has_tiles && !self.is_among_tiles;
        if starts_group {
            self.is_among_tiles = true;
            self.next.group += 1;
        } else {
            members.sort_by_key(y_of);
            self.sorted_apart.extend((has_tiles && members.len() > 1).then_some(node));
        }
        for member in members {
            if starts_group {
                self.next.y = y_of(&member);
            }
            if member.is_whole { self.visit(member.node) } else { self.assign(member.node, starts_group) }
        }
        if starts_group {
            self.is_among_tiles = false;
            self.next = Depth { group: self.next.group + 1, y: 0, ..self.next };
        }
    }

    fn collect(&self, node: usize, members: &mut Vec<Member>) {
        let is_whole = !sorts_by_y(&self.tree.nodes[node]);
        members.push(Member { node, is_whole });
        if !is_whole {
            self.children(node).for_each(|child| self.collect(child, members));
        }
    }

    fn assign(&mut self, node: usize, joins_group: bool) {
        self.depths[node] = NodeDepth { depth: Depth { z: self.states[node].z, ..self.next }, joins_group };
        self.next.order += 1;
    }
}
