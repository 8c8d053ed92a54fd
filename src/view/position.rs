//! Where a view's camera is, and the ways to move it.

use ratatui::layout::Rect;

use super::MapView;
use crate::camera::Camera;
use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapCell, MapPixel, Size, TilePos};

/// What stays in its place when the view's size or zoom changes.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Corner(Camera),
    /// The pixel in the middle. It stays there through zooms, so that zooming out and in again returns to the same
    /// view.
    Center(ExactPoint<MapPixel>),
    /// The view centres on the pixel and then scrolls. The result cannot be computed until the view's size is known.
    CenterThenScroll(ExactPoint<MapPixel>, Camera),
    /// The camera nearest to `from` that has the target in its dead zone.
    Following {
        from: Camera,
        target: ExactPoint<MapPixel>,
        dead_zone: Size<MapCell>,
    },
}

impl MapView {
    /// Tells the view where it will be drawn, so that positions are right before the first frame. Drawing sets the area
    /// too.
    pub fn set_area(&mut self, area: Rect) {
        let is_new = area != self.area;
        self.area = area;
        let is_settled = matches!(self.anchor, Anchor::Corner(_) | Anchor::CenterThenScroll(..));
        if is_new && is_settled && !area.is_empty() {
            self.set_anchor(Anchor::Corner(self.camera()));
        }
    }

    /// The camera: the map's cell at the view's top left, clamped so that the view stays on the map.
    pub fn camera(&self) -> Camera {
        let on_map = |camera: Camera| camera.clamped(self.scale().size_of(&self.map), self.size());
        let centered_on = |pixel| Camera::at((self.scale().to_cells(pixel) - self.size().to_f64() / 2.0).nearest());
        let growth = self.scale().to_cells(self.anchor_origin.to_f64()).nearest();
        on_map(match self.anchor {
            Anchor::Corner(camera) => camera.moved(growth.x, growth.y),
            Anchor::Center(pixel) => centered_on(pixel),
            Anchor::CenterThenScroll(pixel, by) => on_map(centered_on(pixel)).moved(by.x, by.y),
            Anchor::Following { from, target, dead_zone } => {
                let slack = dead_zone.min(self.size() - Size::splat(1)).max(Size::zero()).to_vector() / 2;
                let centered = centered_on(target).cell();
                Camera::at(from.moved(growth.x, growth.y).cell().clamp(centered - slack, centered + slack))
            }
        })
    }

    fn set_anchor(&mut self, anchor: Anchor) {
        self.anchor = anchor;
        self.anchor_origin = self.map.bounds.min;
    }

    /// Moves the camera to a cell.
    pub fn set_camera(&mut self, camera: Camera) {
        self.set_anchor(Anchor::Corner(camera));
    }

    /// Moves the camera by some cells.
    pub fn scroll(&mut self, columns: i64, rows: i64) {
        let anchor = match self.anchor {
            Anchor::Center(pixel) if self.area.is_empty() => {
                Anchor::CenterThenScroll(pixel, Camera::new(columns, rows))
            }
            Anchor::CenterThenScroll(pixel, by) => Anchor::CenterThenScroll(pixel, by.moved(columns, rows)),
            _ => Anchor::Corner(self.camera().moved(columns, rows)),
        };
        self.set_anchor(anchor);
    }

    /// Moves the camera just enough to keep a target within a dead zone, a rectangle of cells in the middle of the
    /// view. Call this whenever the target has moved. Before the view has a size, it centres on the target.
    pub fn follow(&mut self, target: ExactPoint<MapPixel>, dead_zone: Size<MapCell>) {
        if self.area.is_empty() {
            return self.center_on_pixel(target);
        }
        self.set_anchor(Anchor::Following { from: self.camera(), target, dead_zone });
    }

    /// Keeps a tile in the middle, as far as the map's edges allow, until the camera is moved.
    pub fn center_on(&mut self, tile: TilePos) {
        self.center_on_pixel(self.tile_center(tile));
    }

    /// The map pixel that the view is centred on. Near the map's edge the camera is clamped, so the pixel may show off
    /// centre.
    pub fn center(&self) -> ExactPoint<MapPixel> {
        match self.anchor {
            Anchor::Center(pixel) => pixel,
            _ => {
                let on_map = Area::at(self.camera().cell(), self.size().min(self.scale().size_of(&self.map)));
                self.scale().to_pixels(on_map.exact_center())
            }
        }
    }

    /// Keeps a pixel in the middle of the view, as [`Self::center_on`] does for a tile.
    pub fn center_on_pixel(&mut self, pixel: ExactPoint<MapPixel>) {
        self.set_anchor(Anchor::Center(pixel));
    }
}
