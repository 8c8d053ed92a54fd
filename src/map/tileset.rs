//! What each tile number looks like.

mod build;
mod labels;
mod source;

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;

pub(super) use self::build::checked_tile_size;
use self::labels::Labels;
pub use self::source::{SheetCut, TilesetSource};
use super::NodeSetting;
use super::{Flips, Image, Object, Picture, PictureRef, Properties, Property, Tile, TileLook, builtin, characters};
use crate::debug::short_debug;
use crate::geometry::{Area, AreaExt, ExactPoint, ExactSize, ExactVector, MapPixel, Placement, Point, Size};
use crate::geometry::{Transform, UnitSquare, Vector, rotation, upright};

/// The pictures of numbered tiles, with their animations, properties and collision shapes.
///
/// ```
/// use tilescroll::{Rgb, Tileset};
///
/// let mut tileset = Tileset::new("cave");
/// tileset.add_glyphs(1, ["________", "|___|___", "__|___|_", "|___|___"], Rgb(90, 50, 30), Some(Rgb(180, 100, 60)))?;
/// assert_eq!(tileset.tile_count(), Some(1));
/// # anyhow::Ok(())
/// ```
#[derive(Clone)]
pub struct Tileset {
    pub(crate) name: String,
    pub(crate) images: TileImages,
    /// The size of the tileset's largest tile.
    pub(crate) tile_size: Size<MapPixel>,
    /// How far the tiles' pictures are drawn from their places.
    pub(crate) offset: Vector<MapPixel>,
    pub(crate) fit: Fit,
    /// The point of a tile object that its position names, if the tileset says.
    pub(crate) anchor: Option<ExactPoint<UnitSquare>>,
    pub(crate) animations: HashMap<u32, Vec<AnimationFrame>>,
    pub(crate) properties: HashMap<u32, Properties>,
    /// Only a grid that has an [`Arrangement`](super::Arrangement) heeds the looks.
    pub(crate) looks: HashMap<u32, TileLook>,
    pub(crate) labels: Labels,
    /// The settings that the file gives the whole tileset, and a digest of those of each tile that nothing else here
    /// holds. Only a comparison reads them.
    pub(crate) settings: Arc<[NodeSetting]>,
    pub(crate) tile_digests: HashMap<u32, u64>,
    /// The properties of the whole tileset, and not of one tile.
    pub(crate) own_properties: Properties,
    /// Each tile's collision shapes, in the pixels of its own picture.
    pub(crate) shapes: HashMap<u32, Vec<Object>>,
    /// The name of the tileset's own file, without the extension. The name is empty if the tileset is embedded in a
    /// map.
    pub(crate) file_stem: String,
    /// A search also knows a sheet by its image's file name, which is kept without the extension.
    pub(crate) image_stem: String,
    pub(crate) source: Option<TilesetSource>,
}

short_debug!(Tileset, |it| { name: it.name, tile_size: it.tile_size, tiles: it.tile_count() });

#[derive(Clone, Debug)]
pub(crate) enum TileImages {
    Sheet(Sheet),
    Pictures(HashMap<u32, Picture>),
    Builtin,
    /// The tileset's file could not be found.
    Missing,
}

#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    pub image: Arc<Image>,
    pub margin: i64,
    pub spacing: i64,
    pub columns: u32,
    pub rows: u32,
}

/// How a tile's picture meets the box of its place in the grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fit {
    /// Whether the picture is scaled to the box. If not, it keeps its own size and stands on the bottom left corner.
    pub scaled: bool,
    pub keeps_aspect: bool,
}

impl Fit {
    pub const OWN_SIZE: Self = Self { scaled: false, keeps_aspect: false };
    pub const STRETCH: Self = Self { scaled: true, keeps_aspect: false };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AnimationFrame {
    pub id: u32,
    pub millis: u32,
}

impl Tileset {
    pub(crate) fn of(name: &str, tile_size: Size<MapPixel>, images: TileImages) -> Self {
        Self {
            name: name.to_owned(),
            images,
            tile_size,
            offset: Vector::zero(),
            fit: Fit::OWN_SIZE,
            anchor: None,
            animations: HashMap::default(),
            properties: HashMap::default(),
            looks: HashMap::default(),
            labels: Labels::default(),
            settings: Arc::default(),
            tile_digests: HashMap::default(),
            own_properties: Properties::new(),
            shapes: HashMap::default(),
            file_stem: String::new(),
            image_stem: String::new(),
            source: None,
        }
    }

