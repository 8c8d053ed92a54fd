//! Replaces the glyphs of a map that has been drawn by pictures of its own pixels, as far as time and the link allow.

use foldhash::HashSet;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;

use crate::camera::{blocks_of, cells_of};
use crate::debug::short_debug;
use crate::geometry::{Area, AreaExt, BLOCK_COLUMNS, MapBlock, MapCell, Point, Size};
use crate::paint::{Appearance, Painter, SharpView};
use crate::repertoire::Colors;
use crate::terminal::graphics::Pictures;
use crate::view::MapView;

/// About how many bytes it takes to send one placeholder cell, with its share of colours and cursor moves.
const BYTES_PER_CELL: usize = 10;

/// How one block can be shown in this frame.
pub(crate) enum Showing {
    Picture(BlockPicture),
    /// The block stays in glyphs, because they show it exactly or the terminal has no room for its picture.
    Glyphs,
    /// The block is shown in glyphs until a later frame can send its picture.
    GlyphsForNow,
}

#[derive(Clone, Copy)]
pub(crate) struct BlockPicture {
    slot: usize,
    /// A bit for each cell that holds a typed sprite, and so gets no picture.
    sprite_cells: u32,
}

/// Puts pictures over a view's glyphs. It remembers which blocks were pictures in the last frame, since replacing
/// glyphs that are already on the screen costs bytes.
#[derive(Default)]
pub(crate) struct Sharpener {
    blocks_in_view: Area<MapBlock>,
    sharp_blocks: HashSet<Point<MapBlock>>,
}

short_debug!(Sharpener, |it| { sharp_blocks: it.sharp_blocks.len() });

impl Sharpener {
    /// Overwrites the view's blocks with pictures. Call this for every frame, after `view` has been drawn into
    /// `buffer`. With `leaves_gaps`, a block that must wait for its picture is left empty. Returns whether a
    /// later frame could be sharper.
    pub fn draw(
        &mut self,
        view: &mut MapView,
        pictures: Option<&mut dyn Pictures>,
        is_at_rest: bool,
        leaves_gaps: bool,
        buffer: &mut Buffer,
    ) -> bool {
        let target = view.area();
        let (painter, view) = view.sharp_parts(is_at_rest);
        let cells = view.viewport.cells;
        let was_in_view = std::mem::replace(&mut self.blocks_in_view, blocks_of(cells));
        let was_sharp = std::mem::take(&mut self.sharp_blocks);
        let Some(pictures) = pictures.filter(|_| !target.is_empty() && buffer.area.intersection(target) == target)
        else {
            return false;
        };

        // A block that has just come into view is cheapest now, before it has been sent in glyphs. So those go
        // first. The sort is stable, and keeps each kind in order from the centre.
        let mut blocks = from_center_out(self.blocks_in_view, cells);
        blocks.sort_by_key(|&block| was_in_view.contains(block));
        let mut is_unfinished = false;
        for block in blocks {
            let is_shown_in_glyphs = was_in_view.contains(block) && !was_sharp.contains(&block);
            let can_afford_cells = !is_shown_in_glyphs || pictures.has_allowance();
            match find_or_upload(painter, view, block, pictures) {
                Showing::Picture(picture) if can_afford_cells => {
                    if is_shown_in_glyphs {
                        pictures.charge(BYTES_PER_CELL * cells_of(block).clip(cells).area() as usize);
                    }
                    place(picture, block, cells.min, target, pictures, buffer);
                    self.sharp_blocks.insert(block);
                }
                Showing::Picture(_) | Showing::GlyphsForNow => {
                    is_unfinished = true;
                    if leaves_gaps {
                        each_cell(block, cells.min, target, buffer, |_, _, cell| cell.reset());
                    }
                }
                Showing::Glyphs => {}
            }
        }
        painter.draw_labels(view.map, view.viewport, cells.min, target, buffer);
        is_unfinished || !is_at_rest || upload_ring(painter, view, pictures)
    }
}

