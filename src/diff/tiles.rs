//! Finds the tiles that differ between two versions of a layer.

use foldhash::HashSet;

use super::changed_tiles::ChangedTiles;
use super::pairing::Pair;
use super::shift::Shift;
use super::stacks;
use super::tilesets::{TilesetPairs, has_namesakes};
use crate::geometry::{Area, AreaExt, MapTile, Point, Size, TilePos, Vector};
use crate::map::{Content, ImageSource, Layer, PlacedImage, TileGrid, TileRef};

/// A map repeats a few numbers millions of times. A table of this size remembers what nearly all of them become.
const RECENT_TILES: usize = 1 << 14;
/// Grids that are stored in different pieces are compared in squares of this side, which is that of a chunk.
const SQUARE_SIDE: i64 = 16;

/// Returns the places in the new map at which a layer's tiles differ. A layer that only one map has is compared with an
/// empty one. `shift` leads from a place in the old grid to the same place in the new.
pub(super) fn compare(layers: Pair<&Layer>, shift: Shift, tilesets: &TilesetPairs) -> ChangedTiles {
    let mut changed = ChangedTiles::default();
    if let Pair::Both(old, new) = layers {
        // Auto-tiles follow from the values of their IntGrid, so only those count.
        if new.grid().is_some_and(|grid| !grid.holds_values) {
            changed = stacks::compare(old, new, shift.by, tilesets);
        }
        recolored_cells(old, new, shift.by).for_each(|at| changed.insert(at));
    }
    match Pair::of(layers.before().and_then(Layer::grid), layers.after().and_then(Layer::grid)) {
        Some(Pair::Both(old, new)) => compare_grids(old, new, shift, tilesets, &mut changed),
        Some(Pair::Added(grid)) => grid.numbers.tiles().for_each(|(at, _)| changed.insert(at)),
        Some(Pair::Removed(grid)) => grid.numbers.tiles().for_each(|(at, _)| changed.insert(shift.new_place(at))),
        None => {}
    }
    changed
}

/// Returns the places that are compared. What a shift has pushed over the edge has no place in the new map, and is
/// reported by the resize or the shift alone.
pub(super) fn compared_area(new: &TileGrid, shift: Vector<MapTile>) -> Area<MapTile> {
    if shift == Vector::zero() || new.numbers.is_unbounded() { Area::EVERYWHERE } else { new.area() }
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

fn compare_grids(old: &TileGrid, new: &TileGrid, shift: Shift, tilesets: &TilesetPairs, changed: &mut ChangedTiles) {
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
    each_row(old, new, shift, |start, before, after| {
        if !keeps_numbers || !is_equal(before, after) {
            // An empty tile may still carry flips.
            let differs = |(&old, &new): (&TileRef, &TileRef)| {
                renumbered(old) != new && !(old.is_empty() && new.is_empty()) && !is_copy([old, new])
            };
            changed.insert_row(start, before.iter().zip(after).map(differs));
        }
    });
}

/// Comparing rows as plain numbers lets the compiler use `memcmp`.
pub(super) fn is_equal(before: &[TileRef], after: &[TileRef]) -> bool {
    bytemuck::cast_slice::<_, u32>(before) == bytemuck::cast_slice::<_, u32>(after)
}

/// Visits, once each, the compared places at which either grid may have a tile. `visit` gets the start of a piece of a
/// row in the new grid, the old tiles that the shift brings there, and the new tiles.
pub(super) fn each_row(
    old: &TileGrid,
    new: &TileGrid,
    shift: Shift,
    mut visit: impl FnMut(Point<MapTile>, &[TileRef], &[TileRef]),
) {
    let mut old_copy = Vec::new();
    let mut new_copy = Vec::new();
    let compared = compared_area(new, shift.by);
    let areas = areas_with_tiles(old, new, shift).into_iter().map(|area| area.clip(compared));
    for (area, by) in areas.filter(|area| !area.is_empty()).flat_map(|area| shift.parts(area)) {
        for start in area.y_range().map(|y| Point::new(area.min.x, y)) {
            let before = row(old, start - by, area.width(), &mut old_copy);
            visit(start, before, row(new, start, area.width(), &mut new_copy));
        }
    }
}

/// Returns areas of the new grid that do not overlap, and that cover the tiles of both grids.
fn areas_with_tiles(old: &TileGrid, new: &TileGrid, shift: Shift) -> Vec<Area<MapTile>> {
    let after = new.numbers.stored_areas();
    let back = Shift { by: -shift.by, ..shift };
    let carried = |area| back.parts(area).map(|(part, by)| part.translate(-by));
    let before = Vec::from_iter(old.numbers.stored_areas().into_iter().flat_map(carried));
    if let [whole] = after[..]
        && before.iter().all(|area| whole.contains_box(&area.clip(compared_area(new, shift.by))))
    {
        return after;
    }
    let mut corners = HashSet::default();
    for area in before.into_iter().chain(after) {
        let steps = |min: i64, max| (min - min.rem_euclid(SQUARE_SIDE)..max).step_by(SQUARE_SIDE as usize);
        for y in steps(area.min.y, area.max.y) {
            corners.extend(steps(area.min.x, area.max.x).map(|x| Point::new(x, y)));
        }
    }
    corners.into_iter().map(|corner| Area::at(corner, Size::splat(SQUARE_SIDE))).collect()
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
