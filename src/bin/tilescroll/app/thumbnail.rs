//! A small picture of a whole map, for the minimap and for previews.

use std::sync::Arc;

use ratatui::layout::{Position, Rect, Size as ScreenSize};
use tilescroll::MapView;
use tilescroll::geometry::Size;
use tilescroll::map::Map;
use tilescroll::runtime::Frame;
use tilescroll::{Look, Scale};

pub(super) struct Thumbnail {
    view: MapView,
    size: ScreenSize,
}

impl Thumbnail {
    /// Makes the largest thumbnail that fits in `room`.
    pub fn new(map: Arc<Map>, look: &Look, room: ScreenSize) -> Self {
        let room = Size::new(room.width.into(), room.height.into());
        let zoom = Scale::zoom_to_fit(&map, map.bounds().size(), room);
        let look = Look { zoom, still: true, grid: false, ..look.clone() };
        let view = MapView::new(map, look);
        let size = view.scale().size_of(view.map()).min(room).cast::<u16>();
        Self { view, size: ScreenSize::new(size.width, size.height) }
    }

    pub fn scale(&self) -> Scale {
        self.view.scale()
    }

    pub fn size(&self) -> ScreenSize {
        self.size
    }

    pub fn draw(&mut self, frame: &mut Frame, corner: Position) {
        frame.draw_thumbnail(&mut self.view, Rect::from((corner, self.size)));
    }
}
