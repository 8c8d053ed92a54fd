//! Lists what must be drawn, back to front, to fill a window of the map.

use std::hash::{Hash, Hasher};

use crate::map::{Affine, Area, Content, Flips, Image, Layer, LooseTile, Point, Rgba, Sprite, Stamp, StampArt};
use crate::map::{TilePos, Tiles, Tileset};

/// One sprite, placed.
#[derive(Clone, Copy)]
pub(super) struct Draw<'a> {
    pub sprite: Sprite<'a>,
    pub mapping: Mapping,
    /// The map pixels that it may touch.
    pub area: Area,
    pub tint: Rgba,
}

#[derive(Clone, Copy)]
pub(super) enum Mapping {
    /// Pixel for pixel, with its top left at a point.
    Whole(Point, Flips),
    /// The same without end, in both directions.
    Repeated(Point),
    /// A sprite of one pixel, all over the area.
    Fill,
    /// Scaled or turned: from the sprite as a unit square to the map.
    Free(Affine),
}

impl Mapping {
    /// The simplest mapping that puts a sprite where `place` does.
    pub fn of(sprite: Sprite, place: Affine) -> Self {
        match sprite.size() {
            size if place == Affine::onto(place.origin, size) => {
                Self::Whole(Point::nearest(place.origin), Flips::default())
            }
            [1.0, 1.0] if place.across[1] == 0.0 && place.down[0] == 0.0 => Self::Fill,
            _ => Self::Free(place),
        }
    }
}

impl Draw<'_> {
    /// Feeds all that decides its pixels, measured from `origin`, so that like blocks hash alike.
    pub fn hash_from(&self, origin: Point, hasher: &mut impl Hasher) {
        (self.sprite.image.id, self.sprite.area, self.area.relative_to(origin), self.tint).hash(hasher);
        match self.mapping {
            Mapping::Whole(corner, flips) => (0, corner - origin, flips).hash(hasher),
            Mapping::Repeated(corner) => {
                let Point { x, y } = corner - origin;
                (1, x.rem_euclid(self.sprite.area.width()), y.rem_euclid(self.sprite.area.height())).hash(hasher);
            }
            Mapping::Fill => 2.hash(hasher),
            Mapping::Free(place) => {
                let Affine { origin, across, down } = place.then(Affine::moving(origin.exact().map(|at| -at)));
                (3, [origin, across, down].map(|pair| pair.map(f64::to_bits))).hash(hasher);
            }
        }
    }
}

pub(super) enum Item<'a> {
    Sprite(Draw<'a>),
    /// A grid whose tiles are too small to be more than a colour each, with its tint and the pixels to fill.
    Mosaic(&'a Tiles, Rgba, Area),
}

pub(super) struct Scene<F> {
    /// The map pixels in a column, if that is more than a tile.
    far: Option<f64>,
    /// In milliseconds.
    time: u64,
    /// When the first of the animated tiles that were drawn shows another frame.
    pub changes_at: Option<u64>,
    take: F,
}

impl<'a, F: FnMut(Item<'a>)> Scene<F> {
    pub fn new(far: Option<f64>, time: u64, take: F) -> Self {
        Self { far, time, changes_at: None, take }
    }

    #[inline]
    pub fn emit(&mut self, draw: Draw<'a>, window: Area, changes_at: Option<u64>) {
        let area = draw.area.intersection(window);
        if !area.is_empty() {
            if changes_at.is_some() {
                self.changes_at = self.changes_at.into_iter().chain(changes_at).min();
            }
            (self.take)(Item::Sprite(Draw { area, ..draw }));
        }
    }

    pub fn layer(&mut self, layer: &'a Layer, window: Area) {
        match (&layer.content, &layer.tiles) {
            (Content::Tiles, Some(tiles)) => self.grid(tiles, layer.tint, window),
            (Content::Tiles, None) => {}
            (Content::Loose(tileset, tiles), _) => {
                tiles.each_near(window, |_, tile| self.loose(tileset, tile, layer.tint, window))
            }
            (Content::Stamps(stamps), _) => stamps.each_near(window, |_, stamp| self.stamp(stamp, layer.tint, window)),
        }
    }

