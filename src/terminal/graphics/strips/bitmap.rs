//! The pixels of one picture, on their way to a PNG or a sixel image.

use foldhash::HashMap;

/// Neither format has a larger palette.
const MOST_COLORS: usize = 256;

pub(super) struct Bitmap {
    pub width: usize,
    /// The pixels are RGB, row by row.
    pub pixels: Vec<[u8; 3]>,
    /// Whether each pixel matters. The others may get any colour, since a copy will cover them.
    pub matters: Vec<bool>,
}

pub(super) struct Indexed {
    /// The commonest colour comes first.
    pub palette: Vec<[u8; 3]>,
    /// Each pixel has this place in the palette.
    pub places: Vec<u8>,
}

impl Bitmap {
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// Lists the colours of the pixels that matter, each as `convert` gives it. Returns `None` if there are too many.
    pub fn indexed(&self, convert: impl Fn([u8; 3]) -> [u8; 3]) -> Option<Indexed> {
        let mut place_by_color: HashMap<[u8; 3], usize> = HashMap::default();
        let mut counted: Vec<([u8; 3], usize)> = Vec::new();
        let mut places = Vec::with_capacity(self.pixels.len());
        // Neighbours mostly have one colour, so the last look-up is kept.
        let (mut last_color, mut last_place) = (None, 0);
        for (&color, &matters) in self.pixels.iter().zip(&self.matters) {
            if matters && last_color != Some(color) {
                last_color = Some(color);
                last_place = *place_by_color.entry(convert(color)).or_insert(counted.len());
                if last_place == MOST_COLORS {
                    return None;
                } else if last_place == counted.len() {
                    counted.push((convert(color), 0));
                }
            }
            if matters {
                counted[last_place].1 += 1;
            }
            places.push(last_place as u8);
        }

        let mut order = Vec::from_iter(0..counted.len());
        order.sort_by_key(|&place| std::cmp::Reverse(counted[place].1));
        let mut new_places = [0; MOST_COLORS];
        (0..=u8::MAX).zip(&order).for_each(|(new, &old)| new_places[old] = new);
        places.iter_mut().for_each(|place| *place = new_places[usize::from(*place)]);
        Some(Indexed { palette: order.iter().map(|&place| counted[place].0).collect(), places })
    }
}
