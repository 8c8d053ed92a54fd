//! The parts of LDtk's JSON that are drawn or shown. Fields come and go by version, so most have defaults.

use serde::Deserialize;
use serde_json::Value;

use super::located::Located;
use crate::load::lines::LineCounter;
use crate::map::{Properties, Property, PropertyKind, TileRef};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Project {
    #[serde(default)]
    pub json_version: Value,
    pub backup_rel_path: Option<String>,
    pub defs: Definitions,
    pub bg_color: Option<String>,
    pub default_grid_size: Option<i32>,
    pub world_layout: Option<String>,
    #[serde(default)]
    pub levels: Vec<Level>,
    #[serde(default)]
    pub worlds: Vec<World>,
}

/// Only the version is read of a project that does not parse.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Versioned {
    pub json_version: Value,
}

/// The first versions were plain numbers.
pub(super) fn is_too_old(json_version: &Value) -> bool {
    let is_early =
        |text: &str| ["0.0.", "0.1.", "0.2.", "0.3."].iter().any(|early| format!("{text}.").starts_with(early));
    json_version.is_number() || json_version.as_str().is_some_and(|text| is_early(text) || text == "1")
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct World {
    pub world_layout: Option<String>,
    pub levels: Vec<Level>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Definitions {
    pub layers: Vec<LayerDefinition>,
    pub tilesets: Vec<TilesetDefinition>,
    pub entities: Vec<EntityDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LayerDefinition {
    pub uid: i64,
    pub identifier: String,
    pub int_grid_values: Vec<IntGridValue>,
    pub tileset_def_uid: Option<i64>,
    pub auto_tileset_def_uid: Option<i64>,
    pub auto_source_layer_def_uid: Option<i64>,
    pub tile_pivot_x: f64,
    pub tile_pivot_y: f64,
    pub parallax_factor_x: f64,
    pub parallax_factor_y: f64,
    pub parallax_scaling: bool,
}

#[derive(Deserialize)]
pub(super) struct IntGridValue {
    /// Old files count from 1 in the order of the list.
    pub value: Option<u32>,
    pub identifier: Option<String>,
    pub color: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TilesetDefinition {
    pub uid: i64,
    pub identifier: String,
    pub rel_path: Option<String>,
    pub px_wid: u32,
    pub px_hei: u32,
    pub tile_grid_size: i32,
    pub spacing: u16,
    pub padding: u16,
    pub custom_data: Vec<CustomData>,
    pub enum_tags: Vec<EnumTag>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CustomData {
    pub tile_id: u32,
    pub data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EnumTag {
    pub enum_value_id: String,
    pub tile_ids: Vec<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct EntityDefinition {
    pub uid: i64,
    pub width: i32,
    pub height: i32,
    pub tile_render_mode: Option<String>,
    pub tile_opacity: Option<f64>,
    pub color: String,
    pub render_mode: String,
    pub hollow: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Level {
    pub identifier: String,
    #[serde(default)]
    pub iid: String,
    pub px_wid: u32,
    pub px_hei: u32,
    pub world_x: Option<i32>,
    pub world_y: Option<i32>,
    #[serde(default)]
    pub world_depth: i32,
    #[serde(rename = "__bgColor")]
    pub color: Option<String>,
    pub bg_rel_path: Option<String>,
    pub bg_pos: Option<String>,
    pub bg_pivot_x: Option<f64>,
    pub bg_pivot_y: Option<f64>,
    #[serde(rename = "__bgPos")]
    pub placement: Option<Placement>,
    pub external_rel_path: Option<String>,
    /// The top layer comes first.
    pub layer_instances: Option<Vec<Located<Layer>>>,
    #[serde(default)]
    pub field_instances: Vec<Field>,
}

/// Finds the line of each layer and entity of some levels, which were parsed from this very text.
pub(super) fn find_lines<'a>(levels: impl IntoIterator<Item = &'a mut Level>, text: &str) {
    let lines = LineCounter::default();
    for layer in levels.into_iter().flat_map(|level| level.layer_instances.iter_mut().flatten()) {
        layer.find_line(text, &lines);
        layer.value.entity_instances.iter_mut().for_each(|entity| entity.find_line(text, &lines));
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Placement {
    pub top_left_px: [f64; 2],
    pub scale: [f64; 2],
    pub crop_rect: [f64; 4],
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Layer {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__type")]
    pub kind: String,
    #[serde(rename = "__cWid")]
    pub columns: u32,
    #[serde(rename = "__cHei")]
    pub rows: u32,
    #[serde(rename = "__gridSize")]
    pub grid_size: i32,
    #[serde(rename = "__opacity")]
    pub opacity: Option<f64>,
    #[serde(rename = "__pxTotalOffsetX")]
    pub total_offset_x: Option<i32>,
    #[serde(rename = "__pxTotalOffsetY")]
    pub total_offset_y: Option<i32>,
    pub px_offset_x: i32,
    pub px_offset_y: i32,
    #[serde(rename = "__tilesetDefUid")]
    pub tileset: Option<i64>,
    pub layer_def_uid: i64,
    pub visible: Option<bool>,
    pub int_grid_csv: Option<Vec<IntGridCell>>,
    /// How IntGrid values were stored before version 0.8.
    pub int_grid: Option<Vec<OldIntGridCell>>,
    pub auto_layer_tiles: Vec<Tile>,
    pub grid_tiles: Vec<Tile>,
    pub entity_instances: Vec<Located<Entity>>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct IntGridCell(pub i32);

impl IntGridCell {
    pub fn tile(self) -> TileRef {
        // Old versions left -1 in an erased cell.
        if self.0 <= 0 { TileRef::EMPTY } else { TileRef::new(self.0.min(TileRef::OUT_OF_RANGE)) }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OldIntGridCell {
    pub coord_id: usize,
    /// This value counts from 0.
    pub v: i16,
}

#[derive(Deserialize)]
pub(super) struct Tile {
    pub px: [i32; 2],
    pub src: [i32; 2],
    /// Bit 0 mirrors across, and bit 1 down.
    #[serde(default, rename = "f")]
    pub flips: u8,
    #[serde(default = "opaque", rename = "a")]
    pub alpha: f32,
}

fn opaque() -> f32 {
    1.0
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Entity {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__pivot")]
    pub pivot: [f32; 2],
    #[serde(rename = "__tile")]
    pub tile: Option<EntityTile>,
    /// An entity has its own colour where a field changes that of its definition.
    #[serde(rename = "__smartColor")]
    pub color: Option<String>,
    pub iid: String,
    pub def_uid: i64,
    pub px: [i32; 2],
    pub width: Option<i32>,
    pub height: Option<i32>,
    pub field_instances: Vec<Field>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct EntityTile {
    pub tileset_uid: i64,
    pub x: i32,
    pub y: i32,
    pub w: i32,
    pub h: i32,
    /// Files before version 1 have this rectangle in place of the four fields above.
    pub src_rect: Option<[i32; 4]>,
}

#[derive(Deserialize)]
pub(super) struct Field {
    #[serde(rename = "__identifier")]
    identifier: String,
    /// The type is a name such as `Int` or `Array<Point>`.
    #[serde(rename = "__type", default)]
    type_name: String,
    #[serde(rename = "__value", default)]
    value: Value,
}

pub(super) fn properties(fields: Vec<Field>) -> Properties {
    let typed = |Field { identifier, type_name, value }: &Field| {
        property(identifier, type_name, value).with_type(Some(type_name))
    };
    fields.iter().map(typed).collect()
}

fn property(name: &str, type_name: &str, value: &Value) -> Property {
    let is = |wanted: &str| type_name.trim_start_matches("Array<").trim_end_matches('>') == wanted;
    let kind = match value {
        Value::Array(items) => {
            return Property::of_list(name, items.iter().map(|item| property("", type_name, item)).collect());
        }
        Value::Object(_) if is("Point") => {
            return Property::new(name, format!("{},{}", value["cx"], value["cy"]), PropertyKind::Tile);
        }
        Value::Object(_) if is("EntityRef") => {
            return Property::new(name, value["entityIid"].as_str().unwrap_or_default(), PropertyKind::Object);
        }
        Value::Null => PropertyKind::Unset,
        Value::Bool(_) => PropertyKind::Bool,
        Value::Number(_) if is("Int") => PropertyKind::Int,
        Value::Number(_) => PropertyKind::Float,
        _ if is("Color") => PropertyKind::Color,
        _ if is("FilePath") => PropertyKind::File,
        _ => PropertyKind::Text,
    };
    Property::new(name, value.as_str().map_or_else(|| value.to_string(), str::to_owned), kind)
}
