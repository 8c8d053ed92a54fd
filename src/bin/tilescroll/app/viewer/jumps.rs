//! Going somewhere else: to a map, a match, a change, the other side of a door, or back.

use ratatui::layout::Size;
use tilescroll::geometry::{AreaExt, TilePos, Vector};
use tilescroll::map::GridLayout;
use tilescroll::search::{Location, MatchKind};

use super::Viewer;
use crate::app::Start;
use crate::app::document::Bookmark;
use crate::app::list::step_round;
use crate::app::panels::{Goal, ListKind, Panel, Target};
use crate::app::status::Message;
use crate::source::worker::{Job, Report, Shown, Watch};
use crate::source::{Found, missing_files};

/// Where to go within a map.
pub(super) enum Destination {
    /// Where the user last was, or else somewhere worth a look.
    Anywhere,
    Level(usize),
    /// A tile, which is not selected.
    Place(Location),
    /// The change with this index, or else the last one.
    Change(usize),
    Match(Box<Found>),
    /// Where a door leads, and what is wrong with that door.
    ThroughDoor(Goal, Option<String>),
    Back(Box<Bookmark>),
}

/// What the viewer waits for from another thread. Keys that are pressed meanwhile are queued.
pub(super) enum Awaited {
    Map(usize, Box<Destination>),
    /// Enter was pressed before any match was found.
    FirstMatch,
    /// Enter was pressed on a filter, in a list that may yet get a better match.
    AllMaps,
    /// Enter was pressed before the doors were learned.
    Doors,
    /// `n` or `N` would wrap round the end of the matches, but the scan may still find more.
    NextMatch {
        is_forward: bool,
    },
}

impl Viewer {
    /// Goes to the first view. Call this once the size of the screen is known.
    pub(super) fn begin(&mut self, start: Start) {
        self.go_to_start(start);
        // The view before the jump was never on the screen, so it is no place to go back to.
        self.history.pop();
        self.message = self.message.take().or_else(|| self.missing_files());
    }

    /// Goes to the first view with no terminal, as on a screen of this size that has no status line. An error is what
    /// the status line would have said.
    pub fn begin_off_screen(&mut self, size: Size) -> Result<(), String> {
        self.document.set_area(size.into());
        if let Some(start) = self.start.take() {
            self.go_to_start(start);
        }
        match self.message.take() {
            Some(Message::Error(error)) => Err(error),
            _ => Ok(()),
        }
    }

    fn go_to_start(&mut self, start: Start) {
        self.first_look();
        match start {
            Start::Anywhere => {}
            Start::Center(tile) => self.go_to_tile(tile),
            Start::List => self.toggle_panel(Panel::List(ListKind::Maps)),
            Start::FirstChange => self.go_to_next(true),
            Start::Search(text) => {
                self.panels.matches.field.set(text);
                self.update_lists();
                self.choose_match();
            }
        }
    }

    /// The message about the map's missing files. It is shown once: after that the status line counts the problems, and
    /// the help lists them.
    fn missing_files(&self) -> Option<Message> {
        missing_files(self.view().map()).map(Message::Error)
    }

    fn first_look(&mut self) {
        match self.first_corner {
            Some(camera) => self.document.set_camera(camera),
            None => self.document.show_something(None),
        }
    }

