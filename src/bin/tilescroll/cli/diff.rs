//! The `diff` command tells what has changed, in words, as JSON, as a picture or in the viewer.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use tilescroll::diff::{Change, Diff};
use tilescroll::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapCell, Size};
use tilescroll::load::Reader;
use tilescroll::map::Map;
use tilescroll::render::Rendering;
use tilescroll::{Look, Scale};

use super::args::{BadFlags, DiffArgs, ZoomArg};
use super::progress::Progress;
use super::render::with_advice;
use super::{ExitStatus, json, missing_among, note, picture, viewer};
use crate::comparison::{Comparison, wording};
use crate::source::git::Revision;
use crate::source::{MapSource, Recorder, Source};
use crate::text::printable;

/// The picture shows this many tiles around the changes.
const MARGIN_TILES: i64 = 8;
/// Unless a zoom is given, each side of the picture is at full size, or as large as fits in this many cells.
const PICTURE_ROOM: Size<MapCell> = Size::new(1600, 800);

/// This struct holds two versions of one file.
struct Versions {
    old: Map,
    new: Map,
    /// The file is on both sides, or it was added or removed.
    change: Change,
    /// The recorders know which files were read from the disk for the two maps.
    recorders: Vec<Recorder>,
    /// The status is at least `Trouble` if either map needs a file that is missing or broken.
    least_status: ExitStatus,
}

pub(super) fn run(args: &DiffArgs, out: &mut impl Write) -> Result<ExitStatus> {
    match (&args.rev, &args.maps[..]) {
        (Some(name), _) => compare_with_revision(args, name, out),
        (None, [_, _]) => {
            let source = args.look.source(args.maps.iter().cloned().map(MapSource::named).collect::<Result<_>>()?);
            report(args, &source, of_two_files(args, &source)?, out)
        }
        (None, _) => bail!(BadFlags("give an old map and a new one, or --rev and a map".to_owned())),
    }
}

fn compare_with_revision(args: &DiffArgs, name: &str, out: &mut impl Write) -> Result<ExitStatus> {
    let revision = Revision::open(name, &args.maps[0])?;
    let mut maps = MapSource::all_named(&args.maps)?;
    let folders = Vec::from_iter(args.maps.iter().filter(|path| path.is_dir()));
    maps.extend(folders.iter().flat_map(|folder| revision.deleted_maps(folder)).map(MapSource::File));
    let source = args.look.source(maps);
    let is_in_words = !args.json && !args.view && args.output.is_none();
    if source.maps.len() == 1 && (folders.is_empty() || !is_in_words) {
        return report(args, &source, since(&revision, &source, 0)?, out);
    }
    ensure!(is_in_words, BadFlags("--json, --view and -o take one map".to_owned()));
    let catalog = source.catalog();
    let mut status = ExitStatus::Yes;
    for (index, map) in source.maps.iter().enumerate() {
        status = status.max(match since(&revision, &source, index) {
            Ok(versions) => {
                // A map of a world tells its changes under its own name, and need not tell them again under the world's.
                let [old, new] = [versions.old, versions.new]
                    .map(|map| map.emptied(|level| catalog.index_of_level(level).is_some()));
                print(&Versions { old, new, ..versions }, Some(map.path()), out)?
            }
            Err(error) => {
                note(format_args!("{error:#}"));
                ExitStatus::Trouble
            }
        });
    }
    Ok(status)
}

/// Runs two loads on two threads.
fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    let _progress = Progress::timer("loading");
    std::thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}

fn of_two_files(args: &DiffArgs, source: &Source) -> Result<Versions> {
    let load = |index: usize, place: Option<&Path>| {
        let recorder = source.recorder();
        (load_as(source, &source.maps[index], place, &recorder), recorder)
    };
    let place = args.path.as_deref();
    let ((old, old_recorder), (new, new_recorder)) = both(|| load(0, place), || load(1, place));
    let mut recorders = vec![old_recorder, new_recorder];
    let mut sides = [old?, new?];
    // A copy that lies elsewhere, or comes through a pipe, finds its tilesets beside the other version.
    let lacks = |side: &Option<Map>| side.as_ref().map(|map| missing_among(map.problems()).count());
    for (index, other) in [(0, 1), (1, 0)].into_iter().filter(|_| place.is_none()) {
        if lacks(&sides[index]).zip(lacks(&sides[other])).is_some_and(|(ours, theirs)| ours > theirs) {
            let (again, recorder) = load(index, Some(source.maps[other].path()));
            if let Ok(again) = again
                && lacks(&again) < lacks(&sides[index])
            {
                sides[index] = again;
                recorders.push(recorder);
            }
        }
    }
    let [old, new] = sides;
    versions(old, new, recorders)
}

