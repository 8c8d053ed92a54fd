//! Lines of text in a panel, which scroll if they do not fit.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::app::overlay::Overlay;

#[derive(Default)]
pub(in crate::app) struct Pager {
    first_shown: usize,
    /// How many lines did not fit when the pager was last drawn.
    hidden: usize,
}

impl Pager {
    pub fn can_scroll(&self) -> bool {
        self.hidden > 0
    }

    pub fn scroll_by(&mut self, lines: isize) {
        self.first_shown = self.first_shown.saturating_add_signed(lines);
    }

    /// Draws the text in a panel. `line` is called only for the lines that show.
    pub fn draw(
        &mut self,
        overlay: &mut Overlay,
        area: Rect,
        title: &str,
        count: usize,
        line: impl Fn(&Overlay, usize) -> Line<'static>,
    ) {
        let inside = overlay.panel(area, title);
        self.hidden = count.saturating_sub(inside.height.into());
        self.first_shown = self.first_shown.min(self.hidden);
        if self.can_scroll() {
            overlay.footer(area, &["[ ] scroll"]);
        }
        for (index, row) in (self.first_shown..count).zip(inside.rows()) {
            overlay.cover(row, line(overlay, index));
        }
    }
}
