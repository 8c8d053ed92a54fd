//! The tile sets of Godot 4. Each source is one tileset, whose tiles go by their atlas coordinates.

use anyhow::Result;
use foldhash::HashMap;

use super::{Builder, TileSet};
use crate::geometry::{ExactPointExt, ExactVector, MapPixel, Transform};
use crate::load::godot::cells::TileKey;
use crate::load::godot::files::{Files, Reference, Section};
use crate::load::godot::settings::{ExactArea, Group, Settings, grouped};
use crate::load::godot::textures::{self, Texture};
use crate::load::godot::{digests, properties};
use crate::load::limits;
use crate::load::paths::{stem, stem_of_name};
use crate::map::{AnimationFrame, Flips, Image, Picture, Property, Rgba, Shape, TileLook};

pub(super) fn read(resource: &Section, tile_set: &mut TileSet, files: &mut Files) -> Result<()> {
    let custom_data = grouped(resource.settings(), |part| part.strip_prefix("custom_data_layer_")?.parse::<u32>().ok());
    let custom_data: CustomDataNames =
        custom_data.iter().map(|(&index, layer)| (index, layer.string("name").unwrap_or_default())).collect();
    let sources =
        resource.settings().filter_map(|(key, source)| Some((key.strip_prefix("sources/")?.parse().ok()?, source)));
    for (id, source) in std::collections::BTreeMap::<u32, _>::from_iter(sources) {
        let Some(source) = files.resource(Some(source))? else { continue };
        if source.class() == "TileSetScenesCollectionSource" {
            tile_set.add(scenes(id, &source, resource, files)?);
            tile_set.scene_sources.insert(id, source);
        } else {
            tile_set.add(atlas(id, &source, resource, &custom_data, files)?);
        }
    }
    Ok(())
}

/// The names of the values that a tile set lets each tile have, by their indexes.
type CustomDataNames<'a> = HashMap<u32, &'a str>;

fn builder(name: &str, id: u32, source: &Section, resource: &Section) -> Builder {
    let name = source.string("resource_name").unwrap_or(name);
    let mut builder = Builder::new(&format!("{name} (source {id})"), resource, &format!("source {id}"));
    builder.tileset.file_stem = format!("source {id}");
    builder
}

/// A scene's own nodes are drawn, so its tile has a clear picture.
fn scenes(id: u32, source: &Section, resource: &Section, files: &mut Files) -> Result<Builder> {
    let mut builder = builder("scenes", id, source, resource);
    let clear = Picture::from(Image::solid(Rgba::CLEAR));
    let keys = source.settings().filter_map(|(key, setting)| Some((key.strip_prefix("scenes/")?, setting)));
    for (alternative, scene) in grouped(keys, |part| part.parse::<u16>().ok()) {
        let tile = builder.add(format!("scene {alternative}"), None, ExactArea::zero(), files)?;
        builder.pictures.insert(tile, clear.clone());
        builder.keys.push((TileKey { source: id, atlas: (0, 0), alternative }, tile));
        if let Some(Reference::External(external)) = scene.get("scene").and_then(|scene| scene.reference()) {
            let name = stem_of_name(external.text().field_str("path").unwrap_or_default());
            builder.tileset.properties.insert(tile, vec![Property::of_text("class", name)]);
        }
    }
    Ok(builder)
}

/// How an atlas is cut.
struct Atlas {
    texture: Option<Texture>,
    margins: ExactVector<MapPixel>,
    separation: ExactVector<MapPixel>,
    pitch: ExactVector<MapPixel>,
}

impl Atlas {
    fn region(&self, at: ExactVector<MapPixel>, span: ExactVector<MapPixel>) -> ExactArea {
        let size = span.component_mul(self.pitch) - self.separation;
        ExactArea::from_origin_and_size((self.margins + at.component_mul(self.pitch)).to_point(), size.to_size())
    }
}

