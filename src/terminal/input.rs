//! Describes what the user has done, in crossterm's types.

use crossterm::event::{Event, KeyCode, KeyEvent};

/// An input is a key, a mouse event, pasted text, a new size, or a change of focus.
///
/// ```
/// use tilescroll::link::Input;
///
/// fn quits(input: &Input) -> bool {
///     input.as_shortcut().as_key_press_event().is_some_and(|key| key.code.is_char('q'))
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// This is the event as it was typed. Use it for text.
    pub event: Event,
    /// For a letter that is not ASCII, this is the character that the same key has on a US keyboard, where that is
    /// known.
    pub us_layout_char: Option<char>,
    /// This is the key's own character, if kitty's protocol has reported a key that typed another, as `1` types `!`.
    pub(crate) unshifted: Option<char>,
}

impl Input {
    /// Returns the event to look up among key bindings, so that they work on any layout: on a Russian one, `й` is `q`.
    pub fn as_shortcut(&self) -> Event {
        match (&self.event, self.us_layout_char) {
            (Event::Key(key), Some(letter)) => Event::Key(KeyEvent { code: KeyCode::Char(letter), ..*key }),
            (event, _) => event.clone(),
        }
    }
}

impl From<Event> for Input {
    fn from(event: Event) -> Self {
        Self { event, us_layout_char: None, unshifted: None }
    }
}
