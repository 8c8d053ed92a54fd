//! The whole map in a corner, with the view's outline on it.

use ratatui::layout::{Margin, Position, Rect, Size as ScreenSize};
use tilescroll::MapView;
use tilescroll::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, ScreenCell, Size, Vector};
use tilescroll::geometry::{middle_of, screen_cell};

use crate::app::document::Document;
use crate::app::overlay::{Overlay, Role};
use crate::app::screen::screen_area;
use crate::app::thumbnail::Thumbnail;

const MOST_COLUMNS: u16 = 48;
const MOST_ROWS: u16 = 16;

#[derive(Default)]
pub(in crate::app) struct Minimap {
    picture: Option<Picture>,
}

/// The minimap's thumbnail, which is painted once for each revision of the document and size of the screen.
struct Picture {
    revision: u64,
    screen: Rect,
    thumbnail: Thumbnail,
    /// Where the thumbnail goes on the screen.
    area: Rect,
}

impl Minimap {
    pub fn draw(&mut self, overlay: &mut Overlay, document: &Document) -> Rect {
        let view = document.view();
        self.picture.take_if(|old| old.revision != document.revision() || old.screen != view.area());
        let picture = self.picture.get_or_insert_with(|| Picture::new(document));
        let area = if picture.area.is_empty() { Rect::ZERO } else { picture.area.outer(Margin::new(1, 1)) };
        overlay.panel(area, "map");
        picture.thumbnail.draw(overlay.frame, picture.area.as_position());
        if !area.is_empty() {
            overlay.rectangle(picture.outline_of(view), picture.area, Role::Accent);
        }
        area
    }

    /// The map pixel under the pointer, or the nearest to it.
    pub fn pixel_at(&self, pointer: Position) -> Option<ExactPoint<MapPixel>> {
        let picture = self.picture.as_ref().filter(|picture| !picture.area.is_empty())?;
        let area = screen_area(picture.area);
        let cell = screen_cell(pointer).clamp(area.min, area.max - Vector::one()) - area.min;
        Some(picture.thumbnail.scale().to_pixels(middle_of(cell.to_point().cast_unit())))
    }
}

impl Picture {
    fn new(document: &Document) -> Self {
        let view = document.view();
        let screen = view.area();
        let room = screen.inner(Margin::new(1, 1));
        let columns = (screen.width / 3).min(MOST_COLUMNS).min(room.width);
        let rows = ((u32::from(screen.height) * 2 / 5) as u16).min(MOST_ROWS).min(room.height);
        let thumbnail = Thumbnail::new(view.map().clone(), view.look(), ScreenSize::new(columns, rows));
        let size = thumbnail.size();
        let area = Rect::new(room.right() - size.width, room.y, size.width, size.height);
        Self { revision: document.revision(), screen, thumbnail, area }
    }

    /// The cells of the picture that show what the view does.
    fn outline_of(&self, view: &MapView) -> Area<ScreenCell> {
        let seen = screen_area(view.area()).to_f64();
        let first = self.thumbnail.scale().to_cells(view.pixel_under(seen.min, None));
        let last = self.thumbnail.scale().to_cells(view.pixel_under(seen.max, None));
        let room = screen_area(self.area);
        // The size is rounded apart from the place, so that it stays the same as the outline moves.
        let size = (last - first).to_point().nearest().to_vector().to_size().cast_unit();
        let size = size.max(Size::new(2, 1)).min(room.size());
        let corner = room.min + first.nearest().to_vector().cast_unit();
        Area::at(corner.clamp(room.min, room.max - size), size)
    }
}
