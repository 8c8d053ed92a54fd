//! LDtk projects: every level in its place in its world.

mod definitions;
mod layers;
mod schema;

use std::path::Path;

use anyhow::{Context, Result, ensure};

use self::definitions::Definitions;
use self::schema::{Project, World};
use super::files::{Files, within};
use super::limits;
use crate::map::{
    Affine, Area, Content, Format, Image, Lattice, Layer, Level, Map, Picture, Point, Rgb, Stamp, StampArt,
};

/// What the editor leaves between the levels of a linear layout.
const LEVEL_GAP: i64 = 48;
/// What we leave between worlds, which go one below another.
const WORLD_GAP: i64 = 4 * LEVEL_GAP;

pub(super) fn load(path: &Path, text: String, files: &mut Files) -> Result<Map> {
    let project: Project = within(path, || Ok(serde_json::from_str(&text)?))?;
    drop(text);
    let mut worlds = project.worlds;
    worlds.insert(0, World { world_layout: project.world_layout, levels: project.levels });
    let (side, background) = within(path, || {
        let count = worlds.iter().map(|world| world.levels.len() as u64).sum();
        ensure!(count > 0, "the project has no levels");
        limits::LEVELS.check(count)?;
        let background = project.bg_color.map(|color| color.parse::<Rgb>()).transpose()?;
        Ok((limits::tile_side(project.default_grid_size.unwrap_or(16).into())?, background))
    })?;
    let definitions = Definitions::load(path, project.defs, files)?;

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
            levels.push(level(path, source, place.moved(Point::new(0, drop)), &definitions, files)?);
        }
    }
    // The default grid is only a setting for new layers. The grid of the layers that there are is the map's.
    let mut grids =
        levels.iter().flat_map(|level| &level.layers).filter_map(|layer| Some(layer.tiles.as_ref()?.lattice.tile.x));
    let side = if grids.clone().any(|grid| grid == side) { side } else { grids.next().unwrap_or(side) };
    let map = Map::of_levels(Format::Ldtk, Lattice::orthogonal(Point::new(side, side)), levels);
    Ok(Map { background: background.map(Into::into), tilesets: definitions.tilesets, ..map })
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
    project: &Path,
    mut source: schema::Level,
    bounds: Area,
    definitions: &Definitions,
    files: &mut Files,
) -> Result<Level> {
    let mut file = project.to_owned();
    if let (None, Some(name)) = (&source.layer_instances, &source.external_rel_path) {
        let Some(found) = files.require(project, name) else {
            return Ok(Level::placeholder(&source.identifier, bounds));
        };
        let text = files.read_text(&found)?;
        source = within(&found, || Ok(serde_json::from_str(&text)?))?;
        file = found;
    }
    let here = format!("{}: level {}", file.display(), source.identifier);
    limits::DISTANCE.check(bounds.width().max(bounds.height()) as u64).context(here.clone())?;
    let instances = source.layer_instances.take().with_context(|| format!("{here}: it has no layers"))?;
    files.layers.spend(instances.len() as u64 + 1).context(here.clone())?;
    let backdrop = Content::stamps(backdrop(project, &source, bounds, files).context(here.clone())?);
    let mut layers =
        vec![Layer { properties: schema::properties(source.field_instances), ..Layer::new("(level)", None, backdrop) }];
    for instance in instances.into_iter().rev() {
        let name = instance.identifier.clone();
        layers.push(
            layers::layer(instance, bounds, definitions, files).with_context(|| format!("{here}: layer {name}"))?,
        );
    }
    Ok(Level { name: source.identifier, bounds, clip: bounds, layers })
}

/// A level's colour, and its image over that.
fn backdrop(project: &Path, level: &schema::Level, bounds: Area, files: &mut Files) -> Result<Vec<Stamp>> {
    let filling = |picture: Picture| Stamp::new(StampArt::Picture(picture), Affine::onto_area(bounds));
    let color = level.color.as_ref().map(|color| color.parse::<Rgb>()).transpose()?;
    let mut stamps = Vec::from_iter(color.map(|color| filling(Image::solid(color).into())));
    let Some(name) = &level.bg_rel_path else { return Ok(stamps) };
    let corner = bounds.corner().exact();
    stamps.push(match (files.named_image(project, name, None)?, &level.placement) {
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
    });
    Ok(stamps)
}
