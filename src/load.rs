//! This module turns files into a [`Map`], with a submodule for each format. It knows nothing of terminals.

mod cache;
mod context;
mod encoding;
mod folder;
mod formats;
mod git;
mod glyphs;
mod godot;
mod image_map;
mod images;
mod ldtk;
mod limits;
mod lines;
mod memo;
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

use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;

use self::cache::Cache;
use self::context::LoadContext;
pub use self::formats::Likelihood;
use self::formats::MapFile;
pub use self::godot::with_cells_as_lines;
use self::images::ImageOptions;
pub use self::memo::Memo;
use self::place::within;
pub(crate) use self::reader::Memory;
pub use self::reader::{Disk, Entry, Reader, read_within_limit};
use crate::debug::short_debug;
use crate::error::{Error, Result};
use crate::map::{Background, Format, Image, Map, Rgb};

const ISLAND_MAP: &[u8] = include_bytes!("../maps/island.pcx");
const ISLAND_TILESET: &[u8] = include_bytes!("../maps/island.toml");

/// These options give a grid of numbers or characters its look. Tiled, LDtk and REXPaint files need none.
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
    /// The tileset is a glyph tileset, a sheet image, or a folder of numbered images.
    pub tileset: Option<PathBuf>,
    /// The width and height of a tile in a sheet, in pixels.
    pub tile_size: Option<(u32, u32)>,
}

/// Paints a whole map as one image, in which pixels of the colour key are clear.
pub(crate) type Flatten = fn(&Map, Option<Rgb>) -> Image;

/// Gives the path of the `.tiled-project` that a map belongs to.
type FindProject = dyn Fn(&Path) -> Option<PathBuf> + Send + Sync + RefUnwindSafe;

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
#[derive(Clone)]
pub struct Loader {
    options: LoadOptions,
    skips_images: bool,
    cache: Arc<Cache>,
    flatten: Flatten,
    find_project: Option<Arc<FindProject>>,
}

short_debug!(Loader, |it| { options: it.options, skips_images: it.skips_images });

impl Loader {
    pub(crate) fn with_flatten(options: LoadOptions, flatten: Flatten) -> Self {
        Self { options, skips_images: false, cache: Arc::default(), flatten, find_project: None }
    }

    /// Returns a much quicker loader, for maps that will not be drawn. That loader checks only that images exist. It
    /// reads each tileset file once, so make a new one to see changes to those files.
    #[must_use]
    pub fn without_images(&self) -> Self {
        Self { skips_images: true, cache: Arc::default(), ..self.clone() }
    }

    /// Returns a loader that fills in the class defaults of a `.tiled-project`, and names the values of its enums.
    ///
    /// A map does not name its project, so `find` must give the project's path for a map's path. An enum that is saved
    /// as a number or as flags becomes a list of its names and its saved value.
    #[must_use]
    pub fn with_tiled_projects(
        &self,
        find: impl Fn(&Path) -> Option<PathBuf> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self { find_project: Some(Arc::new(find)), ..self.clone() }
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
            git::refuse_lfs_pointer(&bytes)?;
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
        map.unread_files = std::mem::take(&mut context.unread_files);
        map.problems = context.into_problems();
        Ok(map)
    }

    /// Judges a file that [needs reading](Likelihood::needs_reading), and was found somewhere below `folder`. A file that
    /// does not load counts as a map. Give the reader a [`Memo`] to judge many files.
    pub fn likelihood(&self, reader: &dyn Reader, folder: &Path, path: &Path) -> Likelihood {
        formats::whole_file_test(path)
            .map_or(Likelihood::No, |test| test(folder, path, &mut LoadContext::new(reader, self)))
    }

    /// Loads the built-in island. `reader` is used only for a tileset that the options name.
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
