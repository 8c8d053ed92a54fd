//! A small picture of a whole map, for the minimap and for previews.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect, Size as ScreenSize};
use tilescroll::MapView;
use tilescroll::geometry::Size;
use tilescroll::map::Map;
use tilescroll::runtime::Frame;
use tilescroll::{Look, Scale};

pub(super) struct Thumbnail {
    cells: Buffer,
    pub scale: Scale,
    /// The view that paints the thumbnail, which is dropped once painting has finished.
    unfinished: Option<MapView>,
}

impl Thumbnail {
    /// Makes the largest thumbnail that fits in `room`.
    pub fn new(map: Arc<Map>, look: &Look, room: ScreenSize) -> Self {
        let room = Size::new(room.width.into(), room.height.into());
        let zoom = Scale::zoom_to_fit(&map, map.bounds().size(), room);
        let look = Look { zoom, still: true, grid: false, ..look.clone() };
        let view = MapView::new(map, look);
        let size = view.scale().size_of(view.map()).min(room).cast::<u16>();
        let cells = Buffer::empty(Rect::new(0, 0, size.width, size.height));
        Self { cells, scale: view.scale(), unfinished: Some(view) }
    }

    pub fn size(&self) -> ScreenSize {
        self.cells.area.as_size()
    }

    pub fn draw(&mut self, frame: &mut Frame, corner: Position) {
        let area = self.cells.area;
        self.unfinished.take_if(|view| frame.paint_thumbnail(view, &mut self.cells));
        for from in area.positions() {
            if let Some(cell) = frame.buffer_mut().cell_mut((corner.x + from.x, corner.y + from.y)) {
                cell.clone_from(&self.cells[from]);
            }
        }
    }
}
