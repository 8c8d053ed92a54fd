//! From files to a [`Map`], with one module for each format. It knows nothing of cells or terminals.

mod files;
mod folder;
mod glyphs;
mod images;
mod ldtk;
pub(crate) mod limits;
mod memory;
mod numbers;
mod raster;
mod rexpaint;
mod source;
mod text;
mod tiled;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

pub(crate) use self::files::Files;
use self::files::{extension, stem, within};
pub(crate) use self::source::{Backdrop, Loaded, Source};
use crate::map::{
    Art, Background, Content, Format, Grid, Lattice, Layer, Map, Point, Problem, Rgb, Rgba, Stamp, Tileset,
};

/// How to dress a grid of numbers that names no tileset. Tiled, LDtk and REXPaint files need none of this.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// A glyph tileset, a sheet image, or a folder of numbered images.
    pub tileset: Option<PathBuf>,
    /// The width and height of a tile in a sheet, in pixels.
    pub tile_size: Option<(u32, u32)>,
}

/// The fault is in the options, not in a file.
#[derive(Debug)]
pub(crate) struct BadOptions(pub String);

impl std::fmt::Display for BadOptions {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for BadOptions {}

impl Map {
    /// Opens a map in any supported format, with the files that it names.
    ///
    /// # Errors
    /// If a file is damaged or over a limit; the message names the file and the place. A missing tileset or
    /// image is no error: see [`Map::problems`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &LoadOptions::default())
    }

    /// Opens a map with a tileset of the caller's choice.
    ///
    /// # Errors
    /// As for [`Map::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        load(path.as_ref(), options, &mut Files::default())
    }

    /// The island that is built in: 128x128 glyph tiles.
    pub fn island() -> Self {
        island(&LoadOptions::default()).expect("the bundled island is valid")
    }
}

impl Background {
    /// An image that is scaled to cover the view, and stays fixed while the map scrolls.
    ///
    /// # Errors
    /// If the file is not an image.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        background(path.as_ref(), &mut Files::default())
    }
}

fn background(path: &Path, files: &mut Files) -> Result<Background> {
    Ok(Background { color: Rgb::default(), image: Some(files.image(path, None)?.into()) })
}

fn island(options: &LoadOptions) -> Result<Map> {
    const BUNDLED: &[(&str, &[u8])] =
        &[("island.pcx", include_bytes!("../maps/island.pcx")), ("island.toml", include_bytes!("../maps/island.toml"))];
    load(Path::new("island.pcx"), options, &mut Files::with_bundled(BUNDLED))
}

fn load(path: &Path, options: &LoadOptions, files: &mut Files) -> Result<Map> {
    let bytes = files.read(path)?;
    let mut map = match extension(path).as_str() {
        "toml" => bail!("{}: this is a tileset: open a map, and give this to --tileset", path.display()),
        "ldtkl" => bail!("{}: this is one level of an LDtk project: open the .ldtk file", path.display()),
        "xp" => within(path, || rexpaint::load(&bytes, files))?,
        "tmx" | "tmj" | "tsx" | "tsj" | "tx" | "tj" => tiled::load(path, files::text(bytes)?, files)?,
        "world" => tiled::load_world(path, &files::text(bytes)?, files)?,
        "ldtk" => ldtk::load(path, files::text(bytes)?, files)?,
        other if images::EXTENSIONS.contains(&other) || images::is_image(&bytes) => {
            image(path, &bytes, options, files)?
        }
        _ => by_content(path, files::text(bytes)?, options, files)?,
    };
    if let Some(tileset) = options.tileset.as_ref().filter(|tileset| !files.touched.contains(*tileset)) {
        files.not_drawn(format!("the tileset {}, since the map has its own", tileset.display()));
    }
    ensure!(!map.bounds.is_empty(), "{}: the map has no area", path.display());
    map.name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    map.problems = std::mem::take(&mut files.problems);
    Ok(map)
}

/// For `.json`, and names that say nothing.
fn by_content(path: &Path, text: String, options: &LoadOptions, files: &mut Files) -> Result<Map> {
    let head = text[..text.floor_char_boundary(1 << 12)].trim_start();
    let is_json =
        head.strip_prefix('{').map(str::trim_start).is_some_and(|object| object.starts_with('"') || object.len() < 2);
    if is_json && ["\"__header__\"", "\"jsonVersion\"", "\"defaultGridSize\""].iter().any(|mark| head.contains(mark)) {
        ldtk::load(path, text, files)
    } else if is_json
        || head.starts_with('<')
        || (matches!(extension(path).as_str(), "json" | "xml") && !head.starts_with('['))
    {
        tiled::load(path, text, files)
    } else {
        dressed(Format::Text, text::parse(path, &text, &mut files.tiles)?, None, path, options, files)
    }
}

fn image(path: &Path, bytes: &[u8], options: &LoadOptions, files: &mut Files) -> Result<Map> {
    if let Some(indexed) = within(path, || raster::indexed(bytes, &mut files.pixels))? {
        return dressed(Format::IndexedImage, indexed.grid, Some(indexed.palette), path, options, files);
    }
    ensure!(
        options.tileset.is_none(),
        "{}: a true-colour image has no tile numbers to look up in a tileset",
        path.display()
    );
    let image = within(path, || images::decode(bytes, &extension(path), Default::default(), &mut files.pixels))?;
    let area = image.area();
    let layer = Layer::new("pixels", None, Content::stamps(vec![Stamp::at(Point::default(), image.into())]));
    Ok(Map::of_layers(Format::TrueColorImage, Lattice::orthogonal(Point::new(1, 1)), area, vec![layer]))
}

/// Gives a bare grid the tileset that was asked for, or the one named like it, or its palette, or the built-in set.
fn dressed(
    format: Format,
    grid: Grid,
    palette: Option<Vec<Rgba>>,
    path: &Path,
    options: &LoadOptions,
    files: &mut Files,
) -> Result<Map> {
    let source = options.tileset.clone().or_else(|| files.find(path, &format!("{}.toml", stem(path))).ok());
    let (tileset, background) = match (source, palette) {
        (Some(source), _) if options.tileset.is_some() && !source.exists() => {
            let tileset = Tileset::of(&stem(&source), Point::new(8, 8), Art::Missing);
            files.touched.insert(source.clone());
            files.report(Problem::MissingFile(source));
            (tileset, None)
        }
        (Some(source), _) if extension(&source) == "toml" => glyphs::load(&source, files)?,
        (Some(source), _) if source.is_dir() => (folder::load(&source, files)?, None),
        (Some(source), _) => (sheet(&source, options, files)?, None),
        (None, Some(palette)) => (Tileset::of_colors("palette", (0..).zip(palette)), None),
        (None, None) => (Tileset::builtin(), None),
    };
    Ok(Map { background, ..Map::of_grid(format, grid, tileset) })
}

fn sheet(path: &Path, options: &LoadOptions, files: &mut Files) -> Result<Tileset> {
    let image = files.image(path, None)?;
    let Some((width, height)) = options.tile_size else {
        bail!(BadOptions(format!("{} is a sheet: give the size of its tiles with --tile-size", path.display())));
    };
    within(path, || {
        let tile = Point::new(limits::tile_side(width.into())?, limits::tile_side(height.into())?);
        let fits = tile.x <= image.width as i64 && tile.y <= image.height as i64;
        ensure!(fits, "a tile of {width}x{height} pixels is larger than the {}x{} sheet", image.width, image.height);
        Ok(Tileset::of_sheet(&stem(path), image, tile, 0, 0))
    })
}
