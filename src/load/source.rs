//! All that is needed to load a map, again and again.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Files, LoadOptions};
use crate::map::{Background, Map, Rgb};

pub(crate) struct Source {
    /// `None` is the built-in island.
    pub map: Option<PathBuf>,
    pub options: LoadOptions,
    pub background: Option<Backdrop>,
}

/// A background that is asked for in place of the map's own.
#[derive(Clone)]
pub(crate) enum Backdrop {
    Color(Rgb),
    Image(PathBuf),
}

pub(crate) struct Loaded {
    pub map: Map,
    pub background: Option<Background>,
}

impl Source {
    pub fn load(&self, files: &mut Files) -> Result<Loaded> {
        let map = self
            .map
            .as_ref()
            .map_or_else(|| super::island(&self.options), |path| super::load(path, &self.options, files))?;
        let background = match &self.background {
            Some(Backdrop::Image(path)) => Some(super::background(path, files)?),
            Some(Backdrop::Color(color)) => Some((*color).into()),
            None => None,
        };
        Ok(Loaded { map, background })
    }

    /// A message without the map's folder, so that it fits the status line.
    pub fn shortened(&self, message: &str) -> String {
        match self.map.as_deref().and_then(Path::parent).filter(|folder| folder.file_name().is_some()) {
            Some(folder) => message.replace(&format!("{}/", folder.display()), ""),
            None => message.to_owned(),
        }
    }
}
