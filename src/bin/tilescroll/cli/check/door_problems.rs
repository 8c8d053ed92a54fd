//! Finds the doors that name no map, and the landings that are not there.

use std::path::Path;

use anyhow::{Result, bail};
use foldhash::HashMap;

use super::{Game, Kind, Problem};
use crate::doors::{Doors, Unlisted};
use crate::text::counted;

#[derive(Default)]
pub(super) struct Findings {
    pub problems: Vec<Problem>,
    /// The remarks say what was not checked, or is in doubt.
    pub remarks: Vec<String>,
}

/// Refuses a `--door` that no map has, since the check would then pass without looking at any door.
pub(super) fn require_chosen(doors: &Doors, chosen: &[String]) -> Result<()> {
    let is_used = |name: &str| doors.conventions.iter().any(|it| it.property.to_lowercase() == name.to_lowercase());
    match chosen.iter().find(|name| !is_used(name)) {
        Some(name) => bail!("--door {name}: no object, tile layer or map has such a property or command"),
        None => Ok(()),
    }
}

pub(super) fn find(game: &Game, ignored: &[String]) -> Findings {
    let (doors, mut findings) = (&game.doors, Findings::default());
    let (mut excused, mut unlisted, mut to_other_files) = (0, 0, 0);
    // Looking for a near name takes a pass over all the maps, so it is done once for each name in each folder.
    let mut nearest = HashMap::default();
    for door in doors.between_maps() {
        match &door.destinations[..] {
            [] if ignored.iter().any(|pattern| excuses(pattern, &door.written)) => excused += 1,
            [] if door.unlisted == Some(Unlisted::Map) => unlisted += 1,
            [] if door.unlisted == Some(Unlisted::OtherFile) => to_other_files += 1,
            [] => {
                let key = (&door.written, doors.levels[door.level].file.parent());
                let near = nearest.entry(key).or_insert_with(|| doors.nearest_level(door));
                let message = doors.dead_end(door, *near, &game.catalog);
                findings.problems.push(Problem::at_door(Kind::Door, doors, door, &message));
            }
            [destination] => {
                let fault = doors.landing_fault(destination, &game.catalog);
                findings.problems.extend(fault.map(|fault| Problem::at_door(Kind::Landing, doors, door, &fault)));
            }
            several => {
                let names = Vec::from_iter(several.iter().map(|it| game.name_of(it.level))).join(" or ");
                let doubt = Problem::at_door(Kind::Door, doors, door, &format!("{} may be {names}", door.written));
                findings.remarks.push(format!("in {}, {}", doubt.file.display(), doubt.message));
            }
        }
    }
    if excused > 0 {
        findings.remarks.push(format!("--ignore excuses {}", counted(excused, "door")));
    }
    if unlisted > 0 {
        findings
            .remarks
            .push(format!("not checked: {} to maps that are not on the command line", counted(unlisted, "door")));
    }
    if to_other_files > 0 {
        findings.remarks.push(format!("not checked: {} to files that are no maps", counted(to_other_files, "door")));
    }
    findings
}

/// A name is excused whole, by its file's name, or by that without its extension. A final `*` stands for any ending.
fn excuses(pattern: &str, written: &str) -> bool {
    let (pattern, written) = (pattern.to_lowercase(), written.to_lowercase());
    let path = Path::new(&written);
    let spellings = [Some(path.as_os_str()), path.file_name(), path.file_stem()];
    spellings.into_iter().flatten().filter_map(|name| name.to_str()).any(|name| match pattern.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == pattern,
    })
}
