//! The letters that text objects are painted with.

use std::sync::LazyLock;

use font8x8::legacy::{BASIC_LEGACY, CONTROL_LEGACY, LATIN_LEGACY};

use crate::geometry::{Area, AreaExt, Point, Size};
use crate::map::{Image, PictureRef, Rgba};

const SIDE: usize = 8;

/// The 8x8 picture of a character, white on clear. A character beyond Latin-1 is drawn as a question mark.
pub(super) fn picture(character: char) -> PictureRef<'static> {
    /// The first 256 code points, one below another.
    static ATLAS: LazyLock<Image> = LazyLock::new(|| {
        let rows = BASIC_LEGACY.iter().chain(&CONTROL_LEGACY).chain(&LATIN_LEGACY).flatten();
        let pixels = |bits: &u8| -> [Rgba; SIDE] {
            std::array::from_fn(|x| if bits >> x & 1 == 1 { Rgba::WHITE } else { Rgba::CLEAR })
        };
        Image::new(SIDE, rows.flat_map(pixels).collect())
    });
    let top = i64::from(u8::try_from(character).unwrap_or(b'?')) * SIDE as i64;
    PictureRef { image: &ATLAS, area: Area::at(Point::new(0, top), Size::splat(SIDE as i64)) }
}
