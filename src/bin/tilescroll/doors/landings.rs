//! Learns where the doors of one convention come out: which text names the place, and what it is a name or a number of.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use tilescroll::geometry::{ExactPoint, MapTile, Point, TilePos};
use tilescroll::map::Value;

use super::conventions::Count;
use super::facts::{Grid, ThingKind};
use super::mentions::{Mention, is_unset};
use super::values::{self, Field};
use super::{Landing, LevelFacts, Spot, Thing, words};

/// The words by which two properties differ if they are the two halves of a position.
const AXES: [(&str, &str); 3] = [("x", "y"), ("column", "row"), ("col", "row")];

/// A rule says which text gives a door's landing, and how that is read.
pub(super) struct Rule {
    source: Source,
    meaning: Meaning,
    pub count: Count,
}

/// Where a clue to the landing is written. A door that has several takes the first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    /// The text after a `#`, as in `roof.tmx#stairs`.
    Fragment,
    NumbersAfter,
    NumbersBefore,
    NameAfter,
    /// Another property, by its name in lower case.
    Property(String),
    /// Two properties that hold a position, such as `dest_x` and `dest_y`.
    Pair(String, String),
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Name,
    Id,
    Tile,
    Pixel,
}

#[derive(Clone, Copy)]
enum Clue<'a> {
    Text(&'a str),
    Position([f64; 2]),
}

/// One door's clue from one source.
struct Sample<'a> {
    clue: Clue<'a>,
    door: &'a Thing,
    target: &'a LevelFacts,
    /// Whether the clue's form, or its property's name, says that it is a landing.
    is_hinted: bool,
}

/// Returns the rules that some doors follow, the one to try first at the start. Each door comes with its map.
pub(super) fn learn<'a>(
    doors: impl Iterator<Item = (&'a Mention<'a>, &'a LevelFacts)>,
    levels: &'a [Arc<LevelFacts>],
) -> Vec<Rule> {
    let mut by_source: BTreeMap<Source, Vec<Sample>> = BTreeMap::new();
    for (mention, target) in doors.filter(|(_, target)| target.grid.is_some()) {
        let door = &levels[mention.level].things[mention.thing];
        for Written { source, clue, is_hinted } in clues(mention, door) {
            by_source.entry(source).or_default().push(Sample { clue, door, target, is_hinted });
        }
    }
    let mut rules = Vec::from_iter(by_source.into_iter().filter_map(|(source, samples)| rule_for(source, &samples)));
    rules.sort_by_key(|rule| {
        (matches!(rule.source, Source::Property(_) | Source::Pair(..)), Reverse(rule.count.fitting))
    });
    rules
}

fn rule_for(source: Source, samples: &[Sample]) -> Option<Rule> {
    let fits = |sample: &&Sample, meaning| {
        !matches!(read(sample.clue, meaning, sample.door, sample.target), Landing::Missing(_) | Landing::Outside(_))
    };
    let count_of =
        |meaning| Count { fitting: samples.iter().filter(|it| fits(it, meaning)).count(), total: samples.len() };
    let Sample { clue, is_hinted, door, target } = samples[0];
    // A level that places its own objects in the map's pixels has its doors' landings in those too.
    let is_in_pixels = target.grid.is_some_and(|grid| grid.has_absolute_positions) && !source.speaks_of_tiles(door);
    // Whatever fits as a tile also fits as a pixel, and any small number is some object's id. So those come second.
    let meanings: &[Meaning] = match clue {
        Clue::Position(_) if is_in_pixels => &[Meaning::Pixel],
        Clue::Position(_) => &[Meaning::Tile, Meaning::Pixel],
        Clue::Text(_) if is_hinted => &[Meaning::Name, Meaning::Id],
        Clue::Text(_) => &[Meaning::Name],
    };
    let is_enough = |count: Count| if is_hinted { count.is_half() } else { count.is_nearly_all() };
    let counted = meanings.iter().map(|&meaning| (meaning, count_of(meaning))).find(|(_, count)| is_enough(*count));
    // A position or a fragment can be nothing but a landing, so it is one even if it never fits.
    let is_certain = matches!(clue, Clue::Position(_)) || source == Source::Fragment;
    let (meaning, count) = counted.or_else(|| is_certain.then(|| (meanings[0], count_of(meanings[0]))))?;
    Some(Rule { source, meaning, count })
}

