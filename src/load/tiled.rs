//! This module loads Tiled's maps and worlds, from TMX or JSON.

mod data;
mod document;
mod json;
mod layers;
mod layout;
mod objects;
mod project;
mod shapes;
mod tilesets;
mod world;
mod xml;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use self::document::Document;
use self::layers::{Inherited, MapSettings};
use self::objects::Template;
use self::project::Project;
use super::context::LoadContext;
use super::formats::MapFile;
use super::limits::{self, Budget};
use super::paths::stem;
use super::place::within;
use super::{encoding, tileset};
use crate::geometry::{Area, MapPixel, Margins, Point, Size, Vector, union_of};
use crate::map::{Background, Format, GridLayout, Level, Map, Rgba, Tileset};

/// The extensions that only Tiled's maps have, and those that its maps share with other files.
pub(super) const MAP_EXTENSIONS: [&str; 2] = ["tmx", "tmj"];
pub(super) const GENERIC_EXTENSIONS: [&str; 2] = ["json", "xml"];

/// The loader keeps the tilesets and templates that the maps of a world share.
struct TiledLoader<'a, 'reader> {
    context: &'a mut LoadContext<'reader>,
    project: Rc<Project>,
    all_tilesets: Vec<Arc<Tileset>>,
    external_tilesets: HashMap<PathBuf, Arc<Tileset>>,
    templates: HashMap<PathBuf, Option<Rc<Template>>>,
    /// Objects have a budget, because a small file can ask for a large template many times over.
    object_bytes: Budget,
}

/// One map file, placed in its world.
struct PlacedMap {
    level: Level,
    tile_size: Size<MapPixel>,
    /// How far the layers' offsets reach beyond each edge.
    margins: Margins<MapPixel>,
    background: Option<Background>,
}

pub(super) fn load(file: MapFile, context: &mut LoadContext) -> Result<Map> {
    let project = Project::of(file.path, context)?.into();
    let document = Document::parse(file.path, encoding::text_of(file.path, file.bytes)?, project)?;
    match document.root("tileset") {
        Ok(root) => {
            // Only a tileset's image says how many tiles it has.
            context.skips_images = false;
            tileset::as_map(TiledLoader::new(context, document.project.clone()).tileset(root)?.as_ref())
        }
        Err(_) => load_map(&document, context),
    }
}

fn load_map(document: &Document, context: &mut LoadContext) -> Result<Map> {
    let mut loader = TiledLoader::new(context, document.project.clone());
    let PlacedMap { mut level, tile_size, margins, background } = loader.map(document, Point::zero())?;
    let Level { layout, tile_area, .. } = level;
    level.bounds = level.bounds.outer_box(margins);
    let map = Map::of_levels(Format::Tiled, layout, vec![level]);
    Ok(Map {
        tile_area,
        tile_size,
        zoom_unit: tile_size.width as f64,
        background,
        tilesets: loader.all_tilesets,
        ..map
    })
}

/// A world takes its grid and its background from its first map. A map that is missing or broken gets a placeholder.
pub(super) fn load_world(file: MapFile, context: &mut LoadContext) -> Result<Map> {
    let members = world::members(context.reader, file.path, &encoding::text_of(file.path, file.bytes)?)?;
    let project = Project::of(file.path, context)?.into();
    let mut loader = TiledLoader::new(context, project);
    let mut levels = Vec::new();
    let mut tile_size = Size::splat(32);
    let mut first_layout = None;
    let mut background = None;
    let is_lone = members.len() == 1;
    for member in members {
        let path = loader.context.require(file.path, &member.file_name);
        let placed = within(file.path, || {
            let Some(path) = &path else { return Ok(None) };
            let document = loader.document(path)?;
            loader.map(&document, member.area().min).map(Some)
        });
        let Some(placed) = loader.context.tolerate_file("the map", placed)?.flatten() else {
            levels.push(Level::placeholder(&stem(member.file_name.as_ref()), member.area()));
            continue;
        };
        if first_layout.is_none() {
            // Tiles count from the world's origin, but those of a lone map count as they do in that map.
            let to_origin = if is_lone { Vector::zero() } else { -member.area().min.to_vector() };
            first_layout = Some(placed.level.layout.moved(to_origin));
            tile_size = placed.tile_size;
            background = placed.background;
        }
        levels.push(Level { file: path, ..placed.level });
    }
    let layout = first_layout.unwrap_or(GridLayout::orthogonal(tile_size));
    let map = Map::of_levels(Format::TiledWorld, layout, levels);
    Ok(Map { tile_size, zoom_unit: tile_size.width as f64, background, tilesets: loader.all_tilesets, ..map })
}

impl<'a, 'reader> TiledLoader<'a, 'reader> {
    fn new(context: &'a mut LoadContext<'reader>, project: Rc<Project>) -> Self {
        Self {
            context,
            project,
            all_tilesets: Vec::new(),
            external_tilesets: HashMap::default(),
            templates: HashMap::default(),
            object_bytes: Budget::new(limits::OBJECT_BYTES),
        }
    }

    fn document(&self, path: &Path) -> Result<Document> {
        Document::parse(path, self.context.read_text(path)?, self.project.clone())
    }

    /// `origin` is where the map's pixel 0,0 lies in its world.
    fn map(&mut self, document: &Document, origin: Point<MapPixel>) -> Result<PlacedMap> {
        let root = document.root("map")?;
        let size = Size::new(root.required("width")?, root.required("height")?);
        let is_infinite = root.flag("infinite")? == Some(true);
        if !is_infinite {
            if size.is_empty() {
                return Err(root.error(format!("a map cannot be {}x{} tiles", size.width, size.height)));
            }
            root.check(limits::TILES.check(size.area() as u64))?;
        }
        let layout = layout::of_map(root, size.height)?.moved(origin.to_vector());
        let parallax_origin = origin.to_f64() + root.vector(["parallaxoriginx", "parallaxoriginy"], 0.0)?;
        let mut settings = MapSettings { layout, origin, size, is_infinite, parallax_origin, tilesets: Arc::default() };

        let mut flat_layers = Vec::new();
        let mut groups = Vec::new();
        self.flatten_layers(root, &Inherited::ROOT, &settings, &mut flat_layers, &mut groups)?;
        settings.tilesets = self.tilesets(root)?;
        let mut margins = Margins::<MapPixel>::zero();
        for offset in flat_layers.iter().map(|flat| flat.offset()) {
            margins.left = margins.left.max(-offset.x.floor() as i64);
            margins.top = margins.top.max(-offset.y.floor() as i64);
            margins.right = margins.right.max(offset.x.ceil() as i64);
            margins.bottom = margins.bottom.max(offset.y.ceil() as i64);
        }
        let layers = flat_layers.into_iter().map(|flat| self.layer(flat, &settings)).collect::<Result<Vec<_>>>()?;

        let used = union_of(layers.iter().filter_map(|layer| Some(layer.grid()?.numbers.area())));
        let tile_area = if is_infinite && !used.is_empty() { used } else { Area::from_size(size.max(Size::splat(1))) };
        Ok(PlacedMap {
            level: Level {
                properties: root.class_and_properties(),
                groups,
                ..Level::new(&stem(root.path()), layout, tile_area, layers)
            },
            tile_size: tilesets::tile_size(root)?,
            margins,
            background: root.color("backgroundcolor")?.map(|color| Rgba::from_straight(color.0).rgb().into()),
        })
    }
}
