//! Which of a folder's files are maps. A game's folder also holds sheets, notes and data, and nearly any of those would open.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use foldhash::HashSet;
use tilescroll::load::Likelihood;
use walkdir::{DirEntry, WalkDir};

/// At any depth, sorted by path. Hidden files, backups and links to folders are passed over.
pub(super) fn maps_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_wanted = |entry: &DirEntry| entry.depth() == 0 || !is_passed_over(entry.file_name());
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(entry) if entry.file_type().is_file() || (entry.path_is_symlink() && !entry.path().is_dir()) => {
                files.push(entry.into_path());
            }
            Ok(_) => {}
            // A folder further down that may not be read has nothing for this user.
            Err(error) if error.depth() > 0 => {}
            Err(error) => return Err(io::Error::from(error)).with_context(|| folder.display().to_string()),
        }
    }
    let is_tileset = |file: &&PathBuf| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    let tilesets: HashSet<PathBuf> = files.iter().filter(is_tileset).map(|file| file.with_extension("")).collect();
    let likelihood =
        |file: &Path| Likelihood::of(file, tilesets.contains(&file.with_extension("")), || open_unless_special(file));
    let judged: Vec<(Likelihood, &PathBuf)> = files.iter().map(|file| (likelihood(file), file)).collect();
    let with_sure_maps: HashSet<_> = judged
        .iter()
        .filter(|(likelihood, _)| *likelihood == Likelihood::Sure)
        .map(|(_, file)| file.parent())
        .collect();
    let is_map = |(likelihood, file): &(Likelihood, &PathBuf)| match likelihood {
        Likelihood::Sure => true,
        // A grid is taken where it lies beside a sure map, or if there is none anywhere.
        Likelihood::Likely => with_sure_maps.is_empty() || with_sure_maps.contains(&file.parent()),
        Likelihood::No => false,
    };
    Ok(judged.iter().copied().filter(is_map).map(|(_, file)| file.clone()).collect())
}

/// Whether a file that is no longer on the disk was an editor's map. `file` is its path from the folder.
pub(super) fn was_a_map(file: &Path, content: impl Fn() -> Vec<u8>) -> bool {
    !file.iter().any(is_passed_over) && Likelihood::of(file, false, || Ok(Cursor::new(content()))) == Likelihood::Sure
}

pub(super) fn is_passed_over(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "backups" || name == "node_modules"
}

/// Opening a pipe would wait for its writer.
fn open_unless_special(path: &Path) -> io::Result<File> {
    if path.is_file() { File::open(path) } else { Err(io::ErrorKind::InvalidInput.into()) }
}
