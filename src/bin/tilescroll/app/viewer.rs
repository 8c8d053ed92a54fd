//! The viewer's state, and how input changes it.

mod doors;
mod drawing;
mod driving;
mod jumps;

use std::collections::VecDeque;

use crossterm::event::{Event, KeyEvent, MouseEvent};
use ratatui::layout::{Position, Rect};
use tilescroll::Camera;
use tilescroll::Glyphs;
use tilescroll::MapView;
use tilescroll::geometry::{MapCell, Vector, middle_of, screen_cell};
use tilescroll::link::Input;
use tilescroll::link::{GlyphChoice, Link};
use tilescroll::runtime::{Direction, Outcome, Request};
use tilescroll::search::Location;

use self::jumps::Awaited;
use super::cursor::Cursor;
use super::document::Document;
use super::history::History;
use super::keymap::{self, Command, Stride};
use super::panels::{ListKind, Panel, Panels};
use super::pointer::{Gesture, Pointer};
use super::status::Message;
use super::{Content, Settings, Start};
use crate::layers;
use crate::source::Catalog;
use crate::source::worker::{Job, Scan, Worker};

/// How far Shift and an arrow move the cursor.
const CURSOR_LEAP_TILES: i64 = 4;

pub(super) struct Viewer {
    catalog: Catalog,
    document: Document,
    history: History,
    pub(super) panels: Panels,
    pointer: Pointer,
    /// What to show first. It is kept until the size of the screen is known.
    start: Option<Start>,
    /// Where each map opens, if the command line says.
    first_corner: Option<Camera>,
    /// The threads that read the disk. Some tests do without them.
    worker: Option<Worker>,
    /// The jobs that the worker is to be given next.
    jobs: Vec<Job>,
    awaited: Option<Awaited>,
    /// The input that came while the viewer was waiting for a map or a match.
    typed_ahead: VecDeque<Input>,
    /// The status line's message, which is shown until the next key.
    message: Option<Message>,
    is_paused: bool,
    has_status: bool,
    speed: f64,
}

impl Viewer {
    pub fn new(content: Content, worker: Option<Worker>, settings: &Settings) -> Self {
        let mut panels = Panels::default();
        panels.doors.chosen = settings.door_properties.clone();
        let mut document = Document::new(settings);
        let Content { catalog, open } = content;
        if let Some((map, shown)) = open {
            document.open(map, panels.follow_opening(shown));
        }
        Self {
            catalog,
            document,
            history: History::default(),
            panels,
            pointer: Pointer::default(),
            start: Some(settings.start.clone()),
            first_corner: settings.corner,
            worker,
            jobs: Vec::new(),
            typed_ahead: VecDeque::new(),
            awaited: None,
            message: None,
            is_paused: false,
            has_status: settings.has_status,
            speed: settings.speed,
        }
    }

    pub fn view(&self) -> &MapView {
        self.document.view()
    }

    /// Filters the list of maps and starts a search, if the typed text has changed. This is not done for each letter,
    /// since a search of a large map takes time.
    fn update_lists(&mut self) {
        self.panels.maps.apply_filter();
        self.jobs.extend(self.panels.matches.follow_field(&self.document, &self.catalog).map(Job::Scan));
    }

    /// Adapts the view to the terminal's size, colours and glyphs. Returns whether the look has changed.
    fn follow_terminal(&mut self, link: &Link) -> bool {
        let size = link.size();
        // A screen of a single row shows the map, and no status line.
        let status_rows = u16::from(self.has_status && size.height > 1);
        self.document.set_area(Rect::new(0, 0, size.width, size.height - status_rows));
        if let Some(start) = self.start.take_if(|_| size.width > 0 && size.height > 0) {
            self.begin(start);
        }
        let look = self.view().look();
        let has_changed = look.colors != link.colors() || look.glyphs != link.glyphs();
        if has_changed {
            self.document.change_look(|look| {
                look.colors = link.colors();
                look.glyphs = link.glyphs();
            });
        }
        has_changed
    }

    fn obey(&mut self, input: &Input, link: &mut Link) -> Outcome {
        if self.panels.text_field().is_some_and(|field| field.edit(&input.event)) {
            self.message = None;
            return Outcome::Changed;
        }
        self.update_lists();
        match input.as_shortcut() {
            Event::Key(key) if !key.is_release() => self.handle_key(key, link),
            Event::Mouse(mouse) => self.handle_mouse(mouse, link),
            _ => Outcome::Unchanged,
        }
    }

    fn handle_key(&mut self, key: KeyEvent, link: &mut Link) -> Outcome {
        let had_message = self.message.take().is_some();
        match self.command_for(key) {
            Some(command) => self.run(command, link),
            None if had_message => Outcome::Changed,
            None => Outcome::Unchanged,
        }
    }

