//! The `render` command prints a map as lines of text, or saves it as a picture.

use std::io::{self, IsTerminal};

use anyhow::{Result, anyhow, ensure};
use ratatui::layout::Size as ScreenSize;
use tilescroll::geometry::{MapCell, Size};
use tilescroll::link::{self, Environment, GlyphChoice};
use tilescroll::render::Rendering;
use tilescroll::{Colors, Glyphs, Look, Map, Scale};

use super::args::{BadFlags, RenderArgs, ZoomArg};
use super::progress::Progress;
use super::{load, missing_among, note, picture, require_all_files};
use crate::source::MapSource;
use crate::{app, layers};
use tilescroll::map::Layer;

pub(super) fn run(RenderArgs { map, go, size, output, look: args }: RenderArgs) -> Result<()> {
    let source = args.source(vec![MapSource::named(map)?]);
    let source = if go.is_some() { source.with_tiled_projects() } else { source };
    let (loaded, recorder) = load(&source, 0)?;
    let map = &loaded.map;
    args.check_layers(&[map])?;
    // A picture with placeholders must not replace a good one. One that only lacks something is drawn, and then fails.
    let lacks_art = || map.tilesets().iter().any(|set| set.is_missing()) || map.layers().any(Layer::has_placeholders);
    if missing_among(map.problems()).next().is_some() && lacks_art() {
        return require_all_files(map);
    }
    map.problems().iter().filter(|problem| problem.file().is_none()).for_each(note);
    let size = size.map(|(columns, rows)| Size::new(columns.into(), rows.into()));
    // The whole map has no other middle than its own, so `--go` needs a size.
    let size = size.or_else(|| go.is_some().then(room_on_screen));
    let zoom = match args.zoom {
        Some(ZoomArg::Fit) => Scale::zoom_to_fit(map, map.bounds().size(), size.unwrap_or_else(room_on_screen)),
        _ => args.look().zoom,
    };
    let environment = Environment::read();
    let is_image = args.glyphs() == Some(GlyphChoice::Image);
    let colors =
        args.colors().unwrap_or_else(|| if output.is_some() || is_image { Colors::True } else { environment.colors() });
    let glyphs = match args.glyphs() {
        None => environment.glyphs(),
        Some(GlyphChoice::Image) => Glyphs::Half,
        Some(GlyphChoice::Text(glyphs)) => glyphs,
    };
    let look = Look { zoom, colors, glyphs, still: true, ..loaded.look(&args.look()) };
    let (corner, look) = match go.zip(size) {
        Some((what, size)) => app::view_of_match(&what, &loaded, look, as_screen(size)?)?,
        None => (args.at.unwrap_or_default(), look),
    };
    note_hidden_shapes(map, &look);
    let mut rendering = with_advice(Rendering::new(map, look, corner, size))?;
    if let Some(output) = &output {
        ensure!(!recorder.has_read(output), picture::would_replace_input(output));
        return picture::save(&mut [rendering], output).and_then(|()| require_all_files(map));
    }
    if is_image {
        rendering.use_real_pixels(environment, link::cell_size());
    }
    let out = &mut io::stdout().lock();
    // On a terminal, the picture itself shows how far it has come.
    let progress = (!out.is_terminal()).then(|| Progress::percent("rendering", rendering.rows()));
    rendering.print(out, |rows| progress.iter().for_each(|progress| progress.set(rows)))?;
    drop(progress);
    if rendering.has_run_out_of_pictures() {
        note("a terminal keeps only so many pictures, and the rest is in half blocks: give --size or a smaller --zoom");
    }
    require_all_files(map)
}

/// Names the hidden layers of shapes. A map whose collision layer is hidden would otherwise seem to have no walls.
fn note_hidden_shapes(map: &Map, look: &Look) {
    for layer in layers::with_hidden_shapes(map, look).into_iter().filter(|_| look.objects) {
        note(format_args!("the map hides the layer {layer}: give --show to draw its shapes"));
    }
}

/// Adds advice about flags to the error, since the library's messages name none.
pub(super) fn with_advice(rendering: tilescroll::Result<Rendering>) -> Result<Rendering> {
    rendering.map_err(|error| anyhow!("{error}: give --size or a smaller --zoom"))
}

/// Converts a size to that of a screen for the viewer, which finds the place for `--go`.
fn as_screen(size: Size<MapCell>) -> Result<ScreenSize, BadFlags> {
    match (size.width.try_into(), size.height.try_into()) {
        (Ok(columns), Ok(rows)) => Ok(ScreenSize::new(columns, rows)),
        _ => Err(BadFlags(format!("with --go, --size may have at most {} columns and as many rows", u16::MAX))),
    }
}

/// Returns the terminal's size, less one row for the shell's prompt.
fn room_on_screen() -> Size<MapCell> {
    let screen = link::terminal_size().filter(|size| size.width > 0 && size.height > 1);
    screen.map_or(Size::new(80, 24), |size| Size::new(size.width.into(), i64::from(size.height) - 1))
}
