//! The mean colours of pictures and tiles, for zooms at which they are smaller than a pixel.

use foldhash::HashMap;

use crate::geometry::{Area, ImagePixel};
use crate::map::{Image, PictureRef, Rgb, Rgba, TileGrid, TileRef};

const MOST_PICTURES: usize = 1 << 16;
const RECENT_TILES: usize = 1 << 12;

#[derive(Clone, Copy)]
pub(super) struct MeanColor {
    /// The mean colour of the pixels that are not clear.
    pub color: Rgb,
    /// The share of the picture's rectangle that is not clear, weighted by alpha.
    coverage: f64,
}

#[derive(Clone, Copy, Default)]
struct RecentTile {
    /// Grids have no ids, so their addresses tell them apart.
    grid_address: usize,
    number: i32,
    color: Rgba,
}

#[derive(Default)]
pub(super) struct MeanColors {
    /// The mean colour of each picture, by its image's id and its area in that image.
    pictures: HashMap<(u64, Area<ImagePixel>), MeanColor>,
    /// A direct-mapped cache of tiles' colours, which is quicker than the hash map.
    recent: Vec<RecentTile>,
}

impl MeanColors {
    /// Forgets the tiles' colours. Call this when the map changes, since other grids may then have the same addresses.
    pub fn forget_grids(&mut self) {
        self.recent.clear();
    }

    pub fn of_picture(&mut self, picture: PictureRef) -> MeanColor {
        if self.pictures.len() >= MOST_PICTURES {
            self.pictures.clear();
        }
        *self.pictures.entry((picture.image.id, picture.area)).or_insert_with(|| {
            let mut sums = [0_u64; 4];
            for pixel in (0..picture.area.height()).flat_map(|y| picture.row(y)) {
                sums = std::array::from_fn(|channel| sums[channel] + u64::from(pixel.0[channel]));
            }
            let alpha = sums[3];
            let [r, g, b, _] = sums.map(|sum| ((sum * 255 + alpha / 2) / alpha.max(1)) as u8);
            MeanColor { color: Rgb(r, g, b), coverage: alpha as f64 / (255.0 * picture.area.area() as f64) }
        })
    }

    /// The colour of a tile that is spread evenly over its place in the grid.
    #[inline]
    pub fn of_tile(&mut self, grid: &TileGrid, tile: TileRef) -> Rgba {
        let grid_address = std::ptr::from_ref(grid).addr();
        let number = tile.number();
        let slot = (grid_address / 8).wrapping_mul(97).wrapping_add(number as usize) % RECENT_TILES;
        match self.recent.get(slot) {
            Some(known) if known.grid_address == grid_address && known.number == number => known.color,
            _ => {
                let color = self.spread(grid, number);
                self.recent.resize(RECENT_TILES, RecentTile::default());
                self.recent[slot] = RecentTile { grid_address, number, color };
                color
            }
        }
    }

    fn spread(&mut self, TileGrid { layout, tilesets, .. }: &TileGrid, number: i32) -> Rgba {
        if tilesets.is_blank(number) {
            return Rgba::CLEAR;
        }
        let found = tilesets.find(number).and_then(|(tileset, id)| {
            let picture = tileset.picture(tileset.frame(id, 0).0)?;
            Some((picture, if tileset.fit.scaled { layout.tile } else { picture.size() }))
        });
        let (picture, drawn_size) = found.unwrap_or((Image::placeholder().as_ref(), layout.tile));
        let MeanColor { color, coverage } = self.of_picture(picture);
        let pixels_per_tile = layout.to_pixels().determinant().abs();
        Rgba::from(color).faded((255.0 * coverage * drawn_size.area() as f64 / pixels_per_tile).round() as u8)
    }
}
