//! This module prints the changes of one map for `diff --json`.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use tilescroll::diff::{Change, Diff};

use crate::cli::json;
use crate::comparison::wording;

#[derive(Serialize)]
struct TileEntry<'a> {
    level: Option<&'a str>,
    layer: &'a str,
    x: i64,
    y: i64,
    old: i32,
    new: i32,
}

#[derive(Serialize)]
struct ObjectEntry<'a> {
    change: Change,
    /// An object's id is a number in Tiled, and a string in LDtk.
    id: serde_json::Value,
    name: &'a str,
    class: &'a str,
    level: Option<&'a str>,
    layer: &'a str,
    x: i64,
    y: i64,
    edits: Vec<String>,
}

#[derive(Serialize)]
struct OtherEntry<'a> {
    level: Option<&'a str>,
    layer: Option<&'a str>,
    what: String,
}

pub(super) fn print(diff: &Diff, out: &mut impl Write) -> io::Result<()> {
    let out = &mut BufWriter::new(out);
    write!(out, "{{\"tiles\": ")?;
    let mut array = json::Array::start(out)?;
    for changed in &diff.tiles {
        for tile in changed.tiles() {
            let (level, layer) = (changed.level, changed.layer);
            array.push(&TileEntry { level, layer, x: tile.at.x, y: tile.at.y, old: tile.old, new: tile.new })?;
        }
    }
    array.end()?;

    write!(out, ", \"objects\": ")?;
    let mut array = json::Array::start(out)?;
    for changed in &diff.objects {
        let object = changed.object;
        let as_text = || Some(object.id.as_str()).filter(|id| !id.is_empty()).into();
        array.push(&ObjectEntry {
            change: changed.change,
            id: object.id.parse::<u32>().map_or_else(|_| as_text(), Into::into),
            name: &object.name,
            class: &object.class,
            level: changed.level,
            layer: changed.layer,
            x: changed.tile.x,
            y: changed.tile.y,
            edits: changed.edits.iter().map(wording::object_edit).collect(),
        })?;
    }
    array.end()?;

    write!(out, ", \"other\": ")?;
    let mut array = json::Array::start(out)?;
    diff.other.iter().try_for_each(|other| {
        array.push(&OtherEntry { level: other.level, layer: other.layer, what: wording::other_change(other) })
    })?;
    array.end()?;
    writeln!(out, "}}")?;
    out.flush()
}
