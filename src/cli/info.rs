//! `info`: what a map holds, and what is wrong with it.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::map::{Content, Format, Layer, Map, Orientation, Problem, SkippedLine, TileImages, TileRef};
use crate::terminal::text::{is_unsafe, printable};

/// How many unknown tile numbers the text lists. The JSON has all of them.
const MOST_NUMBERS: usize = 200;
/// The same for the lines that were passed over.
const MOST_LINES: usize = 40;

#[derive(Serialize)]
struct Info<'a> {
    name: &'a str,
    format: &'a str,
    orientation: &'a str,
    width: i64,
    height: i64,
    tile_width: i64,
    tile_height: i64,
    pixel_width: i64,
    pixel_height: i64,
    layers: Vec<LayerInfo<'a>>,
    tilesets: Vec<TilesetInfo<'a>>,
    levels: Vec<LevelInfo<'a>>,
    unknown_tiles: BTreeSet<i32>,
    missing_files: Vec<String>,
    not_drawn: Vec<&'a str>,
    skipped_lines: &'a [SkippedLine],
}

#[derive(Serialize)]
struct LayerInfo<'a> {
    name: &'a str,
    kind: &'static str,
    visible: bool,
    /// Tiles that are not empty, objects, or images, in all levels.
    count: usize,
}

#[derive(Serialize)]
struct TilesetInfo<'a> {
    name: &'a str,
    /// `None` for the built-in set.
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
}

pub(super) fn print(map: &Map, as_json: bool, out: &mut impl Write) -> Result<()> {
    let info = Info::of(map);
    let text = if as_json {
        // JSON leaves DEL and the C1 controls bare, and a terminal may obey them.
        let escaped =
            |c: char| if is_unsafe(c) && c != '\n' { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
        serde_json::to_string_pretty(&info)?.chars().map(escaped).collect::<String>() + "\n"
    } else {
        info.lines().iter().map(|line| printable(line) + "\n").collect()
    };
    Ok(out.write_all(text.as_bytes()).and_then(|()| out.flush())?)
}

fn format_name(format: Format) -> &'static str {
    match format {
        Format::Code => "code",
        Format::Text => "text",
        Format::IndexedImage => "indexed image",
        Format::TrueColorImage => "true-colour image",
        Format::Tiled => "tiled",
        Format::TiledWorld => "tiled world",
        Format::Ldtk => "ldtk",
        Format::Rexpaint => "rexpaint",
    }
}

fn orientation_name(orientation: Orientation) -> &'static str {
    match orientation {
        Orientation::Orthogonal(_) => "orthogonal",
        Orientation::Oblique { .. } => "oblique",
        Orientation::Isometric => "isometric",
        Orientation::Staggered(_) => "staggered",
        Orientation::Hexagonal(_) => "hexagonal",
    }
}

/// What kind of things a layer holds, and how many.
fn contents(layer: &Layer) -> (&'static str, usize) {
    match &layer.content {
        Content::Tiles(grid) | Content::TextArt { grid, .. } => {
            let count = |run: &&[TileRef]| run.iter().filter(|tile| !tile.is_empty()).count();
            ("tiles", grid.numbers.stored_runs().iter().map(count).sum())
        }
        Content::StackedTiles { tiles, .. } => ("tiles", tiles.items().len()),
        Content::Images(images) => ("images", images.items().len()),
        Content::Objects { objects, .. } => ("objects", objects.items().len()),
    }
}

/// The numbers in a layer that no tileset has.
fn unknown_numbers(layer: &Layer) -> HashSet<i32> {
    match &layer.content {
        Content::Tiles(grid) => {
            grid.numbers.distinct_numbers().into_iter().filter(|&number| grid.tilesets.lacks(number)).collect()
        }
        Content::StackedTiles { tileset, tiles, .. } if !matches!(tileset.images, TileImages::Missing) => {
            let numbers = tiles.items().iter().map(|stacked| stacked.tile.number());
            numbers.filter(|&number| tileset.picture(number as u32).is_none()).collect()
        }
        _ => HashSet::default(),
    }
}