/// Where a door comes out in `target`, by the first of the rules for which it has a clue.
pub(super) fn of(mention: &Mention, door: &Thing, rules: &[Rule], target: &LevelFacts) -> Landing {
    let clues = clues(mention, door);
    let follow = |rule: &Rule| {
        let written = clues.iter().find(|written| written.source == rule.source)?;
        Some(read(written.clue, rule.meaning, door, target))
    };
    rules.iter().find_map(follow).unwrap_or(Landing::Unnamed)
}

fn read(clue: Clue, meaning: Meaning, door: &Thing, target: &LevelFacts) -> Landing {
    let Some(grid) = target.grid else { return Landing::Unnamed };
    match (clue, meaning) {
        (Clue::Text(id), Meaning::Id) => on_one_of(target.with_id(id), id, door),
        (Clue::Text(path), _) if target.at_path(path).next().is_some() => on_one_of(target.at_path(path), path, door),
        (Clue::Text(name), _) => on_one_of(target.named(name), name, door),
        (Clue::Position(position), Meaning::Pixel) => at_pixel(position, grid, target.index),
        (Clue::Position([x, y]), _) => at_tile(Point::new(x.floor() as i64, y.floor() as i64), grid, target.index),
    }
}

/// Objects come before layers and anchors, then those of the door's own class, and then those spelled in the same letter case.
pub(super) fn on_one_of<'a>(things: impl Iterator<Item = &'a Thing>, written: &str, door: &Thing) -> Landing {
    let rank = |thing: &Thing| (thing.kind, !thing.class.eq_ignore_ascii_case(&door.class), thing.name != written);
    let things = Vec::from_iter(things);
    let Some(best) = things.iter().map(|thing| rank(thing)).min() else { return Landing::Missing(written.to_owned()) };
    let spots = Vec::from_iter(things.iter().filter(|thing| rank(thing) == best).filter_map(|thing| thing.spot));
    match spots[..] {
        [] => Landing::Unnamed,
        [first, ..] if spots.iter().all(|spot| spot.tile == first.tile) => Landing::At(first),
        _ => Landing::Ambiguous(written.to_owned(), spots),
    }
}

fn at_tile(tile: Point<MapTile>, grid: Grid, level: usize) -> Landing {
    if grid.area.contains(tile) {
        Landing::At(grid.spot_at(level, tile))
    } else {
        Landing::Outside(TilePos::new(tile.x, tile.y))
    }
}

fn at_pixel([x, y]: [f64; 2], grid: Grid, level: usize) -> Landing {
    // Tiled counts an isometric map's pixels along the grid's own axes, a tile's height to each tile.
    if !grid.has_absolute_positions && grid.layout.orientation_name() == "isometric" {
        let [x, y] = [x, y].map(|pixels| (pixels / grid.layout.tile_size().height as f64).floor() as i64);
        return at_tile(Point::new(x, y), grid, level);
    }
    let origin = if grid.has_absolute_positions { Point::zero() } else { grid.layout.origin() };
    let pixel = ExactPoint::new(x, y) + origin.to_f64().to_vector();
    match at_tile(grid.layout.tile_at(pixel), grid, level) {
        Landing::At(spot) => Landing::At(Spot { pixel, ..spot }),
        outside => outside,
    }
}

/// A clue, and where the door has it.
struct Written<'a> {
    source: Source,
    clue: Clue<'a>,
    is_hinted: bool,
}

