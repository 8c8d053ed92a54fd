//! Sprites: things that move over a map without being part of it.

use std::sync::Arc;

use crate::geometry::{ExactPoint, MapPixel, UnitSquare};
use crate::map::{Flips, Picture, Tileset};

/// A tile, an image or typed glyphs, at any pixel of a map and between any two of its layers.
///
/// Typed glyphs keep to whole cells, and stay as typed at any zoom and on tiles of any size.
///
/// ```
/// use ratatui::{buffer::Buffer, layout::Rect, widgets::Widget};
/// use tilescroll::geometry::ExactPoint;
/// use tilescroll::{Look, Map, MapView, Picture, Rgb, Sprite};
///
/// let mut view = MapView::new(Map::island(), Look::default());
/// let hero = view.add_sprite(Sprite::new(Picture::from_text(&["@"], Rgb(255, 255, 0), None)?));
/// view.sprite_mut(hero).unwrap().position = ExactPoint::new(5.0, 6.0);
///
/// let mut buffer = Buffer::empty(Rect::new(0, 0, 20, 10));
/// view.render(buffer.area, &mut buffer);
/// // On this map a cell is one pixel wide and two high.
/// assert_eq!(buffer[(5, 3)].symbol(), "@");
/// # tilescroll::Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sprite {
    /// The picture or tile that the sprite shows.
    pub image: SpriteImage,
    /// Where the sprite's anchor is on the map. The sprite is drawn at the nearest whole pixel.
    pub position: ExactPoint<MapPixel>,
    /// The point of the sprite that lies at `position`: from 0,0 at its top left, which is the default, to 1,1 at its
    /// bottom right.
    pub anchor: ExactPoint<UnitSquare>,
    /// How the sprite is mirrored. In typed glyphs, pairs such as `/` and `\` change places too.
    pub flips: Flips,
    /// The index of the layer that the sprite is drawn directly over. With `None`, the default, the sprite is over all
    /// layers.
    pub layer: Option<usize>,
    /// How the sprite is ordered among the other sprites of its layer.
    pub sorting: Sorting,
    /// Whether the sprite is drawn.
    pub visible: bool,
}

/// The image of a [`Sprite`], whose documentation has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SpriteImage {
    /// Pixels, or typed glyphs.
    Picture(Picture),
    /// A tile, given by its tileset and its id there. The sprite plays the tile's animation.
    Tile(Arc<Tileset>, u32),
}

/// Which of two things in one layer is in front. [`Sprite::standing`] has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sorting {
    /// The sprite that was added later is in front. Such sprites are all behind those that are sorted
    /// [`ByY`](Self::ByY).
    #[default]
    AsAdded,
    /// The sprite whose bottom edge is lower on the screen is in front.
    ByY,
    /// The sprite is sorted by its bottom edge together with the layer's own tiles and tile objects, so a figure can
    /// walk behind a tall tree and in front of it. Such sprites are behind the layer's other sprites.
    ByYWithTiles,
}

/// Names a sprite of one [`MapView`](crate::MapView). [`Sprite`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SpriteId(pub(crate) u64);

impl From<Picture> for SpriteImage {
    fn from(picture: Picture) -> Self {
        Self::Picture(picture)
    }
}

impl Sprite {
    /// A sprite with its top left corner at pixel 0,0, over all layers.
    pub fn new(image: impl Into<SpriteImage>) -> Self {
        Self {
            image: image.into(),
            position: ExactPoint::zero(),
            anchor: ExactPoint::zero(),
            flips: Flips::NONE,
            layer: None,
            sorting: Sorting::AsAdded,
            visible: true,
        }
    }

    /// Makes a sprite that shows a tile, with its top left corner at pixel 0,0, over all layers.
    pub fn of_tile(tileset: impl Into<Arc<Tileset>>, id: u32) -> Self {
        Self::new(SpriteImage::Tile(tileset.into(), id))
    }

    /// Returns the sprite with its anchor moved to a pixel of the map.
    #[must_use]
    pub fn at(self, position: ExactPoint<MapPixel>) -> Self {
        Self { position, ..self }
    }

    /// Returns the sprite placed over one layer, and under the next.
    #[must_use]
    pub fn over_layer(self, layer: usize) -> Self {
        Self { layer: Some(layer), ..self }
    }

    /// Returns the sprite as a figure that stands on the ground: anchored at its feet, and drawn in front of the
    /// figures further up.
    ///
    /// ```
    /// use tilescroll::{Sorting, Sprite, Tileset};
    ///
    /// let figure = Sprite::of_tile(Tileset::builtin(), 3).standing();
    /// assert_eq!((figure.anchor.to_tuple(), figure.sorting), ((0.5, 1.0), Sorting::ByY));
    /// ```
    #[must_use]
    pub fn standing(self) -> Self {
        Self { anchor: ExactPoint::new(0.5, 1.0), sorting: Sorting::ByY, ..self }
    }
}
