//! Tilesets that a program makes.

use std::time::Duration;

use foldhash::HashMap;

use super::{AnimationFrame, Fit, TileImages, Tileset};
use crate::error::{Error, Result};
use crate::geometry::{Area, AreaExt, MapPixel, Point, Size};
use crate::limits;
use crate::map::{Glyph, Picture, Property, Rgb, Value};

/// A tile that a program makes may be as large as one from a file.
const LONGEST_SIDE: i64 = limits::TILE_SIDE.most as i64;
const MOST_TILES_IN_A_SHEET: i64 = 1 << 20;

impl Tileset {
    /// A tileset with no tiles yet.
    pub fn new(name: &str) -> Self {
        Self::of(name, Size::splat(8), TileImages::Pictures(HashMap::default()))
    }

    /// The built-in tileset: tiles that are easy to tell apart, one for every number from 0 up.
    pub fn builtin() -> Self {
        Self::of("built-in", Size::splat(8), TileImages::Builtin)
    }

    /// Adds a tile of four lines of eight characters, in one pair of colours.
    ///
    /// # Errors
    /// As for [`Self::add_cells`], and if a line is not eight characters long.
    pub fn add_glyphs(&mut self, number: u32, lines: [&str; 4], fg: Rgb, bg: Option<Rgb>) -> Result<()> {
        let mut cells = [[Glyph::CLEAR; 8]; 4];
        for (row, line) in cells.iter_mut().zip(lines) {
            if line.chars().count() != 8 {
                return Err(Error::invalid(format!("tile {number}: {line:?} is not 8 characters long")));
            }
            row.iter_mut().zip(line.chars()).for_each(|(cell, symbol)| *cell = Glyph { symbol, fg, bg });
        }
        self.add_cells(number, cells)
    }

    /// Cuts a picture into tiles of this width and height. They are numbered from 0, row by row.
    ///
    /// ```
    /// use tilescroll::{Picture, Tileset};
    ///
    /// let sheet = Picture::from_rgba(32, &[255; 4 * 32 * 48])?;
    /// assert_eq!(Tileset::from_sheet("snow", &sheet, (16, 16))?.tile_count(), Some(6));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    /// If a side is not from 1 to 8,192 pixels, or no tile fits, or more than 2<sup>20</sup> do.
    pub fn from_sheet(name: &str, sheet: &Picture, tile_size: (u32, u32)) -> Result<Self> {
        Self::from_spaced_sheet(name, sheet, tile_size, 0, 0)
    }

    /// Cuts a picture into tiles as [`Self::from_sheet`] does, with `margin` pixels before the first row and column,
    /// and `spacing` between tiles.
    ///
    /// # Errors
    /// As for [`Self::from_sheet`].
    pub fn from_spaced_sheet(
        name: &str,
        sheet: &Picture,
        tile_size: (u32, u32),
        margin: u32,
        spacing: u32,
    ) -> Result<Self> {
        let tile = checked_tile_size(Size::new(tile_size.0.into(), tile_size.1.into()))?;
        let (margin, spacing) = (i64::from(margin), i64::from(spacing));
        let starts = |length: i64, side: i64| (margin..=length - side).step_by((side + spacing) as usize);
        let Size { width, height, .. } = sheet.size();
        let count = (starts(width, tile.width).count() * starts(height, tile.height).count()) as i64;
        if !(1..=MOST_TILES_IN_A_SHEET).contains(&count) {
            let (across, down) = tile_size;
            return Err(Error::invalid(format!(
                "a sheet of {width}x{height} pixels has {count} tiles of {across}x{down}"
            )));
        }
        let corners =
            starts(height, tile.height).flat_map(|y| starts(width, tile.width).map(move |x| Point::new(x, y)));
        let pictures = (0..).zip(corners.filter_map(|corner| sheet.part(Area::at(corner, tile))));
        Ok(Self::of(name, tile, TileImages::Pictures(pictures.collect())))
    }

