//! `info`: what a map holds, and what is wrong with it.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use crate::map::{Art, Content, Format, Layer, Map, Problem, SkippedLine};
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

/// What kind of layer it is and how much it holds. Adds the numbers in it that no tileset has.
fn survey(layer: &Layer, unknown: &mut BTreeSet<i32>) -> (&'static str, usize) {
    match (&layer.content, &layer.tiles) {
        (Content::Loose(tileset, tiles), _) => {
            let numbers = tiles.items().iter().map(|loose| loose.tile.number());
            unknown.extend(
                numbers
                    .filter(|&number| !matches!(tileset.art, Art::Missing) && tileset.sprite(number as u32).is_none()),
            );
            ("tiles", tiles.items().len())
        }
        (content, Some(tiles)) => {
            let (count, mut lacking) =
                tiles.grid.census(|number| matches!(content, Content::Tiles) && tiles.tilesets.lacks(number));
            unknown.append(&mut lacking);
            ("tiles", count)
        }
        (Content::Stamps(stamps), None) if layer.objects.items().is_empty() && !stamps.items().is_empty() => {
            ("images", stamps.items().len())
        }
        _ => ("objects", layer.objects.items().len()),
    }
}

impl<'a> Info<'a> {
    fn of(map: &'a Map) -> Self {
        let names = map.layer_names();
        let index: foldhash::HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let mut layers: Vec<LayerInfo> =
            names.iter().map(|name| LayerInfo { name, kind: "", visible: false, count: 0 }).collect();
        let mut unknown_tiles = BTreeSet::new();
        for layer in map.layers() {
            let (entry, (kind, count)) = (&mut layers[index[layer.name.as_str()]], survey(layer, &mut unknown_tiles));
            *entry = LayerInfo { kind, visible: entry.visible || layer.visible, count: entry.count + count, ..*entry };
        }
        let tilesets = map.tilesets.iter().map(|set| TilesetInfo {
            name: &set.name,
            tiles: set.count(),
            tile_width: set.tile_size.x,
            tile_height: set.tile_size.y,
            missing: matches!(set.art, Art::Missing),
        });
        let levels = map.levels.items().iter().filter(|_| matches!(map.format, Format::Ldtk | Format::TiledWorld)).map(
            |level| LevelInfo {
                name: &level.name,
                x: level.bounds.left,
                y: level.bounds.top,
                pixel_width: level.bounds.width(),
                pixel_height: level.bounds.height(),
            },
        );
        let (mut missing_files, mut not_drawn) = (Vec::new(), Vec::new());
        for problem in map.problems() {
            match problem {
                Problem::MissingFile(path) => missing_files.push(path.display().to_string()),
                Problem::NotDrawn(what) => not_drawn.push(what.as_str()),
            }
        }
        Self {
            name: &map.name,
            format: map.format.name(),
            orientation: map.lattice.name(),
            width: map.size().0,
            height: map.size().1,
            tile_width: map.tile_size.x,
            tile_height: map.tile_size.y,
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
        let counted = |count: usize, things: &str| {
            format!("{count} {}", if count == 1 { things.trim_end_matches('s') } else { things })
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
        unknown.extend(
            self.unknown_tiles.len().checked_sub(MOST_NUMBERS + 1).map(|more| format!("and {} more", more + 1)),
        );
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
