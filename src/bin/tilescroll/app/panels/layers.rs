//! The panel that lists the layers.

use ratatui::layout::Rect;

use crate::app::document::LayerState;
use crate::app::list::{Border, List, Row};
use crate::app::overlay::{Overlay, Role, centered};
use crate::text::columns;

/// The columns of a row besides the name: border, padding, number and check box.
const EXTRA_COLUMNS: usize = 13;

pub(super) fn draw(list: &mut List, overlay: &mut Overlay, screen: Rect, layers: &[LayerState]) -> Rect {
    // A reload may have taken layers away.
    list.select_by(0, layers.len());
    let longest = layers.iter().map(|layer| columns(&layer.name)).max().unwrap_or(0);
    let area = Rect { x: screen.x, ..centered(screen, (longest + EXTRA_COLUMNS).clamp(24, 64), layers.len() + 2) };
    let title = format!("layer {} of {}", (list.selected() + 1).min(layers.len()), layers.len());
    list.draw(
        overlay,
        area,
        &Border { title: &title, hints: &["Space toggles"], field: None },
        layers.len(),
        |index| {
            let LayerState { name, is_shown } = &layers[index];
            let prefix = format!("{:>2} [{}] ", index + 1, if *is_shown { 'x' } else { ' ' });
            Row { role: if *is_shown { Role::Plain } else { Role::Dim }, ..Row::new(&prefix, name) }
        },
    );
    area
}
