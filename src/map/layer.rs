//! Layers, and what lies on them. Every position is in the pixels of the whole map.

use std::sync::Arc;

use super::{
    Arrangement, Depth, Flips, Grid, GridLayout, Modulation, Object, Picture, Property, Rgb, Rgba, SpatialIndex,
    Stacks, Tile, TileLook, TileRef, Tileset, Tilesets, find_property,
};
use crate::debug::short_debug;
use crate::geometry::{Area, AreaExt, ExactPoint, ExactVector, MapPixel, Margins, Placement, PlacementExt};
use crate::geometry::{MapTile, Point, Size, TilePos, Vector, union_of};

/// One layer of one level: tiles, objects or images.
///
/// ```
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let layer = map.layer("objects").unwrap();
/// assert_eq!((layer.count(), layer.objects()[0].name.as_str()), (4, "spawn"));
/// # anyhow::Ok(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Layer {
    /// The layer's name starts with the names of its groups, as in `town/roofs`.
    pub name: String,
    /// Whether the layer is drawn, unless a view's [`Look::layers`](crate::Look::layers) says otherwise.
    pub visible: bool,
    /// The tint multiplies every pixel. Its alpha is the layer's opacity.
    pub(crate) tint: Rgba,
    /// The parallax is `None` if the layer moves with the map.
    pub parallax: Option<Parallax>,
    pub(crate) content: Content,
    /// The layer's class, if it has one, is its first property.
    pub properties: Vec<Property>,
    /// The line, counted from 1, on which the layer starts in [its level's file](super::Level::file), or else in the
    /// map's. Only the layers that a Tiled, LDtk or Godot file lists have one.
    pub line: Option<usize>,
    /// The number that the file knows the layer by, which outlives a change of name.
    pub(crate) id: Option<i64>,
    /// The id of the IntGrid whose values an LDtk auto layer is made from.
    pub(crate) source: Option<i64>,
    /// How far the editor moves the layer, with its groups. The positions of its content include this already.
    pub(crate) offset: ExactVector<MapPixel>,
    /// The colour that a Tiled object layer gives to all its objects.
    pub(crate) color: Option<Rgb>,
    /// Whether the images of the layer's objects are drawn from the top of the map down, and not in the file's order.
    pub(crate) is_top_down: bool,
    /// Tiled's name for the way that the layer is blended, unless that is the normal way.
    pub(crate) blend_mode: Option<String>,
    /// Where the layer starts, in a level that [is drawn by depth](super::Level::is_drawn_by_depth). Such a level's
    /// layers are in this order.
    pub(crate) depth: Depth,
    /// The index of the layer's node in its level's [tree](super::SceneTree).
    pub(crate) node: Option<usize>,
}

short_debug!(Layer, |it| { name: it.name, kind: it.kind(), visible: it.visible });

/// What a [`Layer`] holds.
///
/// ```
/// use tilescroll::map::LayerKind;
///
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// assert_eq!(map.layer("ground").unwrap().kind(), LayerKind::Tiles);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LayerKind {
    /// Tiles, or IntGrid values.
    Tiles,
    /// Whole pictures.
    Images,
    /// Objects or entities.
    Objects,
}

/// The things on a layer.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a map has few layers, and painting reads them for every block")]
pub(crate) enum Content {
    /// A grid, each of whose numbers is drawn as its tile.
    Tiles(TileGrid),
    /// LDtk's tiles, which may be stacked, or lie off the grid. The grid is not drawn. It has the top tile of each
    /// cell, or the IntGrid values that the tiles were made from.
    StackedTiles {
        grid: TileGrid,
        tileset: Arc<Tileset>,
        tiles: Stacks,
    },
    /// REXPaint's characters, as one image. The grid is not drawn, and has their codes.
    TextArt {
        grid: TileGrid,
        image: PlacedImage,
    },
    Images(SpatialIndex<PlacedImage>),
    /// The layer's objects, and the images of those that have one.
    Objects {
        objects: SpatialIndex<Object>,
        images: SpatialIndex<PlacedImage>,
    },
}

