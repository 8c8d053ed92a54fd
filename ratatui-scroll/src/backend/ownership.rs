//! Whether the program has the whole screen. Shifting moves whole rows, so it would spoil anyone else's text.
//!
//! ratatui does not tell a backend its viewport, but its calls give that away. For a full screen it asks for the size
//! when the `Terminal` is made, and again before each frame. For an inline viewport it also appends lines. For a
//! fixed one it does neither.

use std::cell::Cell;

use ratatui_core::layout::Size;

#[derive(Default)]
pub(super) struct Ownership {
    /// The last answer, and how many there have been since the last frame. `Backend::size` cannot change its backend, hence the cells.
    size: Cell<Size>,
    answers: Cell<u8>,
    /// `None` until the first frame.
    is_whole: Option<bool>,
}

impl Ownership {
    pub fn note_size(&self, size: Size) {
        self.size.set(size);
        self.answers.set(self.answers.get().saturating_add(1));
    }

    pub fn share(&mut self) {
        self.is_whole = Some(false);
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole == Some(true)
    }

    /// The size of the screen, if all of it is the program's.
    pub fn size_for_frame(&mut self, given_size: Option<Size>) -> Option<Size> {
        let answers = self.answers.take();
        let is_whole = *self.is_whole.get_or_insert(given_size.is_some() || answers >= 2);
        given_size.or((answers > 0).then(|| self.size.get())).filter(|_| is_whole)
    }
}
