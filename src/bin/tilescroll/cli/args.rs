//! This module defines the command line's flags, and parses their values.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use tilescroll::Camera;
use tilescroll::limits;
use tilescroll::link::GlyphChoice;
use tilescroll::load::{LoadOptions, Loader};
use tilescroll::map::Map;
use tilescroll::search::Query;
use tilescroll::{Colors, Glyphs, Look};

use crate::layers::{self, Naming};
use crate::source::{BackgroundChoice, Choices, MapSource, Source};

const EXAMPLES: &str = "\
Examples:
  tilescroll                                  scroll the built-in island; ? lists the keys
  tilescroll level.tmx                        a Tiled map, reloaded whenever it is saved
  tilescroll maps/                            a list of all the maps in a folder
  tilescroll my-game/                         the levels of a Godot project
  tilescroll maps/ --go tavern                start at the first match
  tilescroll floor.csv --tileset sheet.png --tile-size 64
  ./generate | tilescroll                     a map that a program prints
  ssh -t host tilescroll world.ldtk           a map on another machine
  tilescroll render level.tmx --zoom fit      print the whole map
  tilescroll render level.tmx --zoom 32 -o level.png
  tilescroll dump level.tmx --layer Ground > ground.csv
  tilescroll check maps/                      find broken files, tiles and doors
  tilescroll find locked=true maps/
  tilescroll diff --rev HEAD~1 level.tmx --view

Exit status: 0 on success, 1 for a bad file, 2 for bad flags. find, diff, check and tiles exit with
2 for any trouble, a bad file too. They keep 1 for no match, for a difference, and for problems that
check finds.";

const WHAT: &str = "Part of a name, class or property; NAME=VALUE; tile:N; tile:TILESET/ID; or a tile as X,Y";

/// Scroll tile maps in the terminal, smoothly even over SSH
#[derive(Parser)]
#[command(name = "tilescroll", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub view: ViewArgs,
}

#[derive(Args)]
pub(super) struct ViewArgs {
    /// A Tiled, LDtk, Godot or REXPaint file, a grid of numbers or characters, an image, a folder of maps, or - for
    /// standard input [default: what is piped in, or the built-in island]
    #[arg(value_name = "MAP|DIR", value_hint = ValueHint::AnyPath)]
    pub maps: Vec<PathBuf>,
    #[arg(long, value_name = "WHAT", help = format!("Start at the first match. {WHAT}"), value_parser = what)]
    #[arg(allow_hyphen_values = true, conflicts_with = "at")]
    pub go: Option<String>,
    #[command(flatten)]
    pub doors: DoorArgs,
    #[command(flatten)]
    pub viewer: ViewerArgs,
    #[command(flatten)]
    pub look: LookArgs,
}

#[derive(Args)]
pub(super) struct ViewerArgs {
    /// Cells a second across while a key is held, and half as many rows; 0 moves one cell for each key event
    #[arg(long, value_name = "N", default_value = "60", value_parser = speed, allow_negative_numbers = true)]
    pub speed: f64,
    /// Give the whole screen to the map
    #[arg(long)]
    pub no_status: bool,
    /// Send a plain diff, for a terminal that shifts wrongly
    #[arg(long)]
    pub no_shift: bool,
}

#[derive(Args)]
pub(super) struct RenderArgs {
    /// The map, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub map: PathBuf,
    #[arg(long, value_name = "WHAT", help = format!("Centre on the first match. {WHAT}"), value_parser = what)]
    #[arg(allow_hyphen_values = true, conflicts_with = "at")]
    pub go: Option<String>,
    /// Print no more than this [default: the whole map, or with --go one screen]
    #[arg(long, value_name = "COLSxROWS", value_parser = size)]
    pub size: Option<(u32, u32)>,
    /// Save a PNG, two pixels to a cell
    #[arg(short, long, value_name = "FILE.png", value_parser = png_name)]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub look: LookArgs,
}

#[derive(Args)]
pub(super) struct ReportArgs {
    /// Maps, folders of maps, or - for standard input
    #[arg(required = true, value_name = "MAP|DIR", value_hint = ValueHint::AnyPath)]
    pub maps: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub tileset: TilesetArgs,
}