    /// A tile for each of these characters, numbered by its code point.
    pub(crate) fn of_characters(used: &BTreeSet<char>) -> Self {
        let pictures = used.iter().map(|&character| (character.into(), characters::tile(character).into())).collect();
        let name = |character: char| vec![Property::of_text("character", character)];
        let properties = used.iter().map(|&character| (character.into(), name(character))).collect();
        Self { properties, ..Self::of("characters", Size::splat(8), TileImages::Pictures(pictures)) }
    }

    /// Lets tiles 0 to 9 stand for the characters `0` to `9` too, since a TOML key cannot tell the two apart.
    pub(crate) fn name_digits_by_value(&mut self) {
        let TileImages::Pictures(pictures) = &mut self.images else { return };
        for (value, digit) in (0..).zip('0'..='9') {
            if let Some(picture) = pictures.get(&value).cloned() {
                pictures.entry(digit.into()).or_insert(picture);
            }
        }
    }

    /// Flat colours that fill whatever grid they are put in.
    pub(crate) fn of_colors(name: &str, colors: impl IntoIterator<Item = (u32, super::Rgba)>) -> Self {
        let pictures = colors.into_iter().map(|(id, color)| (id, Image::solid(color).into())).collect();
        Self { fit: Fit::STRETCH, ..Self::of(name, Size::splat(1), TileImages::Pictures(pictures)) }
    }

    /// A sheet with as many whole tiles as fit in it.
    pub(crate) fn of_sheet(name: &str, image: Arc<Image>, tile: Size<MapPixel>, margin: i64, spacing: i64) -> Self {
        let (columns, rows) = SheetCut { tile, margin, spacing }.grid((image.width as u32, image.height as u32));
        Self::of(name, tile, TileImages::Sheet(Sheet { image, margin, spacing, columns, rows }))
    }

    /// The tileset's name. For a tileset from a file, this is the name that the editor shows.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The size of the tileset's largest tile, in pixels.
    pub fn tile_size(&self) -> Size<MapPixel> {
        self.tile_size
    }

    /// Whether the tileset's file could not be found.
    pub fn is_missing(&self) -> bool {
        matches!(self.images, TileImages::Missing)
    }

    /// A hash of the tileset's art, which tells two tilesets of one name apart. Copies of one sheet in several maps
    /// have the same digest. It may differ between versions of this library.
    pub fn art_digest(&self) -> u64 {
        let hashing = foldhash::quality::FixedState::default();
        let of_image = |image: &Image| {
            hashing.hash_one((image.width, bytemuck::cast_slice::<_, u8>(&image.pixels), &image.glyphs))
        };
        match &self.images {
            TileImages::Sheet(sheet) => hashing.hash_one((of_image(&sheet.image), sheet.columns, sheet.rows)),
            TileImages::Pictures(pictures) => {
                // Many pictures may be parts of one large image, which is hashed once.
                let mut images = HashMap::default();
                let digests = pictures.iter().map(|(id, Picture { image, area })| {
                    hashing.hash_one((id, area, *images.entry(image.id).or_insert_with(|| of_image(image))))
                });
                digests.fold(0, u64::wrapping_add)
            }
            TileImages::Builtin | TileImages::Missing => 0,
        }
    }

    /// How many tiles the tileset has. `None` for the built-in set, which has no last tile.
    pub fn tile_count(&self) -> Option<usize> {
        match &self.images {
            TileImages::Sheet(sheet) => Some(sheet.columns as usize * sheet.rows as usize),
            TileImages::Pictures(pictures) => Some(pictures.len()),
            TileImages::Builtin => None,
            TileImages::Missing => Some(0),
        }
    }

