//! Chooses the tileset for a grid that names none.

use std::path::Path;

use anyhow::{Result, ensure};

use super::context::LoadContext;
use super::images::ImageOptions;
use super::paths::{self, extension, stem};
use super::place::within;
use super::reader::Entry;
use super::{LoadOptions, folder, glyphs, limits};
use crate::error::{Error, ErrorKind};
use crate::geometry::Size;
use crate::map::{Background, Format, Grid, Map, Problem, TileImages, Tileset};

pub(super) struct ChosenTileset {
    pub tileset: Tileset,
    /// A glyph tileset may name one.
    pub background: Option<Background>,
}

impl ChosenTileset {
    pub fn into_map(self, format: Format, grid: Grid) -> Map {
        Map { background: self.background, ..Map::of_grid(format, grid, self.tileset) }
    }
}

/// The tileset that was asked for, or the glyph tileset that is named like the map, or else the format's `default`.
pub(super) fn choose(
    map: &Path,
    options: &LoadOptions,
    context: &mut LoadContext,
    default: impl FnOnce() -> Tileset,
) -> Result<ChosenTileset> {
    let namesake = || paths::find(context.reader, map, &format!("{}.toml", stem(map))).ok();
    let Some(path) = options.tileset.clone().or_else(namesake) else {
        return Ok(ChosenTileset { tileset: default(), background: None });
    };
    let tileset = match context.reader.entry(&path) {
        Some(Entry::File) if extension(&path) == "toml" => return glyphs::load(&path, context),
        Some(Entry::File) => sheet(&path, options, context)?,
        Some(Entry::Folder) => folder::load(&path, context)?,
        None => {
            context.report(Problem::MissingFile(path.clone()));
            Tileset::of(&stem(&path), Size::splat(8), TileImages::Missing)
        }
    };
    Ok(ChosenTileset { tileset, background: None })
}

fn sheet(path: &Path, options: &LoadOptions, context: &mut LoadContext) -> Result<Tileset> {
    let image = context.image(path, ImageOptions::default())?;
    within(path, || {
        let needs_size =
            || Error::new(ErrorKind::NeedsTileSize, "this is a sheet, and the size of its tiles is not known");
        let (width, height) = options.tile_size.ok_or_else(needs_size)?;
        let tile = limits::tile_size(width.into(), height.into())?;
        let fits = image.area().size().contains(tile.cast_unit());
        ensure!(fits, "a tile of {width}x{height} pixels is larger than the {}x{} sheet", image.width, image.height);
        Ok(Tileset::of_sheet(&stem(path), image, tile, 0, 0))
    })
}
