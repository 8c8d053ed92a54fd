//! The changes between two versions of a map, in words.

use tilescroll::Rgb;
use tilescroll::diff::{
    Change, Diff, Edit, InScene, LayerChange, ObjectChange, ObjectEdit, OldNew, OtherChange, PropertyEdit, Region,
    SettingEdit,
};
use tilescroll::geometry::{Area, MapTile, Point, Size, Vector};
use tilescroll::map::{Flips, Property, TileGrid, Value};
use tilescroll::search::Location;

use crate::text::counted;

/// A layer's changes are described in so many regions at most, and the rest in one line.
const MOST_REGIONS: usize = 50;
/// At most this many of a tileset's changed tiles are named.
const MOST_IDS: usize = 12;
/// A longer value of a property is cut.
const MOST_CHARACTERS: usize = 200;

/// One change, or one region of changed tiles, in words.
#[derive(Clone)]
pub(crate) struct Summary {
    /// The words start with the level and the layer, where the change has those.
    pub text: String,
    /// The place in the new map that shows the change, if it has one.
    pub location: Option<Location>,
}

/// Puts every change into words: causes such as a resize first, then tiles, then objects, and then the rest.
pub(crate) fn summaries(diff: &Diff) -> Vec<Summary> {
    let (causes, rest) = diff.other.split_at(diff.other.partition_point(|change| change.edit.is_cause()));
    let other = |change: &OtherChange| Summary {
        text: heading(change.level, change.layer) + &other_change(change),
        location: change.location,
    };
    let (tiles, objects) = (diff.tiles.iter().flat_map(layer_summaries), diff.objects.iter().map(object_summary));
    causes.iter().map(other).chain(tiles).chain(objects).chain(rest.iter().map(other)).collect()
}

/// Returns the start of a line, such as `Cave/walls: `.
fn heading(level: Option<&str>, layer: Option<&str>) -> String {
    let path = Vec::from_iter(level.into_iter().chain(layer)).join("/");
    if path.is_empty() { path } else { path + ": " }
}

/// Returns the start of a line about an instanced scene, such as `scene coin.tscn: Sprite: `.
fn scene_heading(scene: InScene) -> String {
    format!("scene {}: {}", scene.name, heading(None, Some(scene.node)))
}

pub(crate) fn layer_summaries(change: &LayerChange) -> Vec<Summary> {
    let regions = change.regions();
    let (listed, rest) = regions.split_at(regions.len().min(MOST_REGIONS));
    let summary = |words: String, area: Area<MapTile>| Summary {
        text: change.scene.map_or_else(|| heading(change.level, Some(change.layer)), scene_heading) + &words,
        location: Some(change.location_of(area)),
    };
    let mut summaries = Vec::from_iter(listed.iter().map(|&it| summary(region(change, it), it.area)));
    if !rest.is_empty() {
        let count = rest.iter().map(|region| region.count).sum();
        let words = format!("{} changed in {}", counted(count, "more tile"), counted(rest.len(), "region"));
        summaries.push(summary(words, rest.iter().fold(Area::zero(), |all, region| all.union(&region.area))));
    }
    summaries
}

fn region(change: &LayerChange, Region { area, count, .. }: Region) -> String {
    let (x, y) = area.min.to_tuple();
    if count > 1 {
        return format!("{count} tiles changed from {x},{y} to {},{}", area.max.x - 1, area.max.y - 1);
    }
    let (old, new) = (tile_name(change.grids.old, change.old_place(area.min)), tile_name(change.grids.new, area.min));
    if old == new {
        format!("1 tile changed at {x},{y}")
    } else {
        format!("1 tile changed at {x},{y}: {old} became {new}")
    }
}

/// Names a tile in a way that does not depend on the map's numbering.
fn tile_name(grid: Option<&TileGrid>, at: Point<MapTile>) -> String {
    let Some((grid, tile)) = grid.and_then(|grid| Some((grid, grid.tile(at)?))) else { return "empty".to_owned() };
    let name = match tile.tileset {
        Some(tileset) if grid.tilesets().len() > 1 || tileset.has_labels() => {
            format!("{}/{}", tileset.name(), tileset.label_of(tile.id))
        }
        Some(_) => tile.name().map_or_else(|| tile.id.to_string(), |name| format!("{} ({name})", tile.id)),
        None => tile.number.to_string(),
    };
    if tile.flips == Flips::NONE { name } else { name + " flipped" }
}

