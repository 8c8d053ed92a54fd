//! Turns the nodes that have cells into layers of tiles.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};

use super::cells::{self, Cell, TileKey};
use super::files::{Files, Section, SectionKey};
use super::order::{NodeDepth, sorts_by_y};
use super::settings::Settings;
use super::tile_sets::TileSet;
use super::tree::{Node, Tree};
use super::{Scene, SceneLayer, grids, properties};
use crate::geometry::{ExactVector, MapPixel, Size, Transform};
use crate::load::limits::{self, Budget};
use crate::load::place::Locate;
use crate::map::{Arrangement, Content, Grid, GridLayout, Lattice, Layer, TileGrid, TileImages, TileOrder, TileRef};
use crate::map::{Modulation, Properties, Rgba, Tileset, Tilesets};

/// The cells of all the layers of a scene, before they are put in their places.
pub(super) struct TileLayers {
    layers: Vec<TileLayer>,
    tile_sets: Vec<Rc<TileSet>>,
    tile_set_indexes: HashMap<SectionKey, usize>,
    cells: Budget,
}

struct TileLayer {
    node: usize,
    numbers: Grid,
    tilesets: Tilesets,
    /// The lattice is in the node's own coordinates.
    lattice: Lattice,
}

impl TileLayers {
    /// Reads every layer. The tree gains a node for each layer of a `TileMap`, and for each scene that is a tile.
    pub fn read(tree: &mut Tree, files: &mut Files) -> Result<Self> {
        let (tile_set_indexes, cells) = (HashMap::default(), Budget::new(limits::SCENE_CELLS));
        let mut all = Self { layers: Vec::new(), tile_sets: Vec::new(), tile_set_indexes, cells };
        let mut index = 0;
        while let Some(node) = tree.nodes.get(index) {
            if node.class.starts_with("TileMap") {
                let read = if node.is_tile_layer() {
                    all.read_layer(index, tree, files)
                } else {
                    add_layer_nodes(index, tree)
                };
                read.with_context(|| format!("layer {}", tree.path(index))).at(|| tree.place(index))?;
            }
            index += 1;
        }
        Ok(all)
    }

    fn read_layer(&mut self, index: usize, tree: &mut Tree, files: &mut Files) -> Result<()> {
        files.context.layers.spend(1)?;
        let (node, owner) = (&tree.nodes[index], &tree.nodes[owner_of(tree, index)]);
        let cells = cells::of(node)?;
        self.cells.spend(cells.len() as u64)?;
        // A grid takes memory for a whole chunk of 16x16 wherever it has a tile.
        let chunks = HashSet::from_iter(cells.iter().map(|cell| (cell.at.x >> 4, cell.at.y >> 4)));
        files.context.tiles.spend(256 * chunks.len() as u64)?;

        let resource = files.resource(owner.get("tile_set"))?;
        let is_missing =
            resource.is_none() && owner.get("tile_set").is_some_and(|setting| setting.reference().is_some());
        let lattice = if node.is_godot_3() { grids::of_tile_map(node) } else { grids::of_tile_set(resource.as_ref()) };
        let tile_set = resource.map(|resource| self.tile_set(&resource, files)).transpose()?.unwrap_or_default();
        let (numbers, tilesets) = numbered(&cells, &tile_set, is_missing, node.is_godot_3());
        files.memory.spend(size_of_val(&tilesets.sets[..]) as u64)?;

        if node.flag("enabled", true) {
            add_scene_tiles(index, &cells, &tile_set, &lattice, tree, files)?;
        }
        self.layers.push(TileLayer { node: index, numbers, tilesets, lattice });
        Ok(())
    }

    fn tile_set(&mut self, resource: &Section, files: &mut Files) -> Result<Rc<TileSet>> {
        if let Some(&index) = self.tile_set_indexes.get(&resource.key()) {
            return Ok(self.tile_sets[index].clone());
        }
        let tile_set = Rc::new(TileSet::read(resource, files).at(|| resource.place())?);
        limits::TILESETS.check(tile_set.tilesets.len() as u64)?;
        self.tile_set_indexes.insert(resource.key(), self.tile_sets.len());
        self.tile_sets.push(tile_set.clone());
        Ok(tile_set)
    }

    pub fn tilesets(&self) -> Vec<Arc<Tileset>> {
        self.tile_sets.iter().flat_map(|set| &set.tilesets).map(|(_, tileset)| tileset.clone()).collect()
    }

