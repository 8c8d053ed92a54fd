//! Finds out which of a project's files has which uid. Godot's own index is in `.godot/`, which is not checked in and
//! may be out of date.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::project::{SETTINGS_FILE, is_ignored};
use crate::load::paths::extension;
use crate::load::reader::{Entry, Reader};

/// A link may make a folder its own child, so a search ends after this many folders.
const MOST_FOLDERS: usize = 1 << 14;

#[derive(Default)]
pub(in crate::load) struct Uids {
    /// Of several files with one uid, the one nearest to the root is kept, and then the first by name.
    pub files: HashMap<String, PathBuf>,
    /// The folders that were searched.
    pub folders: Vec<PathBuf>,
}

impl Uids {
    pub fn search(root: &Path, reader: &dyn Reader) -> Self {
        let mut uids = Self { files: HashMap::default(), folders: vec![root.to_owned()] };
        let mut next = 0;
        while let Some(folder) = uids.folders.get(next).cloned() {
            for name in reader.list(&folder).unwrap_or_default() {
                uids.add(folder.join(name), reader);
            }
            next += 1;
        }
        uids
    }

    fn add(&mut self, path: PathBuf, reader: &dyn Reader) {
        let file = match extension(&path).as_str() {
            "tscn" | "tres" => path.clone(),
            "import" | "uid" => path.with_extension(""),
            _ => {
                // Godot passes over a project that lies inside another.
                let is_searched = reader.entry(&path) == Some(Entry::Folder)
                    && !is_ignored(&path, reader)
                    && reader.entry(&path.join(SETTINGS_FILE)).is_none();
                if is_searched && self.folders.len() < MOST_FOLDERS {
                    self.folders.push(path);
                }
                return;
            }
        };
        // An `.import` or a `.uid` may be left behind when its file is moved.
        if let Some(uid) = written_in(&path, reader).filter(|_| file == path || reader.entry(&file).is_some()) {
            self.files.entry(uid).or_insert(file);
        }
    }
}

/// A scene or a resource has its uid in its first line, and an image in the `.import` file beside it.
pub(super) fn of_file(file: &Path, reader: &dyn Reader) -> Option<String> {
    match extension(file).as_str() {
        "tscn" | "tres" => written_in(file, reader),
        _ => written_in(&file.with_added_extension("import"), reader),
    }
}

fn written_in(file: &Path, reader: &dyn Reader) -> Option<String> {
    let bytes = reader.read(file).ok()?;
    let is_import = extension(file) == "import";
    let end = if is_import { bytes.len() } else { memchr::memchr(b'\n', &bytes).unwrap_or(bytes.len()) };
    let text = String::from_utf8_lossy(&bytes[..end]);
    let id = text.split_once("uid://")?.1.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    Some(format!("uid://{id}"))
}
