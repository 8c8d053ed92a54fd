//! Light and fog, tile by tile.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

use super::display_list::{Command, DisplayList};
use crate::geometry::{Area, AreaExt, MapPixel, MapTile, Point, middle_of};
use crate::map::{GridLayout, Rgb, Rgba};

/// A change to the colours of all that shows on a tile, sprites included.
///
/// ```
/// use ratatui::{buffer::Buffer, layout::Rect, style::Color, widgets::Widget};
/// use tilescroll::{Look, Map, MapView, Rgb, TilePos, Tint};
///
/// let mut view = MapView::new(Map::island(), Look::default());
/// view.set_ambient_tint(Tint::light(Rgb(0, 0, 0)));
/// view.set_tint(TilePos::new(1, 0), Some(Tint::fog(Rgb(200, 200, 200), 255)));
///
/// let mut buffer = Buffer::empty(Rect::new(0, 0, 16, 4));
/// view.render(buffer.area, &mut buffer);
/// assert_eq!((buffer[(0, 0)].bg, buffer[(8, 0)].bg), (Color::Rgb(0, 0, 0), Color::Rgb(200, 200, 200)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Tint {
    /// The colour that every colour is multiplied by. White changes nothing, and black hides all.
    pub light: Rgb,
    /// The colour of the fog, which is laid over the lit colours.
    pub fog: Rgb,
    /// The fog's opacity, from 0 for no fog to 255.
    pub fog_opacity: u8,
}

impl Tint {
    /// The tint that changes nothing.
    pub const NONE: Self = Self::light(Rgb(255, 255, 255));

    /// A tint that multiplies every colour by `light`, with no fog.
    pub const fn light(light: Rgb) -> Self {
        Self { light, fog: Rgb(0, 0, 0), fog_opacity: 0 }
    }

    /// A tint that lays fog over the unchanged colours.
    pub const fn fog(fog: Rgb, fog_opacity: u8) -> Self {
        Self { fog, fog_opacity, ..Self::NONE }
    }

    #[inline]
    pub(super) fn apply(self, Rgba([r, g, b, alpha]): Rgba) -> Rgba {
        let lit = |channel: u8, light: u8| ((u16::from(channel) * u16::from(light) + 127) / 255) as u8;
        let pixel = Rgba([lit(r, self.light.0), lit(g, self.light.1), lit(b, self.light.2), alpha]);
        if self.fog_opacity == 0 {
            return pixel;
        }
        // Fog covers only as much as the pixel does, since the planes behind get their own.
        let fog = Rgba::from(self.fog).faded(alpha).faded(self.fog_opacity).0;
        let kept = pixel.faded(u8::MAX - self.fog_opacity).0;
        let mixed = |channel: usize| fog[channel].saturating_add(kept[channel]).min(alpha);
        Rgba([mixed(0), mixed(1), mixed(2), alpha])
    }

    pub(super) fn hides_all(self) -> bool {
        self.light == Rgb(0, 0, 0) || self.fog_opacity == u8::MAX
    }

    pub(super) fn apply_to_color(self, color: Rgb) -> Rgb {
        self.apply(color.into()).rgb()
    }
}

impl Default for Tint {
    fn default() -> Self {
        Self::NONE
    }
}

#[derive(Default)]
pub(crate) struct Tints {
    /// The tint of every tile that has none of its own.
    pub ambient: Tint,
    pub by_tile: HashMap<Point<MapTile>, Tint>,
}

impl Tints {
    pub fn of(&self, tile: Point<MapTile>) -> Tint {
        self.by_tile.get(&tile).copied().unwrap_or(self.ambient)
    }
}

/// Tints what has been drawn in an area.
#[derive(Clone, Copy)]
pub(super) struct DrawTint<'a> {
    pub area: Area<MapPixel>,
    /// The colour that shows through the map. It is composited behind the pixels first, so that it is tinted too.
    pub backdrop: Rgba,
    pub source: TintSource<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum TintSource<'a> {
    Even(Tint),
    /// Each pixel is looked up, because tiles are too small to list or are not rectangles.
    ByPixel(&'a Tints, GridLayout),
}

impl DrawTint<'_> {
    #[inline]
    pub fn at(&self, pixel: Point<MapPixel>) -> Tint {
        match self.source {
            TintSource::Even(tint) => tint,
            TintSource::ByPixel(tints, layout) => tints.of(layout.tile_at(middle_of(pixel))),
        }
    }

    /// Hashes all that decides the tinted pixels, measured from `origin`. With `is_far`, the tiles' tints are left out,
    /// since blocks are then known by their places.
    pub fn hash_relative_to(&self, origin: Point<MapPixel>, is_far: bool, hasher: &mut impl Hasher) {
        let to_local = -origin.to_vector();
        (self.area.translate(to_local), self.backdrop).hash(hasher);
        match self.source {
            TintSource::Even(tint) => tint.hash(hasher),
            TintSource::ByPixel(..) if is_far => {}
            TintSource::ByPixel(tints, layout) => layout.each_tile(self.area.inflate(1, 1), Area::EVERYWHERE, |tile| {
                (layout.tile_box(tile).min + to_local, tints.of(tile)).hash(hasher);
            }),
        }
    }
}

impl<F: FnMut(Command<'_>)> DisplayList<'_, F> {
    /// Lists the tints in a window. With no layout, as for a layer with parallax, only the ambient tint applies.
    pub fn add_tints(&mut self, tints: &Tints, layout: Option<GridLayout>, backdrop: Rgba, window: Area<MapPixel>) {
        let is_far = self.far_pixel.is_some();
        let mut push = |area: Area<MapPixel>, source: TintSource| {
            if !area.is_empty() && !matches!(source, TintSource::Even(Tint::NONE)) {
                self.spend_on(area);
                (self.take)(Command::Tint(DrawTint { area, backdrop, source }));
            }
        };
        match layout.filter(|_| !tints.by_tile.is_empty() && !window.is_empty()) {
            None => push(window, TintSource::Even(tints.ambient)),
            Some(layout) if is_far || !layout.has_rectangular_tiles() => {
                push(window, TintSource::ByPixel(tints, layout))
            }
            Some(layout) => layout.each_tile(window, Area::EVERYWHERE, |tile| {
                push(layout.tile_box(tile).clip(window), TintSource::Even(tints.of(tile)));
            }),
        }
    }
}
