//! This module prints a Tiled map or a Godot scene as text that git can compare line by line, for git's `textconv` setting.
//!
//! git hands over a copy of one file with none of its tilesets. So only the tile data is rewritten, and every other line
//! is kept, which leaves no change unseen.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use regex_lite::{Captures, Regex};
use serde_json::Value;
use tilescroll::load::{Disk, Reader, with_cells_as_lines};
use tilescroll::map::{Flips, Format, Map};

use crate::text::printable;

/// A file that is broken, or of another format, is printed as it is. An error would end the whole of `git log`.
pub(super) fn print(path: &Path, out: &mut impl Write) -> Result<()> {
    let bytes = Disk::default().read(path).with_context(|| path.display().to_string())?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let map = Map::from_memory(&name, &[(&name, &bytes)]).ok().filter(|map| map.format() == Format::Tiled);
    // Bytes that are not UTF-8 are spelt out, so that a change among them still shows.
    let text =
        String::from_iter(bytes.utf8_chunks().map(|it| format!("{}{}", it.valid(), it.invalid().escape_ascii())));
    let text = if map.is_some() { without_tiles(&text) } else { with_cells_as_lines(&text).unwrap_or(text) };
    let out = &mut BufWriter::new(out);
    text.lines().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    map.iter().try_for_each(|map| print_tiles(map, out))?;
    Ok(out.flush()?)
}

fn without_tiles(text: &str) -> String {
    if let Ok(mut json) = serde_json::from_str(text) {
        remove_data(&mut json);
        return format!("{json:#}");
    }
    // An embedded image has a `<data>` too, and that must stay.
    let data = Regex::new(r"(<image\s[^>]*>\s*)?(<(?:data|chunk)\s[^>/]*>)[A-Za-z0-9+/=,\s]+").expect("it is valid");
    data.replace_all(text, |found: &Captures| found[if found.get(1).is_some() { 0 } else { 2 }].to_owned()).into_owned()
}

/// Removes the tiles from a map, a group, a layer or a chunk in Tiled's JSON.
fn remove_data(holder: &mut Value) {
    let Some(holder) = holder.as_object_mut() else { return };
    holder.remove("data");
    for key in ["layers", "chunks"] {
        holder.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().for_each(remove_data);
    }
}

fn print_tiles(map: &Map, out: &mut impl Write) -> io::Result<()> {
    for layer in map.layers() {
        let name = printable(&layer.name);
        for (at, tile) in layer.grid().iter().flat_map(|grid| grid.tiles()) {
            write!(out, "{name} {at}: {}", tile.number)?;
            if tile.flips == Flips::NONE { writeln!(out) } else { writeln!(out, " flipped {:?}", tile.flips) }?;
        }
    }
    Ok(())
}
