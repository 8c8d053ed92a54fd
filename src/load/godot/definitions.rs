//! Keeps what each file says of each node, so that a comparison can tell which file has changed, and in what.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use tscn::{SectionKind, Value};

use super::files::{File, Files, Section};
use super::settings::{Setting, Settings};
use super::tree::Node;
use super::{Scene, digests};
use crate::map::{Definition, NodeSetting, NodeText, SceneFile, SceneNode, SceneTree, SettingRole};

/// A layer's cells and its tile set are compared as tiles.
const OF_TILES: [&str; 4] = ["tile_map_data", "tile_data", "tile_set", "format"];

/// What has been gathered from one file.
struct Gathered {
    index: usize,
    /// The file's connections of signals, by the path of the node that sends each.
    connections: HashMap<String, Vec<NodeSetting>>,
    /// The key is a section's index, and the prefix of a `TileMap`'s layer.
    texts: HashMap<(usize, Option<String>), Arc<NodeText>>,
}

/// A search, which reads no images, compares nothing, and so gets no tree.
pub(super) fn tree(scene: &Scene, own_file: &Rc<File>, files: &mut Files) -> Option<Arc<SceneTree>> {
    if files.context.skips_images {
        return None;
    }
    let mut tree = SceneTree { files: vec![scene_file(own_file, files)], nodes: Vec::new() };
    let mut gathered = HashMap::from_iter([(Rc::as_ptr(own_file), Gathered::new(0, own_file, files))]);
    for (index, node) in scene.tree.nodes.iter().enumerate() {
        let mut definitions = Vec::new();
        for section in &node.sections {
            let known = gathered.entry(Rc::as_ptr(&section.file)).or_insert_with(|| {
                tree.files.push(scene_file(&section.file, files));
                Gathered::new(tree.files.len() - 1, &section.file, files)
            });
            let text = known.text(section, node, files);
            let steps = text.path.split('/').filter(|name| !name.is_empty()).count();
            let root = scene.tree.ancestors(index).nth(steps).unwrap_or(0);
            definitions.push(Definition { file: known.index, root, text });
        }
        tree.nodes.push(SceneNode {
            name: node.name.clone(),
            parent: node.parent,
            children: node.children.clone(),
            is_tile_layer: node.is_tile_layer(),
            is_tile: node.scene.is_some() && node.sections.iter().all(|it| it.text().field("parent").is_none()),
            order: scene.depths[index].depth.order,
            definitions,
        });
    }
    Some(tree.into())
}

fn scene_file(file: &File, files: &Files) -> SceneFile {
    SceneFile {
        name: files.project.spelled(&file.path).trim_start_matches("res://").to_owned(),
        path: file.path.clone(),
        uid: file.sections[0].field_str("uid").map(str::to_owned),
    }
}

fn path_of(section: &tscn::Section) -> String {
    let Some(parent) = section.field_str("parent") else { return String::new() };
    Vec::from_iter(parent.split('/').filter(|name| *name != ".").chain(section.field_str("name"))).join("/")
}

impl Gathered {
    fn new(index: usize, file: &Rc<File>, files: &mut Files) -> Self {
        let of_kind = |kind| (0..file.sections.len()).filter(move |&index| file.sections[index].kind == kind);
        let paths = foldhash::HashSet::from_iter(of_kind(SectionKind::Node).map(|it| path_of(&file.sections[it])));
        let mut connections: HashMap<String, Vec<NodeSetting>> = HashMap::default();
        for section in of_kind(SectionKind::Connection).map(|index| Section { file: file.clone(), index }) {
            let [signal, from, to, method] =
                ["signal", "from", "to", "method"].map(|key| section.text().field_str(key).unwrap_or_default());
            // The root stands in for a sender of which this file says nothing else.
            let (holder, sender) = match from {
                "." => ("", String::new()),
                _ if paths.contains(from) => (from, String::new()),
                _ => ("", format!(" of {from}")),
            };
            let name = format!("connection of {signal}{sender} to {method}");
            let settings = connections.entry(holder.to_owned()).or_default();
            settings.push(digests::of_text(&name, if to == "." { "the root" } else { to }));
            for (key, value) in
                ["flags", "binds", "unbinds"].into_iter().filter_map(|it| Some((it, section.field(it)?)))
            {
                digests::list(&format!("{name}/{key}"), value, SettingRole::Other, settings, files);
            }
        }
        Self { index, connections, texts: HashMap::default() }
    }

