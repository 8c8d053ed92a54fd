//! The `check` command finds what is broken in a whole game: its files, its tiles and its doors.

mod door_problems;
mod graph;
mod output;
mod repeats;
mod solid;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;
use serde::Serialize;
use tilescroll::geometry::TilePos;
use tilescroll::map::Map;

use super::args::CheckArgs;
use super::faults::{self, Cause};
use super::progress::Progress;
use super::{ExitStatus, select};
use crate::doors::{Door, Doors, LevelFacts};
use crate::source::{Catalog, Source, without_dots};

struct Problem {
    kind: Kind,
    file: PathBuf,
    /// The line is in this file, which differs from `file` where LDtk saves levels apart.
    text_file: PathBuf,
    line: Line,
    level: Option<String>,
    tile: Option<TilePos>,
    message: String,
    /// The file that is missing or broken, which may be another than the map's own.
    at_fault: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    File,
    Tile,
    Door,
    Landing,
    Unreachable,
}

/// Where in its file a problem is.
enum Line {
    Known(usize),
    /// The problem is on the first line that has this text.
    WithText(String),
    /// The problem is with the whole file.
    First,
}

/// The maps that are checked, with their doors.
struct Game {
    catalog: Catalog,
    doors: Doors,
}

pub(super) fn run(args: &CheckArgs, out: &mut impl Write) -> Result<ExitStatus> {
    let (maps, is_complete) = select(&args.maps)?;
    let source = args.tileset.source(maps).with_tiled_projects();
    source.maps.iter().try_for_each(|map| map.require_file())?;
    let catalog = source.catalog();
    let (levels, mut problems) = read_maps(&source, &catalog);
    let game = Game { catalog, doors: Doors::learn(levels, &args.doors.door) };
    door_problems::require_chosen(&game.doors, &args.doors.door)?;

    let door_problems::Findings { problems: of_doors, mut remarks } = door_problems::find(&game, &args.ignore);
    problems.extend(of_doors);
    problems.extend(solid::blocked_landings(&game, &source, &args.solid)?);
    if let Some(start) = &args.from {
        problems.extend(graph::unreachable(&game, start)?);
        remarks.push("doors that only scripts or the game's code open are not seen".to_owned());
    }

    let out = &mut BufWriter::new(out);
    let printed = if args.json {
        output::json(&game, &problems, out)
    } else if args.dot {
        output::note_problems(&problems);
        graph::print_dot(&game, out)
    } else {
        output::text(&game, &remarks, &problems, out)
    };
    // A closed pipe (EPIPE) must not turn a failed check into a pass.
    match printed.and_then(|()| out.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ if !is_complete => Ok(ExitStatus::Trouble),
        _ => Ok(if problems.is_empty() { ExitStatus::Yes } else { ExitStatus::No }),
    }
}

/// Loads each map once, and keeps only its facts and its problems.
fn read_maps(source: &Source, catalog: &Catalog) -> (Vec<Arc<LevelFacts>>, Vec<Problem>) {
    let progress = Progress::percent("checking", source.maps.len() as i64);
    let (mut levels, mut problems, mut of_worlds) = (Vec::new(), Vec::new(), Vec::new());
    for (index, map) in source.maps.iter().enumerate() {
        progress.set(index as i64);
        let loaded = map.load(&source.loader, &source.disk);
        let facts = LevelFacts::of_map(index, map.path(), loaded.as_ref().ok());
        match &loaded {
            Ok(loaded) if loaded.levels().iter().any(|level| catalog.index_of_level(level).is_some()) => {
                of_worlds.extend(problems_of(loaded, map.path(), &facts));
            }
            Ok(loaded) => problems.extend(problems_of(loaded, map.path(), &facts)),
            Err(error) => problems.push(failure_to_load(error, map.path())),
        }
        levels.extend(facts);
    }
    // A world repeats the problems of its maps, and those have been told where the maps are listed too.
    let told = HashSet::from_iter(problems.iter().map(|problem| problem.message.clone()));
    problems.extend(of_worlds.into_iter().filter(|problem| !told.contains(&problem.message)));
    (levels, repeats::merged(problems))
}

fn problems_of(map: &Map, file: &Path, levels: &[Arc<LevelFacts>]) -> Vec<Problem> {
    let problem = |fault: faults::Fault| match fault.cause {
        Cause::File(path) => Problem {
            line: Line::WithText(path.file_name().unwrap_or_default().to_string_lossy().into_owned()),
            at_fault: Some(path).filter(|path| path.file_name().is_some()),
            ..Problem::in_file(Kind::File, file, fault.message)
        },
        Cause::Tiles { level, layer, first } => {
            let (level, layer) = (&levels[level], &map.levels()[level].layers[layer]);
            let place = first.map(|tile| format!(" (the first is in {} at {tile})", layer.name)).unwrap_or_default();
            Problem {
                line: layer.line.map_or(Line::First, Line::Known),
                tile: first,
                ..Problem::in_level(Kind::Tile, level, fault.message + &place)
            }
        }
    };
    faults::of(map).into_iter().map(problem).collect()
}

fn failure_to_load(error: &tilescroll::Error, file: &Path) -> Problem {
    match error.file().filter(|at_fault| without_dots(at_fault) != without_dots(file)) {
        Some(other) => Problem {
            line: Line::WithText(other.file_name().unwrap_or_default().to_string_lossy().into_owned()),
            at_fault: Some(other.to_owned()),
            ..Problem::in_file(Kind::File, file, error.to_string())
        },
        None => Problem {
            line: error.line().map_or(Line::First, Line::Known),
            at_fault: Some(file.to_owned()),
            ..Problem::in_file(Kind::File, file, error.cause().to_owned())
        },
    }
}

impl Problem {
    fn in_file(kind: Kind, file: &Path, message: String) -> Self {
        Self {
            kind,
            file: file.to_owned(),
            text_file: file.to_owned(),
            line: Line::First,
            level: None,
            tile: None,
            message,
            at_fault: None,
        }
    }

    fn in_level(kind: Kind, level: &LevelFacts, message: String) -> Self {
        Self {
            text_file: level.text_file.clone(),
            level: level.name.clone(),
            ..Self::in_file(kind, &level.file, message)
        }
    }

    /// A problem with a door. Its message starts with the door's name and place.
    fn at_door(kind: Kind, doors: &Doors, door: &Door, message: &str) -> Self {
        let (level, thing) = (&doors.levels[door.level], doors.thing_of(door));
        let tile = thing.spot.map(|spot| spot.tile);
        let in_level = level.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        let at_tile = tile.map(|tile| format!(" at {tile}")).unwrap_or_default();
        // JSON may escape a slash, so the line is looked for by the last part of a path.
        let by_text = || Line::WithText(door.written.rsplit('/').next().unwrap_or_default().to_owned());
        Self {
            line: thing.line.map_or_else(by_text, Line::Known),
            tile,
            ..Self::in_level(kind, level, format!("{in_level}{}{at_tile}: {message}", thing.label()))
        }
    }
}

impl Game {
    fn name_of(&self, level: usize) -> String {
        self.doors.name_of(level, &self.catalog)
    }
}
