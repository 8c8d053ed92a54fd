//! The differences that are neither tiles nor objects: those of whole maps and of their levels.

use std::path::Path;

use super::nodes::NodeChanges;
use super::pairing::{Pair, Pairing};
use super::properties::{self, NewIds};
use super::{Diff, Edit, LevelPair, OldNew, images, stacking};
use crate::geometry::{MapTile, Size};
use crate::map::{Background, GridLayout, Group, Layer, Level, Map, Tileset, UnreadFile};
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
    /// The path of the level's own node that changed, if that is no object and no layer.
    pub node: Option<&'a str>,
    /// The instanced scene in which the change was made.
    pub scene: Option<InScene<'a>>,
    /// The new version of the tileset whose tiles changed.
    pub(super) tiles_in: Option<&'a Tileset>,
    /// The way in which the two versions differ.
    pub edit: Edit<'a>,
    /// The place in the new map of a level that was added, removed or moved, of tiles that changed layers, or of
    /// changed auto-tiles.
    pub location: Option<Location>,
}

/// A node of a scene that a level has instances of. A change to it is told once, however many those are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InScene<'a> {
    /// The scene's path within its project.
    pub name: &'a str,
    /// The scene's file, spelled from the path that the map was opened by.
    pub file: &'a Path,
    /// The node's path in that scene. It is empty for the root.
    pub node: &'a str,
}

impl<'a> OtherChange<'a> {
    /// The [label](Tileset::label_of) of a tile that the edit gives by its id.
    pub fn label_of(&self, id: u32) -> String {
        self.tiles_in.map_or_else(|| id.to_string(), |tileset| tileset.label_of(id))
    }

    pub(super) fn of_map(edit: Edit<'a>) -> Self {
        Self { level: None, layer: None, tileset: None, node: None, scene: None, tiles_in: None, edit, location: None }
    }
}

impl<'a> Diff<'a> {
    pub(super) fn compare_map_settings(&mut self, old: &'a Map, new: &'a Map, levels: &Pairing<Level>) {
        let Map {
            background,
            tile_size,
            unread_files,
            // The caller compares these.
            levels: _,
            tilesets: _,
            // These follow from the levels.
            layout: _,
            tile_area: _,
            bounds: _,
            zoom_unit: _,
            layer_list: _,
            // These describe the file or the view, and not the map.
            name: _,
            format: _,
            top_level: _,
            problems: _,
            skipped_lines: _,
        } = old;
        let [(old_color, old_image), (new_color, new_image)] = [background, &new.background]
            .map(|background| background.as_ref().map(|Background { color, image }| (*color, image.as_ref())).unzip());
        // A level reports its own tile size, which on a staggered grid is rounded.
        let is_rounded_away = !new.names_levels() && old.layout.tile == new.layout.tile;
        let edits = [
            OldNew::differing([old_color, new_color]).map(Edit::Background),
            (!images::is_same_picture(old_image.flatten(), new_image.flatten())).then_some(Edit::Picture),
            OldNew::differing([*tile_size, new.tile_size]).filter(|_| is_rounded_away).map(Edit::TileSize),
        ];
        self.other.extend(edits.into_iter().flatten().map(OtherChange::of_map));
        let unread =
            Pairing::new(unread_files, &new.unread_files).by(|file| Some(file.digest)).by(|file| Some(&file.name));
        let has_changed =
            |pair: &Pair<&UnreadFile>| pair.before().map(|it| it.digest) != pair.after().map(|it| it.digest);
        let changed = unread.pairs().map(|(_, pair)| pair).filter(has_changed);
        self.other.extend(changed.map(|pair| OtherChange::of_map(Edit::UnreadFile(&pair.latest().name))));

        let (things, names): (Vec<_>, Vec<_>) =
            levels.indexes().map(|[was, is]| ((was, new.levels()[is].bounds), new.levels()[is].name.as_str())).unzip();
        for [upper, lower] in stacking::swaps(&things) {
            let level = Some(names[upper]);
            self.other.push(OtherChange { level, ..OtherChange::of_map(Edit::RaisedOver(names[lower])) });
        }
    }

    /// Notes that a level was added or removed. `index` is that of the new map's level to look in.
    pub(super) fn note_level(&mut self, level: &'a Level, edit: Edit<'a>, index: usize) {
        let location = Some(Location::in_level(index, level.bounds));
        self.other.push(OtherChange { level: Some(&level.name), location, ..OtherChange::of_map(edit) });
    }

