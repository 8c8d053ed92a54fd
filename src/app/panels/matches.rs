//! The search: what was typed, and its matches in the open map and in the others.

use std::ops::ControlFlow;

use ratatui::layout::Rect;

use super::bottom_of;
use crate::app::cursor::frame_around;
use crate::app::document::Document;
use crate::app::list::{Frame, List, Row, step_round};
use crate::app::overlay::{Overlay, Role};
use crate::app::text_field::TextField;
use crate::geometry::{Area, AreaExt, ScreenCell, TilePos, screen_area};
use crate::search::{MatchKind, Query};
use crate::source::worker::{Scan, ScannedMap};
use crate::source::{Catalog, Found};
use crate::text::counted;

const MOST_IN_OPEN_MAP: usize = 10_000;
/// More frames than this would hide the map.
const MOST_FRAMES: usize = 300;
const FIELD_HINTS: &[&str] =
    &["a name, NAME=VALUE, tile:N, tile:TILESET/ID or x,y", "a name, NAME=VALUE, tile:N or x,y", "a name or x,y"];

pub(in crate::app) struct Matches {
    pub field: TextField,
    pub list: List,
    /// The text that the matches are for. It outlasts the field's, so that they can be listed again.
    searched: String,
    /// The best first.
    found: Vec<Found>,
    /// The one that was last gone to.
    pub visited: Option<usize>,
    /// The map that was open when the search began, whose matches come first.
    home: Option<usize>,
    /// Results of an earlier scan may still arrive, and are known by their lower number.
    scan_number: u64,
    is_scanning: bool,
    /// There are more matches than were kept.
    is_cut: bool,
    /// They are framed on the map.
    pub is_active: bool,
}

impl Default for Matches {
    fn default() -> Self {
        Self {
            field: TextField::new(FIELD_HINTS),
            list: List::default(),
            searched: String::new(),
            found: Vec::new(),
            visited: None,
            home: None,
            scan_number: 0,
            is_scanning: false,
            is_cut: false,
            is_active: false,
        }
    }
}

impl Matches {
    pub fn all(&self) -> &[Found] {
        &self.found
    }

    pub fn is_scanning(&self) -> bool {
        self.is_scanning
    }

    /// Whether there is no match beyond the one that was last gone to.
    pub fn is_at_end(&self, is_forward: bool) -> bool {
        self.visited.is_none_or(|visited| if is_forward { visited + 1 >= self.found.len() } else { visited == 0 })
    }

    /// The tile that was typed, if it was one.
    pub fn place(&self) -> Option<TilePos> {
        self.field.text.parse::<Query>().ok()?.place()
    }

    /// The last matches are listed until something is typed, so Enter alone goes on to the next.
    pub fn reopen(&mut self) {
        self.field.text.clear();
        self.list.select(step_round(self.visited, true, self.found.len()).unwrap_or(0));
    }

    /// Searches the open map for what was typed, if that is new. Returns the scan that searches the others.
    pub fn search(&mut self, document: &Document, catalog: &Catalog) -> Option<Scan> {
        let text = self.field.text.trim().to_owned();
        if !self.field.take_edit() || text.is_empty() || self.place().is_some() {
            return None;
        }
        let field = std::mem::replace(&mut self.field, TextField::new(FIELD_HINTS));
        let scan_number = self.scan_number + 1;
        *self = Self { field, searched: text, home: document.map_index(), scan_number, ..Self::default() };
        let query: Query = self.searched.parse().ok()?;
        self.is_active = true;

        // The levels of an open world are searched as part of it.
        let levels = document.view().map().levels().iter().filter_map(|level| catalog.index_of(level.file.as_ref()?));
        let skipped: Vec<usize> = levels.chain(self.home).collect();
        let others = || catalog.paths().iter().enumerate().filter(|(map, _)| !skipped.contains(map));
        // Maps that match by name need not wait for the scan.
        self.found.extend(others().filter_map(|(map, path)| Found::by_file_name(map, path, &query)));
        self.search_again_in(document);
        self.is_scanning = others().next().is_some();
        self.is_scanning.then_some(Scan { number: scan_number, query: Some(query), skipped })
    }

