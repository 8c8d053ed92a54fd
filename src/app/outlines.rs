//! The outlines and names of objects and levels, drawn over the map.

use ratatui::layout::Rect;

use super::overlay::{Overlay, Role, columns};
use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, Margins, Point, ScreenCell, Transform};
use crate::geometry::{Vector, position_in, screen_area, transform_area};
use crate::map::{Content, Object, Parallax};
use crate::view::MapView;

const LONGEST_NAME: i64 = 32;
/// More would cover the screen many times over, and hold up the keys.
const MOST_OUTLINES: usize = 3000;

pub(super) fn draw(overlay: &mut Overlay, view: &MapView) {
    let screen = view.area();
    let map = view.map();
    // Names are drawn last, so that no outline runs through one.
    let mut labels = Vec::new();
    let window = pixels_near_screen(view, None);
    map.levels.each_near(window, |_, level| {
        if map.is_world() && level.bounds.overlaps(window) {
            let edges = transform_area(level.bounds, &view.to_screen(None));
            overlay.rectangle(edges, screen, Role::Dim);
            draw_label(overlay, &level.name, edges, screen, Role::Accent);
        }
        for layer in level.layers.iter().filter(|layer| layer.visible) {
            let Content::Objects { objects, .. } = &layer.content else { continue };
            let window = pixels_near_screen(view, layer.parallax);
            let to_screen = view.to_screen(layer.parallax);
            objects.each_near(window, |_, object| {
                if labels.len() < MOST_OUTLINES && object.bounds().overlaps(window) {
                    labels.push((object.label(), draw_outline(overlay, object, &to_screen, screen)));
                }
            });
        }
    });
    for (name, edges) in labels {
        draw_label(overlay, name, edges, screen, Role::Plain);
    }
}

/// A name may reach in from an object that is left of the screen, or below it.
fn pixels_near_screen(view: &MapView, parallax: Option<Parallax>) -> Area<MapPixel> {
    let near = screen_area(view.area()).outer_box(Margins::new(1, 1, 2, LONGEST_NAME)).to_f64();
    Area::around([near.min, near.max].map(|corner| view.pixel_under(corner, parallax)))
}

/// On the outline if there is room there, and otherwise above it, where it hides nothing of the object.
fn draw_label(overlay: &mut Overlay, name: &str, edges: Area<ScreenCell>, screen: Rect, role: Role) {
    let fits = edges.width() >= columns(name) as i64 + 2 && edges.height() > 2;
    let is_at_top = edges.min.y == i64::from(screen.y);
    let start = edges.min + if fits { Vector::new(1, 0) } else { Vector::new(0, -i64::from(!is_at_top)) };
    let cut_off = (i64::from(screen.x) - start.x).max(0);
    let Some(start) = position_in(Point::new(start.x + cut_off, start.y), screen) else { return };
    let text: String = name.chars().take(LONGEST_NAME as usize).skip(cut_off as usize).collect();
    let span = overlay.span(&text, role);
    overlay.cover(Rect::new(start.x, start.y, span.width() as u16, 1).intersection(screen), span);
}

/// Returns the cells that the object takes.
fn draw_outline(
    overlay: &mut Overlay,
    object: &Object,
    to_screen: &Transform<MapPixel, ScreenCell>,
    screen: Rect,
) -> Area<ScreenCell> {
    let points: Vec<ExactPoint<ScreenCell>> =
        object.outline.iter().map(|&point| to_screen.transform_point(point)).collect();
    let covered = transform_area(object.bounds(), to_screen);
    let is_dot = points.len() == 1 || covered.is_empty();
    let is_upright_rectangle =
        points.len() == 5 && points.windows(2).all(|ends| ends[0].x == ends[1].x || ends[0].y == ends[1].y);
    let edges = if is_dot { Area::around(points.first().copied()) } else { covered };
    if is_dot || is_upright_rectangle {
        overlay.rectangle(edges, screen, Role::Accent);
    } else {
        points.windows(2).for_each(|ends| draw_line(overlay, ends[0], ends[1], screen));
    }
    edges
}

/// One mark for each column or each row, whichever there are more of, and only for those on the screen.
fn draw_line(overlay: &mut Overlay, from: ExactPoint<ScreenCell>, to: ExactPoint<ScreenCell>, screen: Rect) {
    let run = to - from;
    // This is the slope as it looks, since a cell is twice as high as it is wide.
    let symbol = match 2.0 * run.y / run.x {
        -0.4..=0.4 => '─',
        0.0..=2.5 => '╲',
        -2.5..=0.0 => '╱',
        _ => '│',
    };
    let is_flat = run.x.abs() >= run.y.abs();
    let along = |point: ExactPoint<ScreenCell>| if is_flat { point.x } else { point.y };
    let length = along(to) - along(from);
    if length == 0.0 {
        return;
    }
    let visible = screen_area(screen).to_f64();
    let first = along(from.min(to).max(visible.min)).floor() as i64;
    let last = along(from.max(to).min(visible.max)) as i64;
    for line in first..=last {
        let share = ((line as f64 + 0.5 - along(from)) / length).clamp(0.0, 1.0);
        overlay.mark((from + run * share).containing(), symbol, screen, Role::Accent);
    }
}
