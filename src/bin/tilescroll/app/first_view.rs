//! Finds a part of a map that has something to look at. Many maps start with empty sky, or with nothing at all.

use tilescroll::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, Point, Size, Vector};
use tilescroll::map::{Layer, Level};
use tilescroll::{Camera, Look, MapView};

use super::levels::is_covered;
use super::screen::cells_of;

/// The most steps between the views that are tried along a level's side. `SAMPLES` is how many samples along a side
/// judge each view.
const PLACES: i64 = 16;
const SAMPLES: i64 = 12;
/// A map of hundreds of layers is judged by its top ones, and a world by its first levels.
const MOST_LAYERS: usize = 16;
const MOST_LEVELS: usize = 8;
/// A layer with more pictures than this is ignored. Counting them in every view would take long, and such a layer is
/// seldom empty anywhere.
const MOST_PICTURES: usize = 10_000;
/// Objects with these words in their names or classes are where a game begins.
const START_WORDS: [&str; 3] = ["player", "spawn", "start"];

/// Goes to a part of a level that has something to look at. With no level, it goes to the map's top left if that has
/// enough. The view must know its area.
pub(super) fn show(view: &mut MapView, level: Option<usize>) {
    let cells = cells_of(view).to_f64().to_vector().cast_unit();
    let seen = cells.component_mul(view.scale().cell.to_vector()).to_point().nearest().to_vector().to_size();
    let seen = seen.min(view.map().bounds().size()).max(Size::splat(1));
    let center = match level.and_then(|level| view.map().levels().get(level)) {
        Some(level) => Some(center_in_level(level, view.look(), seen)),
        None => center_in_map(view, seen),
    };
    match center {
        Some(pixel) => view.center_on_pixel(pixel),
        None => view.set_camera(Camera::default()),
    }
}

/// The centre of the best view of `seen` pixels, or `None` if the view at the map's top left will do.
fn center_in_map(view: &MapView, seen: Size<MapPixel>) -> Option<ExactPoint<MapPixel>> {
    let (map, look) = (view.map(), view.look());
    let corner = Area::at(map.bounds().min, seen);
    let levels = map.levels().iter().enumerate().filter(|(index, _)| !is_covered(view, *index)).take(MOST_LEVELS);
    let sights = levels.map(|(_, level)| (level, best_sight(level, look, seen)));
    let (level, best) =
        sights.reduce(|first, next| if first.1.detail > 0 || next.1.detail == 0 { first } else { next })?;
    let detail_in_corner: usize = map.levels().iter().map(|level| detail(level, look, corner)).sum();
    let is_on_a_level = map.level_at(corner.clip(map.bounds()).exact_center()).is_some();
    if best.detail == 0 && is_on_a_level {
        // No tiles stand out anywhere, so only an object can be worth going to.
        let first_object = level.objects().next();
        let object = start_of(level).or(first_object.map(|object| object.bounds().exact_center()));
        return object.filter(|&pixel| !corner.to_f64().contains(pixel));
    }
    let will_do = is_on_a_level && 3 * detail_in_corner >= best.detail;
    (!will_do).then(|| start_of(level).unwrap_or(best.center))
}

fn center_in_level(level: &Level, look: &Look, seen: Size<MapPixel>) -> ExactPoint<MapPixel> {
    let fits = seen.contains(level.bounds.size());
    start_of(level).filter(|_| !fits).unwrap_or_else(|| best_sight(level, look, seen).center)
}

struct Sight {
    center: ExactPoint<MapPixel>,
    detail: usize,
}

fn start_of(level: &Level) -> Option<ExactPoint<MapPixel>> {
    let is_start = |name: &str| {
        let name = name.to_lowercase();
        let mut words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        START_WORDS.iter().any(|word| name.starts_with(word)) && words.nth(2).is_none()
    };
    level.objects().find(|object| is_start(object.label())).map(|object| object.bounds().exact_center())
}

/// The view of a level that has the most detail, or the level's middle if no view has any.
fn best_sight(level: &Level, look: &Look, seen: Size<MapPixel>) -> Sight {
    let room = (level.bounds.size() - seen).max(Size::zero());
    let steps = |room: i64, length: i64| (2 * room / length.max(1) + 1).min(PLACES);
    let spread = Size::<MapPixel>::new(steps(room.width, seen.width), steps(room.height, seen.height));
    let along = move |y: i64| {
        (0..=spread.width).map(move |x| Vector::new(room.width * x / spread.width, room.height * y / spread.height))
    };
    let shown = seen.min(level.bounds.size());
    let evenly = (0..=spread.height).flat_map(along).map(|offset| Area::at(level.bounds.min + offset, shown));
    // A large map may have so little in it that even steps miss it all.
    let around = |pixel: Point<MapPixel>| Area::at(pixel - shown / 2, shown);
    let on_content = shown_layers(level, look).filter_map(first_content).map(around);
    let sights = evenly
        .chain(on_content)
        .map(|window| Sight { center: window.exact_center(), detail: detail(level, look, window) });
    let middle = Sight { center: level.bounds.exact_center(), detail: 0 };
    sights.fold(middle, |best, sight| if sight.detail > best.detail { sight } else { best })
}

fn shown_layers<'a>(level: &'a Level, look: &Look) -> impl Iterator<Item = &'a Layer> {
    level.layers.iter().rev().filter(|layer| look.shows(layer) && layer.parallax.is_none()).take(MOST_LAYERS)
}

/// Scores a window by how many kinds of tile differ from a neighbour along a row, and how many objects show. A sky that
/// fades from top to bottom scores nothing, and a sea little.
fn detail(level: &Level, look: &Look, window: Area<MapPixel>) -> usize {
    let window = window.clip(level.bounds);
    if window.is_empty() {
        return 0;
    }
    let mut detail = 0;
    for layer in shown_layers(level, look) {
        if let Some(grid) = layer.grid() {
            let step = (window.size() / SAMPLES).max(grid.layout().tile_size()).to_usize();
            let mut kinds = foldhash::HashSet::default();
            for y in window.y_range().step_by(step.height) {
                let tiles =
                    window.x_range().step_by(step.width).map(|x| grid.layout().tile_at(Point::new(x, y).to_f64()));
                let numbers = Vec::from_iter(tiles.map(|tile| grid.number_at(tile)));
                kinds.extend(numbers.windows(2).filter(|pair| pair[0] != pair[1]).flatten().copied());
            }
            detail += kinds.len();
        } else if layer.picture_bounds().len() <= MOST_PICTURES {
            detail += layer.picture_bounds().filter(|bounds| bounds.overlaps(window)).count();
        }
    }
    detail
}

fn first_content(layer: &Layer) -> Option<Point<MapPixel>> {
    let first_tile = layer.grid().and_then(|grid| Some(grid.layout().tile_box(grid.tiles().next()?.0.point())));
    first_tile.or_else(|| layer.picture_bounds().next()).map(|bounds| bounds.center())
}
