//! The `diff` command tells what has changed, in words, as JSON, as pictures or in the viewer.

mod data;
mod files;
mod live;
mod omissions;
mod read_log;
mod renames;
mod review;
mod side_by_side;
mod textconv;
mod versions;
mod view;
mod words;

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tilescroll::diff::{Change, Diff};
use tilescroll::{Look, Map};

use self::omissions::Omissions;
use self::review::{Pair, Review};
use self::versions::Versions;
use self::view::Origin;
use self::words::Report;
use super::args::{BadFlags, DiffArgs};
use super::progress::Progress;
use super::{ExitStatus, note, picture};
use crate::comparison::Comparison;
use crate::source::{Catalog, MapSource, Source};

pub(super) fn run(args: &DiffArgs, out: &mut impl Write) -> Result<ExitStatus> {
    match (&args.rev, &args.maps[..]) {
        (_, [path]) if args.textconv => textconv::print(path, out).map(|()| ExitStatus::Yes),
        _ if args.textconv => bail!(BadFlags("--textconv takes one map".to_owned())),
        (Some(range), _) => compare_revisions(args, range, out),
        (None, [_, _]) => {
            let source = args.look.source(args.maps.iter().cloned().map(MapSource::named).collect::<Result<_>>()?);
            if args.view {
                return view::one(args, source, Origin::Files { place: args.path.clone() }, Omissions::default());
            }
            let recorder = source.recorder();
            let versions = loading(|| files::load(&source, args.path.as_deref(), &recorder))?;
            keep_inputs(args.output.as_deref(), |output| recorder.has_read(output))?;
            report_one(args, &source, versions, None, Omissions::default(), out)
        }
        (None, _) => bail!(BadFlags("give an old map and a new one, or --rev and a map".to_owned())),
    }
}

fn loading<T>(load: impl FnOnce() -> T) -> T {
    let _progress = Progress::timer("loading");
    load()
}

/// Refuses to save a picture over a file that a map uses.
fn keep_inputs(output: Option<&Path>, is_input: impl Fn(&Path) -> bool) -> Result<(), BadFlags> {
    output.filter(|output| is_input(output)).map_or(Ok(()), |output| Err(picture::would_replace_input(output)))
}

fn compare_revisions(args: &DiffArgs, range: &str, out: &mut impl Write) -> Result<ExitStatus> {
    let Review { mut pairs, has_folders, omissions } = Review::new(range, &args.maps);
    let source = args.look.source(pairs.iter().map(|pair| MapSource::File(pair.path().to_owned())).collect());
    let is_one_map = args.maps.len() == 1 && !has_folders;
    let find_renames = if is_one_map { renames::follow } else { renames::join };
    find_renames(&mut pairs, &source.loader);
    let is_folder = |output: &&Path| {
        let is_png = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        output.is_dir() || output.as_os_str().as_encoded_bytes().ends_with(b"/") || !(is_one_map || is_png)
    };
    let folder = args.output.as_deref().filter(is_folder);
    let needs_one_map = args.output.is_some() && folder.is_none();
    match &pairs[..] {
        [] => Ok(ExitStatus::Trouble),
        _ if args.view && is_one_map => view::one(args, source, Origin::Revisions(pairs), omissions),
        _ if args.view => view::many(args, source, pairs, omissions),
        [pair] if needs_one_map || (is_one_map && !args.stat && folder.is_none()) => {
            let versions = loading(|| pair.load(&source.loader))?;
            keep_inputs(args.output.as_deref(), |output| pair.has_used(output))?;
            report_one(args, &source, versions, Some(pair), omissions, out)
        }
        _ if needs_one_map => bail!(BadFlags("-o FILE.png takes one map: give -o a folder".to_owned())),
        _ => report_all(args, &source, &pairs, folder, omissions, out),
    }
}

fn report_one(
    args: &DiffArgs,
    source: &Source,
    versions: Versions,
    pair: Option<&Pair>,
    mut omissions: Omissions,
    out: &mut impl Write,
) -> Result<ExitStatus> {
    ensure!(!args.stat || args.output.is_none(), BadFlags("--stat goes with -o DIR, not with one picture".to_owned()));
    omissions.add(&versions);
    let renamed_from = pair.and_then(Pair::renamed_from);
    let is_kept = versions.change == Change::Changed && renamed_from.is_none();
    if let Some(old) = renamed_from.filter(|_| args.output.is_some()) {
        note(format_args!("renamed from {}", old.display()));
    }
    if let Some(output) = &args.output {
        args.look.check_layers(&[&versions.old, &versions.new])?;
        let comparison = comparison(source, versions)?;
        let is_same = is_kept && comparison.changes.is_empty();
        side_by_side::save(&comparison, args, still_look(args), [""; 2], output)?;
        return Ok(omissions.status(is_same));
    }
    let diff = Diff::new(&versions.old, &versions.new);
    let written = if args.json {
        data::print(out, |entries| entries.add(pair.map(Pair::path), words::fate(versions.change, renamed_from), &diff))
    } else {
        let mut report = Report::new(args.stat);
        report.add(args.path.as_deref(), renamed_from, versions.change, &diff);
        report.print(out)
    };
    unless_closed(written)?;
    Ok(omissions.status(is_kept && diff.is_empty()))
}