    pub fn place(self, scene: &Scene, files: &mut Files) -> Result<Vec<SceneLayer>> {
        // The layers of a `TileMap` share its properties, which are read once. Those of the root are the map's.
        let mut of_owners: HashMap<usize, Properties> = HashMap::default();
        let mut layers = Vec::new();
        for layer in self.layers {
            let owner = owner_of(&scene.tree, layer.node);
            let place = || scene.tree.place(owner);
            let properties = match of_owners.entry(owner) {
                _ if layer.node == 0 => Properties::new(),
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => new.insert(properties::of(&scene.tree.nodes[owner], files).at(place)?).clone(),
            };
            files.memory.spend(properties::bytes_of(&properties)).at(place)?;
            layers.push(layer.place(properties, scene, files));
        }
        Ok(layers)
    }
}

/// The node that has a layer's tile set and its other shared settings: the layer's `TileMap`, or else the layer itself.
fn owner_of(tree: &Tree, layer: usize) -> usize {
    let node = &tree.nodes[layer];
    node.parent.filter(|_| node.key_prefix.is_some()).unwrap_or(layer)
}

/// Gives a `TileMap` of Godot 4 a child for each of its layers, named as the editor names them when it converts one.
fn add_layer_nodes(tile_map: usize, tree: &mut Tree) -> Result<()> {
    let Node { sections, own_section, .. } = &tree.nodes[tile_map];
    let (sections, own_section) = (sections.clone(), own_section.clone());
    let keys = sections.iter().flat_map(Section::settings).map(|(key, _)| key);
    let numbers =
        BTreeSet::from_iter(keys.filter_map(|key| key.strip_prefix("layer_")?.split_once('/')?.0.parse::<u16>().ok()));
    for (position, number) in numbers.into_iter().enumerate() {
        let prefix = format!("layer_{number}/");
        let name = tree.nodes[tile_map].string(&format!("{prefix}name")).filter(|name| !name.is_empty());
        let index = tree.add(tile_map, &name.map_or(format!("Layer{number}"), str::to_owned), Some(position))?;
        let layer = &mut tree.nodes[index];
        "TileMapLayer".clone_into(&mut layer.class);
        layer.key_prefix = Some(prefix);
        layer.sections.clone_from(&sections);
        layer.own_section.clone_from(&own_section);
    }
    Ok(())
}

/// Numbers a layer's cells. Those that name no tile of the tile set get a tileset of their own, which has no pictures.
fn numbered(cells: &[Cell], tile_set: &TileSet, is_missing: bool, is_godot_3: bool) -> (Grid, Tilesets) {
    let images = if is_missing { TileImages::Missing } else { TileImages::Pictures(HashMap::default()) };
    let mut unknown = Tileset::of("unknown", Size::splat(1), images);
    // Neighbouring cells often have the same tile.
    let mut known_last: Option<(TileKey, i32)> = None;
    let mut numbers = Grid::unbounded();
    for Cell { at, tile, flips } in cells {
        let number = tile.map(|key| match known_last.filter(|(last, _)| *last == key) {
            Some((_, number)) => number,
            None => {
                let mut add_unknown = || unknown.labels.add(key.spelled(is_godot_3));
                let number = tile_set.number_of(key).unwrap_or_else(|| tile_set.next_number + add_unknown() as i32);
                known_last.insert((key, number)).1
            }
        });
        numbers.set(*at, number.map_or(TileRef::EMPTY, |number| TileRef::new(number).flipped(*flips)));
    }
    let mut sets = tile_set.tilesets.clone();
    sets.extend((unknown.labels.count() > 0).then(|| (tile_set.next_number, unknown.into())));
    (numbers.trimmed(), Tilesets { sets, ..Tilesets::default() })
}

fn add_scene_tiles(
    layer: usize,
    cells: &[Cell],
    tile_set: &TileSet,
    lattice: &Lattice,
    tree: &mut Tree,
    files: &mut Files,
) -> Result<()> {
    if tile_set.scene_sources.is_empty() {
        return Ok(());
    }
    let is_same_layer = |outer: usize| tree.nodes[outer].is_tile_layer() && have_same_cells(tree, outer, layer);
    let is_in_itself = tree.ancestors(layer).skip(1).any(is_same_layer);
    // The map keeps the last cell of each place, in an order that does not depend on the file's.
    let latest = BTreeMap::from_iter(cells.iter().map(|cell| (cell.at.to_tuple(), cell)));
    for ((x, y), Cell { tile, flips, .. }) in latest {
        let scene = tile
            .and_then(|key| tile_set.scene_sources.get(&key.source)?.get(&format!("scenes/{}/scene", key.alternative)));
        if let Some(scene) = scene {
            ensure!(!is_in_itself, "it has an instance of itself, through a scene that is used as a tile");
            let node = tree.add(layer, &format!("{x},{y}"), None)?;
            tree.nodes[node].in_cell = flips.about_origin().then_translate(lattice.center((x, y).into()).to_vector());
            tree.instantiate(node, scene, files)?;
        }
    }
    Ok(())
}

