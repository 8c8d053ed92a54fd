//! The open map: the view of it, and the user's choices that outlive a reload.

use std::time::Duration;

use foldhash::HashMap;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::effort::Effort;
use super::zoom::Zoom;
use super::{Settings, Start};
use crate::camera::Camera;
use crate::geometry::{ExactPoint, MapCell, MapPixel, Size, Vector};
use crate::map::{Map, Problem};
use crate::paint::Look;
use crate::sharpen::Sharpener;
use crate::source::Loaded;
use crate::terminal::graphics::Pictures;
use crate::view::MapView;

/// All the layers of one name, in whatever level.
pub(super) struct LayerState {
    pub name: String,
    pub is_shown: bool,
}

pub(super) struct Document {
    view: MapView,
    sharpener: Sharpener,
    zoom: Zoom,
    /// Bottom first.
    layers: Vec<LayerState>,
    /// The layers that the user has shown or hidden.
    chosen_visibility: HashMap<String, bool>,
    /// Why the files are not shown as they now are. It lasts until they load well.
    fault: Option<String>,
    /// Goes up whenever the map or its look changes, other than by zoom. Pictures of the map are kept by it.
    revision: u64,
}

impl Document {
    pub fn new(Loaded { mut map, background }: Loaded, settings: &Settings) -> Self {
        let chosen_visibility = HashMap::default();
        let layers = apply_visibility(&mut map, &chosen_visibility);
        let fault = missing_files(map.problems());
        let mut view = MapView::new(map, Look { background, ..settings.look.clone() });
        view.mark_widths();
        match settings.start {
            Start::Corner(camera) => view.set_camera(camera),
            Start::Center(tile) => view.center_on(tile),
        }
        let zoom = Zoom::new(settings.look.zoom, settings.fits);
        Self { view, sharpener: Sharpener::default(), zoom, layers, chosen_visibility, fault, revision: 0 }
    }

    pub fn view(&self) -> &MapView {
        &self.view
    }

    pub fn layers(&self) -> &[LayerState] {
        &self.layers
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Takes up a map that was saved again, or keeps the last good one and says why.
    pub fn reload(&mut self, result: Result<Loaded, String>) {
        match result {
            Ok(Loaded { mut map, background }) => {
                self.fault = missing_files(map.problems());
                self.layers = apply_visibility(&mut map, &self.chosen_visibility);
                self.view.set_map(map);
                self.change_look(|look| look.background = background);
            }
            Err(error) => self.fault = Some(error),
        }
    }

    pub fn change_look(&mut self, change: impl FnOnce(&mut Look)) {
        let mut look = self.view.look().clone();
        change(&mut look);
        self.view.set_look(look);
        self.revision += 1;
    }

    /// Returns the layer as it now is, if there is one.
    pub fn toggle_layer(&mut self, index: usize) -> Option<&LayerState> {
        let layer = self.layers.get(index)?;
        self.chosen_visibility.insert(layer.name.clone(), !layer.is_shown);
        self.layers = apply_visibility(self.view.map_mut(), &self.chosen_visibility);
        self.revision += 1;
        self.layers.get(index)
    }

    /// Levels may lie on top of each other, as the floors of a house do.
    pub fn uncover_level(&mut self, level: usize) {
        if self.view.map().is_covered(level) {
            self.view.map_mut().bring_to_front(level);
            self.revision += 1;
        }
    }

    pub fn set_area(&mut self, area: Rect) {
        self.view.set_area(area);
        self.zoom.keep_fitted(&mut self.view);
    }

    pub fn zoom_in(&mut self) {
        self.zoom.step_in(&mut self.view);
    }

    pub fn zoom_out(&mut self) {
        self.zoom.step_out(&mut self.view);
    }

    pub fn toggle_fit(&mut self) {
        self.zoom.toggle_fit(&mut self.view);
    }

    pub fn scroll(&mut self, by: Vector<MapCell>) {
        self.view.scroll(by.x, by.y);
    }

    pub fn set_camera(&mut self, camera: Camera) {
        self.view.set_camera(camera);
    }

    pub fn center_on(&mut self, pixel: ExactPoint<MapPixel>) {
        self.view.center_on_pixel(pixel);
    }

    pub fn set_time(&mut self, time: Duration) {
        self.view.set_time(time);
    }

    /// The cells that a tile takes, rounded, and at least one.
    pub fn tile_size_in_cells(&self) -> Size<MapCell> {
        let exact = self.view.scale().distance_in_cells(self.view.map().layout.tile.to_f64().to_vector());
        Size::new(exact.x.round() as i64, exact.y.round() as i64).max(Size::splat(1))
    }

    /// Returns whether all is painted.
    pub fn draw(&mut self, buffer: &mut Buffer, effort: &Effort) -> bool {
        self.view.render_by(effort.for_glyphs(), self.view.area(), buffer)
    }

    /// Puts real pixels over what has been drawn. Returns whether a later frame could be sharper.
    pub fn sharpen(
        &mut self,
        buffer: &mut Buffer,
        pictures: Option<&mut Pictures>,
        effort: &Effort,
        is_at_rest: bool,
    ) -> bool {
        self.view.set_deadline_for_pictures(effort.for_pictures());
        self.sharpener.draw(&mut self.view, pictures, is_at_rest, buffer)
    }
}

/// Shows and hides a map's layers as the user has chosen, and lists them.
fn apply_visibility(map: &mut Map, chosen: &HashMap<String, bool>) -> Vec<LayerState> {
    let mut is_shown = HashMap::<String, bool>::default();
    for layer in map.layers_mut() {
        layer.visible = chosen.get(&layer.name).copied().unwrap_or(layer.visible);
        *is_shown.entry(layer.name.clone()).or_default() |= layer.visible;
    }
    map.layer_names().into_iter().map(|name| LayerState { name: name.to_owned(), is_shown: is_shown[name] }).collect()
}

fn missing_files(problems: &[Problem]) -> Option<String> {
    let name = |problem: &Problem| match problem {
        Problem::MissingFile(path) => Some(path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()),
        Problem::NotDrawn(_) => None,
    };
    let names: Vec<String> = problems.iter().filter_map(name).collect();
    (!names.is_empty()).then(|| format!("missing: {}", names.join(", ")))
}
