//! Chooses the tileset for a grid that names none.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::context::LoadContext;
use super::images::ImageOptions;
use super::paths::{self, extension, stem};
use super::place::within;
use super::reader::Entry;
use super::{LoadOptions, folder, glyphs, limits};
use crate::error::{Error, ErrorKind};
use crate::geometry::{Size, Vector};
use crate::map::{Background, Format, Grid, Image, Map, Problem, TileImages, TileRef, Tileset};

pub(super) struct ChosenTileset {
    pub tileset: Tileset,
    /// A glyph tileset may name a background.
    pub background: Option<Background>,
}

impl ChosenTileset {
    pub fn into_map(self, format: Format, grid: Grid) -> Map {
        Map { background: self.background, ..Map::of_grid(format, grid, self.tileset) }
    }
}

/// Loads the tileset that was asked for, or the glyph tileset that is named like the map, or else `default`.
pub(super) fn choose(
    map: &Path,
    options: &LoadOptions,
    context: &mut LoadContext,
    default: impl FnOnce() -> Tileset,
) -> Result<ChosenTileset> {
    let Some(path) = path_for(map, options, context) else {
        return Ok(ChosenTileset { tileset: default(), background: None });
    };
    let without_pictures = || Tileset::of(&stem(&path), Size::splat(8), TileImages::Missing);
    let tileset = match context.reader.entry(&path) {
        Some(Entry::File) if extension(&path) == "toml" => return glyphs::load(&path, context),
        Some(_) if context.skips_images => without_pictures(),
        Some(Entry::File) => sheet(&path, context.image(&path, ImageOptions::default())?, options)?,
        Some(Entry::Folder) => folder::load(&path, context)?,
        None => {
            context.report(Problem::MissingFile(path.clone()));
            without_pictures()
        }
    };
    Ok(ChosenTileset { tileset, background: None })
}

/// Returns the path of the tileset that was asked for, or else of the one that is named like the map.
pub(super) fn path_for(map: &Path, options: &LoadOptions, context: &LoadContext) -> Option<PathBuf> {
    options.tileset.clone().or_else(|| paths::find(context.reader, map, &format!("{}.toml", stem(map))).ok())
}

/// Makes a map that shows each tile of a tileset once. The tiles of a sheet lie as they do in the sheet.
pub(super) fn as_map(tileset: &Tileset) -> Result<Map> {
    let (ids, columns): (Vec<u32>, usize) = match &tileset.images {
        TileImages::Sheet(sheet) => (tileset.tile_ids(), sheet.columns as usize),
        TileImages::Pictures(pictures) => (tileset.tile_ids(), pictures.len().isqrt() + 1),
        TileImages::Builtin | TileImages::Missing => (vec![0], 1),
    };
    ensure!(!ids.is_empty(), "the tileset has no tiles");
    let columns = columns.min(ids.len());
    let mut tiles: Vec<TileRef> =
        ids.iter().map(|&id| TileRef::new(id.min(TileRef::OUT_OF_RANGE as u32) as i32)).collect();
    tiles.resize(ids.len().next_multiple_of(columns), TileRef::EMPTY);
    // An offset is for drawing on a map's own grid. Here it would only push tiles over the edge.
    let tileset = Tileset { offset: Vector::zero(), ..tileset.clone() };
    Ok(Map::of_grid(Format::Tileset, Grid::from_rows(columns, tiles), tileset))
}

pub(super) fn sheet(path: &Path, image: Arc<Image>, options: &LoadOptions) -> Result<Tileset> {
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
