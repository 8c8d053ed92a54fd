//! An edit that touches many tiles is told once, and first.

use serde_json::{Value, json};
use tilescroll::diff::{Diff, Edit};
use tilescroll::{Map, TilePos, Tileset};

use super::{as_json, changes, ground, map};
use crate::ldtk::{project, with_layers};
use crate::support::{check, csv_layer};

#[test]
fn a_resize_takes_tiles_and_objects_along() {
    let chest = |x: u32| format!(r#"<objectgroup name="Events"><object name="Chest" x="{x}"/></objectgroup>"#);
    let old = map(&(ground("1,2,3,2,3,4") + &chest(2)));
    let new = map(&(ground("0,1,2,3,0,2,3,1") + &chest(4))).replace(r#" width="3""#, r#" width="4""#);
    assert_eq!(
        changes(&old, &new),
        [
            "the size changed from 3x2 tiles to 4x2 tiles: 1 column added on the left",
            "Ground: 1 tile changed at 3,1: sea/1 became land/0",
        ]
    );
    let tile = json!({"level": null, "layer": "Ground", "x": 3, "y": 1, "old": 3, "new": 0});
    assert_eq!(as_json(&old, &new)["tiles"], json!([tile]));
    assert_eq!(changes(&new, &old)[0], "the size changed from 4x2 tiles to 3x2 tiles: 1 column removed on the left");
}

#[test]
fn the_offset_of_any_resize_is_found() {
    let noise = |x: i64, y: i64| ((x * 7919 + y * 104_729).pow(2) % 1009 % 5) as i32;
    check(30, (-20..60_i64, -20..60_i64, 1..40_i64, -20..40_i64), |(left, top, wider, higher)| {
        let (mut old, mut new) = (Map::new(64, 64, Tileset::builtin()), {
            Map::new((64 + left.max(0) + wider) as u16, (64 + top + higher) as u16, Tileset::builtin())
        });
        for at in TilePos::all_in(old.tile_area()) {
            old.set_tile(0, at, Some(noise(at.x, at.y))).unwrap();
            if new.contains(at.moved(left, top)) {
                new.set_tile(0, at.moved(left, top), Some(noise(at.x, at.y))).unwrap();
            }
        }
        let diff = Diff::new(&old, &new);
        if (left, top) != (0, 0) {
            assert!(
                matches!(diff.other[0].edit, Edit::Resized(_, shift) if shift.to_tuple() == (left, top)),
                "{:?}",
                diff.other
            );
            assert!(diff.tiles.is_empty());
        }
    });
}

#[test]
fn a_swapped_tileset_is_one_change() {
    let tree = r#"<objectgroup name="Events"><object id="1" gid="2" y="2"/></objectgroup>"#;
    let snow = r#"name="snow" tilewidth="2" tileheight="2"><image source="sheet.png"/></tileset>"#;
    let old = map(&(ground("1,2,1,2,3,1") + tree));
    let new = map(&(ground("1,2,1,2,3,4") + tree)).replace(r#"source="land.tsx"/>"#, snow);
    assert_eq!(
        changes(&old, &new),
        ["tileset snow: it replaced tileset land", "Ground: 1 tile changed at 2,1: land/0 became sea/1"]
    );
    let repainted = map(&ground("2,1,2,1,3,1")).replace(r#"source="land.tsx"/>"#, snow);
    assert_eq!(changes(&map(&ground("1,2,1,2,3,1")), &repainted), ["Ground: 5 tiles changed from 0,0 to 2,1"]);
}

#[test]
fn tiles_that_only_changed_layers_are_one_change() {
    let both = |below, above| map(&(ground(below) + &csv_layer(r#"id="2" name="Top""#, above)));
    assert_eq!(
        changes(&both("1,2,3,4,1,1", "0,0,0,0,0,0"), &both("0,0,0,4,1,0", "1,2,3,0,0,2")),
        [
            "Top: 3 tiles moved from layer Ground",
            "Ground: 1 tile changed at 2,1: land/0 became empty",
            "Top: 1 tile changed at 2,1: empty became land/1",
        ]
    );
}

#[test]
fn an_auto_layer_is_told_only_where_its_int_grid_cannot_be_the_cause() {
    let version = |walls: &[usize], shadows: &[usize], tileset: u32| {
        let layer = |name: &str, kind: &str, uid: u32| json!({"__identifier": name, "__type": kind, "__cWid": 40, "__cHei": 1, "__gridSize": 2, "layerDefUid": uid});
        let (mut auto, mut values) = (layer("Shadow", "AutoLayer", 7), layer("Walls", "IntGrid", 1));
        values["intGridCsv"] = (0..40).map(|x| u8::from(walls.contains(&x))).collect();
        auto["autoLayerTiles"] = shadows.iter().map(|x| json!({"px": [2 * x, 0], "src": [0, 0]})).collect();
        auto["__tilesetDefUid"] = json!(tileset);
        let mut all: Value = serde_json::from_str(&project(with_layers(json!([auto, values])))).unwrap();
        all["defs"]["layers"].as_array_mut().unwrap().push(json!({"uid": 7, "autoSourceLayerDefUid": 1}));
        let sea = json!({"uid": 9, "identifier": "sea", "relPath": "sea.png", "tileGridSize": 2});
        all["defs"]["tilesets"].as_array_mut().unwrap().push(sea);
        all.to_string()
    };
    let old = version(&[0], &[1], 2);
    let wall = "A/Walls: 1 tile changed at 7,0: empty became 1";
    assert_eq!(changes(&old, &version(&[0, 7], &[1, 8], 2)), [wall]);
    let far = "A/Shadow: 1 tile changed at 30,0: empty became 0";
    assert_eq!(changes(&old, &version(&[0, 7], &[1, 8, 30], 2)), [wall, far]);
    assert_eq!(changes(&old, &version(&[0], &[1], 9)), ["Shadow: tileset sea: it replaced tileset sheet"]);
}

#[test]
fn a_renamed_kind_of_entity_is_one_change() {
    for has_iids in [true, false] {
        let version = |names: &[&str]| {
            let entity = |(x, name)| {
                let iid = if has_iids { format!("e{x}") } else { String::new() };
                json!({"__identifier": name, "iid": iid, "defUid": 3, "px": [2 * x, 0], "width": 2, "height": 2})
            };
            let entities = Value::from_iter(names.iter().enumerate().map(entity));
            project(with_layers(json!([
                {"__identifier": "E", "__type": "Entities", "__gridSize": 2, "layerDefUid": 1, "entityInstances": entities},
            ])))
        };
        let told = |old: &[&str], new: &[&str]| changes(&version(old), &version(new));
        let one = r#"A/E: Gem at 0,0: renamed from "Key""#;
        assert_eq!(told(&["Key"], &["Gem"]), [one]);
        assert_eq!(told(&["Key", "Key"], &["Gem", "Key"]), [one]);
        assert_eq!(
            told(&["Key", "Key"], &["Gem", "Gem", "Bat"]),
            ["all 2 Key entities were renamed to Gem", "A/E: Bat at 2,0: added"]
        );
    }
}

/// Returns a map of 24x20 tiles, or an infinite one whose tiles start at `corner`. It has an object at each of `chests`.
fn field(corner: Option<(i64, i64)>, chests: &[(i64, i64)], gid: impl Fn(i64, i64) -> i64) -> String {
    let gids = Vec::from_iter((0..24 * 20).map(|index| gid(index % 24, index / 24).to_string())).join(",");
    let chunk = |(x, y)| format!(r#"<chunk x="{x}" y="{y}" width="24" height="20">{gids}</chunk>"#);
    let chest = |(id, (x, y)): (u32, &(i64, i64))| {
        format!(r#"<object id="{id}" name="Chest" x="{}" y="{}" width="2" height="2"/>"#, 2 * x, 2 * y)
    };
    let objects = String::from_iter((1..).zip(chests).map(chest));
    let layers =
        ground(&corner.map_or(gids.clone(), chunk)) + &format!(r#"<objectgroup name="E">{objects}</objectgroup>"#);
    let size = format!(r#"infinite="{}" width="24" height="20""#, u8::from(corner.is_some()));
    map(&layers).replacen(r#"width="3" height="2""#, &size, 1)
}

/// Returns any of the four tiles within the field, and none outside it.
fn speckle(x: i64, y: i64) -> i64 {
    let is_inside = (0..24).contains(&x) && (0..20).contains(&y);
    if is_inside { 1 + (x * 7919 + y * 104_729).pow(2) % 1009 % 4 } else { 0 }
}

#[test]
fn a_shift_is_one_change_and_hides_no_other() {
    let old = field(None, &[(1, 1), (9, 9), (23, 5)], speckle);
    let edited = |x, y| if (x, y) == (5, 5) { 0 } else { speckle(x - 2, y + 1) };
    let tile = ["land/0", "land/1", "sea/0", "sea/1"][speckle(3, 6) as usize - 1];
    assert_eq!(
        changes(&old, &field(None, &[(3, 0), (11, 8), (23, 5)], edited)),
        [
            "the tiles and objects were shifted 2 right and 1 up, and 62 tiles fell off the edge",
            &format!("Ground: 1 tile changed at 5,5: {tile} became empty"),
            "E: Chest (id 3) at 23,5: moved by -4,2 pixels",
        ]
    );
    let wrapped = |x: i64, y| speckle((x - 3).rem_euclid(24), y);
    assert_eq!(
        changes(&old, &field(None, &[(4, 1), (12, 9), (2, 5)], wrapped)),
        ["the tiles and objects were shifted 3 right, wrapping around"]
    );
    assert_eq!(
        changes(&old, &field(None, &[(1, 1), (9, 9), (23, 5)], wrapped)),
        ["the tiles were shifted 3 right, wrapping around"]
    );
}

#[test]
fn after_any_shift_exactly_the_edited_tile_is_told() {
    check(24, (0..3, 1..8_i64, -6..7_i64, 0..24_i64, 0..20_i64), |(kind, right, down, edit_x, edit_y)| {
        let (is_infinite, wraps) = (kind == 0, kind == 1);
        let corner = is_infinite.then_some((right * -1001, down * 37));
        let shifted = |x: i64, y: i64| match (is_infinite, wraps) {
            (true, _) => speckle(x, y),
            (_, true) => speckle((x + right).rem_euclid(24), (y - down).rem_euclid(20)),
            _ => speckle(x + right, y - down),
        };
        let was = shifted(edit_x, edit_y);
        let new = field(corner, &[], |x, y| if (x, y) == (edit_x, edit_y) { was % 4 + 1 } else { shifted(x, y) });
        let diff = as_json(&field(corner.map(|_| (0, 0)), &[], speckle), &new);
        let (left, top) = corner.unwrap_or_default();
        let tile = json!({
            "level": null, "layer": "Ground", "x": left + edit_x, "y": top + edit_y, "old": was - 1, "new": was % 4,
        });
        assert_eq!(diff["tiles"], json!([tile]));
        let what = diff["other"][0]["what"].as_str().unwrap();
        assert!(
            what.starts_with(&format!("the tiles were shifted {} left", corner.map_or(right, |_| -left))),
            "{what}"
        );
    });
}

#[test]
fn an_erased_edge_or_one_shifted_layer_is_no_shift() {
    assert_eq!(
        changes(&field(None, &[], |_, _| 1), &field(None, &[], |x, _| i64::from(x < 21))),
        ["Ground: 60 tiles changed from 21,0 to 23,19"]
    );
    let fixed = Vec::from_iter((0..24 * 20).map(|index| if index == 99 { "1" } else { "0" })).join(",");
    let version = |by: i64| {
        let top = csv_layer(r#"id="2" name="Top""#, &fixed) + "<objectgroup";
        field(None, &[], |x, y| speckle(x - by, y)).replace("<objectgroup", &top)
    };
    let told = changes(&version(0), &version(1));
    assert!(told.iter().all(|line| line.starts_with("Ground: ")) && !told.is_empty(), "{told:?}");
}

#[test]
fn a_tileset_that_is_still_listed_is_replaced_only_if_none_of_its_tiles_has_stayed() {
    let land = |x: i64, y: i64| 1 + (x + y) % 2;
    let old = field(None, &[], land);
    let sea_but_for = |gid: i64| field(None, &[], |x, y| if (x, y) == (4, 4) { gid } else { land(x, y) + 2 });
    let replaced = "tileset sea: it replaced tileset land";
    assert_eq!(changes(&old, &sea_but_for(3)), [replaced]);
    assert_eq!(changes(&old, &sea_but_for(2)), [replaced, "Ground: 1 tile changed at 4,4: land/0 became land/1"]);
    assert_eq!(changes(&old, &sea_but_for(1)), ["Ground: 479 tiles changed from 0,0 to 23,19"]);
    let top_row_only = field(None, &[], |x, y| land(x, y) + if y == 0 { 2 } else { 0 });
    assert_eq!(changes(&old, &top_row_only), ["Ground: 24 tiles changed from 0,0 to 23,0"]);
    let traded = old.replace("land.tsx", "_").replace("sea.tsx", "land.tsx").replace('_', "sea.tsx");
    assert_eq!(changes(&old, &traded), [replaced]);
}
