//! Which of a folder's files are maps. A game's folder also holds sheets, notes and data, and nearly any of those would open.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use foldhash::HashSet;
use walkdir::{DirEntry, WalkDir};

/// How much is read at each end of a file to tell what it is.
const SNIFFED_BYTES: u64 = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Likelihood {
    /// An editor's map, or a grid with a glyph tileset of the same name.
    Sure,
    /// A grid of numbers or characters. It is taken where it lies beside a sure one, or if there is none anywhere.
    Likely,
    No,
}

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
        Likelihood::No => false,
    };
    Ok(judged.iter().copied().filter(is_map).map(|(_, file)| file.clone()).collect())
}

fn is_passed_over(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "backups" || name == "node_modules"
}

/// Whether a file that is no longer on the disk was an editor's map. `file` is its path from the folder.
pub(super) fn was_a_map(file: &Path, content: impl FnOnce() -> Vec<u8>) -> bool {
    let may_be_one = matches!(extension(file).as_str(), "json" | "xml");
    !file.iter().any(is_passed_over)
        && (has_editors_extension(file) || (may_be_one && is_from_an_editor(&String::from_utf8_lossy(&content()))))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// `tilesets` has the paths of the glyph tilesets, without their extensions.
fn likelihood(file: &Path, tilesets: &HashSet<PathBuf>) -> Likelihood {
    let judge = |looks_right: fn(&str) -> bool| ends_of(file).is_ok_and(|text| looks_right(&text));
    match extension(file).as_str() {
        _ if has_editors_extension(file) => Likelihood::Sure,
        "json" | "xml" if judge(is_from_an_editor) => Likelihood::Sure,
        "csv" | "tsv" | "map" | "pcx" | "txt" | "dat" | "json" if tilesets.contains(&file.with_extension("")) => {
            Likelihood::Sure
        }
        "pcx" => Likelihood::Likely,
        "csv" | "tsv" | "map" | "txt" | "dat" if judge(is_grid) => Likelihood::Likely,
        "json" if judge(|text| text.trim_start().starts_with('[') && is_grid(text)) => Likelihood::Likely,
        _ => Likelihood::No,
    }
}

fn has_editors_extension(file: &Path) -> bool {
    matches!(extension(file).as_str(), "tmx" | "tmj" | "world" | "ldtk" | "xp")
}

/// The start of a file, and then its end.
fn ends_of(path: &Path) -> io::Result<String> {
    // Opening a pipe would wait for its writer.
    if !path.is_file() {
        return Ok(String::new());
    }
    let mut file = File::open(path)?;
    let mut ends = Vec::new();
    (&file).take(SNIFFED_BYTES).read_to_end(&mut ends)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(SNIFFED_BYTES).max(SNIFFED_BYTES)))?;
    file.take(SNIFFED_BYTES).read_to_end(&mut ends)?;
    Ok(String::from_utf8_lossy(&ends).into_owned())
}

/// Tiled sorts its JSON keys, so its layers come near the start and its tile size near the end. The start alone must
/// do for a map that was cut short, or it would be passed over instead of reported.
fn is_from_an_editor(text: &str) -> bool {
    let marks: [&[&str]; _] = [
        &["\"layers\"", "\"tilewidth\""],
        &["\"layers\"", "\"nextobjectid\""],
        &["\"layers\"", "\"infinite\""],
        &["\"tilesets\"", "\"orientation\""],
        &["\"tilelayer\""],
        &["<map ", "tilewidth="],
        &["\"jsonVersion\""],
    ];
    marks.iter().any(|all| all.iter().all(|mark| text.contains(mark)))
}

/// Notes and tables of items have words on most of their lines, and saved games are not text. A map may have a long
/// header above its rows and a list of things below them, so only the start counts, and so does each line's length.
fn is_grid(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(SNIFFED_BYTES as usize)];
    let has_words = |line: &&str| line.split(|c: char| !c.is_alphabetic()).any(is_word);
    let (prose, rows): (Vec<_>, Vec<_>) = start.lines().filter(|line| !line.trim().is_empty()).partition(has_words);
    (rows.len() > prose.len() || rows.concat().len() > prose.concat().len()) && !start.contains('\0')
}

/// The letters of a map, such as `wwwgggaw`, come in longer runs than those of a word.
fn is_word(letters: &str) -> bool {
    let letters = Vec::from_iter(letters.to_lowercase().chars());
    let has_run = letters.windows(3).any(|run| run[0] == run[1] && run[1] == run[2]);
    (3..=14).contains(&letters.len()) && !has_run && letters.iter().any(|&letter| "aeiou".contains(letter))
}