#[derive(Args)]
pub(super) struct DoorArgs {
    /// Take this property, or this first word of a property, for the doors [default: learned from all the maps]
    #[arg(long, value_name = "PROPERTY")]
    pub door: Vec<String>,
}

#[derive(Args)]
pub(super) struct CheckArgs {
    /// Maps, or folders of maps
    #[arg(required = true, value_name = "MAP|DIR", value_hint = ValueHint::AnyPath)]
    pub maps: Vec<PathBuf>,
    /// Report the maps that no path of doors reaches from this one
    #[arg(long, value_name = "MAP", value_hint = ValueHint::FilePath)]
    pub from: Option<String>,
    /// Report the landings on a tile, in a shape or on a layer that this search matches, as in find
    #[arg(long, value_name = "WHAT", value_parser = what)]
    pub solid: Vec<String>,
    #[command(flatten)]
    pub doors: DoorArgs,
    /// Excuse the doors to this name, which is no map; a final * stands for any ending
    #[arg(long, value_name = "NAME")]
    pub ignore: Vec<String>,
    /// Print JSON
    #[arg(long, conflicts_with = "dot")]
    pub json: bool,
    /// Print how the maps connect, for Graphviz
    #[arg(long)]
    pub dot: bool,
    #[command(flatten)]
    pub tileset: TilesetArgs,
}

#[derive(Args)]
pub(super) struct DiffArgs {
    /// The old map and the new one; with --rev, maps or folders
    #[arg(required = true, value_name = "MAP", value_hint = ValueHint::AnyPath)]
    pub maps: Vec<PathBuf>,
    /// Compare the disk with a git revision, revision A with B, or B with where it branched from A
    #[arg(long, value_name = "REV|A..B|A...B")]
    pub rev: Option<String>,
    /// Where the map belongs, if the two are copies of it; its tilesets are looked for from there
    #[arg(long, value_name = "FILE", conflicts_with = "rev", value_hint = ValueHint::FilePath)]
    pub path: Option<PathBuf>,
    /// Print JSON
    #[arg(long, group = "form")]
    pub json: bool,
    /// Print one Tiled map with a line for each tile, for git's textconv setting
    #[arg(long, group = "form", conflicts_with_all = ["rev", "path", "stat"])]
    pub textconv: bool,
    /// Print one line for each changed map, which counts its changes
    #[arg(long, conflicts_with_all = ["json", "view"])]
    pub stat: bool,
    /// Mark the changes on the map: n and N visit them, and Tab flips between old and new
    #[arg(long, group = "form")]
    pub view: bool,
    /// Save a PNG of the changes, with the old map beside the new; with --rev, DIR gets one for each changed map
    /// [default zoom: full size, if that is not huge]
    #[arg(short, long, value_name = "FILE.png|DIR", value_parser = png_or_folder, group = "form")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub viewer: ViewerArgs,
    #[command(flatten)]
    pub look: LookArgs,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Print a map's cells, or save them as a picture
    Render(RenderArgs),
    /// Print a layer's tile numbers as CSV, with -1 for empty
    Dump {
        /// The map, or - for standard input
        #[arg(value_hint = ValueHint::FilePath)]
        map: PathBuf,
        /// A layer's name; in a world, LEVEL/LAYER [default: the bottom tile layer]
        #[arg(long, value_name = "NAME")]
        layer: Option<String>,
        #[command(flatten)]
        tileset: TilesetArgs,
    },
    /// List a map's size, properties, layers, tilesets, levels and problems, or list many maps
    Info(ReportArgs),
    /// Print where something is
    Find {
        #[arg(help = WHAT, value_parser = what, allow_hyphen_values = true)]
        what: String,
        #[command(flatten)]
        report: ReportArgs,
    },
    /// Tell what has changed between two versions of a map
    Diff(DiffArgs),
    /// Find the broken files, tiles and doors of a whole game
    Check(CheckArgs),
    /// Count the uses of each tile, or list the tiles that have none
    Tiles(super::tiles::TilesArgs),
    /// Scroll a test pattern, and print what was found out about this terminal
    Terminal,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
}

