//! Looks up the levels that a name stands for.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{LevelFacts, words};

/// A name with one of these extensions is plainly a map's, whether or not that map exists.
const MAP_EXTENSIONS: [&str; 4] = ["tmx", "tmj", "ldtk", "world"];
/// Games often name the file that a map is exported to, so one of these may stand in for the map's own extension.
const EXPORT_EXTENSIONS: [&str; 10] = ["json", "xml", "lua", "js", "map", "lvl", "tscn", "unity", "tbin", "ldtkl"];

/// One way in which a game's doors may name its maps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    /// By a `res://` path, in a project whose folder is known. Such a path is read in no other way.
    InProject,
    /// By the path from the folder of the door's own map.
    Beside,
    /// By the path from a folder above that, such as the game's root.
    Above,
    /// By the map's own `name` property.
    Title,
    /// By the end of the path, in whatever folder.
    Anywhere,
}

/// An index of the levels. Its keys are in lower case and have no extension.
pub(super) struct Names {
    paths: Vec<LevelPath>,
    /// For each level, the one that stands for all the copies of its file.
    originals: Vec<usize>,
    /// The copies, by their map and their original.
    copies: HashMap<(usize, usize), usize>,
    /// The keys are all the ends of each path: `cave`, `maps/cave` and so on, up to the whole one with its leading slash.
    by_path: HashMap<String, Vec<usize>>,
    by_title: HashMap<String, Vec<usize>>,
    /// The last part of each path.
    stems: HashSet<String>,
    /// The part before that.
    folders: HashSet<String>,
}

/// An absolute path in lower case. A level of an LDtk project counts as a file in a folder that is named as the project.
struct LevelPath {
    map: usize,
    without_extension: String,
    extension: String,
    project_folder: Option<String>,
}

impl Names {
    pub fn new(levels: &[Arc<LevelFacts>]) -> Self {
        let working_folder = std::env::current_dir().unwrap_or_default();
        let spelled = |file: &Path| normalized(&working_folder.join(file).to_string_lossy());
        let files = Vec::from_iter(levels.iter().map(|level| spelled(&level.file)));
        // A map of its own is the original, wherever it stands in the catalog.
        let mut by_precedence = Vec::from_iter(0..levels.len());
        by_precedence.sort_by_key(|&index| levels[index].is_in_world);
        let mut first_of_file = HashMap::default();
        let mut originals = Vec::from_iter(0..levels.len());
        for index in by_precedence.into_iter().filter(|&index| levels[index].name.is_none()) {
            originals[index] = *first_of_file.entry(&files[index]).or_insert(index);
        }

        let (copies, by_path, by_title, stems, folders) = Default::default();
        let mut names = Self { paths: Vec::new(), originals, copies, by_path, by_title, stems, folders };
        for (index, (level, file)) in levels.iter().zip(&files).enumerate() {
            let file = file.to_lowercase();
            let (file, extension) = split_extension(&file);
            let path = level.name.as_ref().map_or(file.to_owned(), |name| format!("{file}/{}", name.to_lowercase()));
            if names.originals[index] == index {
                names.add_path(&path, index);
                // A door to a whole project leads to its first level.
                if level.name.is_some() && level.index == 0 {
                    names.add_path(file, index);
                }
                if let Some(title) = &level.title {
                    names.by_title.entry(title.to_lowercase()).or_default().push(index);
                }
            } else {
                names.copies.insert((level.map, names.originals[index]), index);
            }
            names.paths.push(LevelPath {
                map: level.map,
                without_extension: path,
                extension: extension.to_owned(),
                project_folder: level.project_folder.as_ref().map(|folder| spelled(folder).to_lowercase()),
            });
        }
        names
    }

    fn add_path(&mut self, path: &str, level: usize) {
        let ends = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        ends.chain([path]).for_each(|end| self.by_path.entry(end.to_owned()).or_default().push(level));
        self.stems.insert(last_part(path).to_owned());
        self.folders.extend(path.rsplit('/').nth(1).map(str::to_owned));
    }

    pub fn original_of(&self, level: usize) -> usize {
        self.originals[level]
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.by_path.contains_key(split_extension(&normalized(&path.to_string_lossy().to_lowercase())).0)
    }

    /// Whether any level lies in a folder that is named as the last of these folders.
    pub fn has_folder(&self, folders: &str) -> bool {
        self.folders.contains(&last_part(folders.trim_end_matches(['/', '\\'])).to_lowercase())
    }

    /// A quick test that most text fails. A name that fails it names no level in any way.
    pub fn may_name_a_level(&self, written: &str) -> bool {
        let written = written.to_lowercase();
        let file = last_part(&written);
        self.by_title.contains_key(&written)
            || self.stems.contains(file)
            || self.stems.contains(split_extension(file).0)
    }

