//! How the maps connect: which of them a player can reach, and a drawing for Graphviz.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, bail};
use foldhash::HashSet;
use tilescroll::geometry::AreaExt;

use super::{Game, Kind, Line, Problem};
use crate::doors::Doors;
use crate::text::printable;

/// Returns a problem for each level that no path leads to from the one called `start`.
pub(super) fn unreachable(game: &Game, start: &str) -> Result<Vec<Problem>> {
    let doors = &game.doors;
    let first = level_called(game, start)?;
    let mut ways_out = vec![Vec::new(); doors.levels.len()];
    for (from, to) in door_links(doors).chain(borders(doors).into_iter().flat_map(|(a, b)| [(a, b), (b, a)])) {
        ways_out[from].push(to);
    }
    let (mut reached, mut pending) = (HashSet::from_iter([first]), vec![first]);
    while let Some(level) = pending.pop() {
        pending.extend(ways_out[level].iter().filter(|&&next| reached.insert(next)));
    }
    let problem = |level: usize| {
        let facts = &doors.levels[level];
        let message = format!("no path of doors leads from {} to {}", game.name_of(first), game.name_of(level));
        Problem {
            line: facts.name.as_ref().map_or(Line::First, |name| Line::WithText(format!("\"{name}\""))),
            ..Problem::in_level(Kind::Unreachable, facts, message)
        }
    };
    Ok(originals(doors).filter(|level| !reached.contains(level)).map(problem).collect())
}

/// A level is called by its file's path, by the end of that path with or without the extension, or by its own name.
fn level_called(game: &Game, name: &str) -> Result<usize> {
    let doors = &game.doors;
    let on_disk = Path::new(name).canonicalize().ok();
    let is_that_file = |level: &usize| {
        let facts = &doors.levels[*level];
        let files = [&facts.file, &game.catalog.paths()[facts.map]];
        on_disk.is_some() && files.iter().any(|file| file.canonicalize().ok() == on_disk)
    };
    if let Some(level) = (0..doors.levels.len()).find(is_that_file) {
        return Ok(doors.original_of(level));
    }
    match doors.levels_called(name)[..] {
        [level] => Ok(level),
        [] => bail!("--from {name}: there is no such map among those that are checked"),
        ref several => {
            bail!(
                "--from {name}: choose one of {}",
                Vec::from_iter(several.iter().map(|&it| game.name_of(it))).join(", ")
            )
        }
    }
}

fn originals(doors: &Doors) -> impl Iterator<Item = usize> {
    (0..doors.levels.len()).filter(|&level| doors.original_of(level) == level)
}

/// The two levels of each door that leads somewhere.
fn door_links(doors: &Doors) -> impl Iterator<Item = (usize, usize)> {
    doors.between_maps().flat_map(|door| door.destinations.iter().map(|to| (door.level, doors.original_of(to.level))))
}

/// The pairs of a world's levels that touch. A player walks from one to the other without a door.
fn borders(doors: &Doors) -> Vec<(usize, usize)> {
    let in_worlds = doors.levels.iter().enumerate().filter(|(_, facts)| facts.is_in_world);
    let mut placed =
        Vec::from_iter(in_worlds.filter_map(|(level, facts)| Some((facts.map, facts.grid?.bounds, level))));
    placed.sort_by_key(|&(map, bounds, _)| (map, bounds.min.x));
    let mut pairs = Vec::new();
    for (index, &(map, bounds, level)) in placed.iter().enumerate() {
        let near = placed[index + 1..]
            .iter()
            .take_while(|(other_map, other, _)| *other_map == map && other.min.x <= bounds.max.x);
        // Levels that meet only at a corner have no border.
        let touching =
            near.filter(|(_, other, _)| bounds.inflate(1, 0).overlaps(*other) || bounds.inflate(0, 1).overlaps(*other));
        pairs.extend(touching.map(|&(.., other)| (doors.original_of(level), doors.original_of(other))));
    }
    pairs
}

/// Prints a node for each level and an arrow for the doors from one to another. Dead doors are red, and borders dashed.
pub(super) fn print_dot(game: &Game, out: &mut impl Write) -> io::Result<()> {
    let doors = &game.doors;
    let quoted = |text: &str| format!("\"{}\"", printable(text).replace('\\', "\\\\").replace('"', "\\\""));
    let node = |level: usize| quoted(&game.name_of(level));
    writeln!(out, "digraph doors {{\n  node [shape=box];")?;
    originals(doors).try_for_each(|level| writeln!(out, "  {};", node(level)))?;
    let mut counts: BTreeMap<(usize, usize), usize> = BTreeMap::new();
    door_links(doors).for_each(|link| *counts.entry(link).or_default() += 1);
    for ((from, to), count) in counts {
        let label = if count > 1 { format!(" [label={count}]") } else { String::new() };
        writeln!(out, "  {} -> {}{label};", node(from), node(to))?;
    }
    for (a, b) in borders(doors) {
        writeln!(out, "  {} -> {} [dir=none, style=dashed];", node(a), node(b))?;
    }
    for door in doors.between_maps().filter(|door| door.destinations.is_empty()) {
        let missing = quoted(&format!("{}?", door.written));
        writeln!(out, "  {missing} [color=red, fontcolor=red];\n  {} -> {missing} [color=red];", node(door.level))?;
    }
    writeln!(out, "}}")
}