impl Content {
    pub fn images(images: Vec<PlacedImage>) -> Self {
        Self::Images(SpatialIndex::new(images, |image| image.bounds))
    }

    pub fn objects(objects: Vec<Object>, images: Vec<PlacedImage>) -> Self {
        let objects = SpatialIndex::new(objects, Object::bounds);
        Self::Objects { objects, images: SpatialIndex::new(images, |image| image.bounds) }
    }
}

impl Layer {
    pub(crate) fn new(name: &str, content: Content) -> Self {
        Self {
            name: name.to_owned(),
            visible: true,
            tint: Rgba::WHITE,
            parallax: None,
            content,
            properties: Vec::new(),
            line: None,
            id: None,
            source: None,
            offset: ExactVector::zero(),
            color: None,
            is_top_down: false,
            blend_mode: None,
            depth: Depth::default(),
            node: None,
        }
    }

    /// Returns the layer's first property that has this name.
    pub fn property(&self, name: &str) -> Option<&Property> {
        find_property(&self.properties, name)
    }

    /// Returns the layer's opacity, from 0 for clear to 1 for solid, multiplied by that of its groups.
    pub fn opacity(&self) -> f64 {
        f64::from(self.tint.alpha()) / 255.0
    }

    /// Returns the layer's tile numbers, if it has any.
    pub fn grid(&self) -> Option<&TileGrid> {
        match &self.content {
            Content::Tiles(grid) | Content::StackedTiles { grid, .. } | Content::TextArt { grid, .. } => Some(grid),
            Content::Images(_) | Content::Objects { .. } => None,
        }
    }

    /// Returns the kind of thing that the layer holds.
    pub fn kind(&self) -> LayerKind {
        match self.content {
            Content::Tiles(_) | Content::StackedTiles { .. } | Content::TextArt { .. } => LayerKind::Tiles,
            Content::Images(_) => LayerKind::Images,
            Content::Objects { .. } => LayerKind::Objects,
        }
    }

    /// Counts the layer's tiles, images or objects.
    pub fn count(&self) -> usize {
        match &self.content {
            Content::Tiles(grid) | Content::TextArt { grid, .. } => {
                let count = |run: &&[TileRef]| run.iter().filter(|tile| !tile.is_empty()).count();
                grid.numbers.stored_runs().iter().map(count).sum()
            }
            Content::StackedTiles { tiles, .. } => tiles.iter().count(),
            Content::Images(images) => images.items().len(),
            Content::Objects { objects, .. } => objects.items().len(),
        }
    }

    /// In the file's order.
    pub fn objects(&self) -> &[Object] {
        match &self.content {
            Content::Objects { objects, .. } => objects.items(),
            _ => &[],
        }
    }

    /// The pixels that each picture of its objects covers, back to front.
    pub fn picture_bounds(&self) -> impl ExactSizeIterator<Item = Area<MapPixel>> {
        let images = if let Content::Objects { images, .. } = &self.content { images.items() } else { &[] };
        images.iter().map(|image| image.bounds)
    }

    /// The objects at a pixel, with their indexes, the topmost first. That is those which cover the pixel, or are centred
    /// in its tile, or are lines that run through that tile.
    pub fn objects_at(&self, pixel: ExactPoint<MapPixel>, layout: GridLayout) -> Vec<(usize, &Object)> {
        let mut found = Vec::new();
        if let Content::Objects { objects, .. } = &self.content {
            objects.each_near(layout.tile_box(layout.tile_at(pixel)), |index, object| {
                if object.is_at(pixel, layout) {
                    found.push((index, object));
                }
            });
        }
        found.reverse();
        found
    }

    /// Whether the layer has objects or IntGrid values, which only [`Look::objects`](crate::Look::objects) draws as
    /// shapes.
    pub fn has_shapes(&self) -> bool {
        !self.objects().is_empty() || self.grid().is_some_and(|grid| grid.holds_values)
    }

    /// Whether a loader has made the layer up, as for the background of an LDtk level.
    pub(crate) fn is_implied(&self) -> bool {
        matches!(self.content, Content::Images(_)) && matches!(self.name.as_str(), "(level)" | "(missing)")
    }

