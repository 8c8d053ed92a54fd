//! Upper limits on the sizes and counts that a map may ask for. docs/limits.md states them to users.

use crate::error::{Error, ErrorKind, Result};

/// An upper limit on a size or a count, such as the bytes in a file.
///
/// ```
/// use tilescroll::limits::TILE_SIDE;
///
/// assert!(TILE_SIDE.check(8192).is_ok() && TILE_SIDE.check(8193).is_err());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub(crate) what: &'static str,
    /// The largest amount that is allowed.
    pub most: u64,
}

/// A file may have this many bytes, wherever it is read from.
pub const FILE_BYTES: Limit = Limit { what: "bytes in a file", most: 1 << 30 };
pub(crate) const TILES: Limit = Limit { what: "tiles in all layers", most: 1 << 28 };
pub(crate) const PIXELS: Limit = Limit { what: "pixels in all images", most: 1 << 27 };
pub(crate) const TYPED_CELLS: Limit = Limit { what: "REXPaint cells in all layers", most: 1 << 25 };
pub(crate) const LINES: Limit = Limit { what: "lines or pairs of brackets in a text map", most: 1 << 22 };
pub(crate) const CHARACTERS: Limit = Limit { what: "different characters in a text map", most: 1 << 14 };
pub(crate) const MAPS_AS_IMAGES: Limit = Limit { what: "maps used as images inside each other", most: 8 };
pub(crate) const LAYERS: Limit = Limit { what: "layers in all levels", most: 1 << 16 };
pub(crate) const LEVELS: Limit = Limit { what: "levels", most: 1 << 14 };
pub(crate) const TILESETS: Limit = Limit { what: "tilesets in a map", most: 1 << 12 };
pub(crate) const ELEMENTS: Limit = Limit { what: "elements in a Tiled file", most: 1 << 20 };
pub(crate) const OBJECT_BYTES: Limit =
    Limit { what: "bytes of objects, with what their templates give them", most: 1 << 28 };
pub(crate) const SCENE_BYTES: Limit =
    Limit { what: "bytes in a Godot scene and the files that it uses", most: 1 << 26 };
pub(crate) const EQUALS_SIGNS: Limit =
    Limit { what: "equals signs in a Godot scene and the files that it uses", most: 1 << 21 };
pub(crate) const USED_BYTES: Limit =
    Limit { what: "bytes of nodes and resources, counted each time that they are used", most: 1 << 30 };
pub(crate) const HEADER_BYTES: Limit = Limit { what: "bytes in the header of a section", most: 1 << 14 };
pub(crate) const SETTINGS: Limit = Limit { what: "nodes and their settings, with all instances", most: 1 << 21 };
pub(crate) const SCENE_CELLS: Limit = Limit { what: "cells in a Godot scene, with all instances", most: 1 << 24 };
pub(crate) const SCENE_PICTURES: Limit = Limit { what: "tiles of tile sets and pictures of sprites", most: 1 << 20 };
pub(crate) const NODE_DEPTH: Limit = Limit { what: "nodes or scenes inside each other", most: 128 };
pub(crate) const GROUP_DEPTH: Limit = Limit { what: "groups inside each other", most: 50 };
pub(crate) const ELEMENT_DEPTH: Limit = Limit { what: "elements inside each other", most: 128 };
/// The limit on a tile's width and height, in pixels.
pub const TILE_SIDE: Limit = Limit { what: "pixels along a tile's side", most: 1 << 13 };
pub(crate) const DISTANCE: Limit = Limit { what: "pixels or tiles from the origin", most: 1 << 30 };
/// The limit on the cells, pixels or numbers that one command writes.
pub const OUTPUT: Limit = Limit { what: "cells, pixels or numbers to write", most: 1 << 32 };
#[cfg(feature = "terminal")]
pub(crate) const OUTPUT_SIDE: Limit = Limit { what: "columns to write", most: 1 << 22 };

impl Limit {
    /// Checks an amount against the limit.
    ///
    /// # Errors
    /// If the amount is over the limit.
    pub fn check(self, amount: u64) -> Result<()> {
        let Self { what, most } = self;
        if amount > most {
            return Err(Error::new(ErrorKind::OverLimit, format!("{amount} {what} is over the limit of {most}")));
        }
        Ok(())
    }
}
