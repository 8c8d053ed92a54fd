//! The whole map in a corner, with the view's outline on it.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};

use crate::app::document::Document;
use crate::app::effort::Effort;
use crate::app::overlay::{Overlay, Role};
use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, ScreenCell, Size, Vector};
use crate::geometry::{middle_of, screen_area, screen_cell};
use crate::paint::{Look, Scale};
use crate::view::MapView;

const MOST_COLUMNS: u16 = 48;
const MOST_ROWS: u16 = 16;

#[derive(Default)]
pub(in crate::app) struct Minimap {
    thumbnail: Option<Thumbnail>,
}

/// Painted once for a revision of the document and a size of the screen.
struct Thumbnail {
    revision: u64,
    screen: Rect,
    /// Its area is where it goes.
    cells: Buffer,
    scale: Scale,
    /// The view that paints it, until it is finished.
    unfinished: Option<MapView>,
}

impl Minimap {
    pub fn draw(&mut self, overlay: &mut Overlay, document: &Document, effort: &Effort) -> Rect {
        let view = document.view();
        self.thumbnail.take_if(|old| old.revision != document.revision() || old.screen != view.area());
        let thumbnail = self.thumbnail.get_or_insert_with(|| Thumbnail::new(document));
        let inside = thumbnail.cells.area;
        if let Some(small) = &mut thumbnail.unfinished
            && small.render_by(effort.for_minimap(), inside, &mut thumbnail.cells)
        {
            thumbnail.unfinished = None;
        }
        if inside.is_empty() {
            return Rect::ZERO;
        }
        let area = inside.outer(Margin::new(1, 1));
        overlay.panel(area, "map");
        for position in inside.positions() {
            overlay.buffer[position].clone_from(&thumbnail.cells[position]);
        }
        overlay.rectangle(thumbnail.outline_of(view), inside, Role::Accent);
        area
    }

    pub fn is_unfinished(&self) -> bool {
        self.thumbnail.as_ref().is_some_and(|thumbnail| thumbnail.unfinished.is_some())
    }

    /// The map pixel under the pointer, or the nearest to it.
    pub fn pixel_at(&self, pointer: Position) -> Option<ExactPoint<MapPixel>> {
        let thumbnail = self.thumbnail.as_ref().filter(|thumbnail| !thumbnail.cells.area.is_empty())?;
        let area = screen_area(thumbnail.cells.area);
        let cell = screen_cell(pointer).clamp(area.min, area.max - Vector::one()) - area.min;
        Some(thumbnail.scale.to_pixels(middle_of(cell.to_point().cast_unit())))
    }
}

impl Thumbnail {
    fn new(document: &Document) -> Self {
        let view = document.view();
        let screen = view.area();
        let room = screen.inner(Margin::new(1, 1));
        let columns = (screen.width / 3).min(MOST_COLUMNS).min(room.width);
        let rows = ((u32::from(screen.height) * 2 / 5) as u16).min(MOST_ROWS).min(room.height);
        let most = Size::new(columns.into(), rows.into());
        let look =
            Look { zoom: Scale::fitting_zoom(view.map(), most), still: true, grid: false, ..view.look().clone() };
        let small = MapView::new(view.map().clone(), look);
        let size = small.scale().size_of(view.map()).min(most).cast::<u16>();
        let cells = Buffer::empty(Rect::new(room.right() - size.width, room.y, size.width, size.height));
        Self { revision: document.revision(), screen, cells, scale: small.scale(), unfinished: Some(small) }
    }

    /// The cells of the thumbnail that show what the view does.
    fn outline_of(&self, view: &MapView) -> Area<ScreenCell> {
        let seen = screen_area(view.area()).to_f64();
        let first = self.scale.to_cells(view.pixel_under(seen.min, None));
        let last = self.scale.to_cells(view.pixel_under(seen.max, None));
        let room = screen_area(self.cells.area);
        // The size is rounded apart from the place, so that it stays the same as the outline moves.
        let size = (last - first).to_point().nearest().to_vector().to_size().cast_unit();
        let size = size.max(Size::new(2, 1)).min(room.size());
        let corner = room.min + first.nearest().to_vector().cast_unit();
        Area::at(corner.clamp(room.min, room.max - size), size)
    }
}
