//! The panel that lists the layers.

use ratatui::layout::{Margin, Position, Rect};
use ratatui::widgets::{List, ListItem, ListState, StatefulWidget};

use crate::app::document::LayerState;
use crate::app::overlay::{Overlay, Role, centered, columns};

/// The columns of a row besides the name: border, padding, number and check box.
const EXTRA_COLUMNS: usize = 13;

#[derive(Default)]
pub(in crate::app) struct LayerList {
    state: ListState,
    /// Where the rows were last drawn.
    rows: Rect,
}

impl LayerList {
    pub fn selected(&self) -> usize {
        self.state.selected().unwrap_or(0)
    }

    pub fn select(&mut self, index: usize) {
        self.state.select(Some(index));
    }

    pub fn select_by(&mut self, rows: isize, count: usize) {
        self.select(self.selected().saturating_add_signed(rows).min(count.saturating_sub(1)));
    }

    pub fn layer_at(&self, position: Position) -> Option<usize> {
        self.rows.contains(position).then(|| self.state.offset() + usize::from(position.y - self.rows.y))
    }

    pub fn draw(&mut self, overlay: &mut Overlay, screen: Rect, layers: &[LayerState]) -> Rect {
        // A reload may have taken layers away.
        self.select_by(0, layers.len());
        let longest = layers.iter().map(|layer| columns(&layer.name)).max().unwrap_or(0);
        let area = Rect { x: screen.x, ..centered(screen, (longest + EXTRA_COLUMNS).clamp(36, 64), layers.len() + 2) };
        let title = format!("layer {} of {}: Space toggles", (self.selected() + 1).min(layers.len()), layers.len());
        let inside = overlay.panel(area, &title);
        self.rows = area.inner(Margin::new(0, 1));
        // When the panel has grown, rows from above fill it.
        *self.state.offset_mut() = self.state.offset().min(layers.len().saturating_sub(inside.height.into()));

        let items = (1..).zip(layers).map(|(number, layer)| {
            let role = if layer.is_shown { Role::Plain } else { Role::Dim };
            let text = format!("{number:>2} [{}] {}", if layer.is_shown { 'x' } else { ' ' }, layer.name);
            ListItem::new(overlay.span(&text, role)).style(overlay.style(role))
        });
        List::new(items).highlight_style(overlay.style(Role::Selected)).render(inside, overlay.buffer, &mut self.state);
        area
    }
}
