//! Paints blocks at the resolution of the terminal's own pixels, through all planes.
//!
//! A block has three names, each slower to find than the one before, and each shared by more blocks:
//!
//! ```text
//! place ─▶ recipe: a hash of what is drawn there ─▶ key: a hash of the pixels
//! ```

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;

use super::compositor::{Composited, Compositor, Resolution, Subject};
use super::deadline::Deadline;
use super::earliest;
use super::grid_lines::{each_on_a_line, with_line};
use super::scene::{PlaneView, Scene, Viewport};
use crate::camera::cells_of;
use crate::geometry::{Area, BLOCK_CELLS, BLOCK_COLUMNS, MapBlock, MapCell, Point};
use crate::map::{Map, Rgba};

/// Each table is cleared when it reaches this size.
const MOST_ENTRIES: usize = 1 << 16;
/// The work of scaling and packing one picture, in the deadline's units.
const PICTURE_WORK: u64 = 10_000;

/// How a block is best shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Appearance {
    /// The block has typed characters, which stay characters.
    Typed,
    /// The block is shown as a picture. Blocks with the same pixels have the same key. `sprite_cells` has a bit for
    /// each cell that holds a typed sprite.
    Picture { key: u64, is_one_color: bool, sprite_cells: u32 },
}

/// What is asked of the painter in one frame.
#[derive(Clone, Copy)]
pub(crate) struct SharpView<'a> {
    pub map: &'a Map,
    pub viewport: Viewport,
    /// Whether the camera has stopped. Blocks that show parallax or a background image wait for that, since each step
    /// would make a new picture of them.
    pub is_at_rest: bool,
}

#[derive(Clone, Copy)]
struct KnownPlace {
    appearance: Appearance,
    changes_at: Option<u64>,
    /// The only viewport for which this entry is valid, if a plane with parallax or the background image could show in
    /// the block.
    only_in: Option<Area<MapCell>>,
}

struct Recipe {
    hash: u64,
    has_typed_cells: bool,
    changes_at: Option<u64>,
    depends_on_viewport: bool,
}

#[derive(Default)]
pub(super) struct SharpPainter {
    resolution: Resolution,
    pub deadline: Deadline,
    compositor: Compositor,
    /// Keys must stay the same from one painter to the next, or each zoom and reload would upload everything again.
    hashing: foldhash::quality::FixedState,
    by_place: HashMap<Point<MapBlock>, KnownPlace>,
    by_recipe: HashMap<u64, Appearance>,
    /// How often places have been forgotten. Recipes that hash a block's place hash this too, so that a change makes
    /// them stale.
    generation: u64,
    /// Whether a plane is opaque in a block, by the hash of what it draws there. Nothing behind an opaque plane
    /// matters.
    is_opaque: HashMap<u64, bool>,
    /// The block that was painted last, and its key.
    pixels: Vec<Rgba>,
    pixels_key: Option<u64>,
}

impl SharpPainter {
    /// Forgets all that was painted at another resolution.
    pub fn set_resolution(&mut self, resolution: Resolution) {
        if resolution != self.resolution {
            *self = Self { resolution, deadline: std::mem::take(&mut self.deadline), ..Self::default() };
        }
    }

    /// Forgets which block lies where, after the map has changed. Recipes stay, since they still give the same pixels.
    pub fn forget_places(&mut self) {
        self.by_place.clear();
        self.generation += 1;
        self.compositor.map_changed();
    }

    /// Forgets which blocks lie in an area, after something there has changed.
    pub fn forget_blocks(&mut self, blocks: Area<MapBlock>) {
        self.generation += 1;
        if blocks.to_f64().area() > self.by_place.len() as f64 {
            return self.by_place.retain(|&block, _| !blocks.contains(block));
        }
        for y in blocks.y_range() {
            for x in blocks.x_range() {
                self.by_place.remove(&Point::new(x, y));
            }
        }
    }

    pub fn has_time(&self) -> bool {
        self.deadline.allows_start()
    }

    /// How a block is best shown. Returns `None` if that must wait: for time, for `may_paint`, or for the camera to
    /// rest.
    pub fn appearance(
        &mut self,
        scene: &Scene,
        view: SharpView,
        block: Point<MapBlock>,
        may_paint: bool,
    ) -> Option<Appearance> {
        let is_current = |known: &&KnownPlace| {
            known.changes_at.is_none_or(|change| view.viewport.time < change)
                && known.only_in.is_none_or(|cells| cells == view.viewport.cells)
        };
        if let Some(known) = self.by_place.get(&block).filter(is_current) {
            return Some(known.appearance);
        }
        let recipe = self.recipe(scene, view, block)?;
        let appearance = match self.by_recipe.get(&recipe.hash) {
            _ if recipe.has_typed_cells => Appearance::Typed,
            Some(&appearance) => appearance,
            None if may_paint => self.paint(scene, view, block)?,
            None => return None,
        };
        insert_bounded(&mut self.by_recipe, recipe.hash, appearance);
        let only_in = recipe.depends_on_viewport.then_some(view.viewport.cells);
        insert_bounded(&mut self.by_place, block, KnownPlace { appearance, changes_at: recipe.changes_at, only_in });
        Some(appearance)
    }