    /// The command for a key. An open list, or a help that is too long for the screen, takes the keys that move up and
    /// down.
    fn command_for(&self, key: KeyEvent) -> Option<Command> {
        if self.panels.takes_typing() {
            return keymap::command_while_typing(key);
        }
        let is_help_too_long = self.panels.front() == Some(Panel::Help) && self.panels.help.can_scroll();
        match keymap::command_in_list(key) {
            Some(Command::MoveSelection { rows }) if is_help_too_long => Some(Command::ScrollText { lines: rows }),
            command if self.panels.open_list().is_some() => command,
            _ => keymap::command_for(key),
        }
    }

    fn run(&mut self, command: Command, link: &mut Link) -> Outcome {
        match command {
            Command::Move(direction, stride) => self.move_by(direction, stride),
            Command::GoToTopLeft => self.document.set_camera(Camera::default()),
            Command::GoToBottomRight => self.document.set_camera(Camera::new(i64::MAX, i64::MAX)),
            Command::GoToNext => self.go_to_next(true),
            Command::GoToPrevious => self.go_to_next(false),
            Command::FollowDoor => self.follow_door(),
            Command::GoBack => self.go_back(),
            Command::FlipVersion => self.flip_version(),
            Command::ToggleMarks => self.toggle_marks(),
            Command::ZoomIn => self.document.zoom_in(),
            Command::ZoomOut => self.document.zoom_out(),
            Command::NextFit => self.document.next_fit(),
            Command::TogglePanel(panel) => self.toggle_panel(panel),
            Command::ScrollText { lines } => self.panels.scroll_text(lines),
            Command::ToggleLayer(index) => self.toggle_layer(index),
            Command::MoveSelection { rows } => {
                self.panels.list(&self.document).into_iter().for_each(|(list, count)| list.select_by(rows, count));
            }
            Command::Choose => self.choose(),
            Command::NextGlyphs => self.next_glyphs(link),
            Command::ToggleGrid => self.toggle_grid(),
            Command::ToggleObjects => self.toggle_objects(),
            Command::TogglePause => self.is_paused = !self.is_paused,
            Command::Cancel => return self.cancel(),
            Command::Request(request) => return Outcome::Request(request),
        }
        Outcome::Changed
    }

    /// Moves the inspector's cursor if that is open, and otherwise the view.
    fn move_by(&mut self, direction: Direction, stride: Stride) {
        let moves_cursor = self.panels.is_open(Panel::Inspector);
        let tile = self.view().tile_size_in_cells().to_vector();
        let length: Vector<MapCell> = match stride {
            Stride::Cell => Vector::one(),
            Stride::Tile if moves_cursor => tile * CURSOR_LEAP_TILES,
            Stride::Tile => tile,
            // Two rows stay in view, to keep the reader's place.
            Stride::Page => Vector::splat(self.view().area().height.saturating_sub(2).max(1).into()),
        };
        let by = direction.step().component_mul(length);
        if moves_cursor { self.document.move_cursor(by) } else { self.document.scroll(by) }
    }

    fn toggle_panel(&mut self, panel: Panel) {
        if self.panels.is_open(panel) {
            return self.panels.close(panel);
        }
        match panel {
            Panel::List(ListKind::Maps) => {
                self.panels.maps.reopen(&self.document, &self.catalog);
                self.find_broken_maps();
            }
            Panel::List(ListKind::Matches) => self.panels.matches.reopen(),
            Panel::List(ListKind::Doors) => {
                self.panels.doors.list.select(0);
                self.panels.doors.list_all(&self.document, &self.catalog);
            }
            Panel::List(ListKind::Changes) if self.panels.changes.is_none() => return self.explain_comparing(),
            _ => {}
        }
        self.panels.open(panel);
    }

    /// Starts a scan with no query, which finds the broken maps. A search that is under way finds them too.
    fn find_broken_maps(&mut self) {
        if !self.panels.matches.search.is_scanning() {
            // A map that is alone and open need not be read again, but its folder may have gained others.
            let skipped = self.document.map_index().filter(|_| self.catalog.paths().len() == 1).into_iter().collect();
            self.jobs.push(Job::Scan(Scan { skipped, ..Scan::default() }));
        }
    }

    /// Acts on the selected row of the open list.
    fn choose(&mut self) {
        let Some(selected) = self.panels.list(&self.document).map(|(list, _)| list.selected()) else { return };
        match self.panels.open_list() {
            Some(ListKind::Maps) => self.choose_map(),
            Some(ListKind::Matches) => self.choose_match(),
            Some(ListKind::Layers) => self.toggle_layer(selected),
            Some(ListKind::Doors) => self.choose_door(),
            Some(ListKind::Changes) => {
                self.panels.close(Panel::List(ListKind::Changes));
                self.go_to_change(selected);
            }
            None => {}
        }
    }

    /// Closes the front panel, or else clears the marks of a search, or else those of a comparison, or else quits.
    fn cancel(&mut self) -> Outcome {
        let has_marks = self.panels.matches.search.is_active || self.document.cursor().selected.is_some();
        match self.panels.front() {
            _ if self.document.map_index().is_none() => return Outcome::Request(Request::Quit),
            Some(panel) => self.panels.close(panel),
            None if has_marks => {
                self.panels.matches.search.is_active = false;
                self.document.set_cursor(None);
            }
            None if self.panels.changes.as_ref().is_some_and(|changes| changes.shows_marks) => self.toggle_marks(),
            None => return Outcome::Request(Request::Quit),
        }
        Outcome::Changed
    }