/// Uploads the blocks around the view, so that the next step finds them there. Returns whether any are left.
fn upload_ring(painter: &mut Painter, view: SharpView, pictures: &mut dyn Pictures) -> bool {
    let in_view = blocks_of(view.viewport.cells);
    let on_map = blocks_of(Area::from_size(painter.scale().size_of(view.map)));
    let mut ring = from_center_out(in_view.inflate(1, 1).clip(on_map), view.viewport.cells);
    ring.retain(|&block| !in_view.contains(block));
    // Pictures that the next step would make stale are of no use.
    let moving = SharpView { is_at_rest: false, ..view };
    let mut is_unfinished = false;
    for block in ring {
        let is_waiting = matches!(find_or_upload(painter, moving, block, pictures), Showing::GlyphsForNow);
        // With bytes and time to spare, a block waits only because of parallax, and another frame would not help.
        let has_run_out = !pictures.has_allowance() || !painter.has_time_for_pictures();
        is_unfinished |= is_waiting && has_run_out;
    }
    is_unfinished
}

fn from_center_out(blocks: Area<MapBlock>, viewport: Area<MapCell>) -> Vec<Point<MapBlock>> {
    let mut sorted: Vec<_> = blocks.y_range().flat_map(|y| blocks.x_range().map(move |x| Point::new(x, y))).collect();
    sorted.sort_by_key(|&block| {
        let away = cells_of(block).center() - viewport.center();
        // Whole rows of blocks go together, since one wide strip takes fewer bytes than several narrow ones.
        (away.y.abs(), away.y, away.x.abs())
    });
    sorted
}

pub(crate) fn find_or_upload(
    painter: &mut Painter,
    view: SharpView,
    block: Point<MapBlock>,
    pictures: &mut dyn Pictures,
) -> Showing {
    let cell_size = pictures.cell_size();
    // Spaces cost less than a picture, but a palette might change their colour and leave a seam.
    let has_exact_colors = painter.look().colors == Colors::True && pictures.has_exact_colors();
    let (key, sprite_cells) = match painter.appearance(view, block, cell_size, pictures.has_allowance()) {
        Some(Appearance::Picture { is_one_color: true, .. }) if has_exact_colors => return Showing::Glyphs,
        Some(Appearance::Picture { key, sprite_cells, .. }) => (key, sprite_cells),
        Some(Appearance::Typed) => return Showing::Glyphs,
        None => return Showing::GlyphsForNow,
    };
    let showing = |slot: usize| Showing::Picture(BlockPicture { slot, sprite_cells });
    if let Some(slot) = pictures.find(key) {
        return showing(slot);
    }
    if pictures.is_full() {
        return Showing::Glyphs;
    }
    let rgb = pictures.has_allowance().then(|| painter.picture(view, block, key)).flatten();
    rgb.and_then(|rgb| pictures.add(key, &rgb)).map_or(Showing::GlyphsForNow, showing)
}

/// Writes a block's picture cells into `target`, whose first cell shows the map's cell `corner`.
pub(crate) fn place(
    picture: BlockPicture,
    block: Point<MapBlock>,
    corner: Point<MapCell>,
    target: Rect,
    pictures: &mut dyn Pictures,
    buffer: &mut Buffer,
) {
    each_cell(block, corner, target, buffer, |column, row, cell| {
        if picture.sprite_cells >> (row * BLOCK_COLUMNS + column) & 1 == 0 {
            pictures.write(picture.slot, column, row, cell);
        }
    });
}

/// Visits those cells of a block that lie in `target`, each with its column and row in the block.
fn each_cell(
    block: Point<MapBlock>,
    corner: Point<MapCell>,
    target: Rect,
    buffer: &mut Buffer,
    mut visit: impl FnMut(usize, usize, &mut Cell),
) {
    let whole = cells_of(block);
    let shown = whole.clip(Area::at(corner, Size::new(target.width.into(), target.height.into())));
    for y in shown.y_range() {
        let first = Point::new(shown.min.x, y);
        let in_block = (first - whole.min).to_usize();
        let in_target = (first - corner).cast::<u16>();
        let start = buffer.index_of(target.x + in_target.x, target.y + in_target.y);
        for (cell, column) in
            buffer.content[start..][..shown.width() as usize].iter_mut().zip(in_block.x..BLOCK_COLUMNS)
        {
            visit(column, in_block.y, cell);
        }
    }
}
