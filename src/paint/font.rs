//! The letters that text objects are painted with.

use std::sync::LazyLock;

use font8x8::legacy::{BASIC_LEGACY, CONTROL_LEGACY, LATIN_LEGACY};

use crate::geometry::{Area, AreaExt, Point, Size};
use crate::map::{Image, PictureRef, Rgba};

pub(crate) const SIDE: usize = 8;

/// The 8x8 picture of a character, white on clear. A character beyond Latin-1 is drawn as a question mark.
pub(super) fn picture(character: char) -> PictureRef<'static> {
    /// The first 256 code points, one below another.
    static ATLAS: LazyLock<Image> = LazyLock::new(|| {
        let rows = (0..=u8::MAX).flat_map(|code| (0..SIDE).map(move |y| (char::from(code), y)));
        let pixels =
            |(character, y)| (0..SIDE).map(move |x| if is_ink(character, x, y) { Rgba::WHITE } else { Rgba::CLEAR });
        Image::new(SIDE, rows.flat_map(pixels).collect())
    });
    let top = i64::from(code(character)) * SIDE as i64;
    PictureRef { image: &ATLAS, area: Area::at(Point::new(0, top), Size::splat(SIDE as i64)) }
}

/// Whether a pixel of a character's picture is set.
pub(crate) fn is_ink(character: char, x: usize, y: usize) -> bool {
    let mut letters = BASIC_LEGACY.iter().chain(&CONTROL_LEGACY).chain(&LATIN_LEGACY);
    letters.nth(code(character).into()).is_some_and(|rows| rows[y] >> x & 1 == 1)
}

fn code(character: char) -> u8 {
    u8::try_from(character).unwrap_or(b'?')
}
