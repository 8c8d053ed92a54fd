//! Pixels, and the typed glyphs that some images stand for.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use super::{Rgb, Rgba};
use crate::geometry::{Area, AreaExt, ImagePixel, MapPixel, Size, Vector};

/// One typed cell of a glyph tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Glyph {
    /// A character one column wide.
    pub symbol: char,
    /// The character's colour.
    pub fg: Rgb,
    /// The colour around it. `None` lets what lies behind show through.
    pub bg: Option<Rgb>,
}

impl Glyph {
    /// A cell that shows only what lies behind it.
    pub const CLEAR: Self = Self { symbol: ' ', fg: Rgb(0, 0, 0), bg: None };

    /// Roughly how much of the cell's upper and lower halves the symbol covers, out of 255.
    pub(crate) fn coverage(symbol: char) -> [u8; 2] {
        match symbol {
            ' ' => [0, 0],
            '█' => [255, 255],
            '▀' => [255, 0],
            '▄' => [0, 255],
            '▓' => [192, 192],
            '▒' | '▌' | '▐' | '▚' | '▞' | '■' => [128, 128],
            '▘' | '▝' => [128, 0],
            '▖' | '▗' => [0, 128],
            '▛' | '▜' => [255, 128],
            '▙' | '▟' => [128, 255],
            '.' | ',' | '_' => [0, 40],
            '\'' | '`' | '"' | '^' => [40, 0],
            '·' | '-' | '~' | ':' => [24, 24],
            _ => [64, 64],
        }
    }

    /// The cell as an upper and a lower pixel.
    pub(crate) fn pixels(self) -> [Rgba; 2] {
        let background = self.bg.map_or(Rgba::CLEAR, Rgba::from);
        Self::coverage(self.symbol).map(|coverage| Rgba::from(self.fg).faded(coverage).over(background))
    }
}

#[derive(Debug)]
pub(crate) struct Image {
    /// Unique in the process, so that painted blocks can be shared without comparing pixels.
    pub id: u64,
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Rgba>,
    /// For text art, the glyphs in reading order. Each stands for two pixels, one above the other. Otherwise empty.
    pub glyphs: Vec<Glyph>,
}

impl Image {
    pub fn new(width: usize, pixels: Vec<Rgba>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let height = pixels.len().checked_div(width).unwrap_or(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), width, height, pixels, glyphs: Vec::new() }
    }

    pub fn solid(color: impl Into<Rgba>) -> Self {
        Self::new(1, vec![color.into()])
    }

    pub fn from_glyphs(width: usize, glyphs: Vec<Glyph>) -> Self {
        let halves = glyphs.chunks(width).flat_map(|row| [(row, 0), (row, 1)]);
        let pixels = halves.flat_map(|(row, half)| row.iter().map(move |glyph| glyph.pixels()[half])).collect();
        Self { glyphs, ..Self::new(width, pixels) }
    }

    /// Stands in for a tile or an image that is not there.
    pub fn placeholder() -> &'static Picture {
        static CHECKERBOARD: LazyLock<Picture> = LazyLock::new(|| {
            let check =
                |i: usize| if (i % 8 / 2 + i / 16).is_multiple_of(2) { Rgb(255, 0, 255) } else { Rgb(24, 0, 24) };
            Image::new(8, (0..64).map(|i| check(i).into()).collect()).into()
        });
        &CHECKERBOARD
    }

    pub fn area(&self) -> Area<ImagePixel> {
        Area::from_size(Size::new(self.width as i64, self.height as i64))
    }
}

/// A part of a shared image.
#[derive(Clone, Debug)]
pub(crate) struct Picture {
    pub image: Arc<Image>,
    pub area: Area<ImagePixel>,
}

impl Picture {
    pub fn cropped(image: Arc<Image>, area: Area<ImagePixel>) -> Self {
        Self { area: area.clip(image.area()), image }
    }

    pub fn as_ref(&self) -> PictureRef<'_> {
        PictureRef { image: &self.image, area: self.area }
    }
}

impl From<Arc<Image>> for Picture {
    fn from(image: Arc<Image>) -> Self {
        Self::cropped(image, Area::EVERYWHERE)
    }
}

impl From<Image> for Picture {
    fn from(image: Image) -> Self {
        Arc::new(image).into()
    }
}

/// A borrowed part of an image. `area` lies inside the image.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PictureRef<'a> {
    pub image: &'a Image,
    pub area: Area<ImagePixel>,
}

impl<'a> PictureRef<'a> {
    /// Its size on the map when it is not scaled.
    #[inline]
    pub fn size(self) -> Size<MapPixel> {
        self.area.size().cast_unit()
    }

    #[inline]
    pub fn row(self, y: i64) -> &'a [Rgba] {
        let start = (self.area.min.y + y) as usize * self.image.width;
        &self.image.pixels[start + self.area.min.x as usize..start + self.area.max.x as usize]
    }

    /// Whether two pictures have the same pixels and glyphs.
    pub fn looks_like(self, other: PictureRef) -> bool {
        let Size { width, height, .. } = self.size();
        let has_same_glyphs = || match [self, other].map(|picture| picture.image.glyphs.is_empty()) {
            [false, false] => (0..height)
                .step_by(2)
                .all(|y| (0..width).map(|x| Vector::new(x, y)).all(|offset| self.glyph(offset) == other.glyph(offset))),
            [ours, theirs] => ours == theirs,
        };
        (self.image.id == other.image.id && self.area == other.area)
            || (self.size() == other.size() && (0..height).all(|y| self.row(y) == other.row(y)) && has_same_glyphs())
    }

    /// The glyph whose upper pixel lies so far from the picture's corner.
    pub fn glyph(self, offset: Vector<MapPixel>) -> Glyph {
        let pixel = (self.area.min + offset.cast_unit()).to_usize();
        self.image.glyphs[pixel.y / 2 * self.image.width + pixel.x]
    }
}
