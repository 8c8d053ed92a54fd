//! The differences that are neither tiles nor objects: sizes, levels, layers and properties.

use super::pairing::{Pair, Pairing};
use super::tilesets::TilesetPairs;
use super::{Diff, Edit, LevelPair, OldNew, tiles};
use crate::geometry::{ExactVector, MapPixel, MapTile, Size, Vector};
use crate::map::{Content, ImageSource, Layer, Level, Map, PlacedImage, Property};
use crate::search::Location;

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
    /// The name of the level that changed, if the map is a world.
    pub level: Option<&'a str>,
    /// The name of the layer that changed.
    pub layer: Option<&'a str>,
    /// The name of the tileset that changed.
    pub tileset: Option<&'a str>,
    /// The way in which the two versions differ.
    pub edit: Edit<'a>,
    /// The place in the new map of a level that was added, removed or moved.
    pub location: Option<Location>,
}

impl<'a> OtherChange<'a> {
    pub(super) fn of_map(edit: Edit<'a>) -> Self {
        Self { level: None, layer: None, tileset: None, edit, location: None }
    }
}

impl<'a> Diff<'a> {
    pub(super) fn compare_map_settings(&mut self, old: &Map, new: &Map) {
        let colors = [old, new].map(|map| map.background.as_ref().map(|background| background.color));
        self.other.extend(OldNew::differing(colors).map(Edit::Background).map(OtherChange::of_map));
    }

    /// Notes that a level was added or removed. `index` is that of the new map's level to look in.
    pub(super) fn note_level(&mut self, level: &'a Level, edit: Edit<'a>, index: usize) {
        let location = Some(Location::in_level(index, level.bounds));
        self.other.push(OtherChange { level: Some(&level.name), location, ..OtherChange::of_map(edit) });
    }

    pub(super) fn compare_level_settings(&mut self, level: LevelPair<'a>, layers: &Pairing<Layer>) {
        let both = [level.old, level.new];
        let change = |edit: Edit<'a>| OtherChange { level: level.name, ..OtherChange::of_map(edit) };
        let is_named = level.name.is_some();
        let orientations = both.map(|level| level.layout.orientation);
        let edits = [
            OldNew::differing(both.map(|level| level.name.as_str())).filter(|_| is_named).map(Edit::Name),
            OldNew::differing(both.map(finite_size)).map(Edit::Size),
            OldNew::differing(both.map(|level| level.layout.tile)).map(Edit::TileSize),
            OldNew::differing(orientations.map(|orientation| orientation.name()))
                .map(Edit::Orientation)
                .or(OldNew::differing(orientations).map(|_| Edit::Grid)),
            (!layers.keeps_order()).then_some(Edit::LayerOrder),
        ];
        self.other.extend(edits.into_iter().flatten().map(change));
        self.other.extend(property_edits(&level.old.properties, &level.new.properties).map(Edit::Property).map(change));
        for (_, groups) in Pairing::new(&level.old.groups, &level.new.groups).by(|group| Some(&group.name)).pairs() {
            let [old, new] = [groups.before(), groups.after()].map(|group| group.map_or(&[][..], |it| &it.properties));
            let layer = Some(groups.latest().name.as_str());
            let edits = property_edits(old, new).map(Edit::Property);
            self.other.extend(edits.map(|edit| OtherChange { layer, ..change(edit) }));
        }

        if let Some(corners) = OldNew::differing(both.map(|level| level.bounds.min)).filter(|_| is_named) {
            let location = Some(Location::in_level(level.index, level.new.bounds));
            self.other.push(OtherChange { location, ..change(Edit::Place(corners)) });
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
        let change = |edit: Edit<'a>| OtherChange { level: level.name, layer, ..OtherChange::of_map(edit) };
        let (old, new) = match pair {
            Pair::Added(_) => return self.other.push(change(Edit::Added)),
            Pair::Removed(_) => return self.other.push(change(Edit::Removed)),
            Pair::Both(old, new) => (old, new),
        };
        let both = [old, new];
        let origins = [level.old, level.new].map(|level| level.layout.origin.to_vector());
        let offset = |side: usize| {
            both[side].grid().map_or(Vector::zero(), |grid| grid.layout.origin.to_vector() - origins[side])
        };
        let parallax = |layer: &Layer| layer.parallax.map_or(ExactVector::one(), |parallax| parallax.factor);
        let has_other_pictures =
            !have_same_images(both, origins) || !tiles::differing_stacks(old, new, tilesets).is_empty();
        let edits = [
            OldNew::differing(both.map(|layer| layer.name.as_str())).map(Edit::Name),
            (old.visible != new.visible).then_some(Edit::Visible(new.visible)),
            OldNew::differing(both.map(|layer| (100.0 * layer.opacity()).round() as u8))
                .map(Edit::Opacity)
                .or((old.tint != new.tint).then_some(Edit::Tint)),
            OldNew::differing([0, 1].map(offset)).map(Edit::Offset),
            OldNew::differing(both.map(parallax)).map(Edit::Parallax),
            (has_other_pictures && !has_changed_tiles).then_some(Edit::Picture),
        ];
        let properties = property_edits(&old.properties, &new.properties).map(Edit::Property);
        self.other.extend(edits.into_iter().flatten().chain(properties).map(change));
    }
}

/// Returns `None` for an infinite map, whose size only follows from its tiles, which are compared already.
fn finite_size(level: &Level) -> Option<Size<MapTile>> {
    let is_infinite = level.layers.iter().filter_map(Layer::grid).any(|grid| grid.numbers.is_unbounded());
    (!is_infinite).then(|| level.tile_area.size())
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

/// Lists the properties that were added, removed or changed. Their order does not matter.
pub(super) fn property_edits<'a>(
    old: &'a [Property],
    new: &'a [Property],
) -> impl Iterator<Item = OldNew<Option<&'a Property>>> {
    let pairing = (old != new).then(|| Pairing::new(old, new).by(|property| Some(&property.name)));
    let pairs = pairing.iter().flat_map(Pairing::pairs);
    Vec::from_iter(pairs.filter_map(|(_, pair)| OldNew::differing([pair.before(), pair.after()]))).into_iter()
}