    /// The levels that a name in the level `from` stands for, if it is read in one way.
    pub fn look_up(&self, written: &str, naming: Naming, from: usize) -> Vec<usize> {
        let written = written.to_lowercase();
        let path = in_project(&written).unwrap_or(&written);
        let project = self.paths[from].project_folder.as_deref().filter(|_| in_project(&written).is_some());
        let own = &self.paths[from].without_extension;
        let mut folders = own.rmatch_indices('/').map(|(slash, _)| &own[..slash]);
        let from_folder = |folder: &str| self.with_path(&normalized(&format!("{folder}/{path}")), from);
        let found = match naming {
            Naming::InProject => project.map(from_folder).unwrap_or_default(),
            _ if project.is_some() => Vec::new(),
            Naming::Title => self.by_title.get(&written).cloned().unwrap_or_default(),
            Naming::Beside => folders.next().map(from_folder).unwrap_or_default(),
            // A path that climbs out of a folder means just what it says.
            _ if path.contains("..") => Vec::new(),
            Naming::Above => folders.skip(1).map(from_folder).find(|found| !found.is_empty()).unwrap_or_default(),
            Naming::Anywhere => self.with_path(&normalized(path)[1..], from),
        };
        // A door in a world stays in that world, if the world has the map.
        found.into_iter().map(|level| *self.copies.get(&(self.paths[from].map, level)).unwrap_or(&level)).collect()
    }

    fn with_path(&self, path: &str, from: usize) -> Vec<usize> {
        let (without_extension, extension) = split_extension(path);
        // The dot may be a part of the name, as in `level 1.2`.
        let (levels, extension) = match self.by_path.get(path) {
            Some(levels) => (levels.as_slice(), ""),
            None => (self.by_path.get(without_extension).map_or(&[][..], Vec::as_slice), extension),
        };
        // Of a map and its exported twin, a name without an extension means the one in the format of the door's own map.
        let wanted = if extension.is_empty() { &self.paths[from].extension } else { extension };
        let exact = Vec::from_iter(levels.iter().copied().filter(|&level| self.paths[level].extension == wanted));
        let is_any_format = extension.is_empty() || is_map_extension(extension);
        if exact.is_empty() && is_any_format { levels.to_vec() } else { exact }
    }

    /// The level whose file's name or title is nearest to a name. Of several, the one nearest to `from` is taken.
    pub fn nearest(&self, written: &str, from: usize) -> Option<usize> {
        let by_stem = self.stems.iter().map(|stem| (stem.as_str(), &self.by_path[stem]));
        let by_title = self.by_title.iter().map(|(title, levels)| (title.as_str(), levels));
        let file = last_part(written);
        let levels = words::nearest(
            if has_map_extension(file) { split_extension(file).0 } else { file },
            by_stem.chain(by_title),
        )?;
        let shared_start = |level: usize| {
            let [own, other] = [from, level].map(|level| self.paths[level].without_extension.bytes());
            own.zip(other).take_while(|(a, b)| a == b).count()
        };
        levels.iter().copied().rev().max_by_key(|&level| shared_start(level))
    }
}

/// Resolves `.` and `..` without looking at the disk. The result starts with a slash, and has only forward ones.
fn normalized(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("/{}", parts.join("/"))
}

fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn split_extension(path: &str) -> (&str, &str) {
    path.rsplit_once('.').filter(|(_, extension)| !extension.contains(['/', '\\'])).unwrap_or((path, ""))
}

fn is_map_extension(extension: &str) -> bool {
    MAP_EXTENSIONS.iter().chain(&EXPORT_EXTENSIONS).any(|known| known.eq_ignore_ascii_case(extension))
}

/// Whether a name ends as a map's file does, or as one that a map may be exported to.
pub(super) fn has_map_extension(name: &str) -> bool {
    is_map_extension(split_extension(name).1)
}

/// Returns the rest of a `res://` path.
pub(super) fn in_project(name: &str) -> Option<&str> {
    name.strip_prefix("res://").map(|path| path.trim_start_matches('/'))
}

/// A loader gives a known uid as its file's path, so a value that is still a uid names no file.
pub(super) fn is_uid(name: &str) -> bool {
    name.starts_with("uid://")
}

/// Whether a name may be that of a scene in the project of the level `from`. A scene may be a map, a menu or an enemy.
pub(super) fn may_be_a_scene(name: &str, from: &LevelFacts) -> bool {
    let is_of_own_kind = || in_project(name).is_some() && Path::new(name).extension() == from.file.extension();
    from.project_folder.is_some() && (is_uid(name) || is_of_own_kind())
}

/// Whether a name can only be a map's. One with a space may be a command, such as `teleport cave.tmx`.
pub(super) fn is_plainly_a_map(name: &str) -> bool {
    !name.contains(' ') && MAP_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(split_extension(name).1))
}
