//! From files to a [`Map`], with one module for each format. It knows nothing of cells or terminals.

mod cache;
mod context;
mod encoding;
mod folder;
mod formats;
mod glyphs;
mod image_map;
mod images;
mod ldtk;
mod limits;
mod memory;
mod numbers;
mod paths;
mod place;
mod raster;
mod reader;
mod rexpaint;
mod text;
mod tiled;
mod tileset;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;

use self::cache::Cache;
use self::context::LoadContext;
use self::formats::MapFile;
use self::images::ImageOptions;
use self::place::within;
pub use self::reader::{Disk, Entry, Memory, Reader, read_within_limit};
use crate::debug::short_debug;
use crate::error::{Error, Result};
use crate::map::{Background, Format, Map, Rgb};

const ISLAND_MAP: &[u8] = include_bytes!("../maps/island.pcx");
const ISLAND_TILESET: &[u8] = include_bytes!("../maps/island.toml");

/// How a grid of numbers or characters is to look. Tiled, LDtk and REXPaint files need none of this.
///
/// ```
/// use tilescroll::{LoadOptions, Map};
///
/// let options = LoadOptions { tileset: Some("maps/glade/tiles.png".into()), tile_size: Some((16, 16)) };
/// assert_eq!(Map::open_with("maps/island.pcx", &options)?.tile_size(), (16, 16));
/// # anyhow::Ok(())
/// ```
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
        Loader::new(options.clone()).open(&Disk::default(), path.as_ref())
    }

    /// Loads a map from files that are in memory, such as those of `include_bytes!`. Each file is a path and its
    /// bytes, and `name` is the path of the map's own. Files name each other as they do on a disk, `..` included.
    ///
    /// ```
    /// let map = tilescroll::Map::from_memory("maps/room.csv", &[("maps/room.csv", b"1,2,3\n4,5,6\n")])?;
    /// assert_eq!(map.size(), (3, 2));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    /// As for [`Map::open`]. A tileset or an image that is not among the files is no error: see [`Map::problems`].
    pub fn from_memory(name: &str, files: &[(&str, &[u8])]) -> Result<Self> {
        Self::from_memory_with(name, files, &LoadOptions::default())
    }

    /// As [`Map::from_memory`], with a tileset of the caller's choice. That is among the files too.
    ///
    /// # Errors
    /// As for [`Map::open`].
    pub fn from_memory_with(name: &str, files: &[(&str, &[u8])], options: &LoadOptions) -> Result<Self> {
        Loader::new(options.clone()).open(&Memory::new(files.iter().copied()), Path::new(name))
    }

    /// The island that is built in: 128x128 glyph tiles.
    pub fn island() -> Self {
        Loader::default().island(&Disk::default()).expect("the bundled island is valid")
    }
}

impl Background {
    /// An image that is scaled to cover the view, and stays fixed while the map scrolls.
    ///
    /// # Errors
    /// If the file is not an image.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Loader::default().background(&Disk::default(), path.as_ref())
    }
}

/// Loads maps, and decodes the images that they share only once. Its clones share what it has decoded.
///
/// ```
/// use tilescroll::load::{Disk, Loader};
///
/// let (loader, folder) = (Loader::default(), Disk { base: "maps/glade".into() });
/// let maps = [loader.open(&folder, "glade.tmx".as_ref())?, loader.open(&folder, "hut.tmx".as_ref())?];
/// assert_eq!(maps[1].name(), "hut.tmx");
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Default)]
pub struct Loader {
    options: LoadOptions,
    skips_images: bool,
    cache: Arc<Cache>,
}

short_debug!(Loader, |it| { options: it.options, skips_images: it.skips_images });

impl Loader {
    /// A loader that gives these options to every map.
    pub fn new(options: LoadOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// A much quicker loader, for maps that will not be drawn. It checks only that their images exist. It reads each
    /// tileset file once, so make a new one to see changes to those.
    #[must_use]
    pub fn without_images(&self) -> Self {
        Self { skips_images: true, ..Self::new(self.options.clone()) }
    }

    /// Loads the map at a path.
    pub fn open(&self, reader: &dyn Reader, path: &Path) -> Result<Map> {
        let bytes = LoadContext::new(reader, self).read(path).map_err(|error| Error::from_chain(&error))?;
        self.parse(reader, path, bytes)
    }

    /// Loads a map whose own file has been read already. The files that it names are looked for beside `path`.
    pub fn parse(&self, reader: &dyn Reader, path: &Path, bytes: Vec<u8>) -> Result<Map> {
        let mut context = LoadContext::new(reader, self);
        let loaded = within(path, || {
            ensure!(!bytes.is_empty(), "it is empty");
            let map = formats::load(MapFile { path, bytes, options: &self.options }, &mut context)?;
            ensure!(!map.bounds.is_empty(), "the map has no area");
            Ok(map)
        });
        let mut map = loaded.map_err(|error| Error::from_chain(&error))?;
        if let Some(tileset) = &self.options.tileset
            && !matches!(map.format, Format::Text | Format::IndexedImage)
        {
            context.not_drawn(format!("the tileset {}, since the map has its own", tileset.display()));
        }
        map.name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        map.problems = context.into_problems();
        Ok(map)
    }

    /// The built-in island. `reader` is used only for a tileset that the options name.
    pub fn island(&self, reader: &dyn Reader) -> Result<Map> {
        let bundled = Memory::new([("island.toml", ISLAND_TILESET)]);
        let reader = if self.options.tileset.is_some() { reader } else { &bundled };
        self.parse(reader, Path::new("island.pcx"), ISLAND_MAP.to_vec())
    }

    /// Loads an image as a fixed background.
    pub fn background(&self, reader: &dyn Reader, path: &Path) -> Result<Background> {
        let image = LoadContext::new(reader, self).image(path, ImageOptions::default());
        Ok(Background { color: Rgb::default(), image: Some(image.map_err(|error| Error::from_chain(&error))?.into()) })
    }
}
