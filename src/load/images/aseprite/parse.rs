//! Reads the structure of an Aseprite file: a header, then frames, each of which is a list of chunks.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};

use super::DAMAGED;
use super::blend::{BlendMode, multiply_alpha};
use super::fields::Fields;
use super::palette::{ChannelDepth, ColorTable};
use super::sprite::{Cel, CelContent, ColorMode, Frame, Header, Layer, Packed, Sprite, Tilemap, Tileset};

pub(super) const HEADER_LENGTH: usize = 128;
const FRAME_SIGNATURE: u16 = 0xf1fa;

const OLD_PALETTE_CHUNK: u16 = 0x0004;
const OLD_SIX_BIT_PALETTE_CHUNK: u16 = 0x0011;
const LAYER_CHUNK: u16 = 0x2004;
const CEL_CHUNK: u16 = 0x2005;
const PALETTE_CHUNK: u16 = 0x2019;
const TILESET_CHUNK: u16 = 0x2023;

pub(super) fn sprite(bytes: &[u8]) -> Result<Sprite<'_>> {
    let mut file = Fields::new(bytes);
    let header = read_header(Fields::new(file.bytes(HEADER_LENGTH)?))?;
    let mut parser = Parser {
        sprite: Sprite { header, layers: Vec::new(), tilesets: BTreeMap::new(), frames: Vec::new() },
        palette: Rc::new(ColorTable::transparent()),
        ancestors: Vec::new(),
    };
    for _ in 0..parser.sprite.header.frame_count {
        parser.add_frame(file.block()?)?;
    }
    Ok(parser.sprite)
}

fn read_header(mut fields: Fields) -> Result<Header> {
    const LAYERS_HAVE_OPACITY: u32 = 1;
    const GROUPS_HAVE_OPACITY: u32 = 2;

    fields.skip(6)?; // The file's length and signature.
    let frame_count = fields.u16()?.into();
    let size = fields.size()?;
    ensure!(frame_count > 0 && size.area() > 0, DAMAGED);
    let color_mode = match fields.u16()? {
        32 => ColorMode::Rgba,
        16 => ColorMode::Grayscale,
        8 => ColorMode::Indexed,
        depth => bail!("an Aseprite file cannot have {depth} bits in a pixel"),
    };
    let flags = fields.u32()?;
    fields.skip(10)?; // The animation's speed, and reserved bytes.
    Ok(Header {
        frame_count,
        size,
        color_mode,
        layers_have_opacity: flags & LAYERS_HAVE_OPACITY != 0,
        groups_have_opacity: flags & GROUPS_HAVE_OPACITY != 0,
        transparent_index: fields.u8()?,
    })
}

struct Parser<'a> {
    sprite: Sprite<'a>,
    /// The palette as the chunks so far have left it.
    palette: Rc<ColorTable>,
    /// The last layer read, after the groups around it. A layer gives only its depth, so its group is found here.
    ancestors: Vec<Layer>,
}

impl<'a> Parser<'a> {
    fn add_frame(&mut self, mut frame: Fields<'a>) -> Result<()> {
        ensure!(frame.u16()? == FRAME_SIGNATURE, DAMAGED);
        let old_chunk_count = frame.u16()?;
        frame.skip(4)?; // The duration, and reserved bytes.
        let chunk_count = match frame.u32()? {
            0 => old_chunk_count.into(),
            count => count,
        };
        let mut cels = BTreeMap::new();
        for _ in 0..chunk_count {
            let mut chunk = frame.block()?;
            match chunk.u16()? {
                LAYER_CHUNK => self.add_layer(chunk)?,
                TILESET_CHUNK => self.add_tileset(chunk)?,
                CEL_CHUNK => {
                    let cel = self.read_cel(chunk)?;
                    cels.insert(cel.layer_index, cel);
                }
                PALETTE_CHUNK => self.palette_mut().apply_new_chunk(chunk)?,
                OLD_PALETTE_CHUNK => self.palette_mut().apply_old_chunk(chunk, ChannelDepth::EightBits)?,
                OLD_SIX_BIT_PALETTE_CHUNK => self.palette_mut().apply_old_chunk(chunk, ChannelDepth::SixBits)?,
                // Colour profiles, tags, slices and user data are not needed to draw.
                _ => {}
            }
        }
        self.sprite.frames.push(Frame { cels, palette: Rc::clone(&self.palette) });
        Ok(())
    }

    /// Earlier frames keep the palette that they had.
    fn palette_mut(&mut self) -> &mut ColorTable {
        Rc::make_mut(&mut self.palette)
    }

