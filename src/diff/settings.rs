//! The differences that are neither tiles nor objects: sizes, levels, layers and properties.

use super::pairing::{Pair, Pairing};
use super::tilesets::TilesetPairs;
use super::{Change, Diff, LevelPair, Summary, heading, tiles};
use crate::geometry::{MapPixel, Size, Vector};
use crate::map::{Content, ImageSource, Layer, Level, Map, PlacedImage, Property, Rgb, Value};
use crate::search::Location;

/// A longer value is cut.
const MOST_CHARACTERS: usize = 200;

/// A difference that is neither a tile nor an object.
///
/// ```
/// use tilescroll::{Map, Tileset, diff::Diff};
///
/// let old = Map::new(4, 4, Tileset::builtin());
/// let mut new = old.clone();
/// new.set_visible(0, false);
/// assert_eq!(Diff::new(&old, &new).other[0].layer, Some("tiles"));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OtherChange<'a> {
    /// The name of the level that it is about, in a world.
    pub level: Option<&'a str>,
    /// The name of the layer that it is about.
    pub layer: Option<&'a str>,
    /// What differs, in words.
    pub what: String,
    /// For a level that was added, removed or moved, where it is.
    pub(super) place: Option<(Change, Location)>,
}

impl OtherChange<'_> {
    pub(super) fn of_map(what: String) -> Self {
        Self { level: None, layer: None, what, place: None }
    }

    pub(super) fn summary(&self) -> Summary {
        Summary {
            text: heading(self.level, self.layer) + &self.what,
            location: self.place.map(|(_, location)| location),
        }
    }
}

/// The words for a setting that differs. Each side is given as it is to be shown.
fn edit(setting: &str, [old, new]: [String; 2]) -> Option<String> {
    (old != new).then(|| format!("{setting} changed from {old} to {new}"))
}

impl<'a> Diff<'a> {
    pub(super) fn compare_map_settings(&mut self, old: &Map, new: &Map) {
        let color = |map: &Map| match map.background.as_ref().map(|background| background.color) {
            Some(Rgb(r, g, b)) => format!("#{r:02x}{g:02x}{b:02x}"),
            None => "none".to_owned(),
        };
        self.other.extend(edit("the background", [old, new].map(color)).map(OtherChange::of_map));
    }

    pub(super) fn note_level(&mut self, level: &'a Level, change: Change, index: usize) {
        let what = if change == Change::Added { "the level was added" } else { "the level was removed" };
        let place = Some((change, Location::in_level(index, level.bounds)));
        self.other.push(OtherChange { level: Some(&level.name), layer: None, what: what.to_owned(), place });
    }

    pub(super) fn compare_level_settings(&mut self, level: LevelPair<'a>, layers: &Pairing<Layer>) {
        let both = [level.old, level.new];
        let change = |what: String| OtherChange { level: level.name, ..OtherChange::of_map(what) };
        let pixels = |size: Size<MapPixel>| format!("{}x{} pixels", size.width, size.height);
        let [old_layout, new_layout] = both.map(|level| level.layout.orientation);
        let edits = [
            edit("the name", both.map(|level| level.name.clone())).filter(|_| level.name.is_some()),
            edit("the size", both.map(size_in_words)),
            edit("the tile size", both.map(|level| pixels(level.layout.tile))),
            edit("the orientation", [old_layout, new_layout].map(|orientation| orientation.name().to_owned()))
                .or((old_layout != new_layout).then(|| "the grid's stagger, skew or drawing order changed".to_owned())),
            (!layers.keeps_order()).then(|| "the order of the layers changed".to_owned()),
        ];
        self.other.extend(edits.into_iter().flatten().map(change));
        self.other.extend(property_edits(&level.old.properties, &level.new.properties).map(change));
        for (_, groups) in Pairing::new(&level.old.groups, &level.new.groups).by(|group| Some(&group.name)).pairs() {
            let [old, new] = [groups.before(), groups.after()].map(|group| group.map_or(&[][..], |it| &it.properties));
            let layer = Some(groups.latest().name.as_str());
            self.other.extend(property_edits(old, new).map(|what| OtherChange { layer, ..change(what) }));
        }

        let corner = |level: &Level| format!("{},{}", level.bounds.min.x, level.bounds.min.y);
        if let Some(what) = edit("its place in the world", both.map(corner)).filter(|_| level.name.is_some()) {
            let place = Some((Change::Changed, Location::in_level(level.index, level.new.bounds)));
            self.other.push(OtherChange { place, ..change(what) });
        }
    }

