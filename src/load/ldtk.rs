//! This module loads an LDtk project, with every level in its place in its world.

mod definitions;
mod entities;
mod layers;
mod located;
mod schema;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::definitions::Definitions;
use self::located::Located;
use self::schema::{Project, World};
use super::context::LoadContext;
use super::formats::MapFile;
use super::images::ImageOptions;
use super::limits;
use super::place::within;
use super::{encoding, paths};
use crate::error::{Error, ErrorKind};
use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, ExactSize, ExactVector, ImagePixel, MapPixel};
use crate::geometry::{PlacementExt, Point, Size, Vector, union_of, upright};
use crate::map::{Content, Format, GridLayout, Image, Layer, Level, Map, Picture, PlacedImage, Rgb};

/// The editor leaves this many pixels between the levels of a linear layout.
const LEVEL_GAP: i64 = 48;
/// Worlds go one below another, with this many pixels between them.
const WORLD_GAP: i64 = 4 * LEVEL_GAP;

pub(super) fn load(file: MapFile, context: &mut LoadContext) -> Result<Map> {
    let text = encoding::text_of(file.path, file.bytes)?;
    let parsed = serde_json::from_str::<Project>(&text);
    // Older files have another layout, so they may fail to parse, or parse as empty.
    let version = match &parsed {
        Ok(project) => project.json_version.clone(),
        Err(_) => serde_json::from_str::<schema::Versioned>(&text).unwrap_or_default().json_version,
    };
    let too_old = "this project is from LDtk before 0.4, when it was called LEd: save it with a newer LDtk";
    ensure!(!schema::is_too_old(&version), Error::new(ErrorKind::Unsupported, too_old));
    let project = parsed?;
    let files = ProjectFiles::new(file.path, project.backup_rel_path.as_deref());
    let mut worlds = project.worlds;
    worlds.insert(0, World { world_layout: project.world_layout, levels: project.levels });
    schema::find_lines(worlds.iter_mut().flat_map(|world| &mut world.levels), &text);
    drop(text);
    let count = worlds.iter().map(|world| world.levels.len() as u64).sum();
    ensure!(count > 0, "the project has no levels");
    limits::LEVELS.check(count)?;
    let background = project.bg_color.map(|color| color.parse::<Rgb>()).transpose()?;
    let side = limits::tile_side(project.default_grid_size.unwrap_or(16).into())?;
    let definitions = Definitions::load(&files, project.defs, context)?;

    let mut levels = Vec::new();
    let mut bottom: Option<i64> = None;
    for world in worlds.into_iter().filter(|world| !world.levels.is_empty()) {
        let places = places(&world);
        let extent = union_of(places.iter().copied());
        // A world moves down by whole tiles, so that one grid runs through all the worlds.
        let down = bottom.map_or(0, |bottom| (bottom + WORLD_GAP - extent.min.y).div_euclid(side) * side);
        bottom = Some(extent.max.y + down);
        let mut placed: Vec<_> = world.levels.into_iter().zip(places).collect();
        placed.sort_by_key(|(level, _)| level.world_depth);
        for (source, place) in placed {
            levels.push(level(&files, source, place.translate(Vector::new(0, down)), &definitions, context)?);
        }
    }
    let layout = map_layout(&levels, side);
    levels.iter_mut().for_each(|level| level.set_grid(layout.tile));
    let map = Map::of_levels(Format::Ldtk, layout, levels);
    Ok(Map { background: background.map(Into::into), tilesets: definitions.tilesets, ..map })
}

/// Chooses the grid that positions in the whole project are given in.
fn map_layout(levels: &[Level], default_side: i64) -> GridLayout {
    // The default grid is only a setting for new layers. It may be that no layer has it.
    let mut sizes = levels.iter().flat_map(|level| &level.layers).filter_map(|layer| Some(layer.grid()?.layout.tile));
    let default = Size::splat(default_side);
    let tile = if sizes.clone().any(|size| size == default) { default } else { sizes.next().unwrap_or(default) };
    // A lone level's tiles count from its own corner, as those of any other map do.
    let origin = if let [level] = levels { level.bounds.min } else { Point::zero() };
    GridLayout { origin, ..GridLayout::orthogonal(tile) }
}

/// A project's file names are relative to one of these paths.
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
        // `below` is 0 if the file is in the backups' folder itself, and 1 if it is in a dated one. Only the folder of
        // `original` is used, so its own name does not matter.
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

