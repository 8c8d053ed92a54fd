//! Turns a part of a [`Map`] into cells, by way of cached 8x4 blocks. It knows nothing of formats or terminals.
//!
//! There are two steps. The [`compositor`] paints the pixels of some cells, at any resolution. Then [`glyphs`] picks
//! the character and the two colours that come nearest to each cell's pixels.

mod blocks;
mod cache;
mod canvas;
mod compositor;
mod deadline;
mod depth_sort;
mod display_list;
mod extras;
mod flatten;
pub(crate) mod font;
mod glyphs;
mod grid_lines;
mod labels;
mod look;
mod mean_colors;
mod palette;
mod planes;
mod rasterizer;
mod sampling;
mod scale;
mod scene;
mod shapes;
#[cfg(feature = "terminal")]
mod sharp;
mod sprites;
mod tints;
mod typed;

use std::num::NonZeroU16;

use ratatui::buffer::{Buffer, CellDiffOption};
use ratatui::layout::Rect;

use self::blocks::{BlockPainter, each_block_part};
use self::cache::{BlockCache, BlockPlace, MOST_PLANES};
use self::compositor::Resolution;
pub(crate) use self::flatten::flatten;
use self::glyphs::{CellPixels, GlyphChooser, PaintedCell};
use self::labels::Labels;
pub use self::look::Look;
pub use self::scale::Scale;
pub(crate) use self::scene::Viewport;
use self::scene::{Extras, Scene};
pub use self::tints::Tint;
#[cfg(feature = "terminal")]
pub(crate) use self::{
    deadline::{Deadline, InputCheck},
    palette::Palette,
    sharp::{Appearance, SharpView},
};
#[cfg(feature = "terminal")]
use crate::camera::Camera;
use crate::camera::blocks_of;
#[cfg(feature = "terminal")]
use crate::geometry::MapBlock;
use crate::geometry::{Area, AreaExt, BLOCK_COLUMNS, BLOCK_SIZE, MapCell, MapPixel, Point, Size, Vector};
use crate::map::{Map, Parallax, Rgba};
use crate::repertoire::{Colors, Glyphs};

pub(crate) struct Painter {
    scene: Scene,
    blocks: BlockPainter,
    #[cfg(feature = "terminal")]
    sharp: sharp::SharpPainter,
    chooser: GlyphChooser,
    /// The areas where sprites and tints have changed since the last frame.
    stale: Vec<Area<MapPixel>>,
    /// The names of levels and objects, which are laid out when they are first drawn.
    labels: Option<Labels>,
    /// The cache of finished cells, which is used when the scene is one plane on a plain colour.
    finished: BlockCache<PaintedCell>,
    /// The cache for scenes with parallax or a background image. Its blocks keep their alpha, and are laid over each
    /// other in `stacked` for each frame.
    translucent: BlockCache<CellPixels>,
    stacked: Vec<CellPixels>,
    /// The size of the viewport that the cached blocks of the background image were scaled for.
    background_size: Size<MapCell>,
    /// Whether drawn cells are marked as one column wide. See [`crate::MapView::mark_widths`].
    pub marks_widths: bool,
}

/// The earlier of two times, where `None` means never.
fn earliest(first: Option<u64>, second: Option<u64>) -> Option<u64> {
    first.into_iter().chain(second).min()
}

impl Painter {
    pub fn new(map: &Map, look: Look) -> Self {
        Self {
            chooser: GlyphChooser::new(look.glyphs, look.colors),
            blocks: BlockPainter::new(look.glyphs.resolution()),
            scene: Scene::new(map, look, Extras::default()),
            stale: Vec::new(),
            #[cfg(feature = "terminal")]
            sharp: Default::default(),
            labels: None,
            finished: BlockCache::default(),
            translucent: BlockCache::default(),
            stacked: Vec::new(),
            background_size: Size::zero(),
            marks_widths: false,
        }
    }

    /// Changes the look, and keeps the sprites and the tints. The cached blocks stay too, unless the new look changes
    /// how blocks are painted rather than what is in them.
    pub fn set_look(&mut self, map: &Map, look: Look) {
        let style = |look: &Look| (look.zoom, look.colors, look.glyphs, look.still, look.grid, look.objects);
        if style(&look) == style(&self.scene.look) {
            self.scene.look = look;
            return self.map_changed(map);
        }
        let scene = Scene::new(map, look.clone(), std::mem::take(&mut self.scene.extras));
        *self = Self { scene, marks_widths: self.marks_widths, ..Self::new(map, look) };
    }