/// Tells the changes of many maps, and saves a picture of each changed one in `folder`, if that is given.
fn report_all(
    args: &DiffArgs,
    source: &Source,
    pairs: &[Pair],
    folder: Option<&Path>,
    mut omissions: Omissions,
    out: &mut impl Write,
) -> Result<ExitStatus> {
    let mut changed = Vec::new();
    let written = if args.json {
        data::print(out, |entries| {
            // The exit status needs every map, even when nobody reads on.
            let mut written = Ok(());
            changed = compare_all(source, pairs, &mut omissions, |pair, change, _, diff| {
                if written.is_ok() {
                    written = entries.add(Some(pair.path()), words::fate(change, pair.renamed_from()), &diff);
                }
            });
            written
        })
    } else {
        let mut report = Report::new(args.stat);
        changed = compare_all(source, pairs, &mut omissions, |pair, change, new, mut diff| {
            report.take_tilesets(&mut diff, new, pair.path());
            report.take_scenes(&mut diff, pair.path());
            report.add(Some(pair.path()), pair.renamed_from(), change, &diff);
        });
        report.print(out)
    };
    unless_closed(written)?;
    let status = omissions.status(changed.is_empty() && pairs.iter().all(|pair| pair.renamed_from().is_none()));
    Ok(status.max(folder.map_or(Ok(ExitStatus::Yes), |folder| save_all(args, source, &changed, folder))?))
}

/// Compares one pair at a time, and hands `tell` what became of its file, its new map and its differences. Returns the
/// pairs that differ in more than their names.
fn compare_all<'a>(
    source: &Source,
    pairs: &'a [Pair],
    omissions: &mut Omissions,
    mut tell: impl FnMut(&Pair, Change, &Map, Diff),
) -> Vec<&'a Pair> {
    let catalog = source.catalog();
    let mut changed = Vec::new();
    let progress = Progress::percent("comparing", pairs.len() as i64);
    for (done, pair) in (0..).zip(pairs) {
        progress.set(done);
        let versions = match pair.load(&source.loader) {
            Ok(versions) => versions,
            Err(error) => {
                progress.suspend(|| omissions.add_fault(error));
                continue;
            }
        };
        progress.suspend(|| omissions.add(&versions));
        let [old, new] = [versions.old, versions.new].map(|map| without_listed_levels(map, &catalog));
        let diff = Diff::new(&old, &new);
        if versions.change != Change::Changed || !diff.is_empty() {
            changed.push(pair);
        }
        tell(pair, versions.change, &new, diff);
    }
    changed
}

/// A map of a world tells its changes under its own name, and need not tell them again under the world's.
fn without_listed_levels(map: Map, catalog: &Catalog) -> Map {
    map.emptied(|level| catalog.index_of_level(level).is_some())
}

/// Saves a picture of each map. One that fails is reported, and does not stop the rest.
fn save_all(args: &DiffArgs, source: &Source, changed: &[&Pair], folder: &Path) -> Result<ExitStatus> {
    let make = |folder: &Path| std::fs::create_dir_all(folder).with_context(|| folder.display().to_string());
    make(folder)?;
    let catalog = source.catalog();
    let save = |pair: &Pair| -> Result<()> {
        let index = catalog.paths().iter().position(|path| path == pair.path()).expect("the source has every pair");
        let output = folder.join(picture_name(&catalog.name(index)));
        ensure!(!changed.iter().any(|pair| pair.has_used(&output)), picture::would_replace_input(&output));
        make(output.parent().unwrap_or(folder))?;
        // A picture may be pasted where its file's name is not shown.
        let caption = |side: &str, path: &Path| format!("{side}: {}", path.file_name().unwrap_or_default().display());
        let (old, new) = (caption("old", pair.renamed_from().unwrap_or(pair.path())), caption("new", pair.path()));
        let comparison = comparison(source, pair.load(&source.loader)?)?;
        side_by_side::save(&comparison, args, still_look(args), [&old, &new], &output)
    };
    let mut status = ExitStatus::Yes;
    for pair in changed {
        if let Err(error) = save(pair) {
            note(format_args!("no picture of {}: {error:#}", pair.path().display()));
            status = ExitStatus::Trouble;
        }
    }
    Ok(status)
}

/// Names a map's picture. The name keeps the map's extension and folders, so that no two maps share it, and never leads
/// out of the pictures' folder.
fn picture_name(map: &str) -> PathBuf {
    let map = PathBuf::from(format!("{map}.png"));
    let inside = |part| match part {
        Component::Normal(name) => name,
        Component::CurDir => "".as_ref(),
        _ => "_".as_ref(),
    };
    map.components().map(inside).collect()
}

fn comparison(source: &Source, versions: Versions) -> Result<Comparison> {
    let (is_complete, background) = (versions.is_complete(), source.background(&source.disk)?);
    Ok(Comparison { is_complete, ..Comparison::new(versions.old, versions.new, &source.choices, background) })
}

fn still_look(args: &DiffArgs) -> Look {
    Look { still: true, ..args.look.look() }
}

/// A closed pipe (EPIPE) is no error, and so does not change the exit status.
fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}