/// All that a door says besides its map's name.
fn clues<'a>(mention: &Mention<'a>, door: &'a Thing) -> Vec<Written<'a>> {
    let mut clues = Vec::new();
    let mut add = |source: Source, clue: Clue<'a>, is_hinted: bool| {
        // Games write -1 for a position that is not set.
        if !matches!(clue, Clue::Position([-1.0, -1.0])) && !matches!(clue, Clue::Text(text) if is_unset(text)) {
            clues.push(Written { source, clue, is_hinted });
        }
    };
    let (before, after) = (values::fields(mention.before), values::fields(mention.after));
    match (mention.after.strip_prefix('#'), values::position_in(&after), after.first()) {
        (_, Some(position), _) => add(Source::NumbersAfter, Clue::Position(position), true),
        (Some(fragment), ..) => add(Source::Fragment, Clue::Text(fragment.trim()), true),
        (.., Some(Field::Name(name))) => add(Source::NameAfter, Clue::Text(name), true),
        _ => {}
    }
    if let Some(position) = values::position_in(&before[before.len().saturating_sub(2)..]) {
        add(Source::NumbersBefore, Clue::Position(position), true);
    }

    let others =
        door.properties.iter().filter(|other| door.kind != ThingKind::Level && !std::ptr::eq(*other, mention.property));
    for other in others {
        let name = other.name.to_lowercase();
        if let Some((partner, position)) = position_with_partner(&other.name, &other.text, door) {
            add(Source::Pair(name, partner), Clue::Position(position), true);
        } else if let Some(position) = values::position_in(&values::fields(&other.text)) {
            if words::may_be_position(&other.name) {
                add(Source::Property(name), Clue::Position(position), true);
            }
        } else {
            let is_hinted = words::speaks_of_going(&other.name) || matches!(other.value(), Value::Object(_));
            // Tiled saves a reference that is not set as 0.
            if other.value() != Value::Object("0") {
                add(Source::Property(name), Clue::Text(other.text.trim()), is_hinted);
            }
        }
    }
    clues
}

/// If a property is the first half of a position, as `dest_x`, `xTarget` and `col` are, returns the name of the second
/// half in lower case, and the position.
fn position_with_partner(name: &str, text: &str, door: &Thing) -> Option<(String, [f64; 2])> {
    let (x, lowered) = (values::number(text)?, name.to_lowercase());
    AXES.iter().find_map(|(across, down)| {
        let at_end = lowered.strip_suffix(across).map(|start| (0..start.len(), format!("{start}{down}")));
        let at_start = lowered.strip_prefix(across).map(|end| (across.len()..lowered.len(), format!("{down}{end}")));
        [at_end, at_start].into_iter().flatten().find_map(|(rest, partner)| {
            let found = door.properties.iter().find(|other| other.name.to_lowercase() == partner)?;
            words::may_be_position(name.get(rest)?).then_some((partner, [x, values::number(&found.text)?]))
        })
    })
}

impl Source {
    fn speaks_of_tiles(&self, door: &Thing) -> bool {
        let (Self::Property(name) | Self::Pair(name, _)) = self else { return false };
        // Only the name as it is written shows where its words start.
        door.properties.iter().any(|it| it.name.to_lowercase() == *name && words::speaks_of_tiles(&it.name))
    }
}

impl Rule {
    /// The other property that names the place, in lower case.
    pub fn property(&self) -> Option<&str> {
        if let Source::Property(name) = &self.source { Some(name) } else { None }
    }

    pub fn fits(&self) -> bool {
        self.count.is_half()
    }

    pub fn words(&self) -> String {
        let subject = match &self.source {
            Source::Fragment => "the text after # is".to_owned(),
            Source::NumbersAfter => "the numbers after the name are".to_owned(),
            Source::NumbersBefore => "the numbers before the name are".to_owned(),
            Source::NameAfter => "the text after the name is".to_owned(),
            Source::Property(name) => format!("property {name} is"),
            Source::Pair(across, down) => format!("properties {across} and {down} are"),
        };
        let meaning = match self.meaning {
            Meaning::Name => "the name of an object or a layer",
            Meaning::Id => "the id of an object",
            Meaning::Tile => "a tile",
            Meaning::Pixel => "a pixel",
        };
        format!("{subject} {meaning} there")
    }
}
