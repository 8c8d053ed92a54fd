//! Estimates what Zellij sends to the user's terminal, and keeps that down.
//!
//! Zellij passes on no shift. It sends the whole of each row in which anything has changed. It also sends the pane's
//! top row again for every key, which on a detailed map is enough to fill a link of 2 Mbit/s while a key is held.

use std::time::{Duration, Instant};

use ratatui::buffer::Cell;
use ratatui_scroll::stream::{Pen, Piece};

/// Zellij starts each row with a cursor address, and with a reset of every attribute in turn.
const ROW_START_BYTES: usize = 70;
/// Zellij draws within 10 ms of reading a frame. A pause that began any sooner would keep that frame back.
const DRAWING_TIME: Duration = Duration::from_millis(25);
/// A pause ends this long after the last key, since the pane cannot be redrawn for any other reason until then.
const PAUSE_TIME: Duration = Duration::from_millis(80);

/// Estimates how many bytes Zellij sends for a piece: for each changed row, every symbol, and a sequence for each
/// colour that changes.
pub(super) fn bytes_for(piece: &Piece) -> usize {
    let width = usize::from(piece.frame.area.width);
    let mut colors = Vec::new();
    let mut bytes = 0;
    for changed in piece.changed.chunk_by(|a, b| a / width == b / width) {
        let mut last = &Cell::EMPTY;
        let mut pen = Pen::DEFAULT;
        for cell in &piece.frame.content[changed[0] / width * width..][..width] {
            pen.change(Pen::of(cell.clone().set_bg(last.bg)), &mut colors);
            pen.change(Pen::of(cell), &mut colors);
            last = cell;
            bytes += cell.symbol().len();
        }
        bytes += ROW_START_BYTES + colors.len();
        colors.clear();
    }
    bytes
}

/// Stops Zellij drawing our pane between frames while keys come, by opening a synchronized update (mode 2026).
#[derive(Default)]
pub(super) struct DrawingPause {
    /// This is `None` while Zellij is free to draw.
    pub ends_at: Option<Instant>,
}

impl DrawingPause {
    /// Starts or extends the pause, because a key has come. `read_at` is when Zellij had read all our frames, if it
    /// has.
    pub fn extend(&mut self, read_at: Option<Instant>, now: Instant, out: &mut Vec<u8>) {
        if self.ends_at.is_none() {
            if read_at.is_none_or(|read_at| now < read_at + DRAWING_TIME) {
                return;
            }
            out.extend_from_slice(b"\x1b[?2026h");
        }
        self.ends_at = Some(now + PAUSE_TIME);
    }

    pub fn end(&mut self, out: &mut Vec<u8>) {
        if self.ends_at.take().is_some() {
            out.extend_from_slice(b"\x1b[?2026l");
        }
    }
}
