//! Decides which groups of values are doors.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashSet;

use super::facts::ThingKind;
use super::landings::{self, Rule};
use super::mentions::{self, Group, Key, Mention, Part};
use super::names::{Names, Naming, is_plainly_a_map};
use super::targets::{Targets, distinct};
use super::unlisted::{Unlisted, UnlistedFiles};
use super::{Destination, Door, LevelFacts, values, words};

/// With nothing else to speak for it, a group must name this many different maps.
const FEWEST_MAPS: usize = 3;

/// A rule that a game's doors follow, in words, with the count behind it.
pub(crate) struct Convention {
    pub words: String,
    pub count: Count,
    /// What `--door` calls the property.
    pub property: String,
    /// The rules for where these doors come out, each in words and with its count.
    pub landings: Vec<(String, Count)>,
}

/// How many of some values fit a rule.
#[derive(Clone, Copy)]
pub(crate) struct Count {
    pub fitting: usize,
    pub total: usize,
}

impl Count {
    pub(super) fn is_half(self) -> bool {
        self.fitting > 0 && self.fitting * 2 >= self.total
    }

    /// The values that do not fit a rule are reported as faults, so a rule that has only its count needs a clear one.
    pub(super) fn is_nearly_all(self) -> bool {
        self.fitting > 0 && self.fitting * 5 >= self.total * 4
    }
}

#[derive(Default)]
pub(super) struct Learned {
    pub conventions: Vec<Convention>,
    pub doubtful: Vec<Convention>,
    pub doors: Vec<Door>,
}

/// All that the values are looked up in.
struct Game<'a> {
    levels: &'a [Arc<LevelFacts>],
    names: &'a Names,
    unlisted: UnlistedFiles,
}

/// What a value that names none of the catalog's maps says about its group.
#[derive(PartialEq)]
enum Miss {
    /// The value is meant for a map, which is missing or was not asked about.
    AbsentMap,
    /// The value is a way out of the maps, such as to a menu, and is not counted.
    WayOut,
    NoMap,
}

impl Game<'_> {
    fn unlisted(&self, mention: &Mention) -> Option<Unlisted> {
        self.unlisted.find(mention.name, &self.levels[mention.level], self.names)
    }

    fn miss(&self, mention: &Mention) -> Miss {
        if !mention.may_be_a_scene {
            return if is_plainly_a_map(mention.name) { Miss::AbsentMap } else { Miss::NoMap };
        }
        match (self.unlisted(mention), words::speaks_of_a_scene_to_go_to(&mention.property.name)) {
            (Some(Unlisted::Map), _) | (None, true) => Miss::AbsentMap,
            (Some(Unlisted::OtherFile), true) => Miss::WayOut,
            (_, false) => Miss::NoMap,
        }
    }
}

/// A group of values, with what has been counted about it.
struct Candidate<'a> {
    group: Group,
    mentions: Vec<Mention<'a>>,
    targets: Targets,
    landing_rules: Vec<Rule>,
    /// How many of the values name a map. A world's copies of maps are not counted.
    count: Count,
    verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    /// The values name maps, and their name or form says that they are doors.
    Evident,
    /// Nearly all the values name maps, and many different ones.
    Counted,
    /// Some values name maps, so the group is shown to the user, but it gives no doors.
    Doubtful,
    No,
}

pub(super) fn learn(levels: &[Arc<LevelFacts>], names: &Names, chosen: &[String]) -> Learned {
    let is_chosen = |key: &Key| chosen.iter().any(|name| name.to_lowercase() == key.word());
    let groups = mentions::groups(levels, names, is_chosen).into_iter();
    let groups = groups.filter(|(group, _)| chosen.is_empty() || is_chosen(&group.key));
    let game = &Game { levels, names, unlisted: UnlistedFiles::default() };
    let mut candidates = Vec::from_iter(groups.map(|(group, mentions)| Candidate::new(group, mentions, game)));
    if !chosen.is_empty() {
        // The user says that the property is a door. Counting still shows where in its value the name stands.
        let fitting_words = HashSet::from_iter(
            candidates.iter().filter(|it| it.count.fitting > 0).map(|it| it.group.key.word().to_owned()),
        );
        for candidate in &mut candidates {
            let Group { key, part, .. } = &candidate.group;
            let is_plain_property = *part == Part::Whole && matches!(key, Key::Property { .. });
            let is_meant = candidate.count.fitting > 0
                || is_plain_property
                || (*part == Part::Whole && !fitting_words.contains(key.word()));
            candidate.verdict = if is_meant { Verdict::Evident } else { Verdict::No };
        }
    }
    candidates.retain(|candidate| candidate.verdict != Verdict::No);
    candidates.sort_by_key(|candidate| (candidate.verdict, Reverse(candidate.count.fitting), candidate.group.part));

    let mut learned = Learned::default();
    // A value is read in one way only, and a property that gives a door's landing is no door itself.
    let mut read_lines = HashSet::default();
    let mut landing_properties = HashSet::default();
    for candidate in candidates {
        let is_taken = |it: &Mention| {
            read_lines.contains(&it.line.as_ptr())
                || landing_properties.contains(&(it.level, it.thing, it.property.name.to_lowercase()))
        };
        if candidate.mentions.iter().any(is_taken) {
            continue;
        }
        read_lines.extend(candidate.mentions.iter().map(|mention| mention.line.as_ptr()));
        if candidate.verdict == Verdict::Doubtful {
            learned.doubtful.push(candidate.convention());
            continue;
        }
        for name in candidate.landing_rules.iter().filter_map(Rule::property) {
            landing_properties.extend(candidate.mentions.iter().map(|it| (it.level, it.thing, name.to_owned())));
        }
        learned.conventions.push(candidate.convention());
        learned.doors.extend(candidate.doors(game));
    }
    learned
}

