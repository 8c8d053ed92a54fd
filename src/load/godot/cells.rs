//! Decodes the cells of a tile layer. All of Godot's forms are records of little-endian 16-bit numbers.

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::settings::{Setting, Settings};
use super::tree::Node;
use crate::geometry::{MapTile, Point};
use crate::map::Flips;

/// A source or an atlas coordinate of this value empties its cell.
const NONE: u16 = u16::MAX;

/// What a cell names. In Godot 3 the source is the tile's id, and the atlas coordinates are those of an autotile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TileKey {
    pub source: u32,
    pub atlas: (u16, u16),
    pub alternative: u16,
}

impl TileKey {
    /// The key in words, for where there is no tile set to name the tile.
    pub fn spelled(self, is_godot_3: bool) -> String {
        let Self { source, atlas: (column, row), alternative } = self;
        let kind = if is_godot_3 { "tile" } else { "source" };
        let alternative = if alternative == 0 { String::new() } else { format!(" alt {alternative}") };
        format!("{kind} {source} at {column},{row}{alternative}")
    }
}

pub(super) struct Cell {
    pub at: Point<MapTile>,
    /// A record with no tile empties its place.
    pub tile: Option<TileKey>,
    pub flips: Flips,
}

/// The setting that has a layer's cells.
pub(super) fn setting_of(layer: &Node) -> Option<Setting<'_>> {
    layer.get("tile_map_data").or_else(|| layer.get("tile_data"))
}

/// Returns a layer's cells in the file's order. Of several for one place, the last counts.
pub(super) fn of(layer: &Node) -> Result<Vec<Cell>> {
    if let Some(data) = layer.get("tile_map_data") {
        let bytes = packed_bytes(data).context("tile_map_data")?;
        let Some((version, records)) = bytes.split_first_chunk() else { return Ok(Vec::new()) };
        let version = u16::from_le_bytes(*version);
        ensure!(version == 0, "tile_map_data is of version {version}, and only version 0 is known");
        return records_of(records, 12, godot_4_cell).context("tile_map_data");
    }
    let Some(data) = layer.get("tile_data") else { return Ok(Vec::new()) };
    let words = data.items().map(|item| item.value.as_num().map(|word| (word as i64 as u32).to_le_bytes()));
    let bytes = words.collect::<Option<Vec<_>>>().context("tile_data holds something that is no number")?.concat();
    match (layer.is_godot_3(), layer.number("format", 0.0) > 0.0) {
        (false, _) => records_of(&bytes, 12, godot_4_cell),
        (true, has_autotiles) => records_of(&bytes, if has_autotiles { 12 } else { 8 }, godot_3_cell),
    }
    .context("tile_data")
}

/// A `PackedByteArray` is written as base64, or as numbers.
fn packed_bytes(data: Setting) -> Result<Vec<u8>> {
    match data.items().next().and_then(|first| first.value.as_str()) {
        Some(base64) => Ok(STANDARD.decode(base64)?),
        None => {
            data.items().map(|item| Some(item.number()? as u8)).collect::<Option<_>>().context("a byte is no number")
        }
    }
}

fn records_of(bytes: &[u8], length: usize, decode: fn([u16; 6]) -> Cell) -> Result<Vec<Cell>> {
    ensure!(bytes.len().is_multiple_of(length), "the last cell is cut short");
    let numbers = |record: &[u8]| {
        let pairs = record.as_chunks().0;
        std::array::from_fn(|index| pairs.get(index).map_or(0, |&pair| u16::from_le_bytes(pair)))
    };
    Ok(bytes.chunks_exact(length).map(numbers).map(decode).collect())
}

fn place(x: u16, y: u16) -> Point<MapTile> {
    Point::new(x.cast_signed().into(), y.cast_signed().into())
}

fn godot_4_cell([x, y, source, column, row, alternative]: [u16; 6]) -> Cell {
    let is_empty = source == NONE || (column, row) == (NONE, NONE) || alternative == NONE;
    Cell {
        at: place(x, y),
        tile: (!is_empty).then_some(TileKey {
            source: source.into(),
            atlas: (column, row),
            alternative: alternative & 0xfff,
        }),
        flips: Flips::of(alternative & 0x1000 != 0, alternative & 0x2000 != 0, alternative & 0x4000 != 0),
    }
}

fn godot_3_cell([x, y, low, high, column, row]: [u16; 6]) -> Cell {
    let source = u32::from(high & 0x1fff) << 16 | u32::from(low);
    Cell {
        at: place(x, y),
        tile: ((low, high) != (NONE, NONE)).then_some(TileKey { source, atlas: (column, row), alternative: 0 }),
        flips: Flips::of(high & 0x2000 != 0, high & 0x4000 != 0, high & 0x8000 != 0),
    }
}
