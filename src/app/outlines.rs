//! The outlines and names of objects and levels, drawn over the map.

use ratatui::layout::Rect;

use super::ink::{Ink, Tone, columns, position};
use crate::map::{Affine, Area, Object, Point};
use crate::view::MapView;

const LONGEST_NAME: i64 = 32;

pub(super) fn draw(ink: &mut Ink, view: &MapView) {
    let (screen, to_screen) = (view.area(), view.to_screen());
    let cells = Area::at(Point::new(screen.x.into(), screen.y.into()), screen.width.into(), screen.height.into());
    // A name may reach in from an object that is left of the screen, or below it.
    let near = cells.stretched(Area { left: -LONGEST_NAME, top: -1, right: 1, bottom: 2 });
    let Some(window) = to_screen.inverse().map(|to_map| Affine::onto_area(near).then(to_map).bounds()) else { return };
    let mut seen: Vec<&Object> = Vec::new();
    view.map().levels.each_near(window, |_, level| {
        if view.map().is_world() && level.bounds.overlaps(window) {
            let edges = Affine::onto_area(level.bounds).then(to_screen).bounds();
            ink.frame(edges, screen, Tone::Dim);
            label(ink, &level.name, edges, screen, Tone::Accent);
        }
        for layer in level.layers.iter().filter(|layer| layer.visible) {
            layer.objects.each_near(window, |_, object| {
                seen.extend(Some(object).filter(|object| object.bounds().overlaps(window)))
            });
        }
    });
    let boxes: Vec<Area> = seen.iter().map(|object| outline(ink, object, to_screen, screen)).collect();
    seen.into_iter().zip(boxes).for_each(|(object, edges)| label(ink, object.label(), edges, screen, Tone::Plain));
}

/// On the outline if there is room there, and otherwise above it, where it hides nothing of the object.
fn label(ink: &mut Ink, name: &str, edges: Area, screen: Rect, tone: Tone) {
    let fits = edges.width() >= columns(name) as i64 + 2 && edges.height() > 2;
    let start = edges.corner()
        + if fits { Point::new(1, 0) } else { Point::new(0, -i64::from(edges.top != i64::from(screen.y))) };
    let hidden = (i64::from(screen.x) - start.x).max(0);
    if let Some(start) = position(start + Point::new(hidden, 0)).filter(|&start| screen.contains(start)) {
        let text: String = name.chars().take(LONGEST_NAME as usize).skip(hidden as usize).collect();
        ink.text(Rect::new(start.x, start.y, screen.right() - start.x, 1), &text, tone);
    }
}

/// Returns the cells around it.
fn outline(ink: &mut Ink, object: &Object, to_screen: Affine, screen: Rect) -> Area {
    let points: Vec<[f64; 2]> = object.outline.iter().map(|&point| to_screen.apply(point)).collect();
    let is_upright =
        points.len() == 5 && points.windows(2).all(|ends| ends[0][0] == ends[1][0] || ends[0][1] == ends[1][1]);
    let covered = Affine::onto_area(object.bounds()).then(to_screen).bounds();
    if is_upright || points.len() == 1 || covered.is_empty() {
        let edges =
            if covered.is_empty() || points.len() == 1 { Area::around(points.first().copied()) } else { covered };
        ink.frame(edges, screen, Tone::Accent);
        return edges;
    }
    for ends in points.windows(2) {
        let run = [0, 1].map(|axis| ends[1][axis] - ends[0][axis]);
        // A cell is twice as high as it is wide.
        let symbol = match 2.0 * run[1] / run[0] {
            -0.4..=0.4 => '─',
            0.0..=2.5 => '╲',
            -2.5..=0.0 => '╱',
            _ => '│',
        };
        // One mark for each column or row, whichever there are more of, and only for those on the screen.
        let (axis, range) =
            if run[0].abs() >= run[1].abs() { (0, screen.x..screen.right()) } else { (1, screen.y..screen.bottom()) };
        let (low, high) = (ends[0][axis].min(ends[1][axis]).floor(), ends[0][axis].max(ends[1][axis]));
        for line in
            (low.max(range.start.into()) as i64..=high.min(range.end.into()) as i64).filter(|_| run[axis] != 0.0)
        {
            let along = ((line as f64 + 0.5 - ends[0][axis]) / run[axis]).clamp(0.0, 1.0);
            ink.mark(
                Point::containing([0, 1].map(|axis| ends[0][axis] + along * run[axis])),
                symbol,
                screen,
                Tone::Accent,
            );
        }
    }
    covered
}
