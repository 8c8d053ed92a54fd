//! Prints what `check` has found, as text or as JSON.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use tilescroll::load::{Disk, Reader};

use super::{Game, Kind, Line, Problem};
use crate::cli::{json, note};
use crate::doors::{Convention, Count, Destination, Landing};
use crate::text::{counted, printable};

pub(super) fn text(game: &Game, remarks: &[String], problems: &[Problem], out: &mut impl Write) -> io::Result<()> {
    let doors = &game.doors;
    let with_count = |words: &str, count: Count| format!("{words} ({} of {})", count.fitting, count.total);
    let mut lines = Vec::new();
    for convention in &doors.conventions {
        lines.push(format!("doors: {}", with_count(&convention.words, convention.count)));
        lines.extend(convention.landings.iter().map(|(words, count)| format!("  {}", with_count(words, *count))));
    }
    if doors.conventions.is_empty() {
        lines.push("doors: no property mostly names maps; if one should, give it to --door".to_owned());
    }
    let doubt = |Convention { words, count, property, .. }: &Convention| {
        format!("not taken for doors: {}; if they are, give --door {property}", with_count(words, *count))
    };
    lines.extend(doors.doubtful.iter().map(doubt).chain(remarks.iter().cloned()));
    lines.extend(annotations(problems));
    let counts =
        [(game.catalog.paths().len(), "map"), (doors.between_maps().count(), "door"), (problems.len(), "problem")];
    lines.push(counts.map(|(count, noun)| counted(count, noun)).join(", "));
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}

/// Writes the problems to standard error, for when standard output has something else.
pub(super) fn note_problems(problems: &[Problem]) {
    annotations(problems).for_each(note);
}

/// Spells each problem as `file:line: message`, in the order of the files.
fn annotations(problems: &[Problem]) -> impl Iterator<Item = String> {
    let mut sorted = Vec::from_iter(problems);
    sorted.sort_by_key(|problem| &problem.text_file);
    let mut last_file = LastFile::default();
    sorted.into_iter().map(move |Problem { text_file: file, line, message, .. }| {
        let number = match line {
            Line::Known(number) => Some(*number),
            Line::WithText(text) => last_file.first_line_with(file, text),
            Line::First => None,
        };
        format!("{}:{}: {message}", file.display(), number.unwrap_or(1))
    })
}

/// The text of the last file in which a line was looked for.
#[derive(Default)]
struct LastFile {
    path: PathBuf,
    text: String,
}

impl LastFile {
    fn first_line_with(&mut self, path: &Path, wanted: &str) -> Option<usize> {
        if self.path != path {
            // A pipe has been read to its end, and would now wait for another writer.
            let bytes = path.is_file().then(|| Disk::default().read(path).ok()).flatten().unwrap_or_default();
            *self = Self { path: path.to_owned(), text: String::from_utf8_lossy(&bytes).into_owned() };
        }
        Some(1 + self.text[..self.text.find(wanted)?].matches('\n').count())
    }
}

#[derive(Serialize)]
struct Place<'a> {
    file: String,
    level: Option<&'a str>,
    x: Option<i64>,
    y: Option<i64>,
}

#[derive(Serialize)]
struct DoorEntry<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    name: &'a str,
    to: Option<Place<'a>>,
}

#[derive(Serialize)]
struct ProblemEntry<'a> {
    kind: Kind,
    #[serde(flatten)]
    place: Place<'a>,
    message: &'a str,
}

impl<'a> Place<'a> {
    fn new(file: &Path, level: &'a Option<String>, tile: Option<tilescroll::TilePos>) -> Self {
        let (x, y) = tile.map(|tile| (tile.x, tile.y)).unzip();
        Self { file: file.to_string_lossy().into_owned(), level: level.as_deref(), x, y }
    }
}

/// A door that fits several maps has an entry for each.
pub(super) fn json(game: &Game, problems: &[Problem], out: &mut impl Write) -> io::Result<()> {
    let doors = &game.doors;
    let place_in = |level: usize, tile| Place::new(&doors.levels[level].file, &doors.levels[level].name, tile);
    let place_of = |Destination { level, landing }: &Destination| match landing {
        Landing::At(spot) => place_in(*level, Some(spot.tile)),
        Landing::Outside(tile) => place_in(*level, Some(*tile)),
        Landing::Unnamed | Landing::Ambiguous(..) | Landing::Missing(_) => place_in(*level, None),
    };
    out.write_all(b"{\"doors\": ")?;
    let mut array = json::Array::start(out)?;
    for door in doors.between_maps() {
        let thing = doors.thing_of(door);
        let dead_end = door.destinations.is_empty().then_some(None);
        for to in door.destinations.iter().map(|to| Some(place_of(to))).chain(dead_end) {
            array.push(&DoorEntry {
                place: place_in(door.level, thing.spot.map(|it| it.tile)),
                name: thing.label(),
                to,
            })?;
        }
    }
    array.end()?;
    out.write_all(b", \"problems\": ")?;
    let mut array = json::Array::start(out)?;
    for Problem { kind, file, level, tile, message, .. } in problems {
        array.push(&ProblemEntry { kind: *kind, place: Place::new(file, level, *tile), message })?;
    }
    array.end()?;
    writeln!(out, "}}")
}
