//! Levels, their layers, and what lies on them. Every position is in the pixels of the whole map.

use std::sync::Arc;

use super::{Affine, Area, Grid, Image, Lattice, Picture, Point, Rgba, Scatter, TileRef, Tileset, Tilesets};

/// Custom names and values, in the file's order.
pub(crate) type Properties = Vec<(String, String)>;

/// One map of a world. A plain map has a single level.
#[derive(Clone, Debug)]
pub(crate) struct Level {
    pub name: String,
    pub bounds: Area,
    /// Nothing of it is drawn outside this.
    pub clip: Area,
    /// Bottom first.
    pub layers: Vec<Layer>,
}

impl Level {
    /// Stands in for a level whose file is missing.
    pub fn placeholder(name: &str, bounds: Area) -> Self {
        let bounds = if bounds.is_empty() { Area::at(bounds.corner(), 256, 256) } else { bounds };
        let stamp = Stamp::new(StampArt::Picture(Image::placeholder().clone()), Affine::onto_area(bounds));
        Self {
            name: name.to_owned(),
            bounds,
            clip: bounds,
            layers: vec![Layer::new("(missing)", None, Content::stamps(vec![stamp]))],
        }
    }

    /// All that it may draw on.
    pub fn extent(&self) -> Area {
        self.layers.iter().map(Layer::extent).fold(self.bounds, Area::union).intersection(self.clip)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Layer {
    /// With the names of its groups before it, as in `town/roofs`.
    pub name: String,
    pub visible: bool,
    /// Multiplies every pixel. Its alpha is the layer's opacity.
    pub tint: Rgba,
    pub parallax: Option<Parallax>,
    pub tiles: Option<Tiles>,
    pub content: Content,
    pub objects: Scatter<Object>,
    pub properties: Properties,
}

impl Layer {
    pub fn new(name: &str, tiles: Option<Tiles>, content: Content) -> Self {
        Self {
            name: name.to_owned(),
            visible: true,
            tint: Rgba::WHITE,
            parallax: None,
            tiles,
            content,
            objects: Scatter::default(),
            properties: Properties::new(),
        }
    }

    fn extent(&self) -> Area {
        match (&self.content, &self.tiles) {
            (Content::Tiles, Some(tiles)) => tiles.lattice.bounds(tiles.grid.area()).stretched(tiles.reach),
            (Content::Tiles, None) => Area::default(),
            (Content::Loose(_, tiles), _) => tiles.bounds(),
            (Content::Stamps(stamps), _) => stamps.bounds(),
        }
    }
}

/// A layer moves by `(1 - factor) * (the view's centre - origin)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Parallax {
    pub factor: [f64; 2],
    pub origin: [f64; 2],
}

impl Parallax {
    /// `None` for a layer that moves with the map.
    pub fn new(factor: [f64; 2], origin: [f64; 2]) -> Option<Self> {
        (factor != [1.0, 1.0]).then_some(Self { factor, origin })
    }
}

/// A grid of numbers, with its place and the tilesets that explain them.
#[derive(Clone, Debug)]
pub(crate) struct Tiles {
    pub grid: Grid,
    pub lattice: Lattice,
    pub tilesets: Arc<Tilesets>,
    /// How far each edge of a tile's picture may lie from the same edge of its box.
    pub reach: Area,
}

impl Tiles {
    pub fn new(grid: Grid, lattice: Lattice, tilesets: Arc<Tilesets>) -> Self {
        let mut reach = Area::default();
        for (_, set) in &tilesets.sets {
            let size = if set.fit.scaled { lattice.tile } else { set.tile_size };
            // A diagonal flip swaps the sides, and a turned hexagon's corners swing out.
            let side = size.x.max(size.y);
            let swing = if lattice.is_hexagonal() { side / 2 } else { 0 };
            // A scaled tile's offset is scaled with it, at most from a picture of one pixel.
            let far =
                if set.fit.scaled { Point::new(set.offset.x * size.x, set.offset.y * size.y) } else { set.offset };
            reach.left = reach.left.min(far.x - swing);
            reach.top = reach.top.min(far.y + lattice.tile.y - side - swing);
            reach.right = reach.right.max(far.x + side - lattice.tile.x + swing);
            reach.bottom = reach.bottom.max(far.y + swing);
        }
        Self { grid, lattice, tilesets, reach }
    }
}

/// What a layer draws.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    /// The layer's grid.
    Tiles,
    /// Tiles of one tileset that may be stacked, or lie off the grid.
    Loose(Arc<Tileset>, Scatter<LooseTile>),
    Stamps(Scatter<Stamp>),
}

impl Content {
    pub fn stamps(stamps: Vec<Stamp>) -> Self {
        Self::Stamps(Scatter::new(stamps, |stamp| stamp.bounds))
    }
}

/// Kept small, since a layer may have millions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LooseTile {
    pub corner: [i32; 2],
    pub tile: TileRef,
    pub alpha: u8,
}

impl LooseTile {
    pub fn bounds(&self, size: Point) -> Area {
        Area::at(Point::new(self.corner[0].into(), self.corner[1].into()), size.x, size.y)
    }
}

/// A picture at any place, size and angle.
#[derive(Clone, Debug)]
pub(crate) struct Stamp {
    pub art: StampArt,
    /// Takes the picture, as a unit square, to its place.
    pub place: Affine,
    /// The picture repeats without end, and is cut to `bounds`.
    pub repeats: bool,
    pub bounds: Area,
    pub alpha: u8,
}

#[derive(Clone, Debug)]
pub(crate) enum StampArt {
    Picture(Picture),
    /// A tile, which may be animated.
    Tile(Arc<Tileset>, u32),
}

impl Stamp {
    pub fn new(art: StampArt, place: Affine) -> Self {
        Self { art, place, repeats: false, bounds: place.bounds(), alpha: u8::MAX }
    }

    /// A picture at its own size.
    pub fn at(corner: Point, picture: Picture) -> Self {
        let place = Affine::onto(corner.exact(), picture.sprite().size());
        Self::new(StampArt::Picture(picture), place)
    }

    pub fn repeated_over(self, bounds: Area) -> Self {
        Self { repeats: true, bounds, ..self }
    }
}

/// A named thing or place: a Tiled object or an LDtk entity.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub name: String,
    pub class: String,
    /// Joined by lines. A closed shape repeats its first point, and a point has only one.
    pub outline: Vec<[f64; 2]>,
    pub properties: Properties,
}

impl Object {
    pub fn outline_of(place: Affine) -> Vec<[f64; 2]> {
        [0, 1, 2, 3, 0].map(|corner| place.apply(Affine::UNIT_SQUARE[corner])).to_vec()
    }

    pub fn bounds(&self) -> Area {
        let all = Area::around(self.outline.iter().copied());
        // The last row and column hold only the far edge of the outline.
        Area { right: (all.right - 1).max(all.left + 1), bottom: (all.bottom - 1).max(all.top + 1), ..all }
    }

    pub fn label(&self) -> &str {
        if self.name.is_empty() { &self.class } else { &self.name }
    }
}
