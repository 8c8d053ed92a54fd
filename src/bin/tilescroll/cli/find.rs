//! The `find` command prints where something is, in one map or in many.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use tilescroll::map::{Map, Problem};
use tilescroll::search::{MatchKind, Query};

use super::progress::Progress;
use super::{ExitStatus, json, missing_among, note};
use crate::source::{Found, Source};
use crate::text::printable;

#[derive(Serialize)]
struct Entry<'a> {
    file: &'a str,
    level: Option<&'a str>,
    layer: Option<&'a str>,
    kind: MatchKind,
    name: &'a str,
    x: Option<i64>,
    y: Option<i64>,
}

/// A survey holds what one pass over all the maps has found.
pub(super) struct Survey {
    /// The matches other than tiles are kept here, the best first.
    pub matches: Vec<Found>,
    /// There may be millions of matching tiles, so only the indexes of their maps are kept.
    pub maps_with_tiles: Vec<usize>,
    /// The last map with matching tiles is kept, so that it need not be loaded again.
    last_with_tiles: Option<Map>,
    has_trouble: bool,
}

/// Searches every map. A map that does not load is named on standard error, and the search goes on.
pub(super) fn survey(query: &Query, source: &Source) -> Survey {
    let loader = source.loader.without_images();
    let catalog = source.catalog();
    let mut survey =
        Survey { matches: Vec::new(), maps_with_tiles: Vec::new(), last_with_tiles: None, has_trouble: false };
    let progress = Progress::percent("searching", source.maps.len() as i64);
    let (mut unknown_tileset, mut has_tileset, mut tilesets) = (None, false, BTreeSet::new());
    for (index, map) in source.maps.iter().enumerate() {
        progress.set(index as i64);
        let map = match map.load(&loader, &source.disk) {
            Ok(map) => map,
            Err(error) => {
                progress.suspend(|| note(error));
                survey.has_trouble = true;
                continue;
            }
        };
        for problem in missing_among(map.problems()) {
            progress.suspend(|| note(format_args!("{}: {problem}", catalog.paths()[index].display())));
            // Images are not read, so a broken file is one that should have been searched.
            survey.has_trouble |= matches!(problem, Problem::BrokenFile { .. });
        }
        match query.tileset_missing_from(&map) {
            Some(name) => {
                unknown_tileset = Some(name);
                tilesets.extend(map.tilesets().iter().map(|tileset| tileset.name().to_owned()));
            }
            None => has_tileset = true,
        }
        let flow = catalog.each_match(query, &map, |found| {
            if found.kind == MatchKind::Tile {
                return ControlFlow::Break(());
            }
            survey.matches.push(Found::new(index, found));
            ControlFlow::Continue(())
        });
        if flow.is_break() {
            survey.maps_with_tiles.push(index);
            survey.last_with_tiles = Some(map);
        }
    }
    // "No match" would tell an artist that the tile is not in use.
    if let Some(name) = unknown_tileset.filter(|_| !has_tileset) {
        let nearest = tilesets.iter().min_by_key(|known| strsim::damerau_levenshtein(name, &known.to_lowercase()));
        let advice = nearest.map(|known| format!(": the nearest name is {known}")).unwrap_or_default();
        progress.suspend(|| note(format_args!("no map has a tileset called {name}{advice}")));
        survey.has_trouble = true;
    }
    survey.matches.sort_by_key(|found| found.rank(None));
    survey
}

pub(super) fn print(query: &Query, source: &Source, as_json: bool, out: &mut impl Write) -> Result<ExitStatus> {
    let survey = survey(query, source);
    let out = &mut BufWriter::new(out);
    let path = |found: &Found| source.maps[found.map].path();
    if as_json {
        let mut array = json::Array::start(out)?;
        each_found(query, source, &survey, |found| {
            array.push(&Entry {
                file: &path(found).to_string_lossy(),
                level: found.level.as_deref(),
                layer: found.layer.as_deref(),
                kind: found.kind,
                name: &found.name,
                x: found.tile.map(|tile| tile.x),
                y: found.tile.map(|tile| tile.y),
            })
        })?;
        array.end()?;
        writeln!(out)?;
    } else {
        each_found(query, source, &survey, |found| writeln!(out, "{}", printable(&line(path(found), found))))?;
    }
    out.flush()?;
    Ok(match survey {
        Survey { has_trouble: true, .. } => ExitStatus::Trouble,
        _ if survey.matches.is_empty() && survey.maps_with_tiles.is_empty() => ExitStatus::No,
        _ => ExitStatus::Yes,
    })
}

fn each_found(
    query: &Query,
    source: &Source,
    survey: &Survey,
    mut visit: impl FnMut(&Found) -> io::Result<()>,
) -> Result<()> {
    survey.matches.iter().try_for_each(&mut visit)?;
    let loader = source.loader.without_images();
    let catalog = source.catalog();
    for &index in &survey.maps_with_tiles {
        let kept = survey.last_with_tiles.as_ref().filter(|_| survey.maps_with_tiles.last() == Some(&index));
        let map = match kept {
            Some(map) => map,
            None => &source.maps[index].load(&loader, &source.disk)?,
        };
        let flow = catalog.each_match(query, map, |found| {
            let result = if found.kind == MatchKind::Tile { visit(&Found::new(index, found)) } else { Ok(()) };
            result.map_or_else(ControlFlow::Break, ControlFlow::Continue)
        });
        if let ControlFlow::Break(error) = flow {
            return Err(error.into());
        }
    }
    Ok(())
}

/// Formats a match, as in `town.tmx: Events 10,6: object Door: goes_to = house.tmx`.
fn line(file: &Path, found: &Found) -> String {
    let level = found.level.as_deref().filter(|_| found.kind != MatchKind::Level);
    let layer = found.layer.as_deref().filter(|_| found.kind != MatchKind::Layer);
    let path = Vec::from_iter(level.into_iter().chain(layer)).join("/");
    let place = found.tile.map_or(path.clone(), |tile| format!("{path} {},{}", tile.x, tile.y));
    let parts = [file.display().to_string(), place, format!("{} {}", found.kind_name(), found.name)];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty()).chain(found.property.clone())).join(": ")
}