    /// Replaces the matches in the open map, which may have been saved since.
    pub fn search_again_in(&mut self, document: &Document) {
        let (Some(map), Ok(query)) = (document.map_index(), self.searched.parse::<Query>()) else { return };
        let mut found = Vec::new();
        let flow = query.each_match(document.view().map(), |one| {
            found.push(Found::new(map, one));
            if found.len() < MOST_IN_OPEN_MAP { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        self.is_cut |= flow.is_break();
        self.replace(&[map], found);
    }

    pub fn add_scanned(&mut self, number: u64, maps: Vec<ScannedMap>, is_last: bool) {
        if number == self.scan_number && self.is_scanning {
            self.is_scanning = !is_last;
            self.is_cut |= maps.iter().any(|map| map.is_cut);
            let indexes: Vec<usize> = maps.iter().map(|map| map.map).collect();
            self.replace(&indexes, maps.into_iter().flat_map(|map| map.matches).collect());
        }
    }

    /// `maps` is sorted. The selection stays on its match, unless it has never left the top.
    fn replace(&mut self, maps: &[usize], found: Vec<Found>) {
        let selected = self.found.get(self.list.selected()).filter(|_| self.list.selected() > 0).cloned();
        let visited = self.visited.and_then(|index| self.found.get(index)).cloned();
        self.found.retain(|old| maps.binary_search(&old.map).is_err());
        self.found.extend(found);
        self.found.sort_by_key(|found| found.rank(self.home));
        let index_of = |kept: Option<Found>| kept.and_then(|kept| self.found.iter().position(|found| *found == kept));
        self.visited = index_of(visited).or(self.visited);
        self.list.select(index_of(selected).unwrap_or(self.list.selected()));
    }

    /// Why there is no match.
    pub fn why_none(&self) -> String {
        match self.searched.parse::<Query>() {
            Ok(_) => format!("nothing matches {}", self.searched),
            Err(error) => error.to_string(),
        }
    }

    /// Such as "14" or "10000+".
    pub fn count(&self) -> String {
        format!("{}{}", self.found.len(), if self.is_cut || self.is_scanning { "+" } else { "" })
    }

    /// Frames those that are in view.
    pub fn mark_on_map(&self, overlay: &mut Overlay, document: &Document) {
        let frames = self.found.iter().filter_map(|found| frame_in_view(found, document));
        for frame in frames.take(MOST_FRAMES) {
            overlay.rectangle(frame, document.view().area(), Role::Plain);
        }
    }

    pub fn draw(&mut self, overlay: &mut Overlay, document: &Document, catalog: &Catalog) -> Rect {
        let place = self.place();
        let count = if place.is_some() { 1 } else { self.found.len() };
        let area = bottom_of(document.view().area(), count + 3);
        let title = match count {
            _ if place.is_some() || self.searched.is_empty() => "find".to_owned(),
            0 if self.is_scanning => "searching".to_owned(),
            0 => self.why_none(),
            _ if self.is_cut || self.is_scanning => format!("{} matches of {}", self.count(), self.searched),
            _ => format!("{} of {}", counted(count, "match"), self.searched),
        };
        let hints = ["Enter goes there  * is in view  Esc closes", "Enter goes  * in view"];
        let frame = Frame { title: &title, hints: &hints, field: Some(&self.field) };
        self.list.draw(overlay, area, &frame, count, |index| match place {
            Some(tile) => Row::new("  ", &format!("go to tile {},{}", tile.x, tile.y)),
            None => row_of(&self.found[index], document, catalog),
        });
        area
    }
}

fn frame_in_view(found: &Found, document: &Document) -> Option<Area<ScreenCell>> {
    let is_thing_here =
        Some(found.map) == document.map_index() && matches!(found.kind, MatchKind::Object | MatchKind::Tile);
    let frame = frame_around(found.location.filter(|_| is_thing_here)?, document.view());
    frame.overlaps(screen_area(document.view().area()).inflate(-1, -1)).then_some(frame)
}

fn row_of(found: &Found, document: &Document, catalog: &Catalog) -> Row {
    let is_elsewhere = Some(found.map) != document.map_index() && found.kind != MatchKind::Map;
    let level = found.level.clone().filter(|_| found.kind != MatchKind::Level);
    let container = level.or_else(|| is_elsewhere.then(|| catalog.name(found.map)));
    let spot = found.tile.map_or_else(|| found.kind.name().to_owned(), |tile| format!("{},{}", tile.x, tile.y));
    let layer = found.layer.clone().filter(|_| found.kind != MatchKind::Layer);
    let name = if found.kind == MatchKind::Map { catalog.name(found.map) } else { found.name.clone() };
    Row {
        detail: found.property.clone().or(layer).unwrap_or_default(),
        place: container.map_or(spot.clone(), |container| format!("{container} {spot}")),
        ..Row::new(if frame_in_view(found, document).is_some() { "* " } else { "  " }, &name)
    }
}
