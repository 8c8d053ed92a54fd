//! This module decides which of a folder's files are maps. A game's folder also holds sheets, notes and data, and
//! nearly any of those would open.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use serde::de::IgnoredAny;
use tilescroll::load::{Likelihood, Loader, Reader};
use walkdir::{DirEntry, WalkDir};

use super::OnePass;

/// This function is asked about each file that must be read whole to be judged, which takes time. It is handed the way
/// to do that, and may return `None` to leave the file for later.
pub(super) type Reading<'a> = dyn FnMut(&Path, &dyn Fn() -> Likelihood) -> Option<Likelihood> + 'a;

pub(super) fn read_all(_file: &Path, read: &dyn Fn() -> Likelihood) -> Option<Likelihood> {
    Some(read())
}

/// The contents of a folder are its maps, and what was left out.
#[derive(Default)]
pub(super) struct Contents {
    /// The maps are sorted by path.
    pub maps: Vec<PathBuf>,
    /// This many other files have an extension that maps may have.
    pub passed_over: usize,
    /// Each message names a folder or a file that could not be read, and so may hide a map.
    pub unreadable: Vec<String>,
    /// These are the files among those that could not be read.
    pub unreadable_files: Vec<PathBuf>,
    /// Whether some files were left for later.
    pub is_partial: bool,
}

/// Finds a folder's maps at any depth. Hidden files, backups and links to folders are never looked at.
pub(super) fn contents(folder: &Path, reading: &mut Reading) -> Contents {
    let (files, unreadable) = files_in(folder);
    let mut contents = judge(folder, &files, &OnePass::default(), |file: &Path| File::open(file), reading);
    contents.unreadable.extend(unreadable);
    contents
}

/// Whether one file on the disk looks like a map.
pub(crate) fn is_map(file: &Path, disk: &OnePass) -> bool {
    let folder = file.parent().unwrap_or(file);
    !judge(folder, &[file.to_owned()], disk, |file: &Path| File::open(file), &mut read_all).maps.is_empty()
}

/// Decides which of a folder's files are maps, on the disk or in git. `open` gives a file's content, perhaps without reading
/// all of it.
pub(super) fn judge<R: Read + Seek>(
    folder: &Path,
    files: &[PathBuf],
    reader: &dyn Reader,
    open: impl Fn(&Path) -> io::Result<R>,
    reading: &mut Reading,
) -> Contents {
    let mut contents = Contents::default();
    let tomls = files.iter().filter(|file| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")));
    let tomls: HashMap<PathBuf, &PathBuf> = tomls.map(|file| (file.with_extension(""), file)).collect();
    let mut has_editors_maps = false;
    let mut judged = Vec::new();
    let loader = Loader::default();
    for file in files {
        if Likelihood::needs_reading(file) {
            let likelihood = reading(file, &|| loader.likelihood(reader, folder, file));
            contents.is_partial |= likelihood.is_none();
            // A file that is left for later may be an editor's map.
            has_editors_maps |= likelihood.is_none_or(|it| it == Likelihood::Sure);
            judged.extend(likelihood.zip(Some(file)));
            continue;
        }
        let failure = OnceCell::new();
        let open = || open(file).inspect_err(|error| drop(failure.set(format!("{}: {error}", file.display()))));
        let mut likelihood = Likelihood::of(file, false, open);
        has_editors_maps |= likelihood == Likelihood::Sure;
        if matches!(likelihood, Likelihood::Unlikely | Likelihood::Likely)
            && tomls.get(&file.with_extension("")).is_some_and(|toml| may_be_glyph_tileset(toml, reader))
        {
            likelihood = Likelihood::of(file, true, open);
        }
        match failure.into_inner() {
            Some(failure) => {
                contents.unreadable.push(failure);
                contents.unreadable_files.push(file.clone());
            }
            None => judged.push((likelihood, file)),
        }
    }
    let sure = judged.iter().filter(|(likelihood, _)| *likelihood == Likelihood::Sure);
    let with_sure_maps: HashSet<_> = sure.map(|(_, file)| file.parent()).collect();
    // A game that has an editor's maps keeps its data in grids of text, and those must not be shown as maps. In any
    // other game, the grids that have glyph tilesets show which folders hold the maps.
    let takes_grids_beside =
        |file: &Path| !has_editors_maps && (with_sure_maps.is_empty() || with_sure_maps.contains(&file.parent()));
    for (likelihood, file) in judged {
        match likelihood {
            Likelihood::Sure => contents.maps.push(file.clone()),
            Likelihood::Likely if takes_grids_beside(file) => contents.maps.push(file.clone()),
            Likelihood::Likely | Likelihood::Unlikely => contents.passed_over += 1,
            Likelihood::No => {}
        }
    }
    contents
}

/// Returns a folder's files, and a message for each folder that could not be read.
fn files_in(folder: &Path) -> (Vec<PathBuf>, Vec<String>) {
    let is_wanted = |entry: &DirEntry| entry.depth() == 0 || !is_passed_over(entry.file_name());
    // Opening a pipe (FIFO) would wait for its writer. A link that leads nowhere is kept, so that it is reported.
    let is_file = |entry: &DirEntry| {
        entry.file_type().is_file() || (entry.path_is_symlink() && (entry.path().is_file() || !entry.path().exists()))
    };
    let (mut files, mut unreadable) = (Vec::new(), Vec::new());
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(entry) => files.extend(is_file(&entry).then(|| entry.into_path())),
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                unreadable.push(format!("{}: {cause}", error.path().unwrap_or(folder).display()));
            }
        }
    }
    (files, unreadable)
}

/// Settings are kept in TOML too, but have no `tiles`. A file that does not parse may be a tileset with a typo.
fn may_be_glyph_tileset(path: &Path, reader: &dyn Reader) -> bool {
    let keys = |bytes: Vec<u8>| toml::from_str::<BTreeMap<String, IgnoredAny>>(str::from_utf8(&bytes).ok()?).ok();
    reader.read(path).ok().and_then(keys).is_none_or(|keys| keys.contains_key("tiles"))
}

pub(super) fn is_passed_over(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "backups" || name == "node_modules"
}
