//! `Map::open` and the other entry points of loading. They lie above both `load` and `paint`, since a Tiled map may use
//! another map as an image, which must then be painted.

use std::path::Path;

use crate::error::Result;
use crate::load::{Disk, LoadOptions, Loader, Memory};
use crate::map::{Background, Map};
use crate::paint::flatten;

impl Loader {
    /// A loader that gives these options to every map.
    pub fn new(options: LoadOptions) -> Self {
        Self::with_flatten(options, flatten)
    }
}

impl Default for Loader {
    fn default() -> Self {
        Self::new(LoadOptions::default())
    }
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

    /// Loads a map as [`Map::from_memory`] does, with a tileset of the caller's choice. The tileset must be among
    /// `files` too.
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
    /// Opens an image as a background, which is scaled to cover the view and stays fixed while the map scrolls.
    ///
    /// # Errors
    /// If the file is not an image.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Loader::default().background(&Disk::default(), path.as_ref())
    }
}
