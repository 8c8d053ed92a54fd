//! Turns what stands in a level into objects and pictures. They are in one layer for each node that holds some.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::files::Files;
use super::settings::Settings;
use super::shapes::{self, Outline};
use super::tree::Node;
use super::{Scene, SceneLayer, properties, sprites};
use crate::geometry::{Area, AreaExt, ExactPoint, MapPixel, union_of};
use crate::load::place::Locate;
use crate::map::{Anchor, Content, Depth, ImageSource, Layer, Object, PlacedImage, Properties, Shape, rectangle};

/// What one layer holds.
#[derive(Default)]
struct LayerContent {
    objects: Vec<Object>,
    images: Vec<PlacedImage>,
}

/// What each node shows, in the scene's coordinates. The lists have the nodes' indexes.
struct Looks {
    outlines: Vec<Option<Outline>>,
    images: Vec<Vec<PlacedImage>>,
    /// The pixels of a node's own pictures and those of all the nodes under it.
    covered: Vec<Area<MapPixel>>,
    /// Whether a node, or one under it, is a layer of tiles.
    has_tiles: Vec<bool>,
}

pub(super) fn layers(scene: &Scene, files: &mut Files) -> Result<Vec<SceneLayer>> {
    let nodes = &scene.tree.nodes;
    let mut looks = Looks::of(scene, files)?;
    let mut holders: HashMap<usize, LayerContent> = HashMap::default();
    for (index, node) in nodes.iter().enumerate().filter(|&(index, _)| !scene.states[index].is_overlay) {
        // The root's properties are the map's, and a tile layer has its own.
        let can_be_object = index > 0 && !node.class.starts_with("TileMap");
        let properties =
            if can_be_object { properties::of(node, files).at(|| scene.tree.place(index))? } else { Properties::new() };
        let is_object = can_be_object && is_object(node, &properties, looks.outlines[index].is_some());
        let mut object = is_object.then(|| looks.object(scene, index, properties));
        let images = std::mem::take(&mut looks.images[index]);
        if object.is_none() && images.is_empty() {
            continue;
        }
        let holder = holders.entry(holder_of(scene, index)).or_default();
        if let Some(object) = &mut object
            && let Some(PlacedImage { source: ImageSource::Picture(picture), .. }) = images.first()
        {
            object.picture = Some(picture.clone().into());
            object.image = Some(holder.images.len() as u32);
        }
        files.memory.spend(object.as_ref().map_or(0, |it| (size_of_val(it) + it.id.len() + it.name.len()) as u64))?;
        holder.objects.extend(object);
        holder.images.extend(images);
    }
    files.context.layers.spend(holders.len() as u64)?;
    let mut holders = Vec::from_iter(holders);
    holders.sort_by_key(|(index, _)| *index);
    Ok(holders.into_iter().map(|(index, holder)| layer(scene, index, holder)).collect())
}

/// Lists the nodes under the root that have a position, and that `layers` have not made objects of.
pub(super) fn anchors(scene: &Scene, layers: &[Layer], files: &mut Files) -> Result<Vec<Anchor>> {
    let objects = HashSet::from_iter(layers.iter().flat_map(Layer::objects).filter_map(|object| object.node));
    let mut anchors = Vec::new();
    for (index, (node, state)) in scene.tree.nodes.iter().zip(&scene.states).enumerate().skip(1) {
        let has_position = node.class.ends_with("2D") || node.class == "YSort" || node.is_sprite();
        if has_position && !state.is_overlay && !objects.contains(&index) {
            let path = scene.tree.path(index);
            files.memory.spend((size_of::<Anchor>() + path.len()) as u64)?;
            anchors.push(Anchor { path, position: state.transform.transform_point(ExactPoint::zero()) });
        }
    }
    Ok(anchors)
}

fn layer(scene: &Scene, index: usize, LayerContent { objects, images }: LayerContent) -> SceneLayer {
    let name = if index == 0 { "(objects)".to_owned() } else { format!("{}/(objects)", scene.tree.path(index)) };
    let scrolling = scene.states[index].scrolling;
    // Shapes are drawn over all pictures.
    let depth = images.iter().map(|image| image.depth).min().unwrap_or(Depth { z: i32::MAX, ..Depth::default() });
    let layer = Layer {
        depth,
        parallax: scrolling.and_then(|scrolling| scrolling.parallax),
        line: scene.tree.line(index),
        node: Some(index),
        ..Layer::new(&name, Content::objects(objects, images))
    };
    SceneLayer { layer, scrolling }
}

