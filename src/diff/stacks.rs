//! Compares LDtk's tiles, which may be stacked or lie off the grid.

use foldhash::HashMap;

use super::changed_tiles::ChangedTiles;
use super::stacking;
use super::tiles::compared_area;
use super::tilesets::TilesetPairs;
use crate::geometry::{Area, AreaExt, MapPixel, MapTile, Point, Size, Vector};
use crate::map::{Content, Flips, Layer, StackedTile};

/// Where more tiles than this touch one tile's worth of pixels, any two are taken to overlap, which bounds the time.
const MOST_NEIGHBORS: usize = 1024;

/// One tile, as far as it matters to the look of its cell.
#[derive(PartialEq)]
struct Look {
    id: Option<u32>,
    flips: Flips,
    alpha: u8,
    offset: Vector<MapPixel>,
}

struct InStack {
    look: Look,
    /// The tile's index in the drawing order of its whole layer.
    order: usize,
}

/// A tile that both versions of a layer have.
struct Kept {
    at: Point<MapTile>,
    bounds: Area<MapPixel>,
    old_order: usize,
    new_order: usize,
}

/// Returns the cells in which any tile differs, also one under the top, or now covers a tile that it lay under.
pub(super) fn compare(old: &Layer, new: &Layer, shift: Vector<MapTile>, tilesets: &TilesetPairs) -> ChangedTiles {
    let mut changed = ChangedTiles::default();
    let (Content::StackedTiles { tileset: old_set, .. }, Content::StackedTiles { tileset: new_set, grid, .. }) =
        (&old.content, &new.content)
    else {
        return changed;
    };
    let before = stacks(old, shift, |id| tilesets.id_in(old_set, id, new_set));
    let after = stacks(new, Vector::zero(), Some);
    let mut kept = Vec::new();
    let cells = after.keys().chain(before.keys().filter(|at| !after.contains_key(at)));
    for &at in cells.filter(|&&at| compared_area(grid, shift).contains(at)) {
        let [was, is] = [&before, &after].map(|stacks| stacks.get(&at).map_or(&[][..], Vec::as_slice));
        if was.iter().map(|tile| &tile.look).ne(is.iter().map(|tile| &tile.look)) {
            changed.insert(at);
            continue;
        }
        kept.extend(was.iter().zip(is).map(|(old, new)| Kept {
            at,
            bounds: Area::at(grid.layout.tile_box(at).min + new.look.offset, new_set.tile_size),
            old_order: old.order,
            new_order: new.order,
        }));
    }
    if kept.iter().any(|tile| tile.old_order != tile.new_order) {
        kept.sort_unstable_by_key(|tile| tile.new_order);
        add_raised(&kept, new_set.tile_size, &mut changed);
    }
    changed
}

/// Adds the cells of the tiles that have passed one that they overlap. `tiles` are in their new order.
fn add_raised(tiles: &[Kept], size: Size<MapPixel>, changed: &mut ChangedTiles) {
    // A tile touches at most four squares of its own size, and can only overlap a tile that touches one of those.
    let mut by_square = HashMap::<_, Vec<&Kept>>::default();
    for tile in tiles {
        let [first, last] = [tile.bounds.min, tile.bounds.max - Vector::one()]
            .map(|pixel| (pixel.x.div_euclid(size.width), pixel.y.div_euclid(size.height)));
        for y in first.1..=last.1 {
            (first.0..=last.0).for_each(|x| by_square.entry((x, y)).or_default().push(tile));
        }
    }
    for near in by_square.into_values().filter(|near| !near.is_sorted_by_key(|tile| tile.old_order)) {
        if near.len() > MOST_NEIGHBORS {
            near.iter().for_each(|tile| changed.insert(tile.at));
        } else {
            let things = Vec::from_iter(near.iter().map(|tile| (tile.old_order, tile.bounds)));
            stacking::swaps(&things).into_iter().for_each(|[upper, _]| changed.insert(near[upper].at));
        }
    }
}

/// Lists the cells of an LDtk layer that show anything but the one tile that its grid has there.
pub(super) fn irregular_cells(layer: &Layer, shift: Vector<MapTile>) -> impl Iterator<Item = Point<MapTile>> {
    let is_plain = |look: &Look| look.alpha == u8::MAX && look.offset == Vector::zero();
    let is_regular = move |stack: &[InStack]| matches!(stack, [only] if is_plain(&only.look));
    stacks(layer, shift, Some).into_iter().filter(move |(_, stack)| !is_regular(stack)).map(|(at, _)| at)
}

fn stacks(
    layer: &Layer,
    shift: Vector<MapTile>,
    new_id: impl Fn(u32) -> Option<u32>,
) -> HashMap<Point<MapTile>, Vec<InStack>> {
    let mut stacks = HashMap::<_, Vec<_>>::default();
    if let Content::StackedTiles { grid, tiles, .. } = &layer.content {
        for (order, stacked) in tiles.iter().enumerate() {
            let StackedTile { corner: _, tile, alpha } = stacked;
            let bounds = stacked.bounds(grid.layout.tile);
            let at = grid.layout.tile_at(bounds.exact_center());
            let offset = bounds.min - grid.layout.tile_box(at).min;
            let look = Look { id: new_id(tile.number() as u32), flips: tile.flips(), alpha, offset };
            stacks.entry(at + shift).or_default().push(InStack { look, order });
        }
    }
    stacks
}
