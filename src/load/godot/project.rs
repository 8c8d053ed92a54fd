//! A Godot project's folder: where `res://` starts, and which file has which uid.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::uids::{self, Uids};
use crate::geometry::{ExactSize, MapPixel};
use crate::load::paths::{self, folder_of, without_parents};
use crate::load::reader::{Entry, Reader};

pub(super) const SETTINGS_FILE: &str = "project.godot";
/// A scene's project is looked for this far up.
const MOST_FOLDERS_DEEP: usize = 16;

/// Whether Godot passes over a folder.
pub(super) fn is_ignored(folder: &Path, reader: &dyn Reader) -> bool {
    reader.entry(&folder.join(".gdignore")).is_some()
}

pub(super) struct Project<'a> {
    reader: &'a dyn Reader,
    /// The path of `project.godot`, which need not exist.
    settings_file: PathBuf,
    /// The whole project is searched for these, and only if a path does not settle which file is meant.
    uids: OnceCell<Arc<Uids>>,
    /// This is set once a uid has turned out to be unknown.
    has_listed_folders: OnceCell<()>,
}

impl<'a> Project<'a> {
    /// Finds the project that a scene is in. A scene that is in none has `res://` in its own folder.
    pub fn of(scene: &Path, reader: &'a dyn Reader) -> Self {
        let own_folder = folder_of(scene);
        let folders =
            std::iter::successors(Some(own_folder.to_owned()), |folder| Some(without_parents(&folder.join(".."))));
        let mut candidates = folders.take(MOST_FOLDERS_DEEP).map(|folder| folder.join(SETTINGS_FILE));
        let found = candidates.find(|file| reader.entry(file) == Some(Entry::File));
        Self {
            reader,
            settings_file: found.unwrap_or_else(|| own_folder.join(SETTINGS_FILE)),
            uids: OnceCell::new(),
            has_listed_folders: OnceCell::new(),
        }
    }

    /// The folder that has `project.godot`, if any has.
    pub fn folder(&self) -> Option<&Path> {
        self.reader.entry(&self.settings_file).map(|_| self.root())
    }

    fn root(&self) -> &Path {
        folder_of(&self.settings_file)
    }

    /// Finds the file that `from` names. A known uid wins over the path. The error is where the file should have been.
    pub fn find(&self, from: &Path, path: &str, uid: Option<&str>) -> Result<PathBuf, PathBuf> {
        let by_path = match path.strip_prefix("res://") {
            Some(rest) => paths::find(self.reader, &self.settings_file, rest.trim_start_matches('/')),
            None => paths::find(self.reader, from, path),
        };
        let Some(uid) = uid.or(path.starts_with("uid://").then_some(path)) else { return by_path };
        match &by_path {
            Ok(file) if uids::of_file(file, self.reader).is_none_or(|own| own == uid) => by_path,
            Ok(_) => self.known_file(uid).map_or(by_path, |file| Ok(file.to_owned())),
            Err(_) => self.file_with_uid(uid).map_or(by_path, |file| Ok(file.to_owned())),
        }
    }

    pub fn file_with_uid(&self, uid: &str) -> Option<&Path> {
        let file = self.known_file(uid);
        // The file may yet turn up in any folder. A reader that watches for changes watches what it is asked about.
        if file.is_none() && self.reader.memo().is_none() && self.has_listed_folders.set(()).is_ok() {
            self.uids().folders.iter().for_each(|folder| drop(self.reader.list(folder)));
        }
        file
    }

    /// The search is not recorded, so the reader is then asked about the one file that the map depends on.
    fn known_file(&self, uid: &str) -> Option<&Path> {
        let file = self.uids().files.get(uid)?;
        self.reader.entry(file).map(|_| file.as_path())
    }

    fn uids(&self) -> &Uids {
        let search = || match self.folder() {
            Some(folder) => Arc::new(Uids::search(folder, self.reader.unrecorded().unwrap_or(self.reader))),
            // Without a project there is no telling how large the folder is.
            None => Arc::default(),
        };
        self.uids.get_or_init(|| self.reader.memo().map_or_else(search, |memo| memo.uids.get_or(self.root(), search)))
    }

    /// Spells a file's path as Godot does.
    pub fn spelled(&self, file: &Path) -> String {
        let (file, root) = (without_parents(file), without_parents(self.root()));
        format!("res://{}", file.strip_prefix(root).unwrap_or(&file).display())
    }

    /// The size of the game's view, which decides where its parallax layers lie.
    pub fn viewport(&self, is_godot_3: bool) -> ExactSize<MapPixel> {
        let bytes = self.reader.read(&self.settings_file).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let setting = |side: &str, default: f64| {
            let key = format!("window/size/{}{side}=", if is_godot_3 { "" } else { "viewport_" });
            text.lines().find_map(|line| line.strip_prefix(&key)?.trim().parse::<u16>().ok()).map_or(default, f64::from)
        };
        let (width, height) = if is_godot_3 { (1024.0, 600.0) } else { (1152.0, 648.0) };
        ExactSize::new(setting("width", width), setting("height", height))
    }
}
