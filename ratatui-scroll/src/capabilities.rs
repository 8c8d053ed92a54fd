//! The optional escape sequences that a terminal may be sent.

/// The optional escape sequences that a terminal is known to get right, each of which saves bytes. The default has only
/// `shift`, which all terminals do alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The terminal has scroll regions (`DECSTBM`), and deletes and inserts characters (`DCH`, `ICH`). Without them
    /// nothing is shifted, and cells are painted in reading order.
    pub shift: bool,
    /// Erasing fills cells with the current background colour (BCE). GNU screen lacks that.
    pub erase: bool,
    /// With autowrap (`DECAWM`) off, the cursor stays in the last column, and the next character goes there too. Zellij
    /// drops that character.
    pub last_column: bool,
    /// A line feed may scroll a region that starts at the top row. xterm.js can take that for a scroll into history,
    /// and then moves the wrong rows once its window has grown.
    pub line_feed: bool,
    /// The repeat sequence (`REP`) works on block glyphs, and not only on ASCII.
    pub repeat: bool,
    /// A repeat (`REP`) may end in the last column. After one that does, WezTerm goes on to the next row, or scrolls.
    pub repeat_to_edge: bool,
    /// The repeat sequence (`REP`) works on characters above U+FFFF, such as sextants. Windows Terminal repeats only
    /// half of such a character.
    pub repeat_astral: bool,
    /// `DECDC` and `DECIC` delete and insert whole columns of the scroll region.
    pub columns: bool,
    /// Left and right margins (`DECSLRM`) confine a scroll to some columns.
    pub margins: bool,
    /// The terminal has rectangle copy (`DECCRA`).
    pub copy: bool,
}

impl Capabilities {
    /// The capabilities of a terminal that is sent nothing but text, cursor moves and colours.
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
