//! Keeps the facts of all the maps, so that the doors can be learned again without reading every map.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::SystemTime;

use tilescroll::map::Map;

use super::{Report, Store, attempt};
use crate::doors::{Doors, LevelFacts};

/// Asks for the doors of all the maps.
pub(crate) struct DoorSurvey {
    /// The survey's serial number, which comes back with the doors.
    pub number: u64,
    /// The open map's index, and the version of it that is on the screen.
    pub open: (usize, Arc<Map>),
    /// The properties that the command line calls doors.
    pub chosen: Vec<String>,
}

struct KnownMap {
    /// When the map's file was last saved before it was read.
    modified: Option<SystemTime>,
    levels: Vec<Arc<LevelFacts>>,
}

pub(super) fn keep_surveying(store: &dyn Store, jobs: &Receiver<DoorSurvey>, report: &dyn Fn(Report)) {
    let mut known = foldhash::HashMap::<usize, KnownMap>::default();
    while let Ok(first) = jobs.recv() {
        let DoorSurvey { number, open: (open_index, open_map), chosen } = jobs.try_iter().last().unwrap_or(first);
        let mut levels = Vec::new();
        for (index, path) in store.catalog().paths().iter().enumerate() {
            if index == open_index {
                levels.extend(LevelFacts::of_map(index, path, Some(&open_map)));
                continue;
            }
            let modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
            if known.get(&index).is_none_or(|map| map.modified != modified) {
                let map = attempt(store, index, || store.skim(index)).ok();
                known.insert(index, KnownMap { modified, levels: LevelFacts::of_map(index, path, map.as_ref()) });
            }
            levels.extend(known[&index].levels.iter().cloned());
        }
        // The open map's other files may be saved meanwhile, which its own time would not show.
        known.remove(&open_index);
        report(Report::Doors(number, Arc::new(Doors::learn(levels, &chosen))));
    }
}