impl<'a> Candidate<'a> {
    fn new(group: Group, mentions: Vec<Mention<'a>>, game: &Game) -> Self {
        let Game { levels, names, .. } = *game;
        let targets = Targets::learn(&mentions, names);
        let all = mentions.iter().zip(&targets.levels);
        let counted = Vec::from_iter(all.filter(|(mention, _)| names.original_of(mention.level) == mention.level));
        let named = Vec::from_iter(counted.iter().copied().filter(|(_, found)| !found.is_empty()));
        let misses = Vec::from_iter(counted.iter().filter(|(_, found)| found.is_empty()).map(|(it, _)| game.miss(it)));
        let [absent_maps, ways_out] =
            [Miss::AbsentMap, Miss::WayOut].map(|kind| misses.iter().filter(|it| **it == kind).count());
        let count = Count { fitting: named.len(), total: counted.len() - ways_out };
        let half_are_maps = Count { fitting: count.fitting + absent_maps, ..count }.is_half();
        let landing_rules =
            landings::learn(named.iter().map(|(mention, found)| (*mention, &*levels[found[0]])), levels);

        // A map's music, script and minimap are often named as the map is, and lead nowhere.
        let leaving = Vec::from_iter(named.iter().filter(|(mention, found)| !found.contains(&mention.level)));
        let mostly_leave = Count { fitting: leaving.len(), total: named.len() }.is_half();
        let first = &mentions[0];
        let speaks_of_going = first.speaks_of_going(&group.key);
        let has_landing = landing_rules.iter().any(Rule::fits);
        let is_a_file = |it: &Mention| it.may_be_a_scene || is_plainly_a_map(it.name) || it.name.ends_with(".json");
        let names_files = absent_maps > 0 || leaving.iter().any(|(it, _)| is_a_file(it));
        let are_numbers = counted.iter().all(|(mention, _)| values::number(mention.name).is_some());
        let is_evident = if are_numbers {
            // Maps may be called 1, 2 and 3, and so may a monster's levels. A number needs a second sign.
            let thing = &levels[first.level].things[first.thing];
            let signs = words::count_going(&[thing.label(), &first.property.name]) + usize::from(has_landing);
            speaks_of_going && signs >= 2 && !leaving.is_empty()
        } else {
            names_files || (mostly_leave && (speaks_of_going || has_landing)) || (speaks_of_going && has_landing)
        };
        let has_many_maps = distinct(leaving.iter().map(|(_, found)| *found)) >= FEWEST_MAPS;
        let verdict = if !half_are_maps {
            if speaks_of_going && !are_numbers && !leaving.is_empty() { Verdict::Doubtful } else { Verdict::No }
        } else if is_evident {
            Verdict::Evident
        } else if are_numbers || !mostly_leave {
            Verdict::No
        } else if count.is_nearly_all() && has_many_maps {
            Verdict::Counted
        } else {
            Verdict::Doubtful
        };
        Self { group, mentions, targets, landing_rules, count, verdict }
    }

    fn doors(self, game: &Game) -> impl Iterator<Item = Door> {
        let levels = game.levels;
        let Self { mentions, targets, landing_rules, .. } = self;
        mentions.into_iter().zip(targets.levels).map(move |(mention, found)| {
            let own = &levels[mention.level].things[mention.thing];
            let destination = |level: usize| Destination {
                level,
                landing: landings::of(&mention, own, &landing_rules, &levels[level]),
            };
            Door {
                level: mention.level,
                thing: mention.thing,
                written: mention.name.to_owned(),
                unlisted: found.is_empty().then(|| game.unlisted(&mention)).flatten(),
                destinations: found.into_iter().map(destination).collect(),
                is_local_reference: false,
            }
        })
    }

    fn convention(&self) -> Convention {
        let first = &self.mentions[0];
        let owners = match (self.group.kind, &self.group.key) {
            (ThingKind::Object, Key::Property { class, .. }) if !class.is_empty() => format!("class {class}"),
            (ThingKind::Object | ThingKind::Anchor, _) => "objects".to_owned(),
            (ThingKind::Layer, _) => "tile layers".to_owned(),
            (ThingKind::Level, _) => "maps".to_owned(),
        };
        let (what, property) = match &self.group.key {
            Key::Property { .. } => ("property", &first.property.name),
            Key::Command(command) => ("command", command),
        };
        let ways = self.targets.namings.iter().map(|naming| match naming {
            Naming::InProject => "its path in the project",
            Naming::Beside => "its path from the door's folder",
            Naming::Above => "its path from a folder above",
            Naming::Title => "its name property",
            Naming::Anywhere => "its file's name",
        });
        let ways = Vec::from_iter(ways).join(" or ");
        let by = if ways.is_empty() { ways } else { format!(" by {ways}") };
        let after =
            if self.targets.prefix.is_empty() { String::new() } else { format!(", after {}", self.targets.prefix) };
        Convention {
            words: format!("{what} {property} of {owners} names a map{by}{after}"),
            count: self.count,
            property: property.clone(),
            landings: self.landing_rules.iter().map(|rule| (rule.words(), rule.count)).collect(),
        }
    }
}