    /// The ids of the tileset's tiles, rising. The built-in set lists none, since it has no last tile.
    pub fn tile_ids(&self) -> Vec<u32> {
        match &self.images {
            TileImages::Sheet(sheet) => (0..sheet.columns * sheet.rows).collect(),
            TileImages::Pictures(pictures) => {
                let mut ids = Vec::from_iter(pictures.keys().copied());
                ids.sort_unstable();
                ids
            }
            TileImages::Builtin | TileImages::Missing => Vec::new(),
        }
    }

    /// The files that the pictures of a Tiled, LDtk or glyph tileset are in.
    pub fn source(&self) -> Option<&TilesetSource> {
        self.source.as_ref()
    }

    /// The tile with this id, for reading its properties and shapes. The tile's number equals its id, as in a map that
    /// has only this tileset.
    pub fn tile(&self, id: u32) -> Tile<'_> {
        Tile { number: id.try_into().unwrap_or(-1), flips: Flips::NONE, tileset: Some(self), id }
    }

    /// The lowest id of a tile that has this [name or class](Tile::name), or this enum tag in LDtk. A map may give the
    /// tile another number: see [`Map::tile_number`](super::Map::tile_number).
    pub fn find(&self, name: &str) -> Option<u32> {
        let is_name = |property: &Property| {
            matches!(property.name.as_str(), "class" | "name" | "character" | "tag") && property.text == name
        };
        self.properties.iter().filter(|(_, properties)| properties.iter().any(is_name)).map(|(&id, _)| id).min()
    }

    /// The properties of the whole tileset. For one tile's properties, see [`Self::tile`].
    pub fn properties(&self) -> &[Property] {
        &self.own_properties
    }

    /// A tile's class, its name or its character. Loaders make that its first property.
    pub(crate) fn name_of(&self, id: u32) -> Option<&str> {
        let first = self.properties_of(id).first()?;
        matches!(first.name.as_str(), "class" | "name" | "character").then_some(&first.text)
    }

    /// What the editor calls a tile: its id, or in Godot its atlas coordinates, as in `3,4`.
    pub fn label_of(&self, id: u32) -> String {
        self.labels.of(id).map_or_else(|| id.to_string(), str::to_owned)
    }

    /// Whether the tiles go by [labels](Self::label_of). Their ids then change as tiles are added.
    pub fn has_labels(&self) -> bool {
        self.labels.count() > 0
    }

    #[inline]
    pub(crate) fn look_of(&self, id: u32) -> &TileLook {
        self.looks.get(&id).unwrap_or(&TileLook::PLAIN)
    }

    pub(crate) fn properties_of(&self, id: u32) -> &[Property] {
        self.properties.get(&id).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub(crate) fn picture(&self, id: u32) -> Option<PictureRef<'_>> {
        match &self.images {
            TileImages::Sheet(Sheet { image, margin, spacing, columns, rows }) => {
                let row = id.checked_div(*columns).filter(|row| row < rows)?;
                let start = |index: u32, size: i64| margin + i64::from(index) * (size + spacing);
                let corner = Point::new(start(id % columns, self.tile_size.width), start(row, self.tile_size.height));
                let area = Area::at(corner, self.tile_size.cast_unit()).clip(image.area());
                Some(PictureRef { image, area })
            }
            TileImages::Pictures(pictures) => pictures.get(&id).map(Picture::as_ref),
            TileImages::Builtin => Some(builtin::tile(id).as_ref()),
            TileImages::Missing => None,
        }
    }

