//! Works out the pictures and copies that bring some picture cells up to date, so that their cost is known before any
//! is sent.

use ratatui::buffer::Cell;
use ratatui::layout::{Offset, Rect};
use ratatui::style::Color;
use ratatui_scroll::stream::PictureStage;

use super::bitmap::Bitmap;
use super::cells::CellStore;
use super::copies::{self, Copy, Division};
use super::cover::{Role, bounding_box, cover};
use super::{StripFormat, png, sixel};

/// About how many bytes a rectangle copy takes, and a cursor move.
const COPY_BYTES: usize = 25;
const MOVE_BYTES: usize = 8;

struct Picture {
    area: Rect,
    sequence: Vec<u8>,
}

pub(super) struct Plan {
    format: StripFormat,
    pictures: Vec<Picture>,
    copies: Vec<Copy>,
}

pub(super) struct Planner<'a> {
    pub format: StripFormat,
    pub store: &'a CellStore,
    /// What lies under a picture may show at its edges.
    pub has_seams: bool,
}

impl Planner<'_> {
    /// Plans for the `wanted` cells, which are indexes in rising order. For sixels, they must lie either all in the
    /// bottom row, or all above it.
    pub fn plan(&self, wanted: &[usize], stage: &PictureStage) -> Plan {
        match self.format {
            StripFormat::Png { is_xterm_js } => self.plan_png(wanted, is_xterm_js, stage),
            StripFormat::Sixel { most_rows } => self.plan_sixels(wanted, most_rows, stage),
        }
    }

    fn has_pixels(&self, index: usize, stage: &PictureStage) -> bool {
        !stage.is_covered(index) && self.store.pixels_of(&stage.frame().content[index]).is_some()
    }

    fn plan_png(&self, wanted: &[usize], is_xterm_js: bool, stage: &PictureStage) -> Plan {
        let (frame, shown) = (stage.frame(), stage.shown());
        let role_of = |index: usize| {
            let cell = &frame.content[index];
            if stage.is_covered(index) || (self.has_seams && shown.content[index] != *cell) {
                Role::Forbidden
            } else if flat_color(cell).is_some() {
                Role::Free
            } else if self.has_pixels(index, stage) {
                Role::Wasted
            } else {
                Role::Forbidden
            }
        };
        let picture = |area: Rect| Picture {
            area,
            sequence: png::sequence(&self.bitmap(area, |_| true, stage), area.as_size(), is_xterm_js),
        };
        let pictures = cover(wanted, frame.area.as_size(), u16::MAX, role_of).into_iter().map(picture).collect();
        Plan { format: self.format, pictures, copies: Vec::new() }
    }

    fn plan_sixels(&self, wanted: &[usize], most_rows: u16, stage: &PictureStage) -> Plan {
        let screen = stage.frame().area;
        let first_row = wanted[0] / usize::from(screen.width);
        let borrowed_row = (first_row + 1 == usize::from(screen.height)).then(|| first_row - 1);
        // A strip has cells that happen to be right already. Taking those along makes its copies fewer and larger.
        let role_of = |index: usize| if self.has_pixels(index, stage) { Role::Wasted } else { Role::Forbidden };
        let cells = cover(wanted, screen.as_size(), u16::MAX, role_of).into_iter().flat_map(Rect::positions);
        let mut wanted = Vec::from_iter(cells.map(|at| stage.frame().index_of(at.x, at.y)));
        wanted.sort_unstable();
        let Division { fresh, copies } = copies::divide(&wanted, borrowed_row, stage);
        // One picture can span cells that a copy will cover, and so needs its palette only once.
        let role_of = |index| if wanted.binary_search(&index).is_ok() { Role::Free } else { Role::Forbidden };
        let mut pictures = Vec::new();
        for area in cover(&fresh, screen.as_size(), most_rows, role_of) {
            self.add_sixels(area, &fresh, stage, &mut pictures);
        }
        Plan { format: self.format, pictures, copies }
    }

    /// Adds the fresh cells of an area, in as many pictures as their colours need.
    fn add_sixels(&self, area: Rect, fresh: &[usize], stage: &PictureStage, pictures: &mut Vec<Picture>) {
        let is_fresh = |index: usize| fresh.binary_search(&index).is_ok();
        let fresh_cells = area.positions().filter(|at| is_fresh(stage.frame().index_of(at.x, at.y)));
        let area = bounding_box(fresh_cells);
        if area.is_empty() {
            return;
        }
        let bitmap = self.bitmap(area, is_fresh, stage);
        // A single cell cannot be split, so it gets coarser colours. In steps of 20% there are 216.
        let coarsest = if area.area() == 1 { 20 } else { 1 };
        if let Some(sequence) = (1..=coarsest).find_map(|step| sixel::sequence(&bitmap, step)) {
            return pictures.push(Picture { area, sequence });
        }
        let Rect { x, y, width, height } = area;
        let halves = if width > 2 * height || height == 1 {
            [Rect { width: width / 2, ..area }, Rect { x: x + width / 2, width: width - width / 2, ..area }]
        } else {
            [Rect { height: height / 2, ..area }, Rect { y: y + height / 2, height: height - height / 2, ..area }]
        };
        halves.into_iter().for_each(|half| self.add_sixels(half, fresh, stage, pictures));
    }

    /// Puts the pixels of an area's cells together. Only those cells count whose index `matters` accepts.
    fn bitmap(&self, area: Rect, matters: impl Fn(usize) -> bool, stage: &PictureStage) -> Bitmap {
        let (cell_width, cell_height) = (self.store.cell_size.width.into(), self.store.cell_size.height.into());
        let width = usize::from(area.width) * cell_width;
        let count = width * usize::from(area.height) * cell_height;
        let mut bitmap = Bitmap { width, pixels: vec![[0; 3]; count], matters: vec![false; count] };
        for position in area.positions() {
            let index = stage.frame().index_of(position.x, position.y);
            if !matters(index) {
                continue;
            }
            let cell = &stage.frame().content[index];
            let pixels = self.store.pixels_of(cell).map(|pixels| pixels.as_chunks().0);
            let (left, top) = (usize::from(position.x - area.x) * cell_width, usize::from(position.y - area.y));
            for row in 0..cell_height {
                let start = (top * cell_height + row) * width + left;
                bitmap.matters[start..start + cell_width].fill(true);
                let target = &mut bitmap.pixels[start..start + cell_width];
                match pixels {
                    Some(pixels) => target.copy_from_slice(&pixels[row * cell_width..][..cell_width]),
                    None => target.fill(flat_color(cell).unwrap_or_default()),
                }
            }
        }
        bitmap
    }
}

