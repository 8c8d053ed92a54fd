//! The tile sets of Godot 3. A whole set is one tileset, whose tiles go by their ids and their autotile coordinates.

use anyhow::Result;
use foldhash::HashMap;

use super::{Builder, TileSet};
use crate::geometry::{ExactVector, MapPixel, Transform};
use crate::load::godot::cells::TileKey;
use crate::load::godot::files::{Files, Section};
use crate::load::godot::settings::{ExactArea, Group, Setting, Settings, grouped};
use crate::load::godot::{digests, properties, shapes, textures};
use crate::load::paths::stem;
use crate::map::{Image, Property, Rgba, TileLook};

/// These atlas coordinates are the key of a tile that is no autotile. No cell of Godot 4 that has a tile has them.
pub(super) const ANY_PLACE: (u16, u16) = (u16::MAX, u16::MAX);

pub(super) fn read(resource: &Section, tile_set: &mut TileSet, files: &mut Files) -> Result<()> {
    let is_own_file = resource.text().field("id").is_none();
    let name = resource.string("resource_name").map(str::to_owned).or(is_own_file.then(|| stem(&resource.file.path)));
    let mut builder = Builder::new(name.as_deref().unwrap_or("tiles"), resource, "tiles");
    for (source, tile) in grouped(resource.settings(), |part| part.parse::<u32>().ok()) {
        let textures::Found { texture, file } = textures::load(tile.get("texture"), files)?;
        // A tile with no texture draws nothing. Games use such tiles for walls that are not seen.
        let is_clear = tile.get("texture").is_none();
        if builder.tileset.image_stem.is_empty() {
            builder.tileset.image_stem = file.as_deref().map(stem).unwrap_or_default();
        }
        let whole = texture.as_ref().map_or(ExactArea::zero(), |texture| ExactArea::from_size(texture.frame.size()));
        let region = Some(tile.rectangle("region")).filter(|region| !region.is_empty()).unwrap_or(whole);
        let added_z = z_by_place(&tile);
        let digest = digests::of_tile(&tile, files);
        let mut ids = HashMap::default();
        for (atlas, region) in parts(&tile, region) {
            let label =
                if atlas == ANY_PLACE { source.to_string() } else { format!("{source} at {},{}", atlas.0, atlas.1) };
            let id = builder.add(label, texture.as_ref(), region, files)?;
            if is_clear {
                builder.pictures.insert(id, Image::solid(Rgba::CLEAR).into());
            }
            builder.keys.push((TileKey { source, atlas, alternative: 0 }, id));
            let z = tile.number("z_index", 0.0) + added_z.get(&atlas).unwrap_or(&0.0);
            builder.set_look(
                id,
                TileLook {
                    offset: tile.vector("tex_offset", 0.0),
                    modulation: tile.modulation("modulate"),
                    z: z as i32,
                    ..TileLook::PLAIN
                },
            )?;
            if let Some(name) = tile.string("name") {
                let named = vec![Property::of_text("tile", name)];
                files.memory.spend(properties::bytes_of(&named))?;
                builder.tileset.properties.insert(id, named);
            }
            builder.tileset.tile_digests.extend(Some(id).zip(digest));
            ids.insert(atlas, id);
        }
        add_shapes(&tile, &ids, &mut builder, files)?;
    }
    tile_set.add(builder);
    Ok(())
}

/// The pictures of one tile, each with its autotile coordinates.
fn parts(tile: &Group, region: ExactArea) -> Box<dyn Iterator<Item = ((u16, u16), ExactArea)>> {
    if tile.number("tile_mode", 0.0) == 0.0 {
        return Box::new(std::iter::once((ANY_PLACE, region)));
    }
    let size = tile.vector("autotile/tile_size", 64.0).max(ExactVector::one());
    let pitch = size + ExactVector::splat(tile.number("autotile/spacing", 0.0).max(0.0));
    let counts = region.size().to_vector().component_div(pitch).ceil();
    let part = move |column: u16, row: u16| {
        let corner = region.min + pitch.component_mul(ExactVector::new(column.into(), row.into()));
        ((column, row), ExactArea::from_origin_and_size(corner, size.to_size()))
    };
    Box::new((0..counts.y as u16).flat_map(move |row| (0..counts.x as u16).map(move |column| part(column, row))))
}

fn z_by_place(tile: &Group) -> HashMap<(u16, u16), f64> {
    let entries = tile.get("autotile/z_index_map").into_iter().flat_map(Setting::items).filter_map(Setting::numbers);
    entries.map(|[column, row, z]| ((column as u16, row as u16), z)).collect()
}

/// A shape is measured from the cell's top left corner, which is that of the picture before its offset.
fn add_shapes(tile: &Group, ids: &HashMap<(u16, u16), u32>, builder: &mut Builder, files: &mut Files) -> Result<()> {
    for entry in tile.get("shapes").into_iter().flat_map(Setting::items) {
        let place = entry.vector("autotile_coord", 0.0);
        let Some(&id) = ids.get(&ANY_PLACE).or(ids.get(&(place.x as u16, place.y as u16))) else { continue };
        let Some((shape, points)) = files.resource(entry.get("shape"))?.as_ref().and_then(shapes::outline) else {
            continue;
        };
        let transform: Transform<MapPixel, MapPixel> =
            entry.get("shape_transform").and_then(Setting::numbers).map(Transform::from_array).unwrap_or_default();
        builder.add_shape(id, shape, &points, &transform.then_translate(-tile.vector("tex_offset", 0.0)), files)?;
    }
    Ok(())
}
