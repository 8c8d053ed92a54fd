//! A backend for ratatui's own `Terminal`, which sends each frame through the encoder.

mod commands;
mod doubts;
mod local;
mod mirror;
mod numbering;

use std::fmt;
use std::io::{self, Write};

use ratatui_core::backend::{Backend, ClearType, WindowSize};
use ratatui_core::buffer::Cell;
use ratatui_core::layout::{Position, Rect, Size};
use ratatui_crossterm::CrosstermBackend;

use self::local::Modes;
pub use self::local::{DefaultTerminal, init, init_with_options, run, try_init, try_init_with_options};
use self::mirror::Mirror;
use crate::Capabilities;
use crate::encoder::MARGINS_OFF;
use crate::frame_encoder::RESTORE;

/// A screen of more cells than this is left to the stock backend. An SSH client may claim any size, and the backend
/// keeps its own copy of the screen.
const MOST_CELLS: u32 = 1 << 20;
/// If the program writes more bytes than this through the backend between two frames, they are taken to have drawn
/// something, and are not examined.
const MOST_COMMAND_BYTES: usize = 1 << 20;

/// A cell that has changed, with its column and row.
type Change<'a> = (u16, u16, &'a Cell);

/// What the backend knows of the screen.
enum State {
    /// No frame has been drawn since the start, or since the screen was cleared.
    Fresh {
        is_blank: bool,
        /// ratatui has cleared the whole screen, as it does for a viewport that fills it.
        is_cleared_whole: bool,
    },
    Following(Box<Mirror>),
    /// Something has been drawn that cannot be followed. The stock backend draws until the screen is cleared.
    Lost,
}

/// A ratatui backend that has the terminal move what has scrolled, and sends only the rest. Use it in place of the
/// stock `CrosstermBackend`.
///
/// The [crate's page](crate) has examples, and says when it saves less.
pub struct ScrollBackend<W: Write> {
    out: W,
    capabilities: Capabilities,
    state: State,
    /// Whether the program has said that the whole screen is its own.
    owns_screen: bool,
    /// Whether ratatui has appended or scrolled lines, which it does only for an inline viewport. Such a viewport
    /// shares the screen with the shell, so nothing is shifted.
    is_inline: bool,
    /// Whether a scroll region, a mode or a colour may be left set, as after a write that has failed.
    needs_reset: bool,
    /// Whether ratatui is in the middle of a frame, between its cells and its flush.
    is_in_frame: bool,
    /// The size of a terminal that is not the local one.
    given_size: Option<Size>,
    /// The bytes that the program has written through the backend since the last frame.
    commands: Vec<u8>,
    /// The cursor's visibility as last sent, or `None` if it may have changed since.
    is_cursor_visible: Option<bool>,
    /// The cursor's position as last sent, or `None` if it may have moved since.
    cursor: Option<Position>,
    /// Where the cursor was last put, even if drawing has moved it since. A remote terminal cannot be asked for the
    /// position, so this stands in for its answer.
    last_cursor: Position,
    /// The guard for the modes that [`init`] has set on the local terminal, or the error that kept it from setting
    /// them.
    modes: io::Result<Option<Modes>>,
}

impl<W: Write> ScrollBackend<W> {
    /// Makes a backend for the local terminal, as `CrosstermBackend::new` does. It sets no modes.
    ///
    /// ratatui does not tell a backend its viewport. So this one shifts only the range of rows that the program has
    /// drawn on, and only once the program has drawn in both the first and the last column. After `Terminal::clear` of
    /// a full screen, it shifts any row.
    pub fn new(out: W) -> Self {
        Self {
            out,
            capabilities: Capabilities::default(),
            state: State::Fresh { is_blank: false, is_cleared_whole: false },
            owns_screen: false,
            is_inline: false,
            needs_reset: false,
            is_in_frame: false,
            given_size: None,
            commands: Vec::new(),
            is_cursor_visible: None,
            cursor: None,
            last_cursor: Position::ORIGIN,
            modes: Ok(None),
        }
    }

    /// Gives the size of a terminal that is not the local one, such as an SSH client's. The backend then asks the
    /// local terminal nothing. The program must have the whole of that screen, and line feeds must reach it unchanged.
    #[must_use]
    pub fn with_size(mut self, size: Size) -> Self {
        self.set_size(size);
        self
    }