    /// Adds a tile whose cells each have their own colours.
    ///
    /// # Errors
    /// If a character is not one column wide, or this tileset is not made of separate tiles.
    pub fn add_cells(&mut self, number: u32, cells: [[Glyph; 8]; 4]) -> Result<()> {
        let picture = Picture::from_glyphs(8, cells.as_flattened());
        self.add_picture(number, picture.map_err(|error| Error::invalid(format!("tile {number}: {error}")))?)
    }

    /// Adds a tile of any size, or replaces one. The tileset's [tile size](Self::tile_size) is that of its largest.
    ///
    /// # Errors
    /// If a side is over 8,192 pixels, or this is the built-in tileset or a sheet that a map has loaded.
    pub fn add_picture(&mut self, number: u32, picture: Picture) -> Result<()> {
        let size = checked_tile_size(picture.size())?;
        let TileImages::Pictures(pictures) = &mut self.images else {
            return Err(Error::invalid(format!("tiles cannot be added to {}", self.name)));
        };
        self.tile_size = if pictures.is_empty() { size } else { self.tile_size.max(size) };
        pictures.insert(number, picture);
        Ok(())
    }

    /// Animates a tile: it shows other tiles in turn, each for its own time. An empty list of frames removes the
    /// animation.
    ///
    /// # Errors
    /// If the tileset lacks a frame's tile, or a frame is shorter than a millisecond.
    pub fn set_animation(&mut self, number: u32, frames: &[(u32, Duration)]) -> Result<()> {
        let checked = |&(id, time): &(u32, Duration)| match time.as_millis().try_into().unwrap_or(u32::MAX) {
            _ if self.picture(id).is_none() => Err(Error::invalid(format!("{} has no tile {id}", self.name))),
            0 => Err(Error::invalid(format!("tile {number}: a frame must last a millisecond or more"))),
            millis => Ok(AnimationFrame { id, millis }),
        };
        let frames = frames.iter().map(checked).collect::<Result<Vec<_>>>()?;
        let Some(first) = frames.first() else {
            self.animations.remove(&number);
            return Ok(());
        };
        // The animated tile gets its first frame's picture, since a number with no picture would count as unknown, or 0
        // as empty.
        if let TileImages::Pictures(pictures) = &mut self.images {
            let picture = pictures[&first.id].clone();
            pictures.entry(number).or_insert(picture);
        }
        self.animations.insert(number, frames);
        Ok(())
    }

    /// Gives a tile a property, in place of any of that name. One called `class` or `name` is also the tile's
    /// [name](crate::map::Tile::name).
    pub fn set_property<'a>(&mut self, number: u32, name: &str, value: impl Into<Value<'a>>) {
        let properties = self.properties.entry(number).or_default();
        let property = Property::of_value(name, value.into());
        match properties.iter().position(|old| old.name == name) {
            Some(index) => properties[index] = property,
            None if matches!(name, "class" | "name") => properties.insert(0, property),
            None => properties.push(property),
        }
    }

    /// Adapts the tileset to a grid of any size. Glyph tiles are stretched over their places, and images keep their own
    /// size.
    pub(in crate::map) fn for_any_grid(self) -> Self {
        let is_typed = match &self.images {
            TileImages::Pictures(pictures) => pictures.values().all(|picture| !picture.image.glyphs.is_empty()),
            TileImages::Builtin => true,
            TileImages::Sheet(_) | TileImages::Missing => false,
        };
        if is_typed { Self { fit: Fit::STRETCH, ..self } } else { self }
    }
}

pub(in crate::map) fn checked_tile_size(size: Size<MapPixel>) -> Result<Size<MapPixel>> {
    if size.is_empty() || size.width.max(size.height) > LONGEST_SIDE {
        let Size { width, height, .. } = size;
        return Err(Error::invalid(format!("a tile cannot be {width}x{height} pixels: a side is 1 to {LONGEST_SIDE}")));
    }
    Ok(size)
}
