//! The one error type of the library.

use std::fmt;
use std::path::{Path, PathBuf};

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and where. It prints as `file:line: cause`.
///
/// ```
/// let error = tilescroll::Map::open("nowhere.tmx").unwrap_err();
/// assert_eq!(error.file(), Some("nowhere.tmx".as_ref()));
/// assert_eq!(error.kind(), tilescroll::ErrorKind::Unreadable);
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    cause: String,
    /// Where the fault is, then where that file is used, and so on out to the file that was opened.
    places: Vec<Place>,
}

/// The sorts of [`Error`] that a program may want to treat differently.
///
/// ```
/// use tilescroll::{ErrorKind, Rgb};
///
/// assert_eq!("no colour".parse::<Rgb>().unwrap_err().kind(), ErrorKind::Invalid);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file is damaged or ambiguous, or an argument is out of range.
    Invalid,
    /// A file does not exist, or cannot be read.
    Unreadable,
    /// The map is larger than one of the documented limits.
    OverLimit,
    /// The file's format is recognised, but not supported.
    Unsupported,
    /// The file is a tileset, and was opened as a map.
    NotAMap,
    /// The tileset is a sheet, and the size of its tiles was not given.
    NeedsTileSize,
}

/// Where an error is: a file, and the line if the file is text.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub file: PathBuf,
    pub line: Option<usize>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), places: Vec::new() }
    }

    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    /// The kind of error, for programs that treat some kinds differently.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The error's message, without the file and the line.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// The file that is at fault.
    pub fn file(&self) -> Option<&Path> {
        self.places.first().map(|place| place.file.as_path())
    }

    /// The line at fault in the faulty file, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.places.first()?.line
    }

    /// The files through which the faulty one was reached, ending with the one that was opened.
    pub fn used_by(&self) -> impl Iterator<Item = &Path> {
        self.places.iter().skip(1).map(|place| place.file.as_path())
    }

    /// Adds a file and line to the error's trace. Of successive places in one file only the first is kept, since it is
    /// the most exact.
    pub(crate) fn at(mut self, place: Place) -> Self {
        if self.places.last().is_none_or(|last| last.file != place.file) {
            self.places.push(place);
        }
        self
    }

    /// Converts an anyhow chain, in which the loaders pass errors up. An `Error` in the chain keeps its kind and its
    /// places, and all the chain's messages are joined into the cause.
    pub(crate) fn from_chain(chain: &anyhow::Error) -> Self {
        let own = |link: &(dyn std::error::Error + 'static)| link.downcast_ref::<Self>().cloned();
        let causes = chain.chain().map(|link| own(link).map_or_else(|| link.to_string(), |error| error.cause));
        let cause = Vec::from_iter(causes).join(": ");
        Self { cause, ..chain.chain().find_map(own).unwrap_or(Self::invalid("")) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.file.display())?;
        self.line.map_or(Ok(()), |line| write!(formatter, ":{line}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.places.first() {
            write!(formatter, "{place}: ")?;
        }
        formatter.write_str(&self.cause)?;
        self.places.iter().skip(1).try_for_each(|place| write!(formatter, " (used by {place})"))
    }
}

impl std::error::Error for Error {}

/// Lets a [`Reader`](crate::load::Reader) pass on I/O errors with `?`. Their kind is [`ErrorKind::Unreadable`].
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Unreadable, error.to_string())
    }
}