    /// Says which optional escape sequences the terminal understands. The default [`Capabilities`] are safe on all
    /// terminals.
    #[must_use]
    pub fn with_capabilities(mut self, capabilities: Capabilities) -> Self {
        self.capabilities = capabilities;
        self
    }

    /// Changes the size that [`with_size`](Self::with_size) gave, after the remote terminal has been resized. With a
    /// fixed viewport, call `Terminal::resize` afterwards.
    pub fn set_size(&mut self, size: Size) {
        self.given_size = Some(size);
        self.owns_screen = true;
    }

    /// Returns the writer that the output goes to.
    pub fn writer(&self) -> &W {
        &self.out
    }

    /// Returns the writer that the output goes to. The backend does not see what is written there, so to send the
    /// terminal anything, write to the backend itself.
    pub fn writer_mut(&mut self) -> &mut W {
        &mut self.out
    }

    fn stock(&mut self) -> CrosstermBackend<&mut W> {
        CrosstermBackend::new(&mut self.out)
    }

    fn forget_cursor(&mut self) {
        self.is_cursor_visible = None;
        self.cursor = None;
    }

    fn set_cursor_visible(&mut self, is_visible: bool) -> io::Result<()> {
        if self.is_cursor_visible.take() != Some(is_visible) {
            if is_visible { self.stock().show_cursor()? } else { self.stock().hide_cursor()? }
        }
        self.is_cursor_visible = Some(is_visible);
        Ok(())
    }

    /// Takes note that the viewport is inline, and returns the stock backend.
    fn stock_for_inline(&mut self) -> CrosstermBackend<&mut W> {
        self.is_inline = true;
        self.cursor = None;
        self.stock()
    }

    fn reset_if_needed(&mut self) -> io::Result<()> {
        if self.needs_reset {
            let margins_off = if self.capabilities.margins { MARGINS_OFF } else { b"" };
            self.out.write_all(&[margins_off, RESTORE].concat())?;
            self.needs_reset = false;
        }
        Ok(())
    }

    /// Takes note that the screen is about to be cleared.
    fn start_afresh(&mut self, is_cleared_whole: bool) -> io::Result<()> {
        // The program may have set colours through the backend, which clearing would fill the screen with.
        if !commands::are_harmless(&std::mem::take(&mut self.commands), true) {
            self.needs_reset = true;
        }
        self.state = State::Fresh { is_blank: true, is_cleared_whole };
        self.reset_if_needed()
    }

    /// Whether these changes are ratatui's way to clear a fixed viewport that is narrower than the screen. No diff lists
    /// only empty cells and among them one that was empty already.
    fn clears_viewport(&self, changes: &[Change]) -> bool {
        let was_empty = |&(x, y, _): &Change| match &self.state {
            State::Following(mirror) => mirror.is_empty_at(x, y),
            _ => true,
        };
        changes.iter().all(|&(.., cell)| *cell == Cell::EMPTY) && changes.iter().any(was_empty)
    }

    /// Decides whether the screen can still be followed for a frame with these changes, and starts a [`Mirror`] if the
    /// screen is fresh.
    fn follow(&mut self, changes: &[Change]) {
        let is_fresh = matches!(self.state, State::Fresh { .. });
        let has_drawn = self.commands.len() > MOST_COMMAND_BYTES || !commands::are_harmless(&self.commands, is_fresh);
        self.commands.clear();
        if has_drawn || self.is_inline || self.clears_viewport(changes) || matches!(self.state, State::Lost) {
            self.state = State::Lost;
            return;
        }
        let holds_changes = |size: &Size| changes.iter().all(|&(x, y, _)| x < size.width && y < size.height);
        let size = self.size().ok().filter(|&size| Rect::from(size).area() <= MOST_CELLS).filter(holds_changes);
        match (&self.state, size) {
            (&State::Fresh { is_blank, is_cleared_whole }, Some(size)) => {
                self.state =
                    State::Following(Box::new(Mirror::new(size, is_blank, self.owns_screen || is_cleared_whole)));
            }
            (State::Following(mirror), Some(size)) if mirror.size == size => {}
            _ => self.state = State::Lost,
        }
    }
}

impl<W: Write> Backend for ScrollBackend<W> {
    type Error = io::Error;