    /// Handles a report from the worker's threads.
    pub(super) fn receive(&mut self, report: Report) {
        match report {
            Report::Opened(map, result, watch) => self.finish_opening(map, result, watch),
            Report::Reloaded(map, result) if Some(map) == self.document.map_index() => {
                self.document.reload(result.map(|shown| self.panels.follow_reload(shown)));
                self.panels.doors.forget();
                let fault = self.document.fault().map(str::to_owned);
                self.message = fault.is_none().then(|| self.missing_files().unwrap_or(Message::note("reloaded")));
                self.panels.maps.set_fault(map, fault.or_else(|| missing_files(self.document.view().map())));
                self.panels.matches.search.refresh(&self.document);
                self.panels.maps.list_again(&self.document, &self.catalog);
            }
            Report::Reloaded(..) => {}
            Report::Listed(catalog) => {
                self.catalog = catalog;
                self.panels.doors.forget();
                self.panels.maps.list_again(&self.document, &self.catalog);
                if self.panels.hides_map() && !self.catalog.is_partial {
                    self.find_broken_maps();
                }
                if self.awaited.take_if(|awaited| matches!(awaited, Awaited::AllMaps)).is_some() {
                    self.choose_map();
                }
            }
            Report::Doors(survey_number, doors) => self.receive_doors(survey_number, doors),
            Report::Previewed(map, result) => self.panels.maps.show_preview(map, result, &self.document),
            Report::Scanned { search_number, maps, is_last } => {
                maps.iter().for_each(|scanned| self.panels.maps.set_fault(scanned.map, scanned.fault.clone()));
                // If the status line is counting the matches, it goes on counting.
                let shows_count = self.message.is_some() && self.message == self.match_message();
                self.panels.matches.add_scanned(search_number, maps, is_last);
                if shows_count {
                    self.message = self.match_message();
                }
                match self.awaited.take_if(|awaited| matches!(awaited, Awaited::FirstMatch | Awaited::NextMatch { .. }))
                {
                    Some(Awaited::FirstMatch) => self.choose_match(),
                    Some(Awaited::NextMatch { is_forward }) => self.go_to_next(is_forward),
                    _ => {}
                }
            }
        }
    }

    /// Goes to a place in a map, which is loaded first unless it is open.
    pub(super) fn jump(&mut self, map: usize, destination: Destination) {
        if Some(map) == self.document.map_index() {
            self.leave(&destination);
            self.arrive(destination);
        } else {
            self.message = Some(Message::Note(format!("opening {}", self.catalog.name(map))));
            self.jobs.push(Job::Open(map));
            self.awaited = Some(Awaited::Map(map, destination.into()));
        }
    }

    fn jump_within_map(&mut self, destination: Destination) {
        if let Some(map) = self.document.map_index() {
            self.jump(map, destination);
        }
    }

    /// Stops waiting for a map, and drops the keys that were meant for it. Returns whether a map was awaited.
    pub(super) fn give_up_opening(&mut self) -> bool {
        let Some(Awaited::Map(map, _)) = self.awaited else { return false };
        self.awaited = None;
        self.typed_ahead.clear();
        // The opening may have taken the place of a preview, which is then asked for again.
        self.panels.maps.close();
        self.message = Some(Message::Note(format!("gave up opening {}", self.catalog.name(map))));
        true
    }

    fn finish_opening(&mut self, map: usize, result: Result<Shown, String>, watch: Option<Box<Watch>>) {
        let is_this_map = |awaited: &mut Awaited| matches!(awaited, Awaited::Map(wanted, _) if *wanted == map);
        let Some(Awaited::Map(_, destination)) = self.awaited.take_if(is_this_map) else { return };
        match result {
            Ok(shown) => {
                self.jobs.push(Job::Watch(watch));
                self.leave(&destination);
                self.document.open(map, self.panels.follow_opening(shown));
                self.panels.doors.forget();
                match self.history.last_place_in(map).filter(|_| destination.is_vague()) {
                    Some(place) => self.document.return_to(place),
                    None => self.first_look(),
                }
                self.arrive(*destination);
                self.message = self.message.take().or_else(|| self.missing_files());
            }
            Err(error) => {
                self.panels.maps.set_fault(map, Some(error.clone()));
                self.message = Some(Message::Error(error));
            }
        }
    }

    fn leave(&mut self, destination: &Destination) {
        let Some(place) = self.document.bookmark() else { return };
        self.history.leave_map(place);
        if matches!(destination, Destination::Back(_)) { self.history.pop() } else { self.history.push(place) }
    }

    /// Moves to a destination, whose map must be open.
    fn arrive(&mut self, destination: Destination) {
        self.panels.close(Panel::List(ListKind::Maps));
        self.panels.inspector.scroll_by(isize::MIN);
        self.message = None;
        match destination {
            Destination::Anywhere => {}
            Destination::Level(level) => self.document.show_something(Some(level)),
            Destination::Place(location) => self.document.go_to(location, false),
            Destination::Change(index) => self.arrive_at_change(index),
            Destination::Back(place) => self.document.return_to(*place),
            Destination::Match(found) => self.arrive_at_match(&found),
            Destination::ThroughDoor(goal, fault) => self.arrive_through_door(goal, fault),
        }
    }

