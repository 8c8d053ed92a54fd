//! The colours and characters that a terminal can show. The link detects them, and painting uses no others.

/// How many colours there are to draw with.
///
/// ```
/// use ratatui::{buffer::Buffer, layout::Rect, style::Color, widgets::Widget};
/// use tilescroll::{Colors, Look, Map, MapView};
///
/// let mut buffer = Buffer::empty(Rect::new(0, 0, 8, 4));
/// MapView::new(Map::island(), Look { colors: Colors::Ansi256, ..Look::default() }).render(buffer.area, &mut buffer);
/// assert!(matches!(buffer[(0, 0)].bg, Color::Indexed(_)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colors {
    /// Any RGB colour.
    True,
    /// The 256-colour palette. Only indexes 16 to 255 are used, since terminal themes change the others.
    Ansi256,
    /// The sixteen named ANSI colours.
    Ansi16,
    /// No colour: characters stand for lightness and hue.
    None,
}

/// The characters that pixels are drawn with.
///
/// ```
/// use tilescroll::Glyphs;
///
/// assert_eq!((Glyphs::Half.stand_in_for('│'), Glyphs::Ascii.stand_in_for('│')), ('│', '|'));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyphs {
    /// Two pixels a cell, in every font.
    Half,
    /// 2x2 pixels a cell.
    Quad,
    /// 2x3 pixels a cell, in recent fonts.
    Sextant,
    /// 2x4 pixels a cell, in few fonts.
    Octant,
    /// ASCII only
    Ascii,
}