/// The node whose layer a node is in: the nearest above it that the opened scene has only to hold others, or that has
/// tiles or parallax.
fn holder_of(scene: &Scene, index: usize) -> usize {
    let holds_others = |&above: &usize| {
        let node = &scene.tree.nodes[above];
        let is_group = matches!(node.class.as_str(), "Node" | "Node2D" | "YSort") && node.scene.is_none();
        let is_own_group =
            is_group && node.own_section.as_ref().is_some_and(|section| section.text().field("type").is_some());
        is_own_group || node.is_tile_layer() || matches!(node.class.as_str(), "Parallax2D" | "ParallaxLayer")
    };
    scene.tree.ancestors(index).skip(1).find(holds_others).unwrap_or(0)
}

/// A sprite or a script that only an instance has brought is a part of that instance, and no object of its own.
fn is_object(node: &Node, properties: &Properties, has_outline: bool) -> bool {
    let is_place = matches!(node.class.as_str(), "Marker2D" | "Position2D" | "Area2D");
    let is_set_up_here =
        node.own_section.is_some() && (node.is_sprite() || properties.iter().any(|it| it.name != "script"));
    node.scene.is_some() || is_place || has_outline || is_set_up_here
}

impl Looks {
    fn of(scene: &Scene, files: &mut Files) -> Result<Self> {
        let nodes = &scene.tree.nodes;
        let has_tiles = nodes.iter().map(Node::is_tile_layer).collect();
        let mut looks = Self { outlines: Vec::new(), images: Vec::new(), covered: Vec::new(), has_tiles };
        for (index, node) in nodes.iter().enumerate() {
            let (state, depth) = (&scene.states[index], scene.depths[index]);
            let outline = if state.is_overlay { None } else { shapes::of_node(node, files)? };
            let in_scene = |points: Vec<ExactPoint<MapPixel>>| {
                points.into_iter().map(|it| state.transform.transform_point(it)).collect()
            };
            files.memory.spend(outline.as_ref().map_or(0, |(_, points)| size_of_val(&points[..]) as u64))?;
            looks.outlines.push(outline.map(|(shape, points)| (shape, in_scene(points))));
            let is_drawn = node.is_sprite() && state.is_visible && !state.is_overlay;
            let images = if is_drawn {
                sprites::images(node, state, depth.depth, files).at(|| scene.tree.place(index))?
            } else {
                Vec::new()
            };
            looks.covered.push(union_of(images.iter().map(|image| image.bounds)));
            looks.images.push(images);
        }
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                looks.covered[parent] = looks.covered[parent].union(&looks.covered[index]);
                looks.has_tiles[parent] |= looks.has_tiles[index];
            }
        }
        Ok(looks)
    }

    /// An area or a body has the outline of its first shape. An instance with none has that of its pictures.
    fn object(&mut self, scene: &Scene, index: usize, properties: Properties) -> Object {
        let (node, state) = (&scene.tree.nodes[index], scene.states[index]);
        let position = state.transform.transform_point(ExactPoint::zero());
        let outline = self.outlines[index].take().or_else(|| self.outline_of_child(scene, node));
        let has_pictures = (node.is_sprite() || node.scene.is_some()) && !self.covered[index].is_empty();
        let geometry = match outline {
            Some((shape, points)) => Object::new(shape, position, points),
            None if has_pictures => Object::new(Shape::Rectangle, position, rectangle(self.covered[index].placement())),
            None => Object::new(Shape::Point, position, vec![position]),
        };
        let is_shape = matches!(node.class.as_str(), "Area2D" | "CollisionShape2D" | "CollisionPolygon2D");
        Object {
            id: scene.tree.path(index),
            name: node.name.clone(),
            class: node.scene.clone().unwrap_or_else(|| node.class.clone()),
            color: if is_shape { shapes::COLOR } else { Object::DEFAULT_COLOR },
            visible: state.is_visible && !node.flag("disabled", false),
            rotation: state.transform.m12.atan2(state.transform.m11).to_degrees(),
            // The size of a hollow object is no part of its identity, and a search does not read the images that give it.
            is_hollow: !is_shape,
            // A scene with tiles is a piece of the level, such as a room, and what stands in it was placed there.
            is_part: scene.tree.instance_that_adds(index).is_some_and(|instance| !self.has_tiles[instance]),
            line: scene.tree.line(index),
            node: Some(index),
            properties,
            ..geometry
        }
    }

    /// A shape that still has the name that the editor gave it is then no object of its own.
    fn outline_of_child(&mut self, scene: &Scene, node: &Node) -> Option<Outline> {
        let &child = node.children.iter().find(|&&child| self.outlines[child].is_some())?;
        let Node { name, class, .. } = &scene.tree.nodes[child];
        if name.starts_with(class.as_str()) { self.outlines[child].take() } else { self.outlines[child].clone() }
    }
}
