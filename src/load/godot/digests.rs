//! Digests of settings, which stay the same when a file is saved again with other ids, spelling or order.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use tscn::Value;

use super::files::{Files, Reference, Section};
use super::settings::{Group, Setting};
use crate::map::{NodeSetting, SettingRole};

/// A resource's settings are listed one by one if it has no more than this many, and this many resources deep.
const MOST_LISTED: usize = 16;
const DEEPEST_LISTED: usize = 2;
/// Many nodes may share a resource, so none is listed once a scene has this many settings.
const MOST_IN_ALL: usize = 1 << 18;
/// Values and resources are followed this deep. Below that, the ids of resources count.
const DEEPEST: usize = 64;
/// A longer value is not put into words.
const MOST_BYTES: usize = 120;

/// The parts of a tile that the model holds, by how their keys start. The last two only guide the editor's brush.
#[rustfmt::skip]
const HELD_OF_TILES: [&str; 18] = [
    "flip_", "transpose", "tex", "modulate", "z_index", "y_sort_origin", "custom_data_", "name", "region", "tile_mode",
    "shapes", "shape_offset", "shape_transform", "autotile/tile_size", "autotile/spacing", "autotile/z_index_map",
    "autotile/bitmask", "autotile/icon",
];

pub(super) type Digests = [u64; 2];

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Whether a setting only keeps the editor's own state.
pub(super) fn is_editor_state(key: &str, setting: Setting) -> bool {
    let is_private = |(key, _): &(Value, Value)| key.as_str().is_some_and(|key| key.starts_with('_'));
    match (key, setting.value) {
        ("__meta__", Value::Dict(entries)) => entries.iter().all(is_private),
        _ => key.starts_with("metadata/_") || matches!(key, "frame_progress" | "editor/display_folded"),
    }
}

/// Adds a setting to a list, and after it those of a small resource that it holds, as in `shape/size`.
pub(super) fn list(name: &str, setting: Setting, role: SettingRole, all: &mut Vec<NodeSetting>, files: &mut Files) {
    let has_room = name.len() <= MOST_BYTES && name.matches('/').count() < DEEPEST_LISTED && files.listed < MOST_IN_ALL;
    files.listed += 1;
    let is_small = |resource: &Section| {
        let props = &resource.text().props;
        has_room
            && props.len() <= MOST_LISTED
            && props.iter().all(|it| it.key.len() + it.value_raw.len() <= 4 * MOST_BYTES)
    };
    let Some(resource) = resource_of(setting, files).filter(is_small) else {
        let (text, digests) = (words(setting, files).unwrap_or_default(), of_value(setting, 0, files));
        return all.push(NodeSetting { name: name.to_owned(), text, digests, role });
    };
    all.push(of_text(name, resource.class()));
    for (key, inner) in resource.settings().filter(|&(key, inner)| !is_editor_state(key, inner)) {
        list(&format!("{name}/{key}"), inner, role, all, files);
    }
}

pub(super) fn of_text(name: &str, text: &str) -> NodeSetting {
    NodeSetting { name: name.to_owned(), text: text.to_owned(), digests: [hash(text); 2], role: SettingRole::Other }
}

/// The settings of a whole tile set, such as its collision masks. Its tiles are compared one by one.
pub(super) fn of_tile_set(resource: &Section, files: &mut Files) -> Vec<NodeSetting> {
    let mut all = Vec::new();
    for (key, setting) in resource.settings() {
        let has_tiles = key.starts_with("sources/") || key.starts_with(|first: char| first.is_ascii_digit());
        if !has_tiles && key != "resource_name" && !is_editor_state(key, setting) {
            list(key, setting, SettingRole::Other, &mut all, files);
        }
    }
    all
}

/// The digest of what the model does not hold of a tile, such as its terrain or its navigation polygon.
pub(super) fn of_tile(tile: &Group, files: &mut Files) -> Option<u64> {
    let is_zero = |setting: Setting| setting.number() == Some(0.0) || setting.numbers() == Some([0.0; 2]);
    let counts = |&(key, setting): &(&str, Setting)| {
        let is_held = matches!(key, "" | "shape")
            || key.ends_with("/points")
            || HELD_OF_TILES.iter().any(|start| key.starts_with(start));
        // Godot used to write these defaults for every tile.
        !is_held && !(key.ends_with("_velocity") && is_zero(setting))
    };
    let digests = tile.iter().filter(counts).map(|(key, setting)| hash((key, of_value(setting, 0, files)[0])));
    digests.reduce(u64::wrapping_add)
}

