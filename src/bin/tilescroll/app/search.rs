//! One search: its matches in the open map, and those in the others as they arrive.

use std::ops::ControlFlow;

use tilescroll::search::Query;

use super::document::Document;
use crate::source::worker::{Scan, ScannedMap};
use crate::source::{Catalog, Found};

const MOST_IN_OPEN_MAP: usize = 10_000;

#[derive(Default)]
pub(super) struct Search {
    pub text: String,
    /// The search's serial number. It tells this search's results from those of an earlier scan, which may still
    /// arrive.
    pub number: u64,
    /// The map that was open when the search began, whose matches come first.
    home: Option<usize>,
    /// The matches, the best first.
    found: Vec<Found>,
    /// The index of the match that the user last went to.
    pub visited: Option<usize>,
    /// Whether the matches are framed on the map.
    pub is_active: bool,
    is_scanning: bool,
    /// Whether there may be more matches than were kept.
    is_cut: bool,
}

impl Search {
    /// Searches the open map. Also returns the scan that is to search the other maps, if there are any.
    pub fn start(text: &str, number: u64, document: &Document, catalog: &Catalog) -> (Self, Option<Scan>) {
        let mut search = Self { text: text.to_owned(), number, home: document.map_index(), ..Self::default() };
        let Ok(query) = text.parse::<Query>() else { return (search, None) };
        // The levels of an open world are searched as part of it.
        let levels = document.view().map().levels().iter().filter_map(|level| catalog.index_of_level(level));
        let skipped: Vec<usize> = levels.chain(search.home).collect();
        let others = || catalog.paths().iter().enumerate().filter(|(map, _)| !skipped.contains(map));
        // Maps that match by name need not wait for the scan.
        search.found.extend(others().filter_map(|(map, path)| Found::by_file_name(map, path, &query)));
        search.refresh(document);
        search.is_active = true;
        search.is_scanning = others().next().is_some();
        let scan = search.is_scanning.then_some(Scan { search_number: number, query: Some(query), skipped });
        (search, scan)
    }

    pub fn all(&self) -> &[Found] {
        &self.found
    }

    pub fn is_scanning(&self) -> bool {
        self.is_scanning
    }

    /// Marks the search as incomplete if it was still scanning, since a newer search has stopped its scan.
    pub fn stop_scanning(&mut self) {
        self.is_cut |= std::mem::take(&mut self.is_scanning);
    }

    pub fn may_have_more(&self) -> bool {
        self.is_cut || self.is_scanning
    }

    /// Whether there is no match beyond the one that was last gone to.
    pub fn is_at_end(&self, is_forward: bool) -> bool {
        self.visited.is_none_or(|visited| if is_forward { visited + 1 >= self.found.len() } else { visited == 0 })
    }

    /// Replaces the matches in the open map, which may have been saved since.
    pub fn refresh(&mut self, document: &Document) {
        let (Some(map), Ok(query)) = (document.map_index(), self.text.parse::<Query>()) else { return };
        let mut found = Vec::new();
        let flow = query.each_match(document.view().map(), |one| {
            found.push(Found::new(map, one));
            if found.len() < MOST_IN_OPEN_MAP { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        self.is_cut |= flow.is_break();
        self.replace(&[map], found);
    }

    pub fn add_scanned(&mut self, maps: Vec<ScannedMap>, is_last: bool) {
        self.is_scanning &= !is_last;
        self.is_cut |= maps.iter().any(|map| map.is_cut);
        let indexes: Vec<usize> = maps.iter().map(|map| map.map).collect();
        self.replace(&indexes, maps.into_iter().flat_map(|map| map.matches).collect());
    }

    /// Replaces the matches in some maps with `found`. `maps` must be sorted.
    fn replace(&mut self, maps: &[usize], found: Vec<Found>) {
        let visited = self.visited.and_then(|index| self.found.get(index)).cloned();
        self.found.retain(|old| maps.binary_search(&old.map).is_err());
        self.found.extend(found);
        self.found.sort_by_key(|found| found.rank(self.home));
        self.visited = visited.and_then(|visited| self.index_of(&visited)).or(self.visited);
    }

    pub fn index_of(&self, wanted: &Found) -> Option<usize> {
        self.found.iter().position(|found| found == wanted)
    }

    /// Why there is no match.
    pub fn why_none(&self) -> String {
        self.text.parse::<Query>().map_or_else(|error| error.to_string(), |_| format!("nothing matches {}", self.text))
    }

    /// The number of matches for display, such as "14" or "10000+".
    pub fn count(&self) -> String {
        format!("{}{}", self.found.len(), if self.may_have_more() { "+" } else { "" })
    }
}
