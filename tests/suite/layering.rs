//! Data flows one way: each top-level module of the library imports only from the tiers below its own.

use std::fs;
use std::path::{Path, PathBuf};

/// The lowest tier comes first. docs/architecture.md has the same list.
const TIERS: &[&[&str]] = &[
    &["debug", "error", "repertoire", "testing", "text"],
    &["geometry", "limits"],
    &["camera", "map", "terminal"],
    &["marks", "search", "sprite"],
    &["diff", "load", "paint"],
    &["open", "view"],
    &["sharpen"],
    &["link", "render", "runtime"],
];

fn tier_of(module: &str) -> Option<usize> {
    TIERS.iter().position(|tier| tier.contains(&module))
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then(|| path.to_owned())),
    }
}

/// What one file imports against the order. `file` is its path from `src`. A name that is no module, such as a re-export
/// or a `{` group, counts too, since it would hide an edge.
fn faults(file: &Path, code: &str) -> Vec<String> {
    let module = file.with_extension("").iter().next().unwrap().to_str().unwrap().to_owned();
    let Some(own_tier) = tier_of(&module) else { return vec![format!("{module} is in no tier")] };
    let mut faults = Vec::new();
    for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
        // A file's `use` lines can also reach the root by as many `super`s as the file is deep.
        let line = line
            .strip_prefix(&format!("use {}", "super::".repeat(file.iter().count())))
            .map_or(line.to_owned(), |rest| format!("use crate::{rest}"));
        for path in line.split("crate::").skip(1) {
            let imported = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            if imported != module && tier_of(imported).is_none_or(|tier| tier >= own_tier) {
                faults.push(format!("{}: {}", file.display(), line.trim()));
            }
        }
    }
    faults
}

#[test]
fn every_module_imports_only_from_lower_tiers() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = rust_files(&source);
    let modules = files.iter().map(|file| file.strip_prefix(&source).unwrap());
    let modules = Vec::from_iter(modules.filter(|file| !file.starts_with("bin") && *file != "lib.rs"));
    assert!(modules.contains(&Path::new("map/layer.rs")));
    let all = modules.iter().flat_map(|file| faults(file, &fs::read_to_string(source.join(file)).unwrap()));
    assert_eq!(Vec::from_iter(all), [""; 0]);
}

#[test]
fn an_import_upwards_sideways_or_through_the_root_is_a_fault() {
    for (file, code, count) in [
        ("map/edit.rs", "use crate::geometry::Area;\nuse crate::map::Map;\nuse super::Layer;\n/// crate::Look", 0),
        ("map/edit.rs", "use crate::load::limits;", 1),
        ("load/tiled.rs", "    crate::paint::flatten(&map)", 1),
        ("map/edit.rs", "use super::super::load;", 1),
        ("map.rs", "use crate::MapView;\nuse crate::{error, view};", 2),
        ("new.rs", "", 1),
    ] {
        assert_eq!(faults(Path::new(file), code).len(), count, "{code}");
    }
}
