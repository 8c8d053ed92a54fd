//! Keeps the facts of all the maps, so that the doors can be learned again without reading every map.

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use tilescroll::load::Reader;
use tilescroll::map::Map;

use super::{Report, Store, attempt};
use crate::doors::{Doors, LevelFacts};
use crate::source::{OnePass, Recorder};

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
    /// The files that the map was read from. A door may be set in any of them.
    recorder: Recorder,
    levels: Vec<Arc<LevelFacts>>,
}

pub(super) fn keep_surveying(store: &dyn Store, jobs: &Receiver<DoorSurvey>, report: &dyn Fn(Report)) {
    let mut known = foldhash::HashMap::<usize, KnownMap>::default();
    let mut map_count = 0;
    while let Ok(first) = jobs.recv() {
        let DoorSurvey { number, open: (open_index, open_map), chosen } = jobs.try_iter().last().unwrap_or(first);
        let mut levels = Vec::new();
        let (catalog, disk) = (store.catalog(), OnePass::default());
        // A new map may have the uid that one of the others names.
        if std::mem::replace(&mut map_count, catalog.paths().len()) != map_count {
            known.clear();
        }
        for (index, path) in catalog.paths().iter().enumerate() {
            if index == open_index {
                levels.extend(LevelFacts::of_map(index, path, Some(&open_map)));
                continue;
            }
            if known.get_mut(&index).is_none_or(|map| !map.recorder.is_current()) {
                let recorder = Recorder::in_pass(&disk);
                let map = attempt(store, index, || store.skim(index, &recorder)).ok();
                // A comparison has readers of its own, so only its map's file is watched.
                if recorder.path_count() == 0 {
                    drop(recorder.read(path));
                }
                known.insert(index, KnownMap { recorder, levels: LevelFacts::of_map(index, path, map.as_ref()) });
            }
            levels.extend(known[&index].levels.iter().cloned());
        }
        report(Report::Doors(number, Arc::new(Doors::learn(levels, &chosen))));
    }
}
