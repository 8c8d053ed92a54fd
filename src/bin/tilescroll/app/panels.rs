//! The stack of panels. Drawing, Esc and the mouse all follow its one order.

mod changes;
mod doors;
mod help;
mod inspector;
mod layers;
mod maps;
mod matches;
mod minimap;
mod pager;

use ratatui::layout::{Position, Rect};

use self::changes::Changes;
use self::doors::DoorList;
pub(super) use self::doors::{Goal, Passage};
use self::maps::MapList;
pub(super) use self::maps::Target;
use self::matches::Matches;
use self::minimap::Minimap;
use self::pager::Pager;
use super::document::Document;
use super::list::List;
use super::overlay::Overlay;
use super::text_field::TextField;
use crate::source::worker::Shown;
use crate::source::{Catalog, Loaded};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Panel {
    Help,
    Minimap,
    Inspector,
    /// A list. Only one is open at a time, and it takes the keys that move up and down.
    List(ListKind),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ListKind {
    Maps,
    Matches,
    Layers,
    Changes,
    Doors,
}

struct OpenPanel {
    panel: Panel,
    /// Where the panel was last drawn.
    area: Rect,
}

/// All the panels, and which of them are open. Each panel keeps its state while it is closed.
#[derive(Default)]
pub(super) struct Panels {
    /// The open panels, with the front one last.
    stack: Vec<OpenPanel>,
    pub help: Pager,
    pub inspector: Pager,
    pub minimap: Minimap,
    pub maps: MapList,
    pub matches: Matches,
    pub layers: List,
    pub doors: DoorList,
    /// The list of changes, which exists only when two versions of a map are compared.
    pub changes: Option<Changes>,
}

impl Panels {
    /// Lists the changes of a map that was just opened, if it has two versions. Returns the version to draw.
    pub fn follow_opening(&mut self, shown: Shown) -> Loaded {
        match shown {
            Shown::Map(loaded) => loaded,
            Shown::Comparison(comparison) => {
                let changes = Changes::new(comparison, self.changes.as_ref());
                self.changes.insert(changes).shown_map()
            }
        }
    }

    /// Lists the changes again after a reload, if the map has two versions. Returns the version to draw.
    pub fn follow_reload(&mut self, shown: Shown) -> Loaded {
        match (shown, &mut self.changes) {
            (Shown::Comparison(comparison), Some(changes)) => {
                changes.replace(comparison);
                changes.shown_map()
            }
            (shown, _) => self.follow_opening(shown),
        }
    }

    pub fn is_open(&self, panel: Panel) -> bool {
        self.stack.iter().any(|open| open.panel == panel)
    }

    pub fn front(&self) -> Option<Panel> {
        self.stack.last().map(|open| open.panel)
    }

    pub fn open_list(&self) -> Option<ListKind> {
        self.stack.iter().find_map(|open| if let Panel::List(kind) = open.panel { Some(kind) } else { None })
    }

    /// Whether the map is hidden by the list of maps, which fills the screen.
    pub fn hides_map(&self) -> bool {
        self.open_list() == Some(ListKind::Maps)
    }

    /// The panel that shows at a cell.
    pub fn at(&self, position: Position) -> Option<Panel> {
        let topmost = self.stack.iter().rfind(|open| self.hides_map() || open.area.contains(position));
        topmost.map(|open| open.panel)
    }

    pub fn areas(&self) -> impl Iterator<Item = Rect> {
        self.stack.iter().map(|open| open.area)
    }

    /// Opens a panel in front.
    pub fn open(&mut self, panel: Panel) {
        if let (Panel::List(_), Some(other)) = (panel, self.open_list()) {
            self.close(Panel::List(other));
        }
        self.stack.push(OpenPanel { panel, area: Rect::ZERO });
    }

    pub fn close(&mut self, panel: Panel) {
        self.stack.retain(|open| open.panel != panel);
        match panel {
            Panel::List(ListKind::Maps) => self.maps.close(),
            Panel::List(ListKind::Matches) => self.matches.close(),
            _ => {}
        }
    }

    pub fn takes_typing(&self) -> bool {
        matches!(self.open_list(), Some(ListKind::Maps | ListKind::Matches))
    }

    /// The open list's text field, if it has one.
    pub fn text_field(&mut self) -> Option<&mut TextField> {
        match self.open_list()? {
            ListKind::Maps => Some(&mut self.maps.field),
            ListKind::Matches => Some(&mut self.matches.field),
            ListKind::Layers | ListKind::Changes | ListKind::Doors => None,
        }
    }

    /// The open list, and how many rows it has.
    pub fn list(&mut self, document: &Document) -> Option<(&mut List, usize)> {
        let (count, list) = match self.open_list()? {
            ListKind::Maps => (self.maps.count(), &mut self.maps.list),
            ListKind::Matches => (self.matches.search.all().len(), &mut self.matches.list),
            ListKind::Layers => (document.layers().len(), &mut self.layers),
            ListKind::Doors => (self.doors.rows().len(), &mut self.doors.list),
            ListKind::Changes => self.changes.as_mut().map(|changes| (changes.all().len(), &mut changes.list))?,
        };
        Some((list, count))
    }

    /// Scrolls the help if it is open, and otherwise the inspector.
    pub fn scroll_text(&mut self, lines: isize) {
        if self.is_open(Panel::Help) { &mut self.help } else { &mut self.inspector }.scroll_by(lines);
    }

    pub fn draw(&mut self, overlay: &mut Overlay, document: &Document, catalog: &Catalog) {
        let view = document.view();
        let hides_map = self.hides_map();
        for open in &mut self.stack {
            open.area = match open.panel {
                Panel::List(ListKind::Maps) => self.maps.draw(overlay, document),
                _ if hides_map => Rect::ZERO,
                Panel::Help => help::draw(&mut self.help, overlay, view.area(), view.map().problems()),
                Panel::Minimap => self.minimap.draw(overlay, document),
                Panel::Inspector => inspector::draw(&mut self.inspector, overlay, document),
                Panel::List(ListKind::Matches) => self.matches.draw(overlay, document, catalog),
                Panel::List(ListKind::Layers) => {
                    layers::draw(&mut self.layers, overlay, view.area(), document.layers())
                }
                Panel::List(ListKind::Doors) => self.doors.draw(overlay, view.area()),
                Panel::List(ListKind::Changes) => {
                    self.changes.as_mut().map_or(Rect::ZERO, |changes| changes.draw(overlay, view.area()))
                }
            };
        }
    }
}

/// An area of `rows` rows at the bottom of the screen. It is cut to under half of the screen, so that the middle stays
/// in view.
fn bottom_of(screen: Rect, rows: usize) -> Rect {
    let most = (usize::from(screen.height) * 9 / 20).max(4);
    let height = rows.min(most).min(screen.height.into()) as u16;
    Rect { y: screen.bottom() - height, height, ..screen }
}
