//! The viewer's state, and how input changes it.

mod drawing;
mod jumps;

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseEvent};
use ratatui::layout::{Position, Rect};

pub(super) use self::drawing::Drawn;
use self::jumps::Awaited;
use super::cursor::Cursor;
use super::document::Document;
use super::glide::Glide;
use super::history::History;
use super::keymap::{self, Command, Stride};
use super::motion::{Direction, Motion};
use super::panels::{Changes, ListKind, Panel, Panels};
use super::pointer::{Gesture, Pointer};
use super::status::Message;
use super::{Content, Settings, Start};
use crate::camera::Camera;
use crate::geometry::{MapCell, Vector, middle_of, screen_cell};
use crate::paint::Glyphs;
use crate::search::Location;
use crate::source::worker::{Job, Scan};
use crate::source::{Catalog, Loaded};
use crate::terminal::input::Input;
use crate::terminal::link::{GlyphChoice, Link};
use crate::terminal::pacer::Urgency;
use crate::view::MapView;

/// How far Shift and an arrow move the cursor.
const CURSOR_LEAP_TILES: i64 = 4;

/// What an event has done to the picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Unchanged,
    Changed,
    Request(Request),
}

/// What the viewer cannot do itself, because it takes the terminal or the process.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Request {
    Redraw,
    Suspend,
    Quit,
}

pub(super) struct Viewer {
    catalog: Catalog,
    document: Document,
    history: History,
    panels: Panels,
    motion: Motion,
    pointer: Pointer,
    /// Where to begin, until the size of the screen is known.
    start: Option<Start>,
    /// Where each map opens, if the command line says.
    first_corner: Option<Camera>,
    /// What is to be read from the disk.
    jobs: Vec<Job>,
    awaited: Option<Awaited>,
    /// Shown until the next key.
    message: Option<Message>,
    is_paused: bool,
    has_status: bool,
    /// The map's camera in the last frame, and then each plane's.
    last_cameras: Vec<Camera>,
}

impl Viewer {
    pub fn new(content: Content, settings: &Settings, now: Instant) -> Self {
        let mut panels = Panels::default();
        let mut document = Document::new(settings);
        let catalog = match content {
            Content::Maps { catalog, open } => {
                open.into_iter().for_each(|(index, loaded)| document.open(index, loaded));
                catalog
            }
            Content::Comparison(comparison) => {
                let map = panels.changes.insert(Changes::new(comparison)).shown_map();
                let catalog = Catalog::new(vec![map.name.clone().into()]);
                document.open(0, Loaded { map, background: settings.look.background.clone() });
                catalog
            }
        };
        Self {
            catalog,
            document,
            history: History::default(),
            panels,
            motion: Motion::new(settings.speed, now),
            pointer: Pointer::default(),
            start: Some(settings.start.clone()),
            first_corner: settings.corner,
            jobs: Vec::new(),
            awaited: None,
            message: None,
            is_paused: false,
            has_status: settings.has_status,
            last_cameras: Vec::new(),
        }
    }

