//! Colours, plain and premultiplied.

use std::str::FromStr;

use bytemuck::{Pod, Zeroable};

use crate::error::{Error, Result};

/// An opaque sRGB colour. It parses from `#6495ed` or a CSS name.
///
/// ```
/// assert_eq!("#6495ed".parse::<tilescroll::Rgb>()?, tilescroll::Rgb(100, 149, 237));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rgb(pub u8, pub u8, pub u8);

impl Rgb {
    /// Parses Tiled's `#RRGGBB` or `#AARRGGBB` into a colour and its opacity.
    pub(crate) fn from_argb(text: &str) -> Option<(Self, u8)> {
        let digits = text.trim_start_matches('#');
        let [alpha, r, g, b] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        match digits.len() {
            6 => Some((Self(r, g, b), u8::MAX)),
            8 => Some((Self(r, g, b), alpha)),
            _ => None,
        }
    }
}

impl FromStr for Rgb {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match csscolorparser::parse(text).map(|color| color.to_rgba8()) {
            Ok([r, g, b, u8::MAX]) => Ok(Self(r, g, b)),
            _ => Err(Error::invalid(format!("{text:?} is not a colour: write one like \"#6495ed\" or \"teal\""))),
        }
    }
}

/// A colour already multiplied by its alpha, so that blends and averages leave no dark fringes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Rgba(pub [u8; 4]);

impl Rgba {
    pub const CLEAR: Self = Self([0; 4]);
    pub const WHITE: Self = Self([u8::MAX; 4]);

    pub fn from_straight([r, g, b, a]: [u8; 4]) -> Self {
        Self([r, g, b, u8::MAX]).faded(a)
    }

    /// Converts from premultiplied to straight alpha. A clear pixel has no colour of its own, and takes `behind`.
    #[cfg(feature = "terminal")]
    pub fn straight(self, behind: Rgb) -> [u8; 4] {
        match self.0 {
            [.., u8::MAX] => self.0,
            [.., 0] => [behind.0, behind.1, behind.2, 0],
            [r, g, b, a] => {
                let [r, g, b] =
                    [r, g, b].map(|c| ((u32::from(c) * 255 + u32::from(a) / 2) / u32::from(a)).min(255) as u8);
                [r, g, b, a]
            }
        }
    }

    pub const fn alpha(self) -> u8 {
        self.0[3]
    }

    /// The colour over black.
    pub const fn rgb(self) -> Rgb {
        Rgb(self.0[0], self.0[1], self.0[2])
    }

    /// Scales all four channels by `alpha / 255`, two at a time.
    #[inline]
    pub fn faded(self, alpha: u8) -> Self {
        const LANES: u32 = 0x00ff_00ff;
        // Each channel gets 16 bits of a word. With p = channel * alpha + 128, (p + p / 256) / 256 is the product
        // divided by 255 and rounded.
        let scale = |lanes: u32| {
            let product = (lanes & LANES) * u32::from(alpha) + 0x0080_0080;
            ((product + ((product >> 8) & LANES)) >> 8) & LANES
        };
        let packed = u32::from_le_bytes(self.0);
        Self((scale(packed) | scale(packed >> 8) << 8).to_le_bytes())
    }

    /// Composites this colour over `behind`. No channel exceeds its alpha, so no sum carries, and one addition does all
    /// four.
    #[inline]
    pub fn over(self, behind: Self) -> Self {
        let showing = behind.faded(u8::MAX - self.alpha());
        Self(u32::from_le_bytes(self.0).wrapping_add(u32::from_le_bytes(showing.0)).to_le_bytes())
    }

    #[inline]
    pub fn tinted(self, tint: Self) -> Self {
        if tint.0 == [tint.alpha(); 4] {
            return self.faded(tint.alpha());
        }
        // Tiled tints a pixel as if it lay on white, and then gives it back its alpha.
        let whitened = self.over(Self::WHITE).faded(self.alpha());
        Self(std::array::from_fn(|i| ((u16::from(whitened.0[i]) * u16::from(tint.0[i]) + 127) / 255) as u8))
    }

    pub fn mean(colors: impl IntoIterator<Item = Self>) -> Self {
        let mut sums = [0_u64; 4];
        let mut count = 0;
        for color in colors {
            sums = std::array::from_fn(|i| sums[i] + u64::from(color.0[i]));
            count += 1;
        }
        Self(sums.map(|sum| ((sum + count / 2) / count.max(1)) as u8))
    }
}

/// A colour to multiply by, in 256ths. Unlike a tint of Tiled's, it may brighten, and is exact on translucent pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Modulation([u16; 4]);

impl Modulation {
    pub const NONE: Self = Self([256; 4]);

    /// Takes the factors for red, green, blue and alpha.
    pub fn new(factors: [f64; 4]) -> Self {
        Self(factors.map(|factor| (factor * 256.0).round() as u16))
    }

    #[inline]
    pub fn times(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| ((u32::from(self.0[i]) * u32::from(other.0[i]) + 128) >> 8).min(0xffff) as u16))
    }

    #[inline]
    pub fn apply(self, pixel: Rgba) -> Rgba {
        let scaled =
            |i: usize| ((u32::from(pixel.0[i]) * u32::from(self.0[i]) + 128) >> 8).min(pixel.alpha().into()) as u8;
        Rgba([scaled(0), scaled(1), scaled(2), pixel.alpha()]).faded(self.alpha())
    }

    /// The opacity, from 0 to 255.
    pub fn alpha(self) -> u8 {
        ((u32::from(self.0[3].min(256)) * 255 + 128) >> 8) as u8
    }

    pub fn opaque(self) -> Self {
        Self([self.0[0], self.0[1], self.0[2], 256])
    }
}

impl From<Rgb> for Rgba {
    fn from(Rgb(r, g, b): Rgb) -> Self {
        Self([r, g, b, u8::MAX])
    }
}
