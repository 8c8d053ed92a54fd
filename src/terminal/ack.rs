//! These queries serve as acknowledgements. A terminal answers in order, so an answer shows that it has read all that
//! came before the query.

use std::io::Write;

use super::decoder::Answer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AckQuery {
    /// This asks for the cursor's position (DSR 6), which has the shortest answer.
    Cursor,
    /// This asks for the primary device attributes (DA1).
    Attributes,
    /// This asks for a colour of the palette (OSC 4). tmux answers the other two itself, but from 3.6 it passes this
    /// one on to the user's terminal. The index serves as a sequence number.
    Palette(u8),
}

impl AckQuery {
    pub fn write(self, out: &mut Vec<u8>) {
        match self {
            Self::Cursor => out.extend_from_slice(b"\x1b[6n"),
            Self::Attributes => out.extend_from_slice(b"\x1b[c"),
            Self::Palette(index) => write!(out, "\x1b]4;{index};?\x1b\\").expect("a Vec takes any write"),
        }
    }

    pub fn answered_by(answer: &Answer) -> Option<Self> {
        match *answer {
            Answer::Cursor { .. } => Some(Self::Cursor),
            Answer::PrimaryAttributes(_) => Some(Self::Attributes),
            Answer::Palette { index } => Some(Self::Palette(index)),
            _ => None,
        }
    }
}
