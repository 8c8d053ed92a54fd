//! A Godot project's folder: where `res://` starts, and which file has which uid.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::geometry::{ExactSize, MapPixel};
use crate::load::paths::{self, extension, folder_of, without_parents};
use crate::load::reader::{Entry, Reader};

const SETTINGS_FILE: &str = "project.godot";
/// Folders are searched this far up and down. A link may make a folder its own child.
const MOST_FOLDERS_DEEP: usize = 16;

pub(super) struct Project<'a> {
    reader: &'a dyn Reader,
    /// The path of `project.godot`, which need not exist.
    settings_file: PathBuf,
    /// The whole project is searched for these, and only if a path does not settle which file is meant.
    uids: OnceCell<HashMap<String, PathBuf>>,
}

impl<'a> Project<'a> {
    /// Finds the project that a scene is in. A scene that is in none has `res://` in its own folder.
    pub fn of(scene: &Path, reader: &'a dyn Reader) -> Self {
        let own_folder = folder_of(scene);
        let folders =
            std::iter::successors(Some(own_folder.to_owned()), |folder| Some(without_parents(&folder.join(".."))));
        let mut candidates = folders.take(MOST_FOLDERS_DEEP).map(|folder| folder.join(SETTINGS_FILE));
        let found = candidates.find(|file| reader.entry(file) == Some(Entry::File));
        Self { reader, settings_file: found.unwrap_or_else(|| own_folder.join(SETTINGS_FILE)), uids: OnceCell::new() }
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
            Ok(file) if self.uid_of(file).is_none_or(|own| own == uid) => by_path,
            _ => self.file_with_uid(uid).map_or(by_path, |file| Ok(file.to_owned())),
        }
    }

    pub fn file_with_uid(&self, uid: &str) -> Option<&Path> {
        let search = || {
            let mut uids = HashMap::default();
            // Without a project there is no telling how large the folder is.
            if self.reader.entry(&self.settings_file).is_some() {
                self.collect_uids(self.root(), 0, &mut uids);
            }
            uids
        };
        self.uids.get_or_init(search).get(uid).map(PathBuf::as_path)
    }

    fn collect_uids(&self, folder: &Path, depth: usize, uids: &mut HashMap<String, PathBuf>) {
        if depth > MOST_FOLDERS_DEEP || self.reader.entry(&folder.join(".gdignore")).is_some() {
            return;
        }
        for path in self.reader.list(folder).unwrap_or_default().into_iter().map(|name| folder.join(name)) {
            let file = match extension(&path).as_str() {
                "tscn" | "tres" => path.clone(),
                "import" | "uid" => path.with_extension(""),
                _ if self.reader.entry(&path) == Some(Entry::Folder) => {
                    self.collect_uids(&path, depth + 1, uids);
                    continue;
                }
                _ => continue,
            };
            if let Some(uid) = self.uid_written_in(&path) {
                uids.entry(uid).or_insert(file);
            }
        }
    }

    /// A scene or a resource has its uid in its first line, and an image in the `.import` file beside it.
    fn uid_of(&self, file: &Path) -> Option<String> {
        match extension(file).as_str() {
            "tscn" | "tres" => self.uid_written_in(file),
            _ => self.uid_written_in(&file.with_added_extension("import")),
        }
    }

    fn uid_written_in(&self, file: &Path) -> Option<String> {
        let bytes = self.reader.read(file).ok()?;
        let is_import = extension(file) == "import";
        let end = if is_import { bytes.len() } else { memchr::memchr(b'\n', &bytes).unwrap_or(bytes.len()) };
        let text = String::from_utf8_lossy(&bytes[..end]);
        let id = text.split_once("uid://")?.1.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
        Some(format!("uid://{id}"))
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
