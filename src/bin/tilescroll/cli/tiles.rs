//! The `tiles` command prints how often each tile is used, or which tiles are not.

mod labels;
mod tally;

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueHint};
use serde::Serialize;
use tilescroll::load::Loader;
use tilescroll::map::{Problem, TilesetSource};
use tilescroll::search::is_called;

use self::tally::{Tally, Usage, Uses};
use super::progress::Progress;
use super::{ExitStatus, json, missing_among, note, select};
use crate::source::{Choices, Source};
use crate::text::{counted, printable};

const RANGES_ON_A_LINE: usize = 10;

const EXIT_STATUS: &str = "\
Exit status: 0, or 2 for bad flags or trouble. Trouble is a map, level or folder that cannot be
read, a --tileset that no map has, or with --unused a tileset whose file or image is missing or
damaged.";

#[derive(Args)]
#[command(after_help = EXIT_STATUS)]
pub(super) struct TilesArgs {
    /// Maps, folders of maps, or - for standard input
    #[arg(required = true, value_name = "MAP|DIR", value_hint = ValueHint::AnyPath)]
    maps: Vec<PathBuf>,
    /// Only the tileset that has this name, or whose file or image has it
    #[arg(long, value_name = "NAME")]
    tileset: Option<String>,
    /// List the tiles that no map uses
    #[arg(long)]
    unused: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Entry<'a> {
    tileset: &'a str,
    id: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    tile: Option<String>,
    count: usize,
    maps: usize,
}

/// A section is what is printed about one tileset.
struct Section<'a> {
    label: &'a str,
    usage: &'a Usage,
    /// The label of another tileset that takes pictures from the same image.
    sharer: Option<&'a str>,
    /// With `--unused`, these are the ids of the tiles that are not in use, rising.
    unused: Option<Vec<u32>>,
}

pub(super) fn run(args: &TilesArgs, out: &mut impl Write) -> Result<ExitStatus> {
    let (maps, has_all_maps) = select(&args.maps)?;
    let source = Source::new(maps, Loader::default(), Choices::default());
    let mut tally = Tally::new(args.tileset.as_deref());
    let is_complete = count(&source, &mut tally) && has_all_maps;
    let usages = &tally.usages;
    let labels = labels::labels(usages, &source);
    let sharers = labels::sharers(usages);
    let section = |index: usize| Section {
        label: &labels[index],
        usage: &usages[index],
        sharer: sharers[index].map(|other| labels[other].as_str()),
        unused: None,
    };
    let mut sections = Vec::from_iter((0..usages.len()).map(section));
    sections.sort_by_cached_key(|section| section.label.to_lowercase());
    match &args.tileset {
        Some(name) => keep_named(&mut sections, name)?,
        None => sections.retain(|section| args.unused || !section.usage.tiles.is_empty()),
    }

    let mut has_trouble = !is_complete;
    if args.unused && !is_complete {
        note("no tile is listed as unused, since what could not be read may use any of them");
        sections.clear();
    } else if args.unused {
        has_trouble |= !find_unused(&mut sections, usages, &source);
    }
    let out = &mut BufWriter::new(out);
    if args.json {
        print_json(&sections, out)?;
    } else {
        sections.iter().try_for_each(|section| section.print(out))?;
    }
    out.flush()?;
    Ok(if has_trouble { ExitStatus::Trouble } else { ExitStatus::Yes })
}

/// Adds every map to the tally, and returns whether all could be read. What could not is named on standard error.
fn count(source: &Source, tally: &mut Tally) -> bool {
    let loader = source.loader.without_images();
    let catalog = source.catalog();
    let progress = Progress::percent("counting", source.maps.len() as i64);
    let mut is_complete = true;
    for (index, map) in source.maps.iter().enumerate() {
        progress.set(index as i64);
        match map.load(&loader, &source.disk) {
            Ok(map) => {
                for problem in missing_among(map.problems()) {
                    progress.suspend(|| note(format_args!("{}: {problem}", catalog.paths()[index].display())));
                    // Images are not read, so a broken file is one that should have been counted.
                    is_complete &= !matches!(problem, Problem::BrokenFile { .. });
                }
                tally.add(index, &map, map.levels().iter().filter(|level| catalog.index_of_level(level).is_none()));
            }
            Err(error) => {
                progress.suspend(|| note(error));
                is_complete = false;
            }
        }
    }
    is_complete
}

/// Keeps the tilesets that go by a name, or that have it as their label.
fn keep_named(sections: &mut Vec<Section>, name: &str) -> Result<()> {
    let wanted = name.trim().to_lowercase();
    // A label that is more than a name picks one tileset, though the path in it may also name others.
    let has_label =
        |section: &Section| section.label != section.usage.tileset.name() && section.label.to_lowercase() == wanted;
    let is_label = sections.iter().any(has_label);
    let is_wanted = |section: &Section| if is_label { has_label(section) } else { section.usage.is_named };
    if !sections.iter().any(is_wanted) {
        let known = sections.iter().flat_map(|section| &section.usage.names).filter(|known| !known.is_empty());
        let nearest = known.min_by_key(|known| strsim::damerau_levenshtein(&wanted, &known.to_lowercase()));
        let advice = nearest.map(|known| format!(": did you mean {known}?")).unwrap_or_default();
        bail!("no map has a tileset called {name}{advice}");
    }
    sections.retain(is_wanted);
    Ok(())
}

