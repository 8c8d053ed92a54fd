//! The `info` command prints what a map holds, and what is wrong with it.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Result, ensure};
use foldhash::HashMap;
use serde::Serialize;
use tilescroll::map::{LayerKind, Map, Problem, Property, SkippedLine, Value};

use super::{faults, json};
use crate::source::{Source, missing_files};
use crate::text::{counted, printable};

/// The text lists at most this many unknown tiles. The JSON has all of them.
const MOST_TILES: usize = 200;
/// The text lists at most this many of the lines that were passed over.
const MOST_LINES: usize = 40;

#[derive(Serialize)]
struct Info<'a> {
    /// The file is given only where there are several maps.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    name: &'a str,
    format: &'a str,
    orientation: &'a str,
    width: i64,
    height: i64,
    tile_width: i64,
    tile_height: i64,
    /// These are the map's own coordinates of the top left of what `render` draws.
    pixel_x: i64,
    pixel_y: i64,
    pixel_width: i64,
    pixel_height: i64,
    properties: PropertiesInfo<'a>,
    layers: Vec<LayerInfo<'a>>,
    tilesets: Vec<TilesetInfo<'a>>,
    levels: Vec<LevelInfo<'a>>,
    unknown_tiles: BTreeSet<i32>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    unknown_tile_labels: BTreeSet<String>,
    missing_files: Vec<String>,
    broken_files: Vec<&'a str>,
    not_drawn: Vec<&'a str>,
    skipped_lines: &'a [SkippedLine],
}

#[derive(Serialize)]
struct LayerInfo<'a> {
    name: &'a str,
    kind: LayerKind,
    visible: bool,
    /// The count is of the layer's tiles that are not empty, its objects or its images, in all levels.
    count: usize,
}

#[derive(Serialize)]
struct TilesetInfo<'a> {
    name: &'a str,
    /// The number of tiles is `None` for the built-in set.
    tiles: Option<usize>,
    tile_width: i64,
    tile_height: i64,
    missing: bool,
}

#[derive(Serialize)]
struct LevelInfo<'a> {
    name: &'a str,
    x: i64,
    y: i64,
    pixel_width: i64,
    pixel_height: i64,
    properties: PropertiesInfo<'a>,
}

/// Properties are serialized as an object of names and values. Numbers and booleans keep their types.
struct PropertiesInfo<'a>(&'a [Property]);

impl Serialize for PropertiesInfo<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|property| (&property.name, json_value(property))))
    }
}