fn object_summary(change: &ObjectChange) -> Summary {
    let ObjectChange { object, tile, .. } = change;
    // An LDtk id is too long to read.
    let id = object.id.parse::<u32>().map(|id| format!(" (id {id})")).unwrap_or_default();
    let what = match change.change {
        Change::Added => "added",
        Change::Removed => "removed",
        Change::Changed => &Vec::from_iter(change.edits.iter().map(object_edit)).join("; "),
    };
    let heading = heading(change.level, Some(change.layer));
    Summary { text: format!("{heading}{}{id} at {tile}: {what}", object.label()), location: Some(change.location) }
}

pub(crate) fn object_edit(edit: &ObjectEdit) -> String {
    match *edit {
        ObjectEdit::MovedFrom(tile) => format!("moved from {tile}"),
        ObjectEdit::MovedBy(by) => format!("moved by {},{} pixels", rounded(by.x), rounded(by.y)),
        ObjectEdit::MovedFromLayer(layer) => format!("moved from layer {layer}"),
        ObjectEdit::Name(names) => format!("renamed from {:?}", names.old),
        ObjectEdit::Class(classes) => changed("class", classes, |class| format!("{class:?}")),
        ObjectEdit::Rotated(degrees) => format!("rotated by {} degrees", rounded(degrees)),
        ObjectEdit::Size(OldNew { old, new }) => {
            format!("resized from {}x{} to {}x{} pixels", old.width, old.height, new.width, new.height)
        }
        ObjectEdit::Reshaped => "reshaped".to_owned(),
        ObjectEdit::Tile => "its tile changed".to_owned(),
        ObjectEdit::Visible(is_shown) => shown_or_hidden(is_shown).to_owned(),
        ObjectEdit::Opacity(parts) => changed("opacity", parts, |part| format!("{}%", rounded(100.0 * part))),
        ObjectEdit::Color(colors) => changed("colour", colors, hex),
        ObjectEdit::Hollow(is_hollow) => if is_hollow { "made hollow" } else { "filled" }.to_owned(),
        ObjectEdit::Picture => "its picture changed".to_owned(),
        ObjectEdit::TextColor(colors) => changed("text colour", colors, hex),
        ObjectEdit::TextStyle(setting, values) => changed(&format!("text {setting}"), values, str::to_owned),
        ObjectEdit::RaisedOver(other) => format!("raised over {other}"),
        ObjectEdit::LoweredUnder(other) => format!("lowered under {other}"),
        ObjectEdit::Property(versions) => property(versions),
        ObjectEdit::Setting(edit) => setting(edit),
        ObjectEdit::MovedInTree(path) => format!("moved in the tree from {path}"),
    }
}

