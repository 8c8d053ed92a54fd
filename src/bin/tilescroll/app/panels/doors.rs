//! The open map's doors: the list of them, and which are under the cursor.

use std::sync::Arc;

use ratatui::layout::Rect;
use tilescroll::search::Location;

use super::bottom_of;
use crate::app::document::Document;
use crate::app::list::{Border, List, Row};
use crate::app::overlay::{Overlay, Role};
use crate::doors::{Destination, Door, Doors, Landing};
use crate::source::Catalog;
use crate::source::worker::DoorSurvey;

#[derive(Default)]
pub(in crate::app) struct DoorList {
    pub list: List,
    /// The properties that the command line calls doors.
    pub chosen: Vec<String>,
    state: State,
    surveys: u64,
    rows: Vec<Passage>,
    title: String,
}

#[derive(Default)]
enum State {
    /// Nothing has needed the doors since the maps last changed.
    #[default]
    Unknown,
    Surveying,
    Known(Arc<Doors>),
}

/// One way through one door.
#[derive(Clone)]
pub(in crate::app) struct Passage {
    /// Where the passage leads. A dead door leads nowhere.
    pub goal: Option<Goal>,
    /// Where the door itself is.
    pub door: Goal,
    /// What is wrong with the door.
    pub fault: Option<String>,
    /// Why a door that is not dead cannot be followed.
    pub note: Option<String>,
    is_incoming: bool,
    label: String,
    other_end: String,
}

/// A level of one of the catalog's maps, and perhaps a place in it.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::app) struct Goal {
    pub map: usize,
    pub level: usize,
    pub location: Option<Location>,
}

impl DoorList {
    /// Forgets the doors, because another map or another version is on the screen.
    pub fn forget(&mut self) {
        self.state = State::Unknown;
        self.rows.clear();
        self.title = "looking for doors".to_owned();
    }

    pub fn is_known(&self) -> bool {
        matches!(self.state, State::Known(_))
    }

    /// Returns the job that finds the doors, unless they are known or on their way.
    pub fn survey(&mut self, document: &Document) -> Option<DoorSurvey> {
        let map = document.map_index().filter(|_| matches!(self.state, State::Unknown))?;
        self.forget();
        self.state = State::Surveying;
        self.surveys += 1;
        Some(DoorSurvey { number: self.surveys, open: (map, document.shared_map()), chosen: self.chosen.clone() })
    }

    /// Takes the result of a survey. Returns whether it was the one that is waited for.
    pub fn receive(&mut self, number: u64, doors: Arc<Doors>) -> bool {
        let is_awaited = number == self.surveys && matches!(self.state, State::Surveying);
        if is_awaited {
            self.state = State::Known(doors);
        }
        is_awaited
    }

    fn doors(&self) -> Option<&Doors> {
        if let State::Known(doors) = &self.state { Some(doors) } else { None }
    }

    /// The doors that are selected, or else under the cursor.
    pub fn at_cursor(&self, document: &Document) -> Vec<&Door> {
        let (view, cursor) = (document.view(), document.cursor());
        let level = document.map_index().zip(cursor.level(view));
        let Some((doors, level)) = self.doors().and_then(|doors| Some((doors, doors.level_index(level?.0, level?.1)?)))
        else {
            return Vec::new();
        };
        let objects = cursor.objects(view);
        let has_selected_object = cursor.selected.is_some_and(|selected| selected.object.is_some());
        let is_at_cursor = |door: &&Door| match doors.thing_of(door).spot.map(|spot| spot.location) {
            Some(Location { layer, object: object @ Some(_), .. }) => {
                objects.iter().any(|(found, _)| (found.layer, found.object) == (layer, object))
            }
            Some(location) if !has_selected_object => location
                .layer_in(view.map())
                .is_some_and(|layer| !layer.tiles_at(cursor.pixel_in(layer, view)).is_empty()),
            _ => false,
        };
        doors.out_of(level).iter().filter(is_at_cursor).collect()
    }

    /// The different ways through the doors at the cursor.
    pub fn passages_at_cursor(&self, document: &Document, catalog: &Catalog) -> Vec<Passage> {
        let Some(doors) = self.doors() else { return Vec::new() };
        let mut passages =
            Vec::from_iter(self.at_cursor(document).into_iter().flat_map(|door| ways_out(doors, door, catalog)));
        passages.dedup_by(|a, b| a.goal == b.goal && a.fault == b.fault && a.note == b.note);
        passages
    }

