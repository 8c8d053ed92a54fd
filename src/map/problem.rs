//! These types record what was left out when a map was loaded.

use std::path::{Path, PathBuf};

/// A problem is a fault that did not stop a map from opening.
///
/// ```
/// use tilescroll::{Map, Problem};
///
/// let map = Map::from_memory("glade.tmx", &[("glade.tmx", &std::fs::read("maps/glade/glade.tmx")?)])?;
/// assert_eq!(map.problems(), [Problem::MissingFile("tiles.tsx".into())]);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Problem {
    /// A file that the map needs is not there. Placeholders stand in for it.
    MissingFile(PathBuf),
    /// A file that the map needs is there, but is damaged or cannot be read. Placeholders stand in for it.
    BrokenFile {
        /// The fault is in this file.
        path: PathBuf,
        /// The message gives the file, the line if there is one, and the cause.
        message: String,
    },
    /// The map uses something that is not drawn as its editor draws it.
    NotDrawn(String),
}

impl Problem {
    /// Returns the file that is missing or broken, if that is the problem.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::MissingFile(path) | Self::BrokenFile { path, .. } => Some(path),
            Self::NotDrawn(_) => None,
        }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::MissingFile(path) => write!(formatter, "missing file: {}", path.display()),
            Self::BrokenFile { message, .. } => write!(formatter, "broken file: {message}"),
            Self::NotDrawn(what) => write!(formatter, "not drawn: {what}"),
        }
    }
}

/// A line of a text file that is not part of its map, such as a title.
///
/// ```
/// let map = tilescroll::Map::from_memory("a.txt", &[("a.txt", b"The cellar\n1,2,3\n4,5,6\n7,8,9\n")])?;
/// assert_eq!(map.skipped_lines()[0].text, "The cellar");
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SkippedLine {
    /// The line's number counts from 1.
    #[serde(rename = "line")]
    pub number: usize,
    /// The text is the start of the line.
    pub text: String,
}

/// A file that a map names, in a format that is not read, such as SVG. Only its bytes can be compared.
#[derive(Clone, Debug)]
pub(crate) struct UnreadFile {
    /// This is the name without the folder.
    pub name: String,
    /// This hash of the bytes leaves out carriage returns, so that line ends are no change.
    pub digest: u64,
}