/// Such as "1 tile" or "2 tiles".
fn counted(count: usize, plural: &str) -> String {
    format!("{count} {}", if count == 1 { plural.trim_end_matches('s') } else { plural })
}

impl<'a> Info<'a> {
    fn of(map: &'a Map) -> Self {
        let names = map.layer_names();
        let index: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let mut layers: Vec<LayerInfo> =
            names.iter().map(|name| LayerInfo { name, kind: "", visible: false, count: 0 }).collect();
        let mut unknown_tiles = BTreeSet::new();
        for layer in map.layers() {
            let entry = &mut layers[index[layer.name.as_str()]];
            let (kind, count) = contents(layer);
            entry.kind = kind;
            entry.count += count;
            entry.visible |= layer.visible;
            unknown_tiles.extend(unknown_numbers(layer));
        }
        let tilesets = map.tilesets.iter().map(|set| TilesetInfo {
            name: &set.name,
            tiles: set.tile_count(),
            tile_width: set.tile_size.width,
            tile_height: set.tile_size.height,
            missing: matches!(set.images, TileImages::Missing),
        });
        let levels = map.levels.items().iter().filter(|_| matches!(map.format, Format::Ldtk | Format::TiledWorld)).map(
            |level| LevelInfo {
                name: &level.name,
                x: level.bounds.min.x,
                y: level.bounds.min.y,
                pixel_width: level.bounds.width(),
                pixel_height: level.bounds.height(),
            },
        );
        let mut missing_files = Vec::new();
        let mut not_drawn = Vec::new();
        for problem in map.problems() {
            match problem {
                Problem::MissingFile(path) => missing_files.push(path.display().to_string()),
                Problem::NotDrawn(what) => not_drawn.push(what.as_str()),
            }
        }
        Self {
            name: &map.name,
            format: format_name(map.format),
            orientation: orientation_name(map.layout.orientation),
            width: map.tile_area.width(),
            height: map.tile_area.height(),
            tile_width: map.tile_size.width,
            tile_height: map.tile_size.height,
            pixel_width: map.bounds.width(),
            pixel_height: map.bounds.height(),
            layers,
            tilesets: tilesets.collect(),
            levels: levels.collect(),
            unknown_tiles,
            missing_files,
            not_drawn,
            skipped_lines: &map.skipped_lines,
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
                counted(layer.count, layer.kind),
                if layer.visible { "" } else { ", hidden" }
            )
        };
        let tileset = |set: &TilesetInfo| match set.tiles {
            _ if set.missing => format!("{}: missing", set.name),
            Some(count) => {
                format!("{}: {} of {}x{}", set.name, counted(count, "tiles"), set.tile_width, set.tile_height)
            }
            None => set.name.to_owned(),
        };
        let level = |level: &LevelInfo| {
            format!("{}: {}x{} pixels at {},{}", level.name, level.pixel_width, level.pixel_height, level.x, level.y)
        };
        section("layers, bottom first", (1..).zip(&self.layers).map(layer).collect());
        section("tilesets", self.tilesets.iter().map(tileset).collect());
        section("levels", self.levels.iter().map(level).collect());
        let mut unknown: Vec<String> = self.unknown_tiles.iter().take(MOST_NUMBERS).map(i32::to_string).collect();
        if self.unknown_tiles.len() > MOST_NUMBERS {
            unknown.push(format!("and {} more", self.unknown_tiles.len() - MOST_NUMBERS));
        }
        section("tile numbers that no tileset has", unknown.chunks(20).map(|line| line.join(", ")).collect());
        section("missing files", self.missing_files.clone());
        section("not drawn", self.not_drawn.iter().map(|what| what.to_string()).collect());
        let (listed, rest) = self.skipped_lines.split_at(self.skipped_lines.len().min(MOST_LINES));
        let skipped = listed.iter().map(|line| format!("line {}: {}", line.number, line.text));
        let more = rest.last().map(|last| format!("and {} more, up to line {}", rest.len(), last.number));
        section("lines passed over", skipped.chain(more).collect());
        lines
    }
}
