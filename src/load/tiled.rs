//! Tiled's maps and worlds, as TMX or JSON.

mod data;
mod document;
mod json;
mod layers;
mod objects;
mod tilesets;
mod world;
mod xml;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use self::document::{Document, Node};
use self::layers::{Inherited, Setting};
use self::objects::Template;
use super::context::LoadContext;
use super::encoding;
use super::formats::MapFile;
use super::limits::{self, Budget};
use super::paths::stem;
use crate::map::{
    Area, Background, DrawOrder, Format, Lattice, Level, Map, Orientation, Point, Rgba, Stagger, Tileset,
};

/// Keeps what several maps of a world may share.
struct Loader<'a, 'reader> {
    context: &'a mut LoadContext<'reader>,
    all_tilesets: Vec<Arc<Tileset>>,
    external_tilesets: HashMap<PathBuf, Arc<Tileset>>,
    templates: HashMap<PathBuf, Option<Rc<Template>>>,
    /// A small file can ask for a large template many times over.
    object_bytes: Budget,
}

/// One map file, placed in its world.
struct Placed {
    level: Level,
    lattice: Lattice,
    tile_area: Area,
    tile_size: Point,
    /// How far the layers' offsets reach beyond each edge.
    margins: Area,
    background: Option<Background>,
}

pub(super) fn load(file: MapFile, context: &mut LoadContext) -> Result<Map> {
    load_text(file.path, encoding::decode(file.bytes), context)
}

fn load_text(path: &Path, text: String, context: &mut LoadContext) -> Result<Map> {
    let mut loader = Loader::new(context);
    let Placed { mut level, lattice, tile_area, tile_size, margins, background } =
        loader.map(path, text, Point::default())?;
    level.bounds = level.bounds.stretched(margins);
    let map = Map::of_levels(Format::Tiled, lattice, vec![level]);
    Ok(Map { tile_area, tile_size, zoom_unit: tile_size.x as f64, background, tilesets: loader.all_tilesets, ..map })
}

/// A world takes its grid and its background from its first map.
pub(super) fn load_world(file: MapFile, context: &mut LoadContext) -> Result<Map> {
    let members = world::members(context.reader, file.path, &encoding::decode(file.bytes))?;
    let (mut loader, mut levels, mut first) = (Loader::new(context), Vec::new(), None);
    for member in members {
        let Some(path) = loader.context.require(file.path, &member.file_name) else {
            levels.push(Level::placeholder(&stem(member.file_name.as_ref()), member.area()));
            continue;
        };
        let (text, corner) = (loader.context.read_text(&path)?, member.area().corner());
        let placed = loader.map(&path, text, corner)?;
        first.get_or_insert((placed.lattice.moved(Point::default() - corner), placed.tile_size, placed.background));
        levels.push(placed.level);
    }
    let default_size = Point::new(32, 32);
    let (lattice, tile_size, background) = first.unwrap_or((Lattice::orthogonal(default_size), default_size, None));
    let map = Map::of_levels(Format::TiledWorld, lattice, levels);
    Ok(Map { tile_size, zoom_unit: tile_size.x as f64, background, tilesets: loader.all_tilesets, ..map })
}

impl<'a, 'reader> Loader<'a, 'reader> {
    fn new(context: &'a mut LoadContext<'reader>) -> Self {
        Self {
            context,
            all_tilesets: Vec::new(),
            external_tilesets: HashMap::default(),
            templates: HashMap::default(),
            object_bytes: Budget::new(limits::OBJECT_BYTES),
        }
    }