    pub(crate) fn extent(&self) -> Area<MapPixel> {
        match &self.content {
            Content::Tiles(grid) => grid.bounds().outer_box(grid.overhang),
            Content::StackedTiles { tiles, .. } => tiles.bounds(),
            Content::TextArt { image, .. } => image.bounds,
            Content::Images(images) => images.bounds(),
            Content::Objects { objects, images } => objects.bounds().union(&images.bounds()),
        }
    }
}

/// How a layer lags behind the map as the view moves.
///
/// ```
/// let tmx = br#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
///     <objectgroup name="hills" parallaxx="0.25"/>
/// </map>"#;
/// let map = tilescroll::Map::from_memory("a.tmx", &[("a.tmx", tmx)])?;
/// let parallax = map.layer("hills").unwrap().parallax.unwrap();
/// assert_eq!(parallax.factor.to_tuple(), (0.25, 1.0));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parallax {
    /// Along each axis, a factor of 1 moves the layer with the map, and 0 keeps it with the view.
    pub factor: ExactVector<MapPixel>,
    /// When the view is centred here, the layer is where the file puts it.
    pub origin: ExactPoint<MapPixel>,
}

impl Parallax {
    /// Returns `None` for a layer that moves with the map.
    pub(crate) fn new(factor: ExactVector<MapPixel>, origin: ExactPoint<MapPixel>) -> Option<Self> {
        (factor != ExactVector::one()).then_some(Self { factor, origin })
    }

    /// How far the layer is drawn from its place when the view is centred on a pixel.
    pub(crate) fn displacement(self, view_center: ExactPoint<MapPixel>) -> ExactVector<MapPixel> {
        (ExactVector::one() - self.factor).component_mul(view_center - self.origin)
    }
}

/// A grid of numbers, with its place and the tilesets that explain them.
///
/// ```
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// let grid = map.layer("ground").unwrap().grid().unwrap();
/// assert_eq!(grid.area().size().to_tuple(), (72, 40));
/// assert_eq!(grid.number_at((-1, 0).into()), -1);
/// # anyhow::Ok(())
/// ```
#[derive(Clone)]
pub struct TileGrid {
    pub(crate) numbers: Grid,
    pub(crate) layout: GridLayout,
    pub(crate) tilesets: Arc<Tilesets>,
    /// How far a tile's picture may reach beyond its box.
    pub(crate) overhang: Margins<MapPixel>,
    /// The numbers are those of an LDtk IntGrid, and its tileset has a flat colour for each.
    pub(crate) holds_values: bool,
    /// With an arrangement, the grid must be in a level that [is drawn by depth](super::Level::is_drawn_by_depth).
    pub(crate) arrangement: Option<Box<Arrangement>>,
}

short_debug!(TileGrid, |it| { area: it.area(), tile_size: it.layout.tile });

impl TileGrid {
    pub(crate) fn new(numbers: Grid, layout: GridLayout, tilesets: Arc<Tilesets>) -> Self {
        let of_whole_tilesets = tilesets.sets.iter().map(|(_, tileset)| overhang(layout, tileset, tileset.tile_size));
        let most = of_whole_tilesets.fold(Margins::zero(), wider);
        let mut grid = Self { numbers, layout, tilesets, overhang: most, holds_values: false, arrangement: None };
        // Painting looks at every tile within the overhang. If that is many, it pays to leave out the unused sizes.
        if most.horizontal() > 2 * layout.tile.width || most.vertical() > 2 * layout.tile.height {
            let used = grid.numbers.distinct_numbers().into_iter().map(|number| grid.overhang_of(number));
            grid.overhang = used.fold(Margins::zero(), wider);
        }
        grid
    }

    pub(crate) fn arranged(
        numbers: Grid,
        layout: GridLayout,
        tilesets: Arc<Tilesets>,
        arrangement: Arrangement,
    ) -> Self {
        let arrangement = Some(arrangement.into());
        let mut grid = Self { numbers, layout, tilesets, overhang: Margins::zero(), holds_values: false, arrangement };
        let used = grid.numbers.distinct_numbers().into_iter().map(|number| grid.overhang_of(number));
        grid.overhang = used.fold(Margins::zero(), wider);
        grid
    }

