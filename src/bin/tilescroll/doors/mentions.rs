//! Groups the values of a game's properties, so that each group can be counted.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use tilescroll::map::{Property, Value};

use super::facts::ThingKind;
use super::names::{Names, has_map_extension, is_plainly_a_map, may_be_a_scene};
use super::values::{self, Field};
use super::{LevelFacts, words};

/// A longer line is a story or a script.
const LONGEST_LINE: usize = 1024;
/// A map's name is looked for in this many of a command's arguments.
const ARGUMENTS: usize = 3;
/// These values mean that a property is not set.
const UNSET: [&str; 6] = ["", "none", "null", "nil", "false", "-1"];

/// The values of one group all name maps, or none does.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Group {
    pub kind: ThingKind,
    pub key: Key,
    pub part: Part,
}

/// What the values of a group have in common, in lower case.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Key {
    Property {
        class: String,
        name: String,
    },
    /// The first word of a value, in whatever property.
    Command(String),
}

/// Where the map's name stands in a value, or in what follows its command.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Part {
    /// The name is all of the text, up to any `#`.
    Whole,
    /// The name is the field with this index, among those that are not numbers.
    Field(usize),
}

/// One value of a group.
#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    pub level: usize,
    pub thing: usize,
    pub property: &'a Property,
    /// The line of the property that has the name, for a property may hold several commands.
    pub line: &'a str,
    /// The text that may name a map.
    pub name: &'a str,
    /// Whether the name is a path or a uid that may be one of the project's scenes.
    pub may_be_a_scene: bool,
    /// The line's text before the name, and after it.
    pub before: &'a str,
    pub after: &'a str,
}

impl Key {
    /// The name of the property, or the command.
    pub fn word(&self) -> &str {
        match self {
            Self::Property { name, .. } | Self::Command(name) => name,
        }
    }
}

impl Mention<'_> {
    /// Whether the property's name, or the word before the map's, speaks of going somewhere.
    pub fn speaks_of_going(&self, key: &Key) -> bool {
        let own_word = if matches!(key, Key::Property { .. }) { &self.property.name } else { key.word() };
        words::speaks_of_going(own_word) || words::speaks_of_going(self.before)
    }
}

/// Returns the groups in which at least one value may name a map, and those that the user has chosen.
pub(super) fn groups<'a>(
    levels: &'a [Arc<LevelFacts>],
    names: &Names,
    is_chosen: impl Fn(&Key) -> bool,
) -> BTreeMap<Group, Vec<Mention<'a>>> {
    let mut promising = HashSet::default();
    each_mention(levels, |group, mention| {
        if is_chosen(&group.key)
            || mention.may_be_a_scene
            || is_plainly_a_map(mention.name)
            || names.may_name_a_level(mention.name)
        {
            promising.insert(group.clone());
        }
    });
    let mut groups: BTreeMap<Group, Vec<Mention>> = BTreeMap::new();
    each_mention(levels, |group, mention| {
        // A map's own properties name its neighbours, its region and its music too. Only a file's name is taken as a way out.
        let may_be_a_door = group.kind != ThingKind::Level
            || has_map_extension(mention.name)
            || mention.may_be_a_scene
            || is_chosen(&group.key);
        if may_be_a_door && promising.contains(group) {
            groups.entry(group.clone()).or_default().push(mention);
        }
    });
    groups
}

fn each_mention<'a>(levels: &'a [Arc<LevelFacts>], mut visit: impl FnMut(&Group, Mention<'a>)) {
    for (level, facts) in levels.iter().enumerate() {
        for (thing_index, thing) in facts.things.iter().enumerate() {
            for property in &thing.properties {
                let lines = texts_of(property).flat_map(str::lines).map(str::trim);
                for line in lines.filter(|line| line.len() <= LONGEST_LINE) {
                    let mut visit_parts = |key: Key, text: &'a str, field_count: usize| {
                        let mut group = Group { kind: thing.kind, key, part: Part::Whole };
                        for (part, name) in parts_of(text, field_count).filter(|(_, name)| is_in_the_game(name)) {
                            group.part = part;
                            let start = name.as_ptr().addr() - line.as_ptr().addr();
                            let (before, after) = (&line[..start], &line[start + name.len()..]);
                            let (thing, may_be_a_scene) = (thing_index, may_be_a_scene(name, facts));
                            visit(
                                &group,
                                Mention { level, thing, property, line, name, may_be_a_scene, before, after },
                            );
                        }
                    };
                    let (class, name) = (thing.class.to_lowercase(), property.name.to_lowercase());
                    visit_parts(Key::Property { class, name }, line, 1);
                    if let Some((command, rest)) = values::command_in(line) {
                        visit_parts(Key::Command(command.to_lowercase()), rest, ARGUMENTS);
                    }
                }
            }
        }
    }
}

/// The whole of a text, and its first few names. Each is a slice of the text.
fn parts_of(text: &str, field_count: usize) -> impl Iterator<Item = (Part, &str)> {
    let whole = text.split('#').next().unwrap_or(text).trim();
    let names = values::fields(text).into_iter().filter_map(|field| match field {
        Field::Name(name) => Some(name),
        Field::Number(_) => None,
    });
    std::iter::once((Part::Whole, whole)).chain((0..field_count).map(Part::Field).zip(names))
}

pub(super) fn is_unset(text: &str) -> bool {
    UNSET.iter().any(|unset| unset.eq_ignore_ascii_case(text))
}

/// A door to a web address leaves the game, so it is neither alive nor dead.
fn is_in_the_game(name: &str) -> bool {
    !is_unset(name) && !name.starts_with("http://") && !name.starts_with("https://")
}

/// The items of a list, or else the property itself.
pub(super) fn items_of(property: &Property) -> &[Property] {
    if let Value::List(items) = property.value() { items } else { std::slice::from_ref(property) }
}

fn texts_of(property: &Property) -> impl Iterator<Item = &str> {
    let can_be_a_name = |item: &&Property| matches!(item.value(), Value::Text(_) | Value::File(_) | Value::Int(_));
    items_of(property).iter().filter(can_be_a_name).map(|item| item.text.as_str())
}
