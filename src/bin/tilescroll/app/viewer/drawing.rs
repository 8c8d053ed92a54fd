//! The viewer's state as a frame: the map, the marks on it, the panels and the status line.

use tilescroll::runtime::Frame;

use super::Viewer;
use crate::app::overlay::{Overlay, Role};
use crate::app::panels::Panel;
use crate::app::status::{Message, Status};

impl Viewer {
    pub(super) fn draw_all(&mut self, frame: &mut Frame) {
        let screen = frame.area();
        let hides_map = self.panels.hides_map();
        let is_blank = !hides_map && self.document.draw(frame).is_blank;
        self.document.forget_cursor_out_of_view();
        let mut overlay = Overlay::new(frame, self.document.view().look());
        if !hides_map {
            self.draw_marks(&mut overlay);
        }
        self.panels.draw(&mut overlay, &self.document, &self.catalog);

        // A blank view gets a hint, but not when the whole map fits: a wide margin around the map is no fault.
        let status = self.status(is_blank && self.view().look().zoom > self.view().fitting_zoom());
        // With no status line, an error borrows the last row.
        let has_own_row = self.view().area() != screen && !hides_map;
        let shows_status = has_own_row || matches!(status.message, Some(Message::Error(_)));
        let status_rows = shows_status.then(|| status.draw(&mut overlay, screen));
        self.panels.areas().chain(status_rows).for_each(|area| frame.send_first(area));
    }

    fn draw_marks(&mut self, overlay: &mut Overlay) {
        if self.panels.matches.search.is_active {
            self.panels.matches.mark_on_map(overlay, &self.document);
        }
        let cursor = self.document.cursor();
        if cursor.selected.is_some() || self.panels.is_open(Panel::Inspector) {
            overlay.rectangle(cursor.frame(self.view()), self.view().area(), Role::Accent);
        }
        // Labels are drawn again, so that no frame cuts a name.
        self.document.draw_labels(overlay.buffer());
    }

    fn status(&self, is_blank: bool) -> Status<'_> {
        let fault = self.document.fault().filter(|_| !self.panels.hides_map());
        let message = self.message.clone().or_else(|| fault.map(|fault| Message::Error(fault.to_owned())));
        let version = self.panels.changes.as_ref().map(|changes| if changes.shows_old { "old" } else { "new" });
        let marks = self.panels.changes.as_ref().and_then(|changes| (!changes.shows_marks).then_some("no marks"));
        let modes = version.into_iter().chain(marks).chain(self.is_paused.then_some("paused")).collect();
        Status { document: &self.document, catalog: &self.catalog, message, modes, hints: self.hints(is_blank) }
    }

    fn hints(&self, is_blank: bool) -> &'static [&'static str] {
        let is_inspecting = self.panels.is_open(Panel::Inspector);
        // A cursor that is not framed passes over doors as the view scrolls, and each change of hint would cost bytes.
        let has_cursor = is_inspecting || self.document.cursor().selected.is_some();
        let is_on_door = has_cursor && !self.panels.doors.at_cursor(&self.document).is_empty();
        if is_blank {
            &["nothing here: 0 fits"]
        } else if is_inspecting && is_on_door {
            &["Enter takes the door", "arrows move the cursor"]
        } else if is_inspecting {
            &["arrows move the cursor"]
        } else if self.panels.matches.search.is_active && is_on_door {
            &["Enter takes the door", "n next match", "Esc clears"]
        } else if self.panels.matches.search.is_active {
            &["n next match", "Esc clears"]
        } else if is_on_door {
            &["Enter takes the door", "e doors"]
        } else if self.panels.changes.as_ref().is_some_and(|changes| !changes.shows_marks) {
            &["x shows them", "n next change", "Tab old/new"]
        } else if self.panels.changes.is_some() && self.catalog.paths().len() > 1 {
            &["n next change", "f maps", "Tab old/new", "c list", "x hides marks"]
        } else if self.panels.changes.is_some() {
            &["n next change", "Tab old/new", "c list", "x hides marks"]
        } else if self.catalog.paths().len() > 1 || self.view().map().is_world() {
            &["f maps", "/ find", "e doors", "o objects", "i inspect", "+/- zoom"]
        } else {
            &["arrows move", "+/- zoom", "/ find", "m minimap", "i inspect"]
        }
    }
}
