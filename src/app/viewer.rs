//! What the viewer shows, and how it is drawn. Keys and the mouse are in `controls`.

use std::time::Instant;

use ratatui::layout::{Position, Rect, Size};
use ratatui::widgets::Widget;

use super::ink::{Ink, position};
use super::inspector::Inspector;
use super::layers::Layers;
use super::minimap::Minimap;
use super::motion::Motion;
use super::status::{self, Notice};
use super::zoom::Zoom;
use super::{Settings, Start, help, outlines};
use crate::camera::Camera;
use crate::map::{Point, Problem};
use crate::paint::{Colors, Glyphs, Look};
use crate::source::Loaded;
use crate::terminal::Scroll;
use crate::terminal::link::Frame;
use crate::view::MapView;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Panel {
    Help,
    Layers,
    Minimap,
    Inspector,
}

/// What the mouse button went down on.
#[derive(Clone, Copy)]
pub(super) enum Grip {
    Map { at: Position, camera: Camera, has_moved: bool },
    Minimap,
}

pub(super) struct Viewer {
    pub view: MapView,
    pub motion: Motion,
    pub zoom: Zoom,
    /// The open panels and where they were drawn, the front one last.
    pub panels: Vec<(Panel, Rect)>,
    pub layers: Layers,
    pub minimap: Minimap,
    pub inspector: Inspector,
    /// The map pixel that was last clicked.
    pub picked: Option<[f64; 2]>,
    pub grip: Option<Grip>,
    pub prompt: Option<String>,
    pub last_query: String,
    pub shows_outlines: bool,
    pub is_paused: bool,
    /// Shown until the next key.
    pub message: Option<Result<String, String>>,
    /// Shown until the map loads well.
    fault: Option<String>,
    has_status: bool,
    /// Each plane's camera in the last frame.
    cameras: Vec<Camera>,
}

impl Viewer {
    pub fn new(Loaded { mut map, background }: Loaded, settings: &Settings) -> Self {
        let mut layers = Layers::default();
        layers.adopt(&mut map);
        let fault = missing_files(map.problems());
        let mut view = MapView::new(map, Look { background, ..settings.look.clone() });
        view.mark_widths();
        match settings.start {
            Start::Corner(camera) => view.set_camera(camera),
            Start::Centre(tile) => view.center_on(tile),
        }
        Self {
            view,
            motion: Motion::new(settings.speed, Instant::now()),
            zoom: Zoom::new(settings.look.zoom, settings.fits),
            panels: Vec::new(),
            layers,
            minimap: Minimap::default(),
            inspector: Inspector::default(),
            picked: None,
            grip: None,
            prompt: None,
            last_query: String::new(),
            shows_outlines: false,
            is_paused: false,
            message: None,
            fault,
            has_status: settings.has_status,
            cameras: Vec::new(),
        }
    }

    /// Takes up a map that was saved again, or keeps the last good one and says why.
    pub fn reload(&mut self, result: Result<Loaded, String>) {
        self.message = None;
        let Loaded { mut map, background } = match result {
            Ok(loaded) => loaded,
            Err(error) => return self.fault = Some(error),
        };
        self.fault = missing_files(map.problems());
        self.message = Some(Ok("reloaded".to_owned())).filter(|_| self.fault.is_none());
        self.layers.adopt(&mut map);
        self.view.set_map(map);
        self.restyle(|look| look.background = background);
    }

    pub fn restyle(&mut self, change: impl FnOnce(&mut Look)) {
        let mut look = self.view.look().clone();
        change(&mut look);
        self.view.set_look(look);
        self.minimap.invalidate();
    }

    /// Follows the terminal's size, and what is known of it. Returns whether the picture has changed.
    pub fn fit_to(&mut self, size: Size, colors: Colors, glyphs: Glyphs) -> bool {
        // On a single row, the map wins.
        let area = Rect::new(0, 0, size.width, size.height - u16::from(self.has_status && size.height > 1));
        self.view.set_area(area);
        self.zoom.keep_fitted(&mut self.view);
        let is_changed = (self.view.look().colors, self.view.look().glyphs) != (colors, glyphs);
        if is_changed {
            self.restyle(|look| (look.colors, look.glyphs) = (colors, glyphs));
        }
        is_changed
    }

