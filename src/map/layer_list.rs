//! The layers of a whole map, by index and by name.

use foldhash::HashMap;

use super::{Layer, Map};

impl Map {
    /// The layers, bottom first. Layers of one name in several levels count as one.
    pub fn layer_names(&self) -> Vec<&str> {
        let mut seen = foldhash::HashSet::default();
        self.layers().map(|layer| layer.name.as_str()).filter(|name| seen.insert(*name)).collect()
    }

    /// The index of the layer that has this name.
    pub fn layer_index(&self, name: &str) -> Option<usize> {
        self.layer_names().iter().position(|own| *own == name)
    }

    /// The layers that a name stands for, as indexes into [`Self::layer_names`]. The name may be a group's, may leave
    /// out the groups before it, and may be in another letter case. Only the closest kind of match counts.
    pub fn layers_named(&self, name: &str) -> Vec<usize> {
        let paths: Vec<String> = self.layer_names().iter().map(|path| format!("/{path}/")).collect();
        let part = format!("/{name}/");
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|path| path.starts_with(&part), &|path| path.contains(&part), &|path| {
                path.to_lowercase().contains(&part.to_lowercase())
            }];
        let passing =
            |test: &dyn Fn(&str) -> bool| Vec::from_iter((0..paths.len()).filter(|&index| test(&paths[index])));
        tests.into_iter().map(passing).find(|layers| !layers.is_empty()).unwrap_or_default()
    }

    /// The layers of all its levels, bottom first in each.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.levels.items().iter().flat_map(|level| &level.layers)
    }

    pub(crate) fn layers_mut(&mut self) -> impl Iterator<Item = &mut Layer> {
        self.levels.items_mut().iter_mut().flat_map(|level| &mut level.layers)
    }

    /// Whether a layer is shown.
    pub fn is_visible(&self, layer: usize) -> bool {
        let name = self.layer_names().get(layer).copied();
        self.layers().any(|layer| Some(layer.name.as_str()) == name && layer.visible)
    }

    /// Shows or hides a layer.
    pub fn set_visible(&mut self, layer: usize, visible: bool) {
        let name = self.layer_names().get(layer).map(|name| name.to_string());
        for layer in self.layers_mut().filter(|layer| Some(&layer.name) == name.as_ref()) {
            layer.visible = visible;
            layer.is_overridden = true;
        }
    }

    /// Whether [`Look::objects`](crate::Look::objects) may draw anything.
    pub fn has_shapes(&self) -> bool {
        self.layers().any(Layer::has_shapes) || self.tilesets.iter().any(|tileset| !tileset.shapes.is_empty())
    }

    /// The names of the layers whose shapes are not drawn because the file hides them.
    pub fn hidden_shape_layers(&self) -> Vec<&str> {
        let mut seen = foldhash::HashSet::default();
        let hidden = self.layers().filter(|layer| !layer.visible && !layer.is_overridden && layer.has_shapes());
        hidden.map(|layer| layer.name.as_str()).filter(|name| seen.insert(*name)).collect()
    }
}

/// Makes every layer reachable by name: a second `walls` becomes `walls (2)`.
pub(super) fn number_namesakes(layers: &mut [Layer]) {
    let mut uses = HashMap::<String, usize>::default();
    for layer in layers {
        loop {
            let count = uses.entry(layer.name.clone()).or_default();
            *count += 1;
            if *count == 1 {
                break;
            }
            layer.name = format!("{} ({count})", layer.name);
        }
    }
}
