//! Two versions of a map, and the list of what has changed between them.

use ratatui::layout::Rect;
use tilescroll::Marks;

use super::bottom_of;
use crate::app::list::{Border, List, Row};
use crate::app::overlay::Overlay;
use crate::comparison::Comparison;
use crate::comparison::wording::Summary;
use crate::source::Loaded;
use crate::text::counted;

pub(in crate::app) struct Changes {
    comparison: Comparison,
    pub list: List,
    /// The index of the change that the user last went to.
    pub visited: Option<usize>,
    pub shows_old: bool,
    pub shows_marks: bool,
}

impl Changes {
    pub fn new(comparison: Comparison) -> Self {
        Self { comparison, list: List::default(), visited: None, shows_old: false, shows_marks: true }
    }

    pub fn all(&self) -> &[Summary] {
        &self.comparison.changes
    }

    pub fn shown_map(&self) -> Loaded {
        let side = if self.shows_old { self.comparison.old.clone() } else { self.comparison.new.clone() };
        if self.shows_marks { side } else { Loaded { marks: Marks::default(), ..side } }
    }

    pub fn draw(&mut self, overlay: &mut Overlay, screen: Rect) -> Rect {
        let changes = &self.comparison.changes;
        let area = bottom_of(screen, changes.len() + 2);
        let hints = ["Enter goes there  Tab flips old and new  Esc closes", "Enter goes there"];
        let border = Border { title: &counted(changes.len(), "change"), hints: &hints, field: None };
        self.list.draw(overlay, area, &border, changes.len(), |index| Row::new("", &changes[index].text));
        area
    }
}