/// A resource in another file counts by its content if the scene needed that file, and otherwise by its name.
fn resource_of(setting: Setting, files: &Files) -> Option<Section> {
    match setting.reference()? {
        Reference::Internal(resource) => Some(resource),
        Reference::External(external) => files.resource_if_open(&external),
    }
}

fn of_value(setting: Setting, depth: usize, files: &mut Files) -> Digests {
    if depth > DEEPEST {
        return [hash(format!("{:?}", setting.value)); 2];
    }
    if let Some(resource) = resource_of(setting, files) {
        return of_resource(&resource, depth + 1, files);
    }
    if let Some(Reference::External(external)) = setting.reference() {
        let path = external.text().field_str("path");
        return [path, external.text().field_str("uid").or(path)].map(|name| hash(name.unwrap_or_default()));
    }
    let mut of_inner = |value| of_value(Setting { value, ..setting }, depth + 1, files);
    match setting.value {
        Value::Num(number) => [hash(rounded(*number).to_bits()); 2],
        Value::Str(text) | Value::Name(text) => [hash(with_path(text, files).as_str()), hash(text.as_str())],
        // Godot has turned some flags into numbers, such as an animation's `loop`.
        Value::Ident(_) if let Some(flag) = setting.flag() => [hash(f64::from(flag).to_bits()); 2],
        Value::Ident(text) | Value::Color(text) => [hash((text, 0)); 2],
        Value::Array(items) | Value::TypedArray { items, .. } | Value::Call { args: items, .. } => {
            items.iter().fold([0; 2], |all, item| joined(all, of_inner(item)))
        }
        Value::Dict(entries) | Value::TypedDict { entries, .. } => {
            in_any_order("", entries.iter().map(|(key, value)| joined(of_inner(key), of_inner(value))))
        }
        Value::Object { ty, props } => {
            in_any_order(ty, props.iter().map(|(key, value)| joined([hash(key); 2], of_inner(value))))
        }
    }
}

fn of_resource(resource: &Section, depth: usize, files: &mut Files) -> Digests {
    if let Some(&known) = files.digests.get(&resource.key()) {
        return known;
    }
    // A resource may refer to itself.
    files.digests.insert(resource.key(), [0; 2]);
    let settings = resource.settings().filter(|&(key, setting)| !is_editor_state(key, setting));
    let parts = settings.map(|(key, setting)| joined([hash(key); 2], of_value(setting, depth, files)));
    let digests = in_any_order(resource.class(), parts);
    files.digests.insert(resource.key(), digests);
    digests
}

fn joined(first: Digests, second: Digests) -> Digests {
    [0, 1].map(|index| hash((first[index], second[index])))
}

fn in_any_order(class: &str, parts: impl Iterator<Item = Digests>) -> Digests {
    parts.fold([hash(class); 2], |sum, part| [0, 1].map(|index| sum[index].wrapping_add(part[index])))
}

/// Godot used to write six figures of a fraction, and now writes more. Adding 0 turns -0 into 0.
fn rounded(number: f64) -> f64 {
    if number.fract() == 0.0 { number + 0.0 } else { format!("{number:.5e}").parse().unwrap_or(number) }
}

/// Replaces a uid with its file's path.
fn with_path(text: &str, files: &Files) -> String {
    let file = text.starts_with("uid://").then(|| files.project.file_with_uid(text)).flatten();
    file.map_or_else(|| text.to_owned(), |file| files.project.spelled(file))
}

fn words(setting: Setting, files: &Files) -> Option<String> {
    let text = match (setting.value, setting.reference()) {
        (_, Some(Reference::External(external))) => external.text().field_str("path")?.to_owned(),
        (_, Some(Reference::Internal(resource))) => resource.class().to_owned(),
        (Value::Num(number), _) => rounded(*number).to_string(),
        (Value::Str(text) | Value::Name(text), _) if text.len() <= MOST_BYTES => {
            format!("{:?}", with_path(text, files))
        }
        (Value::Ident(word), _) => word.clone(),
        _ if (1..=MOST_LISTED).contains(&setting.items().len()) => {
            setting.items().map(|item| words(item, files)).collect::<Option<Vec<_>>>()?.join(",")
        }
        _ => return None,
    };
    (text.len() <= MOST_BYTES).then_some(text)
}
