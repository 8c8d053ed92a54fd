//! Godot's text scenes, of Godot 3 and 4. No script is run.
//!
//! ```text
//! files ─tree─▶ nodes, with instances ─state─▶ where each is ─order─▶ depths ─▶ tile layers and objects ─▶ Map
//! ```

mod cell_lines;
mod cells;
mod curves;
mod definitions;
mod digests;
mod files;
mod gradients;
mod grids;
mod listing;
mod objects;
mod order;
mod parallax;
mod project;
mod properties;
mod settings;
mod shapes;
mod shared_files;
mod sprites;
mod state;
mod textures;
mod tile_layers;
mod tile_sets;
mod tree;
mod uids;
mod undrawn;

use anyhow::Result;

pub use self::cell_lines::with_cells_as_lines;
use self::files::Files;
pub(super) use self::listing::likelihood;
pub(super) use self::shared_files::SharedFiles;
use self::state::State;
use self::tile_layers::TileLayers;
use self::tree::Tree;
pub(super) use self::uids::Uids;
use super::context::LoadContext;
use super::formats::MapFile;
use super::paths;
use super::place::Locate;
use crate::geometry::{Area, AreaExt, MapPixel, Size, union_of};
use crate::map::{Format, GridLayout, Layer, Level, Map, TileGrid};

pub(super) const BINARY: &str = "this is one of Godot's binary files, which tilescroll does not read: save it as text";
/// Sprites and objects count towards a scene's size as far from its tiles as those reach, and at least this many pixels.
/// A game may park things much farther out, where no player sees them.
const LEAST_SURROUNDINGS: i64 = 2048;

/// The nodes of a scene, and what has been worked out for each. The lists have the same indexes.
struct Scene {
    tree: Tree,
    states: Vec<State>,
    depths: Vec<order::NodeDepth>,
}

pub(super) fn load(file: MapFile, context: &mut LoadContext) -> Result<Map> {
    let files = &mut Files::new(file.path, context);
    let own_file = files.parse(file.path, file.bytes)?;
    let mut tree = Tree::of_scene(&own_file, files)?;
    let tile_layers = TileLayers::read(&mut tree, files)?;
    let states = state::of_all(&tree, files)?;
    let depths = order::of_all(&tree, &states, files.context);
    let scene = Scene { tree, states, depths };
    undrawn::report(&scene, files.context);

    let tilesets = tile_layers.tilesets();
    let mut layers = tile_layers.place(&scene, files)?;
    let layout = main_layout(&layers);
    let of_tiles = extent_of_tiles(&layers);
    layers.extend(objects::layers(&scene, files)?);
    let bounds = bounds(of_tiles, &layers, layout);
    parallax::repeat(&mut layers, bounds, files)?;
    layers.sort_by_key(|it| it.layer.depth);

    let layers = Vec::from_iter(layers.into_iter().map(|it| it.layer));
    let anchors = objects::anchors(&scene, &layers, files)?;
    let level = Level {
        anchors,
        bounds,
        properties: properties::of(&scene.tree.nodes[0], files).at(|| scene.tree.place(0))?,
        is_drawn_by_depth: true,
        borrows_layout: true,
        tree: definitions::tree(&scene, &own_file, files),
        has_absolute_positions: true,
        project_folder: files.project.folder().map(Into::into),
        ..Level::new(&paths::stem(file.path), layout, layout.tiles_under(bounds), layers)
    };
    Ok(Map { tilesets, ..Map::of_levels(Format::Godot, layout, vec![level]) })
}

/// A layer, and how it repeats if it is under a parallax node.
struct SceneLayer {
    layer: Layer,
    scrolling: Option<parallax::Scrolling>,
}

/// Places are counted in the grid that has the most cells among those that show and move with the map.
fn main_layout(layers: &[SceneLayer]) -> GridLayout {
    let layers = layers.iter().rev().map(|it| &it.layer);
    let main = layers.max_by_key(|layer| (layer.count() > 0, layer.parallax.is_none(), layer.visible, layer.count()));
    main.and_then(Layer::grid).map_or(GridLayout::orthogonal(Size::splat(16)), |grid| grid.layout)
}

/// The pixels that the tile layers without parallax take up.
fn extent_of_tiles(layers: &[SceneLayer]) -> Area<MapPixel> {
    let in_place = layers.iter().map(|it| &it.layer).filter(|layer| layer.parallax.is_none());
    union_of(in_place.filter_map(Layer::grid).map(TileGrid::covered))
}

/// The scene's size: its tiles, and the sprites and objects near them.
fn bounds(of_tiles: Area<MapPixel>, layers: &[SceneLayer], layout: GridLayout) -> Area<MapPixel> {
    let margin = of_tiles.size().max(Size::splat(LEAST_SURROUNDINGS));
    let reach = if of_tiles.is_empty() { Area::EVERYWHERE } else { of_tiles.inflate(margin.width, margin.height) };
    let in_place = layers.iter().map(|it| &it.layer).filter(|layer| layer.parallax.is_none());
    let things =
        in_place.flat_map(|layer| layer.picture_bounds().chain(layer.objects().iter().map(|object| object.bounds())));
    let mut bounds = union_of(things.map(|thing| thing.clip(reach)).chain([of_tiles]));
    if bounds.is_empty() {
        bounds = union_of(layers.iter().map(|it| it.layer.extent())).union(&layout.tile_box((0, 0).into()));
    }
    // Blocks that start where tiles do are painted once for each kind of tile.
    if layout.has_rectangular_tiles() { layout.bounds(layout.tiles_under(bounds)) } else { bounds }
}
