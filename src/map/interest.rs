//! Finds a part of a map that has something to look at. Many maps start with empty sky, or with nothing at all.

use super::{Content, Layer, Level, Map};
use crate::geometry::{Area, AreaExt, ExactPoint, MapPixel, Point, Size, Vector};

/// A level is tried in at most so many places along each side, and each place is judged by so many samples.
const PLACES: i64 = 16;
const SAMPLES: i64 = 12;
/// A map of hundreds of layers is judged by its top ones, and a world by its first levels.
const MOST_LAYERS: usize = 16;
const MOST_LEVELS: usize = 8;
/// Objects with these words in their names or classes are where a game begins.
const START_WORDS: [&str; 3] = ["player", "spawn", "start"];

impl Map {
    /// The centre of the best view of this size, or `None` if the one at the map's top left will do.
    pub(crate) fn first_sight(&self, view: Size<MapPixel>) -> Option<ExactPoint<MapPixel>> {
        let corner = Area::at(self.bounds.min, view);
        let levels = self.levels().iter().enumerate().filter(|(index, _)| !self.is_covered(*index)).take(MOST_LEVELS);
        let sights = levels.map(|(_, level)| (level, level.best_sight(view)));
        let (level, best) =
            sights.reduce(|first, next| if first.1.detail > 0 || next.1.detail == 0 { first } else { next })?;
        let mut detail_in_corner = 0;
        self.each_level_near(corner, |_, level| detail_in_corner += level.detail(corner));
        let is_on_a_level = self.level_at(corner.clip(self.bounds).exact_center()).is_some();
        if best.detail == 0 && is_on_a_level {
            // No tiles stand out anywhere, so only an object can be worth going to.
            let first_object = level.objects().next();
            let object = level.start().or(first_object.map(|object| object.bounds().exact_center()));
            return object.filter(|&pixel| !corner.to_f64().contains(pixel));
        }
        let will_do = is_on_a_level && 3 * detail_in_corner >= best.detail;
        (!will_do).then(|| level.start().unwrap_or(best.center))
    }
}

struct Sight {
    center: ExactPoint<MapPixel>,
    detail: usize,
}

impl Level {
    /// The centre of a good view of this size.
    pub(crate) fn first_sight(&self, view: Size<MapPixel>) -> ExactPoint<MapPixel> {
        let fits = view.contains(self.bounds.size());
        self.start().filter(|_| !fits).unwrap_or_else(|| self.best_sight(view).center)
    }

    fn start(&self) -> Option<ExactPoint<MapPixel>> {
        let is_start = |name: &str| {
            let name = name.to_lowercase();
            let mut words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
            START_WORDS.iter().any(|word| name.starts_with(word)) && words.nth(2).is_none()
        };
        self.objects().find(|object| is_start(object.label())).map(|object| object.bounds().exact_center())
    }

    /// With nothing to choose by, it is the middle.
    fn best_sight(&self, view: Size<MapPixel>) -> Sight {
        let room = (self.bounds.size() - view).max(Size::zero());
        let steps = |room: i64, length: i64| (2 * room / length.max(1) + 1).min(PLACES);
        let spread = Size::<MapPixel>::new(steps(room.width, view.width), steps(room.height, view.height));
        let along = move |y: i64| {
            (0..=spread.width).map(move |x| Vector::new(room.width * x / spread.width, room.height * y / spread.height))
        };
        let shown = view.min(self.bounds.size());
        let evenly = (0..=spread.height).flat_map(along).map(|offset| Area::at(self.bounds.min + offset, shown));
        // A large map may have so little in it that even steps miss it all.
        let around = |pixel: Point<MapPixel>| Area::at(pixel - shown / 2, shown);
        let on_content = self.shown_layers().filter_map(first_content).map(around);
        let sights =
            evenly.chain(on_content).map(|window| Sight { center: window.exact_center(), detail: self.detail(window) });
        let middle = Sight { center: self.bounds.exact_center(), detail: 0 };
        sights.fold(middle, |best, sight| if sight.detail > best.detail { sight } else { best })
    }

    fn shown_layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().rev().filter(|layer| layer.visible && layer.parallax.is_none()).take(MOST_LAYERS)
    }

    /// How many kinds of tile differ from a neighbour along a row, and how many objects show. A sky that fades from top to
    /// bottom has none, and a sea has few.
    fn detail(&self, window: Area<MapPixel>) -> usize {
        let window = window.clip(self.bounds);
        if window.is_empty() {
            return 0;
        }
        let mut detail = 0;
        for layer in self.shown_layers() {
            if let Some(grid) = layer.grid() {
                let step = (window.size() / SAMPLES).max(grid.layout.tile).to_usize();
                let mut kinds = foldhash::HashSet::default();
                for y in window.y_range().step_by(step.height) {
                    let tiles =
                        window.x_range().step_by(step.width).map(|x| grid.layout.tile_at(Point::new(x, y).to_f64()));
                    let numbers = Vec::from_iter(tiles.map(|tile| grid.numbers.get(tile).number()));
                    kinds.extend(numbers.windows(2).filter(|pair| pair[0] != pair[1]).flatten().copied());
                }
                detail += kinds.len();
            } else if let Content::Objects { images, .. } = &layer.content
                && images.items().len() <= MOST_IMAGES
            {
                images.each_near(window, |_, image| detail += usize::from(image.bounds.overlaps(window)));
            }
        }
        detail
    }
}

/// Counting more than these in every place would take long, and such a layer is seldom empty anywhere.
const MOST_IMAGES: usize = 10_000;

fn first_content(layer: &Layer) -> Option<Point<MapPixel>> {
    match &layer.content {
        Content::Objects { images, .. } => images.items().first().map(|image| image.bounds.center()),
        _ => layer.grid().and_then(|grid| Some(grid.layout.tile_box(grid.numbers.tiles().next()?.0).center())),
    }
}
