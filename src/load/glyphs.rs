//! This module loads glyph tilesets, which are typed in TOML. docs/tilesets.md describes the format.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::context::LoadContext;
use super::images::ImageOptions;
use super::paths::stem;
use super::place::{Locate, excerpt};
use super::tileset::ChosenTileset;
use crate::error::Place;
use crate::map::{Background, Glyph, Property, Rgb, Tileset, TilesetSource};

const VERSION: u32 = 1;
const DEFAULT_FOREGROUND: Rgb = Rgb(208, 208, 208);

/// The version is read first, so that a newer file is refused for its version and not for a key that is new.
#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    background: Option<Spanned<String>>,
    #[serde(default, alias = "colours")]
    colors: BTreeMap<Spanned<String>, String>,
    tiles: BTreeMap<Spanned<String>, Tile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tile {
    name: Option<String>,
    glyphs: Option<Lines>,
    fg: Option<Lines>,
    bg: Option<Lines>,
    pixels: Option<Lines>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
enum Lines {
    Text(String),
    List(Vec<String>),
}

impl Lines {
    fn lines(&self) -> Vec<&str> {
        match self {
            Self::Text(text) => text.lines().collect(),
            Self::List(lines) => lines.iter().map(String::as_str).collect(),
        }
    }

    /// Returns the characters in reading order, if they make `rows` lines of eight.
    fn characters(&self, key: &str, rows: usize) -> Result<Vec<char>> {
        let lines = self.lines();
        ensure!(lines.len() == rows, "`{key}` has {} lines, not {rows}", lines.len());
        for (number, line) in (1..).zip(&lines) {
            let length = line.chars().count();
            ensure!(length == 8, "line {number} of `{key}`, {}, has {length} characters, not 8", excerpt(line));
        }
        Ok(lines.iter().flat_map(|line| line.chars()).collect())
    }
}

/// The colours that single characters stand for.
struct Legend(BTreeMap<char, Rgb>);

impl Legend {
    fn letter(&self, letter: char) -> Result<Option<Rgb>> {
        match self.0.get(&letter) {
            None if !matches!(letter, '.' | ' ') => bail!("{letter:?} is not in [colors]"),
            color => Ok(color.copied()),
        }
    }

    /// Returns a colour for each cell, from one colour for the whole tile or from a letter for each cell.
    fn cells(&self, key: &str, colors: Option<&Lines>) -> Result<Vec<Option<Rgb>>> {
        let Some(colors) = colors else { return Ok(vec![None; 32]) };
        let [name] = colors.lines()[..] else {
            return colors.characters(key, 4)?.into_iter().map(|letter| self.letter(letter)).collect();
        };
        let color = match name.parse::<char>() {
            Ok(letter) => self.letter(letter)?,
            Err(_) if name == "none" || name == "transparent" => None,
            Err(_) => Some(name.parse()?),
        };
        Ok(vec![color; 32])
    }
}

pub(super) fn load(path: &Path, context: &mut LoadContext) -> Result<ChosenTileset> {
    let text = context.read_text(path)?;
    let at = |offset: usize| Place::offset(path, &text, offset);
    let placed = |error: toml::de::Error| at(error.span().map_or(0, |span| span.start)).error(error.message());
    let version = toml::from_str::<Versioned>(&text).map_err(placed)?.version.unwrap_or(VERSION);
    if version != VERSION {
        let cause = format!("this tilescroll reads version {VERSION} of glyph tilesets, not {version}");
        return Err(Place::file(path).error(cause));
    }
    let file: File = toml::from_str(&text).map_err(placed)?;

    let mut legend = Legend(BTreeMap::new());
    for (key, color) in &file.colors {
        let letter = key.get_ref().parse().ok().context("a key in [colors] must be one character");
        let place = || at(key.span().start);
        legend.0.insert(letter.at(place)?, color.parse::<Rgb>().at(place)?);
    }
    let mut tileset = Tileset::new(&stem(path));
    tileset.source = Some(TilesetSource::File { path: path.to_owned(), part: None });
    for (key, tile) in &file.tiles {
        add(&mut tileset, key.get_ref(), tile, &legend).at(|| at(key.span().start))?;
    }
    let background = file.background.map(|name| match name.get_ref().parse::<Rgb>() {
        Ok(color) => Ok(color.into()),
        Err(error) if !name.get_ref().contains('.') => Err(at(name.span().start).error(error)),
        Err(_) => Ok(Background {
            color: Rgb::default(),
            image: context.named_image(path, name.get_ref(), ImageOptions::default())?.map(Into::into),
        }),
    });
    Ok(ChosenTileset { tileset, background: background.transpose()? })
}

fn add(tileset: &mut Tileset, key: &str, tile: &Tile, legend: &Legend) -> Result<()> {
    let number = key.parse::<u32>().ok().or_else(|| key.parse::<char>().ok().map(u32::from));
    let number =
        number.with_context(|| format!("tile {}: name it by a number from 0, or by one character", excerpt(key)))?;
    ensure!(tileset.picture(number).is_none(), "tile {number} is defined twice");
    let cells = cells(tile, legend).with_context(|| format!("tile {number}"))?;
    if let Some(name) = &tile.name {
        tileset.properties.insert(number, vec![Property::of_text("name", name)]);
    }
    Ok(tileset.add_cells(number, std::array::from_fn(|row| std::array::from_fn(|column| cells[row * 8 + column])))?)
}

fn cells(tile: &Tile, legend: &Legend) -> Result<Vec<Glyph>> {
    ensure!(tile.glyphs.is_some() || tile.pixels.is_some() || tile.bg.is_some(), "it needs `glyphs`, `pixels` or `bg`");
    let symbols = tile.glyphs.as_ref().map_or(Ok(vec![' '; 32]), |glyphs| glyphs.characters("glyphs", 4))?;
    let letters = tile.pixels.as_ref().map_or(Ok(vec![' '; 64]), |pixels| pixels.characters("pixels", 8))?;
    let foregrounds = legend.cells("fg", tile.fg.as_ref())?;
    let backgrounds = legend.cells("bg", tile.bg.as_ref())?;
    let cell = |index: usize| {
        // A cell covers two rows of `pixels`.
        let upper_index = index / 8 * 16 + index % 8;
        let upper = legend.letter(letters[upper_index])?.or(backgrounds[index]);
        let lower = legend.letter(letters[upper_index + 8])?.or(backgrounds[index]);
        Ok(match (symbols[index], upper, lower) {
            // A cell of one colour is a half block too. As a space, it would vanish on a terminal with no colours.
            (' ', Some(fg), bg) if tile.pixels.is_some() || tile.glyphs.is_none() => Glyph { symbol: '▀', fg, bg },
            (' ', None, Some(fg)) => Glyph { symbol: '▄', fg, bg: None },
            (symbol, _, bg) => Glyph { symbol, fg: foregrounds[index].unwrap_or(DEFAULT_FOREGROUND), bg },
        })
    };
    (0..32).map(cell).collect()
}
