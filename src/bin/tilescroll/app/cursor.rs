//! The place that is inspected, and what is selected there.

use tilescroll::MapView;
use tilescroll::geometry::transform_area;
use tilescroll::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, MapTile, Point, ScreenCell, Vector};
use tilescroll::map::{GridLayout, Layer, Object};
use tilescroll::search::Location;

#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub pixel: ExactPoint<MapPixel>,
    /// The object or place that a search, a door or a click has led to. It is framed on the map.
    pub selected: Option<Location>,
}

impl Cursor {
    pub fn at(pixel: ExactPoint<MapPixel>) -> Self {
        Self { pixel, selected: None }
    }

    /// The index of the cursor's level. A selected object gives its own level, even if it lies outside that level's
    /// bounds.
    pub fn level(self, view: &MapView) -> Option<usize> {
        let map = view.map();
        let of_selection = self.selected.map(|selected| selected.level).filter(|&level| level < map.levels().len());
        of_selection.or_else(|| view.look().level_at(map, self.pixel))
    }

    /// The grid of the cursor's level, or the world's grid between levels.
    pub fn layout(self, view: &MapView) -> GridLayout {
        let map = view.map();
        self.level(view).map_or(map.layout(), |level| map.levels()[level].layout)
    }

    /// The cursor's tile, in its level's own grid.
    pub fn tile(self, view: &MapView) -> Point<MapTile> {
        self.layout(view).tile_at(self.pixel)
    }

    pub fn tile_box(self, view: &MapView) -> Area<MapPixel> {
        self.layout(view).tile_box(self.tile(view))
    }

    /// The screen cells of the cursor's tile, with a margin of one cell.
    pub fn tile_frame(self, view: &MapView) -> Area<ScreenCell> {
        transform_area(self.tile_box(view), &view.to_screen(None)).inflate(1, 1)
    }

    /// The frame around what is selected, or else around the cursor's tile.
    pub fn frame(self, view: &MapView) -> Area<ScreenCell> {
        self.selected.map_or_else(|| self.tile_frame(view), |selected| frame_around(selected, view))
    }

    /// The cursor after a move of some tiles. It stops at the map's edge.
    pub fn moved(self, tiles: Vector<MapTile>, view: &MapView) -> Self {
        let map = view.map();
        let mut tile = self.tile(view) + tiles;
        if !map.is_world() {
            let area = map.levels()[0].tile_area;
            tile = tile.min(area.max - Vector::one()).max(area.min);
        }
        let pixel = self.layout(view).tile_box(tile).exact_center();
        let on_map = pixel.containing().min(map.bounds().max - Vector::one()).max(map.bounds().min);
        Self::at(if on_map == pixel.containing() { pixel } else { on_map.to_f64() })
    }

    /// The pixel of a layer that shows under the cursor, allowing for parallax.
    pub fn pixel_in(self, layer: &Layer, view: &MapView) -> ExactPoint<MapPixel> {
        let on_screen = view.to_screen(None).transform_point(self.pixel);
        layer.parallax.map_or(self.pixel, |_| view.pixel_under(on_screen, layer.parallax))
    }

    /// The selected object, or else all objects under the cursor, the topmost first.
    pub fn objects(self, view: &MapView) -> Vec<(Location, &Object)> {
        let map = view.map();
        if let Some(selected) = self.selected
            && let Some(object) = selected.object_in(map)
        {
            return vec![(selected, object)];
        }
        let Some(level) = self.level(view) else { return Vec::new() };
        let mut found = Vec::new();
        for (layer_index, layer) in map.levels()[level].layers.iter().enumerate().rev() {
            for (index, object) in layer.objects_at(self.pixel_in(layer, view), self.layout(view)) {
                found.extend(Location::of_object(map, level, layer_index, index).zip(Some(object)));
            }
        }
        found
    }
}

/// The screen cells that a location takes, with a margin of one cell.
pub(super) fn frame_around(location: Location, view: &MapView) -> Area<ScreenCell> {
    let parallax = location.layer_in(view.map()).and_then(|layer| layer.parallax);
    transform_area(location.bounds, &view.to_screen(parallax)).inflate(1, 1)
}