/// Loads a map as if it lay at `place`. The result is `None` for `/dev/null`, which git gives for a file that was added or deleted.
fn load_as(source: &Source, map: &MapSource, place: Option<&Path>, reader: &dyn Reader) -> Result<Option<Map>> {
    if map.path() == Path::new("/dev/null") {
        return Ok(None);
    }
    Ok(Some(match (map, place) {
        (MapSource::Piped { bytes, .. }, Some(place)) => source.loader.parse(reader, place, bytes.clone())?,
        (MapSource::File(path), Some(place)) if path.is_file() => {
            source.loader.parse(reader, place, reader.read(path)?)?
        }
        _ => map.load(&source.loader, reader)?,
    }))
}

fn since(revision: &Revision, source: &Source, index: usize) -> Result<Versions> {
    let map = &source.maps[index];
    let path = map.path();
    let recorder = source.recorder();
    let was_there = revision.has(path);
    let (old, new) = both(
        || was_there.then(|| map.load(&source.loader, revision)).transpose(),
        || (path.exists() || !was_there).then(|| map.load(&source.loader, &recorder)).transpose(),
    );
    let new = new?;
    versions(old.map_err(|error| anyhow::anyhow!("in the old revision: {error}"))?, new, vec![recorder])
}

/// A file that one side lacks is compared with a map that has nothing in it.
fn versions(old: Option<Map>, new: Option<Map>, recorders: Vec<Recorder>) -> Result<Versions> {
    let (old, new, change) = match (old, new) {
        (Some(old), Some(new)) => (old, new, Change::Changed),
        (None, Some(new)) => (new.clone().emptied(|_| true), new, Change::Added),
        (Some(old), None) => (old.clone(), old.emptied(|_| true), Change::Removed),
        (None, None) => bail!("neither side is a map"),
    };
    let mut least_status = ExitStatus::Yes;
    for (side, map) in [("old", &old), ("new", &new)] {
        for problem in missing_among(map.problems()) {
            note(format_args!("not compared: the {side} {}: {problem}", map.name()));
            least_status = ExitStatus::Trouble;
        }
    }
    Ok(Versions { old, new, change, recorders, least_status })
}

fn report(args: &DiffArgs, source: &Source, versions: Versions, out: &mut impl Write) -> Result<ExitStatus> {
    if args.json {
        let diff = Diff::new(&versions.old, &versions.new);
        return Ok(answer(diff.is_empty(), print_json(&diff, out))?.max(versions.least_status));
    }
    if !args.view && args.output.is_none() {
        // git difftool may go through many files, and names none of them.
        return print(&versions, args.path.as_deref(), out);
    }
    let Versions { old, new, recorders, least_status, .. } = versions;
    args.look.check_layers(&[&old, &new])?;
    let comparison = Comparison::new(old, new, &source.choices, source.background(&source.disk)?);
    let status = if comparison.changes.is_empty() { ExitStatus::Yes } else { ExitStatus::No };
    let look = Look { still: true, ..args.look.look() };
    match &args.output {
        Some(output) => {
            ensure!(!recorders.iter().any(|recorder| recorder.has_read(output)), picture::would_replace_input(output));
            save(&comparison, args, look, output)?;
        }
        None => viewer::compare(comparison, look, &args.look, &args.viewer)?,
    }
    Ok(status.max(least_status))
}