    fn arrive_at_match(&mut self, found: &Found) {
        let map = self.view().map();
        match (found.kind, found.location) {
            (MatchKind::Object | MatchKind::Tile, Some(location)) => self.document.go_to(location, true),
            (_, Some(location)) if map.is_world() => self.document.show_something(Some(location.level)),
            _ => {}
        }
        let is_gone =
            found.kind == MatchKind::Object && self.document.cursor().selected.is_some_and(|it| it.object.is_none());
        self.message = if is_gone {
            Some(Message::Error(format!("{} is no longer here", found.name)))
        } else {
            self.match_message()
        };
    }

    fn match_message(&self) -> Option<Message> {
        let search = &self.panels.matches.search;
        let index = search.visited?;
        Some(Message::Note(format!("{}, {} of {}", search.all().get(index)?.name, index + 1, search.count())))
    }

    pub(super) fn go_back(&mut self) {
        match self.history.latest() {
            Some(place) => self.jump(place.map, Destination::Back(place.into())),
            None => self.message = Some(Message::note("this is where you began")),
        }
    }

    pub(super) fn choose_map(&mut self) {
        if self.panels.maps.may_get_a_better_match() {
            self.awaited = Some(Awaited::AllMaps);
            return;
        }
        match self.panels.maps.selected() {
            Some(Target::Map(map)) if self.panels.changes.is_some() && Some(map) != self.document.map_index() => {
                self.jump(map, Destination::Change(0));
            }
            Some(Target::Map(map)) => self.jump(map, Destination::Anywhere),
            Some(Target::Level(level)) => self.jump_within_map(Destination::Level(level)),
            None => {}
        }
    }

    pub(super) fn choose_match(&mut self) {
        let matches = &self.panels.matches;
        if matches.place().is_none() && matches.search.all().is_empty() && matches.search.is_scanning() {
            self.awaited = Some(Awaited::FirstMatch);
            return;
        }
        let (place, selected) = (matches.place(), matches.list.selected());
        self.panels.matches.accept();
        match place {
            Some(tile) => self.go_to_tile(tile),
            None => self.go_to_match(selected),
        }
        self.panels.close(Panel::List(ListKind::Matches));
    }

    /// Goes to a tile, which is counted within the level that the user is in. A tile beyond the level's own grid is
    /// looked for in its layers' grids, which may be finer in LDtk. So is one that names a change only in such a grid.
    fn go_to_tile(&mut self, tile: TilePos) {
        let map = self.view().map();
        let index = self.document.cursor().level(self.view());
        let level = index.map(|index| &map.levels()[index]);
        let (layout, area) = level.map_or((map.layout(), map.tile_area()), |level| (level.layout, level.tile_area));
        let layers = level.into_iter().flat_map(|level| &level.layers);
        let finer = layers
            .filter_map(|layer| Some((layer.name.clone(), layer.grid()?.layout(), layer.grid()?.area())))
            .filter(|(_, own, _)| own.tile_size().width < layout.tile_size().width);
        let widest = finer.clone().fold(area, |all, (.., own)| all.union(&own));
        let names_a_change = |layout: GridLayout| {
            let changes = self.panels.changes.iter().flat_map(|changes| changes.all());
            let mut places = changes.filter_map(|change| change.location);
            places.any(|place| Some(place.level) == index && place.bounds.overlaps(layout.tile_box(tile.point())))
        };
        let is_meant = |own| !area.contains(tile.point()) || (names_a_change(own) && !names_a_change(layout));
        let holders = finer.filter(|&(_, own, own_area)| own_area.contains(tile.point()) && is_meant(own));
        if let Some((level, (name, layout, _))) = index.zip(holders.max_by_key(|(_, own, _)| own.tile_size().width)) {
            self.jump_within_map(Destination::Place(Location::in_level(level, layout.tile_box(tile.point()))));
            self.message = Some(Message::Note(format!("{},{} in the finer grid of {name}", tile.x, tile.y)));
            return;
        }
        if !area.contains(tile.point()) {
            let name = level.filter(|_| map.is_world()).map_or("the map", |level| &level.name);
            let last = widest.max - Vector::one();
            let range = format!("{},{} to {},{}", widest.min.x, widest.min.y, last.x, last.y);
            self.message =
                Some(Message::Error(format!("{},{} is outside {name}, which runs from {range}", tile.x, tile.y)));
            return;
        }
        let bounds = layout.tile_box(tile.point());
        match index.or_else(|| self.view().look().level_at(map, bounds.exact_center())) {
            Some(level) => self.jump_within_map(Destination::Place(Location::in_level(level, bounds))),
            None => self.document.center_on(bounds.exact_center()),
        }
    }

