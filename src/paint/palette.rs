//! The terminal colour that looks most like a given one.

use std::sync::LazyLock;

use ratatui::style::Color;

use super::Colors;
use crate::map::Rgb;

/// The sixteen ANSI colours, with xterm's values. Themes vary the values, but keep them true to their names.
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
pub(super) type Oklab = [f32; 3];

pub(super) fn oklab(Rgb(r, g, b): Rgb) -> Oklab {
    let [lightness, a, b, _] = csscolorparser::Color::from_rgba8(r, g, b, u8::MAX).to_oklaba();
    [lightness, a, b]
}

fn indexed(index: u8) -> Rgb {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    match index.checked_sub(232) {
        Some(gray) => Rgb(8 + 10 * gray, 8 + 10 * gray, 8 + 10 * gray),
        None => Rgb(level((index - 16) / 36), level((index - 16) / 6 % 6), level((index - 16) % 6)),
    }
}

/// A colour that can be shown: one of the terminal's own, or a dither pattern of two.
struct Entry {
    color: Color,
    /// The colours of a 2x2 square of pixels, row by row.
    pattern: [Rgb; 4],
    lab: Oklab,
    chroma: f32,
    /// What a dither pattern adds to the distance. A pattern is a distraction, and more so if it is bright or its
    /// colours clash.
    penalty: f32,
}

impl Entry {
    fn new(color: Color, pattern: [Rgb; 4]) -> Self {
        // The eye averages light, which is about the square of a channel.
        let mean = |channel: fn(Rgb) -> u8| {
            (pattern.iter().map(|&rgb| f32::from(channel(rgb)).powi(2)).sum::<f32>() / 4.0).sqrt().round() as u8
        };
        let mixed = oklab(Rgb(mean(|rgb| rgb.0), mean(|rgb| rgb.1), mean(|rgb| rgb.2)));
        // A pattern's first two pixels have its two colours.
        let [first, last] = [pattern[0], pattern[1]].map(oklab);
        let apart = |axis: usize| (first[axis] - last[axis]).powi(2);
        let clash = 0.002 + 0.015 * apart(0) + 0.08 * (apart(1) + apart(2)) + 0.02 * (mixed[0] - 0.5).max(0.0);
        Self {
            color,
            pattern,
            lab: mixed,
            chroma: mixed[1].hypot(mixed[2]),
            penalty: if first == last { 0.0 } else { clash },
        }
    }

    /// How unlike a wanted colour this entry looks. In so coarse a palette a wrong hue is the worst fault, and a duller
    /// colour is worse than a brighter one.
    fn distance(&self, wanted: Oklab, chroma: f32) -> f32 {
        let apart = |axis: usize| (wanted[axis] - self.lab[axis]).powi(2);
        let duller = chroma - self.chroma;
        let hue = (apart(1) + apart(2) - duller * duller).max(0.0);
        apart(0) + duller * duller * if duller > 0.0 { 1.5 } else { 0.7 } + 4.0 * hue + self.penalty
    }
}

static ANSI_16: LazyLock<Vec<Entry>> = LazyLock::new(|| NAMED.map(|(color, rgb)| Entry::new(color, [rgb; 4])).into());
static ANSI_256: LazyLock<Vec<Entry>> =
    LazyLock::new(|| (16..=255).map(|index| Entry::new(Color::Indexed(index), [indexed(index); 4])).collect());
/// The dither patterns of two ANSI colours. Sixteen colours have nothing between black and mid gray, so a dark map
/// would go flat without dithering.
static PATTERNS: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let pairs = NAMED.iter().flat_map(|&(_, a)| NAMED.map(|(_, b)| (a, b)));
    pairs.flat_map(|(a, b)| [[a, b, b, b], [a, b, b, a]]).map(|pattern| Entry::new(Color::Reset, pattern)).collect()
});

/// Finds the nearest of some entries, and remembers recent answers.
struct Matcher {
    entries: &'static [Entry],
    cache: Vec<Option<(Rgb, u16)>>,
}

impl Matcher {
    fn new(entries: &'static [Entry]) -> Self {
        Self { entries, cache: vec![None; 1 << CACHE_BITS] }
    }

    fn nearest(&mut self, rgb: Rgb) -> &'static Entry {
        let key = u32::from_be_bytes([rgb.0, rgb.1, rgb.2, 0]);
        let slot = &mut self.cache[(key.wrapping_mul(0x9e37_79b1) >> (32 - CACHE_BITS)) as usize];
        slot.take_if(|(known, _)| *known != rgb);
        let (_, index) = slot.get_or_insert_with(|| {
            let wanted = oklab(rgb);
            let chroma = wanted[1].hypot(wanted[2]);
            // Floats from 0 up sort as their bits do.
            let distances =
                self.entries.iter().zip(0..).map(|(entry, index)| (entry.distance(wanted, chroma).to_bits(), index));
            (rgb, distances.min().map_or(0, |(_, index)| index))
        });
        &self.entries[usize::from(*index)]
    }
}

pub(crate) struct Palette {
    pub colors: Colors,
    solids: Option<Matcher>,
    patterns: Option<Matcher>,
}

impl Palette {
    pub fn new(colors: Colors) -> Self {
        let solids = match colors {
            Colors::Ansi256 => Some(Matcher::new(&ANSI_256)),
            Colors::Ansi16 => Some(Matcher::new(&ANSI_16)),
            Colors::True | Colors::None => None,
        };
        Self { colors, solids, patterns: (colors == Colors::Ansi16).then(|| Matcher::new(&PATTERNS)) }
    }

    #[inline]
    pub fn color(&mut self, rgb: Rgb) -> Color {
        match &mut self.solids {
            Some(solids) => solids.nearest(rgb).color,
            None if self.colors == Colors::True => Color::Rgb(rgb.0, rgb.1, rgb.2),
            None => Color::Reset,
        }
    }

    /// The colour of the pixel at `x`, `y` once it is reduced to the palette and dithered. With no colours, the result
    /// is its grey.
    pub fn shown(&mut self, rgb: Rgb, x: usize, y: usize) -> Rgb {
        match self.patterns.as_mut().or(self.solids.as_mut()) {
            Some(matcher) => matcher.nearest(rgb).pattern[y % 2 * 2 + x % 2],
            None if self.colors == Colors::True => rgb,
            None => {
                let gray = ((54 * u32::from(rgb.0) + 183 * u32::from(rgb.1) + 19 * u32::from(rgb.2)) >> 8) as u8;
                Rgb(gray, gray, gray)
            }
        }
    }
}
