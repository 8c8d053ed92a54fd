//! The terminal's current colours and attributes, and the shortest way to change them.

use ratatui_core::buffer::Cell;
use ratatui_core::style::{Color, Modifier};

/// Each modifier, with the SGR codes that turn it on and off. Some share the code that turns them off.
const MODIFIERS: [(Modifier, u8, u8); 9] = [
    (Modifier::BOLD, 1, 22),
    (Modifier::DIM, 2, 22),
    (Modifier::ITALIC, 3, 23),
    (Modifier::UNDERLINED, 4, 24),
    (Modifier::SLOW_BLINK, 5, 25),
    (Modifier::RAPID_BLINK, 6, 25),
    (Modifier::REVERSED, 7, 27),
    (Modifier::HIDDEN, 8, 28),
    (Modifier::CROSSED_OUT, 9, 29),
];

/// A colour in one word: its kind in the top byte, and its value below. The default colour is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct PackedColor(pub u32);

impl PackedColor {
    // Each kind's number is about how many bytes its parameters take, so that pricing a colour is only a shift.
    const NAMED: u32 = 3 << 24;
    const INDEXED: u32 = 9 << 24;
    const RGB: u32 = 16 << 24;
    const KIND: u32 = 0xff << 24;

    #[inline]
    pub fn of(color: Color) -> Self {
        // RGB, indexed and default colours are tested in turn, which is faster than a jump table for pictures that have
        // only those.
        if let Color::Rgb(r, g, b) = color {
            return Self(Self::RGB | u32::from_le_bytes([r, g, b, 0]));
        }
        if let Color::Indexed(index) = color {
            return Self(Self::INDEXED | u32::from(index));
        }
        if let Color::Reset = color { Self(0) } else { Self::named(color) }
    }

    /// Packs a named colour. The value is the SGR code that selects the colour as a foreground.
    fn named(color: Color) -> Self {
        let code = match color {
            Color::Black => 30,
            Color::Red => 31,
            Color::Green => 32,
            Color::Yellow => 33,
            Color::Blue => 34,
            Color::Magenta => 35,
            Color::Cyan => 36,
            Color::Gray => 37,
            Color::DarkGray => 90,
            Color::LightRed => 91,
            Color::LightGreen => 92,
            Color::LightYellow => 93,
            Color::LightBlue => 94,
            Color::LightMagenta => 95,
            Color::LightCyan => 96,
            Color::White => 97,
            Color::Reset | Color::Rgb(..) | Color::Indexed(_) => return Self(0),
        };
        Self(Self::NAMED | code)
    }

    /// Packs a colour as [`Self::of`] does, but a named one by its index in the palette.
    fn indexed(color: Color) -> Self {
        let packed = Self::of(color);
        let code = packed.0 & 0xff;
        match packed.0 & Self::KIND {
            Self::NAMED => Self(Self::INDEXED | if code < 90 { code - 30 } else { code - 90 + 8 }),
            _ => packed,
        }
    }

    /// About how many bytes the colour's SGR parameters take.
    #[inline]
    pub fn length(self) -> usize {
        (self.0.max(Self::NAMED) >> 24) as usize
    }

    /// Writes the colour's SGR parameters. `layer` is 0 for the foreground, 10 for the background and 20 for the
    /// underline.
    #[inline]
    fn write(self, layer: u8, out: &mut Vec<u8>) {
        let [first, second, third, _] = self.0.to_le_bytes();
        match self.0 & Self::KIND {
            Self::RGB => {
                out.extend_from_slice(&[b'3' + layer / 10, b'8', b';', b'2', b';']);
                [first, second, third].into_iter().for_each(|channel| parameter(channel, out));
            }
            Self::INDEXED => [38 + layer, 5, first].into_iter().for_each(|value| parameter(value, out)),
            Self::NAMED => parameter(first + layer, out),
            _ => parameter(39 + layer, out),
        }
    }
}

/// Writes a number and a semicolon, without a branch on its length.
#[inline]
fn parameter(value: u8, out: &mut Vec<u8>) {
    let unused = usize::from(value < 100) + usize::from(value < 10);
    let digits = u32::from_le_bytes([b'0' + value / 100, b'0' + value / 10 % 10, b'0' + value % 10, b';']);
    out.extend_from_slice(&(digits >> (8 * unused)).to_le_bytes());
    out.truncate(out.len() - unused);
}

/// The colours and attributes that a terminal prints with.
///
/// ```
/// use ratatui::{buffer::Cell, style::Color};
/// use ratatui_scroll::stream::Pen;
///
/// let (mut pen, mut out) = (Pen::DEFAULT, Vec::new());
/// pen.change(Pen::of(Cell::new("x").set_fg(Color::Red)), &mut out);
/// pen.change(Pen::DEFAULT, &mut out);
/// assert_eq!(out, b"\x1b[31m\x1b[m");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pen {
    /// The foreground, or `None` where any will do, as for a blank.
    pub(crate) fg: Option<PackedColor>,
    pub(crate) bg: PackedColor,
    /// The underline's colour. It is never a named colour, since terminals have no codes for named underline colours.
    pub(crate) underline: PackedColor,
    pub(crate) modifier: Modifier,
}