/// The words for a change that is neither a tile nor an object, without its level and its layer.
pub(crate) fn other_change(change: &OtherChange) -> String {
    let subject = match change {
        OtherChange { layer: Some(_), .. } => "the layer",
        OtherChange { node: None, scene: None, .. } => "the level",
        _ => "the node",
    };
    let changed_for = |aspect: &str, thing: &str, ids: &[u32]| {
        let named = Vec::from_iter(ids.iter().take(MOST_IDS).map(|&id| change.label_of(id)));
        let gap = if named.iter().any(|label| label.contains(',')) { "; " } else { ", " };
        let named = named.join(gap);
        let more = if ids.len() > MOST_IDS { format!("{gap}...") } else { String::new() };
        format!("{aspect} changed for {}: {named}{more}", counted(ids.len(), thing))
    };
    let what = match change.edit {
        Edit::Added => format!("{subject} was added"),
        Edit::Removed => format!("{subject} was removed"),
        Edit::Name(names) => changed("the name", names, str::to_owned),
        Edit::Property(versions) => property(versions),
        Edit::Background(colors) => changed("the background", colors, |color| color.map_or("none".to_owned(), hex)),
        Edit::Size(sizes) => changed("the size", sizes, |size| {
            size.map_or("infinite".to_owned(), |size| format!("{}x{} tiles", size.width, size.height))
        }),
        Edit::Resized(sizes, shift) => resized(sizes, shift),
        Edit::Shifted { by, wraps, takes_objects, lost } => {
            let things = if takes_objects { "tiles and objects" } else { "tiles" };
            let around = if wraps { ", wrapping around" } else { "" };
            let loss =
                if lost > 0 { format!(", and {} fell off the edge", counted(lost, "tile")) } else { String::new() };
            format!("the {things} were shifted {}{around}{loss}", directions(by))
        }
        Edit::PixelSize(sizes) => changed("the size", sizes, |it| format!("{}x{} pixels", it.width, it.height)),
        Edit::TileSize(sizes) => changed("the tile size", sizes, |it| format!("{}x{} pixels", it.width, it.height)),
        Edit::Orientation(names) => changed("the orientation", names, str::to_owned),
        Edit::Grid => "the grid's stagger, skew or drawing order changed".to_owned(),
        Edit::UnreadFile(name) => format!("{name} differs, and is in a format that is not drawn"),
        Edit::LayerOrder => "the order of the layers changed".to_owned(),
        Edit::RaisedOver(other) => format!("{subject} was raised over {other}"),
        Edit::Place(corners) => changed("its place in the world", corners, |it| format!("{},{}", it.x, it.y)),
        Edit::Visible(is_shown) => format!("{subject} was {}", shown_or_hidden(is_shown)),
        Edit::Opacity(percents) => changed("the opacity", percents, |percent| format!("{percent}%")),
        Edit::Tint => "the tint changed".to_owned(),
        Edit::Color(colors) => changed("the colour", colors, hex),
        Edit::DrawOrder(names) => changed("the draw order", names, str::to_owned),
        Edit::BlendMode(names) => changed("the blend mode", names, str::to_owned),
        Edit::Offset(offsets) => changed("the offset", offsets, |it| format!("{},{}", rounded(it.x), rounded(it.y))),
        Edit::Parallax(factors) => changed("the parallax", factors, |it| format!("{},{}", it.x, it.y)),
        Edit::ParallaxOrigin => "the parallax origin changed".to_owned(),
        Edit::Picture => "its picture changed".to_owned(),
        Edit::AutoTiles(count) => format!("its auto-tiles changed in {}", counted(count, "cell")),
        Edit::ValueColors(ref values) => changed_for("the colour", "value", values),
        Edit::TilesMovedFrom(layer, count) => format!("{} moved from layer {layer}", counted(count, "tile")),
        Edit::EntitiesRenamed(OldNew { old, new }, count) => {
            format!("all {count} {old} entities were renamed to {new}")
        }
        Edit::Replaced(old) => format!("it replaced tileset {old}"),
        Edit::TilesetOffset => "its offset changed".to_owned(),
        Edit::TilesetFit => "its render size or fill mode changed".to_owned(),
        Edit::TilesetAlignment => "its object alignment changed".to_owned(),
        Edit::TilePictures(ref ids) => changed_for("the picture", "tile", ids),
        Edit::TileAnimations(ref ids) => changed_for("the animation", "tile", ids),
        Edit::TileShapes(ref ids) => changed_for("the collision shapes", "tile", ids),
        Edit::TileProperty(id, versions) => format!("tile {}: {}", change.label_of(id), property(versions)),
        Edit::TileSettings(ref ids) => changed_for("other settings", "tile", ids),
        Edit::Setting(edit) => setting(edit),
        Edit::MovedInTree(path) => format!("moved in the tree from {path}"),
        Edit::ChildOrder => {
            format!("the nodes in {} are in another order", if subject == "the level" { subject } else { "it" })
        }
        Edit::Arrangement => "its tiles are scaled, turned, tinted or sorted in another way".to_owned(),
    };
    match (change.tileset, change.scene) {
        (Some(tileset), _) => format!("tileset {tileset}: {what}"),
        (_, Some(scene)) => scene_heading(scene) + &what,
        _ => heading(None, change.node) + &what,
    }
}