    pub(super) fn compare_layer_settings(
        &mut self,
        level: LevelPair<'a>,
        pair: Pair<&'a Layer>,
        has_changed_tiles: bool,
        tilesets: &TilesetPairs,
    ) {
        let layer = Some(pair.latest().name.as_str());
        let change = |what: String| OtherChange { level: level.name, layer, what, place: None };
        let (old, new) = match pair {
            Pair::Added(_) => return self.other.push(change("the layer was added".to_owned())),
            Pair::Removed(_) => return self.other.push(change("the layer was removed".to_owned())),
            Pair::Both(old, new) => (old, new),
        };
        let both = [old, new];
        let origins = [level.old, level.new].map(|level| level.layout.origin.to_vector());
        let offset = |side: usize| {
            let offset =
                both[side].grid().map_or(Vector::zero(), |grid| grid.layout.origin.to_vector() - origins[side]);
            format!("{},{}", offset.x, offset.y)
        };
        let parallax =
            |layer: &Layer| layer.parallax.map_or("1,1".to_owned(), |it| format!("{},{}", it.factor.x, it.factor.y));
        let has_other_pictures =
            !have_same_images(both, origins) || !tiles::differing_stacks(old, new, tilesets).is_empty();
        let edits = [
            edit("the name", both.map(|layer| layer.name.clone())),
            (old.visible != new.visible)
                .then(|| format!("the layer was {}", if new.visible { "shown" } else { "hidden" })),
            edit("the opacity", both.map(|layer| format!("{:.0}%", f64::from(layer.tint.alpha()) / 2.55)))
                .or((old.tint != new.tint).then(|| "the tint changed".to_owned())),
            edit("the offset", [0, 1].map(offset)),
            edit("the parallax", both.map(parallax)),
            (has_other_pictures && !has_changed_tiles).then(|| "its picture changed".to_owned()),
        ];
        self.other
            .extend(edits.into_iter().flatten().chain(property_edits(&old.properties, &new.properties)).map(change));
    }
}

/// An infinite map is as large as the chunks that have tiles, and those tiles are compared already.
fn size_in_words(level: &Level) -> String {
    if level.layers.iter().filter_map(Layer::grid).any(|grid| grid.numbers.is_unbounded()) {
        return "infinite".to_owned();
    }
    format!("{}x{} tiles", level.tile_area.width(), level.tile_area.height())
}

/// `origins` are those of the two layers' levels. The images of objects are compared with their objects.
fn have_same_images(layers: [&Layer; 2], origins: [Vector<MapPixel>; 2]) -> bool {
    let [old, new] = layers.map(|layer| match &layer.content {
        Content::Images(images) => images.items(),
        Content::TextArt { image, .. } => std::slice::from_ref(image),
        _ => &[],
    });
    let is_same = |(old, new): (&PlacedImage, &PlacedImage)| {
        let (ImageSource::Picture(before), ImageSource::Picture(after)) = (&old.source, &new.source) else {
            return true;
        };
        let moved = old.placement.then_translate((origins[1] - origins[0]).to_f64());
        // A level's colour is stretched over it, and its size is compared already.
        let is_in_place = moved == new.placement || after.area.area() == 1;
        is_in_place && old.repeats == new.repeats && before.as_ref().looks_like(after.as_ref())
    };
    old.len() == new.len() && old.iter().zip(new).all(is_same)
}

/// Their order does not matter.
pub(super) fn property_edits(old: &[Property], new: &[Property]) -> impl Iterator<Item = String> {
    let describe = |(_, pair): (usize, Pair<&Property>)| match pair {
        Pair::Added(new) => Some(format!("property {} added as {}", new.name, quoted(new, 0))),
        Pair::Removed(old) => Some(format!("property {} removed", old.name)),
        Pair::Both(old, new) => (old != new).then(|| {
            // In a long text, the part to show is where the two differ.
            let shared = old.text.chars().zip(new.text.chars()).take_while(|(old, new)| old == new).count();
            let start = if shared < MOST_CHARACTERS { 0 } else { shared - MOST_CHARACTERS / 4 };
            format!("property {} changed from {} to {}", new.name, quoted(old, start), quoted(new, start))
        }),
    };
    let pairing = (old != new).then(|| Pairing::new(old, new).by(|property| Some(&property.name)));
    Vec::from_iter(pairing.iter().flat_map(Pairing::pairs).filter_map(describe)).into_iter()
}

/// A property's value, from its character `start` on.
fn quoted(property: &Property, start: usize) -> String {
    if property.value() == Value::Unset {
        return "nothing".to_owned();
    }
    let mut rest = property.text.chars().skip(start);
    let shown: String = rest.by_ref().take(MOST_CHARACTERS).collect();
    let dots = |is_cut: bool| if is_cut { "..." } else { "" };
    format!("{}{shown:?}{}", dots(start > 0), dots(rest.next().is_some()))
}
