//! Draws whole frames for a program that knows how far its view has scrolled.

use std::io::{self, Write};

use ratatui_core::buffer::Buffer;
use ratatui_core::layout::{Rect, Size};

use crate::encoder::MARGINS_OFF;
use crate::frame_encoder::{EncodeOptions, FrameEncoder, RESTORE};
use crate::{Capabilities, Scroll};

/// Draws whole frames in place of ratatui's `Terminal`, for a program that knows how far its view has scrolled. The
/// terminal moves what it already shows, and only the rest is sent.
///
/// A presenter needs the whole screen, in raw mode, and nothing else may write there between frames. Each frame leaves
/// no scroll region, mode or colour set, so a program may end or panic at any time.
///
/// ```
/// use ratatui::{layout::Size, text::Line, widgets::Widget};
/// use ratatui_scroll::{Capabilities, Presenter, Scroll};
///
/// let text = "The quick brown fox jumps over the lazy dog, and keeps running.";
/// let mut presenter = Presenter::new(Capabilities::default());
/// let mut sent = Vec::new();
/// for start in 0..2 {
///     sent.clear();
///     presenter.draw(&mut sent, Size::new(40, 1), |buffer| {
///         Line::from(&text[start..]).render(buffer.area, buffer);
///         Scroll::new(1, 0)
///     })?;
/// }
/// assert!(sent.len() < 16);
/// # std::io::Result::Ok(())
/// ```
#[derive(Debug)]
pub struct Presenter {
    capabilities: Capabilities,
    frames: FrameEncoder,
}

impl Presenter {
    /// Makes a presenter that knows nothing of what is on the screen.
    pub fn new(capabilities: Capabilities) -> Self {
        Self { capabilities, frames: FrameEncoder::default() }
    }

    /// Changes which optional escape sequences later frames may use.
    pub fn set_capabilities(&mut self, capabilities: Capabilities) {
        self.capabilities = capabilities;
    }

    /// Makes the next frame paint everything. A change of size does so by itself.
    pub fn invalidate(&mut self) {
        self.frames.invalidate();
    }

    /// Lets `render` fill an empty buffer and say how far its view has scrolled, and sends the difference in one write.
    /// If nothing has changed, nothing is written.
    ///
    /// # Errors
    /// If the write fails, or `render` changes the buffer's size. The next frame then paints everything.
    pub fn draw(
        &mut self,
        out: &mut impl Write,
        size: Size,
        render: impl FnOnce(&mut Buffer) -> Scroll,
    ) -> io::Result<()> {
        let buffer = self.frames.buffer(size);
        buffer.reset();
        let scroll = render(buffer);
        if buffer.area != Rect::from((Default::default(), size)) || buffer.content.len() != buffer.area.area() as usize
        {
            self.frames = FrameEncoder::default();
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the buffer must keep its size"));
        }
        let options = EncodeOptions { capabilities: self.capabilities, scrolls: &[scroll], ..EncodeOptions::default() };
        let bytes = self.frames.encode_clean(&options);
        out.write_all(bytes).and_then(|()| out.flush()).inspect_err(|_| self.invalidate())
    }

    /// Resets the scroll region, autowrap and the colours, and makes the next frame paint everything. Each frame ends
    /// with them reset too, so `restore` matters only after a write that failed.
    ///
    /// # Errors
    /// If the write fails.
    pub fn restore(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.invalidate();
        if self.capabilities.margins {
            out.write_all(MARGINS_OFF)?;
        }
        out.write_all(RESTORE).and_then(|()| out.flush())
    }
}
