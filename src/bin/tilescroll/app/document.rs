//! The open map: the view of it, the cursor on it, and the user's choices that outlive a reload.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tilescroll::Camera;
use tilescroll::Look;
use tilescroll::MapView;
use tilescroll::geometry::{AreaExt, ExactPoint, MapCell, MapPixel, MapTile, Vector};
use tilescroll::map::{Map, Tileset};
use tilescroll::runtime::{Frame, Painted};
use tilescroll::search::Location;

use super::Settings;
use super::cursor::Cursor;
use super::first_view;
use super::levels::is_covered;
use super::screen::{center_showing, drawn_at, screen_area, shown_center};
use super::zoom::Zoom;
use crate::source::Loaded;

/// Whether the layers of one name are shown, in whatever level they are.
pub(super) struct LayerState {
    pub name: String,
    pub is_shown: bool,
}

/// All that it takes to come back to a view.
#[derive(Clone, Copy)]
pub(super) struct Bookmark {
    /// The map's index in the catalog.
    pub map: usize,
    center: ExactPoint<MapPixel>,
    zoom: Zoom,
    cursor: Option<Cursor>,
    front_level: Option<usize>,
}

pub(super) struct Document {
    /// The open map's index in the catalog. Until a map is chosen from the list there is none, and the view is of an
    /// empty map.
    map_index: Option<usize>,
    /// The map that the view shows, for other threads to read.
    map: Arc<Map>,
    view: MapView,
    zoom: Zoom,
    cursor: Option<Cursor>,
    /// The map's layers, bottom first.
    layers: Vec<LayerState>,
    /// The layers that the user has shown or hidden, by name. The choices apply to all maps, since a game's maps share
    /// their layers.
    chosen_visibility: HashMap<String, bool>,
    /// The error of the last reload, while the last good version is still shown. A successful load clears it.
    fault: Option<String>,
    /// A counter that goes up whenever the map or its look changes, other than by zoom. The minimap is painted again
    /// when it does.
    revision: u64,
}

impl Document {
    pub fn new(settings: &Settings) -> Self {
        let map = Arc::new(Map::new(1, 1, Tileset::new("")));
        Self {
            map_index: None,
            view: MapView::new(map.clone(), settings.look.clone()),
            map,
            zoom: Zoom::new(settings.look.zoom, settings.fits),
            cursor: None,
            layers: Vec::new(),
            chosen_visibility: HashMap::default(),
            fault: None,
            revision: 0,
        }
    }

    pub fn map_index(&self) -> Option<usize> {
        self.map_index
    }

    pub fn view(&self) -> &MapView {
        &self.view
    }

