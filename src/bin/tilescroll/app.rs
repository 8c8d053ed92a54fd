//! The viewer. This file connects it to the process's terminal and files, and none of its submodules does I/O.

mod cursor;
mod document;
mod first_view;
mod history;
mod keymap;
mod levels;
mod list;
mod overlay;
mod panels;
mod pointer;
mod screen;
mod search;
mod status;
#[cfg(test)]
mod tests;
mod text_field;
mod thumbnail;
mod viewer;
mod zoom;

use std::sync::Arc;

use anyhow::Result;
use tilescroll::Camera;
use tilescroll::Look;
use tilescroll::geometry::TilePos;
use tilescroll::link::LinkOptions;
use tilescroll::link::Session;
use tilescroll::map::Problem;

use self::viewer::Viewer;
use crate::source::Catalog;
use crate::source::worker::{Shown, Store, Watch, Worker};

/// What the command line has chosen.
pub(crate) struct Settings {
    pub look: Look,
    pub link: LinkOptions,
    /// Whether the zoom starts out fitted to the screen.
    pub fits: bool,
    /// The cell at the top left of each map when it is first opened.
    pub corner: Option<Camera>,
    pub start: Start,
    /// The scrolling speed while a key is held, in columns a second.
    pub speed: f64,
    pub has_status: bool,
    /// The properties that are doors. With none, the doors are learned from the maps.
    pub door_properties: Vec<String>,
}

/// What is on the screen first.
#[derive(Clone)]
pub(crate) enum Start {
    /// A part of the map that has something to look at.
    Anywhere,
    Center(TilePos),
    /// The first match of this text.
    Search(String),
    /// The list of maps.
    List,
    FirstChange,
}

/// The viewer shows the maps of a catalog.
pub(crate) struct Content {
    pub catalog: Catalog,
    /// This map is loaded already. It comes with its index.
    pub open: Option<(usize, Shown)>,
}

/// Where more maps come from.
pub(crate) struct Files {
    pub store: Arc<dyn Store>,
    /// Watches the files of the map that was opened at the start.
    pub watch: Option<Watch>,
}

/// Runs the viewer until the user quits. Returns the problems of the map that was open last.
pub(crate) fn run(content: Content, files: Files, settings: &Settings) -> Result<Vec<Problem>> {
    let session = Session::open(settings.link)?;
    let waker = session.waker();
    let worker = Worker::spawn(files.store, files.watch, move || waker.wake());
    let viewer = session.run(Viewer::new(content, Some(worker), settings))?;
    Ok(viewer.view().map().problems().to_vec())
}