#[derive(Args)]
pub(super) struct TilesetArgs {
    /// A glyph tileset, a sheet image or a folder of numbered images, for maps that name none
    #[arg(long, value_name = "FILE|DIR", value_hint = ValueHint::AnyPath)]
    tileset: Option<PathBuf>,
    /// The size of a tile in a sheet, such as 16 or 16x24
    #[arg(long, value_name = "PX", value_parser = tile_size)]
    tile_size: Option<(u32, u32)>,
}

#[derive(Args)]
#[command(next_help_heading = "Look")]
pub(super) struct LookArgs {
    /// The cell at the top left, clamped to the map [default: 0,0, or in the viewer a place with something to see]
    #[arg(long, value_name = "X,Y", value_parser = cell, allow_hyphen_values = true)]
    pub at: Option<Camera>,
    #[command(flatten)]
    pub tileset: TilesetArgs,
    /// Columns to a tile's width, such as 0.25 or 16, or "fit" [default: 8]
    #[arg(long, value_name = "N|fit", value_parser = zoom, allow_negative_numbers = true)]
    pub zoom: Option<ZoomArg>,
    /// The colours to use; auto honours NO_COLOR
    #[arg(long, value_enum, default_value = "auto", ignore_case = true)]
    colors: ColorsArg,
    /// What pixels are drawn with
    #[arg(long, value_enum, default_value = "auto", ignore_case = true)]
    glyphs: GlyphsArg,
    /// A colour, such as '#6495ed' or teal, or an image that stays fixed behind the map
    #[arg(long, value_name = "COLOR|FILE", value_parser = background, value_hint = ValueHint::FilePath)]
    background: Option<BackgroundChoice>,
    /// No animation and no parallax
    #[arg(long)]
    still: bool,
    /// Draw shapes, entities and IntGrid values, as o does
    #[arg(long)]
    objects: bool,
    /// Show a layer or a group that the map hides
    #[arg(long, value_name = "LAYER")]
    show: Vec<String>,
    /// Hide a layer or a group
    #[arg(long, value_name = "LAYER")]
    hide: Vec<String>,
}

/// This error is a fault in the flags that shows only once the map has been read.
#[derive(Debug)]
pub(super) struct BadFlags(pub String);

impl std::fmt::Display for BadFlags {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for BadFlags {}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ZoomArg {
    Fit,
    Columns(f64),
}

#[derive(Clone, Copy, ValueEnum)]
enum ColorsArg {
    Auto,
    True,
    #[value(name = "256")]
    Ansi256,
    #[value(name = "16")]
    Ansi16,
    None,
}

#[derive(Clone, Copy, ValueEnum)]
enum GlyphsArg {
    /// The sharpest that the terminal is known to draw; for render, half
    Auto,
    /// Real pixels, in terminals that show pictures
    Image,
    /// Two pixels a cell, in every font
    Half,
    /// 2x2 pixels a cell
    Quad,
    /// 2x3 pixels a cell, in recent fonts
    Sextant,
    /// 2x4 pixels a cell, in few fonts
    Octant,
    /// ASCII only
    Ascii,
}

impl TilesetArgs {
    pub fn source(&self, maps: Vec<MapSource>) -> Source {
        let options = LoadOptions { tileset: self.tileset.clone(), tile_size: self.tile_size };
        Source::new(maps, Loader::new(options), Choices::default())
    }
}

impl LookArgs {
    pub fn source(&self, maps: Vec<MapSource>) -> Source {
        let mut source = self.tileset.source(maps);
        source.choices =
            Choices { background: self.background.clone(), shown: self.show.clone(), hidden: self.hide.clone() };
        source
    }

    /// Returns the parts of the look that depend on neither the map nor the terminal.
    pub fn look(&self) -> Look {
        let zoom = if let Some(ZoomArg::Columns(zoom)) = self.zoom { zoom } else { Look::default().zoom };
        let colors = self.colors().unwrap_or(Colors::True);
        Look { zoom, colors, still: self.still, objects: self.objects, ..Look::default() }
    }

    /// Refuses a layer's name that none of these maps has.
    pub fn check_layers(&self, maps: &[&Map]) -> Result<(), BadFlags> {
        let is_unknown = |name: &&String| {
            maps.iter().all(|map| layers::named(&map.layer_names(), name, Naming::LayerOrGroup).is_empty())
        };
        let (Some(name), Some(map)) = (self.show.iter().chain(&self.hide).find(is_unknown), maps.last()) else {
            return Ok(());
        };
        Err(BadFlags(format!("{} has no layer called {name}; choose from: {}", map.name(), listed(&map.layer_names()))))
    }

