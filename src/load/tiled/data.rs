//! This module decodes a tile layer's data, in every encoding and compression.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Context, Result, bail, ensure};
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use flate2::bufread::{GzDecoder, ZlibDecoder};

use super::document::{Node, whole_number};
use super::xml;
use crate::geometry::{Area, MapTile, Point, Size};
use crate::load::limits::Budget;
use crate::load::memory;
use crate::load::numbers;
use crate::load::place::excerpt;
use crate::map::{Grid, TileRef};

/// The tiles that a layer or a chunk declares.
pub(super) fn declared_size(node: Node, default: Size<MapTile>) -> Result<Size<MapTile>> {
    let width = node.integer("width")?.unwrap_or(default.width);
    let height = node.integer("height")?.unwrap_or(default.height);
    if width < 0 || height < 0 {
        return Err(node.error(format!("{width}x{height} tiles is not a size")));
    }
    Ok(Size::new(width, height))
}

/// Reads the grid of a finite map. The caller has counted its tiles against the limit.
pub(super) fn finite(layer: Node, size: Size<MapTile>) -> Result<Grid> {
    let Some(data) = layer.child("data").filter(|data| !matches!(data.content().trim(), "" | "null")) else {
        return Ok(Grid::sparse(Area::from_size(size)));
    };
    let mut tiles = Vec::new();
    decode(data, data, size, &mut tiles)?;
    Ok(Grid::from_rows(size.width as usize, tiles))
}

pub(super) fn chunked(data: Node, budget: &mut Budget) -> Result<Grid> {
    // The chunks are counted first, so that too many are refused before any is unpacked.
    for chunk in data.all("chunk") {
        let size = declared_size(chunk, Size::zero())?.to_u64();
        // A chunk that is not aligned takes up more of our own, which are 16x16.
        chunk.check(budget.spend(size.width.next_multiple_of(16) * size.height.next_multiple_of(16)))?;
    }
    let mut grid = Grid::unbounded();
    let mut tiles = Vec::new();
    for chunk in data.all("chunk") {
        let left = chunk.required("x")?;
        let top = chunk.required("y")?;
        let size = declared_size(chunk, Size::zero())?;
        decode(data, chunk, size, &mut tiles)?;
        for (y, row) in (top..).zip(tiles.chunks(size.width.max(1) as usize)) {
            grid.set_row(Point::new(left, y), row);
        }
    }
    Ok(grid)
}

/// Reads the content of `holder`, which is a chunk or `data` itself, spelled as `data` says.
fn decode(data: Node, holder: Node, size: Size<MapTile>, tiles: &mut Vec<TileRef>) -> Result<()> {
    let Size { width, height, .. } = size;
    let count = size.area() as usize;
    tiles.clear();
    // Unless it is packed, data has two bytes a tile at least. Reading may run a little past the count.
    let most = if data.text("compression").is_some() { count } else { count.min(holder.content().len() / 2) };
    holder.check(memory::reserve(tiles, most + 64))?;
    let too_many = || format!("the data has more tiles than the {width}x{height} that are declared");
    let content = holder.content();
    if let Some(list) = content.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(|_| holder.is_json()) {
        csv(holder, list, count, tiles)?;
    } else if holder.is_json() || data.text("encoding").is_some() {
        let text = if holder.is_json() { holder.check(json_string(content))? } else { holder.unescaped() };
        let is_base64 = data.choice("encoding", &[("base64", true), ("csv", false)])?;
        if is_base64 {
            holder.check(base64(&text, data.text("compression"), count, tiles))?;
        } else {
            csv(holder, &text, count, tiles)?;
        }
    } else {
        holder.check(xml::each_gid(content, |gid| {
            ensure!(tiles.len() < count, too_many());
            tiles.push(TileRef(gid));
            Ok(())
        }))?;
    }
    match tiles.len() {
        found if found == count => Ok(()),
        found if found > count => Err(holder.error(too_many())),
        found => Err(holder.error(format!("{width}x{height} tiles are declared, but the data has {found}"))),
    }
}

