//! An app draws on a [`Frame`]. Drawing a map there also tells the link how the map has moved, and shows it in real
//! pixels.

use std::time::Duration;

use foldhash::HashMap;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect};
use ratatui::style::Color;
use ratatui::widgets::{StatefulWidget, Widget};
use ratatui::{Terminal, TerminalOptions, Viewport};
use ratatui_scroll::Scroll;

use super::effort::Effort;
use crate::camera::Camera;
use crate::debug::short_debug;
use crate::geometry::{MapCell, Size};
use crate::paint::Look;
use crate::repertoire::{Colors, Glyphs};
use crate::sharpen::Sharpener;
use crate::terminal::graphics::Pictures;
use crate::terminal::link::DrawTarget;
use crate::view::MapView;

/// A map gives at most this many scroll hints, since the encoder tries each on the whole screen, which takes time.
const MOST_SCROLLS: usize = 6;

/// [`App::draw`](super::App::draw) draws the next picture on a frame, which starts empty.
///
/// ```
/// use ratatui::layout::{Constraint, Layout};
/// use tilescroll::MapView;
/// use tilescroll::runtime::Frame;
///
/// fn draw(view: &mut MapView, frame: &mut Frame) {
///     let [main, status] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
///     let painted = frame.draw_map(view, main);
///     frame.render_widget(if painted.is_blank { "nothing here" } else { "q quits" }, status);
/// }
/// ```
pub struct Frame<'a> {
    pub(super) target: DrawTarget<'a>,
    pub(super) effort: Effort,
    pub(super) is_at_rest: bool,
    /// A block that must wait for its picture is left empty, and not drawn in glyphs.
    pub(super) leaves_gaps: bool,
    pub(super) colors: Colors,
    pub(super) glyphs: Glyphs,
    /// Animated tiles are drawn as they are at this time on the animation's clock.
    pub(super) time: Duration,
    pub(super) drawn: Drawn,
    pub(super) views: &'a mut ViewMemories,
    /// [`Self::with_ratatui`] keeps its terminal here, so that it need not allocate buffers for each frame.
    pub(super) ratatui: &'a mut Option<Terminal<TestBackend>>,
}

short_debug!(Frame<'_>, |it| { area: it.area() });

/// The loop learns these facts about a frame while the app draws it.
#[derive(Clone, Copy, Default)]
pub(super) struct Drawn {
    /// The buffer has been cleared. Until it is, it holds an earlier picture.
    pub is_cleared: bool,
    /// The first map that moved has scrolled this far since the last frame.
    pub scroll: Scroll,
    /// This is the smallest area that holds all the frame's maps.
    pub map_area: Rect,
    pub has_sprites: bool,
    /// A tile of the first map takes this many cells. It is `None` if no map was drawn.
    pub tile: Option<Size<MapCell>>,
    /// Another frame of the same state would be sharper.
    pub is_unfinished: bool,
    /// When an animated tile next changes, on the animation's clock.
    pub next_change: Option<Duration>,
}

/// The loop remembers each view that it drew, by the view's id, so that it can tell how the view has moved.
#[derive(Default)]
pub(super) struct ViewMemories {
    last_frame: HashMap<u64, ViewMemory>,
    this_frame: HashMap<u64, ViewMemory>,
}

impl ViewMemories {
    pub fn has_drawn_any(&self) -> bool {
        !self.this_frame.is_empty()
    }

    /// Forgets the views that this frame has not drawn, since nothing of them is on the screen.
    pub fn end_frame(&mut self) {
        std::mem::swap(&mut self.last_frame, &mut self.this_frame);
        self.this_frame.clear();
    }
}

#[derive(Default)]
struct ViewMemory {
    sharpener: Sharpener,
    /// The map's camera comes first, and then the camera of each parallax plane.
    cameras: Vec<Camera>,
}

/// [`Frame::draw_map`] returns these facts about what it has drawn. [`Frame`] has an example.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Painted {
    /// The map was painted in full and every cell is the same, so the view shows nothing.
    pub is_blank: bool,
}