    /// The columns and rows that a tile takes, rounded, and at least one.
    pub fn tile_size_in_cells(&self) -> [i64; 2] {
        let (tile, cell) = (self.view.map().lattice.tile.exact(), self.view.scale().cell);
        [0, 1].map(|axis| ((tile[axis] / cell[axis]).round() as i64).max(1))
    }

    /// Returns how far the map has moved since the last frame.
    pub fn draw(&mut self, Frame { buffer, scrolls, urgent }: Frame) -> Scroll {
        let (area, screen) = (self.view.area(), buffer.area);
        self.view.render(area, buffer);
        self.note_scrolls(scrolls);
        let is_in_view = |pixel: &[f64; 2]| {
            position(Point::containing(self.view.to_screen().apply(*pixel))).is_some_and(|cell| area.contains(cell))
        };
        self.picked = self.picked.filter(is_in_view);

        // Many maps start with a wide margin, which would look like a fault.
        let seen = &buffer.content[..area.area() as usize];
        let is_blank = self.has_status
            && self.view.look().zoom > self.view.fitting_zoom()
            && seen.iter().all(|cell| *cell == seen[0]);

        let mut ink = Ink::new(buffer, self.view.look());
        if self.shows_outlines {
            outlines::draw(&mut ink, &self.view);
        }
        // The inspector's frame is on the map, under the other panels.
        for wanted in [Panel::Inspector, Panel::Minimap, Panel::Layers, Panel::Help] {
            if let Some((panel, place)) = self.panels.iter_mut().find(|(panel, _)| *panel == wanted) {
                *place = match panel {
                    Panel::Help => help::draw(&mut ink, area, self.view.map().problems()),
                    Panel::Layers => self.layers.draw(&mut ink, area),
                    Panel::Minimap => self.minimap.draw(&mut ink, &self.view),
                    Panel::Inspector => {
                        self.inspector.draw(&mut ink, &self.view, self.picked.unwrap_or(self.view.centre()))
                    }
                };
            }
        }
        urgent.extend(self.panels.iter().map(|(_, place)| *place));

        let notice = match (&self.prompt, &self.message, &self.fault) {
            (Some(typed), ..) => Notice::Prompt(typed),
            (_, Some(Err(error)), _) | (_, None, Some(error)) => Notice::Error(error),
            (_, Some(Ok(message)), _) if !message.is_empty() => Notice::Message(message),
            _ => Notice::Hints { is_blank },
        };
        // With no status line, a prompt or an error borrows the last row.
        if let Some(row) = screen
            .rows()
            .next_back()
            .filter(|_| area != screen || matches!(notice, Notice::Prompt(_) | Notice::Error(_)))
        {
            status::draw(&mut ink, row, &self.view, notice, self.is_paused);
            urgent.push(row);
        }
        scrolls.first().copied().unwrap_or_default()
    }

    /// The map's own movement first, and then that of each plane that moves otherwise.
    fn note_scrolls(&mut self, scrolls: &mut Vec<Scroll>) {
        const MOST_PLANES: usize = 6;
        for (index, camera) in
            std::iter::once(self.view.camera()).chain(self.view.plane_cameras()).take(MOST_PLANES).enumerate()
        {
            self.cameras.resize(self.cameras.len().max(index + 1), camera);
            let before = std::mem::replace(&mut self.cameras[index], camera);
            let scroll = Scroll::new(camera.x - before.x, camera.y - before.y);
            if scroll != Scroll::default() && !scrolls.contains(&scroll) {
                scrolls.push(scroll);
            }
        }
    }
}

fn missing_files(problems: &[Problem]) -> Option<String> {
    let name = |problem: &Problem| match problem {
        Problem::MissingFile(path) => Some(path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()),
        Problem::NotDrawn(_) => None,
    };
    let names: Vec<String> = problems.iter().filter_map(name).collect();
    (!names.is_empty()).then(|| format!("missing: {}", names.join(", ")))
}
