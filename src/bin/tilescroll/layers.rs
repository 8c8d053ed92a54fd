//! Questions about a map's layers that several commands and the viewer ask.

use tilescroll::{Look, Map};

/// The names of the layers whose shapes are not drawn because the file hides them, and not because the user did.
pub(crate) fn with_hidden_shapes<'a>(map: &'a Map, look: &Look) -> Vec<&'a str> {
    let mut seen = foldhash::HashSet::default();
    let hidden = map.layers().filter(|layer| !layer.visible && !look.layers.contains_key(&layer.name));
    hidden
        .filter(|layer| layer.has_shapes())
        .map(|layer| layer.name.as_str())
        .filter(|name| seen.insert(*name))
        .collect()
}