    fn map(&mut self, path: &Path, text: String, origin: Point) -> Result<Placed> {
        let document = Document::parse(path, text)?;
        let root = document.root("map")?;
        let (size, infinite) =
            ([root.required("width")?, root.required("height")?], root.flag("infinite")? == Some(true));
        if !infinite && size.iter().any(|&side| side < 1) {
            return Err(root.error(format!("a map cannot be {}x{} tiles", size[0], size[1])));
        }
        root.check(limits::TILES.check(if infinite { 0 } else { (size[0] * size[1]) as u64 }))?;
        let lattice = lattice(root, size[1])?.moved(origin);
        let parallax_origin = root.pair(["parallaxoriginx", "parallaxoriginy"], 0.0)?;
        let parallax_origin = [0, 1].map(|axis| parallax_origin[axis] + origin.exact()[axis]);
        let mut setting = Setting { lattice, origin, size, infinite, parallax_origin, tilesets: Arc::default() };

        let mut leaves = Vec::new();
        self.gather(root, &Inherited::ROOT, &setting, &mut leaves)?;
        setting.tilesets = self.tilesets(root)?;
        let mut margins = Area::default();
        for [x, y] in leaves.iter().map(|leaf| leaf.offset()) {
            let (left, top, right, bottom) = (x.floor() as i64, y.floor() as i64, x.ceil() as i64, y.ceil() as i64);
            margins = margins.outermost(Area { left, top, right, bottom });
        }
        let layers = leaves.into_iter().map(|leaf| self.layer(leaf, &setting)).collect::<Result<Vec<_>>>()?;

        let used = layers
            .iter()
            .filter_map(|layer| Some(layer.tiles.as_ref()?.grid.area()))
            .fold(Area::default(), Area::union);
        let declared = Area::sized(size[0].max(1), size[1].max(1));
        let tile_area = if infinite && !used.is_empty() { used } else { declared };
        Ok(Placed {
            level: Level { name: stem(path), bounds: lattice.bounds(tile_area), clip: Area::EVERYWHERE, layers },
            lattice,
            tile_area,
            tile_size: tilesets::tile_size(root)?,
            margins,
            background: root.color("backgroundcolor")?.map(|color| Rgba::from_straight(color.0).rgb().into()),
        })
    }
}

fn lattice(map: Node, rows: i64) -> Result<Lattice> {
    let tile = tilesets::tile_size(map)?;
    let orders = [
        ("right-down", (false, false)),
        ("right-up", (false, true)),
        ("left-down", (true, false)),
        ("left-up", (true, true)),
    ];
    let order = map.choice("renderorder", &orders).map(|(leftwards, upwards)| DrawOrder { leftwards, upwards })?;
    let columns = map.choice("staggeraxis", &[("y", false), ("x", true)])?;
    let diamonds = Stagger { columns, parity: map.choice("staggerindex", &[("odd", 1), ("even", 0)])?, side: 0 };
    let side = map.integer("hexsidelength")?.unwrap_or(0).clamp(0, if columns { tile.x } else { tile.y });
    let skew = Point::nearest(map.pair(["skewx", "skewy"], 0.0)?);
    let orientation = map.choice(
        "orientation",
        &[
            ("orthogonal", Orientation::Orthogonal(order)),
            ("isometric", Orientation::Isometric),
            ("staggered", Orientation::Staggered(diamonds)),
            ("hexagonal", Orientation::Hexagonal(Stagger { side, ..diamonds })),
            ("oblique", Orientation::Oblique { order, skew }),
        ],
    )?;
    let plain = Lattice { orientation, ..Lattice::orthogonal(tile) };
    match orientation {
        Orientation::Isometric => Ok(plain.moved(Point::new(rows * tile.x / 2 - tile.x / 2, 0))),
        // Tiled builds a tile from its flat side and two tips of whole pixels, which may leave it one pixel smaller.
        Orientation::Staggered(stagger) | Orientation::Hexagonal(stagger) => {
            let built = |length: i64, side: i64| ((length - side) / 2 * 2 + side).max(2);
            let sides = if columns { Point::new(stagger.side, 0) } else { Point::new(0, stagger.side) };
            Ok(Lattice { tile: Point::new(built(tile.x, sides.x), built(tile.y, sides.y)), ..plain })
        }
        Orientation::Oblique { .. }
            if skew.x.abs() > 16 * tile.x
                || skew.y.abs() > 16 * tile.y
                || 16 * (tile.x * tile.y - skew.x * skew.y).abs() < tile.x * tile.y =>
        {
            Err(map.error(format!("a skew of {},{} leaves the tiles no room", skew.x, skew.y)))
        }
        _ => Ok(plain),
    }
}
