//! Going through doors. They are learned on another thread, and only once the user shows an interest in objects.

use std::sync::Arc;

use super::Viewer;
use super::jumps::{Awaited, Destination};
use crate::app::panels::{Goal, ListKind, Panel, Passage};
use crate::app::status::Message;
use crate::doors::Doors;
use crate::source::worker::Job;

const LIST: Panel = Panel::List(ListKind::Doors);

impl Viewer {
    /// Starts to learn the doors if they may soon be needed.
    pub(super) fn survey_doors(&mut self) {
        let is_interested = self.document.cursor().selected.is_some()
            || self.panels.is_open(Panel::Inspector)
            || self.panels.is_open(LIST)
            || matches!(self.awaited, Some(Awaited::Doors));
        if is_interested {
            self.jobs.extend(self.panels.doors.survey(&self.document).map(Job::Doors));
        }
    }

    pub(super) fn receive_doors(&mut self, survey_number: u64, doors: Arc<Doors>) {
        if !self.panels.doors.receive(survey_number, doors) {
            return;
        }
        if self.panels.is_open(LIST) {
            self.panels.doors.list_all(&self.document, &self.catalog);
        }
        if self.awaited.take_if(|awaited| matches!(awaited, Awaited::Doors)).is_some() {
            self.message = None;
            if self.panels.is_open(LIST) { self.choose_door() } else { self.follow_door() }
        }
    }

    /// Returns whether the doors are known. If not, the key is obeyed once they are.
    fn has_doors(&mut self) -> bool {
        if !self.panels.doors.is_known() && self.document.map_index().is_some() {
            self.awaited = Some(Awaited::Doors);
            self.message = Some(Message::note("looking for doors"));
        }
        self.panels.doors.is_known()
    }

    /// Follows the selected door, or else the one under the cursor. If it could lead to several places, those are listed.
    pub(super) fn follow_door(&mut self) {
        if !self.has_doors() {
            return;
        }
        let mut passages = self.panels.doors.passages_at_cursor(&self.document, &self.catalog);
        if passages.len() > 1 {
            self.panels.doors.list_choices(passages);
            return self.panels.open(LIST);
        }
        match passages.pop() {
            Some(Passage { goal: Some(goal), fault, .. }) => self.go_through(goal, fault),
            Some(Passage { fault, note, .. }) => self.message = fault.map(Message::Error).or(note.map(Message::Note)),
            None => {
                self.message = Some(match self.document.cursor().objects(self.view()).first() {
                    Some((_, object)) => Message::Note(format!("{} is no door: e lists the doors", object.label())),
                    None => Message::note("there is no door here: e lists the doors"),
                });
            }
        }
    }

    /// Goes where the list's selected row leads. For a dead door, that is the door itself.
    pub(super) fn choose_door(&mut self) {
        if self.has_doors()
            && let Some(passage) = self.panels.doors.rows().get(self.panels.doors.list.selected()).cloned()
        {
            self.panels.close(LIST);
            self.go_through(passage.goal.unwrap_or(passage.door), passage.fault);
            if let Some(note) = passage.note {
                self.message = Some(Message::Note(note));
            }
        }
    }

    fn go_through(&mut self, goal: Goal, fault: Option<String>) {
        self.jump(goal.map, Destination::ThroughDoor(goal, fault));
    }

    pub(super) fn arrive_through_door(&mut self, goal: Goal, fault: Option<String>) {
        match goal.location {
            Some(location) if location.level < self.view().map().levels().len() => self.document.go_to(location, true),
            _ if self.view().map().is_world() && goal.level < self.view().map().levels().len() => {
                self.document.show_something(Some(goal.level));
            }
            _ => {}
        }
        self.message = Some(match (fault, goal.location) {
            (Some(fault), _) => Message::Error(fault),
            (None, Some(_)) => Message::note("Backspace goes back"),
            (None, None) => Message::note("the door names no place here"),
        });
    }
}