    pub fn look(&self) -> &Look {
        &self.scene.look
    }

    pub fn scale(&self) -> Scale {
        self.scene.scale
    }

    /// How many cells parallax moves a layer from its own place, in a viewport.
    pub fn displacement(&self, map: &Map, viewport: Viewport, parallax: Option<Parallax>) -> Vector<MapCell> {
        self.scene.displacement(map, viewport, parallax)
    }

    /// Rebuilds the scene after tiles or layers have changed. Cached blocks stay if their content is still valid.
    pub fn map_changed(&mut self, map: &Map) {
        let scene = Scene::new(map, self.scene.look.clone(), std::mem::take(&mut self.scene.extras));
        if scene.background.color != self.scene.background.color || scene.scale.cell != self.scene.scale.cell {
            self.finished = BlockCache::default();
            self.translucent = BlockCache::default();
            #[cfg(feature = "terminal")]
            {
                self.sharp = Default::default();
            }
        }
        self.scene = scene;
        self.labels = None;
        self.blocks.compositor.map_changed();
        self.forget_places();
    }

    fn forget_places(&mut self) {
        self.stale.clear();
        self.finished.forget_places();
        self.translucent.forget_places();
        #[cfg(feature = "terminal")]
        self.sharp.forget_places();
    }

    /// Finds the sprites that can be seen, and forgets the blocks that sprites and tints have changed.
    fn prepare(&mut self, viewport: Viewport) {
        let scale = self.scene.scale;
        // The window has a margin, since `sharpen` also makes pictures of the blocks just beyond the view.
        let window = scale.pixels_of(viewport.cells.inflate(2 * BLOCK_SIZE.width, 2 * BLOCK_SIZE.height));
        self.scene.extras.sprites.prepare(scale, window, &mut self.stale);
        for pixels in self.stale.drain(..) {
            let blocks = blocks_of(scale.cells_of(pixels));
            self.finished.forget_blocks(blocks);
            self.translucent.forget_blocks(blocks);
            #[cfg(feature = "terminal")]
            self.sharp.forget_blocks(blocks);
        }
    }

    /// Fills `target` with the part of the viewport that starts at the cell `corner`. Returns when that part next
    /// changes, in milliseconds.
    pub fn draw(
        &mut self,
        map: &Map,
        viewport: Viewport,
        corner: Point<MapCell>,
        target: Rect,
        buffer: &mut Buffer,
    ) -> Option<u64> {
        self.prepare(viewport);
        let cells = Area::at(corner, Size::new(target.width.into(), target.height.into()));
        let diff_option =
            if self.marks_widths { CellDiffOption::ForcedWidth(NonZeroU16::MIN) } else { CellDiffOption::None };
        let stride = usize::from(buffer.area.width);
        let first = buffer.index_of(target.x, target.y);
        let output = Output { cells: &mut buffer.content[first..], stride, diff_option };
        if self.scene.is_flat() {
            self.draw_flat(map, viewport, cells, output)
        } else {
            self.draw_stacked(map, viewport, cells, output)
        }
    }

    /// Writes names over what [`Self::draw`] has drawn, if the look asks for objects.
    pub fn draw_labels(
        &mut self,
        map: &Map,
        viewport: Viewport,
        corner: Point<MapCell>,
        target: Rect,
        buffer: &mut Buffer,
    ) {
        if self.scene.look.objects {
            let labels = self.labels.get_or_insert_with(|| Labels::new(map, &self.scene));
            labels.draw(map, &self.scene, viewport, corner, target, buffer);
        }
    }

