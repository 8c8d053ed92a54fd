//! What was left out when a map was loaded.

use std::path::PathBuf;

/// Something that did not stop a map from opening.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Problem {
    /// A file that the map needs is not there. Placeholders stand in for it.
    MissingFile(PathBuf),
    /// The map uses something that is not drawn as its editor draws it.
    NotDrawn(String),
}

impl std::fmt::Display for Problem {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::MissingFile(path) => write!(formatter, "missing file: {}", path.display()),
            Self::NotDrawn(what) => write!(formatter, "not drawn: {what}"),
        }
    }
}

/// A line of a text file that is not part of its map, such as a title.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SkippedLine {
    /// From 1.
    #[serde(rename = "line")]
    pub number: usize,
    /// Its start.
    pub text: String,
}