    /// Returns the chosen glyphs, or `None` for `--glyphs auto`.
    pub fn glyphs(&self) -> Option<GlyphChoice> {
        Some(match self.glyphs {
            GlyphsArg::Auto => return None,
            GlyphsArg::Image => GlyphChoice::Image,
            GlyphsArg::Half => GlyphChoice::Text(Glyphs::Half),
            GlyphsArg::Quad => GlyphChoice::Text(Glyphs::Quad),
            GlyphsArg::Sextant => GlyphChoice::Text(Glyphs::Sextant),
            GlyphsArg::Octant => GlyphChoice::Text(Glyphs::Octant),
            GlyphsArg::Ascii => GlyphChoice::Text(Glyphs::Ascii),
        })
    }

    /// Returns the chosen colours, or `None` for `--colors auto`.
    pub fn colors(&self) -> Option<Colors> {
        match self.colors {
            ColorsArg::Auto => None,
            ColorsArg::True => Some(Colors::True),
            ColorsArg::Ansi256 => Some(Colors::Ansi256),
            ColorsArg::Ansi16 => Some(Colors::Ansi16),
            ColorsArg::None => Some(Colors::None),
        }
    }
}

/// Joins the first few names into a list for a message.
pub(super) fn listed(names: &[&str]) -> String {
    const MOST_NAMES: usize = 12;
    names[..names.len().min(MOST_NAMES)].join(", ") + if names.len() > MOST_NAMES { ", ..." } else { "" }
}

fn what(text: &str) -> Result<String, tilescroll::Error> {
    text.parse::<Query>().map(|_| text.to_owned())
}

fn pair<T: std::str::FromStr>(text: &str, separators: &[char]) -> Option<(T, T)> {
    let (first, second) = text.split_once(separators)?;
    first.trim().parse().ok().zip(second.trim().parse().ok())
}

fn cell(text: &str) -> Result<Camera, &'static str> {
    pair(text, &[',']).map(|(x, y)| Camera::new(x, y)).ok_or("write two whole numbers, such as 120,40")
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    pair(text, &['x', 'X'])
        .filter(|&(columns, rows)| columns > 0 && rows > 0)
        .ok_or("write columns and rows from 1, such as 80x24")
}

fn tile_size(text: &str) -> Result<(u32, u32), String> {
    let sides = pair(text, &['x', 'X']).or(text.parse().ok().map(|side| (side, side)));
    let is_sound = |&(width, height): &(u32, u32)| {
        [width, height].iter().all(|&side| (1..=limits::TILE_SIDE.most).contains(&side.into()))
    };
    sides
        .filter(is_sound)
        .ok_or_else(|| format!("write pixels from 1 to {}, such as 16 or 16x24", limits::TILE_SIDE.most))
}

fn speed(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|speed: &f64| speed.is_finite() && *speed >= 0.0).ok_or("write a number from 0")
}

fn zoom(text: &str) -> Result<ZoomArg, String> {
    let columns =
        text.parse().ok().filter(|zoom| (Look::MIN_ZOOM..=Look::MAX_ZOOM).contains(zoom)).map(ZoomArg::Columns);
    let fit = text.eq_ignore_ascii_case("fit").then_some(ZoomArg::Fit);
    columns.or(fit).ok_or_else(|| format!("write \"fit\", or a number above 0 and up to {}", Look::MAX_ZOOM))
}

fn background(text: &str) -> Result<BackgroundChoice, String> {
    match text.parse() {
        Ok(color) => Ok(BackgroundChoice::Color(color)),
        Err(_) if text.contains(['.', '/']) || PathBuf::from(text).exists() => Ok(BackgroundChoice::Image(text.into())),
        Err(error) => Err(format!("{error}, or name an image")),
    }
}

fn png_or_folder(text: &str) -> Result<PathBuf, &'static str> {
    if text.ends_with('/') || PathBuf::from(text).is_dir() { Ok(text.into()) } else { png_name(text) }
}

fn png_name(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_png = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png"));
    is_png.then_some(path).ok_or("the picture is a PNG, so its name should end in .png")
}
