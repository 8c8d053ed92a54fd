//! Writes kitty's graphics protocol, as far as placeholders need it.

use std::io::Write;
use std::num::NonZeroU16;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use base64::Engine;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use ratatui::buffer::{Cell, CellDiffOption};
use ratatui::layout::Size;
use ratatui::style::Color;

use crate::geometry::{BLOCK_COLUMNS, BLOCK_ROWS};

/// A cell whose text starts with this shows a part of a picture.
const PLACEHOLDER: char = '\u{10eeee}';

/// Asks whether a picture of one pixel would be taken. It is not stored.
pub(crate) const SUPPORT_QUERY: &[u8] = b"\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\";
/// One command may carry this many bytes, which is 4,096 bytes in base64.
const CHUNK_BYTES: usize = 3072;

/// This is the start of the protocol's list of combining marks. A mark stands for its place in the list.
#[rustfmt::skip]
const MARK_RANGES: [RangeInclusive<char>; 26] = [
    '\u{305}'..='\u{305}', '\u{30d}'..='\u{30e}', '\u{310}'..='\u{310}', '\u{312}'..='\u{312}', '\u{33d}'..='\u{33f}',
    '\u{346}'..='\u{346}', '\u{34a}'..='\u{34c}', '\u{350}'..='\u{352}', '\u{357}'..='\u{357}', '\u{35b}'..='\u{35b}',
    '\u{363}'..='\u{36f}', '\u{483}'..='\u{487}', '\u{592}'..='\u{595}', '\u{597}'..='\u{599}', '\u{59c}'..='\u{5a1}',
    '\u{5a8}'..='\u{5a9}', '\u{5ab}'..='\u{5ac}', '\u{5af}'..='\u{5af}', '\u{5c4}'..='\u{5c4}', '\u{610}'..='\u{617}',
    '\u{657}'..='\u{65b}', '\u{65d}'..='\u{65e}', '\u{6d6}'..='\u{6dc}', '\u{6df}'..='\u{6e2}', '\u{6e4}'..='\u{6e4}',
    '\u{6e7}'..='\u{6e8}',
];
static MARKS: LazyLock<Vec<char>> = LazyLock::new(|| MARK_RANGES.into_iter().flatten().collect());

/// Palette colours from this one on name pictures, since multiplexers may change the first sixteen and RGB colours.
const FIRST_COLOR: usize = 16;
pub(super) const IDS_PER_PAGE: usize = 256 - FIRST_COLOR;
pub(super) const PAGES: usize = 80;

/// How commands reach the terminal that draws the pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Direct,
    /// tmux passes on a command that is wrapped for it, if `allow-passthrough` is set.
    ThroughTmux,
}

impl Route {
    pub fn write(self, command: &[u8], out: &mut Vec<u8>) {
        if self == Self::Direct {
            return out.extend_from_slice(command);
        }
        out.extend_from_slice(b"\x1bPtmux;");
        for &byte in command {
            out.extend(std::iter::repeat_n(byte, if byte == 0x1b { 2 } else { 1 }));
        }
        out.extend_from_slice(b"\x1b\\");
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PictureId {
    /// A third mark gives this top byte of the id. Page 0 needs no mark.
    page: u8,
    /// The foreground colour gives this low byte of the id.
    color: u8,
}

impl PictureId {
    /// Counts through the ids that can be written, and then starts again.
    pub(super) fn nth(index: usize) -> Self {
        Self { page: (index / IDS_PER_PAGE % PAGES) as u8, color: (FIRST_COLOR + index % IDS_PER_PAGE) as u8 }
    }

    fn number(self) -> u32 {
        u32::from_be_bytes([self.page, 0, 0, self.color])
    }

    /// Returns the cell that shows one part of the picture. The protocol lets a run leave out marks, but with all of
    /// them a cell means the same wherever a shift leaves it.
    pub fn cell(self, column: usize, row: usize) -> Cell {
        let page = (self.page > 0).then(|| MARKS[usize::from(self.page)]);
        let mut bytes = [0; 10];
        let mut length = 0;
        for character in [PLACEHOLDER, MARKS[row], MARKS[column]].into_iter().chain(page) {
            length += character.encode_utf8(&mut bytes[length..]).len();
        }
        let mut cell = Cell::EMPTY;
        cell.set_symbol(str::from_utf8(&bytes[..length]).expect("these are whole characters"));
        cell.fg = Color::Indexed(self.color);
        cell.diff_option = CellDiffOption::ForcedWidth(NonZeroU16::MIN);
        cell
    }

    /// Stores a picture of one block, in place of any that had this id. Terminals scale pictures badly, so it must
    /// have exactly the pixels of its cells.
    pub(super) fn upload(self, rgb: &[u8], cell: Size, route: Route, out: &mut Vec<u8>) {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
        let packed = encoder.write_all(rgb).and_then(|()| encoder.finish()).expect("a Vec takes any write");
        let width = BLOCK_COLUMNS * usize::from(cell.width);
        let height = BLOCK_ROWS * usize::from(cell.height);
        // These keys transmit RGB that is packed with zlib, and place it for placeholders. Without an id for the
        // placement (`p`), Ghostty adds one more for each upload, and searches them all on every frame.
        let mut keys =
            format!("a=T,U=1,p=1,c={BLOCK_COLUMNS},r={BLOCK_ROWS},i={},f=24,s={width},v={height},o=z,", self.number());
        let mut chunks = packed.chunks(CHUNK_BYTES).peekable();
        while let Some(chunk) = chunks.next() {
            let more = match chunks.peek() {
                Some(_) => ",m=1",
                None if packed.len() > CHUNK_BYTES => ",m=0",
                None => "",
            };
            let payload = base64::engine::general_purpose::STANDARD.encode(chunk);
            // `q=2` asks for no answer.
            route.write(format!("\x1b_G{keys}q=2{more};{payload}\x1b\\").as_bytes(), out);
            keys.clear();
        }
    }

    /// Deletes one picture. Leaving the alternate screen frees nothing, and deleting a range of ids goes wrong in
    /// Ghostty 1.3.
    pub(super) fn delete(self, route: Route, out: &mut Vec<u8>) {
        route.write(format!("\x1b_Ga=d,d=I,i={},q=2\x1b\\", self.number()).as_bytes(), out);
    }
}
