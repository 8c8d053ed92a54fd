//! Where a tileset's pictures come from, which is known even where no image is read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::geometry::{MapPixel, Size};

/// The files that a tileset's pictures are in. They tell two tilesets of one name apart. Paths are spelled from the
/// path that the map was opened by.
///
/// ```
/// use tilescroll::map::TilesetSource;
///
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let Some(TilesetSource::Sheet { image, .. }) = map.tilesets()[0].source() else { panic!() };
/// assert_eq!(image, "maps/glade/tiles.png");
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TilesetSource {
    /// The tiles are cut from one image.
    Sheet {
        /// The image's file, which may be missing.
        image: PathBuf,
        /// How the image is cut.
        cut: SheetCut,
        /// LDtk's ids follow the columns and rows that the project states. Tiled's follow the image.
        grid: Option<(u32, u32)>,
    },
    /// Each tile, by its id, has an image file of its own.
    Images(BTreeMap<u32, PathBuf>),
    /// The pictures are written in a file, as in a glyph tileset, or that file is missing.
    File {
        /// The file's path.
        path: PathBuf,
        /// Where the file may hold several tilesets, this says which one it is, as in `line 3` or `layer Walls`.
        part: Option<String>,
    },
}

/// How a sheet is cut into tiles, in pixels.
///
/// ```
/// use tilescroll::{geometry::Size, map::SheetCut};
///
/// assert_eq!(SheetCut { tile: Size::splat(16), margin: 1, spacing: 2 }.grid((54, 18)), (3, 1));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SheetCut {
    /// The size of a tile.
    pub tile: Size<MapPixel>,
    /// The gap before the first column and the first row.
    pub margin: i64,
    /// The gap between two tiles.
    pub spacing: i64,
}

impl SheetCut {
    /// Returns how many whole columns and rows fit in an image of this size. The margin counts once, as in Tiled.
    pub fn grid(self, (width, height): (u32, u32)) -> (u32, u32) {
        let Self { tile, margin, spacing } = self;
        let fitting = |length: u32, tile: i64| {
            (i64::from(length) - margin + spacing).checked_div(tile + spacing).unwrap_or(0).max(0) as u32
        };
        (fitting(width, tile.width), fitting(height, tile.height))
    }
}
