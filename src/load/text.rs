//! This module loads maps in plain text. docs/text-maps.md states the rules.
//!
//! Every line is accounted for: it is in the map, or it is an error with its number, or it cannot be part of the map
//! and is listed as passed over. A file is one of three kinds, each with a module:
//!
//! | kind | a tile is | a row is |
//! |---|---|---|
//! | [`array`] | a number or a quoted character | a pair of brackets |
//! | [`table`] | a number between separators | a line |
//! | [`characters`] | a character or a digit | a line |

mod array;
mod characters;
mod fields;
mod header;
mod lines;
pub(super) mod sniff;
mod table;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use self::lines::{Line, LineKind};
use super::context::LoadContext;
use super::formats::MapFile;
use super::limits::{self, Budget};
use super::place::Locate;
use super::{encoding, tileset};
use crate::error::Place;
use crate::map::{Format, Grid, Map, SkippedLine, Tileset};

/// This many characters are kept of a line that is passed over.
const SKIPPED_CHARACTERS: usize = 60;

/// A fault in a line, by its number from 1. The caller knows the file.
#[derive(Debug)]
struct LineError {
    line: usize,
    cause: String,
}

impl std::fmt::Display for LineError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.cause)
    }
}

impl std::error::Error for LineError {}

fn line_error(line: usize, cause: impl Into<String>) -> anyhow::Error {
    LineError { line, cause: cause.into() }.into()
}

/// Each of the three kinds of text map is parsed into this.
struct TextMap {
    grid: Grid,
    /// A map of characters lists those that it uses. A map of numbers has `None`.
    characters: Option<BTreeSet<char>>,
    /// The numbers of the lines that are in the map, as rising ranges.
    used_lines: Vec<RangeInclusive<usize>>,
}

pub(super) fn load(file: MapFile, context: &mut LoadContext) -> Result<Map> {
    let mut text = encoding::text_of(file.path, file.bytes)?;
    let is_text = !text.bytes().take(1 << 16).any(|byte| byte == 0);
    ensure!(is_text, "not a map in any known format: it is binary, or UTF-16 with no byte-order mark");
    // Old Macs end lines with a bare carriage return, and DOS editors end a file with Ctrl-Z.
    if !text.contains('\n') {
        text = text.replace('\r', "\n");
    }
    let text = text.trim_end_matches(['\x1a', '\r', '\n']);

    limits::LINES.check(text.lines().count() as u64)?;
    let parsed = parse(text, &mut context.tiles);
    let line = parsed.as_ref().err().and_then(|error| Some(error.downcast_ref::<LineError>()?.line));
    let TextMap { grid, characters, used_lines } = parsed.at(|| Place { file: file.path.to_owned(), line })?;

    let default = || characters.as_ref().map_or_else(Tileset::builtin, Tileset::of_characters);
    let mut chosen = tileset::choose(file.path, file.options, context, default)?;
    if characters.is_some() {
        chosen.tileset.name_digits_by_value();
    }
    Ok(Map { skipped_lines: skipped_lines(text, &used_lines), ..chosen.into_map(Format::Text, grid) })
}

fn parse(text: &str, budget: &mut Budget) -> Result<TextMap> {
    if let Some(map) = array::parse(text, budget)? {
        return Ok(map);
    }
    let mut tiles = Vec::new();
    let lines = lines::classify(text, &mut tiles)?;
    if is_table(&lines) {
        table::parse(&lines, tiles, budget)
    } else {
        drop(tiles);
        characters::parse(&lines, budget)
    }
}

/// Whether the file is a table of numbers, and not a map of characters. Its lines vote: the numbers between
/// separators must outweigh both the bare digits and the other characters. Lines of words have no vote.
fn is_table(lines: &[Line]) -> bool {
    let mut numbers = 0;
    let mut digits = 0;
    let mut others = 0;
    for line in lines {
        match line.kind {
            LineKind::Digits => digits += line.text.len(),
            LineKind::Numbers(row) => numbers += row.width,
            LineKind::Blank | LineKind::Words => {}
            LineKind::Other => {
                let count = fields::count(line.text);
                numbers += count.numbers;
                others += count.weight_of_others;
            }
        }
    }
    // Lines of one number each look like rows of digits, unless one is negative, or is a lone digit that is too far
    // down to give the size.
    let numeric = || lines.iter().filter(|line| matches!(line.kind, LineKind::Numbers(_) | LineKind::Digits));
    let is_column = numeric().all(|line| !matches!(line.kind, LineKind::Numbers(row) if row.width > 1))
        && numeric()
            .enumerate()
            .any(|(index, line)| line.kind != LineKind::Digits && (index > 2 || line.text.trim().len() > 1));
    numbers > 0 && numbers >= others && (numbers >= digits || is_column)
}

/// The lines that are not in the map, and hold more than white space and separators.
fn skipped_lines(text: &str, used: &[RangeInclusive<usize>]) -> Vec<SkippedLine> {
    let mut used = used.iter().peekable();
    let mut skipped = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        while used.next_if(|range| *range.end() < number).is_some() {}
        if !used.peek().is_some_and(|range| range.contains(&number)) && !fields::is_blank(line) {
            skipped.push(SkippedLine { number, text: line.trim().chars().take(SKIPPED_CHARACTERS).collect() });
        }
    }
    skipped
}
