//! From files to a [`Map`], with one module for each format. It knows nothing of cells or terminals.

mod context;
mod encoding;
mod folder;
mod formats;
mod glyphs;
mod image_map;
mod images;
mod ldtk;
pub(crate) mod limits;
mod memory;
mod numbers;
mod paths;
mod place;
mod raster;
pub(crate) mod reader;
mod rexpaint;
mod text;
mod tiled;
mod tileset;

use std::path::{Path, PathBuf};

use anyhow::ensure;

use self::context::LoadContext;
use self::formats::MapFile;
use self::images::ImageOptions;
use self::place::within;
use self::reader::{Disk, Memory, Reader};
use crate::error::{Error, Result};
use crate::map::{Background, Format, Map, Problem, Rgb};

const ISLAND_MAP: &[u8] = include_bytes!("../maps/island.pcx");
const ISLAND_TILESET: &[u8] = include_bytes!("../maps/island.toml");

/// How a grid of numbers or characters is to look. Tiled, LDtk and REXPaint files need none of this.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// A glyph tileset, a sheet image, or a folder of numbered images.
    pub tileset: Option<PathBuf>,
    /// The width and height of a tile in a sheet, in pixels.
    pub tile_size: Option<(u32, u32)>,
}

impl Map {
    /// Opens a map in any supported format, with the files that it names.
    ///
    /// # Errors
    /// If a file is damaged or over a limit. A tileset that is missing, or an image that is missing or cannot be
    /// decoded, is no error: see [`Map::problems`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &LoadOptions::default())
    }

    /// Opens a map with a tileset of the caller's choice.
    ///
    /// # Errors
    /// As for [`Map::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        open(&Disk::default(), path.as_ref(), options)
    }

    /// The island that is built in: 128x128 glyph tiles.
    pub fn island() -> Self {
        island(&Disk::default(), &LoadOptions::default()).expect("the bundled island is valid")
    }
}

impl Background {
    /// An image that is scaled to cover the view, and stays fixed while the map scrolls.
    ///
    /// # Errors
    /// If the file is not an image.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        background(&Disk::default(), path.as_ref())
    }
}

pub(crate) fn background(reader: &dyn Reader, path: &Path) -> Result<Background> {
    let image = LoadContext::new(reader).image(path, ImageOptions::default());
    Ok(Background { color: Rgb::default(), image: Some(image.map_err(|error| Error::from_chain(&error))?.into()) })
}

/// `reader` is used only for a tileset that the options name.
pub(crate) fn island(reader: &dyn Reader, options: &LoadOptions) -> Result<Map> {
    let bundled = Memory([(Path::new("island.toml"), ISLAND_TILESET)].into());
    let reader = if options.tileset.is_some() { reader } else { &bundled };
    parse(reader, Path::new("island.pcx"), ISLAND_MAP.to_vec(), options)
}

pub(crate) fn open(reader: &dyn Reader, path: &Path, options: &LoadOptions) -> Result<Map> {
    let bytes = LoadContext::new(reader).read(path).map_err(|error| Error::from_chain(&error))?;
    parse(reader, path, bytes, options)
}

/// Loads a map whose own file has been read already. The files that it names are looked for beside `path`.
pub(crate) fn parse(reader: &dyn Reader, path: &Path, bytes: Vec<u8>, options: &LoadOptions) -> Result<Map> {
    let mut context = LoadContext::new(reader);
    let loaded = within(path, || {
        ensure!(!bytes.is_empty(), "it is empty");
        let map = formats::load(MapFile { path, bytes, options }, &mut context)?;
        ensure!(!map.bounds.is_empty(), "the map has no area");
        Ok(map)
    });
    let mut map = loaded.map_err(|error| Error::from_chain(&error))?;
    if let Some(tileset) = &options.tileset
        && !matches!(map.format, Format::Text | Format::IndexedImage)
    {
        context.report(Problem::NotDrawn(format!("the tileset {}, since the map has its own", tileset.display())));
    }
    map.name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    map.problems = context.into_problems();
    Ok(map)
}