    fn draw<'a, I: Iterator<Item = Change<'a>>>(&mut self, content: I) -> io::Result<()> {
        if let Err(error) = &self.modes {
            return Err(io::Error::new(error.kind(), format!("cannot set up the terminal: {error}")));
        }
        // Room for the changes of a whole screen spares growing the list step by step.
        let cells = if let State::Following(mirror) = &self.state { Rect::from(mirror.size).area() } else { 0 };
        let mut changes = Vec::with_capacity(cells as usize);
        changes.extend(content);
        self.is_in_frame = true;
        self.reset_if_needed()?;
        let Some(&(x, y, _)) = changes.last() else { return Ok(()) };
        self.cursor = None;
        self.last_cursor = Position::new(x, y);
        self.follow(&changes);
        let line_feed_returns = self.given_size.is_none() && local::line_feed_returns();
        if let State::Following(mirror) = &mut self.state
            && let Some(bytes) = mirror.encode(&changes, self.capabilities, line_feed_returns)
        {
            return self.out.write_all(bytes).inspect_err(|_| {
                mirror.note_failure(&changes);
                self.needs_reset = true;
            });
        }
        self.state = State::Lost;
        self.stock().draw(changes.into_iter())
    }

    fn append_lines(&mut self, count: u16) -> io::Result<()> {
        self.stock_for_inline().append_lines(count)
    }

    fn hide_cursor(&mut self) -> io::Result<()> {
        self.set_cursor_visible(false)
    }

    fn show_cursor(&mut self) -> io::Result<()> {
        self.set_cursor_visible(true)
    }

    fn get_cursor_position(&mut self) -> io::Result<Position> {
        if self.given_size.is_some() { Ok(self.last_cursor) } else { self.stock().get_cursor_position() }
    }

    fn set_cursor_position<P: Into<Position>>(&mut self, position: P) -> io::Result<()> {
        let position = position.into();
        // A repeated move is left out only in a frame, and on a screen of the program's own. Otherwise something may have
        // been printed since.
        if self.cursor.take() != Some(position) || !self.is_in_frame || !self.owns_screen || self.is_inline {
            // crossterm adds 1 to each coordinate, which must not overflow.
            self.stock().set_cursor_position((position.x.min(u16::MAX - 1), position.y.min(u16::MAX - 1)))?;
        }
        self.cursor = Some(position);
        self.last_cursor = position;
        Ok(())
    }

    fn clear(&mut self) -> io::Result<()> {
        self.start_afresh(false)?;
        self.forget_cursor();
        self.stock().clear()
    }

    fn clear_region(&mut self, clear_type: ClearType) -> io::Result<()> {
        let is_from_corner = clear_type == ClearType::AfterCursor && self.cursor == Some(Position::ORIGIN);
        if clear_type == ClearType::All || is_from_corner {
            self.start_afresh(true)?;
        } else {
            self.state = State::Lost;
        }
        // A program often clears after another one has had the terminal, and that one may have moved or shown the
        // cursor.
        self.forget_cursor();
        self.stock().clear_region(clear_type)
    }

    fn size(&self) -> io::Result<Size> {
        self.given_size.map_or_else(|| CrosstermBackend::new(io::sink()).size(), Ok)
    }

    fn window_size(&mut self) -> io::Result<WindowSize> {
        match self.given_size {
            Some(columns_rows) => Ok(WindowSize { columns_rows, pixels: Size::ZERO }),
            None => self.stock().window_size(),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.is_in_frame = false;
        self.out.flush()
    }

    #[cfg(feature = "scrolling-regions")]
    fn scroll_region_up(&mut self, rows: std::ops::Range<u16>, count: u16) -> io::Result<()> {
        self.stock_for_inline().scroll_region_up(rows, count)
    }

    #[cfg(feature = "scrolling-regions")]
    fn scroll_region_down(&mut self, rows: std::ops::Range<u16>, count: u16) -> io::Result<()> {
        self.stock_for_inline().scroll_region_down(rows, count)
    }
}

impl<W: Write> Write for ScrollBackend<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.forget_cursor();
        let count = self.out.write(bytes)?;
        if self.commands.len() <= MOST_COMMAND_BYTES {
            self.commands.extend_from_slice(&bytes[..count]);
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl<W: Write> fmt::Debug for ScrollBackend<W> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("ScrollBackend").field("given_size", &self.given_size).finish_non_exhaustive()
    }
}
