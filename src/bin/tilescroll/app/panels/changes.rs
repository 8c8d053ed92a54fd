//! Two versions of a map, and the list of what has changed between them.

use std::sync::Arc;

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
    comparison: Arc<Comparison>,
    pub list: List,
    /// The index of the change that the user last went to.
    pub visited: Option<usize>,
    /// This is the last map that `n` or `N` tried to open from here. They go on from it, so a broken map is passed.
    pub tried_map: Option<usize>,
    pub shows_old: bool,
    pub shows_marks: bool,
}

impl Changes {
    /// The choices of version and marks carry over from the map that was open before.
    pub fn new(comparison: Arc<Comparison>, before: Option<&Self>) -> Self {
        let (shows_old, shows_marks) = before.map_or((false, true), |before| (before.shows_old, before.shows_marks));
        Self { comparison, list: List::default(), visited: None, tried_map: None, shows_old, shows_marks }
    }

    /// Takes the comparison of a later save, and keeps the user's place among the changes.
    pub fn replace(&mut self, comparison: Arc<Comparison>) {
        let before = std::mem::replace(&mut self.comparison, comparison);
        let now = &self.comparison.changes;
        let find_again = |index: usize| {
            let text = &before.changes.get(index)?.text;
            (0..now.len()).filter(|&it| now[it].text == *text).min_by_key(|it| it.abs_diff(index))
        };
        // If the visited change was undone, `n` goes on with the one that came after it.
        self.visited = self.visited.and_then(|index| find_again(index).or(index.min(now.len()).checked_sub(1)));
        self.list.select(find_again(self.list.selected()).unwrap_or(self.list.selected()));
    }

    pub fn all(&self) -> &[Summary] {
        &self.comparison.changes
    }

    /// Says what it means that the list of changes is empty.
    pub fn words_for_none(&self) -> &'static str {
        if self.comparison.is_complete {
            "the two maps are the same"
        } else {
            "no change, but not every file was compared"
        }
    }

    /// Whether there is no change beyond the one that was last gone to.
    pub fn is_at_end(&self, is_forward: bool) -> bool {
        let next = self.visited.map_or(0, |visited| visited + 1);
        if is_forward { next >= self.all().len() } else { next <= 1 }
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