/// A linear world stores no positions. Its levels follow one another.
fn places(world: &World) -> Vec<Area<MapPixel>> {
    let mut places = Vec::new();
    let mut next = Point::zero();
    for level in &world.levels {
        let mut corner = next;
        let size = Size::new(level.px_wid.into(), level.px_hei.into());
        match (world.world_layout.as_deref(), level.world_x.zip(level.world_y)) {
            (Some("LinearVertical"), _) => next.y += size.height + LEVEL_GAP,
            (Some("LinearHorizontal"), _) | (_, None) => next.x += size.width + LEVEL_GAP,
            (_, Some((x, y))) => corner = Point::new(x.into(), y.into()),
        }
        places.push(Area::at(corner, size));
    }
    places
}

fn level(
    files: &ProjectFiles,
    source: schema::Level,
    bounds: Area<MapPixel>,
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
    let level = within(&path, || {
        let text = context.read_text(&path)?;
        let mut source = serde_json::from_str(&text)?;
        schema::find_lines([&mut source], &text);
        drop(text);
        let level = level_of_layers(files, source, bounds, definitions, context).with_context(named)?;
        Ok(Level { file: Some(path.clone()), ..level })
    });
    Ok(context.tolerate_file("the level", level)?.unwrap_or_else(|| Level::placeholder(&name, bounds)))
}

fn level_of_layers(
    files: &ProjectFiles,
    mut source: schema::Level,
    bounds: Area<MapPixel>,
    definitions: &Definitions,
    context: &mut LoadContext,
) -> Result<Level> {
    limits::DISTANCE.check(bounds.width().max(bounds.height()) as u64)?;
    let instances = source.layer_instances.take().context("it has no layers")?;
    context.layers.spend(instances.len() as u64 + 1)?;
    let background = Content::images(background(files, &source, bounds, context)?);
    let mut layers = vec![Layer::new("(level)", background)];
    for Located { value: instance, line, .. } in instances.into_iter().rev() {
        let name = instance.identifier.clone();
        let layer = layers::layer(instance, bounds, definitions, context).with_context(|| format!("layer {name}"))?;
        layers.push(Layer { line, ..layer });
    }
    let properties = schema::properties(source.field_instances);
    Ok(Level { id: source.iid, properties, ..Level::clipped(&source.identifier, bounds, layers) })
}

/// Returns a level's background: its colour, and its image over that.
fn background(
    files: &ProjectFiles,
    level: &schema::Level,
    bounds: Area<MapPixel>,
    context: &mut LoadContext,
) -> Result<Vec<PlacedImage>> {
    let filling = |picture: Picture| PlacedImage::new(picture, bounds.placement());
    let color = level.color.as_ref().map(|color| color.parse::<Rgb>()).transpose()?;
    let mut images = Vec::from_iter(color.map(|color| filling(Image::solid(color).into())));
    let Some(name) = &level.bg_rel_path else { return Ok(images) };
    let picture = context.named_image(files.owner_of(name, context), name, ImageOptions::default())?.map(Picture::from);
    images.push(match (picture, &level.placement) {
        (None, _) => filling(Image::placeholder().clone()),
        (Some(picture), _) if level.bg_pos.as_deref() == Some("Repeat") => {
            let spare = (bounds.size() - picture.as_ref().size()).to_vector().to_f64();
            let pivot = [level.bg_pivot_x, level.bg_pivot_y].map(|pivot| pivot.unwrap_or(0.5).clamp(0.0, 1.0));
            let first = (bounds.min.to_f64() + spare.component_mul(pivot.into())).nearest();
            PlacedImage::at(first, picture).repeated_over(bounds)
        }
        (Some(picture), Some(placement)) => cropped_and_scaled(picture, placement, bounds.min)?,
        (Some(picture), None) => PlacedImage::at(bounds.min, picture),
    });
    Ok(images)
}

fn cropped_and_scaled(picture: Picture, source: &schema::Placement, level: Point<MapPixel>) -> Result<PlacedImage> {
    for number in source.top_left_px.iter().chain(&source.scale).chain(&source.crop_rect) {
        limits::distance(*number)?;
    }
    let [x, y, width, height] = source.crop_rect;
    let crop_corner = ExactPoint::<ImagePixel>::new(x, y);
    let corner = level.to_f64() + ExactVector::from(source.top_left_px);
    let to_level = upright(corner, source.scale.into()).pre_translate(-crop_corner.to_vector());
    let crop = upright(crop_corner, ExactSize::new(width, height)).then(&to_level).covered();
    let placement = picture.area.placement().then(&to_level);
    Ok(PlacedImage::new(picture, placement).cut_to(crop))
}
