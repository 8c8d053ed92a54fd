//! This module turns the offsets in a text into line numbers.

use std::cell::Cell;

/// A counter for one text. It goes on from the last offset, so offsets in the file's order cost one pass in all.
#[derive(Default)]
pub(super) struct LineCounter {
    offset: Cell<usize>,
    /// This many line feeds come before the offset.
    line_feeds: Cell<usize>,
}

impl LineCounter {
    /// Returns the line, counted from 1, that holds a byte of the text.
    pub fn of_byte(&self, text: &str, offset: usize) -> usize {
        let offset = offset.min(text.len());
        let last = self.offset.replace(offset);
        let between = memchr::memchr_iter(b'\n', &text.as_bytes()[last.min(offset)..last.max(offset)]).count();
        self.line_feeds.update(|before| if offset < last { before - between } else { before + between });
        self.line_feeds.get() + 1
    }

    /// Returns the line of the brace that opens a JSON object, given the offset of the object's first key.
    pub fn of_json_object(&self, text: &str, first_key: usize) -> usize {
        self.of_byte(text, text[..first_key].trim_end().len())
    }
}