/// Saves a picture with the old map on the left and the new one on the right, each cut to the changes and their surroundings.
fn save(comparison: &Comparison, args: &DiffArgs, look: Look, output: &Path) -> Result<()> {
    let (old, new) = (&comparison.old.map, &comparison.new.map);
    let margin = new.layout().tile_size() * MARGIN_TILES;
    let mut shown = comparison.bounds().inflate(margin.width, margin.height).clip(old.bounds().union(&new.bounds()));
    let zoom = match args.look.zoom {
        Some(ZoomArg::Columns(zoom)) => zoom,
        _ => Scale::zoom_to_fit(new, shown.size(), PICTURE_ROOM).min(new.full_size_zoom()),
    };
    if let Some(at) = args.look.at {
        let corner = Scale::of(new, zoom).to_pixels(ExactPoint::new(at.x as f64, at.y as f64)).containing();
        shown = Area::new(corner.clamp(new.bounds().min, new.bounds().max - Size::splat(1)), new.bounds().max);
    }
    // Tiles of another size must still come out at one scale.
    let [old_picture, new_picture] = [&comparison.old, &comparison.new].map(|side| {
        let zoom = zoom * side.map.full_size_zoom() / new.full_size_zoom();
        with_advice(Rendering::of_pixels(&side.map, Look { zoom, ..side.look(&look) }, shown))
    });
    picture::save(&mut [old_picture?, new_picture?], output)
}

/// Prints the changes in words. Each line starts with `file`, if that is given.
fn print(versions: &Versions, file: Option<&Path>, out: &mut impl Write) -> Result<ExitStatus> {
    let prefix = file.map_or(String::new(), |file| format!("{}: ", file.display()));
    let lines = match versions.change {
        Change::Added => vec!["the map was added".to_owned()],
        Change::Removed => vec!["the map was removed".to_owned()],
        Change::Changed => {
            wording::summaries(&Diff::new(&versions.old, &versions.new)).into_iter().map(|it| it.text).collect()
        }
    };
    let text = String::from_iter(lines.iter().map(|line| format!("{}\n", printable(&format!("{prefix}{line}")))));
    Ok(answer(lines.is_empty(), out.write_all(text.as_bytes()).and_then(|()| out.flush()))?.max(versions.least_status))
}

/// A closed pipe (EPIPE) does not change the exit status.
fn answer(is_same: bool, written: io::Result<()>) -> Result<ExitStatus> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(if is_same { ExitStatus::Yes } else { ExitStatus::No }),
    }
}

#[derive(Serialize)]
struct TileEntry<'a> {
    level: Option<&'a str>,
    layer: &'a str,
    x: i64,
    y: i64,
    old: i32,
    new: i32,
}

#[derive(Serialize)]
struct ObjectEntry<'a> {
    change: Change,
    /// An object's id is a number in Tiled, and a string in LDtk.
    id: serde_json::Value,
    name: &'a str,
    class: &'a str,
    level: Option<&'a str>,
    layer: &'a str,
    x: i64,
    y: i64,
    edits: Vec<String>,
}

#[derive(Serialize)]
struct OtherEntry<'a> {
    level: Option<&'a str>,
    layer: Option<&'a str>,
    what: String,
}

fn print_json(diff: &Diff, out: &mut impl Write) -> io::Result<()> {
    let out = &mut BufWriter::new(out);
    write!(out, "{{\"tiles\": ")?;
    let mut array = json::Array::start(out)?;
    for changed in &diff.tiles {
        for tile in changed.tiles() {
            let (level, layer) = (changed.level, changed.layer);
            array.push(&TileEntry { level, layer, x: tile.at.x, y: tile.at.y, old: tile.old, new: tile.new })?;
        }
    }
    array.end()?;

    write!(out, ", \"objects\": ")?;
    let mut array = json::Array::start(out)?;
    for changed in &diff.objects {
        let object = changed.object;
        let as_text = || Some(object.id.as_str()).filter(|id| !id.is_empty()).into();
        array.push(&ObjectEntry {
            change: changed.change,
            id: object.id.parse::<u32>().map_or_else(|_| as_text(), Into::into),
            name: &object.name,
            class: &object.class,
            level: changed.level,
            layer: changed.layer,
            x: changed.tile.x,
            y: changed.tile.y,
            edits: changed.edits.iter().map(wording::object_edit).collect(),
        })?;
    }
    array.end()?;

    write!(out, ", \"other\": ")?;
    let mut array = json::Array::start(out)?;
    diff.other.iter().try_for_each(|other| {
        array.push(&OtherEntry { level: other.level, layer: other.layer, what: wording::other_change(other) })
    })?;
    array.end()?;
    writeln!(out, "}}")?;
    out.flush()
}
