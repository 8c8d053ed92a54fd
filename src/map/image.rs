//! Pixels, and the typed glyphs that some images stand for.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use ratatui::buffer::CellWidth;

use super::{Rgb, Rgba};
use crate::debug::short_debug;
use crate::error::{Error, Result};
use crate::geometry::{Area, AreaExt, ImagePixel, MapPixel, Size, Vector};

/// One typed cell of a glyph tile.
///
/// ```
/// use tilescroll::{Glyph, Picture, Rgb};
///
/// let flame = Glyph { symbol: '^', fg: Rgb(255, 160, 0), bg: None };
/// assert_eq!(Picture::from_glyphs(3, &[Glyph::CLEAR, flame, Glyph::CLEAR])?.size().width, 3);
/// # tilescroll::Result::<()>::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Glyph {
    /// A character one column wide.
    pub symbol: char,
    /// The character's colour.
    pub fg: Rgb,
    /// The cell's background colour. `None` lets what lies behind show through.
    pub bg: Option<Rgb>,
}

impl Glyph {
    /// A cell that shows only what lies behind it.
    pub const CLEAR: Self = Self { symbol: ' ', fg: Rgb(0, 0, 0), bg: None };

    /// Refuses a character that a terminal would obey, or draw in more or less than one column.
    pub(crate) fn check(self) -> Result<()> {
        let (symbol, code) = (self.symbol, u32::from(self.symbol));
        if symbol.is_control() {
            return Err(Error::invalid(format!("U+{code:04X} is a control character")));
        }
        match symbol.encode_utf8(&mut [0; 4]).cell_width() {
            1 => Ok(()),
            width => Err(Error::invalid(format!("{symbol:?} (U+{code:04X}) is {width} columns wide, not 1"))),
        }
    }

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

    /// What lies under the character, as an upper and a lower pixel. Block elements are their own pixels.
    pub(crate) fn pixels_behind(self) -> [Rgba; 2] {
        if matches!(self.symbol, '▀' | '▄' | '█') { self } else { Self { symbol: ' ', ..self } }.pixels()
    }

    /// The cell as an upper and a lower pixel.
    pub(crate) fn pixels(self) -> [Rgba; 2] {
        let background = self.bg.map_or(Rgba::CLEAR, Rgba::from);
        Self::coverage(self.symbol).map(|coverage| Rgba::from(self.fg).faded(coverage).over(background))
    }
}

#[derive(Debug)]
pub(crate) struct Image {
    /// An id that is unique in the process, so that painted blocks can be shared without comparing pixels.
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

/// Pixels or typed glyphs, for a sprite or a tile. Clones and parts of a picture share its memory.
///
/// ```
/// use tilescroll::geometry::Size;
/// use tilescroll::{Picture, Rgb};
///
/// let red_and_clear = Picture::from_rgba(2, &[255, 0, 0, 255, 0, 0, 0, 0])?;
/// assert_eq!(red_and_clear.size(), Size::new(2, 1));
/// let figure = Picture::from_text(&[" o ", "/|\\"], Rgb(255, 255, 0), None)?;
/// assert_eq!(figure.size(), Size::new(3, 4));
/// # tilescroll::Result::<()>::Ok(())
/// ```
#[derive(Clone)]
pub struct Picture {
    pub(crate) image: Arc<Image>,
    pub(crate) area: Area<ImagePixel>,
}

short_debug!(Picture, |it| { size: it.size() });

impl Picture {
    /// Makes a picture from RGBA bytes: four a pixel, row by row, not premultiplied.
    ///
    /// # Errors
    /// If the bytes are not one or more whole rows.
    pub fn from_rgba(width: usize, rgba: &[u8]) -> Result<Self> {
        let (pixels, rest) = rgba.as_chunks();
        if pixels.is_empty() || !rest.is_empty() || !pixels.len().is_multiple_of(width) {
            return Err(Error::invalid(format!("{} bytes are not whole rows of {width} RGBA pixels", rgba.len())));
        }
        Ok(Image::new(width, pixels.iter().copied().map(Rgba::from_straight).collect()).into())
    }

    /// Makes a picture from typed cells, row by row.
    ///
    /// # Errors
    /// If the glyphs are not one or more whole rows, or a character is not one column wide.
    pub fn from_glyphs(width: usize, glyphs: &[Glyph]) -> Result<Self> {
        if glyphs.is_empty() || !glyphs.len().is_multiple_of(width) {
            return Err(Error::invalid(format!("{} glyphs are not whole rows of {width}", glyphs.len())));
        }
        glyphs.iter().try_for_each(|glyph| glyph.check())?;
        Ok(Image::from_glyphs(width, glyphs.to_vec()).into())
    }

    /// Makes a picture from lines of characters, in one pair of colours. With no `bg`, spaces are transparent.
    ///
    /// # Errors
    /// As for [`Self::from_glyphs`].
    pub fn from_text(lines: &[&str], fg: Rgb, bg: Option<Rgb>) -> Result<Self> {
        let width = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        let symbols = lines.iter().flat_map(|line| line.chars().chain(std::iter::repeat(' ')).take(width));
        Self::from_glyphs(width, &Vec::from_iter(symbols.map(|symbol| Glyph { symbol, fg, bg })))
    }

    /// The picture's width and height in pixels. A typed cell is one pixel wide and two high.
    pub fn size(&self) -> Size<MapPixel> {
        self.as_ref().size()
    }

    /// Crops the picture to an area, such as one figure of a sprite sheet. Returns `None` if the area misses the
    /// picture.
    pub fn part(&self, area: Area<MapPixel>) -> Option<Self> {
        let own = area.intersection(&Area::from_size(self.size()))?;
        Some(Self { image: self.image.clone(), area: own.cast_unit().translate(self.area.min.to_vector()) })
    }

    pub(crate) fn cropped(image: Arc<Image>, area: Area<ImagePixel>) -> Self {
        Self { area: area.clip(image.area()), image }
    }

    pub(crate) fn as_ref(&self) -> PictureRef<'_> {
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
    /// The picture's size on the map when it is not scaled.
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

    /// The glyph whose upper pixel lies at `offset` from the picture's top left corner.
    pub fn glyph(self, offset: Vector<MapPixel>) -> Glyph {
        let pixel = (self.area.min + offset.cast_unit()).to_usize();
        self.image.glyphs[pixel.y / 2 * self.image.width + pixel.x]
    }
}