    pub fn view(&self) -> &MapView {
        self.document.view()
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn set_time(&mut self, time: Duration) {
        self.document.set_time(time);
    }

    /// When the picture next changes by itself, on the animation's clock.
    pub fn next_change(&self) -> Option<Duration> {
        self.view().next_change().filter(|_| !self.panels.hides_map())
    }

    /// What should now be read from the disk. The answers go to [`Self::receive`].
    pub fn take_jobs(&mut self) -> Vec<Job> {
        self.update_lists();
        // Nothing may be loaded ahead of a map that is being opened.
        if self.panels.hides_map() && self.awaited.is_none() {
            self.jobs.extend(self.panels.maps.follow_selection(&self.document).map(Job::Preview));
        }
        std::mem::take(&mut self.jobs)
    }

    /// Follows what was typed. It is not done for each letter, since a search of a large map takes time.
    fn update_lists(&mut self) {
        self.panels.maps.apply_filter();
        self.jobs.extend(self.panels.matches.follow_field(&self.document, &self.catalog).map(Job::Scan));
    }

    /// While it waits for the disk, input is meant for what comes after.
    pub fn is_waiting(&self) -> bool {
        self.awaited.is_some()
    }

    /// Gives up waiting for a search. A map that is being opened cannot be stopped. Returns whether it has.
    pub fn stop_waiting(&mut self) -> bool {
        self.awaited.take_if(|awaited| !matches!(awaited, Awaited::Map(_))).is_some()
    }

    /// Follows the terminal's size, and what is known of it. Returns whether the look has changed.
    pub fn follow_terminal(&mut self, link: &Link) -> bool {
        let size = link.size();
        // On a single row, the map wins.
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

    /// When a held key next moves the view.
    pub fn glide_due_at(&self, now: Instant) -> Option<Instant> {
        self.motion.due_at(now)
    }

    /// Makes the steps of a held key that are due. Returns whether the view has moved.
    pub fn glide(&mut self, glide: &Glide, now: Instant) -> bool {
        let before = self.view().camera();
        let step = self.motion.advance(now, glide.limits(self.document.tile_size_in_cells()));
        if step != Vector::zero() {
            self.document.scroll(step);
            self.message = None;
        }
        self.view().camera() != before
    }

    pub fn handle(&mut self, input: &Input, link: &mut Link, now: Instant) -> Outcome {
        if self.panels.text_field().is_some_and(|field| field.edit(&input.event)) {
            self.message = None;
            return Outcome::Changed;
        }
        self.update_lists();
        match input.as_shortcut() {
            Event::Key(key) => self.handle_key(key, link, now),
            Event::Mouse(mouse) => self.handle_mouse(mouse, link),
            Event::FocusLost => {
                self.motion.release_all();
                Outcome::Unchanged
            }
            Event::FocusGained | Event::Paste(_) | Event::Resize(..) => Outcome::Unchanged,
        }
    }

    fn handle_key(&mut self, key: KeyEvent, link: &mut Link, now: Instant) -> Outcome {
        if key.kind == KeyEventKind::Release {
            // Any stride counts, since Shift may have gone down after the arrow did.
            if let Some(Command::Move(direction, _)) = keymap::command_for(key) {
                self.motion.release(direction);
            }
            return Outcome::Unchanged;
        }
        let had_message = self.message.take().is_some();
        let command = self.command_for(key);
        let is_due = match command {
            Some(Command::Move(direction, stride)) if !self.panels.is_open(Panel::Inspector) => {
                self.note_move_key(direction, stride, key, link, now)
            }
            _ => true,
        };
        match command {
            Some(command) if is_due => self.run(command, link),
            _ if had_message => Outcome::Changed,
            _ => Outcome::Unchanged,
        }
    }

    /// A list, or a help that is too long for the screen, takes the keys that move up and down.
    fn command_for(&mut self, key: KeyEvent) -> Option<Command> {
        if self.panels.text_field().is_some() {
            return keymap::command_while_typing(key);
        }
        let is_help_too_long = self.panels.front() == Some(Panel::Help) && self.panels.help.can_scroll();
        match keymap::command_in_list(key) {
            Some(Command::MoveSelection { rows }) if is_help_too_long => Some(Command::ScrollText { lines: rows }),
            command if self.panels.open_list().is_some() => command,
            _ => keymap::command_for(key),
        }
    }

    /// Tells the glide about a key that moves. Returns whether the key makes a step of its own.
    fn note_move_key(
        &mut self,
        direction: Direction,
        stride: Stride,
        key: KeyEvent,
        link: &Link,
        now: Instant,
    ) -> bool {
        self.motion.has_link_stalled = link.has_just_stalled(now);
        if stride == Stride::Cell {
            return self.motion.press(direction, key.kind, link.reports_release_of(key.code), now);
        }
        let is_repeat = self.motion.press_far(direction, key.kind, now);
        let is_behind = link.needs_frame() || !link.is_ready(Urgency::Stream, now);
        !(is_repeat && is_behind)
    }

    fn run(&mut self, command: Command, link: &mut Link) -> Outcome {
        match command {
            Command::Move(direction, stride) => self.step(direction, stride),
            Command::GoToTopLeft => self.document.set_camera(Camera::default()),
            Command::GoToBottomRight => self.document.set_camera(Camera::new(i64::MAX, i64::MAX)),
            Command::GoToNext => self.go_to_next(true),
            Command::GoToPrevious => self.go_to_next(false),
            Command::FollowDoor => self.follow_door(),
            Command::GoBack => self.go_back(),
            Command::FlipVersion => self.flip_version(),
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
    fn step(&mut self, direction: Direction, stride: Stride) {
        let moves_cursor = self.panels.is_open(Panel::Inspector);
        let tile = self.document.tile_size_in_cells().to_vector();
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
                // This finds the broken ones. A search that is under way does so too.
                if self.catalog.paths().len() > 1 && !self.panels.matches.search.is_scanning() {
                    self.jobs.push(Job::Scan(Scan::default()));
                }
            }
            Panel::List(ListKind::Matches) => self.panels.matches.reopen(),
            Panel::List(ListKind::Changes) if self.panels.changes.is_none() => return self.explain_comparing(),
            _ => {}
        }
        if matches!(panel, Panel::List(_) | Panel::Inspector) {
            self.motion.release_all();
        }
        self.panels.open(panel);
    }

    /// Acts on the selected row of the open list.
    fn choose(&mut self) {
        let Some(selected) = self.panels.list(&self.document).map(|(list, _)| list.selected()) else { return };
        match self.panels.open_list() {
            Some(ListKind::Maps) => self.choose_map(),
            Some(ListKind::Matches) => self.choose_match(),
            Some(ListKind::Layers) => self.toggle_layer(selected),
            Some(ListKind::Changes) => {
                self.panels.close(Panel::List(ListKind::Changes));
                self.go_to_change(selected);
            }
            None => {}
        }
    }

    /// Closes the front panel, or else clears the marks on the map, or else quits.
    fn cancel(&mut self) -> Outcome {
        let has_marks = self.panels.matches.search.is_active || self.document.cursor().selected.is_some();
        match self.panels.front() {
            _ if self.document.map_index().is_none() => return Outcome::Request(Request::Quit),
            Some(panel) => self.panels.close(panel),
            None if has_marks => {
                self.panels.matches.search.is_active = false;
                self.document.set_cursor(None);
            }
            None => return Outcome::Request(Request::Quit),
        }
        Outcome::Changed
    }

    fn flip_version(&mut self) {
        let Some(changes) = &mut self.panels.changes else { return self.explain_comparing() };
        changes.shows_old = !changes.shows_old;
        self.document.replace_map(changes.shown_map());
        self.panels.matches.search.refresh(&self.document);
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
        self.message = Some(Message::note(match next {
            GlyphChoice::Image => "image: real pixels",
            GlyphChoice::Text(Glyphs::Octant) => "octant: 2x4 pixels a cell",
            GlyphChoice::Text(Glyphs::Sextant) => "sextant: 2x3 pixels a cell",
            GlyphChoice::Text(Glyphs::Quad) => "quad: 2x2 pixels a cell",
            GlyphChoice::Text(Glyphs::Half) => "half: 1x2 pixels a cell",
            GlyphChoice::Text(Glyphs::Ascii) => "ascii: letters only",
        }));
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
        self.message = match map.hidden_shape_layers().first() {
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

    /// In the list of maps, a first click previews and a second opens.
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
        let tile = cursor.tile(view.map());
        let text = match cursor.objects(view).first() {
            Some((location, object)) => {
                // The tile is selected and not the object, since a door often lies under other objects.
                cursor.selected = Some(Location::in_level(location.level, cursor.tile_box(view.map())));
                format!("picked {}: i inspects it, Enter follows it", object.label())
            }
            None => format!("picked {},{}: i inspects it", tile.x, tile.y),
        };
        self.message = (!self.panels.is_open(Panel::Inspector)).then_some(Message::Note(text));
        self.document.set_cursor(Some(cursor));
    }
}