impl Pen {
    /// The pen after a reset (SGR 0): default colours and no attributes.
    pub const DEFAULT: Self =
        Self { fg: Some(PackedColor(0)), bg: PackedColor(0), underline: PackedColor(0), modifier: Modifier::empty() };

    /// Returns the pen that a cell must be printed with. The pen of a blank accepts any foreground.
    #[inline]
    pub fn of(cell: &Cell) -> Self {
        let is_blank = cell.modifier.is_empty() && cell.symbol() == " ";
        // Some terminals brighten a named colour in bold. ratatui's backends send the index, which stays as it is.
        let fg = || {
            if cell.modifier.contains(Modifier::BOLD) {
                PackedColor::indexed(cell.fg)
            } else {
                PackedColor::of(cell.fg)
            }
        };
        let has_underline_color = !is_blank && cell.underline_color != Color::Reset;
        Self {
            fg: (!is_blank).then(fg),
            bg: PackedColor::of(cell.bg),
            underline: if has_underline_color { PackedColor::indexed(cell.underline_color) } else { PackedColor(0) },
            modifier: cell.modifier,
        }
    }

    /// Whether erasing or shifting with this pen leaves plain blanks. With a background, terminals disagree.
    #[inline]
    pub(crate) fn leaves_plain_blanks(self) -> bool {
        self.bg == Self::DEFAULT.bg && self.has_style_of(Self::DEFAULT)
    }

    /// Whether all but the foreground and the background is the same.
    #[inline]
    fn has_style_of(self, other: Self) -> bool {
        self.modifier == other.modifier && self.underline == other.underline
    }

    /// One pen that can print the cells of both `self` and `other`, if there is one.
    #[inline]
    pub(crate) fn shared(self, other: Self) -> Option<Self> {
        let agree =
            self.bg == other.bg && self.has_style_of(other) && self.fg.zip(other.fg).is_none_or(|(a, b)| a == b);
        agree.then_some(Self { fg: self.fg.or(other.fg), ..self })
    }

    /// About how many bytes [`Self::change`] would write.
    #[inline]
    pub(crate) fn distance(self, to: Self) -> usize {
        let fg = to.fg.filter(|&fg| self.fg != Some(fg)).map_or(0, PackedColor::length);
        let parameters =
            fg + if self.bg == to.bg { 0 } else { to.bg.length() } + if self.has_style_of(to) { 0 } else { 4 };
        if parameters == 0 { 0 } else { parameters + 2 }
    }

    /// Appends to `out` the SGR sequence that changes this pen into `to`, and updates this pen to match. Only what
    /// differs is written, so the foreground may stay if `to` accepts any.
    #[inline]
    pub fn change(&mut self, to: Self, out: &mut Vec<u8>) {
        let target = Self { fg: to.fg.or(self.fg), ..to };
        if target == *self {
            return;
        }
        if Self::DEFAULT.shared(to).is_some() {
            *self = Self::DEFAULT;
            return out.extend_from_slice(b"\x1b[m");
        }
        out.extend_from_slice(b"\x1b[");
        if self.has_style_of(to) {
            self.write_colors(to, out);
        } else {
            self.write_shorter_style(to, out);
        }
        out.pop();
        out.push(b'm');
    }

    /// Turns off what `to` lacks, or resets everything and starts again, whichever is shorter.
    #[cold]
    fn write_shorter_style(&mut self, to: Self, out: &mut Vec<u8>) {
        let start = out.len();
        let mut after_reset = Self::DEFAULT;
        parameter(0, out);
        after_reset.write_style(to, out);
        let middle = out.len();
        self.write_style(to, out);
        if out.len() - middle < middle - start {
            out.drain(start..middle);
        } else {
            out.truncate(middle);
            *self = after_reset;
        }
    }

    fn write_style(&mut self, to: Self, out: &mut Vec<u8>) {
        for (modifier, _, off) in MODIFIERS {
            if (self.modifier - to.modifier).contains(modifier) {
                parameter(off, out);
                MODIFIERS.iter().filter(|other| other.2 == off).for_each(|other| self.modifier -= other.0);
            }
        }
        let added = MODIFIERS.iter().filter(|(modifier, ..)| (to.modifier - self.modifier).contains(*modifier));
        added.for_each(|(_, on, _)| parameter(*on, out));
        let underline = self.underline;
        self.write_colors(to, out);
        if to.underline != underline {
            to.underline.write(20, out);
        }
    }

    /// Writes the foreground and background that differ. As the last step of every change, it also records `to` as the
    /// current pen.
    #[inline]
    fn write_colors(&mut self, to: Self, out: &mut Vec<u8>) {
        if let Some(fg) = to.fg.filter(|&fg| self.fg != Some(fg)) {
            fg.write(0, out);
        }
        if to.bg != self.bg {
            to.bg.write(10, out);
        }
        *self = Self { fg: to.fg.or(self.fg), ..to };
    }
}
