//! The list of maps, which fills the screen: filtered as the user types, with a preview of the selected one.

mod preview;

use std::path::Path;

use foldhash::HashMap;
use ratatui::layout::{Constraint, Layout, Rect};
use tilescroll::search::Closeness;
use tilescroll::{Look, Marks};

use self::preview::{Preview, Subject};
use crate::app::document::Document;
use crate::app::list::{Border, List, Row};
use crate::app::overlay::{Overlay, Role};
use crate::app::text_field::TextField;
use crate::source::{Catalog, Loaded, missing_files};
use crate::text::{columns, counted};

/// On a narrower screen the preview goes below the list, and not beside it.
const LEAST_COLUMNS_SIDE_BY_SIDE: u16 = 70;
/// The columns of a row besides the name: border, padding and mark.
const EXTRA_COLUMNS: usize = 6;

/// What a row stands for.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::app) enum Target {
    /// A map, by its index in the catalog.
    Map(usize),
    /// A level of the open map.
    Level(usize),
}

struct Entry {
    target: Target,
    name: String,
}

pub(in crate::app) struct MapList {
    pub field: TextField,
    pub list: List,
    entries: Vec<Entry>,
    /// The indexes of the entries that match the filter, the best first.
    shown: Vec<usize>,
    /// Why a map does not load, or what it lacks, by its index.
    faults: HashMap<usize, String>,
    /// The row whose preview was last asked for. Until that preview arrives, the one before stays, under its own name.
    wanted: Option<Target>,
    preview: Option<Preview>,
    /// Whether more maps may yet come.
    is_partial: bool,
}

impl Default for MapList {
    fn default() -> Self {
        Self {
            field: TextField::new(&["type to filter"]),
            list: List::default(),
            entries: Vec::new(),
            shown: Vec::new(),
            faults: HashMap::default(),
            wanted: None,
            preview: None,
            is_partial: false,
        }
    }
}

impl MapList {
    /// Lists every map, with the levels of the open one below it, and selects where the user is.
    pub fn reopen(&mut self, document: &Document, catalog: &Catalog) {
        let open = document.view().map();
        let mut entries = Vec::new();
        for map in 0..catalog.paths().len() {
            entries.push(Entry { target: Target::Map(map), name: catalog.name(map) });
            if Some(map) == document.map_index() && open.is_world() {
                let levels = open.levels().iter().enumerate();
                entries.extend(
                    levels.map(|(index, level)| Entry { target: Target::Level(index), name: level.name.clone() }),
                );
            }
        }
        let level = document.cursor().level(document.view()).filter(|_| open.is_world());
        let here = level.map(Target::Level).or(document.map_index().map(Target::Map));
        let selected = entries.iter().position(|entry| Some(entry.target) == here).unwrap_or(0);
        *self = Self {
            shown: (0..entries.len()).collect(),
            entries,
            faults: std::mem::take(&mut self.faults),
            is_partial: catalog.is_partial,
            ..Self::default()
        };
        self.list.select(selected);
    }

    /// Rebuilds the list after the catalog has grown or a reload may have changed the open world's levels. The filter
    /// and the selection stay, and so does the preview until its successor comes.
    pub fn list_again(&mut self, document: &Document, catalog: &Catalog) {
        let follows_best_match = self.may_get_a_better_match();
        let typed = std::mem::take(&mut self.field.text);
        let (target, name) = (self.selected(), self.selected_name().to_owned());
        let list = std::mem::take(&mut self.list);
        let preview = self.preview.take();
        self.reopen(document, catalog);
        self.preview = preview;
        self.field.set(typed);
        self.apply_filter();
        self.list = list;
        // A level is known by its name, since a save may give it another index.
        let was_selected = |entry: &Entry| match (entry.target, target) {
            (Target::Level(_), Some(Target::Level(_))) => entry.name == name,
            _ => Some(entry.target) == target,
        };
        let row = self.shown.iter().position(|&entry| was_selected(&self.entries[entry]));
        let row = if follows_best_match { Some(0) } else { row };
        self.list.select(row.unwrap_or(self.list.selected()));
        self.list.select_by(0, self.shown.len());
    }

    /// Drops the preview, which may hold a large map.
    pub fn close(&mut self) {
        self.wanted = None;
        self.preview = None;
    }

    pub fn count(&self) -> usize {
        self.shown.len()
    }

    pub fn selected(&self) -> Option<Target> {
        self.shown.get(self.list.selected()).map(|&entry| self.entries[entry].target)
    }

    /// Whether the selected row is only the best so far. One that is named in full, or was moved to, is meant.
    pub fn may_get_a_better_match(&self) -> bool {
        let filter = self.field.text.trim().to_lowercase();
        let is_named_in_full = closeness(self.selected_name(), &filter) == Some(Closeness::Whole);
        self.is_partial && (self.shown.is_empty() || (self.list.selected() == 0 && !is_named_in_full))
    }

    /// Filters and sorts the list again, if the typed text has changed.
    pub fn apply_filter(&mut self) {
        if !self.field.take_edit() {
            return;
        }
        let filter = self.field.text.trim().to_lowercase();
        let judged = self
            .entries
            .iter()
            .enumerate()
            .filter_map(|(index, entry)| Some((closeness(&entry.name, &filter)?, index)));
        let mut judged: Vec<(Closeness, usize)> = judged.collect();
        judged.sort_unstable();
        self.shown = judged.into_iter().map(|(_, index)| index).collect();
        self.list.select(0);
    }