fn atlas(
    id: u32,
    source: &Section,
    resource: &Section,
    custom_data: &CustomDataNames,
    files: &mut Files,
) -> Result<Builder> {
    let textures::Found { texture, file } = textures::load(source.get("texture"), files)?;
    let image_stem = file.as_deref().map(stem).unwrap_or_default();
    let mut builder = builder(&image_stem, id, source, resource);
    builder.tileset.image_stem = image_stem;
    let separation = source.vector("separation", 0.0);
    let pitch = source.vector("texture_region_size", 16.0) + separation;
    let atlas = Atlas { texture, margins: source.vector("margins", 0.0), separation, pitch };

    // The row comes first in the key, so that ids rise in reading order.
    let row_and_column = |part: &str| {
        let (column, row) = part.split_once(':')?;
        Some((row.parse::<u16>().ok()?, column.parse::<u16>().ok()?))
    };
    for ((row, column), tile) in grouped(source.settings(), row_and_column) {
        let (at, span) = (ExactVector::new(column.into(), row.into()), tile.vector("size_in_atlas", 1.0));
        let region = atlas.region(at, span);
        // Godot drops a tile that reaches beyond its texture.
        if region.is_empty() || atlas.texture.as_ref().is_some_and(|it| !it.holds(region)) {
            continue;
        }
        limits::TILE_SIDE.check(region.width().max(region.height()) as u64)?;
        let mut ids = Vec::new();
        for (alternative, data) in grouped(tile.iter(), |part| part.parse::<u16>().ok()) {
            let label =
                if alternative == 0 { format!("{column},{row}") } else { format!("{column},{row} alt {alternative}") };
            let tile_id = builder.add(label, atlas.texture.as_ref(), region, files)?;
            builder.keys.push((TileKey { source: id, atlas: (column, row), alternative }, tile_id));
            describe(tile_id, &data, region, custom_data, &mut builder, files)?;
            ids.push(tile_id);
        }
        let frames = animation(&tile, at, &atlas, &mut builder, files)?;
        for id in ids.into_iter().filter(|_| frames.len() > 1) {
            files.pictures.spend(frames.len() as u64)?;
            builder.tileset.animations.insert(id, frames.clone());
        }
    }
    Ok(builder)
}

/// Reads one alternative of a tile: its look, its custom data and its collision polygons.
fn describe(
    id: u32,
    data: &Group,
    region: ExactArea,
    custom_data: &CustomDataNames,
    builder: &mut Builder,
    files: &mut Files,
) -> Result<()> {
    let look = TileLook {
        flips: Flips::of(data.flag("flip_h", false), data.flag("flip_v", false), data.flag("transpose", false)),
        offset: -data.vector("texture_origin", 0.0),
        modulation: data.modulation("modulate"),
        z: data.number("z_index", 0.0) as i32,
        sort_offset: data.number("y_sort_origin", 0.0),
    };
    builder.set_look(id, look)?;
    builder.tileset.tile_digests.extend(Some(id).zip(digests::of_tile(data, files)));
    if data.get("material").is_some() {
        files.context.not_drawn("the shaders and materials of tiles".to_owned());
    }
    for (index, value) in grouped(data.iter(), |key| key.strip_prefix("custom_data_")?.parse().ok()) {
        if let Some((name, value)) = custom_data.get(&index).zip(value.get("")) {
            builder.tileset.properties.entry(id).or_default().push(properties::of_setting(name, value, files)?);
        }
    }

    // A polygon is measured from the cell's centre, and the alternative's own flips do not turn it.
    let size = region.size();
    let Some(to_unit) = look.placement(size.to_vector().to_point().nearest().to_vector().to_size()).inverse() else {
        return Ok(());
    };
    let to_picture = to_unit.then(&Transform::scale(size.width, size.height));
    let mut polygons =
        Vec::from_iter(data.iter().filter(|(key, _)| key.starts_with("physics_layer_") && key.ends_with("/points")));
    polygons.sort_by_key(|(key, _)| *key);
    for (_, points) in polygons {
        builder.add_shape(id, Shape::Polygon, &points.points(), &to_picture, files)?;
    }
    Ok(())
}

/// Adds the frames of a tile's animation as tiles of their own. The first is the tile itself.
fn animation(
    tile: &Group,
    at: ExactVector<MapPixel>,
    atlas: &Atlas,
    builder: &mut Builder,
    files: &mut Files,
) -> Result<Vec<AnimationFrame>> {
    let durations = grouped(tile.iter(), |part| part.strip_prefix("animation_frame_")?.parse::<u32>().ok());
    let span = tile.vector("size_in_atlas", 1.0);
    let step = span + tile.vector("animation_separation", 0.0);
    let columns = Some(tile.number("animation_columns", 0.0) as u32).filter(|&count| count > 0).unwrap_or(u32::MAX);
    let speed = tile.number("animation_speed", 1.0);
    let mut frames = Vec::new();
    for (index, frame) in durations {
        let at = at + step.component_mul(ExactVector::new((index % columns).into(), (index / columns).into()));
        let id = builder.add(format!("{},{}", at.x, at.y), atlas.texture.as_ref(), atlas.region(at, span), files)?;
        frames.push(AnimationFrame {
            id,
            millis: ((1000.0 * frame.number("duration", 1.0) / speed).round() as u32).max(1),
        });
    }
    Ok(frames)
}
