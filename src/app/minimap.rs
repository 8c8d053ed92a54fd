//! The whole map in a corner, with the view's outline on it.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::widgets::Widget;

use super::ink::{Ink, Tone};
use crate::map::{Affine, Area, Point};
use crate::paint::{Look, Scale};
use crate::view::MapView;

#[derive(Default)]
pub(super) struct Minimap {
    /// Painted once for a map and a screen. Its area is where it goes.
    picture: Option<(Rect, Buffer, Scale)>,
}

impl Minimap {
    pub fn invalidate(&mut self) {
        self.picture = None;
    }

    pub fn draw(&mut self, ink: &mut Ink, view: &MapView) -> Rect {
        let screen = view.area();
        self.picture.take_if(|(painted_for, ..)| *painted_for != screen);
        let (_, picture, scale) = self.picture.get_or_insert_with(|| paint(view));
        let inside = picture.area;
        if inside.is_empty() {
            return Rect::ZERO;
        }
        let area = Rect::new(inside.x - 1, inside.y - 1, inside.width + 2, inside.height + 2);
        ink.panel(area, "map");
        inside.positions().for_each(|position| ink.buffer[position].clone_from(&picture[position]));

        let corner = Point::new(inside.x.into(), inside.y.into());
        let size = [0, 1].map(|axis| f64::from([screen.width, screen.height][axis]) * view.scale().cell[axis]);
        let seen = Affine::onto(view.corner_pixel(), size).then(scale.affine());
        // The size is rounded apart from the place, so that the outline does not breathe as it moves.
        let fitted = |axis: usize, length: f64, room: u16| {
            let length = (length.round() as i64).clamp(1, room.into());
            ((seen.origin[axis].round() as i64).clamp(0, i64::from(room) - length), length)
        };
        let ((x, width), (y, height)) =
            (fitted(0, seen.across[0].max(2.0), inside.width), fitted(1, seen.down[1], inside.height));
        ink.frame(Area::at(corner + Point::new(x, y), width, height), inside, Tone::Accent);
        area
    }

    /// The map pixel under the pointer, or the nearest to it.
    pub fn pixel_at(&self, pointer: Position) -> Option<[f64; 2]> {
        let (_, Buffer { area, .. }, scale) =
            self.picture.as_ref().filter(|(_, picture, _)| !picture.area.is_empty())?;
        let middle = |at: u16, start: u16, length: u16| f64::from(at.saturating_sub(start).min(length - 1)) + 0.5;
        Some(scale.to_pixels([middle(pointer.x, area.x, area.width), middle(pointer.y, area.y, area.height)]))
    }
}

fn paint(view: &MapView) -> (Rect, Buffer, Scale) {
    let (screen, map) = (view.area(), view.map());
    let room = screen.inner(Margin::new(1, 1));
    let most = ((screen.width / 3).min(48).min(room.width), (screen.height * 2 / 5).min(16).min(room.height));
    let zoom = Scale::fitting(map, (most.0.into(), most.1.into()));
    let mut small = MapView::new(map.clone(), Look { zoom, still: true, grid: false, ..view.look().clone() });
    let (columns, rows) = small.scale().size(map);
    let (width, height) = (columns.min(most.0.into()) as u16, rows.min(most.1.into()) as u16);
    let mut picture = Buffer::empty(Rect::new(room.right() - width, room.y, width, height));
    small.render(picture.area, &mut picture);
    (screen, picture, small.scale())
}