    /// Lists the doors out of the level that the user is in, and then those that lead into it.
    pub fn list_all(&mut self, document: &Document, catalog: &Catalog) {
        let (Some(doors), Some(map)) = (self.doors(), document.map_index()) else { return };
        let own_level = document.cursor().level(document.view());
        let is_shown = |level: &usize| {
            let facts = &doors.levels[*level];
            facts.map == map && own_level.is_none_or(|own| facts.index == own)
        };
        let shown = Vec::from_iter((0..doors.levels.len()).filter(is_shown));
        let outgoing = shown.iter().flat_map(|&level| doors.out_of(level)).filter(|door| !door.is_local_reference);
        let mut rows = Vec::from_iter(outgoing.flat_map(|door| ways_out(doors, door, catalog)));
        let out_count = rows.len();
        let originals = foldhash::HashSet::from_iter(shown.iter().map(|&level| doors.original_of(level)));
        for door in doors.between_maps().filter(|door| !originals.contains(&door.level)) {
            let arriving = door.destinations.iter().filter(|to| originals.contains(&doors.original_of(to.level)));
            rows.extend(arriving.map(|destination| way_in(doors, door, destination, catalog)));
        }
        let broken = match rows.iter().filter(|row| row.fault.is_some()).count() {
            0 => String::new(),
            count => format!(", {count} broken"),
        };
        self.title = format!("doors: {out_count} out, {} in{broken}", rows.len() - out_count);
        self.rows = rows;
    }

    /// Lists the ways that one Enter could mean.
    pub fn list_choices(&mut self, choices: Vec<Passage>) {
        self.title = format!("{} ways from here", choices.len());
        self.rows = choices;
        self.list.select(0);
    }

    pub fn rows(&self) -> &[Passage] {
        &self.rows
    }

    pub fn draw(&mut self, overlay: &mut Overlay, screen: Rect) -> Rect {
        let area = bottom_of(screen, self.rows.len() + 2);
        let border =
            Border { title: &self.title, hints: &["Enter goes there  Esc closes", "Enter goes there"], field: None };
        self.list.draw(overlay, area, &border, self.rows.len(), |index| {
            let Passage { fault, is_incoming, label, other_end, .. } = &self.rows[index];
            let prefix =
                format!("{} {} ", if fault.is_some() { "!" } else { " " }, if *is_incoming { "in " } else { "out" });
            Row {
                detail: fault.clone().unwrap_or_default(),
                // The fault of a way out names the other map itself, and needs the room.
                place: if fault.is_some() && !is_incoming { String::new() } else { other_end.clone() },
                role: if fault.is_some() { Role::Error } else { Role::Plain },
                ..Row::new(&prefix, label)
            }
        });
        area
    }
}

fn goal_in(doors: &Doors, level: usize, location: Option<Location>) -> Goal {
    Goal { map: doors.levels[level].map, level: doors.levels[level].index, location }
}

/// A passage that has only the door's own name and place.
fn dead_end(doors: &Doors, door: &Door) -> Passage {
    let thing = doors.thing_of(door);
    Passage {
        goal: None,
        door: goal_in(doors, door.level, thing.spot.map(|spot| spot.location)),
        fault: None,
        note: None,
        is_incoming: false,
        label: thing.spot.map_or(thing.label().to_owned(), |spot| format!("{} at {}", thing.label(), spot.tile)),
        other_end: String::new(),
    }
}

/// A door has one passage for each map and each place that it may mean.
fn ways_out(doors: &Doors, door: &Door, catalog: &Catalog) -> Vec<Passage> {
    if let Some(note) = Doors::not_followed(door) {
        return vec![Passage { other_end: format!("to {}", door.written), note: Some(note), ..dead_end(doors, door) }];
    }
    if door.destinations.is_empty() {
        let fault = Some(doors.dead_end(door, doors.nearest_level(door), catalog));
        return vec![Passage { fault, ..dead_end(doors, door) }];
    }
    let mut passages = Vec::new();
    for destination @ Destination { level, landing } in &door.destinations {
        let (name, fault) = (doors.name_of(*level, catalog), doors.landing_fault(destination, catalog));
        let to = |location, other_end| Passage {
            goal: Some(goal_in(doors, *level, location)),
            fault: fault.clone(),
            other_end,
            ..dead_end(doors, door)
        };
        passages.extend(landing.spots().iter().map(|spot| to(Some(spot.location), format!("to {name} {}", spot.tile))));
        if matches!(landing, Landing::Unnamed | Landing::Missing(_) | Landing::Outside(_)) {
            passages.push(to(None, format!("to {name}")));
        }
    }
    passages
}

/// The passage back to a door that leads here.
fn way_in(doors: &Doors, door: &Door, destination: &Destination, catalog: &Catalog) -> Passage {
    let at_door = dead_end(doors, door);
    Passage {
        goal: Some(at_door.door),
        fault: doors.landing_fault(destination, catalog),
        is_incoming: true,
        other_end: format!("from {}", doors.name_of(door.level, catalog)),
        ..at_door
    }
}