    fn flip_version(&mut self) {
        let Some(changes) = &mut self.panels.changes else { return self.explain_comparing() };
        changes.shows_old = !changes.shows_old;
        self.document.replace_map(changes.shown_map());
        self.panels.doors.forget();
        self.panels.matches.search.refresh(&self.document);
    }

    fn toggle_marks(&mut self) {
        let Some(changes) = &mut self.panels.changes else { return self.explain_comparing() };
        changes.shows_marks = !changes.shows_marks;
        self.document.change_look(|look| look.marks = changes.shown_map().marks);
    }

    fn explain_comparing(&mut self) {
        self.message = Some(Message::note("that key is for tilescroll diff --view"));
    }

    fn toggle_layer(&mut self, index: usize) {
        self.message = Some(Message::Note(match self.document.toggle_layer(index) {
            Some(layer) => format!("{} {}", layer.name, if layer.is_shown { "shown" } else { "hidden" }),
            None => format!("there is no layer {}", index + 1),
        }));
    }

    fn next_glyphs(&mut self, link: &mut Link) {
        let choices = link.glyph_choices();
        let current = choices.iter().position(|&choice| choice == link.glyph_choice());
        let next = choices[current.map_or(0, |current| (current + 1) % choices.len())];
        link.choose_glyphs(next);
        let (name, description) = match next {
            GlyphChoice::Image => ("image", "real pixels"),
            GlyphChoice::Text(Glyphs::Octant) => ("octant", "2x4 pixels a cell"),
            GlyphChoice::Text(Glyphs::Sextant) => ("sextant", "2x3 pixels a cell"),
            GlyphChoice::Text(Glyphs::Quad) => ("quad", "2x2 pixels a cell"),
            GlyphChoice::Text(Glyphs::Half) => ("half", "1x2 pixels a cell"),
            GlyphChoice::Text(Glyphs::Ascii) => ("ascii", "letters only"),
        };
        self.message = Some(Message::Note(format!("{name}: {}", link.advice_on_pixels().unwrap_or(description))));
    }

    fn toggle_grid(&mut self) {
        self.document.change_look(|look| look.grid = !look.grid);
        let view = self.view();
        if view.look().grid && !view.scale().has_room_for_grid(view.map()) {
            self.message = Some(Message::note("the grid shows when you zoom in"));
        }
    }

    fn toggle_objects(&mut self) {
        self.document.change_look(|look| look.objects = !look.objects);
        let map = self.view().map();
        self.message = match layers::with_hidden_shapes(map, self.view().look()).first() {
            _ if !self.view().look().objects => None,
            Some(layer) => Some(Message::Note(format!("the layer {layer} is hidden: v shows it"))),
            None => (!map.has_shapes()).then(|| Message::note("this map has no objects")),
        };
    }

    fn handle_mouse(&mut self, mouse: MouseEvent, link: &mut Link) -> Outcome {
        let Some(gesture) = self.pointer.gesture(mouse, &self.panels, self.document.view()) else {
            return Outcome::Unchanged;
        };
        match gesture {
            Gesture::Command(command) => return self.run(command, link),
            Gesture::Scroll(by) => self.document.scroll(by),
            Gesture::DragTo(camera) => self.document.set_camera(camera),
            Gesture::CenterOn(pixel) => self.document.center_on(pixel),
            Gesture::ClickList(position) => self.click_list(position),
            Gesture::ClickMap(position) => self.pick(position),
        }
        Outcome::Changed
    }

    /// Chooses the clicked row. In the list of maps, a first click previews and a second opens.
    fn click_list(&mut self, position: Position) {
        let needs_two_clicks = self.panels.hides_map();
        let Some((list, _)) = self.panels.list(&self.document) else { return };
        let Some(row) = list.row_at(position) else { return };
        let was_selected = list.selected() == row;
        list.select(row);
        if was_selected || !needs_two_clicks {
            self.choose();
        }
    }

    fn pick(&mut self, position: Position) {
        let view = self.document.view();
        if view.tile_at(position).is_none() {
            return self.document.set_cursor(None);
        }
        let mut cursor = Cursor::at(view.pixel_under(middle_of(screen_cell(position)), None));
        let tile = cursor.tile(view);
        let text = match cursor.objects(view).first() {
            Some((location, object)) => {
                // The tile is selected and not the object, since a door often lies under other objects.
                cursor.selected = Some(Location::in_level(location.level, cursor.tile_box(view)));
                format!("picked {}: i inspects it", object.label())
            }
            None => format!("picked {},{}: i inspects it", tile.x, tile.y),
        };
        self.message = (!self.panels.is_open(Panel::Inspector)).then_some(Message::Note(text));
        self.document.set_cursor(Some(cursor));
    }
}
