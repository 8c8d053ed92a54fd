//! Paints one block at a time, at the resolution of the glyphs, and finds blocks that were painted before.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;
use std::time::Duration;

use super::cache::{BlockCache, BlockPlace, CacheEntry};
use super::canvas::TypedCharacter;
use super::compositor::{Composited, Compositor, Resolution, Subject, SubjectKind};
use super::deadline::Deadline;
use super::glyphs::CellPixels;
use super::grid_lines::{each_on_a_line, with_line};
use crate::camera::{blocks_of, cells_of};
use crate::geometry::{Area, AreaExt, BLOCK_COLUMNS, MapBlock, MapCell, Point, Vector};
use crate::map::Rgba;

/// How long a frame may spend on coarse blocks, once its deadline has passed.
const COARSE_TIME: Duration = Duration::from_millis(20);

pub(super) struct BlockPainter {
    pub compositor: Compositor,
    resolution: Resolution,
    hashing: foldhash::quality::RandomState,
    deadline: Deadline,
    /// The deadline for coarse blocks. It is set when the first block of a frame cannot be painted in time.
    coarse_deadline: Option<Deadline>,
}

impl BlockPainter {
    pub fn new(resolution: Resolution) -> Self {
        Self {
            compositor: Compositor::default(),
            resolution,
            hashing: Default::default(),
            deadline: Deadline::default(),
            coarse_deadline: None,
        }
    }

    #[cfg(feature = "terminal")]
    pub fn start_frame(&mut self, deadline: Deadline) {
        self.deadline = deadline;
        self.coarse_deadline = None;
    }

    /// Whether any block of this frame is coarse or missing.
    #[cfg(feature = "terminal")]
    pub fn is_unfinished(&self) -> bool {
        self.coarse_deadline.is_some()
    }

    /// Whether this frame has no time left even for coarse blocks.
    pub fn is_out_of_time(&self) -> bool {
        self.coarse_deadline.as_ref().is_some_and(|deadline| !deadline.allows_start())
    }

    /// Finds a block in the cache, or paints it. `finish` turns each painted cell's pixels, given its column, into what
    /// is cached. Past the deadline the block is coarse, and past the coarse deadline too the result is `None`.
    #[inline]
    pub fn find_or_paint<T>(
        &mut self,
        subject: Subject,
        place: BlockPlace,
        cache: &mut BlockCache<T>,
        mut finish: impl FnMut(&CellPixels, usize) -> T,
    ) -> Option<CacheEntry> {
        let known = cache.find_by_place(place, subject.time.unwrap_or(0));
        if known.is_some_and(|entry| !entry.is_coarse) {
            return known;
        }
        if let Some(entry) = self.paint(subject, cells_of(place.block), cache, &mut finish) {
            return Some(cache.assign(place, entry));
        }
        let deadline = self.coarse_deadline.get_or_insert_with(|| Deadline::firm(COARSE_TIME, COARSE_TIME));
        if known.is_some() || !deadline.allows_start() {
            return known;
        }
        self.compositor.select_middle(subject, cells_of(place.block));
        let cell = CellPixels::filled(self.compositor.paint_selected(subject, false, deadline).pixels[0]);
        if deadline.is_missed() {
            return None;
        }
        let index = cache.add(None, std::array::from_fn(|index| finish(&cell, index % BLOCK_COLUMNS)));
        Some(cache.assign(place, CacheEntry { index, changes_at: None, is_coarse: true }))
    }

