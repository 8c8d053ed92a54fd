//! The viewer's state: how input changes it, and how it is drawn.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::document::Document;
use super::effort::Effort;
use super::glide::Glide;
use super::keymap::{self, Command, Stride};
use super::motion::{Direction, Motion};
use super::overlay::Overlay;
use super::panels::{Panel, Panels};
use super::pointer::{Gesture, Pointer};
use super::prompt::Prompt;
use super::status::{self, Message, Notice};
use super::{Settings, goto, outlines};
use crate::camera::Camera;
use crate::geometry::{Vector, middle_of, screen_cell};
use crate::paint::Glyphs;
use crate::source::Loaded;
use crate::terminal::Scroll;
use crate::terminal::input::Input;
use crate::terminal::link::{Frame, GlyphChoice, Link};
use crate::terminal::pacer::Urgency;
use crate::view::MapView;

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

/// What a frame has turned out to be.
#[derive(Default)]
pub(super) struct Drawn {
    /// How far the map has moved since the last frame.
    pub scroll: Scroll,
    /// Another frame of the same state would be sharper.
    pub is_unfinished: bool,
}

pub(super) struct Viewer {
    document: Document,
    panels: Panels,
    prompt: Prompt,
    motion: Motion,
    pointer: Pointer,
    /// Shown until the next key.
    message: Option<Message>,
    shows_outlines: bool,
    is_paused: bool,
    has_status: bool,
    /// The map's camera in the last frame, and then each plane's.
    last_cameras: Vec<Camera>,
}

