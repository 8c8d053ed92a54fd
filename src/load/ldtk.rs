//! LDtk projects: every level in its place in its world.

mod definitions;
mod layers;
mod schema;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::definitions::Definitions;
use self::schema::{Project, World};
use super::context::LoadContext;
use super::formats::MapFile;
use super::images::ImageOptions;
use super::limits;
use super::place::{Locate, within};
use super::{encoding, paths};
use crate::error::{Error, ErrorKind, Place};
use crate::map::{
    Affine, Area, Content, Format, Image, Lattice, Layer, Level, Map, Picture, Point, Rgb, Stamp, StampArt,
};

/// What the editor leaves between the levels of a linear layout.
const LEVEL_GAP: i64 = 48;
/// What we leave between worlds, which go one below another.
const WORLD_GAP: i64 = 4 * LEVEL_GAP;

pub(super) fn load(file: MapFile, context: &mut LoadContext) -> Result<Map> {
    let text = encoding::decode(file.bytes);
    let parsed = serde_json::from_str::<Project>(&text);
    // Older files have another layout, so they may fail to parse, or parse as empty.
    let version = match &parsed {
        Ok(project) => project.json_version.clone(),
        Err(_) => serde_json::from_str::<schema::Versioned>(&text).unwrap_or_default().json_version,
    };
    let too_old = "this project is from LDtk before 0.4, when it was called LEd: save it with a newer LDtk";
    ensure!(!schema::is_too_old(&version), Error::new(ErrorKind::Unsupported, too_old));
    let project = parsed?;
    drop(text);
    let files = ProjectFiles::new(file.path, project.backup_rel_path.as_deref());
    let mut worlds = project.worlds;
    worlds.insert(0, World { world_layout: project.world_layout, levels: project.levels });
    let count = worlds.iter().map(|world| world.levels.len() as u64).sum();
    ensure!(count > 0, "the project has no levels");
    limits::LEVELS.check(count)?;
    let background = project.bg_color.map(|color| color.parse::<Rgb>()).transpose()?;
    let side = limits::tile_side(project.default_grid_size.unwrap_or(16).into())?;
    let definitions = Definitions::load(&files, project.defs, context)?;

    let (mut levels, mut bottom) = (Vec::new(), None);
    for world in worlds.into_iter().filter(|world| !world.levels.is_empty()) {
        let places = places(&world);
        let extent = places.iter().copied().fold(Area::default(), Area::union);
        // Whole tiles, so that one grid runs through all the worlds.
        let drop = bottom.map_or(0, |bottom: i64| (bottom + WORLD_GAP - extent.top).div_euclid(side) * side);
        bottom = Some(extent.bottom + drop);
        let mut placed: Vec<(schema::Level, Area)> = world.levels.into_iter().zip(places).collect();
        placed.sort_by_key(|(level, _)| level.world_depth);
        for (source, place) in placed {
            levels.push(level(&files, source, place.moved(Point::new(0, drop)), &definitions, context)?);
        }
    }
    // The default grid is only a setting for new layers. The grid of the layers that there are is the map's.
    let mut grids =
        levels.iter().flat_map(|level| &level.layers).filter_map(|layer| Some(layer.tiles.as_ref()?.lattice.tile.x));
    let side = if grids.clone().any(|grid| grid == side) { side } else { grids.next().unwrap_or(side) };
    let map = Map::of_levels(Format::Ldtk, Lattice::orthogonal(Point::new(side, side)), levels);
    Ok(Map { background: background.map(Into::into), tilesets: definitions.tilesets, ..map })
}

/// Where the names of files in a project start from.
struct ProjectFiles<'a> {
    project: &'a Path,
    /// For a backup, the place of the project that it was made from.
    original: Option<PathBuf>,
}

impl<'a> ProjectFiles<'a> {
    /// A backup lies in `NAME/backups`, or in a folder of the user's choice, and newer ones in a dated folder below that.
    fn new(project: &'a Path, chosen_folder: Option<&str>) -> Self {
        let absolute = std::path::absolute(project).unwrap_or_default();
        let backups = chosen_folder.map_or(Path::new("backups"), |folder| Path::new(folder.trim_start_matches("./")));
        let depth = if chosen_folder.is_some() { backups.components().count() } else { 2 };
        let below = absolute.ancestors().skip(1).take(2).position(|folder| folder.ends_with(backups));
        let original = below.map(|below| paths::folder_of(project).join("../".repeat(below + depth)).join("original"));
        Self { project, original }
    }

    /// The project file that a name is relative to. A backup has its own copy of the levels, and none of the images.
    fn owner_of(&self, name: &str, context: &LoadContext) -> &Path {
        let is_beside = || paths::find(context.reader, self.project, name).is_ok();
        self.original.as_deref().filter(|_| !is_beside()).unwrap_or(self.project)
    }
}

