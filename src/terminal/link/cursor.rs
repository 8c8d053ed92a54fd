//! Shows the terminal's cursor where a frame asks for it, and hides it otherwise.

use std::io::Write;

use ratatui::layout::Position;

#[derive(Default)]
pub(super) struct Cursor {
    /// Where the newest frame wants the cursor. `None` hides it.
    pub wanted: Option<Position>,
    shown: Option<Position>,
}

impl Cursor {
    /// Outputs the bytes of a piece of a frame, and leaves the cursor as it is wanted. The cursor is hidden while the
    /// cells are painted, or it would flicker across them. Returns whether this has moved the cursor after the piece.
    pub fn write_around(&mut self, piece: &[u8], out: &mut Vec<u8>) -> bool {
        if piece.is_empty() && self.shown == self.wanted {
            return false;
        }
        if std::mem::replace(&mut self.shown, self.wanted).is_some() {
            out.extend_from_slice(b"\x1b[?25l");
        }
        out.extend_from_slice(piece);
        let Some(Position { x, y }) = self.wanted else { return false };
        write!(out, "\x1b[{};{}H\x1b[?25h", y + 1, x + 1).expect("a Vec takes any write");
        true
    }
}