/// Whether two layers have their cells and their tile set from the very same settings of a file.
fn have_same_cells(tree: &Tree, one: usize, other: usize) -> bool {
    let settings = |layer: usize| {
        let (node, owner) = (&tree.nodes[layer], &tree.nodes[owner_of(tree, layer)]);
        [cells::setting_of(node), owner.get("tile_set")].map(|setting| setting.map(|it| std::ptr::from_ref(it.value)))
    };
    settings(one) == settings(other)
}

impl TileLayer {
    fn place(self, properties: Properties, scene: &Scene, files: &mut Files) -> SceneLayer {
        let Self { node: index, numbers, tilesets, lattice } = self;
        let (node, state) = (&scene.tree.nodes[index], scene.states[index]);
        let owner = &scene.tree.nodes[owner_of(&scene.tree, index)];
        let name = scene.tree.path(index);
        let placed = Some(lattice.then(&state.transform)).filter(can_be_drawn);
        if placed.is_none() && state.is_visible {
            files.context.not_drawn(format!("the layer {name}, whose tiles are too small or too large"));
        }
        let layout = placed.map_or(GridLayout::orthogonal(Size::splat(16)), GridLayout::of_lattice);
        let linear = placed.map_or(Transform::identity(), |_| Transform { m31: 0.0, m32: 0.0, ..state.transform });
        let modulation = state.modulation.times(owner.modulation("self_modulate"));
        let arrangement = Arrangement {
            modulation: modulation.opaque(),
            ..arrangement(node, owner, &lattice, linear, scene.depths[index])
        };
        let grid = TileGrid::arranged(numbers, layout, tilesets.into(), arrangement);
        let layer = Layer {
            visible: state.is_visible && !state.is_overlay && node.flag("enabled", true) && placed.is_some(),
            tint: Rgba::WHITE.faded(modulation.alpha()),
            parallax: state.scrolling.and_then(|scrolling| scrolling.parallax),
            properties,
            depth: arrangement.first_depth(),
            line: scene.tree.line(index),
            node: Some(index),
            ..Layer::new(&name, Content::Tiles(grid))
        };
        SceneLayer { layer, scrolling: state.scrolling }
    }
}

/// Painting a pixel looks at every cell that touches it, so a pixel may not hold more than a few.
fn can_be_drawn(lattice: &Lattice) -> bool {
    let has_few_in_a_pixel =
        |to_cells: Transform<_, _>| to_cells.to_array()[..4].iter().all(|cells| cells.abs() <= 2.0);
    let Size { width, height, .. } = lattice.tile_size();
    lattice.to_pixels.inverse().is_some_and(has_few_in_a_pixel) && limits::tile_size(width, height).is_ok()
}

/// `linear` scales and turns as the layer is, and `lattice` is in the layer's own coordinates.
fn arrangement(
    node: &Node,
    owner: &Node,
    lattice: &Lattice,
    linear: Transform<MapPixel, MapPixel>,
    depth: NodeDepth,
) -> Arrangement {
    let NodeDepth { depth, joins_group } = depth;
    let block_side = owner.number("rendering_quadrant_size", owner.number("cell_quadrant_size", 16.0)).max(1.0) as i64;
    if !node.is_godot_3() {
        let (offset, leftwards) = (node.number("y_sort_origin", 0.0), node.flag("x_draw_order_reversed", false));
        let order = if sorts_by_y(node) {
            TileOrder::ByY { offset, leftwards, joins_group }
        } else {
            TileOrder::BlocksOfColumns(block_side)
        };
        return Arrangement { transform: linear, is_by_corner: false, modulation: Modulation::NONE, depth, order };
    }
    let (to_corner, size) = (grids::to_corner(lattice), node.vector("cell_size", 64.0));
    let is_by_corner = !node.flag("centered_textures", false);
    let anchor = to_corner + if is_by_corner { ExactVector::zero() } else { size / 2.0 };
    // A tile stands on its cell's top, middle or bottom. Tiles of one y go by row, which on a diamond is leftwards.
    let offset = to_corner.y + size.y * node.number("cell_tile_origin", 0.0) / 2.0;
    let by_y = TileOrder::ByY { offset, leftwards: lattice.to_pixels.m21 < 0.0, joins_group };
    let order = if sorts_by_y(node) { by_y } else { TileOrder::BlocksOfRows(block_side) };
    Arrangement { transform: linear.pre_translate(anchor), is_by_corner, modulation: Modulation::NONE, depth, order }
}