fn changed<T>(setting: &str, OldNew { old, new }: OldNew<T>, words: impl Fn(T) -> String) -> String {
    format!("{setting} changed from {} to {}", words(old), words(new))
}

/// Returns words such as `3 left and 1 down`.
fn directions(by: Vector<MapTile>) -> String {
    let ways = [(-by.x, "left"), (by.x, "right"), (-by.y, "up"), (by.y, "down")];
    let words = ways.into_iter().filter(|(count, _)| *count > 0).map(|(count, way)| format!("{count} {way}"));
    Vec::from_iter(words).join(" and ")
}

/// Says what a resize did at each edge.
fn resized(sizes: OldNew<Size<MapTile>>, shift: Vector<MapTile>) -> String {
    let far = (sizes.new - sizes.old).to_vector() - shift;
    let edges = [
        (shift.x, "column", "on the left"),
        (far.x, "column", "on the right"),
        (shift.y, "row", "at the top"),
        (far.y, "row", "at the bottom"),
    ];
    let words = edges.into_iter().filter(|(count, ..)| *count != 0).map(|(count, line, edge)| {
        format!(
            "{} {} {edge}",
            counted(count.unsigned_abs() as usize, line),
            if count > 0 { "added" } else { "removed" }
        )
    });
    let size = changed("the size", sizes, |size| format!("{}x{} tiles", size.width, size.height));
    format!("{size}: {}", Vec::from_iter(words).join(", "))
}

fn setting(SettingEdit { name, values, .. }: SettingEdit) -> String {
    match (values.old, values.new) {
        (None, Some("")) => format!("{name} was set"),
        (None, Some(new)) => format!("{name} was set to {new}"),
        (Some(""), None) => format!("{name} is no longer set"),
        (Some(old), None) => format!("{name} is no longer set to {old}"),
        (Some(old), Some(new)) if old != new && !old.is_empty() && !new.is_empty() => {
            format!("{name} changed from {old} to {new}")
        }
        _ => format!("{name} changed"),
    }
}

fn shown_or_hidden(is_shown: bool) -> &'static str {
    if is_shown { "shown" } else { "hidden" }
}

fn hex(Rgb(r, g, b): Rgb) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}

fn property(edit: PropertyEdit) -> String {
    match edit {
        PropertyEdit::Value(versions) => property_value(versions),
        PropertyEdit::Type(name, types) => changed(&format!("the type of property {name}"), types, str::to_owned),
        PropertyEdit::Target(name) => format!("property {name} now refers to another object"),
    }
}

fn property_value(OldNew { old, new }: OldNew<Option<&Property>>) -> String {
    let name = new.or(old).map_or("", |property| &property.name);
    match (old, new) {
        (_, None) => format!("property {name} removed"),
        (None, Some(new)) => format!("property {name} added as {}", quoted(new, 0)),
        (Some(old), Some(new)) => {
            // In a long text, the part to show is where the two differ.
            let shared = old.text.chars().zip(new.text.chars()).take_while(|(old, new)| old == new).count();
            let start = if shared < MOST_CHARACTERS { 0 } else { shared - MOST_CHARACTERS / 4 };
            format!("property {name} changed from {} to {}", quoted(old, start), quoted(new, start))
        }
    }
}

/// Quotes a property's value, from its character `start` on.
fn quoted(property: &Property, start: usize) -> String {
    if property.value() == Value::Unset {
        return "nothing".to_owned();
    }
    let mut rest = property.text.chars().skip(start);
    let shown: String = rest.by_ref().take(MOST_CHARACTERS).collect();
    let dots = |is_cut: bool| if is_cut { "..." } else { "" };
    format!("{}{shown:?}{}", dots(start > 0), dots(rest.next().is_some()))
}

/// Rounds a number to two decimal places. Adding 0 turns -0 into 0.
fn rounded(number: f64) -> f64 {
    (number * 100.0).round() / 100.0 + 0.0
}
