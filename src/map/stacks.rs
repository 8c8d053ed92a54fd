//! LDtk's tiles, which may be stacked or lie off the grid, and the changes that a program makes to them.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{Flips, Grid, GridLayout, SpatialIndex, TileGrid, TileRef};
use crate::geometry::{Area, AreaExt, MapPixel, MapTile, Point, Size, Vector, middle_of};

/// One tile of an LDtk layer. The struct is kept small, since a layer may have millions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StackedTile {
    pub corner: euclid::Point2D<i32, MapPixel>,
    pub tile: TileRef,
    pub alpha: u8,
}

impl StackedTile {
    pub fn bounds(&self, size: Size<MapPixel>) -> Area<MapPixel> {
        Area::at(self.corner.to_i64(), size)
    }
}

/// The tiles of one layer. Each belongs to a place in the layer's grid.
#[derive(Clone, Debug)]
pub(crate) struct Stacks {
    /// The file's tiles. A removed tile stays in the list as an empty one, so that the spatial index remains valid.
    loaded: SpatialIndex<StackedTile>,
    /// The tiles of places that have none in `loaded`. At the end of that list they would slow every search.
    added: Grid,
    fitting: Fitting,
    /// How the values of an IntGrid layer are drawn. It is `None` until a program first changes a value.
    value_looks: Option<Box<ValueLooks>>,
}

/// How a tile meets its place, if the two differ in size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fitting {
    pub layout: GridLayout,
    pub tile_size: Size<MapPixel>,
    /// The point of the tile and of its place that meet, from 0 to 1 along each side.
    pub pivot: [f64; 2],
}

/// What is drawn for an IntGrid value that a program sets. LDtk's rules are not run.
#[derive(Clone, Debug)]
struct ValueLooks {
    /// The tile that the file draws most often on each IntGrid value. The key is the value's number, or -1 for no
    /// value.
    usual_tiles: HashMap<i32, TileRef>,
    /// The values that have no entry in `usual_tiles`. They are drawn in their flat colours.
    flat: TileGrid,
}

impl Fitting {
    /// The offset from the corner of a place to the corner of its tile. A mirrored tile is mirrored about its place.
    fn shift(&self, tile: TileRef) -> Vector<MapPixel> {
        let spare = (self.layout.tile.width - self.tile_size.width) as f64;
        let along = |pivot: f64, flip| ((if tile.flips().has(flip) { 1.0 - pivot } else { pivot }) * spare).round();
        Vector::new(along(self.pivot[0], Flips::ACROSS) as i64, along(self.pivot[1], Flips::DOWN) as i64)
    }

    fn place_of(&self, stacked: &StackedTile) -> Point<MapTile> {
        let unshifted = stacked.bounds(self.layout.tile).translate(-self.shift(stacked.tile));
        self.layout.tile_at(middle_of(unshifted.center()))
    }

    /// Widens an area by as far as a tile can lie from its place, to search for the tiles of places or the places of
    /// tiles.
    fn reach(&self, area: Area<MapPixel>) -> Area<MapPixel> {
        let margin = self.tile_size.width + self.layout.tile.width;
        area.inflate(margin, margin)
    }
}

/// The nearest corner that a [`StackedTile`] can hold.
fn small(corner: Point<MapPixel>) -> euclid::Point2D<i32, MapPixel> {
    corner.clamp(Point::splat(i32::MIN.into()), Point::splat(i32::MAX.into())).to_i32()
}

impl Stacks {
    /// Indexes a layer's tiles, whose corners must be those of their places. `area` is the extent of the layer's grid.
    pub fn new(mut tiles: Vec<StackedTile>, fitting: Fitting, area: Area<MapTile>) -> Self {
        if fitting.tile_size != fitting.layout.tile {
            for stacked in &mut tiles {
                stacked.corner = small(stacked.corner.to_i64() + fitting.shift(stacked.tile));
            }
        }
        let loaded = SpatialIndex::new(tiles, |tile| tile.bounds(fitting.tile_size));
        Self { loaded, added: Grid::sparse(area), fitting, value_looks: None }
    }

    /// All tiles that are not empty. The tiles of one place come from the bottom up.
    pub fn iter(&self) -> impl Iterator<Item = StackedTile> {
        let loaded = self.loaded.items().iter().copied().filter(|stacked| !stacked.tile.is_empty());
        loaded.chain(self.added.tiles().map(|(at, tile)| self.placed(at, tile)))
    }

