//! Builds a scene's tree of nodes, with its instanced and inherited scenes and their overrides.

use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;
use tscn::SectionKind;

use super::files::{File, Files, Reference, Section};
use super::settings::{Setting, Settings};
use crate::error::Place;
use crate::geometry::{MapPixel, Transform};
use crate::load::limits::{self, Budget};
use crate::load::paths;
use crate::load::place::Locate;

/// A node takes about as much memory as this many settings.
const SETTINGS_IN_A_NODE: usize = 4;
/// This many bytes of names count as one setting.
const BYTES_IN_A_SETTING: usize = 64;

/// A node comes after its parent. The root is the first.
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    /// The index of each node, by its parent's index and its name.
    by_name: HashMap<(usize, String), usize>,
    settings: Budget,
}

#[derive(Default)]
pub(super) struct Node {
    pub name: String,
    /// Godot's class. It is empty for an instance of a scene that did not load.
    pub class: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The sections that speak of the node. The first has made it, and each later one overrides those before.
    pub sections: Vec<Section>,
    /// The name of the scene that the node is an instance of.
    pub scene: Option<String>,
    /// The section that the opened file has for the node. A node that only an instance has brought has none.
    pub own_section: Option<Section>,
    /// A layer of a `TileMap` is a child here, and has those of its parent's settings whose keys start with this.
    pub key_prefix: Option<String>,
    /// This flips a scene that is used as a tile, and moves it to the middle of its cell.
    pub in_cell: Transform<MapPixel, MapPixel>,
    depth: u64,
    path_length: usize,
}

impl Settings for Node {
    fn get(&self, key: &str) -> Option<Setting<'_>> {
        let prefixed = self.key_prefix.as_ref().map(|prefix| format!("{prefix}{key}"));
        self.sections.iter().rev().find_map(|section| section.get(prefixed.as_deref().unwrap_or(key)))
    }
}

impl Node {
    pub fn is_godot_3(&self) -> bool {
        self.sections.first().is_some_and(|section| section.file.is_godot_3)
    }

    /// Whether the node has cells. A `TileMap` of Godot 4 has them in its children.
    pub fn is_tile_layer(&self) -> bool {
        self.class == "TileMapLayer" || (self.class == "TileMap" && self.is_godot_3())
    }

    pub fn is_sprite(&self) -> bool {
        matches!(self.class.as_str(), "Sprite2D" | "Sprite" | "AnimatedSprite2D" | "AnimatedSprite")
    }
}

impl Tree {
    pub fn of_scene(file: &Rc<File>, files: &mut Files) -> Result<Self> {
        if !file.sections.iter().any(|section| section.kind == SectionKind::Node) {
            bail!("the file has no node, so it is no scene");
        }
        let mut tree =
            Self { nodes: vec![Node::default()], by_name: HashMap::default(), settings: Budget::new(limits::SETTINGS) };
        tree.apply(file, 0, &mut Vec::new(), true, files)?;
        ensure!(tree.nodes[0].own_section.is_some(), "every node has a parent, so the scene has no root");
        Ok(tree)
    }

    /// Adds a node that has no settings yet, at `position` among its parent's children or else last.
    pub fn add(&mut self, parent: usize, name: &str, position: Option<usize>) -> Result<usize> {
        let (index, depth) = (self.nodes.len(), self.nodes[parent].depth + 1);
        limits::NODE_DEPTH.check(depth)?;
        let path_length = self.nodes[parent].path_length + 1 + name.len();
        self.nodes.push(Node { name: name.to_owned(), parent: Some(parent), depth, path_length, ..Node::default() });
        let siblings = &mut self.nodes[parent].children;
        let position = position.unwrap_or(usize::MAX).min(siblings.len());
        // Making room among many siblings takes time.
        let moved_siblings = siblings.len() - position;
        self.settings.spend((SETTINGS_IN_A_NODE + path_length / BYTES_IN_A_SETTING + moved_siblings / 256) as u64)?;
        siblings.insert(position, index);
        self.by_name.insert((parent, name.to_owned()), index);
        Ok(index)
    }

    /// Makes a node an instance of the scene that a setting names.
    pub fn instantiate(&mut self, node: usize, scene: Setting, files: &mut Files) -> Result<()> {
        self.instantiate_within(node, scene, &mut Vec::new(), files)
    }

