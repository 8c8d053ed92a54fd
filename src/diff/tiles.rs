//! Finds the tiles that differ between two versions of a layer.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::changed_tiles::ChangedTiles;
use super::pairing::Pair;
use super::tilesets::{TilesetPairs, has_namesakes};
use crate::geometry::{Area, AreaExt, MapTile, Point, TilePos, Vector};
use crate::map::{Content, Flips, ImageSource, Layer, PlacedImage, StackedTile, TileGrid, TileRef};

/// A map repeats a few numbers millions of times. A table of this size remembers what nearly all of them become.
const RECENT_TILES: usize = 1 << 14;

/// A layer that only one map has is compared with an empty one.
pub(super) fn compare(layers: Pair<&Layer>, tilesets: &TilesetPairs) -> ChangedTiles {
    let mut changed = ChangedTiles::default();
    match Pair::of(layers.before().and_then(Layer::grid), layers.after().and_then(Layer::grid)) {
        Some(Pair::Both(old, new)) => compare_grids(old, new, tilesets, &mut changed),
        Some(Pair::Added(grid) | Pair::Removed(grid)) => grid.numbers.tiles().for_each(|(at, _)| changed.insert(at)),
        None => {}
    }
    // Auto-tiles follow from the values of their IntGrid, so only those count.
    if let Pair::Both(old, new) = layers
        && new.grid().is_some_and(|grid| !grid.holds_values)
    {
        differing_stacks(old, new, tilesets).into_iter().for_each(|at| changed.insert(at));
    }
    if let Pair::Both(old, new) = layers {
        recolored_cells(old, new).for_each(|at| changed.insert(at));
    }
    changed
}

/// Lists the cells of a REXPaint layer whose glyphs differ, since the tile numbers leave out the colours.
fn recolored_cells<'a>(old: &'a Layer, new: &'a Layer) -> impl Iterator<Item = Point<MapTile>> {
    let [old, new] = [old, new].map(|layer| match &layer.content {
        Content::TextArt { grid, image: PlacedImage { source: ImageSource::Picture(picture), .. } } => {
            Some((grid.area(), picture.as_ref()))
        }
        _ => None,
    });
    old.zip(new).into_iter().flat_map(|((old_area, old), (new_area, new))| {
        let pixel = |at: Point<MapTile>| Vector::new(at.x, 2 * at.y);
        let shared = TilePos::all_in(old_area.clip(new_area)).map(TilePos::point);
        shared.filter(move |&at| old.glyph(pixel(at)) != new.glyph(pixel(at)))
    })
}

fn compare_grids(old: &TileGrid, new: &TileGrid, tilesets: &TilesetPairs, changed: &mut ChangedTiles) {
    let keeps_numbers = tilesets.keeps_numbers(&old.tilesets, &new.tilesets);
    let mut recent = vec![[TileRef::EMPTY; 2]; if keeps_numbers { 0 } else { RECENT_TILES }];
    let mut renumbered = |tile: TileRef| {
        let Some(slot) = recent.get_mut(tile.0 as usize % RECENT_TILES) else { return tile };
        if slot[0] != tile {
            *slot = [tile, tilesets.renumbered(tile, &old.tilesets, &new.tilesets)];
        }
        slot[1]
    };
    // A map may list one tileset twice, and then a tile has two numbers.
    let has_copies = has_namesakes(new.tilesets.sets.iter().map(|(_, tileset)| tileset));
    let is_copy = |tiles: [TileRef; 2]| has_copies && tilesets.is_same_number(tiles, [&old.tilesets, &new.tilesets]);
    let mut areas: HashSet<Area<MapTile>> = old.numbers.stored_areas().into_iter().collect();
    areas.extend(new.numbers.stored_areas());
    let mut old_copy = Vec::new();
    let mut new_copy = Vec::new();
    for area in areas {
        for start in area.y_range().map(|y| Point::new(area.min.x, y)) {
            let before = row(old, start, area.width(), &mut old_copy);
            let after = row(new, start, area.width(), &mut new_copy);
            if !keeps_numbers || bytemuck::cast_slice::<_, u32>(before) != bytemuck::cast_slice::<_, u32>(after) {
                // An empty tile may still carry flips.
                let differs = |(&old, &new): (&TileRef, &TileRef)| {
                    renumbered(old) != new && !(old.is_empty() && new.is_empty()) && !is_copy([old, new])
                };
                changed.insert_row(start, before.iter().zip(after).map(differs));
            }
        }
    }
}

/// Returns `length` tiles from `start` rightwards. They are put in `copy` unless the grid stores them side by side.
fn row<'a>(grid: &'a TileGrid, start: Point<MapTile>, length: i64, copy: &'a mut Vec<TileRef>) -> &'a [TileRef] {
    grid.numbers.stored_row(start, length).unwrap_or_else(|| {
        copy.clear();
        copy.extend((0..length).map(|x| grid.numbers.get(start + Vector::new(x, 0))));
        copy
    })
}

/// One of LDtk's tiles, as far as it matters to the look of its cell.
#[derive(PartialEq)]
struct InStack {
    id: Option<u32>,
    flips: Flips,
    alpha: u8,
    offset: (i64, i64),
}

/// The cells of an LDtk layer in which any tile differs, also one under the top.
pub(super) fn differing_stacks(old: &Layer, new: &Layer, tilesets: &TilesetPairs) -> Vec<Point<MapTile>> {
    let (Content::StackedTiles { tileset: old_set, .. }, Content::StackedTiles { tileset: new_set, .. }) =
        (&old.content, &new.content)
    else {
        return Vec::new();
    };
    let before = stacks(old, |id| tilesets.id_in(old_set, id, new_set));
    let after = stacks(new, Some);
    let cells = before.keys().chain(after.keys());
    cells.filter(|cell| before.get(cell) != after.get(cell)).map(|&cell| cell.into()).collect()
}

fn stacks(layer: &Layer, new_id: impl Fn(u32) -> Option<u32>) -> BTreeMap<(i64, i64), Vec<InStack>> {
    let mut stacks = BTreeMap::<_, Vec<_>>::new();
    if let Content::StackedTiles { grid, tiles, .. } = &layer.content {
        for stacked in tiles.iter() {
            let StackedTile { corner: _, tile, alpha } = stacked;
            let bounds = stacked.bounds(grid.layout.tile);
            let at = grid.layout.tile_at(bounds.exact_center());
            stacks.entry(at.to_tuple()).or_default().push(InStack {
                id: new_id(tile.number() as u32),
                flips: tile.flips(),
                alpha,
                offset: (bounds.min - grid.layout.tile_box(at).min).to_tuple(),
            });
        }
    }
    stacks
}
