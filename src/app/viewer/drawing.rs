//! The viewer's state as a frame: the map, the marks on it, the panels and the status line.

use ratatui::buffer::Buffer;

use super::Viewer;
use crate::app::effort::Effort;
use crate::app::overlay::{Overlay, Role};
use crate::app::panels::Panel;
use crate::app::status::{Message, Status};
use crate::terminal::Scroll;
use crate::terminal::link::Frame;

/// What a frame has turned out to be.
#[derive(Default)]
pub(in crate::app) struct Drawn {
    /// How far the map has moved since the last frame.
    pub scroll: Scroll,
    /// Another frame of the same state would be sharper.
    pub is_unfinished: bool,
}

impl Viewer {
    pub fn draw(&mut self, frame: Frame, effort: &Effort, is_at_rest: bool) -> Drawn {
        let Frame { buffer, scrolls, urgent, pictures } = frame;
        let hides_map = self.panels.hides_map();
        let mut is_blank = false;
        let mut is_unfinished = false;
        if !hides_map {
            let is_painted = self.document.draw(buffer, effort);
            self.note_scrolls(scrolls);
            is_blank = self.has_status && is_painted && self.is_view_blank(buffer);
            let could_be_sharper = self.document.sharpen(buffer, pictures, effort, is_at_rest);
            is_unfinished = !is_painted || could_be_sharper;
        }
        self.document.forget_cursor_out_of_view();
        let screen = buffer.area;
        let mut overlay = Overlay::new(buffer, self.document.view().look());
        if !hides_map {
            self.draw_marks(&mut overlay);
        }
        self.panels.draw(&mut overlay, &self.document, &self.catalog, effort);
        urgent.extend(self.panels.areas());

        let status = self.status(is_blank);
        // With no status line, an error borrows the last row.
        let has_own_row = self.view().area() != screen && !hides_map;
        if has_own_row || matches!(status.message, Some(Message::Error(_))) {
            urgent.push(status.draw(&mut overlay, screen));
        }
        Drawn {
            scroll: scrolls.first().copied().unwrap_or_default(),
            is_unfinished: is_unfinished || self.panels.is_unfinished(),
        }
    }

    fn draw_marks(&mut self, overlay: &mut Overlay) {
        if self.panels.matches.search.is_active {
            self.panels.matches.mark_on_map(overlay, &self.document);
        }
        let cursor = self.document.cursor();
        if cursor.selected.is_some() || self.panels.is_open(Panel::Inspector) {
            overlay.rectangle(cursor.frame(self.view()), self.view().area(), Role::Accent);
        }
        // A frame must not cut a name.
        self.document.draw_labels(overlay.buffer);
    }

    /// A wide margin would look like a fault.
    fn is_view_blank(&self, buffer: &Buffer) -> bool {
        let view = self.view();
        let cells = &buffer.content[..view.area().area() as usize];
        view.look().zoom > view.fitting_zoom() && cells.iter().all(|cell| *cell == cells[0])
    }

    fn status(&self, is_blank: bool) -> Status<'_> {
        let fault = self.document.fault().filter(|_| !self.panels.hides_map());
        let message = self.message.clone().or_else(|| fault.map(|fault| Message::Error(fault.to_owned())));
        let version = self.panels.changes.as_ref().map(|changes| if changes.shows_old { "old" } else { "new" });
        let modes = version.into_iter().chain(self.is_paused.then_some("paused")).collect();
        Status { document: &self.document, message, modes, hints: self.hints(is_blank) }
    }

    fn hints(&self, is_blank: bool) -> &'static [&'static str] {
        if is_blank {
            &["nothing here: 0 fits"]
        } else if self.panels.is_open(Panel::Inspector) && !self.document.cursor().objects(self.view()).is_empty() {
            &["Enter follows a door", "arrows move the cursor"]
        } else if self.panels.is_open(Panel::Inspector) {
            &["arrows move the cursor"]
        } else if self.panels.matches.search.is_active {
            &["n next match", "Esc clears", "Enter follows a door"]
        } else if self.panels.changes.is_some() {
            &["n next change", "Tab old/new", "c list"]
        } else if self.catalog.paths().len() > 1 || self.view().map().is_world() {
            &["f maps", "/ find", "o objects", "i inspect", "+/- zoom"]
        } else {
            &["arrows move", "+/- zoom", "/ find", "m minimap", "i inspect"]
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
