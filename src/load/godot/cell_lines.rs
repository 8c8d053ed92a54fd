//! Rewrites a scene's packed cells as one line for each, which git can compare.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use tscn::{Document, SectionKind};

use super::cells::{self, Cell};
use super::files::{File, Section};
use super::tree::Node;
use crate::map::Flips;

/// Returns a Godot scene's text with one line for each cell, in reading order, in place of each layer's packed line.
/// It needs none of the scene's other files. Any other text, and a scene that does not parse, gives `None`.
///
/// ```
/// let scene = "[gd_scene format=3]\n[node name=\"Ground\" type=\"TileMap\"]\n\
///     layer_0/tile_data = PackedInt32Array(131073, 196608, 4)";
/// let text = tilescroll::load::with_cells_as_lines(scene).unwrap();
/// assert!(text.ends_with("Ground/layer_0 1,2: source 0 at 3,4\n"));
/// ```
pub fn with_cells_as_lines(text: &str) -> Option<String> {
    let document = text.starts_with("[gd_scene").then(|| Document::parse(text).ok())??;
    let file = Rc::new(File::new(Path::new(""), document).ok()?);
    let mut lines = Vec::from_iter(text.lines().map(|line| format!("{line}\n")));
    for index in (0..file.sections.len()).filter(|&index| file.sections[index].kind == SectionKind::Node) {
        let section = Section { file: file.clone(), index };
        let mut next_line = section.line();
        for prop in &section.text().props {
            let Some(prefix) = prop.key.strip_suffix("tile_data").or(prop.key.strip_suffix("tile_map_data")) else {
                continue;
            };
            let mut layer = Node::default();
            (layer.sections, layer.key_prefix) = (vec![section.clone()], Some(prefix.to_owned()));
            // A line that is not just as Godot writes it stays, and so do cells that cannot be read.
            let packed = format!("{} = {}\n", prop.key, prop.value_raw);
            let rest = lines.get(next_line..file.end_line(index).min(lines.len())).unwrap_or_default();
            let is_layer = prefix.is_empty() || prefix.starts_with("layer_");
            if let Some(offset) = rest.iter().position(|line| is_layer && *line == packed)
                && let Ok(cells) = cells::of(&layer)
            {
                let name = format!("{}/{prefix}", section.text().field_str("name").unwrap_or_default());
                lines[next_line + offset] = spelled(name.trim_end_matches('/'), &cells, file.is_godot_3);
                next_line += offset + 1;
            }
        }
    }
    Some(lines.concat())
}

fn spelled(layer: &str, cells: &[Cell], is_godot_3: bool) -> String {
    let latest = BTreeMap::from_iter(cells.iter().map(|cell| ((cell.at.y, cell.at.x), cell)));
    let line = |Cell { at, tile, flips }: &Cell| {
        let tile = (*tile)?.spelled(is_godot_3);
        let flips = if *flips == Flips::NONE { String::new() } else { format!(" flipped {flips:?}") };
        Some(format!("{layer} {},{}: {tile}{flips}\n", at.x, at.y))
    };
    latest.into_values().filter_map(line).collect()
}
