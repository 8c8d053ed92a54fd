//! This module prints the changes of one map or many for `diff --json`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;
use tilescroll::diff::{Change, Diff};

use crate::cli::json;
use crate::comparison::wording;

#[derive(Serialize)]
struct TileEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scene: Option<&'a str>,
    level: Option<&'a str>,
    layer: &'a str,
    x: i64,
    y: i64,
    old: i32,
    new: i32,
}

#[derive(Serialize)]
struct ObjectEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    change: Change,
    /// An object's id is a number in Tiled, and a string in LDtk.
    id: serde_json::Value,
    name: String,
    class: String,
    level: Option<String>,
    layer: String,
    x: i64,
    y: i64,
    edits: Vec<String>,
}

#[derive(Serialize)]
struct OtherEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scene: Option<String>,
    level: Option<String>,
    layer: Option<String>,
    what: String,
}

/// Tiles are printed as they come, since there may be millions. The other entries wait until every map's tiles are out.
pub(super) struct Entries<'a, W: Write> {
    tiles: json::Array<'a, BufWriter<W>>,
    objects: Vec<ObjectEntry>,
    other: Vec<OtherEntry>,
}

/// Prints one JSON object, with the changes that `fill` adds.
pub(super) fn print<W: Write>(out: W, fill: impl FnOnce(&mut Entries<W>) -> io::Result<()>) -> io::Result<()> {
    let out = &mut BufWriter::new(out);
    write!(out, "{{\"tiles\": ")?;
    let mut entries = Entries { tiles: json::Array::start(out)?, objects: Vec::new(), other: Vec::new() };
    fill(&mut entries)?;
    let Entries { tiles, objects, other } = entries;
    tiles.end()?;
    print_array("objects", &objects, out)?;
    print_array("other", &other, out)?;
    writeln!(out, "}}")?;
    out.flush()
}

fn print_array(key: &str, entries: &[impl Serialize], out: &mut impl Write) -> io::Result<()> {
    write!(out, ", \"{key}\": ")?;
    let mut array = json::Array::start(out)?;
    entries.iter().try_for_each(|entry| array.push(entry))?;
    array.end()
}

impl<W: Write> Entries<'_, W> {
    /// Adds a map's changes. Each entry names `file`, if that is given. `fate` says what became of the file itself.
    pub fn add(&mut self, file: Option<&Path>, fate: Option<String>, diff: &Diff) -> io::Result<()> {
        let file = file.map(|file| file.display().to_string());
        for changed in &diff.tiles {
            for tile in changed.tiles() {
                let (file, level, layer) = (file.as_deref(), changed.level, changed.layer);
                let scene = changed.scene.map(|scene| scene.name);
                let (x, y) = (tile.at.x, tile.at.y);
                self.tiles.push(&TileEntry { file, scene, level, layer, x, y, old: tile.old, new: tile.new })?;
            }
        }
        for changed in &diff.objects {
            let object = changed.object;
            let as_text = || Some(object.id.as_str()).filter(|id| !id.is_empty()).into();
            self.objects.push(ObjectEntry {
                file: file.clone(),
                change: changed.change,
                id: object.id.parse::<u32>().map_or_else(|_| as_text(), Into::into),
                name: object.name.to_string(),
                class: object.class.to_string(),
                level: changed.level.map(str::to_owned),
                layer: changed.layer.to_owned(),
                x: changed.tile.x,
                y: changed.tile.y,
                edits: changed.edits.iter().map(wording::object_edit).collect(),
            });
        }
        self.other.extend(fate.map(|what| OtherEntry {
            file: file.clone(),
            scene: None,
            level: None,
            layer: None,
            what,
        }));
        self.other.extend(diff.other.iter().map(|other| OtherEntry {
            file: file.clone(),
            scene: other.scene.map(|scene| scene.name.to_owned()),
            level: other.level.map(str::to_owned),
            layer: other.layer.map(str::to_owned),
            what: wording::other_change(other),
        }));
        Ok(())
    }
}