    /// The pixels of a block whose appearance has this key, as RGB. `None` if there is no time.
    pub fn rgb(&mut self, scene: &Scene, view: SharpView, block: Point<MapBlock>, key: u64) -> Option<Vec<u8>> {
        if self.pixels_key != Some(key) {
            self.paint(scene, view, block)?;
        }
        Some(self.pixels.iter().flat_map(|&Rgba([r, g, b, _])| [r, g, b]).collect())
    }

    /// Hashes what is drawn in a block, from the front plane back to the first opaque one.
    fn recipe(&mut self, scene: &Scene, view: SharpView, block: Point<MapBlock>) -> Option<Recipe> {
        let cells = cells_of(block);
        let mut recipe = Recipe { hash: 0, has_typed_cells: false, changes_at: None, depends_on_viewport: false };
        let mut hasher = self.hashing.build_hasher();
        // The grid's lines are not in the display list, so the block's place is hashed instead.
        if scene.has_grid(view.map) {
            block.hash(&mut hasher);
        }
        for (depth, plane) in scene.plane_views(view.map, view.viewport).rev().enumerate() {
            recipe.depends_on_viewport |= plane.moves_apart;
            let Some(shown) = cells.intersection(&plane.clip) else { continue };
            let subject = self.select(&plane, cells);
            let mut plane_hasher = self.hashing.build_hasher();
            let listing = self.compositor.hash_selected(subject, &mut plane_hasher, &mut self.deadline);
            if self.deadline.is_missed() || (plane.moves_apart && !listing.is_empty && !view.is_at_rest) {
                return None;
            }
            recipe.changes_at = earliest(recipe.changes_at, listing.changes_at);
            if listing.is_empty {
                continue;
            }
            // Tiles that are smaller than a pixel are not hashed, so the block's place is hashed instead.
            if subject.is_far() {
                (self.generation, depth, cells.translate(-plane.displacement)).hash(&mut plane_hasher);
            }
            let plane_hash = plane_hasher.finish();
            (plane_hash, shown.translate(-cells.min.to_vector())).hash(&mut hasher);
            recipe.has_typed_cells |= listing.has_typed_images && subject.has_typed_cells();
            if depth + 1 < scene.plane_count() && !plane.moves_apart && self.is_selection_opaque(subject, plane_hash)? {
                break;
            }
        }
        Some(Recipe { hash: hasher.finish(), ..recipe })
    }

    /// Selects what a plane shows in a block's cells.
    fn select<'a>(&mut self, plane: &PlaneView<'a>, cells: Area<MapCell>) -> Subject<'a> {
        let pixel_width = plane.subject.scale.cell.width / self.resolution.across as f64;
        let subject = Subject { pixel_width, ..plane.subject };
        self.compositor.select(subject, cells.translate(-plane.displacement), self.resolution);
        subject
    }

    fn is_selection_opaque(&mut self, subject: Subject, hash: u64) -> Option<bool> {
        if let Some(&is_opaque) = self.is_opaque.get(&hash) {
            return Some(is_opaque);
        }
        let pixels = self.compositor.paint_selected(subject, false, &mut self.deadline).pixels;
        let is_opaque = pixels.iter().all(|pixel| pixel.alpha() == u8::MAX);
        if self.deadline.is_missed() {
            return None;
        }
        insert_bounded(&mut self.is_opaque, hash, is_opaque);
        Some(is_opaque)
    }

    fn paint(&mut self, scene: &Scene, view: SharpView, block: Point<MapBlock>) -> Option<Appearance> {
        if !self.deadline.allows_start() {
            return None;
        }
        let cells = cells_of(block);
        let Resolution { across, down } = self.resolution;
        let width = BLOCK_COLUMNS * across;
        let mut sprite_cells = 0;
        self.pixels_key = None;
        self.pixels.clear();
        self.pixels.resize(BLOCK_CELLS * across * down, scene.background.color.into());
        for plane in scene.plane_views(view.map, view.viewport) {
            let Some(shown) = cells.intersection(&plane.clip) else { continue };
            let subject = self.select(&plane, cells);
            let Composited { pixels: front, sprite_glyphs, .. } =
                self.compositor.paint_selected(subject, false, &mut self.deadline);
            sprite_cells |=
                (0..).zip(sprite_glyphs).fold(0, |bits, (cell, glyph)| bits | u32::from(glyph.is_some()) << cell);
            if self.deadline.is_missed() {
                return None;
            }
            let shown = shown.translate(-cells.min.to_vector()).to_usize().scale(across, down);
            for y in shown.y_range() {
                let row = y * width + shown.min.x..y * width + shown.max.x;
                self.pixels[row.clone()]
                    .iter_mut()
                    .zip(&front[row])
                    .for_each(|(pixel, front)| *pixel = front.over(*pixel));
            }
        }
        if scene.has_grid(view.map) {
            each_on_a_line(view.map, scene.scale, cells, self.resolution, |index| {
                self.pixels[index] = with_line(self.pixels[index]);
            });
        }
        self.deadline.spend(PICTURE_WORK);
        let is_one_color = self.pixels.iter().all(|pixel| *pixel == self.pixels[0]);
        let key = self.hashing.hash_one(bytemuck::cast_slice::<Rgba, u8>(&self.pixels));
        self.pixels_key = Some(key);
        Some(Appearance::Picture { key, is_one_color, sprite_cells })
    }
}

fn insert_bounded<K: Hash + Eq, V>(table: &mut HashMap<K, V>, key: K, value: V) {
    if table.len() >= MOST_ENTRIES {
        table.clear();
    }
    table.insert(key, value);
}
