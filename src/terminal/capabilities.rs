//! What a terminal may be asked to do.

/// The savings that a terminal understands. The default is safe on all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// Scroll regions, and deleting and inserting characters. Without it, cells are painted in reading order.
    pub shift: bool,
    /// Erasing fills with the current background colour. True of nearly all but GNU screen.
    pub erase: bool,
    /// `REP` repeats any character, not only ASCII.
    pub repeat: bool,
    /// `DECCRA` copies rectangles. Use it only if the primary device attributes list both 21 and 28.
    pub copy: bool,
}

impl Capabilities {
    /// Nothing but cursor moves and colours.
    pub const PLAIN: Self = Self { shift: false, erase: false, repeat: false, copy: false };
}

impl Default for Capabilities {
    fn default() -> Self {
        Self { shift: true, ..Self::PLAIN }
    }
}
