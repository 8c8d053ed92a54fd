//! The lines on which layers and objects start in their files.

use serde_json::json;
use tilescroll::Map;
use tilescroll::map::Level;

use crate::ldtk::project;
use crate::support::Folder;

/// The line of each layer, followed by those of its objects.
fn lines(level: &Level) -> Vec<Option<usize>> {
    let mut lines = Vec::new();
    for layer in &level.layers {
        lines.push(layer.line);
        lines.extend(layer.objects().iter().map(|object| object.line));
    }
    lines
}

const TMX: &str = r#"<map orientation="orthogonal" width="1" height="2" tilewidth="8" tileheight="8">
<layer name="ground"><data encoding="csv">
0,
0
</data></layer><group>
  <objectgroup name="things">
    <object id="1"
      name="a"/><object id="2"/>
    <object id="3" template="chest.tx"/>
</objectgroup></group></map>"#;
const TEMPLATE: &str = "<template>\n<object name=\"chest\"/></template>";

#[test]
fn tmx_has_lines_with_either_line_end_and_in_a_world() {
    for text in [TMX.to_owned(), TMX.replace('\n', "\r\n")] {
        let world = br#"{"maps": [{"fileName": "a.tmx"}]}"#;
        let files = [("a.tmx", text.as_bytes()), ("chest.tx", TEMPLATE.as_bytes()), ("a.world", world)];
        for name in ["a.tmx", "a.world"] {
            assert_eq!(lines(&Map::from_memory(name, &files).unwrap().levels()[0]), [2, 6, 7, 8, 9].map(Some));
        }
    }
}

#[test]
fn a_json_object_starts_at_its_brace() {
    let text = r#"{"orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 8, "tileheight": 8, "layers": [
        {
          "objects": [{"id": 1},
            {

              "id": 2}],
          "type": "objectgroup"},
        {"type": "tilelayer", "data": [0]}]}"#;
    let map = Map::from_memory("a.tmj", &[("a.tmj", text.as_bytes())]).unwrap();
    assert_eq!(lines(&map.levels()[0]), [2, 3, 4, 8].map(Some));
}

#[test]
fn ldtk_has_lines_in_the_file_that_holds_the_level() {
    let level = r#"{"identifier": "A", "pxWid": 4, "pxHei": 2, "layerInstances": [
        {"__type": "Entities", "__gridSize": 2, "layerDefUid": 1, "entityInstances": [
          {
            "px": [0, 0], "__identifier": "Door"},
          {"__identifier": "Key"}]},
        {"__type": "Tiles", "__gridSize": 2, "layerDefUid": 1}]}"#;
    let external = json!({"identifier": "B", "pxWid": 4, "pxHei": 2, "externalRelPath": "a/B.ldtkl"});
    let text = project(json!({"levels": ["LEVEL", external]})).replace(r#""LEVEL""#, &format!("\n{level}"));
    let map = Map::from_memory("a.ldtk", &[("a.ldtk", text.as_bytes()), ("a/B.ldtkl", level.as_bytes())]).unwrap();
    let [inside, outside] = map.levels() else { panic!("there are two levels") };
    // The lowest layer is the level's background, which is no layer in the file.
    assert_eq!((lines(inside), &inside.file), (vec![None, Some(7), Some(3), Some(4), Some(6)], &None));
    assert_eq!(lines(outside), [None, Some(6), Some(2), Some(3), Some(5)]);
    assert_eq!(outside.file, Some("a/B.ldtkl".into()));
}

#[test]
fn other_lines_are_no_change() {
    let folder = Folder::new();
    folder.write("chest.tx", TEMPLATE).write("a.tmx", TMX).write("b.tmx", TMX.replace('\n', "\n\n"));
    folder.ok("diff a.tmx b.tmx");
}
