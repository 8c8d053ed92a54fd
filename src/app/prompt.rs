//! The line that the user types a place into.

use crossterm::event::{Event, KeyCode, KeyModifiers};

const MOST_BYTES: usize = 200;

#[derive(Default)]
pub(super) struct Prompt {
    /// `None` while the prompt is closed.
    typed: Option<String>,
    last_query: Option<String>,
}

impl Prompt {
    pub fn open(&mut self) {
        self.typed = Some(String::new());
    }

    pub fn typed(&self) -> Option<&str> {
        self.typed.as_deref()
    }

    /// Whether an event is typing. Shortcuts such as Ctrl-C keep their meaning.
    pub fn takes(&self, event: &Event) -> bool {
        let is_typing = match event {
            Event::Key(key) => {
                let has_control = key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::SUPER);
                let is_shortcut = has_control && matches!(key.code, KeyCode::Char(letter) if letter != 'u');
                !key.is_release() && !is_shortcut
            }
            Event::Paste(_) => true,
            _ => false,
        };
        is_typing && self.typed.is_some()
    }

    /// Returns the query when Enter ends it. With nothing typed, that is the last one again.
    pub fn edit(&mut self, event: &Event) -> Option<String> {
        let typed = self.typed.as_mut()?;
        if let Event::Paste(text) = event {
            // A pasted line break must not act as Enter.
            typed.extend(text.trim().chars().map(|character| if character.is_control() { ' ' } else { character }));
        }
        if let Event::Key(key) = event {
            match key.code {
                KeyCode::Char('u') if key.modifiers.contains(KeyModifiers::CONTROL) => typed.clear(),
                KeyCode::Char(letter) => typed.push(letter),
                KeyCode::Backspace => drop(typed.pop()),
                KeyCode::Esc => {
                    self.typed = None;
                    return None;
                }
                KeyCode::Enter => return self.submit(),
                _ => {}
            }
        }
        typed.truncate(typed.floor_char_boundary(MOST_BYTES));
        None
    }

    fn submit(&mut self) -> Option<String> {
        if let Some(query) = self.typed.take().filter(|typed| !typed.trim().is_empty()) {
            self.last_query = Some(query);
        }
        self.last_query.clone()
    }
}