    pub fn shared_map(&self) -> Arc<Map> {
        self.map.clone()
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

    /// Shows another map, from its top left.
    pub fn open(&mut self, map_index: usize, loaded: Loaded) {
        let area = self.view.area();
        self.map_index = Some(map_index);
        self.fault = None;
        self.map = loaded.map.clone();
        self.view = MapView::new(loaded.map.clone(), loaded.look(self.view.look()));
        self.view.mark_widths();
        self.cursor = None;
        self.apply_visibility();
        self.zoom.forget_level();
        self.set_area(area);
    }

    /// Shows the result of a reload: the new version of the map, or else the last good one with the error.
    pub fn reload(&mut self, result: Result<Loaded, String>) {
        match result {
            Ok(loaded) => self.replace_map(loaded),
            Err(error) => self.fault = Some(error),
        }
    }

    /// Shows another version of the same map, in the same place.
    pub fn replace_map(&mut self, loaded: Loaded) {
        let front_level = self.view.look().front_level;
        if let Some(cursor) = &mut self.cursor {
            // An object that is gone is no longer selected.
            cursor.selected = cursor.selected.and_then(|old| {
                Some(old.found_again_in(&loaded.map)).filter(|new| new.object.is_some() == old.object.is_some())
            });
        }
        self.fault = None;
        self.map = loaded.map.clone();
        self.view.set_map(loaded.map.clone());
        self.view.set_look(loaded.look(self.view.look()));
        self.apply_visibility();
        front_level.into_iter().for_each(|level| self.uncover_level(level));
    }

    pub fn change_look(&mut self, change: impl FnOnce(&mut Look)) {
        let mut look = self.view.look().clone();
        change(&mut look);
        self.view.set_look(look);
        self.revision += 1;
    }

    /// Shows or hides a layer. Returns the layer's new state, or `None` if there is no such layer.
    pub fn toggle_layer(&mut self, index: usize) -> Option<&LayerState> {
        let layer = self.layers.get(index)?;
        self.chosen_visibility.insert(layer.name.clone(), !layer.is_shown);
        self.apply_visibility();
        self.layers.get(index)
    }

    /// Shows and hides the layers as the user has chosen, and lists them.
    fn apply_visibility(&mut self) {
        let (map, mut look) = (self.view.map(), self.view.look().clone());
        let mut shown = HashSet::default();
        for layer in map.layers() {
            // A choice that changes nothing is left out, so that `o` can still tell which layers the file hides.
            if let Some(&is_shown) = self.chosen_visibility.get(&layer.name).filter(|&&it| it != look.shows(layer)) {
                look.layers.insert(layer.name.clone(), is_shown);
            }
            shown.extend(look.shows(layer).then_some(layer.name.as_str()));
        }
        let state = |name: &str| LayerState { name: name.to_owned(), is_shown: shown.contains(name) };
        self.layers = map.layer_names().into_iter().map(state).collect();
        self.change_look(|old| *old = look);
    }

    /// Brings a level to the front if another covers it. Levels may lie on top of each other, as the floors of a house
    /// do.
    fn uncover_level(&mut self, level: usize) {
        if is_covered(&self.view, level) {
            self.change_look(|look| look.front_level = Some(level));
        }
    }

    pub fn set_area(&mut self, area: Rect) {
        self.view.set_area(area);
        self.zoom.apply(&mut self.view);
    }

    pub fn zoom_in(&mut self) {
        self.zoom.step_in(&mut self.view);
    }

    pub fn zoom_out(&mut self) {
        self.zoom.step_out(&mut self.view);
    }

    pub fn next_fit(&mut self) {
        let level = self.cursor().level(&self.view);
        self.zoom.next_fit(&mut self.view, level);
    }

    /// Scrolls the view. The cursor returns to the middle of the view, unless it has selected something.
    pub fn scroll(&mut self, by: Vector<MapCell>) {
        self.cursor.take_if(|cursor| cursor.selected.is_none());
        self.view.scroll(by.x, by.y);
    }

    pub fn set_camera(&mut self, camera: Camera) {
        self.view.set_camera(camera);
    }

    pub fn center_on(&mut self, pixel: ExactPoint<MapPixel>) {
        self.view.center_on_pixel(pixel);
    }

    /// Goes to a part of a level, or of the whole map, that has something to look at.
    pub fn show_something(&mut self, level: Option<usize>) {
        self.cursor = None;
        level.into_iter().for_each(|level| self.uncover_level(level));
        first_view::show(&mut self.view, level);
        level.into_iter().for_each(|level| self.zoom.follow_to_level(&mut self.view, level));
    }

    /// Centres the view on a location, and puts the cursor on it.
    pub fn go_to(&mut self, location: Location, selects: bool) {
        let location = location.found_again_in(self.view.map());
        self.uncover_level(location.level);
        let pixel = location.bounds.exact_center();
        let parallax = location.layer_in(self.view.map()).and_then(|layer| layer.parallax);
        self.view.center_on_pixel(center_showing(&self.view, pixel, parallax));
        self.zoom.follow_to_level(&mut self.view, location.level);
        let map = self.view.map();
        let pixel = match location.object_in(map) {
            // Near the map's edge the view cannot centre on the location, and then parallax draws it somewhere else.
            _ if parallax.is_some() => drawn_at(&self.view, pixel, parallax),
            // The cursor goes to the same tile that the list of matches gives for the object.
            Some(object) => {
                let layout = map.levels()[location.level].layout;
                layout.tile_box(object.tile_in(layout)).exact_center()
            }
            None => pixel,
        };
        self.cursor = Some(Cursor { pixel, selected: selects.then_some(location) });
    }

    pub fn bookmark(&self) -> Option<Bookmark> {
        let front_level = self.view.look().front_level;
        Some(Bookmark {
            map: self.map_index?,
            center: self.view.center(),
            zoom: self.zoom,
            cursor: self.cursor,
            front_level,
        })
    }

    /// Restores the view and the cursor of a bookmark, whose map must be open.
    pub fn return_to(&mut self, bookmark: Bookmark) {
        let level = bookmark.front_level.or_else(|| self.view.map().level_at(bookmark.center));
        level.into_iter().for_each(|level| self.uncover_level(level));
        self.zoom = bookmark.zoom;
        self.zoom.apply(&mut self.view);
        self.view.center_on_pixel(bookmark.center);
        let find_again = |selected: Location| selected.found_again_in(self.view.map());
        self.cursor = bookmark.cursor.map(|cursor| Cursor { selected: cursor.selected.map(find_again), ..cursor });
    }

    /// The cursor, which is in the middle of the view unless it was put somewhere.
    pub fn cursor(&self) -> Cursor {
        self.cursor.unwrap_or_else(|| Cursor::at(shown_center(&self.view)))
    }

    pub fn set_cursor(&mut self, cursor: Option<Cursor>) {
        self.cursor = cursor;
    }

    pub fn forget_cursor_out_of_view(&mut self) {
        let screen = screen_area(self.view.area());
        self.cursor.take_if(|cursor| !cursor.frame(&self.view).overlaps(screen));
    }

    /// Moves the cursor by whole tiles, and the view as far as it takes to keep the cursor's frame on the screen.
    pub fn move_cursor(&mut self, by: Vector<MapCell>) {
        let view = &self.view;
        let tile =
            self.cursor().layout(view).tile_size().to_f64().to_vector().component_div(view.scale().cell.to_vector());
        let in_tiles = |cells: i64, tile: f64| cells.signum() * ((cells.abs() as f64 / tile).round() as i64).max(1);
        let cursor = self.cursor().moved(Vector::<MapTile>::new(in_tiles(by.x, tile.x), in_tiles(by.y, tile.y)), view);
        let (frame, screen) = (cursor.tile_frame(&self.view), screen_area(self.view.area()));
        let overshoot = (frame.max - screen.max).max(Vector::zero()).min(frame.min - screen.min);
        if overshoot != Vector::zero() {
            self.scroll(overshoot.cast_unit());
        }
        self.cursor = Some(cursor);
    }

    pub fn draw(&mut self, frame: &mut Frame) -> Painted {
        let area = self.view.area();
        frame.draw_map(&mut self.view, area)
    }

    pub fn draw_labels(&mut self, buffer: &mut Buffer) {
        self.view.draw_labels(buffer);
    }
}