    fn go_to_match(&mut self, index: usize) {
        let matches = &mut self.panels.matches.search;
        let Some(found) = matches.all().get(index).cloned() else {
            matches.is_active = false;
            self.message = Some(Message::Error(matches.why_none()));
            return;
        };
        matches.visited = Some(index);
        matches.is_active = true;
        self.jump(found.map, Destination::Match(found.into()));
    }

    pub(super) fn go_to_change(&mut self, index: usize) {
        match self.panels.changes.as_ref().and_then(|changes| changes.all().get(index)) {
            Some(change) if change.location.is_some() => self.jump_within_map(Destination::Change(index)),
            // The view stays where it is, so there is no jump for Backspace to undo.
            Some(_) => self.arrive_at_change(index),
            None => {}
        }
    }

    fn arrive_at_change(&mut self, index: usize) {
        let (Some(changes), Some(map)) = (&mut self.panels.changes, self.document.map_index()) else { return };
        let count = changes.all().len();
        let index = index.min(count.saturating_sub(1));
        changes.tried_map = None;
        let text = match changes.all().get(index).cloned() {
            Some(change) => {
                changes.visited = Some(index);
                changes.list.select(index);
                change.location.into_iter().for_each(|location| self.document.go_to(location, false));
                format!("{} of {count}: {}", index + 1, change.text)
            }
            None => changes.words_for_none().to_owned(),
        };
        // A long message leaves no room for the map's name in the status line, so among many maps it has the name itself.
        self.message = Some(Message::Note(match self.catalog.paths().len() {
            1 => text,
            maps => format!("{} (map {} of {maps}), {text}", self.catalog.name(map), map + 1),
        }));
    }

    /// Goes to the next or the previous match. While two versions are compared and no search is active, it goes to a
    /// change instead, and from the last change of one map to the first of the next.
    pub(super) fn go_to_next(&mut self, is_forward: bool) {
        let matches = &self.panels.matches.search;
        let map_count = self.catalog.paths().len();
        match self.panels.changes.as_mut().filter(|_| !matches.is_active) {
            Some(changes) if map_count > 1 && changes.is_at_end(is_forward) => {
                let from = changes.tried_map.or(self.document.map_index());
                changes.tried_map = step_round(from, is_forward, map_count);
                if let Some(map) = changes.tried_map {
                    self.jump(map, Destination::Change(if is_forward { 0 } else { usize::MAX }));
                }
            }
            Some(changes) => match step_round(changes.visited, is_forward, changes.all().len()) {
                Some(index) => self.go_to_change(index),
                None => self.message = Some(Message::note(changes.words_for_none())),
            },
            None if matches.is_scanning() && matches.is_at_end(is_forward) => {
                self.awaited = Some(Awaited::NextMatch { is_forward });
            }
            None => match step_round(matches.visited, is_forward, matches.all().len()) {
                Some(index) => self.go_to_match(index),
                None => self.message = Some(Message::note("there are no matches: / searches")),
            },
        }
    }
}

impl Destination {
    /// Whether the destination names no particular place in its map.
    fn is_vague(&self) -> bool {
        match self {
            Self::Anywhere => true,
            Self::Match(found) => matches!(found.kind, MatchKind::Map | MatchKind::Layer),
            Self::ThroughDoor(goal, _) => goal.location.is_none(),
            Self::Level(_) | Self::Place(_) | Self::Change(_) | Self::Back(_) => false,
        }
    }
}
