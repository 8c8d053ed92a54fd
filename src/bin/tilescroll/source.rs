//! This module finds the program's maps, and loads them.

mod catalog;
mod folder;
pub(crate) mod git;
mod one_pass;
mod projects;
mod recorder;
mod watch;
pub(crate) mod worker;

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tilescroll::load::Loader;
use tilescroll::load::Reader;
use tilescroll::map::{Background, Map, Problem, Rgb};
use tilescroll::{Look, Marks, Result};

pub(crate) use self::catalog::{Catalog, Found, MapSource, Selection, without_dots};
pub(crate) use self::folder::is_map;
pub(crate) use self::one_pass::OnePass;
pub(crate) use self::recorder::Recorder;
use crate::layers::{self, Naming};

/// A source holds all that is needed to load and reload the maps that the command line covers.
pub(crate) struct Source {
    pub maps: Vec<MapSource>,
    pub loader: Loader,
    pub choices: Choices,
    pub disk: OnePass,
}

/// The command line makes these changes to every map.
#[derive(Clone, Default)]
pub(crate) struct Choices {
    pub background: Option<BackgroundChoice>,
    /// `--show` and `--hide` give these names of layers or groups.
    pub shown: Vec<String>,
    pub hidden: Vec<String>,
}

/// A background that is asked for in place of the map's own.
#[derive(Clone)]
pub(crate) enum BackgroundChoice {
    Color(Rgb),
    Image(PathBuf),
}

/// A map, with the parts of a [`Look`] that belong to that map alone.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub map: Arc<Map>,
    pub background: Option<Background>,
    /// The layers that the command line shows or hides.
    pub layers: BTreeMap<String, bool>,
    pub marks: Marks,
}

impl Loaded {
    pub fn new(map: Map, choices: &Choices, background: Option<Background>) -> Self {
        Self { layers: choices.layers_of(&map), map: map.into(), background, marks: Marks::default() }
    }

    /// Returns the look that shows this map, with the zoom, colours and other settings of `other`.
    pub fn look(&self, other: &Look) -> Look {
        let Self { background, layers, marks, .. } = self.clone();
        Look { background, layers, marks, front_level: None, ..other.clone() }
    }
}

impl Source {
    pub fn new(maps: Vec<MapSource>, loader: Loader, choices: Choices) -> Self {
        Self { maps, loader, choices, disk: OnePass::default() }
    }

    /// Makes the maps take their class defaults and enums from their Tiled projects, as a search needs. A comparison
    /// must not: the copy of a map that git hands over lies outside the project, and would seem to lack the defaults.
    pub fn with_tiled_projects(self) -> Self {
        let projects = projects::of_maps(self.maps.iter().map(MapSource::path));
        Self { loader: self.loader.with_tiled_projects(move |map| projects.get(map).cloned()), ..self }
    }

    /// Returns a reader for one load, which remembers the files that the load has looked at.
    pub fn recorder(&self) -> Recorder {
        Recorder::new(self.disk.disk.clone())
    }

    /// Loads one of the maps, ready to be drawn.
    pub fn load(&self, index: usize, reader: &dyn Reader) -> Result<Loaded> {
        let map = self.maps[index].load(&self.loader, reader)?;
        Ok(Loaded::new(map, &self.choices, self.background(reader)?))
    }

    pub fn background(&self, reader: &dyn Reader) -> Result<Option<Background>> {
        Ok(match &self.choices.background {
            Some(BackgroundChoice::Image(path)) => Some(self.loader.background(reader, path)?),
            Some(BackgroundChoice::Color(color)) => Some((*color).into()),
            None => None,
        })
    }

    pub fn catalog(&self) -> Catalog {
        Catalog::new(self.maps.iter().map(|map| map.path().to_owned()).collect())
    }

    /// Takes the folder of one of the maps out of a message, so that the message fits the status line.
    fn shortened(&self, index: usize, message: &str) -> String {
        match self.maps[index].path().parent().filter(|folder| folder.file_name().is_some()) {
            Some(folder) => without_folder(message, folder),
            None => message.to_owned(),
        }
    }
}

/// Takes a folder off the paths in a message that start with it. A path starts the message, or follows one of `LEADS`.
fn without_folder(message: &str, folder: &Path) -> String {
    const LEADS: [&str; 2] = [": ", "(used by "];
    let folder = format!("{}/", folder.display());
    let rest = message.strip_prefix(&folder).unwrap_or(message).to_owned();
    LEADS.iter().fold(rest, |message, lead| message.replace(&format!("{lead}{folder}"), lead))
}

impl Choices {
    /// Whether each chosen layer of a map is shown. A group goes before the layers in it, so that one of those can be an
    /// exception.
    fn layers_of(&self, map: &Map) -> BTreeMap<String, bool> {
        let names = map.layer_names();
        let hidden = self.hidden.iter().map(|name| (layers::named(&names, name, Naming::LayerOrGroup), false));
        let mut all = Vec::from_iter(
            hidden.chain(self.shown.iter().map(|name| (layers::named(&names, name, Naming::LayerOrGroup), true))),
        );
        all.sort_by_key(|(layers, _)| std::cmp::Reverse(layers.len()));
        let mut chosen = BTreeMap::new();
        for (layers, is_shown) in all {
            chosen.extend(layers.into_iter().map(|layer| (names[layer].to_owned(), is_shown)));
        }
        chosen
    }
}

/// Names a map's missing and broken files, if it has any, in few words.
pub(crate) fn missing_files(map: &Map) -> Option<String> {
    let (missing, others): (Vec<_>, Vec<_>) =
        map.problems().iter().partition(|problem| matches!(problem, Problem::MissingFile(_)));
    let list = |(title, problems): (&str, Vec<&Problem>)| {
        let paths = problems.into_iter().filter_map(Problem::file);
        let names = Vec::from_iter(paths.map(|path| path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()));
        (!names.is_empty()).then(|| format!("{title}: {}", names.join(", ")))
    };
    let lists = Vec::from_iter([("missing", missing), ("broken", others)].into_iter().filter_map(list));
    (!lists.is_empty()).then(|| lists.join("; "))
}

/// The working folder, by the name that the shell has for it. Unlike `.`, that name still leads to the map when the
/// folder is made anew, or when a link in it is pointed elsewhere.
fn working_folder() -> PathBuf {
    let identity = |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
    let is_current = |path: &PathBuf| path.is_absolute() && identity(path) == identity(Path::new("."));
    let by_shell = std::env::var_os("PWD").map(PathBuf::from).filter(is_current);
    let named = by_shell.or_else(|| std::env::current_dir().ok());
    // The folders above this one may be closed to us.
    named.filter(is_current).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_loses_the_folder_only_at_the_start_of_a_path() {
        for (message, short) in [
            ("tilemaps/x.tsx:1: cut (used by maps/a.tmx:3)", "tilemaps/x.tsx:1: cut (used by a.tmx:3)"),
            ("maps/tilemaps/x.tsx: cut", "tilemaps/x.tsx: cut"),
            ("missing file: maps/maps/x.tsx", "missing file: maps/x.tsx"),
            ("missing file: old maps/x.tsx", "missing file: old maps/x.tsx"),
        ] {
            assert_eq!(without_folder(message, Path::new("maps")), short);
        }
    }
}
