//! The stack of panels. Drawing, Esc and the mouse all follow its one order.

mod help;
mod inspector;
mod layers;
mod minimap;

use ratatui::layout::{Position, Rect};

use self::inspector::Inspector;
use self::layers::LayerList;
use self::minimap::Minimap;
use super::document::Document;
use super::effort::Effort;
use super::overlay::Overlay;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Panel {
    Help,
    Layers,
    Minimap,
    Inspector,
}

struct OpenPanel {
    panel: Panel,
    /// Where it was last drawn.
    area: Rect,
}

/// Each panel keeps its state while it is closed.
#[derive(Default)]
pub(super) struct Panels {
    /// The front one is last.
    stack: Vec<OpenPanel>,
    pub layers: LayerList,
    pub minimap: Minimap,
    pub inspector: Inspector,
}

impl Panels {
    pub fn is_open(&self, panel: Panel) -> bool {
        self.stack.iter().any(|open| open.panel == panel)
    }

    pub fn front(&self) -> Option<Panel> {
        self.stack.last().map(|open| open.panel)
    }

    /// The panel that shows at a cell.
    pub fn at(&self, position: Position) -> Option<Panel> {
        self.stack.iter().rfind(|open| open.area.contains(position)).map(|open| open.panel)
    }

    pub fn areas(&self) -> impl Iterator<Item = Rect> {
        self.stack.iter().map(|open| open.area)
    }

    /// Closes a panel, or opens it in front.
    pub fn toggle(&mut self, panel: Panel) {
        if !self.is_open(panel) {
            self.stack.push(OpenPanel { panel, area: Rect::ZERO });
            return;
        }
        self.stack.retain(|open| open.panel != panel);
        if panel == Panel::Inspector {
            self.inspector.pick(None);
        }
    }

    /// Whether drawing again would show more.
    pub fn is_unfinished(&self) -> bool {
        self.is_open(Panel::Minimap) && self.minimap.is_unfinished()
    }

    pub fn draw(&mut self, overlay: &mut Overlay, document: &Document, effort: &Effort) {
        let view = document.view();
        self.inspector.forget_pick_out_of_view(view);
        if self.is_open(Panel::Inspector) {
            self.inspector.mark_tile(overlay, view);
        }
        for open in &mut self.stack {
            open.area = match open.panel {
                Panel::Help => help::draw(overlay, view.area(), view.map().problems()),
                Panel::Layers => self.layers.draw(overlay, view.area(), document.layers()),
                Panel::Minimap => self.minimap.draw(overlay, document, effort),
                Panel::Inspector => self.inspector.draw(overlay, view),
            };
        }
    }
}