/// Returns the colour of a space, if a picture can show it exactly.
fn flat_color(cell: &Cell) -> Option<[u8; 3]> {
    match cell.bg {
        Color::Rgb(red, green, blue) if cell.symbol() == " " && cell.modifier.is_empty() => Some([red, green, blue]),
        _ => None,
    }
}

impl Plan {
    /// Returns about how many bytes the plan sends.
    pub fn bytes(&self) -> usize {
        let pictures = self.pictures.iter().map(|picture| picture.sequence.len() + MOVE_BYTES);
        pictures.sum::<usize>() + COPY_BYTES * self.copies.len()
    }

    pub fn send(self, stage: &mut PictureStage) {
        for Picture { area, sequence } in self.pictures {
            match self.format {
                StripFormat::Png { .. } => stage.draw(area, 0, &sequence),
                // A sixel's last band reaches into the row below, and in the bottom row that would scroll the screen. So
                // such a picture borrows the row above, and is copied down from there.
                StripFormat::Sixel { .. } if area.bottom() == stage.frame().area.bottom() => {
                    let borrowed = area.offset(Offset::new(0, -1));
                    stage.draw(borrowed, 1, &sequence);
                    stage.forget(borrowed);
                    stage.copy(borrowed, area.as_position());
                }
                StripFormat::Sixel { .. } => stage.draw(area, 1, &sequence),
            }
        }
        self.copies.into_iter().for_each(|Copy { from, to }| stage.copy(from, to));
    }
}
