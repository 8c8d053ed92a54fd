//! What an Aseprite file holds, as far as drawing needs it. Pixels stay packed in the file until they are drawn.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::blend::BlendMode;
use super::palette::ColorTable;

pub(super) struct Sprite<'a> {
    pub header: Header,
    /// The layers are listed from the bottom up. Groups count as layers, and come before their children.
    pub layers: Vec<Layer>,
    /// The tilesets are keyed by their ids.
    pub tilesets: BTreeMap<u32, Tileset<'a>>,
    pub frames: Vec<Frame<'a>>,
}

pub(super) struct Header {
    /// The number of frames is at least 1.
    pub frame_count: u32,
    /// The canvas, which is at least 1x1.
    pub size: Size,
    pub color_mode: ColorMode,
    /// Old files leave a layer's opacity at 0, and mean opaque.
    pub layers_have_opacity: bool,
    pub groups_have_opacity: bool,
    pub transparent_index: u8,
}

/// Both sides fit in 16 bits, so the product of two sides fits in 32.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}

#[derive(Clone, Copy)]
pub(super) enum ColorMode {
    Rgba,
    Grayscale,
    Indexed,
}

impl ColorMode {
    pub fn bytes_per_pixel(self) -> usize {
        match self {
            Self::Rgba => 4,
            Self::Grayscale => 2,
            Self::Indexed => 1,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Layer {
    /// This flag is false for a hidden layer, a reference layer, and every layer in a hidden group.
    pub is_drawn: bool,
    pub is_background: bool,
    pub blend_mode: BlendMode,
    /// The opacity is already multiplied by that of the groups around the layer.
    pub opacity: u8,
    /// Only a tilemap layer has a tileset.
    pub tileset_id: Option<u32>,
}

pub(super) struct Tileset<'a> {
    pub tile_count: u32,
    pub tile_size: Size,
    /// The tiles, one below another. `None` if they are kept in another file.
    pub pixels: Option<Packed<'a>>,
}

pub(super) struct Frame<'a> {
    /// The cels are keyed by the index of their layer.
    pub cels: BTreeMap<u16, Cel<'a>>,
    /// The palette is shared with the frame before, unless this frame changes it.
    pub palette: Rc<ColorTable>,
}

pub(super) struct Cel<'a> {
    pub layer_index: u16,
    pub left: i16,
    pub top: i16,
    pub opacity: u8,
    /// How many layers up the cel is moved.
    pub z_index: i16,
    pub content: CelContent<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum CelContent<'a> {
    Image { size: Size, pixels: Packed<'a> },
    Tilemap(Tilemap<'a>),
}

/// A grid of 32-bit cells. The masks say what a cell's bits mean.
#[derive(Clone, Copy)]
pub(super) struct Tilemap<'a> {
    /// The size is counted in tiles.
    pub size: Size,
    pub tile_id_mask: u32,
    pub x_flip_mask: u32,
    pub y_flip_mask: u32,
    pub diagonal_flip_mask: u32,
    pub cells: Packed<'a>,
}

/// Pixels or cells, row by row, as they lie in the file.
#[derive(Clone, Copy)]
pub(super) enum Packed<'a> {
    Raw(&'a [u8]),
    Zlib(&'a [u8]),
}