    /// Where a picture of this tileset goes when it is drawn in a box of `size`, as Tiled places it.
    pub(crate) fn placement(
        &self,
        picture: Size<MapPixel>,
        flips: Flips,
        is_hexagon: bool,
        bottom_left: ExactPoint<MapPixel>,
        size: ExactSize<MapPixel>,
    ) -> Placement {
        let picture = picture.to_f64().to_vector();
        let mut scale = size.to_vector().component_div(picture);
        if self.fit.keeps_aspect {
            scale = ExactVector::splat(scale.x.min(scale.y));
        }
        let mut drawn = picture.component_mul(scale);
        let to_center = ExactVector::new(size.width, -size.height) / 2.0;
        let mut center = bottom_left + to_center + self.offset.to_f64().component_mul(scale);
        let mut flip = flips.mirror();
        if flips.has(Flips::DIAGONAL) && !is_hexagon {
            flip = Transform::<UnitSquare, UnitSquare>::new(0.0, 1.0, 1.0, 0.0, 0.0, 0.0).then(&flip);
            drawn = drawn.yx();
            // With its sides swapped, the picture still stands on the bottom left corner.
            center += ExactVector::splat((size.height - size.width) / 2.0);
        }
        let unturned = flip.then(&upright(center - drawn / 2.0, drawn.to_size()));
        // On hexagons, two of the flags are turns, counted here in sixths of a circle.
        let sixths = u8::from(flips.has(Flips::DIAGONAL)) + 2 * u8::from(flips.has(Flips::HEX_120));
        if is_hexagon && sixths > 0 { unturned.then(&rotation(60.0 * f64::from(sixths), center)) } else { unturned }
    }

    /// A tile's collision shapes, and the transform that takes them onto the map. `placement` is that of its picture.
    pub(crate) fn placed_shapes(
        &self,
        id: u32,
        placement: Placement,
    ) -> Option<(&[Object], Transform<MapPixel, MapPixel>)> {
        let (shapes, size) = (self.shapes.get(&id)?, self.picture(id)?.size().to_f64());
        Some((shapes, Transform::scale(size.width.recip(), size.height.recip()).then(&placement)))
    }

    /// The tile that stands for `id` at a time in milliseconds, and the time when another takes over.
    #[inline]
    pub(crate) fn frame(&self, id: u32, time: u64) -> (u32, Option<u64>) {
        let Some(frames) = self.animations.get(&id) else { return (id, None) };
        let period: u64 = frames.iter().map(|frame| u64::from(frame.millis)).sum();
        let mut end = time - time.checked_rem(period).unwrap_or(0);
        for frame in frames {
            // Tiled stops at a frame of no length.
            if frame.millis == 0 || frames.len() == 1 {
                return (frame.id, None);
            }
            end = end.saturating_add(frame.millis.into());
            if end > time {
                return (frame.id, Some(end));
            }
        }
        (id, None)
    }
}

/// The tilesets of one map, each taking the numbers from its first up to the next one's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tilesets {
    /// Pairs of a first tile number and its tileset, sorted by the number.
    pub sets: Vec<(i32, Arc<Tileset>)>,
    /// Whether the number 0 is an empty tile. In plain grids it is, unless the tileset has a tile for 0.
    pub zero_is_empty: bool,
    /// Whether the map's file has only numbers and names no tileset, so that one was chosen for it.
    pub is_plain: bool,
}

impl Tilesets {
    pub fn single(tileset: impl Into<Arc<Tileset>>) -> Arc<Self> {
        let tileset = tileset.into();
        Arc::new(Self { zero_is_empty: tileset.picture(0).is_none(), sets: vec![(0, tileset)], is_plain: false })
    }

    /// The tileset that a number falls in, and the tile's id there.
    #[inline]
    pub fn find(&self, number: i32) -> Option<(&Arc<Tileset>, u32)> {
        let index = self.sets.partition_point(|(first, _)| *first <= number).checked_sub(1)?;
        let (first, tileset) = &self.sets[index];
        Some((tileset, (number - first) as u32))
    }

    #[inline]
    pub fn is_blank(&self, number: i32) -> bool {
        number == -1 || (number == 0 && self.zero_is_empty)
    }

    /// True for a number that no tileset has. A tileset whose file is missing may well have it.
    pub fn lacks(&self, number: i32) -> bool {
        let has =
            |(set, id): (&Arc<Tileset>, u32)| matches!(set.images, TileImages::Missing) || set.picture(id).is_some();
        !self.is_blank(number) && !self.find(number).is_some_and(has)
    }
}
