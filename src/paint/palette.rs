//! The terminal colour that looks most like a given one.

use std::sync::LazyLock;

use ratatui::style::Color;

use super::Colors;
use crate::map::Rgb;

/// With xterm's values. Themes vary, but keep the names true.
const NAMED: [(Color, Rgb); 16] = [
    (Color::Black, Rgb(0, 0, 0)),
    (Color::Red, Rgb(205, 0, 0)),
    (Color::Green, Rgb(0, 205, 0)),
    (Color::Yellow, Rgb(205, 205, 0)),
    (Color::Blue, Rgb(0, 0, 238)),
    (Color::Magenta, Rgb(205, 0, 205)),
    (Color::Cyan, Rgb(0, 205, 205)),
    (Color::Gray, Rgb(229, 229, 229)),
    (Color::DarkGray, Rgb(127, 127, 127)),
    (Color::LightRed, Rgb(255, 0, 0)),
    (Color::LightGreen, Rgb(0, 255, 0)),
    (Color::LightYellow, Rgb(255, 255, 0)),
    (Color::LightBlue, Rgb(92, 92, 255)),
    (Color::LightMagenta, Rgb(255, 0, 255)),
    (Color::LightCyan, Rgb(0, 255, 255)),
    (Color::White, Rgb(255, 255, 255)),
];

const CACHE_BITS: u32 = 14;

/// Oklab: lightness, green to red, blue to yellow. Equal distances look about equally different.
pub(super) type Lab = [f32; 3];

pub(super) fn lab(Rgb(r, g, b): Rgb) -> Lab {
    let [lightness, a, b, _] = csscolorparser::Color::from_rgba8(r, g, b, u8::MAX).to_oklaba();
    [lightness, a, b]
}

fn indexed(index: u8) -> Rgb {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    match index.checked_sub(232) {
        Some(grey) => Rgb(8 + 10 * grey, 8 + 10 * grey, 8 + 10 * grey),
        None => Rgb(level((index - 16) / 36), level((index - 16) / 6 % 6), level((index - 16) % 6)),
    }
}

struct Entry {
    color: Color,
    rgb: Rgb,
    lab: Lab,
}

static ANSI_16: LazyLock<Vec<Entry>> =
    LazyLock::new(|| NAMED.map(|(color, rgb)| Entry { color, rgb, lab: lab(rgb) }).into());
static ANSI_256: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    (16..=255)
        .map(|index| Entry { color: Color::Indexed(index), rgb: indexed(index), lab: lab(indexed(index)) })
        .collect()
});

pub(crate) struct Palette {
    pub colors: Colors,
    /// A colour in the upper three bytes and its entry in the lowest, or `u32::MAX`.
    cache: Vec<u32>,
}

impl Palette {
    pub fn new(colors: Colors) -> Self {
        let is_reduced = matches!(colors, Colors::Ansi256 | Colors::Ansi16);
        Self { colors, cache: vec![u32::MAX; usize::from(is_reduced) << CACHE_BITS] }
    }

    #[inline]
    pub fn color(&mut self, rgb: Rgb) -> Color {
        match self.colors {
            Colors::True => Color::Rgb(rgb.0, rgb.1, rgb.2),
            Colors::None => Color::Reset,
            Colors::Ansi256 | Colors::Ansi16 => self.nearest(rgb).color,
        }
    }

    /// How a colour looks once it is reduced. With no colours, that is its grey.
    pub fn shown(&mut self, rgb: Rgb) -> Rgb {
        match self.colors {
            Colors::True => rgb,
            Colors::None => {
                let grey = ((54 * u32::from(rgb.0) + 183 * u32::from(rgb.1) + 19 * u32::from(rgb.2)) >> 8) as u8;
                Rgb(grey, grey, grey)
            }
            Colors::Ansi256 | Colors::Ansi16 => self.nearest(rgb).rgb,
        }
    }

    fn nearest(&mut self, rgb: Rgb) -> &'static Entry {
        let entries: &[Entry] = if self.colors == Colors::Ansi16 { &ANSI_16 } else { &ANSI_256 };
        let key = u32::from_be_bytes([rgb.0, rgb.1, rgb.2, 0]);
        let slot = &mut self.cache[(key.wrapping_mul(0x9e37_79b1) >> (32 - CACHE_BITS)) as usize];
        if *slot == u32::MAX || *slot & !0xff != key {
            let wanted = lab(rgb);
            // Floats from 0 up sort as their bits do.
            let distances =
                entries.iter().zip(0..).map(|(entry, index)| (distance(wanted, entry.lab).to_bits(), index));
            *slot = key | distances.min().map_or(0, |(_, index)| index);
        }
        &entries[(*slot & 0xff) as usize]
    }
}

fn distance(a: Lab, b: Lab) -> f32 {
    let apart = |axis: usize| (a[axis] - b[axis]) * (a[axis] - b[axis]);
    apart(0) + apart(1) + apart(2)
}
