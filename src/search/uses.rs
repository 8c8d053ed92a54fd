//! This module counts how often each tile is used.

use std::sync::Arc;

use foldhash::HashMap;

use super::place_of;
use super::query::ids_shown_by;
use crate::map::{Content, Layer, Tileset};

/// Visits the tiles that a layer uses, each as its tileset, its id and a number of uses. A tile may be visited more
/// than once. Its numbers add up to the matches that the [query](super::Query) `tile:TILESET/ID` has in the layer.
///
/// ```
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let (layer, mut total) = (map.layer("treetops").unwrap(), 0);
/// tilescroll::search::each_tile_use(layer, |_tileset, _id, count| total += count);
/// assert_eq!(total, layer.count());
/// # anyhow::Ok(())
/// ```
pub fn each_tile_use<'a>(layer: &'a Layer, mut visit: impl FnMut(&'a Arc<Tileset>, u32, usize)) {
    let mut shown = Vec::new();
    let mut with_frames = |tileset: &'a Arc<Tileset>, id: u32, count: usize| {
        // An animation may show a tile twice, which is still one use.
        shown.extend(ids_shown_by(tileset, id));
        shown.sort_unstable();
        shown.dedup();
        shown.drain(..).for_each(|id| visit(tileset, id, count));
    };
    for object in layer.objects() {
        if let Some(tile) = &object.tile {
            with_frames(&tile.tileset, tile.id, 1);
        }
        if let Some(covered) = &object.covered_tiles {
            covered.ids().for_each(|id| with_frames(&covered.tileset, id, 1));
        }
    }
    let Some(grid) = layer.grid() else { return };
    let mut counts = HashMap::<i32, usize>::default();
    for stored in grid.numbers.stored_runs() {
        for run in stored.chunk_by(PartialEq::eq).filter(|run| !run[0].is_empty()) {
            *counts.entry(run[0].number()).or_default() += run.len();
        }
    }
    for (number, count) in counts {
        if let Some((tileset, id)) = grid.tilesets.find(number) {
            with_frames(tileset, id, count);
        }
    }
    let Content::StackedTiles { tileset, tiles, .. } = &layer.content else { return };
    for stacked in tiles.iter() {
        // The top of each stack has been counted with the grid, unless that holds IntGrid values.
        let number = stacked.tile.number();
        if grid.holds_values || grid.numbers.get(place_of(&stacked, grid)).number() != number {
            with_frames(tileset, number as u32, 1);
        }
    }
}
