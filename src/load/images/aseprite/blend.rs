//! Aseprite's blend modes. All but the last three are those of the W3C's "Compositing and Blending", whose words
//! are used here: a *source* colour is drawn over a *backdrop*.

use anyhow::{Context, Result};

/// Red, green and blue, from 0 to 1.
type Color = [f32; 3];

#[derive(Clone, Copy)]
pub(super) enum BlendMode {
    Normal,
    /// Mixes each channel on its own. The function takes the backdrop, then the source.
    Separable(fn(f32, f32) -> f32),
    /// Mixes whole colours. The function takes the backdrop, then the source.
    NonSeparable(fn(Color, Color) -> Color),
}

/// The blend modes are listed in the order in which files number them.
const MODES: [BlendMode; 19] = [
    BlendMode::Normal,
    BlendMode::Separable(multiply),
    BlendMode::Separable(screen),
    BlendMode::Separable(overlay),
    BlendMode::Separable(f32::min), // Darken.
    BlendMode::Separable(f32::max), // Lighten.
    BlendMode::Separable(color_dodge),
    BlendMode::Separable(color_burn),
    BlendMode::Separable(hard_light),
    BlendMode::Separable(soft_light),
    BlendMode::Separable(difference),
    BlendMode::Separable(exclusion),
    BlendMode::NonSeparable(take_hue),
    BlendMode::NonSeparable(take_saturation),
    BlendMode::NonSeparable(take_color),
    BlendMode::NonSeparable(take_luminosity),
    BlendMode::Separable(add),
    BlendMode::Separable(subtract),
    BlendMode::Separable(divide),
];

impl BlendMode {
    pub fn from_number(number: u16) -> Result<Self> {
        let mode = MODES.get(usize::from(number)).copied();
        mode.with_context(|| format!("the Aseprite file has the unknown blend mode {number}"))
    }

    /// Draws one straight RGBA pixel over another.
    pub fn composite(self, backdrop: [u8; 4], mut source: [u8; 4], opacity: u8) -> [u8; 4] {
        source[3] = multiply_alpha(source[3], opacity);
        if source[3] == 0 {
            return backdrop;
        }
        let blended: Color = match self {
            Self::Normal => return over(backdrop, source),
            Self::Separable(mix) => std::array::from_fn(|i| mix(fraction(backdrop[i]), fraction(source[i]))),
            Self::NonSeparable(mix) => mix(color_of(backdrop), color_of(source)),
        };
        // Where there is no backdrop to blend with, the source keeps its own colour. The W3C moves it towards the
        // blended colour by the backdrop's alpha. Aseprite then moves it again, by the product of both alphas.
        let first_step = fraction(backdrop[3]);
        let second_step = first_step * fraction(source[3]);
        for (channel, target) in source.iter_mut().zip(blended) {
            let moved = lerp(lerp(fraction(*channel), target, first_step), target, second_step);
            *channel = (moved * 255.0).round() as u8;
        }
        over(backdrop, source)
    }
}

/// The product of two alphas, where 255 stands for 1.
pub(super) fn multiply_alpha(first: u8, second: u8) -> u8 {
    ((u16::from(first) * u16::from(second) + 127) / 255) as u8
}

/// Composites with plain alpha, in whole numbers as Aseprite does. The source must not be fully transparent.
fn over(backdrop: [u8; 4], source: [u8; 4]) -> [u8; 4] {
    if source[3] == u8::MAX {
        return source;
    }
    let alpha = source[3] + (backdrop[3] - multiply_alpha(backdrop[3], source[3]));
    let channel = |i: usize| {
        let distance = i32::from(source[i]) - i32::from(backdrop[i]);
        (i32::from(backdrop[i]) + distance * i32::from(source[3]) / i32::from(alpha)) as u8
    };
    [channel(0), channel(1), channel(2), alpha]
}

fn fraction(channel: u8) -> f32 {
    f32::from(channel) / 255.0
}

fn color_of([red, green, blue, _]: [u8; 4]) -> Color {
    [red, green, blue].map(fraction)
}

fn lerp(from: f32, to: f32, amount: f32) -> f32 {
    from + (to - from) * amount
}

fn multiply(backdrop: f32, source: f32) -> f32 {
    backdrop * source
}

fn screen(backdrop: f32, source: f32) -> f32 {
    backdrop + source - backdrop * source
}

fn overlay(backdrop: f32, source: f32) -> f32 {
    hard_light(source, backdrop)
}

fn color_dodge(backdrop: f32, source: f32) -> f32 {
    divide(backdrop, 1.0 - source)
}

fn color_burn(backdrop: f32, source: f32) -> f32 {
    1.0 - divide(1.0 - backdrop, source)
}

fn hard_light(backdrop: f32, source: f32) -> f32 {
    if source <= 0.5 { multiply(backdrop, 2.0 * source) } else { screen(backdrop, 2.0 * source - 1.0) }
}

fn soft_light(backdrop: f32, source: f32) -> f32 {
    if source <= 0.5 {
        return lerp(backdrop, backdrop * backdrop, 1.0 - 2.0 * source);
    }
    let lightest =
        if backdrop <= 0.25 { ((16.0 * backdrop - 12.0) * backdrop + 4.0) * backdrop } else { backdrop.sqrt() };
    lerp(backdrop, lightest, 2.0 * source - 1.0)
}

fn difference(backdrop: f32, source: f32) -> f32 {
    (backdrop - source).abs()
}

fn exclusion(backdrop: f32, source: f32) -> f32 {
    backdrop + source - 2.0 * backdrop * source
}

fn add(backdrop: f32, source: f32) -> f32 {
    (backdrop + source).min(1.0)
}

fn subtract(backdrop: f32, source: f32) -> f32 {
    (backdrop - source).max(0.0)
}

fn divide(backdrop: f32, source: f32) -> f32 {
    if backdrop == 0.0 { 0.0 } else { (backdrop / source).min(1.0) }
}

fn take_hue(backdrop: Color, source: Color) -> Color {
    with_luminosity(with_saturation(source, saturation(backdrop)), luminosity(backdrop))
}

fn take_saturation(backdrop: Color, source: Color) -> Color {
    with_luminosity(with_saturation(backdrop, saturation(source)), luminosity(backdrop))
}

fn take_color(backdrop: Color, source: Color) -> Color {
    with_luminosity(source, luminosity(backdrop))
}

fn take_luminosity(backdrop: Color, source: Color) -> Color {
    with_luminosity(backdrop, luminosity(source))
}

fn lowest([red, green, blue]: Color) -> f32 {
    red.min(green).min(blue)
}

fn highest([red, green, blue]: Color) -> f32 {
    red.max(green).max(blue)
}

fn luminosity([red, green, blue]: Color) -> f32 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn saturation(color: Color) -> f32 {
    highest(color) - lowest(color)
}

fn with_saturation(color: Color, target: f32) -> Color {
    let current = saturation(color);
    if current == 0.0 { [0.0; 3] } else { color.map(|channel| (channel - lowest(color)) * target / current) }
}

fn with_luminosity(color: Color, target: f32) -> Color {
    let shift = target - luminosity(color);
    let shifted = color.map(|channel| channel + shift);
    // If a channel has left the range, the colour is pulled towards the grey of that luminosity until it fits.
    let kept = if lowest(shifted) < 0.0 {
        target / (target - lowest(shifted))
    } else if highest(shifted) > 1.0 {
        (1.0 - target) / (highest(shifted) - target)
    } else {
        1.0
    };
    shifted.map(|channel| lerp(target, channel, kept))
}