    fn text(&mut self, section: &Section, node: &Node, files: &mut Files) -> Arc<NodeText> {
        let text = self.texts.entry((section.index, node.key_prefix.clone())).or_insert_with(|| {
            let mut text = match &node.key_prefix {
                Some(prefix) => of_tile_map_layer(section, &node.name, prefix, files),
                None => of_node(section, node, files),
            };
            text.settings.extend(self.connections.remove(&text.path).unwrap_or_default());
            text.into()
        });
        text.clone()
    }
}

fn of_node(section: &Section, node: &Node, files: &mut Files) -> NodeText {
    let mut settings = Vec::new();
    // Without its layers, which are nodes of their own here, a `TileMap` of Godot 4 only holds others.
    let holds_layers = node.class == "TileMap" && !node.is_tile_layer();
    let class = section.text().field_str("type");
    settings.extend(class.map(|class| digests::of_text("type", if holds_layers { "Node2D" } else { class })));
    for (key, value) in ["instance", "instance_placeholder"].into_iter().filter_map(|it| Some((it, section.field(it)?)))
    {
        digests::list(key, value, SettingRole::Other, &mut settings, files);
    }
    let adds_node = !settings.is_empty() && section.text().field("parent").is_some();
    let groups = section.field("groups").into_iter().flat_map(Setting::items);
    let mut groups = Vec::from_iter(groups.filter_map(|group| group.value.as_str()));
    groups.sort_unstable();
    settings.extend((!groups.is_empty()).then(|| digests::of_text("groups", &groups.join(","))));
    for (key, setting) in section.settings() {
        let is_of_layers = holds_layers && (key.starts_with("layer_") || key == "rendering_quadrant_size");
        if !is_of_layers && !(node.class.starts_with("TileMap") && is_compared_as_tiles(key)) {
            add(key, setting, &mut settings, files);
        }
    }
    let has_tiles = section.get("tile_map_data").or(section.get("tile_data")).is_some();
    NodeText { path: path_of(section.text()), adds_node, has_tiles, settings }
}

/// The editor also sets `use_parent_material` on each layer that it takes out of a `TileMap`.
fn is_compared_as_tiles(key: &str) -> bool {
    OF_TILES.contains(&key) || key == "use_parent_material"
}

/// A layer of a `TileMap` gets the settings that it would have as a `TileMapLayer`.
fn of_tile_map_layer(section: &Section, name: &str, prefix: &str, files: &mut Files) -> NodeText {
    let adds_node = section.text().field("type").is_some();
    let mut settings = Vec::from_iter(adds_node.then(|| digests::of_text("type", "TileMapLayer")));
    for (key, setting) in section.settings() {
        let own_key = key.strip_prefix(prefix).or((key == "rendering_quadrant_size").then_some(key));
        if let Some(key) = own_key.filter(|key| *key != "name" && !is_compared_as_tiles(key)) {
            add(key, setting, &mut settings, files);
        }
    }
    let path = format!("{}/{name}", path_of(section.text())).trim_start_matches('/').to_owned();
    NodeText { path, adds_node, has_tiles: section.get(&format!("{prefix}tile_data")).is_some(), settings }
}

fn add(key: &str, setting: Setting, settings: &mut Vec<NodeSetting>, files: &mut Files) {
    // Since Godot 4.6, each of an animation player's libraries is a setting of its own.
    if let ("libraries", Value::Dict(entries)) = (key, setting.value) {
        for (name, value) in entries {
            let key = format!("libraries/{}", name.as_str().unwrap_or_default());
            add(&key, Setting { value, ..setting }, settings, files);
        }
        return;
    }
    let role = match key {
        _ if digests::is_editor_state(key, setting) => return,
        "position" => SettingRole::Position,
        "rotation" => SettingRole::Rotation,
        "visible" | "enabled" => SettingRole::Visibility,
        "texture" | "sprite_frames" | "frames" => SettingRole::Picture,
        _ => SettingRole::Other,
    };
    digests::list(key, setting, role, settings, files);
}