/// Fills in each section's unused tiles, and drops those for which they are not known. Returns whether all are known.
fn find_unused(sections: &mut Vec<Section>, all: &[Usage], source: &Source) -> bool {
    // A map whose path to a tileset is broken may mean a tileset that another map finds.
    let mut lost_names = BTreeSet::new();
    for usage in all.iter().filter(|usage| !usage.tiles.is_empty()) {
        if let Some(path) = usage.missing_file() {
            lost_names.extend(usage.names.iter().cloned().chain([path.display().to_string()]));
        }
    }
    // A tileset that is in no file, such as the built-in one, has no tiles to tidy away.
    sections.retain(|section| section.usage.resolved.is_some());
    let count = sections.len();
    for Section { label, usage, unused, .. } in sections.iter_mut() {
        let goes_by = |name: &String| usage.names.contains(name) || is_called(&usage.tileset, name);
        if usage.missing_file().is_none() && lost_names.iter().any(goes_by) {
            note(format_args!("{label}: no tile is listed as unused, since a missing file may be this tileset"));
        } else if let Some(mut ids) = all_ids(usage, source) {
            let bases = usage.bases_in_use();
            ids.retain(|&id| !usage.is_in_use(id) && !bases.contains(&usage.tileset.label_of(id)));
            *unused = Some(ids);
        } else {
            note(format_args!("{label}: no tile is listed as unused, since its file or its image could not be read"));
        }
    }
    sections.retain(|section| section.unused.is_some());
    sections.len() == count
}

/// Returns the ids of all a tileset's tiles, if they can be found out.
fn all_ids(usage: &Usage, source: &Source) -> Option<Vec<u32>> {
    match usage.resolved {
        Some(TilesetSource::Sheet { grid: Some((columns, rows)), .. }) => Some((0..columns * rows).collect()),
        _ if !usage.tileset.is_missing() => Some(usage.tileset.tile_ids()),
        _ if usage.missing_file().is_some() => None,
        // Some sheets have no header to measure, such as a map that serves as an image. Those are loaded in full.
        _ => {
            let map = source.maps[usage.map].load(&source.loader, &source.disk).ok()?;
            map.tilesets().get(usage.index_in_map?).filter(|loaded| !loaded.is_missing()).map(|it| it.tile_ids())
        }
    }
}

fn print_json(sections: &[Section], out: &mut impl Write) -> io::Result<()> {
    let mut array = json::Array::start(out)?;
    for Section { label, usage, unused, .. } in sections {
        let mut push = |id: u32, Uses { count, maps }| {
            let tile = usage.tileset.has_labels().then(|| usage.tileset.label_of(id));
            array.push(&Entry { tileset: label, id, tile, count, maps })
        };
        match unused {
            Some(ids) => ids.iter().try_for_each(|&id| push(id, Uses::default()))?,
            None => usage.tiles.iter().try_for_each(|(&id, &uses)| push(id, uses))?,
        }
    }
    array.end()?;
    writeln!(out)
}

impl Section<'_> {
    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", printable(&self.heading()))?;
        if let Some(sharer) = self.sharer {
            writeln!(out, "  {} has tiles from the same image, which are counted apart", printable(sharer))?;
        }
        let tileset = &self.usage.tileset;
        // Labels form no ranges, and may have spaces.
        let follows = |a: u32, b: u32| a + 1 == b && !tileset.has_labels();
        let gap = if tileset.has_labels() { "; " } else { " " };
        let range = |first: u32, length: usize| match length {
            1 => tileset.label_of(first),
            _ => format!("{first}-{}", first as usize + length - 1),
        };
        if let Some(ids) = &self.unused {
            let runs = ids.chunk_by(|&a, &b| follows(a, b));
            let ranges = Vec::from_iter(runs.map(|run| range(run[0], run.len())));
            return ranges.chunks(RANGES_ON_A_LINE).try_for_each(|line| writeln!(out, "  {}", line.join(gap)));
        }
        let tiles = Vec::from_iter(self.usage.tiles.iter().map(|(&id, &uses)| (id, uses)));
        if !tiles.is_empty() {
            writeln!(out, "  {:<11} {:>8} {:>5}", if tileset.has_labels() { "tile" } else { "id" }, "uses", "maps")?;
        }
        for run in tiles.chunk_by(|(a, uses_of_a), (b, uses_of_b)| follows(*a, *b) && uses_of_a == uses_of_b) {
            let (first, Uses { count, maps }) = run[0];
            writeln!(out, "  {:<11} {count:>8} {maps:>5}", range(first, run.len()))?;
        }
        Ok(())
    }

    /// Formats a heading, as in `land (art/land.png), also called grass: 3 tiles in use`.
    fn heading(&self) -> String {
        let Self { label, usage, unused, .. } = self;
        let file = labels::file(usage).filter(|_| *label == usage.tileset.name());
        let file = file.map(|file| format!(" ({file})")).unwrap_or_default();
        let others = usage.names.iter().map(String::as_str).filter(|name| !["", usage.tileset.name()].contains(name));
        let others = Vec::from_iter(others).join(", ");
        let others = if others.is_empty() { others } else { format!(", also called {others}") };
        let unused = unused.as_ref().map(|ids| format!(", {} unused", ids.len())).unwrap_or_default();
        format!("{label}{file}{others}: {} in use{unused}", counted(usage.tiles.len(), "tile"))
    }
}
