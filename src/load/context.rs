//! The context holds the state that the loaders share while one map is loaded.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashSet};

use super::cache::Cache;
use super::images::{self, ImageOptions};
use super::limits::{self, Budget};
use super::place::within;
use super::reader::{Entry, Reader};
use super::{FindProject, Flatten, Loader, encoding, git, paths};
use crate::error::{Error, ErrorKind};
use crate::map::{Image, Problem, UnreadFile};

pub(super) struct LoadContext<'a> {
    pub reader: &'a dyn Reader,
    /// If this is set, images are looked for but not read, and tilesets have no pictures.
    pub skips_images: bool,
    pub cache: &'a Cache,
    pub flatten: Flatten,
    pub find_project: Option<&'a FindProject>,
    /// These budgets count what the map has used of each limit, over all its files.
    pub tiles: Budget,
    pub pixels: Budget,
    pub layers: Budget,
    /// The maps that are being drawn as another map's images, outermost first.
    pub maps_as_images: Vec<PathBuf>,
    problems: Vec<Problem>,
    pub unread_files: Vec<UnreadFile>,
    reported: HashSet<Problem>,
    images: HashMap<(PathBuf, ImageOptions), Arc<Image>>,
}

/// The file of an image that a map names. If it is not found, the path is where it should have been.
pub(super) struct ImageFile {
    pub path: PathBuf,
    pub is_found: bool,
}

impl<'a> LoadContext<'a> {
    pub fn new(reader: &'a dyn Reader, loader: &'a Loader) -> Self {
        Self {
            reader,
            skips_images: loader.skips_images,
            cache: &loader.cache,
            flatten: loader.flatten,
            find_project: loader.find_project.as_deref(),
            tiles: Budget::new(limits::TILES),
            pixels: Budget::new(limits::PIXELS),
            layers: Budget::new(limits::LAYERS),
            maps_as_images: Vec::new(),
            problems: Vec::new(),
            unread_files: Vec::new(),
            reported: HashSet::default(),
            images: HashMap::default(),
        }
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        within(path, || {
            let bytes = self.reader.read(path)?;
            ensure!(!bytes.is_empty(), "the file is empty");
            git::refuse_lfs_pointer(&bytes)?;
            Ok(bytes)
        })
    }

    pub fn read_text(&self, path: &Path) -> Result<String> {
        encoding::text_of(path, self.read(path)?)
    }

    /// Finds the file that `from` names, and reports a problem if it is missing.
    pub fn require(&mut self, from: &Path, name: &str) -> Option<PathBuf> {
        match paths::find(self.reader, from, name) {
            Ok(path) => Some(path),
            Err(expected) => {
                self.report(Problem::MissingFile(expected));
                None
            }
        }
    }

    /// Loads an image file, which is decoded once however often it is used.
    pub fn image(&mut self, path: &Path, options: ImageOptions) -> Result<Arc<Image>> {
        self.cached_image(path, options, |context| {
            let bytes = context.read(path)?;
            let extension = paths::extension(path);
            let key = context.cache.image_key((&bytes, &extension, options));
            within(path, || {
                if let Some(image) = context.cache.image(key) {
                    return context.pixels.spend(image.pixels.len() as u64).map(|()| image);
                }
                let image = Arc::new(images::decode(&bytes, &extension, options, &mut context.pixels)?);
                context.cache.keep_image(key, image.clone());
                Ok(image)
            })
        })
    }

    pub fn cached_image(
        &mut self,
        path: &Path,
        options: ImageOptions,
        make: impl FnOnce(&mut Self) -> Result<Arc<Image>>,
    ) -> Result<Arc<Image>> {
        let key = (path.to_owned(), options);
        if let Some(image) = self.images.get(&key) {
            return Ok(image.clone());
        }
        let image = make(self)?;
        self.images.insert(key, image.clone());
        Ok(image)
    }

    /// Loads an image that the file `from` names. A missing or undecodable image is reported, and gives `None`.
    pub fn named_image(&mut self, from: &Path, name: &str, options: ImageOptions) -> Result<Option<Arc<Image>>> {
        let file = self.image_file(from, name);
        self.image_if_wanted(&file, options)
    }

    /// Finds an image that the file `from` names, and reports a problem if it is missing.
    pub fn image_file(&mut self, from: &Path, name: &str) -> ImageFile {
        match self.with_image_extension(from, name).map_or_else(|| paths::find(self.reader, from, name), Ok) {
            Ok(path) => ImageFile { path, is_found: true },
            Err(path) => {
                self.report(Problem::MissingFile(path.clone()));
                ImageFile { path, is_found: false }
            }
        }
    }

    /// Loads an image, unless it is missing or images are skipped. An undecodable image is reported, and gives `None`.
    pub fn image_if_wanted(&mut self, file: &ImageFile, options: ImageOptions) -> Result<Option<Arc<Image>>> {
        if !file.is_found || self.skips_images {
            return Ok(None);
        }
        let image = self.image(&file.path, options);
        self.tolerate_file("the image", image)
    }

    /// Finds an image that is named without its extension. As in Tiled, a file of the very name goes first.
    fn with_image_extension(&self, from: &Path, name: &str) -> Option<PathBuf> {
        let file = |name: &str| {
            paths::find(self.reader, from, name).ok().filter(|path| self.reader.entry(path) == Some(Entry::File))
        };
        if images::EXTENSIONS.contains(&paths::extension(name.as_ref()).as_str()) || file(name).is_some() {
            return None;
        }
        images::EXTENSIONS.iter().find_map(|extension| file(&format!("{name}.{extension}")))
    }

    /// Turns a fault in one part of the map into a problem, so that it costs only that part. A limit still stops the
    /// whole load.
    pub fn tolerate<T>(&mut self, part: &str, result: Result<T>) -> Result<Option<T>> {
        match result.map_err(|error| Error::from_chain(&error)) {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.kind() == ErrorKind::OverLimit => Err(error.into()),
            Err(error) => {
                self.not_drawn(format!("{part} {error}"));
                Ok(None)
            }
        }
    }

    /// Turns a file that does not load into a problem, as [`Self::tolerate`] does. The file counts as broken, unless it
    /// is in a format that is not read.
    pub fn tolerate_file<T>(&mut self, part: &str, result: Result<T>) -> Result<Option<T>> {
        match result.map_err(|error| Error::from_chain(&error)) {
            Err(error) if !matches!(error.kind(), ErrorKind::OverLimit | ErrorKind::Unsupported) => {
                let path = error.file().map(Path::to_owned).unwrap_or_default();
                self.report(Problem::BrokenFile { path, message: error.to_string() });
                Ok(None)
            }
            result => {
                if let Some(path) = result.as_ref().err().and_then(Error::file) {
                    self.note_unread(path);
                }
                self.tolerate(part, result.map_err(Into::into))
            }
        }
    }

    fn note_unread(&mut self, path: &Path) {
        let Ok(mut bytes) = self.reader.read(path) else { return };
        bytes.retain(|&byte| byte != b'\r');
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.unread_files.push(UnreadFile { name, digest: foldhash::quality::FixedState::default().hash_one(bytes) });
    }

    pub fn not_drawn(&mut self, what: String) {
        self.report(Problem::NotDrawn(what));
    }

    pub fn report(&mut self, problem: Problem) {
        if self.reported.insert(problem.clone()) {
            self.problems.push(problem);
        }
    }

    pub fn has_problems(&self) -> bool {
        !self.problems.is_empty()
    }

    /// Returns each problem once, in the order in which they came up.
    pub fn into_problems(self) -> Vec<Problem> {
        self.problems
    }
}