impl Viewer {
    pub fn new(loaded: Loaded, settings: &Settings, now: Instant) -> Self {
        Self {
            document: Document::new(loaded, settings),
            panels: Panels::default(),
            prompt: Prompt::default(),
            motion: Motion::new(settings.speed, now),
            pointer: Pointer::default(),
            message: None,
            shows_outlines: false,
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

    pub fn reload(&mut self, result: Result<Loaded, String>) {
        self.document.reload(result);
        self.message = self.document.fault().is_none().then(|| Message::note("reloaded"));
    }

    /// Follows the terminal's size, and what is known of it. Returns whether the look has changed.
    pub fn follow_terminal(&mut self, link: &Link) -> bool {
        let size = link.size();
        // On a single row, the map wins.
        let status_rows = u16::from(self.has_status && size.height > 1);
        self.document.set_area(Rect::new(0, 0, size.width, size.height - status_rows));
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
        if self.prompt.takes(&input.event) {
            if let Some(query) = self.prompt.edit(&input.event) {
                self.go_to(&query);
            }
            return Outcome::Changed;
        }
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
        let is_list_open = self.panels.is_open(Panel::Layers);
        let command = if is_list_open { keymap::command_in_list(key) } else { keymap::command_for(key) };
        let is_due = match command {
            Some(Command::Move(direction, stride)) => self.note_move_key(direction, stride, key, link, now),
            _ => true,
        };
        match command {
            Some(command) if is_due => self.run(command, link),
            _ if had_message => Outcome::Changed,
            _ => Outcome::Unchanged,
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
            Command::OpenPrompt => {
                self.motion.release_all();
                self.prompt.open();
            }
            Command::ZoomIn => self.document.zoom_in(),
            Command::ZoomOut => self.document.zoom_out(),
            Command::ToggleFit => self.document.toggle_fit(),
            Command::TogglePanel(panel) => self.panels.toggle(panel),
            Command::ScrollInspector { lines } => self.panels.inspector.scroll_by(lines),
            Command::ToggleLayer(index) => self.toggle_layer(index),
            Command::MoveSelection { rows } => self.panels.layers.select_by(rows, self.document.layers().len()),
            Command::ToggleSelectedLayer => self.toggle_layer(self.panels.layers.selected()),
            Command::NextGlyphs => self.next_glyphs(link),
            Command::ToggleGrid => self.toggle_grid(),
            Command::ToggleOutlines => self.toggle_outlines(),
            Command::TogglePause => self.is_paused = !self.is_paused,
            Command::Back => match self.panels.front() {
                Some(panel) => self.panels.toggle(panel),
                None => return Outcome::Request(Request::Quit),
            },
            Command::Request(request) => return Outcome::Request(request),
        }
        Outcome::Changed
    }

    fn step(&mut self, direction: Direction, stride: Stride) {
        let length = match stride {
            Stride::Cell => Vector::one(),
            Stride::Tile => self.document.tile_size_in_cells().to_vector(),
            // Two rows stay in view, to keep the reader's place.
            Stride::Page => Vector::splat(self.view().area().height.saturating_sub(2).max(1).into()),
        };
        self.document.scroll(direction.step().component_mul(length));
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

    fn toggle_outlines(&mut self) {
        self.shows_outlines = !self.shows_outlines;
        let map = self.view().map();
        if self.shows_outlines && !map.is_world() && map.layers().all(|layer| layer.objects().is_empty()) {
            self.message = Some(Message::note("this map has no objects"));
        }
    }

    fn go_to(&mut self, query: &str) {
        match goto::find(self.view(), query) {
            Ok(place) => {
                if let Some(level) = place.level {
                    self.document.uncover_level(level);
                }
                self.document.center_on(self.view().center_showing(place.pixel, place.parallax));
                // Near the map's edge the view cannot centre on it, and then parallax draws it somewhere else.
                let drawn_at = place.parallax.map(|_| self.document.view().drawn_at(place.pixel, place.parallax));
                self.panels.inspector.pick(drawn_at);
                self.message = place.description.map(Message::Note);
            }
            Err(error) => self.message = Some(Message::Error(error)),
        }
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
            Gesture::ClickLayer(index) => {
                self.panels.layers.select(index);
                self.toggle_layer(index);
            }
            Gesture::ClickMap(position) => self.pick(position),
        }
        Outcome::Changed
    }

    fn pick(&mut self, position: Position) {
        let view = self.document.view();
        self.panels.inspector.pick(Some(view.pixel_under(middle_of(screen_cell(position)), None)));
        let tile = view.tile_at(position).filter(|_| !self.panels.is_open(Panel::Inspector));
        self.message = tile.map(|tile| Message::Note(format!("picked {},{}: i inspects it", tile.x, tile.y)));
    }

    pub fn draw(
        &mut self,
        Frame { buffer, scrolls, urgent, pictures }: Frame,
        effort: &Effort,
        is_at_rest: bool,
    ) -> Drawn {
        let is_painted = self.document.draw(buffer, effort);
        self.note_scrolls(scrolls);
        let is_blank = self.has_status && is_painted && self.is_view_blank(buffer);
        let could_be_sharper = self.document.sharpen(buffer, pictures, effort, is_at_rest);
        let screen = buffer.area;
        let view = self.document.view();
        let mut overlay = Overlay::new(buffer, view.look());
        if self.shows_outlines {
            outlines::draw(&mut overlay, view);
        }
        self.panels.draw(&mut overlay, &self.document, effort);
        urgent.extend(self.panels.areas());

        let notice = self.notice(is_blank);
        // With no status line, a prompt or an error borrows the last row.
        let shows_status = view.area() != screen || matches!(notice, Notice::Prompt(_) | Notice::Error(_));
        if shows_status && let Some(row) = screen.rows().next_back() {
            status::draw(&mut overlay, row, view, notice, self.is_paused);
            urgent.push(row);
        }
        Drawn {
            scroll: scrolls.first().copied().unwrap_or_default(),
            is_unfinished: !is_painted || could_be_sharper || self.panels.is_unfinished(),
        }
    }

    /// Many maps start with a wide margin, which would look like a fault.
    fn is_view_blank(&self, buffer: &Buffer) -> bool {
        let view = self.view();
        let cells = &buffer.content[..view.area().area() as usize];
        view.look().zoom > view.fitting_zoom() && cells.iter().all(|cell| *cell == cells[0])
    }

    fn notice(&self, is_blank: bool) -> Notice<'_> {
        if let Some(typed) = self.prompt.typed() {
            return Notice::Prompt(typed);
        }
        match (&self.message, self.document.fault()) {
            (Some(Message::Note(note)), _) => Notice::Note(note),
            (Some(Message::Error(error)), _) => Notice::Error(error),
            (None, Some(fault)) => Notice::Error(fault),
            (None, None) => Notice::Hints { is_blank },
        }
    }

    /// Lists the map's own movement first, and then that of each plane that moves otherwise.
    fn note_scrolls(&mut self, scrolls: &mut Vec<Scroll>) {
        /// The presenter tries each scroll on the whole screen, which takes time.
        const MOST_CAMERAS: usize = 6;
        let view = self.document.view();
        let cameras = std::iter::once(view.camera()).chain(view.plane_cameras());
        for (index, camera) in cameras.take(MOST_CAMERAS).enumerate() {
            let Some(last) = self.last_cameras.get_mut(index) else {
                self.last_cameras.push(camera);
                continue;
            };
            let scroll = Scroll::new(camera.x - last.x, camera.y - last.y);
            *last = camera;
            if scroll != Scroll::default() && !scrolls.contains(&scroll) {
                scrolls.push(scroll);
            }
        }
    }
}