impl Frame<'_> {
    /// Returns the area of the whole screen.
    pub fn area(&self) -> Rect {
        self.target.buffer.area
    }

    /// Returns the frame's cells. Do not resize the buffer, and reset a cell of a map before writing into it.
    pub fn buffer_mut(&mut self) -> &mut Buffer {
        self.clear_around(Rect::ZERO);
        self.target.buffer
    }

    /// Draws any of ratatui's widgets. Over a map, text has its own colours and not the map's, and a background hides the map.
    pub fn render_widget(&mut self, widget: impl Widget, area: Rect) {
        self.draw_over_map(area, |area, buffer| widget.render(area, buffer));
    }

    /// Draws a widget that has state, such as a list with a selection, in the way that [`Self::render_widget`] does.
    pub fn render_stateful_widget<W: StatefulWidget>(&mut self, widget: W, area: Rect, state: &mut W::State) {
        self.draw_over_map(area, |area, buffer| widget.render(area, buffer, state));
    }

    /// Shows the terminal's cursor at this cell. In a frame that does not call this, the cursor is hidden.
    pub fn set_cursor_position(&mut self, position: impl Into<Position>) {
        *self.target.cursor = Some(position.into());
    }

    /// Calls code that was written for ratatui's own `Frame`. It draws over what this frame has so far, and may place the cursor.
    ///
    /// ```
    /// fn ui(frame: &mut ratatui::Frame) {
    ///     frame.render_widget("name:", frame.area());
    ///     frame.set_cursor_position((6, 0));
    /// }
    ///
    /// fn draw(frame: &mut tilescroll::runtime::Frame) {
    ///     frame.with_ratatui(ui);
    /// }
    /// ```
    pub fn with_ratatui(&mut self, ui: impl FnOnce(&mut ratatui::Frame)) {
        // Only a `Terminal` can make such a frame, and only its backend is told of the cursor. This one borrows our buffer
        // while `ui` runs, and so never has a cell of its own to draw.
        let area = self.area();
        self.ratatui.take_if(|terminal| terminal.get_frame().area() != area);
        let mut terminal = self.ratatui.take().unwrap_or_else(|| {
            let Ok(terminal) =
                Terminal::with_options(TestBackend::new(0, 0), TerminalOptions { viewport: Viewport::Fixed(area) });
            terminal
        });
        self.draw_over_map(area, |_, buffer| {
            let Ok(_) = terminal.draw(|frame| {
                std::mem::swap(frame.buffer_mut(), buffer);
                ui(frame);
                std::mem::swap(frame.buffer_mut(), buffer);
            });
        });
        if terminal.backend().cursor_visible() {
            self.set_cursor_position(terminal.backend().cursor_position());
        }
        *self.ratatui = Some(terminal);
    }

    /// Lets `render` draw on empty cells where there is a map, and puts the map's cells back where it has drawn nothing.
    fn draw_over_map(&mut self, area: Rect, render: impl FnOnce(Rect, &mut Buffer)) {
        /// No widget writes this private character, so it shows which cells one has left alone.
        const UNTOUCHED: &str = "\u{10fffd}";
        let area = area.intersection(self.area());
        // Some widgets write at the corner of an empty area, even if that is off the screen.
        if area.is_empty() {
            return;
        }
        let over_map = area.intersection(self.drawn.map_area);
        let buffer = self.buffer_mut();
        let lift = |position: Position| std::mem::replace(&mut buffer[position], Cell::new(UNTOUCHED));
        let lifted = Vec::from_iter(over_map.positions().map(lift));
        render(area, buffer);
        for (position, lifted) in over_map.positions().zip(lifted) {
            let cell = &mut buffer[position];
            if cell.symbol() == UNTOUCHED && cell.bg == Color::Reset {
                *cell = lifted;
            } else if cell.symbol() == UNTOUCHED {
                cell.set_symbol(" ");
            }
        }
    }

    /// Draws a map in the best colours and glyphs that the terminal has, or in real pixels, and plays its animation.
    /// Blocks that there is no time to paint are drawn coarsely, and later frames finish them.
    pub fn draw_map(&mut self, view: &mut MapView, area: Rect) -> Painted {
        let area = area.intersection(self.area());
        self.clear_around(area);
        self.follow_terminal(view);
        view.set_time(self.time);
        let is_whole = view.render_by(self.effort.for_glyphs(), area, self.target.buffer);
        let buffer = &*self.target.buffer;
        let is_blank = is_whole && area.positions().all(|position| buffer[position] == buffer[area.as_position()]);

        let mut memory = self.views.last_frame.remove(&view.id).unwrap_or_default();
        self.note_scrolls(view, &mut memory.cameras);
        self.sharpen(view, memory);

        self.drawn.is_unfinished |= !is_whole;
        self.drawn.map_area = if self.drawn.map_area.is_empty() { area } else { self.drawn.map_area.union(area) };
        self.drawn.has_sprites |= view.has_sprites();
        self.drawn.tile.get_or_insert(view.tile_size_in_cells());
        self.drawn.next_change = self.drawn.next_change.into_iter().chain(view.next_change()).min();
        Painted { is_blank }
    }

    /// Draws a small map, such as a minimap, over what the frame has so far. It gets real pixels as a map does, but less
    /// time, and it neither animates nor counts as the picture that scrolls.
    pub fn draw_thumbnail(&mut self, view: &mut MapView, area: Rect) {
        let area = area.intersection(self.area());
        self.clear_around(Rect::ZERO);
        self.follow_terminal(view);
        self.drawn.is_unfinished |= !view.render_by(self.effort.for_thumbnail(), area, self.target.buffer);
        let memory = self.views.last_frame.remove(&view.id).unwrap_or_default();
        self.sharpen(view, memory);
    }

    /// Puts pictures over the glyphs of a view that has just been drawn, and remembers the view for the next frame.
    fn sharpen(&mut self, view: &mut MapView, mut memory: ViewMemory) {
        view.set_deadline_for_pictures(self.effort.for_pictures());
        let DrawTarget { pictures, buffer, .. } = &mut self.target;
        let pictures = pictures.as_deref_mut().map(|pictures| pictures as &mut dyn Pictures);
        self.drawn.is_unfinished |= memory.sharpener.draw(view, pictures, self.is_at_rest, self.leaves_gaps, buffer);
        self.views.this_frame.insert(view.id, memory);
    }

    /// Sends this area first if the link is too slow for the whole frame at once. Use it for a panel that a key has
    /// opened.
    pub fn send_first(&mut self, area: Rect) {
        self.target.urgent.push(area);
    }

    /// Clears the buffer, unless this frame has done so already. It skips `covered`, which a map is about to fill.
    pub(super) fn clear_around(&mut self, covered: Rect) {
        if std::mem::replace(&mut self.drawn.is_cleared, true) {
            return;
        }
        let width = usize::from(self.area().width).max(1);
        for (y, row) in (0..).zip(self.target.buffer.content.chunks_mut(width)) {
            let is_covered = (covered.top()..covered.bottom()).contains(&y) && !covered.is_empty();
            let kept = if is_covered { covered.left().into()..covered.right().into() } else { 0..0 };
            row[..kept.start].iter_mut().for_each(Cell::reset);
            row[kept.end..].iter_mut().for_each(Cell::reset);
        }
    }

    fn follow_terminal(&self, view: &mut MapView) {
        if view.look().colors != self.colors || view.look().glyphs != self.glyphs {
            view.set_look(Look { colors: self.colors, glyphs: self.glyphs, ..view.look().clone() });
        }
    }

    /// Lists the map's own movement first, and then that of each plane that moves otherwise.
    fn note_scrolls(&mut self, view: &MapView, last_cameras: &mut Vec<Camera>) {
        let cameras = std::iter::once(view.camera()).chain(view.plane_cameras());
        for (index, camera) in cameras.take(MOST_SCROLLS).enumerate() {
            let Some(last) = last_cameras.get_mut(index) else {
                last_cameras.push(camera);
                continue;
            };
            let scroll = Scroll::new(camera.x - last.x, camera.y - last.y);
            *last = camera;
            if scroll != Scroll::default() && !self.target.scrolls.contains(&scroll) {
                self.target.scrolls.push(scroll);
            }
        }
        self.drawn.scroll = self.target.scrolls.first().copied().unwrap_or_default();
    }
}
