//! Keeps the pixels of picture cells, until they have been sent.
//!
//! A picture cell's symbol is the placeholder character, the name of its pixels, and the glyph that it has replaced. So
//! the encoder shifts and diffs it by its pixels, and the glyph is at hand if the link has no room for those.

use std::hash::BuildHasher;
use std::num::NonZeroU16;

use base64::Engine;
use foldhash::{HashMap, HashSet};
use ratatui::buffer::{Cell, CellDiffOption};
use ratatui::layout::Size;

use crate::geometry::{BLOCK_CELLS, BLOCK_COLUMNS};

const PREFIX: &str = "\u{10eeee}";
const NAME_LENGTH: usize = 11;
/// When the pixels take more bytes than this, those that are out of view are dropped.
const MOST_BYTES: usize = 64 << 20;

/// A 64-bit hash of a cell's pixels, in base64.
pub(super) type Name = [u8; NAME_LENGTH];

/// Returns the name of a cell's pixels, if it is a picture cell.
pub(super) fn name_of(cell: &Cell) -> Option<Name> {
    cell.symbol().strip_prefix(PREFIX)?.as_bytes().first_chunk().copied()
}

/// Returns the cell that a picture cell has replaced.
pub(super) fn glyph_of(picture: &Cell) -> Cell {
    let mut glyph = picture.clone();
    glyph.set_symbol(glyph_symbol(picture));
    glyph
}

/// Whether `shown` is the cell that a picture cell has replaced.
pub(super) fn is_glyph_of(picture: &Cell, shown: &Cell) -> bool {
    let symbol = glyph_symbol(picture);
    shown.symbol() == symbol
        && (shown.fg == picture.fg || symbol == " ")
        && shown.bg == picture.bg
        && shown.modifier == picture.modifier
        && shown.diff_option != CellDiffOption::AlwaysUpdate
}

fn glyph_symbol(picture: &Cell) -> &str {
    picture.symbol().get(PREFIX.len() + NAME_LENGTH..).unwrap_or(" ")
}

struct Block {
    key: u64,
    names: [Name; BLOCK_CELLS],
    /// The block was last in view in the frame with this number.
    used_in: u64,
}

#[derive(Default)]
pub(super) struct CellStore {
    /// A cell has this size in pixels.
    pub cell_size: Size,
    blocks: Vec<Block>,
    slot_by_key: HashMap<u64, usize>,
    /// Each cell's pixels are RGB, row by row.
    pixels: HashMap<Name, Box<[u8]>>,
    /// This many blocks were in view when the others were last dropped.
    kept_blocks: usize,
    frame: u64,
    /// Symbols are put together here, so that none needs memory of its own.
    symbol: String,
}

impl CellStore {
    pub fn new(cell_size: Size) -> Self {
        Self { cell_size, ..Self::default() }
    }

    pub fn find(&mut self, key: u64) -> Option<usize> {
        let slot = *self.slot_by_key.get(&key)?;
        self.blocks[slot].used_in = self.frame;
        Some(slot)
    }

    /// Cuts a block's pixels into cells, and returns the block's slot.
    pub fn add(&mut self, key: u64, rgb: &[u8]) -> usize {
        let (row_bytes, height) = (3 * usize::from(self.cell_size.width), usize::from(self.cell_size.height));
        let mut pixels = Vec::with_capacity(row_bytes * height);
        let names = std::array::from_fn(|cell| {
            pixels.clear();
            for row in rgb.chunks(BLOCK_COLUMNS * row_bytes).skip(cell / BLOCK_COLUMNS * height).take(height) {
                pixels.extend_from_slice(&row[cell % BLOCK_COLUMNS * row_bytes..][..row_bytes]);
            }
            let hash = foldhash::quality::FixedState::default().hash_one(&pixels);
            let mut name = [0; NAME_LENGTH];
            let encoded = base64::engine::general_purpose::STANDARD_NO_PAD.encode_slice(hash.to_le_bytes(), &mut name);
            encoded.expect("a name has room for eight bytes");
            self.pixels.entry(name).or_insert_with(|| pixels.as_slice().into());
            name
        });
        self.slot_by_key.insert(key, self.blocks.len());
        self.blocks.push(Block { key, names, used_in: self.frame });
        self.blocks.len() - 1
    }

    /// Turns a glyph into the picture cell at one place of a block.
    pub fn write(&mut self, slot: usize, column: usize, row: usize, cell: &mut Cell) {
        let name = &self.blocks[slot].names[row * BLOCK_COLUMNS + column];
        self.symbol.clear();
        self.symbol.extend([PREFIX, str::from_utf8(name).expect("base64 is ASCII"), cell.symbol()]);
        cell.set_symbol(&self.symbol);
        cell.diff_option = CellDiffOption::ForcedWidth(NonZeroU16::MIN);
    }

    pub fn pixels_of(&self, cell: &Cell) -> Option<&[u8]> {
        self.pixels.get(&name_of(cell)?).map(Box::as_ref)
    }

    /// Begins a frame. If the store has grown too large, it keeps only what the last frame used.
    pub fn begin_frame(&mut self) {
        let cell_bytes = 3 * self.cell_size.area() as usize;
        let bytes = self.pixels.len() * cell_bytes + self.blocks.len() * size_of::<Block>();
        if bytes > MOST_BYTES && self.blocks.len() > 2 * self.kept_blocks {
            self.blocks.retain(|block| block.used_in == self.frame);
            self.kept_blocks = self.blocks.len();
            self.slot_by_key = self.blocks.iter().enumerate().map(|(slot, block)| (block.key, slot)).collect();
            let names = HashSet::from_iter(self.blocks.iter().flat_map(|block| &block.names));
            self.pixels.retain(|name, _| names.contains(name));
        }
        self.frame += 1;
    }
}
