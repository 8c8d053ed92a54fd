//! Which layers the user has shown or hidden, and the panel that lists them.

use foldhash::HashMap;
use ratatui::layout::{Margin, Position, Rect};

use super::ink::{Ink, Tone, centred, columns};
use crate::map::Map;

#[derive(Default)]
pub(super) struct Layers {
    /// Each name, and whether it is shown.
    rows: Vec<(String, bool)>,
    /// The user's choices, which outlive a reload.
    chosen: HashMap<String, bool>,
    selected: usize,
    first_shown: usize,
}

impl Layers {
    /// Takes up a map that has just been loaded.
    pub fn adopt(&mut self, map: &mut Map) {
        let mut shown = HashMap::<String, bool>::default();
        for layer in map.layers_mut() {
            layer.visible = self.chosen.get(&layer.name).copied().unwrap_or(layer.visible);
            *shown.entry(layer.name.clone()).or_default() |= layer.visible;
        }
        self.rows = map.layer_names().into_iter().map(|name| (name.to_owned(), shown[name])).collect();
        self.select_by(0);
    }

    /// Returns what to tell the user.
    pub fn toggle(&mut self, index: usize, map: &mut Map) -> String {
        let Some((name, shown)) = self.rows.get_mut(index) else { return format!("there is no layer {}", index + 1) };
        *shown = !*shown;
        map.show_layer(name, *shown);
        self.chosen.insert(name.clone(), *shown);
        format!("{name} {}", if *shown { "shown" } else { "hidden" })
    }

    pub fn selected(&self) -> usize {
        self.selected
    }

    pub fn select_by(&mut self, rows: isize) {
        self.selected = self.selected.saturating_add_signed(rows).min(self.rows.len().saturating_sub(1));
    }

    /// Selects the layer under a click on the panel at `area`, if there is one.
    pub fn select_at(&mut self, area: Rect, click: Position) -> bool {
        let is_on_a_row = area.inner(Margin::new(0, 1)).contains(click);
        if is_on_a_row {
            self.selected = self.first_shown;
            self.select_by((click.y - area.y - 1) as isize);
        }
        is_on_a_row
    }

    pub fn draw(&mut self, ink: &mut Ink, screen: Rect) -> Rect {
        let longest = self.rows.iter().map(|(name, _)| columns(name)).max().unwrap_or(0);
        let area = Rect { x: screen.x, ..centred(screen, (longest + 13).clamp(36, 64), self.rows.len() + 2) };
        let inside = ink.panel(
            area,
            &format!("layer {} of {}: Space toggles", (self.selected + 1).min(self.rows.len()), self.rows.len()),
        );
        let lowest = (self.selected + 1).saturating_sub(usize::from(inside.height).max(1));
        self.first_shown =
            self.first_shown.clamp(lowest, self.selected).min(self.rows.len().saturating_sub(inside.height.into()));
        for (row, (index, (name, shown))) in inside.rows().zip(self.rows.iter().enumerate().skip(self.first_shown)) {
            let tone = match (index == self.selected, shown) {
                (true, _) => Tone::Selected,
                (_, true) => Tone::Plain,
                (_, false) => Tone::Dim,
            };
            ink.fill(row, tone);
            ink.text(row, &format!("{:>2} [{}] {name}", index + 1, if *shown { 'x' } else { ' ' }), tone);
        }
        area
    }
}
