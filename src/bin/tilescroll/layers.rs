//! Questions about a map's layers that several commands and the viewer ask.

use tilescroll::{Look, Map};

/// What a name on the command line may stand for.
#[derive(Clone, Copy)]
pub(crate) enum Naming {
    Layer,
    /// A group's name stands for all the layers in it.
    LayerOrGroup,
}

/// How well a name fits a layer's path, such as `town/roofs`, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameFit {
    FromTheTop,
    /// The name leaves out the groups before it.
    FurtherDown,
    InOtherCase,
}

/// The indexes of the paths that a name stands for. Only the closest kind of match counts.
pub(crate) fn named(paths: &[&str], name: &str, naming: Naming) -> Vec<usize> {
    let start_in = |path: &str, name: &str| {
        let (path, name) = (format!("/{path}/"), format!("/{name}/"));
        match naming {
            Naming::Layer => path.strip_suffix(&name).map(str::len),
            Naming::LayerOrGroup => path.find(&name),
        }
    };
    let fit = |path: &&str| match start_in(path, name) {
        Some(0) => Some(NameFit::FromTheTop),
        Some(_) => Some(NameFit::FurtherDown),
        None => start_in(&path.to_lowercase(), &name.to_lowercase()).map(|_| NameFit::InOtherCase),
    };
    let fits = Vec::from_iter(paths.iter().map(fit));
    let Some(&best) = fits.iter().flatten().min() else { return Vec::new() };
    (0..paths.len()).filter(|&index| fits[index] == Some(best)).collect()
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_closest_kind_of_match_counts() {
        let paths = ["roofs", "town/roofs", "town/walls", "cave/walls", "cave/Walls"];
        let cases: [(&str, &[usize], &[usize]); 6] = [
            ("roofs", &[0], &[0]),
            ("walls", &[2, 3], &[2, 3]),
            ("WALLS", &[2, 3, 4], &[2, 3, 4]),
            ("town/roofs", &[1], &[1]),
            ("town", &[], &[1, 2]),
            ("wall", &[], &[]),
        ];
        for (name, layers, with_groups) in cases {
            assert_eq!(named(&paths, name, Naming::Layer), layers, "{name}");
            assert_eq!(named(&paths, name, Naming::LayerOrGroup), with_groups, "{name}");
        }
    }
}
