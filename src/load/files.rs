//! The files that make up one map: finding them, reading them within limits, and remembering which they were.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};

use super::limits::{self, Budget};
use super::{images, memory};
use crate::map::{Image, Problem, Rgb};

pub(crate) struct Files {
    /// Every path that was read or looked for. A change to any of them may change the map.
    pub touched: BTreeSet<PathBuf>,
    pub tiles: Budget,
    pub pixels: Budget,
    pub layers: Budget,
    pub(super) problems: Vec<Problem>,
    reported: HashSet<Problem>,
    images: HashMap<(PathBuf, Option<Rgb>), Arc<Image>>,
    bundled: &'static [(&'static str, &'static [u8])],
}

impl Default for Files {
    fn default() -> Self {
        Self::with_bundled(&[])
    }
}

impl Files {
    /// The named files come from memory.
    pub fn with_bundled(bundled: &'static [(&'static str, &'static [u8])]) -> Self {
        Self {
            touched: BTreeSet::new(),
            tiles: Budget::new(limits::TILES),
            pixels: Budget::new(limits::PIXELS),
            layers: Budget::new(limits::LAYERS),
            problems: Vec::new(),
            reported: HashSet::default(),
            images: HashMap::default(),
            bundled,
        }
    }

    fn bundled(&self, path: &Path) -> Option<&'static [u8]> {
        self.bundled.iter().find(|(name, _)| Path::new(name) == path).map(|(_, bytes)| *bytes)
    }

    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        if let Some(bytes) = self.bundled(path) {
            return Ok(bytes.to_vec());
        }
        self.touched.insert(path.to_owned());
        within(path, || {
            // Asked before opening, since opening a pipe waits for its writer.
            let metadata = fs::metadata(path)?;
            ensure!(!metadata.is_dir(), "this is a folder, not a file");
            ensure!(metadata.is_file(), "this is a device, pipe or socket, not a file");
            ensure!(metadata.len() > 0, "the file is empty");
            limits::FILE_BYTES.check(metadata.len())?;
            let mut bytes = Vec::new();
            memory::reserve(&mut bytes, metadata.len() as usize + 1)?;
            fs::File::open(path)?.take(limits::FILE_BYTES.most).read_to_end(&mut bytes)?;
            Ok(bytes)
        })
    }

    pub fn read_text(&mut self, path: &Path) -> Result<String> {
        text(self.read(path)?)
    }

    /// An image, with the pixels of colour `key` made clear.
    pub fn image(&mut self, path: &Path, key: Option<Rgb>) -> Result<Arc<Image>> {
        let name = (fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()), key);
        if let Some(image) = self.images.get(&name) {
            return Ok(image.clone());
        }
        let bytes = self.read(path)?;
        let image = Arc::new(within(path, || {
            images::decode(
                &bytes,
                &extension(path),
                images::ImageOptions { color_key: key, frame_grid_width: None },
                &mut self.pixels,
            )
        })?);
        self.images.insert(name, image.clone());
        Ok(image)
    }

    /// An image that the file `from` names, unless it is missing.
    pub fn named_image(&mut self, from: &Path, name: &str, key: Option<Rgb>) -> Result<Option<Arc<Image>>> {
        self.require(from, name).map(|path| self.image(&path, key)).transpose()
    }

    /// As [`Self::find`], and a file that is not there is a problem.
    pub fn require(&mut self, from: &Path, name: &str) -> Option<PathBuf> {
        self.find(from, name).map_err(|path| self.report(Problem::MissingFile(path))).ok()
    }

    /// The file that `from` names, or else where it should have been. Names may have been saved on Windows:
    /// with backslashes, in another letter case, or from a drive letter.
    pub fn find(&mut self, from: &Path, name: &str) -> Result<PathBuf, PathBuf> {
        let (folder, name) = (from.parent().unwrap_or(Path::new("")), name.replace('\\', "/"));
        let on_a_drive = matches!(name.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
        let expected = if on_a_drive { PathBuf::from(&name) } else { folder.join(&name) };
        if self.bundled(&expected).is_some() {
            return Ok(expected);
        }
        self.touched.insert(expected.clone());
        let found = if on_a_drive {
            let tails = name.match_indices('/').map(|(at, _)| &name[at + 1..]);
            tails.flat_map(|tail| [tail.to_owned(), format!("../{tail}")]).find_map(|tail| in_any_case(folder, &tail))
        } else {
            in_any_case(folder, &name)
        };
        found.ok_or(expected)
    }

    pub fn not_drawn(&mut self, what: String) {
        self.report(Problem::NotDrawn(what));
    }

    pub fn report(&mut self, problem: Problem) {
        if self.reported.insert(problem.clone()) {
            self.problems.push(problem);
        }
    }
}

fn in_any_case(folder: &Path, name: &str) -> Option<PathBuf> {
    Path::new(name).components().try_fold(folder.to_owned(), |path, part| {
        let exact = path.join(part);
        let Component::Normal(part) = part else { return Some(exact) };
        if exact.exists() {
            return Some(exact);
        }
        let wanted = part.to_string_lossy().to_lowercase();
        let names = names_in(&path).ok()?;
        names.into_iter().find(|name| name.to_lowercase() == wanted).map(|name| path.join(name))
    })
}

/// The names in a folder, sorted.
pub(super) fn names_in(folder: &Path) -> std::io::Result<Vec<String>> {
    let entries = fs::read_dir(Path::new(".").join(folder))?;
    let mut names: Vec<String> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    names.sort();
    Ok(names)
}

pub(super) fn text(mut bytes: Vec<u8>) -> Result<String> {
    Ok(match encoding_rs::UTF_8.decode(&bytes).0 {
        Cow::Owned(text) => text,
        // Already UTF-8, and perhaps large: keep its memory.
        Cow::Borrowed(text) => {
            bytes.drain(..bytes.len() - text.len());
            String::from_utf8(bytes)?
        }
    })
}

/// Puts a file's name before any error from `work`.
pub(super) fn within<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().with_context(|| path.display().to_string())
}

/// `file:line` for a byte of the file's text.
pub(super) fn place(path: &Path, text: &str, offset: usize) -> String {
    let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    format!("{}:{line}", path.display())
}

/// The start of a text that may be long, for a message.
pub(super) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(24).collect();
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
