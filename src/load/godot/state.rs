//! Works out what each node takes from its parents: its place, visibility, tint and z-index.

use anyhow::Result;

use super::curves::{self, OnCurve};
use super::files::Files;
use super::parallax::Scrolling;
use super::settings::Settings;
use super::tree::{Node, Tree};
use crate::geometry::{ExactVector, MapPixel, Transform};
use crate::load::limits;
use crate::map::Modulation;

/// A z-index lies within this distance of 0.
const MOST_Z: f64 = 4096.0;

/// These classes are not drawn on a canvas, so their children start afresh. Nor are those that end in `3D`.
#[rustfmt::skip]
const PLAIN_NODES: [&str; 14] = [
    "Node", "AnimationPlayer", "AnimationTree", "AudioStreamPlayer", "HTTPRequest", "MultiplayerSpawner",
    "MultiplayerSynchronizer", "NavigationAgent2D", "ResourcePreloader", "Spatial", "Timer", "Tween",
    "WorldEnvironment", "ParallaxBackground",
];
/// What is in one of these stays on the screen, and has no place in the level.
const OVERLAYS: [&str; 8] =
    ["CanvasLayer", "Window", "Popup", "PopupMenu", "PopupPanel", "AcceptDialog", "ConfirmationDialog", "FileDialog"];

#[derive(Clone, Copy)]
pub(super) struct State {
    /// This takes the node's own coordinates to the scene's.
    pub transform: Transform<MapPixel, MapPixel>,
    pub is_visible: bool,
    /// The colour that the node's children take too.
    pub modulation: Modulation,
    pub z: i32,
    /// The z of a node that takes nothing from its parent. It sets a parallax background apart from the level.
    base_z: i32,
    pub is_canvas_item: bool,
    /// Whether the node is drawn with its parent, and not after the whole of the tree before it.
    pub follows_parent: bool,
    /// Whether the node stays on the screen, as a menu does.
    pub is_overlay: bool,
    /// Whether a region that is larger than its texture repeats it.
    pub repeats_textures: bool,
    pub scrolling: Option<Scrolling>,
}

pub(super) fn of_all(tree: &Tree, files: &mut Files) -> Result<Vec<State>> {
    let outside = State {
        transform: Transform::identity(),
        is_visible: true,
        modulation: Modulation::NONE,
        z: 0,
        base_z: 0,
        is_canvas_item: false,
        follows_parent: false,
        is_overlay: false,
        repeats_textures: false,
        scrolling: None,
    };
    let mut states: Vec<State> = Vec::with_capacity(tree.nodes.len());
    for (index, node) in tree.nodes.iter().enumerate() {
        let parent = node.parent.map_or(outside, |parent| states[parent]);
        let afresh = State { z: parent.base_z, base_z: parent.base_z, is_overlay: parent.is_overlay, ..outside };
        let on_curve = match node.parent {
            Some(parent) if node.class == "PathFollow2D" => curves::place(node, &tree.nodes[parent], files)?,
            _ => None,
        };
        let transform = own_transform(node, on_curve);
        let mut state = if node.class == "ParallaxBackground" {
            let base_z = (node.number("layer", -100.0).clamp(-1000.0, 1000.0) * 4.0 * MOST_Z) as i32;
            let transform = Transform::scale(node.vector("scale", 1.0).x, node.vector("scale", 1.0).y);
            let transform = transform.then_translate(node.vector("offset", 0.0));
            State { transform, is_visible: node.flag("visible", true), z: base_z, base_z, ..afresh }
        } else if OVERLAYS.contains(&node.class.as_str()) {
            State { is_overlay: true, ..afresh }
        } else if PLAIN_NODES.contains(&node.class.as_str())
            || node.class.ends_with("3D")
            || node.class.ends_with("Viewport")
        {
            afresh
        } else if node.flag("top_level", false) {
            of_canvas_item(node, transform, State { is_visible: parent.is_visible, ..afresh })
        } else {
            of_canvas_item(node, transform, parent)
        };
        state.scrolling = Scrolling::of(node, files).or(state.scrolling);
        if state.transform.to_array().into_iter().any(|number| limits::distance(number).is_err()) {
            files.context.not_drawn(format!("{}, which is too far away or too large", tree.path(index)));
            state = State { transform: Transform::identity(), is_visible: false, ..state };
        }
        states.push(state);
    }
    Ok(states)
}

fn of_canvas_item(node: &Node, transform: Transform<MapPixel, MapPixel>, parent: State) -> State {
    let own_z = node.number("z_index", 0.0);
    let parents_z = if node.flag("z_as_relative", true) { parent.z - parent.base_z } else { 0 };
    State {
        transform: transform.then(&parent.transform),
        is_visible: parent.is_visible && node.flag("visible", true),
        modulation: parent.modulation.times(node.modulation("modulate")),
        z: parent.base_z + (own_z + f64::from(parents_z)).clamp(-MOST_Z, MOST_Z) as i32,
        repeats_textures: match node.number("texture_repeat", 0.0) as i64 {
            0 => parent.repeats_textures,
            1 => false,
            _ => true,
        },
        is_canvas_item: true,
        follows_parent: parent.is_canvas_item,
        ..parent
    }
}

fn own_transform(node: &Node, on_curve: Option<OnCurve>) -> Transform<MapPixel, MapPixel> {
    // Files round an angle to six digits. A quarter turn must be exact, or pixels fall on the wrong side of an edge.
    let sin_cos = |angle: f64| {
        let quarters = angle / std::f64::consts::FRAC_PI_2;
        let (sin, cos) = angle.sin_cos();
        if (quarters - quarters.round()).abs() < 1e-4 { (sin.round(), cos.round()) } else { (sin, cos) }
    };
    let turns_with_curve = node.flag("rotates", true) && node.flag("rotate", true);
    let direction = on_curve.as_ref().filter(|_| turns_with_curve).map(|it| it.direction);
    let rotation = direction.map_or(node.number("rotation", 0.0), |direction| direction.y.atan2(direction.x));
    let scale = node.vector("scale", 1.0);
    let ((sin, cos), (skewed_sin, skewed_cos)) = (sin_cos(rotation), sin_cos(rotation + node.number("skew", 0.0)));
    // A Control has no position, but the offsets of its edges.
    let [left, top] = if node.is_godot_3() { ["margin_left", "margin_top"] } else { ["offset_left", "offset_top"] };
    let edges = ExactVector::new(node.number(left, 0.0), node.number(top, 0.0));
    let place = match on_curve {
        Some(OnCurve { position, .. }) => {
            let (along, aside) = (node.number("h_offset", 0.0), node.number("v_offset", 0.0));
            let direction = direction.unwrap_or(ExactVector::new(1.0, 0.0));
            position + direction * along + ExactVector::new(-direction.y, direction.x) * aside
        }
        None if node.class == "Parallax2D" => node.vector("scroll_offset", 0.0),
        None => node.vector("position", 0.0) + node.vector("motion_offset", 0.0) + edges,
    };
    Transform::new(cos * scale.x, sin * scale.x, -skewed_sin * scale.y, skewed_cos * scale.y, place.x, place.y)
        .then(&node.in_cell)
}
