//! The mean colours of sprites and tiles, for zooms at which they are smaller than a pixel.

use foldhash::HashMap;

use crate::map::{Area, Image, Rgb, Rgba, Sprite, TileRef, Tiles};

const MOST_SPRITES: usize = 1 << 16;
const RECENT_TILES: usize = 1 << 12;

#[derive(Default)]
pub(super) struct Swatches {
    sprites: HashMap<(u64, Area), (Rgb, f64)>,
    /// The address of a grid, one of its numbers, and the colour of that.
    recent: Vec<(usize, i32, Rgba)>,
}

impl Swatches {
    /// Their addresses may be used again by others.
    pub fn forget_grids(&mut self) {
        self.recent.clear();
    }

    /// The mean colour of what a sprite covers, and what share of its rectangle that is.
    pub fn of_sprite(&mut self, sprite: Sprite) -> (Rgb, f64) {
        if self.sprites.len() >= MOST_SPRITES {
            self.sprites.clear();
        }
        *self.sprites.entry((sprite.image.id, sprite.area)).or_insert_with(|| {
            let pixels = (0..sprite.area.height()).flat_map(|y| sprite.row(y));
            let sums = pixels.fold([0_u64; 4], |sums, pixel| {
                std::array::from_fn(|channel| sums[channel] + u64::from(pixel.0[channel]))
            });
            let [r, g, b, _] = sums.map(|sum| ((sum * 255 + sums[3] / 2) / sums[3].max(1)) as u8);
            (Rgb(r, g, b), sums[3] as f64 / (255.0 * sprite.size()[0] * sprite.size()[1]))
        })
    }

    /// A tile spread evenly over its place in the grid.
    #[inline]
    pub fn of_tile(&mut self, tiles: &Tiles, tile: TileRef) -> Rgba {
        let (grid, number) = (std::ptr::from_ref(tiles).addr(), tile.number());
        let slot = (grid / 8).wrapping_mul(97).wrapping_add(number as usize) % RECENT_TILES;
        match self.recent.get(slot) {
            Some(&(known_grid, known, color)) if (known_grid, known) == (grid, number) => color,
            _ => {
                let color = self.spread(tiles, number);
                self.recent.resize(RECENT_TILES, Default::default());
                self.recent[slot] = (grid, number, color);
                color
            }
        }
    }

    fn spread(&mut self, Tiles { lattice, tilesets, .. }: &Tiles, number: i32) -> Rgba {
        if tilesets.is_blank(number) {
            return Rgba::CLEAR;
        }
        let found = tilesets.find(number).and_then(|(set, id)| Some((set.sprite(set.frame(id, 0).0)?, set.fit.scaled)));
        let (sprite, is_scaled) = found.unwrap_or((Image::placeholder().sprite(), true));
        let ([width, height], (color, share)) =
            (if is_scaled { lattice.tile.exact() } else { sprite.size() }, self.of_sprite(sprite));
        Rgba::from(color).faded((255.0 * share * width * height / lattice.to_pixels().area().abs()).round() as u8)
    }
}
