//! The properties of a node: its exported variables, its metadata, its groups and its script.

use anyhow::Result;
use tscn::Value;

use super::files::{Files, Reference};
use super::settings::{Setting, Settings};
use super::tree::Node;
use crate::map::{Properties, Property, PropertyKind};

/// An instance's overrides mix its script's variables with Godot's own settings. These are the ones that are drawn, or
/// that only serve the editor.
#[rustfmt::skip]
const BUILT_IN: [&str; 31] = [
    "position", "rotation", "scale", "skew", "visible", "modulate", "self_modulate", "z_index", "z_as_relative",
    "y_sort_enabled", "show_behind_parent", "top_level", "texture", "frame", "frame_progress", "animation", "flip_h",
    "flip_v", "offset", "region_rect", "shape", "polygon", "tile_set", "tile_data", "tile_map_data", "format", "material",
    "script", "__meta__", "unique_name_in_owner", "editor_description",
];

pub(super) fn of(node: &Node, files: &mut Files) -> Result<Properties> {
    let mut settings: Vec<(&str, Setting)> = Vec::new();
    let mut groups = Vec::new();
    // The scene of an instance that did not load may well have a script.
    let may_have_script = node.get("script").is_some() || node.class.is_empty();
    for section in &node.sections {
        // Godot saves a script's variables after the script.
        let mut is_among_variables =
            may_have_script && section.text().field("type").is_none() && section.get("script").is_none();
        for (key, setting) in section.settings() {
            let name = match key.strip_prefix("metadata/") {
                Some(name) => Some(name).filter(|name| !name.starts_with('_')),
                None => (is_among_variables && !is_built_in(key)).then_some(key),
            };
            settings.extend(name.zip(Some(setting)));
            is_among_variables |= key == "script";
        }
        groups.extend(
            section.field("groups").into_iter().flat_map(Setting::items).filter_map(|group| group.value.as_str()),
        );
    }
    // The last setting of a name overrides the others.
    let mut seen = foldhash::HashSet::default();
    let latest = Vec::from_iter(settings.into_iter().rev().filter(|(name, _)| seen.insert(*name)));
    let mut properties: Properties =
        latest.into_iter().rev().map(|(name, setting)| of_setting(name, setting, files)).collect::<Result<_>>()?;
    let variables = properties.len();
    groups.sort_unstable();
    groups.dedup();
    if !groups.is_empty() {
        properties
            .push(Property::of_list("groups", groups.into_iter().map(|group| Property::of_text("", group)).collect()));
    }
    if let Some(Reference::External(script)) = node.get("script").and_then(Setting::reference) {
        properties.push(Property::new(
            "script",
            script.text().field_str("path").unwrap_or_default(),
            PropertyKind::File,
        ));
    }
    files.memory.spend(bytes_of(&properties[variables..]))?;
    Ok(properties)
}

/// The settings of a `TileMap`'s layers have keys such as `layer_0/name`.
fn is_built_in(key: &str) -> bool {
    BUILT_IN.contains(&key) || (key.starts_with("layer_") && key.contains('/'))
}

/// The memory that some properties take, with the items of their lists.
pub(super) fn bytes_of(properties: &[Property]) -> u64 {
    let of_items = |it: &Property| if let PropertyKind::List(items) = &it.kind { bytes_of(items) } else { 0 };
    properties.iter().map(|it| own_bytes(it) + of_items(it)).sum()
}

fn own_bytes(property: &Property) -> u64 {
    (size_of_val(property) + property.name.len() + property.text.len()) as u64
}

pub(super) fn of_setting(name: &str, setting: Setting, files: &mut Files) -> Result<Property> {
    let property = convert(name, setting, files)?;
    files.memory.spend(own_bytes(&property))?;
    Ok(property)
}

fn convert(name: &str, setting: Setting, files: &mut Files) -> Result<Property> {
    let mut items = || setting.items().map(|item| of_setting("", item, files)).collect::<Result<Vec<_>>>();
    let (text, kind) = match (setting.value, setting.reference()) {
        (Value::Array(_) | Value::TypedArray { .. }, _) => return Ok(Property::of_list(name, items()?)),
        (Value::Call { name: class, .. }, _) if class.ends_with("StringArray") => {
            return Ok(Property::of_list(name, items()?));
        }
        (Value::Call { name: class, .. }, _) if class == "Color" => {
            let [red, green, blue, alpha] =
                setting.numbers().unwrap_or_default().map(|channel| (channel * 255.0).round() as u8);
            (format!("#{alpha:02x}{red:02x}{green:02x}{blue:02x}"), PropertyKind::Color)
        }
        // A vector is its numbers, and a node's path is its text.
        (Value::Call { .. }, None) => {
            (Vec::from_iter(items()?.into_iter().map(|item| item.text)).join(","), PropertyKind::Text)
        }
        (_, Some(Reference::External(external))) => {
            let (Ok(path) | Err(path)) = files.locate(&external);
            (files.project.spelled(&path), PropertyKind::File)
        }
        (_, Some(Reference::Internal(resource))) => (resource.class().to_owned(), PropertyKind::Text),
        (Value::Str(text) | Value::Name(text), _) => {
            match text.starts_with("uid://").then(|| files.project.file_with_uid(text)).flatten() {
                Some(path) => (files.project.spelled(path), PropertyKind::File),
                None => (text.clone(), PropertyKind::Text),
            }
        }
        (Value::Num(number), _) => {
            (number.to_string(), if number.fract() == 0.0 { PropertyKind::Int } else { PropertyKind::Float })
        }
        (Value::Ident(word), _) if word == "null" => (String::new(), PropertyKind::Unset),
        (Value::Ident(word), _) => {
            (word.clone(), if setting.flag().is_some() { PropertyKind::Bool } else { PropertyKind::Text })
        }
        // The ids of resources change from one save to the next, so they are left out.
        (other, _) => (other.canonical(&mut |_, _| String::new()), PropertyKind::Text),
    };
    Ok(Property::new(name, text, kind))
}
