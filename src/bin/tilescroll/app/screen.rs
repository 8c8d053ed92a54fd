//! Where things are on the screen, beyond what a view says by itself.

use ratatui::layout::Rect;
use tilescroll::MapView;
use tilescroll::geometry::{
    Area, AreaExt, ExactPoint, ExactPointExt, MapCell, MapPixel, Point, ScreenCell, Size, screen_cell,
};
use tilescroll::map::Parallax;

/// Converts a ratatui `Rect` to an area.
pub(super) fn screen_area(rect: Rect) -> Area<ScreenCell> {
    Area::at(screen_cell(rect.as_position()), Size::new(rect.width.into(), rect.height.into()))
}

/// How many cells a view has room for.
pub(super) fn cells_of(view: &MapView) -> Size<MapCell> {
    screen_area(view.area()).size().cast_unit()
}

/// The map pixel in the middle of what shows. Unlike [`MapView::center`], it is never one that is out of view.
pub(super) fn shown_center(view: &MapView) -> ExactPoint<MapPixel> {
    let (camera, scale, center) = (view.camera(), view.scale(), view.center());
    let on_map = Area::at(Point::new(camera.x, camera.y), cells_of(view).min(scale.size_of(view.map())));
    if on_map.contains(scale.to_cells(center).containing()) { center } else { scale.to_pixels(on_map.exact_center()) }
}

/// The pixel of the map that a pixel of a layer with this parallax is now drawn over.
pub(super) fn drawn_at(
    view: &MapView,
    pixel: ExactPoint<MapPixel>,
    parallax: Option<Parallax>,
) -> ExactPoint<MapPixel> {
    view.pixel_under(view.to_screen(parallax).transform_point(pixel), None)
}

/// Where to centre the view so that a pixel of a layer with this parallax is in the middle.
pub(super) fn center_showing(
    view: &MapView,
    pixel: ExactPoint<MapPixel>,
    parallax: Option<Parallax>,
) -> ExactPoint<MapPixel> {
    let Some(Parallax { factor, origin, .. }) = parallax.filter(|_| !view.look().still) else { return pixel };
    // With the view centred on c, the pixel is drawn at p + (1 - factor) * (c - origin). That is c when
    // c = origin + (p - origin) / factor. A layer that stays with the view cannot be brought to the middle.
    let solve = |pixel: f64, origin: f64, factor: f64| {
        if factor == 0.0 { pixel } else { origin + (pixel - origin) / factor }
    };
    ExactPoint::new(solve(pixel.x, origin.x, factor.x), solve(pixel.y, origin.y, factor.y))
}
