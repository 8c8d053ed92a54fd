//! Finds the tiles that differ between two versions of a layer.

use foldhash::{HashMap, HashSet};

use super::changed_tiles::ChangedTiles;
use super::pairing::Pair;
use super::tilesets::{TilesetPairs, has_namesakes};
use crate::geometry::{Area, AreaExt, MapTile, Point, TilePos, Vector};
use crate::map::{Content, Flips, ImageSource, Layer, PlacedImage, StackedTile, TileGrid, TileRef};

/// A map repeats a few numbers millions of times. A table of this size remembers what nearly all of them become.
const RECENT_TILES: usize = 1 << 14;

/// Returns the places in the new map at which a layer's tiles differ. A layer that only one map has is compared with an
/// empty one. `shift` leads from a place in the old grid to the same place in the new.
pub(super) fn compare(layers: Pair<&Layer>, shift: Vector<MapTile>, tilesets: &TilesetPairs) -> ChangedTiles {
    let mut changed = ChangedTiles::default();
    if let Pair::Both(old, new) = layers {
        // Auto-tiles follow from the values of their IntGrid, so only those count.
        if new.grid().is_some_and(|grid| !grid.holds_values) {
            changed = differing_stacks(old, new, shift, tilesets);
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
fn compared_area(new: &TileGrid, shift: Vector<MapTile>) -> Area<MapTile> {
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

/// One of LDtk's tiles, as far as it matters to the look of its cell.
#[derive(PartialEq)]
struct InStack {
    id: Option<u32>,
    flips: Flips,
    alpha: u8,
    offset: (i64, i64),
}

/// Returns the cells of an LDtk layer in which any tile differs, also one under the top.
pub(super) fn differing_stacks(
    old: &Layer,
    new: &Layer,
    shift: Vector<MapTile>,
    tilesets: &TilesetPairs,
) -> ChangedTiles {
    let mut changed = ChangedTiles::default();
    if let (Content::StackedTiles { tileset: old_set, .. }, Content::StackedTiles { tileset: new_set, grid, .. }) =
        (&old.content, &new.content)
    {
        let before = stacks(old, shift, |id| tilesets.id_in(old_set, id, new_set));
        let after = stacks(new, Vector::zero(), Some);
        let cells = before.keys().chain(after.keys()).filter(|&&at| compared_area(grid, shift).contains(at));
        cells.filter(|at| before.get(at) != after.get(at)).for_each(|&at| changed.insert(at));
    }
    changed
}

/// Lists the cells of an LDtk layer that show anything but the one tile that its grid has there.
pub(super) fn irregular_cells(layer: &Layer, shift: Vector<MapTile>) -> impl Iterator<Item = Point<MapTile>> {
    let is_regular = |stack: &[InStack]| matches!(stack, [InStack { alpha: u8::MAX, offset: (0, 0), .. }]);
    stacks(layer, shift, Some).into_iter().filter(move |(_, stack)| !is_regular(stack)).map(|(at, _)| at)
}

fn stacks(
    layer: &Layer,
    shift: Vector<MapTile>,
    new_id: impl Fn(u32) -> Option<u32>,
) -> HashMap<Point<MapTile>, Vec<InStack>> {
    let mut stacks = HashMap::<_, Vec<_>>::default();
    if let Content::StackedTiles { grid, tiles, .. } = &layer.content {
        for stacked in tiles.iter() {
            let StackedTile { corner: _, tile, alpha } = stacked;
            let bounds = stacked.bounds(grid.layout.tile);
            let at = grid.layout.tile_at(bounds.exact_center());
            stacks.entry(at + shift).or_default().push(InStack {
                id: new_id(tile.number() as u32),
                flips: tile.flips(),
                alpha,
                offset: (bounds.min - grid.layout.tile_box(at).min).to_tuple(),
            });
        }
    }
    stacks
}
