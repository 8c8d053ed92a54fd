//! One small project for each of LDtk's rules. Tiles are 2x2.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::widgets::Widget;
use serde_json::{Value, json};
use tilescroll::{Look, Map, MapView};

use crate::support::Folder;

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

fn layer(kind: &str, more: Value) -> Value {
    merged(
        json!({"__identifier": kind, "__type": kind, "__cWid": 2, "__cHei": 1, "__gridSize": 2, "layerDefUid": 1}),
        more,
    )
}

fn level(name: &str, more: Value) -> Value {
    merged(json!({"identifier": name, "pxWid": 4, "pxHei": 2, "worldX": 0, "worldY": 0, "layerInstances": []}), more)
}

pub fn project(more: Value) -> String {
    let values = json!([{"value": 5, "color": "#00ff00"}, {"value": 1, "color": "#0000ff"}]);
    let tileset = json!({"uid": 2, "identifier": "sheet", "relPath": "sheet.png", "tileGridSize": 2});
    let entity = json!({"uid": 3, "tileRenderMode": "Stretch"});
    let definitions =
        json!({"layers": [{"uid": 1, "intGridValues": values}], "tilesets": [tileset], "entities": [entity]});
    merged(json!({"jsonVersion": "1.5.3", "defaultGridSize": 2, "worldLayout": "Free", "defs": definitions}), more)
        .to_string()
}

pub fn with_layers(layers: Value) -> Value {
    json!({"levels": [level("A", json!({"layerInstances": layers}))]})
}

pub fn int_grid() -> Value {
    layer("IntGrid", json!({"intGridCsv": [1, 5]}))
}

fn folder(more: Value) -> Folder {
    let folder = Folder::new();
    folder.image("sheet.png", "RGW. BYW.").write("game.ldtk", project(more));
    folder
}

#[track_caller]
fn picture(more: Value) -> String {
    folder(more).picture("game.ldtk --zoom 2")
}

#[test]
fn int_grid_values_have_the_colour_of_their_value_in_old_and_new_files() {
    assert_eq!(picture(with_layers(json!([int_grid()]))), "BBGG BBGG");
    assert_eq!(
        picture(with_layers(json!([layer("IntGrid", json!({"intGrid": [{"coordId": 1, "v": 0}]}))]))),
        "..BB ..BB"
    );
    assert_eq!(folder(with_layers(json!([int_grid()]))).ok("dump game.ldtk"), "1,5\n");
}

#[test]
fn tiles_stack_flip_lie_off_the_grid_and_the_first_layer_is_on_top() {
    let tiles = json!([{"px": [0, 0], "src": [0, 0], "f": 1}, {"px": [0, 0], "src": [2, 0]}, {"px": [3, 0], "src": [0, 0], "f": 2}]);
    let auto = layer("AutoLayer", json!({"__tilesetDefUid": 2, "autoLayerTiles": tiles}));
    assert_eq!(picture(with_layers(json!([auto, int_grid()]))), "WRGB WBGR");
    assert_eq!(picture(with_layers(json!([merged(auto.clone(), json!({"visible": false})), int_grid()]))), "BBGG BBGG");
    assert_eq!(folder(with_layers(json!([auto]))).ok("dump game.ldtk --layer AutoLayer"), "1,-1\n");
}

#[test]
fn an_entity_hangs_from_its_pivot() {
    let tile = json!({"tilesetUid": 2, "x": 0, "y": 0, "w": 1, "h": 1});
    let entity = json!({"__identifier": "Door", "defUid": 3, "px": [3, 2], "__pivot": [1, 1], "width": 2, "height": 1, "__tile": tile});
    assert_eq!(picture(with_layers(json!([layer("Entities", json!({"entityInstances": [entity]}))]))), ".... .RR.");
}

#[test]
fn a_levels_image_is_cropped_and_scaled_over_its_colour() {
    let placement = json!({"topLeftPx": [1, 0], "scale": [2, 2], "cropRect": [1, 1, 1, 1]});
    assert_eq!(
        picture(
            json!({"levels": [level("A", json!({"__bgColor": "#000000", "bgRelPath": "sheet.png", "__bgPos": placement}))]})
        ),
        "KYYK KYYK"
    );
}

#[test]
fn levels_take_their_places_in_free_linear_and_several_worlds() {
    let red = level("A", json!({"__bgColor": "#ff0000", "worldX": -2, "worldDepth": 1}));
    let blue = level("B", json!({"__bgColor": "#0000ff", "worldY": 1}));
    assert_eq!(picture(json!({"levels": [red, blue]})), "RRRR.. RRRRBB ..BBBB");
    let row = format!("RRRR{}BBBB", ".".repeat(48));
    assert_eq!(picture(json!({"levels": [red, blue], "worldLayout": "LinearHorizontal"})), format!("{row} {row}"));
    let both = picture(json!({"worlds": [{"levels": [red]}, {"levels": [blue]}]}));
    assert!(both.starts_with("RRRR.. RRRR.. ......") && both.ends_with("...... ..BBBB ..BBBB"), "{both}");
}

#[test]
fn a_level_may_be_in_a_file_of_its_own() {
    let folder =
        folder(json!({"levels": [level("A", json!({"layerInstances": null, "externalRelPath": "game/A.ldtkl"}))]}));
    folder.refuses("info game.ldtk", &["A.ldtkl"]);
    folder.write("game/A.ldtkl", level("A", json!({"layerInstances": [int_grid()]})).to_string());
    assert_eq!(folder.picture("game.ldtk --zoom 2"), "BBGG BBGG");
    assert_eq!(folder.info("game.ldtk")["levels"][0]["name"], "A");
}

#[test]
fn the_tile_under_a_cell_is_the_one_drawn_there_wherever_a_lone_level_lies() {
    for (x, y) in [(0, 0), (40, 20), (-6, -2), (41, -7)] {
        let level = level("A", json!({"worldX": x, "worldY": y, "layerInstances": [int_grid()]}));
        let folder = Folder::new();
        let map = Map::open(folder.write("a.ldtk", project(json!({"levels": [level]}))).path("a.ldtk")).unwrap();
        let layer = map.layer_names().iter().position(|&name| name == "IntGrid").unwrap();
        let (mut view, mut buffer) = (MapView::new(map, Look::default()), Buffer::empty(Rect::new(0, 0, 16, 4)));
        view.render(buffer.area, &mut buffer);
        for cell in buffer.area.positions() {
            let (value, color) = if cell.x < 8 { (1, Color::Rgb(0, 0, 255)) } else { (5, Color::Rgb(0, 255, 0)) };
            let found = view.tile_at(cell).and_then(|tile| view.map().tile(layer, tile));
            assert_eq!((found, buffer[cell].bg), (Some(value), color), "cell {cell} of a level at {x},{y}");
        }
    }
}
