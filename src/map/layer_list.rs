//! The layers of a whole map, by index and by name.

use foldhash::HashMap;

use super::{Layer, Level, Map};

/// A map's layers in the order of their indexes. Layers of one name in several levels count as one. It is kept with the
/// map, so that a look-up in a large world need not walk its levels.
#[derive(Clone, Debug, Default)]
pub(crate) struct LayerList {
    names: Vec<String>,
    indexes: HashMap<String, usize>,
    /// For each name, the layers that have it, in the order of their levels.
    members: Vec<Vec<LayerAddress>>,
}

/// Where one level keeps a layer.
#[derive(Clone, Copy, Debug)]
pub(super) struct LayerAddress {
    pub level: usize,
    /// The index among that level's layers.
    pub layer: usize,
}

impl LayerList {
    pub fn of(levels: &[Level]) -> Self {
        let names: Vec<String> = bottom_first(levels).into_iter().map(str::to_owned).collect();
        let indexes = names.iter().cloned().zip(0..).collect();
        let mut list = Self { members: vec![Vec::new(); names.len()], names, indexes };
        for (level, Level { layers, .. }) in levels.iter().enumerate() {
            for (layer, Layer { name, .. }) in layers.iter().enumerate() {
                list.add(name, LayerAddress { level, layer });
            }
        }
        list
    }

    /// Registers one level's layer, and returns its index in the map. A new name goes last, so that no other index
    /// changes.
    pub(super) fn add(&mut self, name: &str, address: LayerAddress) -> usize {
        let index = self.indexes.get(name).copied().unwrap_or(self.names.len());
        if index == self.names.len() {
            self.names.push(name.to_owned());
            self.indexes.insert(name.to_owned(), index);
            self.members.push(Vec::new());
        }
        self.members[index].push(address);
        index
    }

    pub(super) fn members(&self, layer: usize) -> &[LayerAddress] {
        self.members.get(layer).map_or(&[], Vec::as_slice)
    }

    pub(super) fn member_in(&self, level: usize, layer: usize) -> Option<LayerAddress> {
        let members = self.members(layer);
        members.binary_search_by_key(&level, |member| member.level).ok().map(|index| members[index])
    }
}

/// The distinct layer names of all levels, bottom first. A layer that earlier levels lack goes directly under the layer
/// that is above it in its own level.
fn bottom_first(levels: &[Level]) -> Vec<&str> {
    // `under` is a linked list of the names, from the top down. The key `None` leads to the first name.
    let mut under = HashMap::<Option<&str>, Option<&str>>::default();
    for level in levels {
        let mut above = None;
        for name in level.layers.iter().rev().map(|layer| Some(layer.name.as_str())) {
            if !under.contains_key(&name) {
                let next = under.insert(above, name).flatten();
                under.insert(name, next);
            }
            above = name;
        }
    }
    let next = |name| under.get(&name).copied().flatten();
    let mut names = Vec::from_iter(std::iter::successors(next(None), |&name| next(Some(name))));
    names.reverse();
    names
}

impl Map {
    /// The names of the map's layers, bottom first. Layers of one name in several levels count as one.
    pub fn layer_names(&self) -> Vec<&str> {
        self.layer_list.names.iter().map(String::as_str).collect()
    }

    /// How many [layer names](Self::layer_names) the map has. Every index below this count is valid.
    pub fn layer_count(&self) -> usize {
        self.layer_list.names.len()
    }

    /// The index of the layer that has this name. A layer in a group is named as in `town/roofs`.
    pub fn layer_index(&self, name: &str) -> Option<usize> {
        self.layer_list.indexes.get(name).copied()
    }

    /// The layer that has this name. In a world, the first level that has such a layer gives it: see [`Level::layer`].
    pub fn layer(&self, name: &str) -> Option<&Layer> {
        self.layer_list.members(self.layer_index(name)?).first().map(|&address| self.layer_at(address))
    }

    pub(super) fn layer_at(&self, address: LayerAddress) -> &Layer {
        &self.levels()[address.level].layers[address.layer]
    }

    pub(super) fn layer_at_mut(&mut self, address: LayerAddress) -> &mut Layer {
        &mut self.levels.items_mut()[address.level].layers[address.layer]
    }

    /// The layers of all the map's levels, bottom first in each level.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.levels.items().iter().flat_map(|level| &level.layers)
    }

    /// Shows or hides a layer in the map itself. [`Look::layers`](crate::Look::layers) does so for one view alone.
    pub fn set_visible(&mut self, layer: usize, visible: bool) {
        for address in self.layer_list.members(layer).to_vec() {
            self.layer_at_mut(address).visible = visible;
        }
    }

    /// Whether the map has shapes or collision shapes that [`Look::objects`](crate::Look::objects) may draw.
    pub fn has_shapes(&self) -> bool {
        self.layers().any(Layer::has_shapes) || self.tilesets.iter().any(|tileset| !tileset.shapes.is_empty())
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