    /// `outer` has the scenes that are being instanced around this one.
    fn instantiate_within(
        &mut self,
        node: usize,
        scene: Setting,
        outer: &mut Vec<Rc<File>>,
        files: &mut Files,
    ) -> Result<()> {
        let Some(Reference::External(external)) = scene.reference() else {
            files.context.not_drawn(format!("{}, whose scene is built into the file", self.nodes[node].name));
            return Ok(());
        };
        self.settings.spend((external.header_bytes() / BYTES_IN_A_SETTING) as u64)?;
        if let Some(file) = files.open(&external)? {
            if outer.iter().any(|other| Rc::ptr_eq(other, &file)) {
                bail!("{} has an instance of itself", file.path.display());
            }
            self.apply(&file, node, outer, false, files)?;
        }
        let (Ok(path) | Err(path)) = files.locate(&external);
        self.nodes[node].scene = Some(paths::stem(&path));
        Ok(())
    }

    /// Applies a scene's sections to the tree. The scene's root is the node `root`.
    fn apply(
        &mut self,
        file: &Rc<File>,
        root: usize,
        outer: &mut Vec<Rc<File>>,
        is_own: bool,
        files: &mut Files,
    ) -> Result<()> {
        outer.push(file.clone());
        limits::NODE_DEPTH.check(outer.len() as u64)?;
        // Passing over the sections that are no nodes takes time too.
        self.settings.spend(file.sections.len() as u64 / 16)?;
        for index in (0..file.sections.len()).filter(|&index| file.sections[index].kind == SectionKind::Node) {
            let section = Section { file: file.clone(), index };
            let node = self.apply_section(&section, root, outer, files).at(|| section.place())?;
            if let Some(node) = node.filter(|_| is_own) {
                self.nodes[node].own_section = Some(section);
            }
        }
        outer.pop();
        Ok(())
    }

    /// Returns the node that the section has made or changed. A section whose node has gone from its scene has none.
    fn apply_section(
        &mut self,
        section: &Section,
        root: usize,
        outer: &mut Vec<Rc<File>>,
        files: &mut Files,
    ) -> Result<Option<usize>> {
        let text = section.text();
        self.settings.spend((1 + text.props.len() + section.header_bytes() / BYTES_IN_A_SETTING) as u64)?;
        files.count_use(section)?;
        let (name, class, scene) =
            (text.field_str("name").unwrap_or_default(), text.field_str("type"), section.field("instance"));
        let is_new = class.is_some() || scene.is_some() || text.field("instance_placeholder").is_some();
        let node = match text.field_str("parent").map(|path| self.find(root, path)) {
            None => Some(root),
            Some(Some(parent)) if is_new => {
                let position = section.field("index").and_then(|it| it.value.as_str()?.parse().ok());
                Some(self.add(parent, name, position)?)
            }
            Some(parent) => parent.and_then(|parent| self.find(parent, name)),
        };
        let Some(index) = node else { return Ok(None) };
        if let Some(scene) = scene {
            self.instantiate_within(index, scene, outer, files)?;
        }
        let node = &mut self.nodes[index];
        if index == 0 {
            name.clone_into(&mut node.name);
        }
        // An exported scene may repeat the class of an instance, whose own scene decides it.
        if let Some(class) = class.filter(|_| node.class.is_empty()) {
            class.clone_into(&mut node.class);
        }
        node.sections.push(section.clone());
        // Each scene around a node has one section for it at most.
        limits::NODE_DEPTH.check(node.sections.len() as u64)?;
        Ok(Some(index))
    }

    fn find(&self, from: usize, path: &str) -> Option<usize> {
        let mut names = path.split('/').filter(|name| *name != ".");
        names.try_fold(from, |parent, name| self.by_name.get(&(parent, name.to_owned())).copied())
    }

    /// A node's path from the root. The root goes by its own name.
    pub fn path(&self, index: usize) -> String {
        let mut names = Vec::from_iter(
            self.ancestors(index).filter(|&it| it != 0 || index == 0).map(|it| self.nodes[it].name.as_str()),
        );
        names.reverse();
        names.join("/")
    }

    /// A node, its parent, and so on up to the root.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| self.nodes[index].parent)
    }

    /// The instance whose scene has added a node. A node of the opened scene, or of one that it inherits, has none, and
    /// nor has a scene that is used as a tile.
    pub fn instance_that_adds(&self, index: usize) -> Option<usize> {
        let parent = self.nodes[index].sections.iter().find_map(|section| section.text().field_str("parent"))?;
        let steps = 1 + parent.split('/').filter(|name| *name != ".").count();
        self.ancestors(index).nth(steps).filter(|&root| root > 0)
    }

    /// Where a node was last written. A scene tile whose scene did not load has the place of its layer.
    pub fn place(&self, index: usize) -> Place {
        let section = self.ancestors(index).find_map(|it| self.nodes[it].sections.last());
        section.expect("the root has a section").place()
    }

    /// The line of the opened file that has the node, or the instance that has brought it.
    pub fn line(&self, index: usize) -> Option<usize> {
        self.ancestors(index).find_map(|it| self.nodes[it].own_section.as_ref()).map(Section::line)
    }
}