    /// Draws a scene of one plane on a plain colour, for which a frame only copies finished cells.
    fn draw_flat(&mut self, map: &Map, viewport: Viewport, cells: Area<MapCell>, output: Output) -> Option<u64> {
        let background = CellPixels::filled(self.scene.background.color);
        let mut changes_at = None;
        self.finished.make_room(cells.size(), 1);
        for plane in self.scene.plane_views(map, viewport) {
            each_block_part(cells, |part| {
                let place = BlockPlace { plane: 0, block: part.block };
                let entry = self.blocks.find_or_paint(plane.subject, place, &mut self.finished, |pixels, column| {
                    self.chooser.choose(&pixels.over(&background), column)
                });
                let missing;
                let block = match entry {
                    Some(entry) => self.finished.block(entry.index),
                    None => {
                        missing = [self.chooser.choose(&background, 0); _];
                        &missing
                    }
                };
                changes_at = earliest(changes_at, entry.and_then(|entry| entry.changes_at));
                part.each_row(output.stride, |from, to| {
                    for (cell, painted) in output.cells[to].iter_mut().zip(&block[from]) {
                        painted.write_to(cell, output.diff_option);
                    }
                });
            });
        }
        changes_at
    }

    /// Draws a scene with parallax or a background image. Planes that move at different rates meet differently in each
    /// frame, so glyphs are chosen after the planes are stacked.
    fn draw_stacked(&mut self, map: &Map, viewport: Viewport, cells: Area<MapCell>, output: Output) -> Option<u64> {
        if std::mem::replace(&mut self.background_size, viewport.cells.size()) != viewport.cells.size() {
            self.translucent.forget_places();
        }
        let width = cells.width() as usize;
        let mut changes_at = None;
        self.translucent.make_room(cells.size(), self.scene.plane_count());
        self.stacked.clear();
        self.stacked.resize(cells.area() as usize, CellPixels::filled(self.scene.background.color));
        for (index, plane) in self.scene.plane_views(map, viewport).enumerate() {
            // The first `MOST_PLANES` planes may all be cached, and are then quick to draw. Only a map with more planes
            // is cut short.
            if index >= MOST_PLANES && self.blocks.is_out_of_time() {
                break;
            }
            let Some(shown) = cells.intersection(&plane.clip) else { continue };
            let start = shown.min - cells.min;
            let stacked = &mut self.stacked[start.y as usize * width + start.x as usize..];
            each_block_part(shown.translate(-plane.displacement), |part| {
                let place = BlockPlace { plane: index, block: part.block };
                let entry = self.blocks.find_or_paint(plane.subject, place, &mut self.translucent, |pixels, _| *pixels);
                let Some(entry) = entry else { return };
                changes_at = earliest(changes_at, entry.changes_at);
                let block = self.translucent.block(entry.index);
                part.each_row(width, |from, to| {
                    stacked[to].iter_mut().zip(&block[from]).for_each(|(behind, front)| behind.cover_with(front));
                });
            });
        }
        let first_column = cells.min.x.rem_euclid(BLOCK_COLUMNS as i64) as usize;
        for (stacked_row, output_row) in self.stacked.chunks(width).zip(output.cells.chunks_mut(output.stride)) {
            for ((cell, pixels), column) in output_row.iter_mut().zip(stacked_row).zip(first_column..) {
                self.chooser.choose(pixels, column).write_to(cell, output.diff_option);
            }
        }
        changes_at
    }

    /// The pixels of some cells, two to a cell, row by row. The background's colour is left to the caller.
    pub fn pixels(&mut self, map: &Map, viewport: Viewport, cells: Area<MapCell>, pixels: &mut Vec<Rgba>) {
        pixels.clear();
        for plane in self.scene.plane_views(map, viewport) {
            let own_cells = cells.translate(-plane.displacement);
            let front = self.blocks.compositor.composite(plane.subject, own_cells, Resolution::HALF_BLOCKS).pixels;
            if pixels.is_empty() {
                pixels.extend_from_slice(front);
            } else {
                pixels.iter_mut().zip(front).for_each(|(behind, front)| *behind = front.over(*behind));
            }
        }
    }
}

#[cfg(feature = "terminal")]
impl Painter {
    /// Sets the deadline for all that is drawn until the next call.
    pub fn set_deadline(&mut self, deadline: Deadline) {
        self.blocks.start_frame(deadline);
    }

    /// Whether the deadline has left any block coarse or missing. The next draw goes on with those blocks.
    pub fn is_unfinished(&self) -> bool {
        self.blocks.is_unfinished()
    }

