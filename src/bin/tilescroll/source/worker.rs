//! The threads that read files for the viewer, so that no key waits for the disk. One loads, one searches
//! and looks for new maps, and one learns the doors.

mod door_survey;
mod folder_watch;
mod growing;
mod store;

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tilescroll::search::Query;

pub(crate) use self::door_survey::DoorSurvey;
use self::folder_watch::FolderWatch;
pub(crate) use self::growing::Growing;
pub(crate) use self::store::{Shown, Store};
use super::catalog::is_place;
use super::watch::POLL_INTERVAL;
pub(crate) use super::watch::Watch;
use super::{Catalog, Found, Loaded, OnePass, Recorder, missing_files};
use crate::doors::Doors;

/// A scan's results, and the maps that a folder turns out to have, are sent on no more often than this.
const BATCH_INTERVAL: Duration = Duration::from_millis(100);
/// The matches that are kept of one map, and of all together.
const MOST_IN_A_MAP: usize = 1000;
const MOST_IN_ALL: usize = 50_000;

/// A task for the worker's threads. Each map is given by its index in the catalog.
pub(crate) enum Job {
    Open(usize),
    /// Reloads this map whenever it is saved, in place of the one before. The viewer hands back the watch that came with
    /// a map once it shows that map, so that an opening which was given up changes nothing.
    Watch(Option<Box<Watch>>),
    Preview(usize),
    /// Reads every map without its images. A later scan stops an earlier one.
    Scan(Scan),
    Doors(DoorSurvey),
}

/// A pass over all maps, to search them. The default scan has no query, and only finds the broken maps.
#[derive(Default)]
pub(crate) struct Scan {
    /// The search's serial number, which comes back with the results. Searches count from 1.
    pub search_number: u64,
    pub query: Option<Query>,
    /// The maps that need not be read.
    pub skipped: Vec<usize>,
}

/// What the worker's threads send back to the viewer. The errors are messages for the user to read.
pub(crate) enum Report {
    Opened(usize, Result<Shown, String>, Option<Box<Watch>>),
    Reloaded(usize, Result<Shown, String>),
    Previewed(usize, Result<Loaded, String>),
    /// New maps have joined the end of the catalog.
    Listed(Catalog),
    /// The survey with this number has found these doors.
    Doors(u64, Arc<Doors>),
    Scanned {
        search_number: u64,
        maps: Vec<ScannedMap>,
        is_last: bool,
    },
}

pub(crate) struct ScannedMap {
    pub map: usize,
    /// Why the map does not load, or which files it lacks.
    pub fault: Option<String>,
    pub matches: Vec<Found>,
    /// Whether the map has more matches than were kept.
    pub is_cut: bool,
}

pub(crate) struct Worker {
    loads: Sender<Job>,
    scans: Sender<Scan>,
    surveys: Sender<DoorSurvey>,
    pub reports: Receiver<Report>,
}

/// The threads' ends of a [`Worker`]'s channels.
pub(crate) struct Ends {
    pub loads: Receiver<Job>,
    pub scans: Receiver<Scan>,
    pub surveys: Receiver<DoorSurvey>,
    pub reports: Sender<Report>,
}

impl Worker {
    /// A worker with no threads. Whoever holds the ends does its jobs.
    pub fn with_ends() -> (Self, Ends) {
        let (loads, load_jobs) = mpsc::channel();
        let (scans, scan_jobs) = mpsc::channel();
        let (surveys, survey_jobs) = mpsc::channel();
        let (sender, reports) = mpsc::channel();
        (
            Self { loads, scans, surveys, reports },
            Ends { loads: load_jobs, scans: scan_jobs, surveys: survey_jobs, reports: sender },
        )
    }

    /// Starts the threads. `watch` watches the files of the map that is open already. `wake` is called after each
    /// report is sent.
    pub fn spawn(store: Arc<dyn Store>, watch: Option<Watch>, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (worker, Ends { loads, scans, surveys, reports }) = Self::with_ends();
        // A failed send is ignored: if no one listens, the program is ending.
        let report = Arc::new(move |report: Report| drop(reports.send(report).map(|()| wake())));
        let (store_to_scan, report_scan) = (store.clone(), report.clone());
        let (store_to_survey, report_survey) = (store.clone(), report.clone());
        std::thread::spawn(move || door_survey::keep_surveying(&*store_to_survey, &surveys, &*report_survey));
        std::thread::spawn(move || keep_loading(&*store, watch, &loads, &*report));
        std::thread::spawn(move || keep_scanning(&*store_to_scan, &scans, &*report_scan));
        worker
    }

    pub fn start(&self, job: Job) {
        // A send's result is ignored, since the threads end only when the worker is dropped.
        match job {
            Job::Scan(scan) => drop(self.scans.send(scan)),
            Job::Doors(survey) => drop(self.surveys.send(survey)),
            load => drop(self.loads.send(load)),
        }
    }
}

