//! This module names tilesets so that a reader can tell them apart.

use std::path::Path;

use foldhash::HashMap;
use tilescroll::map::{SheetCut, TilesetSource};

use super::tally::Usage;
use crate::source::Source;

/// One way to tell a tileset from its namesakes, given its index and its usage.
type Detail<'a> = &'a dyn Fn(usize, &Usage) -> Vec<String>;

/// Gives each tileset a label of its own: its name, with as much of its source as sets it apart from its namesakes.
pub(super) fn labels(usages: &[Usage], source: &Source) -> Vec<String> {
    let mut labels = Vec::from_iter(usages.iter().map(|usage| usage.tileset.name().to_owned()));
    let first_map = |usage: &Usage| source.maps[usage.map].path().display().to_string();
    let details: [Detail; 4] = [
        &|_, usage| Vec::from_iter(file(usage)),
        &|_, usage| Vec::from_iter(file(usage).into_iter().chain(cut(usage))),
        &|_, usage| Vec::from_iter(file(usage).into_iter().chain([format!("in {}", first_map(usage))])),
        &|index, usage| vec![format!("number {}", index + 1), format!("in {}", first_map(usage))],
    ];
    for detail in details {
        let mut counts = HashMap::<String, usize>::default();
        labels.iter().for_each(|label| *counts.entry(label.to_lowercase()).or_default() += 1);
        for (index, (label, usage)) in labels.iter_mut().zip(usages).enumerate() {
            if label.is_empty() || counts[&label.to_lowercase()] > 1 {
                let (name, detail) = (usage.tileset.name(), detail(index, usage).join(", "));
                *label = if detail.is_empty() { name.to_owned() } else { format!("{name} ({detail})").trim().into() };
            }
        }
    }
    labels
}

/// The one file that holds a tileset's pictures, if there is one.
pub(super) fn file(usage: &Usage) -> Option<String> {
    match usage.tileset.source()? {
        TilesetSource::Sheet { image: path, .. } | TilesetSource::File { path, part: None } => {
            Some(path.display().to_string())
        }
        TilesetSource::File { path, part: Some(part) } if usage.tileset.name().ends_with(&format!("({part})")) => {
            Some(path.display().to_string())
        }
        TilesetSource::File { path, part: Some(part) } => Some(format!("{}, {part}", path.display())),
        _ => None,
    }
}

fn cut(usage: &Usage) -> Option<String> {
    let TilesetSource::Sheet { cut: SheetCut { tile, margin, spacing }, .. } = usage.tileset.source()? else {
        return None;
    };
    let gaps = [("margin", *margin), ("spacing", *spacing)].into_iter().filter(|&(_, pixels)| pixels > 0);
    let gaps: String = gaps.map(|(name, pixels)| format!(", {name} {pixels}")).collect();
    Some(format!("{}x{}{gaps}", tile.width, tile.height))
}

/// For each tileset, finds the index of another that takes pictures from one of its images.
pub(super) fn sharers(usages: &[Usage]) -> Vec<Option<usize>> {
    let mut first_users = HashMap::<&Path, usize>::default();
    let mut sharers = vec![None; usages.len()];
    for (index, usage) in usages.iter().enumerate() {
        let images = match &usage.resolved {
            Some(TilesetSource::Sheet { image, .. }) => vec![image],
            Some(TilesetSource::Images(images)) => images.values().collect(),
            _ => Vec::new(),
        };
        for image in images {
            let first = *first_users.entry(image).or_insert(index);
            if first != index {
                sharers[index].get_or_insert(first);
                sharers[first].get_or_insert(index);
            }
        }
    }
    sharers
}