fn places(world: &World) -> Vec<Area> {
    let mut next = Point::default();
    let place = |level: &schema::Level| {
        let area = Area::at(next, level.px_wid.into(), level.px_hei.into());
        match (world.world_layout.as_deref(), level.world_x.zip(level.world_y)) {
            (Some("LinearVertical"), _) => next.y = area.bottom + LEVEL_GAP,
            (Some("LinearHorizontal"), _) | (_, None) => next.x = area.right + LEVEL_GAP,
            (_, Some((x, y))) => return area.moved(Point::new(x.into(), y.into()) - next),
        }
        area
    };
    world.levels.iter().map(place).collect()
}

fn level(
    files: &ProjectFiles,
    source: schema::Level,
    bounds: Area,
    definitions: &Definitions,
    context: &mut LoadContext,
) -> Result<Level> {
    let name = source.identifier.clone();
    let named = || format!("level {name}");
    let (None, Some(external)) = (&source.layer_instances, &source.external_rel_path) else {
        return level_of_layers(files, source, bounds, definitions, context).with_context(named);
    };
    let Some(path) = context.require(files.owner_of(external, context), external) else {
        return Ok(Level::placeholder(&name, bounds));
    };
    let source = serde_json::from_str(&context.read_text(&path)?).at(|| Place::file(&path))?;
    within(&path, || level_of_layers(files, source, bounds, definitions, context).with_context(named))
}

fn level_of_layers(
    files: &ProjectFiles,
    mut source: schema::Level,
    bounds: Area,
    definitions: &Definitions,
    context: &mut LoadContext,
) -> Result<Level> {
    limits::DISTANCE.check(bounds.width().max(bounds.height()) as u64)?;
    let instances = source.layer_instances.take().context("it has no layers")?;
    context.layers.spend(instances.len() as u64 + 1)?;
    let backdrop = Content::stamps(backdrop(files, &source, bounds, context)?);
    let mut layers =
        vec![Layer { properties: schema::properties(source.field_instances), ..Layer::new("(level)", None, backdrop) }];
    for instance in instances.into_iter().rev() {
        let name = instance.identifier.clone();
        layers.push(layers::layer(instance, bounds, definitions, context).with_context(|| format!("layer {name}"))?);
    }
    Ok(Level { name: source.identifier, bounds, clip: bounds, layers })
}

/// A level's colour, and its image over that.
fn backdrop(
    files: &ProjectFiles,
    level: &schema::Level,
    bounds: Area,
    context: &mut LoadContext,
) -> Result<Vec<Stamp>> {
    let filling = |picture: Picture| Stamp::new(StampArt::Picture(picture), Affine::onto_area(bounds));
    let color = level.color.as_ref().map(|color| color.parse::<Rgb>()).transpose()?;
    let mut stamps = Vec::from_iter(color.map(|color| filling(Image::solid(color).into())));
    let Some(name) = &level.bg_rel_path else { return Ok(stamps) };
    let corner = bounds.corner().exact();
    stamps.push(
        match (context.named_image(files.owner_of(name, context), name, ImageOptions::default())?, &level.placement) {
            (None, _) => filling(Image::placeholder().clone()),
            (Some(image), _) if level.bg_pos.as_deref() == Some("Repeat") => {
                let spare = [bounds.width() - image.width as i64, bounds.height() - image.height as i64];
                let pivot = [level.bg_pivot_x, level.bg_pivot_y].map(|pivot| pivot.unwrap_or(0.5).clamp(0.0, 1.0));
                let first = Point::nearest([0, 1].map(|axis| corner[axis] + pivot[axis] * spare[axis] as f64));
                Stamp::at(first, image.into()).repeated_over(bounds)
            }
            (Some(image), Some(schema::Placement { top_left_px, scale, crop_rect: [x, y, width, height] })) => {
                let numbers = [top_left_px, scale, &[*x, *y], &[*width, *height]];
                numbers.into_iter().flatten().try_for_each(|&number| limits::distance(number).map(drop))?;
                let to_level = Affine::moving([-x, -y])
                    .then(Affine::onto([0, 1].map(|axis| corner[axis] + top_left_px[axis]), *scale));
                let crop = Affine::onto([*x, *y], [*width, *height]).then(to_level).bounds();
                let stamp =
                    Stamp::new(StampArt::Picture(image.clone().into()), Affine::onto_area(image.area()).then(to_level));
                Stamp { bounds: stamp.bounds.intersection(crop), ..stamp }
            }
            (Some(image), None) => Stamp::at(bounds.corner(), image.into()),
        },
    );
    Ok(stamps)
}
