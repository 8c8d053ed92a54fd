//! Tells which of a project's scenes are maps: those that have cells, of their own or through an instance.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tscn::SectionKind;

use super::files::{Files, Reference, Section};
use super::project::is_ignored;
use super::settings::Setting;
use super::tree::Tree;
use crate::load::context::LoadContext;
use crate::load::paths::{extension, without_parents};
use crate::load::{Likelihood, Memo, limits};

/// Judges a scene that was found somewhere below `folder`.
pub(in crate::load) fn likelihood(folder: &Path, scene: &Path, context: &mut LoadContext) -> Likelihood {
    let reader = context.reader;
    let mut between = scene.ancestors().skip(1).take_while(|above| *above != folder);
    if between.any(|above| is_ignored(above, reader)) {
        return Likelihood::No;
    }
    of_scene(scene, &[], reader.memo().unwrap_or(&Memo::default()), context)
}

/// `outer` has the scenes that instance this one. A scene that does not load counts as a map, so that it is reported.
fn of_scene(scene: &Path, outer: &[&Path], memo: &Memo, context: &mut LoadContext) -> Likelihood {
    let key = without_parents(scene);
    if outer.contains(&key.as_path()) || limits::NODE_DEPTH.check(outer.len() as u64).is_err() {
        return Likelihood::Sure;
    }
    memo.likelihoods.get_or(&key, || {
        let outer = [outer, &[&key]].concat();
        read(scene, &outer, memo, context).unwrap_or(Likelihood::Sure)
    })
}

fn read(scene: &Path, outer: &[&Path], memo: &Memo, context: &mut LoadContext) -> Result<Likelihood> {
    let bytes = context.read(scene)?;
    let files = &mut Files::new(scene, context);
    let file = files.parse(scene, bytes)?;
    let indexes = (0..file.sections.len()).filter(|&index| file.sections[index].kind == SectionKind::Node);
    let nodes = Vec::from_iter(indexes.map(|index| Section { file: file.clone(), index }));
    if nodes.is_empty() || nodes.iter().flat_map(cell_lists).any(has_cells) {
        return Ok(Likelihood::Sure);
    }

    let mut likelihood = Likelihood::No;
    for instance in instanced_scenes(&nodes, files) {
        // A scene that is missing or binary may have cells, but most such scenes do not.
        let text_scene = instance.filter(|path| matches!(extension(path).as_str(), "tscn" | "escn"));
        likelihood =
            likelihood.max(text_scene.map_or(Likelihood::Unlikely, |it| of_scene(&it, outer, memo, files.context)));
        if likelihood == Likelihood::Sure {
            break;
        }
    }
    // A scene may erase the cells that its instances bring. Only its whole tree shows whether any are left.
    if likelihood == Likelihood::Sure && nodes.iter().flat_map(cell_lists).next().is_some() {
        let tree = Tree::of_scene(&file, files)?;
        if !files.context.has_problems() && !tree.nodes.iter().any(|node| has_cells_left(&node.sections)) {
            return Ok(Likelihood::No);
        }
    }
    Ok(likelihood)
}

/// The files that some nodes are instances of. One that is missing is `None`.
fn instanced_scenes(nodes: &[Section], files: &mut Files) -> Vec<Option<PathBuf>> {
    let references = nodes.iter().filter_map(|node| node.field("instance")?.reference());
    let externals =
        references.filter_map(|it| if let Reference::External(external) = it { Some(external) } else { None });
    externals.map(|external| files.locate(&external).ok()).collect()
}

/// Whether any list of cells is not empty after the sections of one node have overridden each other.
fn has_cells_left(sections: &[Section]) -> bool {
    let latest = foldhash::HashMap::from_iter(sections.iter().flat_map(cell_lists));
    latest.into_iter().any(has_cells)
}

fn has_cells((key, list): (&str, Setting)) -> bool {
    // `tile_map_data` starts with a version, which takes two numbers or four letters of base64.
    match list.items().next().and_then(|first| first.value.as_str()) {
        Some(base64) => base64.len() > 4,
        None => list.items().len() > if key == "tile_map_data" { 2 } else { 0 },
    }
}

/// The settings in which a node's section holds cells, with their keys.
fn cell_lists(node: &Section) -> impl Iterator<Item = (&str, Setting<'_>)> {
    let may_have_cells = node.text().field_str("type").is_none_or(|class| class.starts_with("TileMap"));
    let holds_cells = |key: &str| matches!(key.rsplit('/').next(), Some("tile_map_data" | "tile_data"));
    node.settings().filter(move |(key, _)| may_have_cells && holds_cells(key) && !key.starts_with("metadata/"))
}