fn json_value(property: &Property) -> serde_json::Value {
    match property.value() {
        Value::Bool(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::Float(value) => value.into(),
        Value::Unset => serde_json::Value::Null,
        Value::List(items) => items.iter().map(json_value).collect(),
        _ => property.text.as_str().into(),
    }
}

pub(super) fn print(map: &Map, as_json: bool, out: &mut impl Write) -> Result<()> {
    let info = Info::of(map);
    if as_json {
        json::print(&info, out)?;
    } else {
        info.lines().iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    }
    Ok(out.flush()?)
}

/// Loads every map, and gives each a line, with its problems under it. A broken map stops nothing.
pub(super) fn check_all(source: &Source, as_json: bool, out: &mut impl Write) -> Result<()> {
    let mut broken = 0;
    let maps = source.maps.iter().map(|map| (map.path().display().to_string(), map.load(&source.loader, &source.disk)));
    let maps = maps
        .inspect(|(_, map)| broken += usize::from(map.as_ref().ok().is_none_or(|map| missing_files(map).is_some())));
    if as_json {
        let mut array = json::Array::start(out)?;
        for (file, map) in maps {
            match map {
                Ok(map) => array.push(&Info { file: Some(file), ..Info::of(&map) })?,
                Err(error) => array.push(&serde_json::json!({"file": file, "error": error.to_string()}))?,
            }
        }
        array.end()?;
        writeln!(out)?;
    } else {
        for (file, map) in maps {
            let lines = map
                .map_or_else(|error| vec![format!("{file}: broken"), format!("  {error}")], |map| brief(&map, &file));
            lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
        }
    }
    out.flush()?;
    ensure!(
        broken == 0,
        "{broken} of {} {} broken or incomplete",
        counted(source.maps.len(), "map"),
        if broken == 1 { "is" } else { "are" }
    );
    Ok(())
}

/// One line for a map, and one under it for each of its faults and each thing that is not drawn.
fn brief(map: &Map, file: &str) -> Vec<String> {
    let ((width, height), layers) = (map.size(), counted(map.layer_count(), "layer"));
    let mut lines = vec![format!("{file}: {}, {width}x{height} tiles, {layers}", map.format().name())];
    lines.extend(faults::of(map).iter().map(|fault| format!("  {}", fault.message)));
    lines.extend(map.problems().iter().filter(|it| it.file().is_none()).map(|not_drawn| format!("  {not_drawn}")));
    lines
}

impl<'a> Info<'a> {
    fn of(map: &'a Map) -> Self {
        let names = map.layer_names();
        let index: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let mut layers: Vec<LayerInfo> =
            names.iter().map(|name| LayerInfo { name, kind: LayerKind::Tiles, visible: false, count: 0 }).collect();
        let mut unknown_tiles = BTreeSet::new();
        for layer in map.layers() {
            let entry = &mut layers[index[layer.name.as_str()]];
            entry.kind = layer.kind();
            entry.count += layer.count();
            entry.visible |= layer.visible;
            unknown_tiles.extend(layer.unknown_numbers());
        }
        let tilesets = map.tilesets().iter().map(|set| TilesetInfo {
            name: set.name(),
            tiles: set.tile_count(),
            tile_width: set.tile_size().width,
            tile_height: set.tile_size().height,
            missing: set.is_missing(),
        });
        let levels = map.levels().iter().filter(|_| map.names_levels()).map(|level| LevelInfo {
            name: &level.name,
            x: level.bounds.min.x,
            y: level.bounds.min.y,
            pixel_width: level.bounds.width(),
            pixel_height: level.bounds.height(),
            properties: PropertiesInfo(&level.properties),
        });
        let mut missing_files = Vec::new();
        let mut broken_files = Vec::new();
        let mut not_drawn = Vec::new();
        for problem in map.problems() {
            match problem {
                Problem::MissingFile(path) => missing_files.push(path.display().to_string()),
                Problem::BrokenFile { message, .. } => broken_files.push(message.as_str()),
                Problem::NotDrawn(what) => not_drawn.push(what.as_str()),
                _ => {}
            }
        }
        Self {
            file: None,
            name: map.name(),
            format: map.format().name(),
            orientation: map.layout().orientation_name(),
            width: map.tile_area().width(),
            height: map.tile_area().height(),
            tile_width: map.tile_size().0,
            tile_height: map.tile_size().1,
            pixel_x: map.bounds().min.x,
            pixel_y: map.bounds().min.y,
            pixel_width: map.bounds().width(),
            pixel_height: map.bounds().height(),
            properties: PropertiesInfo(map.properties()),
            layers,
            tilesets: tilesets.collect(),
            levels: levels.collect(),
            unknown_tiles,
            unknown_tile_labels: faults::unknown_labels(map.layers()),
            missing_files,
            broken_files,
            not_drawn,
            skipped_lines: map.skipped_lines(),
        }
    }

    fn lines(&self) -> Vec<String> {
        let Self {
            name, format, orientation, width, height, tile_width, tile_height, pixel_width, pixel_height, ..
        } = self;
        let mut lines = vec![
            format!("{name}: {format}, {orientation}"),
            format!(
                "size: {width}x{height} tiles of {tile_width}x{tile_height} pixels, {pixel_width}x{pixel_height} pixels in all"
            ),
        ];
        let mut section = |title: &str, items: Vec<String>| {
            lines.extend((!items.is_empty()).then(|| format!("{title}:")));
            lines.extend(items.into_iter().map(|item| format!("  {item}")));
        };
        let layer = |(number, layer): (usize, &LayerInfo)| {
            format!(
                "{number}. {}: {}{}",
                layer.name,
                counted(
                    layer.count,
                    match layer.kind {
                        LayerKind::Tiles => "tile",
                        LayerKind::Images => "image",
                        LayerKind::Objects => "object",
                        _ => "thing",
                    }
                ),
                if layer.visible { "" } else { ", hidden" }
            )
        };
        let tileset = |set: &TilesetInfo| match set.tiles {
            _ if set.missing => format!("{}: missing", set.name),
            Some(count) => {
                format!("{}: {} of {}x{}", set.name, counted(count, "tile"), set.tile_width, set.tile_height)
            }
            None => set.name.to_owned(),
        };
        let level = |level: &LevelInfo| {
            format!("{}: {}x{} pixels at {},{}", level.name, level.pixel_width, level.pixel_height, level.x, level.y)
        };
        section("properties", self.properties.0.iter().map(Property::to_string).collect());
        section("layers, bottom first", (1..).zip(&self.layers).map(layer).collect());
        section("tilesets", self.tilesets.iter().map(tileset).collect());
        section("levels", self.levels.iter().map(level).collect());
        if self.unknown_tile_labels.is_empty() {
            let numbers = first_few(&self.unknown_tiles);
            section("tile numbers that no tileset has", numbers.chunks(20).map(|line| line.join(", ")).collect());
        } else {
            section("tiles that no tileset has", first_few(&self.unknown_tile_labels));
        }
        section("missing files", self.missing_files.clone());
        section("broken files", self.broken_files.iter().map(|message| message.to_string()).collect());
        section("not drawn", self.not_drawn.iter().map(|what| what.to_string()).collect());
        let (listed, rest) = self.skipped_lines.split_at(self.skipped_lines.len().min(MOST_LINES));
        let skipped = listed.iter().map(|line| format!("line {}: {}", line.number, line.text));
        let more = rest.last().map(|last| format!("and {} more, up to line {}", rest.len(), last.number));
        section("lines passed over", skipped.chain(more).collect());
        lines
    }
}

/// Spells the first unknown tiles, and then says how many more there are.
fn first_few(tiles: &BTreeSet<impl ToString>) -> Vec<String> {
    let more = (tiles.len() > MOST_TILES).then(|| format!("and {} more", tiles.len() - MOST_TILES));
    tiles.iter().take(MOST_TILES).map(ToString::to_string).chain(more).collect()
}
