//! The panel that lists the layers.

use ratatui::layout::Rect;

use crate::app::document::LayerState;
use crate::app::list::{Border, List, Row};
use crate::app::overlay::{Overlay, Role, centered};
use crate::text::columns;

/// The columns of a row besides the name: border, padding, number and check box.
const EXTRA_COLUMNS: usize = 13;

/// Layers in one deep group differ only at the end of their names, so a long name loses its outer groups.
fn end_of(name: &str, room: usize) -> String {
    let mut ends = name.match_indices('/').map(|(slash, _)| &name[slash..]);
    match ends.find(|end| columns(end) < room).filter(|_| columns(name) > room) {
        Some(end) => format!("…{end}"),
        None => name.to_owned(),
    }
}

pub(super) fn draw(list: &mut List, overlay: &mut Overlay, screen: Rect, layers: &[LayerState]) -> Rect {
    // A reload may have taken layers away.
    list.select_by(0, layers.len());
    let longest = layers.iter().map(|layer| columns(&layer.name)).max().unwrap_or(0);
    let area = Rect { x: screen.x, ..centered(screen, (longest + EXTRA_COLUMNS).clamp(24, 64), layers.len() + 2) };
    let room = usize::from(area.width).saturating_sub(EXTRA_COLUMNS);
    let title = format!("layer {} of {}", (list.selected() + 1).min(layers.len()), layers.len());
    list.draw(
        overlay,
        area,
        &Border { title: &title, hints: &["Space toggles"], field: None },
        layers.len(),
        |index| {
            let LayerState { name, is_shown } = &layers[index];
            let prefix = format!("{:>2} [{}] ", index + 1, if *is_shown { 'x' } else { ' ' });
            Row { role: if *is_shown { Role::Plain } else { Role::Dim }, ..Row::new(&prefix, &end_of(name, room)) }
        },
    );
    area
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_loses_its_outer_groups() {
        assert_eq!(
            [14, 13, 8].map(|room| end_of("town/inn/floor", room)),
            ["town/inn/floor", "…/inn/floor", "…/floor"]
        );
    }
}
