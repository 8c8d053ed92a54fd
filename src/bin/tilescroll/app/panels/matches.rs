//! The panel that searches as the user types, and lists the matches.

use ratatui::layout::Rect;
use tilescroll::geometry::{Area, AreaExt, ScreenCell, TilePos};
use tilescroll::search::{MatchKind, Query};

use super::bottom_of;
use crate::app::cursor::frame_around;
use crate::app::document::Document;
use crate::app::list::{Border, List, Row, step_round};
use crate::app::overlay::{Overlay, Role};
use crate::app::screen::screen_area;
use crate::app::search::Search;
use crate::app::text_field::TextField;
use crate::source::worker::{Scan, ScannedMap};
use crate::source::{Catalog, Found};
use crate::text::counted;

/// The most matches that are framed at once. More frames would hide the map.
const MOST_FRAMES: usize = 300;
const FIELD_HINTS: &[&str] =
    &["a name, NAME=VALUE, tile:N, tile:TILESET/ID or x,y", "a name, NAME=VALUE, tile:N or x,y", "a name or x,y"];

pub(in crate::app) struct Matches {
    pub field: TextField,
    pub list: List,
    /// The search for the typed text. While the field is empty or holds a tile's position, this is the last search that
    /// Enter accepted.
    pub search: Search,
    /// The last accepted search, while another is being typed.
    set_aside: Option<Search>,
    searches_begun: u64,
}

impl Default for Matches {
    fn default() -> Self {
        Self {
            field: TextField::new(FIELD_HINTS),
            list: List::default(),
            search: Search::default(),
            set_aside: None,
            searches_begun: 0,
        }
    }
}

impl Matches {
    /// The tile whose position was typed, if the text is a position.
    pub fn place(&self) -> Option<TilePos> {
        self.field.text.parse::<Query>().ok()?.place()
    }

    /// Lists the accepted search with its next match selected, so that Enter alone goes on.
    pub fn reopen(&mut self) {
        self.search = self.set_aside.take().unwrap_or_else(|| std::mem::take(&mut self.search));
        self.list.select(step_round(self.search.visited, true, self.search.all().len()).unwrap_or(0));
    }

    pub fn accept(&mut self) {
        self.set_aside = None;
    }

    /// Forgets what was typed, unless it was accepted.
    pub fn close(&mut self) {
        self.field = TextField::new(FIELD_HINTS);
        self.reopen();
    }

    /// Searches for what was typed, if that is new. Returns the scan that searches the other maps.
    pub fn follow_field(&mut self, document: &Document, catalog: &Catalog) -> Option<Scan> {
        if !self.field.take_edit() {
            return None;
        }
        let text = self.field.text.trim();
        if text.is_empty() || self.place().is_some() {
            self.reopen();
            return None;
        }
        self.searches_begun += 1;
        let (search, scan) = Search::start(text, self.searches_begun, document, catalog);
        let mut earlier = std::mem::replace(&mut self.search, search);
        earlier.stop_scanning();
        self.set_aside.get_or_insert(earlier);
        self.list.select(0);
        scan
    }

    /// Adds a scan's results, if they belong to the current search. The selection stays on its match, unless it is on
    /// the top row.
    pub fn add_scanned(&mut self, search_number: u64, maps: Vec<ScannedMap>, is_last: bool) {
        if search_number == self.search.number && self.search.is_scanning() {
            let row = self.list.selected();
            let selected = self.search.all().get(row).filter(|_| row > 0).cloned();
            self.search.add_scanned(maps, is_last);
            self.list.select(selected.and_then(|selected| self.search.index_of(&selected)).unwrap_or(row));
        }
    }

    /// Draws a frame around each match that is in view.
    pub fn mark_on_map(&self, overlay: &mut Overlay, document: &Document) {
        let frames = self.search.all().iter().filter_map(|found| frame_in_view(found, document));
        for frame in frames.take(MOST_FRAMES) {
            overlay.rectangle(frame, document.view().area(), Role::Plain);
        }
    }

    pub fn draw(&mut self, overlay: &mut Overlay, document: &Document, catalog: &Catalog) -> Rect {
        let place = self.place();
        let search = &self.search;
        let count = if place.is_some() { 1 } else { search.all().len() };
        let area = bottom_of(document.view().area(), count + 3);
        let title = match count {
            _ if place.is_some() || search.text.is_empty() => "find".to_owned(),
            0 if search.is_scanning() => "searching".to_owned(),
            0 => search.why_none(),
            _ if search.may_have_more() => format!("{} matches of {}", search.count(), search.text),
            _ => format!("{} of {}", counted(count, "match"), search.text),
        };
        let hints = ["Enter goes there  * is in view  Esc closes", "Enter goes  * in view"];
        let border = Border { title: &title, hints: &hints, field: Some(&self.field) };
        self.list.draw(overlay, area, &border, count, |index| match place {
            Some(tile) => Row::new("  ", &format!("go to tile {},{}", tile.x, tile.y)),
            None => row_of(&search.all()[index], document, catalog),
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
    let spot = found.tile.map_or_else(|| found.kind_name().to_owned(), |tile| format!("{},{}", tile.x, tile.y));
    let layer = found.layer.clone().filter(|_| found.kind != MatchKind::Layer);
    let name = if found.kind == MatchKind::Map { catalog.name(found.map) } else { found.name.clone() };
    Row {
        detail: found.property.clone().or(layer).unwrap_or_default(),
        place: container.map_or(spot.clone(), |container| format!("{container} {spot}")),
        ..Row::new(if frame_in_view(found, document).is_some() { "* " } else { "  " }, &name)
    }
}