    fn add_layer(&mut self, mut chunk: Fields) -> Result<()> {
        const VISIBLE: u16 = 1;
        const BACKGROUND: u16 = 8;
        const REFERENCE: u16 = 64;
        const GROUP_LAYER: u16 = 1;
        const TILEMAP_LAYER: u16 = 2;

        let flags = chunk.u16()?;
        let kind = chunk.u16()?;
        let depth = chunk.u16()?;
        chunk.skip(4)?; // An unused size.
        let blend_mode = BlendMode::from_number(chunk.u16()?)?;
        let opacity = chunk.u8()?;
        chunk.skip(3)?; // Reserved.
        chunk.skip_string()?; // The name.

        let header = &self.sprite.header;
        let has_opacity = if kind == GROUP_LAYER { header.groups_have_opacity } else { header.layers_have_opacity };
        let mut layer = Layer {
            is_drawn: flags & VISIBLE != 0 && flags & REFERENCE == 0,
            is_background: flags & BACKGROUND != 0,
            blend_mode,
            opacity: if has_opacity { opacity } else { u8::MAX },
            tileset_id: if kind == TILEMAP_LAYER { Some(chunk.u32()?) } else { None },
        };
        self.ancestors.truncate(depth.into());
        if let Some(group) = self.ancestors.last() {
            layer.is_drawn &= group.is_drawn;
            layer.opacity = multiply_alpha(layer.opacity, group.opacity);
        }
        self.ancestors.push(layer);
        self.sprite.layers.push(layer);
        Ok(())
    }

    fn add_tileset(&mut self, mut chunk: Fields<'a>) -> Result<()> {
        const NAMES_ANOTHER_FILE: u32 = 1;
        const HAS_PIXELS: u32 = 2;

        let id = chunk.u32()?;
        let flags = chunk.u32()?;
        let tile_count = chunk.u32()?;
        let tile_size = chunk.size()?;
        chunk.skip(16)?; // The number that the editor shows for the first tile, and reserved bytes.
        chunk.skip_string()?; // The name.
        if flags & NAMES_ANOTHER_FILE != 0 {
            chunk.skip(8)?;
        }
        let mut pixels = None;
        if flags & HAS_PIXELS != 0 {
            let length = chunk.u32()?;
            pixels = Some(Packed::Zlib(chunk.bytes(length as usize)?));
        }
        self.sprite.tilesets.insert(id, Tileset { tile_count, tile_size, pixels });
        Ok(())
    }

    fn read_cel(&self, mut chunk: Fields<'a>) -> Result<Cel<'a>> {
        const RAW_IMAGE: u16 = 0;
        const LINK: u16 = 1;
        const COMPRESSED_IMAGE: u16 = 2;
        const TILEMAP: u16 = 3;

        let layer_index = chunk.u16()?;
        let left = chunk.i16()?;
        let top = chunk.i16()?;
        let opacity = chunk.u8()?;
        let kind = chunk.u16()?;
        let z_index = chunk.i16()?;
        chunk.skip(5)?; // Reserved.
        let content = match kind {
            RAW_IMAGE => CelContent::Image { size: chunk.size()?, pixels: Packed::Raw(chunk.rest()) },
            COMPRESSED_IMAGE => CelContent::Image { size: chunk.size()?, pixels: Packed::Zlib(chunk.rest()) },
            TILEMAP => CelContent::Tilemap(read_tilemap(chunk)?),
            LINK => {
                // Only earlier frames have been read, so links cannot form a loop.
                let frame = self.sprite.frames.get(usize::from(chunk.u16()?)).context(DAMAGED)?;
                frame.cels.get(&layer_index).context(DAMAGED)?.content
            }
            _ => bail!("the Aseprite file has a cel of the unknown type {kind}"),
        };
        Ok(Cel { layer_index, left, top, opacity, z_index, content })
    }
}

fn read_tilemap(mut chunk: Fields<'_>) -> Result<Tilemap<'_>> {
    let size = chunk.size()?;
    let cell_bits = chunk.u16()?;
    ensure!(cell_bits == 32, "an Aseprite tilemap cannot have {cell_bits} bits in a cell");
    let tile_id_mask = chunk.u32()?;
    let x_flip_mask = chunk.u32()?;
    let y_flip_mask = chunk.u32()?;
    let diagonal_flip_mask = chunk.u32()?;
    chunk.skip(10)?; // Reserved.
    Ok(Tilemap { size, tile_id_mask, x_flip_mask, y_flip_mask, diagonal_flip_mask, cells: Packed::Zlib(chunk.rest()) })
}