    /// Visits, back to front, at least the tiles that overlap an area.
    #[inline]
    pub fn each_near(&self, area: Area<MapPixel>, mut visit: impl FnMut(&StackedTile)) {
        self.loaded.each_near(area, |_, stacked| {
            if !stacked.tile.is_empty() {
                visit(stacked);
            }
        });
        if !self.added.stores_nothing() {
            self.fitting.layout.each_tile(self.fitting.reach(area), self.added.area(), |at| {
                let tile = self.added.get(at);
                if !tile.is_empty() {
                    visit(&self.placed(at, tile));
                }
            });
        }
    }

    /// The IntGrid values that a program has set, and that have no tile.
    pub fn flat_values(&self) -> Option<&TileGrid> {
        self.value_looks.as_ref().map(|looks| &looks.flat)
    }

    /// The bounding box of the file's tiles. LDtk cuts a level off at its edges, so added tiles show nowhere beyond it.
    pub fn bounds(&self) -> Area<MapPixel> {
        self.loaded.bounds()
    }

    fn placed(&self, at: Point<MapTile>, tile: TileRef) -> StackedTile {
        let corner = self.fitting.layout.tile_box(at).min + self.fitting.shift(tile);
        StackedTile { corner: small(corner), tile, alpha: u8::MAX }
    }

    /// The indexes of the file's tiles in a place, from the bottom up.
    fn loaded_at(&self, at: Point<MapTile>) -> Vec<usize> {
        let mut indexes = Vec::new();
        self.loaded.each_near(self.fitting.reach(self.fitting.layout.tile_box(at)), |index, stacked| {
            if !stacked.tile.is_empty() && self.fitting.place_of(stacked) == at {
                indexes.push(index);
            }
        });
        indexes
    }

    /// Replaces the top tile of a place. An empty tile takes the whole stack away.
    pub fn set_top(&mut self, at: Point<MapTile>, tile: TileRef) {
        let stack = self.loaded_at(at);
        match stack.last() {
            Some(&index) if !tile.is_empty() => {
                let top = &mut self.loaded.items_mut()[index];
                top.corner = small(top.corner.to_i64() - self.fitting.shift(top.tile) + self.fitting.shift(tile));
                top.tile = tile;
                let bounds = top.bounds(self.fitting.tile_size);
                self.loaded.widen(index, bounds);
            }
            _ => {
                stack.into_iter().for_each(|index| self.loaded.items_mut()[index].tile = TileRef::EMPTY);
                self.added.set(at, tile);
            }
        }
    }

    /// Replaces the tiles of a place with the look of an IntGrid value. `values` does not have that value yet.
    pub fn show_value(&mut self, values: &TileGrid, at: Point<MapTile>, value: TileRef) {
        let mut looks = self.value_looks.take().unwrap_or_else(|| {
            let flat = TileGrid::new(Grid::sparse(values.area()), values.layout, values.tilesets.clone());
            Box::new(ValueLooks { usual_tiles: self.usual_tiles(values), flat })
        });
        let tile = looks.usual_tiles.get(&value.number()).copied();
        looks.flat.set(at, if tile.is_some() { TileRef::EMPTY } else { value });
        self.value_looks = Some(looks);
        self.set_top(at, TileRef::EMPTY);
        self.added.set(at, tile.unwrap_or_default());
    }

    fn usual_tiles(&self, values: &TileGrid) -> HashMap<i32, TileRef> {
        let mut counts = HashMap::<(i32, i32), i64>::default();
        for stacked in self.loaded.items() {
            *counts.entry((values.number_at(self.fitting.place_of(stacked)), stacked.tile.number())).or_default() += 1;
        }
        // A few tufts of grass on empty places do not make grass the look of an empty place.
        let empty_places = values.area().area() - values.numbers.tiles().count() as i64;
        let on_empty_places: i64 = counts.iter().filter(|((value, _), _)| *value == -1).map(|(_, count)| count).sum();
        counts.retain(|(value, _), _| *value != -1 || on_empty_places >= empty_places);
        let mut counts = Vec::from_iter(counts);
        // The commonest tile comes last, and so is the one that stays in the table.
        counts.sort_unstable_by_key(|&((_, tile), count)| (count, Reverse(tile)));
        counts.into_iter().map(|((value, tile), _)| (value, TileRef::new(tile))).collect()
    }
}
