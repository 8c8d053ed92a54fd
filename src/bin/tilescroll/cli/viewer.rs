//! Starts the viewer: on a map, on a list of maps, or on two versions of one.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tilescroll::Look;
use tilescroll::geometry::TilePos;
use tilescroll::link;
use tilescroll::link::LinkOptions;
use tilescroll::search::Query;

use super::args::{LookArgs, ViewArgs, ViewerArgs, ZoomArg};
use super::{find, load, missing_among, note, note_left_out};
use crate::app::{self, Content, Files, Settings, Start};
use crate::source::worker::{Growing, Shown, Store, Watch};
use crate::source::{MapSource, Selection, Source};

/// The island opens on its harbour town.
const ISLAND_START: TilePos = TilePos::new(66, 91);
/// The list shows after this long, and fills as the rest of a project's scenes are read.
const TIME_TO_LIST: Duration = Duration::from_millis(25);

pub(super) fn browse(args: &ViewArgs) -> Result<()> {
    // Over `ssh` with no terminal, standard input is a pipe that never ends.
    let only = |map| Selection { maps: vec![map], ..Selection::default() };
    let selection = match &args.maps[..] {
        [] if link::has_terminal() && link::has_piped_input() => only(MapSource::named("-".into())?),
        [] => only(MapSource::Island),
        paths if args.go.is_some() => Selection::of(paths)?,
        paths => Selection::within(paths, TIME_TO_LIST)?,
    };
    note_left_out(&selection);
    let Selection { maps, is_partial, .. } = selection;
    let source = args.look.source(maps).with_tiled_projects();
    let has_list = args.maps.len() > 1 || args.maps.iter().any(|path| path.is_dir());
    if has_list {
        source.maps.iter().try_for_each(MapSource::require_file)?;
    }
    let (first, start) = match &args.go {
        Some(what) => (Some(map_with(what, &source)?), Start::Search(what.clone())),
        None if has_list => (None, Start::List),
        None if args.look.at.is_none() && matches!(source.maps[0], MapSource::Island) => {
            (Some(0), Start::Center(ISLAND_START))
        }
        None => (Some(0), Start::Anywhere),
    };
    let (open, watch) = match first {
        Some(index) => {
            let (loaded, recorder) = load(&source, index)?;
            if !has_list {
                args.look.check_layers(&[&loaded.map])?;
            }
            let shown = Shown::Map(loaded);
            let watch = Watch::new(index, &shown, recorder);
            (Some((index, shown)), watch)
        }
        None => (None, None),
    };
    let settings = settings(args.look.look(), start, &args.look, &args.viewer)?;
    let settings = Settings { door_properties: args.doors.door.clone(), ..settings };
    let folders = args.maps.iter().filter(|path| path.is_dir()).cloned().collect();
    let store = Arc::new(Growing::new(source, folders, is_partial));
    let problems = app::run(Content { catalog: store.catalog(), open }, Files { store, watch }, &settings)?;
    // The status line had room only for the names of missing and broken files, so the rest is printed now.
    missing_among(&problems).for_each(note);
    Ok(())
}

/// Returns the index of the map that has the best match.
fn map_with(what: &str, source: &Source) -> Result<usize> {
    let query: Query = what.parse()?;
    if query.place().is_some() {
        return Ok(0);
    }
    let survey = find::survey(&query, source);
    let best = survey.matches.first().map(|found| found.map).or(survey.maps_with_tiles.first().copied());
    best.with_context(|| format!("nothing matches {what}"))
}

pub(super) fn compare(content: Content, files: Files, look: Look, args: &LookArgs, viewer: &ViewerArgs) -> Result<()> {
    let start = if args.at.is_some() { Start::Anywhere } else { Start::FirstChange };
    app::run(content, files, &settings(look, start, args, viewer)?).map(drop)
}

fn settings(look: Look, start: Start, args: &LookArgs, viewer: &ViewerArgs) -> Result<Settings> {
    ensure!(
        link::has_terminal(),
        "the viewer needs a terminal: over SSH use `ssh -t`, and to print a map use `tilescroll render MAP`"
    );
    let mut link = LinkOptions::default();
    link.colors = args.colors();
    link.glyphs = args.glyphs();
    link.plain_diff = viewer.no_shift;
    Ok(Settings {
        look,
        link,
        fits: args.zoom == Some(ZoomArg::Fit),
        corner: args.at,
        start,
        speed: viewer.speed,
        has_status: !viewer.no_status,
        door_properties: Vec::new(),
    })
}
