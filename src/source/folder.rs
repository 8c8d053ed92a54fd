//! Which of a folder's files are maps. A game's folder also holds sheets, notes and data, and nearly any of those would open.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use foldhash::HashSet;
use walkdir::{DirEntry, WalkDir};

/// How much is read at each end of a JSON or XML file to tell whether an editor wrote it.
const SNIFFED_BYTES: u64 = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Likelihood {
    /// An editor's map, or a grid with a glyph tileset of the same name.
    Sure,
    /// It is taken where it lies beside a sure one.
    Likely,
    /// It is taken only if there is no sure one anywhere.
    Possible,
    No,
}

/// At any depth, sorted by path. Hidden files, backups and links to folders are passed over.
pub(super) fn maps_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "backups" || name == "node_modules")
    };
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
    let tilesets: HashSet<PathBuf> =
        files.iter().filter(|file| extension(file) == "toml").map(|file| file.with_extension("")).collect();
    let judged: Vec<(Likelihood, &PathBuf)> = files.iter().map(|file| (likelihood(file, &tilesets), file)).collect();
    let with_sure_maps: HashSet<_> = judged
        .iter()
        .filter(|(likelihood, _)| *likelihood == Likelihood::Sure)
        .map(|(_, file)| file.parent())
        .collect();
    let is_map = |(likelihood, file): &(Likelihood, &PathBuf)| match likelihood {
        Likelihood::Sure => true,
        Likelihood::Likely => with_sure_maps.is_empty() || with_sure_maps.contains(&file.parent()),
        Likelihood::Possible => with_sure_maps.is_empty(),
        Likelihood::No => false,
    };
    Ok(judged.iter().copied().filter(is_map).map(|(_, file)| file.clone()).collect())
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// `tilesets` has the paths of the glyph tilesets, without their extensions.
fn likelihood(file: &Path, tilesets: &HashSet<PathBuf>) -> Likelihood {
    match extension(file).as_str() {
        "tmx" | "tmj" | "world" | "ldtk" | "xp" => Likelihood::Sure,
        "json" | "xml" if is_from_an_editor(file).unwrap_or(false) => Likelihood::Sure,
        "csv" | "tsv" | "map" | "pcx" | "txt" | "dat" | "json" if tilesets.contains(&file.with_extension("")) => {
            Likelihood::Sure
        }
        "csv" | "tsv" | "map" | "pcx" => Likelihood::Likely,
        "txt" | "dat" => Likelihood::Possible,
        _ => Likelihood::No,
    }
}

/// Tiled sorts its JSON keys, so its layers come near the start and its tile size near the end.
fn is_from_an_editor(path: &Path) -> io::Result<bool> {
    // Opening a pipe would wait for its writer.
    if !path.is_file() {
        return Ok(false);
    }
    let mut file = File::open(path)?;
    let mut ends = Vec::new();
    (&file).take(SNIFFED_BYTES).read_to_end(&mut ends)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(SNIFFED_BYTES)))?;
    file.take(SNIFFED_BYTES).read_to_end(&mut ends)?;
    let text = String::from_utf8_lossy(&ends);
    let marks: [&[&str]; 4] = [
        &["\"layers\"", "\"tilewidth\""],
        &["\"layers\"", "\"nextobjectid\""],
        &["<map ", "tilewidth="],
        &["\"jsonVersion\""],
    ];
    Ok(marks.iter().any(|all| all.iter().all(|mark| text.contains(mark))))
}