    pub(crate) fn set(&mut self, at: Point<MapTile>, tile: TileRef) {
        self.numbers.set(at, tile);
        self.overhang = wider(self.overhang, self.overhang_of(tile.number()));
    }

    /// Returns the overhang of one tile, over all the frames of its animation.
    fn overhang_of(&self, number: i32) -> Margins<MapPixel> {
        let Some((tileset, id)) = self.tilesets.find(number) else { return Margins::zero() };
        if let Some(arrangement) = &self.arrangement {
            // Here every frame has the size of its tile.
            let of_picture = |size| arranged_overhang(&self.layout, arrangement, tileset.look_of(id), size);
            return tileset.picture(id).map_or(Margins::zero(), |picture| of_picture(picture.size()));
        }
        let frames = tileset.animations.get(&id).into_iter().flatten().map(|frame| frame.id);
        let pictures = frames.chain([id]).filter_map(|id| tileset.picture(id));
        pictures.map(|picture| overhang(self.layout, tileset, picture.size())).fold(Margins::zero(), wider)
    }

    /// Returns the area that holds the boxes of all the tiles whose pictures may reach into a window.
    #[inline]
    pub(crate) fn boxes_reaching(&self, window: Area<MapPixel>) -> Area<MapPixel> {
        // A tile that overhangs to the right reaches into the window from the left, and so on.
        let Margins { top, right, bottom, left, .. } = self.overhang;
        window.outer_box(Margins::new(bottom, left, top, right))
    }

    /// Returns the placement of the picture of one of the grid's tiles.
    pub(crate) fn placement(&self, at: Point<MapTile>, tileset: &Tileset, picture: Size<MapPixel>) -> Placement {
        if let Some(arrangement) = &self.arrangement {
            let tile = self.numbers.get(at);
            let look = tileset.look_of(self.tilesets.find(tile.number()).map_or(0, |(_, id)| id));
            return arrangement.placement(self.layout.center(at), look, tile.flips(), picture);
        }
        let tile_box = self.layout.tile_box(at).to_f64();
        let size = if tileset.fit.scaled { self.layout.tile } else { picture };
        let bottom_left = ExactPoint::new(tile_box.min.x, tile_box.max.y);
        tileset.placement(picture, self.numbers.get(at).flips(), self.layout.is_hexagonal(), bottom_left, size.to_f64())
    }

    /// Returns the layout that places the grid's tiles on the map.
    pub fn layout(&self) -> GridLayout {
        self.layout
    }

    /// Returns the grid's extent in its own tiles.
    pub fn area(&self) -> Area<MapTile> {
        self.numbers.area()
    }

    /// The number at a place, or -1 if it is empty or outside.
    #[inline]
    pub fn number_at(&self, at: Point<MapTile>) -> i32 {
        self.numbers.get(at).number()
    }

    /// The tile at a place, or `None` if it is empty or outside.
    pub fn tile(&self, at: Point<MapTile>) -> Option<Tile<'_>> {
        let tile = self.numbers.get(at);
        (!tile.is_empty()).then(|| Tile::in_grid(self, tile))
    }

    /// The tilesets that its numbers fall in, in the order of those numbers.
    pub fn tilesets(&self) -> impl ExactSizeIterator<Item = &Arc<Tileset>> {
        self.tilesets.sets.iter().map(|(_, tileset)| tileset)
    }

    /// The tiles that are not empty, with their places in this grid.
    pub fn tiles(&self) -> impl Iterator<Item = (TilePos, Tile<'_>)> {
        self.numbers.tiles().map(|(at, tile)| (TilePos::of(at), Tile::in_grid(self, tile)))
    }

    /// The pixels that the boxes and the pictures of its tiles take up. The overhang allows for every flip of every tile
    /// at every edge, and so gives more.
    pub(crate) fn covered(&self) -> Area<MapPixel> {
        if self.overhang == Margins::zero() {
            return self.bounds();
        }
        let pictures = self.numbers.tiles().filter_map(|(at, tile)| {
            let (tileset, id) = self.tilesets.find(tile.number())?;
            Some(self.placement(at, tileset, tileset.picture(id)?.size()).covered())
        });
        union_of(pictures.chain([self.bounds()]))
    }

    /// The pixels that the boxes of all its tiles take up.
    pub(crate) fn bounds(&self) -> Area<MapPixel> {
        self.layout.bounds(self.numbers.area())
    }
}

