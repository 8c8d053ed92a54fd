//! The line above a list that the user types into.

use crossterm::event::{Event, KeyCode, KeyModifiers};
use ratatui::layout::Rect;

use super::overlay::{Overlay, Role};
use crate::text::columns;

const MOST_BYTES: usize = 200;

pub(super) struct TextField {
    pub text: String,
    is_edited: bool,
    /// What to type, shown while nothing is typed. The first that fits is used.
    hints: &'static [&'static str],
}

impl TextField {
    pub fn new(hints: &'static [&'static str]) -> Self {
        Self { text: String::new(), is_edited: false, hints }
    }

    pub fn set(&mut self, text: String) {
        self.text = text;
        self.is_edited = true;
    }

    /// Whether anything was typed since the last call.
    pub fn take_edit(&mut self) -> bool {
        std::mem::take(&mut self.is_edited)
    }

    /// Applies an event to the text, and returns whether the event was typing. Shortcuts such as Ctrl-C are not.
    pub fn edit(&mut self, event: &Event) -> bool {
        match event {
            // A pasted line break must not act as Enter.
            Event::Paste(text) => self.text.extend(text.trim().chars().map(|c| if c.is_control() { ' ' } else { c })),
            Event::Key(key) if !key.is_release() => {
                let is_shortcut = key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::SUPER);
                match key.code {
                    KeyCode::Char('u') if is_shortcut => self.text.clear(),
                    KeyCode::Char(letter) if !is_shortcut => self.text.push(letter),
                    KeyCode::Backspace => drop(self.text.pop()),
                    _ => return false,
                }
            }
            _ => return false,
        }
        self.text.truncate(self.text.floor_char_boundary(MOST_BYTES));
        self.is_edited = true;
        true
    }

    /// Draws the field. The end of what was typed stays in view, with a cursor after it.
    pub fn draw(&self, overlay: &mut Overlay, row: Rect) {
        const PROMPT: &str = "> ";
        let room = usize::from(row.width).saturating_sub(PROMPT.len() + 1);
        let mut ends = self.text.char_indices().map(|(start, _)| &self.text[start..]);
        let shown = ends.find(|end| columns(end) <= room).unwrap_or_default();
        let hint = self.hints.iter().find(|hint| self.text.is_empty() && hint.len() <= room).unwrap_or(&"");
        let line = overlay.span(PROMPT, Role::Accent)
            + overlay.span(shown, Role::Plain)
            + overlay.span(" ", Role::Selected)
            + overlay.span(hint, Role::Dim);
        overlay.cover(row, line);
    }
}
