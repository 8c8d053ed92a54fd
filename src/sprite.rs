//! Things that move over a map without being part of it.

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
    /// What it looks like.
    pub image: SpriteImage,
    /// Where its anchor is on the map. It is drawn at the nearest whole pixel.
    pub position: ExactPoint<MapPixel>,
    /// The point of it that `position` names, from 0,0 at its top left, which is the default, to 1,1.
    pub anchor: ExactPoint<UnitSquare>,
    /// How it is mirrored. In typed glyphs, pairs such as `/` and `\` change places too.
    pub flips: Flips,
    /// It is drawn over this layer, and under the next. With `None`, the default, it is over them all.
    pub layer: Option<usize>,
    /// Its order among the sprites of that layer.
    pub sorting: Sorting,
    /// Whether it is drawn.
    pub visible: bool,
}

/// What a [`Sprite`] looks like. The example there has one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SpriteImage {
    /// Pixels, or typed glyphs.
    Picture(Picture),
    /// A tile, by its id in its tileset. It plays that tile's animation.
    Tile(Arc<Tileset>, u32),
}

/// Which of two things in one layer is in front. [`Sprite::standing`] has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sorting {
    /// The sprite that was added later. These are all behind those that are sorted [`ByY`](Self::ByY).
    #[default]
    AsAdded,
    /// The sprite whose bottom edge is lower on the screen.
    ByY,
    /// The same, and the layer's own tiles and tile objects take part. So a figure walks behind a tall tree and in front of it.
    /// These are behind the layer's other sprites.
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

    /// The same for a tile.
    pub fn of_tile(tileset: impl Into<Arc<Tileset>>, id: u32) -> Self {
        Self::new(SpriteImage::Tile(tileset.into(), id))
    }

    /// With its anchor at a pixel.
    #[must_use]
    pub fn at(self, position: ExactPoint<MapPixel>) -> Self {
        Self { position, ..self }
    }

    /// Over one layer, and under the next.
    #[must_use]
    pub fn over_layer(self, layer: usize) -> Self {
        Self { layer: Some(layer), ..self }
    }

    /// As a figure that stands on the ground: anchored at its feet, and in front of the figures further up.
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
