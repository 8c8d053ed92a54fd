//! REXPaint's layers, in which a tile is one typed cell and its number is the character's code.

use std::sync::{Arc, LazyLock};

use super::{Glyph, Image, ImageSource, PlacedImage, Rgb, TileRef};
use crate::error::{Error, Result};
use crate::geometry::{MapTile, Point};

/// Code page 437 below the space, and from 127 up.
const CP437_LOW: &str = " ☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼";
const CP437_HIGH: &str = "⌂ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀\
                          αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■ ";

/// The character of each code.
pub(crate) static CODE_PAGE: LazyLock<Vec<char>> =
    LazyLock::new(|| CP437_LOW.chars().chain(' '..='~').chain(CP437_HIGH.chars()).collect());

/// The colours of a cell that had none.
const PLAIN: Glyph = Glyph { symbol: ' ', fg: Rgb(255, 255, 255), bg: Some(Rgb(0, 0, 0)) };

/// The cell that stands for a code, in the colours of the cell that it replaces.
pub(super) fn glyph_for(tile: TileRef, old: Glyph) -> Result<Glyph> {
    if tile.is_empty() {
        return Ok(Glyph::CLEAR);
    }
    let symbol = usize::try_from(tile.number()).ok().and_then(|code| CODE_PAGE.get(code));
    let symbol = *symbol.ok_or_else(|| Error::invalid(format!("{} is not a code from 0 to 255", tile.number())))?;
    Ok(Glyph { symbol, ..if old == Glyph::CLEAR { PLAIN } else { old } })
}

/// The tile number of a glyph: its code in code page 437, or its Unicode code point if the code page lacks it.
pub(super) fn tile_for(glyph: Glyph) -> TileRef {
    if glyph.symbol == ' ' && glyph.bg.is_none() {
        return TileRef::EMPTY;
    }
    // The space has three codes, and 32 is the usual one.
    let code = CODE_PAGE.iter().position(|&symbol| symbol == glyph.symbol).filter(|_| !glyph.symbol.is_ascii());
    TileRef::new(code.map_or(glyph.symbol as i32, |code| code as i32))
}

/// Access to the cells of a REXPaint layer. The image must be that of the whole layer, and `at` must lie in the layer's
/// grid.
impl PlacedImage {
    pub(super) fn glyph(&self, at: Point<MapTile>) -> Glyph {
        let ImageSource::Picture(picture) = &self.source else { return Glyph::CLEAR };
        picture.image.glyphs[at.y as usize * picture.image.width + at.x as usize]
    }

    pub(super) fn set_glyph(&mut self, at: Point<MapTile>, glyph: Glyph) {
        let ImageSource::Picture(picture) = &mut self.source else { return };
        let width = picture.image.width;
        // The cells are copied only if a clone of the map shares them.
        let (mut pixels, mut glyphs) = match Arc::get_mut(&mut picture.image) {
            Some(image) => (std::mem::take(&mut image.pixels), std::mem::take(&mut image.glyphs)),
            None => (picture.image.pixels.clone(), picture.image.glyphs.clone()),
        };
        let (x, y) = at.to_usize().to_tuple();
        glyphs[y * width + x] = glyph;
        [pixels[2 * y * width + x], pixels[(2 * y + 1) * width + x]] = glyph.pixels();
        // The image needs a new id, since the cache knows painted blocks by their images' ids.
        picture.image = Arc::new(Image { glyphs, ..Image::new(width, pixels) });
    }
}
