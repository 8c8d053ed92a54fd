//! Lets a program draw some cells of a frame as pictures, in a terminal that keeps a picture in its cells and so shifts
//! it with them.

use std::fmt;

use ratatui_core::buffer::{Buffer, Cell};
use ratatui_core::layout::{Position, Rect};

use crate::encoder::{Encoder, RectCopy};
use crate::fingerprint::Fingerprint;
use crate::screen::Screen;

/// A frame between its shifts and its text, which is when its pictures are drawn.
///
/// A *picture cell* has a symbol that starts with U+10EEEE, and a forced width of 1. The rest of its symbol is the
/// program's own, and should tell its pixels from all others. Each of the [`wrong_cells`](Self::wrong_cells) must be
/// drawn, copied to or substituted, or its symbol is printed.
pub struct PictureStage<'a> {
    pub(crate) shown: &'a mut Screen,
    pub(crate) next: &'a mut Screen,
    pub(crate) encoder: &'a mut Encoder,
    pub(crate) substitutions: &'a mut Substitutions,
}

impl fmt::Debug for PictureStage<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("PictureStage").field("area", &self.next.buffer.area).finish_non_exhaustive()
    }
}

impl PictureStage<'_> {
    /// Returns the frame that is being encoded.
    pub fn frame(&self) -> &Buffer {
        &self.next.buffer
    }

    /// Returns what the terminal shows so far.
    pub fn shown(&self) -> &Buffer {
        &self.shown.buffer
    }

    /// Whether the frame's cell at this index is hidden under a wide symbol on its left.
    pub fn is_covered(&self, index: usize) -> bool {
        self.next.fingerprints[index] == Fingerprint::TAIL
    }

    /// Lists the indexes of the frame's picture cells that the terminal does not show, in rising order.
    pub fn wrong_cells(&self) -> Vec<usize> {
        let (shown, next) = (&self.shown.buffer.content, &self.next.buffer.content);
        let is_wrong = |&index: &usize| self.next.fingerprints[index].is_placeholder() && shown[index] != next[index];
        (0..next.len()).filter(is_wrong).collect()
    }

    /// Sends a picture's sequence from the corner of `area`, and records that area as shown. The terminal moves its
    /// cursor down through the picture, and may go on for `rows_below` rows more, which must be on the screen.
    pub fn draw(&mut self, area: Rect, rows_below: u16, sequence: &[u8]) {
        self.blank_wide_symbols(area);
        self.encoder.draw_picture(area.x.into(), area.y.into(), (area.bottom() + rows_below).into(), sequence);
        self.record_as_shown(area);
    }

    /// Copies the pictures in one area to another (DECCRA), and records that one as shown.
    pub fn copy(&mut self, from: Rect, to: Position) {
        let target = Rect::from((to, from.as_size()));
        self.blank_wide_symbols(target);
        let (from, to) = (self.frame().index_of(from.x, from.y), self.frame().index_of(to.x, to.y));
        self.encoder.copy_pictures(RectCopy { from, to, columns: target.width.into(), rows: target.height.into() });
        self.record_as_shown(target);
    }

    /// Records that an area does not show the frame after all.
    pub fn forget(&mut self, area: Rect) {
        for row in area.rows() {
            let first = self.frame().index_of(row.x, row.y);
            self.shown.forget(first..first + usize::from(row.width));
        }
    }

    /// Lets this piece show another cell in place of a picture cell, such as a glyph of about the same colours.
    pub fn substitute(&mut self, index: usize, cell: Cell) {
        let fingerprint = std::mem::replace(&mut self.next.fingerprints[index], Fingerprint::of(&cell));
        let cell = std::mem::replace(&mut self.next.buffer.content[index], cell);
        self.substitutions.0.push(Original { index, cell, fingerprint });
    }

    /// A wide symbol would live on under a picture, and a later change of one half would wipe the other half's pixels.
    fn blank_wide_symbols(&mut self, area: Rect) {
        for position in area.positions() {
            let index = self.frame().index_of(position.x, position.y);
            if self.shown.fingerprints[index].is_irregular() {
                let cells = self.shown.symbol_at(index);
                let x = cells.start % self.shown.width();
                self.encoder.move_to(x, position.y.into(), true);
                self.encoder.print(" ", x, cells.len(), false);
                self.shown.forget(cells);
            }
        }
    }

    fn record_as_shown(&mut self, area: Rect) {
        for position in area.positions() {
            self.shown.adopt(self.next.buffer.index_of(position.x, position.y), self.next);
        }
    }
}

struct Original {
    index: usize,
    cell: Cell,
    fingerprint: Fingerprint,
}

/// The picture cells that one piece has replaced by others.
#[derive(Default)]
pub(crate) struct Substitutions(Vec<Original>);

impl Substitutions {
    /// Puts the picture cells back into the frame. A substitute that is on the screen gets its picture's fingerprint,
    /// so that the next frame's shifts still line it up with that picture.
    pub fn undo(&mut self, shown: &mut Screen, next: &mut Screen) {
        for Original { index, cell, fingerprint } in self.0.drain(..) {
            let is_shown =
                shown.has_same_blank(index, next) || shown.buffer.content[index] == next.buffer.content[index];
            let substitute = std::mem::replace(&mut next.buffer.content[index], cell);
            next.fingerprints[index] = fingerprint;
            if is_shown {
                shown.buffer.content[index] = substitute;
                shown.fingerprints[index] = fingerprint;
            }
        }
    }
}
