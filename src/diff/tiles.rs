//! Finds the tiles that differ between two versions of a layer.

use foldhash::HashSet;

use super::changed_tiles::ChangedTiles;
use super::pairing::Pair;
use super::stacks;
use super::tilesets::{TilesetPairs, has_namesakes};
use crate::geometry::{Area, AreaExt, MapTile, Point, TilePos, Vector};
use crate::map::{Content, ImageSource, Layer, PlacedImage, TileGrid, TileRef};

/// A map repeats a few numbers millions of times. A table of this size remembers what nearly all of them become.
const RECENT_TILES: usize = 1 << 14;

/// Returns the places in the new map at which a layer's tiles differ. A layer that only one map has is compared with an
/// empty one. `shift` leads from a place in the old grid to the same place in the new.
pub(super) fn compare(layers: Pair<&Layer>, shift: Vector<MapTile>, tilesets: &TilesetPairs) -> ChangedTiles {
    let mut changed = ChangedTiles::default();
    if let Pair::Both(old, new) = layers {
        // Auto-tiles follow from the values of their IntGrid, so only those count.
        if new.grid().is_some_and(|grid| !grid.holds_values) {
            changed = stacks::compare(old, new, shift, tilesets);
        }
        recolored_cells(old, new, shift).for_each(|at| changed.insert(at));
    }
    match Pair::of(layers.before().and_then(Layer::grid), layers.after().and_then(Layer::grid)) {
        Some(Pair::Both(old, new)) => compare_grids(old, new, shift, tilesets, &mut changed),
        Some(Pair::Added(grid)) => grid.numbers.tiles().for_each(|(at, _)| changed.insert(at)),
        Some(Pair::Removed(grid)) => grid.numbers.tiles().for_each(|(at, _)| changed.insert(at + shift)),
        None => {}
    }
    changed
}

/// Returns the places that are compared. What a resize with an offset has cut off has no place in the new map, and is
/// reported by the resize alone.
pub(super) fn compared_area(new: &TileGrid, shift: Vector<MapTile>) -> Area<MapTile> {
    if shift == Vector::zero() { Area::EVERYWHERE } else { new.area() }
}

/// Lists the cells of a REXPaint layer whose glyphs differ, since the tile numbers leave out the colours.
fn recolored_cells<'a>(old: &'a Layer, new: &'a Layer, shift: Vector<MapTile>) -> impl Iterator<Item = Point<MapTile>> {
    let [old, new] = [old, new].map(|layer| match &layer.content {
        Content::TextArt { grid, image: PlacedImage { source: ImageSource::Picture(picture), .. } } => {
            Some((grid.area(), picture.as_ref()))
        }
        _ => None,
    });
    old.zip(new).into_iter().flat_map(move |((old_area, old), (new_area, new))| {
        let pixel = |at: Point<MapTile>| Vector::new(at.x, 2 * at.y);
        let shared = TilePos::all_in(old_area.translate(shift).clip(new_area)).map(TilePos::point);
        shared.filter(move |&at| old.glyph(pixel(at - shift)) != new.glyph(pixel(at)))
    })
}

fn compare_grids(
    old: &TileGrid,
    new: &TileGrid,
    shift: Vector<MapTile>,
    tilesets: &TilesetPairs,
    changed: &mut ChangedTiles,
) {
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
    let mut areas: HashSet<Area<MapTile>> =
        old.numbers.stored_areas().into_iter().map(|area| area.translate(shift)).collect();
    areas.extend(new.numbers.stored_areas());
    let mut old_copy = Vec::new();
    let mut new_copy = Vec::new();
    let compared = compared_area(new, shift);
    for area in areas.into_iter().map(|area| area.clip(compared)).filter(|area| !area.is_empty()) {
        for start in area.y_range().map(|y| Point::new(area.min.x, y)) {
            let before = row(old, start - shift, area.width(), &mut old_copy);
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
pub(super) fn row<'a>(
    grid: &'a TileGrid,
    start: Point<MapTile>,
    length: i64,
    copy: &'a mut Vec<TileRef>,
) -> &'a [TileRef] {
    grid.numbers.stored_row(start, length).unwrap_or_else(|| {
        copy.clear();
        copy.extend((0..length).map(|x| grid.numbers.get(start + Vector::new(x, 0))));
        copy
    })
}
