//! A backend for ratatui's own `Terminal`, which sends each frame through the presenter.

mod local;
mod mirror;
mod ownership;
mod wide_symbols;

use std::fmt;
use std::io::{self, Write};

use ratatui_core::backend::{Backend, ClearType, WindowSize};
use ratatui_core::buffer::Cell;
use ratatui_core::layout::{Position, Size};
use ratatui_crossterm::CrosstermBackend;

use self::local::Modes;
pub use self::local::{DefaultTerminal, init, run, try_init};
use self::mirror::Mirror;
use self::ownership::Ownership;
use crate::Capabilities;

/// A cell that has changed, with its column and row.
type Change<'a> = (u16, u16, &'a Cell);

/// A backend.
pub struct ScrollBackend<W: Write> {
    out: W,
    mirror: Mirror,
    ownership: Ownership,
    /// The size of a terminal that is not the local one.
    given_size: Option<Size>,
    /// What has been sent about the cursor and still holds.
    is_cursor_visible: Option<bool>,
    cursor: Option<Position>,
    /// Where the cursor was last put, even if drawing has moved it since.
    last_cursor: Position,
    /// What [`init`] has done to the local terminal, or why it could not.
    modes: io::Result<Option<Modes>>,
}

impl<W: Write> ScrollBackend<W> {
    /// A backend for the local terminal, as `CrosstermBackend::new` is. It sets no modes.
    pub fn new(out: W) -> Self {
        Self {
            out,
            mirror: Mirror::new(),
            ownership: Ownership::default(),
            given_size: None,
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

    /// Says what the terminal understands beyond the default, which is safe on all of them.
    #[must_use]
    pub fn with_capabilities(mut self, capabilities: Capabilities) -> Self {
        self.mirror.set_capabilities(capabilities);
        self
    }

    /// As [`with_size`](Self::with_size), for when that terminal is resized. With a fixed viewport, call
    /// `Terminal::resize` afterwards.
    pub fn set_size(&mut self, size: Size) {
        self.given_size = Some(size);
    }

    /// Where the output goes.
    pub fn writer(&self) -> &W {
        &self.out
    }

    /// Where the output goes. To send the terminal commands, write to the backend itself.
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

    /// Only an inline viewport moves lines for itself, and it shares the screen with the shell.
    fn move_lines(&mut self) -> CrosstermBackend<&mut W> {
        self.ownership.share();
        self.cursor = None;
        self.stock()
    }
}

impl<W: Write> Backend for ScrollBackend<W> {
    type Error = io::Error;

    fn draw<'a, I: Iterator<Item = Change<'a>>>(&mut self, content: I) -> io::Result<()> {
        if let Err(error) = &self.modes {
            return Err(io::Error::new(error.kind(), format!("cannot set up the terminal: {error}")));
        }
        let size = self.ownership.size_for_frame(self.given_size);
        let changes = Vec::from_iter(content);
        if changes.is_empty() {
            return Ok(());
        }
        self.cursor = None;
        let is_raw = self.given_size.is_some() || local::is_raw();
        match self.mirror.encode(&changes, size, is_raw) {
            Some(bytes) => self.out.write_all(bytes).inspect_err(|_| self.mirror.repaint()),
            None => self.stock().draw(changes.into_iter()),
        }
    }

    fn append_lines(&mut self, count: u16) -> io::Result<()> {
        self.move_lines().append_lines(count)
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
        // On a shared screen, the program may have printed something since.
        if self.cursor.take() != Some(position) || !self.ownership.is_whole() {
            // crossterm adds 1 to each, which must not overflow.
            self.stock().set_cursor_position((position.x.min(u16::MAX - 1), position.y.min(u16::MAX - 1)))?;
        }
        self.cursor = Some(position);
        self.last_cursor = position;
        Ok(())
    }

    fn clear(&mut self) -> io::Result<()> {
        self.clear_region(ClearType::All)
    }

    fn clear_region(&mut self, clear_type: ClearType) -> io::Result<()> {
        let is_from_corner = clear_type == ClearType::AfterCursor && self.cursor == Some(Position::ORIGIN);
        if clear_type == ClearType::All || is_from_corner {
            self.mirror.clear()
        } else {
            self.mirror.lose()
        }
        // A program clears after another one has had the terminal.
        self.forget_cursor();
        self.stock().clear_region(clear_type)
    }

    fn size(&self) -> io::Result<Size> {
        let size = self.given_size.map_or_else(|| CrosstermBackend::new(io::sink()).size(), Ok)?;
        self.ownership.note_size(size);
        Ok(size)
    }

    fn window_size(&mut self) -> io::Result<WindowSize> {
        match self.given_size {
            Some(columns_rows) => Ok(WindowSize { columns_rows, pixels: Size::ZERO }),
            None => self.stock().window_size(),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    #[cfg(feature = "scrolling-regions")]
    fn scroll_region_up(&mut self, rows: std::ops::Range<u16>, count: u16) -> io::Result<()> {
        self.move_lines().scroll_region_up(rows, count)
    }

    #[cfg(feature = "scrolling-regions")]
    fn scroll_region_down(&mut self, rows: std::ops::Range<u16>, count: u16) -> io::Result<()> {
        self.move_lines().scroll_region_down(rows, count)
    }
}

impl<W: Write> Write for ScrollBackend<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.forget_cursor();
        self.out.write(bytes)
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
