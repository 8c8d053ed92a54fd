//! Doors that are Tiled's object references or LDtk's entity references. Their type says where they lead.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use tilescroll::map::Value;

use super::conventions::{Convention, Count};
use super::facts::ThingKind;
use super::landings::on_one_of;
use super::mentions::items_of;
use super::{Destination, Door, LevelFacts};

/// Adds the references of the objects that are no doors yet. On a door, a reference is to an object of the other map.
pub(super) fn add(levels: &[Arc<LevelFacts>], conventions: &mut Vec<Convention>, doors: &mut Vec<Door>) {
    let taken = HashSet::from_iter(doors.iter().map(|door| (door.level, door.thing)));
    // Tiled numbers objects map by map. LDtk's ids hold for a whole project.
    let in_projects = levels.iter().enumerate().filter(|(_, facts)| facts.name.is_some());
    let level_of_id =
        HashMap::from_iter(in_projects.flat_map(|(level, facts)| facts.ids().map(move |id| ((facts.map, id), level))));

    let mut groups: BTreeMap<(&str, &str), Vec<Door>> = BTreeMap::new();
    for (level, facts) in levels.iter().enumerate() {
        let things = facts.things.iter().enumerate();
        for (index, thing) in
            things.filter(|(index, it)| it.kind == ThingKind::Object && !taken.contains(&(level, *index)))
        {
            for property in &thing.properties {
                for item in items_of(property) {
                    let Value::Object(id) = item.value() else { continue };
                    // Tiled saves a reference that is not set as 0.
                    if id == "0" {
                        continue;
                    }
                    let target = *level_of_id.get(&(facts.map, id)).unwrap_or(&level);
                    let destinations =
                        vec![Destination { level: target, landing: on_one_of(levels[target].with_id(id), id, thing) }];
                    let door = Door {
                        level,
                        thing: index,
                        written: id.to_owned(),
                        destinations,
                        unlisted: None,
                        is_local_reference: true,
                    };
                    groups.entry((&thing.class, &property.name)).or_default().push(door);
                }
            }
        }
    }

    for ((class, property), mut group) in groups {
        if group.iter().any(|door| door.destinations[0].level != door.level) {
            group.iter_mut().for_each(|door| door.is_local_reference = false);
            let fitting = group.iter().filter(|door| !door.destinations[0].landing.spots().is_empty()).count();
            conventions.push(Convention {
                words: format!("property {property} of class {class} refers to an object"),
                count: Count { fitting, total: group.len() },
                property: property.to_owned(),
                landings: Vec::new(),
            });
        }
        doors.append(&mut group);
    }
}