/// Runs a load, and turns an error or a panic into a message, since a fault in one map must not end the viewer.
pub(super) fn attempt<T>(store: &dyn Store, map: usize, load: impl FnOnce() -> anyhow::Result<T>) -> Result<T, String> {
    let result = catch_unwind(AssertUnwindSafe(load)).map_err(|_| "internal error while loading")?;
    result.map_err(|error| store.shortened(map, &format!("{error:#}")))
}

/// One load of a map, and the files that it has read.
struct Load {
    map: usize,
    result: Result<Shown, String>,
    recorder: Recorder,
}

impl Load {
    fn of(store: &dyn Store, map: usize) -> Self {
        let recorder = store.recorder();
        Self { map, result: attempt(store, map, || store.show(map, &recorder)), recorder }
    }
}

fn keep_loading(store: &dyn Store, mut watch: Option<Watch>, jobs: &Receiver<Job>, report: &dyn Fn(Report)) {
    // The last preview is kept, since a map is usually opened right after its preview.
    let mut last_preview: Option<Load> = None;
    loop {
        let first = match jobs.recv_timeout(if watch.is_some() { POLL_INTERVAL } else { Duration::MAX }) {
            Ok(job) => job,
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                if let Some(watch) = watch.as_mut()
                    && watch.has_changed()
                {
                    report(Report::Reloaded(watch.map, watch.reload(store)));
                }
                continue;
            }
        };
        // Only the newest load is done, since the user has moved on from the others.
        let mut newest = None;
        for job in std::iter::once(first).chain(jobs.try_iter()) {
            match job {
                Job::Watch(next) => watch = next.map(|next| *next),
                load => newest = Some(load),
            }
        }
        match newest {
            Some(Job::Open(map)) => {
                let previewed = last_preview.take().take_if(|load| load.map == map && load.recorder.is_current());
                let load = previewed.unwrap_or_else(|| Load::of(store, map));
                let watch = load.result.as_ref().ok().and_then(|shown| Watch::new(map, shown, load.recorder));
                report(Report::Opened(map, load.result, watch.map(Box::new)));
            }
            Some(Job::Preview(map)) => {
                let load = last_preview.insert(Load::of(store, map));
                report(Report::Previewed(map, load.result.clone().map(|shown| shown.latest().clone())));
            }
            _ => {}
        }
    }
}

fn keep_scanning(store: &dyn Store, jobs: &Receiver<Scan>, report: &dyn Fn(Report)) {
    let mut folders = FolderWatch::new(store.folders());
    let list_new_maps = || store.add_new_maps(&|| report(Report::Listed(store.catalog())));
    let mut next = None;
    loop {
        match next.take().map_or_else(|| jobs.recv_timeout(folders.interval()), Ok) {
            Ok(scan) => {
                // A scan with no query means that the list was opened. A file that stayed empty for long may be a map
                // by now, with no change to its folder.
                if scan.query.is_none() {
                    list_new_maps();
                }
                next = scan_all(store, &scan, jobs, report);
            }
            Err(RecvTimeoutError::Timeout) if folders.has_changed() => list_new_maps(),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

/// Scans the maps, and reports them in batches. Returns the newer scan that has stopped this one, if any.
fn scan_all(store: &dyn Store, scan: &Scan, jobs: &Receiver<Scan>, report: &dyn Fn(Report)) -> Option<Scan> {
    let (catalog, disk) = (store.catalog(), OnePass::default());
    let mut batch = Vec::new();
    let mut reported_at = Instant::now();
    let mut room = MOST_IN_ALL;
    for index in (0..catalog.paths().len()).filter(|index| !scan.skipped.contains(index)) {
        if let Some(newer) = jobs.try_iter().last() {
            return Some(newer);
        }
        let loaded = attempt(store, index, || store.skim(index, &disk));
        let mut matches = Vec::new();
        let is_cut = loaded.as_ref().ok().zip(scan.query.as_ref()).is_some_and(|(map, query)| {
            let flow = catalog.each_match(query, map, |found| {
                if !is_place(found.kind) && matches.len() >= room.min(MOST_IN_A_MAP) {
                    return ControlFlow::Break(());
                }
                matches.push(Found::new(index, found));
                ControlFlow::Continue(())
            });
            flow.is_break()
        });
        room = room.saturating_sub(matches.len());
        batch.push(ScannedMap {
            map: index,
            fault: loaded.map_or_else(Some, |map| missing_files(&map)),
            matches,
            is_cut,
        });
        if reported_at.elapsed() >= BATCH_INTERVAL {
            report(Report::Scanned {
                search_number: scan.search_number,
                maps: std::mem::take(&mut batch),
                is_last: false,
            });
            reported_at = Instant::now();
        }
    }
    report(Report::Scanned { search_number: scan.search_number, maps: batch, is_last: true });
    None
}
