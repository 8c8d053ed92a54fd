//! The viewer as the library's frame loop sees it, and its traffic with the threads that read the disk.

use crossterm::event::{KeyEvent, KeyModifiers};
use tilescroll::geometry::{MapCell, Vector};
use tilescroll::link::{Input, Link};
use tilescroll::runtime::{App, Frame, Movement, Outcome};

use super::Viewer;
use crate::app::keymap::{self, Command, Stride};
use crate::app::panels::Panel;
use crate::source::worker::Job;

/// The most events that are kept while a map loads. Any more would come from a held key, and are dropped.
const MOST_TYPED_AHEAD: usize = 256;

impl App for Viewer {
    fn handle(&mut self, input: &Input, link: &mut Link) -> Outcome {
        let command = input.as_shortcut().as_key_press_event().and_then(keymap::command_for);
        if command == Some(Command::Cancel) && self.give_up_opening() {
            return Outcome::Changed;
        }
        if self.awaited.is_none() || self.is_stopped_by(input) {
            return self.obey(input, link);
        }
        if self.typed_ahead.len() < MOST_TYPED_AHEAD {
            self.typed_ahead.push_back(input.clone());
        }
        Outcome::Unchanged
    }

    fn draw(&mut self, frame: &mut Frame) {
        self.draw_all(frame);
    }

    fn movement(&self, key: KeyEvent) -> Option<Movement> {
        // A release is looked up in the plain keymap, since a held key may be let go after a panel has taken the keys.
        let command = if key.is_release() {
            keymap::command_for(key)
        } else {
            self.command_for(key).filter(|_| self.can_scroll())
        };
        match command? {
            Command::Move(direction, Stride::Cell) => Some(Movement::Glide(direction)),
            Command::Move(direction, _) => Some(Movement::Leap(direction)),
            _ => None,
        }
    }

    fn step(&mut self, by: Vector<MapCell>) -> Outcome {
        if !self.can_scroll() {
            return Outcome::Unchanged;
        }
        let before = (self.view().camera(), self.document.cursor().pixel);
        self.document.scroll(by);
        let has_moved = before != (self.view().camera(), self.document.cursor().pixel);
        if self.message.take().is_some() || has_moved { Outcome::Changed } else { Outcome::Unchanged }
    }

    fn poll(&mut self, link: &mut Link) -> Outcome {
        let mut has_changed = self.follow_terminal(link);
        while let Some(report) = self.worker.as_ref().and_then(|worker| worker.reports.try_recv().ok()) {
            self.receive(report);
            has_changed = true;
        }
        while self.awaited.is_none()
            && let Some(input) = self.typed_ahead.pop_front()
        {
            if let request @ Outcome::Request(_) = self.obey(&input, link) {
                return request;
            }
            has_changed = true;
        }
        self.start_jobs();
        if has_changed { Outcome::Changed } else { Outcome::Unchanged }
    }

    fn is_paused(&self) -> bool {
        self.is_paused
    }

    fn speed(&self) -> f64 {
        self.speed
    }
}

impl Viewer {
    /// Whether the movement keys scroll the view, rather than going to a panel or waiting for a map.
    fn can_scroll(&self) -> bool {
        self.awaited.is_none() && !self.panels.takes_typing() && !self.panels.is_open(Panel::Inspector)
    }

    /// Whether a key is obeyed at once while a map or a match is awaited. A plain `q` may be part of a name, so it
    /// waits its turn. Esc gives up on a search.
    fn is_stopped_by(&mut self, input: &Input) -> bool {
        let Some(key) = input.as_shortcut().as_key_press_event() else { return false };
        match keymap::command_for(key) {
            Some(Command::Request(_)) => key.modifiers == KeyModifiers::CONTROL,
            Some(Command::Cancel) if !self.typed_ahead.iter().any(|input| input.event.is_key_press()) => {
                self.awaited.take().is_some()
            }
            _ => false,
        }
    }

    fn start_jobs(&mut self) {
        self.update_lists();
        self.survey_doors();
        // No preview is asked for while a map is being opened, since the worker does only its newest job.
        if self.panels.hides_map() && self.awaited.is_none() {
            self.jobs.extend(self.panels.maps.follow_selection(&self.document).map(Job::Preview));
        }
        for job in self.jobs.drain(..) {
            if let Some(worker) = &self.worker {
                worker.start(job);
            }
        }
    }
}
