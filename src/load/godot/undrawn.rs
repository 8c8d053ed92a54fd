//! Names what Godot would show of a scene, and tilescroll does not.

use std::collections::BTreeMap;

use super::Scene;
use super::settings::Settings;
use super::tree::Node;
use crate::load::context::LoadContext;

/// Each kind of thing is one problem, which names the first node of that kind.
pub(super) fn report(scene: &Scene, context: &mut LoadContext) {
    let mut nodes_of_kind: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    let shown = scene
        .tree
        .nodes
        .iter()
        .enumerate()
        .filter(|&(index, _)| scene.states[index].is_visible && !scene.states[index].is_overlay);
    for (index, node) in shown {
        kinds_in(node).for_each(|kind| nodes_of_kind.entry(kind).or_default().push(index));
    }
    for (kind, nodes) in nodes_of_kind {
        let more = if nodes.len() > 1 { format!(" and {} more", nodes.len() - 1) } else { String::new() };
        context.not_drawn(format!("{kind}, in {}{more}", scene.tree.path(nodes[0])));
    }
}

fn kinds_in(node: &Node) -> impl Iterator<Item = &'static str> {
    let has = |key: &str| node.get(key).is_some_and(|setting| setting.reference().is_some());
    let by_class = match node.class.as_str() {
        "PointLight2D" | "DirectionalLight2D" | "Light2D" | "CanvasModulate" => Some("lights"),
        "GPUParticles2D" | "CPUParticles2D" | "Particles2D" => Some("particles"),
        "Polygon2D" | "Line2D" | "MeshInstance2D" | "MultiMeshInstance2D" => Some("polygons, lines and meshes"),
        "Label" | "RichTextLabel" | "ColorRect" | "TextureRect" | "NinePatchRect" | "Panel" | "Button" => {
            Some("controls, such as labels")
        }
        _ => None,
    };
    let by_settings = [
        (has("script"), "what scripts make or move"),
        (has("material"), "shaders and materials"),
        (node.flag("compatibility_mode", false), "the offsets of compatibility_mode"),
        (node.number("clip_children", 0.0) > 0.0, "the clipping of children"),
    ];
    by_settings.into_iter().filter(|(is_present, _)| *is_present).map(|(_, kind)| kind).chain(by_class)
}