    pub(super) fn compare_level_settings(
        &mut self,
        level: LevelPair<'a>,
        layers: &Pairing<Layer>,
        new_ids: &NewIds,
        mut nodes: Option<&mut NodeChanges<'a>>,
    ) {
        let Level {
            name,
            bounds,
            layout: GridLayout { orientation, tile, origin: _ },
            properties,
            groups,
            clip,
            // `finite_size` reads the extent.
            tile_area: _,
            // The caller compares the layers.
            layers: _,
            borrows_layout,
            // This follows from the format.
            is_drawn_by_depth: _,
            // The `nodes` module compares the tree, which has the anchors' nodes.
            tree: _,
            anchors: _,
            // These only tell which level it is.
            file: _,
            id: _,
            project_folder: _,
            has_absolute_positions: _,
        } = level.old;
        let new = level.new;
        let is_named = level.name.is_some();
        let sizes = OldNew::differing([level.old, new].map(finite_size));
        let size_edit = |sizes| match sizes {
            OldNew { old: Some(old), new: Some(new) } if level.is_shifted() => {
                Edit::Resized(OldNew { old, new }, level.movement.shift.by)
            }
            _ => Edit::Size(sizes),
        };
        let orientations = [*orientation, new.layout.orientation];
        let has_other_parallax_origin = layers.pairs().any(|(_, pair)| {
            let Pair::Both(Layer { parallax: Some(old), .. }, Layer { parallax: Some(new), .. }) = pair else {
                return false;
            };
            (old.origin + level.moved().to_f64() - new.origin).length() > 0.01
        });
        // LDtk's parallax origin is the middle of the level, so it follows from the size.
        let is_same_size = sizes.is_none() && clip.size() == new.clip.size();
        // Each layer reports its own grid where the level has none.
        let has_grid = !(*borrows_layout && new.borrows_layout);
        let edits = [
            (level.is_shifted() && !level.is_resized()).then(|| level.movement.edit()),
            OldNew::differing([name.as_str(), &new.name]).filter(|_| is_named).map(Edit::Name),
            sizes.map(size_edit).or_else(|| {
                OldNew::differing([bounds.size(), new.bounds.size()]).filter(|_| !is_same_size).map(Edit::PixelSize)
            }),
            OldNew::differing([*tile, new.layout.tile]).filter(|_| has_grid).map(Edit::TileSize),
            OldNew::differing(orientations.map(|orientation| orientation.name()))
                .map(Edit::Orientation)
                .or(OldNew::differing(orientations).map(|_| Edit::Grid))
                .filter(|_| has_grid),
            (!layers.keeps_order()).then_some(Edit::LayerOrder),
            (has_other_parallax_origin && is_same_size).then_some(Edit::ParallaxOrigin),
        ];
        let properties = properties::compare(properties, &new.properties, new_ids).into_iter().map(Edit::Property);
        let is_told = |edit: &Edit<'a>| nodes.as_mut().is_none_or(|nodes| nodes.tells_of_level(edit));
        self.other
            .extend(edits.into_iter().flatten().chain(properties).filter(is_told).map(|edit| level.change(None, edit)));

        for (_, pair) in Pairing::new(groups, &new.groups).by(|group| Some(&group.name)).pairs() {
            let [old, new] = [pair.before(), pair.after()]
                .map(|group| group.map_or(&[][..], |Group { name: _, properties }| properties));
            let edits = properties::compare(old, new, new_ids).into_iter().map(Edit::Property);
            self.other.extend(edits.map(|edit| level.change(Some(&pair.latest().name), edit)));
        }

        // A level that grows to the left has its corner elsewhere, though its content stays where it was in the world.
        let has_only_grown = level.is_shifted() && level.is_resized() && level.moved() == -level.resize_offset();
        if let Some(corners) = OldNew::differing([bounds.min, new.bounds.min]).filter(|_| is_named && !has_only_grown) {
            let location = Some(Location::in_level(level.index, new.bounds));
            self.other.push(OtherChange { location, ..level.change(None, Edit::Place(corners)) });
        }
    }
}

/// Returns `None` for an infinite map, whose size only follows from its tiles, which are compared already.
pub(super) fn finite_size(level: &Level) -> Option<Size<MapTile>> {
    let is_infinite = level.layers.iter().filter_map(Layer::grid).any(|grid| grid.numbers.is_unbounded());
    (!is_infinite && !level.borrows_layout).then(|| level.tile_area.size())
}
