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

use anyhow::{Error, Result};
use ratatui::layout::Size;
use tilescroll::Camera;
use tilescroll::Look;
use tilescroll::geometry::TilePos;
use tilescroll::link::LinkOptions;
use tilescroll::link::Session;
use tilescroll::map::Problem;

use self::viewer::Viewer;
use crate::source::worker::{Shown, Store, Watch, Worker};
use crate::source::{Catalog, Loaded};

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

/// Returns the camera and the look with which the viewer would open on the first match of `what`, in a view of this
/// size. The look differs from the given one where the match's level must come to the front.
pub(crate) fn view_of_match(what: &str, loaded: &Loaded, look: Look, size: Size) -> Result<(Camera, Look)> {
    let settings = Settings {
        look,
        link: LinkOptions::default(),
        fits: false,
        corner: None,
        start: Start::Search(what.to_owned()),
        speed: 0.0,
        has_status: false,
        door_properties: Vec::new(),
    };
    let catalog = Catalog::new(vec![loaded.map.name().into()]);
    let mut viewer = Viewer::new(Content { catalog, open: Some((0, Shown::Map(loaded.clone()))) }, None, &settings);
    viewer.begin_off_screen(size).map_err(Error::msg)?;
    Ok((viewer.view().camera(), viewer.view().look().clone()))
}
