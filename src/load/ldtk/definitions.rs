//! This module loads the layers, entities and tilesets that an LDtk project defines for all its levels.

use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::ProjectFiles;
use super::schema::{self, EntityDefinition, LayerDefinition, TilesetDefinition};
use crate::geometry::{Area, ImagePixel, Size};
use crate::load::context::LoadContext;
use crate::load::images::ImageOptions;
use crate::load::{limits, paths};
use crate::map::{
    CoveredTiles, Fit, Property, Rgb, Sheet, SheetCut, TileImages, TileRef, Tileset, TilesetSource, Tilesets,
};

pub(super) struct Definitions {
    pub layers: HashMap<i64, LayerKind>,
    pub entities: HashMap<i64, EntityDefinition>,
    pub atlases: HashMap<i64, Atlas>,
    pub tilesets: Vec<Arc<Tileset>>,
}

pub(super) struct LayerKind {
    pub definition: LayerDefinition,
    /// This tileset holds the flat colours of the layer's IntGrid values.
    pub values: Arc<Tilesets>,
}

/// An atlas is a tileset, with the spacing that gives a tile's number from its place in the image.
pub(super) struct Atlas {
    pub tileset: Arc<Tileset>,
    /// This is set for the editor's own icons, which are in no file.
    pub is_built_in: bool,
    padding: u32,
    pitch: u32,
    columns: u32,
    rows: u32,
}

impl Atlas {
    /// The number of the tile whose top left is at a pixel of the image.
    pub fn number(&self, source: [u32; 2]) -> i32 {
        let [column, row] = source.map(|pixel| u64::from(pixel.saturating_sub(self.padding) / self.pitch));
        if column >= u64::from(self.columns) {
            return TileRef::OUT_OF_RANGE;
        }
        (row * u64::from(self.columns) + column).min(TileRef::OUT_OF_RANGE as u64) as i32
    }

    /// The tiles that some pixels of the image touch. There are none in a sheet that has more tiles than numbers.
    pub fn tiles_under(&self, area: Area<ImagePixel>) -> Option<CoveredTiles> {
        let touched = |pixels: std::ops::Range<i64>, count: u32| {
            let [start, end] = [pixels.start, pixels.end].map(|pixel| (pixel - i64::from(self.padding)).max(0) as u32);
            start / self.pitch..end.div_ceil(self.pitch).min(count)
        };
        let has_numbers = u64::from(self.columns) * u64::from(self.rows) <= TileRef::OUT_OF_RANGE as u64;
        (has_numbers && !area.is_empty()).then(|| CoveredTiles {
            tileset: self.tileset.clone(),
            columns: touched(area.x_range(), self.columns),
            rows: touched(area.y_range(), self.rows),
            sheet_columns: self.columns,
        })
    }
}

impl Definitions {
    pub fn load(files: &ProjectFiles, schema: schema::Definitions, context: &mut LoadContext) -> Result<Self> {
        limits::TILESETS.check(schema.tilesets.len() as u64)?;
        let mut atlases = HashMap::default();
        let mut tilesets = Vec::new();
        let mut layers = HashMap::default();
        for definition in &schema.tilesets {
            let atlas = atlas(files, definition, context)?;
            if !atlas.is_built_in {
                tilesets.push(atlas.tileset.clone());
            }
            atlases.insert(definition.uid, atlas);
        }
        for definition in schema.layers {
            let part = format!("layer {}", definition.identifier);
            let mut values = values(&definition).with_context(|| part.clone())?;
            values.source = Some(TilesetSource::File { path: files.project.to_owned(), part: Some(part) });
            layers.insert(definition.uid, LayerKind { definition, values: Tilesets::single(values) });
        }
        let entities = schema.entities.into_iter().map(|entity| (entity.uid, entity)).collect();
        Ok(Self { layers, entities, atlases, tilesets })
    }
}

fn values(layer: &LayerDefinition) -> Result<Tileset> {
    let numbered =
        || (1..).zip(&layer.int_grid_values).map(|(position, entry)| (entry.value.unwrap_or(position), entry));
    let colors =
        numbered().map(|(value, entry)| Ok((value, entry.color.parse::<Rgb>()?.into()))).collect::<Result<Vec<_>>>()?;
    let names = numbered()
        .filter_map(|(value, entry)| Some((value, vec![Property::of_text("name", entry.identifier.as_ref()?)])));
    Ok(Tileset { properties: names.collect(), fit: Fit::STRETCH, ..Tileset::of_colors("IntGrid", colors) })
}

fn atlas(files: &ProjectFiles, definition: &TilesetDefinition, context: &mut LoadContext) -> Result<Atlas> {
    let name = &definition.identifier;
    let side = limits::tile_side(definition.tile_grid_size.into()).with_context(|| format!("tileset {name}"))?;
    let padding = u32::from(definition.padding);
    let pitch = side as u32 + u32::from(definition.spacing);
    let options =
        ImageOptions { frame_grid_width: Some(definition.px_wid).filter(|&width| width > 0), color_key: None };
    let file = definition.rel_path.as_ref().map(|path| context.image_file(files.owner_of(path, context), path));
    let image = file.as_ref().map(|file| context.image_if_wanted(file, options)).transpose()?.flatten();
    // Unlike Tiled, LDtk counts a tile that the image's edge cuts.
    let fitting = |length: u32| length.saturating_sub(2 * padding).div_ceil(pitch);
    let size = image
        .as_ref()
        .map_or([definition.px_wid, definition.px_hei], |image| [image.width as u32, image.height as u32]);
    let [columns, rows] = size.map(fitting);
    let sheet = |image| {
        TileImages::Sheet(Sheet { image, margin: padding.into(), spacing: definition.spacing.into(), columns, rows })
    };
    let mut tileset = Tileset::of(name, Size::splat(side), image.map_or(TileImages::Missing, sheet));
    tileset.image_stem = paths::stem_of_name(definition.rel_path.as_deref().unwrap_or_default());
    let cut = SheetCut { tile: tileset.tile_size, margin: padding.into(), spacing: definition.spacing.into() };
    tileset.source = file.map(|file| TilesetSource::Sheet { image: file.path, cut, grid: Some((columns, rows)) });
    let data = definition.custom_data.iter().map(|custom| (custom.tile_id, "data", &custom.data));
    let tags =
        definition.enum_tags.iter().flat_map(|tag| tag.tile_ids.iter().map(|&id| (id, "tag", &tag.enum_value_id)));
    for (id, name, value) in data.chain(tags) {
        tileset.properties.entry(id).or_default().push(Property::of_text(name, value));
    }
    Ok(Atlas { tileset: Arc::new(tileset), is_built_in: definition.rel_path.is_none(), padding, pitch, columns, rows })
}