/// How far a picture of a tileset may reach beyond its tile's box, however it is flipped. It may be negative.
fn overhang(layout: GridLayout, tileset: &Tileset, picture: Size<MapPixel>) -> Margins<MapPixel> {
    let size = if tileset.fit.scaled { layout.tile } else { picture };
    // A diagonal flip swaps the sides, and a turned hexagon's corners swing out.
    let side = size.width.max(size.height);
    let swing = if layout.is_hexagonal() { side / 2 } else { 0 };
    // A scaled tile's offset is scaled with it, at most from a picture of one pixel.
    let offset = tileset.offset.component_mul(if tileset.fit.scaled { size.to_vector() } else { Vector::one() });
    // A picture stands on the bottom left corner of its box, so a large one reaches up and to the right.
    let top = swing - offset.y + side - layout.tile.height;
    let right = swing + offset.x + side - layout.tile.width;
    Margins::new(top, right, swing + offset.y, swing - offset.x)
}

/// How far a picture of an arranged grid may reach beyond its tile's box, however it is flipped.
fn arranged_overhang(
    layout: &GridLayout,
    arrangement: &Arrangement,
    look: &TileLook,
    picture: Size<MapPixel>,
) -> Margins<MapPixel> {
    let all_flips = (0..8).map(|bits| Flips::of(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0));
    let center = layout.center(Point::zero());
    let reach = union_of(all_flips.map(|flips| arrangement.placement(center, look, flips, picture).covered()));
    // Off whole pixels, another tile's picture and box may round the other way.
    let rounding = i64::from(!layout.has_rectangular_tiles());
    let (reach, tile_box) = (reach.inflate(rounding, rounding), layout.tile_box(Point::zero()));
    let (before, after) = (tile_box.min - reach.min, reach.max - tile_box.max);
    Margins::new(before.y, after.x, after.y, before.x)
}

fn wider(a: Margins<MapPixel>, b: Margins<MapPixel>) -> Margins<MapPixel> {
    Margins::new(a.top.max(b.top), a.right.max(b.right), a.bottom.max(b.bottom), a.left.max(b.left))
}

/// A picture at any place, size and angle.
#[derive(Clone, Debug)]
pub(crate) struct PlacedImage {
    pub source: ImageSource,
    pub placement: Placement,
    /// Whether the picture repeats without end.
    pub repeats: bool,
    /// The picture is cut to these pixels.
    pub bounds: Area<MapPixel>,
    pub alpha: u8,
    pub modulation: Modulation,
    /// This counts only in a level that [is drawn by depth](super::Level::is_drawn_by_depth).
    pub depth: Depth,
}

#[derive(Clone, Debug)]
pub(crate) enum ImageSource {
    Picture(Picture),
    /// A tile, which may be animated.
    Tile {
        tileset: Arc<Tileset>,
        id: u32,
    },
}

impl From<Picture> for ImageSource {
    fn from(picture: Picture) -> Self {
        Self::Picture(picture)
    }
}

impl PlacedImage {
    pub fn new(source: impl Into<ImageSource>, placement: Placement) -> Self {
        Self {
            source: source.into(),
            placement,
            repeats: false,
            bounds: placement.covered(),
            alpha: u8::MAX,
            modulation: Modulation::NONE,
            depth: Depth::default(),
        }
    }

    /// Places a picture at its own size.
    pub fn at(corner: Point<MapPixel>, picture: Picture) -> Self {
        let placement = Area::at(corner, picture.as_ref().size()).placement();
        Self::new(picture, placement)
    }

    pub fn repeated_over(self, bounds: Area<MapPixel>) -> Self {
        Self { repeats: true, bounds, ..self }
    }

    pub fn cut_to(self, area: Area<MapPixel>) -> Self {
        Self { bounds: self.bounds.clip(area), ..self }
    }
}
