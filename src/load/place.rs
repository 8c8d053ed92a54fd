//! Says where in a file an error is.

use std::path::Path;

use anyhow::Result;

use super::lines::LineCounter;
use crate::error::{Error, Place};

impl Place {
    pub fn file(file: &Path) -> Self {
        Self { file: file.to_owned(), line: None }
    }

    pub fn line(file: &Path, line: usize) -> Self {
        Self { file: file.to_owned(), line: Some(line) }
    }

    /// Returns the place of the line that holds a byte of the file's text.
    pub fn offset(file: &Path, text: &str, offset: usize) -> Self {
        Self::line(file, LineCounter::default().of_byte(text, offset))
    }

    pub fn error(self, cause: impl std::fmt::Display) -> anyhow::Error {
        Error::invalid(cause.to_string()).at(self).into()
    }
}

pub(super) trait Locate<T> {
    /// Gives an error its place. If it has one in another file already, this place is where that file is used.
    fn at(self, place: impl FnOnce() -> Place) -> Result<T>;
}

impl<T, E: Into<anyhow::Error>> Locate<T> for Result<T, E> {
    fn at(self, place: impl FnOnce() -> Place) -> Result<T> {
        self.map_err(|error| {
            let error = error.into();
            let mut place = place();
            place.line = place.line.or(error.downcast_ref::<serde_json::Error>().map(serde_json::Error::line));
            Error::from_chain(&error).at(place).into()
        })
    }
}

/// Names a file in any error from `work`.
pub(super) fn within<T>(file: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().at(|| Place::file(file))
}

/// Quotes the start of a long text for a message.
pub(super) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(24).collect();
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}