    fn grid(&mut self, tiles: &'a Tiles, tint: Rgba, window: Area) {
        let Tiles { lattice, reach, .. } = *tiles;
        // A big tile shrinks to its own place in a mosaic, so that waits until it is about one pixel.
        let largest = lattice.tile.x.max(lattice.tile.y) + reach.width().max(reach.height());
        if self.far.is_some_and(|column| {
            column > (largest as f64 / 2.0).min(4.0 * lattice.tile.x as f64).max(lattice.tile.x as f64)
        }) {
            let area = window.intersection(lattice.bounds(tiles.grid.area()));
            return (self.take)(Item::Mosaic(tiles, tint, area));
        }
        let inwards = Area { left: -reach.right, top: -reach.bottom, right: -reach.left, bottom: -reach.top };
        lattice.each_tile(window.stretched(inwards), tiles.grid.area(), |at| self.tile(tiles, at, tint, window));
    }

    #[inline]
    fn tile(&mut self, tiles: &'a Tiles, at: TilePos, tint: Rgba, window: Area) {
        let tile = tiles.grid.get(at);
        if tiles.tilesets.is_blank(tile.number()) {
            return;
        }
        let (slot, flips) = (tiles.lattice.tile_box(at), tile.flips());
        let found = tiles.tilesets.find(tile.number()).and_then(|(set, id)| Some((set, self.frame(set, id)?)));
        let Some((set, (sprite, changes_at))) = found else {
            return self.placeholder(Affine::onto_area(slot), tint, window);
        };
        let own = Point::new(sprite.area.width(), sprite.area.height());
        let size = if set.fit.scaled { tiles.lattice.tile } else { own };
        let hexagon = tiles.lattice.is_hexagonal();
        let turned = flips.has(Flips::DIAGONAL) || (hexagon && flips.has(Flips::HEX_120));
        let (mapping, area) = if size == own && !(hexagon && turned) {
            let size = if turned { Point::new(own.y, own.x) } else { own };
            let corner = Point::new(slot.left, slot.bottom - size.y) + set.offset;
            (Mapping::Whole(corner, flips), Area::at(corner, size.x, size.y))
        } else {
            let place = set.place(sprite.size(), flips, hexagon, [slot.left as f64, slot.bottom as f64], size.exact());
            (Mapping::of(sprite, place), place.bounds())
        };
        self.emit(Draw { sprite, mapping, area, tint }, window, changes_at);
    }

    fn loose(&mut self, tileset: &'a Tileset, loose: &LooseTile, tint: Rgba, window: Area) {
        let slot = loose.bounds(tileset.tile_size);
        if !slot.overlaps(window) {
            return;
        }
        let Some(sprite) = tileset.sprite(loose.tile.number() as u32) else {
            return self.placeholder(Affine::onto_area(slot), tint, window);
        };
        let area = Area::at(slot.corner(), sprite.area.width(), sprite.area.height());
        let mapping = Mapping::Whole(slot.corner(), loose.tile.flips());
        self.emit(Draw { sprite, mapping, area, tint: tint.faded(loose.alpha) }, window, None);
    }

    pub fn stamp(&mut self, stamp: &'a Stamp, tint: Rgba, window: Area) {
        if !stamp.bounds.overlaps(window) {
            return;
        }
        let shown = match &stamp.art {
            StampArt::Picture(picture) => Some((picture.sprite(), None)),
            StampArt::Tile(tileset, id) => self.frame(tileset, *id),
        };
        let Some((sprite, changes_at)) = shown else { return self.placeholder(stamp.place, tint, window) };
        let mapping = if stamp.repeats {
            Mapping::Repeated(Point::nearest(stamp.place.origin))
        } else {
            Mapping::of(sprite, stamp.place)
        };
        self.emit(Draw { sprite, mapping, area: stamp.bounds, tint: tint.faded(stamp.alpha) }, window, changes_at);
    }

    #[inline]
    fn frame(&self, tileset: &'a Tileset, id: u32) -> Option<(Sprite<'a>, Option<u64>)> {
        let (id, changes_at) = tileset.frame(id, self.time);
        // The stand-in for a missing image has no size of its own, so it is drawn as any missing tile is.
        let sprite = tileset.sprite(id).filter(|sprite| sprite.image.id != Image::placeholder().image.id)?;
        Some((sprite, changes_at))
    }

    fn placeholder(&mut self, place: Affine, tint: Rgba, window: Area) {
        let sprite = Image::placeholder().sprite();
        self.emit(Draw { sprite, mapping: Mapping::of(sprite, place), area: place.bounds(), tint }, window, None);
    }
}
