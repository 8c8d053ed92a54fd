//! The choices that decide how a map appears.

use std::collections::BTreeMap;

use super::compositor::Resolution;
use crate::geometry::{ExactPoint, ExactPointExt, MapPixel};
use crate::map::{Background, Layer, Map};
use crate::marks::Marks;
use crate::repertoire::{Colors, Glyphs};

/// How a map is turned into cells.
///
/// ```
/// use tilescroll::{Look, Map, MapView};
///
/// let view = MapView::new(Map::island(), Look { zoom: 16.0, grid: true, ..Look::default() });
/// assert_eq!(view.tile_size_in_cells().to_tuple(), (16, 8));
/// ```
#[derive(Clone, Debug)]
pub struct Look {
    /// The columns that one tile's width takes. The height keeps the proportions. The zoom is clamped between
    /// [`Look::MIN_ZOOM`] and [`Look::MAX_ZOOM`].
    pub zoom: f64,
    /// The colours that the terminal can show.
    pub colors: Colors,
    /// The characters that pixels are drawn with.
    pub glyphs: Glyphs,
    /// A background that replaces the map's own. With neither, the background is black.
    pub background: Option<Background>,
    /// Turns off animation and parallax.
    pub still: bool,
    /// Draws lines between the tiles.
    pub grid: bool,
    /// Draws the shapes and names of objects, tiles' collision shapes and IntGrid values.
    pub objects: bool,
    /// Overrides the map's own visibility of layers, by name: `true` shows a layer, and `false` hides it.
    pub layers: BTreeMap<String, bool>,
    /// The index of a level that is drawn over all the others.
    pub front_level: Option<usize>,
    /// Shapes that are drawn over everything else.
    pub marks: Marks,
}

impl Look {
    /// The smallest zoom.
    pub const MIN_ZOOM: f64 = 1e-9;
    /// The largest zoom.
    pub const MAX_ZOOM: f64 = 65_536.0;

    /// Whether a layer is drawn.
    pub fn shows(&self, layer: &Layer) -> bool {
        self.layers.get(&layer.name).copied().unwrap_or(layer.visible)
    }

    /// The index of the level that is drawn at a pixel. Unlike [`Map::level_at`], this takes [`Self::front_level`] into
    /// account.
    pub fn level_at(&self, map: &Map, pixel: ExactPoint<MapPixel>) -> Option<usize> {
        let is_there =
            |&front: &usize| map.levels().get(front).is_some_and(|it| it.bounds.contains(pixel.containing()));
        self.front_level.filter(is_there).or_else(|| map.level_at(pixel))
    }
}

impl Default for Look {
    fn default() -> Self {
        Self {
            zoom: 8.0,
            colors: Colors::True,
            glyphs: Glyphs::Half,
            background: None,
            still: false,
            grid: false,
            objects: false,
            layers: BTreeMap::new(),
            front_level: None,
            marks: Marks::default(),
        }
    }
}

impl Glyphs {
    /// Returns the character itself, or for [`Self::Ascii`] an ASCII one that looks like it. Use this for text that
    /// stands beside a map.
    pub fn stand_in_for(self, character: char) -> char {
        if self == Self::Ascii { super::glyphs::to_ascii(character) } else { character }
    }

    /// The pixels that a cell tells apart.
    pub(super) const fn resolution(self) -> Resolution {
        match self {
            Self::Half => Resolution::HALF_BLOCKS,
            Self::Quad | Self::Ascii => Resolution { across: 2, down: 2 },
            Self::Sextant => Resolution { across: 2, down: 3 },
            Self::Octant => Resolution { across: 2, down: 4 },
        }
    }
}