/// Reading stops soon after `count` tiles.
fn csv(holder: Node, text: &str, count: usize, tiles: &mut Vec<TileRef>) -> Result<()> {
    // Some exporters write gids with flips as signed numbers.
    let tile = |gid: i64| (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&gid).then_some(TileRef(gid as u32));
    if numbers::scan(text.as_bytes(), b',', tiles, count, tile).is_ok() {
        return Ok(());
    }
    // The slow way also takes numbers such as `1.0`, and says where any other fault is.
    tiles.clear();
    let mut offset = 0;
    for word in text.trim_end().trim_end_matches(',').split(',').take(count + 1) {
        let gid = whole_number(word).map(i64::from).or_else(|| word.trim().parse().ok());
        let place = || holder.place_in_content(offset + word.len() - word.trim_start().len());
        tiles.push(
            gid.and_then(tile)
                .ok_or_else(|| place().error(format!("{} is not a tile number", excerpt(word.trim()))))?,
        );
        offset += word.len() + 1;
    }
    Ok(())
}

/// Tiled writes `\/` for each slash. [`Base64Digits`] drops those backslashes, which spares a copy of the data.
fn json_string(raw: &str) -> Result<Cow<'_, str>> {
    let inner = raw.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).context("the layer has no data")?;
    let only_slashes = inner.split('\\').skip(1).all(|after| after.starts_with('/'));
    Ok(if only_slashes { Cow::Borrowed(inner) } else { Cow::Owned(serde_json::from_str(raw)?) })
}

/// Unpacks straight into `tiles`, and stops at one tile more than `count`.
fn base64(text: &str, compression: Option<&str>, count: usize, tiles: &mut Vec<TileRef>) -> Result<()> {
    const DAMAGED: &str = "the tile data is damaged or cut short";
    const STEP: usize = 1 << 16;
    let decoded = base64::read::DecoderReader::new(Base64Digits(text.as_bytes()), &STANDARD_PAD_INDIFFERENT);
    let mut packed = BufReader::with_capacity(text.len().clamp(4, STEP), decoded);
    let mut unpacked: Box<dyn Read> = match compression {
        None => Box::new(packed),
        // Tiled goes by the data's own header, whichever of the two it is labelled.
        Some("zlib" | "gzip") => {
            let is_gzip = packed.fill_buf().context(DAMAGED)?.starts_with(&[0x1f]);
            if is_gzip { Box::new(GzDecoder::new(packed)) } else { Box::new(ZlibDecoder::new(packed)) }
        }
        Some("zstd") => Box::new(ruzstd::decoding::StreamingDecoder::new(packed).context(DAMAGED)?),
        Some(other) => bail!("the compression {} is not zlib, gzip or zstd", excerpt(other)),
    };
    // The buffer grows in steps, so that memory is touched only as fast as data arrives.
    while tiles.len() < count {
        let start = tiles.len();
        tiles.resize(count.min(start + STEP), TileRef::EMPTY);
        match unpacked.read_exact(bytemuck::cast_slice_mut(&mut tiles[start..])) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                bail!("the data has fewer than the {count} tiles that are declared")
            }
            result => result.context(DAMAGED)?,
        }
    }
    tiles.iter_mut().for_each(|tile| tile.0 = u32::from_le(tile.0));
    ensure!(
        unpacked.read(&mut [0]).context(DAMAGED)? == 0,
        "the data has more than the {count} tiles that are declared"
    );
    Ok(())
}

/// This reader yields base64 text without its white space and backslashes.
struct Base64Digits<'a>(&'a [u8]);

impl Read for Base64Digits<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_filler = |byte: &u8| *byte <= b' ' || *byte == b'\\';
        self.0 = &self.0[self.0.iter().take_while(|byte| is_filler(byte)).count()..];
        let next = &self.0[..self.0.len().min(buffer.len())];
        // Whole blocks are checked first, since that vectorises.
        let is_clean = |block: &&[u8; 32]| block.iter().fold(true, |clean, byte| clean & !is_filler(byte));
        let clean = 32 * next.as_chunks::<32>().0.iter().take_while(is_clean).count();
        let length = clean + next[clean..].iter().take_while(|byte| !is_filler(byte)).count();
        self.0.read(&mut buffer[..length])
    }
}
