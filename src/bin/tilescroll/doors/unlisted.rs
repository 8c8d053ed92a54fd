//! Looks on the disk for what a value names, if that is none of the catalog's maps.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::LevelFacts;
use super::names::{Names, in_project};
use crate::source::{OnePass, is_map};

/// A file that is on the disk and not in the catalog. A door to one is not dead, but cannot be followed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unlisted {
    Map,
    /// The file is no map, as a menu's scene is none.
    OtherFile,
}

#[derive(Default)]
pub(super) struct UnlistedFiles {
    disk: OnePass,
    judged: RefCell<HashMap<PathBuf, Unlisted>>,
}

impl UnlistedFiles {
    /// Looks for a name that is written in the level `from`: in its project, or else in its folder and those above.
    pub fn find(&self, written: &str, from: &LevelFacts, names: &Names) -> Option<Unlisted> {
        let own = std::path::absolute(&from.file).ok()?;
        let paths = match from.project_folder.as_ref().zip(in_project(written)) {
            Some((project, path)) => vec![std::path::absolute(project.join(path)).ok()?],
            None => {
                let mut path = PathBuf::from(in_project(written).unwrap_or(written).trim_start_matches('/'));
                if path.extension().is_none() {
                    path.set_extension(own.extension().unwrap_or_default());
                }
                own.ancestors().skip(1).map(|folder| folder.join(&path)).collect()
            }
        };
        paths.iter().find(|path| path.is_file() && !names.has_file(path)).map(|path| self.judge(path))
    }

    fn judge(&self, file: &Path) -> Unlisted {
        let judge = || if is_map(file, &self.disk) { Unlisted::Map } else { Unlisted::OtherFile };
        *self.judged.borrow_mut().entry(file.to_owned()).or_insert_with(judge)
    }
}