    /// Paints a block, unless the cache has one with the same content. Returns `None`, and leaves the cache as it was,
    /// if there is no time.
    fn paint<T>(
        &mut self,
        subject: Subject,
        cells: Area<MapCell>,
        cache: &mut BlockCache<T>,
        mut finish: impl FnMut(&CellPixels, usize) -> T,
    ) -> Option<CacheEntry> {
        let Self { compositor, resolution, deadline, .. } = self;
        if !deadline.allows_start() {
            return None;
        }
        let lines = GridLines::of(subject, cells);
        compositor.select(subject, cells, *resolution);

        // When zoomed far out, no two blocks are alike, and listing their tiles again for a hash would be the main
        // cost.
        let mut content_hash = None;
        if !subject.is_far() {
            let mut hasher = self.hashing.build_hasher();
            hasher.write_u64(lines.0);
            let changes_at = compositor.hash_selected(subject, &mut hasher, deadline).changes_at;
            content_hash = Some(hasher.finish());
            if let Some(index) = cache.find_by_content(hasher.finish()).filter(|_| !deadline.is_missed()) {
                return Some(CacheEntry { index, changes_at, is_coarse: false });
            }
        }
        let painted = compositor.paint_selected(subject, subject.has_typed_cells(), deadline);
        if deadline.is_missed() {
            return None;
        }
        let block =
            std::array::from_fn(|cell| finish(&cell_pixels(&painted, *resolution, lines, cell), cell % BLOCK_COLUMNS));
        Some(CacheEntry { index: cache.add(content_hash, block), changes_at: painted.changes_at, is_coarse: false })
    }
}

/// Cuts one cell, by its index, out of a block.
#[inline]
fn cell_pixels(
    block: &Composited,
    Resolution { across, down }: Resolution,
    lines: GridLines,
    cell: usize,
) -> CellPixels {
    let column = cell % BLOCK_COLUMNS;
    let row = cell / BLOCK_COLUMNS;
    let mut result = CellPixels { typed: block.typed[cell], ..CellPixels::filled(Rgba::CLEAR) };
    for y in 0..down {
        let is_line = lines.has(column, 2 * row + usize::from(2 * y >= down));
        for x in 0..across {
            let pixel = block.pixels[((row * down + y) * BLOCK_COLUMNS + column) * across + x];
            result.pixels[y * across + x] = if is_line { with_line(pixel) } else { pixel };
        }
        if is_line {
            result.typed = None;
        }
    }
    if let Some(glyph) = block.sprite_glyphs[cell] {
        let halves = glyph.pixels_behind();
        for (index, pixel) in result.pixels[..across * down].iter_mut().enumerate() {
            *pixel = halves[usize::from(2 * (index / across) >= down)].over(*pixel);
        }
        result.typed = Some(TypedCharacter { symbol: glyph.symbol, color: glyph.fg });
    }
    result
}

/// A bit for each half cell of a block, row by row. It is set where a line between tiles runs.
#[derive(Clone, Copy)]
struct GridLines(u64);

impl GridLines {
    fn of(subject: Subject, cells: Area<MapCell>) -> Self {
        let SubjectKind::Plane { map, is_front: true, has_grid: true, .. } = subject.kind else { return Self(0) };
        let mut bits = 0;
        each_on_a_line(map, subject.scale, cells, Resolution::HALF_BLOCKS, |index| bits |= 1 << index);
        Self(bits)
    }

    fn has(self, column: usize, half_row: usize) -> bool {
        self.0 >> (half_row * BLOCK_COLUMNS + column) & 1 == 1
    }
}

/// The cells that one block has in common with some area.
pub(super) struct BlockPart {
    pub block: Point<MapBlock>,
    cells: Area<MapCell>,
    /// Where `cells` starts, measured from the block's corner and from the area's.
    in_block: Vector<MapCell>,
    in_area: Vector<MapCell>,
}

impl BlockPart {
    /// Visits each row with the indexes of its cells in the block, and in an area whose rows lie `stride` apart.
    #[inline]
    pub fn each_row(&self, stride: usize, mut visit: impl FnMut(Range<usize>, Range<usize>)) {
        let in_block = self.in_block.to_usize();
        let in_area = self.in_area.to_usize();
        let size = self.cells.size().to_usize();
        for row in 0..size.height {
            let from = (in_block.y + row) * BLOCK_COLUMNS + in_block.x;
            let to = (in_area.y + row) * stride + in_area.x;
            visit(from..from + size.width, to..to + size.width);
        }
    }
}

/// Splits an area along the edges of blocks.
#[inline]
pub(super) fn each_block_part(area: Area<MapCell>, mut visit: impl FnMut(BlockPart)) {
    let blocks = blocks_of(area);
    for y in blocks.y_range() {
        for x in blocks.x_range() {
            let block = Point::new(x, y);
            let whole = cells_of(block);
            let cells = whole.clip(area);
            visit(BlockPart { block, cells, in_block: cells.min - whole.min, in_area: cells.min - area.min });
        }
    }
}