    pub fn set_fault(&mut self, map: usize, fault: Option<String>) {
        if fault.is_none() && self.faults.contains_key(&map) {
            // The map has been mended, so it is previewed again.
            self.wanted.take_if(|wanted| *wanted == Target::Map(map));
        }
        match fault {
            Some(fault) => self.faults.insert(map, fault),
            None => self.faults.remove(&map),
        };
    }

    /// Previews what is selected. Returns the map that must be loaded for that, if any.
    pub fn follow_selection(&mut self, document: &Document) -> Option<usize> {
        if self.selected() == self.wanted {
            return None;
        }
        self.wanted = self.selected();
        let (open, look) = (document.view().map(), document.view().look().clone());
        let subject = match self.wanted {
            Some(Target::Map(map)) if Some(map) != document.map_index() => return Some(map),
            Some(Target::Map(_)) => Some(Subject { map: open.clone(), look }),
            Some(Target::Level(level)) => {
                let look = Look { front_level: None, marks: Marks::default(), ..look };
                open.only_level(level).map(|map| Subject { map: map.into(), look })
            }
            None => None,
        };
        let fault = if let Some(Target::Map(map)) = self.wanted { self.faults.get(&map).cloned() } else { None };
        self.preview = subject.map(|subject| Preview::new(self.selected_name(), Some(subject), fault));
        None
    }

    pub fn show_preview(&mut self, map: usize, loaded: Result<Loaded, String>, document: &Document) {
        let fault = loaded.as_ref().map_or_else(|error| Some(error.clone()), |loaded| missing_files(&loaded.map));
        self.set_fault(map, fault.clone());
        if self.wanted == Some(Target::Map(map)) && self.wanted == self.selected() {
            let subject =
                loaded.ok().map(|loaded| Subject { look: loaded.look(document.view().look()), map: loaded.map });
            self.preview = Some(Preview::new(self.selected_name(), subject, fault));
        }
    }

    fn selected_name(&self) -> &str {
        self.shown.get(self.list.selected()).map_or("", |&entry| &self.entries[entry].name)
    }

    /// Draws the list and the preview. Returns the area of the list alone.
    pub fn draw(&mut self, overlay: &mut Overlay, document: &Document) -> Rect {
        let screen = overlay.frame.area();
        let [list_area, preview_area] = if screen.width >= LEAST_COLUMNS_SIDE_BY_SIDE {
            let longest = self.entries.iter().map(|entry| columns(&entry.name)).max().unwrap_or(0);
            let width = (longest + EXTRA_COLUMNS).clamp(30, usize::from(screen.width) * 9 / 20);
            Layout::horizontal([Constraint::Length(width as u16), Constraint::Fill(1)]).areas(screen)
        } else {
            Layout::vertical([Constraint::Min(6), Constraint::Percentage(45)]).areas(screen)
        };
        let hints =
            if document.map_index().is_some() { ["Enter opens  Esc closes"] } else { ["Enter opens  Esc quits"] };
        let border = Border { title: &self.title(), hints: &hints, field: Some(&self.field) };
        self.list.draw(overlay, list_area, &border, self.shown.len(), |index| {
            let Entry { target, name } = &self.entries[self.shown[index]];
            match *target {
                Target::Map(map) if self.faults.contains_key(&map) => {
                    Row { role: Role::Error, place: "broken".to_owned(), ..Row::new("! ", name) }
                }
                Target::Map(_) => Row::new("  ", name),
                Target::Level(_) => Row { place: "level".to_owned(), ..Row::new("    ", name) },
            }
        });
        match &mut self.preview {
            Some(preview) => preview.draw(overlay, preview_area, document.view().look()),
            None => drop(overlay.panel(preview_area, "preview")),
        }
        list_area
    }

    fn title(&self) -> String {
        let has_levels = self.entries.iter().any(|entry| matches!(entry.target, Target::Level(_)));
        let all = counted(self.entries.len(), "map") + if has_levels { " and levels" } else { "" };
        let all = if self.is_partial { all + " so far" } else { all };
        let count = if self.field.text.is_empty() { all } else { format!("{} of {all}", self.shown.len()) };
        if self.faults.is_empty() { count } else { format!("{count}, {} broken", self.faults.len()) }
    }
}

/// How well a name matches the filter. A name counts with or without its folders and its extension. Several words may
/// come in any order.
fn closeness(name: &str, filter: &str) -> Option<Closeness> {
    if filter.is_empty() {
        return Some(Closeness::Whole);
    }
    let path = Path::new(name);
    let without_extension = path.with_extension("");
    let spellings = [path.file_stem(), path.file_name(), Some(without_extension.as_os_str()), Some(path.as_os_str())];
    let of_spelling = spellings.into_iter().flatten().filter_map(|name| Closeness::of(&name.to_string_lossy(), filter));
    let has_all_words = || filter.split(' ').all(|word| Closeness::of(name, word).is_some());
    of_spelling.min().or_else(|| has_all_words().then_some(Closeness::Part))
}
