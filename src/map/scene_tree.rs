//! The nodes that a level was assembled from, and what each file says of them. Only a comparison reads these.

use std::path::PathBuf;
use std::sync::Arc;

/// A level whose layers and objects come from a tree of nodes, which may have instances of other scenes.
#[derive(Debug)]
pub(crate) struct SceneTree {
    /// The level's own file is the first.
    pub files: Vec<SceneFile>,
    /// A node comes after its parent. The root is the first.
    pub nodes: Vec<SceneNode>,
}

#[derive(Debug)]
pub(crate) struct SceneFile {
    /// The file's path within its project.
    pub name: String,
    pub path: PathBuf,
    /// This outlives a change of name.
    pub uid: Option<String>,
}

#[derive(Debug)]
pub(crate) struct SceneNode {
    pub name: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub is_tile_layer: bool,
    /// Whether a tile of its parent has put the node there.
    pub is_tile: bool,
    /// The [`Depth::order`](super::Depth::order) of the node's pictures, which no other node has.
    pub order: u32,
    /// Each later definition overrides those before it.
    pub definitions: Vec<Definition>,
}

impl SceneNode {
    /// The definition that gives a layer its tiles.
    pub fn giver_of_tiles(&self) -> Option<&Definition> {
        self.definitions
            .iter()
            .rfind(|it| it.text.has_tiles)
            .or(self.definitions.first())
            .filter(|_| self.is_tile_layer)
    }

    /// What the level's own file says of the node.
    pub fn own_definition(&self) -> Option<&Definition> {
        self.definitions.iter().find(|definition| definition.file == 0)
    }
}

/// What one file says of one node. All instances of a scene share its text.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    /// The index of the file.
    pub file: usize,
    /// The index of the node that is this file's root here.
    pub root: usize,
    pub text: Arc<NodeText>,
}

#[derive(Debug)]
pub(crate) struct NodeText {
    /// The node's path from the file's root, which itself has an empty one.
    pub path: String,
    /// Whether the file adds the node, and does not only override it.
    pub adds_node: bool,
    /// Whether the file gives the layer its tiles.
    pub has_tiles: bool,
    pub settings: Vec<NodeSetting>,
}

/// One setting as a file has it, whether or not the rest of the model holds it.
#[derive(Clone, Debug)]
pub(crate) struct NodeSetting {
    pub name: String,
    /// The value in words. It is empty if the value is too long to read.
    pub text: String,
    /// The first digest knows other files by their paths, and the second by their uids.
    pub digests: [u64; 2],
    pub role: SettingRole,
}

impl NodeSetting {
    /// A file may have moved and kept its uid, or have stayed and got a new one.
    pub fn has_value_of(&self, other: &Self) -> bool {
        self.digests[0] == other.digests[0] || self.digests[1] == other.digests[1]
    }
}

/// What a setting decides, where the model has a word for that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SettingRole {
    Position,
    Rotation,
    Visibility,
    Picture,
    Other,
}
