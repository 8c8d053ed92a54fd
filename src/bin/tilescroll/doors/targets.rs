//! Learns how the values of one group name their maps, and reads each of them in that way.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::mentions::Mention;
use super::names::{Names, Naming};

/// The levels that a group's values name.
pub(super) struct Targets {
    /// The levels for each of the values. A value that names none has an empty list.
    pub levels: Vec<Vec<usize>>,
    /// The ways of naming that the group uses.
    pub namings: Vec<Naming>,
    /// The game's own name for the maps' folder, if the paths fit only without it.
    pub prefix: String,
}

impl Targets {
    pub fn learn(mentions: &[Mention], names: &Names) -> Self {
        let as_written = Self::without_prefix("", mentions, names);
        let may_be_renamed = as_written.namings.is_empty() && !mentions.iter().any(|mention| mention.may_be_a_scene);
        let Some(prefix) = commonest_folder(mentions, names).filter(|_| may_be_renamed) else {
            return as_written;
        };
        // One path that fits without its folder may be a namesake of a missing map. Two show that the folder was renamed.
        let shortened = Self::without_prefix(prefix, mentions, names);
        if distinct(shortened.levels.iter()) >= 2 { shortened } else { as_written }
    }

    fn without_prefix(prefix: &str, mentions: &[Mention], names: &Names) -> Self {
        let read = |naming: Naming, mention: &Mention| {
            let name = mention.name.strip_prefix(prefix).filter(|name| names.may_name_a_level(name));
            name.map_or(Vec::new(), |name| names.look_up(name, naming, mention.level))
        };
        let mut targets =
            Self { levels: vec![Vec::new(); mentions.len()], namings: Vec::new(), prefix: prefix.to_owned() };

        // The exact way that fits most often is the convention. Where two fit equally often, both maps are offered.
        let exact = [Naming::InProject, Naming::Beside, Naming::Above, Naming::Title];
        let readings = exact.map(|naming| (naming, Vec::from_iter(mentions.iter().map(|it| read(naming, it)))));
        let most = readings.iter().map(|(_, found)| count_named(found)).max().unwrap_or(0);
        for (naming, found) in readings.into_iter().filter(|(_, found)| most > 0 && count_named(found) == most) {
            targets.add(naming, found);
        }

        // Another way needs evidence of its own. Otherwise a missing map would be taken for its namesake elsewhere.
        for naming in exact.into_iter().chain([Naming::Anywhere]) {
            let is_left = |index: usize| targets.levels[index].is_empty();
            let left = mentions
                .iter()
                .enumerate()
                .map(|(index, it)| if is_left(index) { read(naming, it) } else { Vec::new() });
            let found = Vec::from_iter(left);
            let is_common = count_named(&found) * 4 >= mentions.len();
            let needed_maps = if targets.namings.is_empty() || naming == Naming::InProject {
                1
            } else if is_common {
                2
            } else {
                3
            };
            if distinct(found.iter()) >= needed_maps {
                targets.add(naming, found);
            }
        }
        targets
    }

    fn add(&mut self, naming: Naming, found: Vec<Vec<usize>>) {
        self.namings.push(naming);
        for (levels, more) in self.levels.iter_mut().zip(found) {
            levels.extend(more);
            levels.sort_unstable();
            levels.dedup();
        }
    }
}

fn count_named(levels: &[Vec<usize>]) -> usize {
    levels.iter().filter(|levels| !levels.is_empty()).count()
}

/// Counts the different maps that some values name. A value that fits several maps names one of them.
pub(super) fn distinct<'a>(levels: impl Iterator<Item = &'a Vec<usize>>) -> usize {
    HashSet::from_iter(levels.filter_map(|levels| levels.first())).len()
}

/// Returns the leading folders that most often stand between a path and a map, as `assets/maps/` may.
fn commonest_folder<'a>(mentions: &[Mention<'a>], names: &Names) -> Option<&'a str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for Mention { name, level, .. } in
        mentions.iter().filter(|it| !it.name.contains("..") && names.may_name_a_level(it.name))
    {
        let mut splits = name.match_indices(['/', '\\']).map(|(slash, _)| name.split_at(slash + 1));
        let fits = |rest: &str| !names.look_up(rest, Naming::Anywhere, *level).is_empty();
        if let Some((folders, _)) =
            splits.find(|(_, rest)| fits(rest)).filter(|(folders, _)| !names.has_folder(folders))
        {
            *counts.entry(folders).or_default() += 1;
        }
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(folders, _)| folders)
}