    pub fn set_deadline_for_pictures(&mut self, deadline: Deadline) {
        self.sharp.deadline = deadline;
    }

    pub fn has_time_for_pictures(&self) -> bool {
        self.sharp.has_time()
    }

    /// How a block is best shown in real pixels, with cells of `cell_size` pixels. `None` if that has to wait for a
    /// later frame.
    pub fn appearance(
        &mut self,
        view: SharpView,
        block: Point<MapBlock>,
        cell_size: ratatui::layout::Size,
        may_paint: bool,
    ) -> Option<Appearance> {
        self.sharp.set_resolution(Resolution { across: cell_size.width.into(), down: cell_size.height.into() });
        self.sharp.appearance(&self.scene, view, block, may_paint)
    }

    /// The RGB pixels of a block whose appearance has this key. `None` if there is no time.
    pub fn picture(&mut self, view: SharpView, block: Point<MapBlock>, key: u64) -> Option<Vec<u8>> {
        self.sharp.rgb(&self.scene, view, block, key)
    }

    pub fn background(&self) -> crate::map::Rgb {
        self.scene.background.color
    }

    /// The camera on each plane that shows in a viewport. With parallax they move at their own rates.
    pub fn plane_cameras<'a>(&'a self, map: &'a Map, viewport: Viewport) -> impl Iterator<Item = Camera> {
        let shown = self.scene.plane_views(map, viewport).filter(move |plane| plane.clip.overlaps(viewport.cells));
        shown.map(move |plane| Camera::at(viewport.cells.min - plane.displacement))
    }
}

/// The cells of a buffer, from the first one that is to be drawn.
struct Output<'a> {
    cells: &'a mut [ratatui::buffer::Cell],
    /// The number of cells from the start of one row to the start of the next.
    stride: usize,
    diff_option: CellDiffOption,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_that_overflows_the_cache_still_shows_a_fresh_picture() {
        let map = Map::island();
        // At this zoom hardly two blocks are alike.
        let look = Look { zoom: 11.3, ..Look::default() };
        let area = Rect::new(0, 0, 200, 50);
        let draw = |painter: &mut Painter, corner| {
            let mut buffer = Buffer::empty(area);
            let viewport = Viewport { cells: Area::at(corner, Size::new(200, 50)), time: 0 };
            painter.draw(&map, viewport, corner, area, &mut buffer);
            buffer
        };
        let mut painter = Painter::new(&map, look.clone());
        let mut evictions = 0;
        for step in 0..60 {
            let corner = Point::new(200 + step % 6 * 170, 100 + step / 6 * 50);
            let cached_before = painter.finished.len();
            let picture = draw(&mut painter, corner);
            if painter.finished.len() < cached_before {
                evictions += 1;
                assert_eq!(picture, draw(&mut Painter::new(&map, look.clone()), corner));
            }
        }
        assert!(evictions > 0);
    }

    #[cfg(feature = "terminal")]
    #[test]
    fn frames_that_are_cut_short_end_in_the_same_picture_as_one_that_is_not() {
        use std::time::Duration;

        let map = Map::island();
        let look = Look { zoom: 3.1, ..Look::default() };
        let area = Rect::new(0, 0, 396, 198);
        let viewport = Viewport { cells: Area::from_size(Size::new(396, 198)), time: 0 };
        let draw = |painter: &mut Painter| {
            let mut buffer = Buffer::empty(area);
            painter.draw(&map, viewport, Point::zero(), area, &mut buffer);
            buffer
        };
        let whole = draw(&mut Painter::new(&map, look.clone()));
        let out_of_time = Deadline::firm(Duration::ZERO, Duration::ZERO);
        let interrupted = Deadline::until_input(Duration::from_secs(1000), std::sync::Arc::new(|| true));
        for deadline in [out_of_time, interrupted] {
            let mut painter = Painter::new(&map, look.clone());
            let mut frames = Vec::new();
            while frames.is_empty() || painter.is_unfinished() {
                painter.set_deadline(deadline.clone());
                frames.push(draw(&mut painter));
                assert!(frames.len() < 500);
            }
            assert!(frames.len() > 1 && frames[0] != whole);
            assert!(frames.last() == Some(&whole));
        }
    }
}
