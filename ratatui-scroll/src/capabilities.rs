//! What a terminal may be asked to do.

/// The shortcuts that a terminal is known to get right. The default has only what all terminals do alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The terminal has scroll regions, and deletes and inserts characters. Without this, cells are painted in reading
    /// order.
    pub shift: bool,
    /// Erasing fills with the current background colour (BCE). GNU screen does not.
    pub erase: bool,
    /// With autowrap off, the cursor stays in the last column, and the next character goes there too. Zellij drops it.
    pub last_column: bool,
    /// A line feed may scroll a region that starts at the top row. xterm.js can take that for a scroll into history,
    /// and then moves the wrong rows once its window has grown.
    pub line_feed: bool,
    /// `REP` repeats block glyphs, and not only ASCII.
    pub repeat: bool,
    /// A `REP` may end in the last column. WezTerm then goes on to the next row, or scrolls.
    pub repeat_to_edge: bool,
    /// `REP` repeats characters above U+FFFF, such as sextants. Windows Terminal repeats half of one.
    pub repeat_astral: bool,
    /// `DECDC` and `DECIC` delete and insert whole columns of the scroll region.
    pub columns: bool,
    /// Left and right margins (`DECSLRM`) confine a scroll to some columns.
    pub margins: bool,
    /// `DECCRA` copies rectangles.
    pub copy: bool,
}

impl Capabilities {
    /// Nothing but cursor moves and colours.
    pub const PLAIN: Self = Self {
        shift: false,
        erase: false,
        last_column: false,
        line_feed: false,
        repeat: false,
        repeat_to_edge: false,
        repeat_astral: false,
        columns: false,
        margins: false,
        copy: false,
    };

    /// Whether `REP` may repeat this symbol, which is one character.
    #[inline]
    pub(crate) fn repeats(self, symbol: &str) -> bool {
        // In UTF-8, the characters above U+FFFF are those of four bytes.
        self.repeat && (self.repeat_astral || symbol.len() < 4)
    }
}

impl Default for Capabilities {
    fn default() -> Self {
        Self { shift: true, ..Self::PLAIN }
    }
}
