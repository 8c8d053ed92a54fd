//! This module finds the `.tiled-project` of each map, which is the nearest one in the map's folder or above it.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

/// Returns the project of each map that has one. Each folder is listed only once.
pub(super) fn of_maps<'a>(maps: impl Iterator<Item = &'a Path>) -> HashMap<PathBuf, PathBuf> {
    let mut by_folder = HashMap::<PathBuf, Option<PathBuf>>::default();
    let mut project_of = |map: &Path| {
        let folder = Path::new(".").join(map.parent()?).canonicalize().ok()?;
        folder
            .ancestors()
            .find_map(|folder| by_folder.entry(folder.to_owned()).or_insert_with(|| project_in(folder)).clone())
    };
    maps.filter_map(|map| Some((map.to_owned(), project_of(map)?))).collect()
}

/// Of several projects in one folder, the first by name is taken.
fn project_in(folder: &Path) -> Option<PathBuf> {
    let names = folder.read_dir().ok()?.filter_map(|entry| Some(entry.ok()?.file_name()));
    let is_project = |name: &[u8]| name.ends_with(b".tiled-project") && !name.starts_with(b".");
    names.filter(|name| is_project(name.as_encoded_bytes())).min().map(|name| folder.join(name))
}
